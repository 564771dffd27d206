//! A subgame in the form that the solvers want, and the attractor that they share.

use omega_core::batch::{BATCH, prefetch};
use omega_core::{Id, Rows, StateId};

use crate::solution::no_move;
use crate::{Game, Player};

/// Some vertices of a game, among which each has a successor.
#[derive(Clone, Copy)]
pub(super) struct Arena<'a> {
    pub game: &'a Game,
    pub predecessors: &'a Rows<StateId>,
    /// The vertices, highest priority first.
    pub descending: &'a [StateId],
}

impl Arena<'_> {
    #[inline]
    pub fn favoured(&self, vertex: StateId) -> Player {
        Player::of(self.game.priority(vertex))
    }

    /// Whether the parity changes so seldom that Zielonka's algorithm has no bad case to speak of.
    pub fn has_few_priorities(&self) -> bool {
        let mut blocks = self.descending.chunk_by(|&a, &b| self.favoured(a) == self.favoured(b));
        blocks.nth(3).is_none()
    }
}

/// `vertices` of `game`, highest priority first.
pub(super) fn descending(game: &Game, vertices: impl Iterator<Item = StateId>) -> Vec<StateId> {
    let key = |vertex: StateId| u64::from(!game.priority(vertex)) << 32 | u64::from(vertex.raw());
    let mut keys = Vec::from_iter(vertices.map(key));
    keys.sort_unstable();
    keys.iter().map(|&key| StateId::from_raw(key as u32)).collect()
}

/// Names a set of vertices. Each vertex lies in one zone.
pub(super) type Zone = u32;
/// The zone of the vertices that are solved, or otherwise out of play.
pub(super) const GONE: Zone = 0;
/// The zone in which all vertices begin.
pub(super) const FREE: Zone = 1;

/// `player` draws vertices of the zone `from` into the zone `to`. Other zones do not count.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    pub player: Player,
    pub from: Zone,
    pub to: Zone,
}

/// Past so many vertices, following edges backwards misses the cache. A frontier that holds one in
/// `WIDE` of them is then quicker to extend by a sweep.
const CACHED: usize = 1 << 14;
const WIDE: usize = 16;

/// One solver's marks on an arena.
pub(super) struct Board<'a> {
    pub arena: Arena<'a>,
    pub zones: Vec<Zone>,
    pub moves: Vec<StateId>,
    pub winners: Vec<Player>,
    watches: Vec<Watch>,
    /// Steps that the budget has not heard of.
    pub work: usize,
}

/// How a vertex or a tangle last escaped an attractor. Unlike a counter, it needs no reset.
///
/// Among a few targets it is the target itself, which spares a look at the edges. Among many it is
/// `MANY` plus the position, from which the search goes on.
#[derive(Clone, Copy)]
pub(super) struct Watch(u32);

impl Watch {
    const FEW: usize = 8;
    /// Above every vertex, and every position among the edges of one.
    const MANY: u32 = 1 << 31;

    pub fn new(targets: &[StateId]) -> Self {
        Self(if targets.len() <= Self::FEW { targets[0].raw() } else { Self::MANY })
    }

    /// Whether one of `targets` is in `zone`. The search goes round, and stays where it succeeds.
    #[inline]
    pub fn escapes<'t>(
        &mut self,
        targets: impl FnOnce() -> &'t [StateId],
        zones: &[Zone],
        zone: Zone,
    ) -> bool {
        let is_inside = |target: &StateId| zones[target.index()] == zone;
        let found = match zones.get(self.0 as usize) {
            Some(&watched) if watched == zone => return true,
            Some(_) => targets().iter().copied().find(is_inside).map(Id::raw),
            None => {
                let (targets, at) = (targets(), (self.0 - Self::MANY) as usize);
                let ahead = targets[at..].iter().position(is_inside).map(|later| at + later);
                let found = ahead.or_else(|| targets[..at].iter().position(is_inside));
                found.map(|at| Self::MANY + at as u32)
            }
        };
        found.inspect(|&found| self.0 = found).is_some()
    }
}

impl<'a> Board<'a> {
    pub fn new(arena: Arena<'a>) -> Self {
        let count = arena.game.vertex_count();
        let is_whole = arena.descending.len() == count;
        let mut zones = vec![if is_whole { FREE } else { GONE }; count];
        if !is_whole {
            arena.descending.iter().for_each(|vertex| zones[vertex.index()] = FREE);
        }
        Self {
            arena,
            zones,
            moves: vec![StateId::default(); count],
            winners: vec![Player::Even; count],
            watches: arena.game.vertices().map(|v| Watch::new(arena.game.successors(v))).collect(),
            work: 0,
        }
    }

    #[inline]
    pub fn zone(&self, vertex: StateId) -> Zone {
        self.zones[vertex.index()]
    }

    pub fn assign(&mut self, vertices: &[StateId], zone: Zone) {
        vertices.iter().for_each(|vertex| self.zones[vertex.index()] = zone);
        self.work += vertices.len() / 4;
    }

    /// Moves the vertices that `target` attracts directly, and adds them to `region`.
    #[inline]
    pub fn pull(&mut self, pull: Pull, target: StateId, region: &mut Vec<StateId>) {
        let (game, predecessors) = (self.arena.game, &self.arena.predecessors[target.index()]);
        let (zones, watches) = (&mut self.zones[..], &mut self.watches[..]);
        self.work += predecessors.len() + 1;
        for &vertex in predecessors {
            let at = vertex.index();
            if zones[at] == pull.from
                && (game.owner(vertex) == pull.player
                    || !watches[at].escapes(|| game.successors(vertex), zones, pull.from))
            {
                zones[at] = pull.to;
                self.moves[at] = target;
                region.push(vertex);
            }
        }
    }

    /// Extends `region` by the attractor of its vertices from the position `next` on.
    pub fn attract(&mut self, pull: Pull, region: &mut Vec<StateId>, mut next: usize) {
        let is_large = self.zones.len() > CACHED && pull.to != GONE;
        while let Some(&target) = region.get(next) {
            if is_large && region.len() - next > self.zones.len() / WIDE {
                next = region.len();
                self.sweep(pull, region);
            } else {
                if is_large && next.is_multiple_of(BATCH) {
                    self.fetch(&region[next..region.len().min(next + BATCH)]);
                }
                self.pull(pull, target, region);
                next += 1;
            }
        }
    }

    /// Starts to bring into the cache what pulls from `targets` will look at.
    fn fetch(&self, targets: &[StateId]) {
        let rows = self.arena.predecessors.gather(targets.iter().map(|target| target.index()));
        for vertex in rows.flat_map(|row| row.iter().take(Watch::FEW)) {
            prefetch(&self.zones, vertex.index());
            prefetch(&self.watches, vertex.index());
        }
    }

    /// Moves all vertices that `pull.to` attracts directly, by a pass over the game in its order.
    ///
    /// Source: Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search", 2012.
    fn sweep(&mut self, pull: Pull, region: &mut Vec<StateId>) {
        let (game, zones) = (self.arena.game, &mut self.zones[..]);
        self.work += zones.len();
        for vertex in game.vertices() {
            if zones[vertex.index()] != pull.from {
                continue;
            }
            let (mut inside, mut escapes) = (no_move(), false);
            for &next in game.successors(vertex) {
                inside = if zones[next.index()] == pull.to { next } else { inside };
                escapes |= zones[next.index()] == pull.from;
            }
            if (inside != no_move()) & ((game.owner(vertex) == pull.player) | !escapes) {
                zones[vertex.index()] = pull.to;
                self.moves[vertex.index()] = inside;
                region.push(vertex);
            }
        }
    }

    /// Moves `next` on to a position of `vertices` that lies in `zone`, or to their end.
    #[inline]
    pub fn skip_to(&mut self, zone: Zone, vertices: &[StateId], next: &mut usize) {
        let count = vertices[*next..].iter().take_while(|&&v| self.zone(v) != zone).count();
        *next += count;
        self.work += count / 4;
    }

    /// Starts a region with the vertices of `from` that no priority of the other parity exceeds.
    ///
    /// `descending[*next..]` holds all of `from`, and `next` moves past the heads.
    pub fn take_heads(
        &mut self,
        descending: &[StateId],
        next: &mut usize,
        (from, to): (Zone, Zone),
        region: &mut Vec<StateId>,
    ) -> Option<Pull> {
        self.skip_to(from, descending, next);
        let player = self.arena.favoured(*descending.get(*next)?);
        while let Some(&head) = descending.get(*next).filter(|&&v| self.arena.favoured(v) == player)
        {
            self.zones[head.index()] = to;
            region.push(head);
            self.work += 1;
            self.skip_to(from, descending, next);
        }
        Some(Pull { player, from, to })
    }

    /// Whether the player can keep a play from `head` out of `pull.from`. Notes the move that does.
    pub fn holds(&mut self, pull: Pull, head: StateId) -> bool {
        let successors = self.arena.game.successors(head);
        self.work += successors.len();
        if self.arena.game.owner(head) != pull.player {
            return successors.iter().all(|&next| self.zone(next) != pull.from);
        }
        let inside = successors.iter().find(|&&next| self.zone(next) == pull.to);
        inside.inspect(|&&next| self.moves[head.index()] = next).is_some()
    }

    pub fn award(&mut self, vertices: &[StateId], winner: Player) {
        vertices.iter().for_each(|vertex| self.winners[vertex.index()] = winner);
    }
}
