//! The symbols at the head of terms, with their names and the sorts of their results.

use super::{FunctionId, Level, SortId, Term, VariableId};

/// What an [`Op::Table`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Set,
    Bag,
    Function,
}

impl Kind {
    /// What a set or a bag holds for an element that it lacks.
    pub fn absent(self) -> Term {
        if self == Self::Set { Term::FALSE } else { Term::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    False,
    True,
    /// A position in the table of large numbers. A small number lies in its [`Term`].
    Number(u32),
    Variable(VariableId),
    /// A constructor of a free sort, with its arguments if it is applied.
    Construct(FunctionId),
    /// Any other function, with its first arguments if it is applied.
    Function(FunctionId),
    /// An instance of the predicate variable of this equation.
    Call(u32),
    /// The function, then its arguments.
    Apply,
    /// The variables, then the body. A quantifier has one variable.
    Lambda,
    Forall,
    Exists,
    Not,
    And,
    Or,
    If,
    Equal,
    Less,
    AtMost,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Exp,
    Min,
    Max,
    Abs,
    Succ,
    Pred,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Convert(Level, Level),
    /// A closed term that is too costly to compute ahead of time, and so is not yet a value.
    Postponed,
    Nil,
    Cons,
    Snoc,
    Concat,
    Head,
    Tail,
    RHead,
    RTail,
    At,
    Length,
    In,
    Count,
    /// The least element of a finite set or bag.
    Pick,
    /// A set by its elements, or a bag by elements and counts in turn.
    Literal(Kind),
    /// The set or bag of a `Lambda`.
    Comprehension(Kind),
    Union,
    Difference,
    Intersection,
    /// Holds the sort of the elements.
    Complement(SortId),
    SetToBag,
    BagToSet,
    Update,
    /// A value: a base, then keys in order, each with a value that the base does not give it.
    /// The base is a function or, for a set or bag, perhaps a constant.
    Table(Kind),
    /// The value of this open term, given values for its free variables.
    Close(Term),
    /// Like `Close` on an `Exists`, but gives candidates among which are all its witnesses, or `False`.
    Witnesses(Term),
    /// Candidates, one by one.
    Tuple,
    /// Candidates that are integers: the least and the greatest of each range in turn.
    Ranges,
}

const NAMES: [(&str, Op); 19] = [
    ("if", Op::If),
    ("exp", Op::Exp),
    ("min", Op::Min),
    ("max", Op::Max),
    ("abs", Op::Abs),
    ("succ", Op::Succ),
    ("pred", Op::Pred),
    ("sqrt", Op::Sqrt),
    ("floor", Op::Floor),
    ("ceil", Op::Ceil),
    ("round", Op::Round),
    ("head", Op::Head),
    ("tail", Op::Tail),
    ("rhead", Op::RHead),
    ("rtail", Op::RTail),
    ("count", Op::Count),
    ("pick", Op::Pick),
    ("Set2Bag", Op::SetToBag),
    ("Bag2Set", Op::BagToSet),
];

impl Op {
    /// The built-in function with this name.
    pub fn named(name: &str) -> Option<Self> {
        let level = |name| ["Pos", "Nat", "Int", "Real"].iter().position(|&known| known == name);
        let conversion = || {
            let (from, to) = name.split_once('2').filter(|(from, to)| from != to)?;
            Some(Self::Convert(Level::ALL[level(from)?], Level::ALL[level(to)?]))
        };
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, op)| op).or_else(conversion)
    }

    /// The name of a built-in function.
    pub fn name(self) -> Option<String> {
        if let Self::Convert(from, to) = self {
            return Some(format!("{from:?}2{to:?}"));
        }
        NAMES.iter().find(|(_, op)| *op == self).map(|(name, _)| (*name).to_owned())
    }

    pub fn is_binder(self) -> bool {
        matches!(self, Self::Lambda | Self::Forall | Self::Exists)
    }

    /// Whether two terms with such heads are equal only if the heads and the arguments are.
    pub fn is_constructor(self) -> bool {
        matches!(self, Self::False | Self::True | Self::Construct(_) | Self::Nil | Self::Cons)
    }

    /// Whether it is built in, and has no value on some arguments.
    pub fn is_partial(self) -> bool {
        use Op::{At, Convert, Divide, Exp, Head, Pick, RHead, RTail, Tail};
        matches!(self, Head | Tail | RHead | RTail | At | Pick | Divide | Exp | Convert(..))
    }

    /// The truth value that decides a junction or a quantifier at once.
    pub fn absorbing(self) -> Term {
        Term::truth(matches!(self, Self::Or | Self::Exists))
    }

    /// The junction that a quantifier stands for.
    pub fn junction(self) -> Self {
        if matches!(self, Self::Or | Self::Exists) { Self::Or } else { Self::And }
    }

    /// What negation turns a junction or a quantifier into.
    pub fn dual(self) -> Self {
        match self {
            Self::And => Self::Or,
            Self::Or => Self::And,
            Self::Forall => Self::Exists,
            _ => Self::Forall,
        }
    }

    pub fn is_arithmetic(self) -> bool {
        self.result(&[Level::Pos]).or(self.result(&[Level::Pos; 2])).is_some()
    }

    /// The sort of an arithmetic operation on numbers of these sorts.
    pub fn result(self, operands: &[Level]) -> Option<Level> {
        use Level::{Int, Nat, Pos, Real};
        Some(match (self, operands) {
            (Self::Add, &[Pos, Nat] | &[Nat, Pos]) | (Self::Succ, &[Nat]) => Pos,
            (Self::Max, &[a, b]) if a.max(b) < Real => a.min(b),
            (Self::Add | Self::Multiply | Self::Min | Self::Max, &[a, b]) => a.max(b),
            (Self::Subtract, &[a, b]) => a.max(b).max(Int),
            (Self::Divide, &[_, _]) | (Self::Exp, &[_, Int]) => Real,
            (Self::Div, &[a, Pos]) if a < Real => a.max(Nat),
            (Self::Mod, &[a, Pos]) if a < Real => Nat,
            (Self::Abs, &[Int]) | (Self::Pred, &[Pos]) | (Self::Sqrt, &[Pos | Nat]) => Nat,
            (Self::Exp, &[a, Pos | Nat]) | (Self::Abs | Self::Succ, &[a]) => a,
            (Self::Negate | Self::Pred, &[a]) => a.max(Int),
            (Self::Floor | Self::Ceil | Self::Round, &[_]) => Int,
            (Self::Convert(from, to), &[a]) if a <= from => to,
            _ => return None,
        })
    }
}
