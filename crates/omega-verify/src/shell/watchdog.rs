//! A thread that enforces the limits and shows progress.
//!
//! The libraries notice a limit themselves, but a blocked read or write does not. Most runs take a
//! millisecond, so all set-up waits until the work has lasted a moment.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};
use omega_core::{Budget, Progress, Stop};

use super::{Context, Failure, PROGRESS, memory};

const MOMENT: Duration = Duration::from_millis(5);
const TICK: Duration = Duration::from_millis(20);
const PROGRESS_AFTER: Duration = Duration::from_secs(1);

pub(super) fn start(context: &'static Context) -> Result<(), Failure> {
    // The signal itself could come between the verdict and the file, and leave both files behind.
    if context.options.output_file().is_some() {
        catch_interrupt(context);
    }
    match thread::Builder::new().spawn(move || watch(context)) {
        Ok(_) => Ok(()),
        Err(error) => Err(Failure::Usage(format!("cannot start a thread: {error}"))),
    }
}

/// A second call does nothing. Without a handler, Ctrl-C still ends the process.
fn catch_interrupt(context: &'static Context) {
    let _ = ctrlc::set_handler(move || context.abandon(Stop::Cancelled.into()));
}

fn watch(context: &'static Context) {
    thread::sleep(MOMENT);
    catch_interrupt(context);
    memory::keep_reserve();
    let budget = &context.budget;
    if budget.max_memory().is_none()
        && let Some(free) = memory::most_of_free()
    {
        budget.limit_memory(free);
    }
    let shows_progress = io::stderr().is_terminal();
    loop {
        if let Err(stop) = budget.check().and_then(|()| budget.check_memory(0)) {
            context.abandon(stop.into());
        }
        // Someone who types the input is not waiting for work.
        let is_typing = || budget.progress().phase == "reading" && io::stdin().is_terminal();
        if shows_progress && context.started.elapsed() > PROGRESS_AFTER && !is_typing() {
            PROGRESS.get_or_init(|| spinner(budget, context.started.elapsed()));
        }
        thread::sleep(TICK);
    }
}

fn spinner(budget: &'static Budget, elapsed: Duration) -> ProgressBar {
    let describe = |_: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = match budget.progress() {
            Progress { phase, states: 0 } => write!(out, "{phase}"),
            Progress { phase, states } => {
                write!(out, "{phase}: {} states", HumanCount(states as u64))
            }
        };
    };
    let style =
        ProgressStyle::with_template("{spinner} {elapsed} {work}").expect("a valid template");
    let bar = ProgressBar::new_spinner()
        .with_style(style.with_key("work", describe))
        .with_elapsed(elapsed);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
