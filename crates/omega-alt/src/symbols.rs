//! The bridge between the user's own symbols and labels, both ways.

use std::cell::RefCell;

use omega_automaton::{Alphabet, Edge, Label, Labels, Marks, NamingError};
use omega_core::hash::{HashMap, IndexMap, IndexSet};
use omega_core::{Automaton, Budget, Id, Printer, StateId, Stop, Symbol, SymbolId};

use crate::{Alternating, Breakpoint, Table};

/// A finite alphabet of the user's symbols, each of which is one letter.
#[derive(Clone, Debug)]
pub struct Symbols<Y> {
    /// Their names.
    pub alphabet: Alphabet,
    /// The labels of every table made here.
    pub labels: Labels,
    letters: IndexMap<Y, Label>,
}

impl<Y: Symbol> Symbols<Y> {
    /// The alphabet of `symbols`, with the names that `printer` gives.
    pub fn new(
        symbols: impl IntoIterator<Item = Y>,
        printer: &impl Printer<Y>,
    ) -> Result<Self, NamingError> {
        let symbols: IndexSet<Y> = symbols.into_iter().collect();
        let mut names = IndexSet::default();
        if let Some(name) = symbols.iter().find_map(|symbol| names.replace(printer.print(symbol))) {
            return Err(NamingError::SameName(name));
        }
        let (alphabet, mut labels) = (Alphabet::symbols(names), Labels::default());
        let letter =
            |(at, symbol)| Ok((symbol, alphabet.symbol_label(SymbolId::new(at)?, &mut labels)?));
        let letters = symbols.into_iter().enumerate().map(letter).collect::<Result<_, Stop>>()?;
        Ok(Self { alphabet, labels, letters })
    }

    /// Explores `automaton`. A symbol that is not in the alphabet matches no letter.
    pub fn table<A: Alternating<Symbol = Y>>(
        &mut self,
        automaton: &A,
        budget: &Budget,
    ) -> Result<Table<A::State>, Stop> {
        let universe = self.alphabet.universe(&mut self.labels)?;
        let label_of = |symbol: &Y| self.letters.get(symbol).copied().unwrap_or(Label::FALSE);
        Table::explore(automaton, label_of, |a, b| a == b, universe, &mut self.labels, budget)
    }

    /// The [`Breakpoint`] construction on `table`, as an on-the-fly Büchi automaton over the symbols.
    /// Its steps work under a clone of `budget`, which counts its own work.
    pub fn nondeterministic<S>(
        mut self,
        table: &Table<S>,
        budget: &Budget,
    ) -> Result<Nondeterministic<Y>, Stop> {
        let breakpoint = Breakpoint::new(table, &mut self.labels, budget)?;
        let sets = breakpoint.sets();
        let known =
            Known { breakpoint, labels: self.labels, edges: HashMap::default(), stop: None };
        Ok(Nondeterministic {
            letters: self.letters,
            sets,
            known: known.into(),
            budget: budget.clone(),
        })
    }
}

/// An alternating automaton without its alternation, for the searches of `omega_core`.
///
/// A state is a macrostate, and the number of sets that have been met in turn. If the budget runs
/// out, [`Automaton::status`] says so.
#[derive(Debug)]
pub struct Nondeterministic<Y> {
    letters: IndexMap<Y, Label>,
    sets: usize,
    known: RefCell<Known>,
    budget: Budget,
}

#[derive(Debug)]
struct Known {
    breakpoint: Breakpoint,
    labels: Labels,
    edges: HashMap<StateId, Vec<Edge>>,
    stop: Option<Stop>,
}

impl Known {
    fn follow(
        &mut self,
        from: StateId,
        letter: Label,
        mut each: impl FnMut(StateId, Marks),
        budget: &Budget,
    ) -> Result<(), Stop> {
        if !self.edges.contains_key(&from) {
            let mut edges = Vec::new();
            self.breakpoint.edges(from, &mut edges, &mut self.labels, budget)?;
            self.edges.insert(from, edges);
        }
        for edge in &self.edges[&from] {
            if self.labels.implies(letter, edge.label)? {
                each(edge.target, edge.marks);
            }
        }
        Ok(())
    }
}

impl<Y: Symbol> Automaton for Nondeterministic<Y> {
    type State = (StateId, usize);
    type Symbol = Y;

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        let initial = self.known.borrow().breakpoint.initial().to_vec();
        initial.into_iter().map(|state| (state, 0))
    }

    fn symbols(&self, _: &Self::State, out: &mut Vec<Y>) {
        out.extend(self.letters.keys().cloned());
    }

    fn successors(&self, &(from, met): &Self::State, on: &Y, out: &mut Vec<Self::State>) {
        let (known, met) = (&mut *self.known.borrow_mut(), met % self.sets);
        if let (Some(&letter), None) = (self.letters.get(on), known.stop) {
            let step = |to, marks: Marks| {
                out.push((to, met + (marks.bits() >> met).trailing_ones() as usize))
            };
            known.stop = known.follow(from, letter, step, &self.budget).err();
        }
    }

    fn is_accepting(&self, &(_, met): &Self::State) -> bool {
        met == self.sets
    }

    fn status(&self) -> Result<(), Stop> {
        self.known.borrow().stop.map_or(Ok(()), Err)
    }
}
