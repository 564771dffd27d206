//! Runs constructions on the regions, and races them by counted work, so that every run and every
//! number of threads gives the same winners.
//!
//! The modular construction is never beaten where no block is general. Elsewhere plain Safra trees
//! are sometimes smaller, and it needs trees of the general blocks anyway.

use omega_automaton::Graph;
use omega_core::parallel::both;
use omega_core::{Budget, StateId, Stop};

use crate::Method;
use crate::assembly::{Place, Tails};
use crate::construction::{Direct, Modular, Priority, Safra, Slice, Tight, Transition};
use crate::kernel::{Construction, Explorer, Levels, Member, Regions};
use crate::parity::minimize_priorities;

/// The work of the first round, and the least that the loser may go on for.
const FIRST_ROUND: u64 = 1 << 16;
const GRACE: u64 = 1 << 20;
/// From this much work on, a round repays starting a thread.
const THREAD_ROUND: u64 = 1 << 21;

/// The tails of each construction that finishes: at least one.
pub(crate) fn explore_tails(
    method: Method,
    regions: &Regions,
    sets: usize,
    budget: &Budget,
) -> Result<Vec<Tails>, Stop> {
    let members = || regions.levels.vertices().items().iter();
    let has_general = members().any(Member::is_general);
    let tails = match method {
        Method::Direct => {
            let direct = Direct::new(regions.levels.vertices().iter(), sets);
            complement_tails(&finished(direct, &regions.seeds, &regions.levels, budget)?, budget)?
        }
        Method::Tight => complement_tails(
            &finished(Tight::default(), &regions.seeds, &regions.levels, budget)?,
            budget,
        )?,
        Method::Slice => complement_tails(
            &finished(Slice::default(), &regions.seeds, &regions.levels, budget)?,
            budget,
        )?,
        Method::Safra => {
            parity_tails(
                &mut finished(Safra::new(sets), &regions.seeds, &regions.levels, budget)?,
                budget,
            )?
            .0
        }
        _ if !has_general => modular_tails(
            &finished(Modular::new(members(), sets), &regions.seeds, &regions.levels, budget)?,
            regions,
            budget,
        )?,
        Method::Auto if members().all(Member::is_general) => {
            return trees_then_ranks(regions, sets, budget);
        }
        _ => {
            let mut trees =
                finished(Safra::of_general_blocks(sets), &regions.seeds, &regions.levels, budget)?;
            let components = minimize_priorities(&mut trees.graph, budget)?;
            let mut ranks = ranks_from(&trees, &components, regions, sets)?;
            drop(trees);
            if method == Method::Auto {
                return race(
                    Explorer::new(Safra::new(sets)).started(&regions.seeds, &regions.levels)?,
                    ranks,
                    regions,
                    budget,
                );
            }
            advance(&mut ranks, regions, u64::MAX, budget)?;
            modular_tails(&ranks, regions, budget)?
        }
    };
    Ok(vec![tails])
}

/// Where all blocks are general, one set of trees serves both constructions.
fn trees_then_ranks(regions: &Regions, sets: usize, budget: &Budget) -> Result<Vec<Tails>, Stop> {
    let before = budget.spent();
    let mut trees = finished(Safra::new(sets), &regions.seeds, &regions.levels, budget)?;
    let (tails, components) = parity_tails(&mut trees, budget)?;
    let mut ranks = ranks_from(&trees, &components, regions, sets)?;
    drop(trees);
    let finish = |budget: &Budget| {
        advance(&mut ranks, regions, u64::MAX, budget)?;
        modular_tails(&ranks, regions, budget)
    };
    let other = budget.attempt(GRACE.max(2 * (budget.spent() - before)), finish)?;
    Ok([tails].into_iter().chain(other).collect())
}

/// Gives both the same work, round by round, until one finishes, and then the other a last chance.
fn race(
    mut trees: Explorer<Safra>,
    mut ranks: Explorer<Modular>,
    regions: &Regions,
    budget: &Budget,
) -> Result<Vec<Tails>, Stop> {
    let (for_trees, for_ranks) = (budget.clone(), budget.clone());
    let (mut trees_done, mut ranks_done) = (Ok(false), Ok(false));
    let (mut pause_at, mut last_round) = (FIRST_ROUND, false);
    loop {
        let run_trees =
            || trees_done = resume(trees_done, &mut trees, regions, pause_at, &for_trees);
        let run_ranks =
            || ranks_done = resume(ranks_done, &mut ranks, regions, pause_at, &for_ranks);
        let before = for_trees.spent() + for_ranks.spent();
        let in_parallel = !last_round && pause_at >= THREAD_ROUND && budget.threads() > 1;
        both(in_parallel, run_ranks, run_trees);
        budget.spend((for_trees.spent() + for_ranks.spent() - before) as usize)?;
        match (trees_done, ranks_done) {
            (Err(stop), Err(_)) => return Err(stop),
            _ if last_round => break,
            (Ok(true), _) | (_, Ok(true)) => (pause_at, last_round) = (GRACE.max(pause_at), true),
            _ => pause_at += pause_at / 2,
        }
    }
    let mut finishers = Vec::new();
    if trees_done == Ok(true) {
        finishers.push(parity_tails(&mut trees, budget)?.0);
    }
    if ranks_done == Ok(true) {
        finishers.push(modular_tails(&ranks, regions, budget)?);
    }
    Ok(finishers)
}

/// Goes on with a contender that has neither finished nor stopped.
fn resume<C: Construction>(
    done: Result<bool, Stop>,
    explorer: &mut Explorer<C>,
    regions: &Regions,
    pause_at: u64,
    budget: &Budget,
) -> Result<bool, Stop> {
    Ok(done? || advance(explorer, regions, pause_at, budget)?)
}

fn advance<C: Construction>(
    explorer: &mut Explorer<C>,
    regions: &Regions,
    pause_at: u64,
    budget: &Budget,
) -> Result<bool, Stop> {
    explorer.explore(&regions.levels, Regions::is_inside, pause_at, budget)
}

pub(crate) fn finished<C: Construction>(
    construction: C,
    seeds: &[StateId],
    levels: &Levels,
    budget: &Budget,
) -> Result<Explorer<C>, Stop> {
    let mut explorer = Explorer::new(construction).started(seeds, levels)?;
    explorer.explore(levels, Regions::is_inside, u64::MAX, budget)?;
    Ok(explorer)
}

/// Starts the modular construction with one guess for each rejecting component of `trees`. A word
/// that ends in that component is accepted from there, so the other guesses need not be explored.
fn ranks_from(
    trees: &Explorer<Safra>,
    components: &[(StateId, Priority)],
    regions: &Regions,
    sets: usize,
) -> Result<Explorer<Modular>, Stop> {
    let mut ranks = Explorer::new(Modular::new([].iter(), sets));
    let (mut tree, mut tags) = (Vec::new(), Vec::new());
    for &(state, priority) in components.iter().filter(|(_, priority)| priority.rejects()) {
        let level = trees.macrostates.level(state);
        trees.macrostates.unpack(state, &mut tree);
        Modular::rank_tree(&tree, priority, regions.levels.members(level), sets as u32, &mut tags);
        ranks.add_initial(level, &tags)?;
    }
    Ok(ranks)
}

fn log(name: &str, explored: &Graph, tails: &Tails, budget: &Budget) {
    budget.log(format_args!(
        "{name}: {} macrostates, {} in tails",
        explored.state_count(),
        tails.state_count()
    ));
}

/// The tails of Safra trees, and their components as [`minimize_priorities`] gives them.
pub(crate) fn parity_tails<C: Construction<Colour = Priority>>(
    trees: &mut Explorer<C>,
    budget: &Budget,
) -> Result<(Tails, Vec<(StateId, Priority)>), Stop> {
    let components = minimize_priorities(&mut trees.graph, budget)?;
    let tails = Tails::of_parity(&trees.graph, |state| trees.macrostates.level(state), budget)?;
    log("safra", &trees.graph, &tails, budget);
    Ok((tails, components))
}

fn modular_tails(
    ranks: &Explorer<Modular>,
    regions: &Regions,
    budget: &Budget,
) -> Result<Tails, Stop> {
    let mut tags = Vec::new();
    let place = |state| {
        let at = ranks.macrostates.level(state);
        ranks.macrostates.unpack(state, &mut tags);
        Place { at, can_host: Modular::is_uncommitted(&tags, regions.levels.members(at)) }
    };
    let tails = Tails::of_complement(&ranks.graph, place, budget)?;
    log("modular", &ranks.graph, &tails, budget);
    Ok(tails)
}

fn complement_tails<C: Construction<Colour = Transition>>(
    explorer: &Explorer<C>,
    budget: &Budget,
) -> Result<Tails, Stop> {
    let place = |state| Place { at: explorer.macrostates.level(state), can_host: false };
    let tails = Tails::of_complement(&explorer.graph, place, budget)?;
    log("rankings", &explorer.graph, &tails, budget);
    Ok(tails)
}
