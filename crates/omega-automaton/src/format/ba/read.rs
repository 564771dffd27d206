//! Reads BA.

use omega_core::set::FixedBitSet;
use omega_core::syntax::{excerpt, lines, offset};
use omega_core::{Budget, Id, Names, ReadError, Rows, Source, StateId, SymbolId};

use super::{is_bracketed, slips};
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
        let (known, id) = (symbols.len(), symbols.intern(symbol)?);
        if id.index() == known && slips::is_comment(symbol) {
            return Err(fault(line, "BA has no comments: expected `symbol,source->target`"));
        }
        transitions.push((last_source.1, id, states.intern(to)?));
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
    if let Some(line) =
        initial_line.filter(|line| !is_bracketed(line) || slips::is_odd(line, &states))
        && !transitions.iter().any(|&(from, _, to)| from == initial || to == initial)
    {
        return Err(fault(line, "expected `HOA:`, or the initial state of a BA automaton"));
    }
    let mut is_accepting = FixedBitSet::with_capacity(states.len() + accepting.len());
    let all_accept = accepting.is_empty();
    for line in accepting {
        if !is_bracketed(line) && states.get(line).is_none() {
            return Err(fault(line, "expected a BA transition or an accepting state"));
        }
        if states.get(line).is_none() && slips::is_list(line, &states) {
            return Err(fault(line, "expected one accepting state on each line"));
        }
        is_accepting.insert(states.intern(line)?.index());
    }
    let mut with_own_line = is_accepting.clone();
    with_own_line.extend(initial_line.map(|_| initial.index()));
    let ends = transitions.iter().map(|&(from, _, to)| (from, to));
    if let Some(slip) = slips::find(&states, &with_own_line, ends) {
        let has_it =
            |line: &&str| split_transition(line).is_some_and(|parts| parts[1..].contains(&slip));
        let line = lines(text).find(has_it).expect("the state is in a transition");
        let advice = format!("if `{}` is one state, give it a plainer name", excerpt(slip));
        return Err(fault(line, &format!("expected `symbol,source->target` ({advice})")));
    }
    if all_accept {
        is_accepting.insert_range(..);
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
