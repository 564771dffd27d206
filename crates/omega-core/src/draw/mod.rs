//! Pictures of graphs, as DOT and, with the feature `svg`, as SVG.
//!
//! ```
//! use omega_core::draw::{Drawing, Shape};
//!
//! let mut drawing = Drawing::default();
//! let (idle, busy) = (drawing.node("idle", Shape::Round)?, drawing.node("busy", Shape::Double)?);
//! drawing.initial.push(idle);
//! drawing.arrow(idle, busy, "request").highlighted = true;
//! let mut dot = Vec::new();
//! drawing.write_dot(&mut dot)?;
//! assert!(dot.starts_with(b"digraph"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod excerpt;
#[cfg(feature = "svg")]
mod layout;
#[cfg(feature = "svg")]
mod svg;

use std::sync::Arc;

use crate::{Id, Stop, define_id};

#[cfg(feature = "svg")]
pub use layout::{MAX_SVG_ARROWS, MAX_SVG_NODES, TooLarge};

/// The colour of evidence.
const HIGHLIGHT: &str = "#d1430b";
/// What fills a node, and a highlighted one.
const FILLS: [&str; 2] = ["#eef3fb", "#ffe8d9"];

define_id!(
    /// A node's position in its [`Drawing`].
    pub NodeId, "nodes"
);

/// A graph to draw. All its texts are plain, and may have several lines.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// What stands above the graph.
    pub title: String,
    /// The nodes, by [`NodeId`].
    pub nodes: Vec<Node>,
    /// The nodes that get an arrow from nowhere.
    pub initial: Vec<NodeId>,
    /// The edges.
    pub arrows: Vec<Arrow>,
}

/// A node of a [`Drawing`].
#[derive(Clone, Debug)]
pub struct Node {
    /// What stands in it.
    pub label: String,
    /// Its outline.
    pub shape: Shape,
    /// Whether it is part of the evidence.
    pub highlighted: bool,
}

/// The outline of a [`Node`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A circle, or a rounded box around a long label: a state.
    Round,
    /// The same with two lines: an accepting state.
    Double,
    /// A box: a valuation, or a vertex of the player Odd.
    Box,
    /// A diamond: a vertex of the player Even.
    Diamond,
    /// A dot with no label, where an edge forks. Arrows into it have no head.
    Point,
}

/// An edge of a [`Drawing`].
#[derive(Clone, Debug)]
pub struct Arrow {
    /// Where it starts.
    pub source: NodeId,
    /// Where it ends.
    pub target: NodeId,
    /// What stands beside it. Many arrows can share one text.
    pub label: Arc<str>,
    /// Whether it is part of the evidence.
    pub highlighted: bool,
}

impl Drawing {
    /// Adds a node.
    pub fn node(&mut self, label: impl Into<String>, shape: Shape) -> Result<NodeId, Stop> {
        let id = NodeId::new(self.nodes.len())?;
        self.nodes.push(Node { label: label.into(), shape, highlighted: false });
        Ok(id)
    }

    /// Adds an arrow between two of the nodes.
    pub fn arrow(
        &mut self,
        source: NodeId,
        target: NodeId,
        label: impl Into<Arc<str>>,
    ) -> &mut Arrow {
        self.arrows.push_mut(Arrow { source, target, label: label.into(), highlighted: false })
    }

    fn has_head(&self, target: NodeId) -> bool {
        self.nodes[target.index()].shape != Shape::Point
    }
}

/// The lines of `text`, with the characters spelled out that XML forbids or that cannot be seen.
fn visible_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| {
        let mut visible = String::with_capacity(line.len());
        for character in line.chars() {
            if character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}') {
                visible.extend(character.escape_default());
            } else {
                visible.push(character);
            }
        }
        visible
    })
}
