//! The complement as an intersection, with one factor for each accepting component of the input.
//!
//! An automaton for a disjunction has components that share nothing. Its subsets, and the letters that
//! they tell apart, are then all combinations of theirs, while each factor is tiny once it is reduced.

use omega_automaton::{Buchi, Graph, Labels, Marks, Product};
use omega_core::{Budget, Id, Stop};

use crate::assembly::with_buchi_set;
use crate::input::FIRST_EFFORT;

/// Each factor is a copy of the input, so a large one would spend its work on copying.
const MAX_STATES: usize = 256;

/// The intersection keeps a set for each factor, until it has this many.
const MAX_SETS: usize = 10;

/// Whether `input` is small and has several accepting components.
pub(crate) fn are_promising(input: &Buchi, budget: &Budget) -> Result<bool, Stop> {
    Ok(input.state_count() <= MAX_STATES
        && input.accepting_components(&input.graph.sccs(budget)?).count_ones(..) > 2)
}

/// Intersects the results of `complement`, which have one set, on each accepting component.
pub(crate) fn one_at_a_time(
    input: &Buchi,
    complement: impl Fn(Buchi, &mut Labels, &Budget) -> Result<Buchi, Stop>,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    let sccs = input.graph.sccs(budget)?;
    let mut all: Option<Buchi> = None;
    for component in input.accepting_components(&sccs).ones() {
        let mut part = input.clone();
        part.graph.remark(|source, edge| {
            if sccs.of(source).index() == component { edge.marks } else { Marks::NONE }
        });
        part.trim(budget)?;
        let factor = complement(part, labels, budget)?;
        all = Some(match all {
            None => factor,
            Some(before) => intersection(before, &factor.graph, labels, budget)?,
        });
    }
    let all = with_one_set(all.unwrap_or_default(), labels, budget)?;
    budget.log(format_args!("components one at a time: {} states", all.state_count()));
    Ok(all)
}

fn intersection(
    mut before: Buchi,
    factor: &Graph,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    if before.sets == MAX_SETS {
        before = with_one_set(before, labels, budget)?;
    }
    let starts = Product::initial_pairs(&before.graph, factor);
    let graph = Product::new(&before.graph, factor, starts, with_buchi_set, labels, budget)?.graph;
    reduced(Buchi { graph, sets: before.sets + 1 }, labels, budget)
}

fn with_one_set(buchi: Buchi, labels: &mut Labels, budget: &Budget) -> Result<Buchi, Stop> {
    reduced(buchi.degeneralize(budget)?.0, labels, budget)
}

fn reduced(mut buchi: Buchi, labels: &mut Labels, budget: &Budget) -> Result<Buchi, Stop> {
    buchi.reduce(labels, FIRST_EFFORT / 4 + 256 * buchi.graph.edge_count() as u64, budget)?;
    Ok(buchi)
}
