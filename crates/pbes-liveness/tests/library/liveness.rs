//! The stages of the analysis, and that its result has the verdict of its input.

use pbes_liveness::analysis::{Algorithm, Analysis, reduce};
use pbes_liveness::families::{Random, ring};
use pbes_liveness::{EquationId, Id, Options, SolveError, solve};

use crate::{budget, plain, random, read, verdict};

#[test]
fn reduction_keeps_the_verdict_of_the_definition() {
    let (mut below, mut true_ones, mut with_resets) = (random(3), 0, 0);
    for _ in 0..400 {
        let system = Random::new(&mut below);
        let text = system.to_string();
        assert_eq!(verdict(&text), system.verdict(), "{text}");
        let analysis = Analysis::new(&read(&text), Algorithm::Local, &budget()).unwrap();
        let (reset, resets) = analysis.reset(&budget()).unwrap();
        assert_eq!(plain(&reset.to_string()).unwrap().verdict(), system.verdict(), "{text}");
        true_ones += usize::from(system.verdict());
        with_resets +=
            usize::from(!resets.is_empty() && !analysis.control_flow().classes().is_empty());
    }
    assert!((100..300).contains(&true_ones) && with_resets > 200, "{true_ones} {with_resets}");
}

const HANDOVER: &str = "
    pbes nu X(s: Pos, d, e: Nat) = (val(s == 1) => X(2, e, d)) && (forall n: Nat. val(n < d) => Y(s, n));
         mu Y(t: Pos, f: Nat) = val(t == 1) || val(t == 2 && f < 9) && X(1, 0, f);
    init X(1, 2, 3);";

#[test]
fn each_stage_shows_its_result() {
    let analysis = Analysis::new(&read(HANDOVER), Algorithm::Global, &budget()).unwrap();
    let show = |values: &[Option<_>]| {
        Vec::from_iter(
            values.iter().map(|v| v.map_or("_".to_owned(), |v| analysis.system().show(v))),
        )
        .concat()
    };
    let occurrences = analysis.occurrences().iter();
    let described = occurrences
        .map(|o| [analysis.system().show(o.guard), show(&o.source), show(&o.target)].join(" / "));
    assert_eq!(
        Vec::from_iter(described),
        ["s == 1 / 1__ / 2__", "n < d / ___ / __", "t != 1 && t == 2 && f < 9 / 2_ / 10_"]
    );
    assert_eq!(analysis.occurrences()[0].copy, [None, Some(2), Some(1)]);
    let (control, [x, y]) = (analysis.control_flow(), [0, 1].map(EquationId::at));
    assert_eq!(control.classes().len(), 1);
    assert!(control.is_control(x, 0) && control.is_control(y, 0) && !control.is_local(x, 1));
    assert!(control.is_local(y, 1) && !control.is_global(y, 1));
    let labels =
        analysis.draw().unwrap().nodes.into_iter().map(|node| node.label.replace('\n', " "));
    assert_eq!(
        Vec::from_iter(labels),
        ["X(s = 1) {d, e}", "X(s = 2) {d}", "Y(t = 1) {}", "Y(t = 2) {f}"]
    );
    let reduced = analysis.reset(&budget()).unwrap().0.to_string();
    assert!(
        reduced.contains("X(2, e, 0)") && reduced.contains("Y(s, if(s == 1, 0, n))"),
        "{reduced}"
    );
}

#[test]
fn a_value_that_only_passes_through_stays() {
    assert!(verdict(
        "pbes nu X(s: Pos, d: Nat) = (val(s == 1) => Y(d) && X(1, 7)) && (val(s == 2) => val(d > 4));
              nu Y(d: Nat) = Z(d); nu Z(d: Nat) = X(2, d);
         init X(1, 5);"
    ));
}

#[test]
fn two_control_parameters_do_not_excuse_each_other() {
    assert!(verdict(
        "pbes nu X(s, t: Nat) = val(s == 1 || t == 1) && (val(s == 1 && t == 0) => X(1, 1)); init X(1, 0);"
    ));
}

#[test]
fn an_infinite_system_names_what_grows_and_is_finite_once_reduced() {
    let text = ring(1, 2);
    let Err(SolveError::Stop { growing, .. }) = plain(&text) else { panic!("it is infinite") };
    assert_eq!(growing.as_deref(), Some("turns0 of X"));
    let solved = solve(&read(&text), &Options::default(), &budget()).unwrap();
    assert_eq!((solved.verdict(), solved.instances()), (true, 5));
}

#[test]
fn constant_and_unused_parameters_go() {
    let pbes = read(
        "pbes nu X(k, n, laps: Nat) = val(k > 5) && X(0, n, 0) || X(k, (n + k) mod 5, laps + 1) && val(n != 9); init X(2, 0, 0);",
    );
    assert_eq!(
        reduce(&pbes, Algorithm::Local, &budget()).unwrap().to_string(),
        "pbes nu X(n: Nat) =\n          X((n + 2) mod 5)\n       && val(n != 9);\ninit X(0);\n"
    );
}

#[test]
fn the_index_of_a_long_junction_loses_no_live_parameter() {
    for (reader, expected) in [(7, false), (41, true)] {
        let steps = (0..40).map(|at| format!("(val(s == {at}) => X({}, d))", (at + 1) % 40));
        let steps = Vec::from_iter(steps).join(" && ");
        let text = format!(
            "pbes nu X(s, d: Nat) = {steps} && (val(s == 3) => X(4, 9)) && val(s == {reader} => d < 5);
             init X(0, 0);"
        );
        assert_eq!(verdict(&text), expected);
    }
}
