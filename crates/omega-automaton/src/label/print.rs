//! Labels as irredundant sums of products, for printing.
//!
//! Source: Minato, "Fast generation of prime-irredundant covers from binary decision diagrams",
//! 1993, after Morreale. A cover is a shared graph that knows its length, so one that would explode
//! is given up before any of it is spelled out.

use std::ops::{BitAnd, BitOr, Not};

use omega_core::hash::{HashMap, HashSet};
use omega_core::label::{WITHIN_WORD, word_cofactors};
use omega_core::{Budget, Id, Stop};
use smallvec::SmallVec;

use super::{Copies, Label, Labels, Proposition, Shape, TruthTable};

/// A cover may have this many literals, which is enough for any truth table, …
const BASE_LITERALS: u64 = 2048;
/// … and this many more for each node of its label.
const LITERALS_PER_NODE: u64 = 32;
/// Past this many entries, what was remembered for earlier labels is dropped.
const REMEMBERED: usize = 1 << 14;

/// A sum of products. It is valid until the next call of [`Covers::cover`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cover(u32);

impl Cover {
    const FALSE: Self = Self(0);
    const TRUE: Self = Self(1);
}

#[derive(Clone, Copy)]
struct Node {
    proposition: Proposition,
    /// The products with the proposition false, with it true, and without it.
    parts: [Cover; 3],
    products: u64,
    literals: u64,
}

/// Finds covers for the labels of one store, which it leaves unchanged.
pub(crate) struct Covers<'a> {
    labels: &'a Labels,
    budget: &'a Budget,
    nodes: Vec<Node>,
    /// Holds the functions that arise on the way.
    scratch: Labels,
    copies: Copies,
    known: HashMap<(Label, Label), (Cover, Label)>,
    path: Vec<(Proposition, bool)>,
}

impl<'a> Covers<'a> {
    pub(crate) fn new(labels: &'a Labels, budget: &'a Budget) -> Self {
        let constant = |products| Node {
            proposition: Proposition::default(),
            parts: [Cover::FALSE; 3],
            products,
            literals: 0,
        };
        let (scratch, copies, known, path) = Default::default();
        Self { labels, budget, nodes: vec![constant(0), constant(1)], scratch, copies, known, path }
    }

    /// A cover of `label` by prime implicants, none of which can go, unless it would be far longer
    /// than the label's diagram. A truth table always has one.
    pub(crate) fn cover(&mut self, label: Label) -> Result<Option<Cover>, Stop> {
        if self.nodes.len().max(self.scratch.index_bound()) > REMEMBERED {
            self.nodes.truncate(2);
            self.scratch = Labels::default();
            self.copies.clear();
            self.known.clear();
        }
        // The literals that all products share need no search. Often they are the whole label.
        let (mut shared, mut rest) = (SmallVec::<[_; 32]>::new(), label);
        let cover = loop {
            match self.labels.shape(rest) {
                Shape::Decision(top, Label::FALSE, high) => {
                    shared.push((top, true));
                    rest = high;
                }
                Shape::Decision(top, low, Label::FALSE) => {
                    shared.push((top, false));
                    rest = low;
                }
                Shape::Decision(..) => break self.search(rest)?,
                Shape::Table(table) => {
                    break Some(self.between_tables(table, table, TruthTable::PROPOSITIONS).0);
                }
            }
        };
        let Some(mut cover) = cover else { return Ok(None) };
        for (top, value) in shared.into_iter().rev() {
            let mut parts = [Cover::FALSE; 3];
            parts[usize::from(value)] = cover;
            cover = self.node(top, parts);
        }
        self.budget.spend(8 + self.nodes[cover.0 as usize].literals as usize)?;
        Ok(Some(cover))
    }

    fn search(&mut self, label: Label) -> Result<Option<Cover>, Stop> {
        let copy = self.copies.copy(label, self.labels, &mut self.scratch)?;
        let mut found = self.between(copy, copy, BASE_LITERALS);
        if let Ok(None) = found {
            let limit = BASE_LITERALS + LITERALS_PER_NODE * self.diagram_size(label) as u64;
            found = self.between(copy, copy, limit);
        }
        match found {
            Err(Stop::Capacity { .. }) => Ok(None),
            found => Ok(found?.map(|(cover, _)| cover)),
        }
    }

    /// Passes each product of `cover` to `visit`, with the last proposition first.
    pub(crate) fn products(
        &mut self,
        cover: Cover,
        visit: &mut impl FnMut(&[(Proposition, bool)]),
    ) {
        if cover == Cover::TRUE {
            return visit(&self.path);
        }
        let Node { proposition, parts: [low, high, rest], .. } = self.nodes[cover.0 as usize];
        if rest != Cover::FALSE {
            proposition.descend(|| self.products(rest, visit));
        }
        for (part, value) in [(low, false), (high, true)] {
            if part != Cover::FALSE {
                self.path.push((proposition, value));
                proposition.descend(|| self.products(part, visit));
                self.path.pop();
            }
        }
    }

    fn diagram_size(&self, label: Label) -> usize {
        let (mut seen, mut stack) = (HashSet::default(), vec![label]);
        while let Some(label) = stack.pop() {
            if let (true, Shape::Decision(_, low, high)) =
                (seen.insert(label), self.labels.shape(label))
            {
                stack.extend([low, high]);
            }
        }
        seen.len()
    }

    /// A cover, with its function, that has all of `lower` and lies within `upper`, unless it has
    /// more than `limit` literals.
    fn between(
        &mut self,
        lower: Label,
        upper: Label,
        limit: u64,
    ) -> Result<Option<(Cover, Label)>, Stop> {
        if lower == Label::FALSE {
            return Ok(Some((Cover::FALSE, Label::FALSE)));
        }
        if upper == Label::TRUE {
            return Ok(Some((Cover::TRUE, Label::TRUE)));
        }
        let found = if let Some(&known) = self.known.get(&(lower, upper)) {
            known
        } else {
            self.budget.spend(64)?;
            let found = match self.scratch.top(lower).max(self.scratch.top(upper)) {
                Some(top) => top.descend(|| self.split(top, lower, upper, limit))?,
                None => Some(self.between_leaves(lower, upper)?),
            };
            let Some(found) = found else { return Ok(None) };
            self.known.insert((lower, upper), found);
            found
        };
        Ok((self.nodes[found.0.0 as usize].literals <= limit).then_some(found))
    }

    fn split(
        &mut self,
        top: Proposition,
        lower: Label,
        upper: Label,
        limit: u64,
    ) -> Result<Option<(Cover, Label)>, Stop> {
        let (lower_0, lower_1) = self.scratch.cofactors(lower, top);
        let (upper_0, upper_1) = self.scratch.cofactors(upper, top);
        let only_0 = self.scratch.minus(lower_0, upper_1)?;
        let Some((low, has_0)) = self.between(only_0, upper_0, limit)? else { return Ok(None) };
        let only_1 = self.scratch.minus(lower_1, upper_0)?;
        let Some((high, has_1)) = self.between(only_1, upper_1, limit)? else { return Ok(None) };
        let left = (self.scratch.minus(lower_0, has_0)?, self.scratch.minus(lower_1, has_1)?);
        let left = self.scratch.or(left.0, left.1)?;
        let both = if left == Label::FALSE { left } else { self.scratch.and(upper_0, upper_1)? };
        let Some((rest, has)) = self.between(left, both, limit)? else { return Ok(None) };
        let function = if lower == upper {
            lower
        } else {
            let (has_0, has_1) = (self.scratch.or(has_0, has)?, self.scratch.or(has_1, has)?);
            self.scratch.decision(top, has_0, has_1)?
        };
        Ok(Some((self.node(top, [low, high, rest]), function)))
    }

    /// Out of line, to keep the tables off the frames of the deep recursion.
    #[inline(never)]
    fn between_leaves(&mut self, lower: Label, upper: Label) -> Result<(Cover, Label), Stop> {
        let (Shape::Table(lower), Shape::Table(upper)) =
            (self.scratch.shape(lower), self.scratch.shape(upper))
        else {
            unreachable!("a label with no top is a table")
        };
        let (cover, table) = self.between_tables(lower, upper, TruthTable::PROPOSITIONS);
        Ok((cover, self.scratch.table(table)?))
    }

    /// [`between`](Self::between) for tables that depend on the first `count` propositions only.
    #[inline(always)]
    fn between_tables<T: Table>(&mut self, lower: T, upper: T, count: usize) -> (Cover, T) {
        if lower == T::spread(0) {
            (Cover::FALSE, lower)
        } else if upper == T::spread(!0) {
            (Cover::TRUE, upper)
        } else if count <= WITHIN_WORD.len() {
            let (cover, word) = self.split_tables(lower.word(), upper.word(), count - 1);
            (cover, T::spread(word))
        } else {
            self.split_tables(lower, upper, count - 1)
        }
    }

    fn split_tables<T: Table>(&mut self, lower: T, upper: T, last: usize) -> (Cover, T) {
        let top = Proposition::at(last);
        let ((lower_0, lower_1), (upper_0, upper_1)) = (lower.halves(top), upper.halves(top));
        let (low, has_0) = self.between_tables(lower_0 & !upper_1, upper_0, last);
        let (high, has_1) = self.between_tables(lower_1 & !upper_0, upper_1, last);
        let left = lower_0 & !has_0 | lower_1 & !has_1;
        let (rest, has) = self.between_tables(left, upper_0 & upper_1, last);
        let holds = T::holding(top);
        (self.node(top, [low, high, rest]), has_0 & !holds | has_1 & holds | has)
    }

    #[inline]
    fn node(&mut self, proposition: Proposition, parts: [Cover; 3]) -> Cover {
        if let [Cover::FALSE, Cover::FALSE, rest] = parts {
            return rest;
        }
        let part = |position: usize| &self.nodes[parts[position].0 as usize];
        let (low, high, rest) = (part(0), part(1), part(2));
        let with_top = low.products + high.products;
        let literals = with_top + low.literals + high.literals + rest.literals;
        self.nodes.push(Node { proposition, parts, products: with_top + rest.products, literals });
        Cover(self.nodes.len() as u32 - 1)
    }
}

/// A truth table. Most steps are on six propositions or fewer, where one word is the whole table.
trait Table: Copy + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn spread(word: u64) -> Self;
    fn word(self) -> u64;
    fn holding(proposition: Proposition) -> Self;
    fn halves(self, proposition: Proposition) -> (Self, Self);
}

impl Table for TruthTable {
    fn spread(word: u64) -> Self {
        Self([word; 4])
    }

    fn word(self) -> u64 {
        self.0[0]
    }

    fn holding(proposition: Proposition) -> Self {
        Self::literal(proposition, true)
    }

    fn halves(self, proposition: Proposition) -> (Self, Self) {
        self.cofactors(proposition)
    }
}

impl Table for u64 {
    fn spread(word: u64) -> Self {
        word
    }

    fn word(self) -> u64 {
        self
    }

    fn holding(proposition: Proposition) -> Self {
        WITHIN_WORD[proposition.index()]
    }

    fn halves(self, proposition: Proposition) -> (Self, Self) {
        word_cofactors(self, proposition.index())
    }
}
