//! Sorts, and which of them widen to which.

use std::ops::Index;
use std::sync::Arc;

use num_traits::Signed;
use omega_core::{Id, Interner, Stop, define_id};

use super::{FunctionId, Kind, Number, deeper};

define_id!(pub(crate) SortId, "sorts");

/// A sort of numbers. Each holds those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Level {
    Pos,
    Nat,
    Int,
    Real,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Pos, Self::Nat, Self::Int, Self::Real];

    /// The least sort that holds `number`.
    pub fn of(number: &Number) -> Self {
        match number {
            _ if !number.is_integer() => Self::Real,
            _ if number.is_negative() => Self::Int,
            _ if number.is_positive() => Self::Pos,
            _ => Self::Nat,
        }
    }

    pub fn least(self) -> Option<i32> {
        [Some(1), Some(0), None, None][self as usize]
    }

    pub fn sort(self) -> SortId {
        SortId(self as u32)
    }
}

impl SortId {
    pub const BOOL: Self = Self(4);
    pub const UNKNOWN: Self = Self(5);

    pub fn level(self) -> Option<Level> {
        Level::ALL.get(self.index()).copied()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Number(Level),
    Bool,
    /// The elements of `[]` and `{}`. It widens to every sort.
    Unknown,
    List(SortId),
    Collection {
        kind: Kind,
        is_finite: bool,
        element: SortId,
    },
    Function(Arc<[SortId]>, SortId),
    /// A position in [`Sorts::declared`].
    Declared(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub name: Arc<str>,
    pub is_struct: bool,
    /// Whether different constructor terms are different values: no rule says otherwise.
    pub is_free: bool,
    /// Whether the user's `==` may hold between different values, of this sort or within it.
    pub is_quotient: bool,
    pub constructors: Vec<FunctionId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sorts {
    interned: Interner<SortId, Sort>,
    pub declared: Vec<Declared>,
}

impl Default for Sorts {
    fn default() -> Self {
        let mut interned = Interner::default();
        for sort in Level::ALL.map(Sort::Number).into_iter().chain([Sort::Bool, Sort::Unknown]) {
            interned.intern(sort).expect("six sorts fit");
        }
        Self { interned, declared: Vec::new() }
    }
}

impl Index<SortId> for Sorts {
    type Output = Sort;

    fn index(&self, sort: SortId) -> &Sort {
        &self.interned[sort]
    }
}

impl Sorts {
    pub fn intern(&mut self, sort: Sort) -> Result<SortId, Stop> {
        self.interned.intern(sort)
    }

    pub fn ids(&self) -> impl Iterator<Item = SortId> + use<> {
        SortId::range(self.interned.len())
    }

    pub fn declaration(&self, sort: SortId) -> Option<&Declared> {
        if let Sort::Declared(at) = self[sort] { Some(&self.declared[at]) } else { None }
    }

    pub fn is_free(&self, sort: SortId) -> bool {
        self.declaration(sort).is_some_and(|declared| declared.is_free)
    }

    pub fn is_quotient(&self, sort: SortId) -> bool {
        let inner =
            |&sort: &SortId| self.element(sort).or(Some(self.result(sort)).filter(|&r| r != sort));
        let innermost = std::iter::successors(Some(sort), inner).last();
        innermost.and_then(|sort| self.declaration(sort)).is_some_and(|sort| sort.is_quotient)
    }

    /// The arguments of a function, and none for any other sort.
    pub fn domain(&self, sort: SortId) -> Arc<[SortId]> {
        if let Sort::Function(domain, _) = &self[sort] { domain.clone() } else { Arc::default() }
    }

    /// The result of a function, and any other sort itself.
    pub fn result(&self, sort: SortId) -> SortId {
        if let Sort::Function(_, result) = self[sort] { result } else { sort }
    }

    pub fn element(&self, sort: SortId) -> Option<SortId> {
        match self[sort] {
            Sort::List(element) | Sort::Collection { element, .. } => Some(element),
            _ => None,
        }
    }

    pub fn is_known(&self, sort: SortId) -> bool {
        let innermost = std::iter::successors(Some(sort), |&sort| self.element(sort)).last();
        innermost != Some(SortId::UNKNOWN)
    }

    /// Whether it widens to no other sort.
    pub fn is_widest(&self, sort: SortId) -> bool {
        match self[sort] {
            Sort::Number(level) => level == Level::Real,
            Sort::Collection { is_finite, .. } => !is_finite,
            Sort::List(inner) | Sort::Function(_, inner) => deeper(|| self.is_widest(inner)),
            Sort::Bool | Sort::Unknown | Sort::Declared(_) => true,
        }
    }

    /// The number of steps by which `from` widens to `to`, if it does.
    pub fn distance(&self, from: SortId, to: SortId) -> Option<u32> {
        if from == to || from == SortId::UNKNOWN {
            return Some(0);
        }
        deeper(|| match (&self[from], &self[to]) {
            (Sort::Number(from), Sort::Number(to)) => (*to as u32).checked_sub(*from as u32),
            (Sort::List(from), Sort::List(to)) => self.distance(*from, *to),
            (Sort::Function(one, from), Sort::Function(other, to)) if one == other => {
                self.distance(*from, *to)
            }
            // An infinite set of `Pos` does not say whether it holds 0, so it does not widen.
            (
                Sort::Collection { kind, is_finite: true, element: from },
                Sort::Collection { kind: other, is_finite, element: to },
            ) if kind == other => Some(self.distance(*from, *to)? + u32::from(!is_finite)),
            _ => None,
        })
    }

    /// The least sort to which both widen.
    pub fn join(&self, one: SortId, other: SortId) -> Option<SortId> {
        match (self.distance(one, other), self.distance(other, one)) {
            (Some(_), _) => Some(other),
            (_, Some(_)) => Some(one),
            _ => None,
        }
    }

    /// The sort as mCRL2 writes it.
    pub fn text(&self, sort: SortId) -> String {
        deeper(|| match &self[sort] {
            Sort::Number(level) => format!("{level:?}"),
            Sort::Bool => "Bool".to_owned(),
            Sort::Unknown => "?".to_owned(),
            Sort::List(element) => format!("List({})", self.text(*element)),
            Sort::Collection { kind, is_finite, element } => {
                format!("{}{kind:?}({})", if *is_finite { "F" } else { "" }, self.text(*element))
            }
            Sort::Function(domain, result) => {
                let factor = |&sort: &SortId| match self[sort] {
                    Sort::Function(..) => format!("({})", self.text(sort)),
                    _ => self.text(sort),
                };
                let domain = Vec::from_iter(domain.iter().map(factor)).join(" # ");
                format!("{domain} -> {}", self.text(*result))
            }
            Sort::Declared(at) => self.declared[*at].name.to_string(),
        })
    }
}
