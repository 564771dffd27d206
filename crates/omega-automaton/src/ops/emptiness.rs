//! Emptiness with a short accepting run, membership of a word, and trimming.

use omega_core::graph::shortest_path;
use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Id, StateId, Stop};

use super::align::Aligned;
use super::cycles::{Cycles, EdgeId, Region};
use super::formula::{Census, Formula};
use super::product::Product;
use crate::acceptance::{Atom, MarkTable};
use crate::{Acceptance, Edge, Graph, Lasso, OmegaAutomaton};

/// An edge that a run takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The state that it leaves.
    pub source: StateId,
    /// Its position among the edges that leave that state.
    pub position: usize,
    /// The edge.
    pub edge: Edge,
}

/// An infinite run, as its edges.
pub type Run = omega_core::Lasso<Step>;

/// An accepted word, and a run that accepts it. The two have the same shape, letter for step.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The word. Each letter gives every proposition a value.
    pub word: Lasso,
    /// The run.
    pub run: Run,
}

impl Graph {
    /// A short run that `acceptance` accepts, if there is any.
    pub fn accepting_run(
        &self,
        acceptance: &Acceptance,
        table: &MarkTable,
        budget: &Budget,
    ) -> Result<Option<Run>, Stop> {
        let (mut cycles, formula) = (Cycles::new(self, table)?, Formula::new(acceptance));
        for component in cycles.components(budget)? {
            if let Some((region, formula)) = cycles.find_accepting(&component, &formula, budget)? {
                let cycle = cycle_in(&mut cycles, &region, &formula, budget)?;
                let run = lasso_to(&cycles, cycle, budget)?;
                return Ok(Some(run.map(|&id| Step {
                    source: cycles.source(id),
                    position: id.index() - self.edges.span(cycles.source(id).index()).start,
                    edge: cycles.edge(id),
                })));
            }
        }
        Ok(None)
    }
}

/// A short cycle that satisfies `formula`, as the whole of `region` does.
fn cycle_in(
    cycles: &mut Cycles,
    region: &Region,
    formula: &Formula,
    budget: &Budget,
) -> Result<Vec<EdgeId>, Stop> {
    let rows = cycles.subgraph(region);
    let path = |from: StateId, is_goal: &dyn Fn(EdgeId, StateId) -> bool| {
        let edges = |state: StateId| rows[state.index()].iter().map(|&edge| (edge, edge.1));
        budget.spend(rows.len() / 64)?;
        let path = shortest_path(rows.len(), [from], edges, |(id, _), to| is_goal(id, to), budget)?;
        Ok::<_, Stop>(path.expect("a region is strongly connected, and meets its formula"))
    };
    let recurs_in = |steps: &[(StateId, (EdgeId, StateId))]| {
        let seen = Census::new(steps.iter().map(|step| cycles.edge(step.1.0).marks), cycles.table);
        move |atom| seen.unanimous(atom) != Some(false)
    };
    // Any one shortest cycle will often do. If not, collect what the formula asks for, nearest first.
    let mut cycle = path(StateId::default(), &|_, to| to == StateId::default())?;
    let (recurs, mut owed) = (recurs_in(&cycle), formula.without_fins());
    if formula.given(|atom| Some(recurs(atom))).is(true) {
        return Ok(cycle.into_iter().map(|(_, (id, _))| id).collect());
    }
    cycle.clear();
    while !owed.is(true) {
        budget.spend(8 * owed.terms().len())?;
        let (negated, plain): (HashSet<Atom>, _) = owed.infs().partition(|atom| atom.negated);
        let pays = |id, _| {
            cycles.table.sets(cycles.edge(id).marks).any(|s| plain.contains(&Atom::from(s)))
                || negated.iter().any(|&atom| cycles.holds(atom, id))
        };
        let mut leg = path(cycle.last().map_or(StateId::default(), |step| step.1.1), &pays)?;
        if cycle.is_empty() {
            leg.drain(..leg.len() - 1);
        }
        let recurs = recurs_in(&leg);
        owed = owed.given(|atom| recurs(atom).then_some(true));
        cycle.append(&mut leg);
    }
    let (start, end) = (cycle[0].0, cycle[cycle.len() - 1].1.1);
    if start != end {
        cycle.extend(path(end, &|_, to| to == start)?);
    }
    Ok(cycle.into_iter().map(|(_, (id, _))| id).collect())
}

/// A shortest stem to any state of `cycle`, and the cycle from there.
fn lasso_to(
    cycles: &Cycles,
    mut cycle: Vec<EdgeId>,
    budget: &Budget,
) -> Result<omega_core::Lasso<EdgeId>, Stop> {
    let graph = cycles.graph;
    let on_cycle: HashMap<_, _> = cycle.iter().map(|&id| cycles.source(id)).zip(0..).collect();
    let (stem, entry) = match graph.initial.iter().find(|state| on_cycle.contains_key(*state)) {
        Some(&state) => (Vec::new(), state),
        None => {
            let edges = |state| cycles.out(state).map(|id| (id, cycles.edge(id).target));
            let arrives = |_, target| on_cycle.contains_key(&target);
            let roots = graph.initial.iter().copied();
            let path = shortest_path(graph.state_count(), roots, edges, arrives, budget)?;
            let path = path.expect("the components are reachable");
            let entry = cycles.edge(path[path.len() - 1].1).target;
            (path.into_iter().map(|(_, id)| id).collect(), entry)
        }
    };
    cycle.rotate_left(on_cycle[&entry]);
    Ok(omega_core::Lasso { stem, cycle })
}

impl OmegaAutomaton {
    /// A short accepted word with its run, or `None` if the language is empty.
    pub fn witness(&self, budget: &Budget) -> Result<Option<Witness>, Stop> {
        let run = self.graph.accepting_run(&self.acceptance, &self.mark_table, budget)?;
        let Some(run) = run else { return Ok(None) };
        let letters = run.map(|step| step.edge.label);
        let word = Lasso::choose(&self.alphabet, &self.labels, &letters, budget)?;
        Ok(Some(Witness { word, run }))
    }

    /// Whether no word is accepted.
    pub fn is_empty(&self, budget: &Budget) -> Result<bool, Stop> {
        Ok(self.graph.accepting_run(&self.acceptance, &self.mark_table, budget)?.is_none())
    }

    /// An accepting run on `word`, or `None` if it is rejected.
    ///
    /// Names are matched as by [`Aligned`]. As in Spot, a word whose letters leave a choice stands
    /// for all the words that fit, and is accepted if one of them is. The witness says which.
    pub fn accepts(&self, word: &Lasso, budget: &Budget) -> Result<Option<Witness>, Stop> {
        let Aligned { alphabet, mut labels, left, right } =
            Aligned::new(self, &word.to_automaton(), budget)?;
        let starts = Product::initial_pairs(&left, &right);
        let product = Product::new(&left, &right, starts, |own, _| Ok(own), &mut labels, budget)?;
        let run = product.graph.accepting_run(&self.acceptance, &self.mark_table, budget)?;
        let Some(run) = run else { return Ok(None) };
        // An edge of the product may join several of ours: take the first that shares a letter.
        let steps = run.try_map(|Step { source, edge: joint, .. }| {
            let [source, target] = [*source, joint.target].map(|q| product.pairs[q.index()].0);
            for (position, own) in left.out(source).iter().enumerate() {
                budget.spend(2)?;
                if (own.target, own.marks) == (target, joint.marks)
                    && labels.intersects(own.label, joint.label)?
                {
                    let step = Step { source, position, edge: self.graph.out(source)[position] };
                    return Ok::<_, Stop>((step, labels.and(own.label, joint.label)?));
                }
            }
            unreachable!("each edge of a product comes from an edge of each operand")
        })?;
        let steps = steps.shortest();
        let word = Lasso::choose(&alphabet, &labels, &steps.map(|step| step.1), budget)?;
        Ok(Some(Witness { word, run: steps.map(|step| step.0) }))
    }

    /// Keeps the states that lie on an accepting run, with their names.
    pub fn trim(mut self, budget: &Budget) -> Result<Self, Stop> {
        let mut cycles = Cycles::new(&self.graph, &self.mark_table)?;
        let (formula, mut seeds) = (Formula::new(&self.acceptance), Vec::new());
        for component in cycles.components(budget)? {
            if cycles.find_accepting(&component, &formula, budget)?.is_some() {
                seeds.push(cycles.source(component[0]));
            }
        }
        let live = self.graph.reaching(seeds, budget)?;
        self.graph.initial.retain(|state| live.contains(state.index()));
        let (graph, origins) =
            self.graph.reachable_where(|_, edge| live.contains(edge.target.index()), budget)?;
        Ok(self.with_graph(graph, origins))
    }

    /// Replaces the graph by one whose states take their names from `origins`.
    pub(super) fn with_graph(
        mut self,
        graph: Graph,
        origins: impl IntoIterator<Item = StateId>,
    ) -> Self {
        if !self.state_names.is_empty() {
            let names = origins.into_iter().map(|old| self.state_names[old.index()].clone());
            self.state_names = names.collect();
        }
        Self { graph, ..self }
    }
}
