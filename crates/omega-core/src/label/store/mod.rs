//! The store of labels: each Boolean function once, so that equal labels have equal ids.
//!
//! A function of the first eight propositions is a truth table, and an operation on it is a few
//! word instructions. Later propositions are decided above the tables, the last one first, as in an
//! ordered binary decision diagram. A general BDD manager would cost more to start than most
//! automata cost to complement; this store starts empty, and is cloned for each thread.
//!
//! Operations recurse once for each proposition, through `Proposition::descend`.

mod apply;

use crate::stack::deeper;
use crate::{Budget, Id, Interner, Stop, define_id};

use super::TruthTable;
use super::decisions::Decisions;
use apply::Operator;

/// The most atomic propositions that an automaton may have.
pub const MAX_PROPOSITIONS: usize = 4096;

/// The most tables, and the most decisions, in one store. An operation that would take exponential
/// space ends here.
const MAX_ENTRIES: usize = 1 << 23;

/// A union takes this many labels one at a time, before it starts to sort them.
const FEW_LABELS: usize = 4;

define_id!(
    /// An atomic proposition, by its position in the alphabet.
    pub Proposition, "propositions"
);
define_id!(Entry, "labels");

impl Proposition {
    /// Runs the part of a recursion over labels that lies below this proposition, with stack to spare.
    #[inline]
    #[doc(hidden)]
    pub fn descend<T>(self, below: impl FnOnce() -> T) -> T {
        /// So many levels fit the room that any caller has.
        const SHALLOW: usize = 64;
        if self.index() < SHALLOW { below() } else { deeper(below) }
    }
}

/// A set of letters. It has a meaning only in the [`Labels`] that issued it, and in later clones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);

impl Label {
    /// No letter.
    pub const FALSE: Self = Self(0);
    /// Every letter.
    pub const TRUE: Self = Self(2);

    /// A number below [`Labels::index_bound`], for tables with an entry for each label.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Its position among the decisions, unless it is a table.
    #[inline]
    pub(super) fn decision(self) -> Option<usize> {
        (self.0 & 1 != 0).then_some(self.index() >> 1)
    }
}

/// The top of a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// It depends on the first eight propositions only.
    Table(TruthTable),
    /// The last proposition that it depends on, and what remains if that is false and if it is true.
    Decision(Proposition, Label, Label),
}

/// Issues labels, and computes with them.
///
/// ```
/// use omega_core::label::{Label, Labels, Proposition};
/// use omega_core::Id;
///
/// let mut labels = Labels::default();
/// let p = labels.literal(Proposition::at(29), true)?;
/// let not_p = labels.not(p)?;
/// assert_eq!(labels.or(p, not_p)?, Label::TRUE);
/// # Ok::<(), omega_core::Stop>(())
/// ```
#[derive(Clone, Debug)]
pub struct Labels {
    tables: Interner<Entry, TruthTable>,
    decisions: Decisions,
    /// Recent results on decisions, by hash. A collision overwrites.
    cache: Vec<Option<(Operator, Label, Label, Label)>>,
    misses: usize,
    capacity: usize,
}

impl Default for Labels {
    fn default() -> Self {
        let mut tables = Interner::default();
        for constant in [TruthTable::FALSE, TruthTable::TRUE] {
            tables.intern(constant).expect("two entries fit");
        }
        let (decisions, cache) = Default::default();
        Self { tables, decisions, cache, misses: 0, capacity: MAX_ENTRIES }
    }
}

impl Labels {
    /// A number above the [`index`](Label::index) of every label issued so far.
    pub fn index_bound(&self) -> usize {
        2 * self.tables.len().max(self.decisions.len())
    }

    /// Issues no label from now on whose [`index`](Label::index) is `bound` or more, so that an
    /// operation that explodes stops early. No store goes past 2²⁴.
    #[inline]
    #[doc(hidden)]
    pub fn set_index_limit(&mut self, bound: usize) {
        self.capacity = (bound / 2).min(MAX_ENTRIES);
    }

    /// The steps that operations on decisions have taken so far, for [`Budget::spend`].
    #[inline]
    pub fn work(&self) -> usize {
        self.misses.saturating_mul(16)
    }

    /// Runs some operations, and spends their [`work`](Self::work).
    #[inline]
    pub fn charging<T>(
        &mut self,
        budget: &Budget,
        operations: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let before = self.work();
        let result = operations(self)?;
        budget.spend(self.work() - before).map(|()| result)
    }

    /// The top of `label`.
    #[inline]
    pub fn shape(&self, label: Label) -> Shape {
        let Some(entry) = label.decision() else {
            return Shape::Table(self.tables[Entry::from_raw(label.0 >> 1)]);
        };
        let (proposition, low, high) = self.decisions.get(entry);
        Shape::Decision(proposition, low, high)
    }

    /// The label of a truth table.
    #[inline]
    pub fn table(&mut self, table: TruthTable) -> Result<Label, Stop> {
        let entry = self.tables.intern(table)?;
        self.issue(entry.index(), false)
    }

    /// `high` where `proposition` holds, and `low` elsewhere. The proposition must come after the
    /// first eight, and after all that the two labels depend on.
    #[inline]
    pub fn decision(
        &mut self,
        proposition: Proposition,
        low: Label,
        high: Label,
    ) -> Result<Label, Stop> {
        if low == high {
            return Ok(low);
        }
        let entry = self.decisions.intern((proposition, low, high))?;
        self.issue(entry, true)
    }

    /// The letters in which `proposition` has `value`.
    pub fn literal(&mut self, proposition: Proposition, value: bool) -> Result<Label, Stop> {
        self.cube(&mut [(proposition, value)])
    }

    /// The conjunction of `literals`, which it may reorder.
    pub fn cube(&mut self, literals: &mut [(Proposition, bool)]) -> Result<Label, Stop> {
        if !literals.is_sorted() {
            literals.sort_unstable();
        }
        if literals.last().is_some_and(|(last, _)| last.index() >= MAX_PROPOSITIONS) {
            return Err(Stop::Capacity { of: Proposition::COUNTS, limit: MAX_PROPOSITIONS as u64 });
        }
        let (early, late) = literals
            .split_at(literals.partition_point(|(p, _)| p.index() < TruthTable::PROPOSITIONS));
        let table = early
            .iter()
            .fold(TruthTable::TRUE, |all, &(p, value)| all & TruthTable::literal(p, value));
        let mut label = self.table(table)?;
        for same in late.chunk_by(|a, b| a.0 == b.0) {
            label = match (same[0], same[same.len() - 1].1) {
                ((proposition, true), _) => self.decision(proposition, Label::FALSE, label)?,
                ((proposition, false), false) => self.decision(proposition, label, Label::FALSE)?,
                _ => Label::FALSE,
            };
        }
        Ok(label)
    }

    /// The letters in both labels.
    #[inline]
    pub fn and(&mut self, one: Label, other: Label) -> Result<Label, Stop> {
        self.apply(Operator::And, one, other)
    }

    /// The letters in either label.
    #[inline]
    pub fn or(&mut self, one: Label, other: Label) -> Result<Label, Stop> {
        self.apply(Operator::Or, one, other)
    }

    /// The letters of `one` that are not in `other`.
    #[inline]
    pub fn minus(&mut self, one: Label, other: Label) -> Result<Label, Stop> {
        self.apply(Operator::Minus, one, other)
    }

    /// The letters that are not in `label`.
    pub fn not(&mut self, label: Label) -> Result<Label, Stop> {
        self.minus(Label::TRUE, label)
    }

    /// The letters in any of `labels`. Tables are joined without storing the steps between.
    #[inline]
    pub fn union(&mut self, labels: impl IntoIterator<Item = Label>) -> Result<Label, Stop> {
        let mut labels = labels.into_iter().peekable();
        let first = labels.next().unwrap_or(Label::FALSE);
        if labels.peek().is_none() {
            return Ok(first);
        }
        let (mut tables, mut decisions) = (TruthTable::FALSE, Label::FALSE);
        let mut sides = [Vec::new(), Vec::new()];
        let (mut shared_top, mut count) = (None, 0);
        for label in std::iter::once(first).chain(labels) {
            count += 1;
            match self.shape(label) {
                Shape::Table(table) => tables = tables | table,
                // Many single letters, such as symbols, are joined from the tables up.
                Shape::Decision(top, low, high)
                    if count > FEW_LABELS
                        && (low == Label::FALSE || high == Label::FALSE)
                        && *shared_top.get_or_insert(top) == top =>
                {
                    sides[usize::from(low == Label::FALSE)].push(low.max(high));
                }
                Shape::Decision(..) => decisions = self.or(decisions, label)?,
            }
        }
        if let (Some(top), [lows, highs]) = (shared_top, sides) {
            let low = top.descend(|| self.union(lows))?;
            let high = top.descend(|| self.union(highs))?;
            let letters = self.decision(top, low, high)?;
            decisions = self.or(decisions, letters)?;
        }
        let tables = self.table(tables)?;
        self.or(tables, decisions)
    }

    /// Whether the labels share a letter.
    #[inline]
    pub fn intersects(&mut self, one: Label, other: Label) -> Result<bool, Stop> {
        match (self.shape(one), self.shape(other)) {
            (Shape::Table(one), Shape::Table(other)) => Ok(one & other != TruthTable::FALSE),
            _ => Ok(self.apply(Operator::Meets, one, other)? == Label::TRUE),
        }
    }

    /// Whether no two of `labels` share a letter.
    pub fn are_disjoint(&mut self, labels: impl IntoIterator<Item = Label>) -> Result<bool, Stop> {
        let (mut tables, mut decisions) = (TruthTable::FALSE, Label::FALSE);
        for label in labels {
            match self.shape(label) {
                Shape::Table(table) if table & tables == TruthTable::FALSE => {
                    tables = tables | table
                }
                Shape::Decision(..) if !self.intersects(label, decisions)? => {
                    decisions = self.or(decisions, label)?
                }
                _ => return Ok(false),
            }
        }
        if decisions == Label::FALSE {
            return Ok(true);
        }
        let tables = self.table(tables)?;
        Ok(!self.intersects(tables, decisions)?)
    }

    /// Whether every letter of `one` is in `other`.
    #[inline]
    pub fn implies(&mut self, one: Label, other: Label) -> Result<bool, Stop> {
        match (self.shape(one), self.shape(other)) {
            (Shape::Table(one), Shape::Table(other)) => Ok(one & !other == TruthTable::FALSE),
            _ => Ok(self.apply(Operator::Exceeds, one, other)? == Label::FALSE),
        }
    }

    /// Whether `label` has the letter in which each proposition is as `letter` says.
    pub fn contains(&self, mut label: Label, letter: impl Fn(Proposition) -> bool) -> bool {
        loop {
            match self.shape(label) {
                Shape::Decision(proposition, low, high) => {
                    label = if letter(proposition) { high } else { low }
                }
                Shape::Table(table) => {
                    let holding =
                        Proposition::range(TruthTable::PROPOSITIONS).filter(|&p| letter(p));
                    return table.contains(holding.map(|p| 1 << p.index()).sum());
                }
            }
        }
    }

    /// The propositions that hold in the least letter of `label`, in ascending order.
    pub fn least_letter(&self, mut label: Label) -> Option<Vec<Proposition>> {
        let mut holding = Vec::new();
        loop {
            match self.shape(label) {
                Shape::Decision(proposition, Label::FALSE, high) => {
                    holding.push(proposition);
                    label = high;
                }
                Shape::Decision(_, low, _) => label = low,
                Shape::Table(table) => {
                    holding.extend(
                        crate::set::ones(table.letters().next()? as u64).map(Proposition::at),
                    );
                    holding.sort_unstable();
                    return Some(holding);
                }
            }
        }
    }

    /// The last proposition after the first eight that `label` depends on.
    #[inline]
    pub fn top(&self, label: Label) -> Option<Proposition> {
        label.decision().map(|entry| self.decisions.get(entry).0)
    }

    /// `label` with `proposition`, which is not below its [`top`](Self::top), false and true.
    #[inline]
    pub fn cofactors(&self, label: Label, proposition: Proposition) -> (Label, Label) {
        match self.shape(label) {
            Shape::Decision(top, low, high) if top == proposition => (low, high),
            _ => (label, label),
        }
    }

    /// The lowest bit tells decisions from tables, and the others count within the kind.
    #[inline]
    fn issue(&self, entry: usize, is_decision: bool) -> Result<Label, Stop> {
        if entry >= self.capacity {
            return Err(Stop::Capacity { of: "label nodes", limit: self.capacity as u64 });
        }
        Ok(Label((entry as u32) << 1 | u32::from(is_decision)))
    }
}
