//! Narrowing the regions to where the breakpoint construction rejects.
//!
//! That construction is far smaller than Safra's, and accepts only words of the input. So each
//! rejected word ends in one of its tails, and they are often a tiny part of the regions. They then
//! take the place of the subset automaton for the exact constructions.

use omega_automaton::Labels;
use omega_core::{Budget, Id, StateId, Stop};

use crate::assembly::Tails;
use crate::construction::Breakpoint;
use crate::kernel::{Levels, Regions};
use crate::{Method, parts, race};

/// All tails of the complement within `regions`.
pub(crate) fn tails(
    regions: &Regions,
    sets: usize,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Tails, Stop> {
    // Each mark that a run can meet on its own doubles the macrostates.
    let few_marks = regions.with_few_marks(sets, budget)?;
    let mut breakpoints =
        race::finished(Breakpoint::new(sets), &regions.seeds, &few_marks, budget)?;
    let (suspects, _) = race::parity_tails(&mut breakpoints, budget)?;
    drop((breakpoints, few_marks));
    let mut tails = parts::tails_within(
        &unfold(&suspects, &regions.levels, budget)?,
        Method::Auto,
        sets,
        labels,
        budget,
    )?;
    tails.places.iter_mut().for_each(|place| place.at = suspects.places[place.at.index()].at);
    budget.log(format_args!(
        "narrowed to {} levels: {} states in tails",
        suspects.state_count(),
        tails.state_count()
    ));
    Ok(tails)
}

/// A copy of its level for each state of `tails`, with the steps that the state takes.
fn unfold(tails: &Tails, levels: &Levels, budget: &Budget) -> Result<Levels, Stop> {
    let mut unfolded = Levels::default();
    tails
        .places
        .iter()
        .for_each(|place| unfolded.push_level(levels.members(place.at).iter().copied()));
    for (index, place) in tails.places.iter().enumerate() {
        // The edges of a state are in the order of its level's steps.
        let mut edges = tails.graph.out(StateId::at(index)).iter().peekable();
        for step in levels.steps(place.at) {
            budget.spend(4 + step.arcs.len())?;
            if let Some(edge) = edges.next_if(|edge| edge.label == step.label) {
                unfolded.push_step(step.label, edge.target, step.arcs.iter().copied());
            }
        }
        unfolded.close_steps(StateId::at(index));
    }
    Ok(unfolded)
}
