//! Testers: hidden variables that follow the truth of a temporal operator along a path.
//!
//! Source: Kesten, Pnueli and Raviv, "Algorithmic verification of linear temporal logic
//! specifications", 1998. An operator with a bound gets a counter, where a bit for each step would
//! make the states exponential in the bound.

use omega_core::{Id, Stop};

use super::{Circuit, Domain, Role, Rule, System, Wire, constant};
use crate::logic::NodeId;

/// Where an operator looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Past,
    Future,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Tense {
    Atom(Wire),
    Not(NodeId),
    And(NodeId, NodeId),
    Iff(NodeId, NodeId),
    Next(NodeId),
    Until(NodeId, NodeId),
    /// False at the first position.
    Yesterday(NodeId),
    Since(NodeId, NodeId),
    /// At most so many steps away.
    Within(Way, usize, NodeId),
    /// Just so many steps away, which are more than one.
    Exactly(Way, usize, NodeId),
}

impl Tense {
    pub(super) fn operands(self) -> impl Iterator<Item = usize> {
        let (a, b) = match self {
            Self::Atom(_) => (None, None),
            Self::Not(a) | Self::Next(a) | Self::Yesterday(a) => (Some(a), None),
            Self::Within(.., a) | Self::Exactly(.., a) => (Some(a), None),
            Self::And(a, b) | Self::Iff(a, b) | Self::Until(a, b) | Self::Since(a, b) => {
                (Some(a), Some(b))
            }
        };
        a.into_iter().chain(b).map(Id::index)
    }
}

/// A wire that, on every fair path, is true exactly where `node` holds.
///
/// If just one value is needed of it at one position, the wire may promise less: it has that value
/// only where `node` has, and some path gives it at any one such position.
pub(super) fn tester(
    node: Tense,
    single_need: Option<bool>,
    of: impl Fn(NodeId) -> Wire,
    system: &mut System,
) -> Result<Wire, Stop> {
    let unfold = |system: &mut System, a, b, neighbour| {
        let goes_on = system.circuit.and(of(a), neighbour);
        system.circuit.or(of(b), goes_on)
    };
    Ok(match node {
        Tense::Atom(wire) => wire,
        Tense::Not(a) => !of(a),
        Tense::And(a, b) => system.circuit.and(of(a), of(b)),
        Tense::Iff(a, b) => system.circuit.iff(of(a), of(b)),
        Tense::Next(a) => neighbour(Way::Future, of(a), system)?,
        Tense::Yesterday(a) => neighbour(Way::Past, of(a), system)?,
        Tense::Until(a, b) => {
            let [now, next] = flag(system)?;
            let holds = unfold(system, a, b, next);
            system.trans.push(system.circuit.iff(now, holds));
            system.justice.push(system.circuit.implies(now, of(b)));
            now
        }
        Tense::Since(a, b) => {
            let [before, _] = flag(system)?;
            let holds = unfold(system, a, b, before);
            remember(vec![holds], system);
            holds
        }
        Tense::Within(way, steps, a) => within(way, steps, of(a), system)?,
        Tense::Exactly(way, steps, a) => match single_need {
            Some(value) => timer(way, steps, of(a), value, system)?,
            None => (0..steps).try_fold(of(a), |wire, _| neighbour(way, wire, system))?,
        },
    })
}

/// A new hidden bit, now and in the next state.
pub(super) fn flag(system: &mut System) -> Result<[Wire; 2], Stop> {
    let id = system.declare(String::new(), Domain::Boolean, Role::State)?;
    Ok([false, true].map(|next| system.wires(id, next)[0]))
}

/// A new hidden number up to `most`, now and in the next state.
fn counter(most: usize, system: &mut System) -> Result<[Vec<Wire>; 2], Stop> {
    let id = system.declare(String::new(), Domain::Range(0, most as i64), Role::State)?;
    Ok([false, true].map(|next| system.wires(id, next)))
}

fn fixed(value: Vec<Wire>) -> Rule {
    Rule { determined: Wire::TRUE, value, choice: Wire::TRUE }
}

/// Lets the latest variable start at zero, and take `value` in each step.
fn remember(value: Vec<Wire>, system: &mut System) {
    let memory = system.variables.last_mut().expect("just declared");
    (memory.start, memory.step) = (fixed(constant(0, value.len())), fixed(value));
}

/// `wire`, one step away.
fn neighbour(way: Way, wire: Wire, system: &mut System) -> Result<Wire, Stop> {
    let [now, next] = flag(system)?;
    if way == Way::Past {
        remember(vec![wire], system);
        return Ok(now);
    }
    system.trans.push(system.circuit.iff(now, wire));
    Ok(next)
}

/// `most` where `restarts` holds, and elsewhere one less than `count`, down to zero.
fn count_down(count: &[Wire], restarts: Wire, most: usize, circuit: &mut Circuit) -> Vec<Wire> {
    let mut borrows = circuit.any(count.iter().copied());
    let digit = |(&bit, full)| {
        let less = !circuit.iff(bit, borrows);
        borrows = circuit.and(borrows, !bit);
        circuit.mux(restarts, full, less)
    };
    count.iter().zip(constant(most as i128, count.len())).map(digit).collect()
}

/// Whether `wire` holds at most `steps` away. The counter has the steps that its reach has left.
/// Towards the future it is a guess, which needs no justice: a wrong one overflows.
fn within(way: Way, steps: usize, wire: Wire, system: &mut System) -> Result<Wire, Stop> {
    let [now, next] = counter(steps, system)?;
    let reach = if way == Way::Past { &now } else { &next };
    let rest = count_down(reach, wire, steps, &mut system.circuit);
    match way {
        Way::Past => remember(rest, system),
        Way::Future => system.trans.push(system.circuit.equal(&now, &rest)),
    }
    Ok(system.circuit.any(reach.iter().copied().chain([wire])))
}

/// A wire that has `value` only where `wire` has it `steps` away. An idle timer may start at any
/// position, and rings so many steps later.
fn timer(
    way: Way,
    steps: usize,
    wire: Wire,
    value: bool,
    system: &mut System,
) -> Result<Wire, Stop> {
    let [now, next] = counter(steps, system)?;
    // Nothing holds before the first position, so a timer for that may be running already.
    if way == Way::Future || value {
        system.variables.last_mut().expect("just declared").start = fixed(constant(0, now.len()));
    }
    let circuit = &mut system.circuit;
    let (is_idle, is_full) = (circuit.spells(&now, 0), circuit.spells(&next, steps));
    let (starts, rings) = (circuit.and(is_idle, is_full), circuit.spells(&now, 1));
    let rest = count_down(&now, starts, steps, circuit);
    let (here, there) = if way == Way::Future { (starts, rings) } else { (rings, starts) };
    system.trans.push(circuit.equal(&next, &rest));
    system.trans.push(circuit.implies(there, wire.negated_if(!value)));
    Ok(here.negated_if(!value))
}
