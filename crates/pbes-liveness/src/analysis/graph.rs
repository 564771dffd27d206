//! Control-flow graphs, and the marking of the parameters that are live in them.
//!
//! Every graph tracks every data parameter, and each alone marks all that is live. So a parameter
//! is live after an occurrence only if every graph says so. That is how marks cross between local
//! graphs here, and it needs no notion of the graph to which a parameter belongs.

use omega_core::hash::{HashMap, IndexSet};
use omega_core::set::FixedBitSet;
use omega_core::{Id, Stop};

use super::occurrences::Occurrences;
use super::summands::Summands;
use super::{ControlFlow, Work};
use crate::EquationId;
use crate::data::{Term, VariableId};
use crate::engine::Substitution;
use crate::pbes::callee;

/// A predicate variable with values for some of its control-flow parameters.
#[derive(Clone, Debug)]
pub struct Location {
    /// The equation.
    pub equation: EquationId,
    /// The positions of the parameters that the graph tracks, with their values.
    pub values: Vec<(usize, Term)>,
    pub(super) marks: FixedBitSet,
}

impl Location {
    /// Whether the data parameter at `position` may matter here.
    pub fn is_marked(&self, position: usize) -> bool {
        self.marks.contains(position)
    }
}

/// An occurrence that can matter at a location.
#[derive(Clone, Debug)]
pub struct Edge {
    /// A position in [`Graph::locations`].
    pub source: usize,
    /// Another.
    pub target: usize,
    /// A position in [`Analysis::occurrences`](super::Analysis::occurrences).
    pub occurrence: usize,
    /// The arguments that the values at the source simplify, by position.
    simplified: Vec<(usize, Term)>,
}

/// A marked control-flow graph.
#[derive(Clone, Debug)]
pub struct Graph {
    classes: Vec<usize>,
    locations: Vec<Location>,
    edges: Vec<Edge>,
}

impl Graph {
    /// The [classes](ControlFlow::classes) whose values it tracks.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// The locations that the initial one, which is the first, can reach.
    pub fn locations(&self) -> &[Location] {
        &self.locations
    }

    /// The edges, by their source.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }
}

type Positions = Vec<HashMap<VariableId, usize>>;

impl Work<'_> {
    /// A marked graph for each group of classes.
    pub(super) fn marked_graphs(
        &mut self,
        occurrences: &Occurrences,
        control: &ControlFlow,
        groups: &[Vec<usize>],
    ) -> Result<Vec<Graph>, Stop> {
        let positions =
            self.equations.iter().map(|e| e.parameters.iter().copied().zip(0..).collect());
        let positions: Positions = positions.collect();
        // For each occurrence, the arguments that are neither a copy nor a constant.
        let computed = Vec::from_iter(occurrences.all.iter().map(|occurrence| {
            let is_open = |&at: &usize| !self.engine.data.terms.is_closed(occurrence.arguments[at]);
            let all = 0..occurrence.arguments.len();
            Vec::from_iter(all.filter(|&at| occurrence.copy[at].is_none()).filter(is_open))
        }));
        let summands =
            occurrences.skeletons.iter().map(|&s| Summands::new(&self.engine.data.terms, s));
        let summands = Vec::from_iter(summands);
        let graphs = groups.iter().map(|classes| {
            self.graph(occurrences, control, classes, &positions, (&computed, &summands))
        });
        let mut graphs = graphs.collect::<Result<Vec<_>, _>>()?;
        while self.spread(&mut graphs, occurrences, &positions)? {}
        Ok(graphs)
    }

    /// The graph, marked with the parameters that matter directly.
    fn graph(
        &mut self,
        occurrences: &Occurrences,
        control: &ControlFlow,
        classes: &[usize],
        positions: &Positions,
        (computed, summands): (&[Vec<usize>], &[Summands]),
    ) -> Result<Graph, Stop> {
        let mut tracked = vec![Vec::new(); self.equations.len()];
        for parameter in classes.iter().flat_map(|&class| &control.classes()[class]) {
            tracked[parameter.equation.index()].push(parameter.position);
        }
        let (start, initial) =
            (callee(&self.engine.data, self.init), self.engine.data.terms.arguments(self.init));
        let values = Vec::from_iter(tracked[start.index()].iter().map(|&at| (at, initial[at])));
        let mut found = IndexSet::from_iter([(start, values)]);
        let mut graph =
            Graph { classes: classes.to_vec(), locations: Vec::new(), edges: Vec::new() };
        while let Some((equation, values)) = found.get_index(graph.locations.len()).cloned() {
            self.engine.budget.check_states(found.len())?;
            let parameters = &self.equations[equation.index()].parameters;
            let mut known =
                Substitution::new(values.iter().map(|&(at, value)| (parameters[at], value)));
            let first = values.first().map(|&(at, value)| (parameters[at], value));
            let skeleton = summands[equation.index()].under(first, &mut known, &mut self.engine)?;
            let mut marks = FixedBitSet::with_capacity(parameters.len());
            marks.extend(
                self.engine
                    .data
                    .terms
                    .free(skeleton)
                    .iter()
                    .map(|v| positions[equation.index()][v]),
            );
            for index in self.enabled(skeleton) {
                let occurrence = &occurrences.all[index];
                let value = |at: usize| {
                    let copied = || {
                        values
                            .iter()
                            .find(|own| Some(own.0) == occurrence.copy[at])
                            .map(|own| own.1)
                    };
                    (
                        at,
                        occurrence.target[at]
                            .or_else(copied)
                            .expect("control flow is set or copied"),
                    )
                };
                let next = tracked[occurrence.callee.index()].iter().map(|&at| value(at)).collect();
                let (target, mut simplified) =
                    (found.insert_full((occurrence.callee, next)).0, Vec::new());
                for &at in &computed[index] {
                    let argument = self.engine.substitute(occurrence.arguments[at], &mut known)?;
                    simplified
                        .extend((argument != occurrence.arguments[at]).then_some((at, argument)));
                }
                self.engine.budget.spend(32)?;
                graph.edges.push(Edge {
                    source: graph.locations.len(),
                    target,
                    occurrence: index,
                    simplified,
                });
            }
            graph.locations.push(Location { equation, values, marks });
        }
        Ok(graph)
    }

    /// For each occurrence, the parameters of its callee that every graph finds live after it.
    pub(super) fn live_after(graphs: &[Graph], occurrences: &Occurrences) -> Vec<FixedBitSet> {
        let empty = Vec::from_iter(
            occurrences.all.iter().map(|o| FixedBitSet::with_capacity(o.arguments.len())),
        );
        let (mut live, mut own) = (empty.clone(), empty);
        live.iter_mut().for_each(|all| all.insert_range(..));
        for graph in graphs {
            for edge in &graph.edges {
                own[edge.occurrence].union_with(&graph.locations[edge.target].marks);
            }
            for (live, own) in live.iter_mut().zip(&mut own) {
                live.intersect_with(own);
                own.clear();
            }
        }
        live
    }

    /// Carries marks backwards along every edge once, and says whether any was new.
    fn spread(
        &self,
        graphs: &mut [Graph],
        occurrences: &Occurrences,
        positions: &Positions,
    ) -> Result<bool, Stop> {
        let (live, mut has_changed) = (Self::live_after(graphs, occurrences), false);
        // The live parameters that are not simply handed on in their place, and those that are.
        let mut masks = Vec::new();
        for (live, occurrence) in live.into_iter().zip(&occurrences.all) {
            let (mut others, mut kept) = (live.clone(), live);
            for (at, &copy) in occurrence.copy.iter().enumerate() {
                if copy == Some(at) { others.remove(at) } else { kept.remove(at) }
            }
            masks.push((others, kept));
        }
        let (mut needed, is_alone) = (Vec::new(), graphs.len() == 1);
        for Graph { locations, edges, .. } in graphs {
            for edge in edges.iter().rev() {
                let (occurrence, (others, kept)) =
                    (&occurrences.all[edge.occurrence], &masks[edge.occurrence]);
                let (after, before) =
                    (&locations[edge.target].marks, &locations[edge.source].marks);
                let is_new = |at: &usize| !before.contains(*at);
                let positions = &positions[occurrence.caller.index()];
                if !after.is_subset(before) {
                    needed.extend(after.difference(before).filter(|&at| {
                        kept.contains(at) || is_alone && occurrence.copy[at] == Some(at)
                    }));
                }
                for at in others.ones().filter(|&at| after.contains(at)) {
                    let simplified = edge.simplified.iter().find(|own| own.0 == at);
                    let argument = simplified.map_or(occurrence.arguments[at], |own| own.1);
                    let free = self.engine.data.terms.free(argument).iter();
                    needed.extend(
                        free.filter_map(|variable| positions.get(variable).copied()).filter(is_new),
                    );
                }
                self.engine.budget.spend(16 + needed.len())?;
                has_changed |= !needed.is_empty();
                locations[edge.source].marks.extend(needed.drain(..));
            }
        }
        Ok(has_changed)
    }
}
