//! Names that a format would take for its own syntax.

use crate::Folder;

const NAMES: &[&str] = &[
    "say \"no\"",
    r"back\slash\",
    r"\N \n",
    "</text><b>&amp;",
    "two\nlines",
    "größer 日本",
    "]->[,;{}",
    "# %x @y",
    "/*",
    "--END--",
    "true",
];

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""))
}

/// The picture that `line` draws shows each line of `name` as text.
fn assert_drawn(folder: &Folder, line: &str, name: &str) {
    let svg = folder.run(&format!("{line} --format svg"), "").out;
    let escaped = name.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    assert!(
        escaped.lines().all(|part| svg.contains(part)) && !svg.contains("<b>"),
        "{name}: {svg}"
    );
    let dot = folder.run(&format!("{line} --format dot"), "").out;
    for statement in dot.lines() {
        let quotes = statement.replace(r"\\", "").replace("\\\"", "").matches('"').count();
        assert!(quotes.is_multiple_of(2), "{name}: {statement}");
    }
    assert!(dot.starts_with("digraph"), "{name}");
}

#[test]
fn a_name_goes_from_a_formula_through_hoa_into_a_word() {
    for name in NAMES {
        let folder = Folder::with(&[]);
        let formula = format!("G F {}", quoted(name));
        let printed = folder.run(&format!("ltl simplify '{formula}'"), "").out;
        folder.run(&format!("ltl translate '{printed}' -o often.hoa"), "");
        folder.run("buchi complement often.hoa -o seldom.hoa", "");
        assert!(folder.read("seldom.hoa").contains(&format!("AP: 1 {}", quoted(name))), "{name}");
        let answer = folder.run("buchi empty often.hoa --json", "").json();
        let word = answer["word"].as_str().unwrap();
        for (file, status) in [("often.hoa", 0), ("seldom.hoa", 1)] {
            let replay = folder.run(&format!("buchi accepts {file} '{word}'"), "");
            assert_eq!((replay.status, replay.err.as_str()), (status, ""), "{word}");
        }
    }
}

#[test]
fn a_state_of_a_hoa_file_keeps_its_name() {
    for name in NAMES {
        let text = format!(
            "HOA: v1 Start: 0 Acceptance: 0 t --BODY-- State: 0 {} [t] 0 --END--",
            quoted(name)
        );
        let folder = Folder::with(&[("named.hoa", &text)]);
        folder.run("buchi convert named.hoa -o named.hoa", "");
        let answer = folder.run("buchi empty named.hoa --explain --json", "").json();
        assert_eq!(answer["run"]["cycle"][0]["name"], *name);
        assert_drawn(&folder, "buchi empty named.hoa", name);
        folder.run("buchi convert named.hoa -o named.ba", "");
        assert_eq!(folder.run("buchi equiv named.hoa named.ba", "").status, 0, "{name}");
    }
}

#[test]
fn a_symbol_of_a_mata_file_is_kept_or_refused() {
    for name in NAMES {
        let symbol = quoted(name).replace('\n', r"\n");
        let text = format!("@NFA\n%Initial {symbol}\n%Final {symbol}\n{symbol} {symbol} q");
        let folder = Folder::with(&[("named.mata", &text)]);
        folder.run("nfa convert named.mata -o named.mata", "");
        assert_eq!(folder.run("nfa universal named.mata --json", "").json()["word"][0], *name);
        assert_drawn(&folder, "nfa convert named.mata", name);
        let timbuk = folder.run("nfa convert named.mata --format timbuk", "");
        let is_kept = folder.run("nfa equiv named.mata -", &timbuk.out).status == 0;
        assert!(is_kept || timbuk.err.contains("is no name in Timbuk"), "{name}");
    }
}

#[test]
fn a_plus_within_a_proposition_survives_ba() {
    let text = r#"HOA: v1 Start: 0 AP: 3 "z" "a+b" "a" Acceptance: 1 Inf(0) --BODY--
        State: 0 {0} [0 & 1 | !0 & !1 | 2 & 1] 0 --END--"#;
    let folder = crate::Folder::with(&[("plus.hoa", text)]);
    assert_eq!(folder.run("buchi convert plus.hoa -o plus.ba", "").status, 0);
    assert_eq!(folder.run("buchi equiv plus.hoa plus.ba", "").out, "true\n");
}
