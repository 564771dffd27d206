//! The BA format of RABIT and GOAL: Büchi automata over named symbols, with marks on states.
//!
//! One item a line: the initial state, then each transition as `symbol,source->target`, then the
//! accepting states. With no first line the first source is initial. With no accepting line every
//! state accepts.

mod read;
mod slips;
mod write;

pub use read::read;
pub use write::{MAX_LETTERS, write};

/// Whether `name` is in square brackets, as the names of states usually are.
fn is_bracketed(name: &str) -> bool {
    name.starts_with('[') && name.ends_with(']')
}
