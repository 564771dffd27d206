//! Deterministic parity automata: by Safra trees, or from the cycles of a deterministic automaton.

use omega_automaton::acceptance::SetId;
use omega_automaton::reduce::merge_bisimilar;
use omega_automaton::{Acceptance, Edge, Graph, Label, Labels, Marks, OmegaAutomaton, Parity};
use omega_core::contest::contest;
use omega_core::{Budget, Id, StateId, Stop};

use crate::assembly::{Languages, Tails};
use crate::construction::{Priority, Safra, Seniority};
use crate::deterministic::{MANY_EDGES, leading_to_a_sink};
use crate::kernel::{BlockKind, Colour, Construction, Explorer, Levels, Member, Regions};
use crate::parity::minimize_priorities;
use crate::{Method, input};

/// The work within which each way gets to offer its result: some milliseconds.
const FAIR_CHANCE: u64 = 1 << 21;

/// The work for each edge of a deterministic input within which its copies have no rival.
const COPY_WORK: u64 = 1 << 14;

/// An equivalent automaton that is deterministic and complete, with "parity min even" or "parity
/// min odd" acceptance.
///
/// It has one priority on each edge, and the least priorities that its graph allows.
///
/// ```
/// use omega_complement::omega_automaton::format;
/// use omega_complement::{Budget, determinize};
///
/// let finally_always_a = format::parse(
///     r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 1 Inf(0)
///        --BODY-- State: 0 [t] 0 [0] 1 State: 1 {0} [0] 1 --END--"#,
/// )?;
/// let budget = Budget::unlimited();
/// let parity = determinize(&finally_always_a, &budget)?;
/// assert!(parity.properties(&budget)?.deterministic);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn determinize(automaton: &OmegaAutomaton, budget: &Budget) -> Result<OmegaAutomaton, Stop> {
    let (mut graph, labels) = if automaton.graph.is_deterministic(&mut automaton.labels.clone())? {
        of_deterministic(automaton, budget)?
    } else {
        by_subsets(automaton, budget)?
    };
    minimize_priorities(&mut graph, budget)?;

    // Where no cycle has priority 0, all priorities move down by one, and the odd ones accept.
    let sccs = graph.sccs(budget)?;
    let priority = |edge: &Edge| Priority::from_marks(edge.marks).0;
    let on_cycles = graph.all_edges().filter(|(source, edge)| sccs.together(*source, edge.target));
    let least = on_cycles.map(|(_, edge)| priority(&edge)).min().unwrap_or(0);
    let priority = |edge: &Edge| SetId::from_raw(priority(edge).saturating_sub(least));
    let count =
        graph.edges.items().iter().map(|edge| priority(edge).index() + 1).max().unwrap_or(1);
    let even = Acceptance::parity_min_even(count);
    let acceptance = if Priority(least).rejects() { even.dual() } else { even };
    let mut result = OmegaAutomaton::new(automaton.alphabet.clone(), labels, acceptance, graph);
    for edge in result.graph.edges.items_mut() {
        edge.marks = result.mark_table.marks([priority(edge)])?;
    }
    Ok(result)
}

fn of_deterministic(automaton: &OmegaAutomaton, budget: &Budget) -> Result<(Graph, Labels), Stop> {
    let copies = |budget: &Budget| by_copies(automaton, budget);
    let subsets = |budget: &Budget| by_subsets(automaton, budget);
    let work = 8 * FAIR_CHANCE + COPY_WORK * automaton.edge_count() as u64;
    let Some(copied) = budget.attempt(work, copies)? else {
        return contest(copies, &[(4, &|budget| subsets(budget).map(Some))], budget);
    };
    if copied.0.edge_count() > MANY_EDGES {
        return Ok(copied);
    }
    // Subsets also find the states that have one language.
    let other = budget.attempt(8 * FAIR_CHANCE, subsets)?;
    Ok(other.filter(|other| other.0.state_count() < copied.0.state_count()).unwrap_or(copied))
}

fn with_priorities(Parity { mut graph, priorities, .. }: Parity) -> Graph {
    let edges = graph.edges.items_mut().iter_mut().zip(priorities);
    edges.for_each(|(edge, priority)| edge.marks = Priority(priority).into_marks());
    graph
}

/// A deterministic `automaton` with copies of its states, a sink, and a [`Priority`] on each edge.
fn by_copies(automaton: &OmegaAutomaton, budget: &Budget) -> Result<(Graph, Labels), Stop> {
    let OmegaAutomaton { alphabet, mut labels, acceptance, mark_table, mut graph, .. } =
        automaton.clone().reduce_within(0, budget)?;
    let [accepting, rejecting] = [0, 1].map(|priority| Priority(priority).into_marks());
    if acceptance == Acceptance::buchi() {
        graph.remark(|_, edge| if edge.marks == Marks::ACCEPTING { accepting } else { rejecting });
    } else {
        budget.enter("decomposing cycles");
        graph = with_priorities(graph.to_parity(&acceptance, &mark_table, budget)?);
        graph = merge_bisimilar(&graph, &mut labels, budget)?;
    }
    let (universe, sink) = (alphabet.universe(&mut labels)?, StateId::at(graph.state_count()));
    if let Some(complete) = leading_to_a_sink(&graph, universe, &mut labels, budget)? {
        graph = complete;
        let stay = Edge { target: sink, marks: rejecting, label: universe };
        graph.edges.push_row((universe != Label::FALSE).then_some(stay));
    }
    Ok((graph, labels))
}

/// Macrostates with a [`Priority`] on each edge, of which those with one language are merged where that is safe.
fn by_subsets(automaton: &OmegaAutomaton, budget: &Budget) -> Result<(Graph, Labels), Stop> {
    let (alphabet, mut labels, input) = automaton.clone().into_buchi_parts(budget)?;
    let universe = alphabet.universe(&mut labels)?;
    let input = input::convert(input, Method::Safra, &mut labels, budget)?;
    let before = budget.spent();
    let powerset = input::full_powerset(input, universe, &mut labels, budget)?;
    let sets = powerset.input().sets;
    let Regions { subset_automaton, levels, .. } = Regions::new(powerset.levels(), sets, budget)?;
    budget.enter("exploring macrostates");
    let mut candidates = candidates(&levels, &subset_automaton.initial, sets, budget)?;
    candidates.sort_by_key(|candidate| candidate.levels.len());

    budget.enter("reducing the result");
    for candidate in &mut candidates {
        minimize_priorities(&mut candidate.graph, budget)?;
    }
    let Macrostates { graph, levels } = &candidates[0];
    let mut tails = Tails::of_parity(graph, |state| levels[state.index()], budget)?;
    let work = Languages::allowance(budget.spent() - before);
    let languages =
        Languages::new(&powerset, &subset_automaton, &mut tails, work, &mut labels, budget)?;
    drop(tails);
    let reduce = |Macrostates { mut graph, levels }| {
        let language = |state: StateId| Some(languages.of(levels[state.index()]));
        graph.enter_last_copies(languages.count(), language, budget)?;
        merge_bisimilar(&graph.reachable_where(|_, _| true, budget)?.0, &mut labels, budget)
    };
    let results = candidates.into_iter().map(reduce).collect::<Result<Vec<_>, _>>()?;
    Ok((results.into_iter().min_by_key(Graph::state_count).unwrap_or_default(), labels))
}

/// A graph with a [`Priority`] on each edge, and the level of each state.
struct Macrostates {
    graph: Graph,
    levels: Vec<StateId>,
}

/// What the constructions give in a fair time, or else the quickest.
fn candidates(
    levels: &Levels,
    initial: &[StateId],
    sets: usize,
    budget: &Budget,
) -> Result<Vec<Macrostates>, Stop> {
    let by_trees = |budget: &Budget| {
        let Explorer { graph, macrostates, .. } =
            explored(Safra::new(sets), levels, initial, budget)?;
        Ok(Macrostates {
            levels: graph.states().map(|state| macrostates.level(state)).collect(),
            graph,
        })
    };
    let by_seniority = |budget: &Budget| {
        let runs = explored(Seniority::new(sets), levels, initial, budget)?;
        let (acceptance, table) = runs.construction.condition();
        let parity = runs.graph.to_parity(&acceptance, table, budget)?;
        let levels = parity.origins.iter().map(|&state| runs.macrostates.level(state)).collect();
        Ok(Macrostates { graph: with_priorities(parity), levels })
    };
    let members = levels.vertices().items();
    if members.iter().any(Member::is_general)
        || members.iter().all(|member| member.kind == BlockKind::Weak)
    {
        return Ok(vec![by_trees(budget)?]);
    }
    let quick =
        [budget.attempt(FAIR_CHANCE, by_trees)?, budget.attempt(FAIR_CHANCE, by_seniority)?];
    let mut found: Vec<_> = quick.into_iter().flatten().collect();
    if found.is_empty() {
        found.push(contest(by_seniority, &[(1, &|budget| by_trees(budget).map(Some))], budget)?);
    }
    Ok(found)
}

fn explored<C: Construction>(
    construction: C,
    levels: &Levels,
    initial: &[StateId],
    budget: &Budget,
) -> Result<Explorer<C>, Stop> {
    let mut explorer = Explorer::new(construction).started(initial, levels)?;
    explorer.explore(levels, |_| true, u64::MAX, budget)?;
    Ok(explorer)
}

#[cfg(test)]
mod tests {
    use omega_automaton::random::{Generator, Model};

    use super::*;

    #[test]
    fn seniority_and_trees_accept_the_same_words() -> Result<(), Stop> {
        let (mut random, budget, mut compared) = (Generator::new(9), Budget::unlimited(), 0);
        for case in 0..5000 {
            let (states, density, sets) =
                (2 + case % 4, [0.9, 1.1, 1.3][case % 3], 1 + case % 7 / 3);
            let model = Model { states, propositions: 1, density, sets, accepting: 0.5 };
            let mut given =
                random.tabakov_vardi(&model)?.union(&random.tabakov_vardi(&model)?, &budget)?;
            if case % 2 == 0 {
                // Runs keep arriving from a first state that waits.
                let (first, label) =
                    (StateId::at(given.state_count()), omega_automaton::Label::TRUE);
                let targets = std::mem::replace(&mut given.graph.initial, vec![first]);
                let edge = |target| Edge { target, marks: Marks::NONE, label };
                given.graph.edges.push_row(targets.into_iter().chain([first]).map(edge));
            }
            let (alphabet, mut labels, input) = given.into_buchi_parts(&budget)?;
            let universe = alphabet.universe(&mut labels)?;
            let input = input::convert(input, Method::Safra, &mut labels, &budget)?;
            let powerset = input::full_powerset(input, universe, &mut labels, &budget)?;
            let sets = powerset.input().sets;
            let regions = Regions::new(powerset.levels(), sets, &budget)?;
            let found =
                candidates(&regions.levels, &regions.subset_automaton.initial, sets, &budget)?;
            let [trees, runs] = &found[..] else { continue };
            let with = |Macrostates { graph, .. }: &Macrostates, acceptance: Acceptance| {
                let mut graph = graph.clone();
                graph.remark(|_, edge| Marks::from_bits(1 << Priority::from_marks(edge.marks).0));
                OmegaAutomaton::new(alphabet.clone(), labels.clone(), acceptance, graph)
            };
            let even = Acceptance::parity_min_even(30);
            for (one, other) in [(trees, runs), (runs, trees)] {
                let difference =
                    with(one, even.clone()).product(&with(other, even.dual()), &budget)?;
                assert!(difference.is_empty(&budget)?, "case {case}");
            }
            compared += 1;
        }
        assert!(compared > 100, "{compared}");
        Ok(())
    }
}
