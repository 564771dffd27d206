//! `cargo xtask bench`: whole processes, one at a time, under a cap.
//!
//! A job is a module with a [`Job`], and an entry of [`JOBS`].

mod automata;
mod complement;
mod ctl;
mod inclusion;
mod library;
mod mvpa;
mod nfa;
mod own_types;
mod pbes;
mod plot;
mod process;
mod scaling;
mod sizes;
mod table;
mod translate;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::PossibleValuesParser;
use omega_automaton::random::Generator;
use xshell::{Shell, cmd};

pub use library::Call;
pub use process::Stopwatch;
use process::{Meter, Outcome, is_on_path};
use table::Comparison;

const JOBS: &[Job] = &[
    complement::JOB,
    automata::DETERMINIZE,
    automata::REDUCE,
    automata::EMPTY,
    inclusion::JOB,
    translate::JOB,
    nfa::JOB,
    mvpa::PROGRAMS,
    mvpa::AUTOMATA,
    pbes::SYSTEMS,
    pbes::GAMES,
    ctl::JOB,
];

/// One thing that `omega` and its peers can all do.
struct Job {
    name: &'static str,
    generate: fn(&Folder, &mut Generator) -> Result<()>,
    /// The files of the case that this file stands for, if it stands for one.
    case: fn(&Path) -> Option<Vec<PathBuf>>,
    omega: Tool,
    peers: &'static [Tool],
}

/// How a program is given a case, and how its answer is read.
struct Tool {
    /// A peer runs if a program of this name is on `PATH`.
    name: &'static str,
    /// One for each setting; the fastest counts. `{0}` is the first file of the case, `{0.ba}` is
    /// that file with another extension, and `|` joins programs.
    commands: &'static [&'static str],
    /// The answer in an exit status and standard output, if there is one.
    answer: fn(i32, &str) -> Option<Answer>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Answer {
    /// Of a question. Different verdicts fail the run.
    verdict: Option<bool>,
    /// Of an automaton.
    states: Option<usize>,
}

impl Answer {
    /// The answer of a program that says either that something `holds` or that it `fails`.
    fn either(holds: bool, fails: bool) -> Option<Self> {
        (holds != fails).then_some(Self { verdict: Some(holds), states: None })
    }

    /// The answer of a question to `omega`.
    fn of_status(status: i32, _: &str) -> Option<Self> {
        Self::either(status == 0, status == 1)
    }
}

/// Where generated inputs go, with a subfolder for each family.
struct Folder(PathBuf);

impl Folder {
    fn save(&self, family: &str, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let file = self.0.join(family).join(name);
        fs::create_dir_all(self.0.join(family))?;
        fs::write(&file, contents)?;
        Ok(file)
    }
}

/// The case of a job that reads one file.
fn with_extension(file: &Path, extension: &str) -> Option<Vec<PathBuf>> {
    (file.extension()? == extension).then(|| vec![file.to_owned()])
}

#[derive(Args)]
pub struct Bench {
    /// Folders of further inputs; each subfolder is a family
    folders: Vec<PathBuf>,
    /// Run only this job. By default, all but `own-types`, `scaling` and `sizes`
    #[arg(long, value_parser = PossibleValuesParser::new(JOBS.iter().map(|job| job.name).chain([own_types::NAME, scaling::NAME, sizes::NAME])))]
    job: Option<String>,
    /// Run only the cases whose family/name contains TEXT
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Leave out the generated families
    #[arg(long, requires = "folders")]
    no_generated: bool,
    /// Keep the generated inputs in FOLDER, with a subfolder for each job
    #[arg(long, value_name = "FOLDER", conflicts_with = "no_generated")]
    keep: Option<PathBuf>,
    /// The seed of the generated inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw a plot of each job into FOLDER
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
    /// The time after which a process is ended
    #[arg(long, value_name = "SECONDS", default_value_t = 5.0)]
    cap: f64,
    /// Print each case
    #[arg(long)]
    cases: bool,
    /// Time this program, and build nothing
    #[arg(long, value_name = "PATH")]
    omega: Option<PathBuf>,
}

/// The cases of each family, by name.
type Families = BTreeMap<String, Vec<(String, Vec<PathBuf>)>>;

impl Bench {
    pub fn run(&self) -> Result<()> {
        let cap = Duration::try_from_secs_f64(self.cap).context("bad --cap")?;
        if self.job.as_deref() == Some(sizes::NAME) {
            return sizes::print(&mut io::stdout());
        }
        if self.job.as_deref() == Some(own_types::NAME) {
            return own_types::print(&mut Generator::new(self.seed), &mut io::stdout());
        }
        let meter = Meter { omega: self.omega.clone().map_or_else(build, Ok)?, cap };
        let scratch = tempfile::tempdir()?;
        let folder_of = |job| Folder(self.keep.as_deref().unwrap_or(scratch.path()).join(job));
        if self.job.as_deref() == Some(scaling::NAME) {
            let (folder, random) = (folder_of(scaling::NAME), &mut Generator::new(self.seed));
            return scaling::print(&meter, &folder, random, &self.filter, &mut io::stdout());
        }
        let (mut faults, mut count) = (Vec::new(), 0);
        for job in JOBS.iter().filter(|job| self.job.as_ref().is_none_or(|name| name == job.name)) {
            let mut families = Families::new();
            if !self.no_generated {
                let generated = folder_of(job.name);
                (job.generate)(&generated, &mut Generator::new(self.seed))?;
                self.collect(job, &generated.0, "", &mut families)?;
            }
            for folder in &self.folders {
                let full =
                    fs::canonicalize(folder).with_context(|| folder.display().to_string())?;
                let name = full.file_name().unwrap_or_default().to_string_lossy();
                self.collect(job, folder, &name, &mut families)?;
            }
            count += families.len();
            if !families.is_empty() {
                self.compare(job, &meter, &families, &mut faults)?;
            }
        }
        ensure!(count > 0, "there is no case to run");
        writeln!(io::stdout(), "{}", table::LEGEND)?;
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }

    /// Adds the cases in `folder` to `family`, and those in each subfolder to a family below it.
    fn collect(&self, job: &Job, folder: &Path, family: &str, all: &mut Families) -> Result<()> {
        let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = Path::new(family).join(entry.file_name()).display().to_string();
            if entry.file_type()?.is_dir() {
                self.collect(job, &entry.path(), &name, all)?;
            } else if let Some(files) =
                (job.case)(&entry.path()).filter(|_| name.contains(&self.filter))
            {
                all.entry(family.to_owned()).or_default().push((name, files));
            }
        }
        Ok(())
    }

    fn compare(
        &self,
        job: &Job,
        meter: &Meter,
        families: &Families,
        faults: &mut Vec<String>,
    ) -> Result<()> {
        let mut out = io::stdout();
        writeln!(out, "{}, with a cap of {} s", job.name, self.cap)?;
        let (peers, absent): (Vec<_>, Vec<_>) =
            job.peers.iter().partition(|peer| is_on_path(peer.name));
        for peer in absent {
            writeln!(out, "{} is not on PATH", peer.name)?;
        }
        let names: Vec<_> = [&job.omega].iter().chain(&peers).map(|tool| tool.name).collect();
        let mut results = Vec::new();
        for (family, cases) in families {
            let mut comparisons = Vec::new();
            for (name, files) in cases {
                let ours = meter.measure(&job.omega, files)?;
                let peers =
                    peers.iter().map(|peer| meter.measure(peer, files)).collect::<Result<_>>()?;
                let mut comparison = Comparison { name: name.clone(), ours, peers, cap: meter.cap };
                comparison.overrule_peers();
                if matches!(ours, Outcome::Failed) {
                    faults.push(format!("omega failed on {name}"));
                }
                if comparison.verdicts_differ() {
                    faults.push(format!("the verdicts differ on {name}"));
                }
                if self.cases {
                    writeln!(out, "{}", comparison.line(&names))?;
                }
                comparisons.push(comparison);
            }
            results.push((family.as_str(), comparisons));
        }
        writeln!(out, "\n{}", table::render(&names, &results))?;
        let all = || results.iter().flat_map(|(_, comparisons)| comparisons);
        for lost in all().filter(|comparison| comparison.is_lost()) {
            writeln!(out, "lost: {}", lost.line(&names))?;
        }
        if let Some(folder) = self.plots.as_ref().filter(|_| !peers.is_empty()) {
            fs::create_dir_all(folder)?;
            plot::scatter(
                &folder.join(format!("speed-{}.svg", job.name)),
                job.name,
                meter.cap,
                all(),
            )?;
        }
        Ok(())
    }
}

/// Builds the release `omega`, and gives its path.
fn build() -> Result<PathBuf> {
    let (shell, cargo) = (Shell::new()?, env!("CARGO"));
    let format = "--message-format=json-render-diagnostics";
    let messages = cmd!(shell, "{cargo} build --release --package omega-verify {format}").read()?;
    let mut messages = messages.lines().flat_map(serde_json::from_str::<serde_json::Value>);
    messages
        .find_map(|message| Some(message["executable"].as_str()?.into()))
        .context("cargo built no program")
}
