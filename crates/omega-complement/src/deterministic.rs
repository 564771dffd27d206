//! Deterministic automata: making one, and complementing one by its acceptance alone.

use omega_automaton::acceptance::{SetId, Term};
use omega_automaton::reduce::merge_bisimilar;
use omega_automaton::{Acceptance, Buchi, Edge, Graph, Label, Labels, Marks, OmegaAutomaton};
use omega_core::{Budget, Id, StateId, Stop};

use crate::assembly::{Languages, Tails};
use crate::construction::{Priority, Safra};
use crate::kernel::{Colour, Explorer, Regions};
use crate::parity::minimize_priorities;
use crate::{Method, input};

/// Past this many edges, a deterministic automaton is only reduced, and gets no subset construction.
pub(crate) const MANY_EDGES: usize = 4000;

/// An equivalent automaton that is deterministic and complete, with "parity min even" or "parity
/// min odd" acceptance.
///
/// It has Safra trees as states, one priority on each edge, and the least priorities that its graph allows.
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
    let (alphabet, mut labels, input) = automaton.clone().into_buchi_parts(budget)?;
    let universe = alphabet.universe(&mut labels)?;
    let input = input::convert(input, Method::Safra, &mut labels, budget)?;
    let mut graph =
        if input.graph.edge_count() > MANY_EDGES && input.graph.is_deterministic(&mut labels)? {
            as_it_is(input, universe, &mut labels, budget)?
        } else {
            by_trees(input, universe, &mut labels, budget)?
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
    let mut result = OmegaAutomaton::new(alphabet, labels, acceptance, graph);
    for edge in result.graph.edges.items_mut() {
        edge.marks = result.mark_table.marks([priority(edge)])?;
    }
    Ok(result)
}

/// A deterministic `input` with a sink, and with a [`Priority`] on each edge.
fn as_it_is(
    mut input: Buchi,
    universe: Label,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Graph, Stop> {
    input.reduce_quickly(labels, budget)?;
    let mut graph = if input.sets == 1 { input.graph } else { input.degeneralize(budget)?.0.graph };
    let [accepting, rejecting] = [0, 1].map(|priority| Priority(priority).into_marks());
    graph.remark(|_, edge| if edge.marks == Marks::ACCEPTING { accepting } else { rejecting });
    let Some(mut complete) = leading_to_a_sink(&graph, universe, labels, budget)? else {
        return Ok(graph);
    };
    let sink = StateId::at(graph.state_count());
    complete.edges.push_row([Edge { target: sink, marks: rejecting, label: universe }]);
    Ok(complete)
}

/// Safra trees with a [`Priority`] on each edge, of which those with one language are merged where that is safe.
fn by_trees(
    input: Buchi,
    universe: Label,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Graph, Stop> {
    let before = budget.spent();
    let powerset = input::full_powerset(input, universe, labels, budget)?;
    let sets = powerset.input().sets;
    let Regions { subset_automaton, levels, .. } = Regions::new(powerset.levels(), sets, budget)?;
    budget.enter("exploring macrostates");
    let mut trees = Explorer::new(Safra::new(sets)).started(&subset_automaton.initial, &levels)?;
    trees.explore(&levels, |_| true, u64::MAX, budget)?;

    budget.enter("reducing the result");
    let (mut graph, level) = (trees.graph, |state| trees.macrostates.level(state));
    minimize_priorities(&mut graph, budget)?;
    let mut tails = Tails::of_parity(&graph, level, budget)?;
    let work = Languages::allowance(budget.spent() - before);
    let languages = Languages::new(&powerset, &subset_automaton, &mut tails, work, labels, budget)?;
    drop(tails);
    graph.enter_last_copies(languages.count(), |state| Some(languages.of(level(state))), budget)?;
    let graph = graph.reachable_where(|_, _| true, budget)?.0;
    merge_bisimilar(&graph, labels, budget)
}

/// `graph` with its missing letters led to a further state, whose edges are still to be pushed.
/// `None` if no letter is missing.
fn leading_to_a_sink(
    graph: &Graph,
    universe: Label,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Option<Graph>, Stop> {
    let sink = StateId::new(graph.state_count())?;
    let mut complete =
        Graph { initial: vec![graph.initial.first().copied().unwrap_or(sink)], ..Graph::default() };
    for edges in graph.edges.iter() {
        budget.spend(8 + 4 * edges.len())?;
        let read = labels.union(edges.iter().map(|edge| edge.label))?;
        let missing =
            Edge { target: sink, marks: Marks::NONE, label: labels.minus(universe, read)? };
        complete.edges.push_row(
            edges.iter().copied().chain((missing.label != Label::FALSE).then_some(missing)),
        );
    }
    Ok((complete.edge_count() > graph.edge_count() || graph.initial.is_empty()).then_some(complete))
}

/// The complement of a deterministic automaton: the dual condition, and a sink for the missing letters.
pub(crate) fn dualize(
    mut automaton: OmegaAutomaton,
    budget: &Budget,
) -> Result<OmegaAutomaton, Stop> {
    let OmegaAutomaton {
        alphabet, labels, acceptance, mark_table, graph, name, state_names, ..
    } = &mut automaton;
    (*acceptance, *name, *state_names) = (acceptance.dual(), None, Vec::new());
    let universe = alphabet.universe(labels)?;
    let Some(mut complete) = leading_to_a_sink(graph, universe, labels, budget)? else {
        return Ok(automaton);
    };
    let sink = StateId::at(graph.state_count());
    let marks = if acceptance.accepts(|atom| atom.negated) {
        Marks::NONE
    } else if acceptance.accepts(|atom| !atom.negated) {
        let named = acceptance.postfix().iter().filter_map(|term| match term {
            Term::Inf(atom) | Term::Fin(atom) => Some(atom.set),
            _ => None,
        });
        mark_table.marks(named)?
    } else {
        let fresh = SetId::new(acceptance.set_count())?;
        let postfix = acceptance
            .postfix()
            .iter()
            .copied()
            .chain([Term::Inf(fresh.into()), Term::Or])
            .collect();
        *acceptance = Acceptance::from_postfix(fresh.index() + 1, postfix)
            .expect("the disjunction of two formulas");
        mark_table.marks([fresh])?
    };
    complete.push_state(&mut vec![Edge { target: sink, marks, label: universe }], labels)?;
    *graph = complete;
    Ok(automaton)
}
