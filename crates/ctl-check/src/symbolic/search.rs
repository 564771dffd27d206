//! Closures under the transitions. A search that runs out of work keeps what it has found.
//!
//! One event is searched breadth first. Several are saturated: each node of the set is closed under
//! the events that read no level above it, from the bottom up. Sources: Ciardo, Lüttgen and
//! Siminiceanu, "Saturation: an efficient iteration strategy for symbolic state-space generation",
//! 2001; within a set, Zhao and Ciardo, "Symbolic CTL model checking of asynchronous systems using
//! constrained saturation", 2009.

use omega_core::{Budget, Stop};

use super::Symbolic;
use super::apply::CALL_WORK;
use super::bdd::Bdd;
use super::relation::{Direction, Relation};

pub(super) struct Search {
    direction: Direction,
    /// The states that may be added.
    pub within: Bdd,
    pub start: Bdd,
    pub found: Bdd,
    /// What has not been followed yet. It is empty at the end.
    frontier: Bdd,
}

impl Search {
    pub fn new(direction: Direction, within: &Bdd, start: &Bdd) -> Self {
        let [within, start, found, frontier] = [within, start, start, start].map(Bdd::clone);
        Self { direction, within, start, found, frontier }
    }

    pub fn is_closed(&self) -> bool {
        self.frontier.is_false()
    }

    pub fn functions(&mut self) -> [&mut Bdd; 4] {
        [&mut self.within, &mut self.start, &mut self.found, &mut self.frontier]
    }

    /// Takes one image, or saturates.
    pub fn extend(&mut self, engine: &Symbolic, budget: &Budget) -> Result<(), Stop> {
        let diagrams = &engine.diagrams;
        if engine.relations.len() != 1 {
            let mut saturation =
                Saturation { engine, direction: self.direction, budget, outcome: Ok(()) };
            self.found = saturation.close(&self.found, &self.within, &engine.relations)?;
            self.frontier = if saturation.outcome.is_ok() {
                diagrams.constant(false)
            } else {
                self.found.clone()
            };
            return saturation.outcome;
        }
        // It does no harm to follow old states again, or, backwards, states that no transition enters.
        let mut care = diagrams.or(&self.frontier, &self.found.not(), budget)?;
        if self.direction == Direction::Backward {
            care = diagrams.and(&care, &engine.all, budget)?;
        }
        let from = diagrams.simplify(&self.frontier, &care, budget)?;
        let image = engine.relations[0].image(&from, self.direction, None, diagrams, budget)?;
        let fresh =
            diagrams.minus(&diagrams.and(&image, &self.within, budget)?, &self.found, budget)?;
        self.found = diagrams.or(&self.found, &fresh, budget)?;
        self.frontier = fresh;
        Ok(())
    }
}

struct Saturation<'a> {
    engine: &'a Symbolic,
    direction: Direction,
    budget: &'a Budget,
    /// Once this is an error, sets are returned as far as they have come.
    outcome: Result<(), Stop>,
}

impl Saturation<'_> {
    /// Closes `set` under `events`, which are sorted by their top levels.
    fn close(&mut self, set: &Bdd, within: &Bdd, events: &[Relation]) -> Result<Bdd, Stop> {
        let diagrams = &self.engine.diagrams;
        self.outcome = self.outcome.and_then(|()| self.budget.spend(2 * CALL_WORK));
        let is_done = set.is_false() || set.is_true() || within.is_false() || set == within;
        let Some(top) =
            events.first().map(|event| event.top).filter(|_| !is_done && self.outcome.is_ok())
        else {
            return Ok(set.clone());
        };
        let key =
            |set: &Bdd| (set.clone(), within.clone(), 2 * events.len() + self.direction as usize);
        let asked = key(set);
        if let Some(known) = diagrams.memo.borrow().get(&asked) {
            return Ok(known.clone());
        }
        let level = set.top().min(within.top());
        let closed = if level < top {
            let (sets, withins) = (set.cofactors(level), within.cofactors(level));
            let [high, low] = [0, 1].map(|side| self.close(&sets[side], &withins[side], events));
            diagrams.node(level, [&high?, &low?], self.budget)?
        } else {
            let (here, below) = events.split_at(events.partition_point(|event| event.top == top));
            let mut closed = self.close(set, within, below)?;
            // How many events in a row have found nothing.
            let (mut idle, mut turn) = (0, 0);
            while idle < here.len() && self.outcome.is_ok() {
                match self.fire(&here[turn], &closed, within) {
                    Ok(more) if more == closed => {
                        (idle, turn) = (idle + 1, (turn + 1) % here.len())
                    }
                    Ok(more) => (idle, closed) = (0, self.close(&more, within, below)?),
                    Err(stop) => self.outcome = Err(stop),
                }
            }
            closed
        };
        if self.outcome.is_ok() {
            let again = (closed.clone(), asked.1.clone(), asked.2);
            diagrams.memo.borrow_mut().extend([(asked, closed.clone()), (again, closed.clone())]);
        }
        Ok(closed)
    }

    fn fire(&self, event: &Relation, set: &Bdd, within: &Bdd) -> Result<Bdd, Stop> {
        let (diagrams, budget) = (&self.engine.diagrams, self.budget);
        let image = event.image(set, self.direction, None, diagrams, budget)?;
        diagrams.or(set, &diagrams.and(&image, within, budget)?, budget)
    }
}
