//! Answers the questions of a task by whichever method is done first.
//!
//! Three take turns with growing allowances of counted work: the explicit search, the symbolic
//! search for the reachable states, and symbolic fixpoints that do without those. All keep what they
//! have finished, so the race costs a small multiple of its winner, and repeats exactly.

use num_bigint::BigUint;
use omega_core::{Budget, Stop};

use super::explore::Explorer;
use super::{System, Task, Valuation};
use crate::engine::{Checker, Mark, Sketch, Structure};
use crate::symbolic::{Plan, Stage, Symbolic, with_stack};
use crate::{Engine, Options, Trace, Verdict};

/// The first allowance: about a millisecond.
const FIRST_TURN: u64 = 1 << 19;
/// An explicit search that needs more work for a state is unlikely to win.
const SLOW_STATE: u64 = 1 << 13;
/// Past this many states, the explicit search leaves the race to save memory.
const MAX_RACING_STATES: usize = 1 << 24;

/// A step of a trace: the mark that it must have, and its inputs if the engine knows them.
pub(super) struct Move {
    pub via: Option<Mark>,
    pub inputs: Option<Valuation>,
}

/// A trace over the variables of a task.
pub(super) type Run = Trace<Valuation, Move>;

pub(super) struct Finding {
    pub verdict: Verdict,
    pub run: Option<Run>,
    pub satisfying: Option<[BigUint; 2]>,
}

/// Why no answer would mean anything.
pub(super) enum Vacuity {
    NoInitialState,
    NoFairPath,
}

/// What to find out beside the answers.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub needs_fair_path: bool,
    pub deadlock: bool,
    /// Whether to search for a deadlock, and give up at one, rather than only note one that was met.
    pub is_total: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    /// How many questions are answered.
    answered: usize,
    pub vacuity: Option<Vacuity>,
    pub deadlock: Option<Run>,
    pub reachable: Option<BigUint>,
}

pub(super) struct Race<'a> {
    pub system: &'a mut System,
    pub task: &'a Task,
    pub extras: Extras,
    pub options: Options,
    pub findings: Findings,
    /// Takes the answer to each question, with its position, as soon as it is known.
    pub deliver: &'a mut Deliver<'a>,
}

pub(super) type Deliver<'a> = dyn FnMut(&mut System, usize, Finding) -> Result<(), Stop> + 'a;

impl Race<'_> {
    pub fn run(mut self, budget: &Budget) -> Result<Findings, Stop> {
        let mut explorer = match self.options.engine {
            Engine::Symbolic => None,
            _ => Some(Explorer::new(self.system, self.task, budget)?),
        };
        if self.options.engine != Engine::Explicit
            && with_stack(self.system.bit_count(), || self.take_turns(&mut explorer, budget))?
        {
            return Ok(self.findings);
        }
        let mut explorer = explorer.expect("only a finished search ends the turns without answers");
        budget.enter("exploring");
        explorer.advance(u64::MAX, budget)?;
        let (graph, states) = explorer.finish(self.system, self.task, budget)?;
        budget.log(format_args!(
            "explicit: {} states, {} edges",
            graph.state_count(),
            graph.edge_count()
        ));
        budget.enter("labelling");
        let bits = self.system.bit_count();
        let mut checker = Checker::new(graph, &self.task.table.nodes, self.task.fairness.clone());
        let run = |_: &_, sketch: Sketch<_>, _: &_| {
            Ok(sketch.map(
                |&state| states.valuation(state, bits),
                |_, &via, _| Move { via, inputs: None },
            ))
        };
        self.ask(&mut checker, run, budget)?;
        Ok(self.findings)
    }

    /// Whether the symbolic engine has answered. If not, `explorer` has found all states.
    fn take_turns(
        &mut self,
        explorer: &mut Option<Explorer>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        budget.enter("checking");

        let (mut plan, mut last_turn) = (None, FIRST_TURN);
        let symbolic = loop {
            if explore(explorer, 0, last_turn, budget)? {
                return Ok(false);
            }
            let before = budget.spent();
            let begun = plan.map_or_else(|| Plan::new(self.system, self.task, budget), Ok)?;
            match begun.turn(self.system, self.task, budget)? {
                Stage::Planned(unfinished) => plan = Some(unfinished),
                Stage::Built(symbolic) => break *symbolic,
            }
            last_turn = budget.spent() - before;
        };
        let mut checker =
            Checker::new(symbolic, &self.task.table.nodes, self.task.fairness.clone());
        let (mut allowance, mut is_confined) = (2 * FIRST_TURN, false);
        loop {
            let before = budget.spent();
            if !is_confined
                && let Some(reachable) =
                    budget.attempt(allowance, |budget| checker.structure.reachable(budget))?
            {
                budget.log(format_args!(
                    "symbolic: the reachable states have {} nodes",
                    reachable.size()
                ));
                checker.structure.confine(reachable, budget)?;
                checker.forget();
                is_confined = true;
            }
            let answered = self.findings.answered;
            let share = if is_confined { 2 * allowance } else { allowance / 2 };
            if budget
                .attempt(share, |budget| self.ask(&mut checker, symbolic_run, budget))?
                .is_some()
            {
                budget.log(format_args!("symbolic: done"));
                return Ok(true);
            }
            let (symbolic, sets) = checker.needed(&self.task.questions[self.findings.answered..]);
            let is_new = symbolic.tune(sets, self.system, budget.spent() - before, budget)?;
            let (mut known, mut turn) = (0, budget.spent() - before);
            if let Some(search) = explorer {
                known = symbolic.count(&symbolic.visited()).try_into().unwrap_or(usize::MAX);
                let needed = (known as u64)
                    .saturating_mul(search.work_per_state())
                    .saturating_sub(search.work);
                if known > MAX_RACING_STATES {
                    *explorer = None;
                } else if is_confined {
                    // What the explicit search needs is known now, so it waits until that is paid for.
                    (known, turn) = (0, if needed / 2 < turn { needed.max(turn) } else { 0 });
                }
            }
            if explore(explorer, known, turn, budget)? {
                return Ok(false);
            }
            let has_advanced = is_new || self.findings.answered > answered;
            allowance =
                (allowance + if has_advanced { allowance / 4 } else { allowance }).min(1 << 56);
        }
    }

    /// Finds out what is not known yet.
    fn ask<S: Structure>(
        &mut self,
        checker: &mut Checker<S>,
        run: impl Fn(&S, Sketch<S::State>, &Budget) -> Result<Run, Stop>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let Self { system, task, extras, options, findings, deliver } = self;
        let deadlock = |checker: &Checker<S>, search| {
            checker
                .deadlock(search, budget)?
                .map(|sketch| run(&checker.structure, sketch, budget))
                .transpose()
        };
        if checker.structure.is_empty(&checker.structure.initial()) && extras.deadlock {
            findings.vacuity = Some(Vacuity::NoInitialState);
            return Ok(());
        }
        if extras.is_total {
            findings.deadlock = deadlock(checker, true)?;
            if findings.deadlock.is_some() {
                return Ok(());
            }
        }
        if extras.needs_fair_path && !checker.has_fair_path(budget)? {
            findings.deadlock = deadlock(checker, true)?;
            findings.vacuity = Some(Vacuity::NoFairPath);
            return Ok(());
        }
        extras.needs_fair_path = false;
        for &question in &task.questions[findings.answered..] {
            let satisfying = if options.count { checker.count(question, budget)? } else { None };
            let answer = checker.answer(question, budget)?;
            let run =
                answer.trace.map(|sketch| run(&checker.structure, sketch, budget)).transpose()?;
            budget.log(format_args!("question {}: {}", findings.answered + 1, answer.verdict));
            deliver(
                system,
                findings.answered,
                Finding { verdict: answer.verdict, run, satisfying },
            )?;
            findings.answered += 1;
        }
        if options.count {
            findings.reachable =
                Some(checker.structure.count(&checker.structure.reachable(budget)?));
        }
        if extras.deadlock && !extras.is_total {
            findings.deadlock = deadlock(checker, false)?;
        }
        Ok(())
    }
}

/// Gives the explicit search its turn, and says whether it has finished. The symbolic engine has
/// found `known` states, and has had `work` for its own last turn.
fn explore(
    explorer: &mut Option<Explorer>,
    known: usize,
    work: u64,
    budget: &Budget,
) -> Result<bool, Stop> {
    let Some(search) = explorer else { return Ok(false) };
    let turn = match search.found() {
        _ if search.work_per_state() > SLOW_STATE || search.is_starting() && search.work > 0 => {
            work / 8
        }
        found if found >= known && known > 0 => 2 * work,
        found if found >= known / 16 => work,
        _ => work / 8,
    };
    match search.advance(search.work.saturating_add(turn), budget) {
        Ok(true) => return Ok(true),
        Ok(false) if search.found() <= MAX_RACING_STATES => {}
        Ok(false) | Err(Stop::States(_)) => *explorer = None,
        Err(stop) => return Err(stop),
    }
    Ok(false)
}

fn symbolic_run(
    symbolic: &Symbolic,
    sketch: Sketch<Valuation>,
    budget: &Budget,
) -> Result<Run, Stop> {
    let mut failure = Ok(());
    let run = sketch.map(Clone::clone, |from, &via, to| {
        let inputs =
            symbolic.inputs(from, via, to, budget).map_err(|stop| failure = Err(stop)).ok();
        Move { via, inputs }
    });
    failure.map(|()| run)
}
