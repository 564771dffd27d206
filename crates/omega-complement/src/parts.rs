//! Regions with several general blocks, which can be complemented together or one at a time.
//!
//! One tree for all blocks orders their nodes against each other, and its states multiply. Apart,
//! each block needs few trees, and its tails are reduced before they meet those of the next. But
//! blocks that move in step are cheaper together.

use omega_automaton::Labels;
use omega_core::{Budget, Stop};

use crate::assembly::{Start, Tails};
use crate::kernel::{Levels, Regions};
use crate::{Method, race};

/// The tails for all rejected words that stay within `levels`, which get regions of their own.
pub(crate) fn tails_within(
    levels: &Levels,
    method: Method,
    sets: usize,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Tails, Stop> {
    let regions = Regions::new(levels, sets, budget)?;
    let candidates = race::explore_tails(method, &regions, sets, budget)?;
    let tails = candidates.into_iter().min_by_key(Tails::state_count).unwrap_or_default();
    Start::new(regions.subset_automaton, budget)?.complete(tails, labels, budget)
}

/// The intersection of the tails of all parts.
pub(crate) fn one_at_a_time(
    method: Method,
    regions: &Regions,
    sets: usize,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Tails, Stop> {
    let reduced = |mut tails: Tails, labels: &mut Labels| {
        tails.places.iter_mut().for_each(|place| place.can_host = false);
        tails.merge_bisimilar(labels, budget)?;
        budget.attempt(256 * tails.graph.edge_count() as u64, |budget| {
            tails.drop_dominated(labels, budget)
        })?;
        Ok::<_, Stop>(tails)
    };
    let mut all: Option<Tails> = None;
    for part in 0..regions.part_count() {
        let tails = tails_within(&regions.part(part, budget)?, method, sets, labels, budget)?;
        let tails = reduced(tails, labels)?;
        all = Some(match all {
            Some(before) => reduced(before.intersection(&tails, labels, budget)?, labels)?,
            None => tails,
        });
    }
    let all = all.unwrap_or_default();
    budget.log(format_args!(
        "{} general blocks one at a time: {} states in tails",
        regions.part_count(),
        all.state_count()
    ));
    Ok(all)
}
