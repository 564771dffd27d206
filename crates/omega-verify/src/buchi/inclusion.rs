//! `include`, `equiv` and `universal`. Of streams, they ask whether every pair says yes.

use clap::Args;
use omega_automaton::{Lasso, OmegaAutomaton};
use omega_complement::inclusion::{self, Algorithm, Difference, Options, Side, Simulation};
use omega_core::{Budget, Stop};

use super::questions::{Answer, Evidence};
use super::rejection::Rejection;
use super::{File, Files, one_of};
use crate::shell::{Context, Failure, Report};

#[derive(Args)]
pub struct Comparison {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
pub struct Universal {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
struct Search {
    /// The algorithm
    #[arg(long, default_value = Algorithm::default().name(), value_parser = one_of(Algorithm::ALL, Algorithm::name))]
    method: Algorithm,
    /// When to reduce and prune by simulation
    #[arg(long, value_name = "WHEN", default_value = Simulation::default().name(), value_parser = one_of(Simulation::ALL, Simulation::name))]
    simulation: Simulation,
}

impl Search {
    fn options(&self) -> Options {
        Options { algorithm: self.method, simulation: self.simulation }
    }
}

impl Comparison {
    pub fn include(&self, context: &Context) -> Result<Report, Failure> {
        self.compare(context, |left, right, budget| {
            let word = inclusion::counterexample(left, right, &self.search.options(), budget)?;
            Ok((word, None))
        })
    }

    pub fn equiv(&self, context: &Context) -> Result<Report, Failure> {
        self.compare(context, |left, right, budget| {
            let found = inclusion::difference(left, right, &self.search.options(), budget)?;
            Ok(found.map(|Difference { word, accepted_by }| (word, accepted_by)).unzip())
        })
    }

    /// `question` gives any word that tells a pair apart, and the side that accepts it if either might.
    fn compare(
        &self,
        context: &Context,
        question: impl Fn(
            &OmegaAutomaton,
            &OmegaAutomaton,
            &Budget,
        ) -> Result<(Option<Lasso>, Option<Side>), Stop>
        + Sync,
    ) -> Result<Report, Failure> {
        self.files.with_pairs(context, |pairs| {
            let answer = |(left, right), budget: &Budget| {
                let (word, side) = question(left, right, budget)?;
                let (name, accepting) =
                    if side == Some(Side::Right) { ("right", right) } else { ("left", left) };
                let shown = word.as_ref().filter(|_| self.evidence.shows_run(context));
                let witness = shown.map(|word| accepting.accepts(word, budget));
                let (witness, accepted_by) = (witness.transpose()?.flatten(), side.map(|_| name));
                Ok((
                    Answer { verdict: word.is_none(), witness, word, accepted_by, rejection: None },
                    accepting,
                ))
            };
            self.evidence.report(pairs.into_iter().map(Ok), answer, context)
        })
    }
}

impl Universal {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        self.evidence.ask(&self.file, context, |automaton, budget| {
            let word = inclusion::rejected_word(automaton, &self.search.options(), budget)?;
            let rejection = match word.as_ref().filter(|_| self.evidence.shows_run(context)) {
                Some(word) => Rejection::new(automaton, word.clone().shortest(), budget)?,
                None => None,
            };
            Ok(Answer { verdict: word.is_none(), word, rejection, ..Answer::default() })
        })
    }
}
