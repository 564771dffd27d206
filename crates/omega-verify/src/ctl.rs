//! `omega ctl`: model checking.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::{Args, Subcommand, ValueEnum};
use ctl_check::components::Network;
use ctl_check::{BigUint, Evidence, Kind, Options, Outcome, Path, Refusal, Value, Verdict, smv};
use omega_core::draw::Drawing;
use omega_core::{ReadError, Source};
use serde_json::{Map, Value as Json, json};

use crate::shell::{self, Command, Context, Failure, Input, Picture, Report};

#[derive(Subcommand)]
pub enum Ctl {
    /// Does the model have its properties?
    #[command(
        after_help = "Example:\n  omega ctl check mutex.smv -f 'AG (waiting -> AF critical)'"
    )]
    Check(Check),
}

#[derive(Args)]
pub struct Check {
    /// An SMV file, a file of components or an Aldebaran file, or - for standard input
    #[arg(default_value = "-")]
    model: PathBuf,
    /// Check this formula in place of the file's properties; may be repeated
    #[arg(short, long, allow_hyphen_values = true)]
    formula: Vec<String>,
    /// How to search the states
    #[arg(long, default_value = "auto")]
    engine: Engine,
    /// Count the reachable states, and those that satisfy each formula
    #[arg(long)]
    count: bool,
    /// Draw the evidence [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Auto,
    Explicit,
    Symbolic,
}

impl Command for Ctl {
    fn is_question(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        let Self::Check(check) = self;
        let found = check.check(context)?;
        if found.properties.is_empty() && !check.count {
            return Err(Failure::Usage(
                "the model has no property; give one with -f, or ask for --count".to_owned(),
            ));
        }
        if let Some(path) = &found.deadlock {
            shell::note(format_args!(
                "warning: CTL and LTL do not see paths that end in a deadlock, as this one does:\n{}",
                path.to_string().trim_end()
            ));
        }
        let report = Report::verdict(found.holds());
        let report = if context.options.json {
            with_keys(report, &found)
        } else {
            with_lines(report, &found)
        };
        let Some(picture) = check.format.or_else(|| context.options.format_by_extension()) else {
            return Ok(report);
        };
        let mut drawing = Drawing::default();
        for outcome in &found.properties {
            if let Some(evidence) = &outcome.evidence {
                evidence.draw(&format!("{}: {}", outcome.verdict, outcome.text), &mut drawing)?;
            }
        }
        if drawing.nodes.is_empty() {
            drawing.title = "no property has a counterexample or a witness".to_owned();
        }
        report.picture(picture, &drawing, &context.budget)
    }
}

impl Check {
    fn check(&self, context: &Context) -> Result<ctl_check::Report, Failure> {
        let budget = &context.budget;
        let input = Input::read(&self.model, budget)?;
        let source = input.source()?;
        let names: Vec<_> =
            (1..=self.formula.len()).map(|number| format!("<formula {number}>")).collect();
        let formulas: Vec<_> =
            names.iter().zip(&self.formula).map(|(name, text)| Source::new(name, text)).collect();
        let located = |error: ReadError| {
            let is_there = |formula: &&Source| matches!(&error, ReadError::Input(fault) if fault.file == formula.name());
            Failure::reading(formulas.iter().find(is_there).unwrap_or(&source), error)
        };
        let engine = match self.engine {
            Engine::Auto => ctl_check::Engine::Auto,
            Engine::Explicit => ctl_check::Engine::Explicit,
            Engine::Symbolic => ctl_check::Engine::Symbolic,
        };
        let options = Options { engine, count: self.count };
        let by_extension = self
            .model
            .extension()
            .is_some_and(|extension| extension == "net" || extension == "aut");
        let found = keep_decided(context);
        let found =
            if Network::recognizes(&source) || by_extension && !smv::Model::recognizes(&source) {
                let network = Network::read(&source, &formulas, budget).map_err(located)?;
                for action in network.blocked_actions() {
                    shell::note(format_args!(
                        "warning: one side of a handshake on {action:?} lacks that action"
                    ));
                }
                network.check_with(options, found, budget)
            } else {
                smv::Model::read(&source, &formulas, budget)
                    .map_err(located)?
                    .check_with(options, found, budget)
            };
        found.map_err(|refusal| match refusal {
            Refusal::Stop(stop) => stop.into(),
            refusal => {
                Failure::Usage(format!("{}: {}", source.name(), refusal.to_string().trim_end()))
            }
        })
    }
}

/// Takes the properties as they are decided, so that `unknown` can be followed by them.
fn keep_decided(context: &Context) -> impl Fn(usize, &Outcome) {
    let decided = Arc::new(Mutex::new(BTreeMap::<usize, Outcome>::new()));
    let (shown, is_json) = (Arc::clone(&decided), context.options.json);
    context.add_to_unknown(move |report| {
        let decided = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_json {
            return decided.values().fold(report, with_outcome);
        }
        let placed = |(&position, outcome)| {
            let mut object = property(outcome);
            object["position"] = Json::from(position);
            object
        };
        report.key("decided", decided.iter().map(placed).collect::<Vec<_>>())
    });
    move |position, outcome| {
        decided.lock().unwrap_or_else(PoisonError::into_inner).insert(position, outcome.clone());
    }
}

fn with_lines(mut report: Report, found: &ctl_check::Report) -> Report {
    if let Some(count) = &found.reachable {
        report = report.line(format_args!("{count} reachable states"));
    }
    found.properties.iter().fold(report, with_outcome)
}

fn with_outcome(mut report: Report, outcome: &Outcome) -> Report {
    let Outcome { kind, text, name, instance, verdict, evidence, satisfying } = outcome;
    let name = name.as_ref().map_or(String::new(), |name| format!(" {name}"));
    let instance = if instance.is_empty() { String::new() } else { format!(" in {instance}") };
    report = report.line(format_args!("{verdict:<5} {kind}{name}{instance}: {text}"));
    if let Some([reachable, initial]) = satisfying {
        report = report.line(format_args!(
            "  holds in {reachable} reachable states, {initial} of them initial"
        ));
    }
    if let Some(evidence) = evidence {
        report = report.line(evidence.to_string().trim_end());
    }
    report
}

fn with_keys(mut report: Report, found: &ctl_check::Report) -> Report {
    if let Some(states) = &found.reachable {
        report = report.key("reachable", count(states));
    }
    if let Some(path) = &found.deadlock {
        report = report.key("deadlock", trace(path));
    }
    report.key("properties", found.properties.iter().map(property).collect::<Vec<_>>())
}

/// A number while every reader of JSON keeps it exact, and then its digits as a string.
fn count(count: &BigUint) -> Json {
    u64::try_from(count)
        .ok()
        .filter(|&count| count <= 1 << 53)
        .map_or_else(|| count.to_string().into(), Json::from)
}

fn property(outcome: &Outcome) -> Json {
    let mut object = json!({ "kind": outcome.kind.to_string(), "text": outcome.text, "instance": outcome.instance });
    if let Some(name) = &outcome.name {
        object["name"] = name.as_str().into();
    }
    match outcome.verdict {
        Verdict::Holds(holds) => object["verdict"] = holds.into(),
        Verdict::Steps(steps) => object["value"] = steps.into(),
        other => object["value"] = other.to_string().into(),
    }
    if outcome.kind != Kind::Compute {
        object["trace"] = outcome.evidence.as_ref().map_or(Json::Null, trace);
    }
    if let Some([reachable, initial]) = &outcome.satisfying {
        object["satisfying"] = count(reachable);
        object["satisfying_initial"] = count(initial);
    }
    object
}

fn trace(evidence: &Evidence) -> Json {
    let valuations = |names: &[String], rows: &[Vec<Value>]| -> Json {
        let value = |value: &Value| match *value {
            Value::Boolean(value) => value.into(),
            Value::Integer(value) => value.into(),
            _ => Json::from(value.to_string()),
        };
        rows.iter()
            .map(|row| Map::from_iter(names.iter().cloned().zip(row.iter().map(value))))
            .collect()
    };
    let path = |path: &Path<_, _>| {
        let mut object = json!({ "loop": path.cycle });
        object["states"] = valuations(&evidence.variables, &path.states);
        object["inputs"] = valuations(&evidence.inputs, &path.actions);
        if let Some((parent, at)) = path.origin {
            object["from"] = json!({ "path": parent, "state": at });
        }
        object
    };
    let mut object = path(&evidence.trace.paths[0]);
    object["branches"] = evidence.trace.paths[1..].iter().map(path).collect();
    object["truncated"] = evidence.trace.is_truncated.into();
    object["partial"] = evidence.is_partial.into();
    object
}
