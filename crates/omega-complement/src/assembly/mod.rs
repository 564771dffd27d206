//! From what a construction explored to a small Büchi automaton.
//!
//! An accepting run of any complement has a finite start, in which only the reached level matters,
//! and a *tail* within one accepting component. So the result has two parts. The start is the
//! automaton of *residuals*, in which levels that accept the same words are one state. From there a
//! run may jump into a tail. All else that the construction explored is left out.

mod languages;
mod residuals;
mod start;
mod tails;

use omega_automaton::Marks;
use omega_core::Stop;

pub(crate) use languages::Languages;
pub(crate) use residuals::Residuals;
pub(crate) use start::Start;
pub(crate) use tails::{Place, Tails};

/// The marks of an edge in a product with a Büchi graph, whose one set becomes set 0.
pub(crate) fn with_buchi_set(general: Marks, buchi: Marks) -> Result<Marks, Stop> {
    Ok(Marks::from_bits(general.bits() << 1 | buchi.bits()))
}
