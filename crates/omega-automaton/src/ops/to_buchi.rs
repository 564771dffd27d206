//! From any acceptance condition to generalised Büchi and Büchi.
//!
//! A [layer](super::layers) that spans its component marks it in place. Every other layer is a copy
//! of its region, which a run enters by a jump and never leaves.

use omega_core::{Budget, Id, Interner, Rows, StateId, Stop};

use super::cycles::{Cycles, EdgeId};
use super::formula::Formula;
use super::layers::{Layer, cover};
use super::regions::positions;
use crate::acceptance::{MarkTable, SetId};
use crate::{Acceptance, Buchi, Edge, Graph, Labels, Marks, OmegaAutomaton};

impl OmegaAutomaton {
    /// The same language under [`Acceptance::generalized_buchi`], with at most [`Marks::INLINE`] sets.
    ///
    /// If the condition is such a one in another spelling, only the marks change. Copies of a state
    /// keep its name.
    pub fn into_generalized_buchi(mut self, budget: &Budget) -> Result<Self, Stop> {
        let set_count = self.acceptance.set_count();
        if set_count <= Marks::INLINE && self.acceptance == Acceptance::generalized_buchi(set_count)
        {
            return Ok(self);
        }
        let (formula, table) =
            (Formula::new(&self.acceptance), std::mem::take(&mut self.mark_table));
        if let Some(goals) = formula.goals().filter(|goals| goals.len() <= Marks::INLINE) {
            for edge in self.graph.edges.items_mut() {
                budget.spend(1 + goals.len())?;
                edge.marks = Marks::from_bits(goals.met(edge.marks, &table).map(|i| 1 << i).sum());
            }
            self.acceptance = Acceptance::generalized_buchi(goals.len());
            return Ok(self);
        }
        budget.enter("converting the acceptance");
        let mut layered = Layered::new(
            &mut Cycles::new(&self.graph, &table)?,
            &formula,
            &mut self.labels,
            budget,
        )?;
        if layered.sets > Marks::INLINE {
            layered = layered.count_through_sets(&mut self.labels, budget)?;
        }
        let Layered { graph, origins, sets, .. } = layered;
        budget.log(format_args!(
            "to generalised Büchi: {} states became {}, with {sets} sets",
            self.state_count(),
            graph.state_count()
        ));
        self.acceptance = Acceptance::generalized_buchi(sets);
        Ok(self.with_graph(graph, origins))
    }

    /// The same language under [`Acceptance::buchi`]. Copies of a state keep its name.
    pub fn into_buchi(self, budget: &Budget) -> Result<Self, Stop> {
        let mut result = self.into_generalized_buchi(budget)?;
        let sets = std::mem::replace(&mut result.acceptance, Acceptance::buchi()).set_count();
        if sets == 1 {
            return Ok(result);
        }
        let mut generalized = Buchi { graph: std::mem::take(&mut result.graph), sets };
        generalized.simplify_marks(budget)?;
        let (buchi, origins) = generalized.degeneralize(budget)?;
        Ok(result.with_graph(buchi.graph, origins))
    }
}

/// A generalised Büchi graph with any number of sets, and the old state behind each of its states.
#[derive(Default)]
struct Layered {
    graph: Graph,
    table: MarkTable,
    sets: usize,
    origins: Vec<StateId>,
}

impl Layered {
    /// The old states with their numbers, and then each copy.
    fn new(
        cycles: &mut Cycles,
        formula: &Formula,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (old, mut in_place, mut copies) = (cycles.graph, Vec::new(), Vec::new());
        for component in cycles.components(budget)? {
            let mut layers = cover(cycles, &component, formula, budget)?.into_iter().peekable();
            in_place.extend(layers.next_if(|layer| layer.region.len() == component.len()));
            copies.extend(layers);
        }
        let sets =
            in_place.iter().chain(&copies).map(|layer| layer.goals.len()).fold(1, usize::max);
        let mut result = Self { sets, origins: old.states().collect(), ..Self::default() };
        let mut own_marks = vec![Marks::NONE; old.edge_count()];
        for layer in &in_place {
            let marks = layer.region.iter().zip(result.marks_in(layer, budget)?);
            marks.for_each(|(id, marks)| own_marks[id.index()] = marks);
        }

        let (mut jumps, mut copied) = (Vec::new(), Rows::default());
        for layer in copies {
            let (rows, offset) = (cycles.subgraph(&layer.region), result.origins.len());
            budget.check_states(StateId::new(offset + rows.len())?.index())?;
            result.origins.extend(rows.iter().map(|row| cycles.source(row[0].0)));
            let moved = |local: StateId| StateId::at(offset + local.index());
            let entrances = entrances(&rows, &layer);
            let entrances =
                positions(&entrances, &layer.region).flatten().map(|at| rows.items()[at]);
            jumps.extend(entrances.map(|(id, target)| (id.index(), moved(target))));
            let mut marks = result.marks_in(&layer, budget)?.into_iter();
            for row in rows.iter() {
                copied.push_row(row.iter().zip(&mut marks).map(|(&(id, target), marks)| Edge {
                    target: moved(target),
                    marks,
                    label: cycles.edge(id).label,
                }));
            }
        }

        let (jumps, mut row) = (Rows::grouped(old.edge_count(), jumps.iter().copied()), Vec::new());
        result.graph.initial.clone_from(&old.initial);
        for state in old.states() {
            for id in cycles.out(state) {
                let edge = Edge { marks: Marks::NONE, ..cycles.edge(id) };
                row.push(Edge { marks: own_marks[id.index()], ..edge });
                row.extend(jumps[id.index()].iter().map(|&target| Edge { target, ..edge }));
            }
            budget.spend(4 + 8 * row.len())?;
            result.graph.push_state(&mut row, labels)?;
        }
        for edges in copied.iter() {
            budget.spend(4 + 8 * edges.len())?;
            row.extend_from_slice(edges);
            result.graph.push_state(&mut row, labels)?;
        }
        Ok(result)
    }

    /// The marks of each edge of `layer`. Every edge is in the sets that it has no goal for.
    fn marks_in(&mut self, layer: &Layer, budget: &Budget) -> Result<Vec<Marks>, Stop> {
        budget.spend(layer.region.len() * (8 + self.sets))?;
        let met = layer.goals.iter().enumerate().flat_map(|(set, goal)| {
            positions(goal, &layer.region).flatten().map(move |edge| (edge, SetId::at(set)))
        });
        let spare = (layer.goals.len()..self.sets).map(SetId::at);
        let marks = |met: &[SetId]| self.table.marks(met.iter().copied().chain(spare.clone()));
        Rows::grouped(layer.region.len(), met).iter().map(marks).collect()
    }

    /// Degeneralises, for more sets than a [`Buchi`] takes. A state knows the set that is due.
    fn count_through_sets(&self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let sccs = self.graph.sccs(budget)?;
        let (mut nodes, mut graph) = (Interner::<StateId, _>::default(), Graph::default());
        for &state in &self.graph.initial {
            graph.initial.push(nodes.intern((state, 0))?);
        }
        let mut row = Vec::new();
        while graph.state_count() < nodes.len() {
            let (state, due) = nodes[StateId::at(graph.state_count())];
            for edge in self.graph.out(state) {
                let missed =
                    (due..self.sets).find(|&set| !self.table.contains(edge.marks, SetId::at(set)));
                budget.spend(16 + 4 * (missed.unwrap_or(self.sets) - due))?;
                let due = missed.filter(|_| sccs.together(state, edge.target)).unwrap_or(0);
                let marks = if missed.is_none() { Marks::ACCEPTING } else { Marks::NONE };
                row.push(Edge { target: nodes.intern((edge.target, due))?, marks, ..*edge });
            }
            budget.check_states(nodes.len())?;
            graph.push_state(&mut row, labels)?;
        }
        let origins = nodes.iter().map(|(state, _)| self.origins[state.index()]).collect();
        Ok(Self { graph, sets: 1, origins, ..Self::default() })
    }
}

/// Few edges of which every cycle that `layer` accepts takes one: a goal, or the back edges of a
/// depth-first search of its `rows`. Sorted.
fn entrances(rows: &Rows<(EdgeId, StateId)>, layer: &Layer) -> Vec<EdgeId> {
    let (mut on_path, mut back) = (vec![None; rows.len()], Vec::new());
    let mut path = vec![(0, rows[0].iter())];
    on_path[0] = Some(true);
    while let Some((state, edges)) = path.last_mut() {
        let Some(&(id, target)) = edges.next() else {
            on_path[*state] = Some(false);
            path.pop();
            continue;
        };
        match on_path[target.index()] {
            Some(true) => back.push(id),
            Some(false) => {}
            None => {
                on_path[target.index()] = Some(true);
                path.push((target.index(), rows[target.index()].iter()));
            }
        }
    }
    back.sort_unstable();
    layer.goals.iter().chain([&back]).min_by_key(|edges| edges.len()).cloned().unwrap_or_default()
}
