//! The constructions. Each says how the tags of a level follow a step, and knows nothing of letters.

mod breakpoint;
mod direct;
mod modular;
mod ranking;
mod safra;
mod semideterminize;
mod seniority;
mod slice;
mod tight;

use omega_automaton::Marks;

pub(crate) use breakpoint::Breakpoint;
pub(crate) use direct::Direct;
pub(crate) use modular::Modular;
pub(crate) use safra::{Priority, Safra, SafraComplement};
pub(crate) use semideterminize::semideterminize;
pub(crate) use seniority::Seniority;
pub(crate) use slice::Slice;
pub(crate) use tight::Tight;

use crate::kernel::Colour;

/// A transition of a Büchi complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transition {
    pub accepting: bool,
    /// Every rejected word has an accepting run with finitely many of these. From a starting
    /// macrostate, the other transitions are deterministic and never block.
    pub guess: bool,
}

impl Transition {
    const WAIT: Self = Self { accepting: false, guess: false };
    const JUMP: Self = Self { accepting: false, guess: true };

    fn follow(accepting: bool) -> Self {
        Self { accepting, guess: false }
    }
}

impl Colour for Transition {
    #[inline]
    fn into_marks(self) -> Marks {
        Marks::from_bits(u32::from(self.accepting) | u32::from(self.guess) << 1)
    }

    #[inline]
    fn from_marks(marks: Marks) -> Self {
        Self { accepting: marks.bits() & 1 != 0, guess: marks.bits() & 2 != 0 }
    }
}
