//! The part of a large drawing that is worth a look.

use super::{Arrow, Drawing, NodeId};
use crate::hash::IndexSet;
use crate::{Id, Rows};

/// Well below the limits of SVG, so that the layout is quick.
const NODES: usize = 50;
const ARROWS: usize = 100;

impl Drawing {
    /// Up to 50 nodes and 100 arrows: the evidence from its start, and then its neighbours.
    ///
    /// The title says how much is shown.
    #[must_use]
    pub fn excerpt(&self) -> Self {
        let by_source =
            self.arrows.iter().enumerate().map(|(at, arrow)| (arrow.source.index(), at));
        let leaving = Rows::grouped(self.nodes.len(), by_source);
        let out = |node: NodeId| leaving[node.index()].iter().map(|&at| &self.arrows[at]);
        let spread = |kept: &mut IndexSet<NodeId>, follows: fn(&&Arrow) -> bool| {
            for next in 0..NODES {
                let Some(&node) = kept.get_index(next) else { break };
                kept.extend(out(node).filter(follows).map(|arrow| arrow.target).take(ARROWS));
            }
        };
        let is_evidence = |&node: &NodeId| {
            self.nodes[node.index()].highlighted || out(node).any(|arrow| arrow.highlighted)
        };
        let (all, initial) = (NodeId::range(self.nodes.len()), self.initial.iter().copied());
        let mut kept = IndexSet::from_iter(initial.clone().filter(is_evidence).take(1));
        spread(&mut kept, |arrow| arrow.highlighted);
        kept.extend(all.clone().filter(is_evidence).chain(initial.clone()).take(NODES));
        kept.extend(all.take(usize::from(kept.is_empty())));
        spread(&mut kept, |_| true);
        kept.truncate(NODES);

        let renumbered = |node| kept.get_index_of(&node).map(NodeId::at);
        let inner = |arrow: &Arrow| {
            let (source, target) = (renumbered(arrow.source)?, renumbered(arrow.target)?);
            Some(Arrow { source, target, ..arrow.clone() })
        };
        let mut arrows = Vec::from_iter(kept.iter().flat_map(|&node| out(node)).filter_map(inner));
        // Otherwise the arrows that reach a node first, so that it does not float alone.
        let mut reached = IndexSet::default();
        arrows.sort_by_cached_key(|arrow| (!arrow.highlighted, !reached.insert(arrow.target)));
        arrows.truncate(ARROWS);
        let title = format!(
            "{}\nan excerpt: {} of {} nodes, {} of {} arrows",
            self.title,
            kept.len(),
            self.nodes.len(),
            arrows.len(),
            self.arrows.len()
        );
        Self {
            title: title.trim_start().to_owned(),
            nodes: kept.iter().map(|node| self.nodes[node.index()].clone()).collect(),
            initial: initial.filter_map(renumbered).collect(),
            arrows,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Shape;
    use super::*;

    #[test]
    fn the_evidence_stays_however_far_it_lies() {
        let mut drawing = Drawing::default();
        let ids =
            Vec::from_iter((0..900).map(|n| drawing.node(n.to_string(), Shape::Box).unwrap()));
        drawing.initial.push(ids[0]);
        ids.iter().for_each(|&id| _ = drawing.arrow(ids[0], id, "aside"));
        for (from, to) in [(0, 899), (899, 500), (500, 899)] {
            drawing.arrow(ids[from], ids[to], "run").highlighted = true;
        }
        let part = drawing.excerpt();
        let name = |node: NodeId| part.nodes[node.index()].label.as_str();
        let run = part.arrows.iter().filter(|arrow| arrow.highlighted);
        let run = Vec::from_iter(run.map(|arrow| [name(arrow.source), name(arrow.target)]));
        assert_eq!(run, [["0", "899"], ["899", "500"], ["500", "899"]]);
        assert_eq!(part.title, "an excerpt: 50 of 900 nodes, 53 of 903 arrows");
    }
}
