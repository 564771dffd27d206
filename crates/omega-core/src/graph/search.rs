//! Reachability and shortest paths.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::batch::BATCH;
use crate::set::FixedBitSet;
use crate::{Budget, Id, StateId, Stop};

/// The states of `0..count` that `roots` reach, in breadth-first order.
pub fn reachable<I: Iterator<Item = StateId>>(
    count: usize,
    roots: impl IntoIterator<Item = StateId>,
    mut successors: impl FnMut(StateId) -> I,
    budget: &Budget,
) -> Result<Vec<StateId>, Stop> {
    let mut seen = FixedBitSet::with_capacity(count);
    let mut order: Vec<_> = roots.into_iter().filter(|root| !seen.put(root.index())).collect();
    let (mut next, mut batch) = (0, SmallVec::<[I; BATCH]>::new());
    // Three short loops, so that the cache misses of each overlap.
    while next < order.len() {
        batch.extend(order[next..].iter().take(BATCH).map(|&state| successors(state)));
        let (expanded, known) = (batch.len(), order.len());
        batch.drain(..).for_each(|targets| order.extend(targets));
        budget.spend(2 * expanded + order.len() - known)?;
        let mut kept = known;
        for at in known..order.len() {
            order[kept] = order[at];
            kept += usize::from(!seen.put(order[kept].index()));
        }
        order.truncate(kept);
        next += expanded;
    }
    Ok(order)
}

/// A shortest path from one of `roots` whose last edge is a goal, as the source and the value of
/// each edge. It has at least one edge, so it can be a cycle.
///
/// `edges` gives the value and the target of each edge that leaves a state.
pub fn shortest_path<E: Copy, I: Iterator<Item = (E, StateId)>>(
    count: usize,
    roots: impl IntoIterator<Item = StateId>,
    mut edges: impl FnMut(StateId) -> I,
    mut is_goal: impl FnMut(E, StateId) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<(StateId, E)>>, Stop> {
    let mut seen = FixedBitSet::with_capacity(count);
    // The edges of the search tree, each after the position of the edge before it.
    let mut tree: Vec<(Option<usize>, (StateId, E))> = Vec::new();
    let mut queue: VecDeque<_> =
        roots.into_iter().filter(|root| !seen.put(root.index())).map(|root| (root, None)).collect();
    while let Some((state, arrival)) = queue.pop_front() {
        for (edge, target) in edges(state) {
            budget.spend(2)?;
            if is_goal(edge, target) {
                return Ok(Some(retrace(Some((arrival, (state, edge))), |at| Some(tree[at?]))));
            }
            if !seen.put(target.index()) {
                queue.push_back((target, Some(tree.len())));
                tree.push((arrival, (state, edge)));
            }
        }
    }
    Ok(None)
}

/// The edges of the path in a search tree that ends with `last`, from the root on.
///
/// An arrival is the node that an edge leaves, and that edge. A root has none.
pub fn retrace<N: Copy, E>(last: Option<(N, E)>, arrival: impl Fn(N) -> Option<(N, E)>) -> Vec<E> {
    let backwards = std::iter::successors(last, |&(before, _)| arrival(before));
    let mut path: Vec<_> = backwards.map(|(_, edge)| edge).collect();
    path.reverse();
    path
}
