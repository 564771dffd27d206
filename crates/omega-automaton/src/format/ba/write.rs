//! Writes BA.

use std::io;
use std::ops::ControlFlow;

use omega_core::batch::batched;
use omega_core::hash::{HashSet, IndexSet};
use omega_core::{Budget, Id, Names, Rows, SliceInterner, StateId, Stop, SymbolId};

use super::is_bracketed;
use crate::acceptance::{SetId, Term};
use crate::format::letters::{letters, symbols};
use crate::format::output::{Append, WriteError, drain_if_full};
use crate::label::{DistinctLabels, Proposition};
use crate::{AlphabetKind, Edge, Label, OmegaAutomaton};

/// The most letters that the edges of an automaton over propositions may have between them.
pub const MAX_LETTERS: usize = 1 << 16;

/// The most letters that are written although no edge has them: all, for eight propositions.
const MAX_UNUSED_LETTERS: usize = 256;

/// Writes a Büchi automaton whose marks are on states as BA, in large blocks.
///
/// A letter over propositions is named by those that hold in it, sorted and joined by `+`, and `{}`
/// if none does.
///
/// Two states may be added: one that stands for several initial states or for none, and an
/// unreachable one that holds the unused symbols, and accepts where no other state does.
pub fn write(
    automaton: &OmegaAutomaton,
    out: &mut impl io::Write,
    budget: &Budget,
) -> Result<(), WriteError> {
    let graph = &automaton.graph;
    let accepting = accepting_states(automaton).ok_or(WriteError::NotStateBasedBuchi)?;
    let spelling = Spelling::new(automaton, budget)?;
    let names = state_names(automaton)?;
    let name = |state| names.name(StateId::at(state));
    let (start, spare) = (graph.state_count(), graph.state_count() + 1);
    let mut buffer = Vec::new();
    let mut line = |parts: &[&str]| {
        parts.iter().fold(&mut buffer, |buffer, part| buffer.text(part)).push(b'\n');
        drain_if_full(&mut buffer, out, budget)
    };

    let (initial, copied) = match &graph.initial[..] {
        [only] => (only.index(), &[][..]),
        others => (start, others),
    };
    line(&[name(initial)])?;
    let rows = copied.iter().map(|&state| (start, state));
    let rows = rows.chain(graph.states().map(|state| (state.index(), state)));
    let edges =
        rows.flat_map(|(from, state)| graph.out(state).iter().map(move |edge| (from, edge)));
    for (from, label, to) in batched(edges.map(|(from, e)| (from, e.label, names.name(e.target)))) {
        for symbol in spelling.of(label) {
            line(&[&spelling.names[symbol.index()], ",", name(from), "->", to])?;
        }
    }
    let used: HashSet<_> = spelling.symbols.items().iter().copied().collect();
    for symbol in SymbolId::range(spelling.names.len()).filter(|symbol| !used.contains(symbol)) {
        line(&[&spelling.names[symbol.index()], ",", name(spare), "->", name(spare)])?;
    }
    for state in
        accepting.iter().map(|state| state.index()).chain(accepting.is_empty().then_some(spare))
    {
        line(&[name(state)])?;
    }
    Ok(out.write_all(&buffer)?)
}

/// The accepting states, if the condition is one `Inf` or a constant, and states decide it.
fn accepting_states(automaton: &OmegaAutomaton) -> Option<Vec<StateId>> {
    let (atom, constant) = match *automaton.acceptance.postfix() {
        [Term::Inf(atom)] => (Some(atom), false),
        [Term::Constant(value)] => (None, value),
        _ => return None,
    };
    let has = |edge: &Edge, set: SetId| automaton.mark_table.contains(edge.marks, set);
    let accepts = |edge: &&Edge| atom.map_or(constant, |atom| has(edge, atom.set) != atom.negated);
    let mut accepting = Vec::new();
    for state in automaton.graph.states() {
        let edges = automaton.graph.out(state);
        match edges.iter().filter(accepts).count() {
            0 => {}
            count if count == edges.len() => accepting.push(state),
            _ => return None,
        }
    }
    Some(accepting)
}

/// The symbols of each label, and their names.
struct Spelling {
    names: IndexSet<String>,
    distinct: DistinctLabels,
    /// A row for each of the distinct labels.
    symbols: Rows<SymbolId>,
}

impl Spelling {
    fn new(automaton: &OmegaAutomaton, budget: &Budget) -> Result<Self, WriteError> {
        let has_symbols = automaton.alphabet.kind() == AlphabetKind::Symbols;
        let distinct = DistinctLabels::new(&automaton.graph, &automaton.labels);
        let mut table = Rows::default();
        let mut seen = SliceInterner::<SymbolId, Proposition>::default();
        for (row, &label) in distinct.list().iter().enumerate() {
            if has_symbols {
                table.push_row(symbols(automaton, label));
            } else {
                let mut add = |letter: &[Proposition]| match seen.intern(letter) {
                    Ok(symbol) if symbol.index() < MAX_LETTERS => {
                        table.push(symbol);
                        ControlFlow::Continue(())
                    }
                    _ => ControlFlow::Break(()),
                };
                if letters(automaton, label, &mut add).is_break() {
                    return Err(WriteError::TooManyLetters);
                }
                table.close_row();
            }
            budget.spend(8 * table[row].len())?;
        }
        // The alphabet of a BA file is what occurs in it, and a complement needs the other letters too.
        let limit = seen.len() + MAX_UNUSED_LETTERS;
        if !has_symbols {
            let _ = letters(automaton, Label::TRUE, &mut |letter| match seen.intern(letter) {
                Ok(_) if seen.len() < limit => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            });
        }
        let mut names =
            if has_symbols { automaton.alphabet.names().clone() } else { IndexSet::default() };
        for letter in seen.rows().iter() {
            let name = automaton.alphabet.letter_name(letter);
            if let Some(name) = names.replace(name) {
                return Err(WriteError::SymbolClash(name));
            }
        }
        match names.iter().find(|name| {
            (name.is_empty() && names.len() > 1)
                || name.trim() != *name
                || has_syntax(name)
                || super::slips::is_comment(name)
        }) {
            Some(name) => Err(WriteError::Symbol(name.clone())),
            None => Ok(Self { names, distinct, symbols: table }),
        }
    }

    fn of(&self, label: Label) -> &[SymbolId] {
        &self.symbols[self.distinct.position(label)]
    }
}

/// Whether a reader would take part of `name` for the syntax of a line.
fn has_syntax(name: &str) -> bool {
    name.contains("->") || name.contains(|c: char| c == ',' || c.is_control())
}

/// Different names, in brackets, for the states and for the two that may be added.
///
/// If some name cannot stand as it is, each is put after the number of its state, with `%` escapes.
fn state_names(automaton: &OmegaAutomaton) -> Result<Names<StateId>, Stop> {
    let count = automaton.state_count();
    let given = |state: usize| automaton.state_names.get(state).and_then(Option::as_deref);
    let plain = |state| match given(state) {
        Some(name) if is_bracketed(name) => name.to_owned(),
        Some(name) => format!("[{name}]"),
        None => format!("[{state}]"),
    };
    let mut names = Names::default();
    for name in (0..count).map(plain).filter(|name| !has_syntax(name)) {
        names.intern(&name)?;
    }
    if names.len() == count {
        for number in count.. {
            names.intern(&format!("[{number}]"))?;
            if names.len() == count + 2 {
                return Ok(names);
            }
        }
    }
    let escape = |c: char| match c {
        _ if c.is_control() || ",>%".contains(c) => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    let numbered = |state| match given(state) {
        Some(name) => format!("[{state} {}]", name.chars().map(escape).collect::<String>()),
        None => format!("[{state}]"),
    };
    Names::distinct((0..count + 2).map(numbered))
}
