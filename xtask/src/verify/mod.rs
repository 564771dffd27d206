//! `cargo xtask verify`: seeded differential tests across the crates.
//!
//! A cross-check is a module with a [`Check`], and an entry of [`CHECKS`].

mod check;
mod complement;
mod ctl;
mod ctl_as_pbes;
mod implication;
mod inclusion;
mod ltl;
mod mvpa;
mod nfa;
mod pbes;
mod runner;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;

use check::{Check, Claims, Fault};
use runner::{Entry, Plan, entry};

const CHECKS: &[Entry] = &[
    entry::<ltl::Formulas>(),
    entry::<complement::Complements>(),
    entry::<inclusion::Inclusions>(),
    entry::<implication::Implications>(),
    entry::<nfa::FiniteWords>(),
    entry::<mvpa::Stackless>(),
    entry::<pbes::Reductions>(),
    entry::<ctl_as_pbes::CtlAsEquations>(),
    entry::<ctl::Programs>(),
];

/// The cases of each check, where neither `--cases` nor `--seconds` is given.
const USUAL_CASES: u64 = 1000;

#[derive(Args)]
pub struct Verify {
    /// Run only this check
    #[arg(long, value_parser = PossibleValuesParser::new(CHECKS.iter().map(|check| check.name)))]
    check: Option<String>,
    /// Each seed gives other cases, and the same ones on every machine
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Run this many cases of each check [default: 1000, or as many as --seconds allows]
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Start no case after this time, which the checks share
    #[arg(long)]
    seconds: Option<f64>,
    /// Run only the case with this number
    #[arg(long, value_name = "N", requires = "check", conflicts_with_all = ["cases", "seconds"])]
    case: Option<u64>,
}

impl Verify {
    pub fn run(&self) -> Result<()> {
        let is_chosen = |check: &&Entry| self.check.as_ref().is_none_or(|name| name == check.name);
        let chosen: Vec<_> = CHECKS.iter().filter(is_chosen).collect();
        let share = |seconds| Duration::try_from_secs_f64(seconds / chosen.len() as f64);
        let time = self.seconds.map(share).transpose().context("bad --seconds")?;
        let cases = match self.case {
            Some(case) => case..case.saturating_add(1),
            None => 0..self.cases.unwrap_or(if time.is_some() { u64::MAX } else { USUAL_CASES }),
        };
        let (plan, mut out) = (Plan { seed: self.seed, cases, time }, io::stdout());
        let mut failures = Vec::new();
        writeln!(out, "{:<58} {:>9} {:>8}", format!("seed {}", self.seed), "held", "unknown")?;
        for check in chosen {
            let summary = (check.run)(&plan)?;
            write!(out, "{summary}")?;
            failures.extend(summary.failure);
        }
        ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
        Ok(())
    }
}
