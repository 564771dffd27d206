//! Reads a run back from the reasons of the facts.

use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, Stop};

use super::{Call, Content, Context, Edge, FactId, Reason};
use crate::search::contents::{Node, Store};
use crate::search::controls::Controls;
use crate::search::{Global, Machine, Step};
use crate::{MAX_WITNESS, StackId, StackSymbolId};

impl Context {
    /// Appends, last first, the steps from a starting fact to a fact with this global and content,
    /// or with any content. Gives the tag and content at the start, or `None` if it takes too long.
    ///
    /// The context must have reached such a configuration.
    pub fn undo<M: Machine>(
        &self,
        (stack, global, content): (StackId, Global, Option<&Content>),
        controls: &Controls<M>,
        store: &Store,
        steps: &mut Vec<Step>,
        budget: &Budget,
    ) -> Result<Option<(u32, Content)>, Stop> {
        let point_of = |fact: FactId| controls.point(self.facts[fact.index()].control);
        let fits = |&fact: &FactId| {
            point_of(fact).global == global
                && content.is_none_or(|it| it.local == point_of(fact).local)
        };
        let ends = FactId::range(self.facts.len()).filter(fits);
        let (mut fact, mut path) =
            self.spell(ends, content.map(|it| &it.tops[..]), store, budget)?;
        let top_of = |edge: Edge| match edge {
            Edge::Own(cell) => controls.get(self.calls.0[cell.index()].0.by).push,
            Edge::Stored(top) => Some(top),
        };
        while steps.len() <= MAX_WITNESS {
            budget.spend(8)?;
            let (source, by, edge) = match self.facts[fact.index()].reason {
                Reason::Start(tag) => {
                    let tops = path.into_iter().filter_map(top_of).collect();
                    return Ok(Some((tag, Content { local: point_of(fact).local, tops })));
                }
                Reason::Internal(source, by) => (source, by, None),
                Reason::Return(source, by, edge) => {
                    path.extend(edge);
                    (source, by, edge)
                }
                Reason::Entry => {
                    let edge @ Some(Edge::Own(cell)) = path.pop() else {
                        unreachable!("a path from an own node begins with an own edge")
                    };
                    let (Call { caller, by, .. }, _) = self.calls.0[cell.index()];
                    (caller, by, edge)
                }
            };
            let (symbol, top) = (controls.get(by).symbol, edge.and_then(top_of));
            steps.push(Step { stack, from: point_of(source), symbol, top, to: point_of(fact) });
            fact = source;
        }
        Ok(None)
    }

    /// One of the facts, and a path from its node that spells `tops` or is shortest. The top is last.
    fn spell(
        &self,
        facts: impl Iterator<Item = FactId>,
        tops: Option<&[StackSymbolId]>,
        store: &Store,
        budget: &Budget,
    ) -> Result<(FactId, Vec<Edge>), Stop> {
        // A node with the height still to spell, the fact above it, and the way there.
        let mut reached = IndexMap::<(Node, usize), (FactId, Option<(usize, Edge)>)>::default();
        for fact in facts {
            let root = (self.facts[fact.index()].node, tops.map_or(0, <[_]>::len));
            reached.entry(root).or_insert((fact, None));
        }
        budget.spend(self.facts.len())?;
        let (mut next, mut edges) = (0, Vec::new());
        loop {
            let (&(node, height), &(fact, way)) =
                reached.get_index(next).expect("the content is reached");
            if let Some(own) = node.own() {
                let mut groups = self.nodes[own].groups;
                while let Some((_, group)) = self.group_lists.next(&mut groups) {
                    edges.extend(self.own_edges(group).map(|(cell, link)| (Edge::Own(cell), link)));
                }
                // The oldest edges have the shortest derivations.
                edges.reverse();
            } else if height == 0 && store.holds_empty(node) {
                let back = std::iter::successors(way, |&(before, _)| reached[before].1);
                return Ok((fact, back.map(|(_, edge)| edge).collect()));
            } else {
                edges.extend(store.links(node).iter().map(|&link| (Edge::Stored(link.0), link)));
            }
            budget.spend(8 * (1 + edges.len()))?;
            for (edge, (top, below)) in edges.drain(..) {
                if tops.is_none_or(|tops| tops[..height].last() == Some(&top)) {
                    let key = (below, height.saturating_sub(1));
                    reached.entry(key).or_insert((fact, Some((next, edge))));
                }
            }
            next += 1;
        }
    }
}
