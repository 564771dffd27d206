//! Inclusion of on-the-fly automata, as a search that can be resumed.

use omega_core::hash::HashSet;
use omega_core::{Automaton, Budget, Printer, StateId, Stop, SymbolId};

use crate::modulo::{Bounded, Progress};
use crate::operands::{Lazy, Operands};
use crate::search::{Fate, Search, Step, Visit};
use crate::{DEFAULT_MAX_BOUND, Unknown, sparse};

/// A search for words that `L` accepts and `R` does not. It builds only the states that it meets.
///
/// ```
/// use limi_antichain::{Budget, Inclusion, Word};
///
/// let budget = Budget::unlimited();
/// let is_silent = |symbol: &char| *symbol == '_';
/// let mut search = Inclusion::new(Word(&['a', '_', 'b']), Word(&['b', 'a'])).with_epsilon(is_silent);
/// assert_eq!(search.next_counterexample(&budget)?, Some(vec!['a', '_', 'b']));
/// assert_eq!(search.next_counterexample(&budget)?, None);
///
/// let mut search = search.modulo(|_, _| true);
/// assert_eq!(search.next_counterexample(&budget)?, None);
/// assert_eq!(search.bound(), 1);
/// # Ok::<(), limi_antichain::Unknown>(())
/// ```
pub struct Inclusion<'a, L: Automaton, R: Automaton> {
    search: Search<Lazy<'a, L, R>>,
    tracer: Option<Tracer<'a, L, R>>,
    reported: HashSet<Vec<SymbolId>>,
}

impl<'a, L: Automaton, R: Automaton<Symbol = L::Symbol>> Inclusion<'a, L, R> {
    /// A search that has not begun. Configure it before you ask for a counterexample.
    pub fn new(left: L, right: R) -> Self {
        Self {
            search: Search::new(Lazy::new(left, right)),
            tracer: None,
            reported: HashSet::default(),
        }
    }

    /// Makes some symbols silent. The left automaton's stay in the counterexamples, and the right
    /// automaton takes its own whenever it likes.
    #[must_use]
    pub fn with_epsilon(mut self, is_epsilon: impl Fn(&L::Symbol) -> bool + 'a) -> Self {
        self.search.operands.alphabet.epsilon = Some(Box::new(is_epsilon));
        self
    }

    /// Searches breadth first. That is usually slower, but a plain inclusion then gives a shortest
    /// counterexample first, and finds it even among infinitely many states.
    #[must_use]
    pub fn shortest_first(mut self) -> Self {
        self.search.breadth_first = true;
        self
    }

    /// Tells the budget's logger of every pair that the search visits, with these names.
    #[must_use]
    pub fn with_trace(
        mut self,
        left: impl Printer<L::State> + 'a,
        right: impl Printer<R::State> + 'a,
        symbols: impl Printer<L::Symbol> + 'a,
    ) -> Self {
        let (left, right, symbols) = (Box::new(left), Box::new(right), Box::new(symbols));
        self.tracer = Some(Tracer { left, right, symbols });
        self
    }

    /// Begins anew, and lets `R` accept a word in any order that swaps of independent neighbours
    /// give. Two symbols commute if `independent` holds for them in either order.
    pub fn modulo(
        self,
        independent: impl Fn(&L::Symbol, &L::Symbol) -> bool + 'a,
    ) -> InclusionModulo<'a, L, R> {
        let (mut operands, breadth_first) = (self.search.operands, self.search.breadth_first);
        operands.alphabet.independent = Box::new(independent);
        let mut bounded = Bounded::new(operands, DEFAULT_MAX_BOUND);
        bounded.search.breadth_first = breadth_first;
        InclusionModulo { bounded, tracer: self.tracer, reported: HashSet::default() }
    }

    /// A counterexample that was not given before. `None` on the first call means inclusion.
    ///
    /// The search skips words that fail for the same reason as another, so it ends even if there
    /// are infinitely many. After an error it can go on, with another budget.
    pub fn next_counterexample(&mut self, budget: &Budget) -> Result<Option<Vec<L::Symbol>>, Stop> {
        Ok(self.search_for(u64::MAX, budget)?.flatten())
    }

    /// The states of both automata that the search has met.
    pub(crate) fn states_met(&self) -> usize {
        self.search.operands.left.states.len() + self.search.operands.right.states.len()
    }

    /// The result of [`next_counterexample`](Self::next_counterexample), if about `work` steps give it.
    pub(crate) fn search_for(
        &mut self,
        work: u64,
        budget: &Budget,
    ) -> Result<Option<Option<Vec<L::Symbol>>>, Stop> {
        budget.enter("checking inclusion");
        let pause_at = budget.spent().saturating_add(work);
        while budget.spent() <= pause_at {
            match (self.search.step(budget)?, &self.tracer) {
                (Step::Visited(visit), Some(tracer)) => {
                    let lazy = &self.search.operands;
                    tracer.visit(
                        &self.search,
                        lazy,
                        visit,
                        |state| tracer.right(lazy, state),
                        budget,
                    );
                }
                (Step::Visited(_), None) => {}
                (Step::Rejected(pair), _) => {
                    let word = self.search.witness(pair);
                    self.search.dismiss();
                    if self.reported.insert(word.clone()) {
                        return Ok(Some(Some(self.search.operands.spell(&word))));
                    }
                }
                (Step::Exhausted, _) => return Ok(Some(None)),
            }
        }
        Ok(None)
    }
}

/// An [`Inclusion`] modulo independence.
///
/// The bound limits how many symbols one automaton may have read ahead of the other. It starts at 0
/// and rises whenever a counterexample proves spurious; what the bound did not affect is kept.
pub struct InclusionModulo<'a, L: Automaton, R: Automaton> {
    bounded: Bounded<Lazy<'a, L, R>>,
    tracer: Option<Tracer<'a, L, R>>,
    reported: HashSet<Vec<SymbolId>>,
}

/// The error of [`InclusionModulo::raise_bound`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bound is {current} and cannot be lowered to {requested}")]
pub struct LowerBound {
    /// The bound of the search.
    pub current: usize,
    /// The bound that was asked for.
    pub requested: usize,
}

impl<L: Automaton, R: Automaton<Symbol = L::Symbol>> InclusionModulo<'_, L, R> {
    /// Lets the bound rise on its own no further than this; by default, [`DEFAULT_MAX_BOUND`].
    #[must_use]
    pub fn with_max_bound(mut self, max_bound: usize) -> Self {
        self.bounded.max_bound = max_bound;
        self
    }

    /// The bound now. Once inclusion is shown, it is the least that suffices, unless you raised it.
    pub fn bound(&self) -> usize {
        self.bounded.bound()
    }

    /// Raises the bound: to start higher, or to go on after [`Unknown::Bound`].
    pub fn raise_bound(&mut self, bound: usize) -> Result<(), LowerBound> {
        if bound < self.bound() {
            return Err(LowerBound { current: self.bound(), requested: bound });
        }
        if bound > self.bound() {
            self.bounded.raise(bound);
        }
        Ok(())
    }

    /// A word of `L`, not given before, of which `R` accepts no reordering. `None` on the first call
    /// means inclusion. Both are exact.
    pub fn next_counterexample(
        &mut self,
        budget: &Budget,
    ) -> Result<Option<Vec<L::Symbol>>, Unknown> {
        budget.enter("checking inclusion modulo independence");
        loop {
            let progress = self.bounded.step(budget)?;
            let (search, buffered) = (&self.bounded.search, &self.bounded.search.operands);
            let lazy = &buffered.inner;
            match (progress, &self.tracer) {
                (Progress::Visited(visit), Some(tracer)) => {
                    let member = |member| match buffered.describe(member) {
                        (state, [], []) => tracer.right(lazy, state),
                        (state, early, late) => {
                            let [early, late] = [early, late].map(|word| tracer.word(lazy, word));
                            format!("{} [early {early}; late {late}]", tracer.right(lazy, state))
                        }
                    };
                    tracer.visit(search, lazy, visit, member, budget);
                }
                (Progress::Spurious(word, reordering), Some(tracer)) => {
                    let [word, reordering] =
                        [word, reordering].map(|word| tracer.word(lazy, &word));
                    budget.log(format_args!("spurious: {word}, accepted as {reordering}"));
                }
                (Progress::Visited(_) | Progress::Spurious(..), None) => {}
                (Progress::Raised, _) => budget.log(format_args!("bound {}", self.bound())),
                (Progress::Counterexample(word), _) => {
                    if self.reported.insert(word.clone()) {
                        return Ok(Some(lazy.spell(&word)));
                    }
                }
                (Progress::Exhausted, _) => return Ok(None),
            }
        }
    }
}

struct Tracer<'a, L: Automaton, R: Automaton> {
    left: Box<dyn Printer<L::State> + 'a>,
    right: Box<dyn Printer<R::State> + 'a>,
    symbols: Box<dyn Printer<L::Symbol> + 'a>,
}

impl<L: Automaton, R: Automaton<Symbol = L::Symbol>> Tracer<'_, L, R> {
    fn right(&self, lazy: &Lazy<'_, L, R>, state: StateId) -> String {
        self.right.print(&lazy.right.states[state])
    }

    fn word(&self, lazy: &Lazy<'_, L, R>, word: &[SymbolId]) -> String {
        let names = word.iter().map(|&symbol| self.symbols.print(&lazy.alphabet.symbols[symbol]));
        names.collect::<Vec<_>>().join(" ")
    }

    fn visit(
        &self,
        search: &Search<impl Operands>,
        lazy: &Lazy<'_, L, R>,
        Visit { pair, fate }: Visit,
        member: impl Fn(StateId) -> String,
        budget: &Budget,
    ) {
        let (arrival, state, set) = search.describe(pair);
        let fate = if fate == Fate::Expanded { "expanded" } else { "subsumed" };
        let state = self.left.print(&lazy.left.states[state]);
        let set = sparse::members(set).map(member).collect::<Vec<_>>().join(", ");
        let origin = arrival.map_or("initial".to_owned(), |(parent, symbol)| {
            format!("from #{parent} on {}", self.word(lazy, &[symbol]))
        });
        budget.log(format_args!("{fate} #{pair} ({state}, {{{set}}}), {origin}"));
    }
}
