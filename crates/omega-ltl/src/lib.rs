#![doc = include_str!("../README.md")]
//!
//! The syntax is Spot's. Nothing recurses on the depth of a formula.

mod formula;
mod parse;
mod print;
#[cfg(feature = "random")]
mod random;
mod rewrite;
mod semantics;
mod translate;

pub use formula::{Binary, Formula, Node, NodeId, Unary};
pub use omega_automaton::{self, AlternatingAutomaton, OmegaAutomaton};
pub use omega_core::{self, Budget, ReadError, Source, Stop};
pub use parse::{MAX_BOUND, read_lines};
pub use translate::{Target, translate, translate_alternating};
