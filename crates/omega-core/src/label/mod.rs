//! Labels: sets of letters, as Boolean functions of the atomic propositions.

mod classes;
mod decisions;
mod store;
mod table;

pub use classes::{ClassId, Classes};
pub use store::{Label, Labels, MAX_PROPOSITIONS, Proposition, Shape};
pub use table::{TruthTable, WITHIN_WORD, word_cofactors};
