//! `complement` and `determinize`.

use clap::Args;
use omega_complement::{Method, Options, Target, complement, determinize};

use super::results::{Condition, Format, Output};
use super::{File, one_of};
use crate::shell::{Context, Failure, Report};

#[derive(Args)]
pub struct Complement {
    #[command(flatten)]
    file: File,
    /// The construction
    #[arg(long, default_value = Method::default().name(), value_parser = one_of(Method::ALL, Method::name))]
    method: Method,
    /// The acceptance condition that the result may have
    #[arg(long, default_value = "buchi")]
    acceptance: Condition,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Determinize {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    output: Output,
}

impl Complement {
    pub fn run(&self, context: &Context) -> Result<Report, Failure> {
        let acceptance = match self.acceptance {
            Condition::Buchi => Target::Buchi,
            Condition::Generalized => Target::Generalized,
            Condition::Any => Target::Any,
        };
        let options = Options { method: self.method, acceptance };
        self.file
            .map(&self.output, context, |given, budget| Ok(complement(&given, &options, budget)?))
    }
}

impl Determinize {
    pub fn run(&self, context: &Context) -> Result<Report, Failure> {
        self.file.map(&self.output, context, |given, budget| {
            let result = determinize(&given, budget)?;
            if self.output.format(context) != Format::Ba {
                return Ok(result);
            }
            let buchi = result.into_buchi(budget)?;
            if buchi.properties(budget)?.deterministic {
                return Ok(buchi);
            }
            let cause =
                "no deterministic Büchi automaton has this language, so BA cannot hold it; use HOA";
            Err(Failure::Usage(cause.to_owned()))
        })
    }
}
