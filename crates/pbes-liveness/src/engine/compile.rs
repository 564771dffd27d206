//! From terms to [`Code`].

use omega_core::Stop;
use omega_core::hash::HashMap;

use super::Engine;
use super::code::{Code, Deep, Loop, Slot};
use crate::data::{Arguments, Op, Role, Term, VariableId, deeper};

/// Up to here, all values of a sort are tried with no look at the bounds.
const SMALL_SORT: usize = 1 << 10;

/// Code whose first slots are its parameters.
pub(crate) struct Routine {
    code: Code,
    frame: usize,
}

/// The slots of the variables in scope.
#[derive(Default)]
pub(crate) struct Scope {
    pub slots: HashMap<VariableId, Slot>,
    /// The number of slots in use, and the most that ever were.
    next: usize,
    pub frame: usize,
    depth: usize,
}

impl Scope {
    /// A scope in which the first `count` slots are spoken for.
    pub fn after(count: usize) -> Self {
        Self { next: count, frame: count, ..Self::default() }
    }

    pub fn bind(&mut self, variable: VariableId) -> Slot {
        self.slots.insert(variable, self.next);
        self.next += 1;
        self.frame = self.frame.max(self.next);
        self.next - 1
    }

    /// Runs `inner` with new slots for `variables`, of which it hears the first.
    fn with<T>(&mut self, variables: &[VariableId], inner: impl FnOnce(&mut Self, Slot) -> T) -> T {
        let hidden =
            Vec::from_iter(variables.iter().filter_map(|v| Some((*v, *self.slots.get(v)?))));
        let first = self.next;
        variables.iter().for_each(|&variable| _ = self.bind(variable));
        let result = inner(self, first);
        self.next = first;
        self.slots.extend(hidden);
        result
    }

    /// Compiles one level further down, with a [`Deep`] now and then.
    pub fn descend<T>(
        &mut self,
        wrap: fn(Deep<T>) -> T,
        inner: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        self.depth += 1;
        let code = deeper(|| inner(self))?;
        self.depth -= 1;
        Ok(if self.depth % 32 == 31 { wrap(Deep::new(code)) } else { code })
    }
}

impl Engine<'_> {
    pub fn compile(&mut self, term: Term, scope: &mut Scope) -> Result<Code, Stop> {
        match self.data.terms.op(term) {
            Op::Variable(variable) => Ok(Code::Load(scope.slots[&variable])),
            op if term.is_exact() || matches!(op, Op::Table(_)) => Ok(Code::Constant(term)),
            _ => scope.descend(Code::Deep, |scope| self.compile_operation(term, scope)),
        }
    }

    fn compile_operation(&mut self, term: Term, scope: &mut Scope) -> Result<Code, Stop> {
        self.spend(16)?;
        let (op, arguments) = self.data.terms.parts(term);
        match op {
            Op::Postponed => return self.compile(arguments[0], scope),
            Op::Lambda => return self.capture(Op::Close, term, scope),
            Op::Forall | Op::Exists => {
                return Ok(Code::Quantifier(self.compile_loop(term, scope, Self::compile)?));
            }
            Op::Apply if self.data.terms.op(arguments[0]) == Op::Lambda => {
                let (variables, body) = self.data.terms.binder(arguments[0]);
                // The values lie outside the scope of the variables, but must spare their slots.
                scope.next += variables.len();
                let values = self.compile_all(&arguments[1..], scope)?;
                scope.next -= variables.len();
                return scope.with(&variables, |scope, first| {
                    let body = self.compile(body, scope)?;
                    Ok(Code::Let((first..).zip(values).collect(), Box::new(body)))
                });
            }
            _ => {}
        }
        let mut operands = self.compile_all(&arguments, scope)?;
        let symbol = self.data.terms.symbol(op)?;
        Ok(match (op, &operands[..]) {
            (Op::Equal, &[Code::Load(slot), Code::Constant(value)]) if value.is_exact() => {
                Code::Is(slot, value, true)
            }
            (Op::Not, &[Code::Is(slot, value, is)]) => Code::Is(slot, value, !is),
            (Op::Not, &[Code::Load(slot)]) => Code::Is(slot, Term::FALSE, true),
            (Op::Not, _) => Code::Not(Box::new(operands.remove(0))),
            (Op::And | Op::Or, _) => Code::Junction(op, operands.into()),
            (Op::If, _) => Code::If(operands.try_into().ok().expect("`if` has three operands")),
            (_, [_]) if let Some((head, position)) = self.field(op) => {
                Code::Field(Box::new((op, symbol, head, position, operands.remove(0))))
            }
            _ if op.is_arithmetic() => Code::Arithmetic(op, symbol, operands.into()),
            _ => match operands.try_into() {
                Ok(pair) if matches!(op, Op::Equal | Op::Less | Op::AtMost) => {
                    Code::Compare(op, symbol, pair)
                }
                Ok(pair) => Code::Binary(op, symbol, pair),
                Err(operands) => Code::Apply(op, symbol, Vec::into(operands)),
            },
        })
    }

    /// A constructor, and the position of its argument that `op` gives.
    fn field(&self, op: Op) -> Option<(Op, usize)> {
        match op {
            Op::Head | Op::Tail => Some((Op::Cons, usize::from(op == Op::Tail))),
            Op::Function(id) if let Role::Projection(places) = &self.data.function(id).role => {
                Some((Op::Construct(places[0].0), places[0].1))
            }
            _ => None,
        }
    }

    fn compile_all(&mut self, terms: &[Term], scope: &mut Scope) -> Result<Vec<Code>, Stop> {
        terms.iter().map(|&term| self.compile(term, scope)).collect()
    }

    /// Code that hands `term` to the simplifier, with the values of its free variables.
    fn capture(&mut self, op: fn(Term) -> Op, term: Term, scope: &Scope) -> Result<Code, Stop> {
        let loads = self.data.terms.free(term).iter().map(|free| Code::Load(scope.slots[free]));
        let loads = loads.collect();
        Ok(Code::Apply(op(term), self.data.terms.symbol(op(term))?, loads))
    }

    pub fn compile_loop<B>(
        &mut self,
        quantifier: Term,
        scope: &mut Scope,
        compile: impl FnOnce(&mut Self, Term, &mut Scope) -> Result<B, Stop>,
    ) -> Result<Box<Loop<B>>, Stop> {
        let (variables, body) = self.data.terms.binder(quantifier);
        let all = self.all_values(self.data.variable(variables[0]).sort)?;
        let mut candidates = Vec::new();
        if all.is_none_or(|all| self.data.terms.arguments(all).len() > SMALL_SORT) {
            for condition in self.relevance(quantifier)? {
                candidates.push(self.capture(Op::Witnesses, condition, scope)?);
            }
        }
        candidates.extend(all.map(Code::Constant));
        let (op, symbolic) =
            (self.data.terms.op(quantifier), self.capture(Op::Close, quantifier, scope)?);
        let has_call = self.data.terms.has_call(body);
        scope.with(&variables, |scope, slot| {
            let body = compile(self, body, scope)?;
            Ok(Box::new(Loop { op, slot, has_call, candidates, body, symbolic }))
        })
    }

    /// The value of `term`, which is closed or else the `Lambda` that takes `arguments`.
    pub(super) fn evaluate(&mut self, term: Term, arguments: &[Term]) -> Result<Term, Stop> {
        if !self.routines.contains_key(&term) {
            let (mut scope, mut body) = (Scope::default(), term);
            if !arguments.is_empty() {
                let variables;
                (variables, body) = self.data.terms.binder(term);
                variables.into_iter().for_each(|variable| _ = scope.bind(variable));
            }
            let code = self.compile(body, &mut scope)?;
            self.routines.insert(term, Routine { code, frame: scope.frame }.into());
        }
        let (routine, mut frame) = (self.routines[&term].clone(), Arguments::from(arguments));
        frame.resize(routine.frame, Term::ZERO);
        self.execute(&routine.code, &mut frame)
    }

    pub(super) fn execute(&mut self, code: &Code, frame: &mut [Term]) -> Result<Term, Stop> {
        code.value(frame, self).ok_or_else(|| self.failure())
    }
}
