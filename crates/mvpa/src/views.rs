//! Automata that are made of others, and build nothing.

use std::cell::RefCell;

use omega_core::hash::IndexSet;
use omega_core::{Stop, Symbol};

use crate::{Mvpa, Role};

/// A state or stack symbol of one operand of a [`Union`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Either<L, R> {
    /// Of the first.
    Left(L),
    /// Of the second.
    Right(R),
}

/// What `fill` appends.
fn listed<T>(fill: impl FnOnce(&mut Vec<T>)) -> Vec<T> {
    let mut items = Vec::new();
    fill(&mut items);
    items
}

/// The words that either automaton accepts: both, side by side.
#[derive(Clone, Copy, Debug)]
pub struct Union<L, R>(pub L, pub R);

impl<L: Mvpa, R: Mvpa<Symbol = L::Symbol>> Mvpa for Union<L, R> {
    type State = Either<L::State, R::State>;
    type Symbol = L::Symbol;
    type StackSymbol = Either<L::StackSymbol, R::StackSymbol>;

    fn stacks(&self) -> usize {
        self.0.stacks().max(self.1.stacks())
    }

    fn role(&self, symbol: &L::Symbol) -> Role {
        self.0.role(symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        self.0.initial_states().map(Either::Left).chain(self.1.initial_states().map(Either::Right))
    }

    fn is_accepting(&self, state: &Self::State) -> bool {
        match state {
            Either::Left(state) => self.0.is_accepting(state),
            Either::Right(state) => self.1.is_accepting(state),
        }
    }

    fn symbols(&self, from: &Self::State, out: &mut Vec<L::Symbol>) {
        match from {
            Either::Left(from) => self.0.symbols(from, out),
            Either::Right(from) => self.1.symbols(from, out),
        }
    }

    fn internals(&self, from: &Self::State, on: &L::Symbol, out: &mut Vec<Self::State>) {
        match from {
            Either::Left(from) => {
                out.extend(
                    listed(|it| self.0.internals(from, on, it)).into_iter().map(Either::Left),
                );
            }
            Either::Right(from) => {
                out.extend(
                    listed(|it| self.1.internals(from, on, it)).into_iter().map(Either::Right),
                );
            }
        }
    }

    fn calls(
        &self,
        from: &Self::State,
        on: &L::Symbol,
        out: &mut Vec<(Self::State, Self::StackSymbol)>,
    ) {
        match from {
            Either::Left(from) => {
                let calls = listed(|it| self.0.calls(from, on, it)).into_iter();
                out.extend(calls.map(|(to, top)| (Either::Left(to), Either::Left(top))));
            }
            Either::Right(from) => {
                let calls = listed(|it| self.1.calls(from, on, it)).into_iter();
                out.extend(calls.map(|(to, top)| (Either::Right(to), Either::Right(top))));
            }
        }
    }

    fn returns(
        &self,
        from: &Self::State,
        on: &L::Symbol,
        top: Option<&Self::StackSymbol>,
        out: &mut Vec<Self::State>,
    ) {
        let (left, right) = match top {
            Some(Either::Left(top)) => (Some(Some(top)), None),
            Some(Either::Right(top)) => (None, Some(Some(top))),
            None => (Some(None), Some(None)),
        };
        match (from, left, right) {
            (Either::Left(from), Some(top), _) => {
                out.extend(
                    listed(|it| self.0.returns(from, on, top, it)).into_iter().map(Either::Left),
                );
            }
            (Either::Right(from), _, Some(top)) => {
                out.extend(
                    listed(|it| self.1.returns(from, on, top, it)).into_iter().map(Either::Right),
                );
            }
            _ => {}
        }
    }

    fn status(&self) -> Result<(), Stop> {
        self.0.status().and(self.1.status())
    }
}

/// The words that both automata accept: pairs of states, and pairs of stack symbols.
///
/// The first operand proposes the symbols, so it should be the one with fewer.
#[derive(Clone, Copy, Debug)]
pub struct Intersection<L, R>(pub L, pub R);

/// Appends all pairs. The right operand is asked only if the left one has an answer.
fn pairs<A: Clone, B: Clone, T>(
    left: impl FnOnce(&mut Vec<A>),
    right: impl FnOnce(&mut Vec<B>),
    pair: impl Fn(A, B) -> T,
    out: &mut Vec<T>,
) {
    let left = listed(left);
    let right = if left.is_empty() { Vec::new() } else { listed(right) };
    for one in left {
        out.extend(right.iter().map(|other| pair(one.clone(), other.clone())));
    }
}

impl<L: Mvpa, R: Mvpa<Symbol = L::Symbol>> Mvpa for Intersection<L, R> {
    type State = (L::State, R::State);
    type Symbol = L::Symbol;
    type StackSymbol = (L::StackSymbol, R::StackSymbol);

    fn stacks(&self) -> usize {
        self.0.stacks().max(self.1.stacks())
    }

    fn role(&self, symbol: &L::Symbol) -> Role {
        self.0.role(symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        let with_all =
            |left: L::State| self.1.initial_states().map(move |right| (left.clone(), right));
        self.0.initial_states().flat_map(with_all)
    }

    fn is_accepting(&self, (left, right): &Self::State) -> bool {
        self.0.is_accepting(left) && self.1.is_accepting(right)
    }

    fn symbols(&self, (left, _): &Self::State, out: &mut Vec<L::Symbol>) {
        self.0.symbols(left, out);
    }

    fn internals(&self, (left, right): &Self::State, on: &L::Symbol, out: &mut Vec<Self::State>) {
        pairs(
            |it| self.0.internals(left, on, it),
            |it| self.1.internals(right, on, it),
            |p, q| (p, q),
            out,
        );
    }

    fn calls(
        &self,
        (left, right): &Self::State,
        on: &L::Symbol,
        out: &mut Vec<(Self::State, Self::StackSymbol)>,
    ) {
        let pair = |(p, g), (q, h)| ((p, q), (g, h));
        pairs(|it| self.0.calls(left, on, it), |it| self.1.calls(right, on, it), pair, out);
    }

    fn returns(
        &self,
        (left, right): &Self::State,
        on: &L::Symbol,
        top: Option<&Self::StackSymbol>,
        out: &mut Vec<Self::State>,
    ) {
        pairs(
            |it| self.0.returns(left, on, top.map(|top| &top.0), it),
            |it| self.1.returns(right, on, top.map(|top| &top.1), it),
            |p, q| (p, q),
            out,
        );
    }

    fn status(&self) -> Result<(), Stop> {
        self.0.status().and(self.1.status())
    }
}

/// An automaton whose symbols go by other names. If several get one name, that is a projection,
/// such as the one that drops a track from symbols that are tuples.
pub struct Renamed<A: Mvpa, F, G> {
    automaton: A,
    rename: F,
    role: G,
    symbols: RefCell<Vec<A::Symbol>>,
}

impl<A: Mvpa, Y: Symbol, F: Fn(&A::Symbol) -> Y, G: Fn(&Y) -> Role> Renamed<A, F, G> {
    /// `role` gives the roles of the new symbols. A move whose role would change is dropped.
    pub fn new(automaton: A, rename: F, role: G) -> Self {
        Self { automaton, rename, role, symbols: RefCell::default() }
    }

    /// Visits the symbols of `from` that are now called `name`.
    fn each(&self, from: &A::State, name: &Y, visit: impl FnMut(A::Symbol)) {
        let mut symbols = self.symbols.borrow_mut();
        self.automaton.symbols(from, &mut symbols);
        let fits =
            |old: &_| (self.rename)(old) == *name && self.automaton.role(old) == (self.role)(name);
        symbols.drain(..).filter(fits).for_each(visit);
    }
}

impl<A: Mvpa, Y: Symbol, F: Fn(&A::Symbol) -> Y, G: Fn(&Y) -> Role> Mvpa for Renamed<A, F, G> {
    type State = A::State;
    type Symbol = Y;
    type StackSymbol = A::StackSymbol;

    fn stacks(&self) -> usize {
        self.automaton.stacks()
    }

    fn role(&self, symbol: &Y) -> Role {
        (self.role)(symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = A::State> {
        self.automaton.initial_states()
    }

    fn is_accepting(&self, state: &A::State) -> bool {
        self.automaton.is_accepting(state)
    }

    fn symbols(&self, from: &A::State, out: &mut Vec<Y>) {
        let old = listed(|it| self.automaton.symbols(from, it));
        out.extend(old.iter().map(&self.rename).collect::<IndexSet<_>>());
    }

    fn internals(&self, from: &A::State, on: &Y, out: &mut Vec<A::State>) {
        self.each(from, on, |old| self.automaton.internals(from, &old, out));
    }

    fn calls(&self, from: &A::State, on: &Y, out: &mut Vec<(A::State, A::StackSymbol)>) {
        self.each(from, on, |old| self.automaton.calls(from, &old, out));
    }

    fn returns(
        &self,
        from: &A::State,
        on: &Y,
        top: Option<&A::StackSymbol>,
        out: &mut Vec<A::State>,
    ) {
        self.each(from, on, |old| self.automaton.returns(from, &old, top, out));
    }

    fn status(&self) -> Result<(), Stop> {
        self.automaton.status()
    }
}

/// One word, or all words over some symbols, with the stacks and roles of an automaton.
pub(crate) struct Words<'a, A: Mvpa> {
    like: &'a A,
    symbols: &'a [A::Symbol],
    is_one_word: bool,
}

impl<'a, A: Mvpa> Words<'a, A> {
    pub fn one(word: &'a [A::Symbol], like: &'a A) -> Self {
        Self { like, symbols: word, is_one_word: true }
    }

    /// It must be asked only about the symbols that it lists.
    pub fn all(alphabet: &'a [A::Symbol], like: &'a A) -> Self {
        Self { like, symbols: alphabet, is_one_word: false }
    }

    fn after(&self, read: usize, on: &A::Symbol) -> Option<usize> {
        if self.is_one_word {
            (self.symbols.get(read)? == on).then_some(read + 1)
        } else {
            Some(read)
        }
    }
}

impl<A: Mvpa> Mvpa for Words<'_, A> {
    type State = usize;
    type Symbol = A::Symbol;
    type StackSymbol = ();

    fn stacks(&self) -> usize {
        self.like.stacks()
    }

    fn role(&self, symbol: &A::Symbol) -> Role {
        self.like.role(symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0)
    }

    fn is_accepting(&self, &read: &usize) -> bool {
        !self.is_one_word || read == self.symbols.len()
    }

    fn symbols(&self, &read: &usize, out: &mut Vec<A::Symbol>) {
        let count = if self.is_one_word { 1 } else { usize::MAX };
        out.extend(self.symbols[read..].iter().take(count).cloned());
    }

    fn internals(&self, &read: &usize, on: &A::Symbol, out: &mut Vec<usize>) {
        out.extend(self.after(read, on));
    }

    fn calls(&self, &read: &usize, on: &A::Symbol, out: &mut Vec<(usize, ())>) {
        out.extend(self.after(read, on).map(|next| (next, ())));
    }

    fn returns(&self, &read: &usize, on: &A::Symbol, _: Option<&()>, out: &mut Vec<usize>) {
        out.extend(self.after(read, on));
    }
}
