//! PGSolver's text formats for games and solutions.
//!
//! A game is `parity N;`, perhaps `start V;`, and for each vertex `V PRIORITY OWNER V,V,… "label";`.
//! Tools disagree on whether `N` is the highest vertex or their number, so it is not relied on.

mod cursor;
mod read;

use std::io::{self, BufWriter, Write};

use omega_core::{Budget, Id, ReadError, Source, StateId};

use crate::{Game, Solution};
use cursor::Cursor;
pub use read::read_game;

/// Reads a solution of `game`, which must name a winner for every vertex. It is not yet checked.
pub fn read_solution(source: &Source, game: &Game, budget: &Budget) -> Result<Solution, ReadError> {
    let mut cursor = Cursor::new(source);
    cursor.header("paritysol")?;
    let vertex = |cursor: &mut Cursor| {
        let (at, number) = (cursor.at, cursor.number("a vertex")?);
        let unknown = || source.error(at..cursor.at, format!("the game has no vertex {number}"));
        game.numbered(number).ok_or_else(unknown)
    };
    let mut claims = vec![None; game.vertex_count()];
    while cursor.peek().is_some() {
        let (at, from, winner) = (cursor.at, vertex(&mut cursor)?, cursor.player()?);
        let has_move = cursor.peek().is_some_and(|byte| byte.is_ascii_digit());
        let to = has_move.then(|| vertex(&mut cursor)).transpose()?;
        cursor.end()?;
        let to = to.filter(|_| game.owner(from) == winner);
        if claims[from.index()].replace((winner, to)).is_some() {
            return Err(source.error(at..cursor.at, "this vertex has a winner already"));
        }
        budget.spend(cursor.at - at)?;
    }
    match game.vertices().find(|vertex| claims[vertex.index()].is_none()) {
        Some(open) => Err(cursor.unexpected(&format!("the winner of {}", game.number(open)))),
        None => Ok(Solution::new(claims.into_iter().flatten())),
    }
}

fn highest(game: &Game) -> u32 {
    game.number(StateId::at(game.vertex_count() - 1))
}

/// Writes `game`, with the labels that `label` gives. A label cannot hold `"`, which becomes `'`.
pub fn write_game(
    game: &Game,
    mut label: impl FnMut(StateId) -> Option<String>,
    out: impl Write,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    writeln!(out, "parity {};", highest(game))?;
    if game.start().index() != 0 {
        writeln!(out, "start {};", game.number(game.start()))?;
    }
    for vertex in game.vertices() {
        let (priority, owner) = (game.priority(vertex), game.owner(vertex) as u8);
        write!(out, "{} {priority} {owner}", game.number(vertex))?;
        for (at, &successor) in game.successors(vertex).iter().enumerate() {
            write!(out, "{}{}", if at == 0 { ' ' } else { ',' }, game.number(successor))?;
        }
        match label(vertex) {
            Some(label) => writeln!(out, " \"{}\";", label.replace('"', "'"))?,
            None => writeln!(out, ";")?,
        }
    }
    out.flush()
}

/// Writes each vertex with its winner and, where the winner moves, the move.
pub fn write_solution(game: &Game, solution: &Solution, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    writeln!(out, "paritysol {};", highest(game))?;
    for vertex in game.vertices() {
        write!(out, "{} {}", game.number(vertex), solution.winner(vertex) as u8)?;
        match solution.strategy(vertex) {
            Some(next) => writeln!(out, " {};", game.number(next))?,
            None => writeln!(out, ";")?,
        }
    }
    out.flush()
}
