//! A proof for every bound, one stack at a time.
//!
//! Source: Flanagan and Qadeer, "Thread-modular model checking", SPIN 2003. Each stack runs alone,
//! but the global may at any time change in a way in which another stack can change it. That takes
//! polynomial time, and covers every run. It forgets how the stacks' contents go together, so a goal
//! that it reaches may be spurious.

use omega_core::contest::contest;
use omega_core::hash::{HashMap, IndexMap};
use omega_core::{Budget, Id, Stop, SymbolId};

use super::contents::{Node, Store};
use super::context::Context;
use super::controls::{Controls, lane};
use super::{Asked, Global, Machine, Move, Point};
use crate::StackId;

/// What `search` finds, unless it is quicker to show that `machine` can reach no goal at all.
pub(crate) fn unless_safe_apart<M: Machine, T: Send>(
    machine: impl Fn() -> Result<M, Stop> + Sync,
    search: impl Fn(&Budget) -> Result<Option<T>, Stop> + Sync,
    budget: &Budget,
) -> Result<Option<T>, Stop> {
    let proof = |budget: &Budget| Ok(is_safe_apart(&mut machine()?, budget)?.then_some(None));
    contest(search, &[(1, &proof)], budget)
}

/// Whether it is shown that no run reaches a goal, however often it switches.
fn is_safe_apart<M: Machine>(machine: &mut M, budget: &Budget) -> Result<bool, Stop> {
    // Stacks that start alike are explored once, and are each other's environment.
    let mut has_twin = IndexMap::default();
    for stack in StackId::range(machine.stacks()) {
        let start = (lane::<M>(stack), machine.initial_locals(stack, budget)?);
        has_twin.entry(start).and_modify(|has_twin| *has_twin = true).or_insert(false);
    }
    let globals = machine.initial_globals(budget)?;
    let mut apart = Apart { machine, runner: None, changes: HashMap::default(), is_stale: true };
    let (store, mut context) = (Store::new()?, Context::default());
    while std::mem::take(&mut apart.is_stale) {
        for (kind, (&(stack, ref locals), &has_twin)) in has_twin.iter().enumerate() {
            apart.runner = (!has_twin).then_some(kind);
            let mut controls = Controls::new(&mut apart);
            context.clear();
            for (&global, &local) in
                globals.iter().flat_map(|it| locals.iter().map(move |local| (it, local)))
            {
                let control = controls.intern(stack, Point { global, local })?;
                context.start((Node::BOTTOM, control), 0, &controls, budget)?;
            }
            if context.saturate(&mut controls, &store, budget)?.is_some() {
                return Ok(false);
            }
        }
    }
    budget.log(format_args!("each stack is safe alone, so no bound matters"));
    Ok(true)
}

/// A machine with the moves of the other stacks as its own.
struct Apart<'m, M> {
    machine: &'m mut M,
    /// The kind of stack that runs, unless there are several of that kind.
    runner: Option<usize>,
    /// What a global can become, and the only stack that can do that, if there is just one.
    changes: HashMap<Global, IndexMap<Global, Option<usize>>>,
    /// Whether a change is new to some stack.
    is_stale: bool,
}

impl<M> Apart<'_, M> {
    fn note(&mut self, from: Global, moves: &[Move], budget: &Budget) -> Result<(), Stop> {
        for to in moves.iter().map(|step| step.to.global).filter(|&to| to != from) {
            budget.spend(12)?;
            let changes = self.changes.entry(from).or_default();
            let known = changes.get(&to).copied();
            let author = self.runner.filter(|_| known.is_none_or(|author| author == self.runner));
            self.is_stale |= changes.insert(to, author) != Some(author);
        }
        Ok(())
    }
}

impl<M: Machine> Machine for Apart<'_, M> {
    fn stacks(&self) -> usize {
        self.machine.stacks()
    }

    fn initial_globals(&mut self, budget: &Budget) -> Result<Vec<Global>, Stop> {
        self.machine.initial_globals(budget)
    }

    fn is_goal(&self, global: Global) -> bool {
        self.machine.is_goal(global)
    }

    fn moves(
        &mut self,
        stack: StackId,
        from: Point,
        asked: Asked,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let has_others = self.machine.moves(stack, from, asked, out, budget)?;
        self.note(from.global, out, budget)?;
        let changes = self
            .changes
            .get(&from.global)
            .filter(|_| asked == Asked::Forwards)
            .into_iter()
            .flatten();
        let foreign = changes.filter(|(_, author)| author.is_none() || **author != self.runner);
        out.extend(foreign.map(|(&global, _)| {
            let to = Point { global, ..from };
            Move { symbol: SymbolId::default(), push: None, to, is_visible: true }
        }));
        Ok(has_others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::families::{Shape, random};
    use crate::search::Explorer;
    use crate::{Bound, Table, empty};

    #[test]
    fn what_is_safe_apart_is_empty() {
        let (budget, mut seed, mut proofs) = (Budget::unlimited(), 1_u64, 0);
        let mut below = |limit| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % limit
        };
        for _ in 0..500 {
            let shape =
                Shape { stacks: 3, states: 8, stack_symbols: 2, transitions: 28, accepting: 1 };
            let table: Table = random(shape, &mut below).parse().unwrap();
            if is_safe_apart(&mut Explorer::new(&table).unwrap(), &budget).unwrap() {
                assert!(empty(&table, Bound::Rounds(4), &budget).unwrap().holds(), "{table}");
                proofs += 1;
            }
        }
        assert!(proofs > 50);
    }
}
