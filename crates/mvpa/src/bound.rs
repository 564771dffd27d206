//! Bounds on how often a word changes its stack.

use std::fmt;

use omega_core::Id;

use crate::StackId;

/// The words that a question is about. Both kinds hold the empty word and every prefix of a member.
///
/// ```
/// use mvpa::{Bound, Id, StackId};
///
/// let stacks = [0, 1, 1, 0, 1].map(StackId::from_raw);
/// assert!(Bound::Rounds(2).admits(stacks) && !Bound::Rounds(1).admits(stacks));
/// assert!(Bound::Switches(3).admits(stacks) && !Bound::Switches(2).admits(stacks));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    /// At most this many rounds. In a round, each stack gets one turn, in the order of their
    /// numbers, and may skip it. Zero rounds admit only the empty word.
    Rounds(u32),
    /// At most this many pairs of adjacent symbols that belong to different stacks.
    Switches(u32),
}

/// How far a word is into a [`Bound`]. The default is that of the empty word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The rounds or contexts begun.
    begun: u64,
    last: Option<StackId>,
}

impl Position {
    /// Numbers that tell positions in a bound on rounds apart.
    pub(crate) fn key(self) -> [u32; 2] {
        [self.begun as u32, self.last.unwrap_or_default().raw()]
    }
}

impl Bound {
    /// The position after a symbol of `stack`, or `None` if that is past the bound.
    pub fn advance(self, from: Position, stack: StackId) -> Option<Position> {
        let (begins, limit) = match self {
            Self::Rounds(rounds) => (from.last.is_none_or(|last| stack < last), u64::from(rounds)),
            Self::Switches(switches) => (from.last != Some(stack), u64::from(switches) + 1),
        };
        let begun = from.begun + u64::from(begins);
        (begun <= limit).then_some(Position { begun, last: Some(stack) })
    }

    /// Whether a word whose symbols belong to these stacks is within the bound.
    pub fn admits(self, stacks: impl IntoIterator<Item = StackId>) -> bool {
        stacks.into_iter().try_fold(Position::default(), |at, on| self.advance(at, on)).is_some()
    }

    /// The number of contexts, empty ones included, into which every bounded word can be cut.
    pub(crate) fn contexts(self, stacks: usize) -> u64 {
        let contexts = match self {
            Self::Rounds(rounds) => u64::from(rounds) * stacks as u64,
            Self::Switches(switches) => u64::from(switches) + 1,
        };
        if stacks > 1 { contexts } else { contexts.min(stacks as u64) }
    }

    /// Whether the context with this number may belong to `stack`.
    pub(crate) fn offers(self, context: u64, stack: StackId, stacks: usize) -> bool {
        matches!(self, Self::Switches(_)) || context % stacks as u64 == u64::from(stack.raw())
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rounds(1) => f.write_str("1 round"),
            Self::Rounds(rounds) => write!(f, "{rounds} rounds"),
            Self::Switches(1) => f.write_str("1 switch"),
            Self::Switches(switches) => write!(f, "{switches} switches"),
        }
    }
}

/// The number of adjacent pairs of different stacks.
pub(crate) fn switches(stacks: impl Iterator<Item = StackId> + Clone) -> usize {
    stacks.clone().zip(stacks.skip(1)).filter(|(one, next)| one != next).count()
}
