//! Makes the sort of every term evident from its text.
//!
//! Terms carry no sorts, and reduction puts constants such as `[]` for variables. A reader finds
//! the sort of `head([])` or `!{1}` nowhere, or finds another. So sorts are pushed down from the
//! declarations, and a term that does not show its own gets a conversion or an identity function:
//! `!{Pos2Nat(1)}`, `head((lambda x: List(Nat). x)([]))`.

use omega_core::Stop;
use omega_core::hash::HashMap;

use super::least::{Inference, fitted};
use crate::data::{Arguments, Kind, Level, Op, Sort, SortId, Term, VariableId, deeper};
use crate::{Equation, Pbes};

/// What the text of a term must do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    /// Its context gives the sort, so it may be a narrower number or a literal.
    Fit,
    /// It shows the sort by itself.
    Show,
}

/// A term, and the sort that its text shows.
type Shown = (Term, SortId);

struct Ascriber<'a> {
    sorts: Inference,
    equations: &'a [Equation],
    done: HashMap<(Term, SortId, Need), Shown>,
}

/// The same system, in terms that are fit to print and no longer simplified.
pub(super) fn system(Pbes { data, mut equations, init }: Pbes) -> Result<Pbes, Stop> {
    let mut ascriber =
        Ascriber { sorts: Inference::new(data), equations: &equations, done: HashMap::default() };
    for at in 0..ascriber.sorts.data.rules.len() {
        let mut rule = ascriber.sorts.data.rules[at].clone();
        let sort = ascriber.sorts.least(rule.left)?;
        rule.condition = ascriber.fitting(rule.condition, SortId::BOOL)?;
        rule.right = ascriber.fitting(rule.right, sort)?;
        ascriber.sorts.data.rules[at] = rule;
    }
    let bodies = equations.iter().map(|equation| ascriber.fitting(equation.body, SortId::BOOL));
    let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
    let (init, data) = (ascriber.fitting(init, SortId::BOOL)?, ascriber.sorts.data);
    equations.iter_mut().zip(bodies).for_each(|(equation, body)| equation.body = body);
    Ok(Pbes { data, equations, init })
}

impl Ascriber<'_> {
    fn node(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        self.sorts.data.terms.node(op, arguments)
    }

    fn variable(&mut self, sort: SortId) -> Result<Term, Stop> {
        let variable = self.sorts.data.new_variable("x".into(), sort)?;
        self.sorts.data.terms.variable(variable)
    }

    fn fitting(&mut self, term: Term, sort: SortId) -> Result<Term, Stop> {
        Ok(self.at(term, sort, Need::Fit)?.0)
    }

    fn showing(&mut self, term: Term, sort: SortId) -> Result<Term, Stop> {
        Ok(self.at(term, sort, Need::Show)?.0)
    }

    /// The sort that `term` has before a reader widens it to `wanted`.
    fn own(&mut self, term: Term, wanted: SortId) -> Result<SortId, Stop> {
        let least = self.sorts.least(term)?;
        match least.level() {
            Some(_) => Ok(least),
            None if self.sorts.is_finite(least) => self.sorts.finite_if(true, wanted),
            None => Ok(wanted),
        }
    }

    fn at(&mut self, term: Term, wanted: SortId, need: Need) -> Result<Shown, Stop> {
        if let Some(&done) = self.done.get(&(term, wanted, need)) {
            return Ok(done);
        }
        let own = self.own(term, wanted)?;
        let (mut new, mut shown) = deeper(|| self.build(term, own, Need::Fit))?;
        if need == Need::Show && shown != own {
            (new, shown) = deeper(|| self.build(term, own, need))?;
        }
        let result = match (shown.level(), wanted.level()) {
            _ if shown == wanted => (new, shown),
            (Some(from), Some(to)) if need == Need::Show || from > to => {
                (self.node(Op::Convert(from, to), &[new])?, wanted)
            }
            _ if need == Need::Show => {
                let variable = self.variable(wanted)?;
                let identity = self.node(Op::Lambda, &[variable; 2])?;
                (self.node(Op::Apply, &[identity, new])?, wanted)
            }
            _ => (new, shown),
        };
        self.done.insert((term, wanted, need), result);
        Ok(result)
    }

    /// An operand that shows its own sort, which widens to `wanted`.
    fn anchor(&mut self, term: &mut Term, wanted: SortId) -> Result<(), Stop> {
        let own = self.own(*term, wanted)?;
        self.showing(*term, own).map(|new| *term = new)
    }

    /// Operands that each fit their sort.
    fn each<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t mut Term>,
        sorts: impl IntoIterator<Item = SortId>,
    ) -> Result<(), Stop> {
        let mut pairs = terms.into_iter().zip(sorts);
        pairs.try_for_each(|(term, sort)| self.fitting(*term, sort).map(|new| *term = new))
    }

    /// Operands of one sort. One that shows it is enough for a literal beside it.
    fn together(&mut self, terms: &mut [Term], sort: SortId) -> Result<(), Stop> {
        let (first, mut is_shown) = (terms[0], false);
        for term in terms.iter_mut() {
            let (new, shown) = self.at(*term, sort, Need::Fit)?;
            is_shown |= shown == sort || shown.level().is_some();
            *term = new;
        }
        if !is_shown {
            terms[0] = self.showing(first, sort)?;
        }
        Ok(())
    }

    /// The elements of a literal, and the sort that they show. The first does what is needed.
    fn elements<'t>(
        &mut self,
        terms: impl IntoIterator<Item = &'t mut Term>,
        sort: SortId,
        mut need: Need,
    ) -> Result<SortId, Stop> {
        terms.into_iter().try_fold(SortId::UNKNOWN, |all, term| {
            let (new, shown) = self.at(*term, sort, std::mem::replace(&mut need, Need::Fit))?;
            *term = new;
            self.sorts.join(all, shown)
        })
    }

    /// The `Lambda` of a comprehension.
    fn predicate(&mut self, kind: Kind, lambda: Term) -> Result<Term, Stop> {
        let (_, mut parts) = self.sorts.data.terms.parts(lambda);
        let sort = if kind == Kind::Set { SortId::BOOL } else { Level::Nat.sort() };
        parts[1] = self.fitting(parts[1], sort)?;
        self.node(Op::Lambda, &parts)
    }

    /// `term` with operands that make it a `sort`. Only a literal may then show another.
    fn build(&mut self, term: Term, sort: SortId, need: Need) -> Result<Shown, Stop> {
        use std::iter::repeat;
        let (op, mut parts) = self.sorts.data.terms.parts(term);
        let (element, nat, mut shown) = (self.sorts.element(sort), Level::Nat.sort(), sort);
        let sort_of = |v: &VariableId| self.sorts.data.variable(*v).sort;
        match (op, &mut parts[..]) {
            (Op::False | Op::True | Op::Number(_) | Op::Variable(_), _) => {
                return Ok((term, self.sorts.least(term)?));
            }
            (Op::Postponed, &mut [inner]) => return self.at(inner, sort, need),
            (Op::Call(equation), all) => {
                let parameters = &self.equations[equation as usize].parameters;
                self.each(all, Vec::from_iter(parameters.iter().map(sort_of)))?;
            }
            (Op::Function(function) | Op::Construct(function), all) => {
                let data = &self.sorts.data;
                self.each(all, data.sorts.domain(data.function(function).sort).iter().copied())?;
                shown = self.sorts.least(term)?;
            }
            (Op::Apply, [function, arguments @ ..]) => {
                self.application(function, arguments, sort)?
            }
            (Op::Lambda, [.., body]) => {
                *body = self.showing(*body, self.sorts.data.sorts.result(sort))?;
            }
            (Op::Forall | Op::Exists, [_, all @ ..]) | (Op::Not | Op::And | Op::Or, all) => {
                self.each(all, repeat(SortId::BOOL))?;
            }
            (Op::If, [test, branches @ ..]) => {
                *test = self.fitting(*test, SortId::BOOL)?;
                self.together(branches, sort)?;
            }
            (Op::Equal | Op::Less | Op::AtMost, both) => {
                let common = self.sorts.common(&*both).and_then(|s| self.sorts.filled(s))?;
                self.together(both, common)?;
            }
            (Op::Nil | Op::Cons, _) => {
                let (mut elements, mut rest) = self.sorts.data.terms.elements(term);
                if rest == Term::NIL {
                    let element = self.elements(&mut elements, element, need)?;
                    shown = self.sorts.list(element)?;
                } else {
                    self.each(&mut elements, repeat(element))?;
                    self.anchor(&mut rest, sort)?;
                }
                return Ok((self.sorts.data.terms.list(&elements, rest)?, shown));
            }
            (Op::Concat | Op::Union, both) => self.together(both, sort)?,
            (Op::Tail | Op::RTail | Op::Snoc, [list, last @ ..]) => {
                self.anchor(list, sort)?;
                self.each(last, [element])?;
            }
            (Op::Head | Op::RHead | Op::At, [list, position @ ..]) => {
                self.sorts.list(sort).and_then(|sort| self.anchor(list, sort))?;
                self.each(position, [nat])?;
            }
            (Op::Pick, [of]) => {
                let least = self.sorts.least(*of)?;
                let is_bag = matches!(
                    self.sorts.data.sorts[least],
                    Sort::Collection { kind: Kind::Bag, .. }
                );
                let kind = if is_bag { Kind::Bag } else { Kind::Set };
                self.sorts.collection(kind, true, sort).and_then(|sort| self.anchor(of, sort))?;
            }
            (Op::Length | Op::In | Op::Count, [key @ .., container]) => {
                self.inspection(op, key, container)?;
            }
            (Op::Difference | Op::Intersection, both) => {
                let is_finite = self.sorts.common(&*both).map(|all| self.sorts.is_finite(all))?;
                match self.sorts.finite_if(is_finite, sort)? {
                    common if common == sort => self.together(both, sort)?,
                    common => both.iter_mut().try_for_each(|one| self.anchor(one, common))?,
                }
            }
            (Op::Complement(element), [set]) => {
                self.sorts
                    .collection(Kind::Set, false, element)
                    .and_then(|s| self.anchor(set, s))?;
            }
            (Op::SetToBag | Op::BagToSet, [operand]) => {
                let kind = if op == Op::SetToBag { Kind::Set } else { Kind::Bag };
                let from = self.sorts.collection(kind, self.sorts.is_finite(sort), element)?;
                *operand = self.showing(*operand, from)?;
            }
            (Op::Update | Op::Table(Kind::Function), [base, entries @ ..]) => {
                let sorts = &self.sorts.data.sorts;
                let pair = [sorts.domain(sort)[0], sorts.result(sort)];
                self.anchor(base, sort)?;
                self.each(entries, pair.into_iter().cycle())?;
            }
            (Op::Comprehension(kind) | Op::Table(kind), [base, entries @ ..])
                if !base.is_exact() =>
            {
                *base = self.predicate(kind, *base)?;
                self.each(entries.iter_mut().step_by(2), repeat(element))?;
            }
            (Op::Table(Kind::Bag), [base, ..]) if *base != Term::ZERO => {
                let bound = self.variable(element)?;
                *base = self.node(Op::Lambda, &[bound, *base])?;
                return self.node(op, &parts).and_then(|written| self.build(written, sort, need));
            }
            (Op::Table(kind), [base, entries @ ..]) => {
                let step = if kind == Kind::Set { 2 } else { 1 };
                let items = Arguments::from_iter(entries.iter().copied().step_by(step));
                let mut written = self.node(Op::Literal(kind), &items)?;
                if *base != kind.absent() {
                    written = self.node(Op::Complement(element), &[written])?;
                }
                return self.build(written, sort, need);
            }
            (Op::Literal(kind), items) => {
                let step = if kind == Kind::Set { 1 } else { 2 };
                // mCRL2 finds no common sort for `[]` and `[1]` here.
                for item in items.iter_mut().step_by(step).filter(|_| element.level().is_none()) {
                    *item = self.showing(*item, element)?;
                }
                let element = match element.level() {
                    None if !items.is_empty() => element,
                    _ => self.elements(items.iter_mut().step_by(step), element, need)?,
                };
                self.each(items.iter_mut().skip(1).step_by(2).filter(|_| step == 2), repeat(nat))?;
                shown = self.sorts.collection(kind, true, element)?;
            }
            (_, numbers) => {
                let levels = numbers.iter().map(|&number| self.sorts.least(number));
                let levels = levels.map(|sort| Ok(sort?.level().unwrap_or(Level::Pos)));
                let levels = fitted(op, levels.collect::<Result<_, Stop>>()?);
                self.each(numbers, levels.into_iter().map(Level::sort))?;
            }
        }
        Ok((self.node(op, &parts)?, shown))
    }

    fn application(
        &mut self,
        function: &mut Term,
        arguments: &mut [Term],
        result: SortId,
    ) -> Result<(), Stop> {
        let declared = self.sorts.least(*function).map(|f| self.sorts.data.sorts.domain(f))?;
        // The variable of a `whr` takes its sort from its value.
        let is_local = self.sorts.data.terms.op(*function) == Op::Lambda;
        let mut domain = Vec::new();
        for (at, argument) in arguments.iter_mut().enumerate() {
            let declared = declared.get(at).copied().unwrap_or(SortId::UNKNOWN);
            let sort =
                self.sorts.least(*argument).and_then(|own| self.sorts.join(declared, own))?;
            let sort = self.sorts.filled(sort)?;
            let need = if is_local && sort == declared { Need::Show } else { Need::Fit };
            *argument = self.at(*argument, sort, need)?.0;
            domain.push(sort);
        }
        let sort = self.sorts.data.sorts.intern(Sort::Function(domain.into(), result))?;
        self.anchor(function, sort)
    }

    /// The operands of `#`, `in` or `count`.
    fn inspection(&mut self, op: Op, key: &mut [Term], container: &mut Term) -> Result<(), Stop> {
        let (least, keys) = (self.sorts.least(*container)?, self.sorts.common(&*key)?);
        let sort = match self.sorts.data.sorts[least] {
            Sort::List(_) => self.sorts.list(keys)?,
            _ if op == Op::Count => self.sorts.collection(Kind::Bag, true, keys)?,
            _ => self.sorts.collection(Kind::Set, true, keys)?,
        };
        let sort = self.sorts.join(least, sort).and_then(|sort| self.sorts.filled(sort))?;
        let sort = if op == Op::Length { self.sorts.finite_if(true, sort)? } else { sort };
        let (element, mut need) = (self.sorts.element(sort), Need::Show);
        if let [key] = key {
            let (new, shown) = self.at(*key, element, Need::Fit)?;
            // mCRL2 does not widen the elements of a bag here, and then finds no rule.
            let is_bag =
                matches!(self.sorts.data.sorts[sort], Sort::Collection { kind: Kind::Bag, .. });
            (*key, need) = (new, if shown == element && !is_bag { Need::Fit } else { Need::Show });
        }
        self.at(*container, sort, need).map(|(new, _)| *container = new)
    }
}
