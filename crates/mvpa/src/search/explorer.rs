//! An automaton as a [`Machine`].

use omega_core::{Budget, Id, StateId, Stop};

use super::{Asked, Global, Machine, Move, Point};
use crate::numbered::{Numbered, Successor};
use crate::{Mvpa, StackId, Transition};

pub(crate) struct Explorer<A: Mvpa> {
    pub numbered: Numbered<A>,
    /// If there is a log, no state is a goal, and each transition that the search meets goes here.
    pub log: Option<Vec<Transition>>,
    successors: Vec<Successor>,
}

impl<A: Mvpa> Explorer<A> {
    /// Its goals are the accepting states.
    pub fn new(automaton: A) -> Result<Self, Stop> {
        Ok(Self { numbered: Numbered::new(automaton)?, log: None, successors: Vec::new() })
    }

    /// It has no goal, and keeps a log.
    pub fn exhaustive(automaton: A) -> Result<Self, Stop> {
        Ok(Self { log: Some(Vec::new()), ..Self::new(automaton)? })
    }
}

impl<A: Mvpa> Machine for Explorer<A> {
    fn stacks(&self) -> usize {
        self.numbered.automaton.stacks()
    }

    fn initial_globals(&mut self, budget: &Budget) -> Result<Vec<Global>, Stop> {
        Ok(self
            .numbered
            .initial(budget)?
            .iter()
            .map(|state| Global::from_raw(state.raw()))
            .collect())
    }

    fn is_goal(&self, global: Global) -> bool {
        self.log.is_none() && self.numbered.is_accepting(StateId::from_raw(global.raw()))
    }

    fn moves(
        &mut self,
        stack: StackId,
        from: Point,
        asked: Asked,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (source, mut left_out) = (StateId::from_raw(from.global.raw()), false);
        for offer in self.numbered.offers_on(source, stack, budget)? {
            let (symbol, kind) = self.numbered.offer(offer);
            if !asked.admits(kind) {
                left_out = true;
                continue;
            }
            self.numbered.step(source, symbol, asked.top(), &mut self.successors, budget)?;
            for (target, push) in self.successors.drain(..) {
                let to = Global::from_raw(target.raw()).into();
                out.push(Move { symbol, push, to, is_visible: true });
                if let Some(log) = &mut self.log {
                    log.push(Transition { source, symbol, top: asked.top().or(push), target });
                }
            }
        }
        Ok(left_out)
    }

    fn may_switch(&mut self, stack: StackId, at: Global, budget: &Budget) -> Result<bool, Stop> {
        self.numbered.may_switch(StateId::from_raw(at.raw()), stack, budget)
    }
}
