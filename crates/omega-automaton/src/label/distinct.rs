//! The labels that occur in a graph, and their letter classes.

use omega_core::{Budget, Stop};

use super::{Classes, Label, Labels};
use crate::Graph;

/// The labels of a graph's edges, each once, in the order of first use.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct DistinctLabels {
    list: Vec<Label>,
    positions: Vec<u32>,
}

impl DistinctLabels {
    /// Collects the labels of `graph`.
    pub fn new(graph: &Graph, labels: &Labels) -> Self {
        let mut distinct =
            Self { list: Vec::new(), positions: vec![u32::MAX; labels.index_bound()] };
        let mut count = 0;
        for edge in graph.edges.items() {
            let position = &mut distinct.positions[edge.label.index()];
            if *position == u32::MAX {
                *position = count;
                count += 1;
                distinct.list.push(edge.label);
            }
        }
        distinct
    }

    /// The labels.
    pub fn list(&self) -> &[Label] {
        &self.list
    }

    /// Where a label of the graph stands in the list.
    #[inline]
    pub fn position(&self, label: Label) -> usize {
        self.positions[label.index()] as usize
    }

    /// The classes of all labels, unless splitting them is slow or an edge of `graph` would on
    /// average span more than a few groups of `group` classes.
    pub fn classes_if_few(
        &self,
        group: usize,
        graph: &Graph,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Option<Classes>, Stop> {
        let work = 100_000 + 1024 * self.list.len() as u64;
        let classes = budget.attempt(work, |budget| Classes::new(&self.list, labels, budget))?;
        Ok(classes.filter(|classes| {
            let spans = graph
                .edges
                .items()
                .iter()
                .map(|edge| classes.of_label(self.position(edge.label)).len());
            spans.sum::<usize>() <= 16 * group * graph.edge_count()
        }))
    }
}
