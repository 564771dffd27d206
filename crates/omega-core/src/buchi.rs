//! Any [`Automaton`] read as a Büchi automaton: emptiness, membership and intersection, on the fly.
//!
//! Source: Couvreur, "On-the-fly verification of linear temporal logic", 1999. The search stops at
//! the first edge that closes a cycle through an accepting state, and stores no edges.
//!
//! ```
//! use omega_core::{Automaton, Budget, Lasso, buchi};
//!
//! /// The words with infinitely many of one letter.
//! struct Often(char);
//!
//! impl Automaton for Often {
//!     type State = bool;
//!     type Symbol = char;
//!     fn initial_states(&self) -> impl Iterator<Item = bool> { [false].into_iter() }
//!     fn symbols(&self, _: &bool, out: &mut Vec<char>) { out.extend(['a', 'b']) }
//!     fn successors(&self, _: &bool, on: &char, out: &mut Vec<bool>) { out.push(*on == self.0) }
//!     fn is_accepting(&self, seen: &bool) -> bool { *seen }
//! }
//!
//! let (both, budget) = (buchi::Product::new(Often('a'), Often('b')), Budget::unlimited());
//! let run = buchi::accepting_run(&both, &budget)?.expect("(ab)^ω has both");
//! assert!(buchi::accepts(&Often('b'), &run.map(|(_, symbol)| *symbol), &budget)?.is_some());
//! assert!(buchi::accepts(&both, &Lasso { stem: vec!['b'], cycle: vec!['a'] }, &budget)?.is_none());
//! # Ok::<(), omega_core::Stop>(())
//! ```

use std::cell::RefCell;

use smallvec::SmallVec;

use crate::graph::{OpenSccs, shortest_path};
use crate::{Automaton, Budget, Interner, Lasso, StateId, Stop};

/// A run: each state with the symbol that is read there.
pub type Run<A> = Lasso<(<A as Automaton>::State, <A as Automaton>::Symbol)>;

/// An accepting run, or `None` if the language is empty.
pub fn accepting_run<A: Automaton>(automaton: &A, budget: &Budget) -> Result<Option<Run<A>>, Stop> {
    let (states, sccs, symbols, targets) = Default::default();
    let mut search = Search { automaton, budget, states, sccs, symbols, targets };
    let run = search.state_on_accepting_cycle()?.map(|state| search.run_through(state));
    automaton.status()?;
    Ok(run.transpose()?.flatten())
}

/// An accepting run on `word`, or `None` if the word is rejected.
pub fn accepts<A: Automaton>(
    automaton: &A,
    word: &Lasso<A::Symbol>,
    budget: &Budget,
) -> Result<Option<Run<A>>, Stop> {
    let run = accepting_run(&OnWord { automaton, word }, budget)?;
    Ok(run.map(|run| run.map(|((state, _), symbol)| (state.clone(), symbol.clone())).shortest()))
}

struct Search<'a, A: Automaton> {
    automaton: &'a A,
    budget: &'a Budget,
    states: Interner<StateId, A::State>,
    sccs: OpenSccs<StateId>,
    symbols: Vec<A::Symbol>,
    targets: Vec<A::State>,
}

impl<A: Automaton> Search<'_, A> {
    fn state_on_accepting_cycle(&mut self) -> Result<Option<StateId>, Stop> {
        let mut pending = Vec::new();
        self.targets.extend(self.automaton.initial_states());
        self.intern_targets(&mut pending)?;
        pending.reverse();
        // Each state of the search path, with the place where its successors start in `pending`.
        let mut path: Vec<(StateId, usize)> = Vec::new();
        // Those that accept. Each is still alone in its component, or the search would have ended.
        let mut accepting = Vec::new();
        loop {
            if let Some((state, _)) = path.pop_if(|(_, start)| *start == pending.len()) {
                while self.sccs.leave(state).is_some() {}
                accepting.pop_if(|last| *last == state);
                continue;
            }
            let Some(state) = pending.pop() else { return Ok(None) };
            if self.sccs.has_entered(state) {
                if self.sccs.return_to(state)
                    && let Some(&goal) = accepting.last().filter(|&&q| self.sccs.is_current(q))
                {
                    return Ok(Some(goal));
                }
                continue;
            }
            self.sccs.enter(state)?;
            accepting.extend(self.automaton.is_accepting(&self.states[state]).then_some(state));
            let start = pending.len();
            path.push((state, start));
            self.automaton.symbols(&self.states[state], &mut self.symbols);
            for symbol in self.symbols.drain(..) {
                self.automaton.successors(&self.states[state], &symbol, &mut self.targets);
                self.budget.spend(8)?;
            }
            self.intern_targets(&mut pending)?;
            pending[start..].reverse();
        }
    }

    fn intern_targets(&mut self, ids: &mut Vec<StateId>) -> Result<(), Stop> {
        self.budget.spend(8 * (1 + self.targets.len()))?;
        let keys: SmallVec<[_; 8]> = self.targets.iter().map(|to| self.states.key(to)).collect();
        for (key, target) in keys.into_iter().zip(self.targets.drain(..)) {
            ids.push(self.states.intern_keyed(key, target)?);
        }
        self.budget.check_states(self.states.len())
    }

    /// Shortest paths to `goal` and around it, among the states that the search has expanded.
    /// They exist unless the automaton has cut an answer short.
    fn run_through(&self, goal: StateId) -> Result<Option<Run<A>>, Stop> {
        let path = |roots: &[StateId]| {
            let edges = |state| self.transitions(state).into_iter().map(|(_, to)| (to, to));
            let roots = roots.iter().copied();
            shortest_path(self.states.len(), roots, edges, |to, _| to == goal, self.budget)
        };
        let initial = self.automaton.initial_states().filter_map(|state| self.states.get(&state));
        let initial: Vec<_> = initial.collect();
        let stem = if initial.contains(&goal) { Some(Vec::new()) } else { path(&initial)? };
        let (Some(stem), Some(cycle)) = (stem, path(&[goal])?) else { return Ok(None) };
        let run = Lasso { stem, cycle }.shortest().try_map(|&(from, to)| {
            let step = self.transitions(from).into_iter().find(|&(_, target)| target == to);
            step.map(|(symbol, _)| (self.states[from].clone(), symbol)).ok_or(())
        });
        self.automaton.status()?;
        Ok(run.ok())
    }

    fn transitions(&self, from: StateId) -> Vec<(A::Symbol, StateId)> {
        let (mut symbols, mut targets, mut all) = (Vec::new(), Vec::new(), Vec::new());
        self.automaton.symbols(&self.states[from], &mut symbols);
        for symbol in symbols {
            self.automaton.successors(&self.states[from], &symbol, &mut targets);
            let known = targets.drain(..).filter_map(|target| self.states.get(&target));
            let expanded = known.filter(|&target| self.sccs.has_entered(target));
            all.extend(expanded.map(|target| (symbol.clone(), target)));
        }
        all
    }
}

/// The runs of an automaton on one word. A state knows its position in the word.
struct OnWord<'a, A: Automaton> {
    automaton: &'a A,
    word: &'a Lasso<A::Symbol>,
}

impl<A: Automaton> Automaton for OnWord<'_, A> {
    type State = (A::State, usize);
    type Symbol = A::Symbol;

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        self.automaton.initial_states().map(|state| (state, 0))
    }

    fn symbols(&self, (_, position): &Self::State, out: &mut Vec<A::Symbol>) {
        out.extend(self.word.step(*position).map(|(symbol, _)| symbol.clone()));
    }

    fn successors(&self, from: &Self::State, on: &A::Symbol, out: &mut Vec<Self::State>) {
        if let Some((_, next)) = self.word.step(from.1).filter(|(symbol, _)| *symbol == on) {
            let mut targets = Vec::new();
            self.automaton.successors(&from.0, on, &mut targets);
            out.extend(targets.into_iter().map(|target| (target, next)));
        }
    }

    fn is_accepting(&self, (state, _): &Self::State) -> bool {
        self.automaton.is_accepting(state)
    }

    fn status(&self) -> Result<(), Stop> {
        self.automaton.status()
    }
}

/// The intersection of two Büchi automata, as a lazy view.
///
/// A state is a pair, and whether the left run has accepted since the right one last did.
pub struct Product<L: Automaton, R: Automaton> {
    left: L,
    right: R,
    left_targets: RefCell<Vec<L::State>>,
    right_targets: RefCell<Vec<R::State>>,
}

impl<L: Automaton, R: Automaton<Symbol = L::Symbol>> Product<L, R> {
    /// The product. It tries the symbols that `left` offers, so put the sparser automaton there.
    pub fn new(left: L, right: R) -> Self {
        Self { left, right, left_targets: RefCell::default(), right_targets: RefCell::default() }
    }
}

impl<L: Automaton, R: Automaton<Symbol = L::Symbol>> Automaton for Product<L, R> {
    type State = (L::State, R::State, bool);
    type Symbol = L::Symbol;

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        self.left.initial_states().flat_map(|left| {
            let accepted = self.left.is_accepting(&left);
            self.right.initial_states().map(move |right| (left.clone(), right, accepted))
        })
    }

    fn symbols(&self, from: &Self::State, out: &mut Vec<L::Symbol>) {
        self.left.symbols(&from.0, out);
    }

    fn successors(&self, from: &Self::State, on: &L::Symbol, out: &mut Vec<Self::State>) {
        let (mut lefts, mut rights) =
            (self.left_targets.borrow_mut(), self.right_targets.borrow_mut());
        self.left.successors(&from.0, on, &mut lefts);
        if lefts.is_empty() {
            return;
        }
        self.right.successors(&from.1, on, &mut rights);
        let waiting = from.2 && !self.right.is_accepting(&from.1);
        for left in lefts.drain(..) {
            let accepted = waiting || self.left.is_accepting(&left);
            out.extend(rights.iter().map(|right| (left.clone(), right.clone(), accepted)));
        }
        rights.clear();
    }

    fn is_accepting(&self, (_, right, accepted): &Self::State) -> bool {
        *accepted && self.right.is_accepting(right)
    }

    fn status(&self) -> Result<(), Stop> {
        self.left.status().and(self.right.status())
    }
}
