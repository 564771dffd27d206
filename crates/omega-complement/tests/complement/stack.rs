//! Labels over the most propositions fit any thread.

use omega_complement::omega_automaton::format;
use omega_complement::omega_automaton::label::MAX_PROPOSITIONS;
use omega_complement::{Budget, OmegaAutomaton, Options, complement, determinize, inclusion};

/// Three components, each of which accepts if its own proposition and `late` recur together.
fn waiting_for(late: &str, names: impl Iterator<Item = usize>) -> OmegaAutomaton {
    let names: String = names.map(|name| format!(r#" "p{name}""#)).collect();
    let component =
        |own| format!("State: {0} [{own} & ({late})] {0} {{0}} [!{own}] {0}\n", own + 1);
    let text = format!(
        "HOA: v1 Start: 0 AP: {MAX_PROPOSITIONS}{names} Acceptance: 1 Inf(0) --BODY--
         State: 0 [t] 0 [t] 1 [t] 2 [t] 3 {} --END--",
        String::from_iter((0..3).map(component))
    );
    format::parse(&text).unwrap()
}

fn operate_on(operator: &str) {
    let late = Vec::from_iter((8..MAX_PROPOSITIONS).map(|p| p.to_string())).join(operator);
    let (input, budget) =
        (waiting_for(&late, 0..MAX_PROPOSITIONS), Budget::unlimited().with_threads(2));
    let rejected = complement(&input, &Options::default(), &budget).unwrap();
    assert_eq!(input.product(&rejected, &budget).unwrap().is_empty(&budget), Ok(true));
    let printed = format::parse(&determinize(&input, &budget).unwrap().to_string()).unwrap();
    let renumbered = waiting_for(&late, [1, 0].into_iter().chain(2..MAX_PROPOSITIONS));
    let difference = inclusion::difference(&printed, &renumbered, &Default::default(), &budget);
    assert!(difference.unwrap().is_none());
}

#[test]
fn the_most_propositions_fit_on_a_small_stack() {
    for operator in ["&", "|"] {
        let small = std::thread::Builder::new().stack_size(1 << 18);
        small.spawn(|| operate_on(operator)).unwrap().join().unwrap();
    }
}
