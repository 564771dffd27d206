//! The step function of determinisation, which serves complements and inclusion alike.
//!
//! After La Torre, Madhusudan and Parlato, "The language theory of bounded context-switching",
//! LATIN 2010: the runs on a word are the compositions of one [`Interface`](crate::Interface) for each
//! stack, so a deterministic automaton can track sets of those. All that the future sees of an
//! interface is the contents that it leaves on its stack. So we keep only classes of interfaces,
//! and only those that compose.
//!
//! Invariant: a macrostate is a set of compositions (one class for each stack; a state). Each
//! stands for the state with all combinations of the contents of its classes. A call makes the
//! classes of its stack anew, one for each distinct set of (pushed symbol, class below), and pushes
//! their definitions as a [`Frame`]. A return reads them back. An empty stack has the one class 0.
//!
//! A context multiplies the classes by at most the number of states, so finitely many macrostates
//! are reachable within a bound. A deterministic automaton never has a second class, and one with a
//! single stack symbol gets the plain subset construction.

use std::ops::Range;

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Id, SliceInterner, StateId, Stop, SymbolId, define_id};

use crate::numbered::{Numbered, Successor};
use crate::{Kind, Mvpa, StackId, StackSymbolId};

define_id!(
    /// A state of a determinised automaton, but for its position in the bound.
    pub Macrostate, "macrostates"
);
define_id!(
    /// A stack symbol of a determinised automaton.
    pub Frame, "stack symbols"
);
define_id!(Class, "classes of interfaces");
define_id!(
    /// One class for each stack.
    pub(crate) Tuple, "compositions"
);

pub(crate) type Composition = (Tuple, StateId);

/// A successor, and what the move pushes.
type Step = (Macrostate, Option<Frame>);

pub(crate) struct Subsets<A: Mvpa> {
    pub numbered: Numbered<A>,
    tuples: SliceInterner<Tuple, Class>,
    macrostates: SliceInterner<Macrostate, Composition>,
    accepting: Vec<bool>,
    /// States that accept every word with every content. The first that is met stands for each
    /// macrostate that has one.
    universal: HashSet<A::State>,
    everything: Option<Composition>,
    /// Sorted triples: a class has this top above that class.
    frames: SliceInterner<Frame, (Class, StackSymbolId, Class)>,
    steps: HashMap<(Macrostate, SymbolId, Option<Frame>), Step>,
    forgotten: HashMap<(Macrostate, StackId), Macrostate>,
    /// Where `successors` has those of the underlying automaton.
    known: HashMap<(StateId, SymbolId, Option<StackSymbolId>), Range<usize>>,
    successors: Vec<Successor>,
    definitions: SliceInterner<Class, (StackSymbolId, Class)>,
    set: Vec<Composition>,
    tuple: Vec<Class>,
}

impl<A: Mvpa> Subsets<A> {
    /// With the initial macrostate.
    pub fn new(
        automaton: A,
        universal: HashSet<A::State>,
        budget: &Budget,
    ) -> Result<(Self, Macrostate), Stop> {
        let mut this = Self {
            numbered: Numbered::new(automaton)?,
            tuples: SliceInterner::default(),
            macrostates: SliceInterner::default(),
            accepting: Vec::new(),
            universal,
            everything: None,
            frames: SliceInterner::default(),
            steps: HashMap::default(),
            forgotten: HashMap::default(),
            known: HashMap::default(),
            successors: Vec::new(),
            definitions: SliceInterner::default(),
            set: Vec::new(),
            tuple: Vec::new(),
        };
        let empty =
            this.tuples.intern(&vec![Class::default(); this.numbered.automaton.stacks()])?;
        this.set = this.numbered.initial(budget)?.into_iter().map(|state| (empty, state)).collect();
        let initial = this.freeze(budget)?;
        Ok((this, initial))
    }

    /// In ascending order.
    pub fn members(&self, macrostate: Macrostate) -> &[Composition] {
        &self.macrostates[macrostate]
    }

    pub fn is_accepting(&self, macrostate: Macrostate) -> bool {
        self.accepting[macrostate.index()]
    }

    /// Whether it is known to accept every word.
    pub fn is_universal(&self, macrostate: Macrostate) -> bool {
        self.everything.is_some_and(|everything| self.members(macrostate) == [everything])
    }

    /// Turns `set` into a macrostate.
    fn freeze(&mut self, budget: &Budget) -> Result<Macrostate, Stop> {
        budget.spend(16 + 6 * self.set.len())?;
        let is_universal =
            |member: &&Composition| self.universal.contains(&self.numbered.states[member.1]);
        if let Some(&(_, state)) =
            self.set.iter().take_while(|_| !self.universal.is_empty()).find(is_universal)
        {
            // The first tuple has the class 0 for each stack, which every frame defines.
            let everything = *self.everything.get_or_insert((Tuple::default(), state));
            self.set.clear();
            self.set.push(everything);
        }
        self.set.sort_unstable();
        self.set.dedup();
        let id = self.macrostates.intern(&self.set)?;
        if id.index() == self.accepting.len() {
            self.accepting
                .push(self.set.iter().any(|&(_, state)| self.numbered.is_accepting(state)));
        }
        Ok(id)
    }

    fn with_class(&mut self, tuple: Tuple, stack: StackId, class: Class) -> Result<Tuple, Stop> {
        if self.tuples[tuple][stack.index()] == class {
            return Ok(tuple);
        }
        self.tuple.clear();
        self.tuple.extend(&self.tuples[tuple]);
        self.tuple[stack.index()] = class;
        self.tuples.intern(&self.tuple)
    }

    fn successors(
        &mut self,
        key @ (state, symbol, top): (StateId, SymbolId, Option<StackSymbolId>),
        budget: &Budget,
    ) -> Result<Range<usize>, Stop> {
        let span = match self.known.get(&key) {
            Some(span) => span.clone(),
            None => {
                let start = self.successors.len();
                self.numbered.step(state, symbol, top, &mut self.successors, budget)?;
                self.known.entry(key).or_insert(start..self.successors.len()).clone()
            }
        };
        budget.spend(4 + span.len() + self.tuple.len() / 4)?;
        Ok(span)
    }

    /// Only a return looks at `top`.
    pub fn step(
        &mut self,
        from: Macrostate,
        symbol: SymbolId,
        top: Option<Frame>,
        budget: &Budget,
    ) -> Result<Step, Stop> {
        if let Some(&known) = self.steps.get(&(from, symbol, top)) {
            return Ok(known);
        }
        let (role, mut pushed) = (self.numbered.roles[symbol.index()], None);
        self.set.clear();
        match (role.kind, top) {
            (Kind::Call, _) => pushed = Some(self.push(from, symbol, role.stack, budget)?),
            (Kind::Return, Some(frame)) => self.pop(from, symbol, (role.stack, frame), budget)?,
            _ => {
                for index in 0..self.members(from).len() {
                    let (tuple, state) = self.members(from)[index];
                    let span = self.successors((state, symbol, None), budget)?;
                    self.set
                        .extend(self.successors[span].iter().map(|&(target, _)| (tuple, target)));
                }
            }
        }
        let step = (self.freeze(budget)?, pushed);
        self.steps.insert((from, symbol, top), step);
        Ok(step)
    }

    fn push(
        &mut self,
        from: Macrostate,
        on: SymbolId,
        stack: StackId,
        budget: &Budget,
    ) -> Result<Frame, Stop> {
        let mut calls = Vec::new();
        for index in 0..self.members(from).len() {
            let (tuple, state) = self.members(from)[index];
            let (below, others) =
                (self.tuples[tuple][stack.index()], self.with_class(tuple, stack, Class(0))?);
            let span = self.successors((state, on, None), budget)?;
            let pushes = self.successors[span].iter().filter_map(|&(to, top)| Some((to, top?)));
            calls.extend(pushes.map(|(to, top)| ((others, to), (top, below))));
        }
        budget.spend(16 * calls.len())?;
        calls.sort_unstable();
        calls.dedup();
        self.definitions.clear();
        let (mut frame, mut definition) = (Vec::new(), Vec::new());
        for same in calls.chunk_by(|one, other| one.0 == other.0) {
            definition.clear();
            definition.extend(same.iter().map(|call| call.1));
            let (known, (others, target)) = (self.definitions.len(), same[0].0);
            let class = self.definitions.intern(&definition)?;
            if class.index() == known {
                frame.extend(definition.iter().map(|&(top, below)| (class, top, below)));
            }
            let tuple = self.with_class(others, stack, class)?;
            self.set.push((tuple, target));
        }
        self.frames.intern(&frame)
    }

    fn pop(
        &mut self,
        from: Macrostate,
        on: SymbolId,
        (stack, frame): (StackId, Frame),
        budget: &Budget,
    ) -> Result<(), Stop> {
        for index in 0..self.members(from).len() {
            let (tuple, state) = self.members(from)[index];
            let class = self.tuples[tuple][stack.index()];
            let mut at = self.frames[frame].partition_point(|triple| triple.0 < class);
            while let Some(&(_, top, below)) = self.frames[frame].get(at).filter(|it| it.0 == class)
            {
                at += 1;
                let span = self.successors((state, on, Some(top)), budget)?;
                if !span.is_empty() {
                    let tuple = self.with_class(tuple, stack, below)?;
                    self.set
                        .extend(self.successors[span].iter().map(|&(target, _)| (tuple, target)));
                }
            }
        }
        Ok(())
    }

    /// Merges the classes of a stack that will never be read again.
    pub fn forget(
        &mut self,
        stack: StackId,
        from: Macrostate,
        budget: &Budget,
    ) -> Result<Macrostate, Stop> {
        if stack.index() >= self.numbered.automaton.stacks() {
            return Ok(from);
        } else if let Some(&known) = self.forgotten.get(&(from, stack)) {
            return Ok(known);
        }
        self.set.clear();
        for index in 0..self.members(from).len() {
            let (tuple, state) = self.members(from)[index];
            let tuple = self.with_class(tuple, stack, Class(0))?;
            self.set.push((tuple, state));
        }
        let to = self.freeze(budget)?;
        self.forgotten.insert((from, stack), to);
        Ok(to)
    }
}
