//! Equation systems, parity games and their solutions.

use omega_parity::{Flaw, Game, Method, Solution, pgsolver};
use pbes_liveness::analysis::{Algorithm, reduce};
use pbes_liveness::{Options, Pbes, solve};

use crate::{budget, read, read_back, source};

/// A system keeps its verdict when it is printed, and when it is reduced.
pub fn pbes(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let pbes = read(&source, |budget| Pbes::read(&source, budget))?;
    let expected = verdict(&pbes);
    let reduced = reduce(&pbes, Algorithm::Local, &budget()).ok();
    for text in [Some(pbes), reduced].iter().flatten().map(Pbes::to_string) {
        if let Some((expected, found)) = expected.zip(verdict(&read_back(&text, Pbes::read)?)) {
            assert_eq!(found, expected, "\n{text}");
        }
    }
    Some(())
}

/// The verdict with no reduction.
pub(crate) fn verdict(pbes: &Pbes) -> Option<bool> {
    Some(solve(pbes, &Options { reduction: None }, &budget()).ok()?.verdict())
}

/// A game and its solution are written as themselves, and the strategies win.
pub fn game(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let game = read(&source, |budget| pgsolver::read_game(&source, budget))?;
    let solution = omega_parity::solve(&game, Method::Auto, &budget()).ok()?;
    let text = written(|out| pgsolver::write_game(&game, |_| None, out));
    let back = read_back(&text, pgsolver::read_game)?;
    assert_eq!(back.start(), game.start());
    let solution = through_text(&solution, &game, &back)?;
    for game in [game, back] {
        let checked = solution.check(&game, &budget());
        assert!(matches!(checked, Ok(()) | Err(Flaw::Stop(_))), "{checked:?}");
    }
    Some(())
}

/// A solution of one fixed game passes the checker only if it has the right winners.
pub fn solution(bytes: &[u8]) -> Option<()> {
    let text = "0 1 0 0,1; 1 2 1 0,2; 2 4 1 2; 3 3 1 3,1; 7 0 0 3,7;";
    let (game, source) = (read_back(text, pgsolver::read_game)?, source(bytes)?);
    let claimed = read(&source, |budget| pgsolver::read_solution(&source, &game, budget))?;
    through_text(&claimed, &game, &game)?.check(&game, &budget()).ok()?;
    let right = omega_parity::solve(&game, Method::Auto, &budget()).ok()?;
    assert!(game.vertices().all(|vertex| claimed.winner(vertex) == right.winner(vertex)));
    Some(())
}

fn through_text(solution: &Solution, game: &Game, same: &Game) -> Option<Solution> {
    let text = written(|out| pgsolver::write_solution(game, solution, out));
    read_back(&text, |text, budget| pgsolver::read_solution(text, same, budget))
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut text = Vec::new();
    write(&mut text).expect("a vector takes every byte");
    String::from_utf8(text).expect("writers write UTF-8")
}
