//! Input that is too large, and a system that has too little.

use crate::{Folder, Outcome, samples};

#[cfg(target_os = "linux")]
#[test]
fn huge_input_is_answered_or_refused_within_a_gigabyte() {
    let nested = |inner| ["(".repeat(1_000_000).as_str(), inner, &")".repeat(1_000_000)].concat();
    let hoa = |header: &str, label: &str| {
        format!("HOA: v1 Start: 0 {header} Acceptance: 0 t --BODY-- State: 0 [{label}] 0 --END--")
    };
    let pairs = |count: usize| {
        let names = String::from_iter((0..2 * count).map(|p| format!(r#" "p{p}""#)));
        let products = Vec::from_iter((0..count).map(|p| format!("{p}&{}", p + count)));
        hoa(&format!("AP: {}{names}", 2 * count), &products.join("|"))
    };
    let smv = |rest: &str| format!("MODULE main VAR x: {rest}");
    for (line, input, expected, part) in [
        ("buchi empty", hoa("", &nested("t")), 1, "false"),
        ("buchi empty", hoa("States: 4000000000", "t"), 2, "below 2^31"),
        ("buchi empty", hoa("States: 2000000000", "t"), 2, "`State: 1` is missing"),
        ("buchi empty", hoa("AP: 4097", "t"), 2, "the limit is 4096"),
        ("buchi empty", pairs(16), 1, "false"),
        ("buchi empty", pairs(40), 3, "more than 2099842 label nodes"),
        ("ltl translate", nested("a"), 0, "States: 2"),
        ("ltl translate", "X[10001]a".into(), 2, "up to 10000"),
        ("ltl translate", "X[10000]".repeat(20_000) + "a", 2, "the bounds add up"),
        ("ltl translate", "X".repeat(1_000_000) + "a", 2, "100000 deep"),
        ("ltl translate", "a U b U ".repeat(500_000) + "c", 2, "100000 deep"),
        ("nfa accepts -", format!("@NFA-bits\n%Initial p\np {} p", nested("a")), 1, "false"),
        ("ctl check", smv("0..1000000000000000000; SPEC AG x >= 0"), 0, "true"),
        ("ctl check", smv("0..100000000000000000000;"), 2, "64 bits"),
        ("ctl check", smv("word[129];"), 2, "128"),
        ("ctl check", smv("boolean; SPEC EBF 0..10001 x"), 2, "10000"),
        ("ctl check", smv("array 0..1000000000000 of boolean;"), 2, "65536 bits"),
        ("ctl check -f true", "des (0,4000000000,1)".into(), 2, "announces"),
        ("pbes solve", format!("pbes nu X = {}X; init X;", "!".repeat(100_000)), 2, "10000 deep"),
        ("game solve", "parity 4000000000; 4000000000 0 0 4000000000;".into(), 0, "true"),
    ] {
        let script = format!("ulimit -v 1000000; exec omega {line} --timeout 60 < input");
        let Outcome { status, out, err } = Folder::with(&[("input", &input)]).shell(&script);
        assert!(status == expected && (out + &err).contains(part), "{line}: {status}, {err}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_gives_unknown() {
    let folder = Folder::with(&[("old.txt", "old")]);
    let script = "ulimit -v 300000; exec omega buchi empty /dev/zero --max-memory 9GB -o old.txt";
    let Outcome { status, out, err } = folder.shell(script);
    assert_eq!((status, out.as_str(), folder.read("old.txt").as_str()), (3, "unknown\n", "old"));
    assert!(err.contains("no more memory"), "{err}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_keeps_the_old_file() {
    let folder = samples();
    let names = folder.names();
    for line in [
        "ltl translate 'X[500]a'",
        "buchi empty finally.hoa",
        "buchi empty finally.hoa --format svg",
    ] {
        // A cap on the size of files makes a write fail, as a full disk does.
        let full = folder.shell(&format!("ulimit -f 0; exec omega {line} -o often.hoa"));
        assert!(full.status == 2 && full.err.contains("cannot write"), "{line}: {}", full.err);
        assert_eq!((folder.read("often.hoa").as_str(), &folder.names()), (crate::OFTEN, &names));
    }
    assert_eq!(folder.shell("omega buchi convert often.hoa > /dev/full").status, 2);
    let both = folder.shell("omega buchi empty finally.hoa --format dot -o often.hoa > /dev/full");
    assert_eq!((both.status, folder.read("often.hoa").as_str()), (2, crate::OFTEN));
    let answer = folder.run("buchi empty finally.hoa --json -o /dev/full", "");
    assert!(answer.json()["error"]["message"].as_str().unwrap().contains("cannot write"));
}

/// The limit runs out at once, and is noticed about when these are done.
#[test]
fn the_status_the_verdict_and_the_file_agree_when_a_limit_races_the_end() {
    let folder = samples();
    for size in (0..120).map(|round| 1 + 40 * round) {
        let ring: String = (0..size).map(|q| format!("q{q} t -> q{}\n", (q + 1) % size)).collect();
        let text = format!("mvpa 1\nstacks 1\ninternal 1 t\ninitial q0\nfinal q0\n{ring}");
        std::fs::write(folder.0.path().join("result"), "old").unwrap();
        let outcome = folder.run("mvpa convert --timeout 0.000001 --json -o result", &text);
        let is_done = outcome.status == 0;
        assert_eq!(folder.read("result") != "old", is_done, "{}", outcome.err);
        assert_eq!(outcome.json()["verdict"].is_null(), !is_done);
        assert_eq!(outcome.err.is_empty(), is_done);
    }
}

#[test]
fn a_writer_that_gives_up_prints_nothing() {
    let endless = "pbes nu X(n: Nat) = val(n * n != 2) && X(n + 1); init X(0);";
    let Outcome { status, out, err } = samples().run("pbes instantiate --max-states 2000", endless);
    assert!(status == 3 && out.is_empty() && err.contains("keeps growing"), "{out}{err}");
}

#[test]
fn a_picture_that_is_too_large_keeps_its_verdict() {
    let folder = samples();
    folder.run("ltl translate 'X[200]a' -o long.hoa", "");
    let Outcome { status, out, err } = folder.run("buchi empty long.hoa -o run.svg", "");
    assert!(status == 1 && out.starts_with("false\n") && err.contains("excerpt"), "{err}");
    assert!(folder.read("run.svg").contains("an excerpt: 50 of 202 nodes"));
    assert_eq!(folder.run("buchi convert long.hoa -o whole.svg", "").status, 2);
}
