//! What a check gives back.

pub use omega_core::Side;
use omega_core::{Printer, Stop};

/// The sides that are to be shown included in the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Goals(u8);

impl Goals {
    pub const BOTH: Self = Self(3);

    pub fn of(side: Side) -> Self {
        Self(1 << side as u8)
    }

    pub fn contains(self, side: Side) -> bool {
        self.meets(Self::of(side))
    }

    pub fn remove(&mut self, other: Self) {
        self.0 &= !other.0;
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A word that one automaton accepts and the other does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample<Y> {
    /// The word. Modulo independence, the other automaton accepts no reordering of it either.
    pub word: Vec<Y>,
    /// The automaton that accepts it. For an inclusion it is the left one.
    pub accepted_by: Side,
}

impl<Y> Counterexample<Y> {
    /// The names of the word's symbols, with a space between them.
    pub fn print(&self, symbols: &impl Printer<Y>) -> String {
        self.word.iter().map(|symbol| symbols.print(symbol)).collect::<Vec<_>>().join(" ")
    }
}

/// An exact answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer<Y> {
    /// Why the claim fails, if it does.
    pub counterexample: Option<Counterexample<Y>>,
    /// Modulo independence: the least bound at which the claim holds, or the bound at which the
    /// counterexample was met. Otherwise 0.
    pub bound: usize,
}

impl<Y> Answer<Y> {
    /// Whether the claim holds.
    pub fn holds(&self) -> bool {
        self.counterexample.is_none()
    }

    /// The word that refutes the claim.
    pub fn word(&self) -> Option<&[Y]> {
        Some(&self.counterexample.as_ref()?.word)
    }

    /// The answer that holds unless there is a `word`.
    pub fn new(word: Option<Vec<Y>>, accepted_by: Side, bound: usize) -> Self {
        Self { counterexample: word.map(|word| Counterexample { word, accepted_by }), bound }
    }
}

/// Why a check modulo independence has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
    /// Inclusion fails at the greatest bound allowed, but only on words that a greater one admits.
    #[error("a bound above {0} is needed")]
    Bound(usize),
}
