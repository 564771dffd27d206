//! The tokens of programs.

use logos::Logos;

use super::expression::Binary;

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("this is no part of the language")]
pub(super) struct Stray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+", error = Stray)]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub(super) enum Token {
    #[regex(r"[\w&&\D]\w*")]
    Name,
    #[regex("[0-9]+")]
    Digits,
    #[token("true", |_| true)]
    #[token("false", |_| false)]
    Truth(bool),
    #[token("shared")]
    Shared,
    #[token("proc")]
    Proc,
    #[token("thread")]
    Thread,
    #[token("var")]
    Var,
    #[token("bool")]
    Bool,
    #[token("return")]
    Return,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("while")]
    While,
    #[token("atomic")]
    Atomic,
    #[token("assume")]
    Assume,
    #[token("assert")]
    Assert,
    #[token("skip")]
    Skip,
    #[token("||", |_| Binary::Or)]
    #[token("&&", |_| Binary::And)]
    #[token("==", |_| Binary::Equal)]
    #[token("!=", |_| Binary::Unequal)]
    #[token("<", |_| Binary::Less)]
    #[token("<=", |_| Binary::AtMost)]
    #[token(">", |_| Binary::Greater)]
    #[token(">=", |_| Binary::AtLeast)]
    #[token("+", |_| Binary::Plus)]
    #[token("-", |_| Binary::Minus)]
    #[token("*", |_| Binary::Times)]
    #[token("%", |_| Binary::Modulo)]
    Infix(Binary),
    #[token("!")]
    Not,
    #[token("=")]
    Becomes,
    #[token("->")]
    Arrow,
    #[token("..")]
    Dots,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    Begin,
    #[token("}")]
    End,
}

impl Token {
    pub const STAR: Self = Self::Infix(Binary::Times);
    pub const MINUS: Self = Self::Infix(Binary::Minus);
}
