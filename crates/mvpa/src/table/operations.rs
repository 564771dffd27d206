//! The closure operations on tables.

use std::borrow::Cow;
use std::sync::Arc;

use omega_core::graph::reachable;
use omega_core::hash::IndexSet;
use omega_core::{Budget, Id, Rows, StateId, Stop, SymbolId};

use super::{Alphabet, Edge, Names, Parts, Table};
use crate::{Bound, Determinized, Error, Intersection, Kind, Mvpa, StackSymbolId, Transition};

impl Table {
    /// The automaton with one state that accepts every word over `alphabet`.
    pub fn all_words(alphabet: Alphabet, budget: &Budget) -> Result<Self, Stop> {
        let (state, top) = (StateId::default(), Some(StackSymbolId::default()));
        let mut parts =
            Parts { initial: vec![state], accepting: vec![state], transitions: Vec::new() };
        for symbol in alphabet.symbols() {
            let tops = match alphabet.role(symbol).kind {
                Kind::Call => [top; 2],
                Kind::Return => [top, None],
                Kind::Internal => [None; 2],
            };
            parts.transitions.extend(tops.map(|top| Transition {
                source: state,
                symbol,
                top,
                target: state,
            }));
        }
        parts.finish(Arc::new(alphabet), [1, 1].map(Names::Counted), budget)
    }

    /// Both tables over the union of their alphabets. The symbols of this one keep their ids.
    pub fn align<'a>(
        &'a self,
        other: &'a Self,
        budget: &Budget,
    ) -> Result<[Cow<'a, Self>; 2], Error> {
        if Arc::ptr_eq(&self.alphabet, &other.alphabet) {
            return Ok([self, other].map(Cow::Borrowed));
        } else if self.stacks() != other.stacks() {
            return Err(Error::Stacks(self.stacks(), other.stacks()));
        }
        let mut alphabet = self.alphabet().clone();
        let declare = |symbol| alphabet.declare(other.alphabet.name(symbol), other.role(&symbol));
        let ids: Vec<_> = other.alphabet.symbols().map(declare).collect::<Result<_, _>>()?;
        let alphabet = Arc::new(alphabet);
        let other = other.relabel(Arc::clone(&alphabet), |symbol| [ids[symbol.index()]], budget)?;
        Ok([Self { alphabet, ..self.clone() }, other].map(Cow::Owned))
    }

    /// Replaces each symbol by any number of others, with the same role.
    pub(crate) fn relabel<I: IntoIterator<Item = SymbolId>>(
        &self,
        alphabet: Arc<Alphabet>,
        new: impl Fn(SymbolId) -> I,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut parts = self.parts();
        for step in std::mem::take(&mut parts.transitions) {
            let before = parts.transitions.len();
            parts
                .transitions
                .extend(new(step.symbol).into_iter().map(|symbol| Transition { symbol, ..step }));
            budget.spend(2 * (1 + parts.transitions.len() - before))?;
        }
        parts.finish(alphabet, self.names(), budget)
    }

    /// Two tables over one alphabet, side by side. This one's states and stack symbols come first.
    pub(crate) fn beside(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        let (states, tops) = (self.state_count(), self.stack_symbol_count());
        let counts = [states + other.state_count(), tops + other.stack_symbol_count()];
        StateId::new(counts[0].max(counts[1]))?;
        let (mut parts, more) = (self.parts(), other.parts());
        let state = |state: StateId| StateId::at(states + state.index());
        parts.initial.extend(more.initial.into_iter().map(state));
        parts.accepting.extend(more.accepting.into_iter().map(state));
        parts.transitions.extend(more.transitions.into_iter().map(|step| {
            let top = step.top.map(|top| Id::at(tops + top.index()));
            Transition { source: state(step.source), target: state(step.target), top, ..step }
        }));
        parts.finish(Arc::clone(&self.alphabet), counts.map(Names::Counted), budget)
    }

    /// The words that either accepts.
    pub fn union(&self, other: &Self, budget: &Budget) -> Result<Self, Error> {
        let [left, right] = self.align(other, budget)?;
        Ok(left.beside(&right, budget)?)
    }

    /// The words that both accept.
    pub fn intersect(&self, other: &Self, budget: &Budget) -> Result<Self, Error> {
        let [left, right] = self.align(other, budget)?;
        Ok(left.product(&right, budget)?)
    }

    /// The intersection of two tables over one alphabet.
    pub(crate) fn product(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        self.tabulate(Intersection(self, other), None, budget)?.trim(budget)
    }

    /// A deterministic automaton for the accepted words within `bound`. It accepts no others.
    pub fn determinize(&self, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        self.subsets(false, bound, budget)
    }

    /// A deterministic automaton for the rejected words within `bound`. It accepts no others.
    pub fn complement(&self, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        self.subsets(true, bound, budget)
    }

    fn subsets(&self, is_complement: bool, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        let reduced = self.reduce(budget)?;
        let lazy = Determinized::of_table(&reduced, is_complement, Some(bound), budget)?;
        self.tabulate(lazy, Some(bound), budget)?.reduce(budget)
    }

    /// Gives each symbol the name `rename(old name)`. Symbols with one role may get one name.
    pub fn rename<'a, S: AsRef<str>>(
        &'a self,
        rename: impl Fn(&'a str) -> S,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut alphabet = Alphabet::new(self.stacks())?;
        let declare =
            |old| alphabet.declare(rename(self.alphabet.name(old)).as_ref(), self.role(&old));
        let ids: Vec<_> = self.alphabet.symbols().map(declare).collect::<Result<_, _>>()?;
        Ok(self.relabel(Arc::new(alphabet), |symbol| [ids[symbol.index()]], budget)?)
    }

    /// The accepted words with only the symbols that are `kept`.
    ///
    /// Only internal symbols can be erased: without a call or a return, the stack is not visible.
    pub fn project(&self, kept: impl Fn(&str) -> bool, budget: &Budget) -> Result<Self, Error> {
        let (mut alphabet, mut ids) = (Alphabet::new(self.stacks())?, Vec::new());
        for (name, role) in
            self.alphabet.symbols().map(|it| (self.alphabet.name(it), self.role(&it)))
        {
            ids.push(match kept(name) {
                true => Some(alphabet.declare(name, role)?),
                false if role.kind == Kind::Internal => None,
                false => return Err(Error::NotInternal(name.to_owned(), role)),
            });
        }
        // Only the initial states and the targets of kept symbols remain, each with its silent closure.
        let erased = self.transitions().filter(|step| ids[step.symbol.index()].is_none());
        let silent =
            Rows::grouped(self.state_count(), erased.map(|it| (it.source.index(), it.target)));
        let successors = |state: StateId| self.edges(state).iter().map(|edge| edge.target);
        let reached = reachable(self.state_count(), self.initial_states(), successors, budget)?;
        let visible = reached
            .iter()
            .flat_map(|&it| self.edges(it))
            .filter(|it| ids[it.symbol.index()].is_some());
        let sources: IndexSet<_> =
            self.initial_states().chain(visible.map(|edge| edge.target)).collect();
        let mut parts = Parts { initial: self.initial.clone(), ..Parts::default() };
        for source in sources {
            let (mut closure, mut next) = (IndexSet::from_iter([source]), 0);
            while let Some(&state) = closure.get_index(next) {
                next += 1;
                budget.spend(8 * (1 + self.edges(state).len()))?;
                closure.extend(&silent[state.index()]);
                parts.accepting.extend(self.is_accepting(&state).then_some(source));
                parts.transitions.extend(self.edges(state).iter().filter_map(
                    |&Edge { symbol, top, target }| {
                        Some(Transition { source, symbol: ids[symbol.index()]?, top, target })
                    },
                ));
            }
        }
        Ok(parts.finish(Arc::new(alphabet), self.names(), budget)?.trim(budget)?)
    }
}
