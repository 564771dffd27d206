//! Simplification: constant states go, equivalent states merge, and implied branches and moves drop.
//!
//! Source: Gurumurthy, Kupferman, Somenzi and Vardi, "On complementing nondeterministic Büchi
//! automata", CHARME 2003. A state at a higher rank simulates itself at a lower one. Where the
//! converse holds too the higher rank is redundant, and merging the two lowers the automaton.

use omega_automaton::{Label, Labels, Marks};
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, StateId, Stop};

use super::Table;
use crate::membership::buchi_region;
use crate::{Alternating, Condition, Positive};

/// What takes the place of a state.
#[derive(Clone, Copy)]
enum Substitute {
    Constant(bool),
    State(StateId),
}

struct Substituted<'a, S> {
    table: &'a Table<S>,
    substitutes: Vec<Substitute>,
}

impl<S> Substituted<'_, S> {
    fn branch<Y>(&self, target: StateId, marks: Marks) -> Positive<StateId, Y> {
        match self.substitutes[target.index()] {
            Substitute::Constant(value) => Positive::constant(value),
            Substitute::State(target) => Positive::next(target, marks),
        }
    }
}

impl<S> Alternating for Substituted<'_, S> {
    type State = StateId;
    type Symbol = Label;

    fn condition(&self) -> Condition {
        self.table.condition
    }

    fn initial(&self) -> Positive<StateId> {
        let start =
            |all: &[StateId]| Positive::all(all.iter().map(|&q| self.branch(q, Marks::NONE)));
        Positive::any(self.table.initial.iter().map(start))
    }

    fn transition(&self, from: &StateId) -> Positive<StateId, Label> {
        Positive::any(self.table.moves(*from).map(|(label, branches)| {
            branches.iter().fold(Positive::on(label), |all, b| all & self.branch(b.target, b.marks))
        }))
    }

    fn synchronous_sets(&self) -> usize {
        self.table.synchronous_sets
    }
}

impl<S: Clone> Table<S> {
    /// An equivalent table with the same condition, and no more states or moves.
    pub fn simplify(mut self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let size = |table: &Self| (table.state_count(), table.branches.items().len());
        loop {
            let next = self.simplify_once(labels, budget)?;
            if size(&next) >= size(&self) {
                return Ok(self);
            }
            self = next;
        }
    }

    fn simplify_once(&self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let sccs = self.sccs(budget)?;
        let order = sccs.ids().flat_map(|component| sccs.members(component).iter().rev());
        let order: Vec<_> = order.map(|state| state.index()).collect();
        let possible = self.winners(&order, |covered| covered != Label::FALSE, labels, budget)?;
        let certain = self.winners(&order, |covered| covered == self.universe, labels, budget)?;
        let simulation = self.simulation(labels, budget)?;
        // The deepest state of a class stands for it. That closes no new cycle, so weak stays weak.
        let mut substitutes = vec![Substitute::Constant(false); self.state_count()];
        let mut kept = Vec::new();
        for state in order.into_iter().filter(|&state| possible.contains(state)).map(StateId::at) {
            let candidates = if simulation.gave_up() { &[] } else { &kept[..] };
            budget.spend(candidates.len())?;
            let is_same =
                |&other: &_| simulation.holds(state, other) && simulation.holds(other, state);
            substitutes[state.index()] = match candidates.iter().copied().find(is_same) {
                _ if certain.contains(state.index()) => Substitute::Constant(true),
                Some(other) => Substitute::State(other),
                None => Substitute::State(*kept.push_mut(state)),
            };
        }
        let view = Substituted { table: self, substitutes };
        let implies = |&lower: &StateId, &upper: &StateId| simulation.holds(lower, upper);
        let next = Table::explore(&view, |&label| label, implies, self.universe, labels, budget)?;
        Ok(next.map_states(|&old| self.state(old).clone()))
    }

    /// The states that accept, if each branch only has to read letters that are `enough`. With any
    /// letter enough, the others accept nothing. With only all letters, these accept everything.
    fn winners(
        &self,
        order: &[usize],
        enough: impl Fn(Label) -> bool,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        // Under co-Büchi it is the opponent who has a Büchi goal.
        let is_dual = matches!(self.condition, Condition::CoBuchi(_));
        let is_met = |state, is_won: &dyn Fn(StateId, Marks) -> bool| {
            budget.spend(8 + 8 * self.moves[state].len())?;
            let good = self.moves(StateId::at(state)).filter(|(_, branches)| {
                branches.iter().all(|branch| is_won(branch.target, branch.marks) != is_dual)
            });
            Ok(enough(labels.union(good.map(|(label, _)| label))?) != is_dual)
        };
        let mut region = buchi_region(order, self.condition.sets(), is_met)?;
        if is_dual {
            region.toggle_range(..);
        }
        Ok(region)
    }
}
