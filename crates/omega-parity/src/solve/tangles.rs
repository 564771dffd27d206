//! Recursive tangle learning.
//!
//! Source: van Dijk, "Attracting tangles to solve parity games", CAV 2018. A tangle is a strongly
//! connected subgame in which one player wins every cycle, so the other must leave it. Each round
//! cuts the game into regions with attractors that draw in whole tangles, and learns new ones from
//! the closed regions. An open region is searched again without what leaks out of it.

use std::cmp::Reverse;

use omega_core::graph::Sccs;
use omega_core::{Budget, Id, Rows, SliceInterner, StateId, Stop, define_id};

use super::arena::{Arena, Board, FREE, GONE, Pull, Watch, Zone};
use super::race::Solver;
use crate::Player;

define_id!(TangleId, "tangles");

#[derive(Default)]
struct Tangles {
    members: SliceInterner<TangleId, StateId>,
    /// The winner's move at each member.
    moves: Rows<StateId>,
    exits: Rows<StateId>,
    /// With each, the member that last kept it from being attracted.
    watches: Vec<(Watch, StateId)>,
    /// For each vertex and player: 0, or where `lists` has their tangles that lead to the vertex.
    leading_to: Vec<[u32; 2]>,
    lists: Vec<Vec<TangleId>>,
}

/// A zone that is being cut into regions.
struct Subgame {
    zone: Zone,
    descending: Vec<StateId>,
    next: usize,
}

pub(super) struct TangleLearning<'a> {
    board: Board<'a>,
    tangles: Tangles,
    /// The first subgame borrows these for a round.
    unsolved: Vec<StateId>,
    subgames: Vec<Subgame>,
    last_zone: Zone,
    /// For each player, the tangles of this round that have no exit, with their moves.
    dominions: [Vec<(StateId, StateId)>; 2],
    region: Vec<StateId>,
    leaks: Vec<StateId>,
    place: Vec<StateId>,
}

impl<'a> TangleLearning<'a> {
    pub fn new(arena: Arena<'a>) -> Self {
        let count = arena.game.vertex_count();
        let (leading_to, lists) = (vec![[0; 2]; count], vec![Vec::new()]);
        Self {
            board: Board::new(arena),
            tangles: Tangles { leading_to, lists, ..Tangles::default() },
            unsolved: arena.descending.to_vec(),
            subgames: Vec::new(),
            last_zone: FREE,
            dominions: Default::default(),
            region: Vec::new(),
            leaks: Vec::new(),
            place: vec![StateId::default(); count],
        }
    }

    fn new_zone(&mut self) -> Zone {
        self.last_zone += 1;
        self.last_zone
    }

    /// Takes out the dominions with their attractors, and frees all other vertices.
    fn begin_round(&mut self) {
        self.board.assign(&self.unsolved, FREE);
        self.last_zone = FREE;
        for player in [Player::Even, Player::Odd] {
            self.region.clear();
            for (vertex, next) in self.dominions[player as usize].drain(..) {
                self.board.moves[vertex.index()] = next;
                self.region.push(vertex);
            }
            let to = self.new_zone();
            self.board.assign(&self.region, to);
            self.tangles.attract(
                &mut self.board,
                Pull { player, from: FREE, to },
                &mut self.region,
            );
            self.board.award(&self.region, player);
            self.board.assign(&self.region, GONE);
        }
        self.unsolved.retain(|&vertex| self.board.zone(vertex) == FREE);
        let descending = std::mem::take(&mut self.unsolved);
        self.subgames.push(Subgame { zone: FREE, descending, next: 0 });
    }

    /// Learns the bottom components of the closed `region`, under the player's strategy.
    fn learn(&mut self, pull: Pull, budget: &Budget) -> Result<(), Stop> {
        let Self { board, region, place, tangles, .. } = self;
        let arena = board.arena;
        let plays = |vertex: StateId| match arena.game.owner(vertex) == pull.player {
            true => std::slice::from_ref(&board.moves[vertex.index()]),
            false => arena.game.successors(vertex),
        };
        region.iter().enumerate().for_each(|(at, vertex)| place[vertex.index()] = StateId::at(at));
        let inside = |at: StateId| {
            let plays = plays(region[at.index()]).iter();
            plays.filter(|&&next| board.zone(next) == pull.to).map(|next| place[next.index()])
        };
        let sccs = Sccs::new(region.len(), inside, budget)?;
        let (mut members, mut exits) = (Vec::new(), Vec::<StateId>::new());
        for component in sccs.ids() {
            let places = sccs.members(component);
            if places.iter().any(|&at| inside(at).any(|next| sccs.of(next) != component)) {
                continue;
            }
            members.clear();
            members.extend(places.iter().map(|at| region[at.index()]));
            members.sort_unstable();
            exits.clear();
            let is_exit = |next: &&StateId| ![pull.to, GONE].contains(&board.zone(**next));
            exits.extend(members.iter().flat_map(|&vertex| plays(vertex)).filter(is_exit));
            let moves = members.iter().map(|vertex| board.moves[vertex.index()]);
            if exits.is_empty() {
                self.dominions[pull.player as usize].extend(members.iter().copied().zip(moves));
            } else if tangles.members.intern(&members)?.index() == tangles.watches.len() {
                let tangle = TangleId::at(tangles.watches.len());
                exits.sort_unstable();
                exits.dedup();
                for exit in &exits {
                    let list = &mut tangles.leading_to[exit.index()][pull.player as usize];
                    if *list == 0 {
                        *list = TangleId::new(tangles.lists.len())?.raw();
                        tangles.lists.push(Vec::new());
                    }
                    tangles.lists[*list as usize].push(tangle);
                }
                tangles.exits.push_row(exits.iter().copied());
                tangles.moves.push_row(moves);
                tangles.watches.push((Watch::new(&exits), members[0]));
            }
        }
        board.work += 8 * region.len();
        Ok(())
    }
}

impl Tangles {
    /// Extends `region` by the vertices and the tangles that it attracts.
    fn attract(&mut self, board: &mut Board, pull: Pull, region: &mut Vec<StateId>) {
        let mut next = 0;
        while let Some(&target) = region.get(next) {
            next += 1;
            board.pull(pull, target, region);
            let list = self.leading_to[target.index()][pull.player as usize];
            if list == 0 {
                continue;
            }
            // A tangle is forgotten once a member is solved.
            self.lists[list as usize].retain(|&tangle| {
                let (at, (watch, blocker)) = (tangle.index(), &mut self.watches[tangle.index()]);
                let blocks =
                    |member: &StateId| ![pull.from, pull.to].contains(&board.zones[member.index()]);
                board.work += 2;
                if blocks(blocker) {
                    return board.zone(*blocker) != GONE;
                } else if watch.escapes(|| &self.exits[at], &board.zones, pull.from) {
                    return true;
                }
                let members = &self.members[tangle];
                if let Some(&member) = members.iter().find(|member| blocks(member)) {
                    *blocker = member;
                    return true;
                }
                board.work += members.len();
                for (&member, &next) in members.iter().zip(&self.moves[at]) {
                    if board.zone(member) == pull.from {
                        board.zones[member.index()] = pull.to;
                        board.moves[member.index()] = next;
                        region.push(member);
                    }
                }
                true
            });
        }
    }
}

impl<'a> Solver<'a> for TangleLearning<'a> {
    fn step(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let to = self.new_zone();
        let Some(Subgame { zone, descending, next }) = self.subgames.last_mut() else {
            self.begin_round();
            return Ok(self.subgames[0].descending.is_empty());
        };
        self.region.clear();
        let Some(pull) = self.board.take_heads(descending, next, (*zone, to), &mut self.region)
        else {
            if let Some(first) = self.subgames.pop().filter(|_| self.subgames.is_empty()) {
                self.unsolved = first.descending;
            }
            return Ok(false);
        };
        let heads = self.region.len();
        self.tangles.attract(&mut self.board, pull, &mut self.region);
        self.leaks.clear();
        self.leaks.extend(self.region[..heads].iter().filter(|&&v| !self.board.holds(pull, v)));
        if self.leaks.is_empty() {
            self.learn(pull, budget)?;
        } else if self.leaks.len() < self.region.len() {
            let leak = Pull { player: pull.player.opponent(), from: to, to: self.new_zone() };
            self.board.assign(&self.leaks, leak.to);
            self.tangles.attract(&mut self.board, leak, &mut self.leaks);
            if self.leaks.len() < self.region.len() {
                let rest = self.region.iter().copied().filter(|&v| self.board.zone(v) == to);
                let mut descending = Vec::from_iter(rest);
                descending.sort_unstable_by_key(|v| Reverse(self.board.arena.game.priority(*v)));
                self.board.work += 2 * descending.len();
                self.subgames.push(Subgame { zone: to, descending, next: 0 });
            }
        }
        Ok(false)
    }

    fn board(&mut self) -> &mut Board<'a> {
        &mut self.board
    }
}
