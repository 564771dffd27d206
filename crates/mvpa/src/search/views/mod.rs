//! The configurations at the switches, breadth first.
//!
//! A view is a global with a set of contents for each stack. It stands for all their combinations,
//! and each of them is reachable. Level t holds the views after context t. An earlier level can do
//! all that a later one can, so the first visit of a view is the only one, and a witness uses the
//! least bound. A view is also dropped if a known one covers it.
//!
//! Contexts are memoised on the one set that they see. Only their exits are kept: a witness runs
//! its contexts again. A stack that has no turn left is forgotten, and the last level is one context
//! for all views, since no other stack matters there.

mod covering;

use std::ops::Range;

use omega_core::antichain::Antichain;
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, SliceInterner, Stop, define_id};

use super::contents::{Contents, Node, Store};
use super::context::{Content, Context};
use super::controls::{Controls, lane};
use super::minimize::{Minimizer, Target};
use super::{Global, Local, Machine, Point, Witness};
use crate::{Bound, Position, StackId};

define_id!(ViewId, "views");
define_id!(KeyId, "views");

#[derive(Clone, Copy)]
struct View {
    global: Global,
    /// `None` for an initial view.
    origin: Option<Origin>,
    is_alive: bool,
}

#[derive(Clone, Copy)]
struct Origin {
    parent: ViewId,
    stack: StackId,
    /// The global at the end of the context, before anything was forgotten.
    exit: Global,
}

/// The comparisons that a new view pays for, and those that a cover earns. Where views seldom cover
/// each other, the search soon stops looking.
const CREDIT: (usize, usize) = (2, 256);
/// The work that minimising may take, for each fact and edge of a context and on top of that.
const MINIMIZING: (u64, u64) = (400, 20_000);

pub(crate) struct Search<'m, M> {
    controls: Controls<'m, M>,
    budget: &'m Budget,
    stacks: usize,
    bound: Bound,
    /// A bound on rounds that holds besides one on switches, and where each view stands in it.
    rounds: Option<(Bound, Vec<Position>)>,
    wants_steps: bool,
    store: Store,
    context: Context,
    minimizer: Minimizer,
    views: Vec<View>,
    /// The contents of each view, stack by stack.
    contents: Vec<Contents>,
    /// The first view of each level.
    levels: Vec<usize>,
    seen: SliceInterner<KeyId, u32>,
    /// The views that may cover each other.
    classes: SliceInterner<KeyId, u32>,
    covers: Vec<Antichain<ViewId>>,
    /// The comparisons that may still be made.
    credit: usize,
    /// Where `exits` has those of a context, with or without their contents.
    memo: HashMap<(StackId, Global, Contents, bool), usize>,
    exits: Rows<(Global, Contents)>,
    key: Vec<u32>,
    facts: Vec<(Global, Local, Node)>,
}

impl<'m, M: Machine> Search<'m, M> {
    pub fn new(machine: &'m mut M, bound: Bound, budget: &'m Budget) -> Result<Self, Stop> {
        Ok(Self {
            stacks: machine.stacks(),
            controls: Controls::new(machine),
            budget,
            bound,
            rounds: None,
            wants_steps: true,
            store: Store::new()?,
            context: Context::default(),
            minimizer: Minimizer::default(),
            views: Vec::new(),
            contents: Vec::new(),
            levels: Vec::new(),
            seen: SliceInterner::default(),
            classes: SliceInterner::default(),
            covers: Vec::new(),
            credit: 64 * CREDIT.1,
            memo: HashMap::default(),
            exits: Rows::default(),
            key: Vec::new(),
            facts: Vec::new(),
        })
    }

    /// Keeps a search under [`Bound::Switches`] within these rounds too.
    pub fn within_rounds(self, rounds: u32) -> Self {
        Self { rounds: Some((Bound::Rounds(rounds), Vec::new())), ..self }
    }

    /// Whether a goal is reachable.
    pub fn reaches_goal(self) -> Result<bool, Stop> {
        Ok(Self { wants_steps: false, ..self }.run()?.is_some())
    }

    /// A run to a goal, with as few rounds or switches as can be.
    pub fn run(mut self) -> Result<Option<Witness>, Stop> {
        let witness = self.find()?;
        let (levels, views, contexts) = (self.levels.len(), self.views.len(), self.memo.len());
        self.budget.log(format_args!(
            "searched {levels} levels: {views} views, {contexts} contexts, {} states",
            self.controls.len()
        ));
        Ok(witness)
    }

    fn find(&mut self) -> Result<Option<Witness>, Stop> {
        let mut contents = Vec::new();
        for stack in StackId::range(self.stacks) {
            let mut locals = self.controls.machine.initial_locals(stack, self.budget)?;
            locals.sort_unstable();
            let members: Vec<_> = locals.iter().map(|&local| (local, Node::BOTTOM)).collect();
            contents.push(self.store.set(&members)?);
        }
        for global in self.controls.machine.initial_globals(self.budget)? {
            if self.controls.machine.is_goal(global) {
                return Ok(Some(Witness { steps: Some(Vec::new()) }));
            }
            self.add(
                View { global, origin: None, is_alive: true },
                &contents,
                Position::default(),
            )?;
        }
        let (last, stacks) = (self.bound.contexts(self.stacks), self.stacks as u64);
        for level in 0..last {
            // In rounds, a view waits for the turn of each other stack.
            let first = match self.bound {
                Bound::Rounds(_) if level < stacks => 0,
                Bound::Rounds(_) => self.levels[(level + 1 - stacks) as usize],
                Bound::Switches(_) => self.levels.last().copied().unwrap_or(0),
            };
            let parents = first..self.views.len();
            if parents.is_empty() {
                break;
            }
            self.levels.push(parents.end);
            let witness = match level + 1 < last {
                true => self.expand(level, parents)?,
                false => self.finish(level, parents)?,
            };
            if witness.is_some() {
                return Ok(witness);
            }
        }
        Ok(None)
    }

    fn contents_of(&self, view: ViewId) -> &[Contents] {
        &self.contents[view.index() * self.stacks..][..self.stacks]
    }

    /// Whether the order of the stacks plays no part.
    fn is_symmetric(&self) -> bool {
        M::SYMMETRIC && matches!(self.bound, Bound::Switches(_)) && self.rounds.is_none()
    }

    /// The stacks that may have the context `level`.
    fn turns(&self, level: u64) -> Vec<StackId> {
        StackId::range(self.stacks)
            .filter(|&it| self.bound.offers(level, it, self.stacks))
            .collect()
    }

    /// The position in the extra bound after `stack` runs from `view`, if it may and need.
    fn turn(&self, view: ViewId, stack: StackId) -> Option<Position> {
        let (View { origin, is_alive, .. }, contents) =
            (self.views[view.index()], self.contents_of(view));
        // A stack has a twin's future, and the one that just ran has had its say.
        let has_twin =
            self.is_symmetric() && contents[..stack.index()].contains(&contents[stack.index()]);
        if !is_alive || has_twin || origin.is_some_and(|origin| origin.stack == stack) {
            return None;
        }
        let extra = self.rounds.as_ref();
        extra
            .map_or(Some(Position::default()), |(bound, at)| bound.advance(at[view.index()], stack))
    }

    /// The stacks that cannot move again after `stack` had the context `level`.
    fn retiring(&self, level: u64, stack: StackId) -> Range<usize> {
        let left = self.bound.contexts(self.stacks) - 1 - level;
        match self.bound {
            Bound::Rounds(_) if left < self.stacks as u64 => 0..stack.index() + 1,
            Bound::Switches(_) if left == 1 => stack.index()..stack.index() + 1,
            _ => 0..0,
        }
    }

    fn expand(&mut self, level: u64, parents: Range<usize>) -> Result<Option<Witness>, Stop> {
        let (turns, mut contents) = (self.turns(level), Vec::new());
        for parent in parents.map(ViewId::at) {
            self.budget.spend(turns.len() * (1 + self.stacks / 8))?;
            for &stack in &turns {
                let Some(position) = self.turn(parent, stack) else { continue };
                let retiring = self.retiring(level, stack);
                contents.clear();
                contents.extend(self.contents_of(parent));
                let entry = self.views[parent.index()].global;
                let key = (lane::<M>(stack), entry, contents[stack.index()], retiring.is_empty());
                let row = *self.memo.entry(key).or_insert(self.exits.len());
                if row == self.exits.len() {
                    if let Some(goal) = self.run_context(parent, stack)? {
                        return self.witness(goal, |_| (parent, stack), stack).map(Some);
                    }
                    self.keep_exits(retiring.is_empty())?;
                }
                contents[retiring.clone()].fill(Contents::RETIRED);
                for index in self.exits.span(row) {
                    let exit;
                    (exit, contents[stack.index()]) = self.exits.items()[index];
                    let global = self.forget(exit, retiring.clone())?;
                    let origin = Some(Origin { parent, stack, exit });
                    self.add(View { global, origin, is_alive: true }, &contents, position)?;
                }
            }
        }
        Ok(None)
    }

    /// Runs the last context from all `parents` at once.
    fn finish(&mut self, level: u64, parents: Range<usize>) -> Result<Option<Witness>, Stop> {
        let turns = self.turns(level);
        for same_lane in turns.chunk_by(|&one, &other| lane::<M>(one) == lane::<M>(other)) {
            let (mut starts, mut started) = (Vec::new(), HashMap::default());
            self.context.clear();
            for parent in parents.clone().map(ViewId::at) {
                self.budget.spend(same_lane.len() * (4 + self.stacks / 8))?;
                for &stack in same_lane {
                    let entry = (
                        self.views[parent.index()].global,
                        self.contents_of(parent)[stack.index()],
                    );
                    if self.turn(parent, stack).is_some() && started.insert(entry, ()).is_none() {
                        let global = self
                            .forget(entry.0, (0..self.stacks).filter(|&it| it != stack.index()))?;
                        self.start(global, entry.1, stack, ViewId::new(starts.len())?.raw())?;
                        starts.push((parent, stack));
                    }
                }
            }
            if let Some(goal) =
                self.context.saturate(&mut self.controls, &self.store, self.budget)?
            {
                return self.witness(goal, |tag| starts[tag as usize], same_lane[0]).map(Some);
            }
        }
        Ok(None)
    }

    fn forget(
        &mut self,
        global: Global,
        stacks: impl Iterator<Item = usize>,
    ) -> Result<Global, Stop> {
        let machine = &mut self.controls.machine;
        stacks
            .map(StackId::at)
            .try_fold(global, |global, it| machine.forget(it, global, self.budget))
    }

    fn start(
        &mut self,
        global: Global,
        from: Contents,
        stack: StackId,
        tag: u32,
    ) -> Result<(), Stop> {
        for &(local, node) in self.store.members(from) {
            let control = self.controls.intern(stack, Point { global, local })?;
            self.context.start((node, control), tag, &self.controls, self.budget)?;
        }
        Ok(())
    }

    /// Saturates the context of `stack` from `view`, or stops at a goal.
    fn run_context(&mut self, view: ViewId, stack: StackId) -> Result<Option<Global>, Stop> {
        self.budget.spend(32)?;
        self.context.clear();
        self.start(
            self.views[view.index()].global,
            self.contents_of(view)[stack.index()],
            stack,
            0,
        )?;
        self.context.saturate(&mut self.controls, &self.store, self.budget)
    }

    /// Adds the row of the context that just ran to `exits`.
    fn keep_exits(&mut self, with_contents: bool) -> Result<(), Stop> {
        let Self { facts, context, minimizer, store, exits, budget, .. } = self;
        facts.clear();
        context.exits(&mut self.controls, facts, budget)?;
        let by_global = || facts.chunk_by(|one, other| one.0 == other.0);
        if !with_contents {
            exits.push_row(by_global().map(|same| (same[0].0, Contents::RETIRED)));
            return Ok(());
        }
        let by_local =
            |facts| <[(Global, Local, Node)]>::chunk_by(facts, |one, other| one.1 == other.1);
        minimizer.clear();
        let requests = by_global().flat_map(by_local);
        let requests =
            requests.map(|same| minimizer.request(same.iter().map(|fact| fact.2), store));
        let mut requests = requests.collect::<Result<Vec<Target>, _>>()?.into_iter();
        let mut adopted = None;
        if minimizer.has_work() {
            let (graph, work) =
                (context.graph(), MINIMIZING.0 * context.size() as u64 + MINIMIZING.1);
            if budget.attempt(work, |budget| minimizer.run(&graph, store, budget))?.is_none() {
                adopted = Some(store.adopt(&graph)?);
            }
        }
        let mut members = Vec::new();
        for exit in by_global() {
            members.clear();
            for (same, request) in by_local(exit).zip(&mut requests) {
                match (minimizer.result(request), &adopted) {
                    (Some(node), _) => members.push((same[0].1, node)),
                    (None, Some(stored)) => {
                        members.extend(same.iter().map(|it| (it.1, stored(it.2))))
                    }
                    (None, None) => unreachable!("a finished run answers every request"),
                }
            }
            exits.push((exit[0].0, store.set(&members)?));
        }
        exits.close_row();
        Ok(())
    }

    /// The run to `goal`, which the last context reached. `start` explains the tags of that context.
    fn witness(
        &mut self,
        goal: Global,
        start: impl Fn(u32) -> (ViewId, StackId),
        lane: StackId,
    ) -> Result<Witness, Stop> {
        let (mut steps, untold) = (Vec::new(), Witness { steps: None });
        if !self.wants_steps {
            return Ok(untold);
        }
        self.budget.enter("building the witness");
        let Self { context, controls, store, budget, .. } = self;
        let Some((tag, content)) =
            context.undo((lane, goal, None), controls, store, &mut steps, budget)?
        else {
            return Ok(untold);
        };
        let (mut view, stack) = start(tag);
        steps.iter_mut().for_each(|step| step.stack = stack);
        // What each stack must hold for the steps so far. `None` if they do not touch it.
        let mut needed: Vec<Option<Content>> = (0..self.stacks).map(|_| None).collect();
        needed[stack.index()] = Some(content);
        while let Some(Origin { parent, stack, exit }) = self.views[view.index()].origin {
            self.run_context(parent, stack)?;
            let (Self { context, controls, store, budget, .. }, end) =
                (&*self, needed[stack.index()].as_ref());
            let Some((_, content)) =
                context.undo((stack, exit, end), controls, store, &mut steps, budget)?
            else {
                return Ok(untold);
            };
            (needed[stack.index()], view) = (Some(content), parent);
        }
        steps.reverse();
        Ok(Witness { steps: Some(steps) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Table;
    use crate::search::Explorer;

    /// Each automaton reaches `q` in two ways, and only the one that stands earlier in the rounds can
    /// go on. The other has at least its stack contents.
    #[test]
    fn a_view_that_is_later_in_the_rounds_covers_no_earlier_one() {
        for (rounds, transitions, expected) in [
            // The later view is found second, in the same level.
            (1, "p c1 -> q, p c4 -> q, p a4 -> q push g, q c2 -> f", &[1, 2][..]),
            // It is found first.
            (1, "p c4 -> q, p c1 -> r, r c2 -> q, q c3 -> f", &[1, 2, 3]),
            // It is at an earlier stack of a later round.
            (2, "p c3 -> r, r c2 -> q, p c1 -> s, s c2 -> t, t c3 -> q, q c1 -> f", &[1, 2, 3, 1]),
        ] {
            let text = format!(
                "mvpa 1, stacks 4, internal 1 c1, internal 2 c2, internal 3 c3, internal 4 c4, \
                call 4 a4, initial p, final f, {transitions}"
            );
            let table: Table = text.replace(',', "\n").parse().unwrap();
            let (mut explorer, budget) = (Explorer::new(&table).unwrap(), Budget::unlimited());
            let search = Search::new(&mut explorer, Bound::Switches(9), &budget).unwrap();
            let steps = search.within_rounds(rounds).run().unwrap().expect(transitions).steps;
            let stacks: Vec<_> = steps.unwrap().iter().map(|it| it.stack.raw() + 1).collect();
            assert_eq!(stacks, expected);
        }
    }
}
