//! Bad input gets its place and its cause.

use omega_automaton::format;
use proptest::prelude::*;

use crate::{seeded, with_body};

/// `text` is refused at the `^` in it, with a cause that starts with `cause`.
#[track_caller]
fn refused(text: &str, cause: &str) {
    let before = &text[..text.find('^').unwrap()];
    let (line, column) =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
    let message = format::parse(&text.replace('^', "")).expect_err(text).to_string();
    assert!(message.starts_with(&format!("<text>:{line}:{column}: {cause}")), "{text}\n{message}");
}

#[test]
fn faults_in_the_header() {
    for (items, cause) in [
        ("States: ^4000000000", "4000000000 is too large"),
        ("States: ^-1", "this is not HOA syntax: `-`"),
        ("States: 1 ^States: 1", "`States:` is given twice"),
        ("Start: 0&^3 States: 3", "there is no state 3: `States:` declares 3"),
        ("^Alphabet: 2", "`Alphabet:` is not supported"),
        ("^HOA: v1", "`HOA:` begins an automaton"),
        ("AP: ^2 \"a\"", "`AP:` declares 2 propositions, but names 1"),
        ("AP: 2 \"a\" ^\"a\"", "the proposition \"a\" is named twice"),
        ("AP: 1 ^a", "expected the name of a proposition, in double quotes, found `a`"),
        ("AP: ^5000", "5000 propositions are too many: the limit is 4096"),
        ("name: ^\"a\\\"", "the string is never closed"),
        ("^/* /* */", "the comment is never closed"),
        ("Alias: @a t Alias: ^@a f", "the alias `@a` is defined twice"),
        ("Alias: @a ^@a", "the alias `@a` is not defined"),
        ("Alias: @a ^1 AP: 1 \"a\"", "there is no proposition 1: `AP:` declares 1"),
        ("Alias: @a ^2000000000", "there is no proposition 2000000000: the limit is 4096"),
        ("Acceptance: ^2000000000 t", "2000000000 acceptance sets are too many"),
        ("Acceptance: 1 Inf(^1)", "there is no set 1"),
        ("Acceptance: 1 ^!Inf(0)", "expected `Inf`, `Fin`, `t`, `f` or `(`, found `!`"),
        ("Acceptance: 1 (Inf(0) ^x:", "expected `&`, `|` or `)`, found `x:`"),
        ("^State: 0", "expected a header item or `--BODY--`, found `State:`"),
    ] {
        refused(&format!("HOA: v1\n{items} Acceptance: 0 t --BODY-- --END--"), cause);
    }
    refused("HOA: ^v2", "expected the version `v1`, found `v2`");
    refused("HOA: v1 ^--BODY-- --END--", "the header has no `Acceptance:`");
    refused(
        "HOA: v1 States: 2000000000 Acceptance: 0 t --BODY-- ^--END--",
        "`State: 0` is missing",
    );
}

#[test]
fn faults_in_the_body() {
    let implicit =
        |found| format!("edges without labels stand for the 2^1 letters, but state 0 has {found}");
    for (body, cause) in [
        ("^[0] 0", "expected `State:` or `--END--`, found `[`"),
        ("State: 0 [^1] 0", "there is no proposition 1"),
        ("State: 0 [^p0] 0", "expected the number of a proposition"),
        ("State: 0 [^] 0", "expected the number of a proposition"),
        ("State: 0 [0 ^0] 0", "expected `&`, `|` or `]`, found `0`"),
        ("State: 0 [0] ^[0] 0", "expected the number of a state, found `[`"),
        ("State: 0 [0] 0 {^1}", "there is no set 1"),
        ("State: 0 [0] 0 {0^,0}", "this is not HOA syntax: `,`"),
        ("State: 0 [0] 0 ^0", "either all edges of a state have labels"),
        ("State: 0 0 ^[0] 0", "either all edges of a state have labels"),
        ("State: [0] 0 ^[0] 0", "the state has a label"),
        ("State: ^0 0", &implicit("fewer")),
        ("State: ^0 0 0 0", &implicit("more")),
        ("State: 0 State: 1 State: ^0", "state 0 is listed twice"),
        ("State: 0 [0] 2000000000 ^--END--", "`State: 1` is missing"),
        ("State: 2000000000 ^--END--", "`State: 0` is missing"),
        ("State: 0 --END-- ^State: 1", "expected `HOA:`, found `State:`"),
    ] {
        refused(&with_body(1, body), cause);
    }
    refused(&with_body(70, "State: ^0 0 0"), "edges without labels stand for the 2^70 letters");
    refused(
        "HOA: v1 Acceptance: 0 t --BODY-- State: 0^\n",
        "expected an edge, `State:` or `--END--`, but",
    );
    refused(&format!("^{0}{0}", with_body(0, "State: 0")), "expected one automaton");
}

#[test]
fn faults_in_ba() {
    for (text, cause) in [
        ("[0]\n^[0]->[1]", "expected a BA transition"),
        ("^,[0]->[1]\na,[1]->[0]", "expected a BA transition"),
        ("^a,[0]->[1]->[2]", "expected a BA transition"),
        ("a,[0]->[1]\n^a,[0]->[1", "expected a BA transition"),
        ("a,[0]->[1]\n^a,[0]", "expected a BA transition or an accepting state, found `a,[0]`"),
        ("[0]\n^[1]\na,[0]->[1]", "BA has one initial state"),
        ("^My automaton\na,[0]->[1]", "expected `HOA:`, or the initial state"),
    ] {
        refused(text, cause);
    }
}

#[test]
fn other_texts_do_not_pass_as_ba() {
    for (text, cause) in [
        ("^", "the text holds no automaton"),
        ("^ \r\n\t", "the text holds no automaton"),
        ("^/* nothing */", "the text holds no complete automaton"),
        ("^HOA: v1 --ABORT--", "the text holds no complete automaton"),
        ("^hello", "expected `HOA:`, or the initial state"),
        ("^OA: v1\nAcceptance: 0 t\n--BODY--\n--END--", "expected `HOA:`, found `OA:`"),
        ("^[0] 0\n[1] 1\n--END--", "expected `HOA:`, or the initial state"),
        (
            "^never { /* a, b */\nT0:\n if\n :: (a) -> goto T0\n fi;\n}",
            "never claims are not supported",
        ),
        ("^never { /* a, b */ T0: if :: (a) -> goto T0 fi; }", "never claims are not supported"),
        ("^name: \"a, b -> c\" Acceptance: 0 t --BODY-- --END--", "expected `HOA:`, found `name:`"),
    ] {
        refused(text, cause);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..seeded() })]

    #[test]
    fn damaged_text_is_refused_or_gives_a_sound_automaton(
        is_ba: bool,
        edits in prop::collection::vec((0..200_usize, 0..4_usize, "[]\\[0-3&|!(){}\"/*,>é\n -]{0,2}"), 1..3),
    ) {
        let hoa = with_body(2, "State: 1 \"n\" {0} [0&!(1|t)] 0 [1] 1 {0} State: 0 0 1 1 0");
        let mut text: Vec<_> = if is_ba { "[0]\na,[0]->[1]\nb,[1]->[0]\n[1]" } else { &hoa }.chars().collect();
        for (at, removed, added) in edits {
            let at = at % text.len();
            text.splice(at..text.len().min(at + removed), added.chars());
        }
        if let Ok(automaton) = format::parse(&String::from_iter(text)) {
            let printed = automaton.to_string();
            prop_assert_eq!(crate::parse(&printed).edge_count(), automaton.edge_count());
        }
    }
}

#[test]
fn a_mistyped_start_does_not_make_the_language_empty() {
    let text = |items| format!("HOA: v1 {items} Acceptance: 0 t --BODY-- State: 0 [t] 0 --END--");
    for slip in ["start: 0", "acc-name: all Start 0"] {
        assert!(format::parse(&text(slip)).unwrap_err().to_string().contains("expected `Start:`"));
    }
    assert!(format::parse(&text("start: 7 Start: 0")).is_ok());
}
