//! Measuring one run of a tool.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use wait4::Wait4;

use super::{Answer, Tool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub time: Duration,
    /// The peak resident bytes. Of a pipeline, those of its largest stage.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Solved(Cost, Answer),
    /// It reached the cap, or a limit of its own.
    Unsolved,
    /// It crashed, or refused the input, or the case has no file in its format.
    Failed,
}

/// A run that is shorter is noisy, and cheap to repeat.
const SHORT: Duration = Duration::from_millis(100);
const REPEATS: usize = 3;

/// The exit status with which `omega` says that a limit ran out.
const UNKNOWN: i32 = 3;

/// What stands between the stages of a pipeline.
const PIPE: &str = "|";

pub fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|dir| dir.join(&file).is_file())
}

/// Runs tools under one cap.
pub struct Meter {
    pub omega: PathBuf,
    pub cap: Duration,
}

impl Meter {
    /// The fastest of a tool's command lines. Of a short run, the best of a few counts.
    pub fn measure(&self, tool: &Tool, files: &[PathBuf]) -> Result<Outcome> {
        let mut best = Outcome::Failed;
        for words in tool.commands.iter().filter_map(|command| self.words(command, files)) {
            for _ in 0..REPEATS {
                let cap = if let Outcome::Solved(cost, _) = best { cost.time } else { self.cap };
                let outcome = once(tool, &words, cap.max(SHORT))?;
                best = faster(best, outcome);
                if !matches!(outcome, Outcome::Solved(cost, _) if cost.time < SHORT) {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// The words of `command` with the files filled in, if they all exist.
    fn words(&self, command: &str, files: &[PathBuf]) -> Option<Vec<OsString>> {
        let fill = |word: &str| {
            let Some(place) = word.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
                return Some(match word {
                    "omega" => self.omega.clone().into(),
                    "xtask" => env::current_exe().ok()?.into(),
                    _ => word.into(),
                });
            };
            let (index, extension) = place.split_once('.').unzip();
            let file = files.get(index.unwrap_or(place).parse::<usize>().ok()?)?;
            let file = extension.map_or_else(|| file.clone(), |other| file.with_extension(other));
            file.exists().then(|| file.into())
        };
        command.split_whitespace().map(fill).collect()
    }
}

fn faster(best: Outcome, next: Outcome) -> Outcome {
    match (best, next) {
        (Outcome::Solved(old, _), Outcome::Solved(new, _)) if new.time < old.time => next,
        (Outcome::Solved(..), _) | (Outcome::Unsolved, Outcome::Failed) => best,
        _ => next,
    }
}

fn once(tool: &Tool, words: &[OsString], cap: Duration) -> Result<Outcome> {
    let output = tempfile::NamedTempFile::new()?;
    let stopwatch = Command::new(env::current_exe()?)
        .args(["stopwatch", &cap.as_secs_f64().to_string()])
        .arg(output.path())
        .arg("--")
        .args(words)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(stopwatch.status.success(), "cannot run {}", tool.name);
    let (status, time, memory): (Option<i32>, Duration, u64) =
        serde_json::from_slice(&stopwatch.stdout)?;
    if time >= cap || status == Some(UNKNOWN) && tool.name == "omega" {
        return Ok(Outcome::Unsolved);
    }
    let printed = fs::read(output.path())?;
    // A program that crashes after it has printed its verdict keeps the verdict.
    let answer = (tool.answer)(status.unwrap_or(-1), &String::from_utf8_lossy(&printed));
    Ok(answer.map_or(Outcome::Failed, |answer| Outcome::Solved(Cost { time, memory }, answer)))
}

/// A small process that runs one pipeline. A child's peak memory starts at that of its parent, so
/// the process that generates the inputs cannot be the one that starts the tools.
#[derive(Args)]
pub struct Stopwatch {
    cap: f64,
    output: PathBuf,
    #[arg(last = true, required = true)]
    words: Vec<OsString>,
}

impl Stopwatch {
    /// Prints the exit status, the time and the peak memory, as JSON.
    pub fn run(&self) -> Result<()> {
        let (status, cost) =
            time(&self.words, &self.output, Duration::try_from_secs_f64(self.cap)?)?;
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&(status, cost.time, cost.memory))?)?)
    }
}

/// The first exit status of the stages that is not 0. There is none after a signal, or at the cap.
fn time(words: &[OsString], output: &Path, cap: Duration) -> Result<(Option<i32>, Cost)> {
    let stages: Vec<_> = words.split(|word| word == PIPE).collect();
    let (started, mut running) = (Instant::now(), Vec::<Child>::new());
    for (index, stage) in stages.iter().enumerate() {
        let input = running.last_mut().and_then(|before| before.stdout.take());
        let is_last = index + 1 == stages.len();
        let child = Command::new(&stage[0])
            .args(&stage[1..])
            .stdin(input.map_or(Stdio::null(), Stdio::from))
            .stdout(if is_last { fs::File::create(output)?.into() } else { Stdio::piped() })
            .stderr(Stdio::null())
            .spawn();
        running.push(child.with_context(|| stage[0].display().to_string())?);
    }
    let (mut status, mut memory) = (Some(0), 0);
    for child in &mut running {
        let used = loop {
            let elapsed = started.elapsed();
            if let Some(used) = child.try_wait4()? {
                break used;
            } else if elapsed >= cap {
                child.kill()?;
            }
            // The time is then right to a hundredth.
            thread::sleep(elapsed / 100);
        };
        status = if status == Some(0) { used.status.code() } else { status };
        memory = memory.max(used.rusage.maxrss);
    }
    Ok((status, Cost { time: started.elapsed(), memory }))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_pipeline_gives_its_output_its_first_failure_or_nothing_at_the_cap() {
        let output = tempfile::NamedTempFile::new().unwrap();
        let meter = Meter { omega: "echo".into(), cap: Duration::ZERO };
        let run = |command, millis| {
            let words = meter.words(command, &["/".into()]).unwrap();
            let (status, _) = time(&words, output.path(), Duration::from_millis(millis)).unwrap();
            (status, fs::read_to_string(output.path()).unwrap())
        };
        assert_eq!(run("omega ab {0} | tr a c", 60_000), (Some(0), "cb /\n".to_owned()));
        assert_eq!(run("false | cat", 60_000).0, Some(1));
        assert_eq!(run("sleep 600 | sleep 600", 50).0, None);
        assert_eq!(meter.words("cat {0.ba}", &["no-such-file.hoa".into()]), None);
    }
}
