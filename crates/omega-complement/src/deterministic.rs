//! Deterministic automata: completing one, and complementing it by its acceptance alone.

use omega_automaton::acceptance::{SetId, Term};
use omega_automaton::{Acceptance, Edge, Graph, Label, Labels, Marks, OmegaAutomaton};
use omega_core::{Budget, Id, StateId, Stop};

/// Past this many edges, a deterministic automaton is only reduced, and gets no subset construction.
pub(crate) const MANY_EDGES: usize = 4000;

/// `graph` with its missing letters led to a further state, whose edges are still to be pushed.
/// `None` if no letter is missing.
pub(crate) fn leading_to_a_sink(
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
