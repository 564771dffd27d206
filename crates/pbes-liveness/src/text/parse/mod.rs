//! From text to a [`Builder`]. Here are the sections and the sorts.

mod expression;

use std::sync::Arc;

use logos::Logos;
use omega_core::hash::HashSet;
use omega_core::syntax::Tokens;
use omega_core::{Budget, ReadError, Source};

use super::builder::{Declarations, Name, RuleBlock, SortNode};
use super::declarations::MAX_SORT_SIZE;
use super::token::Token;
use super::{Builder, Constructor, Container, SortExpr};
use crate::Fixpoint;
use crate::data::deeper;

struct Reader<'s> {
    tokens: Tokens<'s, Token>,
    budget: &'s Budget,
    system: Builder,
    names: HashSet<Arc<str>>,
    follows_whr: bool,
    /// The brackets and prefix operators that are open.
    depth: usize,
}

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
}
