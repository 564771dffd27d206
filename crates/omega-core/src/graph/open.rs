//! Strongly connected components of a graph that is still being explored, depth first.
//!
//! Source: Gabow, "Path-based depth-first search for strong and biconnected components", 2000.
//! It stands apart from [`Sccs`](super::Sccs) because it knows of a cycle at the edge that closes it,
//! and leaves the search to the caller, who may pause, prune or stop it.

use crate::{Id, Stop};

const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// The components that a depth-first search has entered and not yet left.
///
/// ```
/// use omega_core::graph::OpenSccs;
/// use omega_core::{Id, StateId};
///
/// let (mut sccs, [a, b]) = (OpenSccs::default(), [0, 1].map(StateId::at));
/// sccs.enter(a)?;
/// sccs.enter(b)?;
/// assert!(sccs.return_to(a));
/// assert_eq!(sccs.leave(b), None);
/// assert_eq!([sccs.leave(a), sccs.leave(a), sccs.leave(a)], [Some(b), Some(a), None]);
/// # Ok::<(), omega_core::Stop>(())
/// ```
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct OpenSccs<I> {
    /// The states of the open components, in the order of their entry.
    open: Vec<I>,
    /// For a state in `open`: its position there, counted from 1.
    position: Vec<u32>,
    /// The position of the first state of each open component.
    roots: Vec<u32>,
}

impl<I> Default for OpenSccs<I> {
    fn default() -> Self {
        Self { open: Vec::new(), position: Vec::new(), roots: Vec::new() }
    }
}

impl<I: Id> OpenSccs<I> {
    /// Whether the search has been in `state`.
    #[inline]
    pub fn has_entered(&self, state: I) -> bool {
        self.position(state) != UNSEEN
    }

    /// Steps into `state` for the first time.
    #[inline]
    pub fn enter(&mut self, state: I) -> Result<(), Stop> {
        self.open.push(state);
        let position = I::new(self.open.len())?.raw();
        if self.position.len() <= state.index() {
            self.position.resize(state.index() + 1, UNSEEN);
        }
        self.position[state.index()] = position;
        self.roots.push(position);
        Ok(())
    }

    /// Follows an edge to a state that was entered before, and tells whether that closes a cycle.
    #[inline]
    pub fn return_to(&mut self, target: I) -> bool {
        let position = self.position(target);
        while self.roots.pop_if(|root| *root > position).is_some() {}
        position != CLOSED
    }

    /// Whether `state` is known to share a component with the end of the search path.
    #[inline]
    pub fn is_current(&self, state: I) -> bool {
        self.roots.last().is_some_and(|&root| (root..CLOSED).contains(&self.position(state)))
    }

    /// Steps back out of `state`: call it until it gives `None`. If that completes a component,
    /// each call gives a member, the latest first.
    #[inline]
    pub fn leave(&mut self, state: I) -> Option<I> {
        if *self.roots.last()? != self.position(state) {
            return None;
        }
        let member = self.open.pop()?;
        self.position[member.index()] = CLOSED;
        self.roots.pop_if(|_| member == state);
        Some(member)
    }

    #[inline]
    fn position(&self, state: I) -> u32 {
        self.position.get(state.index()).copied().unwrap_or(UNSEEN)
    }
}
