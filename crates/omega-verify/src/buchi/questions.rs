//! `empty` and `accepts`. Of a stream, they ask whether every automaton says yes.

use std::borrow::Borrow;

use clap::Args;
use omega_automaton::{AlphabetKind, Lasso, OmegaAutomaton, Step, Witness, format};
use omega_core::{Budget, Id, Source, StateId};
use serde_json::{Map, Value, json};

use super::rejection::Rejection;
use super::{File, with_stream};
use crate::shell::{Context, Failure, Picture, Report, note};

#[derive(Args)]
pub struct Empty {
    #[command(flatten)]
    file: File,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
pub struct Accepts {
    #[command(flatten)]
    file: File,
    /// A word such as 'a & !b; cycle{!a & b}', or for a BA file '"x"; cycle{"y"}'
    word: String,
    #[command(flatten)]
    evidence: Evidence,
}

#[derive(Args)]
pub(super) struct Evidence {
    /// Show the accepting run, or for a rejected word the run DAG with its ranks
    #[arg(long)]
    explain: bool,
    /// Draw the automaton, with the accepting run highlighted [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

/// What one automaton says.
#[derive(Default)]
pub(super) struct Answer {
    pub verdict: bool,
    pub witness: Option<Witness>,
    /// The word, where it is not the witness's.
    pub word: Option<Lasso>,
    /// The operand that accepts the word, where either might.
    pub accepted_by: Option<&'static str>,
    /// Why the word is rejected, where that was asked for.
    pub rejection: Option<Rejection>,
}

impl Empty {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        self.evidence.ask(&self.file, context, |automaton, budget| {
            budget.enter("searching for an accepting cycle");
            let witness = automaton.witness(budget)?;
            Ok(Answer { verdict: witness.is_none(), witness, ..Answer::default() })
        })
    }
}

impl Accepts {
    pub fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let (source, budget) = (Source::new("<word>", &self.word), &context.budget);
        let parse =
            |kind| Lasso::parse(&source, kind, budget).map_err(|e| Failure::reading(&source, e));
        // Before any wait for input: a file's name in place of the word is an easy mistake.
        parse(AlphabetKind::Symbols).or_else(|_| parse(AlphabetKind::Propositions))?;
        self.evidence.ask(&self.file, context, |automaton, budget| {
            let word = parse(automaton.alphabet.kind())?;
            // A word that tells two automata apart has the names of both, so this is no error.
            for name in word.alphabet().names().difference(automaton.alphabet.names()) {
                note(format_args!(
                    "warning: the word names {name:?}, which the automaton does not have"
                ));
            }
            budget.enter("searching for an accepting run");
            let witness = automaton.accepts(&word, budget)?;
            let is_due = witness.is_none() && self.evidence.explain;
            let rejection = if is_due { Rejection::new(automaton, word, budget)? } else { None };
            Ok(Answer { verdict: witness.is_some(), witness, rejection, ..Answer::default() })
        })
    }
}

impl Evidence {
    pub(super) fn ask(
        &self,
        file: &File,
        context: &Context,
        question: impl Fn(&OmegaAutomaton, &Budget) -> Result<Answer, Failure> + Sync,
    ) -> Result<Report, Failure> {
        with_stream(&file.file, &context.budget, |automata| {
            let answer =
                |automaton, budget: &Budget| Ok((question(&automaton, budget)?, automaton));
            self.report(automata, answer, context)
        })
    }

    fn picture(&self, context: &Context) -> Option<Picture> {
        self.format.or_else(|| context.options.format_by_extension())
    }

    /// Whether a report would show the run of a witness.
    pub(super) fn shows_run(&self, context: &Context) -> bool {
        self.explain || self.picture(context).is_some()
    }

    /// Reports the answer to each job, which comes with the automaton of its witness.
    pub(super) fn report<T: Send, A: Borrow<OmegaAutomaton> + Send>(
        &self,
        jobs: impl Iterator<Item = Result<T, Failure>> + Send,
        question: impl Fn(T, &Budget) -> Result<(Answer, A), Failure> + Sync,
        context: &Context,
    ) -> Result<Report, Failure> {
        // For each automaton: its verdict, its lines and its keys.
        let mut answers = Vec::new();
        // The first automaton that says no, or else the first.
        let mut drawn: Option<(A, Answer)> = None;
        context.in_order(jobs, question, |(answer, automaton)| {
            let verdict = answer.verdict;
            let (mut lines, mut keys) = (Vec::new(), Map::new());
            keys.insert("verdict".into(), verdict.into());
            if let Some(word) = answer.word.as_ref().or(answer.witness.as_ref().map(|w| &w.word)) {
                let word = word.clone().shortest().to_string();
                lines.extend((!verdict).then(|| word.clone()));
                keys.insert("word".into(), word.into());
            }
            if let Some(side) = answer.accepted_by {
                lines.push(format!("only the {side} automaton accepts it"));
                keys.insert("accepted_by".into(), side.into());
            }
            if let Some(witness) = answer.witness.as_ref().filter(|_| self.explain) {
                lines.extend(run_lines(automaton.borrow(), witness));
                keys.insert("run".into(), run_json(automaton.borrow(), witness));
            }
            if let Some(rejection) = answer.rejection.as_ref().filter(|_| self.explain) {
                lines.extend(rejection.lines());
                keys.insert("run_dag".into(), rejection.json());
            }
            answers.push((verdict, lines, keys));
            if drawn.as_ref().is_none_or(|(_, earlier)| earlier.verdict && !verdict) {
                drawn = Some((automaton, answer));
            }
            Ok(())
        })?;

        let objection = answers.iter().position(|(verdict, ..)| !verdict);
        let mut report = Report::verdict(objection.is_none());
        let is_stream = answers.len() > 1;
        for ((verdict, lines, _), number) in answers.iter().zip(1..) {
            if is_stream {
                report = report.line(format_args!("automaton {number}: {verdict}"));
            }
            report = lines.iter().fold(report, Report::line);
        }
        if objection.is_some() || !is_stream {
            let keys = &answers[objection.unwrap_or(0)].2;
            report =
                keys.iter().fold(report, |report, (key, value)| report.key(key, value.clone()));
        }
        if is_stream {
            report = report
                .key("automata", Value::from_iter(answers.into_iter().map(|(.., keys)| keys)));
        }
        if let (Some(picture), Some((automaton, answer))) = (self.picture(context), &drawn) {
            let steps = answer.witness.iter().flat_map(|witness| witness.run.iter());
            let edges: Vec<_> = steps.map(|step| (step.source, step.position)).collect();
            let drawing = match &answer.rejection {
                Some(rejection) => rejection.draw(&context.budget),
                None => format::draw(automaton.borrow(), &edges, &context.budget),
            }?;
            report = report.picture(picture, &drawing, &context.budget)?;
        }
        // The process is about to end, which frees it faster.
        std::mem::forget(drawn);
        Ok(report)
    }
}

fn name(automaton: &OmegaAutomaton, state: StateId) -> Option<&str> {
    automaton.state_names.get(state.index())?.as_deref()
}

fn sets(automaton: &OmegaAutomaton, step: &Step) -> Vec<usize> {
    automaton.mark_table.sets(step.edge.marks).map(Id::index).collect()
}

/// A line for each step, such as `0 "idle" --[a & !b]--> 1 {0}`.
fn run_lines(automaton: &OmegaAutomaton, Witness { word, run }: &Witness) -> Vec<String> {
    let state = |state| match name(automaton, state) {
        Some(name) => format!("{state} {name:?}"),
        None => state.to_string(),
    };
    let (mut lines, letters) = (Vec::new(), word.letters());
    for (part, steps, letters) in
        [("stem:", &run.stem, letters.stem), ("cycle:", &run.cycle, letters.cycle)]
    {
        lines.extend((!steps.is_empty()).then(|| part.to_owned()));
        lines.extend(steps.iter().zip(letters).map(|(step, letter)| {
            let sets: Vec<_> = sets(automaton, step).iter().map(usize::to_string).collect();
            let marks =
                if sets.is_empty() { String::new() } else { format!(" {{{}}}", sets.join(" ")) };
            format!("  {} --[{letter}]--> {}{marks}", state(step.source), state(step.edge.target))
        }));
    }
    lines
}

fn run_json(automaton: &OmegaAutomaton, Witness { word, run }: &Witness) -> Value {
    let part = |steps: &[Step], letters: Vec<&str>| {
        Value::from_iter(steps.iter().zip(letters).map(|(step, letter)| {
            json!({
                "state": step.source.index(),
                "name": name(automaton, step.source),
                "letter": letter,
                "sets": sets(automaton, step),
            })
        }))
    };
    let letters = word.letters();
    json!({ "stem": part(&run.stem, letters.stem), "cycle": part(&run.cycle, letters.cycle) })
}
