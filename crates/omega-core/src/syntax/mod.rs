//! What the readers share: a cursor over tokens, and a parser for expressions of any depth.

mod lines;
mod precedence;
mod quotes;
mod tokens;

pub use lines::{lines, offset};
pub use precedence::{Associativity, Grammar, Operand, Parser};
pub use quotes::{quoted, unquoted};
pub use tokens::{Tokens, excerpt};

/// What people put around and between names where a format wants only blanks.
pub const LIST_PUNCTUATION: [char; 6] = [',', ';', '{', '}', '[', ']'];
