//! Semilinear sets, which drop and merge parts as they grow.

use std::fmt::{self, Display};

use omega_core::hash::HashSet;
use omega_core::{Budget, Stop};

use crate::Alphabet;

/// A base plus any sum of periods. Each vector has a count for each symbol of the alphabet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Linear {
    /// The least member.
    pub base: Vec<u64>,
    /// What can be added, each any number of times.
    pub periods: Vec<Vec<u64>>,
}

/// A union of [`Linear`] sets.
#[derive(Clone, Debug, Default)]
pub struct Semilinear(Vec<Linear>);

/// The remainders after which a test that only serves to simplify says no.
const PATIENCE: usize = 200;

fn minus(vector: &[u64], part: &[u64]) -> Option<Vec<u64>> {
    let fits = vector.iter().zip(part).all(|(whole, part)| part <= whole);
    fits.then(|| vector.iter().zip(part).map(|(whole, part)| whole - part).collect())
}

/// Whether `vector` is found to be a sum of `periods`, among so many remainders.
fn is_sum(
    vector: &[u64],
    periods: &[Vec<u64>],
    patience: usize,
    budget: &Budget,
) -> Result<bool, Stop> {
    budget.spend(4 + periods.len() * vector.len() / 2)?;
    let fits = |period: &&Vec<u64>| period.iter().zip(vector).all(|(part, whole)| part <= whole);
    let is_covered =
        |at: usize| vector[at] == 0 || periods.iter().filter(fits).any(|period| period[at] > 0);
    if periods.iter().any(|period| period == vector) {
        return Ok(true);
    } else if !(0..vector.len()).all(is_covered) {
        return Ok(false);
    }
    let (mut pending, mut seen) = (vec![vector.to_vec()], HashSet::default());
    while let Some(rest) = pending.pop().filter(|_| seen.len() < patience) {
        // Some period must reduce the first count that is left.
        let Some(first) = rest.iter().position(|&count| count > 0) else { return Ok(true) };
        budget.spend((8 + vector.len()) * (1 + periods.len()))?;
        let next = periods
            .iter()
            .filter(|period| period[first] > 0)
            .filter_map(|period| minus(&rest, period));
        pending.extend(next.filter(|next| seen.insert(next.clone())));
    }
    Ok(false)
}

impl Linear {
    fn holds(&self, vector: &[u64], patience: usize, budget: &Budget) -> Result<bool, Stop> {
        budget.spend(2 + vector.len() / 2)?;
        minus(vector, &self.base)
            .map_or(Ok(false), |rest| is_sum(&rest, &self.periods, patience, budget))
    }

    fn spans(&self, periods: &[Vec<u64>], budget: &Budget) -> Result<bool, Stop> {
        for period in periods {
            if !is_sum(period, &self.periods, PATIENCE, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn covers(&self, other: &Self, budget: &Budget) -> Result<bool, Stop> {
        Ok(self.holds(&other.base, PATIENCE, budget)? && self.spans(&other.periods, budget)?)
    }

    /// The period that this set may gain because `upper` has all that it would add.
    fn step_to(&self, upper: &Self, budget: &Budget) -> Result<Option<Vec<u64>>, Stop> {
        let Some(step) = minus(&upper.base, &self.base) else { return Ok(None) };
        let is_gain = is_sum(&step, &upper.periods, PATIENCE, budget)?
            && upper.spans(&self.periods, budget)?
            && !is_sum(&step, &self.periods, PATIENCE, budget)?;
        Ok(is_gain.then_some(step))
    }

    /// With further periods, and without those that are sums of others.
    fn with(mut self, more: &[Vec<u64>], budget: &Budget) -> Result<Self, Stop> {
        if more.iter().all(|period| self.periods.contains(period)) {
            return Ok(self);
        }
        let mut all = std::mem::take(&mut self.periods);
        all.extend_from_slice(more);
        // The parts of a sum come before it.
        all.sort_unstable();
        for period in all {
            if !is_sum(&period, &self.periods, PATIENCE, budget)? {
                self.periods.push(period);
            }
        }
        Ok(self)
    }
}

impl Semilinear {
    /// The linear sets.
    pub fn parts(&self) -> &[Linear] {
        &self.0
    }

    /// Whether some word has these counts, in the order of the alphabet.
    pub fn contains(&self, counts: &[u64], budget: &Budget) -> Result<bool, Stop> {
        for part in self.0.iter().filter(|part| part.base.len() == counts.len()) {
            if part.holds(counts, usize::MAX, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A line for each linear set, as an expression in which order does not matter: `(a^2 b) (a b)*`.
    pub fn display(&self, alphabet: &Alphabet) -> impl Display {
        let vector = |f: &mut fmt::Formatter, counts: &[u64]| {
            let present = alphabet.symbols().zip(counts).filter(|(_, count)| **count > 0);
            f.write_str("(")?;
            for (index, (symbol, count)) in present.enumerate() {
                write!(f, "{}{}", if index == 0 { "" } else { " " }, alphabet.name(symbol))?;
                if *count > 1 {
                    write!(f, "^{count}")?;
                }
            }
            f.write_str(")")
        };
        fmt::from_fn(move |f| {
            for Linear { base, periods } in &self.0 {
                vector(f, base)?;
                for period in periods {
                    f.write_str(" ")?;
                    vector(f, period)?;
                    f.write_str("*")?;
                }
                f.write_str("\n")?;
            }
            Ok(())
        })
    }

    pub(super) fn point(base: Vec<u64>) -> Self {
        Self(vec![Linear { base, periods: Vec::new() }])
    }

    /// Short words first, and the periods in the order of the alphabet.
    pub(super) fn sorted(mut self) -> Self {
        self.0.iter_mut().for_each(|part| part.periods.reverse());
        self.0.sort_by_cached_key(|it| {
            (it.base.iter().map(|&it| u128::from(it)).sum::<u128>(), std::cmp::Reverse(it.clone()))
        });
        self
    }

    /// Adds `new`, and tells whether it may have added anything.
    fn insert(&mut self, new: Linear, budget: &Budget) -> Result<bool, Stop> {
        let (mut pending, mut has_grown) = (vec![new], false);
        'pending: while let Some(new) = pending.pop() {
            for old in &self.0 {
                if old.covers(&new, budget)? {
                    continue 'pending;
                }
            }
            has_grown = true;
            for old in &self.0 {
                if let Some(step) = new.step_to(old, budget)? {
                    pending.push(new.with(&[step], budget)?);
                    continue 'pending;
                }
            }
            for index in (0..self.0.len()).rev() {
                if new.covers(&self.0[index], budget)? {
                    self.0.swap_remove(index);
                } else if let Some(step) = self.0[index].step_to(&new, budget)? {
                    pending.push(self.0.swap_remove(index).with(&[step], budget)?);
                }
            }
            self.0.push(new);
        }
        budget.check_states(self.0.len()).map(|()| has_grown)
    }

    /// Tells whether it may have grown.
    pub(super) fn unite(&mut self, other: &Self, budget: &Budget) -> Result<bool, Stop> {
        if self.0.is_empty() {
            budget.spend(32 * other.0.len())?;
            self.0.clone_from(&other.0);
            return Ok(!self.0.is_empty());
        }
        other.0.iter().try_fold(false, |grown, part| Ok(self.insert(part.clone(), budget)? | grown))
    }

    /// Adds each sum of a member of `one` and a member of `other`.
    pub(super) fn add_sums(
        &mut self,
        one: &Self,
        other: &Self,
        budget: &Budget,
    ) -> Result<(), Stop> {
        for (left, right) in
            one.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)))
        {
            budget
                .spend((16 + left.base.len()) * (1 + left.periods.len() + right.periods.len()))?;
            let base =
                left.base.iter().zip(&right.base).map(|(left, right)| left.checked_add(*right));
            let base = base
                .collect::<Option<_>>()
                .ok_or(Stop::Capacity { of: "occurrences of a symbol", limit: u64::MAX })?;
            self.insert(
                Linear { base, periods: left.periods.clone() }.with(&right.periods, budget)?,
                budget,
            )?;
        }
        Ok(())
    }

    /// The sums of any number of members.
    pub(super) fn star(&self, dimension: usize, budget: &Budget) -> Result<Self, Stop> {
        let mut all = Self::point(vec![0; dimension]);
        // Simple parts first: their periods swallow much of what follows.
        let mut parts: Vec<_> = self.0.iter().collect();
        parts.sort_by_key(|part| (part.periods.len(), &part.base));
        for part in parts {
            let (mut repeated, before) =
                (Self::point(vec![0; dimension]), std::mem::take(&mut all));
            repeated
                .insert(part.clone().with(std::slice::from_ref(&part.base), budget)?, budget)?;
            all.add_sums(&before, &repeated, budget)?;
        }
        Ok(all)
    }
}
