//! The way from a task to its symbolic engine: events, an order, and the diagrams of its wires.

use omega_core::hash::HashSet;
use omega_core::{Budget, Stop};

use super::build::Builder;
use super::events::{self, Event};
use super::{Symbolic, order};
use crate::circuit::{Role, System, Task};

pub(crate) struct Plan {
    events: Vec<Event>,
    builder: Builder,
}

/// An engine, or the plan for one that needs more turns.
pub(crate) enum Stage {
    Planned(Box<Plan>),
    Built(Box<Symbolic>),
}

impl Plan {
    pub fn new(system: &mut System, task: &Task, budget: &Budget) -> Result<Box<Self>, Stop> {
        let (selector, events) = events::split(system, task, budget)?;
        let parts: Vec<_> = events.iter().map(|event| &event.parts[..]).collect();
        let mut order = order::order(system, &task.variables, selector, &parts, budget)?;
        let (own, proven) = (HashSet::from_iter(order.iter().copied()), &system.proven_order);
        let known: Vec<_> = proven.iter().copied().filter(|bit| own.contains(bit)).collect();
        if 4 * known.len() >= 3 * order.len() {
            let proven = HashSet::from_iter(proven);
            order.retain(|bit| !proven.contains(bit));
            order.extend(known);
        }
        let by = selector.map_or("nothing", |id| &system[id].name);
        budget.log(format_args!("{} bits; {} events, selected by {by}", order.len(), events.len()));

        let states = system.with_role(&task.variables, Role::State);
        let mut start = system.init.clone();
        for &id in &states {
            let (rule, bits) = (system[id].start.clone(), system.wires(id, false));
            start.extend(rule.conjuncts(&bits, &mut system.circuit));
        }
        let space: Vec<_> =
            states.iter().map(|&id| system[id].space).chain(system.invar.clone()).collect();
        let mut wires = vec![system.circuit.all(space), system.circuit.all(start)];
        wires.extend(task.table.atoms.iter());
        wires.extend(
            events.iter().flat_map(|event| event.parts.iter().flatten().chain(&event.marks)),
        );
        Ok(Box::new(Self { builder: Builder::new(system, wires, order, budget), events }))
    }

    /// Builds for a while.
    pub fn turn(
        mut self: Box<Self>,
        system: &System,
        task: &Task,
        budget: &Budget,
    ) -> Result<Stage, Stop> {
        let Some(functions) = self.builder.turn(system, budget)? else {
            return Ok(Stage::Planned(self));
        };
        let engine = Symbolic::new(system, task, &self.events, self.builder, functions, budget)?;
        Ok(Stage::Built(Box::new(engine)))
    }
}

/// The first of `conditions` that has a solution, and the present and next bits of that.
#[cfg(feature = "smv")]
pub(crate) fn satisfy(
    system: &System,
    conditions: &[crate::circuit::Wire],
    budget: &Budget,
) -> Result<Option<(usize, [crate::circuit::Valuation; 2])>, Stop> {
    let variables = system.read_by(conditions.iter().copied(), |_| true);
    let parts: Vec<_> = conditions.iter().map(|&condition| vec![condition]).collect();
    let order = order::order(system, &variables, None, &[&parts], budget)?;
    super::with_stack(order.len(), || {
        let mut builder = Builder::new(system, conditions.to_vec(), order, budget);
        loop {
            if let Some(functions) = builder.turn(system, budget)? {
                let solve = |(at, function)| {
                    Some((at, builder.diagrams.pick(function, system.bit_count())?))
                };
                return Ok(functions.iter().enumerate().find_map(solve));
            }
        }
    })
}
