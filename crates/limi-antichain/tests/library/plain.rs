//! Plain inclusion against the subset construction.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use limi_antichain::*;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{Lists, METHODS, States, config, lists, numbers, symbols};

/// The length of a shortest word of `left` that `right` rejects, by determinising both.
fn shortest_counterexample(left: &Lists, right: &Lists) -> Option<usize> {
    let alphabet: BTreeSet<_> = left.edges.iter().map(|edge| edge.1).collect();
    let (mut seen, mut queue) =
        (BTreeSet::new(), VecDeque::from([(left.start(), right.start(), 0)]));
    while let Some((one, other, length)) = queue.pop_front() {
        if left.ends_in(&one) && !right.ends_in(&other) {
            return Some(length);
        }
        if seen.insert((one.clone(), other.clone())) {
            queue.extend(
                alphabet.iter().map(|&a| (left.step(&one, a), right.step(&other, a), length + 1)),
            );
        }
    }
    None
}

fn assert_right(answer: Answer<SymbolId>, holds: bool, left: &Lists, right: &Lists) {
    assert_eq!(answer.holds(), holds);
    if let Some(Counterexample { word, accepted_by }) = answer.counterexample {
        let (word, is_left) = (numbers(&word), accepted_by == Side::Left);
        assert_eq!((left.accepts(&word), right.accepts(&word)), (is_left, !is_left));
    }
}

fn check_all_ways(left: &Lists, right: &Lists, budget: &Budget) {
    let (one, other) = (left.nfa(), right.nfa());
    let included = shortest_counterexample(left, right).is_none();
    let equal = included && shortest_counterexample(right, left).is_none();
    for checker in METHODS.map(|method| Checker::default().with_method(method)) {
        assert_right(checker.include(&one, &other, budget).unwrap(), included, left, right);
        assert_right(checker.equivalent(&one, &other, budget).unwrap(), equal, left, right);
    }
    assert_right(include(&one, &other, budget).unwrap(), included, left, right);
    assert_right(equivalent(&one, &other, budget).unwrap(), equal, left, right);
}

/// An automaton, and a copy in which a few edges are moved: the pairs that take long to tell apart.
fn near_copies() -> impl Strategy<Value = (Lists, Lists)> {
    (lists(8..17, 2, 3..4), vec((0..24_usize, 0..8_usize), 0..3)).prop_map(|(mut left, moves)| {
        left.initial.push(0);
        left.accepting.truncate(3);
        let mut right = left.clone();
        moves.into_iter().for_each(|(edge, target)| right.edges[edge].2 = target);
        (left, right)
    })
}

/// The automaton without `epsilon`, by the textbook.
fn without(epsilon: usize, lists: &Lists) -> Lists {
    let close = |mut states: States| {
        (0..lists.edges.len()).for_each(|_| states.extend(lists.step(&states, epsilon)));
        states
    };
    let letters = lists.edges.iter().filter(|edge| edge.1 != epsilon);
    let edges = letters
        .flat_map(|&(p, a, q)| close([q].into()).into_iter().map(move |r| (p, a, r)))
        .collect();
    Lists {
        initial: close(lists.start()).into_iter().collect(),
        accepting: lists.accepting.clone(),
        edges,
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn every_method_agrees_with_the_subset_construction(left in lists(1..6, 3, 0..4), right in lists(1..8, 3, 0..8)) {
        check_all_ways(&left, &right, &Budget::unlimited());
    }

    #[test]
    fn deterministic_automata_run_in_lockstep((left, mut right) in near_copies()) {
        right.initial.truncate(1);
        right.edges.sort_unstable();
        right.edges.dedup_by_key(|&mut (from, on, _)| (from, on));
        let mut fewer = right.clone();
        fewer.edges.pop();
        for (one, other) in [(&left, &right), (&fewer, &right), (&right, &fewer), (&right, &right)] {
            check_all_ways(one, other, &Budget::unlimited());
        }
    }

    #[test]
    fn symbols_with_equal_edges_may_be_merged(left in lists(1..5, 2, 1..4), right in lists(1..5, 2, 2..6), gone in 0..40_usize) {
        let copied = |lists: &Lists| {
            let edges = lists.edges.iter().flat_map(|&(p, a, q)| (0..5).map(move |copy| (p, a + 2 * copy, q)));
            Lists { edges: edges.collect(), ..lists.clone() }
        };
        let mut right = copied(&right);
        right.edges.remove(gone % right.edges.len());
        check_all_ways(&copied(&left), &right, &Budget::unlimited());
    }

    #[test]
    fn breadth_first_gives_a_shortest_word((left, right) in near_copies()) {
        let mut search = Inclusion::new(left.nfa(), right.nfa()).shortest_first();
        let word = search.next_counterexample(&Budget::unlimited()).unwrap();
        prop_assert_eq!(word.map(|word| word.len()), shortest_counterexample(&left, &right));
    }

    #[test]
    fn further_counterexamples_are_new_and_survive_stops(left in lists(1..6, 2, 1..4), right in lists(1..8, 2, 1..5)) {
        let mut search = Inclusion::new(left.nfa(), right.nfa());
        let words: Vec<_> = std::iter::from_fn(|| search.next_counterexample(&Budget::unlimited()).unwrap()).collect();
        prop_assert_eq!(words.iter().collect::<BTreeSet<_>>().len(), words.len());
        prop_assert!(words.iter().all(|word| left.accepts(&numbers(word)) && !right.accepts(&numbers(word))));

        let (mut search, mut allowance) = (Inclusion::new(left.nfa(), right.nfa()), 0);
        let interrupted = std::iter::from_fn(|| loop {
            allowance += 3;
            if let Ok(word) = search.next_counterexample(&Budget::unlimited().with_allowance(allowance)) {
                return word;
            }
        });
        let again: BTreeSet<_> = interrupted.collect();
        prop_assert_eq!(again, words.into_iter().collect());
    }

    #[test]
    fn epsilon_is_silent(left in lists(1..5, 3, 1..4), right in lists(1..6, 3, 1..6)) {
        let mut search = Inclusion::new(left.nfa(), right.nfa()).with_epsilon(|symbol| symbol.index() == 2);
        let word = search.next_counterexample(&Budget::unlimited()).unwrap();
        prop_assert_eq!(word.is_some(), shortest_counterexample(&without(2, &left), &without(2, &right)).is_some());
        if let Some(mut word) = word.as_deref().map(numbers) {
            prop_assert!(left.accepts(&word));
            word.retain(|&symbol| symbol != 2);
            prop_assert!(!without(2, &right).accepts(&word));
        }
    }

    #[test]
    fn membership_and_universality_follow_the_definition(lists in lists(1..6, 2, 1..6), word in vec(0..2_usize, 0..6)) {
        let (nfa, budget) = (lists.nfa(), Budget::unlimited());
        prop_assert_eq!(accepts(&nfa, &symbols(&word), &budget), Ok(lists.accepts(&word)));
        let run = accepting_run(&nfa, &symbols(&word), &budget).unwrap();
        prop_assert_eq!(run.is_some(), lists.accepts(&word));
        if let Some(run) = run.map(|run| run.into_iter().map(Id::index).collect::<Vec<_>>()) {
            prop_assert!(lists.initial.contains(&run[0]) && lists.accepting.contains(&run[word.len()]));
            prop_assert!(run.windows(2).zip(&word).all(|(step, &a)| lists.edges.contains(&(step[0], a, step[1]))));
        }
        let all = Lists { initial: vec![0], accepting: vec![0], edges: vec![(0, 0, 0), (0, 1, 0)] };
        let answer = universal(&nfa, &symbols(&[0, 1]), &budget).unwrap();
        assert_right(answer, shortest_counterexample(&all, &lists).is_none(), &all, &lists);
    }
}

#[test]
fn pruning_by_simulation_changes_no_verdict() {
    static SIMULATIONS: AtomicUsize = AtomicUsize::new(0);
    let budget = Budget::unlimited().with_logger(|line| {
        SIMULATIONS.fetch_add(line.to_string().contains("simulation").into(), Relaxed);
    });
    // Symbols this far apart are different kinds of move.
    let spread = |lists: &Lists| Lists {
        edges: lists.edges.iter().map(|&(p, a, q)| (p, 64 * a, q)).collect(),
        ..lists.clone()
    };
    proptest!(config(300), |((left, right) in near_copies())| check_all_ways(&spread(&left), &spread(&right), &budget));
    assert!(SIMULATIONS.load(Relaxed) > 100, "{SIMULATIONS:?}");
}

#[test]
fn what_explodes_in_one_search_takes_little_work() {
    let budget = || Budget::unlimited().with_allowance(1 << 21);
    let families::Instance { left: whole, right: split, .. } = families::tracks(40);
    assert_eq!(Inclusion::new(&whole, &split).next_counterexample(&budget()), Err(Stop::Work));
    assert!(include(&whole, &split, &budget()).unwrap().holds());
    let families::Instance { left, right, .. } = families::cycles(&[4, 3, 5, 7, 11]);
    let word = include(&left, &right, &Budget::unlimited()).unwrap().counterexample.unwrap().word;
    assert_eq!([&left, &right].map(|nfa| accepts(nfa, &word, &budget())), [Ok(true), Ok(false)]);
    for checker in METHODS.map(|method| Checker::default().with_method(method)) {
        assert!(checker.equivalent(&whole, &split, &budget()).unwrap().holds());
    }
}

#[test]
fn a_long_counterexample_needs_no_recursion() {
    let families::Instance { left, right, .. } = families::cycles(&[64, 9, 5, 7]);
    let answer = Checker::default().include(&left, &right, &Budget::unlimited());
    assert_eq!(answer.unwrap().counterexample.unwrap().word.len(), 64 * 9 * 5 * 7 - 1);
}

#[test]
fn the_answer_is_the_same_on_any_number_of_threads() {
    // Each direction ends its counterexample in a way of its own, after a long search.
    for lengths in [[32, 9, 5, 7], [16, 27, 5, 7], [11, 9, 13, 7]] {
        let cycles = families::cycles(&lengths).right;
        let edges =
            cycles.transitions().flat_map(|(p, _, q)| [0, 1].map(|on| (p.index(), on, q.index())));
        let (initial, accepting) =
            (cycles.initial_states().map(Id::index), cycles.accepting().map(Id::index));
        let right = families::numbered(initial, accepting, edges);
        let left = families::numbered(
            [0],
            [0, 1],
            [(0, 0, 1), (1, 1, 0), (1, 0, 0), (0, 1, 1), (1, 1, 2)],
        );
        let ask = |threads| {
            Checker::default().include(&left, &right, &Budget::unlimited().with_threads(threads))
        };
        assert!(!ask(1).unwrap().holds());
        assert_eq!([ask(2), ask(5)], [ask(1), ask(1)]);
    }
}

#[test]
fn a_limit_gives_no_verdict() {
    let families::Instance { left, right, .. } = families::cycles(&[3, 5, 7, 11]);
    let budget = Budget::unlimited().with_max_states(20);
    assert_eq!(Checker::default().include(&left, &right, &budget), Err(Stop::States(20).into()));
    assert_eq!(include(&left, &right, &budget), Err(Stop::States(20)));
}

#[test]
fn large_sets_of_states_give_the_same_verdicts() {
    // Every state starts many runs, so that a set spans several blocks of chunks.
    const COPIES: usize = 700;
    proptest!(config(20), |(left in lists(2..5, 2, 2..4), right in lists(4..6, 2, 3..6))| {
        let copy = |state: usize| (0..COPIES).map(move |copy| state * COPIES + copy);
        let edges = right.edges.iter().flat_map(|&(p, a, q)| {
            (0..COPIES).flat_map(move |i| [i, (i * 331 + 1) % COPIES].map(|j| (p * COPIES + i, a, q * COPIES + j)))
        });
        let (initial, accepting) = (right.initial.iter().flat_map(|&q| copy(q)), right.accepting.iter().flat_map(|&q| copy(q)));
        let (large, budget) = (families::numbered(initial, accepting, edges), Budget::unlimited());
        let holds = shortest_counterexample(&left, &right).is_none();
        assert_right(include(left.nfa(), &large, &budget).unwrap(), holds, &left, &right);
        assert_right(Checker::default().include(&left.nfa(), &large, &budget).unwrap(), holds, &left, &right);
    });
}

#[test]
fn a_symbol_costs_no_more_than_its_edges() {
    let (states, symbols) = (4000, 20_000);
    let left = families::numbered([0], [1], (0..symbols).map(|on| (0, on, 1)));
    let right =
        families::numbered(0..states, 0..states, (0..symbols).map(|on| (on % states, on, on / 7)));
    let budget = Budget::unlimited().with_allowance(500 * symbols as u64);
    assert!(Checker::default().include(&left, &right, &budget).unwrap().holds());
}

/// Counts without end, and accepts all numbers but one.
struct AllBut(u64);

impl Automaton for AllBut {
    type State = u64;
    type Symbol = char;

    fn initial_states(&self) -> impl Iterator<Item = u64> {
        std::iter::once(0)
    }

    fn symbols(&self, _: &u64, out: &mut Vec<char>) {
        out.push('+');
    }

    fn successors(&self, from: &u64, _: &char, out: &mut Vec<u64>) {
        out.push(from + 1);
    }

    fn is_accepting(&self, state: &u64) -> bool {
        *state != self.0
    }
}

#[test]
fn an_infinite_automaton_is_built_only_as_far_as_needed() {
    let answer = universal(AllBut(5000), &['+'], &Budget::unlimited()).unwrap();
    assert_eq!(answer.counterexample.unwrap().word.len(), 5000);
}

#[test]
fn the_trace_uses_the_printers() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&lines);
    let budget =
        Budget::unlimited().with_logger(move |line| sink.lock().unwrap().push(line.to_string()));
    let mut search = Inclusion::new(Word(&['+']), AllBut(0)).with_trace(
        ByDebug,
        |n: &u64| format!("n={n}"),
        ByDisplay,
    );
    assert_eq!(search.next_counterexample(&budget), Ok(None));
    assert_eq!(
        *lines.lock().unwrap(),
        ["expanded #0 (0, {n=0}), initial", "expanded #1 (1, {n=1}), from #0 on +"]
    );
}
