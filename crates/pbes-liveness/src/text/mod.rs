//! mCRL2's text syntax. The parser fills a [`Builder`], which the checker turns into terms.

mod builder;
mod declarations;
mod expressions;
mod overloads;
mod parse;
mod print;
mod rules;
mod signatures;
mod token;

pub use builder::{Binder, Builder, Constructor, Container, Expr, Infix, Prefix, SortExpr};
pub(crate) use declarations::check;
pub(crate) use parse::parse;
pub(crate) use print::Printer;
