//! The states and edges of an automaton, apart from the tables that give them a meaning.
//!
//! Several graphs can share one [`Labels`], as an input and its complements do.

use omega_core::batch::{BATCH, prefetch};
use omega_core::graph::{Sccs, reachable};
use omega_core::relation::Partition;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use crate::{Label, Labels, Marks};

/// An edge. Edges sort by target, then by marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// The state that it leads to.
    pub target: StateId,
    /// The acceptance sets that it is in. A mark on a state is a mark on each edge that leaves it.
    pub marks: Marks,
    /// Its letters. Never [`Label::FALSE`].
    pub label: Label,
}

/// Initial states and edges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// The states in which a run may start, each once.
    pub initial: Vec<StateId>,
    /// For each state, the edges that leave it.
    pub edges: Rows<Edge>,
}

impl Graph {
    /// The number of states.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.edges.len()
    }

    /// The number of edges.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.edges.items().len()
    }

    /// The states, in order.
    #[inline]
    pub fn states(
        &self,
    ) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone + use<> {
        StateId::range(self.state_count())
    }

    /// The edges that leave `state`.
    #[inline]
    pub fn out(&self, state: StateId) -> &[Edge] {
        &self.edges[state.index()]
    }

    /// Like [`out`](Self::out), for a pass over the states in order that looks up each target in
    /// `table`. It starts to fetch the entries for some later edges.
    #[inline]
    pub(crate) fn out_fetching<T>(&self, state: StateId, table: &[T]) -> &[Edge] {
        let span = self.edges.span(state.index());
        if let Some(later) = self.edges.items().get(span.start + BATCH..span.end + BATCH) {
            later.iter().for_each(|edge| prefetch(table, edge.target.index()));
        }
        self.out(state)
    }

    /// The target of each edge that leaves `state`.
    #[inline]
    pub fn targets(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        self.out(state).iter().map(|edge| edge.target)
    }

    /// Every edge with its source, in the order of [`Rows::items`].
    #[inline]
    pub fn all_edges(&self) -> impl Iterator<Item = (StateId, Edge)> + Clone {
        self.states().flat_map(|source| self.out(source).iter().map(move |&edge| (source, edge)))
    }

    /// Whether no word has two runs.
    pub fn is_deterministic(&self, labels: &mut Labels) -> Result<bool, Stop> {
        if self.initial.len() > 1 {
            return Ok(false);
        }
        for edges in self.edges.iter() {
            if !labels.are_disjoint(edges.iter().map(|edge| edge.label))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For each state, the source of each edge that leads to it.
    pub fn predecessors(&self) -> Rows<StateId> {
        Rows::grouped(
            self.state_count(),
            self.all_edges().map(|(source, edge)| (edge.target.index(), source)),
        )
    }

    /// The states that `roots` reach, in breadth-first order.
    pub(crate) fn reachable(
        &self,
        roots: &[StateId],
        budget: &Budget,
    ) -> Result<Vec<StateId>, Stop> {
        let targets = |q: StateId| self.edges.fetch(q.index()).iter().map(|edge| edge.target);
        reachable(self.state_count(), roots.iter().copied(), targets, budget)
    }

    /// The states that reach one of `goals`, by index.
    pub fn reaching(
        &self,
        goals: impl IntoIterator<Item = StateId>,
        budget: &Budget,
    ) -> Result<FixedBitSet, Stop> {
        let before = self.predecessors();
        let found =
            reachable(before.len(), goals, |state| before[state.index()].iter().copied(), budget)?;
        let mut reaching = FixedBitSet::with_capacity(before.len());
        reaching.extend(found.into_iter().map(Id::index));
        Ok(reaching)
    }

    /// For each of `sccs` that has an inner edge which `keep` passes, the [`Marks::bits`] of all those.
    pub(crate) fn marks_within(
        &self,
        sccs: &Sccs,
        keep: impl Fn(&Edge) -> bool,
    ) -> Vec<Option<u32>> {
        let mut seen = vec![None; sccs.count()];
        self.all_edges()
            .filter(|(source, edge)| keep(edge) && sccs.together(*source, edge.target))
            .for_each(|(source, edge)| {
                *seen[sccs.of(source).index()].get_or_insert(0) |= edge.marks.bits();
            });
        seen
    }

    /// The strongly connected components.
    pub fn sccs(&self, budget: &Budget) -> Result<Sccs, Stop> {
        Sccs::new(self.state_count(), |state| self.targets(state), budget)
    }

    /// The strongly connected components under the edges that `keep` passes.
    pub fn sccs_where(
        &self,
        keep: impl Fn(StateId, &Edge) -> bool,
        budget: &Budget,
    ) -> Result<Sccs, Stop> {
        let keep = &keep;
        let targets = |state| {
            self.out(state).iter().filter(move |edge| keep(state, edge)).map(|edge| edge.target)
        };
        Sccs::new(self.state_count(), targets, budget)
    }

    /// Adds a state whose edges are `row`, which it empties. Edges with equal targets and marks
    /// become one, and edges with no letter go.
    #[inline]
    pub fn push_state(&mut self, row: &mut Vec<Edge>, labels: &mut Labels) -> Result<(), Stop> {
        merge_parallel(row, labels)?;
        self.edges.push_row(row.drain(..));
        Ok(())
    }

    /// The part that the initial states reach along the edges that `keep` passes, numbered breadth
    /// first, and the old id of each of its states.
    pub fn reachable_where<'a>(
        &'a self,
        keep: impl Fn(StateId, &Edge) -> bool,
        budget: &Budget,
    ) -> Result<(Self, Vec<StateId>), Stop> {
        let keep = &keep;
        let kept = |state, row: &'a [Edge]| row.iter().filter(move |edge| keep(state, edge));
        let roots = self.initial.iter().copied();
        let order = reachable(
            self.state_count(),
            roots,
            |state| kept(state, self.edges.fetch(state.index())).map(|edge| edge.target),
            budget,
        )?;
        let mut new_id = vec![StateId::default(); self.state_count()];
        order.iter().enumerate().for_each(|(new, old)| new_id[old.index()] = StateId::at(new));
        let mut edges = Rows::with_capacity(order.len(), self.edge_count());
        for (&state, row) in order.iter().zip(self.edges.gather(order.iter().map(|q| q.index()))) {
            edges.push_row(kept(state, row).copied());
        }
        edges.items_mut().iter_mut().for_each(|edge| edge.target = new_id[edge.target.index()]);
        Ok((
            Self {
                initial: self.initial.iter().map(|state| new_id[state.index()]).collect(),
                edges,
            },
            order,
        ))
    }

    /// Gives each edge the marks that `marks` computes from its source and itself.
    #[inline]
    pub fn remark(&mut self, mut marks: impl FnMut(StateId, &Edge) -> Marks) {
        for state in self.states() {
            self.edges[state.index()].iter_mut().for_each(|edge| edge.marks = marks(state, edge));
        }
    }

    /// Sends each edge between components to the last state, in topological order, that accepts the
    /// same words as its target. The earlier copies often become unreachable.
    ///
    /// `language` numbers the known languages of states, below `languages`. A run takes finitely many
    /// such edges, so every state keeps its language (Schewe, "Beyond hyper-minimisation", 2010).
    #[doc(hidden)]
    pub fn enter_last_copies(
        &mut self,
        languages: usize,
        language: impl Fn(StateId) -> Option<StateId>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let sccs = self.sccs(budget)?;
        let mut last = vec![None; languages];
        for &state in sccs.ids().flat_map(|component| sccs.members(component)) {
            if let Some(language) = language(state) {
                last[language.index()].get_or_insert(state);
            }
        }
        let last =
            |state| language(state).and_then(|language| last[language.index()]).unwrap_or(state);
        for state in self.states() {
            for edge in self.edges[state.index()]
                .iter_mut()
                .filter(|edge| !sccs.together(state, edge.target))
            {
                edge.target = last(edge.target);
            }
        }
        self.initial = self.initial.iter().map(|&state| last(state)).collect();
        self.initial.sort_unstable();
        self.initial.dedup();
        Ok(())
    }

    /// A state for each block, with the edges of all its members.
    pub fn quotient(
        &self,
        partition: &Partition,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut initial: Vec<_> = self.initial.iter().map(|&state| partition.of(state)).collect();
        initial.sort_unstable();
        initial.dedup();
        let (mut quotient, mut row) = (Self { initial, ..Self::default() }, Vec::new());
        quotient.edges = Rows::with_capacity(partition.block_count(), self.edge_count());
        for members in partition.blocks().iter() {
            let edges =
                members.iter().flat_map(|&member| self.out_fetching(member, partition.as_slice()));
            row.extend(edges.map(|edge| Edge { target: partition.of(edge.target), ..*edge }));
            budget.spend(4 + 4 * row.len())?;
            quotient.push_state(&mut row, labels)?;
        }
        Ok(quotient)
    }
}

/// Sorts `row`, joins the labels of edges with equal targets and marks, and drops edges with no letter.
#[inline]
pub(crate) fn merge_parallel(row: &mut Vec<Edge>, labels: &mut Labels) -> Result<(), Stop> {
    row.sort_unstable();
    let (mut start, mut kept) = (0, 0);
    while let Some(&first) = row.get(start) {
        let parallel = row[start..]
            .iter()
            .take_while(|edge| (edge.target, edge.marks) == (first.target, first.marks));
        let end = start + parallel.count();
        let label = if first.label == row[end - 1].label {
            first.label
        } else {
            labels.union(row[start..end].iter().map(|edge| edge.label))?
        };
        row[kept] = Edge { label, ..first };
        kept += usize::from(label != Label::FALSE);
        start = end;
    }
    row.truncate(kept);
    Ok(())
}
