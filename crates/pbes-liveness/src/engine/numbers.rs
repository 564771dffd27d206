//! Exact arithmetic, and bounds on open numeric terms.

use num_traits::{Euclid, Pow, Signed, ToPrimitive, Zero};
use omega_core::Stop;

use super::Engine;
use crate::data::{Level, Number, Op, Term, order};

/// The most binary digits of an integer, and of either part of a fraction. One operation cannot be
/// interrupted, so it must take well under a second.
pub(crate) const MAX_DIGITS: u64 = 1 << 20;
const MAX_FRACTION_DIGITS: u64 = 1 << 16;

/// A bound this far out stands for none.
pub(super) const UNBOUNDED: i128 = 1 << 62;

/// An operation on machine integers, if its result is one. A unary operation ignores `b`.
#[inline]
pub(super) fn machine(op: Op, a: i64, b: i64) -> Option<i64> {
    match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        Op::Multiply => a.checked_mul(b),
        Op::Div if b > 0 => Some(a.div_euclid(b)),
        Op::Mod if b > 0 => Some(a.rem_euclid(b)),
        Op::Exp => a.checked_pow(b.try_into().ok()?),
        Op::Min => Some(a.min(b)),
        Op::Max => Some(a.max(b)),
        Op::Negate => a.checked_neg(),
        Op::Abs => a.checked_abs(),
        Op::Succ => a.checked_add(1),
        Op::Pred => a.checked_sub(1),
        Op::Sqrt => a.checked_isqrt(),
        Op::Floor | Op::Ceil | Op::Round => Some(a),
        Op::Convert(_, to) => to.least().is_none_or(|least| a >= least.into()).then_some(a),
        _ => None,
    }
}

pub(super) fn range_of(level: Level) -> (i128, i128) {
    (level.least().map_or(-UNBOUNDED, i128::from), UNBOUNDED)
}

/// A lower bound that is far out must stay finite, and so must an upper bound far below zero.
fn clamped(low: i128, high: i128) -> (i128, i128) {
    (low.clamp(-UNBOUNDED, UNBOUNDED - 1), high.clamp(1 - UNBOUNDED, UNBOUNDED))
}

fn sum((a, b): (i128, i128), (c, d): (i128, i128)) -> (i128, i128) {
    let low = if a.min(c) == -UNBOUNDED { -UNBOUNDED } else { a + c };
    clamped(low, if b.max(d) == UNBOUNDED { UNBOUNDED } else { b + d })
}

impl Engine<'_> {
    /// `None` where the operation is undefined, or an operand is stuck.
    pub(super) fn arithmetic(&mut self, op: Op, operands: &[Term]) -> Result<Option<Term>, Stop> {
        let ends = [0, operands.len() - 1].map(|at| self.data.terms.as_integer(operands[at]));
        if let [Some(a), Some(b)] = ends
            && let Some(result) = machine(op, a, b)
        {
            return self.data.terms.integer(result.into()).map(Some);
        }
        let numbers = operands.iter().map(|&operand| self.data.terms.number(operand));
        let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let digits = |number: &Number| number.numer().bits().max(number.denom().bits());
        let length = numbers.iter().map(digits).sum::<u64>();
        // Fractions are kept in lowest terms, which takes quadratic time. Integers are spared that.
        let is_division = op == Op::Divide || op == Op::Exp && numbers[1].is_negative();
        let are_whole = numbers.iter().all(Number::is_integer) && !is_division;
        let (of, limit) = match are_whole {
            true => ("binary digits in a number", MAX_DIGITS),
            false => ("binary digits in a fraction", MAX_FRACTION_DIGITS),
        };
        let too_long = Stop::Capacity { of, limit };
        if numbers.iter().any(|number| digits(number) > limit) {
            return Err(too_long);
        }
        self.spend((length * if are_whole { 1 } else { 1 + length / 64 }) as usize)?;
        let (one, half) = (Number::from_integer(1.into()), Number::new(1.into(), 2.into()));
        let result = match (op, &numbers[..]) {
            (Op::Add, [a, b]) if are_whole => (a.numer() + b.numer()).into(),
            (Op::Subtract, [a, b]) if are_whole => (a.numer() - b.numer()).into(),
            (Op::Add, [a, b]) => a + b,
            (Op::Subtract, [a, b]) => a - b,
            (Op::Multiply, [a, b]) if are_whole => (a.numer() * b.numer()).into(),
            (Op::Multiply, [a, b]) => a * b,
            (Op::Divide, [a, b]) if !b.is_zero() => a / b,
            (Op::Div, [a, b]) if b.is_positive() => a.numer().div_euclid(b.numer()).into(),
            (Op::Mod, [a, b]) if b.is_positive() => a.numer().rem_euclid(b.numer()).into(),
            (Op::Exp, [a, b]) if !(a.is_zero() && b.is_negative()) => {
                let times = b.numer().magnitude().to_u64().unwrap_or(u64::MAX);
                let least = digits(a).saturating_sub(1).saturating_mul(times);
                if least > limit {
                    return Err(too_long);
                }
                self.spend(16 * least as usize)?;
                let raise = |base| Pow::pow(base, b.numer().magnitude());
                let power = Number::new_raw(raise(a.numer()), raise(a.denom()));
                if b.is_negative() { power.recip() } else { power }
            }
            (Op::Min, [a, b]) => std::cmp::min_by(a, b, |a, b| order(a, b)).clone(),
            (Op::Max, [a, b]) => std::cmp::max_by(a, b, |a, b| order(a, b)).clone(),
            (Op::Negate, [a]) => -a,
            (Op::Abs, [a]) => a.abs(),
            (Op::Succ, [a]) => a + one,
            (Op::Pred, [a]) => a - one,
            (Op::Sqrt, [a]) if !a.is_negative() => a.numer().sqrt().into(),
            (Op::Floor, [a]) => a.floor(),
            (Op::Ceil, [a]) => a.ceil(),
            (Op::Round, [a]) => (a + half).floor(),
            (Op::Convert(_, to), [a]) if Level::of(a) <= to => a.clone(),
            _ => return Ok(None),
        };
        if digits(&result) > limit {
            return Err(too_long);
        }
        self.data.terms.rational(result).map(Some)
    }

    /// Bounds on `term` for all values of its variables. What is no number has none.
    pub(super) fn range(&self, term: Term) -> (i128, i128) {
        self.range_within(term, 12)
    }

    fn range_within(&self, term: Term, depth: u32) -> (i128, i128) {
        if let Some(small) = term.as_small() {
            return (small.into(), small.into());
        } else if depth == 0 {
            return range_of(Level::Real);
        }
        let (op, arguments) = (self.data.terms.op(term), self.data.terms.arguments(term));
        let of = |at: usize| self.range_within(arguments[at], depth - 1);
        let negated = |(low, high): (i128, i128)| (-high, -low);
        match op {
            Op::Variable(variable) if let Some(range) = self.data.variable(variable).range => range,
            Op::Number(_) if let Some(number) = self.data.terms.number(term) => {
                let far = if number.is_negative() { -UNBOUNDED } else { UNBOUNDED };
                let near = |number: Number| number.numer().to_i128().unwrap_or(far);
                clamped(near(number.floor()), near(number.ceil()))
            }
            Op::Add => sum(of(0), of(1)),
            Op::Subtract => sum(of(0), negated(of(1))),
            Op::Succ => sum(of(0), (1, 1)),
            Op::Pred => sum(of(0), (-1, -1)),
            Op::Negate => negated(of(0)),
            Op::Floor | Op::Ceil | Op::Round | Op::Postponed => of(0),
            Op::Abs => {
                let (low, high) = of(0);
                (low.max(-high).max(0), high.max(-low))
            }
            Op::Convert(_, to) => {
                let (inner, all) = (of(0), range_of(to));
                if inner.0 >= all.0 { inner } else { all }
            }
            Op::Mod => (0, if of(1).1 == UNBOUNDED { UNBOUNDED } else { of(1).1 - 1 }),
            Op::If => {
                let ((a, b), (c, d)) = (of(1), of(2));
                (a.min(c), b.max(d))
            }
            Op::Min | Op::Max | Op::Multiply | Op::Div | Op::Exp => {
                let ((a, b), (c, d)) = (of(0), of(1));
                match op {
                    Op::Min => (a.min(c), b.min(d)),
                    Op::Max => (a.max(c), b.max(d)),
                    // An end that is `UNBOUNDED` stays so, unless it is multiplied by zero.
                    Op::Multiply => {
                        let ends = [a * c, a * d, b * c, b * d];
                        clamped(
                            ends.into_iter().fold(a * c, Ord::min),
                            ends.into_iter().fold(a * c, Ord::max),
                        )
                    }
                    Op::Div if a >= 0 && c > 0 => (a / d, if b == UNBOUNDED { b } else { b / c }),
                    Op::Exp if a >= 1 && c >= 0 => {
                        clamped(a.saturating_pow(c.min(128) as u32), UNBOUNDED)
                    }
                    _ => range_of(self.data.level(term)),
                }
            }
            _ => range_of(self.data.level(term)),
        }
    }
}
