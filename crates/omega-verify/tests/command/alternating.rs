//! Alternating input, and the ranks of a rejected word.

use crate::{Folder, OFTEN, samples};

/// `GF a`: every letter starts a branch that waits for `a`.
const SPAWNING: &str = r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 1 Fin(0) --BODY--
State: 0 [t] 0&1 State: 1 {0} [0] 2 [!0] 1 State: 2 [t] 2 --END--
"#;

#[test]
fn every_command_takes_an_alternating_automaton() {
    let folder = Folder::with(&[("spawning.hoa", SPAWNING), ("often.hoa", OFTEN)]);
    for command in [
        "convert",
        "convert --trim",
        "convert --state-based",
        "reduce",
        "determinize",
        "product often.hoa",
        "union often.hoa",
    ] {
        let result = folder.run(&format!("buchi {command} spawning.hoa"), "").out;
        assert_eq!(result.contains("univ-branch"), command == "convert");
        assert_eq!(folder.run("buchi equiv - often.hoa", &result).out, "true\n", "{command}");
    }
    let complement = folder.run("buchi complement spawning.hoa", "").out;
    folder.run("ltl translate FG!a -o negation.hoa", "");
    assert_eq!(folder.run("buchi equiv - negation.hoa", &complement).out, "true\n");
    for (question, status) in [("empty -", 1), ("universal -", 1), ("accepts - cycle{a;!a}", 0)] {
        assert_eq!(folder.run(&format!("buchi {question}"), SPAWNING).status, status, "{question}");
    }
    let stats = &folder.run("buchi stats --json", SPAWNING).json()["automata"][0];
    assert!(stats["states"] == 3 && stats["alternating"] == true && stats["empty"] == false);
}

#[test]
fn a_condition_that_is_not_supported_is_named() {
    let text = "HOA: v1 Start: 0&1 Acceptance: 2 Fin(0) & Inf(1) --BODY--
        State: 0 [t] 0 {0} [t] 0 {1} [t] 0 State: 1 [t] 1 {1} --END--";
    let outcome = samples().run("buchi empty", text);
    assert!(outcome.status == 2 && outcome.err.contains("has the condition Fin(0) & Inf(1)"));
}

#[test]
fn rejections() {
    insta::assert_snapshot!(samples().transcript(&[
        "buchi accepts often.hoa 'a; cycle{!a}' --explain",
        "buchi accepts often.hoa 'a; cycle{!a}' --explain --json",
        "buchi accepts often.hoa 'a; cycle{!a}' --explain --format dot",
        "buchi accepts finally.hoa 'cycle{!a & b; !b}' --explain",
        "buchi accepts symbols.ba 'x; cycle{x}' --explain",
    ]));
}
