//! The product of the left side with the subset automaton of the right, depth first and exact.
//!
//! To drop a node because one with fewer right states was met can lose or invent a cycle, unless the
//! other node cannot lead back to it (Abdulla, Chen, Clemente, Holík, Hong, Mayr and Vojnar, "Advanced
//! Ramsey-based Büchi automata inclusion testing", CONCUR 2011). So a node subsumes only once its
//! component is closed, or if its left state cannot recur. Small sets go first: they are the likelier
//! to refute, and the stronger once they are closed.

use omega_automaton::{Label, Labels};
use omega_core::antichain::Antichain;
use omega_core::graph::{OpenSccs, shortest_path};
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::Status;
use super::cycles::{Link, NodeId, Snapshot};
use super::problem::Problem;
use super::product::Frontier;
use super::steps::Steps;

/// A left state and a level.
type Pair = (StateId, StateId);

/// A pair to visit, and the link that would lead there. The initial pairs have none.
#[derive(Clone, Copy, Debug)]
struct Successor {
    pair: Pair,
    link: Option<(NodeId, u32, bool)>,
}

#[derive(Debug)]
pub(super) struct Dive {
    nodes: Vec<Pair>,
    /// For each pair that was met, its node unless it was dropped.
    ids: HashMap<Pair, Option<NodeId>>,
    links: Vec<(NodeId, Link)>,
    /// For each left state, the minimal levels that may subsume.
    antichains: Vec<Antichain<StateId>>,
    pending: Vec<Successor>,
    /// Each node of the search path, with the place where its successors start in `pending`.
    path: Vec<(NodeId, usize)>,
    sccs: OpenSccs<NodeId>,
}

impl Dive {
    pub fn new(problem: &Problem) -> Self {
        let start = |&state| Successor { pair: (state, StateId::at(0)), link: None };
        let pending = problem.left.graph.initial.iter().rev().map(start).collect();
        let antichains = vec![Antichain::default(); problem.left.state_count()];
        let (nodes, ids, links, path, sccs) = Default::default();
        Self { nodes, ids, links, antichains, pending, path, sccs }
    }

    /// Lets `node` subsume others from now on.
    fn publish(&mut self, node: NodeId, steps: &Steps, budget: &Budget) -> Result<(), Stop> {
        let (state, level) = self.nodes[node.index()];
        budget.spend(16 + steps.subset(level).len())?;
        let below = |&one: &StateId, &other: &StateId| steps.is_within(one, other);
        self.antichains[state.index()].insert(
            steps.signature(level),
            level,
            below,
            drop,
            budget,
        )?;
        Ok(())
    }

    /// Whether no counterexample needs `pair`.
    fn is_needless(
        &self,
        (state, level): Pair,
        problem: &Problem,
        steps: &Steps,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        budget.spend(32 + 2 * steps.subset(level).len())?;
        let (antichain, below) =
            (&self.antichains[state.index()], |&known: &_| steps.is_within(known, level));
        Ok(problem.is_covered(state, steps.subset(level))
            || antichain.find_below(steps.signature(level), below, budget)?.is_some())
    }

    /// Makes a node of `pair`, and puts it on the search path.
    fn enter(
        &mut self,
        pair @ (state, level): Pair,
        problem: &Problem,
        steps: &mut Steps,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<NodeId, Stop> {
        let (node, start) = (NodeId::new(self.nodes.len())?, self.pending.len());
        self.nodes.push(pair);
        budget.check_states(self.nodes.len())?;
        self.path.push((node, start));
        self.sccs.enter(node)?;
        if !problem.recurs(state) {
            self.publish(node, steps, budget)?;
        }
        for edge in problem.left.graph.out(state) {
            for step in steps.on(level, edge.label, labels, budget)? {
                let pair = (edge.target, steps.step(level, step).target);
                self.pending
                    .push(Successor { pair, link: Some((node, step, edge.marks.bits() != 0)) });
            }
        }
        self.pending[start..].sort_by_key(|next| steps.subset(next.pair.1).len());
        self.pending[start..].reverse();
        Ok(node)
    }
}

impl Frontier for Dive {
    const IS_EXACT: bool = true;

    fn size(&self) -> usize {
        self.nodes.len()
    }

    fn advance(
        &mut self,
        pause_at: u64,
        problem: &Problem,
        steps: &mut Steps,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Option<Status>, Stop> {
        while budget.spent() < pause_at {
            budget.spend(24)?;
            if let Some((node, _)) = self.path.pop_if(|(_, start)| *start == self.pending.len()) {
                while let Some(member) = self.sccs.leave(node) {
                    if problem.recurs(self.nodes[member.index()].0) {
                        self.publish(member, steps, budget)?;
                    }
                }
                continue;
            }
            let Some(Successor { pair, link }) = self.pending.pop() else { return Ok(None) };
            let target = match self.ids.get(&pair) {
                Some(&known) => known.inspect(|&known| _ = self.sccs.return_to(known)),
                None => {
                    let is_needed = !self.is_needless(pair, problem, steps, budget)?;
                    let new = is_needed.then(|| self.enter(pair, problem, steps, labels, budget));
                    *self.ids.entry(pair).or_insert(new.transpose()?)
                }
            };
            let Some(target) = target else { continue };
            self.links
                .extend(link.map(|(source, step, marked)| (source, Link { target, step, marked })));
            if steps.subset(pair.1).is_empty() {
                let (_, stem) =
                    self.stem_to(&[target], &self.snapshot(), problem, steps, budget)?;
                return Ok(Some(Status::Refuted(problem.continued(stem, pair.0, budget)?)));
            }
        }
        Ok(Some(Status::Paused))
    }

    fn snapshot(&self) -> Snapshot {
        let links = self.links.iter().map(|&(source, link)| (source.index(), link));
        let levels = self.nodes.iter().map(|&(_, level)| level).collect();
        Snapshot { levels, links: Rows::grouped(self.nodes.len(), links) }
    }

    fn stem_to(
        &self,
        goals: &[NodeId],
        Snapshot { levels, links }: &Snapshot,
        problem: &Problem,
        steps: &Steps,
        budget: &Budget,
    ) -> Result<(NodeId, Vec<Label>), Stop> {
        let mut is_goal = vec![false; levels.len()];
        goals.iter().for_each(|goal| is_goal[goal.index()] = true);
        let initial = problem.left.graph.initial.iter();
        let initial = initial.filter_map(|&state| *self.ids.get(&(state, StateId::at(0)))?);
        if let Some(start) = initial.clone().find(|node| is_goal[node.index()]) {
            return Ok((start, Vec::new()));
        }
        let vertex = |node: NodeId| StateId::from_raw(node.raw());
        let edges =
            |node: StateId| links[node.index()].iter().map(|link| (link, vertex(link.target)));
        let arrives = |_, node: StateId| is_goal[node.index()];
        let path = shortest_path(levels.len(), initial.map(vertex), edges, arrives, budget)?;
        let path = path.expect("the search reached each node along its links");
        let letters =
            path.iter().map(|(node, link)| steps.step(levels[node.index()], link.step).label);
        Ok((path[path.len() - 1].1.target, letters.collect()))
    }
}
