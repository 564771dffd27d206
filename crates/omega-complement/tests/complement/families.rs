//! Inputs that are too large for the naive oracle, and reach the paths that small ones do not.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use omega_complement::omega_automaton::format;
use omega_complement::omega_automaton::random::{Generator, Model};
use omega_complement::{Budget, Method, OmegaAutomaton, Options, Stop, complement, determinize};

use crate::generate::parse;
use crate::properties::{disjoint, explore_lazily, finished};

fn auto(given: &OmegaAutomaton, budget: &Budget) -> Result<OmegaAutomaton, Stop> {
    complement(given, &Options::default(), budget)
}

fn check_words(
    given: &OmegaAutomaton,
    result: &OmegaAutomaton,
    generator: &mut Generator,
) -> Result<(), Stop> {
    let budget = Budget::unlimited();
    assert!(disjoint(given, result), "{given}");
    for length in 1..20 {
        let word = generator.lasso(&given.alphabet, length / 3 + 1)?;
        assert_ne!(
            given.accepts(&word, &budget)?.is_some(),
            result.accepts(&word, &budget)?.is_some(),
            "{given}"
        );
    }
    Ok(())
}

/// Holds the default result against random words, and where it can afford that, against a plain
/// construction. Tells whether it could.
fn check(given: &OmegaAutomaton, generator: &mut Generator) -> Result<bool, Stop> {
    let limited = Budget::unlimited().with_max_states(2000);
    let Some(result) = finished(auto(given, &limited)) else { return Ok(false) };
    check_words(given, &result, generator)?;
    Ok(check_exactly(given, &result))
}

/// Holds `result` against a plain construction, and tells whether it could afford that.
fn check_exactly(given: &OmegaAutomaton, result: &OmegaAutomaton) -> bool {
    let limited = Budget::unlimited().with_max_states(2000);
    let both = auto(result, &limited)
        .and_then(|missed| Ok((missed, explore_lazily(given, Method::Safra, &limited)?)));
    finished(both).inspect(|(missed, plain)| assert!(disjoint(missed, plain), "{given}")).is_some()
}

#[test]
fn random_automata_of_tabakov_and_vardi() -> Result<(), Stop> {
    let (mut generator, mut exact) = (Generator::new(1), 0);
    for case in 0..150 {
        let density = 1.0 + 0.2 * (case % 5) as f64;
        let model = Model {
            states: 6 + case % 7,
            propositions: 1,
            density,
            sets: 1 + case % 2,
            accepting: 0.3,
        };
        exact += usize::from(check(&generator.tabakov_vardi(&model)?, &mut generator)?);
    }
    assert!(exact > 75, "{exact}");
    Ok(())
}

#[test]
fn blocks_side_by_side_are_complemented_one_at_a_time() -> Result<(), Stop> {
    let (mut generator, budget) = (Generator::new(3), Budget::unlimited());
    let splits = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&splits);
    let watched = budget.clone().with_logger(move |line| {
        counter
            .fetch_add(usize::from(line.to_string().contains("one at a time")), Ordering::Relaxed);
    });
    for case in 0..150 {
        let model =
            Model { states: 3, propositions: 2, density: 3.0, sets: 1 + case % 2, accepting: 0.4 };
        let mut given = generator.with_cubes(&model, 2)?;
        for _ in 0..=case % 2 {
            given = given.union(&generator.with_cubes(&model, 2)?, &budget)?;
        }
        let apart = complement(
            &given,
            &Options { method: Method::Modular, ..Options::default() },
            &watched,
        )?;
        check_words(&given, &apart, &mut generator)?;
        check_exactly(&given, &apart);
    }
    assert!(splits.load(Ordering::Relaxed) > 20, "{splits:?}");
    Ok(())
}

#[test]
fn thirty_propositions_are_split_level_by_level() -> Result<(), Stop> {
    let (mut generator, mut exact) = (Generator::new(2), 0);
    for case in 0..30 {
        let model =
            Model { states: 3 + case % 2, propositions: 30, density: 2.0, sets: 1, accepting: 0.4 };
        exact += usize::from(check(&generator.with_cubes(&model, 2)?, &mut generator)?);
    }
    assert!(exact > 15, "{exact}");

    // Each state tests a proposition of its own: 2^30 classes in all, and two on each level.
    let names: String = (0..30).map(|p| format!(" \"p{p}\"")).collect();
    let states: String =
        (0..30).map(|q| format!(" State: {q} [{q}] {} {{0}} [!{q}] {q}", (q + 1) % 30)).collect();
    let ring = parse(&format!(
        "HOA: v1 Start: 0 AP: 30{names} Acceptance: 1 Inf(0) --BODY--{states} --END--"
    ));
    check_words(&ring, &auto(&ring, &Budget::unlimited())?, &mut generator)
}

/// Michel's automaton over `1..=size` and a separator, as a BA file.
fn michel(size: usize) -> String {
    let mut text = "[0]\n".to_owned();
    for state in 1..=size {
        text += &format!("{state},[0]->[{state}]\n{state},[{state}]->[0]\n");
        (0..=size).for_each(|symbol| text += &format!("{symbol},[{state}]->[{state}]\n"));
    }
    text + "[0]\n"
}

#[test]
fn every_method_meets_michels_lower_bound_within_the_symbols() -> Result<(), Stop> {
    let (given, budget) = (parse(&michel(4)), Budget::unlimited());
    for &method in Method::ALL {
        let Some(mut result) = finished(complement(
            &given,
            &Options { method, ..Options::default() },
            &budget.clone().with_max_states(50_000),
        )) else {
            assert!(!matches!(method, Method::Auto | Method::Tight | Method::Slice));
            continue;
        };
        assert!(result.state_count() >= 24 && disjoint(&given, &result), "{method:?}");
        // Five symbols take three bits, and the three other codes are no letters.
        let universe = result.alphabet.universe(&mut result.labels)?;
        for edge in result.graph.edges.items() {
            assert!(result.labels.implies(edge.label, universe)?);
        }
    }
    Ok(())
}

#[test]
fn a_ring_that_waits_for_each_letter_in_turn_has_a_small_complement() -> Result<(), Stop> {
    let waiting = |at: usize| (0..40).map(move |symbol| format!("{symbol},[{at}]->[{at}]\n"));
    let moving = (0..40).map(|at| format!("{at},[{at}]->[{}]\n", (at + 1) % 40));
    let given = parse(&format!(
        "[0]\n{}[0]\n",
        (1..40).flat_map(waiting).chain(moving).collect::<String>()
    ));
    let result = auto(&given, &Budget::unlimited().with_allowance(1 << 26))?;
    assert!(result.state_count() < 50);
    check_words(&given, &result, &mut Generator::new(1))
}

#[test]
fn a_disjunction_is_complemented_one_component_at_a_time() -> Result<(), Stop> {
    let names: String = (0..12).map(|p| format!(" \"p{p}\"")).collect();
    let guesses: String = (0..12).map(|p| format!(" [{p}] {}", p + 1)).collect();
    let always: String = (0..12).map(|p| format!(" State: {0} {{0}} [{p}] {0}", p + 1)).collect();
    let given = parse(&format!(
        "HOA: v1 Start: 0 AP: 12{names} Acceptance: 1 Inf(0) --BODY-- State: 0 [t] 0{guesses}{always} --END--"
    ));
    let [alone, beside] =
        [1, 2].map(|threads| auto(&given, &Budget::unlimited().with_threads(threads)));
    let result = alone?;
    assert!(result.state_count() < 50 && result.to_string() == beside?.to_string());
    check_words(&given, &result, &mut Generator::new(1))
}

#[test]
fn large_deterministic_inputs_take_linear_work() -> Result<(), Stop> {
    let mut generator = Generator::new(4);
    for (count, letters, condition) in [
        (900, 4, "1 Inf(0)"),
        (9000, 4, "1 Inf(0)"),
        (9000, 3, "2 Inf(0)&Inf(1)"),
        (9000, 3, "2 Fin(0)&Inf(1)"),
    ] {
        let state = |at: usize| {
            let marks = match at % 5 {
                0 => "{0}",
                1 if condition.starts_with('2') => "{1}",
                _ => "",
            };
            let edges = ["0&1", "0&!1", "!0&1", "!0&!1"]
                .map(|on| format!("[{on}] {}", generator.below(count)));
            format!("State: {at} {marks} {} ", edges[..letters].join(" "))
        };
        let body: String = (0..count).map(state).collect();
        let given = parse(&format!(
            r#"HOA: v1 Start: 0 AP: 2 "a" "b" Acceptance: {condition} --BODY-- {body}--END--"#
        ));
        let budget = Budget::unlimited();
        let result = auto(&given, &budget)?;
        assert!(budget.spent() < 16 << 20, "{}", budget.spent());
        let parity =
            (!condition.contains("Fin")).then(|| determinize(&given, &budget)).transpose()?;
        if let Some(parity) = &parity {
            let properties = parity.properties(&budget)?;
            assert!(properties.deterministic && properties.complete);
        }
        for length in 1..30 {
            let word = generator.lasso(&given.alphabet, length / 8 + 1)?;
            let accepts = |by: &OmegaAutomaton| by.accepts(&word, &budget).map(|run| run.is_some());
            assert_ne!(accepts(&given)?, accepts(&result)?);
            assert!(parity.as_ref().is_none_or(|parity| accepts(parity) == accepts(&given)));
        }
    }
    Ok(())
}

#[test]
fn the_race_has_one_result_for_any_number_of_threads() -> Result<(), Stop> {
    // A general block, and beside it a deterministic one, so that there is a race.
    let text = michel(4).replacen("[0]\n", "[0]\n1,[0]->[d]\n1,[d]->[e]\n2,[e]->[d]\n0,[d]->[d]\n1,[e]->[d]\n2,[d]->[d]\n3,[d]->[d]\n4,[d]->[d]\n0,[e]->[d]\n", 1);
    let given = parse(&(text + "[e]\n"));
    let run = |threads| {
        let budget = Budget::unlimited().with_threads(threads);
        Ok::<_, Stop>((auto(&given, &budget)?.to_string(), budget.spent()))
    };
    let alone = run(1)?;
    assert!(alone.1 > 1 << 22, "too little work to start a thread: {}", alone.1);
    assert_eq!([&alone; 2], [&run(2)?, &run(3)?]);
    Ok(())
}

#[test]
fn each_limit_ends_each_method_with_its_name() {
    let given = parse(&michel(9));
    let cancelled = Budget::unlimited();
    cancelled.cancel();
    let limits = [
        (Budget::unlimited().with_max_states(5000), Stop::States(5000)),
        (Budget::unlimited().with_timeout(Duration::ZERO), Stop::Timeout),
        (Budget::unlimited().with_max_memory(1), Stop::Memory(1)),
        (cancelled, Stop::Cancelled),
    ];
    for &method in Method::ALL {
        for (budget, stop) in &limits {
            let result = complement(&given, &Options { method, ..Options::default() }, budget);
            assert_eq!(result.err(), Some(*stop), "{method:?}");
        }
    }
}

#[test]
fn the_empty_and_the_universal_language_take_one_state() -> Result<(), Box<dyn std::error::Error>> {
    let budget = Budget::unlimited();
    let nothing = format::parse("HOA: v1 States: 0 Acceptance: 0 f --BODY-- --END--")?;
    let everything = auto(&nothing, &budget)?;
    assert_eq!((everything.state_count(), everything.is_empty(&budget)?), (1, false));
    let nothing = auto(&everything, &budget)?;
    assert_eq!((nothing.state_count(), nothing.edge_count()), (1, 0));
    Ok(())
}

#[test]
fn a_long_chain_needs_no_stack_and_no_quadratic_table() -> Result<(), Stop> {
    let count = 100_000;
    let states: String = (1..count).map(|q| format!(" State: {q} [0] {}", q + 1)).collect();
    let body = format!("State: 0 [!0] 1 [!0] 2{states} State: {count} [!0] {count} {{0}}");
    let chain = parse(&format!(
        "HOA: v1 Start: 0 AP: 1 \"a\" Acceptance: 1 Inf(0) --BODY-- {body} --END--"
    ));
    let result = auto(&chain, &Budget::unlimited().with_allowance(2000 * count as u64))?;
    assert_eq!(result.state_count(), count + 2);
    Ok(())
}

#[test]
fn an_empty_alphabet_gives_no_edge() -> Result<(), Stop> {
    let nothing = format::parse("[0]").unwrap();
    assert_eq!(determinize(&nothing, &Budget::unlimited())?.edge_count(), 0);
    Ok(())
}

#[test]
fn any_condition_takes_the_smaller_of_the_dual_and_buchi() -> Result<(), Stop> {
    let always = format::parse(
        "HOA: v1 Start: 0 Acceptance: 1 Inf(0) --BODY-- State: 0 [t] 1 State: 1 [t] 0 {0} --END--",
    )
    .unwrap();
    let any = Options { acceptance: omega_complement::Target::Any, ..Options::default() };
    let both_often = format::parse(
        r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 2 Inf(0) & Inf(1)
           --BODY-- State: 0 [0] 0 {0} [!0] 0 {1} --END--"#,
    )
    .unwrap();
    for input in [always, both_often] {
        assert_eq!(complement(&input, &any, &Budget::unlimited())?.state_count(), 1);
    }
    Ok(())
}
