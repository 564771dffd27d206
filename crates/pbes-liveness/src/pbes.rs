//! A system of equations that has passed the type checker.

use std::str::FromStr;
use std::sync::Arc;

use omega_core::{Budget, Id, ReadError, Source, define_id};

use crate::data::{Data, Op, Term, VariableId};
use crate::text;

define_id!(
    /// An equation's position in its system. The first is the outermost fixed point.
    pub EquationId, "equations"
);

/// Which solution of an equation is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixpoint {
    /// The least.
    Mu,
    /// The greatest.
    Nu,
}

/// One equation of a [`Pbes`].
#[derive(Clone, Debug)]
pub struct Equation {
    pub(crate) name: Arc<str>,
    pub(crate) fixpoint: Fixpoint,
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) body: Term,
}

impl Equation {
    /// The name of its predicate variable.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its sign.
    pub fn fixpoint(&self) -> Fixpoint {
        self.fixpoint
    }

    /// The number of its parameters.
    pub fn arity(&self) -> usize {
        self.parameters.len()
    }

    /// Its right-hand side.
    pub fn body(&self) -> Term {
        self.body
    }
}

/// A well-sorted, monotone system. [`Display`](std::fmt::Display) writes it in mCRL2's syntax.
#[derive(Clone, Debug)]
pub struct Pbes {
    pub(crate) data: Data,
    pub(crate) equations: Vec<Equation>,
    pub(crate) init: Term,
}

impl Pbes {
    /// Reads and checks a system in mCRL2's text syntax.
    pub fn read(source: &Source, budget: &Budget) -> Result<Self, ReadError> {
        text::check(&text::parse(source, budget)?, source, budget)
    }

    /// The equations, by [`EquationId`].
    pub fn equations(&self) -> &[Equation] {
        &self.equations
    }

    /// The instance whose truth is the question.
    pub fn init(&self) -> Term {
        self.init
    }

    /// The name of the parameter at `position` of an equation.
    pub fn parameter(&self, equation: EquationId, position: usize) -> &str {
        &self.data.variable(self.equations[equation.index()].parameters[position]).name
    }

    /// The text of a term of this system.
    pub fn show(&self, term: Term) -> String {
        text::Printer::new(&self.data, &self.equations).show(term)
    }
}

/// The equation of an instance.
pub(crate) fn callee(data: &Data, call: Term) -> EquationId {
    let Op::Call(equation) = data.terms.op(call) else { unreachable!("not an instance") };
    EquationId::from_raw(equation)
}

/// ```
/// let system: pbes_liveness::Pbes = "pbes nu X = X; init X;".parse()?;
/// assert_eq!(system.equations().len(), 1);
/// # Ok::<(), pbes_liveness::ReadError>(())
/// ```
impl FromStr for Pbes {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::read(&Source::new("<text>", text), &Budget::unlimited())
    }
}
