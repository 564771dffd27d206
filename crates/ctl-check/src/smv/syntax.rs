//! What an SMV text says, before any name has a meaning.

use std::ops::{Index, Range};

use omega_core::hash::HashMap;
use omega_core::{Id, ReadError, Source, define_id};

use crate::Kind;

define_id!(pub(super) ExprId, "expressions");

#[derive(Clone, Debug)]
pub(super) enum Expr<'s> {
    Boolean(bool),
    Integer(i128),
    Word {
        signed: bool,
        width: usize,
        bits: u128,
    },
    Name(&'s str),
    Member(ExprId, &'s str),
    Index(ExprId, ExprId),
    /// `word[high : low]`.
    Bits(ExprId, ExprId, ExprId),
    Not(ExprId),
    Negative(ExprId),
    Binary(&'s str, ExprId, ExprId),
    /// Conditions and values by turns. `?:` is one too.
    Case(Vec<ExprId>),
    Set(Vec<ExprId>),
    Array(Vec<ExprId>),
    Call(&'s str, Vec<ExprId>),
    /// `E[a U b]` has the operator `EU`, and a unary operator has no `left`.
    Temporal {
        operator: &'s str,
        bounds: Option<(usize, usize)>,
        left: Option<ExprId>,
        right: ExprId,
    },
}

impl Expr<'_> {
    pub fn operands(&self) -> impl Iterator<Item = ExprId> {
        let (fixed, list): ([Option<ExprId>; 3], &[ExprId]) = match *self {
            Self::Member(a, _) | Self::Not(a) | Self::Negative(a) => ([Some(a), None, None], &[]),
            Self::Index(a, b) | Self::Binary(_, a, b) => ([Some(a), Some(b), None], &[]),
            Self::Bits(a, b, c) => ([a, b, c].map(Some), &[]),
            Self::Temporal { left, right, .. } => ([left, Some(right), None], &[]),
            Self::Case(ref items)
            | Self::Set(ref items)
            | Self::Array(ref items)
            | Self::Call(_, ref items) => ([None; 3], items),
            _ => ([None; 3], &[]),
        };
        fixed.into_iter().flatten().chain(list.iter().copied())
    }
}

pub(super) struct Located<'s> {
    pub expr: Expr<'s>,
    pub source: &'s Source<'s>,
    pub span: Range<usize>,
    /// Whether it is a temporal operator, or a connective over one.
    pub is_temporal: bool,
    /// The length of its longest chain of operands.
    pub depth: u32,
}

pub(super) enum Type<'s> {
    Boolean,
    Range(ExprId),
    Enumeration(Vec<ExprId>),
    Word { signed: bool, width: ExprId },
    Instance { module: &'s str, arguments: Vec<ExprId>, is_process: bool },
}

pub(super) struct Declaration<'s> {
    /// `VAR`, `IVAR` or `FROZENVAR`.
    pub section: &'s str,
    pub name: ExprId,
    /// The ranges of the arrays around `element`, outermost first.
    pub dimensions: Vec<ExprId>,
    pub element: Type<'s>,
}

pub(super) struct Specification<'s> {
    pub kind: Kind,
    pub name: Option<&'s str>,
    pub text: String,
    /// For `COMPUTE`, a call of `MIN` or `MAX`.
    pub formula: ExprId,
    /// The instance after `IN`.
    pub instance: Option<ExprId>,
}

pub(super) enum Item<'s> {
    Declaration(Declaration<'s>),
    Define(ExprId, ExprId),
    /// The left side may be a call of `init` or `next`.
    Assign(ExprId, ExprId),
    /// `INIT`, `INVAR`, `TRANS`, `FAIRNESS` or `JUSTICE`.
    Constraint(&'s str, ExprId),
    Compassion(ExprId, ExprId),
    Constant(&'s str),
    Isa(ExprId, &'s str),
    Specification(Specification<'s>),
}

pub(super) struct Module<'s> {
    pub name: ExprId,
    pub parameters: Vec<ExprId>,
    pub items: Vec<Item<'s>>,
}

#[derive(Default)]
pub(super) struct Program<'s> {
    pub exprs: Vec<Located<'s>>,
    pub modules: HashMap<&'s str, Module<'s>>,
}

impl<'s> Index<ExprId> for Program<'s> {
    type Output = Expr<'s>;

    fn index(&self, id: ExprId) -> &Expr<'s> {
        &self.exprs[id.index()].expr
    }
}

impl Program<'_> {
    pub fn error(&self, at: ExprId, cause: impl Into<String>) -> ReadError {
        let Located { source, span, .. } = &self.exprs[at.index()];
        source.error(span.clone(), cause)
    }

    pub fn too_deep(&self, at: ExprId) -> ReadError {
        self.error(at, format!("this is nested more than {} deep", super::MAX_DEPTH))
    }

    /// The start of an expression's text, for a message.
    pub fn quote(&self, at: ExprId) -> String {
        let Located { source, span, .. } = &self.exprs[at.index()];
        format!("`{}`", omega_core::syntax::excerpt(&source.text()[span.clone()]))
    }
}
