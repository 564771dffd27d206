//! `empty`, `universal`, `include`, `equiv` and `accepts`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mvpa::{Answer, MAX_WITNESS, Side, Table, accepting_run};
use omega_core::Id;
use serde_json::{Value, json};

use super::{File, Files, Within, read};
use crate::shell::{Context, Failure, Input, Picture, Report, as_arguments, note};

#[derive(Args)]
pub struct Empty {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
pub struct Universal {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
pub struct Comparison {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
pub struct Accepts {
    /// A .mvpa file, or - for standard input
    file: PathBuf,
    /// The word
    #[arg(value_name = "SYMBOL", allow_negative_numbers = true)]
    word: Vec<String>,
    /// Read the word from this file, with blanks between its symbols
    #[arg(long, value_name = "FILE", conflicts_with = "word")]
    word_file: Option<PathBuf>,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
struct Search {
    /// The search to run
    #[arg(long, default_value = "auto")]
    method: Method,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
struct Evidence {
    /// Show an accepting run on the word
    #[arg(long)]
    explain: bool,
    /// Draw the automaton that accepts the word, with its run [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// A simulation, and then a race of the others
    Auto,
    /// Antichains along the word
    Word,
    /// Antichains of interfaces, stack by stack; for small automata and bounds
    Stacks,
}

impl Search {
    fn method(&self) -> mvpa::Method {
        match self.method {
            Method::Auto => mvpa::Method::Auto,
            Method::Word => mvpa::Method::AlongTheWord,
            Method::Stacks => mvpa::Method::StackByStack,
        }
    }
}

impl Empty {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let table = self.file.read(&context.budget)?;
        let answer = table.empty(self.within.bound(), &context.budget)?;
        self.evidence.add_to(report(&answer), &table, answer.word(), context)
    }
}

impl Universal {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let table = self.file.read(&context.budget)?;
        let answer = table.universal(self.within.bound(), self.search.method(), &context.budget)?;
        self.search.evidence.add_to(report(&answer), &table, None, context)
    }
}

impl Comparison {
    pub fn inclusion(&self, context: &Context) -> Result<Report, Failure> {
        let [left, right] = self.files.read(&context.budget)?;
        let answer =
            left.include(&right, self.within.bound(), self.search.method(), &context.budget)?;
        self.search.evidence.add_to(report(&answer), &left, answer.word(), context)
    }

    pub fn equivalence(&self, context: &Context) -> Result<Report, Failure> {
        let [left, right] = self.files.read(&context.budget)?;
        let answer =
            left.equivalent(&right, self.within.bound(), self.search.method(), &context.budget)?;
        let accepted_by = answer.counterexample.as_ref().map(|found| found.accepted_by);
        let (side, table) =
            if accepted_by == Some(Side::Right) { ("right", &right) } else { ("left", &left) };
        let mut report = report(&answer);
        if accepted_by.is_some() {
            report =
                report.line(format_args!("accepted by the {side} only")).key("accepted_by", side);
        }
        self.search.evidence.add_to(report, table, answer.word(), context)
    }
}

impl Accepts {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let (budget, bound) = (&context.budget, self.within.bound());
        let table = read(&self.file, budget)?;
        let input = self.word_file.as_ref().map(|path| Input::read(path, budget)).transpose()?;
        let source = input.as_ref().map(Input::source).transpose()?;
        // No name has a blank, so a word in one pair of quotes is not ambiguous.
        let texts = self.word.iter().map(String::as_str).chain(source.iter().map(|it| it.text()));
        let word: Vec<_> = texts.flat_map(str::split_whitespace).collect();
        let alphabet = table.alphabet();
        let is_accepted = table.accepts(&word, bound, budget)?;
        let mut report = Report::verdict(is_accepted);
        if let Some(name) = word.iter().find(|name| alphabet.symbol(name).is_none()) {
            // A word that tells two automata apart may have symbols of the other, so this is no error.
            note(format_args!("warning: the automaton has no symbol {name:?}"));
        } else if !bound.admits(
            word.iter().filter_map(|name| Some(alphabet.role(alphabet.symbol(name)?).stack)),
        ) {
            report = report
                .line(format_args!("the word needs more than {bound}"))
                .key("within_bound", false);
        }
        self.evidence.add_to(report, &table, is_accepted.then_some(&word), context)
    }
}

fn report(answer: &Answer<&str>) -> Report {
    let report = Report::verdict(answer.holds());
    match answer.word() {
        Some(word) => report.line(as_arguments(word)).key("word", word),
        None if answer.holds() => report,
        None => {
            note(format_args!(
                "warning: the word is not shown, as it has more than {MAX_WITNESS} symbols"
            ));
            report.key("word", Value::Null)
        }
    }
}

impl Evidence {
    /// Adds what was asked for about `word`, which `table` accepts.
    fn add_to(
        &self,
        mut report: Report,
        table: &Table,
        word: Option<&[&str]>,
        context: &Context,
    ) -> Result<Report, Failure> {
        let (budget, alphabet) = (&context.budget, table.alphabet());
        let word = word.and_then(|word| alphabet.word(word));
        if let Some(word) = word.as_ref().filter(|_| self.explain) {
            let mut steps = Vec::new();
            for step in accepting_run(table, word, budget)?.into_iter().flatten() {
                budget.spend(256)?;
                report = report.line(table.show(step));
                steps.extend(context.options.json.then(|| {
                    json!({
                        "source": table.state_name(step.source),
                        "symbol": alphabet.name(step.symbol),
                        "stack": alphabet.role(step.symbol).stack.index() + 1,
                        "top": step.top.map(|top| table.stack_symbol_name(top)),
                        "target": table.state_name(step.target),
                    })
                }));
            }
            report = report.key("run", steps);
        }
        let Some(picture) = self.format.or_else(|| context.options.format_by_extension()) else {
            return Ok(report);
        };
        report.picture(picture, &table.draw(word.as_deref(), budget)?, budget)
    }
}
