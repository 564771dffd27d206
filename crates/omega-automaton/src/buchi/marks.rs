//! Changes to the marks that leave every cycle as accepting as it was.

use omega_core::graph::Sccs;
use omega_core::{Budget, Id, StateId, Stop, set};

use super::Buchi;
use crate::{Edge, Marks};

/// What to put on edges that lie on no cycle. Any choice keeps the language, and each lets a
/// simulation relate states that the other does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Transient {
    /// No set.
    Unmarked,
    /// Every set.
    Marked,
}

impl Buchi {
    /// Uses as few sets as it can find, and at least one. Only the edges within accepting components
    /// keep marks. Each component numbers the sets that it needs from 0, and has the others on every edge.
    pub fn simplify_marks(&mut self, budget: &Budget) -> Result<(), Stop> {
        let sccs = self.graph.sccs(budget)?;
        let accepting = self.accepting_components(&sccs);
        let needed = self.needed_sets(&sccs, budget)?;
        let sets = accepting
            .ones()
            .map(|component| needed[component].count_ones())
            .max()
            .unwrap_or(0)
            .max(1);
        self.sets = sets as usize;
        let all = Marks::all(self.sets).bits();
        self.graph.remark(|source, edge| {
            let component = sccs.of(source).index();
            if !accepting.contains(component) || !sccs.together(source, edge.target) {
                return Marks::NONE;
            }
            let needed = set::ones(needed[component].into()).enumerate();
            let missing = needed
                .fold(0, |missing, (new, old)| missing | (!edge.marks.bits() >> old & 1) << new);
            Marks::from_bits(all & !missing)
        });
        Ok(())
    }

    /// For each component, sets such that a cycle there that visits them visits all.
    pub(super) fn needed_sets(&self, sccs: &Sccs, budget: &Budget) -> Result<Vec<u32>, Stop> {
        let all = Marks::all(self.sets).bits();
        let mut needed = vec![all; sccs.count()];
        for bit in set::ones(all.into()).map(|set| 1 << set).filter(|&bit| bit != all) {
            let avoids = |edge: &Edge| edge.marks.bits() & bit == 0;
            let inner = self.graph.sccs_where(|_, edge| avoids(edge), budget)?;
            let seen = self.graph.marks_within(&inner, avoids);
            let others: Vec<_> = needed.iter().map(|sets| sets & !bit).collect();
            let before = std::mem::replace(&mut needed, others);
            for cycle in inner.ids() {
                let component = sccs.of(inner.members(cycle)[0]).index();
                if seen[cycle.index()].is_some_and(|seen| before[component] & !bit & !seen == 0) {
                    needed[component] = before[component];
                }
            }
        }
        Ok(needed)
    }

    /// Adds each edge to every set that no cycle through the edge avoids, and clears the components
    /// that do not accept. More marks mean more simulation, flatter trees and lower ranks.
    #[doc(hidden)]
    pub fn saturate_marks(&mut self, transient: Transient, budget: &Budget) -> Result<(), Stop> {
        let sccs = self.graph.sccs(budget)?;
        let accepting = self.accepting_components(&sccs);
        let inside = |source: StateId, edge: &Edge| {
            sccs.together(source, edge.target) && accepting.contains(sccs.of(source).index())
        };
        for bit in (0..self.sets).map(|set| 1 << set) {
            let avoiding =
                |source, edge: &Edge| edge.marks.bits() & bit == 0 && inside(source, edge);
            let inner = self.graph.sccs_where(avoiding, budget)?;
            self.graph.remark(|source, edge| {
                Marks::from_bits(
                    edge.marks.bits() | if inner.together(source, edge.target) { 0 } else { bit },
                )
            });
        }
        let between =
            if transient == Transient::Marked { Marks::all(self.sets) } else { Marks::NONE };
        self.graph.remark(|source, edge| match inside(source, edge) {
            true => edge.marks,
            false if sccs.together(source, edge.target) => Marks::NONE,
            false => between,
        });
        Ok(())
    }
}
