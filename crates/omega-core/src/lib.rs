#![doc = include_str!("../README.md")]
//!
//! Nothing here knows a file format, and nothing recurses on its input.

pub mod antichain;
mod automaton;
pub mod buchi;
mod budget;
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
mod names;
mod print;
pub mod relation;
mod rows;
pub mod set;
mod side;
pub mod syntax;

pub use automaton::{Automaton, State, Symbol};
pub use budget::{Budget, Progress, Stop};
pub use diagnostic::{Diagnostic, Position, ReadError, Source};
pub use explicit::Explicit;
pub use id::{Id, StateId, SymbolId};
pub use intern::{Interner, SliceInterner};
pub use lasso::Lasso;
pub use names::Names;
pub use print::{ByDebug, ByDisplay, Printer};
pub use rows::Rows;
pub use side::Side;
