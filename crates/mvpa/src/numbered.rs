//! Dense ids for the states, symbols and stack symbols of any automaton, issued as they are met.

use std::ops::Range;

use omega_core::{Budget, Id, Interner, StateId, Stop, SymbolId};

use crate::{Kind, MAX_STACKS, Mvpa, Role, StackId, StackSymbolId};

/// A successor, and what the move pushes.
pub(crate) type Successor = (StateId, Option<StackSymbolId>);

pub(crate) struct Numbered<A: Mvpa> {
    pub automaton: A,
    pub states: Interner<StateId, A::State>,
    pub symbols: Interner<SymbolId, A::Symbol>,
    pub tops: Interner<StackSymbolId, A::StackSymbol>,
    pub roles: Vec<Role>,
    accepting: Vec<bool>,
    /// For each state that was asked about, its part of `offers`, which is sorted by stack.
    offered: Vec<Option<Range<usize>>>,
    offers: Vec<SymbolId>,
    symbol_buffer: Vec<A::Symbol>,
    target_buffer: Vec<A::State>,
    call_buffer: Vec<(A::State, A::StackSymbol)>,
}

pub(crate) fn too_many_stacks(limit: usize) -> Stop {
    Stop::Capacity { of: "stacks", limit: limit as u64 }
}

impl<A: Mvpa> Numbered<A> {
    pub fn new(automaton: A) -> Result<Self, Stop> {
        if automaton.stacks() > MAX_STACKS {
            return Err(too_many_stacks(MAX_STACKS));
        }
        Ok(Self {
            automaton,
            states: Interner::default(),
            symbols: Interner::default(),
            tops: Interner::default(),
            roles: Vec::new(),
            accepting: Vec::new(),
            offered: Vec::new(),
            offers: Vec::new(),
            symbol_buffer: Vec::new(),
            target_buffer: Vec::new(),
            call_buffer: Vec::new(),
        })
    }

    fn state(&mut self, state: A::State) -> Result<StateId, Stop> {
        let id = self.states.intern(state)?;
        if id.index() == self.accepting.len() {
            self.accepting.push(self.automaton.is_accepting(&self.states[id]));
            self.offered.push(None);
        }
        Ok(id)
    }

    pub fn symbol(&mut self, symbol: A::Symbol) -> Result<SymbolId, Stop> {
        let id = self.symbols.intern(symbol)?;
        if id.index() == self.roles.len() {
            let role = self.automaton.role(&self.symbols[id]);
            if role.stack.index() >= self.automaton.stacks() {
                return Err(too_many_stacks(self.automaton.stacks()));
            }
            self.roles.push(role);
        }
        Ok(id)
    }

    pub fn initial(&mut self, budget: &Budget) -> Result<Vec<StateId>, Stop> {
        let mut states = Vec::new();
        for state in self.automaton.initial_states() {
            budget.spend(16)?;
            states.push(state);
            budget.check_states(states.len())?;
        }
        self.automaton.status()?;
        states.into_iter().map(|state| self.state(state)).collect()
    }

    pub fn is_accepting(&self, state: StateId) -> bool {
        self.accepting[state.index()]
    }

    /// Where [`offer`](Self::offer) has the symbols on which `state` may move.
    pub fn offers(&mut self, state: StateId, budget: &Budget) -> Result<Range<usize>, Stop> {
        if let Some(known) = &self.offered[state.index()] {
            return Ok(known.clone());
        }
        let (mut symbols, start) = (std::mem::take(&mut self.symbol_buffer), self.offers.len());
        self.automaton.symbols(&self.states[state], &mut symbols);
        self.automaton.status()?;
        budget.spend(8 * (1 + symbols.len()))?;
        for symbol in symbols.drain(..) {
            let id = self.symbol(symbol)?;
            self.offers.push(id);
        }
        self.symbol_buffer = symbols;
        self.offers[start..].sort_by_key(|symbol| self.roles[symbol.index()].stack);
        Ok(self.offered[state.index()].insert(start..self.offers.len()).clone())
    }

    /// The part of [`offers`](Self::offers) that belongs to `stack`.
    pub fn offers_on(
        &mut self,
        state: StateId,
        stack: StackId,
        budget: &Budget,
    ) -> Result<Range<usize>, Stop> {
        let all = self.offers(state, budget)?;
        let (symbols, of) =
            (&self.offers[all.clone()], |on: &SymbolId| self.roles[on.index()].stack);
        let start = all.start + symbols.partition_point(|symbol| of(symbol) < stack);
        Ok(start..all.start + symbols.partition_point(|symbol| of(symbol) <= stack))
    }

    pub fn offer(&self, index: usize) -> (SymbolId, Kind) {
        let symbol = self.offers[index];
        (symbol, self.roles[symbol.index()].kind)
    }

    /// Whether `state` may move on another stack than `stack`.
    pub fn may_switch(
        &mut self,
        state: StateId,
        stack: StackId,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        Ok(self.offers(state, budget)? != self.offers_on(state, stack, budget)?)
    }

    /// Appends the successors on `symbol`. Only a return looks at `top`.
    pub fn step(
        &mut self,
        from: StateId,
        symbol: SymbolId,
        top: Option<StackSymbolId>,
        out: &mut Vec<Successor>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (from, on) = (&self.states[from], &self.symbols[symbol]);
        let mut targets = std::mem::take(&mut self.target_buffer);
        let mut calls = std::mem::take(&mut self.call_buffer);
        match self.roles[symbol.index()].kind {
            Kind::Internal => self.automaton.internals(from, on, &mut targets),
            Kind::Call => self.automaton.calls(from, on, &mut calls),
            Kind::Return => {
                self.automaton.returns(from, on, top.map(|top| &self.tops[top]), &mut targets);
            }
        }
        self.automaton.status()?;
        budget.spend(8 * (1 + targets.len() + 2 * calls.len()))?;
        for target in targets.drain(..) {
            out.push((self.state(target)?, None));
        }
        for (target, pushed) in calls.drain(..) {
            out.push((self.state(target)?, Some(self.tops.intern(pushed)?)));
        }
        (self.target_buffer, self.call_buffer) = (targets, calls);
        budget.check_states(self.states.len())
    }
}
