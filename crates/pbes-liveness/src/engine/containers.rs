//! Lists, and the tables that stand for sets, bags and updated functions.

use omega_core::Stop;

use super::{Engine, Mode};
use crate::data::{Kind, Op, Term};

impl Engine<'_> {
    /// An operation on containers, or `None` where it is undefined or an operand is stuck.
    pub(super) fn container(&mut self, op: Op, operands: &[Term]) -> Result<Option<Term>, Stop> {
        let terms = &self.data.terms;
        let table = |term| if let Op::Table(kind) = terms.op(term) { Some(kind) } else { None };
        match (op, operands) {
            (Op::Literal(kind), _) => self.literal(kind, operands),
            (Op::Comprehension(kind), &[lambda]) => self.comprehension(kind, lambda).map(Some),
            (Op::Update, &[function, key, value]) if key.is_exact() => {
                let (base, mut entries) = match table(function) {
                    Some(_) => (terms.arguments(function)[0], self.entries(function)),
                    None => (function, Vec::new()),
                };
                entries.retain(|&(known, _)| known != key);
                entries.push((key, value));
                self.table(Kind::Function, base, entries).map(Some)
            }
            (Op::In | Op::Count, &[key, of]) if table(of).is_some() && key.is_exact() => {
                let is_count = op == Op::In && table(of) == Some(Kind::Bag);
                let value = self.entry(of, key)?;
                Ok(Some(if is_count { self.make(Op::Less, &[Term::ZERO, value])? } else { value }))
            }
            (Op::Length, &[of]) if let Some(kind) = table(of) => {
                let entries = self.entries(of).into_iter().map(|(_, count)| count);
                let mut counts =
                    entries.map(|count| if kind == Kind::Bag { count } else { Term::ONE });
                if terms.arguments(of)[0] != kind.absent() {
                    return Ok(None);
                }
                counts
                    .try_fold(Term::ZERO, |sum, count| self.make(Op::Add, &[sum, count]))
                    .map(Some)
            }
            (Op::Pick, &[of])
                if table(of).is_some_and(|k| terms.arguments(of)[0] == k.absent()) =>
            {
                self.least_key(of)
            }
            (Op::Complement(sort), &[set]) if table(set).is_some() => {
                // A set over a finite sort always lists its elements, so that it has one form.
                let everything = match self.all_values(sort)? {
                    Some(all) => self.literal(Kind::Set, &self.data.terms.parts(all).1)?,
                    None if self.is_surely_infinite(sort) => {
                        Some(self.table(Kind::Set, Term::TRUE, Vec::new())?)
                    }
                    None => {
                        let variable = self.data.new_variable("x".into(), sort)?;
                        let variable = self.data.terms.variable(variable)?;
                        let base = self.node(Op::Lambda, &[variable, Term::TRUE])?;
                        Some(self.table(Kind::Set, base, Vec::new())?)
                    }
                };
                everything.map(|all| self.apply(Op::Difference, &[all, set])).transpose()
            }
            (Op::Union | Op::Difference | Op::Intersection | Op::SetToBag | Op::BagToSet, _) => {
                let kinds =
                    operands.iter().map(|&operand| table(operand)).collect::<Option<Vec<_>>>();
                let kind = match (op, kinds) {
                    (_, None) => return Ok(None),
                    (Op::SetToBag, _) => Kind::Bag,
                    (Op::BagToSet, _) => Kind::Set,
                    (_, Some(kinds)) => kinds[0],
                };
                self.pointwise(op, kind, operands).map(Some)
            }
            (Op::At, &[list, at]) => {
                let at = at.as_small().and_then(|at| usize::try_from(at).ok());
                let rest = at.and_then(|at| terms.suffixes(list).nth(at));
                self.spend(at.unwrap_or(0).min(terms.size(list)))?;
                Ok(rest
                    .filter(|&rest| terms.op(rest) == Op::Cons)
                    .map(|rest| terms.arguments(rest)[0]))
            }
            (Op::Length, &[list]) => {
                let (length, end) = terms.suffixes(list).enumerate().last().expect("it has itself");
                self.spend(length)?;
                (end == Term::NIL).then(|| self.data.terms.integer(length as i128)).transpose()
            }
            (Op::In, &[key, list]) if key.is_exact() && list.is_exact() => {
                let mut heads =
                    terms.suffixes(list).filter_map(|rest| terms.arguments(rest).first());
                self.spend(terms.size(list).min(1 << 16))?;
                Ok(Some(Term::truth(heads.any(|&head| head == key))))
            }
            (Op::Snoc | Op::Concat | Op::RHead | Op::RTail, _) => {
                let (elements, Term::NIL) = terms.elements(operands[0]) else { return Ok(None) };
                self.spend(8 * elements.len())?;
                let terms = &mut self.data.terms;
                match op {
                    Op::Snoc => {
                        terms.list(&[&elements, &operands[1..]].concat(), Term::NIL).map(Some)
                    }
                    Op::Concat => terms.list(&elements, operands[1]).map(Some),
                    Op::RHead => Ok(elements.last().copied()),
                    _ => elements.split_last().map(|(_, s)| terms.list(s, Term::NIL)).transpose(),
                }
            }
            _ => Ok(None),
        }
    }

    /// `None` if the table is empty, or its keys are not in one order.
    fn least_key(&mut self, table: Term) -> Result<Option<Term>, Stop> {
        let mut keys = self.entries(table).into_iter().map(|(key, _)| key);
        let Some(mut least) = keys.next() else { return Ok(None) };
        for key in keys {
            if self.apply(Op::Less, &[key, least])? == Term::TRUE {
                least = key;
            } else if self.apply(Op::Less, &[least, key])? != Term::TRUE {
                return Ok(None);
            }
        }
        Ok(Some(least))
    }

    pub(super) fn entries(&self, table: Term) -> Vec<(Term, Term)> {
        self.data.terms.arguments(table)[1..].chunks(2).map(|entry| (entry[0], entry[1])).collect()
    }

    /// What the base of a table gives `key`.
    pub(super) fn base_at(&mut self, kind: Kind, base: Term, key: Term) -> Result<Term, Stop> {
        let is_constant = kind != Kind::Function && base.is_exact();
        if is_constant { Ok(base) } else { self.make(Op::Apply, &[base, key]) }
    }

    /// What a table gives the exact `key`.
    pub(super) fn entry(&mut self, table: Term, key: Term) -> Result<Term, Stop> {
        let Op::Table(kind) = self.data.terms.op(table) else { unreachable!("not a table") };
        let arguments = self.data.terms.arguments(table);
        let (entries, _) = arguments[1..].as_chunks::<2>();
        match entries.binary_search_by_key(&key, |entry| entry[0]) {
            Ok(at) => Ok(entries[at][1]),
            Err(_) => self.base_at(kind, arguments[0], key),
        }
    }

    /// The table with these entries, whose keys are exact and distinct.
    pub(super) fn table(
        &mut self,
        kind: Kind,
        base: Term,
        mut entries: Vec<(Term, Term)>,
    ) -> Result<Term, Stop> {
        self.spend(8 * entries.len())?;
        entries.sort_unstable();
        let mut arguments = vec![base];
        for (key, value) in entries {
            if value != self.base_at(kind, base, key)? {
                arguments.extend([key, value]);
            }
        }
        if kind == Kind::Function && arguments.len() == 1 {
            return Ok(base);
        }
        self.node(Op::Table(kind), &arguments)
    }

    fn literal(&mut self, kind: Kind, items: &[Term]) -> Result<Option<Term>, Stop> {
        if !items.iter().all(|item| item.is_exact()) {
            return Ok(None);
        }
        let mut listed = match kind {
            Kind::Set => Vec::from_iter(items.iter().map(|&element| (element, Term::TRUE))),
            _ => items.chunks(2).map(|entry| (entry[0], entry[1])).collect(),
        };
        listed.sort_unstable();
        let mut entries = Vec::new();
        for same in listed.chunk_by(|one, other| one.0 == other.0) {
            let mut values = same[1..].iter();
            let sum =
                values.try_fold(same[0].1, |sum, e| self.combine(Op::Union, kind, &[sum, e.1]))?;
            entries.push((same[0].0, sum));
        }
        self.table(kind, kind.absent(), entries).map(Some)
    }

    /// Lists the elements, or those that are missing, if they are finitely many.
    fn comprehension(&mut self, kind: Kind, lambda: Term) -> Result<Term, Stop> {
        let (variables, body) = self.data.terms.binder(lambda);
        let is_infinite = self.is_surely_infinite(self.data.variable(variables[0]).sort);
        let full = (kind == Kind::Set && is_infinite).then_some(Term::TRUE);
        for base in [kind.absent()].into_iter().chain(full) {
            let usual = self.make(Op::Equal, &[body, base])?;
            let exception = [self.data.terms.arguments(lambda)[0], self.make(Op::Not, &[usual])?];
            let question = self.node(Op::Exists, &exception)?;
            let Some(keys) = self.listed_witnesses(question)? else { continue };
            let entries = keys.iter().map(|&key| Ok((key, self.apply(Op::Apply, &[lambda, key])?)));
            let entries = entries.collect::<Result<Vec<_>, Stop>>()?;
            if keys.iter().all(|key| key.is_exact()) {
                return self.table(kind, base, entries);
            }
        }
        self.table(kind, lambda, Vec::new())
    }

    /// What an operation that yields a table of this kind does to the entries of one key.
    pub(super) fn combine(&mut self, op: Op, kind: Kind, entries: &[Term]) -> Result<Term, Stop> {
        match (op, kind) {
            (Op::SetToBag, _) => self.make(Op::If, &[entries[0], Term::ONE, Term::ZERO]),
            (Op::BagToSet, _) => self.make(Op::Less, &[Term::ZERO, entries[0]]),
            (Op::Union, Kind::Set) => self.make(Op::Or, entries),
            (Op::Union, _) => self.make(Op::Add, entries),
            (Op::Intersection, Kind::Set) => self.make(Op::And, entries),
            (Op::Intersection, _) => self.make(Op::Min, entries),
            (_, Kind::Set) => {
                let absent = self.make(Op::Not, &entries[1..])?;
                self.make(Op::And, &[entries[0], absent])
            }
            _ => {
                let difference = self.make(Op::Subtract, entries)?;
                self.make(Op::Max, &[Term::ZERO, difference])
            }
        }
    }

    fn pointwise(&mut self, op: Op, kind: Kind, tables: &[Term]) -> Result<Term, Stop> {
        let mut bases = Vec::from_iter(tables.iter().map(|&t| self.data.terms.arguments(t)[0]));
        let whole = match bases.iter().find(|base| !base.is_exact()) {
            None => {
                let base = self.combine(op, kind, &bases)?;
                self.table(kind, base, Vec::new())?
            }
            Some(&lambda) => {
                let variable = self.data.terms.arguments(lambda)[0];
                let body = self.in_mode(Mode::Static, |engine| {
                    for base in &mut bases {
                        *base = engine.base_at(kind, *base, variable)?;
                    }
                    engine.combine(op, kind, &bases)
                })?;
                let lambda = self.node(Op::Lambda, &[variable, body])?;
                self.apply(Op::Comprehension(kind), &[lambda])?
            }
        };
        let all = tables.iter().chain([&whole]).flat_map(|&table| self.entries(table));
        let mut keys = Vec::from_iter(all.map(|(key, _)| key));
        keys.sort_unstable();
        keys.dedup();
        let mut entries = Vec::new();
        for key in keys {
            for (value, &table) in bases.iter_mut().zip(tables) {
                *value = self.entry(table, key)?;
            }
            entries.push((key, self.combine(op, kind, &bases)?));
        }
        self.table(kind, self.data.terms.arguments(whole)[0], entries)
    }

    /// `in`, `count` or application where the key or the container is open or stuck.
    pub(super) fn probe(&mut self, op: Op, key: Term, of: Term) -> Result<Option<Term>, Stop> {
        let (inner, parts) = self.data.terms.parts(of);
        let kind = if op == Op::In { Kind::Set } else { Kind::Bag };
        let among = |engine: &mut Self, elements: &[Term], rest| {
            let tests = elements.iter().map(|&element| engine.make(Op::Equal, &[key, element]));
            let tests = tests.chain([Ok(rest)]).collect::<Result<Vec<_>, _>>()?;
            engine.make(Op::Or, &tests)
        };
        Ok(Some(match (op, inner) {
            (Op::In, Op::Nil) => Term::FALSE,
            (Op::In, Op::Cons) => {
                let (elements, rest) = self.data.terms.elements(of);
                let rest = self.make(Op::In, &[key, rest])?;
                among(self, &elements, rest)?
            }
            (Op::In, Op::Literal(Kind::Set)) => among(self, &parts, Term::FALSE)?,
            (Op::In, Op::Table(Kind::Set)) if parts[0] == Term::FALSE => {
                among(self, &Vec::from_iter(parts[1..].iter().copied().step_by(2)), Term::FALSE)?
            }
            (
                Op::In,
                Op::Table(Kind::Bag) | Op::Literal(_) | Op::SetToBag | Op::Comprehension(Kind::Bag),
            ) => {
                let count = self.make(Op::Count, &[key, of])?;
                self.make(Op::Less, &[Term::ZERO, count])?
            }
            (_, Op::Table(_) | Op::Update) => {
                let kind = if let Op::Table(kind) = inner { kind } else { Kind::Function };
                let mut value = self.base_at(kind, parts[0], key)?;
                for entry in parts[1..].chunks(2) {
                    let test = self.make(Op::Equal, &[key, entry[0]])?;
                    value = self.make(Op::If, &[test, entry[1], value])?;
                }
                value
            }
            (Op::Count, Op::Literal(_)) => parts.chunks(2).try_fold(Term::ZERO, |sum, entry| {
                let test = self.make(Op::Equal, &[key, entry[0]])?;
                let count = self.make(Op::If, &[test, entry[1], Term::ZERO])?;
                self.make(Op::Add, &[sum, count])
            })?,
            (_, Op::Comprehension(_)) => self.make(Op::Apply, &[parts[0], key])?,
            (_, Op::Complement(_)) => {
                let inside = self.make(Op::In, &[key, parts[0]])?;
                self.make(Op::Not, &[inside])?
            }
            (_, Op::SetToBag | Op::BagToSet) => {
                let entry =
                    self.make(if op == Op::In { Op::Count } else { Op::In }, &[key, parts[0]])?;
                self.combine(inner, kind, &[entry])?
            }
            // Membership in a difference is not the same for sets and bags, and `in` takes both.
            (_, Op::Union | Op::Intersection) | (Op::Count, Op::Difference) => {
                let entries = [self.make(op, &[key, parts[0]])?, self.make(op, &[key, parts[1]])?];
                self.combine(inner, kind, &entries)?
            }
            _ => return Ok(None),
        }))
    }
}
