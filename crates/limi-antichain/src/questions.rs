//! Questions about on-the-fly automata, each in one call.

use omega_core::hash::{IndexMap, IndexSet};
use omega_core::{Automaton, Budget, Explicit, Stop, Symbol};

use crate::modulo::find_reordering;
use crate::operands::Lazy;
use crate::search::{Lockstep, Stride};
use crate::{Answer, Checker, Inclusion, Side, Unknown};

/// The automaton of one word.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a, Y>(pub &'a [Y]);

impl<Y: Symbol> Automaton for Word<'_, Y> {
    type State = usize;
    type Symbol = Y;

    fn initial_states(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0)
    }

    fn symbols(&self, from: &usize, out: &mut Vec<Y>) {
        out.extend(self.0.get(*from).cloned());
    }

    fn successors(&self, from: &usize, on: &Y, out: &mut Vec<usize>) {
        out.extend((self.0.get(*from) == Some(on)).then_some(from + 1));
    }

    fn is_accepting(&self, state: &usize) -> bool {
        *state == self.0.len()
    }
}

/// The automaton of all words over an alphabet.
#[derive(Clone, Copy, Debug)]
pub struct AllWords<'a, Y>(pub &'a [Y]);

impl<Y: Symbol> Automaton for AllWords<'_, Y> {
    type State = ();
    type Symbol = Y;

    fn initial_states(&self) -> impl Iterator<Item = ()> {
        std::iter::once(())
    }

    fn symbols(&self, (): &(), out: &mut Vec<Y>) {
        out.extend_from_slice(self.0);
    }

    fn successors(&self, (): &(), on: &Y, out: &mut Vec<()>) {
        out.extend(self.0.contains(on).then_some(()));
    }

    fn is_accepting(&self, (): &()) -> bool {
        true
    }
}

/// The work of the first turn of [`include`].
const FIRST_TURN: u64 = 1 << 15;

/// Whether `right` accepts every word of `left`.
///
/// It searches on the fly. If that takes several times longer than exploring both whole, a
/// [`Checker`] takes over. Among infinitely many states it may pass a counterexample by for ever,
/// where [`Inclusion::shortest_first`] is sure to find it.
pub fn include<L: Automaton, R: Automaton<Symbol = L::Symbol>>(
    left: L,
    right: R,
    budget: &Budget,
) -> Result<Answer<L::Symbol>, Stop> {
    let (mut search, mut work) = (Inclusion::new(&left, &right), FIRST_TURN);
    // It serves for as long as the right side has only one run on each word.
    let (mut lockstep, mut met) = (Some(Lockstep::new(&left, &right)), 0);
    loop {
        let end = budget.spent().saturating_add(work);
        while let Some(product) = lockstep.as_mut().filter(|_| budget.spent() < end) {
            match product.step(|_, _, _| {}, budget)? {
                Stride::Running => {}
                Stride::Answered(word) => return Ok(Answer::new(word, Side::Left, 0)),
                Stride::Branched => lockstep = None,
            }
        }
        if lockstep.is_none()
            && let Some(word) = search.search_for(work, budget)?
        {
            return Ok(Answer::new(word, Side::Left, 0));
        }
        work = work.saturating_mul(2);
        // While the search still meets new states at this rate, it is doing the exploring.
        let is_exploring = lockstep.is_some() || 8 * search.states_met() > 9 * met;
        met = search.states_met();
        let explore = |budget: &Budget| {
            let right = Explicit::explore(&right, budget)?;
            Ok((Explicit::explore_over(&left, right.alphabet().iter().cloned(), budget)?, right))
        };
        let share = if is_exploring { work / 64 } else { work / 4 };
        if let Some((left, right)) = budget.attempt(share, explore)? {
            let word = match Checker::default().include(&(&left).into(), &(&right).into(), budget) {
                Ok(answer) => answer.counterexample.map(|found| found.word),
                Err(Unknown::Stop(stop)) => return Err(stop),
                Err(Unknown::Bound(_)) => unreachable!("no symbols commute"),
            };
            let spell =
                |word: Vec<_>| word.into_iter().map(|id| left.alphabet()[id].clone()).collect();
            return Ok(Answer::new(word.map(spell), Side::Left, 0));
        }
    }
}

/// Whether both accept the same words.
pub fn equivalent<L: Automaton, R: Automaton<Symbol = L::Symbol>>(
    left: L,
    right: R,
    budget: &Budget,
) -> Result<Answer<L::Symbol>, Stop> {
    let forth = include(&left, &right, budget)?;
    if !forth.holds() {
        return Ok(forth);
    }
    let word = include(right, left, budget)?.counterexample.map(|found| found.word);
    Ok(Answer::new(word, Side::Right, 0))
}

/// Whether `automaton` accepts every word over `alphabet`.
pub fn universal<A: Automaton>(
    automaton: A,
    alphabet: &[A::Symbol],
    budget: &Budget,
) -> Result<Answer<A::Symbol>, Stop> {
    include(AllWords(alphabet), automaton, budget)
}

/// Whether `automaton` accepts `word`. With epsilon symbols, ask an [`Inclusion`] of its [`Word`].
pub fn accepts<A: Automaton>(
    automaton: A,
    word: &[A::Symbol],
    budget: &Budget,
) -> Result<bool, Stop> {
    let mut states: IndexSet<_> = automaton.initial_states().collect();
    let mut targets = Vec::new();
    for symbol in word {
        states.drain(..).for_each(|state| automaton.successors(&state, symbol, &mut targets));
        budget.spend(8 * (1 + targets.len()))?;
        states.extend(targets.drain(..));
        budget.check_states(states.len())?;
    }
    let accepts = states.iter().any(|state| automaton.is_accepting(state));
    automaton.status().map(|()| accepts)
}

/// The states of an accepting run on `word`, one more than it has symbols.
pub fn accepting_run<A: Automaton>(
    automaton: A,
    word: &[A::Symbol],
    budget: &Budget,
) -> Result<Option<Vec<A::State>>, Stop> {
    // Each state with the length of a prefix that reaches it, and the entry before it on a run.
    let mut reached = IndexMap::<(usize, A::State), Option<usize>>::default();
    reached.extend(automaton.initial_states().map(|state| ((0, state), None)));
    let (mut next, mut targets) = (0, Vec::new());
    while let Some((&(read, ref state), _)) = reached.get_index(next) {
        match word.get(read) {
            Some(symbol) => automaton.successors(state, symbol, &mut targets),
            None if automaton.is_accepting(state) => break,
            None => {}
        }
        budget.spend(8 * (1 + targets.len()))?;
        targets
            .drain(..)
            .for_each(|target| _ = reached.entry((read + 1, target)).or_insert(Some(next)));
        budget.check_states(reached.len())?;
        next += 1;
    }
    automaton.status()?;
    let back = std::iter::successors(reached.get_index(next), |(_, before)| {
        reached.get_index((**before)?)
    });
    let mut run: Vec<_> = back.map(|((_, state), _)| state.clone()).collect();
    run.reverse();
    Ok((!run.is_empty()).then_some(run))
}

/// A word that `automaton` accepts, and that swaps of independent neighbours make of `word`.
///
/// This is exact and needs no bound, but may take time exponential in the number of symbols.
pub fn accepted_reordering<A: Automaton>(
    automaton: A,
    word: &[A::Symbol],
    independent: impl Fn(&A::Symbol, &A::Symbol) -> bool,
    budget: &Budget,
) -> Result<Option<Vec<A::Symbol>>, Stop> {
    let mut operands = Lazy::new(Word(&[]), automaton);
    operands.alphabet.independent = Box::new(independent);
    let ids = word.iter().map(|symbol| operands.alphabet.symbols.intern(symbol.clone()));
    let word = ids.collect::<Result<Vec<_>, _>>()?;
    Ok(find_reordering(&mut operands, &word, budget)?.map(|found| operands.spell(&found)))
}
