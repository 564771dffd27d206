//! The table of levels and steps that the constructions read.

use std::ops::Range;

use omega_automaton::Label;
use omega_core::batch::prefetch;
use omega_core::{Id, Rows, StateId};

use super::{Member, Tag};

/// An edge of the run DAG within a block, between positions among the members of two levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Arc {
    pub from: u32,
    pub to: u32,
    /// A bit for each acceptance set.
    pub marks: u32,
}

/// Levels, which are the states of the subset automaton, and the steps between them.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    members: Rows<Member>,
    /// For each level whose steps are known, where they are in `heads` and `arcs`.
    steps: Vec<Option<Range<usize>>>,
    heads: Vec<(Label, StateId)>,
    arcs: Rows<Arc>,
    closed_steps: usize,
}

/// From one level to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<'a> {
    pub label: Label,
    pub target: StateId,
    pub from: &'a [Member],
    pub to: &'a [Member],
    pub arcs: &'a [Arc],
}

impl Step<'_> {
    /// Gives each member of the next level the least of `entering` and of the values that `carry`
    /// computes for its arcs, from the position of the source and the marks.
    #[inline]
    pub fn flow(&self, entering: Tag, carry: impl Fn(usize, u32) -> Tag, out: &mut Vec<Tag>) {
        out.clear();
        out.resize(self.to.len(), entering);
        for arc in self.arcs {
            let least = &mut out[arc.to as usize];
            *least = carry(arc.from as usize, arc.marks).min(*least);
        }
    }
}

impl Levels {
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn members(&self, level: StateId) -> &[Member] {
        &self.members[level.index()]
    }

    /// The members of all levels, whose positions there number the vertices of the folded run DAG.
    pub fn vertices(&self) -> &Rows<Member> {
        &self.members
    }

    pub fn has_steps(&self, level: StateId) -> bool {
        self.steps[level.index()].is_some()
    }

    /// The steps that leave `level`. Their labels are disjoint.
    #[inline]
    pub fn steps(&self, level: StateId) -> impl Iterator<Item = Step<'_>> + Clone {
        let steps = self.steps[level.index()].clone().unwrap_or_default();
        steps.map(move |step| self.step(level, step))
    }

    /// Starts to bring the first steps that leave `level` into the cache.
    #[inline]
    pub fn fetch(&self, level: StateId) {
        let Some(steps) = self.steps[level.index()].clone().filter(|all| !all.is_empty()) else {
            return;
        };
        let arcs = self.arcs.span(steps.start).start..self.arcs.span(steps.end - 1).end;
        arcs.step_by(64 / size_of::<Arc>()).take(16).for_each(|at| prefetch(self.arcs.items(), at));
        self.members.fetch(level.index());
        self.heads[steps].iter().take(4).for_each(|(_, to)| _ = self.members.fetch(to.index()));
    }

    /// The step with this number, which leaves `level`.
    #[inline]
    pub fn step(&self, level: StateId, step: usize) -> Step<'_> {
        let (label, target) = self.heads[step];
        let (from, to) = (self.members(level), self.members(target));
        Step { label, target, from, to, arcs: &self.arcs[step] }
    }

    pub fn push_level(&mut self, members: impl IntoIterator<Item = Member>) {
        self.members.push_row(members);
        self.steps.push(None);
    }

    pub fn push_step(
        &mut self,
        label: Label,
        target: StateId,
        arcs: impl IntoIterator<Item = Arc>,
    ) {
        self.heads.push((label, target));
        self.arcs.push_row(arcs);
    }

    /// Adds a step that no level lists, and gives its number.
    pub fn push_loose_step(
        &mut self,
        label: Label,
        target: StateId,
        arcs: impl IntoIterator<Item = Arc>,
    ) -> usize {
        self.push_step(label, target, arcs);
        self.closed_steps = self.heads.len();
        self.closed_steps - 1
    }

    /// Makes the steps pushed since the last call those of `level`.
    pub fn close_steps(&mut self, level: StateId) {
        self.steps[level.index()] = Some(self.closed_steps..self.heads.len());
        self.closed_steps = self.heads.len();
    }
}
