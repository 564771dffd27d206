//! The occurrences of predicate variables, with their guards, sources, targets and copies.

use omega_core::hash::HashMap;
use omega_core::{Id, Stop};

use super::Work;
use crate::EquationId;
use crate::data::{Op, Term, Terms, VariableId, deeper};
use crate::engine::{Mode, Substitution};
use crate::pbes::callee;

/// An instance of a predicate variable in a right-hand side.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// The equation in which it stands.
    pub caller: EquationId,
    /// Its place there, counted from 1.
    pub number: usize,
    /// The equation of its predicate variable.
    pub callee: EquationId,
    /// Its arguments.
    pub arguments: Vec<Term>,
    /// A condition without which it does not matter. Quantified variables are free in it.
    pub guard: Term,
    /// For each parameter of the caller, the value that the guard forces on it.
    pub source: Vec<Option<Term>>,
    /// For each argument, its value under the guard, if that is constant.
    pub target: Vec<Option<Term>>,
    /// For each argument that is just a parameter of the caller, the position of that.
    pub copy: Vec<Option<usize>>,
}

pub(super) struct Occurrences {
    pub all: Vec<Occurrence>,
    /// The right-hand sides, where `Call(i)` is the occurrence `i`, with only the quantified
    /// variables that it uses as arguments. Simplifying one shows which occurrences can matter,
    /// and which parameters do so directly.
    pub skeletons: Vec<Term>,
    /// For each occurrence, the operands beside it on its way down, each with its junction.
    conditions: Vec<Vec<(Op, Term)>>,
}

/// The values that `formula` forces on variables if it has the value `truth`.
pub(super) fn forced(terms: &Terms, formula: Term, truth: bool) -> Vec<(VariableId, Term)> {
    let (op, arguments) = (terms.op(formula), terms.arguments(formula));
    let inner = |&operand: &Term| deeper(|| forced(terms, operand, truth));
    match (op, arguments) {
        (Op::Variable(variable), _) => vec![(variable, Term::truth(truth))],
        (Op::Not, &[atom]) => forced(terms, atom, !truth),
        (Op::Equal, &[left, value]) if truth && value.is_exact() => {
            terms.as_variable(left).map(|variable| (variable, value)).into_iter().collect()
        }
        (Op::Forall | Op::Exists, [_, body]) => inner(body),
        (Op::And | Op::Or, _) if (op == Op::And) == truth => {
            arguments.iter().flat_map(inner).collect()
        }
        (Op::And | Op::Or, [first, rest @ ..]) | (Op::If, [_, first, rest @ ..]) => {
            let mut common = inner(first);
            for operand in rest {
                let own = if common.is_empty() { break } else { inner(operand) };
                common.retain(|pair| own.contains(pair));
            }
            common
        }
        _ => Vec::new(),
    }
}

impl Work<'_> {
    /// The occurrences and the skeletons. [`describe`](Self::describe) adds guards, sources and targets.
    pub(super) fn occurrences(&mut self) -> Result<Occurrences, Stop> {
        let mut found =
            Occurrences { all: Vec::new(), skeletons: Vec::new(), conditions: Vec::new() };
        for caller in EquationId::range(self.equations.len()) {
            let equation = &self.equations[caller.index()];
            let positions = equation.parameters.iter().copied().zip(0..).collect();
            let skeleton =
                self.collect(equation.body, (caller, &positions), &mut Vec::new(), &mut found)?;
            found.skeletons.push(skeleton);
        }
        Ok(found)
    }

    fn collect(
        &mut self,
        formula: Term,
        within @ (caller, positions): (EquationId, &HashMap<VariableId, usize>),
        beside: &mut Vec<(Op, Term)>,
        found: &mut Occurrences,
    ) -> Result<Term, Stop> {
        let terms = &mut self.engine.data.terms;
        if !terms.has_call(formula) {
            return Ok(formula);
        }
        let (op, mut operands) = terms.parts(formula);
        self.engine.budget.spend(16 + operands.len() + beside.len())?;
        if let Op::Call(_) = op {
            let mut bound = terms.free(formula).to_vec();
            bound.retain(|variable| !positions.contains_key(variable));
            let bound =
                bound.into_iter().map(|v| terms.variable(v)).collect::<Result<Vec<_>, _>>()?;
            let place = terms.node(Op::Call(EquationId::new(found.all.len())?.raw()), &bound)?;
            let copy =
                operands.iter().map(|&e| positions.get(&terms.as_variable(e)?).copied()).collect();
            let before = found.all.last().filter(|last| last.caller == caller);
            found.all.push(Occurrence {
                caller,
                number: before.map_or(1, |before| before.number + 1),
                callee: callee(&self.engine.data, formula),
                arguments: operands.into_vec(),
                guard: Term::TRUE,
                source: Vec::new(),
                target: Vec::new(),
                copy,
            });
            found.conditions.push(beside.clone());
            return Ok(place);
        }
        let depth = beside.len();
        if !op.is_binder() {
            let data = Vec::from_iter(operands.iter().copied().filter(|&o| !terms.has_call(o)));
            if !data.is_empty() {
                beside.push((op, self.engine.make(op, &data)?));
            }
        }
        for operand in &mut operands {
            *operand = deeper(|| self.collect(*operand, within, beside, found))?;
        }
        beside.truncate(depth);
        self.engine.data.terms.node(op, &operands)
    }

    pub(super) fn describe(&mut self, occurrences: &mut Occurrences) -> Result<(), Stop> {
        let engine = &mut self.engine;
        let mut known = HashMap::default();
        for (occurrence, beside) in occurrences.all.iter_mut().zip(&occurrences.conditions) {
            let (mut conjuncts, mut values) = (Vec::new(), Vec::new());
            for &(op, operand) in beside {
                if !known.contains_key(&(op, operand)) {
                    let conjunct =
                        if op == Op::Or { engine.make(Op::Not, &[operand])? } else { operand };
                    known.insert(
                        (op, operand),
                        (conjunct, forced(&engine.data.terms, conjunct, true)),
                    );
                }
                let (conjunct, forced) = &known[&(op, operand)];
                conjuncts.push(*conjunct);
                values.extend_from_slice(forced);
            }
            occurrence.guard =
                engine.in_mode(Mode::Inert, |engine| engine.make(Op::And, &conjuncts))?;
            let parameters = &self.equations[occurrence.caller.index()].parameters;
            let value_of =
                |parameter| values.iter().find(|(own, _)| own == parameter).map(|pair| pair.1);
            occurrence.source = parameters.iter().map(value_of).collect();
            let sources = parameters.iter().zip(&occurrence.source);
            let mut sources =
                Substitution::new(sources.filter_map(|(&p, &value)| Some((p, value?))));
            for &argument in &occurrence.arguments {
                let value = engine.substitute(argument, &mut sources)?;
                occurrence.target.push(value.is_exact().then_some(value));
            }
        }
        Ok(())
    }

    /// The occurrences that remain in a simplified skeleton.
    pub(super) fn enabled(&self, skeleton: Term) -> Vec<usize> {
        let data = &self.engine.data;
        let calls = data.terms.calls(skeleton).into_iter();
        let mut enabled = Vec::from_iter(calls.map(|call| callee(data, call).index()));
        enabled.sort_unstable();
        enabled.dedup();
        enabled
    }
}
