//! Terms, each stored once.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive};
use omega_core::hash::HashSet;
use omega_core::{Id, Interner, SliceInterner, Stop, define_id};
use smallvec::SmallVec;

use super::{Kind, Number, Op, VariableId};

/// An expression or a value of one [`Pbes`](crate::Pbes), which can [`show`](crate::Pbes::show) it.
// The low bits are `0` for a small integer, `01` for an exact value and `11` for any other node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) u32);

pub(crate) type Arguments = SmallVec<[Term; 8]>;

impl Term {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(2);
    pub(crate) const FALSE: Self = Self(0b001);
    pub(crate) const TRUE: Self = Self(0b101);
    pub(crate) const NIL: Self = Self(0b1001);

    #[inline]
    pub(crate) fn truth(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub(crate) fn as_truth(self) -> Option<bool> {
        (self.0 | 0b100 == 0b101).then_some(self == Self::TRUE)
    }

    #[inline]
    pub(crate) fn small(number: i64) -> Option<Self> {
        i32::try_from(number.checked_mul(2)?).ok().map(|doubled| Self(doubled.cast_unsigned()))
    }

    #[inline]
    pub(crate) fn as_small(self) -> Option<i64> {
        (self.0 & 1 == 0).then_some(i64::from(self.0.cast_signed() >> 1))
    }

    /// Whether this is a value that equals no other exact one: not stuck, open, or a function.
    #[inline]
    pub(crate) fn is_exact(self) -> bool {
        self.0 & 0b11 != 0b11
    }

    #[inline]
    fn node(self) -> Option<usize> {
        (self.0 & 1 == 1).then_some(self.0 as usize >> 2)
    }
}

define_id!(RowId, "terms");

#[derive(Clone, Copy, Debug)]
struct Facts {
    op: Op,
    free: RowId,
    /// The number of nodes of the term as a tree, up to `u32::MAX`.
    size: u32,
    has_call: bool,
    is_exact: bool,
    is_undecided: bool,
}

const SMALL: Facts = Facts {
    op: Op::Number(u32::MAX),
    free: RowId(0),
    size: 1,
    has_call: false,
    is_exact: true,
    is_undecided: false,
};
const MAX_TERMS: usize = (1 << 30) - 1;

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    ops: Interner<RowId, Op>,
    /// The [`symbol`](Self::symbol), then the arguments.
    nodes: SliceInterner<RowId, Term>,
    facts: Vec<Facts>,
    variable_sets: SliceInterner<RowId, VariableId>,
    /// Numerator and denominator.
    numbers: Interner<RowId, (BigInt, BigInt)>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self {
            ops: Interner::default(),
            nodes: SliceInterner::default(),
            facts: Vec::new(),
            variable_sets: SliceInterner::default(),
            numbers: Interner::default(),
        };
        terms.variable_sets.intern(&[]).expect("one set fits");
        for op in [Op::False, Op::True, Op::Nil] {
            terms.node(op, &[]).expect("three terms fit");
        }
        terms
    }
}

impl Terms {
    /// A word that stands for `op` at the start of a key.
    #[inline]
    pub fn symbol(&mut self, op: Op) -> Result<Term, Stop> {
        Ok(Term(self.ops.intern(op)?.raw()))
    }

    /// The term with this head and these arguments, as it stands.
    pub fn node(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        let mut key = SmallVec::<[Term; 32]>::new();
        key.push(self.symbol(op)?);
        key.extend_from_slice(arguments);
        let index = self.nodes.intern(&key)?.index();
        if index == self.facts.len() {
            if index == MAX_TERMS {
                return Err(Stop::Capacity { of: "terms", limit: MAX_TERMS as u64 });
            }
            let facts = self.derive(op, arguments)?;
            self.facts.push(facts);
        }
        Ok(self.term_at(index))
    }

    #[inline]
    fn term_at(&self, index: usize) -> Term {
        Term((index as u32) << 2 | if self.facts[index].is_exact { 0b01 } else { 0b11 })
    }

    /// The term with this symbol and these arguments, if it exists.
    #[inline]
    pub fn find(&self, key: &[Term]) -> Option<Term> {
        self.nodes.get(key).map(|node| self.term_at(node.index()))
    }

    fn derive(&mut self, op: Op, arguments: &[Term]) -> Result<Facts, Stop> {
        let is_canonical = matches!(op, Op::Number(_) | Op::Table(Kind::Set | Kind::Bag));
        let mut facts = Facts {
            op,
            has_call: matches!(op, Op::Call(_)),
            is_exact: is_canonical || op.is_constructor(),
            is_undecided: matches!(op, Op::Postponed | Op::Forall | Op::Exists),
            ..SMALL
        };
        let mut free = SmallVec::<[VariableId; 32]>::new();
        for &argument in arguments {
            let inner = self.facts(argument);
            facts.size = facts.size.saturating_add(inner.size);
            facts.has_call |= inner.has_call;
            facts.is_exact &= inner.is_exact;
            facts.is_undecided |= inner.is_undecided && op != Op::Lambda;
            free.extend_from_slice(self.free(argument));
        }
        if let Op::Variable(variable) = op {
            free.push(variable);
        } else if op.is_binder() {
            let bound = &arguments[..arguments.len() - 1];
            free.retain(|free| bound.iter().all(|&bound| self.op(bound) != Op::Variable(*free)));
        }
        if !free.is_empty() {
            free.sort_unstable();
            free.dedup();
            facts.free = self.variable_sets.intern(&free)?;
        }
        Ok(facts)
    }

    #[inline]
    fn facts(&self, term: Term) -> &Facts {
        term.node().map_or(&SMALL, |node| &self.facts[node])
    }

    #[inline]
    pub fn op(&self, term: Term) -> Op {
        self.facts(term).op
    }

    #[inline]
    pub fn arguments(&self, term: Term) -> &[Term] {
        term.node().map_or(&[], |node| &self.nodes.rows()[node][1..])
    }

    /// The head, and a copy of the arguments that does not borrow the store.
    #[inline]
    pub fn parts(&self, term: Term) -> (Op, Arguments) {
        (self.op(term), self.arguments(term).into())
    }

    /// The operands of `term` if it is this junction, and otherwise `term` alone.
    pub fn operands(&self, junction: Op, term: Term) -> Arguments {
        if self.op(term) == junction { self.arguments(term).into() } else { [term][..].into() }
    }

    /// The free variables, in order.
    #[inline]
    pub fn free(&self, term: Term) -> &[VariableId] {
        &self.variable_sets[self.facts(term).free]
    }

    #[inline]
    pub fn is_closed(&self, term: Term) -> bool {
        self.facts(term).free == RowId(0)
    }

    pub fn mentions(&self, term: Term, variable: VariableId) -> bool {
        self.free(term).binary_search(&variable).is_ok()
    }

    pub fn size(&self, term: Term) -> usize {
        self.facts(term).size as usize
    }

    /// Whether a predicate variable occurs.
    pub fn has_call(&self, term: Term) -> bool {
        self.facts(term).has_call
    }

    /// Whether a closed term has a value that is not known, unlike a stuck term, which has none.
    pub fn is_undecided(&self, term: Term) -> bool {
        self.facts(term).is_undecided
    }

    pub fn variable(&mut self, variable: VariableId) -> Result<Term, Stop> {
        self.node(Op::Variable(variable), &[])
    }

    pub fn as_variable(&self, term: Term) -> Option<VariableId> {
        if let Op::Variable(variable) = self.op(term) { Some(variable) } else { None }
    }

    /// The variables and the body of a binder.
    pub fn binder(&self, term: Term) -> (SmallVec<[VariableId; 2]>, Term) {
        let (&body, bound) = self.arguments(term).split_last().expect("a binder has a body");
        (bound.iter().filter_map(|&bound| self.as_variable(bound)).collect(), body)
    }

    pub fn rational(&mut self, number: Number) -> Result<Term, Stop> {
        match number.numer().to_i64().filter(|_| number.is_integer()).and_then(Term::small) {
            Some(small) => Ok(small),
            None => {
                let place = self.numbers.intern(number.into_raw())?;
                self.node(Op::Number(place.raw()), &[])
            }
        }
    }

    pub fn integer(&mut self, number: i128) -> Result<Term, Stop> {
        let small = i64::try_from(number).ok().and_then(Term::small);
        small.map_or_else(|| self.rational(Number::from_integer(number.into())), Ok)
    }

    pub fn number(&self, term: Term) -> Option<Number> {
        match (term.as_small(), self.op(term)) {
            (Some(small), _) => Some(Number::from_integer(small.into())),
            (_, Op::Number(place)) => {
                let (numerator, denominator) = self.numbers[RowId(place)].clone();
                Some(Number::new_raw(numerator, denominator))
            }
            _ => None,
        }
    }

    /// The value of an integer that fits a machine word.
    #[inline]
    pub fn as_integer(&self, term: Term) -> Option<i64> {
        term.as_small().or_else(|| {
            let Op::Number(place) = self.op(term) else { return None };
            let (numerator, denominator) = &self.numbers[RowId(place)];
            numerator.to_i64().filter(|_| denominator.is_one())
        })
    }

    /// `list`, its tail, the tail of that, and so on.
    pub fn suffixes(&self, list: Term) -> impl Iterator<Item = Term> {
        let tail = |&list: &Term| (self.op(list) == Op::Cons).then(|| self.arguments(list)[1]);
        std::iter::successors(Some(list), tail)
    }

    /// The first elements of a list, and what follows them: [`Term::NIL`] if that is all.
    pub fn elements(&self, mut list: Term) -> (Vec<Term>, Term) {
        let mut elements = Vec::new();
        while let (Op::Cons, &[head, tail]) = (self.op(list), self.arguments(list)) {
            elements.push(head);
            list = tail;
        }
        (elements, list)
    }

    pub fn list(&mut self, elements: &[Term], rest: Term) -> Result<Term, Stop> {
        elements.iter().try_rfold(rest, |tail, &head| self.node(Op::Cons, &[head, tail]))
    }

    /// The distinct terms within `roots`, those included.
    pub fn subterms(&self, roots: impl IntoIterator<Item = Term>) -> impl Iterator<Item = Term> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), HashSet::default());
        std::iter::from_fn(move || {
            let term = std::iter::from_fn(|| pending.pop()).find(|&term| seen.insert(term))?;
            pending.extend(self.arguments(term));
            Some(term)
        })
    }

    /// The distinct instances of predicate variables in `formula`, from left to right.
    pub fn calls(&self, formula: Term) -> Vec<Term> {
        let (mut calls, mut pending) = (Vec::new(), vec![formula]);
        let mut seen = HashSet::default();
        while let Some(term) = pending.pop() {
            match self.op(term) {
                _ if !self.has_call(term) || !seen.insert(term) => {}
                Op::Call(_) => calls.push(term),
                _ => pending.extend(self.arguments(term).iter().rev()),
            }
        }
        calls
    }
}
