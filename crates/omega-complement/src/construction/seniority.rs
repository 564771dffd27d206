//! A deterministic automaton with an Emerson-Lei condition, for levels with no general block.
//!
//! Source: Li, Turrini, Feng, Vardi and Zhang, "Divide-and-conquer determinization of Büchi automata
//! based on SCC decomposition", CAV 2022. The runs of a deterministic block stand in the order of
//! their arrival, and a run that stays comes to keep its *post* in that order. Each post has copies of
//! the acceptance sets, so no macrostate counts through them. The weak blocks share one breakpoint.
//!
//! Tags: a deterministic member's place in its block; for a weak one, 0 if it is watched and else 1.

use omega_automaton::acceptance::{Atom, MarkTable, SetId, Term};
use omega_automaton::{Acceptance, Marks};
use omega_core::graph::SccId;
use omega_core::hash::HashMap;
use omega_core::{Id, Interner, Stop, define_id, set};

use crate::kernel::{BlockKind, Colour, Construction, Emit, Member, Step, Tag};

define_id!(PostId, "posts");

/// Holds the steps on which some watched run of a weak block goes on.
const WATCHED: usize = 0;

const ARRIVING: Tag = Tag::MAX;

impl Colour for Marks {
    fn into_marks(self) -> Marks {
        self
    }

    fn from_marks(marks: Marks) -> Self {
        marks
    }
}

#[derive(Debug, Default)]
pub(crate) struct Seniority {
    sets: usize,
    posts: Interner<PostId, (SccId, Tag)>,
    table: MarkTable,
    next: Vec<Tag>,
    /// For each next member, the marks of the arc from its most senior run.
    seen: Vec<u32>,
    order: Vec<(SccId, Tag, usize)>,
    marks: Vec<SetId>,
}

impl Seniority {
    pub fn new(sets: usize) -> Self {
        Self { sets, ..Self::default() }
    }

    /// The set of the steps on which `post` keeps its run. Its copies of the input's sets follow.
    fn kept(&self, post: PostId) -> usize {
        1 + post.index() * (1 + self.sets)
    }

    /// The condition for the steps taken so far, and the table of their marks.
    pub fn condition(&self) -> (Acceptance, &MarkTable) {
        let at_last_always = |set| Term::Fin(Atom { set, negated: true });
        let mut terms = vec![at_last_always(SetId::at(WATCHED))];
        for kept in PostId::range(self.posts.len()).map(|post| self.kept(post)) {
            terms.push(at_last_always(SetId::at(kept)));
            let copies = (kept + 1..=kept + self.sets).map(SetId::at);
            terms.extend(copies.flat_map(|set| [Term::Inf(set.into()), Term::And]));
            terms.push(Term::Or);
        }
        let count = self.kept(PostId::at(self.posts.len()));
        (Acceptance::from_postfix(count, terms).expect("a disjunction"), &self.table)
    }
}

impl Construction for Seniority {
    type Colour = Marks;

    fn start(&self, members: &[Member], tags: &mut Vec<Tag>) {
        let mut counts = HashMap::<SccId, Tag>::default();
        tags.extend(members.iter().map(|member| {
            let count = counts.entry(member.block).or_default();
            std::mem::replace(count, *count + Tag::from(member.kind != BlockKind::Weak))
        }));
    }

    fn successors(
        &mut self,
        tags: &[Tag],
        step: &Step<'_>,
        mut emit: impl Emit<Marks>,
    ) -> Result<(), Stop> {
        step.flow(ARRIVING, |from, _| tags[from], &mut self.next);
        self.seen.clear();
        self.seen.resize(step.to.len(), 0);
        for arc in
            step.arcs.iter().filter(|arc| tags[arc.from as usize] == self.next[arc.to as usize])
        {
            self.seen[arc.to as usize] |= arc.marks;
        }
        let is_weak = |at: usize| step.to[at].kind == BlockKind::Weak;
        let goes_on = (0..step.to.len()).any(|at| is_weak(at) && self.next[at] == 0);
        self.marks.extend(goes_on.then_some(SetId::at(WATCHED)));
        self.order.clear();
        for (at, tag) in self.next.iter_mut().enumerate() {
            if is_weak(at) {
                *tag = Tag::from(goes_on && *tag != 0);
            } else {
                self.order.push((step.to[at].block, *tag, at));
            }
        }
        self.order.sort_unstable();
        for runs in self.order.chunk_by(|a, b| a.0 == b.0) {
            for (&(block, old, at), new) in runs.iter().zip(0..) {
                self.next[at] = new;
                if old == new {
                    let post = self.posts.intern((block, new))?;
                    let kept = self.kept(post);
                    SetId::new(kept + self.sets)?;
                    let copies = set::ones(self.seen[at].into()).map(|set| kept + 1 + set);
                    self.marks.extend(copies.chain([kept]).map(SetId::at));
                }
            }
        }
        emit(&self.next, self.table.marks(self.marks.drain(..))?)
    }
}
