//! The reader for Timbuk, in the dialects of libvata and Limi.
//!
//! Keywords are names that stand where a section may begin, so they are free for other uses.

use std::ops::Range;

use logos::Logos;
use omega_core::hash::IndexSet;
use omega_core::set::FixedBitSet;
use omega_core::syntax::{Tokens, excerpt};
use omega_core::{Budget, Id, ReadError, Source, StateId, SymbolId};

use super::reader::{Draft, Reader};

/// The state from which the nullary symbols are read.
pub(super) const START: &str = "initial";

/// The nullary symbol that is added to an automaton which has none.
pub(super) const MARKER: &str = "start";

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("this character has no meaning here")]
pub(super) struct Stray;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(error = Stray, skip r"\s+", skip(r"#[^\r\n]*", allow_greedy = true))]
enum Token {
    #[regex(r"[^\s(),:#>-]+(-+[^\s(),:#>-]+)*")]
    Name,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("->")]
    Arrow,
}

/// Whether `text` is read as one name.
pub(super) fn is_name(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next() == Some(Ok(Token::Name)) && lexer.span() == (0..text.len())
}

struct Timbuk<'s, 'r> {
    tokens: Tokens<'s, Token>,
    reader: &'r mut Reader,
    draft: Draft,
    /// The symbols of this file. The reader also has those of earlier files.
    own_symbols: FixedBitSet,
    /// libvata writes empty lists of symbols and states, and then declares them by use.
    declares_symbols: bool,
    declares_states: bool,
    budget: &'r Budget,
}

/// A name and its place.
type Name<'s> = (&'s str, Range<usize>);

pub(super) fn read(
    source: &Source<'_>,
    reader: &mut Reader,
    budget: &Budget,
) -> Result<Draft, ReadError> {
    let (tokens, draft) = (Tokens::new(source), Draft::default());
    let mut file = Timbuk {
        tokens,
        reader,
        draft,
        own_symbols: FixedBitSet::new(),
        declares_symbols: false,
        declares_states: false,
        budget,
    };
    let start = file.draft.states.intern(START)?;
    file.draft.initial.push(start);
    file.keyword("Ops", "`Ops` (Timbuk) or `@NFA-explicit` (Mata)")?;
    file.draft.start = Some((start, file.operators()?));
    file.independence()?;
    file.keyword("Automaton", "a symbol with its arity, as in `a:1`, or `Automaton`")?;
    file.draft.name = file.name("the name of the automaton")?.0.to_owned();
    file.independence()?;
    file.keyword("States", "`States`")?;
    file.states()?;
    while !file.at_keyword("Transitions") {
        let name = file.annotated_state("a final state or `Transitions`")?;
        let state = file.state(name)?;
        file.draft.accepting.push(state);
    }
    file.tokens.advance();
    while !file.tokens.at_end() {
        file.draft.states.look_ahead(file.tokens.rest());
        file.transition(start)?;
    }
    budget.check_states(file.draft.states.len())?;
    Ok(file.draft)
}

impl<'s> Timbuk<'s, '_> {
    fn at_keyword(&self, keyword: &str) -> bool {
        self.tokens.peek() == Some(Token::Name) && self.tokens.text().eq_ignore_ascii_case(keyword)
    }

    fn keyword(&mut self, keyword: &str, expected: &str) -> Result<(), ReadError> {
        if !self.at_keyword(keyword) {
            return Err(self.tokens.unexpected(expected));
        }
        self.tokens.advance();
        Ok(())
    }

    #[inline]
    fn name(&mut self, expected: &str) -> Result<Name<'s>, ReadError> {
        let span = self.tokens.span();
        Ok((self.tokens.expect(Token::Name, expected)?, span))
    }

    /// Reads a number after a colon, and tells whether it is zero.
    fn arity(&mut self) -> Result<bool, ReadError> {
        let digits = self.tokens.text();
        if self.tokens.peek() != Some(Token::Name)
            || !digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            return Err(self.tokens.unexpected("a number"));
        }
        self.tokens.advance();
        Ok(digits.bytes().all(|digit| digit == b'0'))
    }

    /// Reads the declarations of symbols, and gives the nullary ones.
    fn operators(&mut self) -> Result<IndexSet<SymbolId>, ReadError> {
        let mut nullary = IndexSet::default();
        while Token::lexer(self.tokens.rest()).next() == Some(Ok(Token::Colon)) {
            let name = self.name("a symbol")?.0;
            let symbol = self.declare(name)?;
            self.tokens.advance();
            if self.arity()? {
                nullary.insert(symbol);
            }
            self.declares_symbols = true;
            self.budget.spend(16)?;
        }
        Ok(nullary)
    }

    fn independence(&mut self) -> Result<(), ReadError> {
        if !self.at_keyword("Independence") {
            return Ok(());
        }
        self.tokens.advance();
        while self.tokens.eat(Token::Open) {
            let one = self.symbol()?;
            self.tokens.eat(Token::Comma);
            let other = self.symbol()?;
            self.tokens.expect(Token::Close, "`)` after two symbols")?;
            self.tokens.eat(Token::Comma);
            self.reader.independence.insert(one, other);
            self.budget.spend(16)?;
        }
        if self.tokens.peek() == Some(Token::Name)
            && !self.at_keyword("Automaton")
            && !self.at_keyword("States")
        {
            return Err(self.tokens.unexpected("a pair of symbols, as in `(a b)`"));
        }
        Ok(())
    }

    /// Reads the declarations of states, and `Final States` after them.
    fn states(&mut self) -> Result<(), ReadError> {
        loop {
            let (name, span) = self.annotated_state("a state or `Final States`")?;
            if name.eq_ignore_ascii_case("Final") && self.at_keyword("States") {
                self.tokens.advance();
                return Ok(());
            }
            if self.draft.states.get(name).is_some() {
                let cause = match name {
                    START => "is reserved for the source of the nullary symbols",
                    _ if name.eq_ignore_ascii_case("Final") => "is declared twice",
                    _ => "is declared twice before `Final States`",
                };
                return Err(self
                    .tokens
                    .source()
                    .error(span, format!("the state `{}` {cause}", excerpt(name))));
            }
            self.draft.states.intern(name)?;
            self.declares_states = true;
        }
    }

    /// Reads `q` or `q:0` in a list.
    fn annotated_state(&mut self, expected: &str) -> Result<Name<'s>, ReadError> {
        self.budget.spend(16)?;
        let name = self.name(expected)?;
        if self.tokens.eat(Token::Colon) {
            self.arity()?;
        }
        self.tokens.eat(Token::Comma);
        Ok(name)
    }

    #[inline]
    fn transition(&mut self, start: StateId) -> Result<(), ReadError> {
        self.budget.spend(16)?;
        let (symbol, mut source) = (self.symbol()?, start);
        if self.tokens.eat(Token::Open) && !self.tokens.eat(Token::Close) {
            let name = self.name("a state or `)`")?;
            source = self.state(name)?;
            if !self.tokens.eat(Token::Close) {
                return Err(match self.tokens.peek() {
                    Some(Token::Comma | Token::Name) => self.tokens.error(
                        "a symbol has at most one argument: tree automata are not supported",
                    ),
                    _ => self.tokens.unexpected("`)`"),
                });
            }
        }
        self.tokens.expect(Token::Arrow, "`->`")?;
        let name = self.name("a state")?;
        let target = self.state(name)?;
        self.draft.transitions.push((source, symbol, target));
        Ok(())
    }

    #[inline]
    fn symbol(&mut self) -> Result<SymbolId, ReadError> {
        let (name, span) = self.name("a symbol")?;
        match self.reader.symbols.get(name).filter(|id| self.own_symbols.contains(id.index())) {
            Some(symbol) => Ok(symbol),
            None if ["Automaton", "Ops"]
                .iter()
                .any(|keyword| name.eq_ignore_ascii_case(keyword))
                && self.tokens.peek() == Some(Token::Name) =>
            {
                Err(self.tokens.source().error(span, "a file holds only one automaton"))
            }
            None if self.declares_symbols => Err(self.undeclared("symbol", (name, span), "Ops")),
            None => self.declare(name),
        }
    }

    fn declare(&mut self, name: &str) -> Result<SymbolId, ReadError> {
        let symbol = self.reader.symbols.intern(name)?;
        self.own_symbols.grow_and_insert(symbol.index());
        Ok(symbol)
    }

    #[inline]
    fn state(&mut self, name: Name<'_>) -> Result<StateId, ReadError> {
        match self.draft.states.get(name.0) {
            Some(state) => Ok(state),
            None if self.declares_states => Err(self.undeclared("state", name, "States")),
            None => Ok(self.draft.states.intern(name.0)?),
        }
    }

    #[cold]
    fn undeclared(&self, kind: &str, (name, span): Name<'_>, section: &str) -> ReadError {
        let cause = format!("the {kind} `{}` is not declared under `{section}`", excerpt(name));
        self.tokens.source().error(span, cause)
    }
}
