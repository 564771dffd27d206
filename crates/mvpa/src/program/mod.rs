//! Concurrent recursive programs over finite data, checked up to a bound.
//!
//! ```
//! use mvpa::{Bound, Budget, program::Program};
//!
//! let program: Program = "
//!     shared x: 0..2 = 0;
//!     proc set(value: 1..2) {
//!         x = value;
//!         assert x == value;
//!     }
//!     thread set(1);
//!     thread set(2);".parse()?;
//! let budget = Budget::unlimited();
//! assert!(program.check(Bound::Switches(1), &budget)?.is_none());
//! let schedule = program.check(Bound::Switches(9), &budget)?.unwrap().schedule.unwrap();
//! assert_eq!(schedule.switches(), 2);
//! assert_eq!(schedule.steps().last().unwrap().line, 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each thread is a stack of the emptiness search. The shared values are its state, and a running
//! frame lies on top of its stack, so the threads' local states are never multiplied out.

mod expression;
mod liveness;
mod machine;
mod parse;
mod resolve;
mod schedule;
mod syntax;
mod token;

use std::ops::Range;
use std::str::FromStr;

use omega_core::{Budget, ReadError, Source, Stop, define_id};

use expression::Expression;
use machine::Threads;
pub use schedule::{Cause, Failure, Schedule, Step, Value};

use crate::Bound;
use crate::search::{Search, unless_safe_apart};

/// The most values of a type.
pub const MAX_VALUES: u64 = 1 << 32;
/// The most values of a variable that is set to `*`.
pub const MAX_CHOICES: u64 = 1 << 24;

/// A program in the `.cbp` format, with its names and types checked.
#[derive(Clone, Debug)]
pub struct Program {
    shared: Vec<Variable>,
    procedures: Vec<Procedure>,
    statements: Vec<Statement>,
    threads: Vec<(usize, Vec<i64>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Type {
    is_bool: bool,
    low: i64,
    high: i64,
}

impl Type {
    const BOOL: Self = Self { is_bool: true, low: 0, high: 1 };

    fn holds(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    fn size(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }
}

#[derive(Clone, Debug)]
struct Variable {
    name: Box<str>,
    of: Type,
    /// `None` for `*`, and for a parameter.
    initial: Option<i64>,
}

#[derive(Clone, Debug)]
struct Procedure {
    name: Box<str>,
    parameters: usize,
    /// The parameters, then the locals.
    variables: Vec<Variable>,
    result: Option<Type>,
    /// Its statements. It starts at the first.
    body: Range<usize>,
}

define_id!(StatementId, "statements");

/// A variable's position: the shared ones come first, then those of the running procedure.
type Slot = usize;

#[derive(Clone, Debug)]
struct Statement {
    action: Action,
    /// What follows; after a test, if it holds. `None` after a return, and at the end of an atomic block.
    next: Option<StatementId>,
    /// What follows a test that fails, or the start of an atomic block.
    other: Option<StatementId>,
    procedure: usize,
    line: usize,
    /// The variables of the procedure whose values may still be read.
    live: Vec<u64>,
}

/// Expressions that are `None` stand for `*`, except in a return.
#[derive(Clone, Debug)]
enum Action {
    Skip,
    Assign(Slot, Option<Expression>),
    Test(Option<Expression>),
    Assume(Expression),
    Assert(Expression),
    Atomic,
    Call { target: Option<Slot>, callee: usize, arguments: Vec<Expression> },
    Return(Option<Expression>),
}

/// The work that finding fewer switches may take: so many times that of the search, and then some.
const POLISHING: (u64, u64) = (20, 50_000_000);

impl Program {
    /// Reads a text in the `.cbp` format.
    pub fn read(source: &Source, budget: &Budget) -> Result<Self, ReadError> {
        let mut program = resolve::resolve(parse::parse(source, budget)?, source, budget)?;
        liveness::analyse(&mut program, budget)?;
        Ok(program)
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.threads.len()
    }

    /// A schedule within `bound` that ends in a failure, if there is one. Recursion has no bound.
    ///
    /// The schedule has the fewest switches. Under [`Bound::Rounds`] that takes a second search, which
    /// gives up if it costs much more than the first: see [`Failure::has_fewest_switches`].
    pub fn check(&self, bound: Bound, budget: &Budget) -> Result<Option<Failure<'_>>, Stop> {
        budget.enter("searching for a failure");
        let before = budget.spent();
        let search = |budget: &Budget| {
            let mut threads = Threads::new(self)?;
            let witness = Search::new(&mut threads, bound, budget)?.run()?;
            Ok(witness.map(|witness| (threads, witness)))
        };
        let Some((mut threads, mut witness)) =
            unless_safe_apart(|| Threads::new(self), search, budget)?
        else {
            return Ok(None);
        };
        let mut has_fewest_switches = matches!(bound, Bound::Switches(_));
        if let (Bound::Rounds(rounds), Some(steps)) = (bound, &witness.steps) {
            budget.enter("searching for fewer switches");
            let switches = crate::bound::switches(steps.iter().map(|step| step.stack));
            let search = |budget: &Budget| {
                let Some(fewer) = (switches as u32).checked_sub(1).map(Bound::Switches) else {
                    return Ok(None);
                };
                // Without the rounds, equal threads are interchangeable, which is much quicker.
                let found = Search::new(&mut threads, fewer, budget)?.run()?;
                match found.as_ref().and_then(|it| it.steps.as_ref()) {
                    Some(steps) if !bound.admits(steps.iter().map(|step| step.stack)) => {
                        Search::new(&mut threads, fewer, budget)?.within_rounds(rounds).run()
                    }
                    _ => Ok(found),
                }
            };
            let work =
                (budget.spent() - before).saturating_mul(POLISHING.0).saturating_add(POLISHING.1);
            // The failure stands, even if the budget runs out here.
            match budget.attempt(work, search).ok().flatten() {
                Some(Some(better)) if better.steps.is_some() => {
                    (witness, has_fewest_switches) = (better, true);
                }
                Some(None) => has_fewest_switches = true,
                _ => {}
            }
        }
        let schedule = witness.steps.map(|steps| Schedule { threads, steps });
        Ok(Some(Failure { schedule, has_fewest_switches }))
    }

    fn variable(&self, procedure: usize, slot: Slot) -> &Variable {
        self.shared
            .get(slot)
            .unwrap_or_else(|| &self.procedures[procedure].variables[slot - self.shared.len()])
    }
}

impl FromStr for Program {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::read(&Source::new("<text>", text), &Budget::unlimited())
    }
}
