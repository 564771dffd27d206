//! A race between searches, whose result does not depend on the threads that run it.
//!
//! No search is best on all inputs, and they differ by orders of magnitude. Each has a clock that
//! counts its work, and a free thread always runs the search whose clock is furthest behind. The
//! counterexample with the earliest time wins. A proof needs no such care, since all proofs agree.

use std::sync::{Mutex, MutexGuard, PoisonError};

use omega_core::parallel::spawn;
use omega_core::{Budget, SymbolId};

use crate::answer::Goals;
use crate::{Answer, Unknown};

/// The work of one turn: a few hundred microseconds.
const TURN: u64 = 1 << 16;
/// The time on the clocks from which threads repay their start.
const THREADS_FROM: u64 = 1 << 19;

pub(super) enum Status {
    Running,
    Answered(Answer<SymbolId>),
    /// It has nothing more to give.
    Retired,
}

/// A search that can be run in small steps.
pub(super) trait Runner: Send {
    /// Does a little work.
    fn step(&mut self, budget: &Budget) -> Result<Status, Unknown>;

    /// What it is and how far it has come, for the log.
    fn report(&self) -> String;
}

/// A clock starts at `delay`, and advances by `handicap` for each step of work.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub delay: u64,
    pub handicap: u64,
}

impl Pace {
    pub const FULL: Self = Self { delay: 0, handicap: 1 };
}

struct Lane<'a> {
    runner: Box<dyn Runner + 'a>,
    goals: Goals,
    budget: Budget,
    number: usize,
    pace: Pace,
}

/// A clock, and the number of the lane to break ties.
type Time = (u64, usize);

impl Lane<'_> {
    fn time(&self) -> Time {
        (
            self.pace.delay.saturating_add(self.budget.spent().saturating_mul(self.pace.handicap)),
            self.number,
        )
    }

    fn take_turn(&mut self) -> Result<Status, Unknown> {
        let end = self.budget.spent().saturating_add(TURN / self.pace.handicap);
        loop {
            let status = self.runner.step(&self.budget)?;
            if !matches!(status, Status::Running) || self.budget.spent() >= end {
                return Ok(status);
            }
        }
    }
}

struct Refutation {
    time: Time,
    goals: Goals,
    spent: u64,
    answer: Answer<SymbolId>,
}

pub(super) struct Race<'a> {
    waiting: Vec<Lane<'a>>,
    open: Goals,
    /// The greatest bound of the proofs.
    bound: usize,
    refutations: Vec<Refutation>,
    /// When lanes ran out of bounds. No other would prove their goals, so those end then too.
    cutoffs: Vec<(Time, Goals, Unknown)>,
    /// Why the first of the lanes that gave up did so.
    failure: Option<(usize, Unknown)>,
    /// The work of the last proof.
    spent: u64,
}

impl<'a> Race<'a> {
    pub fn new(open: Goals) -> Self {
        let (waiting, refutations, cutoffs) = Default::default();
        Self { waiting, open, bound: 0, refutations, cutoffs, failure: None, spent: 0 }
    }

    pub fn enter(&mut self, runner: impl Runner + 'a, goals: Goals, pace: Pace, budget: &Budget) {
        let (runner, budget, number) = (Box::new(runner), budget.clone(), self.waiting.len());
        self.waiting.push(Lane { runner, goals, budget, number, pace });
    }

    pub fn run(self, budget: &Budget) -> Result<Answer<SymbolId>, Unknown> {
        let lanes = self.waiting.len();
        let race = Mutex::new(self);
        if take_turns(&race, THREADS_FROM) {
            std::thread::scope(|scope| {
                for _ in 1..budget.threads().min(lanes) {
                    spawn(scope, || take_turns(&race, u64::MAX));
                }
                take_turns(&race, u64::MAX);
            });
        }
        let race = race.into_inner().unwrap_or_else(PoisonError::into_inner);
        let spent = race.winner().map_or(race.spent, |winner| winner.spent);
        budget.spend(usize::try_from(spent).unwrap_or(usize::MAX))?;
        if let Some(winner) = race.winner() {
            return Ok(winner.answer.clone());
        }
        if !race.open.meets(Goals::BOTH) {
            return Ok(Answer { counterexample: None, bound: race.bound });
        }
        let why = race.cutoffs.first().map(|cutoff| cutoff.2).or(race.failure.map(|(_, why)| why));
        Err(why.expect("a lane that leaves its goal open has given up"))
    }

    fn is_in_time(&self, time: Time, goals: Goals) -> bool {
        self.cutoffs.iter().all(|&(end, ended, _)| time < end || !ended.meets(goals))
    }

    fn winner(&self) -> Option<&Refutation> {
        let valid =
            self.refutations.iter().filter(|found| self.is_in_time(found.time, found.goals));
        valid.min_by_key(|found| found.time)
    }

    /// The position of the waiting lane that is furthest behind, among those that can still matter.
    fn next(&self) -> Option<usize> {
        let matters = |lane: &Lane<'_>| {
            lane.goals.meets(self.open)
                && self.is_in_time(lane.time(), lane.goals)
                && self.winner().is_none_or(|winner| lane.time() < winner.time)
        };
        let lanes = self.waiting.iter().enumerate().filter(|(_, lane)| matters(lane));
        lanes.min_by_key(|(_, lane)| lane.time()).map(|(position, _)| position)
    }

    fn record(&mut self, lane: Lane<'a>, outcome: Result<Status, Unknown>) {
        let log = |what: &dyn std::fmt::Display| {
            lane.budget.log(format_args!("{}: {what}", lane.runner.report()));
        };
        let (time, goals, spent) = (lane.time(), lane.goals, lane.budget.spent());
        match outcome {
            Ok(Status::Running) => self.waiting.push(lane),
            Ok(Status::Retired) => log(&"no proof"),
            Ok(Status::Answered(answer)) if answer.holds() => {
                log(&"no counterexample");
                self.open.remove(goals);
                (self.bound, self.spent) = (self.bound.max(answer.bound), spent);
            }
            Ok(Status::Answered(answer)) => {
                log(&"a counterexample");
                self.refutations.push(Refutation { time, goals, spent, answer });
            }
            Err(why @ Unknown::Bound(_)) => {
                log(&why);
                self.cutoffs.push((time, goals, why));
            }
            Err(why) => {
                log(&why);
                if self.failure.is_none_or(|(first, _)| lane.number < first) {
                    self.failure = Some((lane.number, why));
                }
            }
        }
    }
}

fn lock<'r, 'a>(race: &'r Mutex<Race<'a>>) -> MutexGuard<'r, Race<'a>> {
    race.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs lanes until all clocks reach `until`, and tells whether any lane then waits.
fn take_turns(race: &Mutex<Race<'_>>, until: u64) -> bool {
    loop {
        let mut board = lock(race);
        let Some(next) = board.next() else { return false };
        if board.waiting[next].time().0 > until {
            return true;
        }
        let mut lane = board.waiting.swap_remove(next);
        drop(board);
        let outcome = lane.take_turn();
        lock(race).record(lane, outcome);
    }
}
