//! Shortest paths, by breadth-first searches from both ends that share the work evenly.

use omega_core::{Budget, Stop};

use super::Symbolic;
use super::bdd::Bdd;
use super::relation::Direction;
use crate::circuit::Valuation;
use crate::engine::Structure;

struct End {
    /// The states at each distance.
    rings: Vec<Bdd>,
    seen: Bdd,
    work: u64,
}

impl End {
    fn last(&self) -> &Bdd {
        &self.rings[self.rings.len() - 1]
    }
}

pub(super) struct PathSearch {
    within: Bdd,
    /// The search from the sources, and that from the goal.
    ends: [End; 2],
}

impl PathSearch {
    pub fn new(from: &Bdd, within: &Bdd, goal: &Bdd) -> Self {
        let ends =
            [from, goal].map(|set| End { rings: vec![set.clone()], seen: set.clone(), work: 0 });
        Self { within: within.clone(), ends }
    }

    pub fn is_for(&self, from: &Bdd, within: &Bdd, goal: &Bdd) -> bool {
        [&self.ends[0].rings[0], &self.within, &self.ends[1].rings[0]] == [from, within, goal]
    }

    pub fn functions(&mut self) -> impl Iterator<Item = &mut Bdd> {
        let ends = self.ends.iter_mut().flat_map(|end| end.rings.iter_mut().chain([&mut end.seen]));
        ends.chain([&mut self.within])
    }

    pub fn run(
        &mut self,
        engine: &Symbolic,
        budget: &Budget,
    ) -> Result<Option<Vec<Valuation>>, Stop> {
        let diagrams = &engine.diagrams;
        let middle = loop {
            let [forward, backward] = &mut self.ends;
            if let Some(state) =
                engine.pick(&diagrams.and(forward.last(), backward.last(), budget)?)
            {
                break state;
            } else if forward.last().is_false() || backward.last().is_false() {
                return Ok(None);
            }
            let (before, is_forward) = (budget.spent(), forward.work <= backward.work);
            let end = if is_forward { forward } else { backward };
            let extended = (|| {
                let image = if is_forward {
                    engine.post(&diagrams.and(end.last(), &self.within, budget)?, budget)?
                } else {
                    engine.pre(&self.within, None, end.last(), budget)?
                };
                let ring = diagrams.minus(&image, &end.seen, budget)?;
                end.seen = diagrams.or(&end.seen, &ring, budget)?;
                end.rings.push(ring);
                Ok(())
            })();
            end.work += budget.spent() - before;
            extended?;
        };
        let mut states = vec![middle];
        for (end, direction) in self.ends.iter().zip([Direction::Backward, Direction::Forward]) {
            for ring in end.rings.iter().rev().skip(1) {
                let here = &states[states.len() - 1];
                let is_source = direction == Direction::Backward;
                let among =
                    if is_source { &diagrams.and(ring, &self.within, budget)? } else { ring };
                let neighbour = engine.neighbour(here, direction, None, among, budget)?;
                states.push(neighbour.expect("each ring is in the image of the one before"));
            }
            if direction == Direction::Backward {
                states.reverse();
            }
        }
        Ok(Some(states))
    }
}
