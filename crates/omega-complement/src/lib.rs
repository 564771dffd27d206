#![doc = include_str!("../README.md")]
//!
//! | to get | from | call |
//! |---|---|---|
//! | a small explicit complement | an [`OmegaAutomaton`], such as a HOA file | [`complement()`] |
//! | a deterministic parity automaton | the same | [`determinize`] |
//! | a complement on the fly | any [`Automaton`] | [`Complement`] |
//! | the same with symbolic labels | a [`Buchi`](omega_automaton::Buchi) graph | [`LazyComplement`] |
//! | inclusion, equivalence or universality, with a counterexample | either kind | [`inclusion`] |

mod alternating;
mod assembly;
mod complement;
mod components;
mod construction;
mod deterministic;
mod determinize;
pub mod inclusion;
mod input;
mod kernel;
mod lazy;
mod narrowing;
mod options;
mod parity;
mod parts;
mod race;
mod ways;

pub use complement::{complement, complement_graph};
pub use determinize::determinize;
pub use lazy::{Complement, LazyComplement, Macrostate};
pub use omega_automaton::{self, OmegaAutomaton};
pub use omega_core::{self, Automaton, Budget, Explicit, Stop, buchi};
pub use options::{Method, Options, Target};
