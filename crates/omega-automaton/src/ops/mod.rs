//! Operations on automata with any acceptance condition.

mod align;
mod cycles;
mod emptiness;
mod explicit;
mod formula;
mod layers;
mod product;
mod properties;
mod regions;
mod state_based;
mod to_buchi;
mod to_parity;

pub use align::Aligned;
pub use emptiness::{Run, Step, Witness};
pub use explicit::NamingError;
pub use product::Product;
pub use properties::Properties;
pub(crate) use state_based::marks_follow_states;
pub use to_parity::Parity;
