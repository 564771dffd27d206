//! Disjunctions of obligations, kept minimal letter by letter.
//!
//! A term is a label and a set of obligations, as bits. Whoever makes the sets closes them under
//! implication, so that one term asks less than another exactly when it is a subset. A minimal
//! disjunction is then canonical: each letter has just its least sets.

use omega_automaton::{Label, Labels};
use omega_core::{Budget, Stop, set};

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    /// The words of a set. At least one.
    width: usize,
    sets: Vec<u64>,
    labels: Vec<Label>,
}

impl Terms {
    /// The empty disjunction, for sets of `width` words.
    pub fn none(width: usize) -> Self {
        Self { width: width.max(1), sets: Vec::new(), labels: Vec::new() }
    }

    /// The letters of `label`, with no obligation.
    pub fn guard(width: usize, label: Label) -> Self {
        let mut terms = Self::none(width);
        if label != Label::FALSE {
            terms.push(label);
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Adds a term, and gives its empty set to fill.
    pub fn push(&mut self, label: Label) -> &mut [u64] {
        let start = self.sets.len();
        self.labels.push(label);
        self.sets.resize(start + self.width, 0);
        &mut self.sets[start..]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Label, &[u64])> + Clone {
        self.labels.iter().copied().zip(self.sets.chunks_exact(self.width))
    }

    /// Adds the terms of `other`, and leaves minimising to the caller.
    pub fn append(&mut self, other: &Self) {
        self.sets.extend_from_slice(&other.sets);
        self.labels.extend_from_slice(&other.labels);
    }

    /// The minimal conjunction.
    pub fn and(&self, other: &Self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let mut both = Self::none(self.width);
        for (label, set) in self.iter() {
            budget.spend(other.len() * (12 + self.width))?;
            for (other_label, other_set) in other.iter() {
                let label = labels.charging(budget, |labels| labels.and(label, other_label))?;
                if label != Label::FALSE {
                    both.labels.push(label);
                    both.sets.extend(set.iter().zip(other_set).map(|(one, other)| one | other));
                }
            }
        }
        both.minimal(labels, budget)
    }

    /// Joins the terms with equal sets, and takes from each the letters on which a subset serves.
    pub fn minimal(self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        if self.len() < 2 {
            return Ok(self);
        }
        budget.spend(self.len() * (24 + self.width))?;
        let mut sorted: Vec<_> =
            self.iter().map(|(label, set)| (set::count(set), set, label)).collect();
        sorted.sort_unstable();
        let is_deterministic = labels.are_disjoint(self.labels.iter().copied())?;
        let (mut minimal, mut smaller) = (Self::none(self.width), 0);
        for level in sorted.chunk_by(|a, b| a.0 == b.0) {
            for same in level.chunk_by(|a, b| a.1 == b.1) {
                let (set, mut label) = (same[0].1, labels.union(same.iter().map(|term| term.2))?);
                if !is_deterministic {
                    budget.spend(smaller)?;
                    let subsets =
                        minimal.iter().take(smaller).filter(|term| set::is_subset(term.1, set));
                    let covered = labels.union(subsets.map(|term| term.0))?;
                    label = labels.minus(label, covered)?;
                }
                if label != Label::FALSE {
                    minimal.push(label).copy_from_slice(set);
                }
            }
            smaller = minimal.len();
        }
        Ok(minimal)
    }
}

/// A preorder of implication between obligations, to close sets with and to undo that.
#[derive(Clone, Debug)]
pub(crate) struct Implications(Option<Tables>);

#[derive(Clone, Debug)]
struct Tables {
    implied: set::BitMatrix,
    /// The same without the obligation itself. Of two equivalent ones, the first implies the second.
    strictly: set::BitMatrix,
}

impl Implications {
    /// Each obligation implies only itself.
    pub const EQUALITY: Self = Self(None);

    pub fn new(
        count: usize,
        implies: impl Fn(usize, usize) -> bool,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        budget.reserve(count.saturating_mul(count) / 4)?;
        let [mut implied, mut strictly] = [(); 2].map(|()| set::BitMatrix::new(count, count));
        for strong in 0..count {
            budget.spend(count)?;
            implied.insert(strong, strong);
            for weak in (0..count).filter(|&weak| implies(strong, weak)) {
                implied.insert(strong, weak);
                if strong < weak || !implies(weak, strong) {
                    strictly.insert(strong, weak);
                }
            }
        }
        Ok(Self(Some(Tables { implied, strictly })))
    }

    /// Adds `obligation` to `set`, with all that it implies.
    #[inline]
    pub fn insert(&self, set: &mut [u64], obligation: usize) {
        match &self.0 {
            Some(tables) => set::include(set, tables.implied.row(obligation)),
            None => set::insert(set, obligation),
        }
    }

    /// The fewest members of the closed `set` that imply all of it, in ascending order.
    pub fn generators(&self, set: &[u64]) -> Vec<usize> {
        let Some(Tables { strictly, .. }) = &self.0 else { return set::members(set).collect() };
        let mut implied = vec![0; set.len()];
        set::members(set).for_each(|member| set::include(&mut implied, strictly.row(member)));
        set::members(set).filter(|&member| !set::contains(&implied, member)).collect()
    }
}
