//! The operands of a comparison.

/// One of the two automata of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first: the one that should be included.
    Left,
    /// The second.
    Right,
}
