//! How a program fails.

use std::fmt;

use omega_core::{Id, set};

use super::Variable;
use super::machine::{Threads, explain};
use crate::{StackId, search};

/// A failure within the bound.
#[derive(Debug)]
pub struct Failure<'p> {
    /// The way there, unless it is longer than [`MAX_WITNESS`](crate::MAX_WITNESS).
    pub schedule: Option<Schedule<'p>>,
    /// Whether no failure within the bound takes fewer switches. If this is not known, the bound is
    /// on rounds, and no failure takes fewer of those.
    pub has_fewest_switches: bool,
}

/// Why a step fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An `assert` is false.
    Assertion,
    /// A value that is stored, passed or returned lies outside its declared range.
    Range,
}

/// The value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Of a `bool`.
    Bool(bool),
    /// Of a range.
    Number(i64),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// A step of a [`Schedule`], with the values just before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step<'p> {
    /// Who takes it.
    pub thread: StackId,
    /// The line of its statement. For a failure within an atomic block, that of the inner statement.
    pub line: usize,
    /// The procedure that runs.
    pub procedure: &'p str,
    /// All shared variables.
    pub shared: Vec<(&'p str, Value)>,
    /// The variables of the procedure that may still be read.
    pub locals: Vec<(&'p str, Value)>,
}

/// Steps from the start of a program, the last of which fails.
pub struct Schedule<'p> {
    pub(super) threads: Threads<'p>,
    pub(super) steps: Vec<search::Step>,
}

fn named((variable, value): (&Variable, i64)) -> (&str, Value) {
    (
        &variable.name,
        if variable.of.is_bool { Value::Bool(value != 0) } else { Value::Number(value) },
    )
}

impl<'p> Schedule<'p> {
    /// The steps, in order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'p>> + ExactSizeIterator {
        let (threads, program) = (&self.threads, self.threads.program);
        self.steps.iter().enumerate().map(move |(index, step)| {
            let (at, values) =
                threads.frame(step.from.local).expect("a thread that has ended takes no step");
            let statement = threads.statement(at);
            let procedure = &program.procedures[statement.procedure];
            let locals = procedure.variables.iter().zip(values).enumerate();
            let shown = if index + 1 == self.steps.len() { explain(step.symbol).0 } else { at };
            Step {
                thread: step.stack,
                line: program.statements[shown.index()].line,
                procedure: &procedure.name,
                shared: program
                    .shared
                    .iter()
                    .zip(threads.shared(step.from.global))
                    .map(named)
                    .collect(),
                locals: locals
                    .filter(|it| set::contains(&statement.live, it.0))
                    .map(|it| named(it.1))
                    .collect(),
            }
        })
    }

    /// The number of adjacent steps of different threads.
    pub fn switches(&self) -> usize {
        crate::bound::switches(self.steps.iter().map(|step| step.stack))
    }

    /// Why the last step fails.
    pub fn cause(&self) -> Cause {
        self.steps.last().map_or(Cause::Assertion, |step| explain(step.symbol).1)
    }
}

impl fmt::Debug for Schedule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
