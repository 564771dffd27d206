//! The names in a file, and their ids.

use crate::batch::prefetch;
use crate::{Id, IdTable, Stop};

/// Gives ids to names, in the order of their first appearance.
///
/// Most of reading a file is spent here, and most files number their names: `q17`, `[17]`. Those
/// that are spelt like the first such name are found by their number, with no hashing.
#[derive(Clone, Debug)]
pub struct Names<I> {
    /// Name `i` is `text[bounds[i]..bounds[i + 1]]`.
    text: String,
    bounds: Vec<u32>,
    hashed: IdTable<I>,
    /// What stands before and after the number.
    pattern: Option<[Box<[u8]>; 2]>,
    /// An id plus one, or zero.
    by_number: Vec<u32>,
    /// How much of the text [`look_ahead`](Self::look_ahead) has not seen.
    unseen: usize,
}

impl<I> Default for Names<I> {
    fn default() -> Self {
        let (text, hashed, pattern, by_number) = Default::default();
        Self { text, bounds: vec![0], hashed, pattern, by_number, unseen: usize::MAX }
    }
}

/// A number gets a place in the table if it is at most this many times the count of the names.
const SPARSENESS: usize = 16;

/// A table with fewer numbers fits the cache.
const MANY_NUMBERS: usize = 1 << 17;
/// The bytes that hold about as many names as can be fetched at once.
const AHEAD: usize = 256;

impl<I: Id> Names<I> {
    /// One id for each of `names`, of which the repeated ones get a number.
    #[doc(hidden)]
    pub fn distinct(names: impl Iterator<Item = impl AsRef<str>>) -> Result<Self, Stop> {
        let mut distinct = Self::default();
        for name in names {
            let fresh = distinct.len();
            if distinct.intern(name.as_ref())?.index() != fresh {
                distinct.intern(&distinct.unused(name.as_ref()))?;
            }
        }
        Ok(distinct)
    }

    /// `stem`, or a variant of it that is no name yet.
    #[doc(hidden)]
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

    /// Starts to fetch what lookups of the next numbers in `rest` will need. A reader calls it on
    /// each line, with the text from there on. It changes no result.
    #[inline]
    #[doc(hidden)]
    pub fn look_ahead(&mut self, rest: &str) {
        if self.by_number.len() < MANY_NUMBERS || rest.len() >= self.unseen.saturating_add(AHEAD) {
            return;
        }
        let from = rest.len().saturating_sub(self.unseen);
        let (mut number, mut end) = (0_usize, from);
        for &byte in &rest.as_bytes()[from..] {
            end += 1;
            if byte.is_ascii_digit() {
                number = number.wrapping_mul(10).wrapping_add(usize::from(byte - b'0'));
            } else if number != 0 {
                prefetch(&self.by_number, std::mem::take(&mut number));
            } else if end > from + AHEAD {
                break;
            }
        }
        self.unseen = rest.len() - end;
    }

    #[inline]
    fn numbered(&self, number: Option<usize>) -> Option<I> {
        self.by_number.get(number?)?.checked_sub(1).map(I::from_raw)
    }

    fn get_by_hashing(&self, name: &str) -> Option<I> {
        self.hashed.get(self.hashed.key(name), |id| self.name(id) == name)
    }

    /// The id of `name`, if it has one.
    #[inline]
    pub fn get(&self, name: &str) -> Option<I> {
        self.numbered(self.number(name)).or_else(|| self.get_by_hashing(name))
    }

    /// The id of `name`, which is new if the name is.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<I, Stop> {
        let number = self.number(name);
        self.numbered(number).map_or_else(|| self.intern_slowly(name, number), Ok)
    }

    fn intern_slowly(&mut self, name: &str, number: Option<usize>) -> Result<I, Stop> {
        let number = number.filter(|number| number / SPARSENESS <= self.len() + 64);
        let id = match self.get_by_hashing(name) {
            Some(known) => known,
            None if number.is_some() => self.push(name)?,
            None => {
                let fresh = self.push(name)?;
                self.hashed.intern(self.hashed.key(name), |_| false, fresh.index())?
            }
        };
        if let Some(number) = number {
            self.by_number.resize(self.by_number.len().max(number + 1), 0);
            self.by_number[number] = id.raw() + 1;
        }
        Ok(id)
    }

    fn push(&mut self, name: &str) -> Result<I, Stop> {
        let (id, bytes) = (I::new(self.len())?, name.as_bytes());
        let too_long = Stop::Capacity { of: "bytes of names", limit: u32::MAX.into() };
        self.bounds.push(u32::try_from(self.text.len() + name.len()).or(Err(too_long))?);
        self.text.push_str(name);
        if self.pattern.is_none()
            && let Some(last) = bytes.iter().rposition(u8::is_ascii_digit)
        {
            let first =
                last - bytes[..last].iter().rev().take_while(|b| b.is_ascii_digit()).count();
            self.pattern = Some([bytes[..first].into(), bytes[last + 1..].into()]);
        }
        Ok(id)
    }

    /// Whether `name` is other names with the punctuation of a list, as `p,` or `{p,q}` may be.
    #[doc(hidden)]
    pub fn is_list(&self, name: &str) -> bool {
        let mut items =
            name.split(crate::syntax::LIST_PUNCTUATION).filter(|item| !item.is_empty()).peekable();
        items.peek().is_some() && items.all(|item| item != name && self.get(item).is_some())
    }

    /// The name of `id`.
    #[inline]
    pub fn name(&self, id: I) -> &str {
        &self.text[self.bounds[id.index()] as usize..self.bounds[id.index() + 1] as usize]
    }

    /// The number of ids issued.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether no id was issued.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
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
