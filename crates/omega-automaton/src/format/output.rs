//! What the writers share: their errors, and a buffer.

use std::io;

use omega_core::{Budget, Id, Stop};

use super::ba::MAX_LETTERS;
use super::hoa::MAX_SYMBOLS;

/// Why an automaton was not written. Only `Io` and `Stop` can leave a part of it behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
    /// BA was asked for another condition than Büchi's, or for marks on single edges.
    #[error("BA holds only Büchi automata with their marks on states")]
    NotStateBasedBuchi,
    /// BA was asked for this symbol.
    #[error(
        "BA cannot hold the symbol {0:?}: a symbol is not empty, does not begin with `# ` or `//`, and has no `,`, `->`, control character or space at its ends; use HOA"
    )]
    Symbol(String),
    /// Two letters would both become this symbol of BA.
    #[error("two letters would both be the BA symbol {0:?}; use HOA")]
    SymbolClash(String),
    /// BA was asked for more than [`MAX_LETTERS`] letters over propositions.
    #[error("the labels have more than {MAX_LETTERS} letters, which is the limit for BA; use HOA")]
    TooManyLetters,
    /// HOA was asked for more than [`MAX_SYMBOLS`] symbols.
    #[error("the alphabet has more than {MAX_SYMBOLS} symbols, which is the limit for HOA; use BA")]
    TooManySymbols,
}

/// Appends pieces of text to bytes, without the cost of `std::fmt`.
pub(super) trait Append {
    fn text(&mut self, text: &str) -> &mut Self;
    fn number(&mut self, number: usize) -> &mut Self;

    #[inline]
    fn id(&mut self, id: impl Id) -> &mut Self {
        self.number(id.index())
    }
}

impl Append for Vec<u8> {
    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    fn number(&mut self, number: usize) -> &mut Self {
        match u8::try_from(number) {
            Ok(digit @ ..10) => self.push(b'0' + digit),
            _ => self.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        }
        self
    }
}

/// Empties `buffer` into `out` once it is full enough to be worth a system call.
#[inline]
pub(super) fn drain_if_full(
    buffer: &mut Vec<u8>,
    out: &mut dyn io::Write,
    budget: &Budget,
) -> Result<(), WriteError> {
    if buffer.len() >= 1 << 16 {
        budget.spend(buffer.len())?;
        out.write_all(buffer)?;
        buffer.clear();
    }
    Ok(())
}
