//! Automata as results: their acceptance, their format, and streams of them.

use std::io::Write;

use clap::{Args, ValueEnum};
use omega_automaton::format::{WriteError, ba, draw, draw_alternating, hoa};
use omega_automaton::{AlternatingAutomaton, OmegaAutomaton};
use omega_core::{Budget, Stop};
use serde_json::json;

use crate::shell::{Context, Failure, Picture, Report};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Hoa,
    Ba,
    Dot,
    Svg,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Condition {
    Buchi,
    Generalized,
    Any,
}

#[derive(Args)]
pub struct Output {
    /// The format of the result [default: by the extension of -o, or hoa]
    #[arg(long)]
    format: Option<Format>,
    /// Put the acceptance marks on states
    #[arg(long)]
    state_based: bool,
}

#[derive(Args)]
pub struct Conversion {
    /// The acceptance condition of the result
    #[arg(long, default_value = "any")]
    acceptance: Condition,
    #[command(flatten)]
    pub output: Output,
}

/// An automaton to write.
pub enum Made {
    Nondeterministic(OmegaAutomaton),
    /// Its marks stay where they are.
    Alternating(AlternatingAutomaton),
}

impl From<OmegaAutomaton> for Made {
    fn from(automaton: OmegaAutomaton) -> Self {
        Self::Nondeterministic(automaton)
    }
}

impl Conversion {
    /// Whether it asks for no more than a format that has universal branching.
    pub fn keeps_alternation(&self, context: &Context) -> bool {
        let Self { acceptance, output } = self;
        *acceptance == Condition::Any && !output.state_based && output.format(context) != Format::Ba
    }

    pub fn apply(
        &self,
        automaton: OmegaAutomaton,
        budget: &Budget,
    ) -> Result<OmegaAutomaton, Stop> {
        match self.acceptance {
            Condition::Buchi => automaton.into_buchi(budget),
            Condition::Generalized => automaton.into_generalized_buchi(budget),
            Condition::Any => Ok(automaton),
        }
    }
}

impl Output {
    pub fn format(&self, context: &Context) -> Format {
        self.format.or_else(|| context.options.format_by_extension()).unwrap_or(Format::Hoa)
    }

    /// Writes the automaton that `step` makes of each job, as soon as those before it are written.
    pub fn write_each<T: Send, R: Into<Made>>(
        &self,
        jobs: impl Iterator<Item = Result<T, Failure>> + Send,
        step: impl Fn(T, &Budget) -> Result<R, Failure> + Sync,
        context: &Context,
    ) -> Result<Report, Failure> {
        let (format, mut jobs) = (self.format(context), jobs.peekable());
        let first = jobs.next().transpose()?;
        let is_lone = jobs.peek().is_none();
        if matches!(format, Format::Ba | Format::Svg) && jobs.next().transpose()?.is_some() {
            return Err(Failure::Usage(
                "this format holds one automaton, and the input has several".into(),
            ));
        }
        let is_quoted = context.options.json && context.options.output_file().is_none();
        let make = |job, budget: &Budget| {
            let made = self.fitted(step(job, budget)?.into(), format, budget)?;
            let (states, edges) = match &made {
                Made::Nondeterministic(made) => (made.state_count(), made.edge_count()),
                Made::Alternating(made) => (made.state_count(), made.edge_count()),
            };
            budget.enter("writing");
            let mut text = Vec::new();
            if is_lone && !is_quoted {
                write(&made, format, &mut context.out(), budget)?;
                // The process is about to end, which frees it faster.
                std::mem::forget(made);
            } else {
                write(&made, format, &mut text, budget)?;
            }
            budget.log(format_args!("wrote {states} states, {edges} edges"));
            Ok((states, edges, text))
        };
        let mut listed = Vec::new();
        context.in_order(
            first.map(Ok).into_iter().chain(jobs),
            make,
            |(states, edges, text)| {
                if is_quoted {
                    let text = String::from_utf8_lossy(&text);
                    listed.push(json!({ "states": states, "edges": edges, "text": text }));
                    return Ok(());
                }
                listed.extend(
                    context.options.json.then(|| json!({ "states": states, "edges": edges })),
                );
                Ok(context.out().write_all(&text)?)
            },
        )?;
        Ok(Report::done().key("automata", listed).artifact(String::new()))
    }

    /// `made`, with the condition and the marks that `format` and the options ask for.
    fn fitted(&self, made: Made, format: Format, budget: &Budget) -> Result<Made, Stop> {
        let Made::Nondeterministic(mut made) = made else { return Ok(made) };
        if format == Format::Ba {
            made = made.into_buchi(budget)?;
        }
        if format == Format::Ba || self.state_based {
            made = made.into_state_based(budget)?;
        }
        Ok(made.into())
    }
}

fn write(
    made: &Made,
    format: Format,
    out: &mut impl Write,
    budget: &Budget,
) -> Result<(), Failure> {
    let drawing = || match made {
        Made::Nondeterministic(automaton) => draw(automaton, &[], budget),
        Made::Alternating(automaton) => draw_alternating(automaton, &[], budget),
    };
    let written = match (format, made) {
        (Format::Hoa, Made::Nondeterministic(automaton)) => hoa::write(automaton, out, budget),
        (Format::Hoa, Made::Alternating(automaton)) => {
            hoa::write_alternating(automaton, out, budget)
        }
        (Format::Ba, Made::Nondeterministic(automaton)) => ba::write(automaton, out, budget),
        (Format::Ba, Made::Alternating(_)) => {
            return Err(Failure::Usage("BA cannot hold an alternating automaton; use HOA".into()));
        }
        (Format::Dot, _) => Ok(drawing()?.write_dot(out)?),
        (Format::Svg, _) => {
            Ok(out.write_all(Picture::Svg.render(&drawing()?, budget)?.as_bytes())?)
        }
    };
    written.map_err(|error| match error {
        WriteError::Io(error) => error.into(),
        WriteError::Stop(stop) => stop.into(),
        refusal => Failure::Usage(refusal.to_string()),
    })
}
