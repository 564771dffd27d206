//! From sets of nodes to the canonical nodes with their languages.
//!
//! The subset construction runs until it meets canonical nodes. Its components then enter the
//! [`Store`], successors first. A state on no cycle is known by its row. A cycle is minimised together
//! with the stored cycles that it leads to, since it may be an unrolling of one of them; otherwise it
//! is known by the least of its breadth-first listings.

use omega_core::graph::Sccs;
use omega_core::hash::{IndexMap, IndexSet};
use omega_core::relation::Partition;
use omega_core::{Budget, Id, Rows, SliceInterner, StateId, Stop};

use super::contents::{CYCLE, Link, Node, Store};
use crate::StackSymbolId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Target {
    Canonical(Node),
    /// A state of the automaton under construction.
    Open(StateId),
}

type Row = [(StackSymbolId, Target)];

#[derive(Default)]
pub(super) struct Minimizer {
    subsets: SliceInterner<StateId, Node>,
    rows: Rows<(StackSymbolId, Target)>,
    results: Vec<Option<Node>>,
    links: Vec<Link>,
    subset: Vec<Node>,
}

fn open(row: &Row) -> impl Iterator<Item = StateId> + Clone {
    row.iter().filter_map(|link| if let Target::Open(state) = link.1 { Some(state) } else { None })
}

impl Minimizer {
    pub fn clear(&mut self) {
        if self.subsets.len() > 1024 {
            self.subsets = SliceInterner::default();
        }
        self.subsets.clear();
        self.rows.clear();
        self.results.clear();
    }

    pub fn has_work(&self) -> bool {
        !self.subsets.is_empty()
    }

    /// Asks for the union of these nodes, which ascend.
    pub fn request(
        &mut self,
        nodes: impl Iterator<Item = Node>,
        store: &Store,
    ) -> Result<Target, Stop> {
        self.subset.clear();
        self.subset.extend(nodes);
        match self.subset[..] {
            [node] if store.is_canonical(node) => Ok(Target::Canonical(node)),
            _ => self.subsets.intern(&self.subset).map(Target::Open),
        }
    }

    /// The node for a request, if [`run`](Self::run) got that far.
    pub fn result(&self, request: Target) -> Option<Node> {
        match request {
            Target::Canonical(node) => Some(node),
            Target::Open(state) => *self.results.get(state.index())?,
        }
    }

    /// Answers the requests. `own` has the links of the own nodes.
    pub fn run(
        &mut self,
        own: &Rows<Link>,
        store: &mut Store,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut links = std::mem::take(&mut self.links);
        while self.rows.len() < self.subsets.len() {
            links.clear();
            for &node in &self.subsets[StateId::at(self.rows.len())] {
                links.extend(node.own().map_or_else(|| store.links(node), |node| &own[node]));
            }
            budget.spend(16 + 8 * links.len())?;
            links.sort_unstable();
            links.dedup();
            for same in links.chunk_by(|one, other| one.0 == other.0) {
                let target = self.request(same.iter().map(|link| link.1), store)?;
                self.rows.push((same[0].0, target));
            }
            self.rows.close_row();
        }
        self.results.resize(self.rows.len(), None);
        let sccs = Sccs::new(self.rows.len(), |state| open(&self.rows[state.index()]), budget)?;
        for members in sccs.ids().map(|component| sccs.members(component)) {
            let (first, row) = (members[0], &self.rows[members[0].index()]);
            links.clear();
            links.extend(row.iter().map_while(|&(top, below)| Some((top, self.result(below)?))));
            if links.len() == row.len() {
                let node = store.canonical(self.holds_empty(first, store), &links, 0..0)?;
                self.results[first.index()] = Some(node);
            } else {
                let nodes = self.cycle(members, store, budget)?.enter(store, budget)?;
                members
                    .iter()
                    .zip(nodes)
                    .for_each(|(it, node)| self.results[it.index()] = Some(node));
            }
        }
        self.links = links;
        Ok(())
    }

    fn holds_empty(&self, state: StateId, store: &Store) -> bool {
        self.subsets[state].iter().any(|&node| store.holds_empty(node))
    }

    fn cycle(&self, members: &[StateId], store: &Store, budget: &Budget) -> Result<Cycle, Stop> {
        let settled = |target: Target| self.result(target).map_or(target, Target::Canonical);
        let mut states: IndexSet<Target> = members.iter().copied().map(Target::Open).collect();
        for &(_, target) in members.iter().flat_map(|member| &self.rows[member.index()]) {
            if let Some(node) =
                self.result(target).filter(|&it| !states.contains(&Target::Canonical(it)))
            {
                states.extend(store.cycle(node).map(Target::Canonical));
            }
        }
        let inner =
            |target| states.get_index_of(&target).map_or(target, |at| Target::Open(Id::at(at)));
        let mut cycle = Cycle::default();
        for &state in &states {
            match state {
                Target::Open(member) => {
                    let row = self.rows[member.index()].iter();
                    cycle.rows.push_row(row.map(|&(top, below)| (top, inner(settled(below)))));
                    cycle.holds_empty.push(self.holds_empty(member, store));
                }
                Target::Canonical(node) => {
                    let row = store.links(node).iter();
                    cycle.rows.push_row(row.map(|&(top, to)| (top, inner(Target::Canonical(to)))));
                    cycle.holds_empty.push(store.holds_empty(node));
                    cycle.stored.push(node);
                }
            }
        }
        budget.spend(64 + 16 * cycle.rows.items().len())?;
        Ok(cycle)
    }
}

/// A component, followed by the stored cycles that it leads to.
#[derive(Default)]
struct Cycle {
    rows: Rows<(StackSymbolId, Target)>,
    holds_empty: Vec<bool>,
    stored: Vec<Node>,
}

impl Cycle {
    /// The canonical node of each state of the component.
    fn enter(&self, store: &mut Store, budget: &Budget) -> Result<Vec<Node>, Stop> {
        let (count, new) = (self.rows.len(), self.rows.len() - self.stored.len());
        let arrows = (0..count)
            .flat_map(|from| open(&self.rows[from]).map(move |to| (to.index(), Id::at(from))));
        let sign = |state: StateId, blocks: &[StateId], out: &mut Vec<_>| {
            out.extend(self.rows[state.index()].iter().map(|&(top, target)| match target {
                Target::Open(state) => (top, Target::Open(blocks[state.index()])),
                canonical => (top, canonical),
            }));
            budget.spend(2 * out.len())
        };
        let blocks = Partition::by_key(&self.holds_empty)?.refine(
            &Rows::grouped(count, arrows),
            sign,
            budget,
        )?;
        let members = blocks.blocks();
        let stored = |block: StateId| {
            let last = members[block.index()].last()?;
            Some(self.stored[last.index().checked_sub(new)?])
        };
        let component = || StateId::range(new).map(|state| blocks.of(state));
        if let Some(nodes) = component().map(stored).collect() {
            return Ok(nodes);
        }
        // If one state of a cycle were equal to a stored node, all would be. So none is.
        let first = |block: StateId| members[block.index()][0].index();
        let row = |block: StateId| {
            self.rows[first(block)].iter().map(|&(top, target)| match target {
                Target::Open(to) => (
                    top,
                    stored(blocks.of(to)).map_or(Target::Open(blocks.of(to)), Target::Canonical),
                ),
                canonical => (top, canonical),
            })
        };
        let list = |root: StateId, depth: usize| {
            let (mut order, mut shape, mut next) = (IndexSet::from_iter([root]), vec![CYCLE], 0);
            while let Some(&block) = order.get_index(next).filter(|_| next < depth) {
                next += 1;
                shape.extend([self.holds_empty[first(block)].into(), row(block).len() as u32]);
                for (top, target) in row(block) {
                    shape.extend(match target {
                        Target::Canonical(node) => [top.raw(), 0, node.0],
                        Target::Open(to) => [top.raw(), 1, order.insert_full(to).0 as u32],
                    });
                }
            }
            budget.spend(32 + 4 * shape.len()).map(|()| (shape, order))
        };
        // Only the blocks with the rarest row are tried as roots.
        let mut by_row = IndexMap::<Vec<u32>, Vec<StateId>>::default();
        for block in component().collect::<IndexSet<_>>() {
            by_row.entry(list(block, 1)?.0).or_default().push(block);
        }
        let (_, roots) =
            by_row.iter().min_by_key(|&(row, roots)| (roots.len(), row)).expect("a block");
        let (mut shape, mut order) = list(roots[0], usize::MAX)?;
        for &root in &roots[1..] {
            let other = list(root, usize::MAX)?;
            if other.0 < shape {
                (shape, order) = other;
            }
        }
        let start = store.by_shape(&shape)?;
        let end = Node::new_stored(start.0 as usize + order.len())?;
        let node =
            |block| Node(start.0 + order.get_index_of(&block).expect("it is on the cycle") as u32);
        if start == store.next_node()? {
            for &block in &order {
                let links = row(block).map(|(top, target)| match target {
                    Target::Open(to) => (top, node(to)),
                    Target::Canonical(to) => (top, to),
                });
                let links: Vec<_> = links.collect();
                store.canonical(self.holds_empty[first(block)], &links, start.0..end.0)?;
            }
        }
        Ok(component().map(node).collect())
    }
}
