//! Lets solvers compete by counted work, so that every run and every number of threads gives the
//! same winner, and the same strategies.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use omega_core::parallel::both;
use omega_core::{Budget, Stop};

use super::arena::{Arena, Board};
use super::promotion::Promotion;
use super::tangles::TangleLearning;
use super::zielonka::Zielonka;
use crate::Method;

/// An algorithm that can be paused.
pub(super) trait Solver<'a>: Send {
    /// Works for a short while, and says whether the arena is solved.
    fn step(&mut self, budget: &Budget) -> Result<bool, Stop>;

    fn board(&mut self) -> &mut Board<'a>;

    /// Does about so much `work`, unless it is `called_off`, and says whether the arena is solved.
    fn run(&mut self, work: u64, called_off: &AtomicBool, budget: &Budget) -> Result<bool, Stop> {
        let end = budget.spent().saturating_add(work);
        while budget.spent() < end && !called_off.load(Relaxed) {
            if self.step(budget)? {
                return Ok(true);
            }
            budget.spend(std::mem::take(&mut self.board().work) + 4)?;
        }
        Ok(false)
    }
}

/// From this much work on, a round repays starting a thread.
const THREAD_ROUND: u64 = 1 << 17;

/// Up to so many vertices, a hard component was most likely made to defeat Zielonka's algorithm.
pub(super) const SMALL: usize = 1 << 14;

/// In a larger one, the outsider takes no memory until the rival has had this much work for each
/// edge. Before that, its share would hardly be enough to pass over the game.
const OUTSIDER_WAITS: u64 = 128;

/// A solver that takes no memory before its first round.
struct Entrant<'a> {
    method: Method,
    /// Its part of a round, in eighths.
    share: u64,
    solver: Option<Box<dyn Solver<'a> + 'a>>,
}

fn start<'a>(method: Method, arena: Arena<'a>) -> Box<dyn Solver<'a> + 'a> {
    match method {
        Method::Auto | Method::Zielonka => Box::new(Zielonka::new(arena)),
        Method::Tangles => Box::new(TangleLearning::new(arena)),
        Method::Promotion => Box::new(Promotion::new(arena)),
    }
}

/// A solver that has solved `arena`.
pub(super) fn solved<'a>(
    arena: Arena<'a>,
    method: Method,
    budget: &Budget,
) -> Result<Box<dyn Solver<'a> + 'a>, Stop> {
    if method == Method::Auto && !arena.has_few_priorities() {
        return race(arena, budget);
    }
    let mut solver = start(method, arena);
    solver.run(u64::MAX, &AtomicBool::new(false), budget).map(|_| solver)
}

/// The likeliest rival of tangle learning has one lane to itself, and wins a tie.
fn race<'a>(arena: Arena<'a>, budget: &Budget) -> Result<Box<dyn Solver<'a> + 'a>, Stop> {
    let edges = arena.game.edge_count() as u64;
    let (rival, outsider, wait) = match arena.descending.len() <= SMALL {
        true => (Method::Promotion, Method::Zielonka, 0),
        false => (Method::Zielonka, Method::Promotion, OUTSIDER_WAITS * edges),
    };
    let mut entrants = [(rival, 8), (Method::Tangles, 7), (outsider, 1)]
        .map(|(method, share)| Entrant { method, share, solver: None });
    let (mut round, mut total) = (8 * edges + (1 << 10), 0);
    let (is_over, mut threads) = (AtomicBool::new(false), None);
    loop {
        let lane = |entrants: &mut [Entrant<'a>], budget: &Budget| {
            for Entrant { method, share, solver } in entrants {
                if !is_over.load(Relaxed)
                    && solver.get_or_insert_with(|| start(*method, arena)).run(
                        round / 8 * *share,
                        &is_over,
                        budget,
                    )?
                {
                    return Ok(solver.take());
                }
            }
            Ok::<_, Stop>(None)
        };
        let in_parallel =
            round >= THREAD_ROUND && *threads.get_or_insert_with(|| budget.threads()) > 1;
        let entrants = &mut entrants[..if total < wait { 2 } else { 3 }];
        if in_parallel {
            // On this thread they reuse what reading and the first try have freed.
            for Entrant { method, solver, .. } in entrants.iter_mut() {
                solver.get_or_insert_with(|| start(*method, arena));
            }
        }
        let ((alone, others), share) = (entrants.split_at_mut(1), budget.clone());
        let first = || {
            let outcome = lane(alone, budget);
            is_over.store(!matches!(outcome, Ok(None)), Relaxed);
            outcome
        };
        let (first, second) = both(in_parallel, first, || lane(others, &share));
        if let Some(winner) = first? {
            return Ok(winner);
        }
        budget.spend(share.spent() as usize)?;
        if let Some(winner) = second? {
            return Ok(winner);
        }
        total += round;
        round = round.max(total / 8);
    }
}
