//! Constructions, and the exploration of their macrostates.

use omega_automaton::{Edge, Graph, Marks};
use omega_core::batch::BATCH;
use omega_core::{Budget, Id, StateId, Stop};

use super::macrostates::Macrostates;
use super::{Levels, Member, Step};

/// The steps of a macrostate are fetched this many macrostates before its turn.
const LEAD: usize = 3;

/// A small number in a macrostate, such as a rank. Its meaning is the construction's.
pub(crate) type Tag = u32;

/// What a construction says about a transition. An explored [`Graph`] holds it in place of marks.
pub(crate) trait Colour: Copy {
    fn into_marks(self) -> Marks;
    fn from_marks(marks: Marks) -> Self;
}

/// Takes the tags and the colour of each successor.
pub(crate) trait Emit<C>: FnMut(&[Tag], C) -> Result<(), Stop> {}
impl<C, F: FnMut(&[Tag], C) -> Result<(), Stop>> Emit<C> for F {}

/// An automaton whose states are a level with a tag for each member, and then any further tags.
pub(crate) trait Construction {
    type Colour: Colour;

    /// Writes the tags to start with on a level with these members.
    fn start(&self, members: &[Member], tags: &mut Vec<Tag>);

    /// Emits the successors of `tags` along `step`.
    fn successors(
        &mut self,
        tags: &[Tag],
        step: &Step<'_>,
        emit: impl Emit<Self::Colour>,
    ) -> Result<(), Stop>;
}

/// A construction, and the macrostates that it has met.
#[derive(Debug)]
pub(crate) struct Explorer<C> {
    pub construction: C,
    pub macrostates: Macrostates,
    /// What [`explore`](Self::explore) has found. Its marks are [`Colour`]s, and its parallel edges
    /// are not merged.
    pub graph: Graph,
    tags: Vec<Tag>,
}

impl<C: Construction> Explorer<C> {
    pub fn new(construction: C) -> Self {
        Self {
            construction,
            macrostates: Macrostates::default(),
            graph: Graph::default(),
            tags: Vec::new(),
        }
    }

    /// Adds the construction's own start on each of `seeds` as an initial state.
    pub fn started(mut self, seeds: &[StateId], levels: &Levels) -> Result<Self, Stop> {
        let mut tags = Vec::new();
        for &level in seeds {
            tags.clear();
            self.construction.start(levels.members(level), &mut tags);
            self.add_initial(level, &tags)?;
        }
        Ok(self)
    }

    pub fn add_initial(&mut self, level: StateId, tags: &[Tag]) -> Result<(), Stop> {
        let known = self.macrostates.count();
        let state = self.macrostates.intern(level, tags)?;
        self.graph.initial.extend((state.index() == known).then_some(state));
        Ok(())
    }

    /// Appends to `out` the edges that leave `state` along `steps`, which must leave its level.
    #[inline]
    pub fn expand<'a>(
        &mut self,
        state: StateId,
        steps: impl Iterator<Item = Step<'a>>,
        out: &mut Vec<Edge>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let Self { construction, macrostates, tags, .. } = self;
        macrostates.unpack(state, tags);
        for step in steps {
            budget.spend(16 + step.arcs.len())?;
            construction.successors(tags, &step, |next: &[Tag], colour: C::Colour| {
                let target = macrostates.intern(step.target, next)?;
                out.push(Edge { target, marks: colour.into_marks(), label: step.label });
                budget.check_states(macrostates.count())?;
                budget.spend(32 + 2 * next.len())
            })?;
        }
        Ok(())
    }

    /// Goes on along the steps that `follow` passes, until all is explored, which it tells, or
    /// `budget` has spent `pause_at`. After an error the explorer is of no more use.
    pub fn explore(
        &mut self,
        levels: &Levels,
        follow: impl Fn(&Step<'_>) -> bool + Copy,
        pause_at: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let Self { construction, macrostates, graph, tags } = self;
        let mut ids = Vec::new();
        // The last edges get their targets a batch at a time.
        let mut flush = |macrostates: &mut Macrostates, graph: &mut Graph| {
            macrostates.flush(&mut ids)?;
            let edges = graph.edges.items_mut().iter_mut().rev();
            edges.zip(ids.drain(..).rev()).for_each(|(edge, id)| edge.target = id);
            budget.check_states(macrostates.count())
        };
        loop {
            let (next, is_due) = (graph.state_count(), budget.spent() >= pause_at);
            if is_due || next == macrostates.count() {
                flush(macrostates, graph)?;
                if is_due || next == macrostates.count() {
                    return Ok(next == macrostates.count());
                }
            }
            if next + LEAD < macrostates.count() {
                levels.fetch(macrostates.level(StateId::at(next + LEAD)));
            }
            macrostates.unpack(StateId::at(next), tags);
            for step in levels.steps(macrostates.level(StateId::at(next))).filter(follow) {
                budget.spend(16 + step.arcs.len())?;
                construction.successors(tags, &step, |next: &[Tag], colour: C::Colour| {
                    let (target, marks) = (StateId::default(), colour.into_marks());
                    graph.edges.push(Edge { target, marks, label: step.label });
                    if macrostates.enqueue(step.target, next)? == BATCH {
                        flush(macrostates, graph)?;
                    }
                    budget.spend(32 + 2 * next.len())
                })?;
            }
            graph.edges.close_row();
        }
    }
}
