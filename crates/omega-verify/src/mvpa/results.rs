//! The commands whose result is an automaton.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mvpa::mso::Formula;
use mvpa::{Bound, Error, Table};
use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Source, Stop};

use super::{File, Files, Within, read};
use crate::shell::{Context, Failure, Input, Picture, Report};

#[derive(Args)]
pub struct Bounded {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Pair {
    #[command(flatten)]
    files: Files,
    /// Has no effect: the result is right under every bound
    #[arg(long, value_name = "K", hide = true)]
    rounds: Option<u32>,
    /// Has no effect: the result is right under every bound
    #[arg(long, value_name = "K", hide = true)]
    switches: Option<u32>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Rename {
    /// A .mvpa file, or - for standard input
    file: PathBuf,
    /// Pairs of names, which all apply at once
    #[arg(value_names = ["OLD", "NEW"], required = true, num_args = 2..)]
    names: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Project {
    #[command(flatten)]
    file: File,
    /// The internal symbols to erase
    #[arg(long, value_name = "SYMBOL", required = true, num_args = 1..)]
    erase: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    file: File,
    /// Drop useless states, and merge states and stack symbols that behave alike
    #[arg(long)]
    reduce: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Mso {
    /// A .mvpa file that declares the stacks and symbols; the rest of it is ignored
    alphabet: PathBuf,
    /// A formula without free variables
    #[arg(required_unless_present = "file")]
    formula: Option<String>,
    /// Read the formula from this file, or from standard input for -
    #[arg(short = 'F', long, conflicts_with = "formula")]
    file: Option<PathBuf>,
    #[command(flatten)]
    within: Within,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
struct Output {
    /// What to write [default: by the extension of -o, or else mvpa]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mvpa,
    Dot,
    Svg,
}

impl Output {
    fn write(&self, table: &Table, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        budget.enter("writing");
        let text = match self.format.or_else(|| context.options.format_by_extension()) {
            None | Some(Format::Mvpa) => table.to_string(),
            Some(Format::Dot) => Picture::Dot.render(&table.draw(None, budget)?, budget)?,
            Some(Format::Svg) => Picture::Svg.render(&table.draw(None, budget)?, budget)?,
        };
        let report = Report::done().key("states", table.state_count());
        Ok(report.key("transitions", table.transition_count()).artifact(text))
    }
}

impl Bounded {
    pub fn write(
        &self,
        operation: fn(&Table, Bound, &Budget) -> Result<Table, Stop>,
        context: &Context,
    ) -> Result<Report, Failure> {
        let table = self.file.read(&context.budget)?;
        self.output.write(&operation(&table, self.within.bound(), &context.budget)?, context)
    }
}

impl Pair {
    pub fn write(
        &self,
        operation: fn(&Table, &Table, &Budget) -> Result<Table, Error>,
        context: &Context,
    ) -> Result<Report, Failure> {
        let [left, right] = self.files.read(&context.budget)?;
        self.output.write(&operation(&left, &right, &context.budget)?, context)
    }
}

fn declared<'a>(name: &'a str, table: &Table) -> Result<&'a str, Failure> {
    let unknown = || Failure::Usage(format!("the automaton has no symbol {name:?}"));
    table.alphabet().symbol(name).map(|_| name).ok_or_else(unknown)
}

impl Rename {
    pub fn write(&self, context: &Context) -> Result<Report, Failure> {
        let (pairs, []) = self.names.as_chunks::<2>() else {
            return Err(Failure::Usage("each old name needs a new one".to_owned()));
        };
        let (table, mut names) = (read(&self.file, &context.budget)?, HashMap::default());
        for [old, new] in pairs {
            if names.insert(declared(old, &table)?, new.as_str()).is_some() {
                return Err(Failure::Usage(format!("the symbol {old:?} is renamed twice")));
            }
        }
        let renamed =
            table.rename(|old| names.get(old).copied().unwrap_or(old), &context.budget)?;
        self.output.write(&renamed, context)
    }
}

impl Project {
    pub fn write(&self, context: &Context) -> Result<Report, Failure> {
        let table = self.file.read(&context.budget)?;
        let erased: HashSet<_> =
            self.erase.iter().map(|name| declared(name, &table)).collect::<Result<_, _>>()?;
        self.output.write(&table.project(|name| !erased.contains(name), &context.budget)?, context)
    }
}

impl Convert {
    pub fn write(&self, context: &Context) -> Result<Report, Failure> {
        let table = self.file.read(&context.budget)?;
        self.output
            .write(&if self.reduce { table.reduce(&context.budget)? } else { table }, context)
    }
}

impl Mso {
    pub fn write(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        let declarations = read(&self.alphabet, budget)?;
        let input = self.file.as_ref().map(|path| Input::read(path, budget)).transpose()?;
        let source = match &input {
            Some(input) => input.source()?,
            None => Source::new("<formula>", self.formula.as_deref().unwrap_or_default()),
        };
        let formula = Formula::read(&source, declarations.alphabet(), budget);
        let formula = formula.map_err(|error| Failure::reading(&source, error))?;
        self.output.write(&formula.compile(self.within.bound(), budget)?, context)
    }
}
