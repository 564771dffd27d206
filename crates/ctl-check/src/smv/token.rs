//! The tokens of SMV. Keywords are names, which the parser tells by their text.

use logos::{Lexer, Logos, Skip};

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
pub(super) enum Fault {
    #[default]
    #[error("unexpected character")]
    Stray,
    #[error("this comment is never closed by `--/`")]
    OpenComment,
    #[error("preprocessor lines are not supported; run the preprocessor first")]
    Preprocessor,
    #[error("real numbers are not supported")]
    Real,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(error = Fault, skip r"\s+", skip(r"--[^\n\r]*", allow_greedy = true))]
#[logos(skip("/--", block_comment))]
pub(super) enum Token {
    #[regex(r"[\p{Alphabetic}_]", rest_of_name)]
    #[regex(r#""[^"\n\r]*""#)]
    Name,
    #[regex("[0-9]+")]
    Number,
    #[regex("0[us]?[bBoOdDhH][0-9]*_[0-9a-zA-Z_]+")]
    Word,
    /// An operator or a punctuation mark.
    #[regex(r"[-+*/!&|=<>?:;,.(){}\[\]]|:=|::|\.\.|->|<->|!=|<=|>=|<<|>>")]
    #[regex("#[a-z]*", preprocessor)]
    #[regex(r"[0-9]+\.[0-9]+", real)]
    Sign,
}

/// `x-1` is one name, but `x->y` is an implication.
fn rest_of_name(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder();
    let is_end = |&(at, c): &(usize, char)| {
        !(c.is_alphanumeric() || "_$#-".contains(c)) || rest[at..].starts_with("->")
    };
    lexer.bump(rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at));
}

fn block_comment(lexer: &mut Lexer<Token>) -> Result<Skip, Fault> {
    lexer.bump(lexer.remainder().find("--/").ok_or(Fault::OpenComment)? + 3);
    Ok(Skip)
}

fn preprocessor(_: &mut Lexer<Token>) -> Result<(), Fault> {
    Err(Fault::Preprocessor)
}

fn real(_: &mut Lexer<Token>) -> Result<(), Fault> {
    Err(Fault::Real)
}
