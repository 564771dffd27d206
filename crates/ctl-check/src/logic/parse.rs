//! Reads formulas. The format of components has the same tokens.

use std::ops::Range;
use std::str::FromStr;

use logos::Logos;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens, unquoted};
use omega_core::{ReadError, Source};

use super::{Formula, Node, NodeId, Quantifier};

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("unexpected character")]
pub(crate) struct Stray;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(error = Stray, skip r"\s+", skip(r"#[^\n\r]*", allow_greedy = true))]
pub(crate) enum Token {
    #[regex(r"[\w.]+")]
    Name,
    #[regex(r#""([^"\\\n]|\\["\\])*""#)]
    Quoted,
    #[token("!")]
    Not,
    #[regex("&&?")]
    And,
    #[regex(r"\|\|?")]
    Or,
    #[token("->")]
    Implies,
    #[token("<->")]
    Iff,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("|||")]
    Interleave,
    #[token("|[")]
    OpenHandshake,
    #[token("-")]
    Dash,
    #[token(":")]
    Colon,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
}

/// The words that a proposition can be only in quotes.
pub(super) const KEYWORDS: [&str; 13] =
    ["true", "false", "TRUE", "FALSE", "xor", "EX", "AX", "EF", "AF", "EG", "AG", "E", "A"];

/// Reads a name, bare or in quotes. Messages call it `expected`.
pub(crate) fn name(tokens: &mut Tokens<'_, Token>, expected: &str) -> Result<String, ReadError> {
    if tokens.peek() != Some(Token::Quoted) {
        return tokens.expect(Token::Name, expected).map(str::to_owned);
    }
    tokens.expect(Token::Quoted, expected).map(unquoted)
}

/// A formula whose propositions know their place, and where it ends.
type Located = (Formula<(String, Range<usize>)>, usize);

/// Reads the longest formula that `tokens` offers.
pub(crate) fn formula(tokens: &mut Tokens<'_, Token>) -> Result<Located, ReadError> {
    let mut reader = Reader { tokens, formula: Formula::empty(), end: 0 };
    Parser::default().parse(&mut reader)?;
    Ok((reader.formula, reader.end))
}

impl Formula {
    /// Reads a formula that is the whole of `source`.
    pub fn read(source: &Source) -> Result<Self, ReadError> {
        let mut tokens = Tokens::new(source);
        let (formula, _) = formula(&mut tokens)?;
        if !tokens.at_end() {
            return Err(tokens.unexpected("an operator"));
        }
        formula.try_map(|(name, _)| Ok(name.clone()))
    }
}

impl FromStr for Formula {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::read(&Source::new("<formula>", text))
    }
}

struct Reader<'t, 's> {
    tokens: &'t mut Tokens<'s, Token>,
    formula: Formula<(String, Range<usize>)>,
    /// The end of the last operand.
    end: usize,
}

enum Operator {
    Not,
    Unary(fn(Quantifier, NodeId) -> Node, Quantifier),
    Binary(fn(NodeId, NodeId) -> Node),
    Group,
    /// After `E[`, with the bracket that will close it.
    Left(Quantifier, Token),
    /// After `E[a U`.
    Right(fn(Quantifier, NodeId, NodeId) -> Node, Quantifier, NodeId, Token),
}

const PREFIX: u8 = 5;

impl Reader<'_, '_> {
    fn closing(&mut self, bracket: Token) -> Result<(), ReadError> {
        self.end = self.tokens.span().end;
        self.tokens.expect(bracket, if bracket == Token::Close { "`)`" } else { "`]`" }).map(drop)
    }
}

impl Grammar for Reader<'_, '_> {
    type Value = NodeId;
    type Operator = Operator;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<NodeId, Operator>, ReadError> {
        if self.tokens.eat(Token::Not) {
            return Ok(Operand::Prefix(Operator::Not, PREFIX));
        } else if self.tokens.eat(Token::Open) {
            return Ok(Operand::Open(Operator::Group));
        }
        let (text, span) = (self.tokens.text(), self.tokens.span());
        let name = name(self.tokens, "a formula")?;
        self.end = span.end;
        let paths = if text.starts_with('A') { Quantifier::All } else { Quantifier::Exists };
        let unary = |node| Operand::Prefix(Operator::Unary(node, paths), PREFIX);
        Ok(match text {
            "true" | "TRUE" => Operand::Value(self.formula.push(Node::Constant(true))?),
            "false" | "FALSE" => Operand::Value(self.formula.push(Node::Constant(false))?),
            "EX" | "AX" => unary(Node::Next),
            "EF" | "AF" => unary(Node::Finally),
            "EG" | "AG" => unary(Node::Globally),
            "E" | "A" if self.tokens.eat(Token::Open) => {
                Operand::Open(Operator::Left(paths, Token::Close))
            }
            "E" | "A" => {
                self.tokens.expect(Token::OpenSquare, "`[` after a path quantifier")?;
                Operand::Open(Operator::Left(paths, Token::CloseSquare))
            }
            _ => Operand::Value(self.formula.push_atom((name, span))?),
        })
    }

    fn infix(&mut self) -> Option<(Operator, u8, Associativity)> {
        let (node, precedence): (fn(_, _) -> _, _) = match self.tokens.peek()? {
            Token::Implies => (Node::Implies, 1),
            Token::Iff => (Node::Iff, 2),
            Token::Or => (Node::Or, 3),
            Token::Name if self.tokens.text() == "xor" => (Node::Xor, 3),
            Token::And => (Node::And, 4),
            _ => return None,
        };
        self.tokens.advance();
        let side = if precedence == 1 { Associativity::Right } else { Associativity::Left };
        Some((Operator::Binary(node), precedence, side))
    }

    fn close(
        &mut self,
        bracket: Operator,
        inner: NodeId,
    ) -> Result<Operand<NodeId, Operator>, ReadError> {
        match bracket {
            Operator::Left(paths, closing) => {
                let node = match self.tokens.text() {
                    "U" => Node::Until,
                    "W" => Node::WeakUntil,
                    "R" => Node::Release,
                    _ => return Err(self.tokens.unexpected("`U`, `W` or `R`")),
                };
                self.tokens.advance();
                Ok(Operand::Open(Operator::Right(node, paths, inner, closing)))
            }
            Operator::Right(node, paths, left, closing) => {
                self.closing(closing)?;
                Ok(Operand::Value(self.formula.push(node(paths, left, inner))?))
            }
            _ => self.closing(Token::Close).map(|()| Operand::Value(inner)),
        }
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: Option<NodeId>,
        right: NodeId,
    ) -> Result<NodeId, ReadError> {
        Ok(self.formula.push(match (operator, left) {
            (Operator::Binary(node), Some(left)) => node(left, right),
            (Operator::Unary(node, paths), _) => node(paths, right),
            _ => Node::Not(right),
        })?)
    }
}
