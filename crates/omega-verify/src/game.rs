//! `omega game`: parity games.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use omega_core::Budget;
use omega_parity::{Flaw, Player, pgsolver};

use crate::shell::{Command, Context, Failure, Input, Picture, Report};

#[derive(Subcommand)]
pub enum Game {
    /// Does Even win the start vertex? -o writes the whole solution
    #[command(after_help = "Example:\n  omega game solve arbiter.pg -o arbiter.sol")]
    Solve(Solve),
    /// Are the strategies of this solution winning?
    #[command(after_help = "Example:\n  omega game check arbiter.pg arbiter.sol")]
    Check(Check),
}

#[derive(Args)]
pub struct Solve {
    /// A PGSolver file, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The algorithm
    #[arg(long, default_value = "auto")]
    method: Method,
    /// Draw the game with the winner's strategy [default: by the extension of -o]
    #[arg(long)]
    format: Option<Picture>,
}

#[derive(Args)]
pub struct Check {
    /// A PGSolver file, or - for standard input
    game: PathBuf,
    /// A solution in PGSolver's format, from any solver
    solution: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Zielonka's algorithm where that is quick, and otherwise all three in a race
    Auto,
    /// Zielonka's recursive algorithm
    Zielonka,
    /// Recursive tangle learning
    Tangles,
    /// Priority promotion
    Promotion,
}

impl Command for Game {
    fn is_question(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Report, Failure> {
        match self {
            Self::Solve(question) => question.answer(context),
            Self::Check(question) => question.answer(&context.budget),
        }
    }
}

fn read(path: &Path, budget: &Budget) -> Result<omega_parity::Game, Failure> {
    let input = Input::read(path, budget)?;
    let source = input.source()?;
    let game =
        pgsolver::read_game(&source, budget).map_err(|error| Failure::reading(&source, error))?;
    budget.log(format_args!("read {} vertices, {} edges", game.vertex_count(), game.edge_count()));
    Ok(game)
}

impl Solve {
    fn answer(&self, context: &Context) -> Result<Report, Failure> {
        let budget = &context.budget;
        let game = read(&self.file, budget)?;
        let method = match self.method {
            Method::Auto => omega_parity::Method::Auto,
            Method::Zielonka => omega_parity::Method::Zielonka,
            Method::Tangles => omega_parity::Method::Tangles,
            Method::Promotion => omega_parity::Method::Promotion,
        };
        budget.enter("solving");
        let solution = omega_parity::solve(&game, method, budget)?;
        let (won, count) = (solution.won_by(Player::Even), game.vertex_count());
        let report = Report::verdict(solution.winner(game.start()) == Player::Even)
            .line(format_args!("Even wins {won} of {count} vertices"))
            .key("won_by_even", won)
            .key("vertices", count);
        if let Some(picture) = self.format.or_else(|| context.options.format_by_extension()) {
            return report.picture(picture, &game.draw(&solution)?, budget);
        }
        if context.options.output_file().is_none() {
            return Ok(report);
        }
        pgsolver::write_solution(&game, &solution, context.out())?;
        Ok(report.artifact(String::new()))
    }
}

impl Check {
    fn answer(&self, budget: &Budget) -> Result<Report, Failure> {
        let game = read(&self.game, budget)?;
        let input = Input::read(&self.solution, budget)?;
        let source = input.source()?;
        let solution = pgsolver::read_solution(&source, &game, budget)
            .map_err(|error| Failure::reading(&source, error))?;
        budget.enter("checking");
        match solution.check(&game, budget) {
            Ok(()) => Ok(Report::verdict(true)),
            Err(Flaw::Stop(stop)) => Err(stop.into()),
            Err(flaw) => Ok(Report::verdict(false).line(flaw).key("flaw", flaw.to_string())),
        }
    }
}
