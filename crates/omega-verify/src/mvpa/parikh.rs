//! `parikh`.

use clap::{Args, ValueEnum};
use mvpa::parikh::Image;
use serde_json::{Value, json};

use super::{File, Within};
use crate::shell::{Context, Failure, Report};

#[derive(Args)]
pub struct Parikh {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    within: Within,
    /// What to write [default: by the extension of -o, or else semilinear]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Bases and periods, of which there can be exponentially many
    Semilinear,
    /// An existential Presburger formula of polynomial size
    #[value(alias = "smt2")]
    Smtlib,
}

impl Parikh {
    pub fn write(&self, context: &Context) -> Result<Report, Failure> {
        let (table, budget) = (self.file.read(&context.budget)?, &context.budget);
        let image = Image::new(&table, self.within.bound(), budget)?;
        let alphabet = table.alphabet();
        let report = Report::done()
            .key("symbols", Value::from_iter(alphabet.symbols().map(|it| alphabet.name(it))));
        if let Some(Format::Smtlib) = self.format.or_else(|| context.options.format_by_extension())
        {
            return Ok(report.artifact(image.to_smtlib(budget)?));
        }
        let set = image.semilinear(budget)?;
        let parts =
            set.parts().iter().map(|part| json!({ "base": part.base, "periods": part.periods }));
        Ok(report
            .key("linear_sets", Value::from_iter(parts))
            .artifact(set.display(alphabet).to_string()))
    }
}
