//! The tokens of HOA.

use logos::{FilterResult, Lexer, Logos};
use omega_core::ReadError;
use omega_core::syntax::{excerpt, unquoted};

pub(super) type Tokens<'s> = omega_core::syntax::Tokens<'s, Token>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[default]
    #[error("this is not HOA syntax")]
    Stray,
    #[error("the comment is never closed")]
    OpenComment,
    #[error("the string is never closed")]
    OpenString,
}

// Joining files leaves byte-order marks between automata.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(error = Fault, skip r"[ \t\r\n\u{feff}]+")]
pub(super) enum Token {
    #[regex("[0-9]+")]
    Number,
    #[token("\"", string)]
    String,
    // The dot is for versions, and for headers such as `spot.highlight.edges:`.
    #[regex("[a-zA-Z_][0-9a-zA-Z_.-]*")]
    Identifier,
    #[regex("[a-zA-Z_][0-9a-zA-Z_.-]*:")]
    Header,
    #[token("State:")]
    State,
    #[regex("@[0-9a-zA-Z_.-]+")]
    Alias,
    #[token("--BODY--")]
    Body,
    #[token("--END--")]
    End,
    #[token("--ABORT--")]
    Abort,
    #[token("!")]
    Not,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenLabel,
    #[token("]")]
    CloseLabel,
    #[token("{")]
    OpenMarks,
    #[token("}")]
    CloseMarks,
    #[token("/*", comment)]
    Comment,
}

fn string(lexer: &mut Lexer<'_, Token>) -> Result<(), Fault> {
    let mut escaped = false;
    let closes = |byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    lexer.bump(lexer.remainder().bytes().position(closes).ok_or(Fault::OpenString)? + 1);
    Ok(())
}

fn comment(lexer: &mut Lexer<'_, Token>) -> FilterResult<(), Fault> {
    let (rest, mut at, mut depth) = (lexer.remainder().as_bytes(), 0, 1_usize);
    while depth > 0 {
        (at, depth) = match rest.get(at..at + 2) {
            Some(b"/*") => (at + 2, depth + 1),
            Some(b"*/") => (at + 2, depth - 1),
            Some(_) => (at + 1, depth),
            None => return FilterResult::Error(Fault::OpenComment),
        };
    }
    lexer.bump(at);
    FilterResult::Skip
}

/// HOA's numbers are below this.
pub(super) const NUMBER_BOUND: u32 = 1 << 31;

/// The value of the current token, a number that messages call `expected`. It stays current.
#[inline]
pub(super) fn peek_number(tokens: &Tokens<'_>, expected: &str) -> Result<u32, ReadError> {
    if tokens.peek() != Some(Token::Number) {
        return Err(tokens.unexpected(expected));
    }
    match tokens.text().parse() {
        Ok(number @ ..NUMBER_BOUND) => Ok(number),
        _ => Err(too_large(tokens)),
    }
}

#[cold]
fn too_large(tokens: &Tokens<'_>) -> ReadError {
    tokens.error(format!("{} is too large: numbers are below 2^31", excerpt(tokens.text())))
}

/// Reads a string. A backslash stands for the character after it.
pub(super) fn read_string(tokens: &mut Tokens<'_>) -> Result<String, ReadError> {
    Ok(unquoted(tokens.expect(Token::String, "a string")?))
}
