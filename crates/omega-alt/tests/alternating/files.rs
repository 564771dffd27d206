use std::error::Error;

use omega_alt::omega_automaton::format::{self, Document};
use omega_alt::omega_automaton::random::Generator;
use omega_alt::omega_automaton::{Alphabet, Label, Labels, OmegaAutomaton, Source};
use omega_alt::omega_core::ByDisplay;
use omega_alt::{Budget, ImportError, Stop, Table, dealternate};

use crate::{given, verdicts, words};

fn read(text: &str, budget: &Budget) -> Result<OmegaAutomaton, ImportError> {
    match format::read(&Source::new("text", text), budget).next().unwrap().unwrap() {
        Document::Nondeterministic(automaton) => Ok(automaton),
        Document::Alternating { automaton, .. } => dealternate(&automaton, budget),
    }
}

#[test]
fn hoa_is_read_back_with_the_same_language() -> Result<(), Box<dyn Error>> {
    let (alphabet, budget, mut alternating) =
        (Alphabet::propositions(["a", "b"]), &Budget::unlimited(), 0);
    for seed in 0..1000 {
        let (random, labels) = (&mut Generator::new(seed), &mut Labels::default());
        let (given, words) = (given(random, labels), words(random));
        let table = Table::new(&given, Label::TRUE, labels, budget)?;
        let text = table.to_automaton(&alphabet, labels, &ByDisplay, budget)?.to_string();
        let back = match read(&text, &Budget::unlimited().with_max_states(300)) {
            Err(ImportError::Stop(Stop::States(_))) => continue,
            back => back?,
        };
        alternating += usize::from(text.contains("univ-branch"));
        let (_, own_labels, back) = back.into_buchi_parts(budget)?;
        assert_eq!(
            verdicts(&back, &words, &own_labels),
            verdicts(&given, &words, labels),
            "{text}"
        );
    }
    assert!(alternating > 300, "{alternating}");
    Ok(())
}

#[test]
fn a_condition_counts_by_its_meaning_in_each_component() {
    let budget = &Budget::unlimited();
    let is_empty = |condition: &str, body: &str| {
        let header = format!(r#"HOA: v1 Start: 0&1 AP: 1 "a" Acceptance: {condition}"#);
        Ok(read(&format!("{header} --BODY-- {body} --END--"), budget)?.is_empty(budget)?)
    };
    let weak = "State: 0 [t] 0 {1} State: 1 [t] 1 {2}";
    assert_eq!(is_empty("3 Fin(0) & Inf(1) | Inf(2)", weak), Ok(false));
    assert_eq!(is_empty("3 Fin(2) & Inf(1) | Inf(0)", weak), Ok(true));
    let opposed = "State: 0 [0] 0 {0} [!0] 0 State: 1 [0] 1 [!0] 1 {1}";
    assert_eq!(is_empty("2 Inf(0) | Inf(1)", opposed), Ok(false));
    assert_eq!(is_empty("2 Fin(0) & Fin(1)", opposed), Ok(true));
    assert_eq!(is_empty("2 Inf(!0) & Inf(!1)", opposed), Ok(false));
    let refusal = ImportError::Condition("Inf(0) & Fin(1)".to_owned());
    // With two colours, parity is Büchi or co-Büchi. The second state wants `a` and `!a` in turn.
    let turns = "State: 0 [0] 0 {0} [!0] 0 {1} State: 1 [0] 2 {0} State: 2 [!0] 1 {0}";
    assert_eq!(is_empty("2 Inf(0) | Fin(1)", turns), Ok(false));
    assert_eq!(is_empty("2 Fin(1) | Inf(0)", turns), Ok(false));
    assert_eq!(is_empty("2 Inf(0) & Fin(1)", turns), Ok(true));
    assert_eq!(is_empty("2 Fin(1) & Inf(0)", turns), Ok(true));
    let mixed = "State: 0 [0] 0 {0} [!0] 0 {1} [t] 0 State: 1 [t] 1 {0}";
    assert_eq!(is_empty("2 Inf(0) & Fin(1)", mixed), Err(refusal));
}

#[test]
fn more_loops_than_sets_share_a_breakpoint() {
    // State q waits for `a`, and then hands over to the next. The last may wait in vain.
    for (last, expected) in [("[0] 40", false), ("", true)] {
        let chain = (0..39).map(|q| format!("State: {q} [!0] {q} {{0}} [0] {}&40 ", q + 1));
        let text = format!(
            r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 1 Fin(0) --BODY-- {}
               State: 39 [t] 39 {{0}} {last} State: 40 [t] 40 --END--"#,
            chain.collect::<String>()
        );
        let budget = &Budget::unlimited();
        assert_eq!(read(&text, budget).unwrap().is_empty(budget), Ok(expected));
    }
}
