//! The binary operations on labels, with a cache of recent results.

use super::{Label, Labels, Shape, TruthTable};
use crate::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Minus,
    /// Whether `And` would give a letter. It builds nothing, and gives a constant.
    Meets,
    /// The same for `Minus`.
    Exceeds,
}

impl Operator {
    fn is_question(self) -> bool {
        matches!(self, Self::Meets | Self::Exceeds)
    }
}

impl Labels {
    #[inline]
    pub(super) fn apply(
        &mut self,
        operator: Operator,
        one: Label,
        other: Label,
    ) -> Result<Label, Stop> {
        use Operator::{And, Exceeds, Meets, Minus, Or};
        match (operator, one, other) {
            (And | Or, ..) if one == other => Ok(one),
            (Minus | Exceeds, ..) if one == other => Ok(Label::FALSE),
            (And | Minus | Meets | Exceeds, Label::FALSE, _)
            | (And | Meets, _, Label::FALSE)
            | (Minus | Exceeds, _, Label::TRUE) => Ok(Label::FALSE),
            (Meets, ..) if one == other => Ok(Label::TRUE),
            (Or | Meets | Exceeds, Label::TRUE, _)
            | (Or | Meets, _, Label::TRUE)
            | (Exceeds, _, Label::FALSE) => Ok(Label::TRUE),
            (And, Label::TRUE, kept) | (Or, Label::FALSE, kept) => Ok(kept),
            (And, kept, Label::TRUE) | (Or | Minus, kept, Label::FALSE) => Ok(kept),
            (Minus | Exceeds, ..) => self.compute(operator, one, other),
            (And | Or | Meets, ..) => self.compute(operator, one.min(other), one.max(other)),
        }
    }

    fn compute(&mut self, operator: Operator, one: Label, other: Label) -> Result<Label, Stop> {
        if let (Shape::Table(one), Shape::Table(other)) = (self.shape(one), self.shape(other)) {
            let table = match operator {
                Operator::And | Operator::Meets => one & other,
                Operator::Or => one | other,
                Operator::Minus | Operator::Exceeds => one & !other,
            };
            return match table {
                _ if !operator.is_question() => self.table(table),
                TruthTable::FALSE => Ok(Label::FALSE),
                _ => Ok(Label::TRUE),
            };
        }
        let (one_top, other_top) = (self.top(one), self.top(other));
        let top = one_top.max(other_top).expect("one of the labels is a decision");
        let ((one_low, one_high), (other_low, other_high)) =
            (self.cofactors(one, top), self.cofactors(other, top));
        let by_halves = |store: &mut Self| {
            let low = store.apply(operator, one_low, other_low)?;
            if operator.is_question() && low == Label::TRUE {
                return Ok(low);
            }
            let high = store.apply(operator, one_high, other_high)?;
            if operator.is_question() { Ok(high) } else { store.decision(top, low, high) }
        };
        let (split, kept, halves) = match one_top < other_top {
            true => (other, one, [other_low, other_high]),
            false => (one, other, [one_low, one_high]),
        };
        // A literal ends the recursion at once, which is cheaper than a look into a large cache.
        if halves.iter().all(|&half| half == Label::FALSE || half == Label::TRUE) {
            return top.descend(|| by_halves(self));
        }
        // The operand that is split is walked in about the order of its nodes, and so is the cache.
        let key = u64::from(kept.0) << 4 | (operator as u64) << 1 | u64::from(one == kept);
        let key = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize;
        let slot = |slots: usize| key.wrapping_add(split.index() >> 1) & slots.wrapping_sub(1);
        if let Some(&Some((o, a, b, result))) = self.cache.get(slot(self.cache.len()))
            && (o, a, b) == (operator, one, other)
        {
            return Ok(result);
        }
        self.misses += 1;
        if self.misses > 2 * self.cache.len()
            && self.cache.len() < (1 << 18).max(self.decisions.len())
        {
            self.cache = vec![None; (4 * self.cache.len()).max(256)];
        }
        let result = top.descend(|| by_halves(self))?;
        let slot = slot(self.cache.len());
        self.cache[slot] = Some((operator, one, other, result));
        Ok(result)
    }
}
