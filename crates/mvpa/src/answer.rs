//! What a question gives back.

use omega_core::{Side, Stop};

/// The most steps that a witness may have. The shortest can be exponentially long.
pub const MAX_WITNESS: usize = 1 << 22;

/// A word within the bound that refutes a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample<Y> {
    /// The word, unless the one that was found is longer than [`MAX_WITNESS`].
    pub word: Option<Vec<Y>>,
    /// The automaton that accepts it. Only an equivalence can say [`Side::Right`].
    pub accepted_by: Side,
}

/// An exact answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer<Y> {
    /// Why the claim fails, if it does.
    pub counterexample: Option<Counterexample<Y>>,
}

impl<Y> Answer<Y> {
    pub(crate) const HOLDS: Self = Self { counterexample: None };

    pub(crate) fn fails(word: Option<Vec<Y>>) -> Self {
        Self { counterexample: Some(Counterexample { word, accepted_by: Side::Left }) }
    }

    /// Whether the claim holds.
    pub fn holds(&self) -> bool {
        self.counterexample.is_none()
    }

    /// The word that refutes the claim.
    pub fn word(&self) -> Option<&[Y]> {
        self.counterexample.as_ref()?.word.as_deref()
    }

    /// The same answer with other symbols.
    pub fn map<Z>(self, symbol: impl FnMut(Y) -> Z) -> Answer<Z> {
        let counterexample =
            self.counterexample.map(|Counterexample { word, accepted_by }| Counterexample {
                word: word.map(|word| word.into_iter().map(symbol).collect()),
                accepted_by,
            });
        Answer { counterexample }
    }

    /// The answer to an equivalence, from this inclusion and the converse one.
    pub(crate) fn and_back(self, back: impl FnOnce() -> Result<Self, Stop>) -> Result<Self, Stop> {
        if !self.holds() {
            return Ok(self);
        }
        let found = back()?.counterexample;
        Ok(Self {
            counterexample: found.map(|it| Counterexample { accepted_by: Side::Right, ..it }),
        })
    }
}

/// Why an operation on [`Table`](crate::Table)s has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
    /// Two automata have different numbers of stacks.
    #[error("one automaton says `stacks {0}`, and the other `stacks {1}`")]
    Stacks(usize, usize),
    /// One name would stand for symbols with these two roles.
    #[error("the symbol `{0}` would be both `{1}` and `{2}`")]
    Roles(String, crate::Role, crate::Role),
    /// A file could not hold a symbol of this name.
    #[error("{0:?} is no name: a name has no blank and no `#`, and is neither `_` nor `->`")]
    Name(String),
    /// This symbol was to be erased, but is a call or a return.
    #[error("only an internal symbol can be erased, and `{0}` is `{1}`")]
    NotInternal(String, crate::Role),
}
