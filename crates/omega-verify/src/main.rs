//! The `omega` command: arguments, files, progress and JSON around the libraries.
//!
//! [`shell`] holds what all commands share. Each group of commands is a module with a
//! [`Command`], and a variant of [`Group`].

mod buchi;
mod completions;
mod ctl;
mod game;
mod ltl;
mod mvpa;
mod nfa;
mod pbes;
mod shell;

use clap::{Parser, Subcommand};

use shell::{Command, Options};

/// Automata-theoretic verification
#[derive(Parser)]
#[command(
    name = "omega",
    bin_name = "omega",
    version,
    after_help = "\
Exit status: 0 true or done, 1 false, 2 bad input or usage, 3 unknown.

Example:
  omega buchi complement spec.hoa"
)]
struct Arguments {
    #[command(subcommand)]
    group: Group,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Group {
    /// Automata on infinite words, in HOA or BA files
    #[command(subcommand, after_help = "Example:\n  omega buchi stats spec.hoa")]
    Buchi(buchi::Buchi),
    /// Formulas of linear temporal logic
    #[command(subcommand, after_help = "Example:\n  omega ltl translate 'GF a'")]
    Ltl(ltl::Ltl),
    /// Automata on finite words, in Timbuk or Mata files
    #[command(subcommand, after_help = "Example:\n  omega nfa include left.tmb right.tmb")]
    Nfa(nfa::Nfa),
    /// Multi-stack visibly pushdown automata, and concurrent recursive programs
    #[command(subcommand, after_help = "Example:\n  omega mvpa check driver.cbp --switches 4")]
    Mvpa(mvpa::Mvpa),
    /// Parameterised Boolean equation systems, in mCRL2 text files
    #[command(subcommand, after_help = "Example:\n  omega pbes solve protocol.txt")]
    Pbes(pbes::Pbes),
    /// Parity games, in PGSolver files
    #[command(subcommand, after_help = "Example:\n  omega game solve arbiter.pg")]
    Game(game::Game),
    /// Model checking of SMV files and communicating transition systems
    #[command(subcommand, after_help = "Example:\n  omega ctl check mutex.smv")]
    Ctl(ctl::Ctl),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(omega completions bash)")]
    Completions(completions::Completions),
}

fn main() {
    // OxiDD's worker, which never gets a job here, would reserve a stack of 1 GiB, and under
    // `ulimit -v` fail to start. It has no other setting.
    #[expect(unsafe_code, reason = "no other thread exists yet")]
    unsafe {
        std::env::set_var("OXIDD_STACK_SIZE", "262144");
    }

    let Arguments { group, options } = Arguments::parse();
    let command: &dyn Command = match &group {
        Group::Buchi(command) => command,
        Group::Ltl(command) => command,
        Group::Nfa(command) => command,
        Group::Mvpa(command) => command,
        Group::Pbes(command) => command,
        Group::Game(command) => command,
        Group::Ctl(command) => command,
        Group::Completions(command) => command,
    };
    shell::run(command, options)
}
