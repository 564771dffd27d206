#![doc = include_str!("../README.md")]
//!
//! | to | use |
//! |---|---|
//! | describe an automaton, and list or search it | [`Automaton`], [`Explicit`], [`buchi`] |
//! | limit, cancel or watch a computation | [`Budget`], [`Stop`] |
//! | give a text to a reader | [`Source`], [`ReadError`] |
//! | write a picture | [`draw`] |
//! | write an algorithm of your own | [`Id`], [`Interner`], [`Rows`], [`graph`], [`relation`], [`antichain`], [`label`], [`set`] |
//!
//! Nothing here knows a file format, and no input overflows the stack.

pub mod antichain;
mod automaton;
#[doc(hidden)]
pub mod batch;
pub mod buchi;
mod budget;
#[doc(hidden)]
pub mod contest;
mod diagnostic;
pub mod draw;
mod explicit;
pub mod graph;
pub mod hash;
mod id;
mod intern;
pub mod label;
mod lasso;
#[doc(hidden)]
pub mod parallel;
mod print;
pub mod relation;
mod rows;
pub mod set;
mod side;
#[doc(hidden)]
pub mod stack;
#[doc(hidden)]
pub mod syntax;

pub use automaton::{Automaton, State, Symbol};
pub use budget::{Budget, Progress, Stop};
pub use diagnostic::{Diagnostic, Position, ReadError, Source};
pub use explicit::Explicit;
pub use id::{Id, StateId, SymbolId};
pub use intern::{IdTable, Interner, Key, Names, SliceInterner};
pub use lasso::Lasso;
pub use print::{ByDebug, ByDisplay, Printer};
pub use rows::Rows;
pub use side::Side;
