//! `omega pbes`: parameterised Boolean equation systems.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use omega_core::{Budget, Stop};
use pbes_liveness::analysis::{self, Analysis};
use pbes_liveness::{Evidence, Options, Refutation, SolveError};
use serde_json::{Value, json};

use crate::shell::{Command, Context, Failure, Input, Picture, Report, note};

/// The evidence is printed unasked after at most so many instances, if it has at most so many bytes.
const SHORT: usize = 20;
const SHORT_TEXT: usize = 2000;

#[derive(Subcommand)]
pub enum Pbes {
    /// Is the initial instance true?
    #[command(after_help = "Example:\n  omega pbes solve protocol.txt")]
    Solve(Solve),
    /// Reset dead parameters, and remove constant and unused ones
    #[command(after_help = "Example:\n  omega pbes reduce protocol.txt -v -o reduced.txt")]
    Reduce(Reduce),
    /// Write the Boolean equation system as a parity game, in PGSolver's format
    #[command(after_help = "Example:\n  omega pbes instantiate protocol.txt -o protocol.pg")]
    Instantiate(System),
    /// Does the evidence of `solve --explain` prove its verdict?
    #[command(after_help = "Example:\n  omega pbes check protocol.txt evidence.txt")]
    Check(Check),
}

#[derive(Args)]
pub struct System {
    /// A PBES in mCRL2's text syntax, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    reduction: Reduction,
}

#[derive(Args)]
struct Reduction {
    /// The reduction that comes first
    #[arg(long, default_value = "auto")]
    reduce: Choice,
}

#[derive(Args)]
pub struct Solve {
    #[command(flatten)]
    system: System,
    /// Print the winner's strategy, however long it is
    #[arg(long)]
    explain: bool,
    /// Draw the winner's strategy [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Args)]
pub struct Reduce {
    /// A PBES in mCRL2's text syntax, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Which control-flow graphs to build
    #[arg(long, default_value = "local")]
    algorithm: Algorithm,
    /// Draw the marked graphs instead [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Args)]
pub struct Check {
    /// A PBES in mCRL2's text syntax, or - for standard input
    file: PathBuf,
    /// What `solve --explain` printed, with the same --reduce
    evidence: PathBuf,
    #[command(flatten)]
    reduction: Reduction,
}

#[derive(Clone, Copy, ValueEnum)]
enum Algorithm {
    /// One for each class of control-flow parameters
    Local,
    /// One for all of them, which may find more but can be exponentially large
    Global,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// The same as local
    Auto,
    /// Take the system as it is
    None,
    /// Liveness analysis on the local control-flow graphs
    Local,
    /// Liveness analysis on the global control-flow graph
    Global,
}

impl Reduction {
    fn options(&self) -> Options {
        match self.reduce {
            Choice::Auto => Options::default(),
            Choice::None => Options { reduction: None },
            Choice::Local => Options { reduction: Some(analysis::Algorithm::Local) },
            Choice::Global => Options { reduction: Some(analysis::Algorithm::Global) },
        }
    }
}

impl Command for Pbes {
    fn is_question(&self) -> bool {
        matches!(self, Self::Solve(_) | Self::Check(_))
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        match self {
            Self::Solve(question) => question.answer(context),
            Self::Reduce(reduce) => reduce.write(context),
            Self::Instantiate(system) => system.write_game(context),
            Self::Check(question) => question.answer(&context.budget),
        }
    }
}

fn read(path: &Path, budget: &Budget) -> Result<pbes_liveness::Pbes, Failure> {
    let input = Input::read(path, budget)?;
    let source = input.source().map_err(|mut failure| {
        if let Failure::Input(fault, _) = &mut failure {
            fault.cause += ", or print a binary file of mCRL2 with `pbespp`";
        }
        failure
    })?;
    let pbes = pbes_liveness::Pbes::read(&source, budget)
        .map_err(|error| Failure::reading(&source, error))?;
    budget.log(format_args!("read {} equation(s)", pbes.equations().len()));
    Ok(pbes)
}

/// A budget that ends just before the process is ended, so that there is time to say what grew.
fn with_time_to_explain(context: &Context) -> Budget {
    let budget = context.budget.clone();
    let Some(timeout) = context.options.timeout else { return budget };
    let margin = (timeout / 20).clamp(Duration::from_millis(50), Duration::from_secs(2));
    budget.with_timeout(timeout - margin.min(timeout / 2))
}

fn unanswered(error: SolveError, file: &Path) -> Result<Report, Failure> {
    let unknown = |cause: String| {
        note(format_args!("stopped: {cause}"));
        Report::unknown(&cause)
    };
    match error {
        SolveError::Stop { stop, growing: None } => Err(stop.into()),
        SolveError::Stuck { .. } | SolveError::Pattern { .. } => {
            Err(Failure::Usage(format!("{}: {error}", Input::name_of(file))))
        }
        SolveError::Stop { stop, growing: Some(parameter) } => {
            let cause = Failure::from(stop).cause();
            Ok(unknown(format!("{cause}; the parameter {parameter} keeps growing"))
                .key("growing", parameter))
        }
        _ => Ok(unknown(error.to_string())),
    }
}

impl Solve {
    fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &with_time_to_explain(context);
        let pbes = read(&self.system.file, budget)?;
        // The end of the process frees the game faster.
        let solved = match pbes_liveness::solve(&pbes, &self.system.reduction.options(), budget) {
            Ok(solved) => &*Box::leak(Box::new(solved)),
            Err(error) => return unanswered(error, &self.system.file),
        };
        let mut report = Report::verdict(solved.verdict())
            .line(format_args!("% {} instance(s) explored", solved.instances()))
            .key("vertices", solved.instances());
        if let Some(picture) = self.format.or_else(|| context.options.format_by_extension()) {
            return report.picture(picture, &solved.evidence(budget)?.draw()?, budget);
        } else if context.options.json && self.explain {
            let evidence = solved.evidence(budget)?;
            let steps = evidence.steps().map(|(instance, reasons)| json!({ "instance": instance, "relies_on": Value::from_iter(reasons) }));
            report = report.key("evidence", Value::from_iter(steps));
        } else if !context.options.json && (self.explain || solved.instances() <= SHORT) {
            let text = match solved.evidence(budget) {
                Err(Stop::Capacity { .. }) if !self.explain => String::new(),
                evidence => evidence?.to_string(),
            };
            if self.explain || text.len() <= SHORT_TEXT {
                report = text.lines().skip(1).fold(report, Report::line);
            }
        }
        Ok(report)
    }
}

impl Reduce {
    fn write(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        let pbes = read(&self.file, budget)?;
        let algorithm = match self.algorithm {
            Algorithm::Local => analysis::Algorithm::Local,
            Algorithm::Global => analysis::Algorithm::Global,
        };
        let text = match self.format.or_else(|| context.options.format_by_extension()) {
            None => analysis::reduce(&pbes, algorithm, budget)?.to_string(),
            Some(picture) => {
                let analysis = Analysis::new(&analysis::prune(&pbes, budget)?, algorithm, budget)?;
                picture.render(&analysis.draw()?, budget)?
            }
        };
        Ok(Report::done().artifact(text))
    }
}

impl System {
    fn write_game(&self, context: &Context) -> Result<Report, Failure> {
        let pbes = read(&self.file, &context.budget)?;
        let whole = match pbes_liveness::instantiate(
            &pbes,
            &self.reduction.options(),
            &with_time_to_explain(context),
        ) {
            Ok(whole) => whole,
            Err(error) => return unanswered(error, &self.file),
        };
        let mut text = Vec::new();
        if context.options.json && context.options.output_file().is_none() {
            whole.write(&mut text)?;
        } else {
            whole.write(context.out())?;
        }
        let text = String::from_utf8(text).expect("a game is written as text");
        Ok(Report::done().key("vertices", whole.instances()).artifact(text))
    }
}

impl Check {
    fn answer(&self, budget: &Budget) -> Result<Report, Failure> {
        let mut pbes = read(&self.file, budget)?;
        let input = Input::read(&self.evidence, budget)?;
        let source = input.source()?;
        let evidence =
            Evidence::read(&source, budget).map_err(|error| Failure::reading(&source, error))?;
        if evidence.steps().next().is_none() {
            note("warning: the evidence is only a verdict; `solve --explain` prints the rest");
        }
        if let Some(algorithm) = self.reduction.options().reduction {
            pbes = analysis::reduce(&pbes, algorithm, budget)?;
        }
        budget.enter("checking");
        match evidence.check(&pbes, budget) {
            Ok(()) => Ok(Report::verdict(true)
                .line(format_args!("the evidence proves that the system is {}", evidence.verdict()))
                .key("proves", evidence.verdict())),
            Err(Refutation::Stop(stop)) => Err(stop.into()),
            Err(flaw) => Ok(Report::verdict(false).line(&flaw).key("flaw", flaw.to_string())),
        }
    }
}
