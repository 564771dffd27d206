//! Inclusion, equivalence and universality, with counterexamples and with no complement built.
//!
//! [`of_automata`] checks a system over your own types against a property. Here each of two
//! processes looks at the other's flag before it raises its own, which is too early:
//!
//! ```
//! use omega_complement::{Automaton, Budget, inclusion};
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
//! enum Place { Idle, Cleared, Critical }
//!
//! #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
//! enum Action { Look(usize), Enter(usize), Leave(usize) }
//!
//! use {Action::*, Place::*};
//!
//! fn actions(out: &mut Vec<Action>) {
//!     out.extend((0..2).flat_map(|who| [Look(who), Enter(who), Leave(who)]));
//! }
//!
//! /// A process may go ahead unless it sees the other in one of these places.
//! struct Protocol(&'static [Place]);
//!
//! impl Automaton for Protocol {
//!     type State = [Place; 2];
//!     type Symbol = Action;
//!     fn initial_states(&self) -> impl Iterator<Item = [Place; 2]> { [[Idle; 2]].into_iter() }
//!     fn symbols(&self, _: &[Place; 2], out: &mut Vec<Action>) { actions(out) }
//!     fn successors(&self, from: &[Place; 2], on: &Action, out: &mut Vec<[Place; 2]>) {
//!         let (who, place) = match *on {
//!             Look(who) if from[who] == Idle && !self.0.contains(&from[1 - who]) => (who, Cleared),
//!             Enter(who) if from[who] == Cleared => (who, Critical),
//!             Leave(who) if from[who] == Critical => (who, Idle),
//!             _ => return,
//!         };
//!         out.push(std::array::from_fn(|at| if at == who { place } else { from[at] }));
//!     }
//!     fn is_accepting(&self, _: &[Place; 2]) -> bool { true }
//! }
//!
//! /// Nobody enters while the section is taken, and it is free again and again.
//! struct Exclusion;
//!
//! impl Automaton for Exclusion {
//!     type State = bool;
//!     type Symbol = Action;
//!     fn initial_states(&self) -> impl Iterator<Item = bool> { [false].into_iter() }
//!     fn symbols(&self, _: &bool, out: &mut Vec<Action>) { actions(out) }
//!     fn successors(&self, &taken: &bool, on: &Action, out: &mut Vec<bool>) {
//!         out.extend(match on {
//!             Look(_) => Some(taken),
//!             Enter(_) => (!taken).then_some(true),
//!             Leave(_) => Some(false),
//!         });
//!     }
//!     fn is_accepting(&self, taken: &bool) -> bool { !taken }
//! }
//!
//! let (options, budget) = (inclusion::Options::default(), Budget::unlimited());
//! let run = inclusion::of_automata(&Protocol(&[Critical]), &Exclusion, &options, &budget)?;
//! let run = run.expect("both can look before either enters");
//! for (part, steps) in [("first", &run.stem), ("then for ever", &run.cycle)] {
//!     println!("{part}:");
//!     steps.iter().for_each(|(places, action)| println!("  in {places:?}, {action:?}"));
//! }
//! assert!(run.iter().any(|(places, _)| *places == [Critical, Critical]));
//!
//! let repaired = Protocol(&[Cleared, Critical]);
//! assert!(inclusion::of_automata(&repaired, &Exclusion, &options, &budget)?.is_none());
//! # Ok::<(), omega_complement::Stop>(())
//! ```
//!
//! For [`OmegaAutomaton`](crate::OmegaAutomaton)s, such as HOA and BA files, there are
//! [`counterexample`], [`difference`] and [`rejected_word`].

mod component;
mod cycles;
mod dive;
mod explicit;
mod forq;
mod letters;
mod macrostates;
mod on_the_fly;
mod options;
mod problem;
mod product;
mod race;
mod stems;
mod steps;

pub use explicit::{Difference, counterexample, difference, rejected_word};
pub use omega_core::Side;
pub use on_the_fly::of_automata;
pub use options::{Algorithm, Options, Simulation};

/// A lasso of labels. Each choice of their letters serves equally well.
type Word = omega_core::Lasso<omega_automaton::Label>;

/// Where a search stands when it hands back control.
#[derive(Debug)]
enum Status {
    /// It has used its share of work, and can go on.
    Paused,
    /// It can find out no more.
    GaveUp,
    Included,
    /// The left side accepts this word, and the right side does not.
    Refuted(Word),
}
