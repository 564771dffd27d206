//! Reads formulas.

use std::ops::Range;

use logos::Logos;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens, excerpt, unquoted};
use omega_core::{Budget, Id, ReadError, Source};

use super::{Atom, Binary, MAX_FREE_VARIABLES, MAX_VARIABLES, Node, Variable, Variables};
use crate::{Alphabet, Kind, MAX_NESTING, StackId};

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("a symbol with this character needs double quotes on both sides")]
struct Stray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+", error = Stray)]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"\w+")]
    Name,
    #[regex(r#""([^"\\\s]|\\["\\])+""#)]
    Quoted,
    #[token("true", |_| true)]
    #[token("false", |_| false)]
    Truth(bool),
    /// Whether it is universal.
    #[regex("forall|∀", |_| true, priority = 20)]
    #[regex("exists|∃", |_| false, priority = 20)]
    Quantifier(bool),
    #[regex("<->|↔", |_| Binary::Equivalent)]
    #[regex("->|→", |_| Binary::Implies)]
    #[regex(r"\|\|?|∨", |_| Binary::Or)]
    #[regex("&&?|∧", |_| Binary::And)]
    Infix(Binary),
    #[regex("[!¬]")]
    Not,
    #[regex("<=?|>=?|==?|!=")]
    Comparison,
    #[regex("in|∈", priority = 20)]
    In,
    #[token("+")]
    Plus,
    #[token(".")]
    Dot,
    #[token(",")]
    Comma,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
}

enum Operator {
    Bracket,
    Not,
    Binary(Binary, Range<usize>),
    /// Whether it is universal, and how many variables were in scope before it.
    Quantifier(bool, usize),
}

struct Reader<'s> {
    tokens: Tokens<'s, Token>,
    alphabet: &'s Alphabet,
    scope: Vec<&'s str>,
    nodes: Vec<Node>,
    /// The open brackets and prefix operators.
    depth: usize,
    budget: &'s Budget,
}

pub(super) fn parse(
    source: &Source,
    alphabet: &Alphabet,
    budget: &Budget,
) -> Result<Vec<Node>, ReadError> {
    let tokens = Tokens::new(source);
    let mut reader =
        Reader { tokens, alphabet, scope: Vec::new(), nodes: Vec::new(), depth: 0, budget };
    Parser::default().parse(&mut reader)?;
    if reader.tokens.at_end() {
        Ok(reader.nodes)
    } else {
        Err(reader.tokens.unexpected("an operator"))
    }
}

fn is_set(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl<'s> Reader<'s> {
    fn about(&self, span: Range<usize>, claim: &str) -> ReadError {
        let source = self.tokens.source();
        source.error(span.clone(), format!("`{}` {claim}", excerpt(&source.text()[span])))
    }

    /// The variable at `span`, which must be a set or a position.
    fn lookup(&self, span: Range<usize>, as_set: bool) -> Result<Variable, ReadError> {
        let name = &self.tokens.source().text()[span.clone()];
        match self.scope.iter().rposition(|&bound| bound == name) {
            Some(variable) if is_set(name) == as_set => Ok(variable as Variable),
            Some(_) if as_set => {
                Err(self.about(span, "is a position; the name of a set begins with a capital"))
            }
            Some(_) => {
                Err(self.about(span, "is a set; the name of a position begins with no capital"))
            }
            None => Err(self.about(span, "is bound by no quantifier")),
        }
    }

    fn variable(&mut self, as_set: bool) -> Result<Variable, ReadError> {
        let span = self.tokens.span();
        self.tokens.expect(Token::Name, "a variable")?;
        self.lookup(span, as_set)
    }

    fn quantifier(&mut self, is_universal: bool) -> Result<Operator, ReadError> {
        let outer = self.scope.len();
        while self.scope.len() == outer || self.tokens.eat(Token::Comma) {
            if self.scope.len() == MAX_VARIABLES {
                return Err(self
                    .tokens
                    .error(format!("at most {MAX_VARIABLES} variables may be in scope")));
            }
            self.scope.push(self.tokens.expect(Token::Name, "a variable")?);
        }
        self.tokens
            .expect(Token::Dot, "`,` or `.`")
            .map(|_| Operator::Quantifier(is_universal, outer))
    }

    /// The stack whose number follows `prefix` in the name at `span`, if a number does.
    fn stack(&self, span: &Range<usize>, prefix: &str) -> Result<Option<StackId>, ReadError> {
        let digits = self.tokens.source().text()[span.clone()].strip_prefix(prefix);
        let Some(number) = digits.and_then(|digits| digits.parse::<usize>().ok()) else {
            return Ok(None);
        };
        let (count, index) = (self.alphabet.stacks(), number.wrapping_sub(1));
        let unknown = || self.about(span.clone(), &format!("needs a stack from 1 to {count}"));
        (index < count).then(|| Some(StackId::at(index))).ok_or_else(unknown)
    }

    /// The rest of `name(…)`.
    fn predicate(
        &mut self,
        name: &str,
        span: Range<usize>,
    ) -> Result<(Atom, [Variable; 2]), ReadError> {
        let first = self.variable(false)?;
        let second = self.tokens.eat(Token::Comma).then(|| self.variable(false)).transpose()?;
        self.tokens.expect(Token::Close, "`)`")?;
        if let Some(second) = second {
            return match self.stack(&span, "match")? {
                None if name != "match" => {
                    Err(self.about(span, "takes one variable; only `match` takes two"))
                }
                stack => Ok((Atom::Match(stack), [first, second])),
            };
        }
        let built_in = match name {
            "first" => Some(Atom::First),
            "last" => Some(Atom::Last),
            _ => Kind::ALL.into_iter().find(|kind| kind.keyword() == name).map(Atom::Kind),
        };
        let built_in = built_in.or(self.stack(&span, "stack")?.map(Atom::Stack));
        match (built_in, self.alphabet.symbol(&unquoted(name))) {
            (Some(atom), None) => Ok((atom, [first; 2])),
            (None, Some(symbol)) => Ok((Atom::Symbol(symbol), [first; 2])),
            (Some(_), Some(_)) => {
                Err(self
                    .about(span, "is both built in and a symbol; put the symbol in double quotes"))
            }
            (None, None) => Err(self.about(span, "is no symbol of the alphabet")),
        }
    }

    /// The rest of a relation whose left variable is at `left`, and whether it is negated.
    fn relation(&mut self, left: Range<usize>) -> Result<((Atom, [Variable; 2]), bool), ReadError> {
        if self.tokens.eat(Token::In) {
            return Ok(((Atom::Member, [self.lookup(left, false)?, self.variable(true)?]), false));
        }
        let sign = self.tokens.expect(Token::Comparison, "`(`, `in` or a comparison")?;
        let is_equality = matches!(sign, "=" | "==" | "!=");
        let are_sets = is_equality && is_set(&self.tokens.source().text()[left.clone()]);
        let (left, right) = (self.lookup(left, are_sets)?, self.variable(are_sets)?);
        if is_equality && !are_sets && self.tokens.eat(Token::Plus) {
            if self.tokens.text() != "1" {
                return Err(self.tokens.unexpected("`1`"));
            }
            self.tokens.advance();
            return Ok(((Atom::Next, [right, left]), sign == "!="));
        }
        Ok(match sign {
            "<" | ">=" => ((Atom::Less, [left, right]), sign == ">="),
            ">" | "<=" => ((Atom::Less, [right, left]), sign == "<="),
            _ => ((Atom::Equal, [left, right]), sign == "!="),
        })
    }
}

impl Grammar for Reader<'_> {
    /// The free variables.
    type Value = Variables;
    type Operator = Operator;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<Variables, Operator>, ReadError> {
        self.budget.spend(64)?;
        let (token, name, span) = (self.tokens.peek(), self.tokens.text(), self.tokens.span());
        match token {
            Some(Token::Open | Token::Not | Token::Quantifier(_)) if self.depth == MAX_NESTING => {
                return Err(self
                    .tokens
                    .error(format!("this is nested more than {MAX_NESTING} deep")));
            }
            Some(Token::Open | Token::Not | Token::Quantifier(_)) => self.depth += 1,
            Some(Token::Name | Token::Quoted | Token::Truth(_)) => {}
            _ => return Err(self.tokens.unexpected("a formula")),
        }
        self.tokens.advance();
        let ((atom, variables), is_negated) = match token {
            Some(Token::Open) => return Ok(Operand::Open(Operator::Bracket)),
            Some(Token::Not) => return Ok(Operand::Prefix(Operator::Not, u8::MAX)),
            Some(Token::Quantifier(is_universal)) => {
                return Ok(Operand::Prefix(self.quantifier(is_universal)?, 0));
            }
            Some(Token::Truth(truth)) => {
                self.nodes.push(Node::Truth(truth));
                return Ok(Operand::Value(0));
            }
            _ if self.tokens.eat(Token::Open) => (self.predicate(name, span)?, false),
            _ => self.relation(span)?,
        };
        self.nodes.push(Node::Atom(atom, variables));
        self.nodes.extend(is_negated.then_some(Node::Not));
        Ok(Operand::Value(1 << variables[0] | 1 << variables[1]))
    }

    fn infix(&mut self) -> Option<(Operator, u8, Associativity)> {
        let (Token::Infix(binary), span) = (self.tokens.peek()?, self.tokens.span()) else {
            return None;
        };
        self.tokens.advance();
        let grouping =
            if binary == Binary::Implies { Associativity::Right } else { Associativity::Left };
        Some((Operator::Binary(binary, span), 1 + binary as u8, grouping))
    }

    fn close(
        &mut self,
        _: Operator,
        inner: Variables,
    ) -> Result<Operand<Variables, Operator>, ReadError> {
        self.depth -= 1;
        self.tokens.expect(Token::Close, "`)`").map(|_| Operand::Value(inner))
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: Option<Variables>,
        right: Variables,
    ) -> Result<Variables, ReadError> {
        self.depth -= usize::from(left.is_none());
        let mut free = left.unwrap_or(0) | right;
        match operator {
            Operator::Binary(_, span) if free.count_ones() as usize > MAX_FREE_VARIABLES => {
                return Err(self
                    .about(span, &format!("joins more than {MAX_FREE_VARIABLES} free variables")));
            }
            Operator::Binary(binary, _) => self.nodes.push(Node::Binary(binary)),
            Operator::Not | Operator::Bracket => self.nodes.push(Node::Not),
            Operator::Quantifier(is_universal, outer) => {
                for (index, name) in self.scope.drain(outer..).enumerate().rev() {
                    let variable = (outer + index) as Variable;
                    self.nodes.push(Node::Quantifier {
                        is_universal,
                        variable,
                        is_set: is_set(name),
                    });
                    free &= !(1 << variable);
                }
            }
        }
        Ok(free)
    }
}
