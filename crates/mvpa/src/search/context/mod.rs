//! One context: all that a stack can do while the others stand still.
//!
//! A fact (node, control) says that the control is reachable with each content that the node spells.
//! A call leads to the context's own node for its target, with an edge to the caller's node, and a
//! return follows an edge back. Stored nodes never change. This is the saturation of Esparza, Hansel,
//! Rossmanith and Schwoon, "Efficient algorithms for model checking pushdown systems", CAV 2000.
//!
//! If the machine is ordered, only the minimal facts of a node stay alive.

mod undo;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use omega_core::antichain::Antichain;
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, Stop, define_id};

use super::contents::{Link, Node, Store};
use super::controls::{Control, Controls, MoveId};
use super::{Global, Local, Machine};
use crate::StackSymbolId;

define_id!(FactId, "facts");
define_id!(GroupId, "groups of edges");
define_id!(Cell, "edges");

/// How a fact was first derived. It names only older facts.
#[derive(Clone, Copy)]
enum Reason {
    /// With the caller's tag.
    Start(u32),
    /// The first fact of an own node.
    Entry,
    Internal(FactId, MoveId),
    /// With the edge that was popped, unless the stack was empty.
    Return(FactId, MoveId, Option<Edge>),
}

#[derive(Clone, Copy)]
enum Edge {
    Own(Cell),
    Stored(StackSymbolId),
}

#[derive(Clone, Copy)]
struct Fact {
    node: Node,
    control: Control,
    reason: Reason,
    is_alive: bool,
    /// Whether a visible move leads here.
    is_exit: bool,
}

/// An edge of an own node, with the call that made it.
#[derive(Clone, Copy)]
struct Call {
    below: Node,
    caller: FactId,
    by: MoveId,
}

#[derive(Clone, Copy, Default)]
struct OwnNode {
    groups: Option<Cell>,
    /// Its explored facts that may return.
    returning: Option<Cell>,
}

/// The edges of an own node that have one label, and the distinct returns that pop it.
#[derive(Clone, Copy)]
struct Group {
    node: usize,
    top: StackSymbolId,
    calls: Option<Cell>,
    returns: Option<Cell>,
}

/// Linked lists in one arena.
struct Lists<T>(Vec<(T, Option<Cell>)>);

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Lists<T> {
    fn push(&mut self, head: &mut Option<Cell>, item: T) -> Result<Cell, Stop> {
        let cell = Cell::new(self.0.len())?;
        self.0.push((item, head.replace(cell)));
        Ok(cell)
    }

    /// The item at the cursor, which moves on.
    fn next(&self, cursor: &mut Option<Cell>) -> Option<(Cell, T)> {
        let cell = (*cursor)?;
        let item;
        (item, *cursor) = self.0[cell.index()];
        Some((cell, item))
    }
}

/// A configuration of one stack.
pub(super) struct Content {
    pub local: Local,
    /// The top is last.
    pub tops: Vec<StackSymbolId>,
}

/// The tables serve one context after another.
#[derive(Default)]
pub(super) struct Context {
    facts: Vec<Fact>,
    known: HashMap<(Node, Control), FactId>,
    minimal: HashMap<(Node, u32), Antichain<FactId>>,
    /// An ordered machine's facts to explore. Others are explored in the order of their ids.
    queue: BinaryHeap<Reverse<(u32, FactId)>>,
    goal: Option<Global>,
    nodes: Vec<OwnNode>,
    node_of: HashMap<Control, (usize, FactId)>,
    groups: Vec<Group>,
    group_of: HashMap<(usize, StackSymbolId), GroupId>,
    known_calls: HashMap<(GroupId, Node), ()>,
    known_returns: HashMap<(GroupId, Control, bool), ()>,
    group_lists: Lists<GroupId>,
    returning: Lists<FactId>,
    calls: Lists<Call>,
    returns: Lists<(FactId, MoveId)>,
}

/// Clearing takes time in the capacity, which small contexts should not inherit from a large one.
fn reset<K: Eq + Hash, V>(table: &mut HashMap<K, V>) {
    if table.capacity() > 64 * (4 + table.len()) {
        *table = HashMap::default();
    } else {
        table.clear();
    }
}

impl Context {
    pub fn clear(&mut self) {
        self.facts.clear();
        self.queue.clear();
        self.goal = None;
        self.nodes.clear();
        self.groups.clear();
        self.group_lists.0.clear();
        self.returning.0.clear();
        self.calls.0.clear();
        self.returns.0.clear();
        reset(&mut self.known);
        reset(&mut self.minimal);
        reset(&mut self.node_of);
        reset(&mut self.group_of);
        reset(&mut self.known_calls);
        reset(&mut self.known_returns);
    }

    /// The number of facts and edges.
    pub fn size(&self) -> usize {
        self.facts.len() + self.calls.0.len()
    }

    pub fn start<M: Machine>(
        &mut self,
        (node, control): (Node, Control),
        tag: u32,
        controls: &Controls<M>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        self.add(node, control, Reason::Start(tag), false, controls, budget)
    }

    #[inline]
    fn add<M: Machine>(
        &mut self,
        node: Node,
        control: Control,
        reason: Reason,
        is_exit: bool,
        controls: &Controls<M>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        budget.spend(4)?;
        let id = FactId::new(self.facts.len())?;
        let known = self.known.entry((node, control)).or_insert(id);
        if M::ORDERED && *known == id {
            let global_of = |fact: &FactId| controls.point(self.facts[fact.index()].control).global;
            let (machine, global) = (&*controls.machine, controls.point(control).global);
            let rank = machine.rank(global);
            let minimal = self.minimal.entry((node, rank.class)).or_default();
            let is_below = |other: &FactId| machine.covers(global_of(other), global);
            if let Some(&cover) = minimal.find_below(rank.signature, is_below, budget)? {
                *known = cover;
            } else {
                let mut evicted = Vec::new();
                let is_above = |other: &FactId| machine.covers(global, global_of(other));
                minimal.remove_above(rank.signature, is_above, |it| evicted.push(it), budget)?;
                minimal.push(rank.signature, id);
                evicted.iter().for_each(|fact| self.facts[fact.index()].is_alive = false);
                self.queue.push(Reverse((rank.size, id)));
            }
        }
        if *known != id {
            self.facts[known.index()].is_exit |= is_exit;
            return Ok(());
        }
        self.facts.push(Fact { node, control, reason, is_alive: true, is_exit });
        if controls.is_goal(control) {
            self.goal.get_or_insert(controls.point(control).global);
        }
        budget.spend(8)
    }

    /// Derives facts until one is a goal, or none is left to derive.
    pub fn saturate<M: Machine>(
        &mut self,
        controls: &mut Controls<M>,
        store: &Store,
        budget: &Budget,
    ) -> Result<Option<Global>, Stop> {
        let mut explored = 0;
        while self.goal.is_none() && explored < self.facts.len() {
            let next = self.queue.pop().map_or(FactId::at(explored), |Reverse((_, id))| id);
            explored += 1;
            if self.facts[next.index()].is_alive {
                self.explore(next, controls, store, budget)?;
                budget.check_states(self.facts.len().max(controls.len()))?;
            }
        }
        Ok(self.goal)
    }

    fn explore<M: Machine>(
        &mut self,
        fact: FactId,
        controls: &mut Controls<M>,
        store: &Store,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let Fact { node, control, .. } = self.facts[fact.index()];
        let (moves, may_return) = controls.moves(control, budget)?;
        for by in moves.iter() {
            let step = controls.get(by);
            match step.push {
                Some(top) => {
                    self.call(Call { below: node, caller: fact, by }, top, controls, budget)?;
                }
                None => {
                    let reason = Reason::Internal(fact, by);
                    self.add(node, step.to, reason, step.is_visible, controls, budget)?;
                }
            }
        }
        if !may_return {
            return Ok(());
        }
        if let Some(own) = node.own() {
            self.returning.push(&mut self.nodes[own].returning, fact)?;
            let mut groups = self.nodes[own].groups;
            while let Some((_, group)) = self.group_lists.next(&mut groups) {
                self.pop(group, fact, controls, budget)?;
            }
            return Ok(());
        }
        let on_empty = store.holds_empty(node).then_some((None, Node::BOTTOM));
        let links = store.links(node).iter().map(|&(top, below)| (Some(top), below));
        for (top, below) in on_empty.into_iter().chain(links) {
            for by in controls.returns(control, top, budget)?.iter() {
                let (step, reason) =
                    (controls.get(by), Reason::Return(fact, by, top.map(Edge::Stored)));
                self.add(below, step.to, reason, step.is_visible, controls, budget)?;
            }
        }
        Ok(())
    }

    fn call<M: Machine>(
        &mut self,
        call: Call,
        top: StackSymbolId,
        controls: &mut Controls<M>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        budget.spend(12)?;
        let step = controls.get(call.by);
        let fresh = (self.nodes.len(), FactId::new(self.facts.len())?);
        let (node, entry) = *self.node_of.entry(step.to).or_insert(fresh);
        if node == self.nodes.len() {
            self.nodes.push(OwnNode::default());
            self.add(Node::new_own(node)?, step.to, Reason::Entry, false, controls, budget)?;
        }
        self.facts[entry.index()].is_exit |= step.is_visible;
        let fresh = GroupId::new(self.groups.len())?;
        let group = *self.group_of.entry((node, top)).or_insert(fresh);
        if group == fresh {
            self.groups.push(Group { node, top, calls: None, returns: None });
            self.group_lists.push(&mut self.nodes[node].groups, group)?;
            let mut returning = self.nodes[node].returning;
            while let Some((_, fact)) = self.returning.next(&mut returning) {
                if self.facts[fact.index()].is_alive {
                    self.pop(group, fact, controls, budget)?;
                }
            }
        }
        if self.known_calls.insert((group, call.below), ()).is_none() {
            let edge = self.calls.push(&mut self.groups[group.index()].calls, call)?;
            let mut returns = self.groups[group.index()].returns;
            while let Some((_, (fact, by))) = self.returns.next(&mut returns) {
                let (step, reason) =
                    (controls.get(by), Reason::Return(fact, by, Some(Edge::Own(edge))));
                self.add(call.below, step.to, reason, step.is_visible, controls, budget)?;
            }
        }
        Ok(())
    }

    /// Lets `fact` return along the edges of `group`.
    fn pop<M: Machine>(
        &mut self,
        group: GroupId,
        fact: FactId,
        controls: &mut Controls<M>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let Group { top, calls, .. } = self.groups[group.index()];
        for by in controls.returns(self.facts[fact.index()].control, Some(top), budget)?.iter() {
            let step = controls.get(by);
            budget.spend(4)?;
            if self.known_returns.insert((group, step.to, step.is_visible), ()).is_none() {
                self.returns.push(&mut self.groups[group.index()].returns, (fact, by))?;
                let mut calls = calls;
                while let Some((edge, call)) = self.calls.next(&mut calls) {
                    let reason = Reason::Return(fact, by, Some(Edge::Own(edge)));
                    self.add(call.below, step.to, reason, step.is_visible, controls, budget)?;
                }
            }
        }
        Ok(())
    }

    /// Lists, in ascending order, the facts after which another stack may go on.
    ///
    /// The starting facts are among them if others have their global: a set that has grown covers
    /// the old one. Alone, they would only repeat the view that the context came from.
    pub fn exits<M: Machine>(
        &self,
        controls: &mut Controls<M>,
        out: &mut Vec<(Global, Local, Node)>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        budget.spend(12 * self.facts.len())?;
        let (entry, mut has_grown) = (controls.point(self.facts[0].control).global, false);
        for fact in self.facts.iter().rev().filter(|fact| fact.is_alive) {
            let is_start = matches!(fact.reason, Reason::Start(_));
            let is_listed = if is_start { has_grown } else { fact.is_exit };
            if is_listed && controls.may_switch(fact.control, budget)? {
                let point = controls.point(fact.control);
                has_grown |= point.global == entry;
                out.push((point.global, point.local, fact.node));
            }
        }
        out.sort_unstable();
        Ok(())
    }

    fn own_edges(&self, group: GroupId) -> impl Iterator<Item = (Cell, Link)> + Clone {
        let Group { top, mut calls, .. } = self.groups[group.index()];
        std::iter::from_fn(move || self.calls.next(&mut calls))
            .map(move |(cell, call)| (cell, (top, call.below)))
    }

    /// The edges of each own node.
    pub fn graph(&self) -> Rows<Link> {
        let edges = GroupId::range(self.groups.len()).flat_map(|group| {
            self.own_edges(group).map(move |(_, link)| (self.groups[group.index()].node, link))
        });
        Rows::grouped(self.nodes.len(), edges)
    }
}
