//! The library against naive oracles: whole configurations, all short words, and a plain interpreter.

mod automata;
mod files;
mod logic;
mod parikh;
mod programs;
mod pruning;
mod smtlib;

use std::collections::BTreeSet;

use mvpa::families::{self, Shape};
use mvpa::{Bound, Budget, Id, Kind, Mvpa, StackSymbolId, StateId, SymbolId, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn unlimited() -> Budget {
    Budget::unlimited()
}

/// Draws numbers below a limit, by SplitMix64.
fn stream(mut seed: u64) -> impl FnMut(usize) -> usize {
    move |limit| {
        seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }
}

fn random(shape: Shape, seed: u64) -> Table {
    families::random(shape, stream(seed)).parse().unwrap()
}

/// With at most so many states, and transitions for each state and stack.
fn table(stacks: usize, states: usize, density: usize) -> impl Strategy<Value = Table> {
    (1..=states, 1..=2_usize, 0..=density, 0..=3_usize, any::<u64>()).prop_map(
        move |(states, stack_symbols, density, accepting, seed)| {
            let transitions = density * states * stacks;
            random(Shape { stacks, states, stack_symbols, transitions, accepting }, seed)
        },
    )
}

fn bound(rounds: u32, switches: u32) -> impl Strategy<Value = Bound> {
    prop_oneof![(1..=rounds).prop_map(Bound::Rounds), (0..=switches).prop_map(Bound::Switches)]
}

/// By the definition: count the places where the stack changes, or goes down.
fn is_within(stacks: &[usize], bound: Bound) -> bool {
    let pairs = stacks.windows(2);
    match bound {
        Bound::Rounds(rounds) => pairs.filter(|pair| pair[1] < pair[0]).count() < rounds as usize,
        Bound::Switches(switches) => {
            pairs.filter(|pair| pair[1] != pair[0]).count() <= switches as usize
        }
    }
}

type Word = Vec<SymbolId>;
type Configurations = BTreeSet<(StateId, Vec<Vec<StackSymbolId>>)>;

fn is_bounded(table: &Table, word: &[SymbolId], bound: Bound) -> bool {
    is_within(
        &word.iter().map(|symbol| table.role(symbol).stack.index()).collect::<Vec<_>>(),
        bound,
    )
}

fn start(table: &Table) -> Configurations {
    table.initial_states().map(|state| (state, vec![Vec::new(); table.stacks()])).collect()
}

/// The semantics, on whole configurations.
fn step(table: &Table, from: &Configurations, symbol: SymbolId) -> Configurations {
    let (role, mut reached) = (table.role(&symbol), Configurations::new());
    for transition in table.transitions().filter(|transition| transition.symbol == symbol) {
        for (_, stacks) in from.iter().filter(|(state, _)| *state == transition.source) {
            let mut stacks = stacks.clone();
            let stack = &mut stacks[role.stack.index()];
            match role.kind {
                Kind::Call => stack.extend(transition.top),
                Kind::Return if stack.pop() != transition.top => continue,
                _ => {}
            }
            reached.insert((transition.target, stacks));
        }
    }
    reached
}

fn after(table: &Table, word: &[SymbolId]) -> Configurations {
    word.iter().fold(start(table), |from, &symbol| step(table, &from, symbol))
}

fn has_run(table: &Table, names: &[&str]) -> bool {
    let word = table.alphabet().word(names);
    word.is_some_and(|word| after(table, &word).iter().any(|(state, _)| table.is_accepting(state)))
}

/// The accepted words up to a length, under no bound.
fn language(table: &Table, length: usize) -> BTreeSet<Word> {
    let (mut accepted, mut pending) = (BTreeSet::new(), vec![(Word::new(), start(table))]);
    while let Some((word, reached)) = pending.pop() {
        for symbol in
            table.alphabet().symbols().filter(|_| word.len() < length && !reached.is_empty())
        {
            pending.push(([&word[..], &[symbol]].concat(), step(table, &reached, symbol)));
        }
        if reached.iter().any(|(state, _)| table.is_accepting(state)) {
            accepted.insert(word);
        }
    }
    accepted
}

fn bounded_language(table: &Table, length: usize, bound: Bound) -> BTreeSet<Word> {
    language(table, length).into_iter().filter(|word| is_bounded(table, word, bound)).collect()
}

fn all_words(table: &Table, length: usize, bound: Bound) -> BTreeSet<Word> {
    bounded_language(
        &Table::all_words(table.alphabet().clone(), &unlimited()).unwrap(),
        length,
        bound,
    )
}
