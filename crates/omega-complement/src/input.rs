//! Getting an automaton ready for the kernel: reduced as far as that pays, with its levels.

use omega_automaton::reduce::reduce_forward;
use omega_automaton::{Buchi, Label, Labels};
use omega_core::relation::Preorder;
use omega_core::{Budget, Stop};

use crate::Method;
use crate::construction::semideterminize;
use crate::kernel::{Powerset, Pruning, blocks_of};

/// The work that goes into reducing an input before anything shows it to be hard: about a millisecond.
pub(crate) const FIRST_EFFORT: u64 = 1 << 19;

/// Up to this many states, further simulations cost more than the construction that they would shorten.
const FEW_STATES: usize = 6;

/// `input` in the form that `method` works on.
pub(crate) fn convert(
    mut input: Buchi,
    method: Method,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    budget.enter("reducing the input");
    input.trim(budget)?;
    input.simplify_marks(budget)?;
    let is_general = |input: &Buchi, labels: &mut Labels| {
        Ok::<_, Stop>(
            blocks_of(input, labels, budget)?.iter().flatten().any(|member| member.is_general()),
        )
    };
    let semideterminizes = method == Method::Ncsb && is_general(&input, labels)?;
    if input.sets > 1 && (semideterminizes || matches!(method, Method::Tight | Method::Slice)) {
        input.reduce(labels, FIRST_EFFORT, budget)?;
        input = input.degeneralize(budget)?.0;
    }
    if semideterminizes {
        input.reduce(labels, FIRST_EFFORT, budget)?;
        input = semideterminize(&input, &blocks_of(&input, labels, budget)?, labels, budget)?;
    }
    Ok(input)
}

/// Reduces `input` with about `effort` steps, and starts its subset construction. Tells whether more
/// effort would change nothing.
pub(crate) fn start_powerset(
    input: &mut Buchi,
    universe: Label,
    effort: u64,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<(Powerset, bool), Stop> {
    input.reduce_quickly(labels, budget)?;
    let (mut pruning, mut exhausted) = (None, true);
    // The levels of a deterministic input are single states, and equal ones are merged afterwards.
    if !input.graph.is_deterministic(labels)? {
        // One simulation is worth much more than further ones, since it also prunes the levels.
        let work = effort.saturating_mul(16).saturating_add(256 * input.graph.edge_count() as u64);
        let mut simulate = |input: &mut Buchi, labels: &mut Labels| {
            pruning = budget.attempt(work, |budget| {
                let (reduced, order) = reduce_forward(
                    input,
                    Preorder::full(input.state_count(), budget)?,
                    labels,
                    budget,
                )?;
                let pruning = Pruning::new(&reduced, &order, budget)?;
                *input = reduced;
                Ok(pruning)
            })?;
            Ok::<_, Stop>(pruning.is_some())
        };
        let before = budget.spent();
        exhausted = simulate(input, labels)? && 4 * (budget.spent() - before) <= effort;
        if exhausted && input.state_count() > FEW_STATES {
            exhausted = input.reduce(labels, effort, budget)?;
            simulate(input, labels)?;
        }
    }
    budget.log(format_args!("reduced input: {} states, {} sets", input.state_count(), input.sets));
    let pruning = pruning.unwrap_or_else(|| Pruning::none(input.state_count()));
    Ok((Powerset::new(input.clone(), pruning, universe, labels, budget)?, exhausted))
}

/// All levels of `input`. While they keep growing, it goes back and reduces the input further.
pub(crate) fn full_powerset(
    mut input: Buchi,
    universe: Label,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Powerset, Stop> {
    let mut effort = FIRST_EFFORT;
    loop {
        budget.enter("reducing the input");
        let (mut powerset, exhausted) =
            start_powerset(&mut input, universe, effort, labels, budget)?;
        budget.enter("subset construction");
        let patience =
            effort.saturating_mul(64).saturating_add(256 * input.graph.edge_count() as u64);
        let last_try = exhausted || effort > 1 << 30;
        if last_try {
            powerset.expand_all(labels, budget)?;
        }
        if last_try
            || budget.attempt(patience, |budget| powerset.expand_all(labels, budget))?.is_some()
        {
            budget.log(format_args!("subset construction: {} levels", powerset.levels().count()));
            return Ok(powerset);
        }
        effort *= 32;
    }
}
