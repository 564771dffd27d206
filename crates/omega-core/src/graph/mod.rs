//! Searches in a graph whose states are `0..count`, and whose edges a closure gives.

mod giant;
mod open;
mod scc;
mod search;

pub use open::OpenSccs;
pub use scc::{SccId, Sccs};
pub use search::{reachable, retrace, shortest_path};
