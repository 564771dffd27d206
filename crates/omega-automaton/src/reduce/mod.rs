//! Reduction: fewer states and edges for the same language.

mod automaton;
mod bisimulation;
mod moves;
mod simulation;

use omega_core::relation::Preorder;
use omega_core::{Budget, Stop};

pub use bisimulation::{bisimilarity, merge_bisimilar};
pub use simulation::{Direction, direct_simulation, reduce_by_simulation, reduce_forward};

use crate::{Buchi, Labels, Marks, Transient};

/// The order of marks under generalised Büchi acceptance: more sets are better.
pub fn more_marks(marks: Marks, other: Marks) -> bool {
    marks.bits() & !other.bits() == 0
}

impl Buchi {
    /// Trims, and merges bisimilar states. Takes near-linear time.
    pub fn reduce_quickly(&mut self, labels: &mut Labels, budget: &Budget) -> Result<(), Stop> {
        self.trim(budget)?;
        self.saturate_marks(Transient::Unmarked, budget)?;
        self.graph = merge_bisimilar(&self.graph, labels, budget)?;
        Ok(())
    }

    /// Reduces by forward and backward simulation, until that gains no more or has taken `work` steps.
    /// Tells whether it went all the way.
    pub fn reduce(
        &mut self,
        labels: &mut Labels,
        work: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        self.reduce_until_idle(4, labels, work, budget)
    }

    /// Like [`reduce`](Self::reduce), but it ends once a pass in each direction has gained nothing.
    /// That takes half the time, and seldom leaves a state more.
    #[doc(hidden)]
    pub fn reduce_briefly(
        &mut self,
        labels: &mut Labels,
        work: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        self.reduce_until_idle(2, labels, work, budget)
    }

    fn reduce_until_idle(
        &mut self,
        idle_passes: usize,
        labels: &mut Labels,
        work: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        self.reduce_quickly(labels, budget)?;
        // Simulation finds no more than bisimulation where no word has two runs.
        let is_deterministic = self.graph.is_deterministic(labels)?;
        if !is_deterministic && work < Preorder::least_work(self.state_count()) as u64 {
            if self.sets != 1 {
                self.simplify_marks(budget)?;
            }
            return Ok(false);
        }
        let passes = [
            (Direction::Forward, Transient::Unmarked),
            (Direction::Backward, Transient::Unmarked),
            (Direction::Forward, Transient::Marked),
            (Direction::Backward, Transient::Marked),
        ];
        let passes =
            passes.into_iter().filter(|pass| !is_deterministic || pass.0 == Direction::Forward);
        let finished = budget.attempt(work, |budget| {
            let mut idle = 0;
            for (direction, transient) in passes.clone().cycle() {
                if idle == idle_passes.min(passes.clone().count()) || self.state_count() < 2 {
                    break;
                }
                let mut next = self.clone();
                next.saturate_marks(transient, budget)?;
                // Its bisimilar states are merged already.
                if is_deterministic && next == *self {
                    idle += 1;
                    continue;
                }
                next.graph = match is_deterministic {
                    true => merge_bisimilar(&next.graph, labels, budget)?,
                    false => {
                        reduce_by_simulation(&next.graph, direction, more_marks, labels, budget)?
                    }
                };
                next.trim(budget)?;
                idle = if next.state_count() < self.state_count() { 0 } else { idle + 1 };
                budget.log(format_args!(
                    "{direction:?} simulation: {} states, {} edges",
                    next.state_count(),
                    next.graph.edge_count()
                ));
                *self = next;
            }
            Ok(())
        })?;
        self.simplify_marks(budget)?;
        Ok(finished.is_some())
    }
}
