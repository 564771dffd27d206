//! The searches on tables, as runners in a race. Each prepares itself on its first turn.

use omega_core::{Budget, Id, StateId, Stop, SymbolId};

use super::race::{Pace, Race, Runner, Status};
use crate::answer::Goals;
use crate::modulo::{Bounded, Progress};
use crate::operands::{Direction, Tables};
use crate::search::{Congruence, Lockstep, Search, Step, Stride};
use crate::{Answer, Checker, Nfa, Side, Unknown};

/// Whether a search heeds the independence relation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Plain,
    Modulo,
}

pub(super) struct Question<'a> {
    pub checker: &'a Checker,
    pub automata: [&'a Nfa; 2],
    pub goals: Goals,
    pub budget: &'a Budget,
}

impl<'a> Question<'a> {
    /// Enters an antichain search for each goal.
    pub fn antichains(
        &self,
        race: &mut Race<'a>,
        direction: Direction,
        reading: Reading,
        pace: Pace,
    ) {
        let Self { checker, budget, .. } = *self;
        for (side, automata) in self.inclusions() {
            let stage = Stage::Unprepared(reading);
            let runner = Antichains { checker, automata, side, direction, stage };
            race.enter(runner, Goals::of(side), pace, budget);
        }
    }

    /// Each goal, with the included automaton first.
    fn inclusions(&self) -> impl Iterator<Item = (Side, [&'a Nfa; 2])> {
        let [left, right] = self.automata;
        let both = [(Side::Left, [left, right]), (Side::Right, [right, left])];
        both.into_iter().filter(|(side, _)| self.goals.contains(*side))
    }

    /// Enters a search in lockstep for each goal that allows one, and tells whether all do.
    pub fn lockstep(&self, race: &mut Race<'a>) -> bool {
        let mut all = true;
        for (side, [included, including]) in self.inclusions() {
            if including.is_deterministic() {
                let runner = InLockstep(Lockstep::new(included, including), side);
                race.enter(runner, Goals::of(side), Pace::FULL, self.budget);
            } else {
                all = false;
            }
        }
        all
    }

    /// Enters one search up to congruence for all goals.
    pub fn congruence(&self, race: &mut Race<'a>, pace: Pace) {
        let Self { automata, goals, budget, .. } = *self;
        race.enter(UpToCongruence { automata, goals, search: None }, goals, pace, budget);
    }
}

struct Antichains<'a> {
    checker: &'a Checker,
    /// The included automaton first.
    automata: [&'a Nfa; 2],
    side: Side,
    direction: Direction,
    stage: Stage<'a>,
}

enum Stage<'a> {
    Unprepared(Reading),
    /// With the work at which to try simulation next.
    Plain(Box<Search<Tables<'a>>>, Option<u64>),
    Modulo(Box<Bounded<Tables<'a>>>),
}

impl Antichains<'_> {
    fn prepare(&mut self, reading: Reading, budget: &Budget) -> Result<(), Stop> {
        let Checker { independence, max_bound, .. } = self.checker;
        let tables = Tables::new(self.automata, independence, self.direction, budget)?;
        self.stage = if reading == Reading::Plain {
            let cost = tables.simulation_cost();
            Stage::Plain(Box::new(Search::new(tables)), cost)
        } else {
            Stage::Modulo(Box::new(Bounded::new(tables, *max_bound)))
        };
        Ok(())
    }

    fn answer(&self, mut word: Option<Vec<SymbolId>>, bound: usize) -> Status {
        if let (Some(word), Direction::Backward) = (&mut word, self.direction) {
            word.reverse();
        }
        Status::Answered(Answer::new(word, self.side, bound))
    }

    fn log(&self, what: &str, budget: &Budget) {
        budget.log(format_args!("{}: {what}", self.report()));
    }
}

impl Runner for Antichains<'_> {
    fn step(&mut self, budget: &Budget) -> Result<Status, Unknown> {
        match &mut self.stage {
            &mut Stage::Unprepared(reading) => self.prepare(reading, budget)?,
            Stage::Plain(search, due) if due.is_some_and(|due| budget.spent() >= due) => {
                // It may take as long as all before it. If that is too short, it comes back later.
                let done =
                    budget.attempt(budget.spent(), |share| search.operands.simulate(share))?;
                *due = done.is_none().then(|| 3 * budget.spent());
                if done.is_some() {
                    search.forget_successors();
                    self.log("pruning by simulation from here on", budget);
                }
            }
            Stage::Plain(search, _) => match search.step(budget)? {
                Step::Visited(_) => {}
                // Modulo independence this is only a sign that bound 0 is too low.
                Step::Rejected(_) if !self.checker.independence.is_empty() => {
                    return Ok(Status::Retired);
                }
                Step::Rejected(pair) => {
                    let word = search.witness(pair);
                    return Ok(self.answer(Some(word), 0));
                }
                Step::Exhausted => return Ok(self.answer(None, 0)),
            },
            Stage::Modulo(bounded) => match (bounded.step(budget)?, bounded.bound()) {
                (Progress::Visited(_) | Progress::Spurious(..), _) => {}
                (Progress::Raised, _) => self.log("raised after a spurious counterexample", budget),
                (Progress::Counterexample(word), bound) => {
                    return Ok(self.answer(Some(word), bound));
                }
                (Progress::Exhausted, bound) => return Ok(self.answer(None, bound)),
            },
        }
        Ok(Status::Running)
    }

    fn report(&self) -> String {
        let claim = claim(self.side);
        let direction = if self.direction == Direction::Forward { "forward" } else { "backward" };
        let progress = match &self.stage {
            Stage::Unprepared(_) => String::new(),
            Stage::Plain(search, _) => format!(", {} pairs", search.pair_count()),
            Stage::Modulo(bounded) => {
                format!(", bound {}, {} pairs", bounded.bound(), bounded.search.pair_count())
            }
        };
        format!("{claim}, {direction} antichains{progress}")
    }
}

struct UpToCongruence<'a> {
    automata: [&'a Nfa; 2],
    goals: Goals,
    search: Option<Congruence>,
}

impl Runner for UpToCongruence<'_> {
    fn step(&mut self, budget: &Budget) -> Result<Status, Unknown> {
        let search = match &mut self.search {
            Some(search) => search,
            none => none.insert(Congruence::new(self.automata, self.goals, budget)?),
        };
        Ok(search.step(budget)?.map_or(Status::Running, Status::Answered))
    }

    fn report(&self) -> String {
        format!("congruence, {} pairs", self.search.as_ref().map_or(0, Congruence::pair_count))
    }
}

/// With the side that is to be included.
struct InLockstep<'a>(Lockstep<&'a Nfa, &'a Nfa>, Side);

impl Runner for InLockstep<'_> {
    fn step(&mut self, budget: &Budget) -> Result<Status, Unknown> {
        let fetch = |left: &&Nfa, right: &&Nfa, (one, other): &(StateId, Option<StateId>)| {
            left.rows().fetch(one.index());
            other.iter().for_each(|other| _ = right.rows().fetch(other.index()));
        };
        Ok(match self.0.step(fetch, budget)? {
            Stride::Running => Status::Running,
            Stride::Answered(word) => Status::Answered(Answer::new(word, self.1, 0)),
            Stride::Branched => Status::Retired,
        })
    }

    fn report(&self) -> String {
        format!("{}, in lockstep, {} pairs", claim(self.1), self.0.pair_count())
    }
}

fn claim(side: Side) -> &'static str {
    if side == Side::Left { "left in right" } else { "right in left" }
}
