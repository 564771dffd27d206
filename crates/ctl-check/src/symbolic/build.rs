//! Turns wires into diagrams, gate by gate. It can pause, and repairs a bad order on the way.

use omega_core::hash::HashMap;
use omega_core::{Budget, Stop};

use super::bdd::{Bdd, Diagrams};
use super::reorder::Tuner;
use crate::circuit::{Gate, System, Wire};

/// The work of the first turn.
const FIRST_TURN: u64 = 1 << 20;

pub(super) struct Builder {
    pub diagrams: Diagrams,
    pub tuner: Tuner,
    roots: Vec<Wire>,
    /// The gates that are still to be built, the last first.
    pending: Vec<usize>,
    /// How often each gate will still be read. Its function is dropped after the last time.
    readers: HashMap<usize, usize>,
    built: HashMap<usize, Bdd>,
    allowance: u64,
}

impl Builder {
    pub fn new(system: &System, roots: Vec<Wire>, order: Vec<usize>, budget: &Budget) -> Self {
        let mut pending = system.circuit.cone(roots.iter().copied());
        pending.reverse();
        let operands =
            pending.iter().filter_map(|&gate| system.circuit.gate(gate).operands()).flatten();
        let mut readers = HashMap::default();
        operands
            .chain(roots.iter().copied())
            .for_each(|wire| *readers.entry(wire.gate()).or_default() += 1);
        let cache = 1 << (12 + order.len() / 4).min(16);
        Self {
            diagrams: Diagrams::new(order, cache, budget),
            tuner: Tuner::default(),
            roots,
            pending,
            readers,
            built: HashMap::default(),
            allowance: FIRST_TURN,
        }
    }

    fn function(&self, wire: Wire) -> Bdd {
        let function = &self.built[&wire.gate()];
        if wire.is_negated() { function.not() } else { function.clone() }
    }

    /// Works for a while, and gives the functions of the roots once they are all built.
    pub fn turn(&mut self, system: &System, budget: &Budget) -> Result<Option<Vec<Bdd>>, Stop> {
        let left = self.pending.len();
        if budget.attempt(self.allowance, |budget| self.build(system, budget))?.is_some() {
            return Ok(Some(self.roots.iter().map(|&root| self.function(root)).collect()));
        }
        let mut functions: Vec<_> = self.built.iter_mut().collect();
        functions.sort_unstable_by_key(|(gate, _)| **gate);
        let mut functions: Vec<_> = functions.into_iter().map(|(_, function)| function).collect();
        // Many cheap gates say nothing against the order, but dear ones say more than a long search.
        let work = self.allowance.saturating_sub(2000 * (left - self.pending.len()) as u64);
        let is_new =
            self.tuner.tune(&mut self.diagrams, &mut functions, system, 4 * work, budget)?;
        self.allowance += self.allowance / if is_new { 4 } else { 2 };
        Ok(None)
    }

    fn build(&mut self, system: &System, budget: &Budget) -> Result<(), Stop> {
        while let Some(&index) = self.pending.last() {
            let (diagrams, gate) = (&self.diagrams, system.circuit.gate(index));
            let function = match gate {
                Gate::False => diagrams.constant(false),
                Gate::Leaf(leaf) => diagrams.cube([leaf], |_| true, budget)?,
                Gate::Mux(operands) => {
                    let [condition, then, otherwise] = operands.map(|wire| self.function(wire));
                    let then = diagrams.and(&then, &condition, budget)?;
                    diagrams.or(&then, &diagrams.minus(&otherwise, &condition, budget)?, budget)?
                }
            };
            self.built.insert(index, function);
            self.pending.pop();
            for operand in gate.operands().into_iter().flatten().map(Wire::gate) {
                if *self.readers.entry(operand).and_modify(|count| *count -= 1).or_default() == 0 {
                    self.built.remove(&operand);
                }
            }
        }
        Ok(())
    }
}
