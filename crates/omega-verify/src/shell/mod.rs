//! What every command shares: options, input, output, limits, messages and the exit status.

mod arguments;
mod ending;
mod failure;
mod input;
mod memory;
mod options;
mod output;
mod picture;
mod report;
mod stream;
mod watchdog;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use indicatif::ProgressBar;
use omega_core::Budget;

pub use arguments::as_arguments;
use ending::Phase;
pub use failure::Failure;
pub use input::Input;
pub use options::Options;
use output::Destination;
pub use picture::Picture;
pub use report::Report;

/// A command, or a group of them.
pub trait Command {
    /// Whether it answers `true` or `false`, and so `unknown` when it is stopped.
    fn is_question(&self) -> bool;

    /// Does the work. Large results go to [`Context::out`] as they come, and all else in the report.
    fn run(&self, context: &Context) -> Result<Report, Failure>;
}

/// What a command works with.
pub struct Context {
    /// The limits that the options set.
    pub budget: Budget,
    /// The options that every command has.
    pub options: Options,
    is_question: bool,
    started: Instant,
    destination: Destination,
    phase: Mutex<Phase>,
    /// Adds what is known already to the report of `unknown`.
    partial: OnceLock<Box<dyn Fn(Report) -> Report + Send + Sync>>,
}

/// The one context of the process.
static CONTEXT: OnceLock<Context> = OnceLock::new();

/// The progress display, once there is one.
static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// Runs `command`, and ends the process without freeing anything.
pub fn run(command: &dyn Command, options: Options) -> ! {
    let context = CONTEXT.get_or_init(|| Context {
        budget: options.budget(),
        options,
        is_question: command.is_question(),
        started: Instant::now(),
        destination: Destination::default(),
        phase: Mutex::new(Phase::Working),
        partial: OnceLock::new(),
    });
    let status = watchdog::start(context)
        .and_then(|()| context.destination.open(context.options.output_file()))
        .and_then(|()| command.run(context))
        .and_then(|report| context.deliver(report));
    match status {
        Ok(status) => process::exit(status),
        Err(failure) => context.fail(&failure),
    }
}

/// Prints a line on standard error. There is nowhere to report that this failed.
pub fn note(line: impl Display) {
    let line = format!("{line}\n");
    let _ = without_progress(|| anstream::stderr().write_all(line.as_bytes()));
}

fn without_progress<T>(print: impl FnOnce() -> T) -> T {
    match PROGRESS.get() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

fn end_progress() {
    PROGRESS.get().inspect(|bar| bar.finish_and_clear());
}

fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let write = || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush());
    let shares_terminal = PROGRESS.get().is_some() && io::stdout().is_terminal();
    if shares_terminal { without_progress(write) } else { write() }
}

impl Context {
    /// Where results go: the file of `-o`, or standard output. Write to it in large blocks.
    pub fn out(&self) -> impl Write {
        &self.destination
    }

    /// Has `add` extend the report if a limit or Ctrl-C ends the work. It may run on another thread.
    pub fn add_to_unknown(&self, add: impl Fn(Report) -> Report + Send + Sync + 'static) {
        self.partial.get_or_init(|| Box::new(add));
    }
}
