//! The checking of CTL, written once over sets of states.
//!
//! A [`Structure`] gives sets and the searches on them: [`Graph`] with bit sets, and the symbolic
//! engine with BDDs. The [`Checker`] labels, decides, and builds the evidence.

mod checker;
mod evidence;
mod graph;

use num_bigint::BigUint;
use omega_core::{Budget, Stop, define_id};

pub(crate) use checker::{Checker, Question};
pub(crate) use graph::{Edges, Graph};

use crate::logic::AtomId;

define_id!(
    /// A set of transitions.
    pub(crate) Mark, "fairness constraints"
);

/// Evidence as an engine finds it. An action is the mark that the transition must have, if any.
pub(crate) type Sketch<S> = crate::Trace<S, Option<Mark>>;

/// Which infinite paths count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// Each of these is taken infinitely often.
    pub justice: Vec<Mark>,
    /// If the proposition holds infinitely often, the mark is taken infinitely often.
    pub compassion: Vec<(AtomId, Mark)>,
}

impl Constraints {
    pub fn is_empty(&self) -> bool {
        self.justice.is_empty() && self.compassion.is_empty()
    }
}

/// A finite Kripke structure, seen through sets of states.
///
/// All sets lie within [`all`](Self::all), which holds the reachable states and perhaps more.
pub(crate) trait Structure {
    type Set: Clone + PartialEq;
    type State: Clone + PartialEq;

    fn all(&self) -> Self::Set;
    fn initial(&self) -> Self::Set;
    fn atom(&self, atom: AtomId, budget: &Budget) -> Result<Self::Set, Stop>;
    fn set_of(&self, states: &[Self::State], budget: &Budget) -> Result<Self::Set, Stop>;

    fn and(&self, a: &Self::Set, b: &Self::Set, budget: &Budget) -> Result<Self::Set, Stop>;
    fn minus(&self, a: &Self::Set, b: &Self::Set, budget: &Budget) -> Result<Self::Set, Stop>;
    fn is_empty(&self, set: &Self::Set) -> bool;
    fn contains(&self, set: &Self::Set, state: &Self::State) -> bool;
    fn pick(&self, set: &Self::Set) -> Option<Self::State>;
    fn count(&self, set: &Self::Set) -> BigUint;

    /// The reachable states.
    fn reachable(&self, budget: &Budget) -> Result<Self::Set, Stop>;
    /// The states that are known to be reachable without further work.
    fn visited(&self) -> Self::Set;
    /// Whether some state of `set` is reachable.
    fn reaches(&self, set: &Self::Set, budget: &Budget) -> Result<bool, Stop>;

    /// The states of `within` with a transition into `to` that has the mark `via`.
    fn pre(
        &self,
        within: &Self::Set,
        via: Option<Mark>,
        to: &Self::Set,
        budget: &Budget,
    ) -> Result<Self::Set, Stop>;

    /// The successors of `set`.
    fn post(&self, set: &Self::Set, budget: &Budget) -> Result<Self::Set, Stop>;

    /// The states with a finite path through `within` to `goal`.
    fn until(
        &self,
        within: &Self::Set,
        goal: &Self::Set,
        budget: &Budget,
    ) -> Result<Self::Set, Stop>;

    /// A subset of `within` that holds all its fair cycles. Each of its states has a successor in
    /// it and, without leaving it, reaches every mark of justice and the mark that compassion asks of it.
    fn fair_core(
        &self,
        within: &Self::Set,
        fairness: &Constraints,
        budget: &Budget,
    ) -> Result<Self::Set, Stop>;

    /// A successor of `from` in `to`, by a transition with the mark `via`.
    fn successor(
        &self,
        from: &Self::State,
        via: Option<Mark>,
        to: &Self::Set,
        budget: &Budget,
    ) -> Result<Option<Self::State>, Stop>;

    /// The states of a shortest path from `from` through `within` to `goal`.
    fn path(
        &self,
        from: &Self::Set,
        within: &Self::Set,
        goal: &Self::Set,
        budget: &Budget,
    ) -> Result<Option<Vec<Self::State>>, Stop>;
}
