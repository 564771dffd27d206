//! Bisimulation on symbolic labels, under any acceptance condition.

use omega_core::relation::Partition;
use omega_core::{Budget, Id, StateId, Stop};

use crate::graph::merge_parallel;
use crate::{Edge, Graph, Labels};

/// The coarsest refinement of `start` in which the states of a block have, for each letter, edges
/// with the same marks into the same blocks.
pub fn bisimilarity(
    graph: &Graph,
    start: &Partition,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Partition, Stop> {
    let sign = |state, blocks: &[StateId], signature: &mut Vec<Edge>| {
        signature.extend(
            graph
                .out_fetching(state, blocks)
                .iter()
                .map(|edge| Edge { target: blocks[edge.target.index()], ..*edge }),
        );
        budget.spend(4 * signature.len())?;
        merge_parallel(signature, labels)
    };
    start.refine_lazily(|| graph.predecessors(), sign, budget)
}

/// The quotient by bisimilarity. A deterministic graph stays deterministic.
pub fn merge_bisimilar(graph: &Graph, labels: &mut Labels, budget: &Budget) -> Result<Graph, Stop> {
    let together = Partition::by_key(graph.states().map(|_| ()))?;
    graph.quotient(&bisimilarity(graph, &together, labels, budget)?, labels, budget)
}
