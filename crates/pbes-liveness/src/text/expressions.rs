//! The type checker for expressions and formulas.
//!
//! It works bottom-up. Overloading gives an expression several readings, at most one for each
//! sort, and the context takes the one that needs the least widening.

use omega_core::{Id, ReadError};
use smallvec::{SmallVec, smallvec};

use super::builder::{Declarations, Node};
use super::declarations::{Checker, MAX_DEPTH};
use super::{Binder, Container, Expr, Infix, Prefix};
use crate::data::{Arguments, Kind, Level, Number, Op, Sort, SortId, Term, VariableId, deeper};

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub term: Term,
    pub sort: SortId,
    pub cost: u32,
}

pub(super) type Readings = SmallVec<[Reading; 1]>;

/// The cost of reading a name as a function when a variable has it too.
const SHADOWED: u32 = 1000;

/// Adds `new`, unless there is a cheaper reading of its sort.
pub(super) fn offer(readings: &mut Readings, new: Reading) {
    match readings.iter_mut().find(|known| known.sort == new.sort) {
        Some(known) if new.cost < known.cost => *known = new,
        Some(_) => {}
        None => readings.push(new),
    }
}

impl<'a> Checker<'a> {
    fn node(&self, expression: Expr) -> &'a Node {
        &self.system.nodes[expression.0].0
    }

    fn nested<T>(
        &mut self,
        at: Expr,
        inner: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        if self.depth == MAX_DEPTH {
            return Err(self.fault(at, format!("expressions nest more than {MAX_DEPTH} deep")));
        }
        self.budget.spend(16)?;
        self.depth += 1;
        let result = deeper(|| inner(self));
        self.depth -= 1;
        result
    }

    /// A chain of `&&`, or of `||` and `=>`. `operand` hears whether an operand stands negated.
    fn junction(
        &mut self,
        chain: Expr,
        mut operand: impl FnMut(&mut Self, Expr, bool) -> Result<Term, ReadError>,
    ) -> Result<Term, ReadError> {
        let op = if let Node::Infix(Infix::And, ..) = self.node(chain) { Op::And } else { Op::Or };
        let (mut operands, mut pending) = (Vec::new(), vec![chain]);
        while let Some(next) = pending.pop() {
            match (op, self.node(next)) {
                (Op::And, &Node::Infix(Infix::And, left, right))
                | (Op::Or, &Node::Infix(Infix::Or, left, right)) => pending.extend([right, left]),
                (Op::Or, &Node::Infix(Infix::Implies, left, right)) => {
                    let premise = operand(self, left, true)?;
                    operands.push(self.data.terms.node(Op::Not, &[premise])?);
                    pending.push(right);
                }
                _ => operands.push(operand(self, next, false)?),
            }
        }
        Ok(self.data.terms.node(op, &operands)?)
    }

    fn quantifier(
        &mut self,
        binder: Binder,
        declarations: &'a Declarations,
        body: impl FnOnce(&mut Self) -> Result<Term, ReadError>,
    ) -> Result<Term, ReadError> {
        let op = if binder == Binder::Forall { Op::Forall } else { Op::Exists };
        let declared = self.sorted(declarations)?;
        self.scoped(&declared, |checker, variables| {
            let body = body(checker)?;
            variables.iter().try_rfold(body, |body, &bound| checker.bind(op, &[bound], body))
        })
    }

    fn bind(&mut self, op: Op, variables: &[VariableId], body: Term) -> Result<Term, ReadError> {
        let terms = &mut self.data.terms;
        let bound = variables.iter().map(|&variable| terms.variable(variable));
        let mut arguments = bound.collect::<Result<Arguments, _>>()?;
        arguments.push(body);
        Ok(terms.node(op, &arguments)?)
    }

    /// A right-hand side. It is `positive` under an even number of negations.
    pub fn formula(&mut self, formula: Expr, positive: bool) -> Result<Term, ReadError> {
        self.nested(formula, |checker| {
            let (head, arguments) = match checker.node(formula) {
                Node::Prefix(Prefix::Val, inner) => return checker.expect(*inner, SortId::BOOL),
                Node::Prefix(Prefix::Not, inner) => {
                    let inner = checker.formula(*inner, !positive)?;
                    return Ok(checker.data.terms.node(Op::Not, &[inner])?);
                }
                Node::Infix(Infix::And | Infix::Or | Infix::Implies, ..) => {
                    return checker.junction(formula, |checker, operand, is_negated| {
                        checker.formula(operand, positive != is_negated)
                    });
                }
                Node::Binder(binder @ (Binder::Forall | Binder::Exists), variables, body) => {
                    return checker.quantifier(*binder, variables, |c| c.formula(*body, positive));
                }
                Node::Apply(head, arguments) => (*head, &arguments[..]),
                _ => (formula, &[][..]),
            };
            if let Node::Name(name) = checker.node(head)
                && let Some((equation, sorts)) = checker.predicates.get(&**name).cloned()
            {
                let (wanted, given) = (sorts.len(), arguments.len());
                if !positive {
                    let cause = "stands under an odd number of negations, so it is not monotone";
                    return Err(checker.fault(head, format!("`{name}` {cause}")));
                } else if wanted != given {
                    let cause = format!("`{name}` needs {wanted} argument(s), but has {given}");
                    return Err(checker.fault(head, cause));
                }
                let arguments = arguments.iter().zip(sorts).map(|(&e, s)| checker.expect(e, s));
                let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
                return Ok(checker.data.terms.node(Op::Call(equation.raw()), &arguments)?);
            }
            checker.expect(formula, SortId::BOOL)
        })
    }

    /// The cheapest reading that widens to `sort`, with the cost of that.
    pub fn fit(&self, readings: &[Reading], sort: SortId) -> Option<Reading> {
        let widened = readings.iter().filter_map(|reading| {
            let cost = reading.cost + self.data.sorts.distance(reading.sort, sort)?;
            Some(Reading { cost, ..*reading })
        });
        widened.min_by_key(|reading| reading.cost)
    }

    fn mismatch(&self, at: Expr, wanted: SortId, found: &[Reading]) -> ReadError {
        let [wanted, found] = [wanted, found[0].sort].map(|sort| self.data.sorts.text(sort));
        self.fault(at, format!("expected the sort {wanted}, found {found}"))
    }

    pub fn expect(&mut self, expression: Expr, sort: SortId) -> Result<Term, ReadError> {
        let readings = self.infer(expression)?;
        let fitting = self.fit(&readings, sort).map(|reading| reading.term);
        fitting.ok_or_else(|| self.mismatch(expression, sort, &readings))
    }

    /// The two sides of a rule.
    pub fn both_sides(&mut self, left: Expr, right: Expr) -> Result<(Term, Term), ReadError> {
        let (lefts, rights) = (self.infer(left)?, self.infer(right)?);
        let pairs = lefts.iter().filter_map(|left| Some((left, self.fit(&rights, left.sort)?)));
        let best = pairs.min_by_key(|(left, right)| (left.cost, right.cost));
        best.map(|(left, right)| (left.term, right.term))
            .ok_or_else(|| self.mismatch(right, lefts[0].sort, &rights))
    }

    fn infer_all(&mut self, expressions: &[Expr]) -> Result<Vec<Readings>, ReadError> {
        expressions.iter().map(|&expression| self.infer(expression)).collect()
    }

    /// The readings of an expression. There is at least one.
    fn infer(&mut self, expression: Expr) -> Result<Readings, ReadError> {
        self.nested(expression, |checker| checker.readings(expression))
    }

    fn readings(&mut self, at: Expr) -> Result<Readings, ReadError> {
        let only = |term, sort| Ok(smallvec![Reading { term, sort, cost: 0 }]);
        let (name, operands, readings) = match self.node(at) {
            Node::Name(name) => {
                let mut readings = self.named(name)?;
                if let (true, Some(op)) = (readings.is_empty(), Op::named(name)) {
                    readings = self.as_value(op)?;
                }
                return if readings.is_empty() {
                    Err(self.unknown(at, name))
                } else {
                    Ok(readings)
                };
            }
            Node::Number(number) => {
                let number = Number::from_integer(number.clone());
                let sort = Level::of(&number).sort();
                return only(self.data.terms.rational(number)?, sort);
            }
            Node::Infix(Infix::And | Infix::Or | Infix::Implies, ..) => {
                let term = self.junction(at, |c, operand, _| c.expect(operand, SortId::BOOL))?;
                return only(term, SortId::BOOL);
            }
            Node::Binder(binder @ (Binder::Forall | Binder::Exists), variables, body) => {
                let term =
                    self.quantifier(*binder, variables, |c| c.expect(*body, SortId::BOOL))?;
                return only(term, SortId::BOOL);
            }
            Node::Binder(binder, variables, body) => {
                return self.abstraction(*binder, variables, *body);
            }
            Node::Where(body, bindings) => return self.local(*body, *bindings),
            Node::Bindings(_) => return Err(self.fault(at, "put brackets around this `whr`")),
            Node::Prefix(Prefix::Val, _) => {
                return Err(self.fault(at, "`val` cannot stand inside a data expression"));
            }
            Node::Literal(container, items) => return self.literal(*container, items, at),
            Node::Apply(head, arguments) => {
                let operands = self.infer_all(arguments)?;
                let (name, readings) = self.application(*head, &operands)?;
                (name, operands, readings)
            }
            Node::Prefix(prefix, operand) => {
                let (name, op) = match prefix {
                    Prefix::Not => ("!", Op::Not),
                    Prefix::Minus => ("-", Op::Negate),
                    _ => ("#", Op::Length),
                };
                let operands = self.infer_all(&[*operand])?;
                let readings = self.built_in(op, &operands)?;
                (name, operands, readings)
            }
            Node::Infix(infix, left, right) => {
                let operands = self.infer_all(&[*left, *right])?;
                let readings = self.infix(*infix, &operands)?;
                (infix.syntax().0, operands, readings)
            }
            Node::Update(parts) => {
                let operands = self.infer_all(parts)?;
                let readings = self.built_in(Op::Update, &operands)?;
                ("[ -> ]", operands, readings)
            }
        };
        if readings.is_empty() {
            let sorts = operands.iter().map(|operand| self.data.sorts.text(operand[0].sort));
            let sorts = Vec::from_iter(sorts).join(", ");
            return Err(self.fault(at, format!("`{name}` does not apply to ({sorts})")));
        }
        Ok(readings)
    }

    fn unknown(&self, at: Expr, name: &str) -> ReadError {
        let cause = match Op::named(name) {
            _ if self.predicates.contains_key(name) => "is a predicate variable, and not data",
            Some(_) => "is built in, and needs its arguments here",
            None => "is not declared",
        };
        self.fault(at, format!("`{name}` {cause}"))
    }

    fn named(&mut self, name: &str) -> Result<Readings, ReadError> {
        let (mut readings, data) = (Readings::new(), &mut self.data);
        if let Ok(truth) = name.parse() {
            readings.push(Reading { term: Term::truth(truth), sort: SortId::BOOL, cost: 0 });
        } else if let Some(&variable) = self.scope.get(name).and_then(|stack| stack.last()) {
            let sort = data.variable(variable).sort;
            readings.push(Reading { term: data.terms.variable(variable)?, sort, cost: 0 });
        }
        let cost = if readings.is_empty() { 0 } else { SHADOWED };
        // The functions of one name differ in their sorts, so only the first reading can hide one.
        let hidden = readings.first().map(|reading| reading.sort);
        for &function in self.functions.get(name).into_iter().flatten() {
            let (term, sort) =
                (data.terms.node(data.op_of(function), &[])?, data.function(function).sort);
            readings.extend((Some(sort) != hidden).then_some(Reading { term, sort, cost }));
        }
        Ok(readings)
    }

    fn application(
        &mut self,
        head: Expr,
        operands: &[Readings],
    ) -> Result<(&'a str, Readings), ReadError> {
        let (name, heads, built_in) = match self.node(head) {
            Node::Name(name) => (&**name, self.named(name)?, Op::named(name)),
            _ => ("this function", self.infer(head)?, None),
        };
        if heads.is_empty() && built_in.is_none() {
            return Err(self.unknown(head, name));
        }
        let mut readings = Readings::new();
        for head in heads {
            let domain = self.data.sorts.domain(head.sort);
            let fitted = operands.iter().zip(&*domain).map(|(given, &sort)| self.fit(given, sort));
            let fitted = fitted.collect::<Option<Vec<_>>>();
            let Some(fitted) = fitted.filter(|_| domain.len() == operands.len()) else { continue };
            let terms = &mut self.data.terms;
            let mut arguments = Arguments::from_iter(fitted.iter().map(|operand| operand.term));
            let term = match terms.op(head.term) {
                op @ (Op::Function(_) | Op::Construct(_)) if terms.size(head.term) == 1 => {
                    terms.node(op, &arguments)?
                }
                _ => {
                    arguments.insert(0, head.term);
                    terms.node(Op::Apply, &arguments)?
                }
            };
            let cost = head.cost + fitted.iter().map(|operand| operand.cost).sum::<u32>();
            offer(&mut readings, Reading { term, sort: self.data.sorts.result(head.sort), cost });
        }
        if let Some(op) = built_in {
            self.built_in(op, operands)?.into_iter().for_each(|new| offer(&mut readings, new));
        }
        Ok((name, readings))
    }

    fn abstraction(
        &mut self,
        binder: Binder,
        declarations: &'a Declarations,
        body: Expr,
    ) -> Result<Readings, ReadError> {
        let declared = self.sorted(declarations)?;
        self.scoped(&declared, |checker, variables| {
            let mut readings = Readings::new();
            for Reading { term, sort, cost } in checker.infer(body)? {
                let mut term = checker.bind(Op::Lambda, &variables, term)?;
                let sort = match (binder, &declared[..], sort.level()) {
                    (Binder::Lambda, ..) => {
                        Sort::Function(declared.iter().map(|&(_, sort)| sort).collect(), sort)
                    }
                    (_, &[(_, element)], None) if sort == SortId::BOOL => {
                        Container::Set.of(element)
                    }
                    (_, &[(_, element)], Some(Level::Pos | Level::Nat)) => {
                        Container::Bag.of(element)
                    }
                    _ => continue,
                };
                if let Sort::Collection { kind, .. } = sort {
                    term = checker.data.terms.node(Op::Comprehension(kind), &[term])?;
                }
                readings.push(Reading { term, sort: checker.data.sorts.intern(sort)?, cost });
            }
            if readings.is_empty() {
                let cause = "a comprehension needs one variable, and a Bool or a Nat";
                return Err(checker.fault(body, cause));
            }
            Ok(readings)
        })
    }

    /// `body whr bindings end`, as a function that is applied at once.
    fn local(&mut self, body: Expr, bindings: Expr) -> Result<Readings, ReadError> {
        let Node::Bindings(bindings) = self.node(bindings) else {
            return Err(self.fault(bindings, "put brackets around the `whr` before this"));
        };
        let (mut declared, mut arguments) = (Vec::new(), vec![Term::FALSE]);
        for (name, value) in bindings {
            let best = self.infer(*value)?.into_iter().min_by_key(|reading| reading.cost);
            let Reading { term, sort, .. } = best.expect("there is a reading");
            declared.push((name, sort));
            arguments.push(term);
        }
        self.scoped(&declared, |checker, variables| {
            let mut readings = checker.infer(body)?;
            for reading in &mut readings {
                arguments[0] = checker.bind(Op::Lambda, &variables, reading.term)?;
                reading.term = checker.data.terms.node(Op::Apply, &arguments)?;
            }
            Ok(readings)
        })
    }

    fn literal(&mut self, of: Container, items: &[Expr], at: Expr) -> Result<Readings, ReadError> {
        let step = if of == Container::FiniteBag { 2 } else { 1 };
        let elements = self.infer_all(&Vec::from_iter(items.iter().copied().step_by(step)))?;
        let mut counts = Vec::new();
        for entry in items.chunks(step).filter(|_| step == 2) {
            counts.push(self.expect(entry[1], Level::Nat.sort())?);
        }
        let mut sorts = Vec::from_iter(elements.iter().flatten().map(|reading| reading.sort));
        sorts.push(SortId::UNKNOWN);
        sorts.sort_unstable();
        sorts.dedup();
        let mut readings = Readings::new();
        for sort in sorts {
            let fitted = elements.iter().map(|element| self.fit(element, sort));
            let Some(fitted) = fitted.collect::<Option<Vec<_>>>() else { continue };
            let entries = fitted.iter().enumerate();
            let entries = entries.flat_map(|(at, e)| [Some(e.term), counts.get(at).copied()]);
            let (entries, terms) = (Vec::from_iter(entries.flatten()), &mut self.data.terms);
            let term = match of {
                Container::List => terms.list(&entries, Term::NIL)?,
                Container::FiniteBag => terms.node(Op::Literal(Kind::Bag), &entries)?,
                _ => terms.node(Op::Literal(Kind::Set), &entries)?,
            };
            let cost = fitted.iter().map(|element| element.cost).sum();
            readings.push(Reading { term, sort: self.data.sorts.intern(of.of(sort))?, cost });
        }
        if readings.is_empty() {
            return Err(self.fault(at, "the elements have no sort in common"));
        }
        Ok(readings)
    }
}
