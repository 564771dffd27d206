//! Reads formulas and data expressions, which share one grammar.

use omega_core::ReadError;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser};

use super::Reader;
use crate::engine::MAX_DIGITS;
use crate::text::builder::{Declarations, Name, Node, Span};
use crate::text::token::Token;
use crate::text::{Binder, Container, Expr, Infix, Prefix};

const BINDER: u8 = 1;
const PREFIX: u8 = 14;
/// Brackets alone make no term deeper, so they may nest further than expressions.
const MAX_BRACKETS: usize = 100_000;
/// The most decimal digits of a number.
const MAX_LENGTH: usize = MAX_DIGITS as usize * 3 / 10;

/// An operator or a bracket that waits for an operand.
pub(super) enum Waiting {
    Prefix(Prefix),
    Infix(Infix),
    Binder(Binder, Declarations),
    Where,
    Group,
    Val,
    Arguments(Expr, Vec<Expr>),
    Update(Expr, Option<Expr>),
    Literal(Container, Vec<Expr>),
    Comprehension(Declarations),
    Bindings(Vec<(Name, Expr)>, Name),
}

type Next = Result<Operand<Expr, (Waiting, Span)>, ReadError>;

impl Reader<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr, ReadError> {
        Parser::default().parse(self)
    }

    /// Tells `{x: S | …}` from the bag `{x: n}`.
    fn at_comprehension(&self) -> bool {
        let mut ahead = self.ahead();
        ahead.next() == Some(":")
            && ahead.find(|&text| matches!(text, "|" | "," | "{" | "}" | ";")) == Some("|")
    }

    fn value(&mut self, node: Node, span: Span) -> Next {
        let value = self.system.push(node, span);
        self.postfix(value)
    }

    /// Opens the arguments or the update that may follow `value`.
    fn postfix(&mut self, value: Expr) -> Next {
        let span = self.system.nodes[value.0].1.clone();
        Ok(if self.eat("(") {
            Operand::Open((Waiting::Arguments(value, Vec::new()), span))
        } else if self.eat("[") {
            Operand::Open((Waiting::Update(value, None), span))
        } else {
            Operand::Value(value)
        })
    }

    /// Reads what begins an operand.
    fn begin(&mut self) -> Next {
        self.budget.spend(16)?;
        let (span, text) = (self.tokens.span(), self.tokens.text());
        if std::mem::take(&mut self.follows_whr) {
            return self.binding(Vec::new(), span);
        } else if self.tokens.peek() == Some(Token::Name) {
            let name = self.name()?;
            return self.value(Node::Name(name.text), span);
        } else if self.tokens.peek() == Some(Token::Number) {
            if text.len() > MAX_LENGTH {
                return Err(self.tokens.error(format!("a number has at most {MAX_LENGTH} digits")));
            }
            self.budget.spend(text.len() * (1 + text.len() / 512))?;
            self.tokens.advance();
            return self.value(Node::Number(text.parse().expect("digits are a number")), span);
        }
        let starts = ["(", "[", "{", "!", "-", "#", "val", "forall", "exists", "lambda"];
        if !starts.contains(&text) {
            return Err(self.tokens.unexpected("an expression"));
        }
        self.tokens.advance();
        let empty = |container| Node::Literal(container, Vec::new());
        let waiting = match text {
            "(" => Waiting::Group,
            "val" => self.expect("(").map(|()| Waiting::Val)?,
            "[" if self.eat("]") => return self.value(empty(Container::List), span),
            "[" => Waiting::Literal(Container::List, Vec::new()),
            "{" if self.eat("}") => return self.value(empty(Container::FiniteSet), span),
            "{" if self.eat(":") => {
                self.expect("}")?;
                return self.value(empty(Container::FiniteBag), span);
            }
            "{" if self.at_comprehension() => {
                let variable = self.declarations()?;
                self.expect("|").map(|()| Waiting::Comprehension(variable))?
            }
            "{" => Waiting::Literal(Container::FiniteSet, Vec::new()),
            "!" => Waiting::Prefix(Prefix::Not),
            "-" => Waiting::Prefix(Prefix::Minus),
            "#" => Waiting::Prefix(Prefix::Size),
            "forall" => Waiting::Binder(Binder::Forall, self.declarations()?),
            "exists" => Waiting::Binder(Binder::Exists, self.declarations()?),
            _ => Waiting::Binder(Binder::Lambda, self.declarations()?),
        };
        Ok(match waiting {
            Waiting::Prefix(_) => Operand::Prefix((waiting, span), PREFIX),
            Waiting::Binder(..) => {
                self.expect(".").map(|()| Operand::Prefix((waiting, span), BINDER))?
            }
            _ => Operand::Open((waiting, span)),
        })
    }

    /// Reads what follows `inner` within a bracket.
    fn resume(&mut self, bracket: Waiting, span: Span, inner: Expr) -> Next {
        let (closer, node) = match bracket {
            Waiting::Val => (")", Node::Prefix(Prefix::Val, inner)),
            Waiting::Arguments(function, mut arguments) => {
                arguments.push(inner);
                if self.eat(",") {
                    return Ok(Operand::Open((Waiting::Arguments(function, arguments), span)));
                }
                (")", Node::Apply(function, arguments))
            }
            Waiting::Update(function, None) => {
                self.expect("->")?;
                return Ok(Operand::Open((Waiting::Update(function, Some(inner)), span)));
            }
            Waiting::Update(function, Some(key)) => ("]", Node::Update([function, key, inner])),
            Waiting::Literal(mut container, mut items) => {
                if container == Container::FiniteSet
                    && items.is_empty()
                    && self.tokens.text() == ":"
                {
                    container = Container::FiniteBag;
                }
                items.push(inner);
                if container == Container::FiniteBag && items.len() % 2 == 1 {
                    self.expect(":")?;
                } else if !self.eat(",") {
                    self.expect(if container == Container::List { "]" } else { "}" })?;
                    return self.value(Node::Literal(container, items), span);
                }
                return Ok(Operand::Open((Waiting::Literal(container, items), span)));
            }
            Waiting::Comprehension(variable) => {
                ("}", Node::Binder(Binder::Comprehension, variable, inner))
            }
            Waiting::Bindings(mut bindings, name) => {
                bindings.push((name, inner));
                if self.eat(",") {
                    return self.binding(bindings, span);
                }
                ("end", Node::Bindings(bindings))
            }
            _ => return self.expect(")").and_then(|()| self.postfix(inner)),
        };
        self.expect(closer)?;
        self.value(node, span)
    }

    fn binding(&mut self, earlier: Vec<(Name, Expr)>, span: Span) -> Next {
        let name = self.name()?;
        self.expect("=")?;
        Ok(Operand::Open((Waiting::Bindings(earlier, name), span)))
    }
}

impl Grammar for Reader<'_> {
    type Value = Expr;
    type Operator = (Waiting, Span);
    type Error = ReadError;

    fn operand(&mut self) -> Next {
        if self.depth > MAX_BRACKETS {
            let cause = format!("brackets and operators nest more than {MAX_BRACKETS} deep");
            return Err(self.tokens.error(cause));
        }
        let next = self.begin()?;
        self.depth += usize::from(!matches!(next, Operand::Value(_)));
        Ok(next)
    }

    fn infix(&mut self) -> Option<(Self::Operator, u8, Associativity)> {
        let span = self.tokens.span();
        if self.eat("whr") {
            self.follows_whr = true;
            return Some(((Waiting::Where, span), 0, Associativity::Left));
        }
        let Token::Infix(infix) = self.tokens.peek()? else { return None };
        self.tokens.advance();
        let side = match infix {
            Infix::Implies | Infix::Or | Infix::And | Infix::Cons => Associativity::Right,
            _ => Associativity::Left,
        };
        Some(((Waiting::Infix(infix), span), infix.syntax().1, side))
    }

    fn close(&mut self, (bracket, span): Self::Operator, inner: Expr) -> Next {
        let next = self.resume(bracket, span, inner)?;
        self.depth -= usize::from(matches!(next, Operand::Value(_)));
        Ok(next)
    }

    fn apply(
        &mut self,
        (operator, span): Self::Operator,
        left: Option<Expr>,
        right: Expr,
    ) -> Result<Expr, ReadError> {
        self.depth -= usize::from(left.is_none());
        let node = match (operator, left) {
            (Waiting::Prefix(prefix), _) => Node::Prefix(prefix, right),
            (Waiting::Binder(binder, variables), _) => Node::Binder(binder, variables, right),
            (Waiting::Infix(infix), Some(left)) => Node::Infix(infix, left, right),
            (Waiting::Where, Some(left)) => Node::Where(left, right),
            _ => unreachable!("a bracket is closed, not applied"),
        };
        Ok(self.system.push(node, span))
    }
}
