//! `==`, `<` and `<=` on values of every sort.

use std::sync::Arc;

use omega_core::{Id, Stop};

use super::Engine;
use crate::data::{Arguments, Data, FunctionId, Kind, Op, Role, SortId, Term, order};

/// The comparisons for which the user has rules. On a free sort, `==` needs none.
pub(super) fn declared(data: &Data) -> Vec<(Op, SortId, FunctionId)> {
    let functions = FunctionId::range(data.functions.len()).zip(&data.functions);
    let own = functions.filter(|(_, function)| function.role == Role::Comparison);
    let op = |name: &str| match name {
        "==" => Op::Equal,
        "<" => Op::Less,
        _ => Op::AtMost,
    };
    let own =
        own.map(|(id, function)| (op(&function.name), data.sorts.domain(function.sort)[0], id));
    own.filter(|&(op, sort, _)| op != Op::Equal || !data.sorts.is_free(sort)).collect()
}

impl Engine<'_> {
    /// `None` if the comparison is stuck, or follows from the laws for open terms.
    pub(super) fn compare(&mut self, op: Op, a: Term, b: Term) -> Result<Option<Term>, Stop> {
        let sort = self.data.declared_sort(a);
        let own = self.comparisons.iter().find(|own| own.0 == op && Some(own.1) == sort);
        let terms = &self.data.terms;
        if a == b {
            Ok(Some(Term::truth(op != Op::Less)))
        } else if let Some(&(.., function)) = own {
            self.call(function, &[a, b])
        } else if op == Op::Equal {
            if a.is_exact() && b.is_exact() {
                Ok(Some(Term::FALSE))
            } else {
                self.extensional(a, b)
            }
        } else if let (Some(a), Some(b)) = (terms.number(a), terms.number(b)) {
            Ok(Some(Term::truth(order(&a, &b).is_lt())))
        } else if let (Op::Table(kind @ (Kind::Set | Kind::Bag)), Op::Table(_)) =
            (terms.op(a), terms.op(b))
        {
            let (excess, empty) = (
                self.apply(Op::Difference, &[a, b])?,
                self.table(kind, kind.absent(), Vec::new())?,
            );
            let within = self.make(Op::Equal, &[excess, empty])?;
            let equal = if op == Op::Less { self.make(Op::Equal, &[a, b])? } else { Term::FALSE };
            self.make(Op::If, &[equal, Term::FALSE, within]).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Compares constructor terms, open or not: by their heads, then from left to right.
    pub(super) fn structural(&mut self, op: Op, a: Term, b: Term) -> Result<Option<Term>, Stop> {
        let ((head, left), (other, right)) = (self.data.terms.parts(a), self.data.terms.parts(b));
        if !head.is_constructor() || !other.is_constructor() {
            return Ok(None);
        }
        if let Op::Construct(function) = head {
            let sort = self.data.sorts.result(self.data.function(function).sort);
            let is_struct = self.data.sorts.declaration(sort).is_some_and(|sort| sort.is_struct);
            if op != Op::Equal && (!is_struct || self.comparisons.iter().any(|own| own.1 == sort)) {
                return Ok(None);
            }
        }
        let rank = |op| match op {
            Op::Construct(function) => function.index(),
            _ => usize::from(matches!(op, Op::True | Op::Cons)),
        };
        if head != other {
            return Ok(Some(Term::truth(op != Op::Equal && rank(head) < rank(other))));
        }
        let mut rest = Term::truth(op != Op::Less);
        for (at, (&a, &b)) in left.iter().zip(&right).enumerate().rev() {
            if at + 1 == left.len() {
                rest = self.make(op, &[a, b])?;
                continue;
            }
            let less = if op == Op::Equal { Term::FALSE } else { self.make(Op::Less, &[a, b])? };
            let equal = self.make(Op::Equal, &[a, b])?;
            rest = self.make(Op::If, &[equal, rest, less])?;
        }
        Ok(Some(rest))
    }

    /// The sorts of what a function takes, or of the elements of a set that has a predicate.
    fn domain(&self, value: Term) -> Option<Arc<[SortId]>> {
        let terms = &self.data.terms;
        let domain = match terms.op(value) {
            Op::Table(_) => return self.domain(terms.arguments(value)[0]),
            Op::Lambda => {
                terms.binder(value).0.iter().map(|&v| self.data.variable(v).sort).collect()
            }
            _ => self.data.sorts.domain(self.data.declared_sort(value)?),
        };
        (!domain.is_empty()).then_some(domain)
    }

    /// Whether two functions, sets or bags agree everywhere.
    fn extensional(&mut self, a: Term, b: Term) -> Result<Option<Term>, Stop> {
        let terms = &self.data.terms;
        let tables = [a, b].map(|value| matches!(terms.op(value), Op::Table(_)).then_some(value));
        let base = |at: usize, value| tables[at].map_or(value, |table| terms.arguments(table)[0]);
        let (has_one_base, domain) = (base(0, a) == base(1, b), self.domain(a).or(self.domain(b)));
        let op = match (terms.op(a), terms.op(b)) {
            (Op::Table(Kind::Set), _) | (_, Op::Table(Kind::Set)) => Op::In,
            (Op::Table(Kind::Bag), _) | (_, Op::Table(Kind::Bag)) => Op::Count,
            _ => Op::Apply,
        };
        let agree = |engine: &mut Self, key: &[Term]| {
            let [a, b] = [a, b].map(|value| match op {
                Op::Apply => engine.make(op, &[&[value], key].concat()),
                _ => engine.make(op, &[key[0], value]),
            });
            engine.make(Op::Equal, &[a?, b?])
        };
        let entries = Vec::from_iter(tables.into_iter().flatten().flat_map(|t| self.entries(t)));
        let tests =
            entries.iter().map(|&(key, _)| agree(self, &[key])).collect::<Result<Vec<_>, _>>()?;
        let at_keys = self.make(Op::And, &tests)?;
        if has_one_base || at_keys == Term::FALSE {
            return Ok(Some(at_keys));
        }
        let Some(domain) = domain else { return Ok(None) };
        let variables = domain.iter().map(|&sort| self.fresh("x", sort));
        let variables = variables.collect::<Result<Arguments, _>>()?;
        let body = agree(self, &variables)?;
        variables
            .iter()
            .try_rfold(body, |body, &bound| self.make(Op::Forall, &[bound, body]))
            .map(Some)
    }
}
