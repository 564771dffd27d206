//! Breadth-first instantiation to a parity game.
//!
//! Threads expand a batch of instances against a frozen engine and a frozen table. One thread then
//! numbers the successors in order, and expands itself the instances that needed a new value. So
//! the game does not depend on the number of threads.

use std::ops::Range;

use omega_core::parallel::{join, spawn};
use omega_core::{Id, Rows, SliceInterner, StateId, Stop};
use omega_parity::{Game, GameBuilder, Player};

use super::SolveError;
use super::formula::{Expansion, Item, Outcome, Program};
use crate::analysis::Work;
use crate::data::{Op, Term};
use crate::engine::code::Frozen;
use crate::text::Printer;
use crate::{Equation, Fixpoint};

/// The most vertices in a batch, and the fewest that repay a thread.
const BATCH: usize = 1 << 14;
const SHARE: usize = 1 << 9;

/// The keys of vertices. A junction inside a right-hand side has the word 0, then its owner and its
/// successors.
pub(super) type Keys = SliceInterner<StateId, u64>;

pub(super) struct Explorer<'b> {
    pub work: Work<'b>,
    pub program: Program,
    pub keys: Keys,
    /// The owners and the edges of the vertices that are expanded, which are the first.
    owners: Vec<Player>,
    edges: Rows<StateId>,
    priorities: Vec<u32>,
    /// How many instances are expanded.
    pub instances: usize,
    /// For each player: whether they have had a choice, and whether a play can end in their favour.
    pub has_choice: [bool; 2],
    pub has_goal: [bool; 2],
    pub constants: Vec<StateId>,
    stack: Vec<StateId>,
}

fn owner(junction: Op) -> Player {
    if junction == Op::Or { Player::Even } else { Player::Odd }
}

/// The first equation gets the highest priority, and a greatest fixed point an even one.
fn priorities(equations: &[Equation]) -> Vec<u32> {
    let mut priority = 0;
    let ascending = equations.iter().rev().map(|equation| {
        priority += (priority + u32::from(equation.fixpoint == Fixpoint::Mu)) % 2;
        priority
    });
    Vec::from_iter(ascending).into_iter().rev().collect()
}

/// What a thread made of some vertices: for each, where its items end, unless it was left over.
type Share = (Expansion, Vec<Option<(Outcome, usize)>>);

impl<'b> Explorer<'b> {
    pub fn new(mut work: Work<'b>) -> Result<Self, SolveError> {
        work.engine.budget.enter("instantiating");
        let mut explorer = Self {
            program: Program::new(&mut work.engine, &work.equations)?,
            priorities: priorities(&work.equations),
            work,
            keys: Keys::default(),
            owners: Vec::new(),
            edges: Rows::default(),
            instances: 0,
            has_choice: [false; 2],
            has_goal: [false; 2],
            constants: Vec::new(),
            stack: Vec::new(),
        };
        let (start, mut out) = (explorer.work.start()?, Expansion::default());
        explorer.persist(&mut out, |e, out| e.program.ground(start, out, &mut e.work.engine))?;
        explorer.keys.intern(&out.keys)?;
        Ok(explorer)
    }

    pub fn expanded(&self) -> usize {
        self.owners.len()
    }

    pub fn is_complete(&self) -> bool {
        self.expanded() == self.keys.len()
    }

    /// Runs `expand` until the columns are wide enough for it.
    fn persist(
        &mut self,
        out: &mut Expansion,
        expand: impl Fn(&mut Self, &mut Expansion) -> Option<Outcome>,
    ) -> Result<Outcome, Stop> {
        loop {
            out.items.clear();
            out.keys.clear();
            match (expand(self, out), out.overflow.take()) {
                (Some(outcome), _) => return Ok(outcome),
                (None, Some(slot)) => self.program.layout.widen(slot),
                (None, None) => return Err(self.work.engine.failure()),
            }
        }
    }

    /// Expands vertices until there are `count` of those, or no others.
    pub fn advance(&mut self, count: usize) -> Result<(), SolveError> {
        let (budget, mut own) = (self.work.engine.budget, Expansion::default());
        let mut threads = None;
        while self.expanded() < count.min(self.keys.len()) {
            let batch = self.expanded()..count.min(self.keys.len()).min(self.expanded() + BATCH);
            let helpers = match batch.len() / SHARE {
                0 | 1 => 1,
                most => most.min(*threads.get_or_insert_with(|| budget.threads())),
            };
            if helpers == 1 {
                batch.clone().try_for_each(|_| self.expand_next(&mut own))?;
            }
            for (out, outcomes) in
                if helpers == 1 { Vec::new() } else { self.in_parallel(&batch, helpers) }
            {
                let mut start = 0;
                for outcome in outcomes {
                    let Some((outcome, end)) = outcome else {
                        self.expand_next(&mut own)?;
                        continue;
                    };
                    self.record(outcome, &out.items[start..end], &out.keys)?;
                    start = end;
                }
            }
            self.work.engine.trim();
            if batch.end / BATCH > batch.start / BATCH {
                // The tables grow by doubling, and solving needs room as well.
                budget
                    .reserve(16 * self.keys.rows().items().len() + 8 * self.edges.items().len())?;
            }
        }
        Ok(())
    }

    fn in_parallel(&self, batch: &Range<usize>, threads: usize) -> Vec<Share> {
        let size = batch.len().div_ceil(threads);
        let mut parts = batch.clone().step_by(size).map(|start| start..batch.end.min(start + size));
        let first = parts.next().expect("a batch is not empty");
        std::thread::scope(|scope| {
            let start = |part: Range<usize>| (part.len(), spawn(scope, || self.share(part)));
            let others = Vec::from_iter(parts.map(start));
            let first = self.share(first);
            let others = others.into_iter().map(|(count, thread)| {
                thread.map_or_else(|| (Expansion::default(), vec![None; count]), join)
            });
            [first].into_iter().chain(others).collect()
        })
    }

    fn share(&self, vertices: Range<usize>) -> Share {
        let (mut host, mut out) =
            (Frozen(&self.work.engine, self.work.engine.budget.clone()), Expansion::default());
        let mut misses = 0;
        let outcomes = Vec::from_iter(vertices.enumerate().map(|(done, vertex)| {
            let (key, items, keys) = (&self.keys.rows()[vertex], out.items.len(), out.keys.len());
            // Where nearly every instance needs a new value, trying is a waste.
            let is_promising = misses < 32 + done * 3 / 4 && keys < 1 << 24;
            let equation = self.program.layout.equation(key).filter(|_| is_promising)?;
            let outcome = self.program.expand(key, equation, &mut out, &mut host);
            if outcome.is_none() {
                misses += 2;
                out.items.truncate(items);
                out.keys.truncate(keys);
            }
            Some((outcome?, out.items.len()))
        }));
        // Lookups that do not depend on each other overlap their cache misses.
        for item in &mut out.items {
            if let Item::Instance(start, end) = *item
                && let Some(vertex) = self.keys.get(&out.keys[start as usize..end as usize])
            {
                *item = Item::Vertex(vertex);
            }
        }
        (out, outcomes)
    }

    fn expand_next(&mut self, out: &mut Expansion) -> Result<(), SolveError> {
        let vertex = StateId::at(self.expanded());
        let Some(equation) = self.program.layout.equation(&self.keys[vertex]) else {
            let (owner, successors) =
                (Player::of(self.keys[vertex][1] as u32), &self.keys[vertex][2..]);
            self.stack.clear();
            self.stack.extend(successors.iter().map(|&next| StateId::at(next as usize)));
            self.close_vertex(owner);
            return Ok(());
        };
        let outcome = self.persist(out, |e, out| {
            e.program.expand(&e.keys[vertex], equation, out, &mut e.work.engine)
        })?;
        self.record(outcome, &out.items, &out.keys)
    }

    /// Gives the next vertex, which is an instance, its edges.
    fn record(&mut self, outcome: Outcome, items: &[Item], keys: &[u64]) -> Result<(), SolveError> {
        let (top, items) = match (outcome, items.split_last()) {
            (Outcome::Value(Term::TRUE), _) => (Op::And, items),
            (Outcome::Value(Term::FALSE), _) => (Op::Or, items),
            (Outcome::Value(stuck), _) => return Err(self.stuck(stuck)),
            (_, Some((&Item::Junction(op, _), operands))) => (op, operands),
            _ => (Op::And, items),
        };
        self.stack.clear();
        for &item in items {
            let vertex = match item {
                Item::Vertex(vertex) => vertex,
                Item::Instance(start, end) => {
                    self.keys.intern(&keys[start as usize..end as usize])?
                }
                Item::Junction(op, count) => {
                    let operands = self.stack.drain(self.stack.len() - count as usize..);
                    let key =
                        [0, owner(op) as u64].into_iter().chain(operands.map(|v| v.raw().into()));
                    self.keys.intern(&smallvec::SmallVec::<[u64; 16]>::from_iter(key))?
                }
            };
            self.stack.push(vertex);
        }
        self.close_vertex(owner(top));
        self.instances += 1;
        self.work.engine.budget.spend(64 + 8 * items.len())?;
        Ok(self.work.engine.budget.check_states(self.instances)?)
    }

    fn close_vertex(&mut self, owner: Player) {
        match self.stack.len() {
            0 => {
                self.has_goal[owner.opponent() as usize] = true;
                self.constants.push(StateId::at(self.expanded()));
            }
            1 => {}
            _ => self.has_choice[owner as usize] = true,
        }
        self.owners.push(owner);
        self.edges.push_row(self.stack.iter().copied());
    }

    #[cold]
    fn stuck(&mut self, term: Term) -> SolveError {
        let vertex = StateId::at(self.expanded());
        let (equation, arguments) =
            self.program.layout.unpack(&self.keys[vertex]).expect("an instance");
        let instance = match self.work.engine.make(Op::Call(equation as u32), &arguments) {
            Ok(instance) => instance,
            Err(stop) => return stop.into(),
        };
        SolveError::stuck(
            &self.work.engine.data,
            Printer::new(&self.work.engine.data, &self.work.equations),
            term,
            instance,
        )
    }

    /// Whether `player` likes the priority of some equation.
    pub fn favours(&self, player: Player) -> bool {
        self.priorities.iter().any(|&priority| Player::of(priority) == player)
    }

    /// The game so far, in which `loser` loses the vertices that are not expanded.
    pub fn game(&self, loser: Player) -> Result<Game, Stop> {
        let (mut game, least) =
            (GameBuilder::default(), self.priorities[self.priorities.len() - 1]);
        self.work.engine.budget.spend(self.edges.items().len())?;
        for ((key, edges), &owner) in
            self.keys.rows().iter().zip(self.edges.iter()).zip(&self.owners)
        {
            let priority =
                self.program.layout.equation(key).map_or(least, |at| self.priorities[at]);
            game.vertex(priority, owner, edges.iter().copied())?;
        }
        for _ in self.expanded()..self.keys.len() {
            game.vertex(0, loser, [])?;
        }
        Ok(game.finish(StateId::at(0)).expect("every successor has a key"))
    }

    /// The parameter that has grown most between the first instances and the latest, if by half.
    pub fn growing(&self) -> Option<String> {
        const SAMPLE: usize = 512;
        let (data, count) = (&self.work.engine.data, self.keys.len());
        let magnitude = |value: Term| match data.terms.number(value) {
            Some(number) => {
                let digits = number.numer().bits().max(number.denom().bits());
                value.as_small().map_or((1 << 30) * digits, i64::unsigned_abs)
            }
            None => data.terms.size(value) as u64,
        };
        let largest = |vertices: Range<usize>| {
            let mut largest = std::collections::BTreeMap::new();
            let keys = vertices
                .clone()
                .step_by(vertices.len() / SAMPLE + 1)
                .map(|vertex| &self.keys.rows()[vertex]);
            for (equation, values) in keys.filter_map(|key| self.program.layout.unpack(key)) {
                for (position, value) in values.into_iter().enumerate() {
                    let known = largest.entry((equation, position)).or_insert(0);
                    *known = magnitude(value).max(*known);
                }
            }
            largest
        };
        let (early, late) =
            (largest(0..count.isqrt().max(count.min(16) / 2)), largest(count / 2..count));
        let growth = late
            .into_iter()
            .filter_map(|(place, size)| Some((size * 16 / early.get(&place)?.max(&1), place)));
        let (_, (equation, position)) = growth.filter(|&(ratio, _)| ratio >= 24).max()?;
        let equation = &self.work.equations[equation];
        Some(format!("{} of {}", data.variable(equation.parameters[position]).name, equation.name))
    }
}
