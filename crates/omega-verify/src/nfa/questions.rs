//! `include`, `equiv`, `universal` and `accepts`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use limi_antichain::{
    Answer, Checker, Collection, Counterexample, DEFAULT_MAX_BOUND, Inclusion, Named, Side,
    Unknown, accepted_reordering, accepting_run,
};
use omega_core::{Source, StateId, SymbolId};
use serde_json::Value;

use super::read;
use crate::shell::{Context, Failure, Picture, Report, as_arguments, note};

#[derive(Args)]
pub struct Include {
    #[command(flatten)]
    comparison: Comparison,
    /// Print up to N counterexamples
    #[arg(long, value_name = "N", conflicts_with = "method")]
    counterexamples: Option<NonZeroUsize>,
    /// Search breadth first; without independence, the counterexample is then a shortest one
    #[arg(long, conflicts_with = "method")]
    shortest: bool,
    /// Show every pair of the forward search on standard error
    #[arg(long, conflicts_with = "method")]
    trace: bool,
}

#[derive(Args)]
pub struct Comparison {
    /// A Timbuk or Mata file, or - for standard input
    left: PathBuf,
    /// Another; symbols are matched by name, and the independence relations are united
    right: PathBuf,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
pub struct Universal {
    /// A Timbuk or Mata file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
pub struct Accepts {
    /// A Timbuk or Mata file, or - for standard input
    file: PathBuf,
    /// The word. In Timbuk it begins with a nullary symbol; a bit vector is given as 'a0 & !a1'
    #[arg(value_name = "SYMBOL", allow_negative_numbers = true)]
    word: Vec<String>,
    /// Show the accepting run
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Args)]
struct Search {
    /// With independence: answer unknown if more than K symbols must be pending at once
    #[arg(long, value_name = "K", default_value_t = DEFAULT_MAX_BOUND)]
    max_bound: usize,
    /// The search to run
    #[arg(long, default_value = "auto")]
    method: Method,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Args)]
struct Drawing {
    /// Draw the automaton that accepts the word, with its run [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// All of them, until one has the answer
    Auto,
    /// Antichains from the initial states
    Forward,
    /// Antichains from the final states
    Backward,
    /// Bisimulation up to congruence; with independence, the same as forward
    Congruence,
}

type Outcome = Result<Answer<SymbolId>, Unknown>;

impl Include {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let Comparison { left, right, search } = &self.comparison;
        let files = &*read(&[left, right], &context.budget)?;
        let (left, right) = (files.get(0), files.get(1));
        let (outcome, further) = if self.counterexamples.is_some() || self.shortest || self.trace {
            self.step_by_step(files, context)
        } else {
            (search.checker(files).include(left.nfa(), right.nfa(), &context.budget), Vec::new())
        };
        let mut report = further
            .iter()
            .fold(report(files, &outcome)?, |report, word| report.line(spelled(files, word)));
        if let (Some(_), Some(first)) = (self.counterexamples, counterexample(&outcome)) {
            let all = [&first.word].into_iter().chain(&further);
            report = report.key("words", Value::from_iter(all.map(|word| names(files, word))));
        }
        search.drawing.add_to(
            report,
            left,
            counterexample(&outcome).map(|found| &found.word[..]),
            context,
        )
    }

    /// Runs the one search that can be followed and resumed. Also gives the further counterexamples.
    fn step_by_step(&self, files: &Collection, context: &Context) -> (Outcome, Vec<Vec<SymbolId>>) {
        let (left, right, mut budget) = (files.get(0), files.get(1), &context.budget);
        let mut search = Inclusion::new(left.nfa(), right.nfa());
        if self.shortest {
            search = search.shortest_first();
        }
        let tracing = budget.clone().with_logger(|line| note(line));
        if self.trace {
            budget = &tracing;
            search = search.with_trace(
                move |state: &StateId| left.state_name(*state).to_owned(),
                move |state: &StateId| right.state_name(*state).to_owned(),
                |symbol: &SymbolId| files.symbol_name(*symbol).into_owned(),
            );
        }
        let mut next: Box<dyn FnMut() -> Outcome> = if files.independence().is_empty() {
            Box::new(move || Ok(Answer::new(search.next_counterexample(budget)?, Side::Left, 0)))
        } else {
            let search = search.modulo(|a, b| files.independence().contains(*a, *b));
            let mut search = search.with_max_bound(self.comparison.search.max_bound);
            Box::new(move || {
                Ok(Answer::new(search.next_counterexample(budget)?, Side::Left, search.bound()))
            })
        };
        let (first, mut further) = (next(), Vec::new());
        let wanted = self.counterexamples.filter(|_| counterexample(&first).is_some());
        for _ in 1..wanted.map_or(1, NonZeroUsize::get) {
            match next().map(|answer| answer.counterexample) {
                Ok(Some(found)) => further.push(found.word),
                Ok(None) => break,
                Err(why) => {
                    note(format_args!(
                        "warning: the search for more counterexamples stopped: {why}"
                    ));
                    break;
                }
            }
        }
        (first, further)
    }
}

impl Comparison {
    pub fn equivalence(&self, context: &Context) -> Result<Report, Failure> {
        let files = &*read(&[&self.left, &self.right], &context.budget)?;
        let (left, right) = (files.get(0), files.get(1));
        let outcome =
            self.search.checker(files).equivalent(left.nfa(), right.nfa(), &context.budget);
        let report = report(files, &outcome)?;
        let Some(Counterexample { word, accepted_by }) = counterexample(&outcome) else {
            return self.search.drawing.add_to(report, left, None, context);
        };
        let (side, accepting) =
            if *accepted_by == Side::Left { ("left", left) } else { ("right", right) };
        let report =
            report.line(format_args!("accepted by the {side} only")).key("accepted_by", side);
        self.search.drawing.add_to(report, accepting, Some(word), context)
    }
}

impl Universal {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let files = &*read(&[&self.file], &context.budget)?;
        let automaton = files.get(0);
        let outcome = self.search.checker(files).include(
            &automaton.all_words(),
            automaton.nfa(),
            &context.budget,
        );
        self.search.drawing.add_to(report(files, &outcome)?, automaton, None, context)
    }
}

impl Accepts {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        let (files, mut word) = (read(&[&self.file], budget)?, Vec::new());
        for name in &self.word {
            let source = Source::new("<symbol>", name);
            match files.symbol(&source, budget).map_err(|error| Failure::reading(&source, error))? {
                Some(symbol) => word.push(symbol),
                // A word that tells two automata apart may have symbols of the other, so this is no error.
                None => note(format_args!("warning: the automaton has no symbol {name:?}")),
            }
        }
        let (files, automaton) = (&*files, files.get(0));
        let mut word = (word.len() == self.word.len()).then_some(word);
        if let Some(word) = word.as_ref().filter(|_| automaton.has_nullary_symbols()) {
            let (nfa, letters) = (automaton.nfa(), omega_core::hash::HashSet::from_iter(word));
            let mut first_edges = nfa.initial().iter().flat_map(|&start| nfa.edges(start));
            if !first_edges.any(|edge| letters.contains(&edge.0)) {
                note("warning: a word of a Timbuk automaton begins with a nullary symbol");
            }
        }
        let given = word.clone();
        budget.enter("searching for an accepting run");
        if let (Some(given), false) = (&given, files.independence().is_empty()) {
            let independent = |a: &SymbolId, b: &SymbolId| files.independence().contains(*a, *b);
            word = accepted_reordering(automaton.nfa(), given, independent, budget)?;
        }
        let run = word
            .as_ref()
            .map(|word| accepting_run(automaton.nfa(), word, budget))
            .transpose()?
            .flatten();
        let mut report = Report::verdict(run.is_some());
        if let (Some(word), Some(run)) = (&word, run) {
            if Some(word) != given.as_ref() {
                report = report.line(format_args!("accepted as: {}", spelled(files, word)));
                report = report.key("accepted_as", names(files, word));
            }
            if self.explain {
                let states: Vec<_> = run.iter().map(|&state| automaton.state_name(state)).collect();
                for (step, &symbol) in states.windows(2).zip(word) {
                    report = report.line(format_args!(
                        "{} --[{}]--> {}",
                        step[0],
                        files.symbol_name(symbol),
                        step[1]
                    ));
                }
                report = report.key("run", states);
            }
        }
        self.drawing.add_to(report, automaton, word.as_deref(), context)
    }
}

impl Search {
    fn checker(&self, files: &Collection) -> Checker {
        files.checker().with_max_bound(self.max_bound).with_method(match self.method {
            Method::Auto => limi_antichain::Method::Auto,
            Method::Forward => limi_antichain::Method::Forward,
            Method::Backward => limi_antichain::Method::Backward,
            Method::Congruence => limi_antichain::Method::Congruence,
        })
    }
}

impl Drawing {
    fn add_to(
        &self,
        report: Report,
        automaton: Named<'_>,
        word: Option<&[SymbolId]>,
        context: &Context,
    ) -> Result<Report, Failure> {
        let Some(picture) = self.format.or_else(|| context.options.format_by_extension()) else {
            return Ok(report);
        };
        report.picture(picture, &automaton.draw(word, &context.budget)?, &context.budget)
    }
}

fn counterexample(outcome: &Outcome) -> Option<&Counterexample<SymbolId>> {
    outcome.as_ref().ok()?.counterexample.as_ref()
}

fn report(files: &Collection, outcome: &Outcome) -> Result<Report, Failure> {
    let answer = match *outcome {
        Ok(ref answer) => answer,
        Err(Unknown::Stop(stop)) => return Err(stop.into()),
        Err(why @ Unknown::Bound(bound)) => {
            let reason = format!("{why} (--max-bound)");
            note(format_args!("stopped: {reason}"));
            return Ok(Report::unknown(reason).key("bound", bound));
        }
    };
    let report = Report::verdict(answer.holds()).key("bound", answer.bound);
    Ok(match &answer.counterexample {
        Some(found) => {
            report.line(spelled(files, &found.word)).key("word", names(files, &found.word))
        }
        None if files.independence().is_empty() => report,
        None => report.line(format_args!("bound {}", answer.bound)),
    })
}

fn names(files: &Collection, word: &[SymbolId]) -> Value {
    word.iter().map(|&symbol| files.symbol_name(symbol)).collect()
}

/// The word as the arguments of `accepts` in a shell.
fn spelled(files: &Collection, word: &[SymbolId]) -> String {
    as_arguments(&word.iter().map(|&symbol| files.symbol_name(symbol)).collect::<Vec<_>>())
}
