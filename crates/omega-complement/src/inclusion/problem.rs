//! The two sides of an inclusion as the searches want them, and what simulation can do for them.

use omega_automaton::acceptance::MarkTable;
use omega_automaton::reduce::{direct_simulation, merge_bisimilar, more_marks};
use omega_automaton::{Acceptance, Buchi, Edge, Graph, Label, Labels, Marks, Product, Transient};
use omega_core::graph::Sccs;
use omega_core::relation::{Partition, Preorder};
use omega_core::set::{self, FixedBitSet};
use omega_core::{Budget, Id, StateId, Stop};

use super::Word;
use crate::kernel::Pruning;

/// Is the language of `left` within that of `right`? Both are trim, and have one acceptance set.
#[derive(Debug)]
pub(super) struct Problem {
    /// Only edges within accepting components are marked.
    pub left: Buchi,
    /// As many edges as can be are marked.
    pub right: Buchi,
    components: Sccs,
    accepting: FixedBitSet,
    /// Direct simulation on the right states, followed by the left ones.
    order: Option<Preorder>,
}

impl Problem {
    pub fn new(
        left: Buchi,
        right: Buchi,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let with_one_set = |mut buchi: Buchi| {
            buchi.trim(budget)?;
            if buchi.sets != 1 {
                buchi.simplify_marks(budget)?;
            }
            Ok::<_, Stop>(if buchi.sets > 1 { buchi.degeneralize(budget)?.0 } else { buchi })
        };
        let (mut left, mut right) = (with_one_set(left)?, with_one_set(right)?);
        // A file may give each symbol an edge of its own, and every step reads all edges of a level.
        let apart = Partition::discrete(right.state_count());
        right.graph = right.graph.quotient(&apart, labels, budget)?;
        right.saturate_marks(Transient::Marked, budget)?;
        let components = left.graph.sccs(budget)?;
        let accepting = left.accepting_components(&components);
        left.graph.remark(|source, edge| match components.together(source, edge.target) {
            true => edge.marks,
            false => Marks::NONE,
        });
        Ok(Self { left, right, components, accepting, order: None })
    }

    /// Whether an accepting run of the left side can visit `state` infinitely often.
    #[inline]
    pub fn recurs(&self, state: StateId) -> bool {
        self.accepting.contains(self.components.of(state).index())
    }

    /// Whether an accepting run of the left side can take `edge` infinitely often.
    #[inline]
    pub fn recurs_along(&self, source: StateId, edge: &Edge) -> bool {
        self.components.together(source, edge.target) && self.recurs(source)
    }

    /// The states and edges of both sides.
    pub fn size(&self) -> usize {
        [&self.left, &self.right]
            .map(|side| side.state_count() + side.graph.edge_count())
            .iter()
            .sum()
    }

    /// The same question with bisimilar states merged, which keeps every simulation between the sides.
    pub fn merged(&self, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let mut merge = |side: &Buchi| {
            Ok::<_, Stop>(Buchi { graph: merge_bisimilar(&side.graph, labels, budget)?, sets: 1 })
        };
        Self::new(merge(&self.left)?, merge(&self.right)?, labels, budget)
    }

    /// Computes which right states simulate the states of either side, as far as the sides are small.
    pub fn simulate(&mut self, labels: &mut Labels, budget: &Budget) -> Result<(), Stop> {
        let offset = self.right.state_count();
        if offset > Preorder::MAX_STATES {
            return Ok(());
        }
        let related = if self.relates_left() { self.left.state_count() } else { 0 };
        let count = offset + related;
        let sides = Partition::by_key((0..count).map(|state| state < offset))?;
        let within = Preorder::of_blocks(&sides, |lower, upper| upper <= lower, budget)?;
        let mut both = self.right.graph.clone();
        let moved =
            |edge: &Edge| Edge { target: StateId::at(offset + edge.target.index()), ..*edge };
        self.left
            .graph
            .edges
            .iter()
            .take(related)
            .for_each(|row| both.edges.push_row(row.iter().map(moved)));
        self.order = Some(direct_simulation(&both, within, more_marks, labels, budget)?);
        Ok(())
    }

    fn relates_left(&self) -> bool {
        self.left.state_count() + self.right.state_count() <= Preorder::MAX_STATES
    }

    /// The same question on sides that are reduced with about `work` steps each, and whether more
    /// work would change nothing.
    pub fn reduced(
        &self,
        work: u64,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<(Self, bool), Stop> {
        let (mut left, mut right) = (self.left.clone(), self.right.clone());
        let mut finished = true;
        for side in [&mut right, &mut left] {
            finished &=
                side.state_count() > Preorder::MAX_STATES || side.reduce(labels, work, budget)?;
        }
        Ok((Self::new(left, right, labels, budget)?, finished))
    }

    /// Whether one of the right states `subset` is known to simulate the left `state`.
    #[inline]
    pub fn is_covered(&self, state: StateId, subset: &[StateId]) -> bool {
        self.order.as_ref().filter(|_| self.relates_left()).is_some_and(|order| {
            let above = order.row(StateId::at(self.right.state_count() + state.index()));
            subset.iter().any(|upper| set::contains(above, upper.index()))
        })
    }

    /// How sets of right states are made smaller.
    pub fn pruning(&self, budget: &Budget) -> Result<Pruning, Stop> {
        match &self.order {
            Some(order) => Pruning::new(&self.right, order, budget),
            None => Ok(Pruning::none(self.right.state_count())),
        }
    }

    /// `stem`, and then a short word that the left side accepts from `state`.
    pub fn continued(
        &self,
        stem: Vec<Label>,
        state: StateId,
        budget: &Budget,
    ) -> Result<Word, Stop> {
        let graph = Graph { initial: vec![state], edges: self.left.graph.edges.clone() };
        let run = graph.accepting_run(&Acceptance::buchi(), &MarkTable::default(), budget)?;
        let rest = run.expect("the left side is trim").map(|step| step.edge.label);
        Ok(Word { stem: [stem, rest.stem].concat(), ..rest })
    }

    /// Whether the right side rejects `word`, however its letters are chosen.
    pub fn rejects(&self, word: &Word, labels: &mut Labels, budget: &Budget) -> Result<bool, Stop> {
        let edges = (0..)
            .map_while(|position| word.step(position))
            .map(|(&label, next)| [Edge { target: StateId::at(next), marks: Marks::NONE, label }]);
        let word = Graph { initial: vec![StateId::at(0)], edges: edges.collect() };
        let starts = Product::initial_pairs(&self.right.graph, &word);
        let runs =
            Product::new(&self.right.graph, &word, starts, |own, _| Ok(own), labels, budget)?;
        let runs = Buchi { graph: runs.graph, sets: 1 };
        Ok(runs.accepting_components(&runs.graph.sccs(budget)?).is_clear())
    }
}
