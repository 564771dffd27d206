//! Inclusion by a family of right quasi-orders.
//!
//! Source: Doveri, Ganty and Mazzocchi, "FORQ-based language inclusion formal testing", CAV 2022.
//!
//! A counterexample can be written u·v^ω, where v leads the left side around an *anchor*, starting
//! with an accepting edge, and keeps the right states of u among themselves. Take a stem with a
//! maximal set W above those. The *context* of a period tells which right states it reaches from
//! each state of W, and whether past a mark. A minimal stem and a period with a minimal context then
//! make a counterexample too, and there are finitely many of each.
//!
//! Two things differ from the paper. Membership is read off the context, for all minimal stems at
//! once. And the accepting edges of an anchor that is done are left out of later periods, since any
//! cycle through them has been tried.

use omega_automaton::{Edge, Label, Labels};
use omega_core::antichain::{Antichain, Signature};
use omega_core::graph::{Sccs, retrace};
use omega_core::set::{self, FixedBitSet};
use omega_core::{Budget, Id, Rows, StateId, Stop, define_id};

use super::cycles::NodeId;
use super::problem::Problem;
use super::product::Frontier;
use super::stems::{Keep, Stems};
use super::steps::Steps;
use super::{Status, Word};

define_id!(PeriodId, "periods");

#[derive(Debug)]
pub(super) struct Forq {
    steps: Steps,
    least: Stems,
    greatest: Stems,
    /// The left states below this one have been anchors, or cannot be.
    next_anchor: usize,
    /// The components of the left side, without the accepting edges of the anchors that are done.
    components: Option<Sccs>,
    /// The maximal stems of the anchor at hand that are still to be tried.
    pending: Vec<NodeId>,
    periods: Option<Periods>,
    period_count: usize,
}

impl Forq {
    pub fn new(problem: &Problem, labels: &Labels, budget: &Budget) -> Result<Self, Stop> {
        let steps = Steps::whole(problem, labels, budget)?;
        let least = Stems::new(Keep::Least, problem, &steps, budget)?;
        let greatest = Stems::new(Keep::Greatest, problem, &steps, budget)?;
        let (next_anchor, components, pending, periods, period_count) = Default::default();
        Ok(Self { steps, least, greatest, next_anchor, components, pending, periods, period_count })
    }

    /// The stems and periods that it has met.
    pub fn size(&self) -> usize {
        let periods = self.period_count + self.periods.as_ref().map_or(0, |own| own.periods.len());
        self.least.size() + self.greatest.size() + periods
    }

    /// Goes on until `budget` has spent `pause_at`.
    pub fn advance(
        &mut self,
        pause_at: u64,
        problem: &Problem,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Status, Stop> {
        for stems in [&mut self.least, &mut self.greatest] {
            if let Some(status) =
                stems.advance(pause_at, problem, &mut self.steps, labels, budget)?
            {
                return Ok(status);
            }
            if stems.size() == 0 {
                return Ok(Status::Included);
            }
        }
        while budget.spent() < pause_at {
            if let (Some(periods), Some(components)) = (&mut self.periods, &self.components) {
                let Some(period) = periods.next_to_expand() else {
                    self.period_count += periods.periods.len();
                    self.periods = None;
                    continue;
                };
                let (state, anchor) = (periods.periods[period.index()].state, periods.anchor);
                for edge in problem.left.graph.out(state) {
                    // Only the empty period has the id 0.
                    let fits = if period.index() == 0 {
                        is_marked(edge)
                    } else {
                        is_open(state, edge, anchor)
                    };
                    if fits
                        && components.together(anchor, edge.target)
                        && let Some((stem, cycle)) =
                            periods.extend(period, edge, &mut self.steps, labels, budget)?
                    {
                        return Ok(Status::Refuted(Word {
                            stem: self.least.letters_to(stem),
                            cycle,
                        }));
                    }
                }
            } else if let Some(stem) = self.pending.pop() {
                self.periods = Periods::new(stem, self, problem, budget)?;
            } else if !self.take_anchor(problem, budget)? {
                return Ok(Status::Included);
            }
        }
        Ok(Status::Paused)
    }

    /// Moves on to the next anchor, and tells whether there is one.
    fn take_anchor(&mut self, problem: &Problem, budget: &Budget) -> Result<bool, Stop> {
        let (graph, first) = (&problem.left.graph, self.next_anchor);
        let open = |source, edge: &Edge| !is_marked(edge) || StateId::index(source) >= first;
        let components = graph.sccs_where(open, budget)?;
        let is_anchor = |&state: &StateId| {
            let on_cycle = |edge| is_marked(edge) && components.together(state, edge.target);
            graph.out(state).iter().any(on_cycle) && self.least.extremes(state).next().is_some()
        };
        let Some(anchor) = graph.states().skip(first).find(is_anchor) else { return Ok(false) };
        self.pending.extend(self.greatest.extremes(anchor));
        (self.next_anchor, self.components) = (anchor.index() + 1, Some(components));
        Ok(true)
    }
}

fn is_marked(edge: &Edge) -> bool {
    edge.marks.bits() != 0
}

/// Whether a period of `anchor` may take `edge`.
fn is_open(source: StateId, edge: &Edge, anchor: StateId) -> bool {
    !is_marked(edge) || source >= anchor
}

/// A path of the left side from the anchor.
#[derive(Clone, Copy, Debug)]
struct Period {
    state: StateId,
    /// The right states that its word reaches from the maximal stem.
    level: StateId,
    parent: Option<(PeriodId, Label)>,
    is_subsumed: bool,
}

/// The periods of one anchor and one maximal stem, breadth first.
#[derive(Debug)]
struct Periods {
    anchor: StateId,
    /// The level of the maximal stem, whose states are the *sources*.
    sources: StateId,
    /// The minimal stems within it, each with its states as positions among the sources.
    stems: Vec<(NodeId, FixedBitSet)>,
    /// The words that a set of sources takes.
    width: usize,
    periods: Vec<Period>,
    /// For each period and each state of its level: the sources that reach the state, and those
    /// that do so past a mark.
    contexts: Rows<u64>,
    antichains: Vec<Antichain<PeriodId>>,
    expanded: usize,
    context: Vec<u64>,
}

impl Periods {
    /// Starts with the empty period, unless no minimal stem lies within `stem`.
    fn new(
        stem: NodeId,
        forq: &Forq,
        problem: &Problem,
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let Forq { steps, least, greatest, .. } = forq;
        let (anchor, level) = (greatest.node(stem).state, greatest.node(stem).level);
        let sources = steps.subset(level);
        let mut stems = Vec::new();
        for stem in least.extremes(anchor) {
            budget.spend(8 + sources.len())?;
            let states = steps.subset(least.node(stem).level).iter();
            let positions = states.map(|state| sources.binary_search(state).ok());
            stems.extend(positions.collect::<Option<FixedBitSet>>().map(|own| (stem, own)));
        }
        if stems.is_empty() {
            return Ok(None);
        }
        stems.sort_unstable_by_key(|&(stem, _)| stem);
        let width = set::words_for(sources.len());
        budget.spend(problem.left.state_count() + 2 * width * sources.len())?;
        budget.reserve(32 * width * sources.len())?;
        let mut context = vec![0; 2 * width * sources.len()];
        (0..sources.len()).for_each(|at| set::insert(&mut context[2 * width * at..], at));
        Ok(Some(Self {
            anchor,
            sources: level,
            stems,
            width,
            periods: vec![Period { state: anchor, level, parent: None, is_subsumed: false }],
            contexts: [context.iter().copied()].into_iter().collect(),
            antichains: vec![Antichain::default(); problem.left.state_count()],
            expanded: 0,
            context,
        }))
    }

    fn next_to_expand(&mut self) -> Option<PeriodId> {
        let next = (self.expanded..self.periods.len()).find(|&at| !self.periods[at].is_subsumed)?;
        self.expanded = next + 1;
        Some(PeriodId::at(next))
    }

    /// Adds the periods that follow `period` along `edge`. Gives a stem and a cycle that refute.
    fn extend(
        &mut self,
        period: PeriodId,
        edge: &Edge,
        steps: &mut Steps,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Option<(NodeId, Vec<Label>)>, Stop> {
        let (from, width) = (self.periods[period.index()].level, self.width);
        for step in steps.on(from, edge.label, labels, budget)? {
            let step = steps.step(from, step);
            budget.spend(32 + 2 * width * (step.arcs.len() + step.to.len()))?;
            let (old, new) = (&self.contexts[period.index()], &mut self.context);
            new.clear();
            new.resize(2 * width * step.to.len(), 0);
            for arc in step.arcs {
                let old = &old[2 * width * arc.from as usize..][..2 * width];
                let new = &mut new[2 * width * arc.to as usize..][..2 * width];
                let past_mark = if arc.marks == 0 { width } else { 0 };
                for word in 0..width {
                    new[word] |= old[word];
                    new[width + word] |= old[past_mark + word];
                }
            }
            let parent = Some((period, step.label));
            let next =
                Period { state: edge.target, level: step.target, parent, is_subsumed: false };
            if self.insert(next, steps, budget)?
                && next.state == self.anchor
                && let Some(stem) = self.rejecting_stem(next.level, steps, budget)?
            {
                return Ok(Some((stem, retrace(parent, |at| self.periods[at.index()].parent))));
            }
        }
        Ok(None)
    }

    /// Adds `period` with the context at hand unless another subsumes it, and tells whether it did.
    fn insert(&mut self, period: Period, steps: &Steps, budget: &Budget) -> Result<bool, Stop> {
        let Self { periods, contexts, context, antichains, .. } = self;
        let stride = 2 * self.width;
        let columns =
            |level, context| steps.subset(level).iter().zip(<[u64]>::chunks(context, stride));
        let is_within = |(level, context), (other_level, other_context)| {
            let mut others = columns(other_level, other_context);
            columns(level, context).all(|(state, column)| {
                others
                    .find(|&(other, _)| other >= state)
                    .is_some_and(|(other, wider)| other == state && set::is_subset(column, wider))
            })
        };
        let own = (period.level, &context[..]);
        let known = |id: &PeriodId| (periods[id.index()].level, &contexts[id.index()]);
        let words = columns(own.0, own.1).flat_map(|(state, column)| {
            // An odd stride spreads the columns over all words of the signature.
            (state.index() * (stride + 1)..).zip(column.iter().copied())
        });
        let signature = Signature::of_indexed_words(words);
        // Dense contexts fill their signatures, and then the exact tests are most of the work.
        let tests = std::cell::Cell::new(0);
        let is_within = |one, other| {
            tests.set(tests.get() + 1);
            is_within(one, other)
        };
        let antichain = &mut antichains[period.state.index()];
        let is_new =
            antichain.find_below(signature, |id| is_within(known(id), own), budget)?.is_none();
        if is_new {
            let mut evicted = Vec::new();
            let above = |id: &PeriodId| is_within(own, known(id));
            antichain.remove_above(signature, above, |id| evicted.push(id), budget)?;
            antichain.push(signature, PeriodId::new(periods.len())?);
            evicted.iter().for_each(|id| periods[id.index()].is_subsumed = true);
            periods.push(period);
            contexts.push_row(context.iter().copied());
            budget.check_states(periods.len())?;
        }
        budget.spend(6 * tests.get())?;
        Ok(is_new)
    }

    /// A minimal stem after which the right side rejects the context at hand, repeated for ever: its
    /// states reach only sources, and no cycle with a mark.
    fn rejecting_stem(
        &self,
        level: StateId,
        steps: &Steps,
        budget: &Budget,
    ) -> Result<Option<NodeId>, Stop> {
        let (sources, width) = (steps.subset(self.sources), self.width);
        let (nobody, mut doomed) = (vec![0; 2 * width], vec![0; width]);
        let mut columns = vec![&nobody[..]; sources.len()];
        for (state, column) in steps.subset(level).iter().zip(self.context.chunks(2 * width)) {
            match sources.binary_search(state) {
                Ok(at) => columns[at] = column,
                Err(_) => set::include(&mut doomed, column),
            }
        }
        // The columns are the edges backwards, so a component comes after all that reach it.
        let before = |at: StateId| set::members(&columns[at.index()][..width]).map(StateId::at);
        let sccs = Sccs::new(sources.len(), before, budget)?;
        for members in sccs.ids().rev().map(|component| sccs.members(component)) {
            let is_doomed = |&at: &StateId| {
                let mut past_mark = set::members(&columns[at.index()][width..]);
                set::contains(&doomed, at.index())
                    || past_mark.any(|from| sccs.together(StateId::at(from), at))
            };
            if members.iter().any(is_doomed) {
                members.iter().for_each(|at| set::include(&mut doomed, columns[at.index()]));
            }
        }
        budget.spend(64 + 4 * self.stems.len())?;
        let is_spared = |states: &FixedBitSet| !states.ones().any(|at| set::contains(&doomed, at));
        Ok(self.stems.iter().find(|(_, states)| is_spared(states)).map(|&(stem, _)| stem))
    }
}
