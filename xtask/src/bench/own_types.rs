//! What it costs to bring an automaton through the generic traits, and not as an explicit one.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use limi_antichain::{Checker, Nfa, families};
use omega_automaton::random::Generator;
use omega_complement::omega_core::{Id, StateId};
use omega_complement::{Automaton, Budget, Explicit, OmegaAutomaton, buchi, complement, inclusion};

use super::table::markdown;

/// Its name for `--job`.
pub(super) const NAME: &str = "own-types";

/// The transitions of an [`Nfa`], with a struct for a state and an enum for a symbol.
struct Own(Nfa);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Process {
    line: u8,
    counter: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Action {
    Send(u32),
    Receive(u32),
}

impl Process {
    fn new(state: StateId) -> Self {
        Self { line: state.raw() as u8, counter: state.raw() >> 8 }
    }

    fn id(self) -> StateId {
        StateId::from_raw(self.counter << 8 | u32::from(self.line))
    }
}

impl Own {
    fn edges(&self, from: &Process) -> impl Iterator<Item = (Action, Process)> {
        self.0.edges(from.id()).iter().map(|&(on, to)| {
            let action = [Action::Send, Action::Receive][on.index() % 2](on.raw() / 2);
            (action, Process::new(to))
        })
    }
}

impl Automaton for Own {
    type State = Process;
    type Symbol = Action;

    fn initial_states(&self) -> impl Iterator<Item = Process> {
        self.0.initial_states().map(Process::new)
    }

    fn symbols(&self, from: &Process, out: &mut Vec<Action>) {
        let mut last = None;
        out.extend(self.edges(from).map(|(on, _)| on).filter(|&on| last.replace(on) != Some(on)));
    }

    fn successors(&self, from: &Process, on: &Action, out: &mut Vec<Process>) {
        out.extend(self.edges(from).filter(|(action, _)| action == on).map(|(_, to)| to));
    }

    fn is_accepting(&self, state: &Process) -> bool {
        self.0.is_accepting(&state.id())
    }
}

/// An automaton with `edges` random edges for each state and each of two symbols, in tenths.
fn random(states: usize, tenths: usize, accepting: usize, random: &mut Generator) -> Own {
    let edge = |index: usize| {
        let source = if index < 2 * states { index / 2 } else { random.below(states) };
        (StateId::at(source), Id::at(index % 2), StateId::at(random.below(states)))
    };
    let edges: Vec<_> = (0..states * tenths / 5).map(edge).collect();
    let accepting: Vec<_> = StateId::range(states).step_by(3).take(accepting).collect();
    Own(Nfa::new(states, &[StateId::at(0)], &accepting, &edges))
}

fn explicit(own: &Own, budget: &Budget) -> Result<OmegaAutomaton> {
    Ok(OmegaAutomaton::from_explicit_unnamed(&Explicit::explore(own, budget)?, budget)?)
}

/// The best of three times.
fn time<T>(job: impl Fn() -> Result<T>) -> Result<Duration> {
    (0..3).try_fold(Duration::MAX, |best, _| {
        let started = Instant::now();
        black_box(job()?);
        Ok(best.min(started.elapsed()))
    })
}

pub(super) fn print(generator: &mut Generator, out: &mut impl Write) -> Result<()> {
    let (budget, mut rows) = (&Budget::unlimited(), Vec::new());
    let mut row = |name: &str, explicit: Duration, own: Duration| {
        let times = [explicit, own].map(|time| format!("{:.4} s", time.as_secs_f64()));
        let ratio = format!("{:.2}", own.div_duration_f64(explicit));
        rows.push([name.to_owned()].into_iter().chain(times).chain([ratio]).collect());
    };
    let large = random(100_000, 10, usize::MAX, generator);
    let dense = families::tabakov_vardi(250, |bound| generator.below(bound));
    let cycles = families::cycles(&[4, 3, 5, 7, 11]);
    for (name, left, right) in [
        ("NFA inclusion, 250 random states", &Own(dense.left), &Own(dense.right)),
        ("NFA inclusion, five cycles", &Own(cycles.left), &Own(cycles.right)),
        ("NFA inclusion, 10^5 states", &large, &large),
    ] {
        let tables = time(|| Ok(Checker::default().include(&left.0, &right.0, budget)?))?;
        row(name, tables, time(|| Ok(limi_antichain::include(left, right, budget)?))?);
    }

    let empty = random(100_000, 15, 0, generator);
    let built = explicit(&empty, budget)?;
    let on_the_fly = time(|| Ok(buchi::accepting_run(&empty, budget)?))?;
    row("Büchi emptiness, 10^5 states", time(|| Ok(built.witness(budget)?))?, on_the_fly);

    let (small, property) =
        (random(30, 18, usize::MAX, generator), random(8, 25, usize::MAX, generator));
    for (name, own) in
        [("Complement, 30 random states", &small), ("Complement, 10^5 states", &large)]
    {
        let (built, options) = (explicit(own, budget)?, Default::default());
        let alone = time(|| Ok(complement(&built, &options, budget)?))?;
        row(name, alone, time(|| Ok(complement(&explicit(own, budget)?, &options, budget)?))?);
    }
    for (name, left, right) in [
        ("Büchi inclusion, 10^5 states in 8", &large, &property),
        ("Büchi inclusion, 10^5 states in itself", &large, &large),
    ] {
        let ([one, other], options) =
            ([left, right].map(|own| explicit(own, budget)), Default::default());
        let (one, other) = (one?, other?);
        let built = time(|| Ok(inclusion::counterexample(&one, &other, &options, budget)?))?;
        row(name, built, time(|| Ok(inclusion::of_automata(left, right, &options, budget)?))?);
    }
    Ok(writeln!(out, "{NAME}\n\n{}", markdown(&["job", "explicit", "own types", "ratio"], rows))?)
}
