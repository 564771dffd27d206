//! Inclusion of bounded languages, by antichains.
//!
//! | module | its job | best where |
//! |---|---|---|
//! | `simulation` | Proves inclusion for every bound | one automaton is a variant of the other |
//! | `along` | The emptiness search on the lazy product with the complement | few runs survive, or the bound is large |
//! | `stackwise` | Summarises each stack alone, and composes the interfaces | automata are small and dense |
//!
//! The last two compete. The one with less counted work wins, so the word is the same on every run.

mod along;
mod simulation;
mod stackwise;
mod summaries;
mod tensor;

use omega_core::contest::contest;
use omega_core::{Budget, Stop, SymbolId};

pub(crate) use along::along_the_word;

use crate::{Answer, Bound, Table};

/// How [`Table::include`] decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Reduces both automata, tries a simulation, and then lets the other methods compete.
    #[default]
    Auto,
    /// Antichains of macrostates along the word, as in [`include`](crate::include).
    AlongTheWord,
    /// Antichains of sets of interfaces, for each stack alone. It stops with [`Stop::Capacity`] if the
    /// right automaton has more than 64 states, or its interfaces are too many for a bit vector.
    StackByStack,
}

/// The work that a simulation may take, for each transition and on top of that.
const SIMULATING: (u64, u64) = (4000, 100_000);

/// Both tables have one alphabet.
pub(crate) fn include(
    left: &Table,
    right: &Table,
    bound: Bound,
    method: Method,
    budget: &Budget,
) -> Result<Answer<SymbolId>, Stop> {
    match method {
        Method::AlongTheWord => {
            return along_the_word(left, (right, Default::default()), bound, budget);
        }
        Method::StackByStack => return stackwise::include(left, right, bound, budget),
        Method::Auto => {}
    }
    let (left, right) = (&left.reduce(budget)?, &right.reduce(budget)?);
    budget.log(format_args!(
        "reduced to {} and {} states",
        left.state_count(),
        right.state_count()
    ));
    let work =
        SIMULATING.0 * (left.transition_count() + right.transition_count()) as u64 + SIMULATING.1;
    if budget.attempt(work, |budget| simulation::proves(left, right, budget))? == Some(true) {
        budget.log(format_args!("a simulation proves the inclusion for every bound"));
        return Ok(Answer::HOLDS);
    }
    let stack_by_stack = |budget: &Budget| match stackwise::include(left, right, bound, budget) {
        Err(Stop::Capacity { .. }) => Ok(None),
        outcome => outcome.map(Some),
    };
    let universal = right.universal_states(budget)?;
    contest(
        |budget| along_the_word(left, (right, universal.clone()), bound, budget),
        &[(1, &stack_by_stack)],
        budget,
    )
}
