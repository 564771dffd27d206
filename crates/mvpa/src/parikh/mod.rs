//! The Parikh image: how often each symbol occurs in the accepted words within a bound.
//!
//! ```
//! use mvpa::{Bound, Budget, families, parikh::Image};
//!
//! let (table, budget) = (families::counts(2)?, Budget::unlimited());
//! let image = Image::new(&table, Bound::Rounds(2), &budget)?;
//! let set = image.semilinear(&budget)?;
//! assert_eq!(set.display(table.alphabet()).to_string(), "(a1 b1 a2 b2) (a1 b1)* (a2 b2)*\n");
//! assert!(set.contains(&[3, 3, 0, 5, 5, 0], &budget)?);
//! assert!(image.to_smtlib(&budget)?.contains("(declare-const |#a1| Int)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Given the states at the switches, the words of each stack are context-free. So one `grammar`
//! describes the image, and `smtlib` and `newton` give its two forms.

mod grammar;
mod newton;
mod semilinear;
mod slots;
mod smtlib;

use omega_core::{Budget, Stop};

use grammar::Grammar;
pub use semilinear::{Linear, Semilinear};

use crate::{Alphabet, Bound, Table};

/// The Parikh image of a table, of polynomial size.
pub struct Image<'a> {
    alphabet: &'a Alphabet,
    bound: Bound,
    grammar: Grammar,
}

impl<'a> Image<'a> {
    /// The image of the words within `bound` that `table` accepts.
    pub fn new(table: &'a Table, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        let grammar = Grammar::new(&table.reduce(budget)?, bound, budget)?;
        budget.log(format_args!("the grammar has {} productions", grammar.productions.len()));
        Ok(Self { alphabet: table.alphabet(), bound, grammar })
    }

    /// Bases and periods. There can be exponentially many, and they need not be the fewest.
    pub fn semilinear(&self, budget: &Budget) -> Result<Semilinear, Stop> {
        budget.enter("solving the grammar");
        newton::solve(&self.grammar, self.alphabet.len(), budget)
    }

    /// An SMT-LIB script in linear integer arithmetic, to which you add assertions and `(check-sat)`.
    ///
    /// The count of the symbol `a` is the constant `|#a|`; all other constants are auxiliary. Bars,
    /// backslashes, `%` and control characters in a name become `%` and their bytes in hexadecimal.
    pub fn to_smtlib(&self, budget: &Budget) -> Result<String, Stop> {
        budget.enter("writing");
        smtlib::write(self, budget)
    }
}
