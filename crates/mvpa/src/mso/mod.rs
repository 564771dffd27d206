//! Monadic second-order logic over words with a matching relation for each stack.
//!
//! Within a bound, its sentences define exactly the languages of the automata.
//!
//! ```
//! use mvpa::{Bound, Budget, Source, families, mso::Formula};
//!
//! let (counts, bound, budget) = (families::counts(2)?, Bound::Rounds(2), Budget::unlimited());
//! let text = "forall x. call(x) -> exists y. match(x, y)";
//! let formula = Formula::read(&Source::new("example", text), counts.alphabet(), &budget)?;
//! let matched = formula.compile(bound, &budget)?;
//! assert!(matched.accepts(&["a1", "a2", "b1", "b2"], bound, &budget)?);
//! assert!(!matched.accepts(&["a1", "a2", "b1"], bound, &budget)?);
//! assert!(counts.include(&matched, bound, Default::default(), &budget)?.holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compile;
mod parse;

use omega_core::{Budget, ReadError, Source, Stop, SymbolId};

use crate::{Alphabet, Bound, Kind, StackId, Table};

/// The most variables that may be free in one subformula. Each doubles its alphabet.
pub const MAX_FREE_VARIABLES: usize = 12;
/// The most variables that may be in scope at once.
pub const MAX_VARIABLES: usize = 64;

/// A sentence over an alphabet.
#[derive(Clone, Debug)]
pub struct Formula<'a> {
    alphabet: &'a Alphabet,
    /// In postfix order.
    nodes: Vec<Node>,
}

/// A variable, as the number of those that are bound outside it.
type Variable = u32;
/// A bit for each [`Variable`].
type Variables = u64;

#[derive(Clone, Copy, Debug)]
enum Node {
    /// An atom with one variable has it twice.
    Atom(Atom, [Variable; 2]),
    Truth(bool),
    Not,
    Binary(Binary),
    Quantifier {
        is_universal: bool,
        variable: Variable,
        is_set: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Binary {
    Equivalent,
    Implies,
    Or,
    And,
}

#[derive(Clone, Copy, Debug)]
enum Atom {
    Symbol(SymbolId),
    Kind(Kind),
    Stack(StackId),
    First,
    Last,
    Less,
    Equal,
    Next,
    Member,
    Match(Option<StackId>),
    /// The variable marks exactly one position.
    Single,
}

impl<'a> Formula<'a> {
    /// Reads a formula without free variables, whose symbols are those of `alphabet`.
    pub fn read(
        source: &Source,
        alphabet: &'a Alphabet,
        budget: &Budget,
    ) -> Result<Self, ReadError> {
        Ok(Self { alphabet, nodes: parse::parse(source, alphabet, budget)? })
    }

    /// An automaton for the words within `bound` that satisfy the formula. It accepts no others.
    ///
    /// Each alternation of quantifiers costs a determinisation.
    pub fn compile(&self, bound: Bound, budget: &Budget) -> Result<Table, Stop> {
        compile::compile(self, bound, budget)
    }
}
