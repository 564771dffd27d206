//! Smaller tables with the same language under every bound.

use std::sync::Arc;

use omega_core::graph::reachable;
use omega_core::hash::HashSet;
use omega_core::relation::Partition;
use omega_core::{Budget, Id, Interner, Rows, StateId, Stop};

use super::{Edge, Parts, Table};
use crate::{Kind, Mvpa, StackId, StackSymbolId, Transition};

impl Table {
    /// Drops the states that lie on no path from an initial to an accepting state, and the returns
    /// that pop what is never pushed. No stack symbol of the result serves two stacks.
    pub fn trim(&self, budget: &Budget) -> Result<Self, Stop> {
        budget.spend(16 * self.transition_count())?;
        let top = |step: &Transition| Some((self.role(&step.symbol).stack, step.top?));
        let is_call = |step: &Transition| self.role(&step.symbol).kind == Kind::Call;
        let pushed: HashSet<_> =
            self.transitions().filter(is_call).filter_map(|it| top(&it)).collect();
        let Parts { initial, accepting, mut transitions } = self.parts();
        transitions.retain(|step| top(step).is_none_or(|top| pushed.contains(&top)));
        let count = self.state_count();
        let mut visits = vec![0; count];
        for (roots, is_forwards) in [(&initial, true), (&accepting, false)] {
            let arrow = |it: &Transition| {
                if is_forwards {
                    (it.source.index(), it.target)
                } else {
                    (it.target.index(), it.source)
                }
            };
            let graph = Rows::grouped(count, transitions.iter().map(arrow));
            let reached = reachable(
                count,
                roots.iter().copied(),
                |it| graph[it.index()].iter().copied(),
                budget,
            )?;
            reached.iter().for_each(|state| visits[state.index()] += 1);
        }
        let kept: Vec<_> = (0..count).filter(|&state| visits[state] == 2).collect();
        let mut numbers = vec![None; count];
        kept.iter().enumerate().for_each(|(new, &old)| numbers[old] = Some(StateId::at(new)));
        let number = |state: &StateId| numbers[state.index()];
        let mut tops = Interner::<StackSymbolId, _>::default();
        let mut parts = Parts {
            initial: initial.iter().filter_map(number).collect(),
            accepting: accepting.iter().filter_map(number).collect(),
            transitions: Vec::new(),
        };
        for step in &transitions {
            budget.spend(8)?;
            if let Some((source, target)) = number(&step.source).zip(number(&step.target)) {
                let top = top(step).map(|top| tops.intern(top)).transpose()?;
                parts.transitions.push(Transition { source, target, top, ..*step });
            }
        }
        let names = [
            self.states.select(kept.into_iter()),
            self.tops.select(tops.iter().map(|it| it.1.index())),
        ];
        parts.finish(Arc::clone(&self.alphabet), names, budget)
    }

    /// Trims the table, and merges states and stack symbols that behave alike. It stays deterministic
    /// if it was. What is merged keeps its first name.
    pub fn reduce(&self, budget: &Budget) -> Result<Self, Stop> {
        budget.enter("reducing");
        let mut table = self.trim(budget)?.without_idle_tops(budget)?;
        // Merging stack symbols can make states alike, and the reverse.
        loop {
            let blocks = table.refine(true, budget)?;
            if blocks.is_discrete() {
                return Ok(table);
            }
            let (members, count) = (blocks.blocks(), table.state_count());
            let firsts: Vec<_> = members.iter().map(|block| block[0].index()).collect();
            let (states, tops) = firsts.split_at(firsts.partition_point(|&first| first < count));
            let mut parts = table.parts();
            parts
                .initial
                .iter_mut()
                .chain(&mut parts.accepting)
                .for_each(|it| *it = blocks.of(*it));
            for Transition { source, top, target, .. } in &mut parts.transitions {
                (*source, *target) = (blocks.of(*source), blocks.of(*target));
                *top = top.map(|top| {
                    Id::at(blocks.of(Id::at(count + top.index())).index() - states.len())
                });
            }
            let names = [
                table.states.select(states.iter().copied()),
                table.tops.select(tops.iter().map(|it| it - count)),
            ];
            table = parts.finish(Arc::clone(&self.alphabet), names, budget)?;
        }
    }

    /// What is pushed on the way into a universal state does not matter, so in a trimmed table, it
    /// need not be a stack symbol of its own. Each one more multiplies the states of a complement.
    fn without_idle_tops(self, budget: &Budget) -> Result<Self, Stop> {
        let universal = self.universal_states(budget)?;
        if universal.is_empty() {
            return Ok(self);
        }
        let (mut parts, mut usual) = (self.parts(), vec![None; self.stacks()]);
        let calls =
            parts.transitions.iter_mut().filter(|step| self.role(&step.symbol).kind == Kind::Call);
        let (idle, busy): (Vec<_>, Vec<_>) =
            calls.partition(|step| universal.contains(&step.target));
        let stack = |step: &Transition| self.role(&step.symbol).stack.index();
        busy.into_iter().for_each(|step| _ = usual[stack(step)].get_or_insert(step.top));
        idle.into_iter().for_each(|step| step.top = *usual[stack(step)].get_or_insert(step.top));
        parts.finish(Arc::clone(&self.alphabet), self.names(), budget)?.trim(budget)
    }

    /// States of a trimmed table that accept every word, whatever the stacks hold. It may miss some.
    pub(crate) fn universal_states(&self, budget: &Budget) -> Result<HashSet<StateId>, Stop> {
        const MAX_PASSES: usize = 32;
        let mut tops = vec![0; self.stacks()];
        self.stacks_of_tops().iter().for_each(|stack| tops[stack.index()] += 1);
        let roles = self.alphabet.symbols().map(|symbol| self.role(&symbol));
        let cases: usize = roles
            .map(|it| 1 + if it.kind == Kind::Return { tops[it.stack.index()] } else { 0 })
            .sum();
        let case = |edge: &Edge| {
            (edge.symbol, edge.top.filter(|_| self.role(&edge.symbol).kind == Kind::Return))
        };
        let mut universal = self.accepting.clone();
        for _ in 0..MAX_PASSES {
            budget.spend(self.state_count() + 4 * self.transition_count())?;
            let before = universal.clone();
            for state in before.ones().rev() {
                let answers = self.edges[state].chunk_by(|one, other| case(one) == case(other));
                let answered = answers
                    .filter(|same| same.iter().any(|it| universal.contains(it.target.index())));
                universal.set(state, answered.count() == cases);
            }
            if universal == before {
                return Ok(universal.ones().map(StateId::at).collect());
            }
        }
        Ok(HashSet::default())
    }

    /// The stack of each stack symbol of a trimmed table.
    pub(crate) fn stacks_of_tops(&self) -> Vec<StackId> {
        let mut stacks = vec![StackId::default(); self.stack_symbol_count()];
        for step in self.transitions() {
            step.top.inspect(|top| stacks[top.index()] = self.role(&step.symbol).stack);
        }
        stacks
    }

    /// A partition of the states of a trimmed table, followed by its stack symbols.
    ///
    /// If `is_exact`, it is a bisimulation: equal states answer each very stack symbol alike, and each
    /// very state answers equal stack symbols alike. Otherwise it only compares blocks, and is a hint.
    pub(crate) fn refine(&self, is_exact: bool, budget: &Budget) -> Result<Partition, Stop> {
        budget.spend(16 * self.transition_count())?;
        let (count, stacks) = (self.state_count(), self.stacks_of_tops());
        let node = |top: StackSymbolId| StateId::at(count + top.index());
        let is_return = |step: &Transition| self.role(&step.symbol).kind == Kind::Return;
        let uses = self.transitions().filter(|step| !is_exact || is_return(step));
        let uses =
            Rows::grouped(stacks.len(), uses.filter_map(|step| Some((step.top?.index(), step))));
        let by_state = self.transitions().flat_map(|it| {
            [Some(it.target), it.top.map(node)].map(|on| Some((on?.index(), it.source)))
        });
        let by_top = uses
            .items()
            .iter()
            .flat_map(|it| [it.source, it.target].map(|on| Some((on.index(), node(it.top?)))));
        let readers = Rows::grouped(
            StateId::new(count + stacks.len())?.index(),
            by_state.chain(by_top).flatten(),
        );
        let sign = |of: StateId, blocks: &[StateId], out: &mut Vec<_>| {
            let seen =
                |it: StateId, as_itself: bool| if as_itself { it } else { blocks[it.index()] };
            match of.index().checked_sub(count) {
                None => out.extend(self.edges(of).iter().map(|edge| {
                    let as_itself = is_exact && self.role(&edge.symbol).kind == Kind::Return;
                    (
                        edge.symbol,
                        edge.top.map(|top| seen(node(top), as_itself)),
                        seen(edge.target, false),
                    )
                })),
                Some(top) => out.extend(uses[top].iter().map(|step| {
                    (step.symbol, Some(seen(step.source, is_exact)), seen(step.target, false))
                })),
            }
            budget.spend(8 * (1 + out.len()))?;
            out.sort_unstable();
            out.dedup();
            Ok(())
        };
        let keys = self.states().map(|it| Ok(self.is_accepting(&it))).chain(stacks.iter().map(Err));
        Partition::by_key(keys)?.refine(&readers, sign, budget)
    }
}
