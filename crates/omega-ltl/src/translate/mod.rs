//! From formulas to automata: rewrite, unfold into a very weak alternating automaton, simplify that,
//! remove its alternation, and reduce.

mod obligation;
mod recurrence;
mod very_weak;

use omega_alt::Breakpoint;
use omega_automaton::{Acceptance, Alphabet, AlternatingAutomaton, Buchi, Labels, OmegaAutomaton};
use omega_core::{Budget, Id, StateId, Stop};

use crate::Formula;
use crate::rewrite::{TermId, Terms};
use very_weak::VeryWeak;

/// The work that an optional step may always take: some tens of milliseconds.
const SMALL_WORK: u64 = 1 << 23;

/// Up to this many states, simulation is cheap enough to try even where it seldom gains.
const FEW_STATES: usize = 32;

/// Past this many, it is quadratic in a large number, and gets a small share of the work.
const MANY_STATES: usize = 4096;

/// A state of the alternating automaton is named by its formula up to this size.
const MAX_NAME: usize = 200;

/// The acceptance condition of a translation. Marks are on edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Target {
    /// One set.
    #[default]
    Buchi,
    /// Any number of sets, which often saves states.
    Generalized,
}

/// A small automaton for the words on which `formula` holds, over all its propositions.
pub fn translate(
    formula: &Formula,
    target: Target,
    budget: &Budget,
) -> Result<OmegaAutomaton, Stop> {
    budget.enter("translating");
    let before = budget.spent();
    let effort = || SMALL_WORK + 4 * (budget.spent() - before);
    let mut terms = Terms::new(budget)?;
    let [root, negation] = terms.import(formula)?;
    let mut labels = std::mem::take(&mut terms.labels);

    let restarting = recurrence::restarting(&terms, root, &mut labels, budget)?;
    let unfolded = |labels: &mut Labels, budget: &Budget| {
        let mut breakpoint = breakpoint(&VeryWeak::generalized(&terms, root), labels, budget)?;
        let raw = breakpoint.explore(labels, budget)?;
        // Without a conjunction, these are the alternating states, and simulation has seen them.
        let is_futile = raw.state_count() > FEW_STATES
            && raw.graph.states().all(|state| breakpoint.macrostate(state)[0].len() < 2);
        reduced(raw, if is_futile { 0 } else { effort() }, labels, budget)
    };
    let mut result = match restarting {
        None => unfolded(&mut labels, budget)?,
        Some(restarting) => {
            let restarting = reduced(restarting, effort(), &mut labels, budget)?;
            smaller(
                restarting,
                budget.attempt(SMALL_WORK / 8, |budget| unfolded(&mut labels, budget))?,
            )
        }
    };
    // The work so far may have gone into a simulation that gave up, so the size counts too.
    let by_size = 8 * SMALL_WORK + 4096 * result.graph.edge_count() as u64;
    let cover = match result.state_count() {
        ..2 => None,
        _ => budget.attempt(effort().min(by_size) / 4, |budget| {
            obligation::weak_cover(&result, &mut labels, budget)
        })?,
    };
    if target == Target::Buchi && result.sets > 1 {
        result = reduced(result.degeneralize(budget)?.0, effort(), &mut labels, budget)?;
        // One breakpoint waits for the promises in any order, where a counter has to fix one.
        // Simulation seldom brings one that starts far larger down below the counter's size.
        let most = FEW_STATES + 8 * result.state_count();
        let other = budget.attempt((2 * (budget.spent() - before)).min(SMALL_WORK), |budget| {
            let mut breakpoint = breakpoint(&VeryWeak::new(&terms, root), &mut labels, budget)?;
            let raw = breakpoint.explore_up_to(most, &mut labels, budget)?;
            reduced(raw, SMALL_WORK, &mut labels, budget)
        })?;
        result = smaller(result, other);
    }
    if let Some(cover) = cover {
        let gains = cover.state_count() < result.state_count()
            || cover.state_count() == result.state_count()
                && !result.graph.is_deterministic(&mut labels)?;
        let is_exact = |budget: &Budget| {
            let rejected =
                breakpoint(&VeryWeak::generalized(&terms, negation), &mut labels, budget)?
                    .explore(&mut labels, budget)?;
            obligation::are_disjoint(&cover, &rejected, &mut labels, budget)
        };
        if gains && budget.attempt(effort(), is_exact)? == Some(true) {
            budget.log(format_args!("an obligation: {} deterministic states", cover.state_count()));
            result = cover;
        }
    }
    if result.state_count() == 0 {
        // Not every tool reads an automaton with no initial state.
        result.graph.initial.push(StateId::at(0));
        result.graph.edges.close_row();
    }
    let (alphabet, acceptance) = (
        Alphabet::propositions(formula.propositions()),
        Acceptance::generalized_buchi(result.sets),
    );
    Ok(OmegaAutomaton::new(alphabet, labels, acceptance, result.graph))
}

/// A very weak alternating Büchi automaton for `formula`. Its states are named by subformulas.
pub fn translate_alternating(
    formula: &Formula,
    budget: &Budget,
) -> Result<AlternatingAutomaton, Stop> {
    budget.enter("translating");
    let mut terms = Terms::new(budget)?;
    let [root, _] = terms.import(formula)?;
    let mut labels = std::mem::take(&mut terms.labels);
    let table = VeryWeak::new(&terms, root).table(&mut labels, budget)?;
    let (nodes, ids) = terms.export()?;
    budget.spend(table.state_count().saturating_mul(nodes.len()))?;
    let name = |term: &TermId| {
        let formula = Formula::rooted(&nodes, ids[term.index()], formula.propositions().clone());
        if formula.size() <= MAX_NAME { formula.to_string() } else { "…".to_owned() }
    };
    table.to_automaton(&Alphabet::propositions(formula.propositions()), &labels, &name, budget)
}

/// A generalised Büchi automaton for the same words, not yet explored.
fn breakpoint(
    automaton: &VeryWeak,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Breakpoint, Stop> {
    let table = automaton.table(labels, budget)?;
    budget.log(format_args!("very weak alternating: {} states", table.state_count()));
    Breakpoint::new(&table, labels, budget)
}

/// `buchi`, reduced with at most `work` steps of simulation.
fn reduced(
    mut buchi: Buchi,
    work: u64,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Buchi, Stop> {
    buchi.simplify_marks(budget)?;
    // In a deterministic automaton, simulation finds little that bisimulation does not.
    let is_futile = buchi.state_count() > FEW_STATES && buchi.graph.is_deterministic(labels)?;
    let work = if buchi.state_count() > MANY_STATES { work / 16 } else { work };
    buchi.reduce(labels, if is_futile { 0 } else { work }, budget)?;
    Ok(buchi)
}

fn smaller(one: Buchi, other: Option<Buchi>) -> Buchi {
    other.filter(|other| other.state_count() < one.state_count()).unwrap_or(one)
}
