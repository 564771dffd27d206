//! Reachability under a bound: the one search behind emptiness, inclusion and programs.
//!
//! Source: Qadeer and Rehof, "Context-bounded model checking of concurrent software", TACAS 2005.
//! It runs forwards, a context at a time, and so meets only reachable configurations.
//!
//! | module | its job |
//! |---|---|
//! | `views` | Sets of configurations at the switches, breadth first |
//! | `context` | Saturates one context, and tells how it got somewhere |
//! | `contents`, `minimize` | Regular sets of stack contents, with one id for each language |
//! | `modular` | Tries a cheap proof for every bound, beside the search |
//! | `controls` | Asks the [`Machine`] for each move once |

mod contents;
mod context;
mod controls;
mod explorer;
mod minimize;
mod modular;
mod views;

use omega_core::antichain::Signature;
use omega_core::{Budget, Id, Stop, SymbolId, define_id};

pub(crate) use explorer::Explorer;
pub(crate) use modular::unless_safe_apart;
pub(crate) use views::Search;

use crate::{Kind, StackId, StackSymbolId};

define_id!(
    /// What all stacks see: the state of an automaton, or the shared values of a program.
    pub(crate) Global, "states"
);
define_id!(
    /// What one stack keeps to itself above its top: the running frame of a thread.
    pub(crate) Local, "frames"
);

/// All that the next move of a stack depends on, but for the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Point {
    pub global: Global,
    pub local: Local,
}

impl From<Global> for Point {
    fn from(global: Global) -> Self {
        Self { global, local: Local::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move<To = Point> {
    pub symbol: SymbolId,
    pub push: Option<StackSymbolId>,
    pub to: To,
    /// Whether a context may end after it. A move that neither reads nor writes the global can
    /// wait for the next context of its stack.
    pub is_visible: bool,
}

/// The moves that a [`Machine`] is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asked {
    /// The internal moves and the calls.
    Forwards,
    /// The returns that pop this, or that find the stack empty.
    Returns(Option<StackSymbolId>),
}

impl Asked {
    pub fn admits(self, kind: Kind) -> bool {
        (kind == Kind::Return) != (self == Self::Forwards)
    }

    pub fn top(self) -> Option<StackSymbolId> {
        if let Self::Returns(top) = self { top } else { None }
    }
}

/// A move of a witness.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub stack: StackId,
    pub from: Point,
    pub symbol: SymbolId,
    /// What it pushes or pops.
    pub top: Option<StackSymbolId>,
    pub to: Point,
}

/// A run that ends at a goal.
pub(crate) struct Witness {
    /// `None` if there are more than [`MAX_WITNESS`](crate::MAX_WITNESS).
    pub steps: Option<Vec<Step>>,
}

/// Where a global stands in the order of [`Machine::covers`].
#[derive(Clone, Copy)]
pub(crate) struct Rank {
    /// Only globals of one class are compared.
    pub class: u32,
    /// It grows with the order. Small globals are explored first.
    pub size: u32,
    pub signature: Signature,
}

/// What the search explores.
pub(crate) trait Machine {
    /// Whether a global can cover another, so that antichains pay.
    const ORDERED: bool = false;
    /// Whether all stacks obey the same rules, and differ only in their locals and contents.
    const SYMMETRIC: bool = false;

    fn stacks(&self) -> usize;

    fn initial_globals(&mut self, budget: &Budget) -> Result<Vec<Global>, Stop>;

    fn initial_locals(&mut self, _: StackId, _: &Budget) -> Result<Vec<Local>, Stop> {
        Ok(vec![Local::default()])
    }

    fn is_goal(&self, global: Global) -> bool;

    /// Appends the moves that are `asked` for, and tells whether there may be others.
    fn moves(
        &mut self,
        stack: StackId,
        from: Point,
        asked: Asked,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<bool, Stop>;

    /// Whether another stack than this one may be able to move.
    fn may_switch(&mut self, _: StackId, _: Global, _: &Budget) -> Result<bool, Stop> {
        Ok(true)
    }

    /// A global that behaves like this one if the stack never moves again.
    fn forget(&mut self, _: StackId, global: Global, _: &Budget) -> Result<Global, Stop> {
        Ok(global)
    }

    fn rank(&self, global: Global) -> Rank {
        Rank { class: global.raw(), size: 0, signature: Signature::default() }
    }

    /// Whether `one` reaches a goal by every word by which `other`, of its class, does.
    fn covers(&self, one: Global, other: Global) -> bool {
        one == other
    }
}
