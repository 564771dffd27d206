//! Questions about on-the-fly automata, each in one call.

use omega_core::{Budget, Id, StateId, Stop};

use crate::inclusion::along_the_word;
use crate::search::{Explorer, Search, Step};
use crate::views::Words;
use crate::{Answer, Bound, Intersection, MAX_WITNESS, Mvpa, Transition};

/// The transitions of a run, in order.
pub type Run<A> =
    Vec<Transition<<A as Mvpa>::State, <A as Mvpa>::Symbol, <A as Mvpa>::StackSymbol>>;

/// Whether `automaton` accepts no word within `bound`.
///
/// A counterexample has as few rounds, or switches, as any accepted word.
pub fn empty<A: Mvpa>(
    automaton: A,
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<A::Symbol>, Stop> {
    budget.enter("searching for an accepted word");
    let mut explorer = Explorer::new(automaton)?;
    let Some(witness) = Search::new(&mut explorer, bound, budget)?.run()? else {
        return Ok(Answer::HOLDS);
    };
    Ok(Answer::fails(witness.steps).map(|step| explorer.numbered.symbols[step.symbol].clone()))
}

/// Whether `automaton` accepts `word`. Use [`Bound::admits`] to hold the word to a bound.
pub fn accepts<A: Mvpa>(automaton: A, word: &[A::Symbol], budget: &Budget) -> Result<bool, Stop> {
    budget.enter("searching for an accepting run");
    let mut explorer = Explorer::new(Intersection(Words::one(word, &automaton), &automaton))?;
    Search::new(&mut explorer, Bound::Switches(u32::MAX), budget)?.reaches_goal()
}

/// An accepting run on `word`, which may have at most [`MAX_WITNESS`] symbols.
pub fn accepting_run<A: Mvpa>(
    automaton: A,
    word: &[A::Symbol],
    budget: &Budget,
) -> Result<Option<Run<A>>, Stop> {
    budget.enter("searching for an accepting run");
    let mut explorer = Explorer::new(Intersection(Words::one(word, &automaton), &automaton))?;
    let Some(witness) = Search::new(&mut explorer, Bound::Switches(u32::MAX), budget)?.run()?
    else {
        return Ok(None);
    };
    let steps = witness.steps.ok_or(Stop::Capacity { of: "steps", limit: MAX_WITNESS as u64 })?;
    let numbered = &explorer.numbered;
    let transition = |Step { from, symbol, top, to, .. }| {
        let [source, target] =
            [from, to].map(|it| numbered.states[StateId::from_raw(it.global.raw())].1.clone());
        let top = top.map(|top| numbered.tops[top].1.clone());
        Transition { source, symbol: numbered.symbols[symbol].clone(), top, target }
    };
    Ok(Some(steps.into_iter().map(transition).collect()))
}

/// Whether `right` accepts every word of `left` within `bound`.
///
/// For explicit automata, [`Table::include`](crate::Table::include) has more methods.
pub fn include<L: Mvpa, R: Mvpa<Symbol = L::Symbol>>(
    left: L,
    right: R,
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<L::Symbol>, Stop> {
    along_the_word(left, (right, Default::default()), bound, budget)
}

/// Whether both accept the same words within `bound`.
pub fn equivalent<L: Mvpa, R: Mvpa<Symbol = L::Symbol>>(
    left: L,
    right: R,
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<L::Symbol>, Stop> {
    include(&left, &right, bound, budget)?.and_back(|| include(&right, &left, bound, budget))
}

/// Whether `automaton` accepts every word over `alphabet` within `bound`.
pub fn universal<A: Mvpa>(
    automaton: A,
    alphabet: &[A::Symbol],
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<A::Symbol>, Stop> {
    include(Words::all(alphabet, &automaton), &automaton, bound, budget)
}
