//! Expressions in postfix order, so that nothing recurses on them.

use super::Slot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Times,
    Modulo,
}

impl Binary {
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Plus | Self::Minus => 4,
            Self::Times | Self::Modulo => 5,
            _ => 3,
        }
    }

    /// The ranges of the operands are checked when a program is read, so nothing overflows.
    #[inline]
    fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Or => left | right,
            Self::And => left & right,
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::Plus => left + right,
            Self::Minus => left - right,
            Self::Times => left * right,
            Self::Modulo => left.rem_euclid(right),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Constant(i64),
    Load(Slot),
    Not,
    Negate,
    Binary(Binary),
}

#[derive(Clone, Debug)]
pub(super) struct Expression(pub Vec<Operation>);

impl Expression {
    pub fn reads(&self) -> impl Iterator<Item = Slot> {
        self.0
            .iter()
            .filter_map(|it| if let Operation::Load(slot) = *it { Some(slot) } else { None })
    }

    /// False is 0, and true is 1. `pending` is scratch.
    pub fn evaluate(&self, values: &[i64], pending: &mut Vec<i64>) -> i64 {
        pending.clear();
        let mut top = 0;
        for &operation in &self.0 {
            match operation {
                Operation::Constant(value) => pending.push(std::mem::replace(&mut top, value)),
                Operation::Load(slot) => pending.push(std::mem::replace(&mut top, values[slot])),
                Operation::Not => top ^= 1,
                Operation::Negate => top = -top,
                Operation::Binary(binary) => top = binary.apply(pending.pop().unwrap_or(0), top),
            }
        }
        top
    }
}
