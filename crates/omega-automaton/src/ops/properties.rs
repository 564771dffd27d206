//! Structural properties, computed from the graph and never taken from a file.

use omega_core::{Budget, Id, Stop};

use super::cycles::{Cycles, nearest_first};
use super::formula::Formula;
use super::state_based::marks_follow_states;
use crate::{Label, OmegaAutomaton};

/// The shape of an automaton. What is said of cycles concerns the reachable ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// At most one initial state, and at most one edge for each state and letter.
    pub deterministic: bool,
    /// An initial state, and an edge for each state and letter.
    pub complete: bool,
    /// No state that an accepting cycle reaches has two edges for a letter.
    pub semi_deterministic: bool,
    /// All edges that leave a state have equal marks.
    pub state_based: bool,
    /// All inner edges of a component have equal marks.
    pub weak: bool,
    /// No component has both an accepting and a rejecting cycle.
    pub inherently_weak: bool,
    /// The reachable strongly connected components, with or without a cycle.
    pub sccs: usize,
    /// Those with an accepting cycle. The language is empty if there is none.
    pub accepting_sccs: usize,
}

impl OmegaAutomaton {
    /// Computes the properties.
    pub fn properties(&self, budget: &Budget) -> Result<Properties, Stop> {
        let (graph, mut labels) = (&self.graph, self.labels.clone());
        let universe = self.alphabet.universe(&mut labels)?;
        let (mut complete, mut branches) = (!graph.initial.is_empty(), Vec::new());
        for row in graph.edges.iter() {
            let (mut missing, mut overlap) = (universe, false);
            for (at, edge) in row.iter().enumerate() {
                budget.spend(32)?;
                labels.charging(budget, |labels| {
                    overlap = overlap || !labels.implies(edge.label, missing)?;
                    if at + 1 == row.len() {
                        complete = complete && labels.implies(missing, edge.label)?;
                    } else if complete || !overlap {
                        missing = labels.minus(missing, edge.label)?;
                    }
                    Ok(())
                })?;
            }
            complete &= !row.is_empty() || universe == Label::FALSE;
            branches.push(overlap);
        }

        let mut cycles = Cycles::new(graph, &self.mark_table)?;
        let formula = Formula::new(&self.acceptance);
        let (dual, mut accepting) = (formula.dual(), Vec::new());
        let (mut weak, mut inherently_weak) = (true, true);
        let sccs = graph.sccs(budget)?;
        let reached = nearest_first(&sccs, &graph.reachable(&graph.initial, budget)?);
        for component in cycles.regions(&sccs, &reached) {
            let marks = cycles.edge(component[0]).marks;
            weak &= component.iter().all(|&id| cycles.edge(id).marks == marks);
            if cycles.find_accepting(&component, &formula, budget)?.is_some() {
                accepting.push(cycles.source(component[0]));
                inherently_weak =
                    inherently_weak && cycles.find_accepting(&component, &dual, budget)?.is_none();
            }
        }

        let never_branches = !branches.contains(&true);
        Ok(Properties {
            deterministic: graph.initial.len() <= 1 && never_branches,
            complete,
            semi_deterministic: never_branches
                || !graph
                    .reachable(&accepting, budget)?
                    .iter()
                    .any(|state| branches[state.index()]),
            state_based: marks_follow_states(graph),
            weak,
            inherently_weak,
            sccs: reached.len(),
            accepting_sccs: accepting.len(),
        })
    }
}
