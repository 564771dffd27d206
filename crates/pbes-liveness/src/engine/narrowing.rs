//! Solves a closed quantifier by narrowing: its body is split into cases, on values, ranges and
//! constructors, until each case no longer depends on a variable.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use omega_core::Stop;
use omega_core::hash::HashSet;

use super::Engine;
use super::numbers::{UNBOUNDED, range_of};
use crate::data::{Arguments, Level, Number, Op, Sort, Term, VariableId, order};

/// Stands for no equation: its instances mark the witnesses of a condition.
pub(super) const MARK: Op = Op::Call(u32::MAX);
/// The most cases of one quantifier that are held at once.
pub(super) const MAX_CASES: usize = 1 << 22;
pub(crate) const TOO_MANY_CASES: Stop =
    Stop::Capacity { of: "cases of one quantifier", limit: MAX_CASES as u64 };
/// The total size of the cases that may be split without an end in sight.
const SEARCH: usize = 1 << 21;
/// The steps of a bisection before it asks whether it can end, and in all if it cannot.
const FIRST_STEPS: usize = 1 << 10;
const FUTILE_STEPS: usize = 1 << 17;
/// Beyond this, a body must not depend on a number if its cases are to be finitely many.
const FAR: i128 = 1 << 60;

/// What a body is while an integer lies in a range, or `None` if that was not found out.
pub(super) type Piece = (RangeInclusive<i128>, Option<Term>);

/// What came of the search for cases that are sure to bring the end nearer.
enum Split {
    Cases(Vec<Term>),
    /// A number has more than [`MAX_CASES`].
    TooMany,
    Unsure,
}

impl Engine<'_> {
    /// What `body` is while the integer `variable` lies in a range, if that is one thing.
    fn within(
        &mut self,
        variable: VariableId,
        body: Term,
        low: i128,
        high: i128,
    ) -> Result<Option<Term>, Stop> {
        let level = [Level::Pos, Level::Nat].into_iter().find(|&level| range_of(level).0 <= low);
        let key = (level.unwrap_or(Level::Int), low, high);
        if !self.ranged.contains_key(&key) {
            let ranged = self.data.new_variable("n".into(), key.0.sort())?;
            self.data.variables.last_mut().expect("it was just added").range = Some((low, high));
            self.ranged.insert(key, ranged);
        }
        let (ranged, term) = (self.ranged[&key], self.data.terms.variable(self.ranged[&key])?);
        let result = self.replace(body, variable, term)?;
        Ok((!self.data.terms.mentions(result, ranged)).then_some(result))
    }

    /// The cases of an integer with their ranges, by bisection, if far values all behave alike.
    ///
    /// If a case is `deciding`, it is the only one. After so many `steps`, ranges stay whole.
    pub(super) fn at_ranges(
        &mut self,
        variable: VariableId,
        body: Term,
        deciding: Option<Term>,
        mut steps: usize,
    ) -> Result<Option<Vec<Piece>>, Stop> {
        let level = self.data.variable(variable).sort.level().filter(|&level| level < Level::Real);
        let Some((least, _)) = level.map(range_of) else { return Ok(None) };
        if self.within(variable, body, FAR, UNBOUNDED)?.is_none()
            || least < 0 && self.within(variable, body, least, -FAR)?.is_none()
        {
            return Ok(None);
        }
        let (mut cases, mut ranges) = (Vec::new(), vec![(least.max(0), UNBOUNDED)]);
        ranges.extend((least < 0).then_some((least, -1)));
        while let Some((low, high)) = ranges.pop() {
            if steps == 0 && low > -UNBOUNDED && high < UNBOUNDED {
                cases.push((low..=high, None));
                continue;
            }
            steps = steps.saturating_sub(1);
            let case = if low == high {
                let value = self.data.terms.integer(low)?;
                Some(self.replace(body, variable, value)?)
            } else if high - low > 3 {
                self.within(variable, body, low, high)?
            } else {
                None
            };
            let middle = match case {
                Some(_) if case == deciding => return Ok(Some(vec![(low..=high, case)])),
                Some(_) => {
                    cases.push((low..=high, case));
                    continue;
                }
                None if low >= FAR || high <= -FAR => return Ok(None),
                None if high == UNBOUNDED => (4 * low + 3).min(FAR - 1),
                None if low == -UNBOUNDED => (4 * high - 1).max(-FAR),
                None => low.midpoint(high).min(high - 1),
            };
            ranges.extend([(middle + 1, high), (low, middle)]);
        }
        Ok(Some(cases))
    }

    /// Like [`at_ranges`](Self::at_ranges), with as many steps as can lead to an end.
    fn at_all_ranges(
        &mut self,
        variable: VariableId,
        body: Term,
        deciding: Term,
    ) -> Result<Option<Vec<Piece>>, Stop> {
        let pieces = self.at_ranges(variable, body, Some(deciding), FIRST_STEPS)?;
        let left = pieces.iter().flatten().filter(|(_, case)| case.is_none());
        let left = Vec::from_iter(left.map(|(range, _)| (*range.start(), *range.end())));
        if left.is_empty() {
            return Ok(pieces);
        }
        let steps =
            if self.varies_widely(variable, body, left)? { FUTILE_STEPS } else { MAX_CASES };
        self.at_ranges(variable, body, Some(deciding), steps)
    }

    /// Whether `body` depends on `variable` all over a part of `ranges` that is too wide to split.
    /// It takes samples, so it can only serve to give up early.
    fn varies_widely(
        &mut self,
        variable: VariableId,
        body: Term,
        mut ranges: Vec<(i128, i128)>,
    ) -> Result<bool, Stop> {
        const SAMPLES: i128 = 13;
        for _ in 0..FIRST_STEPS {
            let Some((low, high)) = ranges.pop() else { break };
            if high - low < 4 * MAX_CASES as i128
                || self.within(variable, body, low, high)?.is_some()
            {
                continue;
            }
            let mut varies = true;
            for at in (0..SAMPLES).map(|sample| low + (high - low) / SAMPLES * sample) {
                varies = varies && self.within(variable, body, at, at + 4)?.is_none();
            }
            if varies {
                return Ok(true);
            }
            ranges.extend([(low, low.midpoint(high)), (low.midpoint(high) + 1, high)]);
        }
        Ok(false)
    }

    /// The cases of a real that is only compared with constants: at them, between and beyond.
    fn at_thresholds(
        &mut self,
        variable: VariableId,
        body: Term,
    ) -> Result<Option<Vec<Term>>, Stop> {
        if self.data.variable(variable).sort.level() != Some(Level::Real) {
            return Ok(None);
        }
        let (terms, mut pending, mut seen) = (&self.data.terms, vec![body], HashSet::default());
        let mut thresholds = Vec::new();
        while let Some(term) = pending.pop() {
            let is_own = |term| terms.op(term) == Op::Variable(variable);
            match (terms.op(term), terms.arguments(term)) {
                _ if !terms.mentions(term, variable) || !seen.insert(term) => {}
                (Op::Equal | Op::Less | Op::AtMost, &[a, b])
                    if (is_own(a) || is_own(b))
                        && let Some(number) = terms.number(a).or(terms.number(b)) =>
                {
                    thresholds.push(number);
                }
                (Op::Variable(_), _) => return Ok(None),
                (_, arguments) => pending.extend(arguments),
            }
        }
        thresholds.sort_by(order);
        thresholds.dedup_by(|a, b| order(a, b).is_eq());
        let [one, two] = [1, 2].map(|number| Number::from_integer(number.into()));
        let between = thresholds.iter().zip(thresholds.iter().skip(1)).map(|(a, b)| (a + b) / &two);
        let beyond = [thresholds.first().map(|a| a - &one), thresholds.last().map(|b| b + &one)];
        let points = between.chain(beyond.into_iter().flatten()).chain(thresholds.iter().cloned());
        let cases = points.map(|point| {
            let value = self.data.terms.rational(point)?;
            self.replace(body, variable, value)
        });
        cases.collect::<Result<_, _>>().map(Some)
    }

    /// One case for each way to build `variable` from new variables.
    fn at_constructors(&mut self, variable: VariableId, body: Term) -> Result<Vec<Term>, Stop> {
        let (name, sort) =
            (self.data.variable(variable).name.clone(), self.data.variable(variable).sort);
        let [pos, nat, int, _] = Level::ALL.map(Level::sort);
        let shapes = match self.data.sorts[sort] {
            Sort::Number(Level::Pos | Level::Nat) => {
                let least = if sort == pos { Term::ONE } else { Term::ZERO };
                let next = [self.fresh(&name, sort)?, Term::ONE];
                vec![least, self.make(Op::Add, &next)?]
            }
            Sort::Number(Level::Int) => {
                let magnitude = self.fresh(&name, pos)?;
                vec![self.fresh(&name, nat)?, self.make(Op::Negate, &[magnitude])?]
            }
            Sort::Number(Level::Real) => {
                let fraction = [self.fresh(&name, int)?, self.fresh(&name, pos)?];
                vec![self.make(Op::Divide, &fraction)?]
            }
            Sort::List(element) => {
                let parts = [self.fresh(&name, element)?, self.fresh(&name, sort)?];
                vec![Term::NIL, self.node(Op::Cons, &parts)?]
            }
            _ => {
                let shapes = self.constructors(sort).into_iter().map(|constructor| {
                    let fields = self.data.sorts.domain(self.data.function(constructor).sort);
                    let fields = fields.iter().map(|&field| self.fresh(&name, field));
                    let fields = fields.collect::<Result<Arguments, _>>()?;
                    self.make(self.data.op_of(constructor), &fields)
                });
                shapes.collect::<Result<_, _>>()?
            }
        };
        shapes.into_iter().map(|shape| self.replace(body, variable, shape)).collect()
    }

    fn split(&mut self, op: Op, body: Term) -> Result<Split, Stop> {
        let (free, (head, mut operands)) =
            (self.data.terms.free(body).to_vec(), self.data.terms.parts(body));
        if head == op.junction() {
            return Ok(Split::Cases(operands.into_vec()));
        }
        for &variable in &free {
            if let Some(points) = self.points(variable, body, op == Op::Exists) {
                return self.at_points(op, variable, body, &points).map(Split::Cases);
            }
        }
        let mut outcome = Split::Unsure;
        for &variable in &free {
            if let Some(cases) = self.at_values(variable, body, 1 << 8)? {
                return Ok(Split::Cases(cases));
            } else if let Some(pieces) = self.at_all_ranges(variable, body, op.absorbing())? {
                match pieces.into_iter().map(|(_, case)| case).collect() {
                    Some(cases) => return Ok(Split::Cases(cases)),
                    None => outcome = Split::TooMany,
                }
            } else if let Some(cases) = self.at_thresholds(variable, body)? {
                return Ok(Split::Cases(cases));
            }
        }
        // An inner quantifier of the same kind may hold the bound that an outer variable lacks.
        if head != op.junction().dual() {
            operands = Arguments::from_elem(body, 1);
        }
        let is_inner = |&operand: &Term| {
            self.data.terms.op(operand) == op && !self.data.terms.is_closed(operand)
        };
        if let Some(at) = operands.iter().position(is_inner) {
            let (bound, inner) = self.data.terms.binder(operands[at]);
            let old = self.data.variable(bound[0]).clone();
            let new = self.fresh(&old.name, old.sort)?;
            operands[at] = self.replace(inner, bound[0], new)?;
            return Ok(Split::Cases(vec![self.make(op.junction().dual(), &operands)?]));
        }
        Ok(outcome)
    }

    /// Quantifies over all free variables of `body`, or gives up.
    ///
    /// Counting through an unbounded number never ends, but with `may_count` it may find a value
    /// that decides.
    pub(super) fn narrow(
        &mut self,
        op: Op,
        body: Term,
        may_count: bool,
    ) -> Result<Option<Term>, Stop> {
        let (mut open, mut closed, mut search) = (VecDeque::from([body]), Vec::new(), SEARCH);
        let mut is_whole = true;
        while let Some(body) = open.pop_front() {
            self.spend(64)?;
            let Some(&oldest) = self.data.terms.free(body).first() else {
                closed.push(body);
                continue;
            };
            if self.data.terms.op(body) == MARK
                && self.is_surely_infinite(self.data.variable(oldest).sort)
            {
                return Ok(None);
            }
            let cases = match self.split(op, body)? {
                Split::Cases(cases) => cases,
                Split::TooMany => return Ok(None),
                Split::Unsure => {
                    let is_number = |&v: &VariableId| self.data.variable(v).sort.level().is_some();
                    let mut free = self.data.terms.free(body).iter().copied();
                    let variable =
                        if may_count { Some(oldest) } else { free.find(|v| !is_number(v)) };
                    let cost =
                        self.data.terms.size(body) + if is_number(&oldest) { 128 } else { 16 };
                    let (Some(variable), Some(left)) = (variable, search.checked_sub(cost)) else {
                        return Ok(None);
                    };
                    search = left;
                    let mut cases = self.at_constructors(variable, body)?;
                    if cases.is_empty() {
                        let values = self.at_values(variable, body, usize::MAX)?;
                        is_whole &= values.is_some();
                        cases = values.unwrap_or_default();
                    }
                    cases
                }
            };
            if cases.contains(&op.absorbing()) {
                return Ok(Some(op.absorbing()));
            } else if open.len() + closed.len() > MAX_CASES {
                return Ok(None);
            }
            open.extend(cases.into_iter().filter(|case| case.as_truth().is_none()));
        }
        is_whole.then(|| self.make(op.junction(), &closed)).transpose()
    }
}
