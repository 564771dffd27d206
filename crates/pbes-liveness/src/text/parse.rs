//! From text to a [`Builder`]. Formulas and data expressions share one grammar.

use std::sync::Arc;

use logos::Logos;
use omega_core::hash::HashSet;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens};
use omega_core::{Budget, ReadError, Source};

use super::builder::{Declarations, Name, Node, RuleBlock, SortNode, Span};
use super::declarations::MAX_SORT_SIZE;
use super::{Binder, Builder, Constructor, Container, Expr, Infix, Prefix, SortExpr};
use crate::Fixpoint;
use crate::data::deeper;
use crate::engine::MAX_DIGITS;

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("this is not part of mCRL2's language")]
struct Stray;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(error = Stray, skip r"\s+", skip(r"%[^\r\n]*", allow_greedy = true))]
enum Token {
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

/// An operator or a bracket that waits for an operand.
enum Waiting {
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

struct Reader<'s> {
    tokens: Tokens<'s, Token>,
    budget: &'s Budget,
    system: Builder,
    names: HashSet<Arc<str>>,
    follows_whr: bool,
    /// The brackets and prefix operators that are open.
    depth: usize,
}

const BINDER: u8 = 1;
const PREFIX: u8 = 14;
/// Brackets alone make no term deeper, so they may nest further than expressions.
const MAX_BRACKETS: usize = 100_000;
/// The most decimal digits of a number.
const MAX_LENGTH: usize = MAX_DIGITS as usize * 3 / 10;

pub(crate) fn parse(source: &Source, budget: &Budget) -> Result<Builder, ReadError> {
    let (tokens, system, names) = (Tokens::new(source), Builder::default(), HashSet::default());
    let mut reader = Reader { tokens, budget, system, names, follows_whr: false, depth: 0 };
    while !reader.eat("pbes") {
        reader.section()?;
    }
    while reader.system.equations.is_empty() || !reader.eat("init") {
        reader.equation()?;
    }
    reader.system.init = Some(reader.expression()?);
    reader.expect(";")?;
    if !reader.tokens.at_end() {
        return Err(reader.tokens.unexpected("the end of the text"));
    }
    Ok(reader.system)
}

impl Reader<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let found = self.tokens.text() == text;
        if found {
            self.tokens.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<(), ReadError> {
        if self.eat(text) { Ok(()) } else { Err(self.tokens.unexpected(&format!("`{text}`"))) }
    }

    fn name(&mut self) -> Result<Name, ReadError> {
        let (span, text) = (self.tokens.span(), self.tokens.expect(Token::Name, "a name")?);
        Ok(Name { text: self.names.get_or_insert_with(text, |text| text.into()).clone(), span })
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `a, b: S, c: T`.
    fn declarations(&mut self) -> Result<Declarations, ReadError> {
        let groups = self.separated(",", |reader| {
            let names = reader.separated(",", Self::name)?;
            reader.expect(":")?;
            let sort = reader.sort(0)?;
            Ok(names.into_iter().map(move |name| (name, sort)))
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    fn declaration_lines(&mut self) -> Result<Declarations, ReadError> {
        let mut all = Vec::new();
        while all.is_empty() || self.tokens.peek() == Some(Token::Name) {
            all.extend(self.declarations()?);
            self.expect(";")?;
        }
        Ok(all)
    }

    fn section(&mut self) -> Result<(), ReadError> {
        let keyword = self.tokens.text();
        if self.eat("sort") {
            loop {
                let names = self.separated(",", Self::name)?;
                let definition = (names.len() == 1 && self.eat("=")).then(|| self.sort(0));
                let definition = definition.transpose()?;
                self.system.sort_names.extend(names.into_iter().map(|name| (name, definition)));
                self.expect(";")?;
                if self.tokens.peek() != Some(Token::Name) {
                    return Ok(());
                }
            }
        } else if self.eat("cons") || self.eat("map") || self.eat("glob") {
            let declared = self.declaration_lines()?;
            match keyword {
                "cons" => self.system.constructors.extend(declared),
                "map" => self.system.maps.extend(declared),
                _ => self.system.globals.extend(declared),
            }
            Ok(())
        } else if matches!(keyword, "var" | "eqn") {
            self.rules()
        } else {
            Err(self.tokens.unexpected("`sort`, `cons`, `map`, `var`, `eqn`, `glob` or `pbes`"))
        }
    }

    fn rules(&mut self) -> Result<(), ReadError> {
        let variables = if self.eat("var") { self.declaration_lines()? } else { Vec::new() };
        self.expect("eqn")?;
        let mut rules = Vec::new();
        let sections = ["sort", "cons", "map", "var", "eqn", "glob", "pbes"];
        while rules.is_empty() || !sections.contains(&self.tokens.text()) {
            let first = self.expression()?;
            let (condition, left) =
                if self.eat("->") { (Some(first), self.expression()?) } else { (None, first) };
            self.expect("=")?;
            rules.push((condition, left, self.expression()?));
            self.expect(";")?;
        }
        self.system.blocks.push(RuleBlock { variables, rules });
        Ok(())
    }

    fn equation(&mut self) -> Result<(), ReadError> {
        let fixpoint = match self.tokens.text() {
            "mu" => Fixpoint::Mu,
            "nu" => Fixpoint::Nu,
            _ if self.system.equations.is_empty() => Err(self.tokens.unexpected("`mu` or `nu`"))?,
            _ => Err(self.tokens.unexpected("`mu`, `nu` or `init`"))?,
        };
        self.tokens.advance();
        let (name, mut parameters) = (self.name()?, Vec::new());
        if self.eat("(") {
            parameters = self.declarations()?;
            self.expect(")")?;
        }
        self.expect("=")?;
        let body = self.expression()?;
        self.system.equations.push((fixpoint, name, parameters, body));
        self.expect(";")
    }

    fn sort(&mut self, depth: usize) -> Result<SortExpr, ReadError> {
        let span = self.tokens.span();
        if depth > MAX_SORT_SIZE {
            return Err(self.tokens.error(format!("sorts nest more than {MAX_SORT_SIZE} deep")));
        }
        deeper(|| {
            let domain = self.separated("#", |reader| reader.simple_sort(depth + 1))?;
            if domain.len() == 1 && self.tokens.text() != "->" {
                return Ok(domain[0]);
            }
            self.expect("->")?;
            let result = self.sort(depth + 1)?;
            Ok(self.system.push_sort(SortNode::Function(domain, result), span))
        })
    }

    fn simple_sort(&mut self, depth: usize) -> Result<SortExpr, ReadError> {
        let (span, text) = (self.tokens.span(), self.tokens.text());
        let containers = [
            ("List", Container::List),
            ("Set", Container::Set),
            ("FSet", Container::FiniteSet),
            ("Bag", Container::Bag),
            ("FBag", Container::FiniteBag),
        ];
        let node = if text == "(" {
            return self.bracketed_sort(depth);
        } else if let Some(&(_, container)) = containers.iter().find(|(name, _)| *name == text) {
            self.tokens.advance();
            SortNode::Container(container, self.bracketed_sort(depth)?)
        } else if self.eat("struct") {
            let constructors = self.separated("|", |reader| reader.constructor(depth))?;
            let written = &self.tokens.source().text()[span.start..self.tokens.span().start];
            self.budget.spend(written.len())?;
            let tokens = Token::lexer(written).spanned().map(|(_, span)| &written[span]);
            SortNode::Struct(constructors, Some(tokens.collect()))
        } else if self.tokens.peek() == Some(Token::Name) {
            SortNode::Name(self.name()?.text)
        } else {
            return Err(self.tokens.unexpected("a sort"));
        };
        Ok(self.system.push_sort(node, span))
    }

    fn bracketed_sort(&mut self, depth: usize) -> Result<SortExpr, ReadError> {
        self.expect("(")?;
        let sort = self.sort(depth)?;
        self.expect(")").map(|()| sort)
    }

    /// The texts of the tokens after the current one.
    fn ahead(&self) -> impl Iterator<Item = &str> {
        let rest = self.tokens.rest();
        Token::lexer(rest).spanned().map(|(_, span)| &rest[span])
    }

    fn constructor(&mut self, depth: usize) -> Result<Constructor, ReadError> {
        let (name, mut fields) = (self.name()?.text, Vec::new());
        if self.eat("(") {
            fields = self.separated(",", |reader| {
                let mut projection = None;
                if reader.ahead().next() == Some(":") {
                    projection = Some(reader.name()?.text);
                    reader.tokens.advance();
                }
                Ok((projection, reader.sort(depth)?))
            })?;
            self.expect(")")?;
        }
        let recogniser = if self.eat("?") { Some(self.name()?.text) } else { None };
        Ok(Constructor { name, fields, recogniser })
    }

    fn expression(&mut self) -> Result<Expr, ReadError> {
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
