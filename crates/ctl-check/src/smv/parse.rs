//! Parses modules and their sections.

use omega_core::syntax::Tokens;
use omega_core::{ReadError, Source};

use super::expression::{Reader, SECTIONS};
use super::syntax::{Declaration, Expr, ExprId, Item, Module, Program, Specification, Type};
use super::token::Token;
use crate::Kind;

fn kind_of(section: &str) -> Option<Kind> {
    match section {
        "SPEC" | "CTLSPEC" => Some(Kind::Ctl),
        "INVARSPEC" => Some(Kind::Invariant),
        "LTLSPEC" => Some(Kind::Ltl),
        "COMPUTE" => Some(Kind::Compute),
        _ => None,
    }
}

impl<'s> Program<'s> {
    pub fn parse(source: &'s Source<'s>) -> Result<Self, ReadError> {
        let mut program = Self::default();
        let mut reader = Reader::new(Tokens::new(source), &mut program);
        while !reader.tokens.at_end() {
            reader.module()?;
        }
        Ok(program)
    }

    /// Reads one property, which is CTL unless a keyword says otherwise.
    pub fn parse_property(
        &mut self,
        source: &'s Source<'s>,
    ) -> Result<Specification<'s>, ReadError> {
        let mut reader = Reader::new(Tokens::new(source), self);
        let kind = kind_of(reader.peek()).inspect(|_| _ = reader.take());
        let specification = reader.specification(kind.unwrap_or(Kind::Ctl))?;
        reader.eat(";");
        if reader.tokens.at_end() {
            Ok(specification)
        } else {
            Err(reader.tokens.unexpected("an operator"))
        }
    }
}

impl<'s> Reader<'_, 's> {
    fn located_name(&mut self, expected: &str) -> Result<(ExprId, &'s str), ReadError> {
        let (start, name) = (self.tokens.span().start, self.name(expected)?);
        Ok((self.push(Expr::Name(name), start)?, name))
    }

    /// Items between commas, up to and with `closing`.
    fn list<T>(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.tokens.unexpected(&format!("`,` or `{closing}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn module(&mut self) -> Result<(), ReadError> {
        self.expect("MODULE")?;
        let (at, name) = self.located_name("the name of the module")?;
        let mut module = Module { name: at, parameters: Vec::new(), items: Vec::new() };
        if self.eat("(") {
            module.parameters =
                self.list(")", |reader| Ok(reader.located_name("a parameter")?.0))?;
        }
        while !self.tokens.at_end() && self.peek() != "MODULE" {
            self.section(&mut module.items)?;
        }
        match self.program.modules.insert(name, module) {
            Some(_) => Err(self.program.error(at, format!("there is already a module `{name}`"))),
            None => Ok(()),
        }
    }

    fn section(&mut self, items: &mut Vec<Item<'s>>) -> Result<(), ReadError> {
        let section = self.peek();
        if !SECTIONS.contains(&section) {
            return Err(self.tokens.unexpected("a section, such as VAR, ASSIGN or SPEC"));
        } else if matches!(
            section,
            "PSLSPEC" | "MDEFINE" | "PRED" | "PREDICATES" | "MIRROR" | "FUN"
        ) {
            return Err(self.tokens.error(format!("{section} is not supported")));
        }
        self.take();
        match section {
            "VAR" | "IVAR" | "FROZENVAR" | "DEFINE" | "ASSIGN" => {
                while !self.tokens.at_end() && !SECTIONS.contains(&self.peek()) {
                    let left = self.expression()?;
                    if let ("DEFINE" | "ASSIGN", Expr::Binary("=", ..)) =
                        (section, &self.program[left])
                    {
                        return Err(self.program.error(left, "expected `:=` in place of `=`"));
                    }
                    items.push(match section {
                        "DEFINE" => {
                            Item::Define(left, self.expect(":=").and_then(|()| self.expression())?)
                        }
                        "ASSIGN" => {
                            Item::Assign(left, self.expect(":=").and_then(|()| self.expression())?)
                        }
                        _ => Item::Declaration(self.declaration(section, left)?),
                    });
                    self.expect(";")?;
                }
            }
            "CONSTANTS" => items
                .extend(self.list(";", |reader| reader.name("a constant").map(Item::Constant))?),
            "ISA" => items.push(
                self.located_name("the name of a module").map(|(at, name)| Item::Isa(at, name))?,
            ),
            "COMPASSION" => {
                let request = self.expect("(").and_then(|()| self.expression())?;
                let grant = self.expect(",").and_then(|()| self.expression())?;
                items.push(self.expect(")").map(|()| Item::Compassion(request, grant))?);
            }
            _ => items.push(match kind_of(section) {
                Some(kind) => Item::Specification(self.specification(kind)?),
                None => Item::Constraint(section, self.expression()?),
            }),
        }
        self.eat(";");
        Ok(())
    }

    fn declaration(
        &mut self,
        section: &'s str,
        name: ExprId,
    ) -> Result<Declaration<'s>, ReadError> {
        self.expect(":")?;
        let mut dimensions = Vec::new();
        while self.eat("array") {
            if self.peek() == "word" {
                return Err(self.tokens.error("arrays indexed by words are not supported"));
            }
            dimensions.push(self.expression()?);
            self.expect("of")?;
        }
        let element = match self.peek() {
            "integer" | "real" | "clock" => {
                return Err(self
                    .tokens
                    .error(format!("the infinite type `{}` is not supported", self.peek())));
            }
            _ if self.eat("boolean") => Type::Boolean,
            _ if self.eat("{") => Type::Enumeration(self.list("}", Self::expression)?),
            "word" | "signed" | "unsigned" => {
                let signed = !self.eat("unsigned") && self.eat("signed");
                let width = self
                    .expect("word")
                    .and_then(|()| self.expect("["))
                    .and_then(|()| self.expression())?;
                self.expect("]").map(|()| Type::Word { signed, width })?
            }
            _ => self.range_or_instance()?,
        };
        Ok(Declaration { section, name, dimensions, element })
    }

    fn range_or_instance(&mut self) -> Result<Type<'s>, ReadError> {
        let is_process = self.eat("process");
        let has_no_arguments = self
            .tokens
            .rest()
            .trim_start()
            .strip_prefix('(')
            .is_some_and(|rest| rest.trim_start().starts_with(')'));
        if has_no_arguments {
            let module = self.name("the name of a module")?;
            self.expect("(").and_then(|()| self.expect(")"))?;
            return Ok(Type::Instance { module, arguments: Vec::new(), is_process });
        }
        let at = self.expression()?;
        match self.program[at].clone() {
            Expr::Name(module) => Ok(Type::Instance { module, arguments: Vec::new(), is_process }),
            Expr::Call(module, arguments) => Ok(Type::Instance { module, arguments, is_process }),
            Expr::Binary("..", ..) if !is_process => Ok(Type::Range(at)),
            _ => Err(self.program.error(at, "expected a type")),
        }
    }

    fn specification(&mut self, kind: Kind) -> Result<Specification<'s>, ReadError> {
        let mut name = None;
        if self.eat("NAME") {
            let start = self.tokens.span().start;
            self.expression()?;
            name = Some(&self.tokens.source().text()[start..self.end]);
            self.expect(":=")?;
        }
        let start = self.tokens.span().start;
        self.logic = kind;
        let formula = self.expression()?;
        self.logic = Kind::Invariant;
        // Each gap between tokens, comments included, becomes one space.
        let (mut text, mut end) = (String::new(), 0);
        let mut lexer =
            <Token as logos::Logos>::lexer(&self.tokens.source().text()[start..self.end]);
        while lexer.next().is_some() {
            text.extend([if lexer.span().start > end { " " } else { "" }, lexer.slice()]);
            end = lexer.span().end;
        }
        let instance = self.eat("IN").then(|| self.expression()).transpose()?;
        Ok(Specification { kind, name, text, formula, instance })
    }
}
