//! How the process ends: with the command's report, with its failure, or abandoned from beside it.
//!
//! The three can race. Whichever wins, the file of `-o` is replaced only under the status of a verdict.

use std::io;
use std::sync::{MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{mem, process, thread};

use super::{Context, Failure, Report, end_progress, note, write_stdout};

/// How long the last words may take. A full pipe must not hold up a limit or Ctrl-C.
pub(super) const GRACE: Duration = Duration::from_millis(400);

/// How far the process has come to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Working,
    /// The report is going to standard output, which may block.
    Printing,
    /// The file is being put in place. Nothing can stop that any more.
    Committing,
    /// Some thread is about to exit with this status.
    Failing(i32),
}

/// Waits for another thread to end the process.
fn wait() -> ! {
    loop {
        thread::park();
    }
}

/// A reader that has left wants no more, which is no failure.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

impl Context {
    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Moves on to `next`, and gives the phase before it, unless the process was abandoned.
    fn enter(&self, next: Phase) -> Phase {
        let mut phase = self.phase();
        if let Phase::Failing(_) = *phase {
            drop(phase);
            wait()
        }
        mem::replace(&mut phase, next)
    }

    /// Prints the report, and gives the exit status. The file comes last, so any failure leaves the old one.
    pub(super) fn deliver(&self, mut report: Report) -> Result<i32, Failure> {
        let (json, has_file) = (self.options.json, self.options.output_file().is_some());
        if let Some(text) = report.artifact.take_if(|_| json && !has_file)
            && !text.is_empty()
        {
            report = report.key("text", text);
        }
        let text = report.render(json);
        let (for_file, for_stdout, for_stderr) = match (report.artifact.as_deref(), has_file) {
            _ if report.is_unknown() => {
                (None, if json || self.is_question { &*text } else { "" }, "")
            }
            (None, true) => (Some(&*text), "", ""),
            (None, false) => (None, &*text, ""),
            (Some(artifact), true) => (Some(artifact), &*text, ""),
            (Some(artifact), false) => (None, artifact, &*text),
        };
        match for_file {
            Some(rest) => unless_closed(self.destination.finish(rest))?,
            None => self.destination.discard(),
        }
        self.enter(Phase::Printing);
        end_progress();
        for_stderr.lines().for_each(note);
        unless_closed(write_stdout(for_stdout.as_bytes()))?;
        self.enter(Phase::Committing);
        self.destination.commit()?;
        Ok(report.status())
    }

    /// Ends the process with the command's own failure.
    pub(super) fn fail(&self, failure: &Failure) -> ! {
        if matches!(failure, Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            process::exit(0)
        }
        self.announce(failure, self.enter(Phase::Failing(failure.status())));
        process::exit(failure.status())
    }

    /// Removes any unfinished file, and says why there is no result.
    fn announce(&self, failure: &Failure, before: Phase) {
        self.destination.discard();
        end_progress();
        note(failure.message());
        if before == Phase::Working
            && (self.options.json || self.is_question && failure.is_unknown())
        {
            let partial = self.partial.get().filter(|_| failure.is_unknown());
            let report = partial.iter().fold(failure.report(), |report, add| add(report));
            let _ = write_stdout(report.render(self.options.json).as_bytes());
        }
    }

    /// Ends the process from beside the command, whatever that is doing or waiting for.
    pub(super) fn abandon(&'static self, failure: Failure) -> ! {
        let mut phase = self.phase();
        if *phase == Phase::Printing {
            // Most reports are out in a moment, and then they stand.
            drop(phase);
            thread::sleep(GRACE / 2);
            phase = self.phase();
        }
        let (before, status) = (*phase, failure.status());
        match before {
            Phase::Failing(status) => {
                drop(phase);
                thread::sleep(GRACE);
                process::exit(status)
            }
            // The thread that finds no memory may be the one that commits.
            Phase::Committing if !matches!(failure, Failure::OutOfMemory) => {
                drop(phase);
                wait()
            }
            _ => *phase = Phase::Failing(status),
        }
        drop(phase);
        let (sender, announced) = mpsc::channel();
        // If no thread can be started, the sender is dropped and the wait ends at once.
        let _ = thread::Builder::new().stack_size(1 << 18).spawn(move || {
            self.announce(&failure, before);
            sender.send(())
        });
        let _ = announced.recv_timeout(GRACE);
        process::exit(status)
    }
}
