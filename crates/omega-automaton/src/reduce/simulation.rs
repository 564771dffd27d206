//! Direct simulation, forward and backward: merging equivalent states and pruning little brothers.
//!
//! Sources: Somenzi and Bloem, "Efficient Büchi automata from LTL formulae", CAV 2000; Mayr and
//! Clemente, "Advanced automata minimization", POPL 2013, for which prunings are sound. Backward
//! simulation is forward simulation of the reversed graph, in which initial states must stay initial.

use omega_core::relation::{Partition, Preorder, simulation};
use omega_core::{Budget, Id, Rows, Stop};

use super::more_marks;
use super::moves::Moves;
use crate::{Buchi, Edge, Graph, Labels, Marks, Transient};

/// Whether a simulation matches the edges that leave states, or those that enter them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Related states have related futures.
    Forward,
    /// Related states have related pasts.
    Backward,
}

/// A direct simulation within `within`: the greatest, unless the graph has very many letter classes.
///
/// `at_most(a, b)` says that marks `b` serve acceptance at least as well as `a`.
pub fn direct_simulation(
    graph: &Graph,
    within: Preorder,
    at_most: impl Fn(Marks, Marks) -> bool,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Preorder, Stop> {
    let moves = Moves::new(graph, at_most, labels, budget)?;
    simulation(
        &moves.rows,
        |asking, answering| moves.answers.contains(asking.index(), answering.index()),
        within,
        budget,
    )
}

/// Merges the states that simulate each other, and takes from each edge the letters on which a
/// better edge exists. States that this cuts off remain, for a trim to remove.
pub fn reduce_by_simulation(
    graph: &Graph,
    direction: Direction,
    at_most: impl Fn(Marks, Marks) -> bool,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Graph, Stop> {
    if direction == Direction::Forward {
        return Ok(forward(
            graph,
            Preorder::full(graph.state_count(), budget)?,
            &at_most,
            labels,
            budget,
        )?
        .0);
    }
    let mut is_initial = vec![false; graph.state_count()];
    graph.initial.iter().for_each(|state| is_initial[state.index()] = true);
    let kinds = Partition::by_key(&is_initial)?;
    let initial_kind = graph.initial.first().map(|&state| kinds.of(state));
    let within = Preorder::of_blocks(
        &kinds,
        |lower, upper| lower == upper || Some(upper) == initial_kind,
        budget,
    )?;
    let reversed = reverse(graph);
    let order = direct_simulation(&reversed, within, &at_most, labels, budget)?;
    Ok(reverse(&prune_quotient(&reversed, order, &at_most, labels, budget)?.0))
}

/// Reduces by a forward simulation within `within`, and gives the simulation of the result too.
#[doc(hidden)]
pub fn reduce_forward(
    buchi: &Buchi,
    within: Preorder,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<(Buchi, Preorder), Stop> {
    let mut buchi = buchi.clone();
    buchi.saturate_marks(Transient::Unmarked, budget)?;
    let (graph, order) = forward(&buchi.graph, within, &more_marks, labels, budget)?;
    Ok((Buchi { graph, ..buchi }, order))
}

fn forward(
    graph: &Graph,
    within: Preorder,
    at_most: &impl Fn(Marks, Marks) -> bool,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<(Graph, Preorder), Stop> {
    let order = direct_simulation(graph, within, at_most, labels, budget)?;
    let (mut reduced, order) = prune_quotient(graph, order, at_most, labels, budget)?;
    let initial = reduced.initial.clone();
    budget.spend(initial.len() * initial.len())?;
    reduced
        .initial
        .retain(|&state| !initial.iter().any(|&other| other != state && order.holds(state, other)));
    Ok((reduced, order))
}

fn reverse(graph: &Graph) -> Graph {
    let edges = graph
        .all_edges()
        .map(|(source, edge)| (edge.target.index(), Edge { target: source, ..edge }));
    Graph { initial: graph.initial.clone(), edges: Rows::grouped(graph.state_count(), edges) }
}

/// The quotient by `order` without its little brothers, and the order of its states.
fn prune_quotient(
    graph: &Graph,
    order: Preorder,
    at_most: &impl Fn(Marks, Marks) -> bool,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<(Graph, Preorder), Stop> {
    let classes = order.equivalence()?;
    let quotient = graph.quotient(&classes, labels, budget)?;
    let order = order.quotient(&classes, budget)?;
    let dominates = |big: &Edge, little: &Edge| {
        order.holds(little.target, big.target) && at_most(little.marks, big.marks)
    };
    let (mut pruned, mut row) =
        (Graph { initial: quotient.initial, ..Graph::default() }, Vec::new());
    for edges in quotient.edges.iter() {
        budget.spend(4 + edges.len() * edges.len())?;
        for edge in edges {
            let bigger =
                edges.iter().filter(|other| dominates(other, edge) && !dominates(edge, other));
            let label = labels.charging(budget, |labels| {
                let covered = labels.union(bigger.map(|other| other.label))?;
                labels.minus(edge.label, covered)
            })?;
            row.push(Edge { label, ..*edge });
        }
        pruned.push_state(&mut row, labels)?;
    }
    Ok((pruned, order))
}
