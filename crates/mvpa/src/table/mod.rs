//! Automata as tables, with names: what a `.mvpa` file holds.

mod alphabet;
mod explore;
mod operations;
mod picture;
mod questions;
mod read;
mod reduce;
mod write;

use std::borrow::Cow;
use std::sync::Arc;

use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Rows, StateId, Stop, SymbolId};

pub use alphabet::Alphabet;
pub(crate) use alphabet::escaped;
pub use explore::Printers;

use crate::{Kind, Mvpa, Role, StackSymbolId, Transition};

/// An explicit automaton. [`read`](Self::read) and [`Display`](std::fmt::Display) use the `.mvpa` format.
///
/// Its methods match the symbols of two tables by name. Functions and views that take any [`Mvpa`]
/// go by the ids, so pass two tables through [`align`](Self::align) first.
#[derive(Clone, Debug)]
pub struct Table {
    alphabet: Arc<Alphabet>,
    states: Names,
    tops: Names,
    initial: Vec<StateId>,
    accepting: FixedBitSet,
    /// Sorted, without repeats.
    edges: Rows<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub symbol: SymbolId,
    pub top: Option<StackSymbolId>,
    pub target: StateId,
}

#[derive(Clone, Debug)]
pub(crate) enum Names {
    /// A letter and a number.
    Counted(usize),
    Given(Arc<[Box<str>]>),
}

impl Names {
    fn len(&self) -> usize {
        match self {
            Self::Counted(count) => *count,
            Self::Given(names) => names.len(),
        }
    }

    fn get(&self, letter: char, index: usize) -> Cow<'_, str> {
        match self {
            Self::Counted(_) => format!("{letter}{index}").into(),
            Self::Given(names) => Cow::Borrowed(&names[index]),
        }
    }

    /// The names at these positions.
    fn select(&self, kept: impl ExactSizeIterator<Item = usize>) -> Self {
        match self {
            Self::Counted(_) => Self::Counted(kept.len()),
            Self::Given(names) => Self::Given(kept.map(|index| names[index].clone()).collect()),
        }
    }
}

/// The lists that make a [`Table`]. Order and repeats do not matter.
#[derive(Default)]
pub(crate) struct Parts {
    pub initial: Vec<StateId>,
    pub accepting: Vec<StateId>,
    pub transitions: Vec<Transition>,
}

impl Parts {
    pub fn finish(
        mut self,
        alphabet: Arc<Alphabet>,
        [states, tops]: [Names; 2],
        budget: &Budget,
    ) -> Result<Table, Stop> {
        budget.reserve(2 * size_of::<Edge>() * self.transitions.len())?;
        let by_source =
            (self.transitions.iter()).map(|&Transition { source, symbol, top, target }| {
                (source.index(), Edge { symbol, top, target })
            });
        let (mut unsorted, mut edges) = (Rows::grouped(states.len(), by_source), Rows::default());
        drop(self.transitions);
        for state in 0..states.len() {
            let row = &mut unsorted[state];
            budget.spend(2 + 8 * row.len())?;
            row.sort_unstable();
            edges.push_row(row.chunk_by(Edge::eq).map(|same| same[0]));
        }
        self.initial.sort_unstable();
        self.initial.dedup();
        let mut accepting = FixedBitSet::with_capacity(states.len());
        accepting.extend(self.accepting.iter().map(|state| state.index()));
        Ok(Table { alphabet, states, tops, initial: self.initial, accepting, edges })
    }
}

impl Table {
    /// The stacks and symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The number of stack symbols.
    pub fn stack_symbol_count(&self) -> usize {
        self.tops.len()
    }

    /// The number of transitions.
    pub fn transition_count(&self) -> usize {
        self.edges.items().len()
    }

    /// The states.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        StateId::range(self.state_count())
    }

    /// The name of one of the states.
    pub fn state_name(&self, state: StateId) -> Cow<'_, str> {
        self.states.get('q', state.index())
    }

    /// The name of one of the stack symbols.
    pub fn stack_symbol_name(&self, top: StackSymbolId) -> Cow<'_, str> {
        self.tops.get('g', top.index())
    }

    /// All transitions, in ascending order.
    pub fn transitions(&self) -> impl Iterator<Item = Transition> + Clone {
        self.states().flat_map(|source| {
            let edges = self.edges(source).iter();
            edges.map(move |&Edge { symbol, top, target }| Transition {
                source,
                symbol,
                top,
                target,
            })
        })
    }

    /// Whether every word has at most one run.
    pub fn is_deterministic(&self) -> bool {
        let competes = |pair: &[Edge]| {
            pair[0].symbol == pair[1].symbol
                && (pair[0].top == pair[1].top || self.role(&pair[0].symbol).kind == Kind::Call)
        };
        self.initial.len() <= 1 && !self.edges.iter().any(|row| row.windows(2).any(competes))
    }

    pub(crate) fn edges(&self, source: StateId) -> &[Edge] {
        &self.edges[source.index()]
    }

    /// The edges on `symbol` whose top is at least `top`.
    fn edges_from(
        &self,
        source: StateId,
        symbol: SymbolId,
        top: Option<StackSymbolId>,
    ) -> impl Iterator<Item = &Edge> {
        let edges = self.edges(source);
        let first = edges.partition_point(|edge| (edge.symbol, edge.top) < (symbol, top));
        edges[first..].iter().take_while(move |edge| edge.symbol == symbol)
    }

    fn parts(&self) -> Parts {
        Parts {
            initial: self.initial.clone(),
            accepting: self.accepting.ones().map(StateId::at).collect(),
            transitions: self.transitions().collect(),
        }
    }

    fn names(&self) -> [Names; 2] {
        [self.states.clone(), self.tops.clone()]
    }
}

impl Mvpa for Table {
    type State = StateId;
    type Symbol = SymbolId;
    type StackSymbol = StackSymbolId;

    fn stacks(&self) -> usize {
        self.alphabet.stacks()
    }

    fn role(&self, symbol: &SymbolId) -> Role {
        self.alphabet.role(*symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = StateId> {
        self.initial.iter().copied()
    }

    fn is_accepting(&self, state: &StateId) -> bool {
        self.accepting.contains(state.index())
    }

    fn symbols(&self, from: &StateId, out: &mut Vec<SymbolId>) {
        out.extend(
            self.edges(*from).chunk_by(|a, b| a.symbol == b.symbol).map(|same| same[0].symbol),
        );
    }

    fn internals(&self, from: &StateId, on: &SymbolId, out: &mut Vec<StateId>) {
        out.extend(self.edges_from(*from, *on, None).map(|edge| edge.target));
    }

    fn calls(&self, from: &StateId, on: &SymbolId, out: &mut Vec<(StateId, StackSymbolId)>) {
        out.extend(
            self.edges_from(*from, *on, None).filter_map(|edge| Some((edge.target, edge.top?))),
        );
    }

    fn returns(
        &self,
        from: &StateId,
        on: &SymbolId,
        top: Option<&StackSymbolId>,
        out: &mut Vec<StateId>,
    ) {
        let edges = self.edges_from(*from, *on, top.copied());
        out.extend(edges.take_while(|edge| edge.top.as_ref() == top).map(|edge| edge.target));
    }
}
