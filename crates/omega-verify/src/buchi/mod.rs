//! `omega buchi`: automata on infinite words.

mod complement;
mod inclusion;
mod questions;
mod rejection;
pub mod results;
mod stats;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use omega_alt::{ImportError, dealternate};
use omega_automaton::OmegaAutomaton;
use omega_automaton::format::{self, Document};
use omega_core::parallel::both;
use omega_core::{Budget, Source, Stop};

use crate::shell::{Command, Context, Failure, Input, Report};
use results::{Conversion, Made, Output};

#[derive(Subcommand)]
pub enum Buchi {
    /// Build an automaton for the words that this one rejects
    #[command(after_help = "Example:\n  omega buchi complement spec.hoa -o violations.hoa")]
    Complement(complement::Complement),
    /// Build a deterministic parity automaton for the same words
    #[command(after_help = "Example:\n  omega buchi determinize spec.hoa")]
    Determinize(complement::Determinize),
    /// Build a smaller automaton for the same words
    #[command(after_help = "Example:\n  omega buchi reduce large.hoa -o small.hoa")]
    Reduce {
        #[command(flatten)]
        file: File,
        #[command(flatten)]
        conversion: Conversion,
    },
    /// Change the format or the acceptance, and keep the language
    #[command(
        after_help = "Example:\n  omega buchi convert rabin.hoa --acceptance buchi --state-based"
    )]
    Convert {
        #[command(flatten)]
        file: File,
        /// Keep only the states that lie on an accepting run
        #[arg(long)]
        trim: bool,
        #[command(flatten)]
        conversion: Conversion,
    },
    /// Build an automaton for the words that both accept
    #[command(
        after_help = "Example:\n  omega buchi product system.hoa bad.hoa | omega buchi empty"
    )]
    Product(Operands),
    /// Build an automaton for the words that either accepts
    #[command(after_help = "Example:\n  omega buchi union one.hoa other.hoa -o either.hoa")]
    Union(Operands),
    /// Does RIGHT accept every word of LEFT? If not, print one that it rejects
    #[command(after_help = "Example:\n  omega buchi include system.hoa spec.hoa --explain")]
    Include(inclusion::Comparison),
    /// Do both accept the same words? If not, print one that tells them apart
    #[command(after_help = "Example:\n  omega buchi equiv large.hoa small.hoa")]
    Equiv(inclusion::Comparison),
    /// Is every word accepted? If not, print one that is rejected
    #[command(after_help = "Example:\n  omega buchi universal spec.hoa")]
    Universal(inclusion::Universal),
    /// Is the language empty? If not, print a word of it
    #[command(after_help = "Example:\n  omega buchi empty spec.hoa --explain")]
    Empty(questions::Empty),
    /// Is this word accepted?
    #[command(
        allow_missing_positional = true,
        after_help = "Example:\n  omega buchi accepts spec.hoa 'a & !b; cycle{!a & b; a & b}' --explain"
    )]
    Accepts(questions::Accepts),
    /// Print sizes and computed properties
    #[command(after_help = "Example:\n  omega buchi stats spec.hoa --json")]
    Stats(File),
}

#[derive(Args)]
pub struct File {
    /// A HOA or BA file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

#[derive(Args)]
struct Files {
    /// A HOA or BA file, or - for standard input
    left: PathBuf,
    /// Another; propositions and symbols are matched by name
    right: PathBuf,
}

#[derive(Args)]
pub struct Operands {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    conversion: Conversion,
}

impl Command for Buchi {
    fn is_question(&self) -> bool {
        matches!(
            self,
            Self::Include(_)
                | Self::Equiv(_)
                | Self::Universal(_)
                | Self::Empty(_)
                | Self::Accepts(_)
        )
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        match self {
            Self::Complement(command) => command.run(context),
            Self::Determinize(command) => command.run(context),
            Self::Reduce { file, conversion } => {
                file.map(&conversion.output, context, |given, budget| {
                    Ok(conversion.apply(given, budget)?.reduce(budget)?)
                })
            }
            Self::Convert { file, trim, conversion } => {
                let input = Input::read(&file.file, budget)?;
                let source = input.source()?;
                let step = |document, budget: &Budget| match document {
                    Document::Alternating { automaton, .. }
                        if !trim && conversion.keeps_alternation(context) =>
                    {
                        Ok(Made::Alternating(automaton))
                    }
                    document => {
                        let given = nondeterministic(document, &source, budget)?;
                        Ok(conversion
                            .apply(if *trim { given.trim(budget)? } else { given }, budget)?
                            .into())
                    }
                };
                conversion.output.write_each(documents(&source, budget), step, context)
            }
            Self::Product(operands) => operands.combine(OmegaAutomaton::product, context),
            Self::Union(operands) => operands.combine(OmegaAutomaton::union, context),
            Self::Include(question) => question.include(context),
            Self::Equiv(question) => question.equiv(context),
            Self::Universal(question) => question.answer(context),
            Self::Empty(question) => question.answer(context),
            Self::Accepts(question) => question.answer(context),
            Self::Stats(file) => stats::report(file, budget),
        }
    }
}

/// Reads the name of one of a library's choices.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(move |given| {
        all.iter().copied().find(|&one| name(one) == given).ok_or("no such choice")
    })
}

/// The automata of a file, each read when it is asked for. There is at least one item.
type Stream<'a> = &'a mut (dyn Iterator<Item = Result<OmegaAutomaton, Failure>> + Send + 'a);

fn documents<'a>(
    source: &'a Source<'a>,
    budget: &'a Budget,
) -> impl Iterator<Item = Result<Document, Failure>> + 'a {
    format::read(source, budget).map(|document| {
        let document = document.map_err(|error| Failure::reading(source, error))?;
        let (states, edges) = match &document {
            Document::Nondeterministic(given) => (given.state_count(), given.edge_count()),
            Document::Alternating { automaton, .. } => {
                (automaton.state_count(), automaton.edge_count())
            }
        };
        budget.log(format_args!("read {}: {states} states, {edges} edges", source.name()));
        Ok(document)
    })
}

/// The automaton of a document of `source`, without any alternation.
fn nondeterministic(
    document: Document,
    source: &Source,
    budget: &Budget,
) -> Result<OmegaAutomaton, Failure> {
    match document {
        Document::Nondeterministic(automaton) => Ok(automaton),
        Document::Alternating { automaton, refusal } => {
            dealternate(&automaton, budget).map_err(|error| match error {
                ImportError::Stop(stop) => stop.into(),
                cause => Failure::reading(source, source.error(refusal.span, cause.to_string())),
            })
        }
    }
}

/// Passes the automata of the file at `path` to `work`.
fn with_stream<T>(
    path: &Path,
    budget: &Budget,
    work: impl FnOnce(Stream) -> Result<T, Failure>,
) -> Result<T, Failure> {
    automata_of(&Input::read(path, budget)?, budget, work)
}

fn automata_of<T>(
    input: &Input,
    budget: &Budget,
    work: impl FnOnce(Stream) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let source = &input.source()?;
    work(&mut documents(source, budget).map(|document| nondeterministic(document?, source, budget)))
}

impl File {
    /// Writes what `step` makes of each automaton.
    fn map(
        &self,
        output: &Output,
        context: &Context,
        step: impl Fn(OmegaAutomaton, &Budget) -> Result<OmegaAutomaton, Failure> + Sync,
    ) -> Result<Report, Failure> {
        with_stream(&self.file, &context.budget, |automata| {
            output.write_each(automata, step, context)
        })
    }
}

impl Files {
    /// Pairs the streams position by position. A lone automaton meets each one of the other file.
    fn with_pairs<T>(
        &self,
        context: &Context,
        work: impl FnOnce(Vec<(&OmegaAutomaton, &OmegaAutomaton)>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let budget = &context.budget;
        let inputs = [Input::read(&self.left, budget)?, Input::read(&self.right, budget)?];
        let read = |input: &Input, budget: &Budget| {
            automata_of(input, budget, |all| all.collect::<Result<Vec<_>, _>>())
        };
        let is_large = inputs.iter().all(|input| input.size() > 1 << 17);
        let in_parallel = is_large && context.threads_for_jobs() > 1;
        let (left, right) =
            both(in_parallel, || read(&inputs[0], budget), || read(&inputs[1], &budget.clone()));
        let (left, right) = (left?, right?);
        drop(inputs);
        let count = left.len().max(right.len());
        if left.len() != right.len() && left.len().min(right.len()) > 1 {
            return Err(Failure::Usage(format!(
                "the files hold {} and {} automata; they must hold equally many, or one of them just one",
                left.len(),
                right.len()
            )));
        }
        let result = work(left.iter().cycle().zip(right.iter().cycle()).take(count).collect());
        // The process is about to end, which frees them faster.
        std::mem::forget((left, right));
        result
    }
}

impl Operands {
    fn combine(
        &self,
        operation: fn(&OmegaAutomaton, &OmegaAutomaton, &Budget) -> Result<OmegaAutomaton, Stop>,
        context: &Context,
    ) -> Result<Report, Failure> {
        self.files.with_pairs(context, |pairs| {
            let step = |(left, right), budget: &Budget| {
                Ok(self.conversion.apply(operation(left, right, budget)?, budget)?)
            };
            self.conversion.output.write_each(pairs.into_iter().map(Ok), step, context)
        })
    }
}
