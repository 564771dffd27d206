//! Reads BA.

use omega_core::set::FixedBitSet;
use omega_core::syntax::{excerpt, lines, offset};
use omega_core::{Budget, Id, Names, ReadError, Rows, Source, StateId, SymbolId};

use super::is_bracketed;
use crate::{Acceptance, Alphabet, Edge, Graph, Labels, Marks, OmegaAutomaton};

/// Reads a BA file. States and symbols are numbered in the order in which they first occur.
///
/// Any line could be the name of a state, so one that is in no transition must be in square
/// brackets. That keeps other texts, and lines that were cut short, from passing.
pub fn read(source: &Source<'_>, budget: &Budget) -> Result<OmegaAutomaton, ReadError> {
    let text = source.text();
    let fault = |line: &str, expected: &str| {
        let start = offset(line, text);
        source.error(start..start + line.len(), format!("{expected}, found `{}`", excerpt(line)))
    };
    let mut states = Names::<StateId>::default();
    let mut symbols = Names::<SymbolId>::default();
    let (mut transitions, mut accepting) = (Vec::new(), Vec::new());
    let (mut initial_line, mut without_symbol) = (None, None);
    let mut last_source = ("", StateId::default());
    for line in lines(text) {
        budget.spend(16)?;
        states.look_ahead(&text[offset(line, text)..]);
        if find_arrow(line).is_none() {
            if states.is_empty() {
                states.intern(line)?;
                initial_line = Some(line);
            } else {
                accepting.push(line);
            }
            continue;
        }
        let Some([symbol, from, to]) = split_transition(line) else {
            return Err(fault(line, "expected a BA transition, `symbol,source->target`"));
        };
        if let Some(early) = accepting.first() {
            let rule = "BA has one initial state, and its accepting states come last";
            return Err(fault(early, &format!("{rule}: expected `symbol,source->target`")));
        }
        without_symbol = without_symbol.or(symbol.is_empty().then_some(line));
        if from != last_source.0 {
            last_source = (from, states.intern(from)?);
        }
        transitions.push((last_source.1, symbols.intern(symbol)?, states.intern(to)?));
        budget.check_states(states.len())?;
    }
    if states.is_empty() {
        return Err(source.error(0..0, "the text holds no automaton"));
    }
    // Pecan writes the one letter over no propositions as nothing. Beside others, it is a slip.
    if let Some(line) = without_symbol.filter(|_| symbols.len() > 1) {
        return Err(fault(line, "expected a BA transition, `symbol,source->target`"));
    }
    let initial = StateId::at(0);
    if let Some(line) = initial_line.filter(|line| !is_bracketed(line) || is_odd(line, &states))
        && !transitions.iter().any(|&(from, _, to)| from == initial || to == initial)
    {
        return Err(fault(line, "expected `HOA:`, or the initial state of a BA automaton"));
    }
    let mut is_accepting = FixedBitSet::with_capacity(states.len() + accepting.len());
    is_accepting.set_range(.., accepting.is_empty());
    for line in accepting {
        if !is_bracketed(line) && states.get(line).is_none() {
            return Err(fault(line, "expected a BA transition or an accepting state"));
        }
        if states.get(line).is_none() && is_several(line, &states) {
            return Err(fault(line, "expected one accepting state on each line"));
        }
        is_accepting.insert(states.intern(line)?.index());
    }
    let ends = transitions.iter().map(|&(from, _, to)| (from, to));
    if let Some(slip) = find_slip(&states, initial_line.is_some(), ends) {
        let has_it =
            |line: &&str| split_transition(line).is_some_and(|parts| parts[1..].contains(&slip));
        let line = lines(text).find(has_it).expect("the state is in a transition");
        return Err(fault(line, "expected a BA transition, `symbol,source->target`"));
    }

    let (alphabet, mut labels) = (Alphabet::symbols(symbols.iter()), Labels::default());
    let label_of = SymbolId::range(symbols.len())
        .map(|symbol| alphabet.symbol_label(symbol, &mut labels))
        .collect::<Result<Vec<_>, _>>()?;
    let edges = transitions.iter().map(|&(from, symbol, target)| {
        let marks = if is_accepting[from.index()] { Marks::ACCEPTING } else { Marks::NONE };
        (from.index(), Edge { target, marks, label: label_of[symbol.index()] })
    });
    let graph = Graph { initial: vec![initial], edges: Rows::grouped(states.len(), edges) };
    let mut automaton = OmegaAutomaton::new(alphabet, labels, Acceptance::buchi(), graph);
    automaton.state_names = states.iter().map(|name| Some(name.to_owned())).collect();
    Ok(automaton)
}

/// Whether `name` has the name of another state between separators.
fn is_several(name: &str, states: &Names<StateId>) -> bool {
    name.split([' ', '\t', ',', ';']).any(|part| part != name && states.get(part).is_some())
}

/// Whether `name` seems to have taken in stray text, as from `a,[0]-->[1]`, `a,b,0->1` or `a,0->1;`.
fn is_odd(name: &str, states: &Names<StateId>) -> bool {
    let is_state = |stem| stem != name && states.get(stem).is_some();
    if is_bracketed(name) {
        // RABIT's names have blanks within brackets.
        return memchr::memchr(b']', name.as_bytes()).is_some_and(|end| {
            name[end + 1..].starts_with([' ', '\t', ',', ';']) && is_state(&name[..=end])
        });
    }
    let stem = name.trim_start_matches('>').trim_end_matches(['-', ';', ',']);
    name.split(['[', '(', '{', '<']).next().is_some_and(|outside| outside.contains(','))
        || name.contains('[') != name.contains(']')
        || is_bracketed(stem)
        || is_state(stem)
        || name.split_whitespace().all(is_state)
}

/// A state with an odd name. Such a name could be meant, but not if transitions only leave it, or only enter it.
fn find_slip(
    states: &Names<StateId>,
    has_initial_line: bool,
    ends: impl Iterator<Item = (StateId, StateId)>,
) -> Option<&str> {
    let is_odd = |&state: &StateId| is_odd(states.name(state), states);
    let mut odd = StateId::range(states.len()).filter(is_odd).peekable();
    odd.peek()?;
    let mut roles = vec![[false; 2]; states.len()];
    for (from, to) in ends {
        (roles[from.index()][0], roles[to.index()][1]) = (true, true);
    }
    // A line of its own vouches for a name, as a transition would.
    roles[0][1] |= has_initial_line && roles[0][0];
    odd.find(|state| roles[state.index()][0] != roles[state.index()][1])
        .map(|state| states.name(state))
}

#[inline]
fn find_arrow(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'-', bytes).find(|&at| bytes.get(at + 1) == Some(&b'>'))
}

/// The symbol, the source and the target.
#[inline]
fn split_transition(line: &str) -> Option<[&str; 3]> {
    let arrow = find_arrow(line)?;
    let (before, to) = (&line[..arrow], &line[arrow + 2..]);
    let comma = before.bytes().position(|byte| byte == b',')?;
    let parts = [before[..comma].trim(), before[comma + 1..].trim(), to.trim()];
    // A target that opens a bracket and ends otherwise was cut short, or has text after it.
    let has_comment = || [" #", "\t#", " //", "\t//"].iter().any(|start| parts[2].contains(start));
    let is_cut = !parts[2].ends_with(']') && (parts[2].starts_with('[') || has_comment());
    (!is_cut && find_arrow(to).is_none() && !parts[1..].contains(&"")).then_some(parts)
}
