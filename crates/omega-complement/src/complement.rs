//! The whole complement: levels, regions, constructions, assembly and reduction.

use std::borrow::Cow;

use omega_automaton::reduce::reduce_forward;
use omega_automaton::{Acceptance, Buchi, Graph, Label, Labels, OmegaAutomaton};
use omega_core::relation::{Partition, Preorder};
use omega_core::{Budget, Id, StateId, Stop};

use crate::assembly::{Languages, Residuals, Start, Tails};
use crate::deterministic::{MANY_EDGES, dualize};
use crate::kernel::Regions;
use crate::{Method, Options, Target, determinize, input, ways};

/// The work that an optional step of reduction may always take: about a millisecond.
const SMALL_WORK: u64 = 1 << 19;

/// Up to this many states in all, every candidate is assembled. Past it, only the smallest.
const FEW_TAIL_STATES: usize = 12;

/// A result with up to this many edges gets every kind of simulation.
const FEW_EDGES: usize = 1000;

/// An automaton for the words that `automaton` rejects, over the same alphabet.
///
/// The input may have any acceptance condition. The result is reduced, and is the same on every run
/// and for every number of threads.
///
/// ```
/// use omega_complement::omega_automaton::format;
/// use omega_complement::{Budget, Options, complement};
///
/// let infinitely_often_a = format::parse(
///     r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 1 Inf(0) --BODY-- State: 0 [0] 0 {0} [!0] 0 --END--"#,
/// )?;
/// let budget = Budget::unlimited();
/// let result = complement(&infinitely_often_a, &Options::default(), &budget)?;
/// assert_eq!(result.state_count(), 2);
/// assert!(result.product(&infinitely_often_a, &budget)?.is_empty(&budget)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn complement(
    automaton: &OmegaAutomaton,
    options: &Options,
    budget: &Budget,
) -> Result<OmegaAutomaton, Stop> {
    let mut result = complement_possibly_stateless(automaton, options, budget)?;
    if result.state_count() == 0 {
        // Not every tool reads an automaton with no initial state.
        result.graph = Graph { initial: vec![StateId::at(0)], edges: [[]].into_iter().collect() };
    }
    Ok(result)
}

/// Like [`complement`], but the empty language may have no state.
fn complement_possibly_stateless(
    automaton: &OmegaAutomaton,
    options: &Options,
    budget: &Budget,
) -> Result<OmegaAutomaton, Stop> {
    let &Options { method, acceptance } = options;
    let is_buchi =
        automaton.acceptance == Acceptance::generalized_buchi(automaton.acceptance.set_count());
    let is_small = |automaton: &OmegaAutomaton| automaton.edge_count() <= MANY_EDGES;
    // On a small Büchi automaton the general way is quick too, and gives less.
    let is_for_the_dual =
        |automaton: &OmegaAutomaton| acceptance == Target::Any || !is_buchi || !is_small(automaton);
    let mut automaton = Cow::Borrowed(automaton);
    if method == Method::Auto
        && is_for_the_dual(&automaton)
        && automaton.graph.is_deterministic(&mut automaton.labels.clone())?
    {
        if !is_small(&automaton) {
            automaton = Cow::Owned(automaton.into_owned().reduce_within(0, budget)?);
        }
        if is_for_the_dual(&automaton) {
            budget.log(format_args!("the input is deterministic: dualising"));
            let buchi = Options { acceptance: Target::Buchi, ..*options };
            let rival = (is_buchi && is_small(&automaton)).then(|| {
                budget.attempt(SMALL_WORK, |budget| complement(&automaton, &buchi, budget))
            });
            let rival = rival.transpose()?.flatten();
            let dual = dualize(automaton.into_owned(), budget)?;
            let dual = match acceptance {
                Target::Buchi => dual.into_buchi(budget)?,
                Target::Generalized => dual.into_generalized_buchi(budget)?,
                Target::Any => dual,
            };
            // The dual of a reduced automaton has little to lose.
            let dual = match dual.edge_count() > 16 * MANY_EDGES {
                true => dual,
                false => dual.reduce_within(6 * SMALL_WORK, budget)?,
            };
            return Ok(rival
                .filter(|rival| rival.state_count() < dual.state_count())
                .unwrap_or(dual));
        }
    }
    let automaton = automaton.as_ref();
    let before = budget.spent();
    let (alphabet, mut labels, input) = automaton.clone().into_buchi_parts(budget)?;
    let universe = alphabet.universe(&mut labels)?;
    let result = complement_graph(input, universe, method, &mut labels, budget)?;
    let result = OmegaAutomaton::new(alphabet, labels, Acceptance::buchi(), result.graph);
    if acceptance == Target::Any && matches!(method, Method::Auto | Method::Safra) {
        let work = 2 * (budget.spent() - before) + SMALL_WORK;
        let dual = budget.attempt(work, |budget| {
            dualize(determinize(automaton, budget)?, budget)?.trim(budget)
        })?;
        return Ok(dual.filter(|dual| dual.state_count() < result.state_count()).unwrap_or(result));
    }
    Ok(result)
}

/// The complement of `input` within the letters `universe`, with one acceptance set.
pub fn complement_graph(
    input: Buchi,
    universe: Label,
    method: Method,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    if method == Method::Alternating {
        return crate::alternating::complement(input, universe, labels, budget);
    }
    let input = input::convert(input, method, labels, budget)?;
    ways::complement(input, universe, method, labels, budget)
}

/// The complement by one subset construction for all of `input`. Given the regions and the number
/// of sets, `explore` finds at least one candidate for the tails.
pub(crate) fn as_a_whole(
    input: Buchi,
    universe: Label,
    explore: impl FnOnce(&Regions, usize, &mut Labels) -> Result<Vec<Tails>, Stop>,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    let before = budget.spent();
    let spent = || budget.spent() - before;
    let powerset = input::full_powerset(input, universe, labels, budget)?;
    let sets = powerset.input().sets;
    budget.enter("finding regions");
    let regions = Regions::new(powerset.levels(), sets, budget)?;
    budget.enter("exploring macrostates");
    let mut candidates = explore(&regions, sets, labels)?;
    candidates.sort_by_key(Tails::state_count);
    let total: usize = candidates.iter().map(Tails::state_count).sum();
    if total == 0 || total > FEW_TAIL_STATES {
        candidates.truncate(1);
    }

    budget.enter("reducing the result");
    let levels = Start::new(regions.subset_automaton, budget)?;
    drop(regions.levels);
    let complete = candidates.into_iter().map(|tails| levels.complete(tails, labels, budget));
    let mut candidates = complete.collect::<Result<Vec<_>, _>>()?;
    let work = Languages::allowance(spent());
    let languages =
        Languages::new(&powerset, &levels.graph, &mut candidates[0], work, labels, budget)?;
    drop(powerset);
    let residuals = Residuals::new(&levels.graph, &languages, labels, budget)?;
    budget.log(format_args!("residuals: {} states", residuals.start.graph.state_count()));
    let assemble =
        |tails| assemble(&residuals, &tails, 2 * SMALL_WORK + spent() / 4, labels, budget);
    let results = candidates.into_iter().map(assemble).collect::<Result<Vec<_>, _>>()?;
    Ok(results.into_iter().min_by_key(Buchi::state_count).unwrap_or_default())
}

/// The complement with these tails, where each optional reduction may take `work` steps.
fn assemble(
    residuals: &Residuals,
    tails: &Tails,
    work: u64,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    let mut tails = residuals.adopt(tails, labels, budget)?;
    tails.merge_bisimilar(labels, budget)?;
    budget.attempt(4 * work, |budget| tails.drop_dominated(labels, budget))?;
    let mut result = residuals.start.join(&tails, labels, budget)?;
    let origins = result.trim(budget)?;
    budget.log(format_args!(
        "joined with {} states of tails: {} states",
        tails.state_count(),
        result.state_count()
    ));
    // The residuals alone are a minimal deterministic automaton.
    if tails.state_count() == 0 {
        return Ok(result);
    }
    if result.graph.edge_count() <= FEW_EDGES {
        result.reduce_briefly(labels, SMALL_WORK, budget)?;
        return Ok(result);
    }
    // One word leads to one residual, so nearly all that simulation finds lies within one.
    let places = tails
        .places
        .iter()
        .map(|place| place.at)
        .chain(residuals.start.graph.states())
        .collect::<Vec<_>>();
    let by_place = Partition::by_key(origins.iter().map(|origin| places[origin.index()]))?;
    let simulate = |budget: &Budget| {
        let same_place = Preorder::of_partition(&by_place, budget)?;
        let mut reduced = reduce_forward(&result, same_place, labels, budget)?.0;
        reduced.trim(budget)?;
        Ok(reduced)
    };
    match budget.attempt(work, simulate)? {
        Some(reduced) => Ok(reduced),
        None => result.reduce_quickly(labels, budget).map(|()| result),
    }
}
