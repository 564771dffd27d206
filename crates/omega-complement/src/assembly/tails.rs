//! Tails: the accepting components of a complement, in which its accepting runs end.

use omega_automaton::reduce::{bisimilarity, direct_simulation, more_marks};
use omega_automaton::{Buchi, Edge, Graph, Labels, Marks, Product, Transient};
use omega_core::graph::SccId;
use omega_core::hash::HashSet;
use omega_core::relation::{Partition, Preorder};
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::with_buchi_set;
use crate::construction::{Priority, Transition};
use crate::kernel::Colour;

/// Where a state of a tail stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// Its level, or later its residual. It accepts no word that the input accepts from there.
    pub at: StateId,
    /// Whether its tail rests on no guess, so that the state is as good a start as any on its level;
    /// and after [`Start::find_hosts`](super::Start::find_hosts), whether the tail never blocks within its zone.
    pub can_host: bool,
}

/// A Büchi graph whose components all accept, with no edge between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tails {
    pub graph: Graph,
    pub places: Vec<Place>,
}

impl Tails {
    pub fn state_count(&self) -> usize {
        self.places.len()
    }

    /// Adds the accepting components of `graph` under the edges to which `mark` gives marks.
    pub fn add(
        &mut self,
        graph: &Graph,
        mark: impl Fn(StateId, &Edge) -> Option<Marks>,
        mut place: impl FnMut(StateId) -> Place,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let sccs = graph.sccs_where(|source, edge| mark(source, edge).is_some(), budget)?;
        let inside =
            |source, edge: &Edge| mark(source, edge).filter(|_| sccs.together(source, edge.target));
        let mut accepting = FixedBitSet::with_capacity(sccs.count());
        let marked = graph
            .all_edges()
            .filter(|(source, edge)| inside(*source, edge) == Some(Marks::ACCEPTING));
        accepting.extend(marked.map(|(source, _)| sccs.of(source).index()));
        let kept = graph.states().filter(|&state| accepting.contains(sccs.of(state).index()));
        let mut new_id = vec![StateId::default(); graph.state_count()];
        for state in kept.clone() {
            new_id[state.index()] = StateId::new(self.places.len())?;
            self.places.push(place(state));
        }
        for state in kept {
            self.graph.edges.push_row(graph.out(state).iter().filter_map(|edge| {
                Some(Edge {
                    target: new_id[edge.target.index()],
                    marks: inside(state, edge)?,
                    label: edge.label,
                })
            }));
        }
        budget.spend(2 * graph.edge_count())
    }

    /// The tails of a construction whose colours are [`Transition`]s. Guesses are left out, since a
    /// run needs only finitely many.
    pub fn of_complement(
        graph: &Graph,
        place: impl FnMut(StateId) -> Place,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mark = |_, edge: &Edge| {
            let Transition { accepting, guess } = Transition::from_marks(edge.marks);
            (!guess).then(|| Marks::from_bits(accepting.into()))
        };
        let mut tails = Self::default();
        tails.add(graph, mark, place, budget)?;
        Ok(tails)
    }

    /// The tails of the complement of a deterministic parity automaton: for each odd priority, a copy
    /// of the components in which it is the least.
    pub fn of_parity(
        graph: &Graph,
        level: impl Fn(StateId) -> StateId,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let priority = |edge: &Edge| Priority::from_marks(edge.marks);
        let greatest = graph.edges.items().iter().map(priority).max().unwrap_or(Priority(0));
        let mut tails = Self::default();
        for least in (0..=greatest.0).map(Priority).filter(|least| least.rejects()) {
            let mark = |_, edge: &Edge| {
                (priority(edge) >= least)
                    .then(|| Marks::from_bits((priority(edge) == least).into()))
            };
            tails.add(graph, mark, |state| Place { at: level(state), can_host: true }, budget)?;
        }
        Ok(tails)
    }

    /// The tails for the words that both have a tail for. Both must be over the same levels.
    pub fn intersection(
        &self,
        other: &Self,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let at = |tails: &Self, state: StateId| tails.places[state.index()].at;
        let levels =
            self.places.iter().chain(&other.places).map(|place| place.at.index() + 1).max();
        let by_level = other.graph.states().map(|state| (at(other, state).index(), state));
        let by_level = Rows::grouped(levels.unwrap_or(0), by_level);
        let starts = self
            .graph
            .states()
            .flat_map(|one| by_level[at(self, one).index()].iter().map(move |&other| (one, other)));
        let marks = |one, other| with_buchi_set(other, one);
        let Product { graph, pairs } =
            Product::new(&self.graph, &other.graph, starts, marks, labels, budget)?;
        let (both, origins) = Buchi { graph, sets: 2 }.degeneralize(budget)?;
        let place = |state: StateId| Place {
            at: at(self, pairs[origins[state.index()].index()].0),
            can_host: false,
        };
        let mut tails = Self::default();
        tails.add(&both.graph, |_, edge| Some(edge.marks), place, budget)?;
        Ok(tails)
    }

    /// Merges bisimilar states of one place.
    pub fn merge_bisimilar(&mut self, labels: &mut Labels, budget: &Budget) -> Result<(), Stop> {
        let mut buchi = Buchi { graph: self.graph.clone(), sets: 1 };
        buchi.saturate_marks(Transient::Unmarked, budget)?;
        self.graph = buchi.graph;
        let alike = bisimilarity(&self.graph, &self.by_place()?, labels, budget)?;
        *self = self.quotient(&alike, labels, budget)?;
        Ok(())
    }

    /// Removes each tail that another one simulates, and merges states that simulate each other.
    pub fn drop_dominated(&mut self, labels: &mut Labels, budget: &Budget) -> Result<(), Stop> {
        let sccs = self.graph.sccs(budget)?;
        if sccs.count() < 2 {
            return Ok(());
        }
        let same_place = Preorder::of_partition(&self.by_place()?, budget)?;
        let order = direct_simulation(&self.graph, same_place, more_marks, labels, budget)?;
        // If one state is simulated in another tail, all are. But no run jumps into a host, so a tail
        // that stands in for others cannot host, and does so only if that saves states.
        let first = |tail| sccs.members(tail)[0];
        let mut hosts: Vec<_> =
            sccs.ids().map(|tail| self.places[first(tail).index()].can_host).collect();
        let mut dropped = FixedBitSet::with_capacity(sccs.count());
        let mut saved = vec![0; sccs.count()];
        let stronger = |tail| {
            order.above(first(tail)).map(|upper| sccs.of(upper)).filter(move |&other| other != tail)
        };
        for tail in sccs.ids().filter(|&tail| stronger(tail).all(|other| hosts[other.index()])) {
            stronger(tail).take(1).for_each(|host| saved[host.index()] += sccs.members(tail).len());
        }
        for tail in sccs.ids().filter(|tail| saved[tail.index()] > 0) {
            let places: HashSet<_> =
                sccs.members(tail).iter().map(|state| self.places[state.index()].at).collect();
            hosts[tail.index()] = saved[tail.index()] <= places.len();
        }
        for tail in sccs.ids() {
            let stands_in =
                |other: SccId| !hosts[other.index()] && !dropped.contains(other.index());
            dropped.set(tail.index(), stronger(tail).any(stands_in));
        }
        let (mut kept, mut origins) = (Self::default(), Vec::new());
        let mark = |source, edge: &Edge| {
            (!dropped.contains(sccs.of(source).index())).then_some(edge.marks)
        };
        let place = |state: StateId| {
            origins.push((order.row(state), sccs.of(state)));
            Place { can_host: hosts[sccs.of(state).index()], ..self.places[state.index()] }
        };
        kept.add(&self.graph, mark, place, budget)?;
        *self = kept.quotient(&Partition::by_key(origins)?, labels, budget)?;
        Ok(())
    }

    fn by_place(&self) -> Result<Partition, Stop> {
        Partition::by_key(self.places.iter().map(|place| place.at))
    }

    fn quotient(
        &self,
        partition: &Partition,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let place = |block: &[StateId]| Place {
            can_host: block.iter().all(|state| self.places[state.index()].can_host),
            ..self.places[block[0].index()]
        };
        let places = partition.blocks().iter().map(place).collect();
        Ok(Self { graph: self.graph.quotient(partition, labels, budget)?, places })
    }
}
