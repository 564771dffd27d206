//! Quantifiers in open terms: each is pushed inwards and tried with the one-point rule.

use std::mem;

use omega_core::Stop;

use super::{Engine, Mode};
use crate::data::{Level, Op, Term, VariableId, deeper};

impl Engine<'_> {
    /// The simplified right-hand side, with the summands that mCRL2 has merged apart again.
    ///
    /// Processes that synchronise multiply their summands, so there is only so much room for them.
    pub fn expanded(&mut self, formula: Term) -> Result<Term, Stop> {
        self.room = 16 * self.data.terms.size(formula) + (1 << 14);
        let result = self.normal(formula);
        self.room = 0;
        result
    }

    /// The simplified `op bound. body`.
    pub(super) fn quantify(&mut self, op: Op, bound: Term, body: Term) -> Result<Term, Stop> {
        let terms = &self.data.terms;
        let variable = terms.as_variable(bound).expect("a quantifier binds a variable");
        let (junction, (head, operands)) = (op.junction(), terms.parts(body));
        if !terms.mentions(body, variable) {
            return Ok(body);
        } else if head == junction {
            let each = operands.iter().map(|&operand| self.make(op, &[bound, operand]));
            let each = each.collect::<Result<Vec<_>, _>>()?;
            return self.make(junction, &each);
        } else if head == junction.dual() && operands.iter().any(|&o| !terms.mentions(o, variable))
        {
            let (inside, mut outside): (Vec<_>, Vec<_>) =
                operands.iter().partition(|&&o| terms.mentions(o, variable));
            let inside = self.make(head, &inside)?;
            outside.push(self.make(op, &[bound, inside])?);
            return self.make(head, &outside);
        }
        let handy = 16 * terms.size(body).min(1 << 13) + 256;
        // Only around an instance does mCRL2 take the user's `==` for a congruence.
        let points = match terms.has_call(body) {
            true => self.points_up_to_equality(variable, body, op == Op::Exists),
            false => self.points(variable, body, op == Op::Exists),
        };
        let cases = match points {
            Some(points) if points.len() <= 16 => {
                Some(self.at_points(op, variable, body, &points)?)
            }
            _ if self.mode == Mode::Eager && self.selects(variable, body) => {
                self.at_values(variable, body, 256)?
            }
            _ if self.mode == Mode::Static && self.room > 0 && self.selects(variable, body) => {
                let cases = self.at_values(variable, body, 256)?;
                let sizes = cases.iter().flatten().map(|&case| self.data.terms.size(case));
                self.room = self.room.saturating_sub(sizes.sum());
                cases
            }
            _ => None,
        };
        if let Some(cases) = cases {
            let result = self.make(junction, &cases)?;
            if self.data.terms.size(result) <= handy {
                return Ok(result);
            }
        }
        let term = self.node(op, &[bound, body])?;
        match self.mode {
            _ if !self.data.terms.is_closed(term) => Ok(term),
            Mode::Static if !self.data.terms.has_call(term) => {
                self.constant(op, &[bound, body], |engine| engine.evaluate(term, &[]))
            }
            Mode::Eager if let Some(&known) = self.eliminated.get(&term) => Ok(known),
            Mode::Eager => {
                let result = match self.narrow(op, body, true)? {
                    Some(result) => result,
                    None => self.run_through(term)?,
                };
                self.eliminated.insert(term, result);
                Ok(result)
            }
            _ => Ok(term),
        }
    }

    /// The value of a closed quantifier that narrowing left, if code can try all its values.
    fn run_through(&mut self, quantifier: Term) -> Result<Term, Stop> {
        // Code that cannot comes back here.
        if self.data.terms.has_call(quantifier) || mem::replace(&mut self.is_running_through, true)
        {
            return Ok(quantifier);
        }
        self.eliminated.insert(quantifier, quantifier);
        let value = self.evaluate(quantifier, &[]);
        self.eliminated.remove(&quantifier);
        self.is_running_through = false;
        match value {
            Ok(value) if value.is_exact() => Ok(value),
            Ok(_) | Err(Stop::Capacity { .. }) => Ok(quantifier),
            Err(stop) => Err(stop),
        }
    }

    /// Whether `variable` chooses a branch, as the variables do with which mCRL2 merges summands.
    fn selects(&self, variable: VariableId, term: Term) -> bool {
        let (terms, mut pending, mut fuel) = (&self.data.terms, vec![term], 1 << 13);
        while let Some(term) = pending.pop().filter(|_| fuel > 0) {
            fuel -= 1;
            let arguments = terms.arguments(term);
            if arguments.first().and_then(|&first| terms.as_variable(first)) == Some(variable) {
                match terms.op(term) {
                    Op::If => return true,
                    Op::Function(function) if self.is_case_function(function) => return true,
                    _ => {}
                }
            }
            pending
                .extend(arguments.iter().filter(|&&argument| terms.mentions(argument, variable)));
        }
        false
    }

    /// Terms of which `variable` must be one if `formula` is to have the value `truth`.
    pub(super) fn points(
        &self,
        variable: VariableId,
        formula: Term,
        truth: bool,
    ) -> Option<Vec<Term>> {
        let is_quotient = self.data.sorts.is_quotient(self.data.variable(variable).sort);
        if is_quotient { None } else { self.points_up_to_equality(variable, formula, truth) }
    }

    /// Terms of which `variable` must equal one if `formula` is to have the value `truth`.
    fn points_up_to_equality(
        &self,
        variable: VariableId,
        formula: Term,
        truth: bool,
    ) -> Option<Vec<Term>> {
        let terms = &self.data.terms;
        let (op, arguments) = (terms.op(formula), terms.arguments(formula));
        let inner =
            |&operand: &Term| deeper(|| self.points_up_to_equality(variable, operand, truth));
        match (op, arguments) {
            _ if !terms.mentions(formula, variable) => None,
            (Op::Variable(_), _) => Some(vec![Term::truth(truth)]),
            (Op::Not, &[atom]) => self.points_up_to_equality(variable, atom, !truth),
            (Op::Equal, &[a, b]) if truth => {
                let sort = self.data.variable(variable).sort;
                let (_, point) = [(a, b), (b, a)].into_iter().find(|&(own, other)| {
                    terms.op(own) == Op::Variable(variable) && !terms.mentions(other, variable)
                })?;
                // A condition can say that a number lies in the sort, but not that a container does.
                (sort.level().is_some() || self.data.fits(point, sort)).then(|| vec![point])
            }
            (Op::And | Op::Or, _) if (op == Op::And) == truth => {
                arguments.iter().filter_map(inner).min_by_key(Vec::len)
            }
            (Op::And | Op::Or, all) | (Op::If, [_, all @ ..]) => {
                let mut points = all.iter().map(inner).collect::<Option<Vec<_>>>()?.concat();
                points.sort_unstable();
                points.dedup();
                Some(points)
            }
            (Op::Forall | Op::Exists, [bound, body]) => {
                let bound = terms.as_variable(*bound)?;
                inner(body)
                    .filter(|points| points.iter().all(|&point| !terms.mentions(point, bound)))
            }
            _ => None,
        }
    }

    /// The cases of `body` at `points`. A number counts only if it lies in the variable's sort.
    pub(super) fn at_points(
        &mut self,
        op: Op,
        variable: VariableId,
        body: Term,
        points: &[Term],
    ) -> Result<Vec<Term>, Stop> {
        let mut cases = Vec::new();
        for &point in points {
            let (mut value, mut conditions) = (point, Vec::new());
            if let Some(wanted) = self.data.variable(variable).sort.level() {
                if wanted < Level::Real && self.data.level(value) == Level::Real {
                    value = self.make(Op::Floor, &[point])?;
                    conditions.push(self.make(Op::Equal, &[value, point])?);
                }
                if let Some(least) = wanted.least().filter(|_| wanted < self.data.level(value)) {
                    let least = self.data.terms.integer(least.into())?;
                    conditions.push(self.make(Op::AtMost, &[least, value])?);
                    value = self.make(Op::Convert(Level::Int, wanted), &[value])?;
                }
            }
            let fits = self.make(Op::And, &conditions)?;
            if fits != Term::FALSE {
                let guard = if op == Op::Exists { fits } else { self.make(Op::Not, &[fits])? };
                let case = [guard, self.replace(body, variable, value)?];
                cases.push(self.make(op.junction().dual(), &case)?);
            }
        }
        Ok(cases)
    }

    pub(super) fn at_values(
        &mut self,
        variable: VariableId,
        body: Term,
        limit: usize,
    ) -> Result<Option<Vec<Term>>, Stop> {
        let all = self.all_values(self.data.variable(variable).sort)?;
        let all = all.map(|all| self.data.terms.parts(all).1).filter(|all| all.len() <= limit);
        all.map(|all| all.iter().map(|&value| self.replace(body, variable, value)).collect())
            .transpose()
    }
}
