//! Well-formed BA, and conversion from and to HOA.

use omega_automaton::format::{self, WriteError};
use omega_automaton::random::{Generator, Model};
use omega_automaton::{Alphabet, AlphabetKind, Budget, Id, Marks, OmegaAutomaton, StateId};
use proptest::prelude::*;

use crate::{HOSTILE, parse, seeded, to_ba, with_body};

/// Whether `automaton` accepts `cycle` repeated for ever, by the closure of its steps. A letter is
/// the bits of its propositions, or the number of its symbol.
fn accepts(automaton: &OmegaAutomaton, cycle: &[Option<usize>]) -> bool {
    let node = |state: StateId, at: usize| state.index() * cycle.len() + at % cycle.len();
    let count = automaton.state_count() * cycle.len();
    let mut reach: Vec<u64> = (0..count).map(|node| 1 << node).collect();
    let mut marked = Vec::new();
    for (source, edge) in automaton.graph.all_edges() {
        for (at, letter) in cycle.iter().enumerate() {
            if letter
                .is_some_and(|l| automaton.labels.contains(edge.label, |p| l >> p.index() & 1 != 0))
            {
                let (from, to) = (node(source, at), node(edge.target, at + 1));
                reach[from] |= 1 << to;
                marked.extend((edge.marks != Marks::NONE).then_some((from, to)));
            }
        }
    }
    for (via, from) in (0..count).flat_map(|via| (0..count).map(move |from| (via, from))) {
        reach[from] |= reach[via] * (reach[from] >> via & 1);
    }
    let reached = automaton.graph.initial.iter().fold(0, |all, &state| all | reach[node(state, 0)]);
    marked.iter().any(|&(from, to)| (reached & reach[to]) >> from & 1 != 0)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_language_survives_with_any_number_of_initial_states(
        seed: u64,
        starts in 0..4_usize,
        accepting in prop_oneof![Just(0.0), 0.0..1.0],
        cycles in prop::collection::vec(prop::collection::vec(0..4_usize, 1..5), 10),
    ) {
        let model = Model { states: 4, propositions: 2, density: 1.0, sets: 1, accepting };
        let mut automaton = Generator::new(seed).tabakov_vardi(&model).unwrap();
        automaton.graph.initial = StateId::range(starts).collect();
        let back = parse(&to_ba(&automaton).unwrap());
        let symbol = |&letter: &usize| back.alphabet.names().get_index_of(["{}", "p0", "p1", "p0+p1"][letter]);
        for cycle in cycles {
            let letters: Vec<_> = cycle.iter().copied().map(Some).collect();
            let symbols: Vec<_> = cycle.iter().map(symbol).collect();
            prop_assert_eq!(accepts(&back, &symbols), accepts(&automaton, &letters));
        }
    }
}

#[test]
fn optional_lines_have_their_defaults() {
    let full = "[a|0 1]\nx,[a|0 1]->[b]\ny,[b]->[a|0 1]\n[a|0 1]\n[b]\n";
    let automaton = parse("\u{feff}\r\n x , [a|0 1] -> [b]\t\r\n\r\ny,[b]->[a|0 1]");
    assert_eq!(automaton.alphabet.kind(), AlphabetKind::Symbols);
    assert_eq!(to_ba(&automaton).unwrap(), full);
    assert_eq!(to_ba(&parse("q\nx,p->q\np")).unwrap(), "[q]\nx,[p]->[q]\n[p]\n");
    assert_eq!(to_ba(&parse(",[0]->[0]")).unwrap(), "[0]\n,[0]->[0]\n[0]\n");
    assert_eq!(parse("[0]\n[1]").edge_count(), 0);
}

#[test]
fn symbols_come_back_from_hoa() {
    for count in [1, 2, 3, 8, 9, 32, 33, 300] {
        let transitions: String = (0..count).map(|s| format!("é {s},[0]->[{}]\n", s % 2)).collect();
        let text = format!("[0]\n{transitions}[0]\n");
        let through_hoa = parse(&parse(&text).to_string());
        assert_eq!(through_hoa.alphabet, parse(&text).alphabet);
        assert_eq!(to_ba(&through_hoa).unwrap(), text);
    }
}

#[test]
fn unused_symbols_stay_in_the_alphabet() {
    let mut automaton = parse("a,[0]->[0]\nb,[0]->[0]\nc,[0]->[0]");
    let edges = automaton.graph.edges.items_mut();
    edges[2] = edges[0];
    let back = parse(&to_ba(&automaton).unwrap());
    assert_eq!(back.alphabet, automaton.alphabet);
    assert!(accepts(&back, &[Some(0), Some(1)]) && !accepts(&back, &[Some(2)]));
}

#[test]
fn a_symbol_is_kept_or_refused() {
    for name in HOSTILE {
        let mut automaton = parse("a,[0]->[0]");
        automaton.alphabet = Alphabet::symbols([name]);
        match to_ba(&automaton) {
            Ok(text) => assert_eq!(parse(&text).alphabet, automaton.alphabet),
            Err(error) => assert!(matches!(error, WriteError::Symbol(symbol) if symbol == name)),
        }
    }
}

#[test]
fn states_never_merge() {
    let names = || {
        HOSTILE.into_iter().chain(["x", "0", "1", "2"]).map(|n| Some(n.to_owned())).chain([None])
    };
    for (one, other) in names().flat_map(|one| names().map(move |other| (one.clone(), other))) {
        let mut automaton = parse("[0]\na,[0]->[1]\nb,[1]->[1]\n[1]");
        let graph = automaton.graph.clone();
        automaton.state_names = vec![one, other];
        assert_eq!(parse(&to_ba(&automaton).unwrap()).graph, graph);
    }
    let named = parse(&with_body(0, "State: 0 \"a,b\" {0} 0"));
    assert!(to_ba(&named).unwrap().starts_with("[0 a%2Cb]\n"));
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let error = |text: String| to_ba(&parse(&text)).unwrap_err();
    let on_edges = with_body(1, "State: 0 [0] 0 {0} [!0] 0");
    assert!(matches!(error(on_edges), WriteError::NotStateBasedBuchi));
    assert!(matches!(
        error(with_body(0, "State: 0").replace("Inf", "Fin")),
        WriteError::NotStateBasedBuchi
    ));
    assert!(matches!(error(with_body(70, "State: 0 [t] 0")), WriteError::TooManyLetters));
    let clash = with_body(3, "State: 0 [t] 0").replace("p2", "p0+p1");
    assert!(matches!(error(clash), WriteError::SymbolClash(_)));
    let many = parse(&(0..5000).map(|symbol| format!("{symbol},[0]->[0]\n")).collect::<String>());
    let written = format::hoa::write(&many, &mut Vec::new(), &Budget::unlimited());
    assert!(matches!(written, Err(WriteError::TooManySymbols)));
}

#[test]
fn stray_text_does_not_become_part_of_a_name() {
    for (text, line) in [
        ("[0]\na,[0]-->[1]\nb,[1]-->[0]\n[1]", 2),
        ("[0]\nb,[1]->[0]\na,b,[0]->[1]\n[1]", 3),
        ("0\na,0->1;\nb,1->0;\n0", 2),
        ("0\na,0->1,0\n0", 2),
        ("0;\na,0->1;\nb,1->0;\n1;", 3),
        ("0\na,0->1,2\nb,1->1\n1", 2),
        ("a,[0]-->[1]\nb,[1]->[0]\n[0]", 1),
        ("a,b,0->1\nb,1->0\n0", 1),
        ("b,[1]->[0]\na,[0]->[1],[0]", 2),
        ("b,1->0\na,0->1 0", 2),
        ("b,[1]->[0]\na,[0]->>[1]", 2),
        ("b,[1]->[0]\na,[0]->1]", 2),
        ("a,[0]->[1]\nb,[1->[0]", 2),
    ] {
        let fault = omega_automaton::format::parse(text).unwrap_err().to_string();
        assert!(
            fault.contains(&format!(":{line}:1: expected `symbol,source->target` (if")),
            "{fault}"
        );
    }
    for (before, after) in
        [("[0],[1]", ""), ("", "# b,[0]->[0]"), ("", "//b,[0]->[0]"), ("", "[0, 1]"), ("", "[1]]")]
    {
        let text = format!("{before}\na,[0]->[1]\nb,[1]->[0]\n{after}");
        assert!(omega_automaton::format::parse(&text).is_err(), "{text}");
    }
    assert!(omega_automaton::format::parse("a,0->0 1\na,0->1\n0 1").is_ok());
    for meant in [
        "#,[0]->[0] [1]",
        "a,[1 0][0]->[1 0]",
        "a,q->q-\nb,q-->q",
        "a,1,2->3,4",
        "a,(1,2)->q(3,4)",
        "a,p->q-",
    ] {
        assert_eq!(omega_automaton::format::parse(meant).unwrap().state_count(), 2, "{meant}");
    }
}
