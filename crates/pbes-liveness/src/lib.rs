#![doc = include_str!("../README.md")]
//!
//! [`Pbes::read`] or a [`Builder`] gives a system. [`analysis`] finds the parameters that are dead
//! and resets them, which can make an infinite system finite. [`solve`] does that, instantiates the
//! result to a parity game, and solves the game while it grows.

pub mod analysis;
mod data;
mod engine;
#[cfg(feature = "families")]
pub mod families;
mod pbes;
mod solve;
mod text;

pub use data::Term;
pub use omega_core::{self, Budget, Id, ReadError, Source, Stop, draw};
pub use omega_parity as parity;
pub use pbes::{Equation, EquationId, Fixpoint, Pbes};
pub use solve::{
    Evidence, Instantiation, Options, Refutation, SolveError, Solved, instantiate, solve,
};
pub use text::{Binder, Builder, Constructor, Container, Expr, Infix, Prefix, SortExpr};
