//! The options of every command.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use omega_core::Budget;

use super::memory;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Write the result to FILE, which is replaced only when the result is whole
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give up after this time
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give up when an automaton or a search needs more states
    #[arg(long, global = true, value_name = "N")]
    max_states: Option<usize>,
    /// Give up above this size, such as 500MB or 4GiB [default: most of what is free]
    #[arg(long, global = true, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// Use at most N threads; no result depends on it [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Say on standard error what each step does
    #[arg(short, long, global = true)]
    pub(super) verbose: bool,
}

impl Options {
    /// The file of `-o`, unless that is `-`.
    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// The format that the file of `-o` has as its extension.
    pub fn format_by_extension<F: ValueEnum>(&self) -> Option<F> {
        F::from_str(self.output_file()?.extension()?.to_str()?, true).ok()
    }

    pub(super) fn budget(&self) -> Budget {
        let mut budget = Budget::unlimited();
        if let Some(timeout) = self.timeout {
            budget = budget.with_timeout(timeout);
        }
        if let Some(states) = self.max_states {
            budget = budget.with_max_states(states);
        }
        // Without either, the watchdog asks what is free, which takes too long for every run.
        let capped =
            || memory::most_of_cap().map(|cap| cap.min(memory::most_of_free().unwrap_or(cap)));
        if let Some(bytes) = self.max_memory.map(|size| size.as_u64()).or_else(capped) {
            budget = budget.with_max_memory(bytes);
        }
        if let Some(threads) = self.threads {
            budget = budget.with_threads(threads.get());
        }
        if self.verbose {
            let started = Instant::now();
            budget = budget.with_logger(move |line| {
                super::note(format_args!("[{:8.3} s] {line}", started.elapsed().as_secs_f64()));
            });
        }
        budget
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|time| !time.is_zero()).ok_or("expected a positive number, such as 10 or 0.5")
}
