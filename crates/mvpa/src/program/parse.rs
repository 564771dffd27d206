//! Reads a program into control-flow graphs. Names and types are left to `resolve`.

use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens};
use omega_core::{Budget, Id, ReadError, Source};

use super::syntax::{Declaration, Form, Procedure, Span, Statement, Syntax, Term, Terms};
use super::token::Token;
use super::{MAX_VALUES, StatementId, Type};
use crate::{MAX_NESTING, MAX_STACKS};

/// Links that wait for the next statement.
type Exits = Vec<(StatementId, usize)>;

/// A construct whose end is still to come.
enum Block {
    Then(StatementId),
    /// With the exits of the first branch. `else if` has no braces of its own.
    Else {
        exits: Exits,
        has_braces: bool,
    },
    While(StatementId),
    Atomic(StatementId),
}

struct Reader<'s> {
    tokens: Tokens<'s, Token>,
    syntax: Syntax,
    terms: Vec<(Term, Span)>,
    /// The open brackets and prefix operators.
    depth: usize,
    /// The end of the last token that was part of an expression.
    end: usize,
    /// An offset and its line.
    counted: (usize, usize),
    budget: &'s Budget,
}

pub(super) fn parse(source: &Source, budget: &Budget) -> Result<Syntax, ReadError> {
    let (tokens, syntax) = (Tokens::new(source), Syntax::default());
    let mut reader =
        Reader { tokens, syntax, terms: Vec::new(), depth: 0, end: 0, counted: (0, 1), budget };
    while !reader.tokens.at_end() {
        reader.item()?;
    }
    if reader.syntax.threads.is_empty() {
        return Err(reader.tokens.unexpected("a line such as `thread main();`"));
    }
    Ok(reader.syntax)
}

impl Reader<'_> {
    fn item(&mut self) -> Result<(), ReadError> {
        if self.tokens.eat(Token::Shared) {
            let declaration = self.declaration()?;
            self.syntax.shared.push(declaration);
        } else if self.tokens.eat(Token::Proc) {
            self.procedure()?;
        } else if self.tokens.eat(Token::Thread) {
            if self.syntax.threads.len() == MAX_STACKS {
                return Err(self
                    .tokens
                    .error(format!("a program may have at most {MAX_STACKS} threads")));
            }
            let thread = (self.name("a procedure")?, self.list(Self::constant)?);
            self.syntax.threads.push(thread);
            self.tokens.expect(Token::Semicolon, "`;`")?;
        } else {
            return Err(self.tokens.unexpected("`shared`, `proc` or `thread`"));
        }
        Ok(())
    }

    fn name(&mut self, expected: &str) -> Result<Span, ReadError> {
        self.budget.spend(16)?;
        let span = self.tokens.span();
        self.tokens.expect(Token::Name, expected).map(|_| span)
    }

    fn list<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        self.tokens.expect(Token::Open, "`(`")?;
        let mut items = Vec::new();
        while !self.tokens.eat(Token::Close) {
            if !items.is_empty() {
                self.tokens.expect(Token::Comma, "`,` or `)`")?;
            }
            self.budget.spend(32)?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn integer(&mut self, expected: &str) -> Result<i64, ReadError> {
        let sign = if self.tokens.eat(Token::MINUS) { -1 } else { 1 };
        let span = self.tokens.span();
        self.end = span.end;
        let digits = self.tokens.expect(Token::Digits, expected)?;
        let value = digits.parse().ok().and_then(|value: i128| i64::try_from(sign * value).ok());
        value.ok_or_else(|| self.tokens.source().error(span, "this number does not fit in 64 bits"))
    }

    fn constant(&mut self) -> Result<Terms, ReadError> {
        let start = self.tokens.span().start;
        let term = match self.tokens.peek() {
            Some(Token::Truth(truth)) => {
                self.take();
                Term::Truth(truth)
            }
            _ => Term::Number(self.integer("`true`, `false` or a number")?),
        };
        Ok(Terms { terms: vec![(term, start..self.end)], span: start..self.end })
    }

    fn type_name(&mut self) -> Result<Type, ReadError> {
        if self.tokens.eat(Token::Bool) {
            return Ok(Type::BOOL);
        }
        let (start, low) =
            (self.tokens.span().start, self.integer("`bool` or a range such as `0..3`")?);
        self.tokens.expect(Token::Dots, "`..`")?;
        let of = Type { is_bool: false, low, high: self.integer("a number")? };
        let cause = match of.size() {
            _ if of.high < low => "this range is empty".to_owned(),
            ..=MAX_VALUES => return Ok(of),
            _ => format!("a range may have at most {MAX_VALUES} values"),
        };
        Err(self.tokens.source().error(start..self.end, cause))
    }

    fn parameter(&mut self) -> Result<Declaration, ReadError> {
        let name = self.name("a name")?;
        self.tokens.expect(Token::Colon, "`:` and a type")?;
        Ok(Declaration { name, of: self.type_name()?, initial: None })
    }

    fn declaration(&mut self) -> Result<Declaration, ReadError> {
        let declaration = self.parameter()?;
        self.tokens.expect(Token::Becomes, "`=` and an initial value")?;
        let initial = Some(self.star_or(Self::constant)?);
        self.tokens.expect(Token::Semicolon, "`;`")?;
        Ok(Declaration { initial, ..declaration })
    }

    fn star_or(
        &mut self,
        other: fn(&mut Self) -> Result<Terms, ReadError>,
    ) -> Result<Terms, ReadError> {
        let span = self.tokens.span();
        if self.tokens.eat(Token::STAR) {
            Ok(Terms { terms: Vec::new(), span })
        } else {
            other(self)
        }
    }

    fn expression(&mut self) -> Result<Terms, ReadError> {
        let start = self.tokens.span().start;
        Parser::default().parse(self)?;
        Ok(Terms { terms: std::mem::take(&mut self.terms), span: start..self.end })
    }

    /// Moves past a token of an expression.
    fn take(&mut self) -> Span {
        let span = self.tokens.span();
        self.end = span.end;
        self.tokens.advance();
        span
    }

    fn too_deep(&self) -> ReadError {
        self.tokens.error(format!("this is nested more than {MAX_NESTING} deep"))
    }

    fn procedure(&mut self) -> Result<(), ReadError> {
        let (name, mut variables) = (self.name("a name")?, self.list(Self::parameter)?);
        let result = self.tokens.eat(Token::Arrow).then(|| self.type_name()).transpose()?;
        self.tokens.expect(Token::Begin, "`{`")?;
        while self.tokens.eat(Token::Var) {
            variables.push(self.declaration()?);
        }
        let (first, mut blocks, mut exits) =
            (self.syntax.statements.len(), Vec::new(), Exits::new());
        let mut atomic = 0;
        while self.tokens.peek() != Some(Token::End) || !blocks.is_empty() {
            if !self.tokens.eat(Token::End) {
                if blocks.len() >= MAX_NESTING {
                    return Err(self.too_deep());
                }
                let block = self.statement(&mut exits, atomic > 0)?;
                atomic += usize::from(matches!(block, Some(Block::Atomic(_))));
                blocks.extend(block);
                continue;
            }
            let mut closed = blocks.pop();
            while let Some(block) = closed {
                match block {
                    Block::Then(test) if self.tokens.eat(Token::Else) => {
                        let has_braces = self.tokens.peek() != Some(Token::If);
                        if has_braces {
                            self.tokens.expect(Token::Begin, "`{` or `if`")?;
                        }
                        blocks.push(Block::Else {
                            exits: std::mem::replace(&mut exits, vec![(test, 1)]),
                            has_braces,
                        });
                        break;
                    }
                    Block::Then(test) => exits.push((test, 1)),
                    Block::Else { exits: mut more, .. } => {
                        // The shorter list moves, so that a long chain takes no quadratic time.
                        if more.len() > exits.len() {
                            std::mem::swap(&mut more, &mut exits);
                        }
                        exits.append(&mut more);
                    }
                    Block::While(test) => {
                        self.link(&mut exits, test);
                        exits.push((test, 1));
                    }
                    // An inner atomic block is a plain one.
                    Block::Atomic(_) if atomic > 1 => atomic -= 1,
                    Block::Atomic(start) => (atomic, exits) = (0, vec![(start, 0)]),
                }
                closed =
                    blocks.pop_if(|block| matches!(block, Block::Else { has_braces: false, .. }));
            }
        }
        if !exits.is_empty() || self.syntax.statements.len() == first {
            self.begin(&mut exits)?;
        }
        self.tokens.advance();
        self.syntax.procedures.push(Procedure {
            name,
            variables,
            result,
            body: first..self.syntax.statements.len(),
        });
        Ok(())
    }

    fn link(&mut self, exits: &mut Exits, to: StatementId) {
        exits
            .drain(..)
            .for_each(|(from, link)| self.syntax.statements[from.index()].links[link] = Some(to));
    }

    /// Adds a statement that starts at the current token, as yet an [`End`](Form::End).
    fn begin(&mut self, exits: &mut Exits) -> Result<StatementId, ReadError> {
        self.budget.spend(64)?;
        let (id, span) = (StatementId::new(self.syntax.statements.len())?, self.tokens.span());
        let passed = &self.tokens.source().text()[self.counted.0..span.start];
        let breaks = passed.matches(['\n', '\r']).count() - passed.matches("\r\n").count();
        self.counted = (span.start, self.counted.1 + breaks);
        self.link(exits, id);
        self.syntax.statements.push(Statement {
            form: Form::End,
            span,
            line: self.counted.1,
            links: [None; 2],
        });
        Ok(id)
    }

    /// Reads a statement, or its head up to the block that it opens.
    fn statement(
        &mut self,
        exits: &mut Exits,
        is_atomic: bool,
    ) -> Result<Option<Block>, ReadError> {
        let (id, token, start) = (self.begin(exits)?, self.tokens.peek(), self.tokens.span());
        let (mut block, mut link) = (None, Some(0));
        match token {
            Some(Token::Var) => {
                return Err(self
                    .tokens
                    .error("variables are declared at the start of a procedure"));
            }
            Some(Token::Name | Token::If | Token::While | Token::Atomic | Token::Return)
            | Some(Token::Assume | Token::Assert | Token::Skip) => self.tokens.advance(),
            _ => return Err(self.tokens.unexpected("a statement or `}`")),
        }
        let form = match token {
            Some(Token::If | Token::While) => {
                block =
                    Some(if token == Some(Token::If) { Block::Then(id) } else { Block::While(id) });
                Form::Test(self.star_or(Self::expression)?)
            }
            Some(Token::Atomic) => {
                (block, link) = (Some(Block::Atomic(id)), Some(usize::from(!is_atomic)));
                if is_atomic { Form::Skip } else { Form::Atomic }
            }
            Some(Token::Return) => {
                link = None;
                let has_value = self.tokens.peek() != Some(Token::Semicolon);
                Form::Return(has_value.then(|| self.expression()).transpose()?)
            }
            Some(Token::Assume) => Form::Assume(self.expression()?),
            Some(Token::Assert) => Form::Assert(self.expression()?),
            Some(Token::Skip) => Form::Skip,
            _ if self.tokens.peek() == Some(Token::Open) => {
                Form::Call(None, start.clone(), self.list(Self::expression)?)
            }
            _ => {
                self.tokens.expect(Token::Becomes, "`=` or `(`")?;
                let value = self.star_or(Self::expression)?;
                match (&value.terms[..], self.tokens.peek()) {
                    ([(Term::Name, name)], Some(Token::Open)) if *name == value.span => {
                        Form::Call(Some(start.clone()), value.span, self.list(Self::expression)?)
                    }
                    _ => Form::Assign(start.clone(), value),
                }
            }
        };
        if is_atomic
            && (token == Some(Token::While) || matches!(form, Form::Call(..) | Form::Return(_)))
        {
            return Err(self
                .tokens
                .source()
                .error(start, "an atomic block holds no call, `return` or `while`"));
        }
        match block {
            Some(_) => self.tokens.expect(Token::Begin, "`{`")?,
            None => self.tokens.expect(Token::Semicolon, "`;`")?,
        };
        exits.extend(link.map(|link| (id, link)));
        self.syntax.statements[id.index()].form = form;
        Ok(block)
    }
}

impl Grammar for Reader<'_> {
    type Value = ();
    /// `None` for a bracket.
    type Operator = Option<(Term, Span)>;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<(), Self::Operator>, ReadError> {
        self.budget.spend(16)?;
        let span = self.tokens.span();
        let term = match self.tokens.peek() {
            Some(Token::Open | Token::Not | Token::MINUS) if self.depth == MAX_NESTING => {
                return Err(self.too_deep());
            }
            Some(token @ (Token::Open | Token::Not | Token::MINUS)) => {
                self.depth += 1;
                let operator =
                    Some((if token == Token::Not { Term::Not } else { Term::Negate }, self.take()));
                return Ok(if token == Token::Open {
                    Operand::Open(None)
                } else {
                    Operand::Prefix(operator, u8::MAX)
                });
            }
            Some(Token::Digits) => (Term::Number(self.integer("a number")?), span),
            Some(Token::Truth(truth)) => (Term::Truth(truth), self.take()),
            Some(Token::Name) => (Term::Name, self.take()),
            _ => return Err(self.tokens.unexpected("an expression")),
        };
        self.terms.push(term);
        Ok(Operand::Value(()))
    }

    fn infix(&mut self) -> Option<(Self::Operator, u8, Associativity)> {
        let Token::Infix(binary) = self.tokens.peek()? else { return None };
        Some((Some((Term::Binary(binary), self.take())), binary.precedence(), Associativity::Left))
    }

    fn close(
        &mut self,
        _: Self::Operator,
        (): (),
    ) -> Result<Operand<(), Self::Operator>, ReadError> {
        (self.depth, self.end) = (self.depth - 1, self.tokens.span().end);
        self.tokens.expect(Token::Close, "`)`").map(|_| Operand::Value(()))
    }

    fn apply(
        &mut self,
        operator: Self::Operator,
        left: Option<()>,
        (): (),
    ) -> Result<(), ReadError> {
        self.depth -= usize::from(left.is_none());
        self.terms.extend(operator);
        Ok(())
    }
}
