#![doc = include_str!("../README.md")]
//!
//! | you have | use |
//! |---|---|
//! | states and symbols of your own types, and a successor function | [`include()`], [`equivalent`], [`universal`], [`accepts`] |
//! | … and epsilon symbols, independence, or a wish for more counterexamples | [`Inclusion`] |
//! | tables of numbers | [`Nfa`] and [`Checker`], which races several searches |
//! | Timbuk or Mata files, or a wish for them | [`Collection`] |
//!
//! The example `race` finds a race in a program with two threads.
//!
//! Inside, one antichain search (`search`) runs on `operands` that are explored lazily or known in
//! full. `modulo` wraps either kind in the buffers that independence needs, and `checker` races
//! several searches on tables.

mod answer;
mod checker;
pub mod families;
mod format;
mod inclusion;
mod modulo;
mod nfa;
mod operands;
mod questions;
mod search;
mod sparse;

pub use answer::{Answer, Counterexample, Side, Unknown};
pub use checker::{Checker, Method};
pub use format::{Collection, Named, Reader, Unwritable};
pub use inclusion::{Inclusion, InclusionModulo, LowerBound};
pub use modulo::{DEFAULT_MAX_BOUND, Independence};
pub use nfa::{Edge, Nfa, Transition};
pub use omega_core::{
    self, Automaton, Budget, ByDebug, ByDisplay, Diagnostic, Explicit, Id, Printer, ReadError,
    Source, StateId, Stop, SymbolId, draw,
};
pub use questions::{
    AllWords, Word, accepted_reordering, accepting_run, accepts, equivalent, include, universal,
};
