//! `omega ltl`: formulas of linear temporal logic.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use omega_core::{Budget, Source};
use omega_ltl::{Formula, Target, read_lines, translate, translate_alternating};

use crate::buchi::results::{Made, Output};
use crate::shell::{Command, Context, Failure, Input, Report, note};

#[derive(Subcommand)]
pub enum Ltl {
    /// Build an automaton for the words on which a formula holds
    #[command(after_help = "Example:\n  omega ltl translate 'G(request -> F grant)' -o spec.hoa")]
    Translate {
        #[command(flatten)]
        formulas: Formulas,
        /// The acceptance condition of the result
        #[arg(long, default_value = "buchi")]
        acceptance: Condition,
        /// Stop at the very weak alternating automaton
        #[arg(long, conflicts_with = "acceptance")]
        alternating: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Print an equivalent formula of at most the same length
    #[command(after_help = "Example:\n  omega ltl simplify 'F(a U b) & !G!b'")]
    Simplify(Formulas),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Condition {
    Buchi,
    Generalized,
}

#[derive(Args)]
pub struct Formulas {
    /// A formula in the syntax of Spot, or - for one on each line of standard input
    #[arg(default_value = "-")]
    formula: String,
    /// The formula, as Spot's tools take it
    #[arg(short = 'f', value_name = "FORMULA", conflicts_with = "formula")]
    flagged: Option<String>,
    /// Read a formula from each line of FILE
    #[arg(short = 'F', long, conflicts_with_all = ["formula", "flagged"])]
    file: Option<PathBuf>,
}

impl Formulas {
    /// Each formula with its text. There is at least one.
    fn read(&self, context: &Context) -> Result<Vec<(String, Formula)>, Failure> {
        let (budget, text) = (&context.budget, self.flagged.as_ref().unwrap_or(&self.formula));
        if text != "-" {
            if text.contains(['.', '/']) && Path::new(text).is_file() {
                note(format_args!("warning: {text:?} is taken for a formula; -F reads a file"));
            }
            let source = Source::new("<formula>", text);
            let formula =
                Formula::parse(&source, budget).map_err(|e| Failure::reading(&source, e))?;
            return Ok(vec![(text.trim().to_owned(), formula)]);
        }
        let input = Input::read(self.file.as_deref().unwrap_or("-".as_ref()), budget)?;
        let source = input.source()?;
        let lines =
            read_lines(&source, budget).map(|line| line.map(|(text, f)| (text.to_owned(), f)));
        match lines.collect::<Result<Vec<_>, _>>() {
            Ok(none) if none.is_empty() => {
                Err(source.error(0..0, "the text holds no formula").into())
            }
            formulas => formulas.map_err(|error| Failure::reading(&source, error)),
        }
    }
}

impl Command for Ltl {
    fn is_question(&self) -> bool {
        false
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        match self {
            Self::Translate { formulas, acceptance, alternating, output } => {
                let target = match acceptance {
                    Condition::Buchi => Target::Buchi,
                    Condition::Generalized => Target::Generalized,
                };
                let step = |(text, formula): (String, Formula), budget: &Budget| {
                    if *alternating {
                        return Ok(Made::Alternating(
                            translate_alternating(&formula, budget)?.named(text),
                        ));
                    }
                    let mut automaton = translate(&formula, target, budget)?;
                    automaton.name = Some(text);
                    Ok(automaton.into())
                };
                output.write_each(formulas.read(context)?.into_iter().map(Ok), step, context)
            }
            Self::Simplify(formulas) => {
                let mut texts = Vec::new();
                for (text, formula) in formulas.read(context)? {
                    let simple = formula.simplify(budget)?;
                    // Nested bounds such as `F[0:9]` are short only as they were written.
                    texts.push(if simple.size() <= 2 * text.len() {
                        simple.to_string()
                    } else {
                        text
                    });
                }
                Ok(texts.iter().fold(Report::done(), Report::line).key("formulas", texts))
            }
        }
    }
}
