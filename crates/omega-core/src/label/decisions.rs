//! The unique table of decision nodes.
//!
//! Diagrams are built from the bottom up, so most nodes are the first parent of their newest child.
//! That child remembers the parent, and is still in the processor's cache when it is asked. Only
//! the other nodes are hashed, which in a large store costs a trip to memory each.

use std::num::NonZeroU32;

use super::{Label, Proposition};
use crate::{Id, Interner, Stop, define_id};

define_id!(Hashed, "labels");

/// A proposition, and what remains if it is false and if it is true.
pub(super) type Decision = (Proposition, Label, Label);

#[derive(Clone, Debug, Default)]
pub(super) struct Decisions {
    /// Each with the position of the first node that has it as its newest child.
    nodes: Vec<(Decision, Option<NonZeroU32>)>,
    /// The other nodes, and the position of each.
    others: Interner<Hashed, Decision>,
    positions: Vec<u32>,
}

impl Decisions {
    #[inline]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn get(&self, position: usize) -> Decision {
        self.nodes[position].0
    }

    /// The position of `decision`, which is new if the decision is.
    #[inline]
    pub fn intern(&mut self, decision @ (_, low, high): Decision) -> Result<usize, Stop> {
        let fresh = self.nodes.len();
        if let Some(child) = low.decision().max(high.decision()) {
            match self.nodes[child].1.map(|parent| parent.get() as usize) {
                Some(parent) if self.get(parent) == decision => return Ok(parent),
                Some(_) => {}
                None => {
                    self.nodes[child].1 = NonZeroU32::new(fresh as u32);
                    self.nodes.push((decision, None));
                    return Ok(fresh);
                }
            }
        }
        let hashed = self.others.intern(decision)?.index();
        if hashed == self.positions.len() {
            self.positions.push(fresh as u32);
            self.nodes.push((decision, None));
        }
        Ok(self.positions[hashed] as usize)
    }
}
