//! The subset construction of the right side, driven by the edges of the left.
//!
//! A level is only ever stepped on the letters of a left edge that meets it, so the size of the
//! alphabet costs nothing.

use std::ops::Range;

use omega_automaton::label::DistinctLabels;
use omega_automaton::{Edge, Label, Labels};
use omega_core::antichain::Signature;
use omega_core::graph::SccId;
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, StateId, Stop};

use super::letters::{MinimalClasses, Overlap, overlap};
use super::problem::Problem;
use crate::kernel::{BlockKind, Member, Powerset, Pruning, Step, blocks_of};

/// The most overlaps of a left and a right label that are remembered.
const MAX_OVERLAPS: usize = 1 << 22;
/// Up to this many states, a signature is the set itself.
const EXACT_SIGNATURE: usize = 8 * size_of::<Signature>();

/// Levels of the right side, and the steps between them that were asked for. Level 0 is the initial one.
#[derive(Debug)]
pub(super) struct Steps {
    powerset: Powerset,
    /// For each right state, whether all its edges are marked.
    always_accepts: Vec<bool>,
    known: HashMap<(StateId, Label), Range<u32>>,
    left_labels: DistinctLabels,
    right_labels: DistinctLabels,
    /// Rows with an entry for each right label. Left labels share a row where there are too many.
    overlaps: Vec<(Label, Vec<Option<Overlap>>)>,
    classes: MinimalClasses,
    split: Vec<Label>,
}

impl Steps {
    /// Levels that simulation has pruned, with the arcs within accepting components.
    pub fn pruned(problem: &Problem, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let members = blocks_of(&problem.right, labels, budget)?;
        Self::new(problem, members, problem.pruning(budget)?, labels, budget)
    }

    /// Whole levels, in which every state is a member and every edge an arc.
    pub fn whole(problem: &Problem, labels: &Labels, budget: &Budget) -> Result<Self, Stop> {
        let (count, block) = (problem.right.state_count(), SccId::at(0));
        let resting = StateId::at(count).raw();
        let member = Member { block, kind: BlockKind::General, can_rest: true, resting };
        Self::new(problem, vec![Some(member); count], Pruning::none(count), labels, budget)
    }

    fn new(
        Problem { left, right, .. }: &Problem,
        members: Vec<Option<Member>>,
        pruning: Pruning,
        labels: &Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let always_accepts = |edges: &[Edge]| edges.iter().all(|edge| edge.marks.bits() != 0);
        let [left_labels, right_labels] =
            [left, right].map(|side| DistinctLabels::new(&side.graph, labels));
        let rows = left_labels.list().len().min(1 + MAX_OVERLAPS / (1 + right_labels.list().len()));
        Ok(Self {
            powerset: Powerset::stepwise(right.clone(), members, pruning, budget)?,
            always_accepts: right.graph.edges.iter().map(always_accepts).collect(),
            known: HashMap::default(),
            left_labels,
            right_labels,
            overlaps: vec![(Label::FALSE, Vec::new()); rows],
            classes: MinimalClasses::default(),
            split: Vec::new(),
        })
    }

    /// The right states of `level`, in ascending order.
    #[inline]
    pub fn subset(&self, level: StateId) -> &[StateId] {
        &self.powerset.subsets()[level.index()]
    }

    pub fn members(&self, level: StateId) -> &[Member] {
        self.powerset.levels().members(level)
    }

    /// The right states that are the members of `level`.
    pub fn member_states(&self, level: StateId) -> impl Iterator<Item = StateId> {
        let is_member = |state: &StateId| self.powerset.members()[state.index()].is_some();
        self.subset(level).iter().copied().filter(is_member)
    }

    /// Whether every edge that leaves `level` is marked.
    pub fn always_accepts(&self, level: StateId) -> bool {
        self.subset(level).iter().all(|state| self.always_accepts[state.index()])
    }

    #[inline]
    pub fn signature(&self, level: StateId) -> Signature {
        Signature::of_members(self.subset(level).iter().map(|state| state.index()))
    }

    /// Whether every state of `level` is in `other`, given that its signature is within the other's.
    #[inline]
    pub fn is_within(&self, level: StateId, other: StateId) -> bool {
        let mut others = self.subset(other).iter();
        self.powerset.input().state_count() <= EXACT_SIGNATURE
            || self
                .subset(level)
                .iter()
                .all(|state| others.find(|&other| other >= state) == Some(state))
    }

    /// The step with this number, which leaves `level`.
    #[inline]
    pub fn step(&self, level: StateId, step: u32) -> Step<'_> {
        self.powerset.levels().step(level, step as usize)
    }

    /// The numbers of the steps that leave `level` on the minimal classes of `label`, a left one.
    #[inline]
    pub fn on(
        &mut self,
        level: StateId,
        label: Label,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Range<u32>, Stop> {
        if let Some(known) = self.known.get(&(level, label)) {
            return Ok(known.clone());
        }
        let steps = self.compute(level, label, labels, budget)?;
        self.known.insert((level, label), steps.clone());
        Ok(steps)
    }

    fn compute(
        &mut self,
        level: StateId,
        label: Label,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Range<u32>, Stop> {
        let Self { powerset, right_labels, overlaps, classes, split, .. } = self;
        let row = self.left_labels.position(label) % overlaps.len();
        let (owner, row) = &mut overlaps[row];
        if std::mem::replace(owner, label) != label {
            row.clear();
            row.resize(right_labels.list().len(), None);
        }
        split.clear();
        split.push(label);
        let mut work = 32;
        for &state in &powerset.subsets()[level.index()] {
            for edge in powerset.input().graph.out(state) {
                let known = &mut row[right_labels.position(edge.label)];
                if known.is_none() {
                    *known = Some(labels.charging(budget, |it| overlap(label, edge.label, it))?);
                    work += 8;
                }
                split.extend((*known == Some(Overlap::Some)).then_some(edge.label));
                work += 3;
            }
        }
        budget.spend(work)?;
        let mut step = |letters, guards: &[Label]| {
            let reads = |edge: &Edge| match row[right_labels.position(edge.label)] {
                Some(Overlap::Some) => guards.binary_search(&edge.label).is_ok(),
                known => known == Some(Overlap::All),
            };
            budget.spend(work / 2)?;
            Ok::<_, Stop>(StateId::new(powerset.step_on(level, letters, reads, budget)?)?.raw())
        };
        if split.len() == 1 {
            return step(label, &[]).map(|only| only..only + 1);
        }
        split[1..].sort_unstable();
        // The label is none of the guards, since it overlaps itself whole.
        split.dedup();
        let (numbers, mut end) = (classes.of(split, labels, budget)?, 0);
        for class in numbers.clone() {
            let (letters, guards) = classes.class(class);
            end = step(letters, guards)? + 1;
        }
        Ok(end - numbers.len() as u32..end)
    }
}
