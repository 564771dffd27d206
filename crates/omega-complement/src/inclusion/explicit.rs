//! The three questions, for explicit automata with any acceptance condition.

use std::borrow::Cow;

use omega_automaton::{
    Acceptance, Aligned, Buchi, Edge, Graph, Label, Labels, Lasso, Marks, OmegaAutomaton,
};
use omega_core::{Budget, Id, StateId, Stop};

use super::problem::Problem;
use super::race::first_refuted;
use super::{Algorithm, Options, Side};
use crate::deterministic::{MANY_EDGES, dualize};

/// A word that just one of two automata accepts.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The word.
    pub word: Lasso,
    /// The automaton that accepts it.
    pub accepted_by: Side,
}

/// A word that `left` accepts and `right` rejects, or `None` if the left language is included in the right.
///
/// Propositions and symbols are matched by name, as by [`Aligned`].
///
/// ```
/// use omega_complement::omega_automaton::format;
/// use omega_complement::{Budget, inclusion};
///
/// let body = r#"--BODY-- State: 0 [0] 0 {0} [!0] 0 {1} --END--"#;
/// let often = format::parse(&format!(r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 2 Inf(0) {body}"#))?;
/// let at_last = format::parse(&format!(r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 2 Fin(1) {body}"#))?;
/// let (options, budget) = (inclusion::Options::default(), Budget::unlimited());
/// assert!(inclusion::counterexample(&at_last, &often, &options, &budget)?.is_none());
/// let word = inclusion::counterexample(&often, &at_last, &options, &budget)?.unwrap();
/// assert!(often.accepts(&word, &budget)?.is_some() && at_last.accepts(&word, &budget)?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn counterexample(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Lasso>, Stop> {
    if is_for_the_dual(left, right, options)? {
        return by_dual(left, right, budget);
    }
    if is_worth_a_dual(left, right, options)?
        && let Some(answer) = budget.attempt(dual_work(left, right), |b| by_dual(left, right, b))?
    {
        return Ok(answer);
    }
    Ok(search(left, right, false, options, budget)?.map(|found| found.word))
}

/// A word that just one of the automata accepts, or `None` if they are equivalent.
///
/// The two inclusions take turns, so a hard one does not hide an easy refutation of the other.
pub fn difference(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Difference>, Stop> {
    let mut directions = [(left, right, Side::Left), (right, left, Side::Right)];
    if is_for_the_dual(right, left, options)? {
        directions.reverse();
    } else if !is_for_the_dual(left, right, options)? {
        if is_worth_a_dual(left, right, options)? && is_worth_a_dual(right, left, options)? {
            let by_duals = |budget: &Budget| {
                first_difference(directions, |one, other| by_dual(one, other, budget))
            };
            if let Some(answer) = budget.attempt(2 * dual_work(left, right), by_duals)? {
                return Ok(answer);
            }
        }
        return search(left, right, true, options, budget);
    }
    first_difference(directions, |one, other| counterexample(one, other, options, budget))
}

fn first_difference(
    directions: [(&OmegaAutomaton, &OmegaAutomaton, Side); 2],
    counterexample: impl Fn(&OmegaAutomaton, &OmegaAutomaton) -> Result<Option<Lasso>, Stop>,
) -> Result<Option<Difference>, Stop> {
    for (one, other, accepted_by) in directions {
        if let Some(word) = counterexample(one, other)? {
            return Ok(Some(Difference { word, accepted_by }));
        }
    }
    Ok(None)
}

/// A word over its own alphabet that `automaton` rejects, or `None` if it is universal.
pub fn rejected_word(
    automaton: &OmegaAutomaton,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Lasso>, Stop> {
    let (alphabet, mut labels) = (automaton.alphabet.clone(), Labels::default());
    let (state, label) = (StateId::at(0), alphabet.universe(&mut labels)?);
    let edge = Edge { target: state, marks: Marks::ACCEPTING, label };
    let edges = [(label != Label::FALSE).then_some(edge)].into_iter().collect();
    let graph = Graph { initial: vec![state], edges };
    let everything = OmegaAutomaton::new(alphabet, labels, Acceptance::buchi(), graph);
    counterexample(&everything, automaton, options, budget)
}

fn is_generalized_buchi(automaton: &OmegaAutomaton) -> bool {
    let sets = automaton.acceptance.set_count();
    sets <= Marks::INLINE && automaton.acceptance == Acceptance::generalized_buchi(sets)
}

/// Conversion to Büchi can be exponential, and a deterministic right side needs none.
fn is_for_the_dual(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    options: &Options,
) -> Result<bool, Stop> {
    Ok(options.algorithm == Algorithm::Auto
        && !(is_generalized_buchi(left) && is_generalized_buchi(right))
        && right.graph.is_deterministic(&mut right.labels.clone())?)
}

/// A search would guess which set a run misses, where the dual only takes that set out. And among the
/// single states of a large deterministic side, antichains find nothing to drop.
fn is_worth_a_dual(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    options: &Options,
) -> Result<bool, Stop> {
    let is_large = left.edge_count() + right.edge_count() > 4 * MANY_EDGES;
    Ok(options.algorithm == Algorithm::Auto
        && (right.acceptance.set_count() > 1 || is_large)
        && right.graph.is_deterministic(&mut right.labels.clone())?)
}

/// The work after which a dual that is not needed is given up, since it takes the whole product.
fn dual_work(left: &OmegaAutomaton, right: &OmegaAutomaton) -> u64 {
    256 * (left.edge_count() + right.edge_count()) as u64
}

fn by_dual(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    budget: &Budget,
) -> Result<Option<Lasso>, Stop> {
    budget.log(format_args!("the right side is deterministic: dualising"));
    // The dual must also read the symbols that only the left side has.
    let Aligned { alphabet, labels, right: graph, .. } = Aligned::new(left, right, budget)?;
    let mut widened = OmegaAutomaton::new(alphabet, labels, right.acceptance.clone(), graph);
    widened.mark_table = right.mark_table.clone();
    let witness = left.product(&dualize(widened, budget)?, budget)?.witness(budget)?;
    Ok(witness.map(|witness| witness.word.shortest()))
}

/// A word of the left side alone or, with `both_ways`, of either side alone.
fn search(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    both_ways: bool,
    options: &Options,
    budget: &Budget,
) -> Result<Option<Difference>, Stop> {
    let convert = |automaton| match is_generalized_buchi(automaton) {
        true => Ok(Cow::Borrowed(automaton)),
        false => automaton.clone().into_generalized_buchi(budget).map(Cow::Owned),
    };
    let (one, other) = (convert(left)?, convert(right)?);
    budget.enter("matching the alphabets");
    let Aligned { alphabet, mut labels, left, right } = Aligned::new(&one, &other, budget)?;
    let left = Buchi { graph: left, sets: one.acceptance.set_count() };
    let right = Buchi { graph: right, sets: other.acceptance.set_count() };
    drop((one, other));
    let reverse = both_ways.then(|| Problem::new(right.clone(), left.clone(), &mut labels, budget));
    let problems = [Problem::new(left, right, &mut labels, budget)].into_iter().chain(reverse);
    let refuted = first_refuted(problems.collect::<Result<_, _>>()?, options, &mut labels, budget)?;
    let Some((problem, word)) = refuted else { return Ok(None) };
    let word = Lasso::choose(&alphabet, &labels, &word, budget)?.shortest();
    Ok(Some(Difference { word, accepted_by: [Side::Left, Side::Right][problem] }))
}
