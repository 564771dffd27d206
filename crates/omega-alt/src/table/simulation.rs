//! Direct simulation between the states of an alternating automaton.
//!
//! Sources: Alur, Henzinger, Kupferman and Vardi, "Alternating refinement relations", 1998; Fritz
//! and Wilke, "Simulation relations for alternating Büchi automata", 2005. `q` simulates `p` if each
//! move of `p` is answered, letter by letter, by a move of `q` each of whose branches simulates one
//! of `p`'s, with marks that are no worse. Then `q` accepts every word that `p` does.
//!
//! It stands apart from [`omega_core::relation::simulation`], where a move has one target: here the
//! answer needs all its branches at once, so no row can be cut by the predecessors of another.

use omega_automaton::{Label, Labels};
use omega_core::set::{self, BitMatrix, FixedBitSet};
use omega_core::{Budget, Id, StateId, Stop};

use super::{Branch, Table};

/// The most work that goes into one simulation: a fraction of a second.
const EFFORT: u64 = 1 << 26;

/// The greatest simulation, or equality where that takes too long.
pub(crate) struct Simulation(Option<BitMatrix>);

impl Simulation {
    /// Whether it is just equality, for lack of time.
    pub fn gave_up(&self) -> bool {
        self.0.is_none()
    }

    /// Whether `upper` simulates `lower`.
    pub fn holds(&self, lower: StateId, upper: StateId) -> bool {
        self.0.as_ref().map_or(lower == upper, |above| above.contains(lower.index(), upper.index()))
    }
}

impl<S> Table<S> {
    pub(crate) fn simulation(
        &self,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Simulation, Stop> {
        Ok(Simulation(budget.attempt(EFFORT, |budget| self.refine(labels, budget))?))
    }

    /// A row depends only on the rows of its successors, so each component is finished in turn.
    fn refine(&self, labels: &mut Labels, budget: &Budget) -> Result<BitMatrix, Stop> {
        let (count, sccs) = (self.state_count(), self.sccs(budget)?);
        budget.spend(count.saturating_mul(count).saturating_mul(4))?;
        let mut above = BitMatrix::new(count, count);
        self.ids()
            .for_each(|lower| (0..count).for_each(|upper| above.insert(lower.index(), upper)));
        let fold = |row: &[Branch]| row.iter().fold(0, |all, b| all | 1 << (b.target.index() % 64));
        let targets: Vec<u64> = self.branches.iter().map(fold).collect();
        let (mut candidates, mut implied) = (Vec::new(), Vec::new());
        let (mut shrunk, mut news) = (FixedBitSet::with_capacity(count), Vec::new());
        for members in sccs.ids().map(|component| sccs.members(component)) {
            let mut stale = members.to_vec();
            while !stale.is_empty() {
                for &lower in stale.iter().rev() {
                    candidates.clear();
                    candidates.extend(set::members(above.row(lower.index())).map(StateId::at));
                    implied.clear();
                    implied.extend(self.moves(lower).map(|(_, given)| {
                        let rows = given.iter().flat_map(|branch| above.row(branch.target.index()));
                        rows.fold(0, |all, word| all | word)
                    }));
                    let folded = [&targets[..], &implied];
                    for &upper in candidates.iter().filter(|&&upper| upper != lower) {
                        if !self.answers(upper, lower, &above, folded, labels, budget)? {
                            set::remove(above.row_mut(lower.index()), upper.index());
                            news.extend((!shrunk.put(lower.index())).then_some(lower));
                        }
                    }
                }
                let has_news =
                    |state| self.branches(state).any(|b| shrunk.contains(b.target.index()));
                stale = members.iter().copied().filter(|&state| has_news(state)).collect();
                budget.spend(8 * members.len())?;
                news.drain(..).for_each(|state| shrunk.remove(state.index()));
            }
        }
        Ok(above)
    }

    /// `targets` has those of each move folded into a word, and `implied` the states above those of
    /// each move of `lower`. They rule out most answers at once.
    fn answers(
        &self,
        upper: StateId,
        lower: StateId,
        above: &BitMatrix,
        [targets, implied]: [&[u64]; 2],
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        for ((label, given), &implied) in self.moves(lower).zip(implied) {
            let is_given = |asked: &Branch| {
                given.iter().any(|branch| {
                    self.condition.at_most(branch.marks, asked.marks)
                        && above.contains(branch.target.index(), asked.target.index())
                })
            };
            let (moves, mut work) = (self.moves.span(upper.index()), 4 + given.len());
            let answering = moves.clone().filter(|&at| targets[at] & !implied == 0).filter(|&at| {
                work += 4 * given.len();
                self.branches[at].iter().all(is_given)
            });
            let is_answered = labels.charging(budget, |labels| {
                let covered = labels.union(answering.map(|at| self.moves.items()[at]))?;
                Ok(covered != Label::FALSE && labels.implies(label, covered)?)
            })?;
            budget.spend(work + moves.len())?;
            if !is_answered {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
