//! The ways of `auto`, and the contests between them.
//!
//! Each outsider beats the plain construction by orders of magnitude on some inputs, and nothing
//! short of running it tells on which.

use omega_automaton::{Buchi, Label, Labels};
use omega_core::contest::{Way, contest};
use omega_core::{Budget, Stop};

use crate::assembly::Tails;
use crate::complement::as_a_whole;
use crate::kernel::{Member, Regions};
use crate::{Method, components, narrowing, parts, race};

/// An intersection is reduced less well than a whole, so it must be this much quicker to win.
const INTERSECTION_HANDICAP: u64 = 4;

/// The complement of `input`, as a whole or one component at a time.
pub(crate) fn complement(
    input: Buchi,
    universe: Label,
    method: Method,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    let whole = |input, labels: &mut Labels, budget: &Budget| {
        let explore =
            |regions: &_, sets, labels: &mut _| tails(method, regions, sets, labels, budget);
        as_a_whole(input, universe, explore, labels, budget)
    };
    if method != Method::Auto || !components::are_promising(&input, budget)? {
        return whole(input, labels, budget);
    }
    let by_components: Way<'_, _> = &|budget| {
        on_a_copy(labels, |labels| components::one_at_a_time(&input, whole, labels, budget))
            .map(Some)
    };
    let result;
    (result, *labels) = contest(
        |budget| on_a_copy(labels, |labels| whole(input.clone(), labels, budget)),
        &[(INTERSECTION_HANDICAP, by_components)],
        budget,
    )?;
    Ok(result)
}

/// At least one candidate for the tails: of all blocks together, in narrowed regions, or part by part.
fn tails(
    method: Method,
    regions: &Regions,
    sets: usize,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Vec<Tails>, Stop> {
    let has_parts = regions.part_count() > 1;
    let together = |budget: &Budget| race::explore_tails(method, regions, sets, budget);
    if method == Method::Modular && has_parts {
        return Ok(vec![parts::one_at_a_time(method, regions, sets, labels, budget)?]);
    }
    if method != Method::Auto || !regions.levels.vertices().items().iter().any(Member::is_general) {
        return together(budget);
    }
    let alone = |(tails, labels)| Some((vec![tails], Some(labels)));
    let narrowed: Way<'_, _> = &|budget| {
        on_a_copy(labels, |labels| narrowing::tails(regions, sets, labels, budget)).map(alone)
    };
    let apart: Way<'_, _> = &|budget| {
        on_a_copy(labels, |labels| parts::one_at_a_time(method, regions, sets, labels, budget))
            .map(alone)
    };
    let outsiders = &[(1, narrowed), (1, apart)][..1 + usize::from(has_parts)];
    let (candidates, grown) = contest(|budget| Ok((together(budget)?, None)), outsiders, budget)?;
    if let Some(grown) = grown {
        *labels = grown;
    }
    Ok(candidates)
}

/// Runs a contender with labels of its own, so that their ids do not depend on the others.
fn on_a_copy<T>(
    labels: &Labels,
    way: impl FnOnce(&mut Labels) -> Result<T, Stop>,
) -> Result<(T, Labels), Stop> {
    let mut labels = labels.clone();
    Ok((way(&mut labels)?, labels))
}

#[cfg(test)]
mod tests {
    use omega_automaton::random::{Generator, Model};
    use omega_automaton::{Acceptance, OmegaAutomaton};

    use super::*;
    use crate::{Options, input};

    /// Holds `way` against the slice construction, on inputs that are too small for it to win a contest.
    fn check(way: fn(Buchi, &mut Labels, &Budget) -> Result<Buchi, Stop>) -> Result<(), Stop> {
        let (mut random, budget) = (Generator::new(5), Budget::unlimited());
        let by_slices = Options { method: Method::Slice, ..Options::default() };
        let mut compared = 0;
        for case in 0..600 {
            let density = [1.1, 1.4, 1.8][case % 3];
            let model = Model {
                states: 2 + case % 5,
                propositions: 1,
                density,
                sets: 1 + case % 2,
                accepting: 0.35,
            };
            let mut given = random.tabakov_vardi(&model)?;
            for _ in 0..case % 7 / 3 {
                given =
                    given.union(&random.tabakov_vardi(&Model { states: 2, ..model })?, &budget)?;
            }
            let (alphabet, mut labels, input) = given.clone().into_buchi_parts(&budget)?;
            let input = input::convert(input, Method::Auto, &mut labels, &budget)?;
            if input.state_count() == 0 {
                continue;
            }
            let graph = way(input, &mut labels, &budget)?.graph;
            let result = OmegaAutomaton::new(alphabet, labels, Acceptance::buchi(), graph);
            assert!(result.product(&given, &budget)?.is_empty(&budget)?, "{given}");
            let limited = Budget::unlimited().with_max_states(3000);
            let [missed, rejected] = [(&result, Options::default()), (&given, by_slices)]
                .map(|(of, options)| crate::complement(of, &options, &limited));
            if let (Ok(missed), Ok(rejected)) = (missed, rejected) {
                assert!(missed.product(&rejected, &budget)?.is_empty(&budget)?, "{given}");
                compared += 1;
            }
        }
        assert!(compared > 400, "{compared}");
        Ok(())
    }

    #[test]
    fn narrowed_regions_keep_every_rejected_word() -> Result<(), Stop> {
        check(|input, labels, budget| {
            let explore = |regions: &_, sets, labels: &mut _| {
                Ok(vec![narrowing::tails(regions, sets, labels, budget)?])
            };
            as_a_whole(input, Label::TRUE, explore, labels, budget)
        })
    }

    #[test]
    fn the_complements_of_the_components_intersect_to_that_of_the_whole() -> Result<(), Stop> {
        check(|input, labels, budget| {
            let factor = |part, labels: &mut _, budget: &_| {
                complement(part, Label::TRUE, Method::Safra, labels, budget)
            };
            components::one_at_a_time(&input, factor, labels, budget)
        })
    }
}
