//! Removes the parameters that are constant, and those that never matter.
//!
//! Source: Orzan, Wesselink and Willemse, "Static analysis techniques for parameterised Boolean
//! equation systems", TACAS 2009.

use std::collections::BTreeSet;

use omega_core::{Id, Stop};

use super::occurrences::Occurrences;
use super::{ControlFlow, Work};
use crate::data::Term;
use crate::engine::Substitution;
use crate::pbes::callee;

/// A larger constant stays a parameter, so that it is written once.
const MAX_CONSTANT: usize = 64;

/// For each equation that `init` can reach, the parameters' constant values.
type Constants = Vec<Option<Vec<Option<Term>>>>;

impl Work<'_> {
    pub(super) fn prune(&mut self) -> Result<(), Stop> {
        let mut occurrences = self.occurrences()?;
        let constants = self.constants(&occurrences)?;
        if constants.iter().flatten().flatten().any(Option::is_some) {
            for (equation, values) in constants.iter().enumerate() {
                let mut values = self.substitution(equation, values.as_deref().unwrap_or_default());
                self.equations[equation].body =
                    self.engine.substitute(self.equations[equation].body, &mut values)?;
            }
            occurrences = self.occurrences()?;
        }

        // What is live in the graph without control flow is used.
        let graph =
            self.marked_graphs(&occurrences, &ControlFlow::none(self), &[Vec::new()])?.remove(0);
        let mut kept = vec![None; self.equations.len()];
        graph
            .locations()
            .iter()
            .for_each(|location| kept[location.equation.index()] = Some(location));
        let is_kept = |equation: usize, at| kept[equation].is_some_and(|own| own.is_marked(at));
        if self
            .equations
            .iter()
            .zip(&kept)
            .all(|(e, own)| own.is_some_and(|own| own.marks.count_ones(..) == e.arity()))
        {
            return Ok(());
        }
        let shorten = &mut |engine: &mut crate::engine::Engine, call| {
            let (equation, (op, arguments)) =
                (callee(&engine.data, call).index(), engine.data.terms.parts(call));
            let arguments = arguments.into_iter().zip(0..).filter(|&(_, at)| is_kept(equation, at));
            engine.make(op, &Vec::from_iter(arguments.map(|(argument, _)| argument)))
        };
        self.init = shorten(&mut self.engine, self.init)?;
        for (index, equation) in self.equations.iter_mut().enumerate() {
            equation.body = match kept[index] {
                Some(_) => self.engine.replace_calls(equation.body, shorten)?,
                None => Term::FALSE,
            };
            let parameters = std::mem::take(&mut equation.parameters);
            for (at, parameter) in parameters.into_iter().enumerate() {
                let is_constant =
                    constants[index].as_ref().is_some_and(|values| values[at].is_some());
                let (name, why) = (
                    &self.engine.data.variable(parameter).name,
                    if is_constant { "constant" } else { "unused" },
                );
                if is_kept(index, at) {
                    equation.parameters.push(parameter);
                } else {
                    self.engine
                        .budget
                        .log(format_args!("removed {name} of {}: it is {why}", equation.name));
                }
            }
        }
        Ok(())
    }

    fn substitution(&self, equation: usize, values: &[Option<Term>]) -> Substitution {
        let parameters = self.equations[equation].parameters.iter().zip(values);
        Substitution::new(parameters.filter_map(|(&parameter, &value)| Some((parameter, value?))))
    }

    /// Assumes that every parameter keeps its first value, until an enabled occurrence disagrees.
    fn constants(&mut self, occurrences: &Occurrences) -> Result<Constants, Stop> {
        let constant = |work: &Self, value: Term| {
            let terms = &work.engine.data.terms;
            (terms.is_closed(value) && terms.size(value) <= MAX_CONSTANT).then_some(value)
        };
        let (start, mut constants) =
            (callee(&self.engine.data, self.init).index(), vec![None; self.equations.len()]);
        let initial = self.engine.data.terms.arguments(self.init).iter();
        constants[start] = Some(Vec::from_iter(initial.map(|&value| constant(self, value))));
        let mut pending = BTreeSet::from([start]);
        while let Some(equation) = pending.pop_first() {
            let mut values =
                self.substitution(equation, constants[equation].as_deref().unwrap_or_default());
            let skeleton = self.engine.substitute(occurrences.skeletons[equation], &mut values)?;
            for index in self.enabled(skeleton) {
                let (target, arguments) =
                    (occurrences.all[index].callee.index(), &occurrences.all[index].arguments);
                let is_new = constants[target].is_none();
                let known = constants[target].get_or_insert_with(|| vec![None; arguments.len()]);
                pending.extend(is_new.then_some(target));
                self.engine.budget.spend(arguments.len())?;
                for (known, &argument) in
                    known.iter_mut().zip(arguments).filter(|(k, _)| is_new || k.is_some())
                {
                    let value = self.engine.substitute(argument, &mut values)?;
                    if is_new {
                        *known = constant(self, value);
                    } else if *known != Some(value) {
                        *known = None;
                        pending.insert(target);
                    }
                }
            }
        }
        Ok(constants)
    }
}
