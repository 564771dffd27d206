//! Reads the `.mvpa` format.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use omega_core::syntax::{excerpt, offset};
use omega_core::{Budget, Id, ReadError, Source, StateId};

use super::{Alphabet, Names, Parts, Table};
use crate::{Kind, MAX_STACKS, Role, StackSymbolId, Transition};

impl Table {
    /// Reads a text in the `.mvpa` format.
    pub fn read(source: &Source, budget: &Budget) -> Result<Self, ReadError> {
        let mut lines =
            Lines { source, rest: source.text().split(['\n', '\r']), words: Vec::new(), budget };
        let version = lines.header("mvpa", "`mvpa 1`")?;
        if version != "1" {
            return Err(lines.error(version, "only version 1 of the format is supported"));
        }
        let count = lines.header("stacks", "`stacks` and their number")?;
        let stacks = number(count, MAX_STACKS).and_then(|stacks| Alphabet::new(stacks).ok());
        let cause = || format!("the number of stacks must be from 1 to {MAX_STACKS}");
        let mut reader = Reader {
            alphabet: stacks.ok_or_else(|| lines.error(count, cause()))?,
            states: Default::default(),
            tops: Default::default(),
            parts: Parts::default(),
        };
        while lines.advance()? {
            match lines.words[..] {
                [_, _, "->", ..] => reader.transition(&lines)?,
                _ => reader.declaration(&lines)?,
            }
            budget.check_states(reader.states.len())?;
        }
        let states = Names::Given(reader.states.iter().map(Box::from).collect());
        let tops = Names::Given(reader.tops.iter().map(Box::from).collect());
        Ok(reader.parts.finish(Arc::new(reader.alphabet), [states, tops], budget)?)
    }
}

impl FromStr for Table {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::read(&Source::new("<text>", text), &Budget::unlimited())
    }
}

/// A number from 1 to `limit`.
fn number(word: &str, limit: usize) -> Option<usize> {
    word.parse().ok().filter(|number| (1..=limit).contains(number))
}

struct Lines<'s> {
    source: &'s Source<'s>,
    rest: std::str::Split<'s, [char; 2]>,
    /// Those of the current line.
    words: Vec<&'s str>,
    budget: &'s Budget,
}

impl<'s> Lines<'s> {
    /// Moves to the next line that has a word.
    fn advance(&mut self) -> Result<bool, ReadError> {
        self.words.clear();
        while self.words.is_empty() {
            let Some(line) = self.rest.next() else { return Ok(false) };
            self.budget.spend(4 + line.len())?;
            self.words
                .extend(line.split_once('#').map_or(line, |parts| parts.0).split_whitespace());
        }
        Ok(true)
    }

    /// The word after `keyword` on the next line.
    fn header(&mut self, keyword: &str, expected: &str) -> Result<&'s str, ReadError> {
        if !self.advance()? {
            let end = self.source.text().trim_end().len();
            return Err(self
                .source
                .error(end..end, format!("expected {expected}, but the text ends")));
        } else if self.words[0] != keyword {
            return Err(self.unexpected(0, expected));
        }
        self.ends_at(2)?;
        self.word(1, "a number")
    }

    /// Where a word of the source lies.
    fn span(&self, word: &str) -> Range<usize> {
        let start = offset(word, self.source.text());
        start..start + word.len()
    }

    fn error(&self, word: &str, cause: impl Into<String>) -> ReadError {
        self.source.error(self.span(word), cause)
    }

    fn unexpected(&self, index: usize, expected: &str) -> ReadError {
        let Some(word) = self.words.get(index) else {
            let end = self.span(self.words[self.words.len() - 1]).end;
            return self.source.error(end..end, format!("expected {expected}, but the line ends"));
        };
        self.error(word, format!("expected {expected}, found `{}`", excerpt(word)))
    }

    fn word(&self, index: usize, expected: &str) -> Result<&'s str, ReadError> {
        self.words.get(index).copied().ok_or_else(|| self.unexpected(index, expected))
    }

    fn name(&self, index: usize, expected: &str) -> Result<&'s str, ReadError> {
        match self.word(index, expected)? {
            "_" | "->" => Err(self.unexpected(index, expected)),
            name => Ok(name),
        }
    }

    fn ends_at(&self, index: usize) -> Result<(), ReadError> {
        if self.words.len() > index {
            Err(self.unexpected(index, "the end of the line"))
        } else {
            Ok(())
        }
    }
}

struct Reader {
    alphabet: Alphabet,
    states: omega_core::Names<StateId>,
    tops: omega_core::Names<StackSymbolId>,
    parts: Parts,
}

impl Reader {
    fn state(&mut self, line: &Lines, index: usize) -> Result<StateId, ReadError> {
        line.budget.spend(8)?;
        Ok(self.states.intern(line.name(index, "a state")?)?)
    }

    fn declaration(&mut self, line: &Lines) -> Result<(), ReadError> {
        let keyword = line.words[0];
        if let "initial" | "final" = keyword {
            for index in 1..line.words.len() {
                let state = self.state(line, index)?;
                if keyword == "final" {
                    &mut self.parts.accepting
                } else {
                    &mut self.parts.initial
                }
                .push(state);
            }
            return Ok(());
        }
        let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.keyword() == keyword) else {
            let expected =
                "`call`, `return`, `internal`, `initial`, `final` or `SOURCE SYMBOL -> TARGET`";
            return Err(line.unexpected(0, expected));
        };
        let expected = format!("a stack from 1 to {}", self.alphabet.stacks());
        let stack = number(line.word(1, &expected)?, self.alphabet.stacks());
        let role =
            Role { stack: Id::at(stack.ok_or_else(|| line.unexpected(1, &expected))? - 1), kind };
        for index in 2..line.words.len() {
            line.budget.spend(32)?;
            let name = line.name(index, "a symbol")?;
            if self.alphabet.symbol(name).is_some() {
                return Err(
                    line.error(name, format!("the symbol `{}` is declared twice", excerpt(name)))
                );
            }
            self.alphabet
                .declare(name, role)
                .map_err(|error| line.error(name, error.to_string()))?;
        }
        Ok(())
    }

    fn transition(&mut self, line: &Lines) -> Result<(), ReadError> {
        let (source, name) = (self.state(line, 0)?, line.words[1]);
        let undeclared =
            || line.error(name, format!("the symbol `{}` is not declared", excerpt(name)));
        let symbol = self.alphabet.symbol(name).ok_or_else(undeclared)?;
        let (target, kind) = (self.state(line, 3)?, self.alphabet.role(symbol).kind);
        let top = match (kind, &line.words[4..]) {
            (Kind::Internal, []) | (Kind::Return, ["pop", "_", ..]) => None,
            (Kind::Call, ["push", ..]) | (Kind::Return, ["pop", ..]) => {
                Some(self.tops.intern(line.name(5, "a stack symbol")?)?)
            }
            (Kind::Internal, _) => {
                return Err(line.unexpected(4, "the end of the line after an internal"));
            }
            (Kind::Call, _) => return Err(line.unexpected(4, "`push` after a call")),
            (Kind::Return, _) => return Err(line.unexpected(4, "`pop` after a return")),
        };
        line.ends_at(6)?;
        self.parts.transitions.push(Transition { source, symbol, top, target });
        Ok(())
    }
}
