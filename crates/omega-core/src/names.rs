//! The names in a file, and their ids.

use crate::{Id, SliceInterner, Stop};

/// Gives ids to names, in the order of their first appearance.
///
/// Most of reading a file is spent here, and most files number their names: `q17`, `[17]`. Those
/// that are spelt like the first such name are also found by their number, with no hashing.
#[derive(Clone, Debug)]
pub struct Names<I> {
    all: SliceInterner<I, u8>,
    /// What stands before and after the number.
    pattern: Option<[Box<[u8]>; 2]>,
    by_number: Vec<Option<I>>,
}

impl<I> Default for Names<I> {
    fn default() -> Self {
        Self { all: SliceInterner::default(), pattern: None, by_number: Vec::new() }
    }
}

/// A number gets a place in the table if it is at most this many times the count of the names.
const SPARSENESS: usize = 16;

impl<I: Id> Names<I> {
    /// One id for each of `names`, of which the repeated ones get a number.
    pub fn distinct(names: impl Iterator<Item = String>) -> Result<Self, Stop> {
        let mut distinct = Self::default();
        for name in names {
            distinct.intern(&distinct.unused(&name))?;
        }
        Ok(distinct)
    }

    /// `stem`, or a variant of it that is no name yet.
    pub fn unused(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.get(&name).is_some() {
            name = format!("{name}_{}", self.len());
        }
        name
    }

    /// The number of a name that fits the pattern. No other name has the same.
    #[inline]
    fn number(&self, name: &str) -> Option<usize> {
        let ([before, after], name) = (self.pattern.as_ref()?, name.as_bytes());
        let (start, rest) = name.split_at_checked(before.len())?;
        let (digits, end) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
        let fits = start.iter().eq(before) && end.iter().eq(after);
        if !fits || matches!(digits, [] | [b'0', _, ..]) || digits.len() > 9 {
            return None;
        }
        digits.iter().try_fold(0, |number, digit| {
            digit.is_ascii_digit().then(|| 10 * number + usize::from(digit - b'0'))
        })
    }

    /// The id of `name`, if it has one.
    #[inline]
    pub fn get(&self, name: &str) -> Option<I> {
        let numbered = self.number(name).and_then(|number| *self.by_number.get(number)?);
        numbered.or_else(|| self.all.get(name.as_bytes()))
    }

    /// The id of `name`, which is new if the name is.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<I, Stop> {
        let numbered = self.number(name).and_then(|number| *self.by_number.get(number)?);
        numbered.map_or_else(|| self.intern_by_hashing(name), Ok)
    }

    fn intern_by_hashing(&mut self, name: &str) -> Result<I, Stop> {
        let (bytes, known) = (name.as_bytes(), self.len());
        let id = self.all.intern(bytes)?;
        if self.pattern.is_none()
            && id.index() == known
            && let Some(last) = bytes.iter().rposition(u8::is_ascii_digit)
        {
            let first =
                last - bytes[..last].iter().rev().take_while(|b| b.is_ascii_digit()).count();
            self.pattern = Some([bytes[..first].into(), bytes[last + 1..].into()]);
        }
        if let Some(number) = self.number(name).filter(|number| number / SPARSENESS <= known + 64) {
            self.by_number.resize(self.by_number.len().max(number + 1), None);
            self.by_number[number] = Some(id);
        }
        Ok(id)
    }

    /// The name of `id`.
    pub fn name(&self, id: I) -> &str {
        std::str::from_utf8(&self.all[id]).expect("only text is interned")
    }

    /// The number of ids issued.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether no id was issued.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The names, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        I::range(self.len()).map(|id| self.name(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Interner, StateId};

    #[test]
    fn names_that_look_alike_get_the_ids_that_plain_hashing_gives() {
        let numbers =
            ["7", "07", "0", "00", "", "70", "7_7", "5000", "999999999", "4294967303", "é7"];
        let spelt = |(before, after)| numbers.map(|number| format!("{before}{number}{after}"));
        let all = [("q", ""), ("", ""), ("[", "]"), ("q7", ""), ("q", "]")].map(spelt).concat();
        for first in 0..all.len() {
            let (mut names, mut plain) = (Names::<StateId>::default(), Interner::default());
            for name in all.iter().cycle().skip(first).take(2 * all.len()) {
                assert_eq!(names.get(name), plain.get(&name));
                assert_eq!(names.intern(name), plain.intern(name));
            }
        }
    }
}
