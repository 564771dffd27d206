//! The entry points that no command reaches: those that take a user's own types.
//!
//! Each call is a process of its own, so that [`scaling`](super::scaling) sees its peak memory.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ctl_check::{Fairness, Kripke, Model};
use omega_alt::{Alternating, Condition, Dual, Marks, Positive, Symbols};
use omega_complement::omega_core::{ByDisplay, Lasso};
use omega_complement::{Automaton, Budget, Complement, Explicit, Method, buchi, inclusion};

/// A counter modulo this number, which `a` raises by one and `b` by seven.
#[derive(Clone, Copy)]
struct Counter(u32);

const LETTERS: [char; 2] = ['a', 'b'];

impl Counter {
    fn next(self, value: u32, letter: char) -> u32 {
        (value + if letter == 'a' { 1 } else { 7 }) % self.0
    }
}

impl Automaton for Counter {
    type State = u32;
    type Symbol = char;

    fn initial_states(&self) -> impl Iterator<Item = u32> {
        [0].into_iter()
    }

    fn symbols(&self, _: &u32, out: &mut Vec<char>) {
        out.extend(LETTERS);
    }

    fn successors(&self, &from: &u32, &on: &char, out: &mut Vec<u32>) {
        out.push(self.next(from, on));
    }

    fn is_accepting(&self, &value: &u32) -> bool {
        value + 1 == self.0
    }
}

impl Alternating for Counter {
    type State = u32;
    type Symbol = char;

    fn condition(&self) -> Condition {
        Condition::Weak
    }

    fn initial(&self) -> Positive<u32> {
        Positive::state(0)
    }

    fn transition(&self, &from: &u32) -> Positive<u32, char> {
        let step = |on| Positive::on(on) & Positive::next(self.next(from, on), Marks::ACCEPTING);
        step('a') | step('b')
    }
}

impl Model for Counter {
    type State = u32;
    type Action = char;

    fn initial_states(&self) -> impl Iterator<Item = u32> {
        [0].into_iter()
    }

    fn successors(&self, &from: &u32, out: &mut Vec<(char, u32)>) {
        out.extend(LETTERS.map(|on| (on, self.next(from, on))));
    }

    fn holds(&self, &value: &u32, _: &str) -> Option<bool> {
        Some(value == 0)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Entry {
    Explore,
    BuchiRun,
    BuchiAccepts,
    BuchiProduct,
    BuchiInclude,
    LazyComplement,
    AlternatingAccepts,
    Dealternate,
    LtlHolds,
    NfaInclude,
    NfaEquivalent,
    NfaModulo,
    NfaAccepts,
    Kripke,
}

/// Calls one entry point on a counter.
#[derive(Args)]
pub struct Call {
    entry: Entry,
    /// A file with the number of states
    size: PathBuf,
}

impl Call {
    pub fn run(&self) -> Result<()> {
        let counter = Counter(fs::read_to_string(&self.size)?.parse()?);
        let (budget, ab) = (&Budget::unlimited(), Lasso { stem: vec!['b'], cycle: vec!['a'] });
        let long_word = || LETTERS.repeat(counter.0 as usize / 2);
        let verdict = match self.entry {
            Entry::Explore => Explicit::explore(&counter, budget)?.states().is_empty(),
            Entry::BuchiRun => buchi::accepting_run(&counter, budget)?.is_some(),
            Entry::BuchiAccepts => buchi::accepts(&counter, &ab, budget)?.is_some(),
            Entry::BuchiProduct => {
                buchi::accepting_run(&buchi::Product::new(counter, counter), budget)?.is_some()
            }
            Entry::BuchiInclude => {
                inclusion::of_automata(&counter, &counter, &Default::default(), budget)?.is_none()
            }
            Entry::LazyComplement => {
                let complement = Complement::new(&counter, LETTERS, Method::Auto, budget)?;
                buchi::accepts(&complement, &ab, budget)?.is_some()
            }
            Entry::AlternatingAccepts => omega_alt::accepts(&counter, &ab, char::eq, budget)?,
            // A macrostate has a bit for each alternating state, so this one is quadratic.
            Entry::Dealternate => {
                let mut symbols = Symbols::new(LETTERS, &ByDisplay)?;
                let table = symbols.table(&Dual(Counter(counter.0 / 100)), budget)?;
                buchi::accepting_run(&symbols.nondeterministic(&table, budget)?, budget)?.is_some()
            }
            Entry::LtlHolds => {
                let word = Lasso { stem: long_word(), cycle: long_word() };
                let formula: omega_ltl::Formula = "G(a -> X(b U a)) & GF b".parse()?;
                formula.holds(&word, |&letter, name| name.starts_with(letter))
            }
            Entry::NfaInclude => limi_antichain::include(counter, counter, budget)?.holds(),
            Entry::NfaEquivalent => limi_antichain::equivalent(counter, counter, budget)?.holds(),
            Entry::NfaModulo => {
                let search = limi_antichain::Inclusion::new(counter, counter);
                search.modulo(|one, other| one != other).next_counterexample(budget)?.is_none()
            }
            Entry::NfaAccepts => limi_antichain::accepts(counter, &long_word(), budget)?,
            Entry::Kripke => {
                let fairness = Fairness::default().justice(|_, &action| action == 'a');
                let mut kripke = Kripke::explore(&counter, fairness, budget)?;
                kripke.check(&"AG EF zero".parse()?, budget)?.holds
            }
        };
        black_box(verdict);
        Ok(())
    }
}
