//! Covers the accepting cycles of a graph by few generalised Büchi conditions on small regions.
//!
//! In an accepting region, the edges on no cycle that violates a conjunct make a Büchi set for that
//! conjunct (Krishnan, Puri and Brayton, "Deterministic ω automata vis-a-vis deterministic Büchi
//! automata", 1994). An accepting cycle that misses such a set lies in a smaller region, which is
//! covered in turn. So a Büchi-type region takes one layer, a Rabin pair or a parity colour at most
//! one over each edge, and a Streett condition multiplies only by the pairs that cycles can avoid.

use omega_core::hash::{HashSet, IndexMap};
use omega_core::{Budget, Stop};

use super::cycles::{Agenda, Cycles, EdgeId, Region};
use super::formula::Formula;
use super::regions::{Holders, is_subset, positions, without};
use crate::acceptance::Term;

/// A region in which every cycle that meets all of `goals` is accepting.
pub(super) struct Layer {
    pub region: Region,
    /// Sorted, proper subsets of the region, none empty.
    pub goals: Vec<Vec<EdgeId>>,
}

/// Comparing all pairs of layers, or of goals, would be quadratic. Each meets this many others.
const RIVALS: usize = 32;

/// Layers that hold every cycle of `component` that satisfies `formula`, the largest first.
pub(super) fn cover(
    cycles: &mut Cycles,
    component: &Region,
    formula: &Formula,
    budget: &Budget,
) -> Result<Vec<Layer>, Stop> {
    let mut agenda = cycles.agenda(component, formula, budget)?;
    let (mut done, mut layers) = (HashSet::default(), Vec::new());
    while let Some((region, formula)) = cycles.next_accepting(&mut agenda, budget)? {
        budget.spend(64 + region.len())?;
        if done.insert((region.clone(), formula.clone())) {
            layers.extend(peel(cycles, region, &formula, &mut agenda, budget)?);
            budget.check_states(layers.len())?;
        }
    }
    if layers.len() < 2 { Ok(layers) } else { prune(cycles, layers, formula, budget) }
}

/// A layer for an accepting region. The cycles that it misses go on the agenda.
fn peel(
    cycles: &mut Cycles,
    region: Region,
    formula: &Formula,
    agenda: &mut Agenda,
    budget: &Budget,
) -> Result<Option<Layer>, Stop> {
    let mut conjuncts = formula.operands(Term::And);
    let mut goals = Vec::new();
    for (position, conjunct) in conjuncts.iter().enumerate() {
        let goal = safe_edges(cycles, &region, conjunct, budget)?;
        // Where one set cannot stand for several, each case of the disjunction gets its own layers.
        if goal.is_empty()
            || conjunct.without_fins().terms().contains(&Term::And)
                && has_cycle_outside(cycles, &region, &goal, &formula.without_fins(), budget)?
        {
            for case in cases(conjunct) {
                conjuncts[position] = case;
                budget.spend(8 * formula.terms().len())?;
                agenda.push((region.clone(), Formula::join(Term::And, &conjuncts)));
            }
            return Ok(None);
        }
        goals.extend((goal.len() < region.len()).then_some(goal));
    }
    if let [first, others @ ..] = &goals[..]
        && !others.is_empty()
    {
        let in_all = |id: &EdgeId| others.iter().all(|goal| goal.binary_search(id).is_ok());
        let common: Vec<_> = first.iter().copied().filter(in_all).collect();
        if !has_cycle_outside(cycles, &region, &common, formula, budget)? {
            return Ok(Some(Layer { region, goals: vec![common] }));
        }
    }
    goals.sort_by_key(Vec::len);
    let mut needed: Vec<Vec<EdgeId>> = Vec::new();
    for goal in goals {
        budget.spend(8 * goal.len())?;
        if !needed.iter().take(RIVALS).any(|smaller| is_subset(smaller, &goal)) {
            if formula.fins().next().is_some() || formula.terms().contains(&Term::Or) {
                agenda.extend(cycles.split(&without(&region, &goal), formula, budget)?);
            }
            needed.push(goal);
        }
    }
    Ok(Some(Layer { region, goals: needed }))
}

/// Simpler formulas whose disjunction is `formula`. The disjuncts without `Fin` stay together if a
/// set for each clause of theirs is cheaper than a copy for each of them.
fn cases(formula: &Formula) -> Vec<Formula> {
    let disjuncts = formula.operands(Term::Or).into_iter();
    let (plain, mut cases): (Vec<_>, Vec<_>) =
        disjuncts.partition(|one| one.fins().next().is_none());
    match Formula::join(Term::Or, &plain).short_cnf() {
        Some(joined) => cases.push(joined),
        None => cases.extend(plain),
    }
    cases
}

/// Whether a cycle of `region` satisfies `formula` without an edge of `goal`.
fn has_cycle_outside(
    cycles: &mut Cycles,
    region: &[EdgeId],
    goal: &[EdgeId],
    formula: &Formula,
    budget: &Budget,
) -> Result<bool, Stop> {
    let mut rest = cycles.split(&without(region, goal), formula, budget)?;
    Ok(cycles.next_accepting(&mut rest, budget)?.is_some())
}

/// Edges of `region` through which every cycle satisfies `formula`: all such edges, unless that is
/// too hard to decide.
fn safe_edges(
    cycles: &mut Cycles,
    region: &Region,
    formula: &Formula,
    budget: &Budget,
) -> Result<Vec<EdgeId>, Stop> {
    let size = (formula.terms().len() as u64 + 8).pow(2).saturating_mul(region.len() as u64 + 64);
    let exact = budget.attempt(size.saturating_mul(64), |budget| {
        let mut agenda = cycles.agenda(region, &formula.dual(), budget)?;
        let mut safe = vec![true; region.len()];
        while let Some((rejecting, _)) = cycles.next_accepting(&mut agenda, budget)? {
            budget.spend(8 * rejecting.len())?;
            positions(&rejecting, region).flatten().for_each(|i| safe[i] = false);
        }
        Ok(region.iter().zip(safe).filter_map(|(&id, safe)| safe.then_some(id)).collect())
    })?;
    Ok(exact.unwrap_or_else(|| {
        // An `Inf` that is a disjunct by itself is safe in any graph.
        let cases = formula.operands(Term::Or);
        let units = cases.iter().filter(|case| case.terms().len() == 1).flat_map(Formula::infs);
        let atoms: Vec<_> = units.collect();
        let meets = |id: &EdgeId| atoms.iter().any(|&atom| cycles.holds(atom, *id));
        region.iter().copied().filter(meets).collect()
    }))
}

/// Drops the layers whose cycles a larger one accepts, once it is marked as fully as `formula` allows.
fn prune(
    cycles: &mut Cycles,
    mut layers: Vec<Layer>,
    formula: &Formula,
    budget: &Budget,
) -> Result<Vec<Layer>, Stop> {
    layers.sort_by_key(|layer| (std::cmp::Reverse(layer.region.len()), layer.goals.len()));
    let mut kept: Vec<Layer> = Vec::new();
    let mut holders = Holders::new(layers.iter().map(|layer| &layer.region), RIVALS);
    let mut safe_in = IndexMap::<Region, Vec<EdgeId>>::default();
    for mut layer in layers {
        budget.spend(32 * layer.region.len())?;
        let covers = |&larger: &usize| {
            let Layer { region, goals } = &kept[larger];
            let own = || layer.goals.iter().map(Vec::as_slice).chain([&*layer.region]);
            is_subset(&layer.region, region)
                && goals.iter().all(|goal| own().any(|own| is_subset(own, goal)))
        };
        if holders.of(&layer.region).iter().any(covers) {
            continue;
        }
        if !layer.goals.is_empty() && !safe_in.contains_key(&layer.region) {
            let formula = cycles.restrict(formula, &layer.region, budget)?;
            let safe = safe_edges(cycles, &layer.region, &formula, budget)?;
            safe_in.insert(layer.region.clone(), safe);
        }
        for goal in &mut layer.goals {
            goal.extend(&safe_in[&layer.region]);
            goal.sort();
            goal.dedup();
        }
        layer.goals.retain(|goal| goal.len() < layer.region.len());
        layer.goals.dedup();
        holders.add(&layer.region, kept.len());
        kept.push(layer);
    }
    Ok(kept)
}
