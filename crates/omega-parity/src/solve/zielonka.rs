//! Zielonka's recursive algorithm, on an explicit stack.
//!
//! Source: Zielonka, "Infinite games on finitely coloured graphs", TCS 200, 1998. The second call is
//! left out where the opponent attracts nothing, and is a tail call otherwise.
//! Invariant: a vertex that is not free lies on the stack of its winner so far, in a block whose zone
//! tells its position there. So when a call returns, its subgame is the top of both stacks.

use omega_core::{Budget, Id, StateId, Stop};

use super::arena::{Arena, Board, FREE, Pull, Zone};
use super::race::Solver;
use crate::Player;

pub(super) struct Zielonka<'a> {
    board: Board<'a>,
    won: [Vec<StateId>; 2],
    /// The vertices that the calls began their attractors with.
    heads: Vec<StateId>,
    calls: Vec<Call>,
    /// Where in the arena the search for heads goes on.
    next: usize,
    leaks: Vec<StateId>,
}

/// An attractor that waits for the solution of the subgame below it, with where it begins.
struct Call {
    player: Player,
    won: [usize; 2],
    heads: usize,
    next: usize,
}

/// The two stacks share no zone.
fn zone(player: Player, position: usize) -> Zone {
    FREE + 1 + 2 * position as Zone + player as Zone
}

impl<'a> Zielonka<'a> {
    pub fn new(arena: Arena<'a>) -> Self {
        let (won, heads, calls, leaks) = Default::default();
        Self { board: Board::new(arena), won, heads, calls, next: 0, leaks }
    }

    /// Attracts to the highest free vertices, until one of the other parity is the highest.
    fn descend(&mut self) {
        let (descending, board) = (self.board.arena.descending, &mut self.board);
        let player = board.arena.favoured(descending[self.next]);
        let won = self.won.each_ref().map(Vec::len);
        let call = Call { player, won, heads: self.heads.len(), next: self.next };
        let (region, first) = (&mut self.won[player as usize], won[player as usize]);
        while descending.get(self.next).is_some_and(|&top| board.arena.favoured(top) == player) {
            let start = region.len();
            let pull =
                board.take_heads(descending, &mut self.next, (FREE, zone(player, first)), region);
            self.heads.extend_from_slice(&region[start..]);
            board.attract(pull.expect("a vertex is free"), region, start);
            if won[player.opponent() as usize] + region.len() == descending.len() {
                break;
            }
            board.skip_to(FREE, descending, &mut self.next);
        }
        board.award(&region[first..], player);
        self.calls.push(call);
    }

    /// Gives the opponent what they attract from the call's attractor, and frees what they do not win.
    fn ascend(&mut self, call: Call) {
        let (board, player, opponent) = (&mut self.board, call.player, call.player.opponent());
        self.leaks.clear();
        for head in self.heads.drain(call.heads..) {
            let (owner, successors) =
                (board.arena.game.owner(head), board.arena.game.successors(head));
            let is_good = |next: &&StateId| {
                board.zone(**next) >= zone(owner, call.won[owner as usize])
                    && board.winners[next.index()] == owner
            };
            let good = successors.iter().find(is_good);
            board.work += successors.len();
            if let Some(&next) = good {
                board.moves[head.index()] = next;
            }
            if good.is_some() != (owner == player) {
                self.leaks.push(head);
            }
        }
        if self.leaks.is_empty() {
            return;
        }
        let (own, first) = (&mut self.won[player as usize], call.won[player as usize]);
        board.assign(&own[first..], FREE);
        own.truncate(first);
        let region = &mut self.won[opponent as usize];
        let (start, to) = (region.len(), zone(opponent, region.len()));
        region.extend_from_slice(&self.leaks);
        board.assign(&self.leaks, to);
        board.attract(Pull { player: opponent, from: FREE, to }, region, start);
        board.award(&region[start..], opponent);
        self.next = call.next;
    }
}

impl<'a> Solver<'a> for Zielonka<'a> {
    fn step(&mut self, _: &Budget) -> Result<bool, Stop> {
        let descending = self.board.arena.descending;
        if self.won[0].len() + self.won[1].len() < descending.len() {
            self.board.skip_to(FREE, descending, &mut self.next);
            self.descend();
        } else if let Some(call) = self.calls.pop() {
            self.ascend(call);
        } else {
            return Ok(true);
        }
        Ok(false)
    }

    fn board(&mut self) -> &mut Board<'a> {
        &mut self.board
    }
}
