//! A program as it is written, with its names still places in the text.

use std::ops::Range;

use super::expression::Binary;
use super::{StatementId, Type};

pub(super) type Span = Range<usize>;

#[derive(Clone, Copy)]
pub(super) enum Term {
    Truth(bool),
    Number(i64),
    Name,
    Not,
    Negate,
    Binary(Binary),
}

/// In postfix order. It is empty for `*`.
#[derive(Default)]
pub(super) struct Terms {
    pub terms: Vec<(Term, Span)>,
    pub span: Span,
}

pub(super) struct Declaration {
    pub name: Span,
    pub of: Type,
    /// `None` for a parameter.
    pub initial: Option<Terms>,
}

pub(super) enum Form {
    Skip,
    Assign(Span, Terms),
    Test(Terms),
    Assume(Terms),
    Assert(Terms),
    Atomic,
    Call(Option<Span>, Span, Vec<Terms>),
    Return(Option<Terms>),
    /// The closing brace of a procedure.
    End,
}

pub(super) struct Statement {
    pub form: Form,
    /// Of its first token.
    pub span: Span,
    pub line: usize,
    /// What follows, and what follows otherwise or begins the atomic block.
    pub links: [Option<StatementId>; 2],
}

pub(super) struct Procedure {
    pub name: Span,
    pub variables: Vec<Declaration>,
    pub result: Option<Type>,
    pub body: Range<usize>,
}

#[derive(Default)]
pub(super) struct Syntax {
    pub shared: Vec<Declaration>,
    pub procedures: Vec<Procedure>,
    pub statements: Vec<Statement>,
    pub threads: Vec<(Span, Vec<Terms>)>,
}
