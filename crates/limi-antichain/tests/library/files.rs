//! Timbuk and Mata files.

use limi_antichain::*;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{config, lists};

fn read(texts: &[&str]) -> Result<Collection, ReadError> {
    let sources: Vec<_> = texts.iter().map(|text| Source::new("f", text)).collect();
    Collection::read(&sources, &Budget::unlimited())
}

/// A word that tells the two apart.
fn difference(one: &str, other: &str) -> Option<String> {
    let files = read(&[one, other]).unwrap();
    let answer =
        files.checker().equivalent(files.get(0).nfa(), files.get(1).nfa(), &Budget::unlimited());
    answer.unwrap().counterexample.map(|found| found.print(&files))
}

fn rejected_word(text: &str) -> Option<String> {
    let files = read(&[text]).unwrap();
    let answer = files.checker().include(
        &files.get(0).all_words(),
        files.get(0).nfa(),
        &Budget::unlimited(),
    );
    answer.unwrap().counterexample.map(|found| found.print(&files))
}

const TIMBUK: &str = "Ops x:0 a:1 b:1\nAutomaton A\nStates p q\nFinal States q\nTransitions\nx -> p\na(p) -> q\nb(q) -> q\n";
const MATA: &str = "@NFA-explicit\n%Alphabet-auto\n%Initial p\n%Final q\np a q\nq b q\n";

#[test]
fn dialects_and_layouts_mean_the_same() {
    for text in [
        TIMBUK,
        "# note\nOPS x : 0 a: 1\n b:2 automaton my-nfa states 1:0 2:0 final  states 2:0 transitions x()->1 a ( 1 )->2 b(2)->2 b(2)->2",
        "Ops\nAutomaton anonymous\nStates\nFinal States [q|r]\nTransitions\nx -> zustand-ä\na(zustand-ä) -> [q|r]\nb([q|r]) -> [q|r]",
        "Ops x:0 a:1 b:1 Automaton:1 States:1 Automaton States States final q Final States q Transitions x->final a(final)->q b(q)->q",
        MATA,
        "@NFA\n%Initial p\n%Final q\\\n x y z\np a q\nq b q",
        "# note\n\n@NFA\n%Alphabet a b c\n0 a 1 # note\n\n%Initial 0\n%Final\n%Final 1\n1\tb\t1",
        "@NFA-explicit\n%Initial \"p 1\"\n%Final !\"p 1\" & !r\n\"p 1\" \\\n \"a\" q\nq b q\nq a r\n",
        "@NFA-explicit\n%States-enum p q r\n%Initial !q&!r\n%Final (q|r)\np a q\nq b r\nr b q\n",
    ] {
        for saved in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', " \r\n")),
            text.replace('\n', "\r"),
        ] {
            let plain = if text.contains('@') { MATA } else { TIMBUK };
            assert_eq!(difference(plain, &saved), None, "{saved}");
        }
    }
    assert_eq!(difference(&TIMBUK.replace('x', "start"), MATA), None);
    for letter in ["x", "start_motor", "started"] {
        assert!(difference(&TIMBUK.replace('x', letter), MATA).is_some(), "{letter}");
    }
}

#[test]
fn a_nullary_symbol_is_a_letter_and_symbols_are_names() {
    assert_eq!(difference(TIMBUK, &TIMBUK.replace('x', "y")).unwrap(), "x a");
    assert_eq!(
        difference(TIMBUK, &TIMBUK.replace("Final States", "Final States initial")).unwrap(),
        ""
    );
    assert_eq!(
        difference(&MATA.replace(" a ", " 01 "), &MATA.replace(" a ", " 1 ")).unwrap(),
        "01"
    );
    assert_eq!(difference(&MATA.replace("%Final q", r"%Final \true"), MATA).unwrap(), "");
}

#[test]
fn independence_may_stand_in_either_place_of_either_file() {
    let word = |head: &str, first: &str, second: &str| {
        format!(
            "Ops x:0 a:1 b:1 {head} States p q r Final States r Transitions x->p {first}(p)->q {second}(q)->r"
        )
    };
    let plain = word("Automaton B", "b", "a");
    assert!(difference(&word("Independence Automaton A", "a", "b"), &plain).is_some());
    for head in ["Independence (a b) Automaton A", "Automaton A independence (b,a), (a a)"] {
        let text = word(head, "a", "b");
        assert_eq!(difference(&text, &plain), None);
        let files = read(&[&text]).unwrap();
        assert_eq!(difference(&plain, &files.get(0).to_mata()), None);
        assert_eq!(difference(&plain, &files.get(0).to_timbuk().unwrap()), None);
    }
}

#[test]
fn universality_ranges_over_the_declared_alphabet() {
    let all = "Ops x:0 a:1 Automaton A States p Final States p Transitions x->p a(p)->p";
    assert_eq!(rejected_word(all), None);
    assert_eq!(rejected_word(&all.replace("x:0 a:1", "x:1 a:2")), None);
    assert_eq!(rejected_word(&all.replace("a:1", "a:1 b:1")).unwrap(), "x b");
    assert_eq!(rejected_word(&all.replace("a:1", "a:1 y:0")).unwrap(), "y");
    assert_eq!(rejected_word("@NFA\n%Alphabet a b\n%Initial p\n%Final p\np a p").unwrap(), "b");
    assert_eq!(
        rejected_word("@NFA-bits\n%Initial p\n%Final p\np a10 | !a2 p").unwrap(),
        "a2 & !a10"
    );
    assert_eq!(rejected_word("@NFA-bits\n%Initial p\n%Final p\np a0 p\np !a0 p"), None);
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let bits = |line: &str| format!("@NFA-bits\n{line}\n");
    for (text, expected) in [
        (
            String::new(),
            "1:1: expected `Ops` (Timbuk) or `@NFA-explicit` (Mata), but the text ends",
        ),
        (TIMBUK.replace("a:1", "a:one"), "1:11: expected a number"),
        (TIMBUK.replace("b(q)", "c(q)"), "8:1: the symbol `c` is not declared"),
        (TIMBUK.replace("b(q)", "b(r)"), "8:3: the state `r` is not declared"),
        (TIMBUK.replace("b(q)", "b(q,q)"), "8:4: a symbol has at most one argument"),
        (TIMBUK.replace("p q", "p q p"), "3:12: the state `p` is declared twice"),
        (TIMBUK.replace("p q", "initial"), "3:8: the state `initial` is reserved"),
        (TIMBUK.replace("x ->", "x >"), "6:3: this character has no meaning here"),
        (TIMBUK.replace("Automaton A", "Independence (a c) Automaton A"), "2:17: the symbol `c`"),
        (TIMBUK.replace("Automaton A", "Independence a b Automaton A"), "2:14: expected a pair"),
        (TIMBUK.repeat(2), "9:1: a file holds only one automaton"),
        (MATA.repeat(2), "7:1: a file holds only one automaton"),
        (MATA.replace("explicit", "intervals"), "1:1: `@NFA-intervals` is not supported"),
        (MATA.replace("%Alphabet-auto", "%Epsilon b"), "2:1: `%Epsilon` is not supported"),
        (MATA.replace("p a q", "p a"), "5:4: expected the target state, but the line ends"),
        (MATA.replace("p a q", "p a b q"), "5:7: expected the end of the line, found `q`"),
        (MATA.replace("p a q", "p \"a q"), "5:3: a quotation mark is not closed"),
        (MATA.replace("p a q", "p a|b q"), "5:3: a formula as a label needs `@NFA-bits`"),
        (MATA.replace("p a q", "p a (q|p)"), "5:5: expected a state"),
        (
            MATA.replace("%Final q", "%Final p & q"),
            "4:8: this formula over states is not supported",
        ),
        (MATA.replace("%Final q", "%Final !(p | q)"), "4:8: this formula over states"),
        (MATA.replace("%Final q", "%Final !p | !q"), "4:8: this formula over states"),
        (bits("p (a0 & a1 q"), "2:11: expected `)`, but the formula ends"),
        (bits("p a0 a1 q"), "2:6: expected `&`, `|` or the end"),
        (bits("p a0 ^ a1 q"), "2:6: expected `&`, `|` or the end"),
        (bits("p 7 q"), "2:3: expected a variable"),
        (bits("p q"), "2:4: expected the target state"),
        (bits("p\nq a0 q"), "2:2: expected a formula"),
        (bits("p a0 & !a1"), "2:8: expected a state"),
    ] {
        let message = read(&[&text]).unwrap_err().to_string();
        assert!(message.starts_with(&format!("f:{expected}")), "{message}\n{text}");
    }
    assert!(read(&[MATA, &bits("p a0 q")]).unwrap_err().to_string().contains("cannot be compared"));
}

#[test]
fn formulas_may_be_deep_and_variables_many() {
    let file = |formula: &str| format!("@NFA-bits\n%Initial p\n%Final q\np {formula} q\n");
    let deep = format!("{}a0{}", "!(".repeat(100_000), ")".repeat(100_000));
    for same in [&deep, "a0 &", "a0\\\n| a0", "a0 & \\\n true", "a0&(a1|!a1)|\\false"] {
        assert_eq!(difference(&file(same), &file("a0")), None);
        assert_eq!(difference(&read(&[&file(same)]).unwrap().get(0).to_mata(), &file("a0")), None);
    }
    assert_eq!(difference(&file("a0").replace(" q\n", " \"q r\" # a note\n"), &file("a0")), None);
    let all = |count| (0..count).map(|i| format!("a{i}")).collect::<Vec<_>>().join(" & ");
    assert_eq!(difference(&file(&all(200)), &file(&all(199))).unwrap(), all(199) + " & !a199");
}

#[test]
fn a_run_is_highlighted() {
    let files = read(&[&format!("{MATA}p b p\n")]).unwrap();
    let drawing = files.get(0).draw(Some(&super::symbols(&[0, 1])), &Budget::unlimited()).unwrap();
    let arrows: Vec<_> =
        drawing.arrows.iter().map(|arrow| (&*arrow.label, arrow.highlighted)).collect();
    assert_eq!(arrows, [("a", true), ("b", false), ("b", true)]);
}

/// A formula over three variables, with its truth table.
fn formula() -> impl Strategy<Value = (String, u8)> {
    let leaves = [("a0", 0xaa), ("a1", 0xcc), ("a2", 0xf0), (r"\true", 0xff), ("false", 0)];
    let leaf =
        prop::sample::select(leaves.to_vec()).prop_map(|(text, table)| (text.to_owned(), table));
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|(f, t): (String, u8)| (format!("!{f}"), !t)),
            (inner.clone(), inner.clone(), inner)
                .prop_map(|((f, s), (g, t), (h, u))| (format!("({f} | {g}&{h})"), s | t & u)),
        ]
    })
}

/// A bit-vector file, and the same automaton with one symbol for each vector.
fn bit_vector_file() -> impl Strategy<Value = (String, String)> {
    vec((0..3, formula(), 0..3), 0..7).prop_map(|edges| {
        let [mut bits, mut explicit] =
            ["bits", "explicit"].map(|kind| format!("@NFA-{kind}\n%Initial q0\n%Final q1 q2\n"));
        for (p, (text, table), q) in edges {
            bits += &format!("q{p} {text} q{q}\n");
            explicit
                .extend((0..8).filter(|v| table >> v & 1 != 0).map(|v| format!("q{p} {v} q{q}\n")));
        }
        (bits, explicit)
    })
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn bit_vectors_mean_their_vectors(left in bit_vector_file(), right in bit_vector_file()) {
        let budget = Budget::unlimited();
        let include = |files: &Collection| files.checker().include(files.get(0).nfa(), files.get(1).nfa(), &budget).unwrap();
        let files = read(&[&left.0, &right.0]).unwrap();
        let answer = include(&files);
        prop_assert_eq!(answer.holds(), include(&read(&[&left.1, &right.1]).unwrap()).holds());
        prop_assert_eq!(difference(&files.get(0).to_mata(), &left.0), None);
        // The printed word replays on each file alone.
        for found in answer.counterexample.iter() {
            for (text, is_accepted) in [(&left.0, true), (&right.0, false)] {
                let mut alone = read(&[text]).unwrap();
                let find = |&symbol| alone.symbol(&Source::new("s", &files.symbol_name(symbol)), &budget).unwrap().unwrap();
                let word: Vec<_> = found.word.iter().map(find).collect();
                prop_assert_eq!(accepts(alone.get(0).nfa(), &word, &budget), Ok(is_accepted));
            }
        }
    }

    #[test]
    fn what_is_written_is_read_back(
        lists in lists(1..6, 3, 0..4),
        names in vec("start|initial|Final|States|true|[a-b1]{1,2}|[a \"\\\\\n#%@!|(:>ä-]{0,3}", 9),
    ) {
        let (nfa, budget) = (lists.nfa(), Budget::unlimited());
        let state = |state: &StateId| names[3 + state.index()].clone();
        let symbol = |symbol: &SymbolId| names[symbol.index()].clone();
        let original = Collection::explore(&nfa, state, symbol, |_, _| false, &budget).unwrap();
        let mata = original.get(0).to_mata();
        let mut again = read(&[&mata]).unwrap();
        let find = |symbol| again.symbol(&Source::new("s", &original.symbol_name(symbol)), &budget).unwrap().unwrap();
        let renamed: Vec<_> = original.alphabet().map(find).collect();
        let first = original.get(0).nfa();
        let edges: Vec<_> = first.transitions().map(|(p, a, q)| (p, renamed[a.index()], q)).collect();
        let expected = Nfa::new(0, first.initial(), &first.accepting().collect::<Vec<_>>(), &edges);
        prop_assert!(equivalent(&expected, again.get(0).nfa(), &budget).unwrap().holds());
        if let Ok(timbuk) = original.get(0).to_timbuk() {
            prop_assert_eq!(difference(&timbuk, &mata), None);
            let back = read(&[&timbuk]).unwrap();
            prop_assert_eq!(difference(&timbuk, &back.get(0).to_mata()), None);
            prop_assert_eq!(&timbuk, &back.get(0).to_timbuk().unwrap());
        }
    }

    #[test]
    fn no_damage_makes_a_reader_panic(which in 0..3_usize, at in any::<prop::sample::Index>(), cut in 0..9_usize, junk in "[ -~\r\nä\u{a0}]{0,3}") {
        let mut text = [TIMBUK, MATA, "@NFA-bits\n%Final !p\np (a0 | !a1) q\np \\true q"][which].to_owned();
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + cut), &junk);
        if let Err(ReadError::Input(fault)) = read(&[&text]) {
            prop_assert!(text.get(fault.span).is_some());
        }
    }
}

#[test]
fn a_symbol_of_another_file_is_still_undeclared() {
    let file = |ops| format!("Ops {ops} Automaton A States p Final States p Transitions b(p) -> p");
    let texts = [file("a:1 b:1"), file("a:1")];
    let [good, bad] = texts.each_ref().map(|text| Source::new("file", text));
    for order in [[&good, &bad], [&bad, &good]] {
        let error = Collection::read(order, &Budget::unlimited()).unwrap_err().to_string();
        assert!(error.ends_with("the symbol `b` is not declared under `Ops`"), "{error}");
    }
}

#[test]
fn a_comma_in_a_list_of_states_is_not_taken_for_part_of_a_name() {
    let read = |accepting: &str| {
        let text = format!("@NFA\n%Initial p\n%Final {accepting}\np a q\nq a r\nr a p,r\np,r a q");
        let source = limi_antichain::Source::new("f", &text);
        let read = limi_antichain::Reader::default().read(&source, &Default::default());
        read.map(drop).map_err(|fault| fault.to_string())
    };
    for slip in ["q, r", "q,r", "q;", "{q, r}", "[q r]", "(q, r)", "!p, !q"] {
        assert!(
            read(slip).unwrap_err().starts_with("f:3:8: only blanks go between names"),
            "{slip}"
        );
    }
    for slip in ["p b q;", "%Alphabet a, b", "%Independent a, b", "%Independent (a b)"] {
        assert!(read(&format!("q\n{slip}")).unwrap_err().starts_with("f:4:"), "{slip}");
    }
    for meant in ["q\np b q,r", "q\np b [q]", "q\n%Alphabet a [a]", "p,r", "\"q,\" r", "x,y"] {
        assert_eq!(read(meant), Ok(()));
    }
}
