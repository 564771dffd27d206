//! The values that a quantifier or a comprehension must try: its candidates.

use std::ops::RangeInclusive;

use omega_core::Stop;

use super::code::Host;
use super::narrowing::{MARK, MAX_CASES};
use super::numbers::UNBOUNDED;
use super::{Engine, Mode, Substitution};
use crate::data::{Op, Term, Terms};

/// One step of a bisection costs as much as running some hundred candidates.
const BISECTION_STEPS: usize = 1 << 8;
/// The most values that a quantifier over data tries in full, which takes minutes.
const MAX_CANDIDATES: u64 = 1 << 32;
pub(super) const TOO_MANY_VALUES: Stop =
    Stop::Capacity { of: "values of one quantifier", limit: MAX_CANDIDATES };
/// How far from zero a range with more values is searched.
const REACH: i64 = 1 << 23;
/// From so many points on, trying each is quicker than putting each into a condition that lists them all.
const MANY_POINTS: usize = 64;

/// Goes through a `Tuple` or `Ranges`.
pub(crate) struct Candidates {
    all: Term,
    at: usize,
    range: RangeInclusive<i64>,
    is_cut: bool,
    /// The second part of a range that is cut.
    later: Option<RangeInclusive<i64>>,
}

fn range(terms: &Terms, ends: &[Term]) -> RangeInclusive<i64> {
    let [low, high] = [0, 1].map(|at| terms.as_integer(ends[at]).expect("ranges fit a word"));
    low..=high
}

impl Candidates {
    #[inline]
    pub(super) fn new(all: Term) -> Self {
        Self { all, at: 0, range: RangeInclusive::new(1, 0), is_cut: false, later: None }
    }

    #[inline]
    pub(super) fn count(&self, terms: &Terms) -> u64 {
        let items = terms.arguments(self.all);
        if terms.op(self.all) == Op::Tuple {
            return items.len() as u64;
        }
        items
            .chunks(2)
            .map(|ends| range(terms, ends))
            .map(|r| r.end().abs_diff(*r.start()) + 1)
            .sum()
    }

    /// If the values are too many to try, keeps the likeliest to decide. Tells whether it did.
    #[inline]
    pub(super) fn cut_if_endless(&mut self, terms: &Terms) -> bool {
        self.is_cut = self.count(terms) > MAX_CANDIDATES;
        self.is_cut
    }

    /// Leaves the first values of the range at hand, and then those nearest to zero.
    #[cold]
    fn cut(&mut self) {
        let (low, high) = self.range.clone().into_inner();
        let (first_end, center) = (high.min(low + REACH / 8), low.max(high.min(0)));
        self.range = low..=first_end;
        self.later = Some((first_end + 1).max(center - REACH)..=high.min(center + REACH));
    }

    /// The next value, if there is one. The outer `None` means that the run is over.
    #[inline]
    pub fn next(&mut self, host: &mut impl Host) -> Option<Option<Term>> {
        loop {
            if let Some(number) = self.range.next() {
                host.spend(16)?;
                return host.integer(number).map(Some);
            }
            if let Some(later) = self.later.take() {
                self.range = later;
                continue;
            }
            let terms = host.terms();
            match &terms.arguments(self.all)[self.at..] {
                [] => return Some(None),
                &[value, ..] if terms.op(self.all) == Op::Tuple => {
                    self.at += 1;
                    return Some(Some(value));
                }
                ends => (self.range, self.at) = (range(terms, ends), self.at + 2),
            }
            if self.is_cut {
                self.cut();
            }
        }
    }
}

impl Engine<'_> {
    /// Candidates that include all values that satisfy the body of an `Exists`, or `False`.
    pub(super) fn witnesses(&mut self, question: Term, values: Substitution) -> Result<Term, Stop> {
        let (_, parts) = self.data.terms.parts(question);
        let (variable, condition) =
            (self.data.terms.binder(question).0[0], self.simplify(parts[1], values)?);
        let (points, sort) =
            (self.points(variable, condition, true), self.data.variable(variable).sort);
        if let Some(points) = points.as_ref().filter(|points| points.len() >= MANY_POINTS)
            && points.iter().all(|&point| point.is_exact() && self.data.fits(point, sort))
        {
            return self.node(Op::Tuple, points);
        }
        if points.is_none()
            && let Some(mut pieces) = self.at_ranges(variable, condition, None, BISECTION_STEPS)?
        {
            pieces.retain(|(_, case)| *case != Some(Term::FALSE));
            let mut ends = Vec::new();
            for (range, _) in pieces {
                if ends.pop_if(|end| *end + 1 == *range.start()).is_none() {
                    ends.push(*range.start());
                }
                ends.push(*range.end());
            }
            if ends.iter().any(|end| end.abs() == UNBOUNDED) {
                return Ok(Term::FALSE);
            }
            let ends = ends.into_iter().map(|end| self.data.terms.integer(end));
            let ends = ends.collect::<Result<Vec<_>, _>>()?;
            return self.node(Op::Ranges, &ends);
        }
        let marked = [condition, self.node(MARK, &parts[..1])?];
        let marked = self.make(Op::And, &marked)?;
        let Some(cases) = self.narrow(Op::Exists, marked, false)? else { return Ok(Term::FALSE) };
        let terms = &self.data.terms;
        let found =
            Vec::from_iter(terms.calls(cases).into_iter().map(|mark| terms.arguments(mark)[0]));
        self.node(Op::Tuple, &found)
    }

    /// The candidates of the closed `Exists` in a list, unless they are too many.
    pub(super) fn listed_witnesses(&mut self, question: Term) -> Result<Option<Vec<Term>>, Stop> {
        let all = self.apply(Op::Witnesses(question), &[])?;
        let (mut candidates, mut listed) = (Candidates::new(all), Vec::new());
        if all == Term::FALSE || candidates.count(&self.data.terms) > MAX_CASES as u64 {
            return Ok(None);
        }
        while let Some(value) = candidates.next(self).ok_or_else(|| self.failure())? {
            listed.push(value);
        }
        Ok(Some(listed))
    }

    /// Conditions that a value must meet to matter to a quantifier, each as an `Exists`.
    ///
    /// The first has only plain bounds. They read few variables, so their solutions are soon known.
    pub(super) fn relevance(&mut self, quantifier: Term) -> Result<Vec<Term>, Stop> {
        let (op, parts) = self.data.terms.parts(quantifier);
        let condition = self.in_mode(Mode::Inert, |engine| {
            let body = engine.replace_calls(parts[1], &mut |_, _| Ok(op.absorbing()))?;
            if op == Op::Forall { engine.make(Op::Not, &[body]) } else { Ok(body) }
        })?;
        let terms = &self.data.terms;
        let is_bound = |&conjunct: &Term| {
            let atom = terms.operands(Op::Not, conjunct)[0];
            let is_own = |&side: &Term| terms.operands(Op::Length, side)[0] == parts[0];
            (matches!(terms.op(atom), Op::Less | Op::AtMost) || terms.op(conjunct) == Op::In)
                && terms.arguments(atom).iter().any(is_own)
        };
        let bounds =
            Vec::from_iter(terms.operands(Op::And, condition).into_iter().filter(is_bound));
        let mut conditions = vec![self.make(Op::And, &bounds)?, condition];
        conditions.dedup();
        conditions.retain(|&condition| condition != Term::TRUE);
        conditions
            .into_iter()
            .map(|condition| self.node(Op::Exists, &[parts[0], condition]))
            .collect()
    }
}
