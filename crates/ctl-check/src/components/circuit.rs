//! A network as a circuit, for the symbolic engine. The action is an input, and so selects events.

use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, StateId, Stop, SymbolId};

use super::{Network, Part, Proposition};
use crate::circuit::{Circuit, Claim, Domain, Property, Role, System, Wire};
use crate::{Formula, Options, Refusal, Report, Value};

/// What a part of the composition does in a step.
struct Behaviour {
    /// It takes the step's action.
    moves: Wire,
    stays: Wire,
    /// For each action that it has, whether it could take it.
    enabled: IndexMap<SymbolId, Wire>,
}

impl Behaviour {
    fn beside(
        mut self,
        right: Self,
        shared: &omega_core::set::FixedBitSet,
        action: &[Wire],
        circuit: &mut Circuit,
    ) -> Self {
        let codes: Vec<_> = shared.ones().map(|code| circuit.spells(action, code)).collect();
        let (is_shared, both) = (circuit.any(codes), circuit.and(self.moves, right.moves));
        let alone = [circuit.and(self.moves, right.stays), circuit.and(self.stays, right.moves)];
        let either = circuit.any(alone);
        for action in shared.ones().map(SymbolId::at) {
            let own = self.enabled.entry(action).or_default();
            *own = circuit.and(*own, right.enabled.get(&action).copied().unwrap_or_default());
        }
        for (action, wire) in
            right.enabled.into_iter().filter(|(action, _)| !shared.contains(action.index()))
        {
            let own = self.enabled.entry(action).or_default();
            *own = circuit.or(*own, wire);
        }
        Self {
            moves: circuit.mux(is_shared, both, either),
            stays: circuit.and(self.stays, right.stays),
            ..self
        }
    }
}

fn names(names: impl Iterator<Item = impl AsRef<str>>) -> Domain {
    Domain::Enumeration(names.map(|name| Value::Symbol(name.as_ref().into())).collect())
}

fn among(bits: &[Wire], codes: impl Iterator<Item = usize>, circuit: &mut Circuit) -> Wire {
    let wires: Vec<_> = codes.map(|code| circuit.spells(bits, code)).collect();
    circuit.any(wires)
}

impl Network {
    pub(super) fn check_circuit(
        &self,
        options: Options,
        found: &mut dyn FnMut(usize, &crate::Outcome),
        budget: &Budget,
    ) -> Result<Report, Refusal> {
        let mut system = System::default();
        let input = system.declare("action".to_owned(), names(self.actions.iter()), Role::Input)?;
        let (action, mut locals, mut behaviours) =
            (system.wires(input, false), Vec::new(), Vec::new());
        for (name, lts) in &self.components {
            let id = system.declare(name.clone(), names(lts.states.iter()), Role::State)?;
            let (now, next) = (system.wires(id, false), system.wires(id, true));
            let (circuit, variable) = (&mut system.circuit, &mut system.variables[id.index()]);
            let (mut edges, mut enabled) = (Vec::new(), IndexMap::<_, Wire>::default());
            for (source, own) in StateId::range(lts.edges.len()).zip(&lts.edges) {
                for &(label, target) in own {
                    budget.spend(256)?;
                    let edge =
                        [(&now, source.index()), (&action, label.index()), (&next, target.index())];
                    let edge = edge.map(|(bits, code)| circuit.spells(bits, code));
                    edges.push(circuit.all(edge));
                    let can = enabled.entry(label).or_default();
                    *can = circuit.or(*can, edge[0]);
                }
            }
            let takes_part = among(&action, enabled.keys().map(|action| action.index()), circuit);
            variable.start.choice =
                among(&now, lts.initial.iter().map(|state| state.index()), circuit);
            (variable.step.determined, variable.step.value) = (!takes_part, now.clone());
            variable.step.choice = circuit.implies(takes_part, variable.step.choice);
            behaviours.push(Some(Behaviour {
                moves: circuit.any(edges),
                stays: circuit.equal(&now, &next),
                enabled,
            }));
            locals.push(now);
        }

        let (circuit, mut parts) = (&mut system.circuit, Vec::<Behaviour>::new());
        for part in &self.composition {
            let behaviour = match part {
                Part::Component(at) => behaviours[*at].take(),
                Part::Parallel(shared) => parts
                    .pop()
                    .zip(parts.pop())
                    .map(|(right, left)| left.beside(right, shared, &action, circuit)),
            };
            parts.extend(behaviour);
        }
        let whole = parts.remove(0);
        system.trans.push(whole.moves);
        let wire = |proposition: &Proposition, circuit: &mut Circuit| {
            Ok::<_, Stop>(match proposition {
                Proposition::At(places) => {
                    let wires: Vec<_> = places
                        .iter()
                        .map(|(at, states)| among(&locals[*at], states.ones(), circuit))
                        .collect();
                    circuit.any(wires)
                }
                Proposition::Enabled(action) => {
                    whole.enabled.get(action).copied().unwrap_or_default()
                }
                Proposition::Taken(taken) => circuit.spells(&action, taken.index()),
            })
        };
        for (request, grant) in &self.fairness {
            let mut condition = |formula: &Formula<Proposition>| {
                let formula = formula.try_map(|proposition| wire(proposition, circuit))?;
                let value = formula.evaluate(
                    [Wire::FALSE, Wire::TRUE],
                    |&wire| wire,
                    |c, t, e| circuit.mux(c, t, e),
                );
                Ok::<_, Stop>(value.expect("reading refuses temporal operators here"))
            };
            match request {
                Some(request) => system.compassion.push([condition(request)?, condition(grant)?]),
                None => system.justice.push(condition(grant)?),
            }
        }
        let property = |(text, formula): &(String, Formula)| {
            let claim =
                Claim::Ctl(formula.try_map(|name| wire(&self.propositions[name], circuit))?);
            Ok(Property { claim, text: text.clone(), name: None, instance: String::new() })
        };
        let properties = self.properties.iter().map(property).collect::<Result<Vec<_>, Stop>>()?;
        system.check(&properties, true, options, found, budget)
    }
}
