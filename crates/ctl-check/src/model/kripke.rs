//! Explores a [`Model`], and checks formulas on its graph.

use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Interner, StateId, Stop};

use super::{Fairness, Model};
use crate::engine::{Checker, Constraints, Edges, Graph, Mark, Question, Sketch, Structure};
use crate::logic::{CoreId, Table};
use crate::{Formula, Path, Trace, Verdict};

/// How many successors are looked up together.
const BATCH: usize = 256;

/// Why a [`Model`] with states `S` and actions `A` gets no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error<S, A> {
    /// Every formula would be true for want of a state.
    #[error("the model has no initial state")]
    NoInitialState,
    /// Every formula would be true for want of a path.
    #[error("no fair path starts in an initial state")]
    NoFairPath,
    /// A shortest path to a state without successor.
    #[error("the model has a deadlock, {} steps from an initial state", .0.actions.len())]
    Deadlock(Path<S, A>),
    /// [`Model::holds`] does not know this name.
    #[error("the model has no proposition `{0}`")]
    UnknownProposition(String),
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
}

type Outcome<T, M> = Result<T, Error<<M as Model>::State, <M as Model>::Action>>;

/// A verdict with its evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer<S, A> {
    /// Whether the formula holds in every fair initial state.
    pub holds: bool,
    /// The counterexample if it does not, or the witness if it does and is existential.
    pub trace: Option<Trace<S, A>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Atom {
    Named(String),
    /// The request of the fairness constraint with this mark.
    Request(Mark),
}

/// The reachable part of a [`Model`], in which every state has a successor.
///
/// A formula takes time linear in its size and in that of the graph. Subformulas are labelled once,
/// also across formulas.
pub struct Kripke<'a, M: Model> {
    model: &'a M,
    fairness: Fairness<'a, M>,
    states: Vec<M::State>,
    table: Table<Atom>,
    checker: Checker<Graph>,
}

impl<'a, M: Model> Kripke<'a, M> {
    /// Searches the states breadth first, and stops at the first deadlock.
    pub fn explore(model: &'a M, fairness: Fairness<'a, M>, budget: &Budget) -> Outcome<Self, M> {
        budget.enter("exploring");
        let mut states = Interner::<StateId, M::State>::default();
        for state in model.initial_states() {
            states.intern(state)?;
            budget.check_states(states.len())?;
            budget.spend(16)?;
        }
        let (initial, mut edges) = (states.len(), Edges::new(fairness.constraints.len()));
        let (mut moves, mut degrees, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        let mut deadlock = None;
        while edges.closed() < states.len() {
            for source in (edges.closed()..states.len()).map(StateId::at).take(BATCH) {
                let before = moves.len();
                if deadlock.is_none() {
                    model.successors(&states[source], &mut moves);
                    deadlock = (moves.len() == before).then_some(source);
                }
                degrees.push(moves.len() - before);
                // Those of the state before, which have been written by now.
                keys.extend(moves[keys.len()..before].iter().map(|(_, target)| states.key(target)));
                budget.spend(16 * (1 + moves.len() - before))?;
                if moves.len() >= BATCH {
                    break;
                }
            }
            keys.extend(moves[keys.len()..].iter().map(|(_, target)| states.key(target)));
            states.check_room(moves.len(), budget)?;
            let mut batch = moves.drain(..).zip(keys.drain(..));
            for degree in degrees.drain(..) {
                for ((action, target), key) in batch.by_ref().take(degree) {
                    let target = states.intern_keyed(key, target)?;
                    budget.check_states(states.len())?;
                    let (source, constraints) =
                        (&states[StateId::at(edges.closed())], fairness.constraints.iter());
                    let met =
                        constraints.enumerate().filter(|(_, (_, often))| often(source, &action));
                    edges.add(target, met.map(|(mark, _)| mark));
                }
                edges.close_state();
            }
        }
        let states = states.into_values();

        let (mut table, mut constraints) = (Table::default(), Constraints::default());
        for ((request, _), mark) in
            fairness.constraints.iter().zip(Mark::range(fairness.constraints.len()))
        {
            match request {
                Some(_) => {
                    constraints.compassion.push((table.atoms.intern(Atom::Request(mark))?, mark))
                }
                None => constraints.justice.push(mark),
            }
        }
        let checker =
            Checker::new(Graph::new(edges, initial, Vec::new()), &table.nodes, constraints);
        let mut kripke = Self { model, fairness, states, table, checker };
        budget.log(format_args!(
            "explicit: {} states, {} edges",
            kripke.states.len(),
            kripke.edge_count()
        ));
        budget.enter("labelling");
        kripke.label_atoms(budget)?;
        if let Some(state) = deadlock {
            let path = kripke
                .checker
                .path_to(&kripke.checker.structure.set_of(&[state], budget)?, budget)?;
            return Err(Error::Deadlock(
                kripke.resolve(&path.expect("it was reached").into()).paths.remove(0),
            ));
        } else if initial == 0 {
            return Err(Error::NoInitialState);
        }
        if kripke.checker.start(budget)?.is_clear() { Err(Error::NoFairPath) } else { Ok(kripke) }
    }

    /// The reachable states, the initial ones first.
    pub fn states(&self) -> &[M::State] {
        &self.states
    }

    /// The number of pairs of a state and a successor.
    pub fn edge_count(&self) -> usize {
        self.checker.structure.edge_count()
    }

    /// Decides whether `formula` holds in every fair initial state.
    pub fn check(
        &mut self,
        formula: &Formula,
        budget: &Budget,
    ) -> Outcome<Answer<M::State, M::Action>, M> {
        let root = self.add(formula, budget)?;
        let answer = self.checker.answer(Question::Ctl(root), budget)?;
        Ok(Answer {
            holds: answer.verdict == Verdict::Holds(true),
            trace: answer.trace.map(|sketch| self.resolve(&sketch)),
        })
    }

    /// The reachable states that have a fair path and satisfy `formula`.
    pub fn satisfying(&mut self, formula: &Formula, budget: &Budget) -> Outcome<Vec<&M::State>, M> {
        let root = self.add(formula, budget)?;
        Ok(self.checker.satisfying(root, budget)?.ones().map(|state| &self.states[state]).collect())
    }

    pub(crate) fn count(
        &mut self,
        formula: &Formula,
        budget: &Budget,
    ) -> Outcome<Option<[crate::BigUint; 2]>, M> {
        let root = self.add(formula, budget)?;
        Ok(self.checker.count(Question::Ctl(root), budget)?)
    }

    fn add(&mut self, formula: &Formula, budget: &Budget) -> Outcome<CoreId, M> {
        // Before anything is stored, so that a misspelt name does not spoil later formulas.
        let atom = |name: &String| match self.model.holds(&self.states[0], name) {
            Some(_) => Ok(Atom::Named(name.clone())),
            None => Err(Error::UnknownProposition(name.clone())),
        };
        let root = self.table.add(&formula.try_map(atom)?)?;
        self.label_atoms(budget)?;
        self.checker.learn(&self.table.nodes);
        Ok(root)
    }

    fn label_atoms(&mut self, budget: &Budget) -> Result<(), Stop> {
        let sets = &mut self.checker.structure.atoms;
        for atom in self.table.atoms.iter().skip(sets.len()) {
            let mut set = FixedBitSet::with_capacity(self.states.len());
            for (at, state) in self.states.iter().enumerate() {
                budget.spend(2)?;
                set.set(
                    at,
                    match atom {
                        Atom::Named(name) => self.model.holds(state, name) == Some(true),
                        Atom::Request(mark) => self.fairness.constraints[mark.index()]
                            .0
                            .as_ref()
                            .is_some_and(|request| request(state)),
                    },
                );
            }
            sets.push(set);
        }
        Ok(())
    }

    /// The graph stores no actions, so the model is asked again for those of a trace.
    fn resolve(&self, sketch: &Sketch<StateId>) -> Trace<M::State, M::Action> {
        let action = |from: &StateId, via: &Option<Mark>, to: &StateId| {
            let (from, mut moves) = (&self.states[from.index()], Vec::new());
            self.model.successors(from, &mut moves);
            let fits = |(action, target): &(M::Action, M::State)| {
                *target == self.states[to.index()]
                    && via
                        .is_none_or(|mark| self.fairness.constraints[mark.index()].1(from, action))
            };
            moves.into_iter().find(fits).expect("a model gives the same successors each time").0
        };
        sketch.map(|state| self.states[state.index()].clone(), action)
    }
}
