//! Kinds of fault that users of other verification tools have met.

use crate::{Folder, Outcome};

/// Runs `line` on `input`, and expects the exit status and a part of what it prints.
#[track_caller]
fn check(line: &str, input: &str, expected: i32, part: &str) -> String {
    let Outcome { status, out, err } = Folder::with(&[]).run(line, input);
    assert!(
        status == expected && (out.contains(part) || err.contains(part)),
        "{status}\n{out}{err}"
    );
    out
}

fn over_a(header: &str, body: &str) -> String {
    format!(r#"HOA: v1 Start: 0 AP: 1 "a" {header} --BODY-- {body} --END--"#)
}

#[test]
fn the_formula_alone_decides_acceptance() {
    let all = over_a("acc-name: Buchi Acceptance: 1 t", "State: 0 [t] 0");
    check("buchi universal", &all, 0, "true");
    check("buchi empty", &check("buchi complement", &all, 0, "HOA"), 0, "true");
}

#[test]
fn declared_properties_are_not_believed() {
    let claims = "Acceptance: 1 Inf(0) properties: deterministic complete weak terminal";
    let finally = over_a(claims, "State: 0 [t] 0 [0] 1 State: 1 [0] 1 {0}");
    let complement = check("buchi complement", &finally, 0, "HOA");
    check("buchi accepts 'cycle{a}'", &complement, 1, "false");
    check("buchi accepts 'cycle{a; !a}'", &complement, 0, "true");
    assert!(!check("buchi convert", &finally, 0, "HOA").contains("deterministic"));
}

#[test]
fn an_alternating_automaton_with_marks_on_edges_is_complemented() {
    let body = "State: 0 [0] 0&1 {0} [!0] 0 State: 1 [!0] 1 {0} [0] 1";
    let both_often = over_a("Acceptance: 1 Inf(0)", body);
    let complement = check("buchi complement --method alternating", &both_often, 0, "HOA");
    for (word, status) in [("a", 0), ("!a", 0), ("a; !a", 1)] {
        check(&format!("buchi accepts 'cycle{{{word}}}'"), &complement, status, "");
    }
}

#[test]
fn two_files_may_number_their_propositions_differently() {
    let always_first = |names| {
        format!("HOA: v1 Start: 0 AP: 2 {names} Acceptance: 0 t --BODY-- State: 0 [0] 0 --END--")
    };
    let folder = Folder::with(&[("a.hoa", &always_first(r#""a" "b""#))]);
    let answer = folder.run("buchi equiv a.hoa - --json", &always_first(r#""b" "a""#)).json();
    let replay = format!("buchi accepts a.hoa '{}'", answer["word"].as_str().unwrap());
    assert_eq!(folder.run(&replay, "").status == 0, answer["accepted_by"] == "left");
}

#[test]
fn a_bound_above_a_byte_keeps_its_value() {
    let late = check("ltl translate 'X[260]a'", "", 0, "States: 262");
    check(&format!("buchi accepts '{}a; cycle{{!a}}'", "!a; ".repeat(260)), &late, 0, "true");
    check("buchi accepts '!a; !a; !a; !a; a; cycle{!a}'", &late, 1, "false");
}

#[test]
fn a_parameter_that_only_passes_through_an_equation_is_kept() {
    let text = "pbes nu X(s: Pos, n: Nat) = (val(s == 1) => Y(n)) && (val(s == 2) => val(n == 7));
                     nu Y(m: Nat) = Z(m); nu Z(k: Nat) = X(2, k); init X(1, 7);";
    for algorithm in ["local", "global"] {
        let reduced = check(&format!("pbes reduce --algorithm {algorithm}"), text, 0, "pbes");
        check("pbes solve --reduce none", &reduced, 0, "true");
    }
}

#[test]
fn a_model_whose_paths_all_end_proves_nothing() {
    let model = "MODULE main VAR x: 0..2; INIT x = 0 TRANS next(x) = x + 1 SPEC AG x = 0";
    check("ctl check", model, 2, "deadlock");
}

#[test]
fn a_shortened_lasso_still_avoids_what_must_be_finite() {
    let body = "State: 0 [0] 0 {0 1} [0] 1 State: 1 [0] 0 {0} [!0] 0 {1}";
    let automaton = over_a("Acceptance: 2 Fin(0) & Inf(1)", body);
    let answer = check("buchi empty", &automaton, 1, "cycle");
    check(&format!("buchi accepts '{}'", answer.lines().nth(1).unwrap()), &automaton, 0, "true");
}

#[test]
fn a_counterexample_keeps_its_last_symbol() {
    check("nfa universal", "@NFA\n%Initial p\n%Final p q\np a q\nq a r", 1, "false\na a\n");
}

#[test]
fn a_region_that_the_loser_can_leave_is_no_solution() {
    let folder = Folder::with(&[("game.pg", "0 2 1 0,1; 1 1 1 1;")]);
    assert_eq!(folder.run("game check game.pg -", "paritysol 1; 0 0; 1 1 1;").status, 1);
    assert_eq!(folder.run("game check game.pg -", "paritysol 1; 0 1 1; 1 1 1;").status, 0);
}

#[test]
fn optional_parts_may_be_missing_and_old_spellings_stay() {
    check("buchi empty", "HOA: v1 Acceptance: 0 t --BODY-- --END--", 0, "true");
    check("nfa accepts -", "@NFA-explicit\n%Initial\n%Final\n", 1, "false");
    check("nfa accepts -", "@NFA-explicit\n%Initial p\n%Final p\n", 0, "true");
    for truth in ["true", r"\true"] {
        check("nfa universal", &format!("@NFA-bits\n%Initial p\n%Final p\np {truth} p"), 0, "true");
    }
}

#[test]
fn a_capital_is_read_as_spot_reads_it() {
    check("ltl translate 'Ready & Full'", "", 0, r#"AP: 2 "Ready" "ull""#);
    check("ltl translate 'a U F'", "", 2, "needs double quotes");
}

#[test]
fn smv_operators_bind_as_in_nusmv() {
    let model =
        "MODULE main INVARSPEC 1 + 5 mod 3 = 3 INVARSPEC 2 * 5 mod 3 = 1 INVARSPEC !TRUE | TRUE";
    check("ctl check", model, 0, "true");
    check("ctl check", "MODULE main VAR x: 0..1; INVARSPEC !x = 0", 2, "error");
}

#[test]
fn there_may_be_more_than_32_acceptance_sets() {
    let sets = Vec::from_iter((0..40).map(|set| set.to_string()));
    let header = format!("Acceptance: 40 Inf({})", sets.join(") & Inf("));
    let body = format!("State: 0 [0] 0 {{{}}} [!0] 0 {{39}}", sets[..39].join(" "));
    let complement = check("buchi complement", &over_a(&header, &body), 0, "HOA");
    check("buchi accepts 'cycle{a}'", &complement, 0, "true");
    check("buchi accepts 'cycle{a; !a}'", &complement, 1, "false");
}

#[test]
fn a_quantifier_that_never_ends_is_named() {
    let text = "pbes nu X(n: Nat) = forall m: Nat. val(m * m != n) && X(n + m * m); init X(2);";
    check("pbes solve", text, 3, "quantifier `forall m: Nat.");
}

#[test]
fn the_states_of_a_formula_are_counted() {
    let model = "MODULE main VAR x: 0..5; INIT x < 2 SPEC x > 0";
    check("ctl check --count", model, 1, "holds in 5 reachable states, 1 of them initial");
}

#[test]
fn a_first_mistake_gets_advice() {
    let model = "MODULE main VAR x : boolean; G : boolean;\n";
    let folder = crate::Folder::with(&[
        ("spec.ltl", "GFa"),
        ("linear.smv", &format!("{model}SPEC G x")),
        ("named.smv", &format!("{model}SPEC AG (G xor !G) SPEC !G | G SPEC TRUE")),
        ("equals.smv", &format!("{model}ASSIGN init(x) = TRUE;")),
        ("a.tmb", "Ops x:0 a:1 Automaton A States p Final States p Transitions x -> p a(p) -> p"),
        ("loop.txt", "pbes nu X = X; init X;"),
        (
            "typo.net",
            "component P init p p -go-> p p -w-> p component Q init q q -goo-> q system P |[go]| Q",
        ),
        ("list.mvpa", "mvpa 1\nstacks 1\ninternal 1 a\ninitial p\nfinal q, r\np a -> q"),
        ("target.mvpa", "mvpa 1\nstacks 1\ninternal 1 a\ninitial p\nfinal q\np a -> q;"),
        ("verdict.txt", "true\n"),
    ]);
    std::fs::write(folder.0.path().join("binary.pbes"), b"\0\x8b\xaf").unwrap();
    for (line, status, advice) in [
        ("ltl translate spec.ltl", 0, "-F reads a file"),
        ("ltl translate -f GFa", 0, ""),
        ("ctl check linear.smv", 2, "`G` is an operator of LTL; write `AG` or `EG`"),
        ("ctl check named.smv", 0, ""),
        ("ctl check equals.smv", 2, "expected `:=` in place of `=`"),
        ("ctl check typo.net -f true", 0, "one side of a handshake on \"go\" lacks"),
        ("mvpa empty list.mvpa --rounds 1", 0, "\"q,\" is read as the name of one state"),
        ("mvpa empty target.mvpa --rounds 1", 0, "\"q;\" is read as the name of one state"),
        ("nfa accepts a.tmb a", 1, "begins with a nullary symbol"),
        ("nfa accepts a.tmb x a", 0, ""),
        ("pbes solve binary.pbes", 2, "`pbespp`"),
        ("pbes check loop.txt verdict.txt", 1, "`solve --explain`"),
    ] {
        let outcome = folder.run(line, "");
        assert_eq!((outcome.status, outcome.err.is_empty()), (status, advice.is_empty()), "{line}");
        assert!(outcome.err.contains(advice), "{line}: {}", outcome.err);
    }
}
