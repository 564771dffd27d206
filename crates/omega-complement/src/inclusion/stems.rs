//! Antichains of stems: the product of the left side with the subset automaton of the right, breadth first.
//!
//! Inclusion holds when, at each node, the right states together accept all that the left state
//! does. That is the harder the fewer they are, so of two nodes with one left state the one with the
//! smaller set *subsumes* the other (De Wulf, Doyen, Henzinger and Raskin, "Antichains: a new
//! algorithm for checking universality of finite automata", CAV 2006).

use omega_automaton::{Label, Labels};
use omega_core::antichain::Antichain;
use omega_core::graph::retrace;
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::Status;
use super::cycles::{Link, NodeId, Snapshot};
use super::problem::Problem;
use super::product::Frontier;
use super::steps::Steps;

/// Which nodes a search keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keep {
    /// Those with minimal sets.
    Least,
    /// Those with maximal sets.
    Greatest,
}

/// A left state, and the right states that the same word reaches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub state: StateId,
    pub level: StateId,
    /// The node before it on that word, and the last letters.
    parent: Option<(NodeId, Label)>,
    /// A later node that subsumes it, or itself.
    heir: NodeId,
}

#[derive(Debug)]
pub(super) struct Stems {
    keep: Keep,
    nodes: Vec<Node>,
    /// For each pair that was met, its node or one that subsumes it.
    ids: HashMap<(StateId, StateId), NodeId>,
    /// For each left state, the nodes that no other subsumes.
    antichains: Vec<Antichain<NodeId>>,
    /// A row for each node that has been expanded.
    links: Rows<Link>,
    /// A node with no right state.
    stranded: Option<NodeId>,
}

impl Stems {
    pub fn new(
        keep: Keep,
        problem: &Problem,
        steps: &Steps,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (nodes, ids, links) = Default::default();
        let antichains = vec![Antichain::default(); problem.left.state_count()];
        let mut stems = Self { keep, nodes, ids, antichains, links, stranded: None };
        for &state in &problem.left.graph.initial {
            stems.visit(state, StateId::at(0), None, problem, steps, budget)?;
        }
        Ok(stems)
    }

    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    /// The nodes of the left `state` that no other subsumes.
    pub fn extremes(&self, state: StateId) -> impl Iterator<Item = NodeId> {
        self.antichains[state.index()].iter().copied()
    }

    /// The letters that lead to `node`.
    pub fn letters_to(&self, node: NodeId) -> Vec<Label> {
        retrace(self.node(node).parent, |node| self.node(node).parent)
    }

    /// The node that stands for a pair, unless simulation shows that no counterexample passes it.
    #[inline]
    fn visit(
        &mut self,
        state: StateId,
        level: StateId,
        parent: Option<(NodeId, Label)>,
        problem: &Problem,
        steps: &Steps,
        budget: &Budget,
    ) -> Result<Option<NodeId>, Stop> {
        budget.spend(16)?;
        let Self { keep, nodes, ids, antichains, .. } = self;
        if let Some(&known) = ids.get(&(state, level)) {
            return Ok(Some(known));
        }
        let subset = steps.subset(level);
        budget.spend(32 + 2 * subset.len())?;
        let is_greatest = *keep == Keep::Greatest;
        if !is_greatest && problem.is_covered(state, subset) {
            return Ok(None);
        }
        let subsumes = |one, other| match is_greatest {
            true => steps.is_within(other, one),
            false => steps.is_within(one, other),
        };
        let signature = if is_greatest { !steps.signature(level) } else { steps.signature(level) };
        let (antichain, new) = (&mut antichains[state.index()], NodeId::new(nodes.len())?);
        let below = |known: &NodeId| subsumes(nodes[known.index()].level, level);
        if let Some(&known) = antichain.find_below(signature, below, budget)? {
            ids.insert((state, level), known);
            return Ok(Some(known));
        }
        let mut evicted = Vec::new();
        let above = |known: &NodeId| subsumes(level, nodes[known.index()].level);
        antichain.remove_above(signature, above, |known| evicted.push(known), budget)?;
        evicted.iter().for_each(|known| nodes[known.index()].heir = new);
        antichain.push(signature, new);
        ids.insert((state, level), new);
        nodes.push(Node { state, level, parent, heir: new });
        budget.check_states(nodes.len())?;
        self.stranded = self.stranded.or(subset.is_empty().then_some(new));
        Ok(Some(new))
    }
}

impl Frontier for Stems {
    const IS_EXACT: bool = false;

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
        loop {
            if let Some(node) = self.stranded {
                let word =
                    problem.continued(self.letters_to(node), self.node(node).state, budget)?;
                return Ok(Some(Status::Refuted(word)));
            }
            if self.links.len() == self.nodes.len() {
                return Ok(None);
            }
            if budget.spent() >= pause_at {
                return Ok(Some(Status::Paused));
            }
            let node = NodeId::at(self.links.len());
            let Node { state, level, heir, .. } = *self.node(node);
            for edge in if heir == node { problem.left.graph.out(state) } else { &[] } {
                let recurs = problem.recurs_along(state, edge);
                for step in steps.on(level, edge.label, labels, budget)? {
                    let (letters, next) = {
                        let step = steps.step(level, step);
                        (step.label, step.target)
                    };
                    let parent = Some((node, letters));
                    let target = self.visit(edge.target, next, parent, problem, steps, budget)?;
                    if let Some(target) = target.filter(|_| recurs) {
                        self.links.push(Link { target, step, marked: edge.marks.bits() != 0 });
                    }
                }
            }
            self.links.close_row();
        }
    }

    /// The links that can recur, among the nodes that have no heir.
    fn snapshot(&self) -> Snapshot {
        let mut heirs: Vec<_> = self.nodes.iter().map(|node| node.heir).collect();
        (0..heirs.len()).rev().for_each(|node| heirs[node] = heirs[heirs[node].index()]);
        let heirs = &heirs;
        let rows = (0..heirs.len()).map(|node| {
            let is_live = node < self.links.len() && heirs[node].index() == node;
            let row = if is_live { &self.links[node] } else { &[] };
            row.iter().map(|link| Link { target: heirs[link.target.index()], ..*link })
        });
        Snapshot {
            levels: self.nodes.iter().map(|node| node.level).collect(),
            links: rows.collect(),
        }
    }

    fn exact_snapshot(&self, steps: &Steps) -> Snapshot {
        let levels: Vec<_> = self.nodes.iter().map(|node| node.level).collect();
        let rows = levels.iter().enumerate().map(|(node, &level)| {
            let row = if node < self.links.len() { &self.links[node] } else { &[] };
            let is_exact = move |link: &Link| {
                steps.step(level, link.step).target == self.node(link.target).level
            };
            row.iter().copied().filter(is_exact)
        });
        Snapshot { links: rows.collect(), levels }
    }

    fn stem_to(
        &self,
        goals: &[NodeId],
        _: &Snapshot,
        _: &Problem,
        _: &Steps,
        _: &Budget,
    ) -> Result<(NodeId, Vec<Label>), Stop> {
        let first = goals.iter().copied().min().expect("a cycle has a node");
        Ok((first, self.letters_to(first)))
    }
}
