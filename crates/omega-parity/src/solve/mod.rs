//! Solves a game: at one go if that is quick, and otherwise by its components, from the bottom up.
//!
//! Attractors settle most components. What is left of one becomes an [`Arena`] for the solvers.
//! Each solver has games that take it exponential time, so by default they [`race`].

mod arena;
mod promotion;
mod race;
mod tangles;
mod zielonka;

use std::sync::atomic::AtomicBool;

use omega_core::graph::Sccs;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use crate::solution::no_move;
use crate::{Game, GameBuilder, Player, Solution};
use arena::{Arena, Board, descending};
use omega_core::parallel::both;
use race::Solver;
use zielonka::Zielonka;

/// An algorithm for the components that attractors do not settle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Zielonka's where that is quick; otherwise all three in a race.
    #[default]
    Auto,
    /// Zielonka's recursive algorithm.
    Zielonka,
    /// Recursive tangle learning.
    Tangles,
    /// Priority promotion.
    Promotion,
}

/// A solver may need two zones for each vertex.
const MAX_VERTICES: usize = (1 << 31) - 2;
/// A game with so many edges repays a second thread.
const LARGE: usize = 1 << 16;
/// The steps for each vertex and edge that the whole game gets before it is split up, which
/// costs about as much.
const FIRST_TRY: usize = 16;

/// The winner of every vertex, with winning strategies for both players.
pub fn solve(game: &Game, method: Method, budget: &Budget) -> Result<Solution, Stop> {
    let count = game.vertex_count();
    if count > MAX_VERTICES {
        return Err(Stop::Capacity { of: "vertices", limit: MAX_VERTICES as u64 });
    }
    budget.reserve(48 * count + 4 * game.edge_count())?;
    let is_large = game.edge_count() >= LARGE && budget.threads() > 1;
    let (predecessors, mut open) =
        both(is_large, || game.predecessors(), || descending(game, game.vertices()));
    let exits: Result<_, _> = game
        .vertices()
        .map(|v| i32::try_from(game.successors(v).len()).map(i32::unsigned_abs))
        .collect();
    let mut known = Known {
        game,
        predecessors: &predecessors,
        solution: Solution { winners: vec![Player::Even; count], moves: vec![no_move(); count] },
        exits: exits
            .map_err(|_| Stop::Capacity { of: "edges of a vertex", limit: i32::MAX as u64 })?,
        fresh: Vec::new(),
    };
    for vertex in game.vertices() {
        let (favoured, successors) = (Player::of(game.priority(vertex)), game.successors(vertex));
        if successors == [vertex] || game.owner(vertex) == favoured && successors.contains(&vertex)
        {
            known.settle(vertex, favoured, vertex);
        }
    }
    known.attract(budget)?;
    known.fresh.shrink_to_fit();
    open.retain(|&vertex| known.is_open(vertex));
    if open.is_empty() {
        return Ok(known.solution);
    } else if method == Method::Auto {
        let mut whole =
            Zielonka::new(Arena { game, predecessors: &predecessors, descending: &open });
        if whole.run(
            (FIRST_TRY * (count + game.edge_count())) as u64,
            &AtomicBool::new(false),
            budget,
        )? {
            let board = whole.board();
            for vertex in game.vertices().filter(|vertex| known.exits[vertex.index()] > 0) {
                let at = vertex.index();
                known.solution.award(game, vertex, board.winners[at], board.moves[at]);
            }
            return Ok(known.solution);
        }
    }
    drop(open);
    by_components(&mut known, method, budget).map(|()| known.solution)
}

fn by_components(known: &mut Known, method: Method, budget: &Budget) -> Result<(), Stop> {
    let game = known.game;
    let open = |vertex| if known.is_open(vertex) { game.successors(vertex) } else { &[] };
    let sccs = Sccs::new(game.vertex_count(), |vertex| open(vertex).iter().copied(), budget)?;
    let mut place = Vec::new();
    for component in sccs.ids() {
        let members = sccs.members(component).iter().copied();
        let members = descending(game, members.filter(|&vertex| known.is_open(vertex)));
        if members.is_empty() {
            continue;
        }
        budget.reserve(128 * members.len())?;
        if members.len() > race::SMALL.max(game.vertex_count() / 2) {
            known.fresh.shrink_to_fit();
            let arena = Arena { game, predecessors: known.predecessors, descending: &members };
            let mut solver = race::solved(arena, method, budget)?;
            let Board { winners, moves, .. } = solver.board();
            members.iter().for_each(|&v| known.settle(v, winners[v.index()], moves[v.index()]));
        } else {
            // A copy is compact, and has its vertices in the order in which the solvers take them.
            place.resize(game.vertex_count(), StateId::default());
            members.iter().enumerate().for_each(|(at, v)| place[v.index()] = StateId::at(at));
            let mut part = GameBuilder::default();
            for &vertex in &members {
                let inside = game.successors(vertex).iter().filter(|&&next| known.is_open(next));
                let inside = inside.map(|next| place[next.index()]);
                part.vertex(game.priority(vertex), game.owner(vertex), inside)?;
            }
            let game = &part.finish(StateId::at(0)).expect("lower components are solved");
            let (predecessors, descending) =
                (&game.predecessors(), &Vec::from_iter(game.vertices()));
            let mut solver =
                race::solved(Arena { game, predecessors, descending }, method, budget)?;
            let Board { winners, moves, .. } = solver.board();
            for (at, &vertex) in members.iter().enumerate() {
                known.settle(vertex, winners[at], members[moves[at].index()]);
            }
        }
        known.attract(budget)?;
    }
    Ok(())
}

/// The part of the solution that is known, closed under both players' attractors.
struct Known<'a> {
    game: &'a Game,
    predecessors: &'a Rows<StateId>,
    solution: Solution,
    /// For an open vertex, its edges that are not known to lose. Zero once it is settled.
    exits: Vec<u32>,
    fresh: Vec<StateId>,
}

impl Known<'_> {
    fn is_open(&self, vertex: StateId) -> bool {
        self.exits[vertex.index()] > 0
    }

    fn settle(&mut self, vertex: StateId, winner: Player, next: StateId) {
        self.exits[vertex.index()] = 0;
        self.solution.award(self.game, vertex, winner, next);
        self.fresh.push(vertex);
    }

    fn attract(&mut self, budget: &Budget) -> Result<(), Stop> {
        while let Some(target) = self.fresh.pop() {
            let (winner, sources) =
                (self.solution.winner(target), &self.predecessors[target.index()]);
            budget.spend(sources.len() + 1)?;
            for &vertex in sources {
                match self.exits[vertex.index()] {
                    0 => {}
                    2.. if self.game.owner(vertex) != winner => self.exits[vertex.index()] -= 1,
                    _ => self.settle(vertex, winner, target),
                }
            }
        }
        Ok(())
    }
}
