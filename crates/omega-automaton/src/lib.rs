#![doc = include_str!("../README.md")]
//!
//! [`OmegaAutomaton`] is what a file holds, and has the operations as methods; [`mod@format`] reads,
//! writes and draws it. Algorithms that handle several automata over one alphabet work on [`Graph`]
//! and [`Buchi`], with one store of [`Labels`].

pub mod acceptance;
mod alphabet;
mod alternating;
mod automaton;
mod buchi;
pub mod format;
mod graph;
pub mod label;
mod ops;
#[cfg(feature = "random")]
pub mod random;
pub mod reduce;
mod word;

pub use acceptance::{Acceptance, Marks};
pub use alphabet::{Alphabet, AlphabetKind};
pub use alternating::AlternatingAutomaton;
pub use automaton::OmegaAutomaton;
pub use buchi::{Buchi, Transient};
pub use graph::{Edge, Graph};
pub use label::{Label, Labels};
pub use omega_core::{self, Budget, Id, ReadError, Source, StateId, Stop};
pub use ops::{Aligned, NamingError, Parity, Product, Properties, Run, Step, Witness};
pub use word::{Lasso, spell_proposition};
