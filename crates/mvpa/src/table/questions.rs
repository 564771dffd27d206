//! Questions about tables. Their words are lists of names.

use omega_core::{Budget, Id, Stop, SymbolId};

use super::Table;
use crate::search::{Explorer, unless_safe_apart};
use crate::{Answer, Bound, Error, Method, inclusion};

impl Table {
    /// Whether the word with these names is within `bound`, and accepted.
    pub fn accepts<S: AsRef<str>>(
        &self,
        word: &[S],
        bound: Bound,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let is_bounded = |word: &Vec<SymbolId>| {
            bound.admits(word.iter().map(|&it| self.alphabet.role(it).stack))
        };
        let word = self.alphabet.word(word).filter(is_bounded);
        word.map_or(Ok(false), |word| crate::accepts(self, &word, budget))
    }

    /// Whether no word within `bound` is accepted. A counterexample needs the least bound possible.
    pub fn empty(&self, bound: Bound, budget: &Budget) -> Result<Answer<&str>, Stop> {
        let trimmed = self.trim(budget)?;
        let search = |budget: &Budget| Ok(crate::empty(&trimmed, bound, budget)?.counterexample);
        let counterexample = unless_safe_apart(|| Explorer::new(&trimmed), search, budget)?;
        Ok(Answer { counterexample }.map(|symbol| self.alphabet.name(symbol)))
    }

    /// Whether every word over the alphabet and within `bound` is accepted.
    pub fn universal(
        &self,
        bound: Bound,
        method: Method,
        budget: &Budget,
    ) -> Result<Answer<&str>, Stop> {
        let all = Self::all_words(self.alphabet().clone(), budget)?;
        Ok(inclusion::include(&all, self, bound, method, budget)?.map(|it| self.alphabet.name(it)))
    }

    /// Whether `other` accepts every word of this automaton within `bound`.
    pub fn include(
        &self,
        other: &Self,
        bound: Bound,
        method: Method,
        budget: &Budget,
    ) -> Result<Answer<&str>, Error> {
        let [left, right] = self.align(other, budget)?;
        Ok(inclusion::include(&left, &right, bound, method, budget)?
            .map(|it| self.alphabet.name(it)))
    }

    /// Whether both accept the same words within `bound`.
    pub fn equivalent<'a>(
        &'a self,
        other: &'a Self,
        bound: Bound,
        method: Method,
        budget: &Budget,
    ) -> Result<Answer<&'a str>, Error> {
        let [left, right] = self.align(other, budget)?;
        let answer = inclusion::include(&left, &right, bound, method, budget)?;
        let answer =
            answer.and_back(|| inclusion::include(&right, &left, bound, method, budget))?;
        let theirs = other.alphabet.symbols().map(|symbol| other.alphabet.name(symbol));
        let theirs: Vec<_> = theirs.filter(|name| self.alphabet.symbol(name).is_none()).collect();
        Ok(answer.map(|symbol| match symbol.index().checked_sub(self.alphabet.len()) {
            Some(index) => theirs[index],
            None => self.alphabet.name(symbol),
        }))
    }
}
