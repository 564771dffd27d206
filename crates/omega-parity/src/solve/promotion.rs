//! Priority promotion.
//!
//! Source: Benerecetti, Dell'Erba and Mogavero, "Solving parity games via priority promotion", 2016.
//! The game is cut into regions from the top priority down. A region that the opponent can only
//! leave upwards joins the lowest region that it leads to, and those in between are dissolved.

use std::ops::Range;

use omega_core::{Budget, StateId, Stop};

use super::arena::{Arena, Board, FREE, GONE, Pull, Zone};
use super::race::Solver;

pub(super) struct Promotion<'a> {
    board: Board<'a>,
    /// The vertices of all regions, highest region first.
    members: Vec<StateId>,
    regions: Vec<Region>,
}

struct Region {
    pull: Pull,
    /// Its heads in `members`. It reaches from the first of them to the next region.
    heads: Range<usize>,
    /// Where the search for lower heads goes on.
    next: usize,
}

/// The zone of the highest region. Lower regions count up from it.
const FIRST: Zone = FREE + 1;

impl<'a> Promotion<'a> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self { board: Board::new(arena), members: Vec::new(), regions: Vec::new() }
    }

    /// The zone of the lowest region that the opponent can reach from the last one, or `GONE`.
    fn best_escape(&mut self, pull: Pull, start: usize) -> Zone {
        let (arena, mut best) = (self.board.arena, GONE);
        for &vertex in &self.members[start..] {
            if arena.game.owner(vertex) != pull.player {
                let zones = arena.game.successors(vertex).iter().map(|&next| self.board.zone(next));
                best = zones.filter(|&zone| zone != pull.to).fold(best, Ord::max);
            }
        }
        self.board.work += self.members.len() - start;
        best
    }
}

impl<'a> Solver<'a> for Promotion<'a> {
    fn step(&mut self, _: &Budget) -> Result<bool, Stop> {
        if let Some(Region { pull, heads, .. }) = self.regions.last()
            && self.members[heads.clone()].iter().all(|&head| self.board.holds(*pull, head))
        {
            let (player, start) = (pull.player, heads.start);
            let to = self.best_escape(*pull, start);
            let kept = if to == GONE { 0 } else { (to - FIRST) as usize + 1 };
            let end = self.regions[kept].heads.start;
            self.regions.truncate(kept);
            self.board.assign(&self.members[end..start], FREE);
            self.members.drain(end..start);
            self.board.assign(&self.members[end..], to);
            self.board.attract(Pull { player, from: FREE, to }, &mut self.members, end);
            if to == GONE {
                self.board.award(&self.members, player);
                self.members.clear();
            }
            return Ok(false);
        }
        let (start, zones) = (self.members.len(), (FREE, FIRST + self.regions.len() as Zone));
        let mut next = self.regions.last().map_or(0, |region| region.next);
        let descending = self.board.arena.descending;
        let Some(pull) = self.board.take_heads(descending, &mut next, zones, &mut self.members)
        else {
            // The lowest region is always closed, so there is no region and no vertex left.
            return Ok(true);
        };
        self.regions.push(Region { pull, heads: start..self.members.len(), next });
        self.board.attract(pull, &mut self.members, start);
        Ok(false)
    }

    fn board(&mut self) -> &mut Board<'a> {
        &mut self.board
    }
}
