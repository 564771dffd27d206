//! The least sort of a term, as mCRL2 counts. It has holes where only `[]` or `{}` tells of it.

use omega_core::Stop;
use omega_core::hash::HashMap;

use crate::data::{Data, Kind, Level, Op, Sort, SortId, Term, deeper};

pub(super) struct Inference {
    pub data: Data,
    known: HashMap<Term, SortId>,
}

impl Inference {
    pub fn new(data: Data) -> Self {
        Self { data, known: HashMap::default() }
    }

    pub fn list(&mut self, element: SortId) -> Result<SortId, Stop> {
        self.data.sorts.intern(Sort::List(element))
    }

    pub fn collection(&mut self, kind: Kind, is_finite: bool, of: SortId) -> Result<SortId, Stop> {
        self.data.sorts.intern(Sort::Collection { kind, is_finite, element: of })
    }

    pub fn element(&self, container: SortId) -> SortId {
        self.data.sorts.element(container).unwrap_or(SortId::UNKNOWN)
    }

    pub fn is_finite(&self, sort: SortId) -> bool {
        matches!(self.data.sorts[sort], Sort::Collection { is_finite: true, .. })
    }

    /// A collection with this finiteness, and any other sort itself.
    pub fn finite_if(&mut self, is_finite: bool, sort: SortId) -> Result<SortId, Stop> {
        let Sort::Collection { kind, element, .. } = self.data.sorts[sort] else { return Ok(sort) };
        self.collection(kind, is_finite, element)
    }

    /// The least sort that holds both. Unlike a variable, a constant widens in every part.
    pub fn join(&mut self, one: SortId, other: SortId) -> Result<SortId, Stop> {
        if one == other || one == SortId::UNKNOWN {
            return Ok(other);
        }
        let sorts = [one, other].map(|sort| self.data.sorts[sort].clone());
        deeper(|| match sorts {
            [Sort::Number(one), Sort::Number(other)] => Ok(one.max(other).sort()),
            [Sort::List(one), Sort::List(other)] => {
                self.join(one, other).and_then(|element| self.list(element))
            }
            [Sort::Collection { kind, is_finite, element }, _] if other != SortId::UNKNOWN => {
                let element = self.join(element, self.element(other))?;
                self.collection(kind, is_finite && self.is_finite(other), element)
            }
            [Sort::Function(own, one), Sort::Function(theirs, other)] => {
                let domain = own.iter().zip(&*theirs).map(|(&a, &b)| self.join(a, b));
                let domain = domain.collect::<Result<_, _>>()?;
                let result = self.join(one, other)?;
                self.data.sorts.intern(Sort::Function(domain, result))
            }
            _ => Ok(one),
        })
    }

    /// `sort` with `Pos` in its holes: what is never looked at may have any sort.
    pub fn filled(&mut self, sort: SortId) -> Result<SortId, Stop> {
        deeper(|| match self.data.sorts[sort].clone() {
            Sort::Unknown => Ok(Level::Pos.sort()),
            Sort::List(element) => self.filled(element).and_then(|element| self.list(element)),
            Sort::Collection { kind, is_finite, element } => {
                self.filled(element).and_then(|element| self.collection(kind, is_finite, element))
            }
            Sort::Function(domain, result) => {
                let domain = domain.iter().map(|&s| self.filled(s)).collect::<Result<_, _>>()?;
                let result = self.filled(result)?;
                self.data.sorts.intern(Sort::Function(domain, result))
            }
            _ => Ok(sort),
        })
    }

    /// The least sort that holds all `terms`.
    pub fn common<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t Term>,
    ) -> Result<SortId, Stop> {
        terms.into_iter().try_fold(SortId::UNKNOWN, |sort, &term| {
            let own = self.least(term)?;
            self.join(sort, own)
        })
    }

    pub fn least(&mut self, term: Term) -> Result<SortId, Stop> {
        if let Some(&known) = self.known.get(&term) {
            return Ok(known);
        }
        let sort = deeper(|| self.infer(term))?;
        self.known.insert(term, sort);
        Ok(sort)
    }

    fn infer(&mut self, term: Term) -> Result<SortId, Stop> {
        let (op, parts) = self.data.terms.parts(term);
        Ok(match (op, &parts[..]) {
            (Op::Number(_) | Op::Length | Op::Count, _) => self.data.level(term).sort(),
            (Op::Variable(_) | Op::Function(_) | Op::Construct(_), _) => {
                self.data.declared_sort(term).expect("a name has a declared sort")
            }
            (Op::Apply, &[function, ..]) => {
                self.least(function).map(|f| self.data.sorts.result(f))?
            }
            (Op::Lambda, &[ref bound @ .., body]) => {
                let domain = bound.iter().map(|&v| self.least(v)).collect::<Result<_, _>>()?;
                let result = self.least(body)?;
                self.data.sorts.intern(Sort::Function(domain, result))?
            }
            (Op::If, [_, all @ ..]) | (Op::Postponed | Op::Union, all) => self.common(all)?,
            (Op::Difference | Op::Intersection, &[one, other]) => {
                let (both, one, other) =
                    (self.common(&parts)?, self.least(one)?, self.least(other)?);
                let is_finite =
                    self.is_finite(one) || op == Op::Intersection && self.is_finite(other);
                self.finite_if(is_finite, both)?
            }
            (Op::Nil | Op::Cons, _) => {
                let (elements, rest) = self.data.terms.elements(term);
                let rest = if rest == Term::NIL { SortId::UNKNOWN } else { self.least(rest)? };
                let list = self.common(&elements).and_then(|element| self.list(element))?;
                self.join(list, rest)?
            }
            (Op::Snoc | Op::Concat | Op::Tail | Op::RTail, _) => {
                let (lists, last) = parts.split_at(if op == Op::Snoc { 1 } else { parts.len() });
                let (lists, last) = (self.common(lists)?, self.common(last)?);
                self.list(last).and_then(|list| self.join(list, lists))?
            }
            (Op::Head | Op::RHead | Op::At | Op::Pick, &[list, ..]) => {
                self.least(list).map(|l| self.element(l))?
            }
            (Op::Literal(kind), _) => {
                let element =
                    self.common(parts.iter().step_by(1 + usize::from(kind == Kind::Bag)))?;
                self.collection(kind, true, element)?
            }
            (Op::Update | Op::Table(Kind::Function), &[base, ref entries @ ..]) => {
                let keys = self.common(entries.iter().step_by(2))?;
                let values = self.common(entries.iter().skip(1).step_by(2))?;
                let updates = self.data.sorts.intern(Sort::Function([keys].into(), values))?;
                self.least(base).and_then(|base| self.join(base, updates))?
            }
            (Op::Comprehension(kind) | Op::Table(kind), &[base, ref entries @ ..]) => {
                let bound = self.data.terms.arguments(base).first().copied();
                let element = self.common(bound.iter().chain(entries.iter().step_by(2)))?;
                self.collection(kind, base == kind.absent(), element)?
            }
            (Op::Complement(element), _) => self.collection(Kind::Set, false, element)?,
            (Op::SetToBag | Op::BagToSet, &[operand]) => {
                let kind = if op == Op::SetToBag { Kind::Bag } else { Kind::Set };
                let element = self.least(operand).map(|sort| self.element(sort))?;
                self.collection(kind, false, element)?
            }
            _ if op.is_arithmetic() => {
                let levels =
                    parts.iter().map(|&p| Ok(self.least(p)?.level().unwrap_or(Level::Pos)));
                let levels = levels.collect::<Result<Vec<_>, Stop>>()?;
                let level = op.result(&fitted(op, levels)).unwrap_or(Level::Real);
                // mCRL2 has no `abs` on `Pos`.
                if op == Op::Abs { level.max(Level::Nat) } else { level }.sort()
            }
            _ => SortId::BOOL,
        })
    }
}

/// The sorts of the operands of `op`, narrowed to what it takes.
pub(super) fn fitted(op: Op, mut levels: Vec<Level>) -> Vec<Level> {
    match (op, &mut levels[..]) {
        (Op::Div | Op::Mod, [_, divisor]) => *divisor = Level::Pos,
        (Op::Convert(from, _), [operand]) => *operand = from.min(*operand),
        _ => {}
    }
    levels
}
