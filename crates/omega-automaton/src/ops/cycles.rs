//! Where the accepting cycles of a graph lie, for any Emerson-Lei condition.
//!
//! Source: Baier, Blahoudek, Duret-Lutz, Klein, Müller and Strejček, "Generic emptiness check for
//! fun and profit", ATVA 2019. A cycle need not be simple, and counts as its set of edges.
//! Cost: linear without `Fin`; polynomial for Rabin, Streett, parity and their generalised forms;
//! otherwise exponential in the number of sets under `Fin` at worst, as the problem is NP-complete.

use std::rc::Rc;

use omega_core::graph::{SccId, Sccs};
use omega_core::{Budget, Id, Rows, StateId, Stop, define_id};

use super::formula::{Census, Formula, holds};
use crate::acceptance::{Atom, MarkTable, Term};
use crate::{Edge, Graph};

define_id!(
    /// An edge's position among all edges of its graph.
    pub(super) EdgeId, "edges"
);

/// A strongly connected set of edges, sorted and not empty.
pub(super) type Region = Rc<[EdgeId]>;

/// The regions that [`Cycles::next_accepting`] has still to search, each with its formula.
pub(super) type Agenda = Vec<(Region, Formula)>;

/// The components of the states in `order`, each at its first.
pub(super) fn nearest_first(sccs: &Sccs, order: &[StateId]) -> Vec<SccId> {
    let mut is_listed = vec![false; sccs.count()];
    let all = order.iter().map(|&state| sccs.of(state));
    all.filter(|scc| !std::mem::replace(&mut is_listed[scc.index()], true)).collect()
}

/// A graph, prepared so that work on a region takes time in proportion to that region.
pub(super) struct Cycles<'a> {
    pub graph: &'a Graph,
    pub table: &'a MarkTable,
    sources: Vec<StateId>,
    /// While a subgraph is made, each of its states' numbers plus one. Otherwise zero.
    local: Vec<u32>,
}

impl<'a> Cycles<'a> {
    pub fn new(graph: &'a Graph, table: &'a MarkTable) -> Result<Self, Stop> {
        EdgeId::new(graph.edge_count())?;
        let sources = graph.all_edges().map(|(source, _)| source).collect();
        Ok(Self { graph, table, sources, local: vec![0; graph.state_count()] })
    }

    #[inline]
    pub fn edge(&self, id: EdgeId) -> Edge {
        self.graph.edges.items()[id.index()]
    }

    #[inline]
    pub fn source(&self, id: EdgeId) -> StateId {
        self.sources[id.index()]
    }

    #[inline]
    pub fn out(&self, state: StateId) -> impl Iterator<Item = EdgeId> + use<> {
        self.graph.edges.span(state.index()).map(EdgeId::at)
    }

    #[inline]
    pub fn holds(&self, atom: Atom, id: EdgeId) -> bool {
        holds(atom, self.edge(id).marks, self.table)
    }

    /// The inner edges of each reachable component that has some, the nearest component first.
    pub fn components(&mut self, budget: &Budget) -> Result<Vec<Region>, Stop> {
        let order = self.graph.reachable(&self.graph.initial, budget)?;
        let sccs = self.graph.sccs(budget)?;
        Ok(self.regions(&sccs, &nearest_first(&sccs, &order)))
    }

    /// The inner edges of each of the `chosen` components that has some.
    pub fn regions(&self, sccs: &Sccs, chosen: &[SccId]) -> Vec<Region> {
        let inner = self.graph.all_edges().enumerate().filter_map(|(id, (source, edge))| {
            sccs.together(source, edge.target).then_some((sccs.of(source).index(), EdgeId::at(id)))
        });
        let inner = Rows::grouped(sccs.count(), inner);
        let regions = chosen.iter().map(|scc| &inner[scc.index()]);
        regions.filter(|row| !row.is_empty()).map(Rc::from).collect()
    }

    /// The graph of some sorted edges, with states numbered anew. Edges into dead ends are left out.
    pub fn subgraph(&mut self, edges: &[EdgeId]) -> Rows<(EdgeId, StateId)> {
        let rows = edges.chunk_by(|a, b| self.sources[a.index()] == self.sources[b.index()]);
        let rows: Vec<_> = rows.collect();
        let states = rows.iter().map(|row| self.sources[row[0].index()].index());
        states.clone().zip(1..).for_each(|(state, number)| self.local[state] = number);
        let renumbered = |&id: &EdgeId| {
            let target = self.edge(id).target;
            Some((id, StateId::from_raw(self.local[target.index()].checked_sub(1)?)))
        };
        let mut subgraph = Rows::with_capacity(rows.len(), edges.len());
        rows.iter().for_each(|row| subgraph.push_row(row.iter().filter_map(renumbered)));
        states.for_each(|state| self.local[state] = 0);
        subgraph
    }

    /// The maximal regions among some sorted edges, each paired with `formula`.
    pub fn split(
        &mut self,
        edges: &[EdgeId],
        formula: &Formula,
        budget: &Budget,
    ) -> Result<Agenda, Stop> {
        budget.spend(32 + 4 * edges.len())?;
        let rows = &self.subgraph(edges);
        let targets = |state: StateId| rows[state.index()].iter().map(|&(_, target)| target);
        let sccs = &Sccs::new(rows.len(), targets, budget)?;
        let inner = StateId::range(rows.len()).flat_map(|state| {
            let row = rows[state.index()].iter().filter(move |edge| sccs.together(state, edge.1));
            row.map(move |&(id, _)| (sccs.of(state).index(), id))
        });
        let inner = Rows::grouped(sccs.count(), inner);
        let regions = inner.iter().filter(|row| !row.is_empty());
        regions.map(|row| Ok((row.into(), self.restrict(formula, row, budget)?))).collect()
    }

    /// `formula` for the cycles within `edges`.
    pub fn restrict(
        &self,
        formula: &Formula,
        edges: &[EdgeId],
        budget: &Budget,
    ) -> Result<Formula, Stop> {
        budget.spend(32 + 2 * edges.len() + 4 * formula.terms().len())?;
        let census = Census::new(edges.iter().map(|&id| self.edge(id).marks), self.table);
        Ok(formula.given(|atom| census.unanimous(atom)))
    }

    /// The agenda for the cycles of `region` that satisfy `formula`.
    pub fn agenda(
        &self,
        region: &Region,
        formula: &Formula,
        budget: &Budget,
    ) -> Result<Agenda, Stop> {
        Ok(vec![(region.clone(), self.restrict(formula, region, budget)?)])
    }

    /// The next region that is itself an accepting cycle, with a formula that shows it.
    ///
    /// Each accepting cycle of the agenda lies in one of these regions and satisfies its formula,
    /// which implies the formula on the agenda.
    pub fn next_accepting(
        &mut self,
        agenda: &mut Agenda,
        budget: &Budget,
    ) -> Result<Option<(Region, Formula)>, Stop> {
        while let Some((region, formula)) = agenda.pop() {
            budget.spend(16 + 8 * formula.terms().len())?;
            // Each atom that is left in a restricted formula has an edge in the region.
            if formula.given(|_| Some(true)).is(true) {
                return Ok(Some((region, formula)));
            }
            let Some(first_fin) = formula.fins().next() else { continue };
            let disjuncts = formula.operands(Term::Or);
            if disjuncts.len() > 1 {
                agenda.extend(disjuncts.into_iter().rev().map(|one| (region.clone(), one)));
                continue;
            }
            let conjuncts = formula.operands(Term::And);
            let units = conjuncts.iter().filter(|conjunct| conjunct.terms().len() == 1);
            let mut avoided: Vec<_> = units.flat_map(Formula::fins).collect();
            if avoided.is_empty() {
                // The whole region violates some conjunct, so a cycle must drop one of its `Fin`s.
                let violated = conjuncts.iter().filter(|one| one.given(|_| Some(true)).is(false));
                let atom = violated.flat_map(Formula::fins).next().unwrap_or(first_fin);
                let recurring = formula.assume(|term| (term == Term::Fin(atom)).then_some(false));
                agenda.push((region.clone(), recurring));
                avoided.push(atom);
            }
            budget.spend(region.len() * avoided.len())?;
            let allowed = |id: &EdgeId| !avoided.iter().any(|&atom| self.holds(atom, *id));
            let rest: Vec<_> = region.iter().copied().filter(allowed).collect();
            agenda.extend(self.split(&rest, &formula, budget)?);
        }
        Ok(None)
    }

    /// A region within `region` that satisfies `formula`, with a formula that shows it.
    pub fn find_accepting(
        &mut self,
        region: &Region,
        formula: &Formula,
        budget: &Budget,
    ) -> Result<Option<(Region, Formula)>, Stop> {
        self.next_accepting(&mut self.agenda(region, formula, budget)?, budget)
    }
}
