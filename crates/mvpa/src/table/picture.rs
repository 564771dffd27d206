//! Pictures of automata.

use omega_core::draw::{Drawing, NodeId, Shape};
use omega_core::hash::HashSet;
use omega_core::{Budget, Id, StateId, Stop, SymbolId};

use super::Table;
use crate::{Mvpa, accepting_run};

impl Table {
    /// A picture, to write as DOT or SVG. If `word` is accepted, a run on it is highlighted.
    ///
    /// An edge shows its symbol, its stack and what it does there: `a [1] push g`.
    pub fn draw(&self, word: Option<&[SymbolId]>, budget: &Budget) -> Result<Drawing, Stop> {
        let run = word.map(|word| accepting_run(self, word, budget)).transpose()?.flatten();
        let taken: HashSet<_> = run.iter().flatten().copied().collect();
        let (mut drawing, node) =
            (Drawing::default(), |state: StateId| NodeId::from_raw(state.raw()));
        for state in self.states() {
            budget.spend(16)?;
            let shape = if self.is_accepting(&state) { Shape::Double } else { Shape::Round };
            drawing.node(self.state_name(state), shape)?;
        }
        drawing.initial.extend(self.initial_states().map(node));
        for step in self.transitions() {
            budget.spend(64)?;
            let (name, stack) = (self.alphabet.name(step.symbol), self.role(&step.symbol).stack);
            let label = format!("{name} [{}]{}", stack.index() + 1, self.action(step));
            drawing.arrow(node(step.source), node(step.target), label).highlighted =
                taken.contains(&step);
        }
        let idle = run.as_ref().filter(|run| run.is_empty());
        let idle = idle.and_then(|_| self.initial_states().find(|state| self.is_accepting(state)));
        for state in run.iter().flatten().flat_map(|step| [step.source, step.target]).chain(idle) {
            drawing.nodes[state.index()].highlighted = true;
        }
        Ok(drawing)
    }
}
