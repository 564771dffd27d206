//! What all constructions share: the levels of the run DAG, and macrostates that tag their members.
//!
//! A *level* is a set of input states that a word reaches. A *step* leads from a level to the next
//! on a class of letters, and lists the *arcs* of the run DAG between the two. Steps are computed
//! once, and serve every macrostate on that level. An accepting run ends in one accepting component
//! of the input, a *block*, so only the *members* of blocks and the arcs within blocks are kept.

mod blocks;
mod explorer;
mod levels;
mod macrostates;
mod powerset;
mod pruning;
mod regions;

pub(crate) use blocks::{BlockKind, Member, blocks_of};
pub(crate) use explorer::{Colour, Construction, Emit, Explorer, Tag};
pub(crate) use levels::{Arc, Levels, Step};
pub(crate) use powerset::Powerset;
pub(crate) use pruning::Pruning;
pub(crate) use regions::Regions;
