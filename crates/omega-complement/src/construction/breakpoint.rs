//! The breakpoint construction: a deterministic parity automaton for some of the accepted words.
//!
//! Source: Hahn, Li, Schewe, Turrini and Zhang, "Lazy probabilistic model checking without
//! determinisation", CONCUR 2015. It is a Safra tree that is cut off below its first node.
//!
//! Tags: for each member [`MET`], [`WATCHED`] or [`OUTSIDE`]; then the set that is awaited.

use omega_core::Stop;

use super::Priority;
use crate::kernel::{Construction, Emit, Member, Step, Tag};

/// A watched run that has met the awaited set since the last flash ends here.
const MET: Tag = 0;
/// A run that was there at the last start ends here.
const WATCHED: Tag = 1;
const OUTSIDE: Tag = 2;

#[derive(Debug)]
pub(crate) struct Breakpoint {
    sets: u32,
    next: Vec<Tag>,
}

impl Breakpoint {
    pub fn new(sets: usize) -> Self {
        Self { sets: sets as u32, next: Vec::new() }
    }
}

impl Construction for Breakpoint {
    type Colour = Priority;

    fn start(&self, members: &[Member], tags: &mut Vec<Tag>) {
        tags.extend(members.iter().map(|_| WATCHED).chain([0]));
    }

    fn successors(
        &mut self,
        tags: &[Tag],
        step: &Step<'_>,
        mut emit: impl Emit<Priority>,
    ) -> Result<(), Stop> {
        let (next, awaited) = (&mut self.next, tags[step.from.len()]);
        let carry =
            |from: usize, marks: u32| tags[from] - (tags[from] & marks >> awaited & WATCHED);
        step.flow(OUTSIDE, carry, next);
        let (priority, awaited) = if next.contains(&WATCHED) {
            (Priority::death(1), awaited)
        } else if next.contains(&MET) {
            next.iter_mut().for_each(|tag| *tag = WATCHED.max(*tag));
            (Priority::flash(0), (awaited + 1) % self.sets)
        } else {
            next.fill(WATCHED);
            (Priority::death(0), 0)
        };
        next.push(awaited);
        emit(next, priority)
    }
}
