//! From the alternating automaton of a file to a table.
//!
//! A branch ends in one component, so the file's condition is simplified for each component apart,
//! by the marks that occur there. In a weak component any condition becomes a constant.

use omega_automaton::acceptance::{Atom, Term};
use omega_automaton::{AlternatingAutomaton, Label, Labels, Marks, OmegaAutomaton};
use omega_core::graph::Sccs;
use omega_core::hash::IndexSet;
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, StateId, Stop};

use super::Table;
use crate::{Alternating, Condition, Positive};

/// Why an alternating automaton gave no table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    /// Its condition is none of the [`Condition`]s.
    #[error(
        "an alternating automaton must be weak, generalised Büchi or generalised co-Büchi, with at most {most} sets; this one has the condition {0}",
        most = Marks::INLINE
    )]
    Condition(String),
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
}

/// A condition within one component. A goal is a set of the kinds of marks that occur there.
enum Local {
    Constant(bool),
    /// Each goal recurs; or with `false`, some goal does not.
    Goals(bool, Vec<FixedBitSet>),
    Other,
}

impl Local {
    fn new(
        automaton: &OmegaAutomaton,
        kinds: &IndexSet<Marks>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut values = Vec::new();
        for term in automaton.acceptance.postfix() {
            budget.spend(16 + kinds.len())?;
            let atom = |recurs, Atom { set, negated }| {
                let mut goal = FixedBitSet::with_capacity(kinds.len());
                let has = |&at: &usize| automaton.mark_table.contains(kinds[at], set) != negated;
                goal.extend((0..kinds.len()).filter(has));
                Self::goals(recurs, vec![goal])
            };
            let value = match *term {
                Term::Constant(value) => Self::Constant(value),
                Term::Inf(of) => atom(true, of),
                Term::Fin(of) => atom(false, of),
                Term::And | Term::Or => {
                    let operands = values.pop().zip(values.pop());
                    let (right, left) = operands.expect("an operator follows its operands");
                    Self::join(*term == Term::And, left, right)
                }
            };
            values.push(value);
        }
        Ok(values.swap_remove(0))
    }

    fn goals(recur: bool, mut goals: Vec<FixedBitSet>) -> Self {
        if goals.iter().any(FixedBitSet::is_clear) {
            return Self::Constant(!recur);
        }
        goals.retain(|goal| !goal.is_full());
        goals.sort_unstable();
        goals.dedup();
        match goals.len() {
            0 => Self::Constant(recur),
            1..=Marks::INLINE => Self::Goals(recur, goals),
            _ => Self::Other,
        }
    }

    fn join(is_and: bool, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Constant(value), other) | (other, Self::Constant(value)) => {
                if value == is_and {
                    other
                } else {
                    Self::Constant(value)
                }
            }
            (Self::Goals(recur, left), Self::Goals(same, right)) if recur == same => {
                let unions = left.iter().flat_map(|one| right.iter().map(move |other| one | other));
                Self::goals(
                    recur,
                    if recur == is_and { [&left[..], &right].concat() } else { unions.collect() },
                )
            }
            // If every edge is in one of two goals, a path that leaves one for good meets the other.
            (Self::Goals(recur, left), Self::Goals(_, right))
                if left.iter().all(|one| right.iter().all(|other| (one | other).is_full())) =>
            {
                Self::Goals(!is_and, if recur == is_and { right } else { left })
            }
            _ => Self::Other,
        }
    }
}

struct Imported<'a> {
    automaton: &'a AlternatingAutomaton,
    sccs: Sccs,
    /// For each component, the marks of its inner edges and its condition.
    components: Vec<(IndexSet<Marks>, Local)>,
    condition: Condition,
}

impl Imported<'_> {
    /// The new marks of a branch into `target`. Outside a cycle any would do.
    fn marks(&self, target: StateId, old: Marks) -> Marks {
        let (kinds, local) = &self.components[self.sccs.of(target).index()];
        match (local, kinds.get_index_of(&old)) {
            (Local::Goals(_, goals), Some(kind)) => {
                let missed = (0..goals.len()).filter(|&set| !goals[set].contains(kind));
                let all = Marks::all(self.condition.sets()).bits();
                Marks::from_bits(missed.fold(all, |marks, set| marks ^ 1 << set))
            }
            _ => self.condition.marks_that(!matches!(local, Local::Constant(false))),
        }
    }
}

impl Alternating for Imported<'_> {
    type State = StateId;
    type Symbol = Label;

    fn condition(&self) -> Condition {
        self.condition
    }

    fn initial(&self) -> Positive<StateId> {
        let start = |&end: &_| Positive::all(self.automaton.conjunction(end).map(Positive::state));
        Positive::any(self.automaton.skeleton().graph.initial.iter().map(start))
    }

    fn transition(&self, from: &StateId) -> Positive<StateId, Label> {
        Positive::any(self.automaton.skeleton().graph.out(*from).iter().map(|edge| {
            let branch = |target| Positive::next(target, self.marks(target, edge.marks));
            Positive::on(edge.label)
                & Positive::all(self.automaton.conjunction(edge.target).map(branch))
        }))
    }
}

impl Table<StateId> {
    /// The table of `automaton`, and its labels.
    pub fn import(
        automaton: &AlternatingAutomaton,
        budget: &Budget,
    ) -> Result<(Self, Labels), ImportError> {
        let skeleton = automaton.skeleton();
        let (graph, sccs) = (&skeleton.graph, skeleton.graph.sccs(budget)?);
        let (mut components, mut condition) = (Vec::new(), Condition::Weak);
        for component in sccs.ids() {
            let states =
                sccs.members(component).iter().filter(|q| q.index() < automaton.state_count());
            let inner =
                states.flat_map(|&q| graph.out(q)).filter(|e| sccs.of(e.target) == component);
            let kinds: IndexSet<_> = inner.map(|edge| edge.marks).collect();
            let local = if kinds.is_empty() {
                Local::Constant(true)
            } else {
                Local::new(skeleton, &kinds, budget)?
            };
            condition = match (&local, condition) {
                (Local::Constant(_), _) => condition,
                (Local::Goals(true, goals), Condition::Weak | Condition::Buchi(_)) => {
                    Condition::Buchi(condition.sets().max(goals.len()))
                }
                (Local::Goals(false, goals), Condition::Weak | Condition::CoBuchi(_)) => {
                    Condition::CoBuchi(condition.sets().max(goals.len()))
                }
                _ => return Err(ImportError::Condition(skeleton.acceptance.to_string())),
            };
            components.push((kinds, local));
        }
        let mut labels = skeleton.labels.clone();
        let universe = skeleton.alphabet.universe(&mut labels)?;
        let imported = Imported { automaton, sccs, components, condition };
        Ok((Self::new(&imported, universe, &mut labels, budget)?, labels))
    }
}
