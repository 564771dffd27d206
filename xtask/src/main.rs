//! Tasks for whoever works on Omega.

mod bench;
mod install;
mod verify;

use clap::Parser;

/// Tasks for whoever works on Omega
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time the release `omega` beside each peer that is on PATH
    #[command(after_help = "Example:\n  cargo xtask bench --job complement --cases my-automata/")]
    Bench(bench::Bench),
    #[command(hide = true)]
    Call(bench::Call),
    #[command(hide = true)]
    Stopwatch(bench::Stopwatch),
    /// Package the last commit, then install and use it as a new user would
    Install,
    /// Check the crates against each other on seeded random inputs
    #[command(after_help = "Example:\n  cargo xtask verify --seed 7 --seconds 60")]
    Verify(verify::Verify),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(bench) => bench.run(),
        Task::Call(call) => call.run(),
        Task::Stopwatch(stopwatch) => stopwatch.run(),
        Task::Install => install::run(),
        Task::Verify(verify) => verify.run(),
    }
}
