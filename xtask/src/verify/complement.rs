//! Random automata, which have shapes that no formula gives, under every complement method.

use omega_automaton::random::{Generator, Model};
use omega_automaton::{Budget, Lasso, OmegaAutomaton, Stop};
use omega_complement::{Method, Options, complement};

use super::{Check, Claims, Fault};

#[derive(Default)]
pub struct Complements;

/// Enough for nearly all cases.
pub fn budget() -> Budget {
    Budget::unlimited().with_max_states(20_000).with_allowance(1 << 26)
}

/// A word that both accept.
pub fn common_word(one: &OmegaAutomaton, other: &OmegaAutomaton) -> Result<Option<Lasso>, Stop> {
    let budget = Budget::unlimited().with_allowance(1 << 28);
    Ok(one.product(other, &budget)?.witness(&budget)?.map(|witness| witness.word.shortest()))
}

/// `automaton` without one of its edges, in each way.
pub fn with_fewer_edges(automaton: &OmegaAutomaton) -> Vec<OmegaAutomaton> {
    let (rows, mut smaller) = (&automaton.graph.edges, Vec::new());
    for gone in 0..automaton.edge_count() {
        let kept = |row| rows.span(row).filter(|&at| at != gone).map(|at| rows.items()[at]);
        smaller.push_mut(automaton.clone()).graph.edges = (0..rows.len()).map(kept).collect();
    }
    smaller
}

impl Check for Complements {
    const NAME: &'static str = "complement";
    type Case = OmegaAutomaton;

    fn generate(&self, number: u64, random: &mut Generator) -> anyhow::Result<OmegaAutomaton> {
        let (states, sets) = (1 + random.below(5), 1 + random.below(2));
        let model = Model { states, propositions: 2, density: 3.0, sets, accepting: 0.4 };
        let mut automaton = random.with_cubes(&model, 2)?;
        if number % 4 == 3 {
            automaton.acceptance = random.acceptance(sets, 2);
        }
        Ok(automaton)
    }

    fn check(&self, given: &OmegaAutomaton, claims: &mut Claims) -> Result<(), Fault> {
        let by = |method, of| complement(of, &Options { method, ..Options::default() }, &budget());
        // The dual of a deterministic automaton is a complement that needs no assembly.
        let mut rejected = omega_complement::determinize(given, &budget())?;
        rejected.acceptance = rejected.acceptance.dual();
        for &method in Method::ALL {
            let (result, name) = (by(method, given), method.name());
            let result = || result.as_ref().map_err(|&stop| stop);
            claims
                .refute(&format!("{name}: A ∩ ¬A is empty"), || common_word(given, result()?))?;
            claims.refute(&format!("{name}: A ∪ ¬A has every word"), || {
                common_word(&rejected, &complement(result()?, &Options::default(), &budget())?)
            })?;
        }
        // A complement has many small components side by side, which random automata lack.
        let everything =
            given.union(&complement(given, &Options::default(), &budget())?, &budget())?;
        for method in [Method::Auto, Method::Safra, Method::Modular] {
            claims.refute(&format!("{}: ¬(A ∪ ¬A) is empty", method.name()), || {
                let nothing =
                    complement(&everything, &Options { method, ..Options::default() }, &budget())?;
                Ok(nothing.witness(&budget())?.map(|witness| witness.word))
            })?;
        }
        Ok(())
    }

    fn smaller(&self, given: &OmegaAutomaton) -> Vec<OmegaAutomaton> {
        with_fewer_edges(given)
    }
}
