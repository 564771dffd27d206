//! Winning regions with their strategies, and a checker that shares nothing with the solvers.

use omega_core::graph::Sccs;
use omega_core::{Budget, Id, StateId, Stop};

use crate::{Game, Player};

/// The winner of each vertex, and a winning move wherever the winner is to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub(crate) winners: Vec<Player>,
    pub(crate) moves: Vec<StateId>,
}

/// Stands for no move. No vertex has this id.
pub(crate) fn no_move() -> StateId {
    StateId::from_raw(u32::MAX)
}

/// Why a solution proves nothing. Vertices are given by their [`Game::number`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// The solution belongs to a game of another size.
    #[error("the solution does not have as many vertices as the game")]
    Size,
    /// The winner owns this vertex, and has no move there or one along no edge.
    #[error("the strategy has no legal move at vertex {0}")]
    NoMove(u32),
    /// A play can leave the winner's region from this vertex.
    #[error("a play can leave the winner's region at vertex {0}")]
    Escape(u32),
    /// The loser can force a cycle on which this vertex has the highest priority, and wins it.
    #[error("the loser wins a cycle through vertex {0}")]
    Cycle(u32),
    /// The budget ran out, so nothing is known.
    #[error(transparent)]
    Stop(#[from] Stop),
}

impl Solution {
    /// A claim to [`check`](Self::check): for each vertex, its winner and the winner's move.
    pub fn new(claims: impl IntoIterator<Item = (Player, Option<StateId>)>) -> Self {
        let (winners, moves) =
            claims.into_iter().map(|(winner, next)| (winner, next.unwrap_or(no_move()))).unzip();
        Self { winners, moves }
    }

    #[inline]
    pub(crate) fn award(&mut self, game: &Game, vertex: StateId, winner: Player, next: StateId) {
        self.winners[vertex.index()] = winner;
        self.moves[vertex.index()] = if game.owner(vertex) == winner { next } else { no_move() };
    }

    /// Who wins from `vertex`.
    #[inline]
    pub fn winner(&self, vertex: StateId) -> Player {
        self.winners[vertex.index()]
    }

    /// The winner's move, if the winner owns `vertex`.
    #[inline]
    pub fn strategy(&self, vertex: StateId) -> Option<StateId> {
        Some(self.moves[vertex.index()]).filter(|&next| next != no_move())
    }

    /// How many vertices `player` wins.
    pub fn won_by(&self, player: Player) -> usize {
        self.winners.iter().filter(|&&winner| winner == player).count()
    }

    /// The moves from `vertex` that remain when its winner follows the strategy.
    pub fn plays<'a>(&'a self, game: &'a Game, vertex: StateId) -> &'a [StateId] {
        if game.owner(vertex) == self.winner(vertex) {
            &self.moves[vertex.index()..][..usize::from(self.strategy(vertex).is_some())]
        } else {
            game.successors(vertex)
        }
    }

    /// Checks that no play leaves a region, and that the loser wins no cycle in it.
    pub fn check(&self, game: &Game, budget: &Budget) -> Result<(), Flaw> {
        if self.winners.len() != game.vertex_count() {
            return Err(Flaw::Size);
        }
        for vertex in game.vertices() {
            let plays = self.plays(game, vertex);
            if !plays.first().is_some_and(|first| game.successors(vertex).contains(first)) {
                return Err(Flaw::NoMove(game.number(vertex)));
            }
            if plays.iter().any(|&next| self.winner(next) != self.winner(vertex)) {
                return Err(Flaw::Escape(game.number(vertex)));
            }
        }
        let mut place = vec![None; game.vertex_count()];
        let mut parts = vec![Vec::from_iter(game.vertices())];
        while let Some(part) = parts.pop() {
            part.iter().enumerate().for_each(|(at, v)| place[v.index()] = Some(StateId::at(at)));
            let inside = |at: StateId| {
                self.plays(game, part[at.index()]).iter().filter_map(|next| place[next.index()])
            };
            let sccs = Sccs::new(part.len(), inside, budget)?;
            for members in sccs.ids().map(|id| sccs.members(id)) {
                if members.len() == 1 && !inside(members[0]).any(|next| next == members[0]) {
                    continue;
                }
                let members = members.iter().map(|at| part[at.index()]);
                let bad = |&v: &StateId| Player::of(game.priority(v)) != self.winner(v);
                let Some(worst) = members.clone().filter(bad).max_by_key(|&v| game.priority(v))
                else {
                    continue;
                };
                // A cycle through a higher priority is the winner's.
                let low = |&v: &StateId| game.priority(v) <= game.priority(worst);
                if members.clone().all(|v| low(&v)) {
                    return Err(Flaw::Cycle(game.number(worst)));
                }
                parts.push(members.filter(low).collect());
            }
            part.iter().for_each(|v| place[v.index()] = None);
        }
        Ok(())
    }
}
