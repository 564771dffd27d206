//! The searches for a counterexample: by antichains, up to congruence, and in lockstep.

mod congruence;
mod image;
mod lockstep;
mod pairs;

pub(crate) use congruence::Congruence;
pub(crate) use lockstep::{Lockstep, Stride};
use omega_core::{SymbolId, define_id};
pub(crate) use pairs::{Fate, Search, Step, Visit};

define_id!(pub(crate) SetId, "sets of states");
define_id!(pub(crate) PairId, "pairs");

/// How a search came to a pair: from which pair, and on which symbol.
type Arrival = Option<(PairId, SymbolId)>;

/// The word that leads to `pair`.
fn word_to<Y>(pair: PairId, arrival: impl Fn(PairId) -> Option<(PairId, Y)>) -> Vec<Y> {
    omega_core::graph::retrace(arrival(pair), arrival)
}
