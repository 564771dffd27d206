#![doc = include_str!("../README.md")]
//!
//! | you have | use |
//! |---|---|
//! | states and symbols of your own types, and successor functions | [`Mvpa`], with [`empty`], [`accepts`], [`include()`], [`equivalent`], [`universal`] |
//! | … and want to combine them lazily | [`Union`], [`Intersection`], [`Renamed`], [`Determinized`] |
//! | `.mvpa` files, or a wish for them | [`Table`] |
//! | a wish for what each stack shows to the others | [`Interface`], [`Interfaces`] |
//! | a question about counts | [`parikh`] |
//! | a formula | [`mso`] |
//! | a concurrent recursive program | [`program`] |

mod answer;
mod automaton;
mod bound;
mod determinized;
pub mod families;
mod inclusion;
mod interface;
pub mod mso;
mod numbered;
pub mod parikh;
pub mod program;
mod questions;
mod search;
mod subsets;
mod table;
mod views;

pub use answer::{Answer, Counterexample, Error, MAX_WITNESS};
pub use automaton::{Kind, MAX_STACKS, Mvpa, Role, StackId, StackSymbolId, Transition};
pub use bound::{Bound, Position};
pub use determinized::Determinized;
pub use inclusion::Method;
pub use interface::{Interface, Interfaces};
pub use omega_core::{
    self, Budget, ByDebug, ByDisplay, Diagnostic, Id, Printer, ReadError, Side, Source, StateId,
    Stop, SymbolId, draw,
};
pub use questions::{Run, accepting_run, accepts, empty, equivalent, include, universal};
pub use subsets::{Frame, Macrostate};
pub use table::{Alphabet, Printers, Table};
pub use views::{Either, Intersection, Renamed, Union};

/// How deeply brackets, prefix operators and blocks may nest in a program or a formula.
pub const MAX_NESTING: usize = 10_000;
