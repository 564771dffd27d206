#![doc = include_str!("../README.md")]
//!
//! Implement [`Alternating`] for your own types, or view an [`Automaton`] as [`Existential`] or
//! [`Universal`]. Each step of the complement is then an automaton again:
//!
//! | step | gives | type |
//! |---|---|---|
//! | 1. dualise | a universal co-Büchi automaton | [`Dual`] |
//! | 2. guess ranks | a weak alternating automaton | [`Ranked`] |
//! | 3. simplify | a smaller one | [`Table::simplify`] |
//! | 4. remove alternation | a nondeterministic Büchi automaton | [`Breakpoint`] |
//!
//! A view computes a transition when it is asked for. Steps 2 to 4 need the components of their
//! input, so they take it as a [`Table`]; the one step that is exponential, the last, is lazy in its
//! result. [`RunDag`] shows why a word is rejected, and [`dealternate`] takes an alternating HOA file.

mod automaton;
mod breakpoint;
mod membership;
mod positive;
mod ranks;
mod run_dag;
mod symbols;
mod table;
mod terms;
mod views;

pub use automaton::{Alternating, Condition};
pub use breakpoint::{Breakpoint, dealternate};
pub use membership::accepts;
pub use omega_automaton::{self, Marks};
pub use omega_core::{self, Automaton, Budget, Stop};
pub use positive::{Node, Positive};
pub use ranks::{Rank, Ranked};
pub use run_dag::{RunDag, Standing, Vertex, Violation};
pub use symbols::{Nondeterministic, Symbols};
pub use table::{ImportError, Table};
pub use views::{Combination, Dual, Existential, Side, Universal};
