//! `check`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use mvpa::MAX_WITNESS;
use mvpa::program::{Cause, Program, Schedule, Step, Value};
use omega_core::Id;
use serde_json::{Map, json};

use super::Within;
use crate::shell::{Context, Failure, Input, Report, note};

#[derive(Args)]
pub struct Check {
    /// A .cbp file, or - for standard input
    #[arg(default_value = "-")]
    program: PathBuf,
    #[command(flatten)]
    within: Within,
}

/// In JSON, the steps of a longer schedule have only their thread and line.
const MAX_DETAILED: usize = 100_000;

impl Check {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let input = Input::read(&self.program, &context.budget)?;
        let source = input.source()?;
        let program = Program::read(&source, &context.budget)
            .map_err(|error| Failure::reading(&source, error))?;
        let Some(failure) = program.check(self.within.bound(), &context.budget)? else {
            return Ok(Report::verdict(true));
        };
        let Some(schedule) = &failure.schedule else {
            note(format_args!(
                "warning: the schedule is not shown, as it has more than {MAX_WITNESS} steps"
            ));
            return Ok(Report::verdict(false).key("schedule", serde_json::Value::Null));
        };
        let (cause, what) = match schedule.cause() {
            Cause::Assertion => ("assertion", "the assertion fails"),
            Cause::Range => ("range", "a value leaves its range"),
        };
        let (line, switches) =
            (schedule.steps().next_back().map_or(0, |step| step.line), schedule.switches());
        let report = Report::verdict(false)
            .line(format_args!(
                "line {line}: {what} after {}",
                mvpa::Bound::Switches(switches as u32)
            ))
            .key("cause", cause)
            .key("switches", switches)
            .key("fewest_switches", failure.has_fewest_switches);
        if !failure.has_fewest_switches {
            note(
                "warning: this schedule has the fewest rounds, but another may have fewer switches",
            );
        }
        context.budget.enter("writing");
        if context.options.json {
            with_keys(report, schedule, context)
        } else {
            with_lines(report, schedule, context)
        }
    }
}

fn with_keys(report: Report, schedule: &Schedule, context: &Context) -> Result<Report, Failure> {
    let value = |(name, value): (&str, Value)| match value {
        Value::Bool(truth) => (name.to_owned(), truth.into()),
        Value::Number(number) => (name.to_owned(), number.into()),
    };
    let (mut steps, is_detailed) = (Vec::new(), schedule.steps().len() <= MAX_DETAILED);
    for Step { thread, line, procedure, shared, locals } in schedule.steps() {
        context.budget.spend(64 * (2 + shared.len() + locals.len()))?;
        let mut step = json!({ "thread": thread.index() + 1, "line": line });
        if is_detailed {
            step["procedure"] = procedure.into();
            step["shared"] = Map::from_iter(shared.into_iter().map(value)).into();
            step["locals"] = Map::from_iter(locals.into_iter().map(value)).into();
        }
        steps.push(step);
    }
    Ok(report.key("schedule", steps))
}

/// A line for the initial values, and one for each step with the shared values that it changes.
fn with_lines(
    mut report: Report,
    schedule: &Schedule,
    context: &Context,
) -> Result<Report, Failure> {
    fn listed<'a>(mut line: String, values: impl Iterator<Item = &'a (&'a str, Value)>) -> String {
        for (index, (name, value)) in values.enumerate() {
            _ = write!(line, "{} {name} = {value}", if index == 0 { ":" } else { "," });
        }
        line
    }
    let mut steps = schedule.steps().peekable();
    if let Some(first) = steps.peek().filter(|first| !first.shared.is_empty()) {
        report = report.line(listed("start".to_owned(), first.shared.iter()));
    }
    while let Some(Step { thread, line, procedure, shared, .. }) = steps.next() {
        context.budget.spend(64 + 4 * shared.len())?;
        let after = steps.peek().map_or(&shared, |next| &next.shared);
        let changed = after.iter().zip(&shared).filter(|(new, old)| new != old).map(|pair| pair.0);
        report = report.line(listed(
            format!("thread {}, line {line} in {procedure}", thread.index() + 1),
            changed,
        ));
    }
    Ok(report)
}
