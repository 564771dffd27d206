//! How the searches of `mvpa` grow with rounds, stacks and states, and what laziness saves.

use criterion::{BenchmarkId, Criterion};
use mvpa::families::{self, Driver, Shape};
use mvpa::program::Program;
use mvpa::{Bound, Budget, Id, Interfaces, Mvpa, StackId, Table};
use omega_automaton::random::Generator;

/// Ten random automata with no accepting state, so that a search must cover all that it can reach.
fn sample(stacks: usize, states: usize) -> Vec<Table> {
    let shape =
        Shape { stacks, states, stack_symbols: 2, transitions: 2 * stacks * states, accepting: 0 };
    let mut random = Generator::new(1);
    (0..10).map(|_| families::random(shape, |limit| random.below(limit)).parse().unwrap()).collect()
}

fn lazy(tables: &[Table], rounds: u32) {
    for table in tables {
        assert!(mvpa::empty(table, Bound::Rounds(rounds), &Budget::unlimited()).unwrap().holds());
    }
}

/// Guesses the state at each switch, explores each stack alone, and composes.
fn eager(tables: &[Table], rounds: u32) {
    for table in tables {
        let schedule: Vec<_> = (0..rounds).flat_map(|_| StackId::range(table.stacks())).collect();
        let (states, budget): (Vec<_>, _) = (table.states().collect(), Budget::unlimited());
        let interfaces = Interfaces::of_schedule(table, &states, &schedule, &budget).unwrap();
        let reached = interfaces.compose(table.initial_states(), &budget).unwrap();
        assert!(!reached.iter().any(|state| table.is_accepting(state)));
    }
}

fn growth(criterion: &mut Criterion) {
    let rounds = [1, 2, 3, 4].map(|rounds| ("rounds", rounds as usize, (2, 32, rounds)));
    let stacks = [1, 2, 3, 4].map(|stacks| ("stacks", stacks, (stacks, 16, 2)));
    let states = [8, 16, 32, 64].map(|states| ("states", states, (2, states, 3)));
    for (name, value, (stacks, states, rounds)) in [rounds, stacks, states].concat() {
        let tables = sample(stacks, states);
        let mut group = criterion.benchmark_group("emptiness");
        group.bench_function(BenchmarkId::new(name, value), |b| b.iter(|| lazy(&tables, rounds)));
    }
}

fn laziness(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("four rounds");
    for states in [3, 4] {
        let tables = sample(2, states);
        group.bench_function(BenchmarkId::new("lazy", states), |b| b.iter(|| lazy(&tables, 4)));
        group.bench_function(BenchmarkId::new("eager", states), |b| b.iter(|| eager(&tables, 4)));
    }
}

fn bluetooth(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bluetooth");
    for (driver, requests, stops) in
        [(Driver::Original, 1, 1), (Driver::FirstRepair, 2, 1), (Driver::SecondRepair, 1, 2)]
    {
        let text = families::bluetooth(driver, requests, stops);
        group.bench_function(format!("{driver:?}"), |b| {
            b.iter(|| {
                let program: Program = text.parse().unwrap();
                assert!(program.check(Bound::Switches(8), &Budget::unlimited()).unwrap().is_some());
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    growth(&mut criterion);
    laziness(&mut criterion);
    bluetooth(&mut criterion);
    criterion.final_summary();
}
