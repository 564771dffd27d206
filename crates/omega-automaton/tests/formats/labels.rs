//! Labels keep their meaning when they are read and printed.

use omega_automaton::{Id, OmegaAutomaton, StateId};
use proptest::prelude::*;

use crate::{parse, seeded, with_body};

/// They lie within a word of a truth table, across its words, and above the tables.
const USED: [usize; 9] = [0, 3, 5, 6, 7, 8, 9, 14, 19];

/// A text, its outermost operator's precedence, and its value on each letter over [`USED`].
type Formula = (String, u8, Vec<bool>);

fn letters() -> std::ops::Range<usize> {
    0..1 << USED.len()
}

fn holds(letter: usize, proposition: usize) -> bool {
    USED.iter().position(|&p| p == proposition).is_some_and(|bit| letter >> bit & 1 != 0)
}

fn formula() -> impl Strategy<Value = Formula> {
    let atom = |p: usize| (p.to_string(), 3, letters().map(|letter| holds(letter, p)).collect());
    let constant = |value: bool| (value.to_string()[..1].into(), 3, vec![value; letters().len()]);
    let leaf = prop_oneof![12 => prop::sample::select(&USED).prop_map(atom), 1 => any::<bool>().prop_map(constant)];
    let within = |(text, own, _): &Formula, needed| {
        if *own < needed { format!("({text})") } else { text.clone() }
    };
    leaf.prop_recursive(7, 96, 2, move |inner| {
        (0..5, inner.clone(), inner).prop_map(move |(operator, a, b)| {
            let table = |f: fn(bool, bool) -> bool| letters().map(|l| f(a.2[l], b.2[l])).collect();
            match operator {
                0 => (format!("!{}", within(&a, 3)), 3, table(|a, _| !a)),
                1 => (format!("{}&{}", within(&a, 2), within(&b, 2)), 2, table(|a, b| a & b)),
                2 => (format!("{} | {}", a.0, b.0), 1, table(|a, b| a | b)),
                3 => (format!("{}&!{}", within(&a, 2), within(&b, 3)), 2, table(|a, b| a & !b)),
                _ => (format!("!{}/* ] */|{}", within(&a, 3), b.0), 1, table(|a, b| !a | b)),
            }
        })
    })
}

/// The letters on which state 0 has an edge.
fn table_of(automaton: &OmegaAutomaton) -> Vec<bool> {
    let edges = automaton.graph.out(StateId::at(0));
    let has = |letter, label| automaton.labels.contains(label, |p| holds(letter, p.index()));
    letters().map(|letter| edges.iter().any(|edge| has(letter, edge.label))).collect()
}

fn printed_labels(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| Some(line.strip_prefix('[')?.split_once(']')?.0))
}

/// Evaluates a sum of products with no help from the reader.
fn table_of_sum(products: &[Vec<&str>]) -> Vec<bool> {
    let literal = |letter, text: &str| {
        text == "t"
            || holds(letter, text.trim_start_matches('!').parse().unwrap()) != text.starts_with('!')
    };
    letters().map(|l| products.iter().any(|all| all.iter().all(|one| literal(l, one)))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_label_is_read_by_its_truth_table((text, _, table) in formula()) {
        let plain = with_body(20, &format!("State: 0 [{text}] 0 [{text}] 0"));
        prop_assert_eq!(&table_of(&parse(&plain)), &table);
        let aliased = with_body(20, "State: 0 [!@a] 0").replace("Start:", &format!("Alias: @a {text} Start:"));
        prop_assert_eq!(table_of(&parse(&aliased)), table.iter().map(|value| !value).collect::<Vec<_>>());
    }

    #[test]
    fn a_printed_label_is_an_irredundant_sum_of_primes((text, _, table) in formula()) {
        let printed = parse(&with_body(20, &format!("State: 0 [{text}] 0"))).to_string();
        let sum = printed_labels(&printed).flat_map(|label| label.split(" | "));
        let products: Vec<Vec<_>> = sum.map(|product| product.split('&').collect()).collect();
        prop_assert_eq!(&table_of_sum(&products), &table);
        prop_assert_eq!(&table_of(&parse(&printed)), &table);
        for (at, product) in products.iter().enumerate().take(4) {
            let mut fewer = products.clone();
            fewer.remove(at);
            prop_assert_ne!(&table_of_sum(&fewer), &table);
            for literal in (0..product.len()).filter(|_| product != &["t"]) {
                let mut wider = products.clone();
                wider[at].remove(literal);
                prop_assert_ne!(&table_of_sum(&wider), &table);
            }
        }
    }
}

#[test]
fn brackets_in_comments_do_not_confuse_labels() {
    let printed =
        parse(&with_body(2, "State: 0 [/*]*/0] 0 [/*]*/1] 0 [/*[*/0] 0 [/*[*/1] 0")).to_string();
    assert!(printed_labels(&printed).eq(["0", "1", "0", "1"]));
}

#[test]
fn many_labels_outlast_the_scratch_stores() {
    let product = |bits: usize| {
        let literal = |p: usize| format!("{}{}", ["!", ""][bits >> p & 1], p + 5);
        (0..14).map(literal).collect::<Vec<_>>().join("&")
    };
    let edges: String = (0..5000).map(|bits| format!("[@a | {}] 0\n", product(bits))).collect();
    let text =
        with_body(20, &format!("State: 0 {edges}")).replace("Start:", "Alias: @a 0&19 Start:");
    let printed = parse(&text).to_string();
    assert!(printed_labels(&printed).eq((0..5000).map(|bits| format!("{} | 0&19", product(bits)))));
}

#[test]
fn parity_is_printed_in_linear_size() {
    let step = |p: usize| format!("Alias: @x{p} @x{0}&!{p} | !@x{0}&{p}\n", p - 1);
    let aliases: String = (1..60).map(step).collect();
    let text = with_body(60, "State: 0 [@x59] 0")
        .replace("Start:", &format!("Alias: @x0 0 {aliases} Start:"));
    let printed = parse(&text).to_string();
    assert!(printed.len() < 16_000, "{} bytes", printed.len());
    let back = parse(&printed);
    for letter in (0..500_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 4) {
        let label = back.graph.edges.items()[0].label;
        let found = back.labels.contains(label, |p| letter >> p.index() & 1 != 0);
        assert_eq!(found, letter.count_ones() % 2 == 1);
    }
}

#[test]
fn the_most_propositions_fit_on_a_small_stack() {
    let count = omega_automaton::label::MAX_PROPOSITIONS;
    for operator in ["&", " | "] {
        let label = (0..count).map(|p| p.to_string()).collect::<Vec<_>>().join(operator);
        let automaton = parse(&with_body(count, &format!("State: 0 [!!({label})] 0")));
        assert!(printed_labels(&automaton.to_string()).eq([label]));
        assert_eq!(crate::to_ba(&automaton).is_ok(), operator == "&");
    }
}

#[test]
fn nesting_costs_no_call_stack() {
    let depth = 1_000_000;
    let label = format!("{}0{}", "!(".repeat(depth), ")".repeat(depth));
    let condition = format!("{}Inf(0){}", "(t&".repeat(depth / 10), ")".repeat(depth / 10));
    let text = with_body(1, &format!("State: 0 [{label}] 0")).replace("Inf(0)", &condition);
    assert!(printed_labels(&parse(&text).to_string()).eq(["0"]));
}

#[test]
fn a_quoted_name_means_the_same_in_a_word_and_in_hoa() {
    use omega_automaton::{AlphabetKind, Budget, Lasso, Source};

    let budget = Budget::unlimited();
    for name in [r#""a\b""#, r#""a\\b""#, r#""\"\\""#] {
        let always = parse(&format!(
            "HOA: v1 Start: 0 AP: 1 {name} Acceptance: 0 t --BODY-- State: 0 [0] 0 --END--"
        ));
        for (sign, expected) in [("", true), ("!", false)] {
            let text = format!("cycle{{{sign}{name}}}");
            let word = Lasso::parse(&Source::new("", &text), AlphabetKind::Propositions, &budget);
            assert_eq!(
                always.accepts(&word.unwrap(), &budget).unwrap().is_some(),
                expected,
                "{text}"
            );
        }
    }
}
