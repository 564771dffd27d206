//! HOA, BA and lasso words.

use std::collections::BTreeMap;

use omega_automaton::format::{self, Document, ba, hoa};
use omega_automaton::{Aligned, AlphabetKind, Graph, Label, Lasso, OmegaAutomaton};
use omega_complement::inclusion::difference;

use crate::{budget, read, read_back, source};

/// Each automaton of a stream is written and read back as the same one, and its word replays.
pub fn hoa(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let documents: Vec<_> = read(&source, |budget| format::read(&source, budget).collect())?;
    for document in documents {
        match document {
            Document::Nondeterministic(automaton) => {
                through_hoa(&automaton)?;
                replay(&automaton)?;
                through_ba(automaton);
            }
            Document::Alternating { automaton, .. } => {
                let mut text = Vec::new();
                hoa::write_alternating(&automaton, &mut text, &budget()).ok()?;
                written(text)?;
                replay(&omega_alt::dealternate(&automaton, &budget()).ok()?)?;
            }
        }
    }
    Some(())
}

/// The automaton keeps its language through both formats.
pub fn ba(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let automaton = read(&source, |budget| ba::read(&source, budget))?;
    replay(&automaton)?;
    through_hoa(&automaton)?;
    through_ba(automaton)
}

/// A word is printed as itself, over propositions and over symbols.
pub fn word(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    for kind in [AlphabetKind::Propositions, AlphabetKind::Symbols] {
        let Some(word) = read(&source, |budget| Lasso::parse(&source, kind, budget)) else {
            continue;
        };
        let back = read_back(&word.to_string(), |text, budget| Lasso::parse(text, kind, budget))?;
        assert_same_graph(&word.to_automaton(), &back.to_automaton())?;
    }
    Some(())
}

/// The automaton accepts its own witness, as it is printed.
fn replay(automaton: &OmegaAutomaton) -> Option<()> {
    if let Some(witness) = automaton.witness(&budget()).ok()? {
        let (text, kind) = (witness.word.shortest().to_string(), automaton.alphabet.kind());
        let word = read_back(&text, |text, budget| Lasso::parse(text, kind, budget))?;
        assert!(automaton.accepts(&word, &budget()).ok()?.is_some(), "{text} does not replay");
    }
    Some(())
}

fn written(text: Vec<u8>) -> Option<Document> {
    let text = String::from_utf8(text).expect("writers write UTF-8");
    read_back(&text, |text, budget| format::read(text, budget).next().expect("one item"))
}

fn through_hoa(automaton: &OmegaAutomaton) -> Option<()> {
    let mut text = Vec::new();
    hoa::write(automaton, &mut text, &budget()).ok()?;
    let back = written(text)?.into_nondeterministic().expect("it has no universal branching");
    assert_eq!(back.alphabet, automaton.alphabet);
    assert_eq!(back.name, automaton.name);
    assert!(back.state_names.iter().flatten().eq(automaton.state_names.iter().flatten()));
    assert_same_graph(automaton, &back)?;
    assert_same_language(automaton, &back);
    Some(())
}

fn through_ba(automaton: OmegaAutomaton) -> Option<()> {
    let buchi = automaton.clone().into_buchi(&budget()).ok()?.into_state_based(&budget()).ok()?;
    let mut text = Vec::new();
    ba::write(&buchi, &mut text, &budget()).ok()?;
    let back = written(text)?.into_nondeterministic().expect("BA has no universal branching");
    assert_eq!(back.is_empty(&budget()).ok()?, automaton.is_empty(&budget()).ok()?);
    if automaton.alphabet.kind() == AlphabetKind::Symbols {
        assert_same_language(&automaton, &back)?;
    }
    Some(())
}

fn assert_same_language(one: &OmegaAutomaton, other: &OmegaAutomaton) -> Option<()> {
    let found = difference(one, other, &Default::default(), &budget()).ok()?;
    assert!(found.is_none(), "{found:?} tells apart\n{one}\n{other}");
    Some(())
}

/// Both have the same letters between the same states, with the same sets.
fn assert_same_graph(one: &OmegaAutomaton, other: &OmegaAutomaton) -> Option<()> {
    let Aligned { mut labels, left, right, .. } = Aligned::new(one, other, &budget()).ok()?;
    let mut letters = |graph: &Graph, of: &OmegaAutomaton| {
        let mut letters = BTreeMap::new();
        for (source, edge) in graph.all_edges() {
            let sets = Vec::from_iter(of.mark_table.sets(edge.marks));
            let label = letters.entry((source, edge.target, sets)).or_insert(Label::FALSE);
            *label = labels.or(*label, edge.label).ok()?;
        }
        Some(letters)
    };
    assert_eq!(letters(&left, one)?, letters(&right, other)?, "\n{one}\n{other}");
    Some(())
}
