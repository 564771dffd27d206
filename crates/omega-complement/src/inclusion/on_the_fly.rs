//! Inclusion where the left side is too large to build first, or has no end.
//!
//! A counterexample in a part of the left side is one of the whole. So ever larger parts, explored
//! breadth first, go to the search for explicit automata, and the last part costs more than all
//! before it. Between two parts a depth-first search looks for a lasso that lies deep.

use omega_automaton::{Edge, OmegaAutomaton};
use omega_core::buchi::{self, Run};
use omega_core::{Automaton, Budget, Explicit, Lasso, State, Stop, Symbol};

use super::{Options, counterexample};
use crate::{Complement, Method};

/// The least states of the first part, and the factor by which parts grow.
const FIRST_PART: usize = 1 << 10;
const GROWTH: usize = 8;
/// The work that the searches of a part that is not the last may take, for each of its states.
const PART_WORK: u64 = 1 << 11;
const DIVE_WORK: u64 = 1 << 8;

/// An accepting run of `left` whose word `right` rejects, or `None` if the left language is
/// included in the right.
///
/// `right` is explored whole, and `left` only as far as it takes to find a counterexample. See the
/// [module](super) for an example.
pub fn of_automata<L: Automaton>(
    left: &L,
    right: &impl Automaton<Symbol = L::Symbol>,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Run<L>>, Stop> {
    let right = Explicit::explore(right, budget)?;
    let explore = |limit| {
        budget.enter("exploring the left side");
        Explicit::explore_part(left, right.alphabet().iter().cloned(), limit, budget)
    };
    let search = |part: &Explicit<L::State, L::Symbol>, budget: &Budget| {
        let Some(word) = word_of(part, &right, options, budget)? else { return Ok(None) };
        let run = buchi::accepts(part, &word, budget)?.expect("the word is one of the part");
        Ok(Some(run.map(|(state, symbol)| (part.states()[*state].clone(), symbol.clone()))))
    };
    // A part as large as the right side costs no more than that did.
    let mut limit = FIRST_PART.max(right.states().len());
    let mut part = explore(limit)?;
    while part.states().len() > limit {
        // Exploring costs less than searching, and the last part but one would cost nearly as much
        // as the last. If there is no room for the next part, this one still gets its chance.
        let next = explore(GROWTH * limit);
        if let Ok(whole) = &next
            && whole.states().len() <= GROWTH * limit
        {
            drop(part);
            return search(whole, budget);
        }
        let dive = |budget: &Budget| {
            let symbols = part.alphabet().iter().cloned();
            let rejected = Complement::new(&right, symbols, Method::Auto, budget)?;
            let run = buchi::accepting_run(&buchi::Product::new(left, rejected), budget)?;
            Ok(run.map(|run| run.map(|((state, ..), on)| (state.clone(), on.clone())).shortest()))
        };
        if let Some(run) = budget.attempt(PART_WORK * limit as u64, |b| search(&part, b))?.flatten()
        {
            return Ok(Some(run));
        }
        if let Some(run) = budget.attempt(DIVE_WORK * limit as u64, dive)?.flatten() {
            return Ok(Some(run));
        }
        (limit, part) = (GROWTH * limit, next?);
    }
    search(&part, budget)
}

/// A word of `left` alone. The symbols of `right` are the first of `left`, in the same order.
fn word_of<Y: Symbol>(
    left: &Explicit<impl State, Y>,
    right: &Explicit<impl State, Y>,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Lasso<Y>>, Stop> {
    let one = OmegaAutomaton::from_explicit_unnamed(left, budget)?;
    let other = OmegaAutomaton::from_explicit_unnamed(right, budget)?;
    let Some(word) = counterexample(&one, &other, options, budget)? else { return Ok(None) };
    let OmegaAutomaton { alphabet, labels, graph, .. } = word.to_automaton();
    let symbol = |edge: &Edge| left.alphabet()[alphabet.symbols_in(edge.label, &labels)[0]].clone();
    let mut stem: Vec<_> = graph.edges.items().iter().map(symbol).collect();
    let cycle = stem.split_off(word.letters().stem.len());
    Ok(Some(Lasso { stem, cycle }))
}
