//! Splits the transitions of an interleaved system into events that each change few variables.
//!
//! Interleaving shows as a selector: a variable, such as the running process, whose every value
//! leaves most variables as they are. Or it shows as a constraint whose every alternative says so.
//!
//! Source for the partition: Burch, Clarke and Long, "Symbolic
//! model checking with partitioned transition relations", 1991.

use std::cmp::Reverse;

use omega_core::hash::{HashMap, HashSet, IndexMap};
use omega_core::{Budget, Stop};

use crate::circuit::{Gate, Leaf, Role, System, Task, VariableId, Wire};

/// A selector has fewer values than this.
const MAX_EVENTS: u128 = 1024;

/// Transitions that keep all variables but `changed`.
pub(super) struct Event {
    pub changed: Vec<VariableId>,
    /// The rule of each changed variable, and then each constraint, as conjuncts.
    pub parts: Vec<Vec<Wire>>,
    /// The marks of the task, within this event.
    pub marks: Vec<Wire>,
    /// The bits that are set in the selector, which the parts no longer read if it is an input.
    pub selection: Vec<usize>,
}

pub(super) fn split(
    system: &mut System,
    task: &Task,
    budget: &Budget,
) -> Result<(Option<VariableId>, Vec<Event>), Stop> {
    let trans = system.circuit.conjuncts(system.trans.clone());
    if let Some(events) = alternatives(system, task, &trans, budget)? {
        return Ok((None, events));
    }
    let whole = event(system, task, None, &trans, &[]);
    let mut readers: HashMap<VariableId, usize> = HashMap::default();
    // A rule counts once, and a constraint once for each variable whose next value it reads.
    let rules = whole.parts[..whole.changed.len()].iter().map(|part| (&part[..], 1));
    let constraints = trans
        .iter()
        .map(|wire| (std::slice::from_ref(wire), system.read_by([*wire], |leaf| leaf.next).len()));
    for (part, weight) in rules.chain(constraints) {
        for id in system.read_by(part.iter().copied(), |leaf| !leaf.next) {
            *readers.entry(id).or_default() += weight;
        }
    }
    let is_widely_read = |id: &VariableId| {
        readers.get(id).is_some_and(|&count| count >= 3.max(whole.changed.len() / 2))
    };
    let mut candidates: Vec<_> = task.variables.iter().copied().filter(is_widely_read).collect();
    candidates.retain(|&id| (1..MAX_EVENTS).contains(&system[id].domain.last()));
    candidates.sort_by_key(|id| (system[*id].role != Role::Input, Reverse(readers[id])));
    'candidates: for selector in candidates.into_iter().take(3) {
        let values = system[selector].domain.last() as usize + 1;
        let (mut events, mut changes) = (Vec::new(), 0);
        for code in 0..values {
            budget.check()?;
            let event = event(system, task, Some((selector, code)), &trans, &[]);
            changes += event.changed.len();
            if 2 * changes > whole.changed.len() * values.min(code + 4) {
                continue 'candidates;
            }
            events.push(event);
        }
        events.retain(|event| !event.parts.iter().flatten().any(|&wire| wire == Wire::FALSE));
        return Ok((Some(selector), events));
    }
    Ok((None, vec![whole]))
}

/// The bit of which `wire` says `next(bit) = bit`.
fn kept_bit(system: &System, wire: Wire) -> Option<Leaf> {
    let Gate::Mux([a, b, not_b]) = system.circuit.gate(wire.gate()) else { return None };
    let (Gate::Leaf(one), Gate::Leaf(other)) =
        (system.circuit.gate(a.gate()), system.circuit.gate(b.gate()))
    else {
        return None;
    };
    (not_b == !b && one.bit == other.bit && !wire.is_negated()).then_some(one)
}

/// Those of `variables` that a conjunct of `constraints` keeps as they are.
fn framed(
    system: &System,
    variables: &[VariableId],
    constraints: impl IntoIterator<Item = Wire>,
) -> Vec<VariableId> {
    let conjuncts = system.circuit.conjuncts(constraints).into_iter();
    let bits: HashSet<_> =
        conjuncts.filter_map(|wire| kept_bit(system, wire)).map(Leaf::bit).collect();
    variables
        .iter()
        .copied()
        .filter(|&id| system[id].bits.clone().all(|bit| bits.contains(&bit)))
        .collect()
}

/// Splits a disjunction among `trans` by the variables that its alternatives keep, if those are most.
fn alternatives(
    system: &mut System,
    task: &Task,
    trans: &[Wire],
    budget: &Budget,
) -> Result<Option<Vec<Event>>, Stop> {
    let variables = system.with_role(&task.variables, Role::State);
    let disjuncts = trans.iter().map(|&wire| system.circuit.conjuncts([!wire])).enumerate();
    let Some((at, negations)) = disjuncts.max_by_key(|(_, negations)| negations.len()) else {
        return Ok(None);
    };
    let mut groups: IndexMap<Vec<VariableId>, Vec<Wire>> = IndexMap::default();
    for negation in negations {
        budget.check()?;

        groups.entry(framed(system, &variables, [!negation])).or_default().push(!negation);
    }
    if !(3..MAX_EVENTS as usize).contains(&groups.len())
        || 2 * groups.keys().map(Vec::len).sum::<usize>() < groups.len() * variables.len()
    {
        return Ok(None);
    }
    let mut trans = trans.to_vec();
    let event = |(kept, alternatives): (Vec<_>, _)| {
        trans[at] = system.circuit.any(alternatives);
        event(system, task, None, &trans, &kept)
    };
    Ok(Some(groups.into_iter().map(event).collect()))
}

/// The transitions that meet `trans`, which keeps the variables `unchanged`, and in which the selector has the given code.
fn event(
    system: &mut System,
    task: &Task,
    selected: Option<(VariableId, usize)>,
    trans: &[Wire],
    unchanged: &[VariableId],
) -> Event {
    let variables = system.with_role(&task.variables, Role::State);
    let mut rules: Vec<_> = variables.iter().map(|&id| system[id].step.clone()).collect();
    let spaces =
        system.with_role(&task.variables, Role::Input).into_iter().map(|id| system[id].space);
    let (mut constraints, mut marks): (Vec<_>, _) =
        (spaces.chain(trans.iter().copied()).collect(), task.marks.clone());
    let mut selection = Vec::new();
    if let Some((selector, code)) = selected {
        let bits = system[selector].bits.clone();
        selection.extend(bits.clone().filter(|bit| code >> (bit - bits.start) & 1 != 0));
        let wires = rules
            .iter_mut()
            .flat_map(|rule| rule.wires_mut())
            .chain(&mut constraints)
            .chain(&mut marks);
        system.circuit.substitute(wires, |_, leaf| {
            (!leaf.next && bits.contains(&leaf.bit()))
                .then(|| selection.contains(&leaf.bit()).into())
        });
        if system[selector].role == Role::State {
            let own = system.wires(selector, false);
            constraints.push(system.circuit.spells(&own, code));
        }
    }
    let framed = framed(system, &variables, constraints.iter().copied());
    let (mut changed, mut parts, mut kept) = (Vec::new(), Vec::new(), HashSet::default());
    for (id, rule) in variables.into_iter().zip(rules) {
        if (rule.determined, rule.choice) == (Wire::TRUE, Wire::TRUE)
            && rule.value == system.wires(id, false)
        {
            kept.extend(system[id].bits.clone());
        } else {
            let next = system.wires(id, true);
            let conjuncts = rule.conjuncts(&next, &mut system.circuit);
            if framed.binary_search(&id).is_ok() || unchanged.binary_search(&id).is_ok() {
                kept.extend(system[id].bits.clone());
                // A rule that only names the type holds already.
                let mut typed = [system[id].space];
                system.circuit.shift(&mut typed);
                constraints.extend(
                    conjuncts.into_iter().filter(|&wire| {
                        wire != typed[0] || system.read_by(typed, |_| true) != [id]
                    }),
                );
            } else {
                parts.push(conjuncts);
                changed.push(id);
            }
        }
    }
    system.circuit.substitute(
        parts.iter_mut().flatten().chain(&mut constraints).chain(&mut marks),
        |circuit, leaf| {
            (leaf.next && kept.contains(&leaf.bit()))
                .then(|| circuit.leaf(Leaf { next: false, ..leaf }))
        },
    );
    // An invariant of variables that are kept holds already.
    let invariants = HashSet::from_iter(system.circuit.conjuncts(system.invar.clone()));
    let constraints = system.circuit.guarded_conjuncts(constraints).into_iter();
    parts.extend(constraints.filter(|wire| !invariants.contains(wire)).map(|wire| vec![wire]));
    Event { changed, parts, marks, selection }
}
