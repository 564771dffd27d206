//! Symbolic edges as the moves of a simulation game.
//!
//! Labels become masks over the letter classes of the whole graph. Where the classes are too many,
//! a move keeps its label, and must be answered by one edge with a wider label: that relation is
//! smaller than the greatest simulation, but still a simulation.

use omega_core::relation::{Move, MoveKind};
use omega_core::set::BitMatrix;
use omega_core::{Budget, Id, Interner, Rows, Stop};

use crate::label::DistinctLabels;
use crate::{Graph, Label, Labels, Marks};

/// The moves of a graph, and which kind answers which.
pub(super) struct Moves {
    pub rows: Rows<Move>,
    pub answers: BitMatrix,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Letters {
    /// The classes from `64 * n` on.
    Word(usize),
    Whole(Label),
}

impl Moves {
    pub fn new(
        graph: &Graph,
        at_most: impl Fn(Marks, Marks) -> bool,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let distinct = DistinctLabels::new(graph, labels);
        let masks: Rows<(Letters, u64)> =
            match distinct.classes_if_few(64, graph, labels, budget)? {
                Some(classes) => (0..distinct.list().len())
                    .map(|position| {
                        let words = classes
                            .of_label(position)
                            .chunk_by(|a, b| a.index() / 64 == b.index() / 64);
                        words.map(|word| {
                            let mask =
                                word.iter().fold(0, |mask, class| mask | 1 << (class.index() % 64));
                            (Letters::Word(word[0].index() / 64), mask)
                        })
                    })
                    .collect(),
                None => distinct.list().iter().map(|&label| [(Letters::Whole(label), 1)]).collect(),
            };
        let mut kinds = Interner::<MoveKind, (Letters, Marks)>::default();
        let mut rows = Rows::default();
        for edges in graph.edges.iter() {
            for edge in edges {
                for &(group, letters) in &masks[distinct.position(edge.label)] {
                    rows.push(Move {
                        state: edge.target,
                        kind: kinds.intern((group, edge.marks))?,
                        letters,
                    });
                }
            }
            rows.close_row();
        }
        budget.spend(4 * rows.items().len() + kinds.len().saturating_mul(kinds.len()))?;
        let mut answers = BitMatrix::new(kinds.len(), kinds.len());
        for (asking, &(letters, marks)) in kinds.iter().enumerate() {
            for (answering, &(other_letters, other_marks)) in kinds.iter().enumerate() {
                let covers = match (letters, other_letters) {
                    (Letters::Whole(label), Letters::Whole(other)) => {
                        budget.spend(16)?;
                        labels.charging(budget, |labels| labels.implies(label, other))?
                    }
                    _ => letters == other_letters,
                };
                if covers && at_most(marks, other_marks) {
                    answers.insert(asking, answering);
                }
            }
        }
        Ok(Self { rows, answers })
    }
}
