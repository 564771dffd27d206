//! Questions about automata that are known in full, answered by a race of several searches.

mod race;
mod runners;
mod twins;

use omega_core::{Budget, SymbolId};
use race::{Pace, Race};
use runners::Question;
use runners::Reading::{Modulo, Plain};
use twins::without_twins;

use crate::answer::Goals;
use crate::operands::Direction::{Backward, Forward};
use crate::{Answer, DEFAULT_MAX_BOUND, Independence, Nfa, Side, Unknown};

/// The search that a [`Checker`] runs. All give the same verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The others in turns, or on several threads, until one has the answer. A deterministic
    /// automaton is first run in lockstep with the one that it should include.
    #[default]
    Auto,
    /// Antichains from the initial states, pruned by simulation once that repays its cost.
    Forward,
    /// The same from the accepting states.
    Backward,
    /// Bisimulation up to congruence. Modulo independence, [`Forward`](Self::Forward) stands in.
    Congruence,
}

/// Compares [`Nfa`]s by a race of several searches, and so solves many inputs on which the one search
/// of an [`Inclusion`](crate::Inclusion) explodes. The answer is the same for every number of threads.
///
/// ```
/// use limi_antichain::{Budget, Checker, Id, Independence, Nfa, StateId, SymbolId};
///
/// let ([p, q, r], [a, b]) = ([0, 1, 2].map(StateId::at), [0, 1].map(SymbolId::at));
/// let ab = Nfa::new(3, &[p], &[r], &[(p, a, q), (q, b, r)]);
/// let ba = Nfa::new(3, &[p], &[r], &[(p, b, q), (q, a, r)]);
/// let budget = Budget::unlimited();
///
/// let plain = Checker::default().include(&ab, &ba, &budget)?;
/// assert_eq!(plain.counterexample.unwrap().word, [a, b]);
///
/// let commuting = Checker::default().modulo(Independence::from_iter([(a, b)]));
/// let answer = commuting.include(&ab, &ba, &budget)?;
/// assert!(answer.holds() && answer.bound == 1);
/// # Ok::<(), limi_antichain::Unknown>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checker {
    independence: Independence,
    max_bound: usize,
    method: Method,
}

impl Default for Checker {
    fn default() -> Self {
        let (independence, method) = Default::default();
        Self { independence, max_bound: DEFAULT_MAX_BOUND, method }
    }
}

impl Checker {
    /// Lets a word stand for all that swaps of independent neighbours make of it.
    #[must_use]
    pub fn modulo(self, independence: Independence) -> Self {
        Self { independence, ..self }
    }

    /// Gives up modulo independence if this bound is not enough; by default, [`DEFAULT_MAX_BOUND`].
    #[must_use]
    pub fn with_max_bound(self, max_bound: usize) -> Self {
        Self { max_bound, ..self }
    }

    /// Runs only this search.
    #[must_use]
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Whether `right` accepts every word of `left`.
    pub fn include(
        &self,
        left: &Nfa,
        right: &Nfa,
        budget: &Budget,
    ) -> Result<Answer<SymbolId>, Unknown> {
        self.race([left, right], Goals::of(Side::Left), budget)
    }

    /// Whether each accepts every word of the other.
    pub fn equivalent(
        &self,
        left: &Nfa,
        right: &Nfa,
        budget: &Budget,
    ) -> Result<Answer<SymbolId>, Unknown> {
        self.race([left, right], Goals::BOTH, budget)
    }

    fn race(
        &self,
        [left, right]: [&Nfa; 2],
        goals: Goals,
        budget: &Budget,
    ) -> Result<Answer<SymbolId>, Unknown> {
        budget.enter("checking inclusion");
        budget.check()?;
        let is_plain = self.independence.is_empty();
        let fewer = if is_plain { without_twins([left, right], budget)? } else { None };
        let [left, right] = fewer.as_ref().map_or([left, right], <[Nfa; 2]>::each_ref);
        let size = [left, right].map(|nfa| (nfa.state_count() + nfa.transition_count()) as u64);
        // Most inputs are easy, so the other searches wait until the first has cost as much as
        // their preparation would.
        let setup = 8 * (size[0] + size[1]) + (1 << 12);
        let question = Question { checker: self, automata: [left, right], goals, budget };
        let (mut race, own) = (Race::new(goals), if is_plain { Plain } else { Modulo });
        match self.method {
            Method::Auto if is_plain => {
                let start = if question.lockstep(&mut race) { 2 * setup } else { 0 };
                let after = |delay, handicap| Pace { delay: start + delay, handicap };
                question.antichains(&mut race, Forward, Plain, after(0, 1));
                question.antichains(&mut race, Backward, Plain, after(2 * setup, 1));
                question.congruence(&mut race, after(16 * setup, 4));
            }
            Method::Auto => {
                // With buffers the two directions seldom differ by much.
                let aside = Pace { delay: 8 * setup, handicap: 8 };
                question.antichains(&mut race, Forward, Modulo, Pace::FULL);
                question.antichains(&mut race, Backward, Modulo, aside);
                // A plain inclusion holds modulo any relation, and simulation may show it at once.
                question.antichains(&mut race, Forward, Plain, aside);
                question.antichains(&mut race, Backward, Plain, aside);
            }
            Method::Congruence if is_plain => question.congruence(&mut race, Pace::FULL),
            Method::Forward | Method::Congruence => {
                question.antichains(&mut race, Forward, own, Pace::FULL)
            }
            Method::Backward => question.antichains(&mut race, Backward, own, Pace::FULL),
        }
        race.run(budget)
    }
}
