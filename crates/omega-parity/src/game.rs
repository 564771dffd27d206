//! Games, and how they are built and drawn.

use omega_core::draw::{Drawing, NodeId, Shape};
use omega_core::{Id, Rows, StateId, Stop};

use crate::Solution;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    /// Player 0, who wants an even priority.
    Even,
    /// Player 1, who wants an odd one.
    Odd,
}

impl Player {
    /// The player whom `priority` favours.
    #[inline]
    pub fn of(priority: u32) -> Self {
        if priority.is_multiple_of(2) { Self::Even } else { Self::Odd }
    }

    /// The other player.
    #[inline]
    #[must_use]
    pub fn opponent(self) -> Self {
        if self == Self::Even { Self::Odd } else { Self::Even }
    }
}

/// A parity game. Every vertex has a successor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    parts: GameBuilder,
    start: StateId,
    /// The numbers that a file gave the vertices, ascending. Empty if they are `0..count`.
    pub(crate) numbers: Vec<u32>,
}

/// Collects the vertices of a [`Game`], which get the ids 0, 1, 2, …
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameBuilder {
    pub(crate) priorities: Vec<u32>,
    pub(crate) owners: Vec<Player>,
    pub(crate) edges: Rows<StateId>,
}

/// An edge, or the start, names a vertex that was never added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no vertex {0}")]
pub struct NoSuchVertex(pub StateId);

impl GameBuilder {
    /// Adds a vertex. A player who cannot move loses, so a dead end becomes a losing loop.
    #[inline]
    pub fn vertex(
        &mut self,
        mut priority: u32,
        owner: Player,
        successors: impl IntoIterator<Item = StateId>,
    ) -> Result<StateId, Stop> {
        let (id, before) = (StateId::new(self.owners.len())?, self.edges.items().len());
        successors.into_iter().for_each(|successor| self.edges.push(successor));
        if self.edges.items().len() == before {
            self.edges.push(id);
            priority = owner.opponent() as u32;
        }
        self.edges.close_row();
        self.priorities.push(priority);
        self.owners.push(owner);
        Ok(id)
    }

    /// The game, whose question is who wins `start`.
    pub fn finish(self, start: StateId) -> Result<Game, NoSuchVertex> {
        let highest = self.edges.items().iter().copied().fold(start, Ord::max);
        if highest.index() >= self.owners.len() {
            return Err(NoSuchVertex(highest));
        }
        Ok(Game { parts: self, start, numbers: Vec::new() })
    }
}

impl Game {
    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.parts.owners.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.parts.edges.items().len()
    }

    /// All vertices.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        StateId::range(self.vertex_count())
    }

    /// The vertex where plays begin.
    pub fn start(&self) -> StateId {
        self.start
    }

    /// The priority of `vertex`.
    #[inline]
    pub fn priority(&self, vertex: StateId) -> u32 {
        self.parts.priorities[vertex.index()]
    }

    /// Who moves at `vertex`.
    #[inline]
    pub fn owner(&self, vertex: StateId) -> Player {
        self.parts.owners[vertex.index()]
    }

    /// Where the owner of `vertex` can move.
    #[inline]
    pub fn successors(&self, vertex: StateId) -> &[StateId] {
        &self.parts.edges[vertex.index()]
    }

    /// For each vertex, those that can move to it.
    pub(crate) fn predecessors(&self) -> Rows<StateId> {
        let rows = self.parts.edges.iter().zip(self.vertices());
        let reversed = rows.flat_map(|(row, from)| row.iter().map(move |to| (to.index(), from)));
        Rows::grouped(self.vertex_count(), reversed)
    }

    /// The number of `vertex` in files. It differs from the id only if a file left gaps.
    pub fn number(&self, vertex: StateId) -> u32 {
        self.numbers.get(vertex.index()).copied().unwrap_or(vertex.raw())
    }

    /// The vertex with this [`number`](Self::number).
    pub fn numbered(&self, number: u32) -> Option<StateId> {
        if self.numbers.is_empty() {
            return ((number as usize) < self.vertex_count()).then(|| StateId::from_raw(number));
        }
        self.numbers.binary_search(&number).ok().map(StateId::at)
    }

    /// A picture that highlights the region and the strategy of the player who wins the start.
    pub fn draw(&self, solution: &Solution) -> Result<Drawing, Stop> {
        let mut drawing = Drawing::default();
        let node = |vertex: StateId| NodeId::from_raw(vertex.raw());
        for vertex in self.vertices() {
            let shape = [Shape::Diamond, Shape::Box][self.owner(vertex) as usize];
            drawing.node(format!("{}: {}", self.number(vertex), self.priority(vertex)), shape)?;
            let is_won = solution.winner(vertex) == solution.winner(self.start);
            drawing.nodes[vertex.index()].highlighted = is_won;
            for &successor in self.successors(vertex) {
                drawing.arrow(node(vertex), node(successor), "").highlighted =
                    is_won && solution.strategy(vertex) == Some(successor);
            }
        }
        drawing.initial.push(node(self.start));
        Ok(drawing)
    }
}
