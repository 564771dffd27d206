//! A contest between ways to do one job, none of which can be paused.
//!
//! The winner is the one that needs the least counted work, so it is the same on every run and for
//! every number of threads. The favourite has a thread to itself if there is one. Contenders that
//! share a thread take turns, and begin anew on each with four times the work.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::parallel::spawn;
use crate::{Budget, Stop};

/// The work within which the favourite wins at once, before any thread starts.
const TRIAL: u64 = 1 << 17;
/// The work that every outsider is charged before it begins.
const HEAD_START: u64 = 1 << 20;

/// One way to do the job. It gives `None` if it does not apply, and must do the same on every call.
pub type Way<'a, T> = &'a (dyn Fn(&Budget) -> Result<Option<T>, Stop> + Sync);

/// The result of `favourite`, unless one of `outsiders` is quicker although each of its steps counts
/// as many times as its handicap says.
///
/// A way that needs too many states drops out. If all do, the favourite's reason is given.
pub fn contest<T: Send>(
    favourite: impl Fn(&Budget) -> Result<T, Stop> + Sync,
    outsiders: &[(u64, Way<'_, T>)],
    budget: &Budget,
) -> Result<T, Stop> {
    if outsiders.is_empty() {
        return favourite(budget);
    }
    let favourite = |budget: &Budget| favourite(budget).map(Some);
    let lane = |(number, &(handicap, way))| Lane { way, number, handicap, bar: Arc::default() };
    let ways = [&[(1, &favourite as Way<'_, T>)], outsiders].concat();
    let lanes: Vec<_> = ways.iter().enumerate().map(lane).collect();
    let contest =
        Contest { lanes: &lanes, budget, winner: Mutex::new(None), stop: Mutex::new(None) };
    let mut first = Vec::from_iter(Some(&lanes[0]).filter(|lane| contest.turn(lane, TRIAL, 1)));
    if lock(&contest.winner).is_none() {
        let (threads, others) = (budget.threads(), || lanes[1..].iter());
        std::thread::scope(|scope| {
            let aside = || contest.take_turns(others().collect(), 1);
            if threads == 1 || spawn(scope, aside).is_none() {
                first.extend(others());
            }
            contest.take_turns(first, threads - 1);
        });
    }
    let (winner, stop) = (lock(&contest.winner).take(), lock(&contest.stop).take());
    let cut_at = lanes.iter().map(|lane| lane.bar.cut_at.load(Relaxed)).max().unwrap_or(0);
    // If a lane that was cut short could have won, this passes the bar that cut it.
    let charge = |work| {
        budget.spend(usize::try_from(work).unwrap_or(usize::MAX)).and_then(|()| budget.check())
    };
    match (winner, stop) {
        (_, Some((_, stop))) if ends_all(stop) => Err(stop),
        (Some(((time, _), result)), _) => charge(time).map(|()| result),
        (None, stop) => charge(cut_at).and(Err(stop.map_or(Stop::Cancelled, |(_, stop)| stop))),
    }
}

/// A limit on work that another thread may lower. Unlike an allowance, it refuses nothing in advance,
/// so it cannot change what a contender does before it is passed.
#[derive(Default)]
pub(crate) struct Bar {
    height: AtomicU64,
    is_passed: AtomicBool,
    /// The work at which its contender passed the bar of a contest further out, or 0.
    cut_at: AtomicU64,
}

impl Bar {
    /// Whether `work` passes one of `bars`, each of which comes with the work done under it before.
    /// Only the innermost remembers that, since a rival there may still finish below the others.
    pub(crate) fn stops(bars: &[(Arc<Self>, u64)], work: u64) -> bool {
        let Some((own, outer)) = bars.split_last() else { return false };
        let is_passed = |(bar, before): &(Arc<Self>, u64)| {
            before.saturating_add(work) > bar.height.load(Relaxed)
        };
        if outer.iter().any(is_passed) {
            own.0.cut_at.fetch_max(own.1.saturating_add(work).max(1), Relaxed);
        } else if is_passed(own) {
            own.0.is_passed.store(true, Relaxed);
        } else {
            return false;
        }
        true
    }
}

struct Lane<'a, T> {
    way: Way<'a, T>,
    number: usize,
    handicap: u64,
    bar: Arc<Bar>,
}

impl<T> Lane<'_, T> {
    fn delay(&self) -> u64 {
        if self.number == 0 { 0 } else { HEAD_START }
    }

    fn work_until(&self, time: u64) -> u64 {
        time.saturating_sub(self.delay()) / self.handicap
    }
}

/// Weighted work, and the number of the lane to break ties.
type Time = (u64, usize);

struct Contest<'a, T> {
    lanes: &'a [Lane<'a, T>],
    budget: &'a Budget,
    winner: Mutex<Option<(Time, T)>>,
    /// The reason that counts most, with its rank.
    stop: Mutex<Option<((bool, usize), Stop)>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether `stop` says nothing about the lane that met it.
fn ends_all(stop: Stop) -> bool {
    matches!(stop, Stop::Timeout | Stop::Cancelled)
}

impl<T> Contest<'_, T> {
    fn take_turns(&self, mut lanes: Vec<&Lane<'_, T>>, threads: usize) {
        let mut horizon = HEAD_START;
        while !lanes.is_empty() {
            horizon = if lanes.len() == 1 { u64::MAX } else { horizon.saturating_mul(4) };
            lanes.retain(|lane| self.turn(lane, horizon, threads));
        }
    }

    /// Runs `lane` until the time `horizon`, and tells whether it may still win.
    fn turn(&self, lane: &Lane<'_, T>, horizon: u64, threads: usize) -> bool {
        let best = |winner: &Option<(Time, T)>| winner.as_ref().map_or(u64::MAX, |won| won.0.0);
        let winner = lock(&self.winner);
        lane.bar.height.store(lane.work_until(horizon.min(best(&winner))), Relaxed);
        lane.bar.is_passed.store(false, Relaxed);
        drop(winner);

        let share = self.budget.under(Arc::clone(&lane.bar)).with_threads(threads);
        let outcome = (lane.way)(&share);
        let mut winner = lock(&self.winner);
        if lane.bar.cut_at.load(Relaxed) != 0 {
            return false;
        }
        if lane.bar.is_passed.load(Relaxed) {
            return horizon < best(&winner);
        }
        let time = share.spent().saturating_mul(lane.handicap).saturating_add(lane.delay());
        match outcome {
            Ok(Some(result)) if winner.as_ref().is_none_or(|won| (time, lane.number) < won.0) => {
                *winner = Some(((time, lane.number), result));
                for other in self.lanes {
                    other.bar.height.fetch_min(other.work_until(time), Relaxed);
                }
            }
            Ok(_) => {}
            Err(stop) => {
                let (mut known, rank) = (lock(&self.stop), (!ends_all(stop), lane.number));
                if known.is_none_or(|(other, _)| rank < other) {
                    *known = Some((rank, stop));
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Works in small optional steps, each with an allowance far above what it needs.
    fn work(amount: u64, budget: &Budget) -> Result<(), Stop> {
        (0..amount >> 12).try_for_each(|_| budget.attempt(1 << 40, |b| b.spend(1 << 12)).map(drop))
    }

    #[test]
    fn the_least_weighted_work_wins_with_any_number_of_threads() {
        let amounts = [1 << 12, 1 << 20, 5 << 20, 6 << 20, 40 << 20, u64::MAX];
        for index in 0..amounts.len().pow(3) - 1 {
            let [a, b, c] = [1, 6, 36].map(|place| amounts[index / place % 6]);
            let weighted = |amount: u64, by| amount.saturating_mul(by).saturating_add(HEAD_START);
            let expected =
                [(a, 'a'), (weighted(b, 1), 'b'), (weighted(c, 4), 'c')].into_iter().min();
            for threads in 1..=3 {
                let budget = Budget::unlimited().with_threads(threads);
                let winner = contest(
                    |budget| work(a, budget).map(|()| 'a'),
                    &[
                        (1, &|_| Ok(None)),
                        (1, &|budget| work(b, budget).map(|()| Some('b'))),
                        (4, &|budget| work(c, budget).map(|()| Some('c'))),
                    ],
                    &budget,
                );
                assert_eq!(winner.ok().map(|name| (budget.spent(), name)), expected);
            }
        }
    }

    #[test]
    fn a_loser_of_an_inner_contest_does_not_lose_the_outer_one() {
        let taking =
            |amount, name| move |budget: &Budget| work(amount, budget).map(|()| Some(name));
        for (inner_work, outer_work, expected) in
            [(1 << 20, 2 << 20, "inner"), (3 << 20, 2 << 20, "outer"), (9 << 20, 10 << 20, "inner")]
        {
            let inner = |budget: &Budget| {
                let endless = |budget: &Budget| work(u64::MAX, budget).map(|()| "endless");
                contest(endless, &[(1, &taking(inner_work, "inner"))], budget)
            };
            for threads in 1..=4 {
                let budget = Budget::unlimited().with_threads(threads);
                assert_eq!(
                    contest(inner, &[(1, &taking(outer_work, "outer"))], &budget),
                    Ok(expected)
                );
            }
        }
    }

    #[test]
    fn an_endless_contest_loses_the_one_around_it_or_ends_with_its_allowance() {
        let endless = |budget: &Budget| work(u64::MAX, budget).map(|()| false);
        let inner = |budget: &Budget| contest(endless, &[(1, &|b| endless(b).map(Some))], budget);
        for threads in 1..=3 {
            let budget = Budget::unlimited().with_threads(threads);
            let outsider: Way<'_, _> = &|budget| work(9 << 20, budget).map(|()| Some(true));
            assert_eq!(contest(inner, &[(2, outsider)], &budget), Ok(true));
            assert_eq!(inner(&budget.clone().with_allowance(9 << 20)), Err(Stop::Work));
            let full = |_: &Budget| Err(Stop::States(1));
            assert_eq!(contest(full, &[(2, outsider)], &budget), Ok(true));
            assert_eq!(
                contest(full, &[(2, &|_| Err(Stop::States(2)))], &budget),
                Err(Stop::States(1))
            );
        }
    }
}
