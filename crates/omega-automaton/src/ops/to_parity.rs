//! From any acceptance condition to parity, with as few copies of each state as the cycles allow.
//!
//! Source: Casares, Colcombet and Fijalkow, "Optimal transformations of games and automata using
//! Muller conditions", ICALP 2021. The *alternating cycle decomposition* has a tree for each
//! component. The children of a region are the greatest regions within it that have the other verdict.
//! A run stands at a leaf, and goes round the children of the deepest node that holds its edge.
//! Cost: exponential in the number of sets at worst, as is the result.

use omega_core::{Budget, Id, Interner, StateId, Stop, define_id};

use super::cycles::{Cycles, EdgeId, Region};
use super::formula::Formula;
use super::regions::{Holders, is_subset};
use crate::acceptance::MarkTable;
use crate::{Acceptance, Edge, Graph, Marks};

define_id!(NodeId, "regions");

/// Copies of the states of a graph. A run accepts if the least priority that recurs is even.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Parity {
    /// Each state has the edges of its origin, without marks. So it is as deterministic and complete.
    pub graph: Graph,
    /// The priority of each edge, in the order of [`Graph::all_edges`].
    pub priorities: Vec<u32>,
    /// The state that each is a copy of.
    pub origins: Vec<StateId>,
}

impl Graph {
    /// The reachable part, with priorities that accept the same runs as `acceptance`.
    #[doc(hidden)]
    pub fn to_parity(
        &self,
        acceptance: &Acceptance,
        table: &MarkTable,
        budget: &Budget,
    ) -> Result<Parity, Stop> {
        let mut cycles = Cycles::new(self, table)?;
        let forest = Forest::new(&mut cycles, &Formula::new(acceptance), budget)?;
        let (mut copies, mut parity) = (Interner::<StateId, _>::default(), Parity::default());
        for &state in &self.initial {
            parity
                .graph
                .initial
                .push(copies.intern((state, forest.first_leaf(Forest::ROOT, state)))?);
        }
        while parity.graph.state_count() < copies.len() {
            let (state, leaf) = copies[StateId::at(parity.graph.state_count())];
            for (id, edge) in cycles.out(state).zip(self.out(state)) {
                let (next, priority) = forest.step(leaf, id, edge.target);
                budget.spend(32 + 8 * forest[leaf].priority as usize)?;
                let target = copies.intern((edge.target, next))?;
                parity.graph.edges.push(Edge { target, marks: Marks::NONE, ..*edge });
                parity.priorities.push(priority);
            }
            parity.graph.edges.close_row();
            budget.check_states(copies.len())?;
        }
        parity.origins = copies.iter().map(|&(state, _)| state).collect();
        Ok(parity)
    }
}

struct Node {
    region: Region,
    parent: NodeId,
    /// One more than its parent's, and even if the region accepts.
    priority: u32,
    /// Each state of each child, sorted.
    children: Vec<(StateId, NodeId)>,
}

/// The trees, under one root that holds every edge.
struct Forest(Vec<Node>);

impl std::ops::Index<NodeId> for Forest {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.0[node.index()]
    }
}

impl Forest {
    const ROOT: NodeId = NodeId(0);

    fn new(cycles: &mut Cycles, formula: &Formula, budget: &Budget) -> Result<Self, Stop> {
        let root =
            Node { region: [].into(), parent: Self::ROOT, priority: 0, children: Vec::new() };
        let mut forest = Self(vec![root]);
        // For each node but the root, the condition on the cycles of its region.
        let mut formulas = Vec::new();
        for region in cycles.components(budget)? {
            let formula = cycles.restrict(formula, &region, budget)?;
            let rejects = formula.given(|_| Some(true)).is(false);
            forest.add(Self::ROOT, region, rejects.into(), cycles)?;
            formulas.push(formula);
        }
        let mut next = 1;
        while let Some(Node { region, priority, .. }) = forest.0.get(next) {
            let (formula, priority) = (formulas[next - 1].clone(), *priority);
            let other = if priority % 2 == 0 { formula.dual() } else { formula.clone() };
            for child in greatest(cycles, region, other, budget)? {
                formulas.push(cycles.restrict(&formula, &child, budget)?);
                forest.add(NodeId::at(next), child, priority + 1, cycles)?;
            }
            budget.check_states(forest.0.len())?;
            next += 1;
        }
        forest.0.iter_mut().for_each(|node| node.children.sort_unstable());
        Ok(forest)
    }

    fn add(
        &mut self,
        parent: NodeId,
        region: Region,
        priority: u32,
        cycles: &Cycles,
    ) -> Result<(), Stop> {
        let id = NodeId::new(self.0.len())?;
        let rows = region.chunk_by(|a, b| cycles.source(*a) == cycles.source(*b));
        self.0[parent.index()].children.extend(rows.map(|row| (cycles.source(row[0]), id)));
        self.0.push(Node { region, parent, priority, children: Vec::new() });
        Ok(())
    }

    /// The first child of `node` that has `state` and comes after `after`. All come after the root.
    fn child(&self, node: NodeId, state: StateId, after: NodeId) -> Option<NodeId> {
        let children = &self[node].children;
        let &(found, child) =
            children.get(children.partition_point(|&one| one <= (state, after)))?;
        (found == state).then_some(child)
    }

    fn first_leaf(&self, mut node: NodeId, state: StateId) -> NodeId {
        while let Some(child) = self.child(node, state, Self::ROOT) {
            node = child;
        }
        node
    }

    /// The leaf at which a run stands after `edge`, and the priority that it sees.
    fn step(&self, leaf: NodeId, edge: EdgeId, target: StateId) -> (NodeId, u32) {
        let (mut node, mut left) = (leaf, Self::ROOT);
        while node != Self::ROOT && self[node].region.binary_search(&edge).is_err() {
            (node, left) = (self[node].parent, node);
        }
        (
            self.first_leaf(self.child(node, target, left).unwrap_or(node), target),
            self[node].priority,
        )
    }
}

/// The greatest regions within `region` that satisfy `formula`.
fn greatest(
    cycles: &mut Cycles,
    region: &Region,
    formula: Formula,
    budget: &Budget,
) -> Result<Vec<Region>, Stop> {
    let (mut agenda, mut all) = (vec![(region.clone(), formula)], Vec::new());
    while let Some((found, _)) = cycles.next_accepting(&mut agenda, budget)? {
        // One search often finds a region, and then many of its parts.
        if !all.last().is_some_and(|last: &Region| is_subset(&found, last)) {
            all.push(found);
        }
    }
    all.sort_by_key(|found| std::cmp::Reverse(found.len()));
    let mut holders = Holders::new(all.iter(), usize::MAX);
    let mut kept: Vec<Region> = Vec::new();
    for found in all {
        let rivals = holders.of(&found);
        budget.spend(4 * found.len() * (1 + rivals.len()))?;
        if !rivals.iter().any(|&larger| is_subset(&found, &kept[larger])) {
            holders.add(&found, kept.len());
            kept.push(found);
        }
    }
    Ok(kept)
}
