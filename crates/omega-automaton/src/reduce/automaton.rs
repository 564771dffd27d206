//! Reduction of an automaton with any acceptance condition.

use omega_core::{Budget, Id, Stop};

use super::{Direction, merge_bisimilar, reduce_by_simulation};
use crate::acceptance::Term;
use crate::{Acceptance, Marks, OmegaAutomaton};

/// The work that [`OmegaAutomaton::reduce`] allows simulation: some seconds, or 256 MB of relation.
const FULL_EFFORT: u64 = 1 << 31;

impl OmegaAutomaton {
    /// An equivalent automaton with no more states, reduced by bisimulation and by forward and
    /// backward simulation. States lose their names.
    ///
    /// A generalised Büchi condition may lose sets, and any other stays as it is.
    pub fn reduce(self, budget: &Budget) -> Result<Self, Stop> {
        self.reduce_within(FULL_EFFORT, budget)
    }

    /// Like [`reduce`](Self::reduce), where simulation takes at most `work` steps.
    #[doc(hidden)]
    pub fn reduce_within(mut self, work: u64, budget: &Budget) -> Result<Self, Stop> {
        budget.enter("reducing");
        self.state_names.clear();
        let sets = self.acceptance.set_count();
        if sets <= Marks::INLINE && self.acceptance == Acceptance::generalized_buchi(sets) {
            let name = self.name.take();
            let (alphabet, mut labels, mut buchi) = self.into_buchi_parts(budget)?;
            if sets != 1 {
                buchi.simplify_marks(budget)?;
            }
            buchi.reduce(&mut labels, work, budget)?;
            return Ok(Self {
                name,
                ..Self::new(
                    alphabet,
                    labels,
                    Acceptance::generalized_buchi(buchi.sets),
                    buchi.graph,
                )
            });
        }
        self = self.trim(budget)?;
        self.graph = merge_bisimilar(&self.graph, &mut self.labels, budget)?;
        let is_deterministic = self.graph.is_deterministic(&mut self.labels)?;
        // There, simulation could only merge states whose marks serve alike.
        let work = if is_deterministic { work.min(FULL_EFFORT >> 8) } else { work };
        let polarities = self.polarities();
        budget.attempt(work, |budget| {
            let mut idle = 0;
            for direction in [Direction::Forward, Direction::Backward].into_iter().cycle() {
                let size = (self.state_count(), self.edge_count());
                if idle == 2 || size.0 < 2 {
                    break;
                }
                let mut next = self.clone();
                let at_most = |marks, other| self.serves_no_better(marks, other, &polarities);
                next.graph = reduce_by_simulation(
                    &self.graph,
                    direction,
                    at_most,
                    &mut next.labels,
                    budget,
                )?;
                self = next.trim(budget)?;
                idle = if (self.state_count(), self.edge_count()) < size { 0 } else { idle + 1 };
            }
            Ok(())
        })?;
        Ok(self)
    }

    /// For each set, whether some `Inf` or `Fin` is the better for an edge in it, and whether the worse.
    fn polarities(&self) -> Vec<[bool; 2]> {
        let mut polarities = vec![[false; 2]; self.acceptance.set_count()];
        for term in self.acceptance.postfix() {
            if let Term::Inf(atom) | Term::Fin(atom) = term {
                let harms = matches!(term, Term::Fin(_)) != atom.negated;
                polarities[atom.set.index()][usize::from(harms)] = true;
            }
        }
        polarities
    }

    /// Whether a run that takes `other` in place of `marks` keeps each `Inf` and `Fin` that it has.
    fn serves_no_better(&self, marks: Marks, other: Marks, polarities: &[[bool; 2]]) -> bool {
        let table = &self.mark_table;
        let keeps = |from, to, polarity: usize| {
            table.sets(from).all(|set| {
                !polarities.get(set.index()).is_some_and(|it| it[polarity])
                    || table.contains(to, set)
            })
        };
        marks == other || keeps(marks, other, 0) && keeps(other, marks, 1)
    }
}
