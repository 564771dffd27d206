//! Which levels accept the same words.
//!
//! That is hard in general, but cheap once a complement is at hand. Start with groups that every
//! letter maps into groups. If two levels of a group differ on a word, then after a long enough prefix
//! one holds a member that accepts the rest within its block, while a tail on the other accepts it
//! too. So it suffices to search the product of blocks and tails. Each accepting cycle there is a word
//! that splits a group, and when none is left the groups are exact.

use omega_automaton::acceptance::MarkTable;
use omega_automaton::reduce::bisimilarity;
use omega_automaton::{Acceptance, Buchi, Edge, Graph, Labels, Marks, Product};
use omega_core::relation::Partition;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::{Tails, with_buchi_set};
use crate::kernel::Powerset;

/// The most words that split groups in one round: each is one bit of a level's colour.
const WORDS: usize = 16;

/// The pairs from which the first search for such words starts, and the least work that it gets.
const SAMPLE: usize = 256;
const SAMPLE_WORK: u64 = 1 << 20;

/// The levels, grouped by the words that they accept.
#[derive(Debug)]
pub(crate) struct Languages {
    classes: Partition,
    rejecting: FixedBitSet,
}

impl Languages {
    /// Groups the levels, given all `tails` of a complement, which it may reduce. If the exact test
    /// needs more than `work` steps, only the universal levels are grouped.
    pub fn new(
        powerset: &Powerset,
        subset_automaton: &Graph,
        tails: &mut Tails,
        work: u64,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let rejecting =
            subset_automaton.reaching(tails.places.iter().map(|place| place.at), budget)?;

        let mut unmarked = subset_automaton.clone();
        unmarked.remark(|_, _| Marks::NONE);
        let subsets = powerset.subsets().iter().enumerate();
        let extremes =
            subsets.map(|(level, subset)| (subset.is_empty(), rejecting.contains(level)));
        let groups = bisimilarity(&unmarked, &Partition::by_key(extremes)?, labels, budget)?;
        if groups.is_discrete() {
            return Ok(Self { classes: groups, rejecting });
        }
        // Where few levels share a group the product is small anyway.
        if 2 * groups.block_count() < unmarked.state_count() {
            tails.merge_bisimilar(labels, budget)?;
        }
        let exact =
            |budget: &Budget| Test { powerset }.refine(groups, &unmarked, tails, labels, budget);
        let classes = match budget.attempt(work, exact)? {
            Some(classes) => classes,
            None => Partition::by_key(
                (0..rejecting.len()).map(|level| rejecting.contains(level).then_some(level)),
            )?,
        };
        Ok(Self { classes, rejecting })
    }

    /// The work that the exact test deserves after `spent` steps on the construction. It can be
    /// quadratic, but often shrinks the result several times.
    pub fn allowance(spent: u64) -> u64 {
        (1 << 25) + spent / 4
    }

    /// The number of languages.
    pub fn count(&self) -> usize {
        self.classes.block_count()
    }

    /// The language of `level`, by its number.
    pub fn of(&self, level: StateId) -> StateId {
        self.classes.of(level)
    }

    pub fn is_universal(&self, level: StateId) -> bool {
        !self.rejecting.contains(level.index())
    }
}

struct Test<'a> {
    powerset: &'a Powerset,
}

impl Test<'_> {
    /// Splits `groups` of the levels of `unmarked` until they are exact.
    fn refine(
        &self,
        mut groups: Partition,
        unmarked: &Graph,
        tails: &Tails,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Partition, Stop> {
        let (input, members, subsets) =
            (self.powerset.input(), self.powerset.members(), self.powerset.subsets());
        let block = |state: StateId| members[state.index()].map(|member| member.block);
        let inside =
            |state| {
                input.graph.out(state).iter().filter(move |edge| {
                    block(state).is_some() && block(edge.target) == block(state)
                })
            };
        let blocks = Graph {
            initial: Vec::new(),
            edges: input.graph.states().map(|state| inside(state).copied()).collect(),
        };
        // While groups are coarse the product is large, and a sample of it finds words to split them.
        // Where even that is too large, the cycles of the blocks and of the tails may do so.
        let mut own_cycles = [(&blocks, input.sets), (&tails.graph, 1)].into_iter();
        let sample_work =
            SAMPLE_WORK + 16 * (blocks.edge_count() + tails.graph.edge_count()) as u64;
        loop {
            let mut conflicts = |sample, budget: &Budget| {
                let (product, is_whole) =
                    self.conflicts(&blocks, tails, &groups, sample, labels, budget)?;
                Ok((accepting_cycles(product, budget)?, is_whole))
            };
            let (mut words, is_whole) =
                match budget.attempt(sample_work, |b| conflicts(SAMPLE, b))? {
                    Some(sampled) => sampled,
                    None if let Some((graph, sets)) = own_cycles.next() => {
                        (accepting_cycles(Buchi { graph: graph.clone(), sets }, budget)?, false)
                    }
                    None => Default::default(),
                };
            if words.initial.is_empty() && !is_whole {
                words = conflicts(usize::MAX, budget)?.0;
            }
            if words.initial.is_empty() {
                return Ok(groups);
            }
            let colours = self.accepted_by_state(&words, labels, budget)?;
            let colour = |level: StateId| {
                subsets[level.index()].iter().fold(0, |bits, state| bits | colours[state.index()])
            };
            let coloured = Partition::by_key(
                unmarked.states().map(|level| (groups.of(level), colour(level))),
            )?;
            groups = bisimilarity(unmarked, &coloured, labels, budget)?;
        }
    }

    /// The words that a tail accepts, and so does a member of another level in its group, from
    /// about `sample` such pairs. Tells whether those are all.
    fn conflicts(
        &self,
        blocks: &Graph,
        tails: &Tails,
        groups: &Partition,
        sample: usize,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<(Buchi, bool), Stop> {
        let subset = |level: StateId| &self.powerset.subsets()[level.index()];
        let (mut held, mut states) = (Rows::default(), Vec::new());
        for group in groups.blocks().iter() {
            let all = group.iter().flat_map(|&level| subset(level));
            states.extend(all.filter(|&&state| group.len() > 1 && !blocks.out(state).is_empty()));
            budget.spend(4 + 8 * states.len())?;
            states.sort_unstable();
            states.dedup();
            held.push_row(states.drain(..));
        }
        let level = |tail: StateId| tails.places[tail.index()].at;
        let held = |tail| -> &[StateId] { &held[groups.of(level(tail)).index()] };
        // A tail shares no word with the states of its own level.
        let is_foreign = |state, tail| subset(level(tail)).binary_search(&state).is_err();
        let count: usize = tails.graph.states().map(|tail| held(tail).len()).sum();
        let spacing = (count / sample) | 1;
        budget.spend(8 * count / spacing)?;
        let mut skip = 0;
        let starts = tails.graph.states().flat_map(|tail| {
            let chosen = held(tail).iter().skip(skip).step_by(spacing);
            skip = skip + chosen.len() * spacing - held(tail).len();
            chosen.map(move |&state| (state, tail)).filter(|&(state, tail)| is_foreign(state, tail))
        });
        let keep =
            |state, tail| is_foreign(state, tail) && held(tail).binary_search(&state).is_ok();
        Ok((self.product(blocks, &tails.graph, starts, keep, labels, budget)?, spacing == 1))
    }

    /// For each input state, a bit for each of `words` that it accepts.
    fn accepted_by_state(
        &self,
        words: &Graph,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Vec<u32>, Stop> {
        let input = &self.powerset.input().graph;
        let starts =
            input.states().flat_map(|state| words.initial.iter().map(move |&word| (state, word)));
        let accepted =
            self.product(input, words, starts, |_, _| true, labels, budget)?.live_states(budget)?;
        let count = words.initial.len();
        let bit = |state: StateId, word| {
            u32::from(accepted.contains(state.index() * count + word)) << word
        };
        Ok(input.states().map(|state| (0..count).map(|word| bit(state, word)).sum()).collect())
    }

    /// The product of a part of the input and a Büchi graph. The distinct pairs `starts` come first.
    fn product(
        &self,
        input: &Graph,
        other: &Graph,
        starts: impl IntoIterator<Item = (StateId, StateId)>,
        keep: impl Fn(StateId, StateId) -> bool,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Buchi, Stop> {
        let sets = self.powerset.input().sets + 1;
        if sets > Marks::INLINE {
            return Err(Stop::Work);
        }
        Ok(Buchi {
            graph: Product::within(input, other, starts, keep, with_buchi_set, labels, budget)?
                .graph,
            sets,
        })
    }
}

/// A graph of short accepting cycles from different components of `buchi`, each with an initial state.
fn accepting_cycles(mut buchi: Buchi, budget: &Budget) -> Result<Graph, Stop> {
    let sccs = buchi.graph.sccs(budget)?;
    let accepting = buchi.accepting_components(&sccs);
    let acceptance = Acceptance::generalized_buchi(buchi.sets);
    let mut words = Graph::default();
    let spacing = accepting.count_ones(..).div_ceil(WORDS).max(1);
    for component in
        sccs.ids().filter(|component| accepting.contains(component.index())).step_by(spacing)
    {
        buchi.graph.initial = vec![sccs.members(component)[0]];
        let inside =
            buchi.graph.reachable_where(|_, edge| sccs.of(edge.target) == component, budget)?.0;
        let Some(run) = inside.accepting_run(&acceptance, &MarkTable::default(), budget)? else {
            continue;
        };
        let first = words.state_count();
        words.initial.push(StateId::new(first)?);
        for (at, step) in run.cycle.iter().enumerate() {
            let target = StateId::new(first + (at + 1) % run.cycle.len())?;
            words.edges.push_row([Edge {
                target,
                marks: Marks::ACCEPTING,
                label: step.edge.label,
            }]);
        }
    }
    Ok(words)
}
