//! Whether an automaton accepts some reordering of one word. This needs no bound.
//!
//! Equal symbols never swap, so what has been read of the word is a count for each symbol. The
//! search goes depth first through pairs of a state and such counts, nearest to the given order first.

use omega_core::graph::retrace;
use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, SliceInterner, StateId, Stop, SymbolId, define_id};

use crate::operands::Commuting;
use crate::sparse::Chunk;

define_id!(PrefixId, "prefixes of a word");

/// A word that the right automaton accepts, and that swaps of independent neighbours make of `word`.
pub(crate) fn find_reordering(
    operands: &mut impl Commuting,
    word: &[SymbolId],
    budget: &Budget,
) -> Result<Option<Vec<SymbolId>>, Stop> {
    let mut positions = IndexMap::<SymbolId, Vec<usize>>::default();
    for (position, &symbol) in word.iter().enumerate() {
        positions.entry(symbol).or_default().push(position);
    }
    let symbols: Vec<_> = positions.keys().copied().collect();
    budget.spend(4 * symbols.len().pow(2))?;
    let dependent_on = |&one: &SymbolId| {
        let depends =
            |&other: &usize| symbols[other] != one && !operands.independent(one, symbols[other]);
        (0..symbols.len()).filter(depends).collect()
    };
    let dependent: Vec<Vec<usize>> = symbols.iter().map(dependent_on).collect();

    let mut prefixes = SliceInterner::<PrefixId, usize>::default();
    let mut counts = vec![0; symbols.len()];
    let nothing = prefixes.intern(&counts)?;
    // Each pair that was met, with the pair before it and the symbol between.
    let mut met = IndexMap::<(StateId, PrefixId), Option<(usize, SymbolId)>>::default();
    let [_, initial] = operands.initial(budget)?;
    met.extend(initial.into_iter().map(|state| ((state, nothing), None)));
    let (mut stack, mut moves): (Vec<_>, _) = ((0..met.len()).collect(), Vec::new());
    while let Some(at) = stack.pop() {
        let Some((&(state, prefix), _)) = met.get_index(at) else { continue };
        counts.copy_from_slice(&prefixes[prefix]);
        let left_to_read = word.len() - counts.iter().sum::<usize>();
        if operands.distance(&[Chunk::of(state.index())]) as usize > left_to_read {
            continue;
        }
        if left_to_read == 0 {
            return Ok(Some(retrace(met[at], |before| met[before])));
        }
        let next = |letter: usize| positions[letter].get(counts[letter]).copied();
        let edges = operands.right_edges(state, budget)?;
        budget.spend((8 + symbols.len()) * (1 + edges.len()))?;
        moves.extend(edges.iter().filter_map(|&(symbol, target)| {
            let letter = positions.get_index_of(&symbol)?;
            let position = next(letter)?;
            let is_later = |&other: &usize| next(other).is_none_or(|other| other > position);
            dependent[letter].iter().all(is_later).then_some((position, letter, target))
        }));
        moves.sort_unstable();
        for (_, letter, target) in moves.drain(..).rev() {
            counts[letter] += 1;
            let entry = met.entry((target, prefixes.intern(&counts)?));
            counts[letter] -= 1;
            let index = entry.index();
            let mut is_new = false;
            entry.or_insert_with(|| {
                is_new = true;
                Some((at, symbols[letter]))
            });
            stack.extend(is_new.then_some(index));
        }
        budget.check_states(met.len())?;
    }
    Ok(None)
}
