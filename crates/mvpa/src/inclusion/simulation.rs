//! Inclusion for every bound, by a simulation.
//!
//! Take any map from the left stack symbols to the right ones, and let a transition show its symbol
//! and its mapped top. If the right automaton then simulates the left one as a labelled graph, it can
//! follow every run with the image of the left stacks. Two maps are tried: equal names, and equal
//! colours under a refinement that looks at how a stack symbol is pushed and popped.

use omega_core::relation::{Move, Partition, Preorder, simulation};
use omega_core::{Budget, Id, Interner, Rows, StateId, Stop};

use crate::{Mvpa, StackSymbolId, Table};

/// Both tables are reduced, and have one alphabet.
pub(super) fn proves(left: &Table, right: &Table, budget: &Budget) -> Result<bool, Stop> {
    if left.state_count() + right.state_count() > Preorder::MAX_STATES {
        return Ok(false);
    }
    let both = left.beside(right, budget)?;
    let (states, tops) = (left.state_count(), left.stack_symbol_count());
    let stacks = both.stacks_of_tops();
    let name = |top: StackSymbolId| match top.index().checked_sub(tops) {
        None => left.stack_symbol_name(top),
        Some(index) => right.stack_symbol_name(Id::at(index)),
    };
    let all_tops = || StackSymbolId::range(stacks.len());
    let by_name = Partition::by_key(all_tops().map(|top| (stacks[top.index()], name(top))))?;
    let colours = both.refine(false, budget)?;
    let by_colour = Partition::by_key(
        all_tops().map(|it| colours.of(Id::at(both.state_count() + it.index()))),
    )?;
    for alike in [by_name, by_colour] {
        // A left symbol stands for the last of its block, which is a right one if there is any.
        let blocks = alike.blocks();
        let image = |top: StackSymbolId| match blocks[alike.of(Id::at(top.index())).index()].last()
        {
            Some(last) if top.index() < tops => last.index(),
            _ => top.index(),
        };
        let order = simulate(&both, image, budget)?;
        let (lower, upper): (Vec<_>, Vec<_>) =
            both.initial_states().partition(|it| it.index() < states);
        budget.spend(lower.len() * upper.len())?;
        if lower.iter().all(|&one| upper.iter().any(|&other| order.holds(one, other))) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn simulate(
    table: &Table,
    image: impl Fn(StackSymbolId) -> usize,
    budget: &Budget,
) -> Result<Preorder, Stop> {
    let (mut labels, mut moves) = (Interner::<StateId, _>::default(), Rows::default());
    let mut row = Vec::new();
    for source in table.states() {
        budget.spend(16 * table.edges(source).len())?;
        row.clear();
        for edge in table.edges(source) {
            row.push((edge.target, labels.intern((edge.symbol, edge.top.map(&image)))?.index()));
        }
        moves.push_row(Move::pack(&mut row));
    }
    let accepting = Partition::by_key(table.states().map(|state| table.is_accepting(&state)))?;
    let blocks = accepting.blocks();
    let accepts = |block: StateId| table.is_accepting(&blocks[block.index()][0]);
    let within =
        Preorder::of_blocks(&accepting, |lower, upper| accepts(lower) <= accepts(upper), budget)?;
    simulation(&moves, |one, other| one == other, within, budget)
}
