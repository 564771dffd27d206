//! What every command shares: options, input, output, limits, messages and the exit status.
//!
//! A process ends in one of two ways. [`run`] delivers the command's [`Report`], or
//! [`Context::abandon`] gives up, from the command's thread or the [`watchdog`]'s. Whichever
//! comes first speaks, and the other stays silent.

mod arguments;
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
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{process, thread};

use indicatif::ProgressBar;
use omega_core::Budget;

pub use arguments::as_arguments;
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
    /// Whether the outcome is being printed.
    has_spoken: AtomicBool,
    /// Whether the process is about to exit with the status of a failure.
    is_abandoned: AtomicBool,
    /// Adds what is known already to the report of `unknown`.
    partial: OnceLock<Box<dyn Fn(Report) -> Report + Send + Sync>>,
}

/// The one context of the process.
static CONTEXT: OnceLock<Context> = OnceLock::new();

/// The progress display, once there is one.
static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// How long the last words may take. A full pipe must not hold up a limit or Ctrl-C.
const GRACE: Duration = Duration::from_millis(400);

/// Runs `command`, and ends the process without freeing anything.
pub fn run(command: &dyn Command, options: Options) -> ! {
    let context = CONTEXT.get_or_init(|| Context {
        budget: options.budget(),
        options,
        is_question: command.is_question(),
        started: Instant::now(),
        destination: Destination::default(),
        has_spoken: AtomicBool::new(false),
        is_abandoned: AtomicBool::new(false),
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

    /// Prints the report, and gives the exit status.
    fn deliver(&self, mut report: Report) -> Result<i32, Failure> {
        let (json, has_file) = (self.options.json, self.options.output_file().is_some());
        if let Some(text) = report.artifact.take_if(|_| json && !has_file)
            && !text.is_empty()
        {
            report = report.key("text", text);
        }
        let text = report.render(json);
        self.claim_or_wait(&self.has_spoken);
        end_progress();
        let printed = match &report.artifact {
            _ if report.is_unknown() => {
                self.destination.discard();
                write_stdout(text.as_bytes())
            }
            None => self.destination.finish(&text),
            Some(artifact) if has_file => {
                self.destination.finish(artifact).and_then(|()| write_stdout(text.as_bytes()))
            }
            Some(artifact) => {
                text.lines().for_each(note);
                self.destination.finish(artifact)
            }
        };
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(report.status()),
        }
    }

    /// Ends the process with the command's own failure.
    fn fail(&self, failure: &Failure) -> ! {
        if matches!(failure, Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            process::exit(0)
        }
        self.claim_or_wait(&self.is_abandoned);
        self.announce(failure);
        process::exit(failure.status())
    }

    /// Sets `flag`. If another thread was first, that one is about to end the process.
    fn claim_or_wait(&self, flag: &AtomicBool) {
        if flag.swap(true, Ordering::SeqCst) {
            loop {
                thread::park();
            }
        }
    }

    /// Removes any unfinished file, and says why there is no result.
    fn announce(&self, failure: &Failure) {
        let is_first = !self.has_spoken.swap(true, Ordering::SeqCst);
        self.destination.discard();
        end_progress();
        note(failure.message());
        if is_first && (self.options.json || self.is_question && failure.is_unknown()) {
            let partial = self.partial.get().filter(|_| failure.is_unknown());
            let report = partial.iter().fold(failure.report(), |report, add| add(report));
            let _ = write_stdout(report.render(self.options.json).as_bytes());
        }
    }

    /// Ends the process from beside the command, whatever that is doing or waiting for.
    fn abandon(&'static self, failure: Failure) -> ! {
        let (status, (sender, announced)) = (failure.status(), mpsc::channel());
        // If no thread can be started, the sender is dropped and the wait ends at once.
        let _ = thread::Builder::new().stack_size(1 << 18).spawn(move || {
            self.claim_or_wait(&self.is_abandoned);
            self.announce(&failure);
            sender.send(())
        });
        let _ = announced.recv_timeout(GRACE);
        process::exit(status)
    }
}
