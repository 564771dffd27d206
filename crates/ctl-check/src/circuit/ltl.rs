//! LTL with past operators, as an observer that is added to a system.
//!
//! The future part becomes a Büchi automaton of `omega-ltl`. Each past operator, and each with a large
//! bound, becomes a [`tester`]. So do future operators below those, and all of them where the
//! automaton would be large. A position of a path is a transition, so formulas can read inputs.

use omega_core::hash::HashMap;
use omega_core::label::{Shape, TruthTable};
use omega_core::{Budget, Id, Stop};
use omega_ltl::omega_automaton::{Acceptance, Label};
use omega_ltl::{Binary, Formula, OmegaAutomaton, Target, Unary, translate};

use super::tester::{Tense, Way, flag, tester};
use super::{Domain, Role, System, Wire};
use crate::logic::NodeId;

/// The largest formula that is translated, the work that this may take, and the largest automaton that is used.
const MAX_FORMULA: usize = 200;
const TRANSLATION: u64 = 1 << 22;
const MAX_AUTOMATON: usize = 32;

/// A bound up to this is written out, so that the automaton can take it. A greater one is counted.
const MAX_WRITTEN_OUT: usize = 8;

/// Subformulas, each after its operands. The last is the whole formula.
#[derive(Clone, Debug, Default)]
pub(crate) struct Temporal(Vec<Tense>);

impl Temporal {
    pub fn push(&mut self, node: Tense) -> Result<NodeId, Stop> {
        self.0.push(node);
        NodeId::new(self.0.len() - 1)
    }

    /// `operand` at some position that lies `low` to `high` steps away. It is the last node.
    pub fn bounded(
        &mut self,
        way: Way,
        (low, high): (usize, usize),
        operand: NodeId,
    ) -> Result<NodeId, Stop> {
        let step = if way == Way::Future { Tense::Next } else { Tense::Yesterday };
        let window = match high - low {
            width @ ..=MAX_WRITTEN_OUT => (0..width).try_fold(operand, |rest, _| {
                let later = self.push(step(rest))?;
                let neither =
                    Tense::And(self.push(Tense::Not(operand))?, self.push(Tense::Not(later))?);
                self.push(neither).and_then(|neither| self.push(Tense::Not(neither)))
            })?,
            width => self.push(Tense::Within(way, width, operand))?,
        };
        match low {
            _ if high == 0 => self.push(Tense::And(operand, operand)),
            ..=MAX_WRITTEN_OUT => (0..low).try_fold(window, |rest, _| self.push(step(rest))),
            _ => self.push(Tense::Exactly(way, low, window)),
        }
    }

    /// For each subformula: the value that a violation needs of it, if that is one value at one position.
    fn single_needs(&self) -> Vec<Option<bool>> {
        let (mut needs, mut is_used) = (vec![None; self.0.len()], vec![false; self.0.len()]);
        (needs[self.0.len() - 1], is_used[self.0.len() - 1]) = (Some(false), true);
        for (at, &node) in self.0.iter().enumerate().rev() {
            if !is_used[at] {
                continue;
            }
            let own = needs[at];
            let passed = match node {
                Tense::Not(_) => [own.map(|value| !value), None],
                Tense::Atom(_) | Tense::Iff(..) => [None; 2],
                Tense::Until(..) | Tense::Since(..) => [None, own.filter(|&value| value)],
                Tense::Within(..) => [own.filter(|&value| value), None],
                Tense::And(..) | Tense::Next(_) | Tense::Yesterday(_) | Tense::Exactly(..) => {
                    [own; 2]
                }
            };
            for (operand, need) in node.operands().zip(passed) {
                let is_shared = std::mem::replace(&mut is_used[operand], true);
                needs[operand] = need.filter(|_| !is_shared);
            }
        }
        needs
    }

    pub fn wires_mut(&mut self) -> impl Iterator<Item = &mut Wire> {
        self.0
            .iter_mut()
            .filter_map(|node| if let Tense::Atom(wire) = node { Some(wire) } else { None })
    }

    /// Leaves `system` only the fair paths on which the formula is false.
    pub fn violate(&self, system: &mut System, budget: &Budget) -> Result<(), Stop> {
        // Which subformulas are left to the automaton.
        let mut is_future = Vec::new();
        for &node in &self.0 {
            is_future.push(match node {
                Tense::Yesterday(_) | Tense::Since(..) => false,
                Tense::Within(..) | Tense::Exactly(..) => false,
                Tense::Next(_) | Tense::Until(..) => true,
                _ => node.operands().any(|operand| is_future[operand]),
            });
        }
        for (at, node) in self.0.iter().enumerate().rev() {
            if !is_future[at] {
                node.operands().for_each(|operand| is_future[operand] = false);
            }
        }
        let (mut wires, needs) = (vec![Wire::FALSE; self.0.len()], self.single_needs());
        let mut add_testers = |future: bool, wires: &mut [Wire]| {
            for (at, &node) in self.0.iter().enumerate().filter(|(at, _)| is_future[*at] == future)
            {
                wires[at] = tester(node, needs[at], |id| wires[id.index()], system)?;
            }
            Ok::<_, Stop>(())
        };
        add_testers(false, &mut wires)?;
        if let Some((automaton, atoms)) = self.negation(&is_future, &wires, budget)? {
            budget.log(format_args!("the automaton has {} states", automaton.state_count()));
            return observe(&automaton, &atoms, system);
        }
        add_testers(true, &mut wires)?;
        let ([first, _], holds) = (flag(system)?, wires[wires.len() - 1]);
        let rule = &mut system.variables.last_mut().expect("just declared").step;
        rule.determined = Wire::TRUE;
        system.init.push(first);
        system.trans.push(system.circuit.implies(first, !holds));
        Ok(())
    }

    /// A small automaton for the negation, if one is found quickly, and the wire of each proposition.
    fn negation(
        &self,
        is_future: &[bool],
        wires: &[Wire],
        budget: &Budget,
    ) -> Result<Option<(OmegaAutomaton, Vec<Wire>)>, Stop> {
        let (mut formulas, mut atoms) = (Vec::<Formula>::new(), HashMap::default());
        for (at, &node) in self.0.iter().enumerate() {
            let of = |id: NodeId| &formulas[id.index()];
            let formula = match (node, wires[at]) {
                (Tense::Not(a), _) if is_future[at] => of(a).clone().unary(Unary::Not)?,
                (Tense::Next(a), _) if is_future[at] => of(a).clone().unary(Unary::Next)?,
                (Tense::And(a, b), _) if is_future[at] => {
                    of(a).clone().binary(Binary::And, of(b))?
                }
                (Tense::Iff(a, b), _) if is_future[at] => {
                    of(a).clone().binary(Binary::Equivalent, of(b))?
                }
                (Tense::Until(a, b), _) if is_future[at] => {
                    of(a).clone().binary(Binary::Until, of(b))?
                }
                (_, Wire::TRUE | Wire::FALSE) => Formula::constant(wires[at] == Wire::TRUE),
                (_, wire) => {
                    let name = format!("p{}", wire.gate());
                    atoms.insert(name.clone(), wire.negated_if(wire.is_negated()));
                    let atom = Formula::proposition(name);
                    if wire.is_negated() { atom.unary(Unary::Not)? } else { atom }
                }
            };
            if formula.nodes().len() > MAX_FORMULA {
                return Ok(None);
            }
            formulas.push(formula);
        }
        let negation = formulas.swap_remove(self.0.len() - 1).unary(Unary::Not)?;
        let automaton = budget
            .attempt(TRANSLATION, |budget| translate(&negation, Target::Generalized, budget))?;
        let fits = |automaton: &OmegaAutomaton| {
            automaton.state_count() <= MAX_AUTOMATON
                && automaton.acceptance
                    == Acceptance::generalized_buchi(automaton.acceptance.set_count())
        };
        Ok(automaton.filter(fits).map(|automaton| {
            let wires = automaton.alphabet.names().iter().map(|name| atoms[name]).collect();
            (automaton, wires)
        }))
    }
}

/// Adds the state of `automaton` as a hidden variable, and its acceptance as justice.
fn observe(automaton: &OmegaAutomaton, atoms: &[Wire], system: &mut System) -> Result<(), Stop> {
    let id = system.declare(
        String::new(),
        Domain::Range(0, automaton.state_count().max(1) as i64 - 1),
        Role::State,
    )?;
    let (now, next) = (system.wires(id, false), system.wires(id, true));
    let circuit = &mut system.circuit;
    let initial: Vec<_> =
        automaton.graph.initial.iter().map(|state| circuit.spells(&now, state.index())).collect();
    system.init.push(circuit.any(initial));
    let (mut edges, mut sets) = (Vec::new(), vec![Vec::new(); automaton.acceptance.set_count()]);
    let mut known = HashMap::default();
    for (source, edge) in automaton.graph.all_edges() {
        let label = guard(edge.label, automaton, atoms, &mut known, circuit);
        let parts = [
            circuit.spells(&now, source.index()),
            label,
            circuit.spells(&next, edge.target.index()),
        ];
        edges.push(circuit.all(parts));
        automaton
            .mark_table
            .sets(edge.marks)
            .for_each(|set| sets[set.index()].extend(edges.last()));
    }
    system.trans.push(circuit.any(edges));
    system.justice.extend(sets.into_iter().map(|edges: Vec<Wire>| circuit.any(edges)));
    Ok(())
}

/// The wire of a label. The recursion is no deeper than [`MAX_FORMULA`].
fn guard(
    label: Label,
    automaton: &OmegaAutomaton,
    atoms: &[Wire],
    known: &mut HashMap<Label, Wire>,
    circuit: &mut super::Circuit,
) -> Wire {
    if let Some(&wire) = known.get(&label) {
        return wire;
    }
    let wire = match automaton.labels.shape(label) {
        Shape::Decision(proposition, low, high) => {
            let [low, high] =
                [low, high].map(|label| guard(label, automaton, atoms, known, circuit));
            circuit.mux(atoms[proposition.index()], high, low)
        }
        Shape::Table(table) => {
            let atoms = &atoms[..atoms.len().min(TruthTable::PROPOSITIONS)];
            let rows: Vec<_> =
                (0..1 << atoms.len()).map(|letter| Wire::from(table.contains(letter))).collect();
            let halve = |rows: Vec<Wire>, &atom| {
                rows.chunks(2).map(|pair| circuit.mux(atom, pair[1], pair[0])).collect()
            };
            atoms.iter().fold(rows, halve)[0]
        }
    };
    *known.entry(label).or_insert(wire)
}
