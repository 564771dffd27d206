//! Where in the subset automaton a run can accept at all.
//!
//! The members of all levels, with the arcs between them, are the run DAGs of all words folded into
//! one graph. Its accepting components are finer blocks than the input's, and often of a cheaper
//! kind. A step with no arc inside such a block is *cold*: it cuts every run that might accept, so a
//! word that takes cold steps for ever is rejected. The other steps form strongly connected
//! *regions*, and only a word that ends within one region needs a construction.

use omega_automaton::{Buchi, Edge, Graph, Marks};
use omega_core::graph::{SccId, Sccs};
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::blocks::classify;
use super::levels::Arc;
use super::{Levels, Member, Step};

/// The subset automaton, and its regions.
#[derive(Debug)]
pub(crate) struct Regions {
    /// Deterministic and complete, with the cold steps marked.
    pub subset_automaton: Graph,
    /// The same levels, with the finer blocks. A cold step has no arc.
    pub levels: Levels,
    /// A level of each region.
    pub seeds: Vec<StateId>,
    /// The number of each general block among those of its region.
    parts: HashMap<SccId, usize>,
    part_count: usize,
}

impl Regions {
    /// Refines `levels`, all of whose steps are known.
    pub fn new(levels: &Levels, sets: usize, budget: &Budget) -> Result<Self, Stop> {
        StateId::new(levels.vertices().items().len())?;
        let folded = Buchi { graph: fold(levels, budget)?, sets };
        // The steps of a level have disjoint labels, and the arcs of a step are next to each other.
        let overlap =
            |edges: &[Edge]| Ok(edges.windows(2).any(|pair| pair[0].label == pair[1].label));
        let members = classify(&folded, overlap, budget)?;
        drop(folded);

        let levels = restrict(levels, &members, |_| true, |_, _| !0, budget)?;
        let edge = |step: Step<'_>| {
            let marks = if Self::is_inside(&step) { Marks::NONE } else { Marks::ACCEPTING };
            Edge { target: step.target, marks, label: step.label }
        };
        let edges =
            StateId::range(levels.count()).map(|level| levels.steps(level).map(edge)).collect();
        let subset_automaton =
            Graph { initial: StateId::range(levels.count()).take(1).collect(), edges };
        let regions = subset_automaton.sccs_where(|_, edge| edge.marks == Marks::NONE, budget)?;
        let regions = regions.ids().map(|region| regions.members(region));
        let (mut seeds, mut parts, mut part_count) = (Vec::new(), HashMap::default(), 1);
        for region in regions.filter(|region| !levels.members(region[0]).is_empty()) {
            seeds.push(region[0]);
            let before = parts.len();
            for member in region
                .iter()
                .flat_map(|&level| levels.members(level))
                .filter(|member| member.is_general())
            {
                let next = parts.len() - before;
                part_count = part_count.max(*parts.entry(member.block).or_insert(next) + 1);
            }
        }
        Ok(Self { subset_automaton, levels, seeds, parts, part_count })
    }

    /// The most general blocks that one region has, and at least one.
    pub fn part_count(&self) -> usize {
        self.part_count
    }

    /// The steps within the regions, with only the `part`-th general block of each. Part 0 also has
    /// the blocks that are not general.
    pub fn part(&self, part: usize, budget: &Budget) -> Result<Levels, Stop> {
        let is_in = |member: &Member| self.parts.get(&member.block).copied().unwrap_or(0) == part;
        let members: Vec<_> = self
            .levels
            .vertices()
            .items()
            .iter()
            .map(|&member| Some(member).filter(is_in))
            .collect();
        restrict(&self.levels, &members, Self::is_inside, |_, _| !0, budget)
    }

    /// The levels with the same accepting cycles and few marks. Only the arcs that go back in an
    /// order of the vertices keep theirs; unmarked arcs never do, but within their own cycles.
    pub fn with_few_marks(&self, sets: usize, budget: &Budget) -> Result<Levels, Stop> {
        let folded = fold(&self.levels, budget)?;
        // Ties follow the search for components. In all but huge ones it goes by depth, which gives a
        // ring one mark.
        let blocks = folded.sccs(budget)?;
        let mut position = vec![StateId::default(); folded.state_count()];
        for (at, vertex) in blocks.ids().flat_map(|id| blocks.members(id)).enumerate() {
            position[vertex.index()] = StateId::at(at);
        }
        let stages = (0..sets).map(|set| {
            let unmarked = folded.all_edges().filter(|(_, edge)| edge.marks.bits() >> set & 1 == 0);
            let reversed = unmarked.map(|(source, edge)| {
                (position[edge.target.index()].index(), position[source.index()])
            });
            let before = Rows::grouped(position.len(), reversed);
            Sccs::new(before.len(), |vertex| before[vertex.index()].iter().copied(), budget)
        });
        let stages = stages.collect::<Result<Vec<_>, _>>()?;
        let going_back = |from: usize, to: usize| {
            let goes_back = |stage: &Sccs| stage.of(position[to]) <= stage.of(position[from]);
            stages.iter().rfold(0, |bits, stage| bits << 1 | u32::from(goes_back(stage)))
        };
        let members: Vec<_> = self.levels.vertices().items().iter().copied().map(Some).collect();
        restrict(&self.levels, &members, Self::is_inside, going_back, budget)
    }

    /// Whether `step` lies within a region.
    pub fn is_inside(step: &Step<'_>) -> bool {
        !step.arcs.is_empty()
    }
}

/// The steps of `levels` that `keep` passes, with `members` as its vertices and only the arcs within
/// their blocks. `sets` gives the marks that an arc between two vertices may keep.
fn restrict(
    levels: &Levels,
    members: &[Option<Member>],
    keep: impl Fn(&Step<'_>) -> bool,
    sets: impl Fn(usize, usize) -> u32,
    budget: &Budget,
) -> Result<Levels, Stop> {
    let span = |level: StateId| levels.vertices().span(level.index());
    let mut restricted = Levels::default();
    let mut position = Vec::with_capacity(members.len());
    for members in StateId::range(levels.count()).map(|level| &members[span(level)]) {
        position.extend(members.iter().scan(0, |next, member| {
            Some(std::mem::replace(next, *next + u32::from(member.is_some())))
        }));
        restricted.push_level(members.iter().flatten().copied());
    }
    for level in StateId::range(levels.count()) {
        for step in levels.steps(level).filter(&keep) {
            budget.spend(4 + step.arcs.len())?;
            let (first_from, first_to) = (span(level).start, span(step.target).start);
            let arcs = step.arcs.iter().filter_map(|arc| {
                let (from, to) = (first_from + arc.from as usize, first_to + arc.to as usize);
                (members[from]?.block == members[to]?.block).then(|| Arc {
                    from: position[from],
                    to: position[to],
                    marks: arc.marks & sets(from, to),
                })
            });
            restricted.push_step(step.label, step.target, arcs);
        }
        restricted.close_steps(level);
    }
    Ok(restricted)
}

/// The folded run DAG: a state for each member of each level.
fn fold(levels: &Levels, budget: &Budget) -> Result<Graph, Stop> {
    let vertices = levels.vertices();
    let mut edges = Rows::default();
    let mut unread: Vec<Step<'_>> = Vec::new();
    for level in StateId::range(levels.count()) {
        unread.clear();
        unread.extend(levels.steps(level).filter(|step| !step.arcs.is_empty()));
        for from in (0..).take(levels.members(level).len()) {
            budget.spend(4 * unread.len())?;
            for step in &mut unread {
                // The arcs of a step are sorted by source.
                while let [arc, rest @ ..] = step.arcs
                    && arc.from == from
                {
                    let target =
                        StateId::at(vertices.span(step.target.index()).start + arc.to as usize);
                    edges.push(Edge {
                        target,
                        marks: Marks::from_bits(arc.marks),
                        label: step.label,
                    });
                    step.arcs = rest;
                }
            }
            edges.close_row();
        }
    }
    Ok(Graph { initial: Vec::new(), edges })
}
