//! The tokens of mCRL2's language.

use logos::Logos;

use super::Infix;

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("this is not part of mCRL2's language")]
pub(super) struct Stray;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(error = Stray, skip r"\s+", skip(r"%[^\r\n]*", allow_greedy = true))]
pub(super) enum Token {
    #[regex(r"[\p{L}_][\p{L}\p{M}0-9_']*")]
    Name,
    #[regex("[0-9]+")]
    Number,
    #[regex("sort|cons|map|var|eqn|glob|pbes|init|mu|nu|struct|whr|end", priority = 20)]
    #[regex("forall|exists|lambda|val", priority = 20)]
    #[regex(r"[(){}\[\],;:=?|!#]|->")]
    Fixed,
    #[token("=>", |_| Infix::Implies)]
    #[token("||", |_| Infix::Or)]
    #[token("&&", |_| Infix::And)]
    #[token("==", |_| Infix::Equal)]
    #[token("!=", |_| Infix::Unequal)]
    #[token("<", |_| Infix::Less)]
    #[token("<=", |_| Infix::AtMost)]
    #[token(">=", |_| Infix::AtLeast)]
    #[token(">", |_| Infix::Greater)]
    #[token("in", |_| Infix::In)]
    #[token("|>", |_| Infix::Cons)]
    #[token("<|", |_| Infix::Snoc)]
    #[token("++", |_| Infix::Concat)]
    #[token("+", |_| Infix::Plus)]
    #[token("-", |_| Infix::Minus)]
    #[token("/", |_| Infix::Divide)]
    #[token("div", |_| Infix::Div)]
    #[token("mod", |_| Infix::Mod)]
    #[token("*", |_| Infix::Times)]
    #[token(".", |_| Infix::At)]
    Infix(Infix),
}

/// Whether `text` reads back as one name.
pub(super) fn is_name(text: &str) -> bool {
    Token::lexer(text).spanned().next() == Some((Ok(Token::Name), 0..text.len()))
}
