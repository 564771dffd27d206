//! A transition system that is written out.

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Id, Names, StateId, Stop};
use smallvec::SmallVec;

use super::Model;

/// A labelled transition system with named states, and actions of type `A`.
#[derive(Clone, Debug)]
pub struct Lts<A> {
    pub(crate) states: Names<StateId>,
    pub(crate) initial: Vec<StateId>,
    pub(crate) edges: Vec<SmallVec<[(A, StateId); 4]>>,
    pub(crate) labels: HashMap<String, HashSet<StateId>>,
}

impl<A> Default for Lts<A> {
    fn default() -> Self {
        Self {
            states: Names::default(),
            initial: Vec::new(),
            edges: Vec::new(),
            labels: HashMap::default(),
        }
    }
}

impl<A> Lts<A> {
    /// The state with this name, which is new if the name is.
    pub fn state(&mut self, name: &str) -> Result<StateId, Stop> {
        let state = self.states.intern(name)?;
        self.edges.resize_with(self.states.len(), SmallVec::new);
        Ok(state)
    }

    /// The name of one of its states.
    pub fn name(&self, state: StateId) -> &str {
        self.states.name(state)
    }

    /// Makes a state initial.
    pub fn start(&mut self, state: &str) -> Result<&mut Self, Stop> {
        let state = self.state(state)?;
        self.initial.push(state);
        Ok(self)
    }

    /// Adds a transition.
    pub fn edge(&mut self, from: &str, action: A, to: &str) -> Result<&mut Self, Stop> {
        let (from, to) = (self.state(from)?, self.state(to)?);
        self.edges[from.index()].push((action, to));
        Ok(self)
    }

    /// Makes `proposition` hold in a state.
    pub fn label(&mut self, state: &str, proposition: &str) -> Result<&mut Self, Stop> {
        let state = self.state(state)?;
        self.labels.entry_ref(proposition).or_default().insert(state);
        Ok(self)
    }
}

impl<A: Clone> Model for Lts<A> {
    type State = StateId;
    type Action = A;

    fn initial_states(&self) -> impl Iterator<Item = StateId> {
        self.initial.iter().copied()
    }

    fn successors(&self, from: &StateId, out: &mut Vec<(A, StateId)>) {
        out.extend_from_slice(&self.edges[from.index()]);
    }

    fn holds(&self, state: &StateId, proposition: &str) -> Option<bool> {
        Some(self.labels.get(proposition)?.contains(state))
    }
}
