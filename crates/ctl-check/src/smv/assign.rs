//! Turns assignments into the rules of their variables.

use omega_core::hash::{HashMap, IndexMap};
use omega_core::{Id, ReadError};

use super::scope::{Entity, Key, ScopeId};
use super::syntax::{Expr, ExprId};
use super::term::Term;
use super::{Compiler, Context, Reads};
use crate::circuit::{Leaf, Role, Rule, VariableId, Wire};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Time {
    Init,
    /// In a step of this process.
    Next(usize),
    Always,
}

/// The assignments to each variable, with their left sides.
pub(super) type Assignments = IndexMap<VariableId, Vec<(Time, Rule, ExprId)>>;

impl Compiler<'_, '_> {
    pub fn assign(&mut self, left: ExprId, right: ExprId, scope: ScopeId) -> Result<(), ReadError> {
        let (program, context) = (self.program, Context { scope, next: false });
        let (time, name) = match &program[left] {
            Expr::Call("init", names) if names.len() == 1 => (Time::Init, names[0]),
            Expr::Call("next", names) if names.len() == 1 => {
                (Time::Next(self.scopes[scope.index()].process), names[0])
            }
            _ => (Time::Always, left),
        };
        let (places, fault) = self.places(name, context)?;
        self.obligations.push(fault);
        let [(Wire::TRUE, target)] = places[..] else {
            let cause = format!(
                "{} needs a constant index within the array to be assigned",
                program.quote(name)
            );
            return Err(program.error(name, cause));
        };
        let term = self.evaluate(right, context)?;
        self.assign_to(target, time, &term, [left, name, right])
    }

    fn assign_to(
        &mut self,
        target: Entity,
        time: Time,
        term: &Term,
        places @ [left, name, right]: [ExprId; 3],
    ) -> Result<(), ReadError> {
        let program = self.program;
        let refuse =
            |cause: &str| Err(program.error(name, format!("{} {cause}", program.quote(name))));
        let target = match target {
            Entity::Variable(target) => target,
            Entity::Scope(array) if !self.scopes[array.index()].indices.is_empty() => {
                let indices = self.scopes[array.index()].indices.clone();
                return indices.iter().try_for_each(|&index| {
                    let value = self.element((term, right), indices.len(), index)?;
                    let element = self.members[&(array, Key::Index(index))];
                    self.nested(name, |this| this.assign_to(element, time, &value, places))
                });
            }
            _ => return refuse("is no variable, so it cannot be assigned"),
        };
        let clashes = |(other, ..): &(Time, _, _)| {
            *other == time || *other == Time::Always || time == Time::Always
        };
        if self.system[target].role == Role::Input {
            return refuse("is an input, so it cannot be assigned");
        } else if self.frozen.contains(&target) && time != Time::Init {
            return refuse("is frozen, so only `init` can assign it");
        } else if self.assignments.get(&target).is_some_and(|earlier| earlier.iter().any(clashes)) {
            return refuse("is assigned twice");
        }
        let next = matches!(time, Time::Next(_));
        let (rule, fault) = self.rule(target, next, term, right)?;
        self.admit(rule.wires(), if next { Reads::Step } else { Reads::State }, right)?;
        self.obligations.push(fault);
        self.assignments.entry(target).or_default().push((time, rule, left));
        self.sources.insert((target, time), term.wires(&mut self.system));
        Ok(())
    }

    /// The variables in an order in which those assigned at `time` follow what they read at that time.
    fn ordered(&self, time: Time) -> Result<Vec<VariableId>, ReadError> {
        let (mut needs, mut places) = (HashMap::default(), HashMap::default());
        for (&target, assignments) in &self.assignments {
            for &(own, _, at) in
                assignments.iter().filter(|(own, ..)| *own == time || *own == Time::Always)
            {
                let sources = self.sources[&(target, own)].iter().copied();
                needs.insert(
                    target,
                    self.system.read_by(sources, |leaf| leaf.next == matches!(own, Time::Next(_))),
                );
                places.insert(target, at);
            }
        }
        let sorted = self.system.sorted(&needs, self.budget)?;
        match sorted.iter().find(|(_, is_circular)| *is_circular) {
            Some((id, _)) => Err(self.program.error(
                places[id],
                format!(
                    "the assignments to `{}` and what it reads are circular",
                    self.system[*id].name
                ),
            )),
            None => Ok(sorted.into_iter().map(|(id, _)| id).collect()),
        }
    }

    /// Gives the variables their rules. The result has the function of each bit of a derived one.
    pub fn install_rules(&mut self) -> Result<HashMap<Leaf, Wire>, ReadError> {
        let order = self.ordered(Time::Init)?;
        for process in 0..self.processes.len() {
            self.ordered(Time::Next(process))?;
        }
        let (assignments, mut derived) =
            (std::mem::take(&mut self.assignments), HashMap::default());
        for id in order {
            let kept = Rule {
                determined: Wire::TRUE,
                value: self.system.wires(id, false),
                choice: Wire::TRUE,
            };
            let mut step = self.frozen.contains(&id).then(|| kept.clone());
            for (time, rule, _) in assignments.get(&id).into_iter().flatten() {
                let mut rule = rule.clone();
                if let Time::Next(process) = *time {
                    let (running, others) =
                        (self.running(process), step.unwrap_or_else(|| kept.clone()));
                    let circuit = &mut self.system.circuit;
                    rule.wires_mut()
                        .zip(others.wires())
                        .for_each(|(own, other)| *own = circuit.mux(running, *own, other));
                    step = Some(rule);
                    continue;
                } else if *time == Time::Always {
                    self.system
                        .circuit
                        .substitute(rule.wires_mut(), |_, leaf| derived.get(&leaf).copied());
                    let mut later = rule.clone();
                    self.system.circuit.shift(later.wires_mut());
                    if rule.determined == Wire::TRUE {
                        derived.extend(
                            self.system.leaves(&[id], false).into_iter().zip(rule.value.clone()),
                        );
                        derived
                            .extend(self.system.leaves(&[id], true).into_iter().zip(later.value));
                        self.system.variables[id.index()].role = Role::Derived;
                    } else {
                        let conjuncts = rule.conjuncts(&kept.value, &mut self.system.circuit);
                        self.system.variables[id.index()].space =
                            self.system.circuit.all(conjuncts);
                        step = Some(later);
                    }
                }
                self.system.variables[id.index()].start = rule;
            }
            if let Some(step) = step {
                self.system.variables[id.index()].step = step;
            }
        }
        Ok(derived)
    }
}
