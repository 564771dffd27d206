//! `omega mvpa`: multi-stack visibly pushdown automata, and concurrent recursive programs.

mod check;
mod parikh;
mod questions;
mod results;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, value_parser};
use mvpa::{Bound, Error, Mvpa as _, Table};
use omega_core::syntax::LIST_PUNCTUATION;
use omega_core::{Budget, Id, Names, StateId, Stop};

use crate::shell::{Command, Context, Failure, Input, Report, note};

#[derive(Subcommand)]
pub enum Mvpa {
    /// Do the assertions of a concurrent program hold within the bound?
    #[command(after_help = "Example:\n  omega mvpa check driver.cbp --switches 4")]
    Check(check::Check),
    /// Is no word within the bound accepted?
    #[command(after_help = "Example:\n  omega mvpa empty counts.mvpa --rounds 2")]
    Empty(questions::Empty),
    /// Is every word within the bound accepted?
    #[command(after_help = "Example:\n  omega mvpa universal counts.mvpa --switches 3")]
    Universal(questions::Universal),
    /// Is every word of LEFT within the bound a word of RIGHT?
    #[command(after_help = "Example:\n  omega mvpa include system.mvpa spec.mvpa --rounds 3")]
    Include(questions::Comparison),
    /// Do both accept the same words within the bound?
    #[command(after_help = "Example:\n  omega mvpa equiv one.mvpa other.mvpa --rounds 2")]
    Equiv(questions::Comparison),
    /// Is this word within the bound, and accepted?
    #[command(after_help = "Example:\n  omega mvpa accepts counts.mvpa a x b y --rounds 2")]
    Accepts(questions::Accepts),
    /// A deterministic automaton for the accepted words within the bound
    #[command(after_help = "Example:\n  omega mvpa determinize counts.mvpa --rounds 2")]
    Determinize(results::Bounded),
    /// A deterministic automaton for the rejected words within the bound
    #[command(after_help = "Example:\n  omega mvpa complement counts.mvpa --rounds 2")]
    Complement(results::Bounded),
    /// The words that either accepts
    #[command(after_help = "Example:\n  omega mvpa union one.mvpa other.mvpa")]
    Union(results::Pair),
    /// The words that both accept
    #[command(after_help = "Example:\n  omega mvpa intersect one.mvpa other.mvpa")]
    Intersect(results::Pair),
    /// Give symbols other names, or several the same name
    #[command(after_help = "Example:\n  omega mvpa rename counts.mvpa a open b close")]
    Rename(results::Rename),
    /// Erase internal symbols from the words
    #[command(after_help = "Example:\n  omega mvpa project system.mvpa --erase tick")]
    // Generated usage would put the file last, where it is taken for a symbol.
    #[command(override_usage = "omega mvpa project [OPTIONS] [FILE] --erase <SYMBOL>...")]
    Project(results::Project),
    /// Write the automaton again, reduce it, or draw it
    #[command(after_help = "Example:\n  omega mvpa convert counts.mvpa -o counts.svg")]
    Convert(results::Convert),
    /// How often each symbol can occur in the accepted words within the bound
    #[command(after_help = "Example:\n  omega mvpa parikh counts.mvpa --rounds 2")]
    Parikh(parikh::Parikh),
    /// The words within the bound that satisfy a formula of monadic second-order logic
    #[command(
        after_help = "Example:\n  omega mvpa mso counts.mvpa 'forall x. a(x) -> exists y. match(x, y)' --rounds 2"
    )]
    Mso(results::Mso),
}

#[derive(Args)]
struct File {
    /// A .mvpa file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

#[derive(Args)]
struct Files {
    /// A .mvpa file, or - for standard input
    left: PathBuf,
    /// Another; symbols are matched by name
    right: PathBuf,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Within {
    /// At most K rounds, in each of which the stacks (threads) take turns in their order
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// At most K switches from one stack (thread) to another
    #[arg(long, value_name = "K")]
    switches: Option<u32>,
}

impl Within {
    fn bound(&self) -> Bound {
        self.rounds.map_or(Bound::Switches(self.switches.unwrap_or(0)), Bound::Rounds)
    }
}

impl Command for Mvpa {
    fn is_question(&self) -> bool {
        use Mvpa::*;
        matches!(self, Check(_) | Empty(_) | Universal(_) | Include(_) | Equiv(_) | Accepts(_))
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        match self {
            Self::Check(question) => question.answer(context),
            Self::Empty(question) => question.answer(context),
            Self::Universal(question) => question.answer(context),
            Self::Include(question) => question.inclusion(context),
            Self::Equiv(question) => question.equivalence(context),
            Self::Accepts(question) => question.answer(context),
            Self::Determinize(request) => request.write(Table::determinize, context),
            Self::Complement(request) => request.write(Table::complement, context),
            Self::Union(request) => request.write(Table::union, context),
            Self::Intersect(request) => request.write(Table::intersect, context),
            Self::Rename(request) => request.write(context),
            Self::Project(request) => request.write(context),
            Self::Convert(request) => request.write(context),
            Self::Parikh(request) => request.write(context),
            Self::Mso(request) => request.write(context),
        }
    }
}

fn read(path: &Path, budget: &Budget) -> Result<Table, Failure> {
    let input = Input::read(path, budget)?;
    let source = input.source()?;
    let table = Table::read(&source, budget).map_err(|error| Failure::reading(&source, error))?;
    if let Some(name) = mistyped_state(&table)? {
        note(format_args!("warning: {}: {name:?} is read as the name of one state", source.name()));
    }
    let (states, transitions) = (table.state_count(), table.transition_count());
    budget.log(format_args!("read {}: {states} states, {transitions} transitions", source.name()));
    Ok(table)
}

/// A state that leads nowhere, and is named as others with punctuation, as after `final p, q`.
fn mistyped_state(table: &Table) -> Result<Option<String>, Stop> {
    let name = |state| table.state_name(state);
    if !table.states().any(|state| name(state).contains(LIST_PUNCTUATION)) {
        return Ok(None);
    }
    let names = Names::<StateId>::distinct(table.states().map(name))?;
    let mut goes_on = vec![false; table.state_count()];
    for step in table.transitions() {
        goes_on[step.source.index()] = true;
        goes_on[step.target.index()] |= table.is_accepting(&step.target);
    }
    let is_mistyped = |&state: &StateId| !goes_on[state.index()] && names.is_list(&name(state));
    Ok(table.states().find(is_mistyped).map(|state| name(state).to_string()))
}

impl File {
    fn read(&self, budget: &Budget) -> Result<Table, Failure> {
        read(&self.file, budget)
    }
}

impl Files {
    fn read(&self, budget: &Budget) -> Result<[Table; 2], Failure> {
        Ok([read(&self.left, budget)?, read(&self.right, budget)?])
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Stop(stop) => stop.into(),
            other => Self::Usage(other.to_string()),
        }
    }
}
