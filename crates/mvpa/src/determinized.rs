//! Lazy determinisation and complement.

use std::cell::{Cell, RefCell};

use omega_core::hash::{HashSet, IndexSet};
use omega_core::{Budget, Id, Stop};

use crate::subsets::{Frame, Macrostate, Subsets};
use crate::{Bound, Mvpa, Position, Role, StackId, Table};

/// A deterministic automaton for the bounded words that another accepts, or for those that it
/// rejects. It accepts no word past the bound, and computes a state when it is asked for.
///
/// A state is a set of compositions of [`Interface`](crate::Interface)s. Interfaces that leave the
/// same contents on their stack count as one. The number of states is at worst doubly exponential
/// in the bound.
///
/// ```
/// use mvpa::{Bound, Budget, Determinized, Intersection, Table, empty};
///
/// let table: Table = "mvpa 1\nstacks 1\ncall 1 a\ninitial p\nfinal q\np a -> q push g".parse()?;
/// let (bound, budget) = (Bound::Rounds(1), Budget::unlimited());
/// let complement = Determinized::complement(&table, table.alphabet().symbols(), bound, &budget)?;
/// assert!(empty(Intersection(&table, &complement), bound, &budget)?.holds());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Determinized<'b, A: Mvpa> {
    subsets: RefCell<Subsets<A>>,
    initial: Macrostate,
    /// Without it, the states do not count, and the caller must keep to a bound.
    bound: Option<Bound>,
    /// The alphabet of a complement.
    rejecting: Option<IndexSet<A::Symbol>>,
    budget: &'b Budget,
    status: Cell<Result<(), Stop>>,
}

type State = (Macrostate, Position);

impl<'b, A: Mvpa> Determinized<'b, A> {
    /// The words within `bound` that `automaton` accepts.
    pub fn new(automaton: A, bound: Bound, budget: &'b Budget) -> Result<Self, Stop> {
        Self::knowing(automaton, HashSet::default(), Some(bound), budget)
    }

    fn knowing(
        automaton: A,
        universal: HashSet<A::State>,
        bound: Option<Bound>,
        budget: &'b Budget,
    ) -> Result<Self, Stop> {
        let (subsets, initial) = Subsets::new(automaton, universal, budget)?;
        let (subsets, status) = (RefCell::new(subsets), Cell::new(Ok(())));
        Ok(Self { subsets, initial, bound, rejecting: None, budget, status })
    }

    /// The words over `alphabet` and within `bound` that `automaton` rejects.
    pub fn complement(
        automaton: A,
        alphabet: impl IntoIterator<Item = A::Symbol>,
        bound: Bound,
        budget: &'b Budget,
    ) -> Result<Self, Stop> {
        let rejecting = Some(alphabet.into_iter().collect());
        Ok(Self { rejecting, ..Self::new(automaton, bound, budget)? })
    }

    /// The states in which the underlying automaton can be after the words that lead to `state`.
    pub fn members(&self, state: &(Macrostate, Position)) -> Vec<A::State> {
        let subsets = self.subsets.borrow();
        let states: IndexSet<_> = subsets.members(state.0).iter().map(|member| member.1).collect();
        states.into_iter().map(|state| subsets.numbered.states[state].clone()).collect()
    }

    fn advance(&self, from: Position, stack: StackId) -> Option<Position> {
        self.bound.map_or(Some(from), |bound| bound.advance(from, stack))
    }

    fn noting<T>(&self, outcome: Result<T, Stop>) -> Option<T> {
        outcome.inspect_err(|&stop| self.status.set(Err(stop))).ok()
    }

    fn step(
        &self,
        from: &State,
        on: &A::Symbol,
        top: Option<Frame>,
    ) -> Option<(State, Option<Frame>)> {
        let position = self.advance(from.1, self.role(on).stack)?;
        if self.rejecting.as_ref().is_some_and(|alphabet| !alphabet.contains(on)) {
            return None;
        }
        let subsets = &mut *self.subsets.borrow_mut();
        let symbol = self.noting(subsets.numbered.symbol(on.clone()))?;
        let (mut to, pushed) = self.noting(subsets.step(from.0, symbol, top, self.budget))?;
        let stacks = if position == from.1 { 0 } else { subsets.numbered.automaton.stacks() };
        for retired in StackId::range(stacks).filter(|&it| self.advance(position, it).is_none()) {
            to = self.noting(subsets.forget(retired, to, self.budget))?;
        }
        (self.rejecting.is_some() || !subsets.members(to).is_empty())
            .then_some(((to, position), pushed))
    }

    fn offered(&self, from: Macrostate) -> Result<Vec<A::Symbol>, Stop> {
        let (subsets, mut symbols) = (&mut *self.subsets.borrow_mut(), IndexSet::default());
        for index in 0..subsets.members(from).len() {
            let offers = subsets.numbered.offers(subsets.members(from)[index].1, self.budget)?;
            self.budget.spend(4 * offers.len())?;
            symbols.extend(offers.map(|offer| subsets.numbered.offer(offer).0));
        }
        Ok(symbols.into_iter().map(|symbol| subsets.numbered.symbols[symbol].clone()).collect())
    }
}

impl<'b> Determinized<'b, &'b Table> {
    /// For a trimmed table. Without a bound, it takes fewer states, but may have infinitely many.
    pub(crate) fn of_table(
        table: &'b Table,
        is_complement: bool,
        bound: Option<Bound>,
        budget: &'b Budget,
    ) -> Result<Self, Stop> {
        let rejecting = is_complement.then(|| table.alphabet().symbols().collect());
        Ok(Self {
            rejecting,
            ..Self::knowing(table, table.universal_states(budget)?, bound, budget)?
        })
    }
}

impl<A: Mvpa> Mvpa for Determinized<'_, A> {
    type State = (Macrostate, Position);
    type Symbol = A::Symbol;
    type StackSymbol = Frame;

    fn stacks(&self) -> usize {
        self.subsets.borrow().numbered.automaton.stacks()
    }

    fn role(&self, symbol: &A::Symbol) -> Role {
        self.subsets.borrow().numbered.automaton.role(symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = State> {
        std::iter::once((self.initial, Position::default()))
    }

    fn is_accepting(&self, state: &State) -> bool {
        self.subsets.borrow().is_accepting(state.0) != self.rejecting.is_some()
    }

    fn symbols(&self, from: &State, out: &mut Vec<A::Symbol>) {
        let is_bounded = |on: &A::Symbol| self.advance(from.1, self.role(on).stack).is_some();
        match &self.rejecting {
            Some(alphabet) => out.extend(alphabet.iter().filter(|on| is_bounded(on)).cloned()),
            None => out
                .extend(self.noting(self.offered(from.0)).into_iter().flatten().filter(is_bounded)),
        }
    }

    fn internals(&self, from: &State, on: &A::Symbol, out: &mut Vec<State>) {
        out.extend(self.step(from, on, None).map(|(to, _)| to));
    }

    fn calls(&self, from: &State, on: &A::Symbol, out: &mut Vec<(State, Frame)>) {
        out.extend(self.step(from, on, None).and_then(|(to, pushed)| Some((to, pushed?))));
    }

    fn returns(&self, from: &State, on: &A::Symbol, top: Option<&Frame>, out: &mut Vec<State>) {
        out.extend(self.step(from, on, top.copied()).map(|(to, _)| to));
    }

    fn status(&self) -> Result<(), Stop> {
        self.status.get()
    }
}
