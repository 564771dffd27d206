//! The sorts of the built-in operations.

use omega_core::ReadError;

use super::declarations::Checker;
use super::expressions::{Reading, Readings, offer};
use super::{Container, Infix};
use crate::data::{Arguments, Kind, Level, Op, Sort, SortId};

impl Checker<'_> {
    pub(super) fn infix(
        &mut self,
        of: Infix,
        operands: &[Readings],
    ) -> Result<Readings, ReadError> {
        let op = match of {
            Infix::Greater | Infix::AtLeast => {
                let mirrored = if of == Infix::Greater { Op::Less } else { Op::AtMost };
                return self.built_in(mirrored, &[operands[1].clone(), operands[0].clone()]);
            }
            Infix::Unequal => {
                let equal = self.built_in(Op::Equal, operands)?;
                return self.built_in(Op::Not, &[equal]);
            }
            Infix::Implies | Infix::Or | Infix::And => unreachable!("junctions are read as chains"),
            Infix::Equal => Op::Equal,
            Infix::Less => Op::Less,
            Infix::AtMost => Op::AtMost,
            Infix::In => Op::In,
            Infix::Cons => Op::Cons,
            Infix::Snoc => Op::Snoc,
            Infix::Concat => Op::Concat,
            Infix::Plus => Op::Add,
            Infix::Minus => Op::Subtract,
            Infix::Divide => Op::Divide,
            Infix::Div => Op::Div,
            Infix::Mod => Op::Mod,
            Infix::Times => Op::Multiply,
            Infix::At => Op::At,
        };
        self.built_in(op, operands)
    }

    /// The readings of `op`, for every choice among the readings of its operands.
    pub(super) fn built_in(
        &mut self,
        op: Op,
        operands: &[Readings],
    ) -> Result<Readings, ReadError> {
        let mut readings = Readings::new();
        let choices =
            if operands.len() > 3 { 0 } else { operands.iter().map(|o| o.len()).product() };
        for mut choice in 0..choices {
            let (mut arguments, mut sorts, mut cost) = (Arguments::new(), Vec::new(), 0);
            for operand in operands {
                let reading = operand[choice % operand.len()];
                choice /= operand.len();
                arguments.push(reading.term);
                sorts.push(reading.sort);
                cost += reading.cost;
            }
            if op == Op::Not {
                for (element, distance) in self.complements(sorts[0]) {
                    let term = self.data.terms.node(Op::Complement(element), &arguments)?;
                    let sort = self.data.sorts.intern(Container::Set.of(element))?;
                    offer(&mut readings, Reading { term, sort, cost: cost + distance });
                }
            }
            let Some((op, result)) = self.result(op, &sorts) else { continue };
            let (term, sort) =
                (self.data.terms.node(op, &arguments)?, self.data.sorts.intern(result)?);
            offer(&mut readings, Reading { term, sort, cost });
        }
        Ok(readings)
    }

    /// The readings of `op` as a value: a `lambda` for each declared sort of functions that fits.
    pub(super) fn as_value(&mut self, op: Op) -> Result<Readings, ReadError> {
        let mut readings = Readings::new();
        for sort in self.data.sorts.ids() {
            let (domain, wanted) = (self.data.sorts.domain(sort), self.data.sorts.result(sort));
            self.budget.spend(16)?;
            let Some((op, result)) = self.result(op, &domain) else { continue };
            let result = self.data.sorts.intern(result)?;
            let Some(cost) = self.data.sorts.distance(result, wanted) else { continue };
            let mut parts = Arguments::new();
            for &sort in &*domain {
                let variable = self.data.new_variable("x".into(), sort)?;
                parts.push(self.data.terms.variable(variable)?);
            }
            parts.push(self.data.terms.node(op, &parts)?);
            readings.push(Reading { term: self.data.terms.node(Op::Lambda, &parts)?, sort, cost });
        }
        Ok(readings)
    }

    /// The sorts within which a set can be complemented. Only the context tells for `!{}`.
    fn complements(&self, set: SortId) -> Vec<(SortId, u32)> {
        let sorts = &self.data.sorts;
        let Sort::Collection { kind: Kind::Set, is_finite, element } = sorts[set] else {
            return Vec::new();
        };
        let wider =
            sorts.ids().filter(|&sort| sorts.is_known(sort) && (is_finite || sort == element));
        wider.filter_map(|sort| Some((sort, sorts.distance(element, sort)?))).collect()
    }

    /// The operation that `op` is on these sorts, and the sort of its result.
    fn result(&self, op: Op, operands: &[SortId]) -> Option<(Op, Sort)> {
        let sorts = &self.data.sorts;
        let level =
            |&sort: &SortId| sort.level().or((sort == SortId::UNKNOWN).then_some(Level::Pos));
        if let Some(levels) = operands.iter().map(level).collect::<Option<Vec<_>>>()
            && let Some(result) = op.result(&levels)
        {
            return Some((op, Sort::Number(result)));
        }
        let widens = |from, to| sorts.distance(from, to).is_some();
        let joined = |one, other| sorts.join(one, other).map(|sort| sorts[sort].clone());
        let (nat, last) = (Level::Nat.sort(), &sorts[*operands.last()?]);
        let result = match (op, operands, &sorts[operands[0]], last) {
            (Op::Not, &[operand], ..) if widens(operand, SortId::BOOL) => Sort::Bool,
            (Op::If, &[test, one, other], ..) if widens(test, SortId::BOOL) => joined(one, other)?,
            (Op::Equal | Op::Less | Op::AtMost, &[one, other], ..) => {
                joined(one, other).map(|_| Sort::Bool)?
            }
            (Op::Cons, &[new, _], _, &Sort::List(element))
            | (Op::Snoc, &[_, new], &Sort::List(element), _) => {
                Sort::List(sorts.join(new, element)?)
            }
            (Op::Concat, &[one, other], Sort::List(_), Sort::List(_)) => joined(one, other)?,
            (Op::Head | Op::RHead, &[_], &Sort::List(element), _) => sorts[element].clone(),
            (Op::Pick, &[_], &Sort::Collection { is_finite: true, element, .. }, _) => {
                sorts[element].clone()
            }
            (Op::Tail | Op::RTail, &[_], Sort::List(_), _) => last.clone(),
            (Op::At, &[_, at], &Sort::List(element), _) if widens(at, nat) => {
                sorts[element].clone()
            }
            (Op::Length, &[_], Sort::List(_) | Sort::Collection { is_finite: true, .. }, _) => {
                Sort::Number(Level::Nat)
            }
            (Op::In, &[item, _], _, &Sort::List(element)) => {
                joined(item, element).map(|_| Sort::Bool)?
            }
            (Op::In | Op::Count, &[item, _], _, &Sort::Collection { kind, is_finite, element })
                if (widens(item, element) || is_finite && widens(element, item))
                    && (op == Op::In || kind == Kind::Bag) =>
            {
                if op == Op::In {
                    Sort::Bool
                } else {
                    Sort::Number(Level::Nat)
                }
            }
            (Op::SetToBag, &[_], &Sort::Collection { kind: Kind::Set, is_finite, element }, _) => {
                Sort::Collection { kind: Kind::Bag, is_finite, element }
            }
            (Op::BagToSet, &[_], &Sort::Collection { kind: Kind::Bag, is_finite, element }, _) => {
                Sort::Collection { kind: Kind::Set, is_finite, element }
            }
            (Op::Update, &[_, key, value], Sort::Function(domain, result), _)
                if domain.len() == 1 && widens(key, domain[0]) =>
            {
                Sort::Function(domain.clone(), sorts.join(value, *result)?)
            }
            (_, &[one, other], &Sort::Collection { kind, is_finite, .. }, second) => {
                let both = joined(one, other)?;
                let element = sorts.element(sorts.join(one, other)?)?;
                let finite = Sort::Collection { kind, is_finite: true, element };
                let is_other_finite = matches!(second, Sort::Collection { is_finite: true, .. });
                return Some(match op {
                    Op::Add => (Op::Union, both),
                    Op::Subtract => (Op::Difference, if is_finite { finite } else { both }),
                    Op::Multiply if is_finite || is_other_finite => (Op::Intersection, finite),
                    Op::Multiply => (Op::Intersection, both),
                    _ => return None,
                });
            }
            _ => return None,
        };
        Some((op, result))
    }
}
