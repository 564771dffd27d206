//! Substitution, and the simplification of open terms.
//!
//! Invariant of a simplified term: negations stand on atoms, junctions are flat and free of
//! constants, and a constant in an equation stands on the right.

use omega_core::Stop;
use omega_core::hash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Engine;
use crate::data::{Arguments, Op, Term, VariableId, deeper};

/// How far the simplifier goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// It leaves the user's functions alone: for their own rules.
    Inert,
    /// It keeps terms about as small as they were: for terms that are kept or printed.
    Static,
    /// It unfolds all that it can, and enumerates: for terms that need a value now.
    Eager,
}

/// Values for variables, which remembers the terms to which it was applied.
#[derive(Default)]
pub(crate) struct Substitution {
    values: SmallVec<[(VariableId, Term); 4]>,
    done: HashMap<Term, Term>,
}

impl Substitution {
    pub fn new(values: impl IntoIterator<Item = (VariableId, Term)>) -> Self {
        let mut values = SmallVec::from_iter(values);
        values.sort_unstable();
        Self { values, done: HashMap::default() }
    }

    fn get(&self, variable: VariableId) -> Option<Term> {
        let at = self.values.binary_search_by_key(&variable, |&(variable, _)| variable).ok()?;
        Some(self.values[at].1)
    }

    fn touches(&self, free: &[VariableId]) -> bool {
        if free.len() < self.values.len() {
            return free.iter().any(|&variable| self.get(variable).is_some());
        }
        self.values.iter().any(|(variable, _)| free.binary_search(variable).is_ok())
    }
}

impl Engine<'_> {
    pub fn in_mode<T>(
        &mut self,
        mode: Mode,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }

    /// Simplifies all of `term`.
    pub fn normal(&mut self, term: Term) -> Result<Term, Stop> {
        self.simplify(term, Substitution::default())
    }

    /// Substitutes, and simplifies all of `term`.
    pub fn simplify(&mut self, term: Term, mut values: Substitution) -> Result<Term, Stop> {
        self.visit(term, &mut values, true)
    }

    /// Substitutes in a simplified term, and simplifies what that changes.
    pub fn substitute(&mut self, term: Term, values: &mut Substitution) -> Result<Term, Stop> {
        self.visit(term, values, false)
    }

    pub fn replace(&mut self, term: Term, variable: VariableId, value: Term) -> Result<Term, Stop> {
        self.substitute(term, &mut Substitution::new([(variable, value)]))
    }

    /// `formula` with every instance of a predicate variable replaced.
    pub fn replace_calls(
        &mut self,
        formula: Term,
        replace: &mut impl FnMut(&mut Self, Term) -> Result<Term, Stop>,
    ) -> Result<Term, Stop> {
        if !self.data.terms.has_call(formula) {
            return Ok(formula);
        } else if let Op::Call(_) = self.data.terms.op(formula) {
            return replace(self, formula);
        }
        let (op, mut operands) = self.data.terms.parts(formula);
        self.spend(16 + operands.len())?;
        for operand in &mut operands {
            *operand = deeper(|| self.replace_calls(*operand, replace))?;
        }
        self.make(op, &operands)
    }

    #[inline]
    fn visit(&mut self, term: Term, values: &mut Substitution, all: bool) -> Result<Term, Stop> {
        match self.data.terms.op(term) {
            _ if term.is_exact() => Ok(term),
            Op::Variable(variable) => Ok(values.get(variable).unwrap_or(term)),
            Op::Table(_) => Ok(term),
            Op::Postponed if self.mode != Mode::Eager => Ok(term),
            _ if !all && !values.touches(self.data.terms.free(term)) => Ok(term),
            _ if let Some(&done) = values.done.get(&term) => Ok(done),
            _ => {
                let result = deeper(|| self.rebuild(term, values, all))?;
                values.done.insert(term, result);
                Ok(result)
            }
        }
    }

    fn rebuild(&mut self, term: Term, values: &mut Substitution, all: bool) -> Result<Term, Stop> {
        let (op, mut arguments) = self.data.terms.parts(term);
        self.spend(16 + arguments.len())?;
        if op.is_binder() {
            let (body, bound) = arguments.split_last_mut().expect("a binder has a body");
            let mut renamed = None;
            for bound in bound {
                let variable = self.data.terms.as_variable(*bound).expect("binders bind variables");
                let clashes = |&(own, value): &_| {
                    own == variable || self.data.terms.mentions(value, variable)
                };
                if values.values.iter().any(clashes) {
                    let old = self.data.variable(variable).clone();
                    *bound = self.fresh(&old.name, old.sort)?;
                    let pairs = renamed.get_or_insert_with(|| values.values.clone());
                    pairs.retain(|(own, _)| *own != variable);
                    pairs.push((variable, *bound));
                }
            }
            // A function value must not depend on how eagerly it was made.
            let mode =
                if op == Op::Lambda && self.mode == Mode::Eager { Mode::Static } else { self.mode };
            let mut renamed = renamed.map(Substitution::new);
            *body = self.in_mode(mode, |engine| {
                engine.visit(*body, renamed.as_mut().unwrap_or(values), all)
            })?;
            return self.make(op, &arguments);
        }
        for at in 0..arguments.len() {
            arguments[at] = self.visit(arguments[at], values, all)?;
            match (op, at, arguments[at].as_truth()) {
                (Op::If, 0, Some(test)) => {
                    return self.visit(arguments[2 - usize::from(test)], values, all);
                }
                (Op::And, _, Some(false)) | (Op::Or, _, Some(true)) => return Ok(arguments[at]),
                _ => {}
            }
        }
        self.make(op, &arguments)
    }

    /// The simplified term for `op` on simplified arguments.
    pub fn make(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        let terms = &self.data.terms;
        let is_ready = match self.mode {
            Mode::Inert => {
                !matches!(op, Op::Function(_) | Op::Complement(_) | Op::Less | Op::AtMost)
                    && arguments.iter().all(|argument| argument.is_exact())
            }
            Mode::Static => arguments.iter().all(|&a| terms.is_closed(a) && !terms.is_undecided(a)),
            Mode::Eager => arguments.iter().all(|&argument| terms.is_closed(argument)),
        };
        match op {
            Op::And | Op::Or => self.junction(op, arguments),
            Op::Not => self.negation(arguments[0]),
            Op::Postponed => Ok(arguments[0]),
            Op::Forall | Op::Exists => deeper(|| self.quantify(op, arguments[0], arguments[1])),
            Op::Lambda | Op::Call(_) | Op::Construct(_) | Op::Cons => self.node(op, arguments),
            _ if !is_ready || op == Op::If => deeper(|| self.rewrite(op, arguments)),
            _ => self.constant(op, arguments, |engine| engine.apply(op, arguments)),
        }
    }

    fn junction(&mut self, op: Op, operands: &[Term]) -> Result<Term, Stop> {
        let (terms, mut flat) = (&self.data.terms, Arguments::new());
        for &operand in operands {
            match operand.as_truth() {
                Some(_) if operand == op.absorbing() => return Ok(operand),
                Some(_) => {}
                None if terms.op(operand) == op => flat.extend_from_slice(terms.arguments(operand)),
                None => flat.push(operand),
            }
        }
        let (mut few, mut many, is_short) =
            (Arguments::new(), HashSet::default(), flat.len() <= 16);
        flat.retain(|&mut operand| match is_short {
            true if few.contains(&operand) => false,
            true => {
                few.push(operand);
                true
            }
            false => many.insert(operand),
        });
        let is_denied = |&operand: &Term| {
            let atom = || terms.arguments(operand)[0];
            terms.op(operand) == Op::Not && (few.contains(&atom()) || many.contains(&atom()))
        };
        match flat[..] {
            [] => Ok(op.dual().absorbing()),
            [only] => Ok(only),
            _ if flat.iter().any(is_denied) => Ok(op.absorbing()),
            _ => self.node(op, &flat),
        }
    }

    fn negation(&mut self, term: Term) -> Result<Term, Stop> {
        let (op, mut arguments) = self.data.terms.parts(term);
        let operands = match op {
            Op::False | Op::True => return Ok(Term::truth(op == Op::False)),
            Op::Not => return Ok(arguments[0]),
            Op::And | Op::Or => &mut arguments[..],
            Op::Forall | Op::Exists => &mut arguments[1..],
            _ => return self.node(Op::Not, &[term]),
        };
        self.spend(8 * operands.len())?;
        for operand in operands {
            *operand = deeper(|| self.negation(*operand))?;
        }
        self.node(op.dual(), &arguments)
    }

    /// The laws that hold for open and stuck terms, and the bare term if none applies.
    pub(super) fn rewrite(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        self.spend(4)?;
        let (terms, is_eager) = (&self.data.terms, self.mode == Mode::Eager);
        let (head, parts) = terms.parts(arguments.first().copied().unwrap_or(Term::NIL));
        let result = match (op, arguments) {
            (Op::If, &[test, then, otherwise]) => self.choice(test, then, otherwise)?,
            (Op::Equal | Op::Less | Op::AtMost, &[a, b]) => self.relation(op, a, b)?,
            (Op::Function(function), _) if !arguments.iter().all(|&term| terms.is_closed(term)) => {
                self.unfold(function, arguments)?
            }
            (Op::Apply, _) => self.application(arguments)?,
            (Op::In | Op::Count, &[key, of]) if is_eager => self.probe(op, key, of)?,
            (Op::Convert(_, to), &[number]) if self.data.level(number) <= to => Some(number),
            (Op::Add, &[a, b]) if a.is_exact() && !b.is_exact() => Some(self.make(op, &[b, a])?),
            (Op::Add, &[_, b]) if head == Op::Add && parts[1].is_exact() && b.is_exact() => {
                let sum = self.make(op, &[parts[1], b])?;
                Some(self.make(op, &[parts[0], sum])?)
            }
            (Op::Head, _) | (Op::At, &[_, Term::ZERO]) if head == Op::Cons => Some(parts[0]),
            (Op::Tail, _) if head == Op::Cons => Some(parts[1]),
            (Op::At, &[_, at]) if head == Op::Cons && at.as_small().is_some() => {
                let before = self.make(Op::Pred, &[at])?;
                Some(self.make(op, &[parts[1], before])?)
            }
            (Op::Length, _) if head == Op::Cons => {
                let rest = self.make(op, &parts[1..])?;
                Some(self.make(Op::Add, &[rest, Term::ONE])?)
            }
            (Op::Concat, &[Term::NIL, list] | &[list, Term::NIL]) => Some(list),
            (Op::Snoc, &[Term::NIL, last]) => Some(self.node(Op::Cons, &[last, Term::NIL])?),
            (Op::Concat | Op::Snoc, &[_, end]) if head == Op::Cons && is_eager => {
                let tail = self.make(op, &[parts[1], end])?;
                Some(self.node(Op::Cons, &[parts[0], tail])?)
            }
            _ => None,
        };
        result.map_or_else(|| self.node(op, arguments), Ok)
    }

    fn choice(&mut self, test: Term, then: Term, otherwise: Term) -> Result<Option<Term>, Stop> {
        let (op, is_negated, other) = match (then.as_truth(), otherwise.as_truth()) {
            _ if test == Term::TRUE || then == otherwise => return Ok(Some(then)),
            _ if test == Term::FALSE => return Ok(Some(otherwise)),
            (Some(true), _) => (Op::Or, false, otherwise),
            (Some(false), _) => (Op::And, true, otherwise),
            (_, Some(true)) => (Op::Or, true, then),
            (_, Some(false)) => (Op::And, false, then),
            _ => return Ok(None),
        };
        let test = if is_negated { self.negation(test)? } else { test };
        self.junction(op, &[test, other]).map(Some)
    }

    fn relation(&mut self, op: Op, a: Term, b: Term) -> Result<Option<Term>, Stop> {
        let ((low, high), (least, most)) = (self.range(a), self.range(b));
        let terms = &self.data.terms;
        let truth = match op {
            _ if a == b => op != Op::Less,
            Op::Equal if terms.is_closed(a) && !terms.is_closed(b) => {
                return self.make(op, &[b, a]).map(Some);
            }
            Op::Equal if b == Term::TRUE => return Ok(Some(a)),
            Op::Equal if b == Term::FALSE => return self.negation(a).map(Some),
            Op::Equal if high < least || most < low => false,
            Op::Less | Op::AtMost if high < least || op == Op::AtMost && high == least => true,
            Op::Less | Op::AtMost if most < low || op == Op::Less && most == low => false,
            _ => {
                // A choice between constants is a condition on its test.
                for (side, (choice, constant)) in [(a, b), (b, a)].into_iter().enumerate() {
                    if let (Op::If, &[test, then, otherwise]) =
                        (terms.op(choice), terms.arguments(choice))
                        && constant.is_exact()
                        && then.is_exact()
                    {
                        let [then, otherwise] = [then, otherwise].map(|branch| {
                            self.make(op, &if side == 0 { [branch, b] } else { [a, branch] })
                        });
                        return self.make(Op::If, &[test, then?, otherwise?]).map(Some);
                    }
                }
                return self.structural(op, a, b);
            }
        };
        Ok(Some(Term::truth(truth)))
    }

    pub(super) fn application(&mut self, all: &[Term]) -> Result<Option<Term>, Stop> {
        let (function, arguments, terms) = (all[0], &all[1..], &self.data.terms);
        let is_open = !all.iter().all(|&term| terms.is_closed(term));
        match terms.op(function) {
            Op::Lambda => {
                let (variables, body) = terms.binder(function);
                let size = all.iter().map(|&term| terms.size(term)).sum::<usize>();
                let mut values =
                    Substitution::new(variables.into_iter().zip(arguments.iter().copied()));
                let result = self.visit(body, &mut values, self.mode == Mode::Eager)?;
                Ok((self.mode == Mode::Eager || self.data.terms.size(result) <= size + 16)
                    .then_some(result))
            }
            Op::Table(_) | Op::Update if self.mode == Mode::Eager => {
                self.probe(Op::Apply, arguments[0], function)
            }
            op => match self.data.spine(function).filter(|_| is_open) {
                Some((_, earlier)) if earlier.is_empty() => self.make(op, arguments).map(Some),
                Some((head, earlier)) => self.unfold(head, &[&earlier, arguments].concat()),
                None => Ok(None),
            },
        }
    }
}
