//! The moves of a machine, computed once and shared by all contexts.

use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Interner, Stop, define_id};

use super::{Asked, Machine, Move, Point};
use crate::{StackId, StackSymbolId};

define_id!(
    /// A [`Point`] together with the stack that runs.
    pub(super) Control, "states"
);
define_id!(pub(super) MoveId, "transitions");

/// Some moves that follow each other.
#[derive(Clone, Copy)]
pub(super) struct Span(MoveId, MoveId);

impl Span {
    pub fn iter(self) -> impl Iterator<Item = MoveId> {
        (self.0.raw()..self.1.raw()).map(MoveId::from_raw)
    }
}

#[derive(Clone, Copy)]
struct Known {
    moves: Option<Span>,
    is_goal: bool,
    may_return: bool,
    may_switch: Option<bool>,
}

pub(super) struct Controls<'m, M> {
    pub machine: &'m mut M,
    ids: Interner<Control, (StackId, Point)>,
    known: Vec<Known>,
    moves: Vec<Move<Control>>,
    returns: HashMap<(Control, Option<StackSymbolId>), Span>,
    buffer: Vec<Move>,
}

/// The stack that stands for all with the same rules.
pub(super) fn lane<M: Machine>(stack: StackId) -> StackId {
    if M::SYMMETRIC { StackId::default() } else { stack }
}

impl<'m, M: Machine> Controls<'m, M> {
    pub fn new(machine: &'m mut M) -> Self {
        Self {
            machine,
            ids: Interner::default(),
            known: Vec::new(),
            moves: Vec::new(),
            returns: HashMap::default(),
            buffer: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn intern(&mut self, stack: StackId, point: Point) -> Result<Control, Stop> {
        let control = self.ids.intern((lane::<M>(stack), point))?;
        if control.index() == self.known.len() {
            let is_goal = self.machine.is_goal(point.global);
            self.known.push(Known { moves: None, is_goal, may_return: false, may_switch: None });
        }
        Ok(control)
    }

    pub fn point(&self, control: Control) -> Point {
        self.ids[control].1
    }

    pub fn is_goal(&self, control: Control) -> bool {
        self.known[control.index()].is_goal
    }

    pub fn get(&self, id: MoveId) -> Move<Control> {
        self.moves[id.index()]
    }

    pub fn may_switch(&mut self, control: Control, budget: &Budget) -> Result<bool, Stop> {
        if let Some(known) = self.known[control.index()].may_switch {
            return Ok(known);
        }
        let (stack, point) = self.ids[control];
        let may = self.machine.may_switch(stack, point.global, budget)?;
        Ok(*self.known[control.index()].may_switch.insert(may))
    }

    /// The internal moves and calls, and whether there may be returns.
    #[inline]
    pub fn moves(&mut self, control: Control, budget: &Budget) -> Result<(Span, bool), Stop> {
        if let Known { moves: Some(span), may_return, .. } = self.known[control.index()] {
            return Ok((span, may_return));
        }
        let (stack, point) = self.ids[control];
        let may_return =
            self.machine.moves(stack, point, Asked::Forwards, &mut self.buffer, budget)?;
        let span = self.keep(stack, budget)?;
        let known = &mut self.known[control.index()];
        (known.moves, known.may_return) = (Some(span), may_return);
        Ok((span, may_return))
    }

    #[inline]
    pub fn returns(
        &mut self,
        control: Control,
        top: Option<StackSymbolId>,
        budget: &Budget,
    ) -> Result<Span, Stop> {
        budget.spend(4)?;
        if let Some(&span) = self.returns.get(&(control, top)) {
            return Ok(span);
        }
        let (stack, point) = self.ids[control];
        self.machine.moves(stack, point, Asked::Returns(top), &mut self.buffer, budget)?;
        let span = self.keep(stack, budget)?;
        self.returns.insert((control, top), span);
        Ok(span)
    }

    /// Moves the buffer to the table.
    fn keep(&mut self, stack: StackId, budget: &Budget) -> Result<Span, Stop> {
        let start = MoveId::new(self.moves.len())?;
        for index in 0..self.buffer.len() {
            budget.spend(12)?;
            let Move { symbol, push, to, is_visible } = self.buffer[index];
            let to = self.intern(stack, to)?;
            self.moves.push(Move { symbol, push, to, is_visible });
        }
        self.buffer.clear();
        Ok(Span(start, MoveId::new(self.moves.len())?))
    }
}
