//! Checks the types of expressions, and compiles them to wires.

use omega_core::{Id, ReadError, Stop};

use super::fault::FaultId;
use super::number::Number;
use super::scope::{Entity, ScopeId};
use super::syntax::{Expr, ExprId};
use super::term::{Part, Sort, Term};
use super::{Compiler, Context, MAX_GATES, MAX_WIDTH};
use crate::circuit::arithmetic::sign;
use crate::circuit::{Role, Wire, constant};

/// A range that stands left of `in` is taken member by member, and has fewer than these.
const MAX_MEMBERS: i128 = 1 << 16;
const LONG_CHAIN: usize = 32;

/// An operand, with its place for messages.
pub(super) type Operand<'a> = (&'a Term, ExprId);

impl<'s> Compiler<'_, 's> {
    pub fn evaluate(&mut self, at: ExprId, context: Context) -> Result<Term, ReadError> {
        self.budget.spend(64)?;
        if self.system.circuit.len() > MAX_GATES {
            return Err(Stop::Capacity { of: "gates", limit: MAX_GATES as u64 }.into());
        }
        let gates = self.system.circuit.len();
        let term = self.nested(at, |this| this.compile(at, context));
        self.budget.spend((self.system.circuit.len() - gates).min(1 << 16))?;
        term
    }

    /// The value of a constant expression.
    pub fn integer(&mut self, at: ExprId, scope: ScopeId) -> Result<i128, ReadError> {
        let term = self.evaluate(at, Context { scope, next: false })?;
        match self.index(&term, at)? {
            Number { low, high, .. } if low == high && term.fault == FaultId::NONE => Ok(low),
            _ => Err(self
                .program
                .error(at, format!("expected a constant, found {}", self.program.quote(at)))),
        }
    }

    fn compile(&mut self, at: ExprId, context: Context) -> Result<Term, ReadError> {
        let program = self.program;
        Ok(match program[at] {
            Expr::Boolean(value) => Wire::from(value).into(),
            Expr::Integer(value) => Number::from(value).into(),
            Expr::Word { signed, width, bits } => {
                Term::word(signed, constant(bits.cast_signed(), width))
            }
            Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Array(_) => {
                self.reference(at, context)?
            }
            Expr::Bits(word, high, low) => {
                let term = self.evaluate(word, context)?;
                let (bits, _) = self.word((&term, word))?;
                let (high, low) =
                    (self.integer(high, context.scope)?, self.integer(low, context.scope)?);
                if low < 0 || high < low || high >= bits.len() as i128 {
                    return Err(program.error(
                        at,
                        format!("{} has no bits from {high} down to {low}", term.sort),
                    ));
                }
                Term {
                    fault: term.fault,
                    family: term.family,
                    ..Term::word(false, bits[low as usize..=high as usize].to_vec())
                }
            }
            Expr::Not(a) => {
                let term = self.evaluate(a, context)?;
                let bits =
                    self.bits(&term, logical(term.sort), a)?.into_iter().map(|bit| !bit).collect();
                Term { one: vec![(Wire::TRUE, Part::Bits(bits))], ..term }
            }
            Expr::Negative(a) => {
                let term = self.evaluate(a, context)?;
                self.binary("-", (&zero(term.sort), a), (&term, a), at)?
            }
            Expr::Binary("..", low, high) => {
                let (low, high) =
                    (self.integer(low, context.scope)?, self.integer(high, context.scope)?);
                if low > high {
                    return Err(program.error(at, "this range is empty"));
                }
                self.set(vec![(Term::new(Sort::Integer, Part::Range(low, high)), at)])?
            }
            Expr::Binary(operator, a, b) => {
                let (left, right) = (self.evaluate(a, context)?, self.evaluate(b, context)?);
                match operator {
                    "union" => self.set(vec![(left, a), (right, b)])?,
                    _ => self.binary(operator, (&left, a), (&right, b), at)?,
                }
            }
            Expr::Case(ref items) => self.case(items, at, context)?,
            Expr::Set(ref items) => {
                let members = items.iter().map(|&item| Ok((self.evaluate(item, context)?, item)));
                let mut members = members.collect::<Result<Vec<_>, ReadError>>()?;
                if members.len() == 1 { members.remove(0).0 } else { self.set(members)? }
            }
            Expr::Call(name, ref arguments) => self.call(name, arguments, at, context)?,
            Expr::Temporal { .. } => {
                return Err(program.error(
                    at,
                    "a temporal formula can only stand under connectives and temporal operators",
                ));
            }
        })
    }

    fn reference(&mut self, at: ExprId, context: Context) -> Result<Term, ReadError> {
        let (places, fault) = self.places(at, context)?;
        let branch = |(guard, entity)| Ok((guard, self.value(entity, context.next, at)?, at));
        let mut branches = places.into_iter().map(branch).collect::<Result<Vec<_>, ReadError>>()?;
        let term = if branches.len() == 1 { branches.remove(0).1 } else { self.choose(&branches)? };
        Ok(Term { fault: self.either(fault, term.fault), ..term })
    }

    /// The value of what `at` refers to.
    pub fn value(&mut self, entity: Entity, next: bool, at: ExprId) -> Result<Term, ReadError> {
        let symbol = |name: &str| Term::new(Sort::Symbolic, Part::Symbol(name.into()));
        let cause = match (entity, &self.program[at]) {
            (Entity::Variable(id), _) if next && self.system[id].role == Role::Input => {
                "is an input, and has no next value"
            }
            (Entity::Running(_), _) if next => "is an input, and has no next value",
            (Entity::Variable(id), _) => return Ok(self.variable(id, next)),
            (Entity::Running(process), _) => return Ok(self.running(process).into()),
            (Entity::Symbol(name), _) => return Ok(symbol(name)),
            (Entity::Expression(body, scope), _) => {
                return self.definition(body, Context { scope, next }, at);
            }
            (Entity::Scope(_), Expr::Name(name)) if self.symbols.contains(name) => {
                return Ok(symbol(name));
            }
            (Entity::Scope(scope), _) => match self.scopes[scope.index()].indices.len() {
                0 => "is an instance of a module, and has no value",
                length => return Ok(Term::new(Sort::Array(length), Part::Array(scope, next))),
            },
        };
        Err(self.program.error(at, format!("{} {cause}", self.program.quote(at))))
    }

    /// The value of a definition or an argument that `at` uses. Each is compiled once.
    pub fn definition(
        &mut self,
        body: ExprId,
        context: Context,
        at: ExprId,
    ) -> Result<Term, ReadError> {
        if let Some(term) = self.definitions.get(&(body, context)) {
            return Ok(term.clone());
        }
        let term = self.within(body, context, at, |this| this.evaluate(body, context))?;
        self.definitions.insert((body, context), term.clone());
        Ok(term)
    }

    pub fn running(&mut self, process: usize) -> Wire {
        let Some(selector) = self.selector else { return Wire::TRUE };
        let bits = self.system.wires(selector, false);
        self.system.circuit.spells(&bits, process)
    }

    fn set(&mut self, members: Vec<(Term, ExprId)>) -> Result<Term, ReadError> {
        if let Some((array, at)) =
            members.iter().find(|(term, _)| matches!(term.sort, Sort::Array(_)))
        {
            return Err(self.mismatch(*at, "a single value", array));
        }
        let widen = |(mut term, at): (Term, ExprId)| {
            term.many.append(&mut term.one);
            (Wire::TRUE, Term { is_set: Some(Wire::TRUE), ..term }, at)
        };
        self.choose(&members.into_iter().map(widen).collect::<Vec<_>>())
    }

    fn case(&mut self, items: &[ExprId], at: ExprId, context: Context) -> Result<Term, ReadError> {
        let (mut branches, mut open, mut fault) = (Vec::new(), Wire::TRUE, FaultId::NONE);
        // `a ? b : c ? d : …` would guard each branch again at each level, so a long one is made flat.
        let program = self.program;
        let otherwise =
            |items: &&[ExprId]| match items.last_chunk().map(|pair| pair.map(|id| &program[id])) {
                Some([Expr::Boolean(true), Expr::Case(inner)]) => Some(&inner[..]),
                _ => None,
            };
        let mut chain = Vec::from_iter(std::iter::successors(Some(items), otherwise));
        if chain.len() < LONG_CHAIN {
            chain.truncate(1);
        }
        let (last, outer) = chain.split_last().expect("it begins with `items`");
        let at = outer.last().map_or(at, |items| items[items.len() - 1]);
        let pairs = outer.iter().map(|items| &items[..items.len() - 2]).chain([*last]);
        for pair in pairs.flat_map(|items| items.chunks(2)) {
            let condition = self.evaluate(pair[0], context)?;
            let (holds, unmasked) =
                (self.truth(&condition, pair[0])?, self.when(open, condition.fault));
            fault = self.either(fault, unmasked);
            branches.push((
                self.system.circuit.and(open, holds),
                self.evaluate(pair[1], context)?,
                pair[1],
            ));
            open = self.system.circuit.and(open, !holds);
        }
        let (term, missing) =
            (self.choose(&branches)?, self.fault(open, at, "no condition of this `case` may hold"));
        let fault =
            [missing, term.fault].into_iter().fold(fault, |all, fault| self.either(all, fault));
        Ok(Term { fault, ..term })
    }

    /// The wires of a word, and whether it is signed.
    pub fn word(&self, (term, at): Operand) -> Result<(Vec<Wire>, bool), ReadError> {
        match term.sort {
            Sort::Word { signed, .. } => Ok((self.bits(term, term.sort, at)?, signed)),
            _ => Err(self.mismatch(at, "a word", term)),
        }
    }

    pub fn binary(
        &mut self,
        operator: &str,
        a: Operand,
        b: Operand,
        at: ExprId,
    ) -> Result<Term, ReadError> {
        let mut faults = [a.0.fault, b.0.fault];
        let result: Term = match operator {
            "&" | "|" | "->" | "<->" | "xor" | "xnor" => {
                let sort = logical(a.0.sort);
                let (left, right) = (self.bits(a.0, sort, a.1)?, self.bits(b.0, sort, b.1)?);
                if sort == Sort::Boolean && matches!(operator, "&" | "|" | "->") {
                    // An operand that has a value, and decides the result, masks a fault of the other.
                    let undecided =
                        [right[0].negated_if(operator != "&"), left[0].negated_if(operator == "|")];
                    let others = [faults[1], faults[0]].map(|fault| self.condition(fault));
                    for side in 0..2 {
                        if faults[side] != FaultId::NONE {
                            let guard = self.system.circuit.or(undecided[side], others[side]);
                            faults[side] = self.when(guard, faults[side]);
                        }
                    }
                }
                let circuit = &mut self.system.circuit;
                let bit = |(a, b)| match operator {
                    "&" => circuit.and(a, b),
                    "|" => circuit.or(a, b),
                    "->" => circuit.implies(a, b),
                    _ => circuit.iff(a, b).negated_if(operator == "xor"),
                };
                Term::new(sort, Part::Bits(left.into_iter().zip(right).map(bit).collect()))
            }
            "=" | "!=" if matches!(a.0.sort, Sort::Array(_)) => {
                self.compare_arrays(operator, a, b, at)?
            }
            "=" | "!=" | "in" => self.compare(operator, a, b)?.negated_if(operator == "!=").into(),
            "<" | ">=" => self.less(a, b)?.negated_if(operator == ">=").into(),
            ">" | "<=" => self.less(b, a)?.negated_if(operator == "<=").into(),
            "::" => {
                let bits = |(term, at): Operand| {
                    if term.sort == Sort::Boolean {
                        self.bits(term, term.sort, at)
                    } else {
                        Ok(self.word((term, at))?.0)
                    }
                };
                self.sized(false, [bits(b)?, bits(a)?].concat(), at)?
            }
            "<<" | ">>" => {
                let ((bits, signed), amount) = (self.word(a)?, self.amount(b)?);
                let fill = if signed && operator == ">>" { sign(&bits) } else { Wire::FALSE };
                let moved =
                    self.system.circuit.shifted(&bits, &amount.bits, operator == "<<", fill);
                let fits = self.system.circuit.between(&amount, 0, bits.len() as i128);
                Term {
                    fault: self.fault(!fits, b.1, "this shift can be negative or exceed the width"),
                    ..Term::word(signed, moved)
                }
            }
            _ => self.arithmetic(operator, a, b, at)?,
        };
        let fault = faults.into_iter().rfold(result.fault, |all, fault| self.either(fault, all));
        let family = if matches!(operator, "<<" | ">>") {
            a.0.family
        } else {
            self.meet(a.0.family, b.0.family)
        };
        Ok(Term { fault, family: family.filter(|_| result.sort != Sort::Boolean), ..result })
    }

    /// The amount of a shift. In a word too wide for an integer, one bit stands for most of the high ones.
    fn amount(&mut self, (term, at): Operand) -> Result<Number, ReadError> {
        let Sort::Word { signed, width: 65.. } = term.sort else { return self.index(term, at) };
        let mut bits = self.bits(term, term.sort, at)?;
        let middle = self.system.circuit.any(bits.drain(16..bits.len() - 1));
        bits.insert(16, middle);
        self.index(&Term::word(signed, bits), at)
    }

    pub fn sized(&self, signed: bool, bits: Vec<Wire>, at: ExprId) -> Result<Term, ReadError> {
        match bits.len() {
            1..=MAX_WIDTH => Ok(Term::word(signed, bits)),
            _ => Err(self.program.error(at, format!("a word has from 1 to {MAX_WIDTH} bits"))),
        }
    }

    pub fn compare(&mut self, operator: &str, a: Operand, b: Operand) -> Result<Wire, ReadError> {
        a.0.sort.join(b.0.sort).ok_or_else(|| self.mismatch(b.1, a.0.sort, b.0))?;
        if let Sort::Array(_) = a.0.sort {
            return Err(self.mismatch(a.1, "a single value", a.0));
        }
        if let Some((set, at)) =
            [a, b].into_iter().find(|(term, _)| term.is_set.is_some() && operator != "in")
        {
            return Err(self.mismatch(at, "a single value", set));
        }
        let right: Vec<_> = b.0.parts().cloned().collect();
        if a.0.is_set.is_none() {
            return Ok(self.member(&a.0.one, &right));
        }
        let mut missing = Vec::new();
        for (guard, part) in a.0.parts() {
            let members = match *part {
                Part::Range(low, high) if high - low >= MAX_MEMBERS => {
                    return Err(self.program.error(
                        a.1,
                        format!("a set left of `in` has at most {MAX_MEMBERS} members"),
                    ));
                }
                Part::Range(low, high) => {
                    (low..=high).map(|value| Part::Number(value.into())).collect()
                }
                _ => vec![part.clone()],
            };
            for member in members {
                let is_there = self.member(&[(Wire::TRUE, member)], &right);
                missing.push(self.system.circuit.and(*guard, !is_there));
            }
        }
        Ok(!self.system.circuit.any(missing))
    }

    pub fn less(&mut self, a: Operand, b: Operand) -> Result<Wire, ReadError> {
        if let Sort::Word { signed, .. } = a.0.sort {
            let (a, b, circuit) =
                (self.word(a)?.0, self.bits(b.0, a.0.sort, b.1)?, &mut self.system.circuit);
            return Ok(if signed { circuit.less_signed(&a, &b) } else { circuit.less(&a, &b) });
        }
        let (a, b) = (self.number(a.0, a.1)?, self.number(b.0, b.1)?);
        Ok(self.system.circuit.smaller(&a, &b))
    }

    fn arithmetic(
        &mut self,
        operator: &str,
        a: Operand,
        b: Operand,
        at: ExprId,
    ) -> Result<Term, ReadError> {
        let result = if let Sort::Word { signed, .. } = a.0.sort {
            let (a, b, circuit) =
                (self.word(a)?.0, self.bits(b.0, a.0.sort, b.1)?, &mut self.system.circuit);
            Term::word(
                signed,
                match operator {
                    "+" | "-" => circuit.sum(&a, &b, operator == "-"),
                    "*" => circuit.product(&a, &b),
                    _ => circuit.divide(&a, &b, signed)[usize::from(operator == "mod")].clone(),
                },
            )
        } else {
            let (a, b) = (self.number(a.0, a.1)?, self.number(b.0, b.1)?);
            self.system
                .circuit
                .calculate(operator, &a, &b)
                .ok_or_else(|| self.too_large(at))?
                .into()
        };
        let is_variable = |(term, _): Operand| match &term.one[..] {
            [(_, Part::Bits(bits) | Part::Number(Number { bits, .. }))] => {
                bits.iter().any(|bit| bit.constant().is_none())
            }
            _ => true,
        };
        if let [(_, Part::Bits(bits) | Part::Number(Number { bits, .. }))] = &result.one[..]
            && !matches!(operator, "+" | "-")
            && is_variable(a)
            && is_variable(b)
        {
            self.products.push((bits.clone(), a.0.family.or(b.0.family)));
        }
        if !matches!(operator, "/" | "mod") {
            return Ok(result);
        }
        let is_zero = self.member(&b.0.one, &zero(b.0.sort).one);
        Ok(Term { fault: self.fault(is_zero, b.1, "this divisor can be zero"), ..result })
    }
}

/// The sort that a logical operator needs, given its first operand.
fn logical(sort: Sort) -> Sort {
    if matches!(sort, Sort::Word { .. }) { sort } else { Sort::Boolean }
}

pub(super) fn zero(sort: Sort) -> Term {
    match sort {
        Sort::Word { signed, width } => Term::word(signed, vec![Wire::FALSE; width]),
        _ => Number::from(0).into(),
    }
}
