//! The value of an expression in every state: alternatives, each under a condition.
//!
//! A variable stays a variable until an operator needs more. So `next(x) := x` copies wires, which
//! is how the symbolic engine sees that a process leaves `x` alone.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use omega_core::hash::IndexMap;
use omega_core::{Id, ReadError};

use super::Compiler;
use super::fault::FaultId;
use super::number::Number;
use super::scope::ScopeId;
use super::syntax::ExprId;
use crate::Value;
use crate::circuit::{Domain, Rule, System, VariableId, Wire, constant};

/// Variables with at least this many bits are data, whose bits are worth interleaving.
const DATA_BITS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Boolean,
    Integer,
    /// Symbols, and perhaps integers.
    Symbolic,
    Word {
        signed: bool,
        width: usize,
    },
    /// A whole array with this many elements.
    Array(usize),
}

impl Sort {
    /// The sort that holds the values of both.
    pub fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Integer, Self::Symbolic) | (Self::Symbolic, Self::Integer) => {
                Some(Self::Symbolic)
            }
            _ => (self == other).then_some(self),
        }
    }
}

impl Display for Sort {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("a Boolean"),
            Self::Integer => f.write_str("an integer"),
            Self::Symbolic => f.write_str("a symbol"),
            Self::Array(length) => write!(f, "an array of {length}"),
            Self::Word { signed, width } => {
                write!(f, "{} word[{width}]", if *signed { "a signed" } else { "an unsigned" })
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// A Boolean or a word.
    Bits(Vec<Wire>),
    Number(Number),
    Symbol(Arc<str>),
    /// One of a range or an enumeration, and whether in the next state.
    Variable(VariableId, bool),
    /// In a set only: all of these integers.
    Range(i128, i128),
    /// A whole array, and whether in the next state.
    Array(ScopeId, bool),
}

impl From<&Value> for Part {
    fn from(value: &Value) -> Self {
        match value {
            Value::Symbol(name) => Self::Symbol(name.clone()),
            Value::Integer(value) => Self::Number(i128::from(*value).into()),
            _ => unreachable!("an enumeration holds symbols and integers"),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub sort: Sort,
    /// Where it is a single value: that value. No two guards hold together.
    pub one: Vec<(Wire, Part)>,
    /// Where it is a set: the members.
    pub many: Vec<(Wire, Part)>,
    /// Where it is a set, or `None` if its type is no set.
    pub is_set: Option<Wire>,
    pub fault: FaultId,
    /// A variable whose data flows into it.
    pub family: Option<VariableId>,
}

impl Term {
    pub fn new(sort: Sort, part: Part) -> Self {
        Self {
            sort,
            one: vec![(Wire::TRUE, part)],
            many: Vec::new(),
            is_set: None,
            fault: FaultId::NONE,
            family: None,
        }
    }

    pub fn word(signed: bool, bits: Vec<Wire>) -> Self {
        Self::new(Sort::Word { signed, width: bits.len() }, Part::Bits(bits))
    }

    pub fn parts(&self) -> impl Iterator<Item = &(Wire, Part)> {
        self.one.iter().chain(&self.many)
    }

    /// All that its value depends on.
    pub fn wires(&self, system: &mut System) -> Vec<Wire> {
        let wires = |(guard, part): &(Wire, Part)| {
            let own = match part {
                Part::Bits(bits) | Part::Number(Number { bits, .. }) => bits.clone(),
                &Part::Variable(id, next) => system.wires(id, next),
                Part::Symbol(_) | Part::Range(..) | Part::Array(..) => Vec::new(),
            };
            own.into_iter().chain([*guard])
        };
        self.parts().flat_map(wires).collect()
    }
}

impl From<Wire> for Term {
    fn from(wire: Wire) -> Self {
        Self::new(Sort::Boolean, Part::Bits(vec![wire]))
    }
}

impl From<Number> for Term {
    fn from(number: Number) -> Self {
        Self::new(Sort::Integer, Part::Number(number))
    }
}

impl Compiler<'_, '_> {
    pub fn variable(&mut self, id: VariableId, next: bool) -> Term {
        let term = match self.system[id].domain {
            Domain::Boolean => self.system.wires(id, next)[0].into(),
            Domain::Word { signed, .. } => Term::word(signed, self.system.wires(id, next)),
            Domain::Enumeration(ref values)
                if values.iter().any(|value| matches!(value, Value::Symbol(_))) =>
            {
                return Term::new(Sort::Symbolic, Part::Variable(id, next));
            }
            _ => Term::new(Sort::Integer, Part::Variable(id, next)),
        };
        let least = if matches!(term.sort, Sort::Word { .. }) { 2 } else { DATA_BITS };
        Term { family: (self.system[id].bits.len() >= least).then_some(id), ..term }
    }

    /// The representative of a family, with the path to it halved.
    pub fn family(&mut self, mut id: VariableId) -> VariableId {
        while self.system[id].family != id {
            self.system.variables[id.index()].family = self.system[self.system[id].family].family;
            id = self.system[id].family;
        }
        id
    }

    /// Unites the families of two values that meet bit by bit.
    pub fn meet(&mut self, a: Option<VariableId>, b: Option<VariableId>) -> Option<VariableId> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let (a, b) = (self.family(a), self.family(b));
        self.system.variables[a.max(b).index()].family = a.min(b);
        Some(a.min(b))
    }

    pub fn mismatch(&self, at: ExprId, expected: impl Display, found: &Term) -> ReadError {
        let set = if found.is_set.is_some() { "a set with " } else { "" };
        let is_old_style = found.sort == Sort::Integer && expected.to_string() == "a Boolean";
        let hint = if is_old_style { "; write TRUE and FALSE for 1 and 0" } else { "" };
        self.program.error(
            at,
            format!(
                "expected {expected}, but {} is {set}{}{hint}",
                self.program.quote(at),
                found.sort
            ),
        )
    }

    /// The wires of a single Boolean or word of the given sort.
    pub fn bits(&self, term: &Term, sort: Sort, at: ExprId) -> Result<Vec<Wire>, ReadError> {
        match (&term.one[..], sort) {
            _ if term.sort != sort || term.is_set.is_some() => Err(self.mismatch(at, sort, term)),
            ([(_, Part::Bits(bits))], _) => Ok(bits.clone()),
            (_, Sort::Word { width, .. }) => Ok(vec![Wire::FALSE; width]),
            _ => Ok(vec![Wire::FALSE]),
        }
    }

    pub fn truth(&self, term: &Term, at: ExprId) -> Result<Wire, ReadError> {
        Ok(self.bits(term, Sort::Boolean, at)?[0])
    }

    pub fn number(&mut self, term: &Term, at: ExprId) -> Result<Number, ReadError> {
        if term.sort != Sort::Integer || term.is_set.is_some() {
            return Err(self.mismatch(at, Sort::Integer, term));
        }
        let mut numbers = Vec::new();
        for (guard, part) in &term.one {
            for (own, part) in self.expand(part) {
                if let Part::Number(number) = part {
                    numbers.push((self.system.circuit.and(*guard, own), number));
                }
            }
        }
        Ok(self.system.circuit.one_number(&numbers))
    }

    /// An integer, or the value of a word.
    pub fn index(&mut self, term: &Term, at: ExprId) -> Result<Number, ReadError> {
        let Sort::Word { signed, .. } = term.sort else { return self.number(term, at) };
        Number::of_word(&self.bits(term, term.sort, at)?, signed).ok_or_else(|| self.too_large(at))
    }

    pub fn too_large(&self, at: ExprId) -> ReadError {
        self.program.error(at, "this integer can need more than 125 bits")
    }

    /// A part without variables.
    fn expand(&mut self, part: &Part) -> Vec<(Wire, Part)> {
        let &Part::Variable(id, next) = part else { return vec![(Wire::TRUE, part.clone())] };
        let bits = self.system.wires(id, next);
        let (domain, circuit) =
            (&self.system.variables[id.index()].domain, &mut self.system.circuit);
        match *domain {
            Domain::Enumeration(ref values) => values
                .iter()
                .enumerate()
                .map(|(code, value)| (circuit.spells(&bits, code), value.into()))
                .collect(),
            Domain::Range(low, _) => {
                let code = Number::new(
                    &[&bits[..], &[Wire::FALSE]].concat(),
                    0,
                    domain.last().cast_signed(),
                );
                vec![(
                    Wire::TRUE,
                    Part::Number(circuit.plus(&code, &i128::from(low).into(), false)),
                )]
            }
            _ => vec![(Wire::TRUE, Part::Bits(bits))],
        }
    }

    /// The code of `part` in the domain of `target`, and whether it has one.
    fn encode(&mut self, part: &Part, target: VariableId) -> (Vec<Wire>, Wire) {
        let (domain, width) =
            (&self.system.variables[target.index()].domain, self.system[target].bits.len());
        let code = |code: Option<usize>| {
            (constant(code.unwrap_or(0) as i128, width), code.is_some().into())
        };
        let alternatives: Vec<_> = match (part, domain) {
            (Part::Bits(bits), _) => return (bits.clone(), Wire::TRUE),
            (Part::Symbol(name), Domain::Enumeration(values)) => {
                return code(values.get_index_of(&Value::Symbol(name.clone())));
            }
            (Part::Number(number), &Domain::Range(low, high)) => {
                let offset = self.system.circuit.plus(number, &i128::from(low).into(), true);
                return (
                    offset.wires(width),
                    self.system.circuit.between(number, low.into(), high.into()),
                );
            }
            (Part::Number(number), Domain::Enumeration(values)) if number.low == number.high => {
                let value = i64::try_from(number.low).ok().map(Value::Integer);
                return code(value.and_then(|value| values.get_index_of(&value)));
            }
            (Part::Number(number), Domain::Enumeration(values)) => {
                let circuit = &mut self.system.circuit;
                let hit = |(at, value): (usize, &Value)| match value {
                    Value::Integer(value) => {
                        (circuit.same_number(number, &i128::from(*value).into()), code(Some(at)))
                    }
                    _ => (Wire::FALSE, code(None)),
                };
                values.iter().enumerate().map(hit).collect()
            }
            (&Part::Variable(id, next), _) if self.system[id].domain.has_codes_of(domain) => {
                return (self.system.wires(id, next), Wire::TRUE);
            }
            (Part::Variable(..), _) => self
                .expand(part)
                .into_iter()
                .map(|(guard, part)| (guard, self.encode(&part, target)))
                .collect(),
            _ => return code(None),
        };
        let vectors: Vec<_> = alternatives
            .into_iter()
            .map(|(guard, (bits, fits))| (guard, [bits, vec![fits]].concat()))
            .collect();
        let mut bits = self.system.circuit.one_of(&vectors);
        let fits = bits.pop().expect("it was appended");
        (bits, fits)
    }

    /// Whether the single value `a` is `b`, or lies in it.
    fn matches(&mut self, a: &Part, b: &Part) -> Wire {
        match (a, b) {
            (Part::Bits(a), Part::Bits(b)) => self.system.circuit.equal(a, b),
            (Part::Number(a), Part::Number(b)) => self.system.circuit.same_number(a, b),
            (Part::Number(a), &Part::Range(low, high)) => self.system.circuit.between(a, low, high),
            (Part::Variable(..), Part::Range(..)) => {
                let parts = self.expand(a);
                self.member(&parts, &[(Wire::TRUE, b.clone())])
            }
            (&Part::Variable(id, next), other) | (other, &Part::Variable(id, next)) => {
                let ((code, fits), own) = (self.encode(other, id), self.system.wires(id, next));
                let same = self.system.circuit.equal(&own, &code);
                self.system.circuit.and(fits, same)
            }
            _ => (a == b).into(),
        }
    }

    /// Whether the single value `one` is among `many`.
    pub fn member(&mut self, one: &[(Wire, Part)], many: &[(Wire, Part)]) -> Wire {
        let mut hits = Vec::new();
        for (own, a) in one {
            for (guard, b) in many {
                let hit = self.matches(a, b);
                if hit != Wire::FALSE {
                    hits.push(self.system.circuit.all([*own, *guard, hit]));
                }
            }
        }
        self.system.circuit.any(hits)
    }

    /// The term whose guard holds. Each comes with its place, and there is at least one.
    pub fn choose(&mut self, branches: &[(Wire, Term, ExprId)]) -> Result<Term, ReadError> {
        let mut result =
            Term { one: Vec::new(), ..Term::new(branches[0].1.sort, Part::Range(0, 0)) };
        let (mut vectors, mut numbers) = (Vec::new(), Vec::new());
        let mut merged = [(); 2].map(|()| IndexMap::<Part, Wire>::default());
        for (guard, term, at) in branches {
            result.sort =
                result.sort.join(term.sort).ok_or_else(|| self.mismatch(*at, result.sort, term))?;
            let fault = self.when(*guard, term.fault);
            (result.fault, result.family) =
                (self.either(result.fault, fault), self.meet(result.family, term.family));
            let circuit = &mut self.system.circuit;
            if let Some(is_set) = term.is_set {
                let here = circuit.and(*guard, is_set);
                result.is_set = Some(circuit.or(result.is_set.unwrap_or(Wire::FALSE), here));
            }
            for (side, parts) in [&term.one, &term.many].into_iter().enumerate() {
                for (own, part) in parts {
                    match (circuit.and(*guard, *own), side, part) {
                        (Wire::FALSE, ..) => {}
                        (guard, 0, Part::Bits(bits)) => vectors.push((guard, bits.clone())),
                        (guard, 0, Part::Number(number)) => numbers.push((guard, number.clone())),
                        (guard, ..) => {
                            let known = merged[side].entry(part.clone()).or_default();
                            *known = circuit.or(*known, guard);
                        }
                    }
                }
            }
        }
        [result.one, result.many] =
            merged.map(|parts| parts.into_iter().map(|(part, guard)| (guard, part)).collect());
        let circuit = &mut self.system.circuit;
        let joint = if !vectors.is_empty() {
            Some((
                circuit.any(vectors.iter().map(|vector| vector.0)),
                Part::Bits(circuit.one_of(&vectors)),
            ))
        } else if !numbers.is_empty() {
            Some((
                circuit.any(numbers.iter().map(|number| number.0)),
                Part::Number(circuit.one_number(&numbers)),
            ))
        } else {
            None
        };
        // Where nothing else is on offer, the guard only excludes faults.
        let is_alone = result.one.is_empty() && result.many.is_empty();
        result
            .one
            .extend(joint.map(|(guard, part)| (if is_alone { Wire::TRUE } else { guard }, part)));
        Ok(result)
    }

    /// The rule that gives `target` the value of `term`, and the faults in that.
    pub fn rule(
        &mut self,
        target: VariableId,
        next: bool,
        term: &Term,
        at: ExprId,
    ) -> Result<(Rule, FaultId), ReadError> {
        let own = self.variable(target, next);
        own.sort.join(term.sort).ok_or_else(|| self.mismatch(at, own.sort, term))?;
        self.meet(own.family, term.family);
        let mut vectors = vec![(Wire::FALSE, vec![Wire::FALSE; self.system[target].bits.len()])];
        let mut misfits = Vec::new();
        for (position, (guard, part)) in term.parts().enumerate() {
            let (bits, fits) = match (part, &self.system[target].domain) {
                (&Part::Range(low, high), &Domain::Range(least, most)) => {
                    (Vec::new(), (low >= least.into() && high <= most.into()).into())
                }
                (&Part::Range(low, high), Domain::Enumeration(values)) => {
                    let is_member = |value: i128| {
                        i64::try_from(value)
                            .is_ok_and(|value| values.contains(&Value::Integer(value)))
                    };
                    (Vec::new(), (low..=high).all(is_member).into())
                }
                _ => self.encode(part, target),
            };
            misfits.push(self.system.circuit.and(*guard, !fits));
            vectors.extend((position < term.one.len()).then_some((*guard, bits)));
        }
        let (is_set, chosen) =
            (term.is_set.unwrap_or(Wire::FALSE), self.member(&own.one, &term.many));
        let typed = if next { self.system[target].step.choice } else { self.system[target].space };
        let name = &self.system[target].name;
        let cause = format!("this value can be outside the type of `{name}`");
        let circuit = &mut self.system.circuit;
        let (chosen, misfit) = (circuit.and(chosen, typed), circuit.any(misfits));
        let rule = Rule {
            determined: !is_set,
            value: circuit.one_of(&vectors),
            choice: circuit.implies(is_set, chosen),
        };
        let misfit = self.fault(misfit, at, cause);
        Ok((rule, self.either(term.fault, misfit)))
    }
}
