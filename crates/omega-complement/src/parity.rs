//! The least priorities that keep every cycle of a parity automaton as accepting as it was.
//!
//! Source: Carton and Maceiras, "Computing the Rabin index of a parity automaton", 1999.

use omega_automaton::{Edge, Graph};
use omega_core::graph::Sccs;
use omega_core::{Budget, Id, Rows, StateId, Stop};

use crate::construction::Priority;
use crate::kernel::Colour;

/// An edge that is left, with its position in the whole graph.
#[derive(Clone, Copy)]
struct Link {
    target: StateId,
    priority: Priority,
    position: u32,
}

/// Minimises the [`Priority`] of each edge. Edges on no cycle get 0.
///
/// Gives a state and the old priority for each maximal component in which that priority is the least.
pub(crate) fn minimize_priorities(
    graph: &mut Graph,
    budget: &Budget,
) -> Result<Vec<(StateId, Priority)>, Stop> {
    let mut components = Vec::new();
    let links = |state: StateId| {
        let link = |(edge, position): (&Edge, usize)| Link {
            target: edge.target,
            priority: Priority::from_marks(edge.marks),
            position: position as u32,
        };
        graph.out(state).iter().zip(graph.edges.span(state.index())).map(link)
    };
    u32::try_from(graph.edge_count())
        .or(Err(Stop::Capacity { of: "edges", limit: u32::MAX.into() }))?;
    // Each round peels the least priority off each component of what is left. A state of `left` has
    // its id in `graph`, and the priority of the last peel.
    let mut left = Rows::with_capacity(graph.state_count(), graph.edge_count());
    graph.states().for_each(|state| left.push_row(links(state)));
    let mut peeled = graph.states().map(|state| (state, Priority(0))).collect::<Vec<_>>();
    let (edges, mut next) = (graph.edges.items_mut(), Rows::default());
    while !left.is_empty() {
        let targets = |state: StateId| left[state.index()].iter().map(|link: &Link| link.target);
        let (states, sccs) = (StateId::range(left.len()), Sccs::new(left.len(), targets, budget)?);
        budget.spend(3 * left.items().len())?;
        let mut least = vec![None; sccs.count()];
        for (state, links) in states.clone().zip(left.iter()) {
            let own = sccs.of(state);
            let inside = links.iter().filter(|link| sccs.of(link.target) == own);
            least[own.index()] = inside.map(|link| link.priority).chain(least[own.index()]).min();
        }
        components.extend(sccs.ids().filter_map(|component| {
            Some((peeled[sccs.members(component)[0].index()].0, least[component.index()]?))
        }));
        let (mut new_id, mut kept) = (vec![StateId::default(); left.len()], 0);
        for (state, links) in states.zip(left.iter()) {
            let ((origin, outer), own) = (peeled[state.index()], sccs.of(state));
            let least = least[own.index()];
            let changes = least.is_some_and(|least| least.rejects() != outer.rejects());
            let inner = Priority(outer.0 + u32::from(changes));
            for link in links {
                let marks = &mut edges[link.position as usize].marks;
                if sccs.of(link.target) != own {
                    *marks = outer.into_marks();
                } else if Some(link.priority) == least {
                    *marks = inner.into_marks();
                } else {
                    next.push(*link);
                }
            }
            if least.is_some() {
                next.close_row();
                (new_id[state.index()], peeled[kept]) = (StateId::at(kept), (origin, inner));
                kept += 1;
            }
        }
        next.items_mut().iter_mut().for_each(|link| link.target = new_id[link.target.index()]);
        std::mem::swap(&mut left, &mut next);
        next.clear();
    }
    Ok(components)
}
