//! Seeded property tests.

use omega_complement::omega_automaton::{Acceptance, Graph, Id, StateId};
use omega_complement::{
    Budget, LazyComplement, Method, OmegaAutomaton, Options, Stop, Target, complement, determinize,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generate::{hoa, parse, words};
use crate::oracle::accepts;

/// Enough for nearly all of the generated inputs. The rest end in an honest stop, and are skipped.
fn budget() -> Budget {
    Budget::unlimited().with_max_states(3000)
}

pub fn finished<T>(result: Result<T, Stop>) -> Option<T> {
    assert!(matches!(result, Ok(_) | Err(Stop::States(_))));
    result.ok()
}

/// All of the on-the-fly construction, with no regions and no assembly.
pub fn explore_lazily(
    automaton: &OmegaAutomaton,
    method: Method,
    budget: &Budget,
) -> Result<OmegaAutomaton, Stop> {
    let (alphabet, mut labels, input) = automaton.clone().into_buchi_parts(budget)?;
    let mut lazy =
        LazyComplement::new(input, alphabet.universe(&mut labels)?, method, &mut labels, budget)?;
    let mut graph = Graph { initial: vec![StateId::at(0)], ..Graph::default() };
    let (mut found, mut row) = (1, Vec::new());
    while graph.state_count() < found {
        lazy.edges(StateId::at(graph.state_count()), &mut row, &mut labels, budget)?;
        found = row.iter().map(|edge| edge.target.index() + 1).fold(found, usize::max);
        graph.push_state(&mut row, &mut labels)?;
    }
    Ok(OmegaAutomaton::new(alphabet, labels, Acceptance::buchi(), graph))
}

pub fn disjoint(one: &OmegaAutomaton, other: &OmegaAutomaton) -> bool {
    let budget = Budget::unlimited();
    one.product(other, &budget).and_then(|both| both.is_empty(&budget)).unwrap()
}

/// What a result misses is what its own complement accepts, and no plain construction may accept that.
fn assert_nothing_is_missed(text: &str) {
    let given = parse(text);
    let plain = [Method::Safra, Method::Modular]
        .map(|method| finished(explore_lazily(&given, method, &budget())));
    for &method in Method::ALL {
        let result = complement(&given, &Options { method, ..Options::default() }, &budget());
        let missed =
            finished(result.and_then(|result| complement(&result, &Options::default(), &budget())));
        for other in plain.iter().flatten() {
            assert!(missed.as_ref().is_none_or(|missed| disjoint(missed, other)), "{method:?}");
        }
    }
}

#[test]
fn no_tail_is_dropped_for_a_host_that_no_run_can_jump_into() {
    let header = r#"HOA: v1 Start: 0 AP: 2 "a" "b" Acceptance: 2 Fin(0)&Inf(1) --BODY--"#;
    for body in [
        "State: 0 [!0] 1 {1} [t] 0 {0} State: 1 [t] 0 {1} [0&1] 1",
        "State: 0 [t] 1 [!1] 1 {1} State: 1 [t] 1 {0} [0] 0",
    ] {
        assert_nothing_is_missed(&format!("{header} {body} --END--"));
    }
}

/// Beside state 0, the cycles of states 5 and 6 all accept, although only `b` is marked. Runs through
/// state 2 come and go, and one of them is under way at each `b`.
#[test]
fn a_weak_block_is_watched_even_where_its_arcs_have_no_mark() -> Result<(), Stop> {
    let given = parse(
        r#"HOA: v1 Start: 0 AP: 3 "p" "q" "r" Acceptance: 1 Inf(0)
        Alias: @a !0&!1&!2 Alias: @b 0&!1&!2 Alias: @c !0&1&!2 Alias: @d 0&1&!2 Alias: @e !0&!1&2
        --BODY--
        State: 0 [@a] 1 [@c|@d] 0 [@d] 5   State: 1 [@b] 0 [@b] 2
        State: 2 [@a] 3 {0} [@d] 2 {0}   State: 3 [@b] 4 {0}   State: 4 [@c] 2 {0} [@c] 4 {0}
        State: 5 [@a] 6 [@c] 5 {0}   State: 6 [@b] 5 {0} [@e] 5
        --END--"#,
    );
    let word = (vec![0, 1, 3], vec![0, 1]);
    assert!(accepts(&given, &word) && accepts(&determinize(&given, &budget())?, &word));
    for &method in Method::ALL {
        let result =
            finished(complement(&given, &Options { method, ..Options::default() }, &budget()));
        assert!(result.is_none_or(|result| disjoint(&given, &result)), "{method:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_method_accepts_exactly_the_rejected_lassos(text in hoa(5), words in words()) {
        let given = parse(&text);
        let expected: Vec<_> = words.iter().map(|word| !accepts(&given, word)).collect();
        for &method in Method::ALL {
            let whole = finished(complement(&given, &Options { method, ..Options::default() }, &budget()));
            prop_assert!(whole.is_some() || method != Method::Auto || given.state_count() > 3);
            for result in whole.into_iter().chain(finished(explore_lazily(&given, method, &budget()))) {
                prop_assert_eq!(&result.acceptance, &Acceptance::buchi());
                prop_assert!(disjoint(&given, &result), "{:?}", method);
                let verdicts: Vec<_> = words.iter().map(|word| accepts(&result, word)).collect();
                prop_assert_eq!(&verdicts, &expected, "{:?}", method);
            }
        }
    }

    #[test]
    fn no_method_misses_a_word_that_another_accepts(text in hoa(5)) {
        assert_nothing_is_missed(&text);
    }

    #[test]
    fn every_target_is_a_complement_with_that_acceptance(text in hoa(5), words in words()) {
        let given = parse(&text);
        for acceptance in [Target::Generalized, Target::Any] {
            let Some(result) = finished(complement(&given, &Options { acceptance, ..Options::default() }, &budget())) else { continue };
            let generalized = Acceptance::generalized_buchi(result.acceptance.set_count());
            prop_assert!(acceptance == Target::Any || result.acceptance == generalized);
            prop_assert!(disjoint(&given, &result));
            for word in &words {
                prop_assert_ne!(accepts(&result, word), accepts(&given, word));
            }
        }
    }

    #[test]
    fn determinisation_keeps_the_language(text in hoa(5), words in words()) {
        let given = parse(&text);
        let Some(mut parity) = finished(determinize(&given, &budget())) else { return Ok(()) };
        let properties = parity.properties(&Budget::unlimited())?;
        prop_assert!(properties.deterministic && properties.complete);
        for word in &words {
            prop_assert_eq!(accepts(&parity, word), accepts(&given, word));
        }
        if let Some(rejected) = finished(explore_lazily(&given, Method::Slice, &budget())) {
            prop_assert!(disjoint(&parity, &rejected));
        }
        parity.acceptance = parity.acceptance.dual();
        prop_assert!(disjoint(&parity, &given));
    }

    #[test]
    fn reduction_keeps_the_language(text in hoa(7), words in words()) {
        let given = parse(&text);
        let reduced = given.clone().reduce(&Budget::unlimited())?;
        prop_assert!(reduced.state_count() <= given.state_count());
        for word in &words {
            prop_assert_eq!(accepts(&reduced, word), accepts(&given, word));
        }
        if let Some(rejected) = finished(complement(&given, &Options::default(), &budget())) {
            prop_assert!(disjoint(&reduced, &rejected));
        }
    }
}
