//! Variables with their rules, constraints, and the cone of influence.

use std::ops::Range;

use omega_core::graph::Sccs;
use omega_core::hash::{HashMap, IndexSet};
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, StateId, Stop, define_id};

use super::{Circuit, Gate, Leaf, Wire, constant};
use crate::Value;
use crate::engine::{Constraints, Question};
use crate::logic::Table;

define_id!(pub(crate) VariableId, "variables");

/// The bits that are set, of all variables.
pub(crate) type Valuation = FixedBitSet;

/// The most bits that the variables of a model may have.
const MAX_BITS: usize = 1 << 16;

/// The values of a variable. Its bits spell the position of its value here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Boolean,
    Range(i64, i64),
    Enumeration(IndexSet<Value>),
    Word { signed: bool, width: u8 },
}

impl Domain {
    /// The greatest code.
    pub fn last(&self) -> u128 {
        match self {
            Self::Boolean => 1,
            Self::Range(low, high) => high.abs_diff(*low).into(),
            Self::Enumeration(values) => values.len().saturating_sub(1) as u128,
            Self::Word { width, .. } => u128::MAX >> (128 - width),
        }
    }

    /// Whether both give the same codes to the same values.
    #[cfg(feature = "smv")]
    pub fn has_codes_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Enumeration(own), Self::Enumeration(other)) => own.iter().eq(other),
            _ => self == other,
        }
    }

    pub fn width(&self) -> usize {
        (128 - self.last().leading_zeros()) as usize
    }

    pub fn decode(&self, code: u128) -> Value {
        match *self {
            Self::Boolean => Value::Boolean(code != 0),
            Self::Range(low, _) => Value::Integer(low.wrapping_add_unsigned(code as u64)),
            Self::Enumeration(ref values) => values[code as usize].clone(),
            Self::Word { signed, width } => Value::Word { signed, width, bits: code },
        }
    }
}

/// How a variable gets its value, at the start or in a step. A rule always allows some value.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Where this holds, the variable gets `value`.
    pub determined: Wire,
    pub value: Vec<Wire>,
    /// What the new value must meet. It is true where the value is determined.
    pub choice: Wire,
}

impl Rule {
    pub fn wires(&self) -> impl Iterator<Item = Wire> {
        [self.determined, self.choice].into_iter().chain(self.value.iter().copied())
    }

    pub fn wires_mut(&mut self) -> impl Iterator<Item = &mut Wire> {
        [&mut self.determined, &mut self.choice].into_iter().chain(&mut self.value)
    }

    /// The rule as conditions on `bits`.
    pub fn conjuncts(&self, bits: &[Wire], circuit: &mut Circuit) -> Vec<Wire> {
        let agrees = |(&bit, &value)| {
            let same = circuit.iff(bit, value);
            circuit.implies(self.determined, same)
        };
        bits.iter().zip(&self.value).map(agrees).chain([self.choice]).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    State,
    /// Chosen anew in each step, within `space`.
    Input,
    /// A function of the state, which is the value of its `start`. No wire reads its own bits.
    Derived,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Empty for one that traces do not show.
    pub name: String,
    pub domain: Domain,
    pub role: Role,
    pub bits: Range<usize>,
    /// What holds of it in every state, such as that its code is in use.
    pub space: Wire,
    pub start: Rule,
    pub step: Rule,
    /// Variables of one family exchange data, so a good order interleaves their bits.
    pub family: VariableId,
}

/// A fair transition system.
#[derive(Clone, Default)]
pub(crate) struct System {
    pub circuit: Circuit,
    pub variables: Vec<Variable>,
    /// The variable of each bit.
    owners: Vec<VariableId>,
    /// Conditions on initial states, on all states, and on transitions. `init` and `trans` imply `invar`.
    pub init: Vec<Wire>,
    pub invar: Vec<Wire>,
    pub trans: Vec<Wire>,
    /// Conditions on transitions.
    pub justice: Vec<Wire>,
    /// A condition on states, and one on transitions.
    pub compassion: Vec<[Wire; 2]>,
    /// The order of bits that sifting has last found, as a start for the next task.
    pub proven_order: Vec<usize>,
}

/// Questions on a part of a system.
pub(crate) struct Task {
    /// The cone of influence, in ascending order.
    pub variables: Vec<VariableId>,
    pub table: Table<Wire>,
    pub marks: Vec<Wire>,
    pub fairness: Constraints,
    pub questions: Vec<Question>,
}

impl std::ops::Index<VariableId> for System {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl System {
    /// Adds a variable that may take any value at any time.
    pub fn declare(
        &mut self,
        name: String,
        domain: Domain,
        role: Role,
    ) -> Result<VariableId, Stop> {
        let id = VariableId::new(self.variables.len())?;
        let bits = self.owners.len()..self.owners.len() + domain.width();
        if bits.end.max(id.index()) > MAX_BITS {
            return Err(Stop::Capacity { of: "bits of variables", limit: MAX_BITS as u64 });
        }
        self.owners.resize(bits.end, id);
        let last = constant(domain.last().cast_signed(), bits.len());
        let [start, step] = [false, true].map(|next| {
            let own: Vec<_> =
                bits.clone().map(|bit| self.circuit.leaf(Leaf::new(bit, next))).collect();
            let choice = !self.circuit.less(&last, &own);
            Rule { determined: Wire::FALSE, value: vec![Wire::FALSE; bits.len()], choice }
        });
        self.variables.push(Variable {
            name,
            domain,
            role,
            bits,
            space: start.choice,
            start,
            step,
            family: id,
        });
        Ok(id)
    }

    pub fn bit_count(&self) -> usize {
        self.owners.len()
    }

    pub fn owner(&self, leaf: Leaf) -> VariableId {
        self.owners[leaf.bit()]
    }

    pub fn ids(&self) -> impl Iterator<Item = VariableId> + use<> {
        VariableId::range(self.variables.len())
    }

    pub fn wires(&mut self, variable: VariableId, next: bool) -> Vec<Wire> {
        self[variable].bits.clone().map(|bit| self.circuit.leaf(Leaf::new(bit, next))).collect()
    }

    /// Those of `variables` that have `role`.
    pub fn with_role(&self, variables: &[VariableId], role: Role) -> Vec<VariableId> {
        variables.iter().copied().filter(|&id| self[id].role == role).collect()
    }

    pub fn leaves(&self, variables: &[VariableId], next: bool) -> Vec<Leaf> {
        variables
            .iter()
            .flat_map(|&id| self[id].bits.clone())
            .map(|bit| Leaf::new(bit, next))
            .collect()
    }

    /// The variables that `roots` read, in ascending order.
    pub fn read_by(
        &self,
        roots: impl IntoIterator<Item = Wire>,
        keep: impl Fn(Leaf) -> bool,
    ) -> Vec<VariableId> {
        let leaves = self.circuit.support(roots).into_iter().filter(|&leaf| keep(leaf));
        let mut variables: Vec<_> = leaves.map(|leaf| self.owner(leaf)).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The variables that can influence `roots`, or whether a path goes on and is fair.
    ///
    /// The others can be dropped, because their rules never block.
    pub fn cone(&self, roots: impl IntoIterator<Item = Wire>) -> FixedBitSet {
        let constraints = [&self.init, &self.trans, &self.justice].into_iter().flatten();
        let mut pending: Vec<_> =
            constraints.chain(self.compassion.as_flattened()).copied().chain(roots).collect();
        let mut seen = FixedBitSet::with_capacity(self.circuit.len());
        let mut cone = FixedBitSet::with_capacity(self.variables.len());
        while let Some(wire) = pending.pop() {
            match self.circuit.gate(wire.gate()) {
                _ if seen.put(wire.gate()) => {}
                Gate::Mux(operands) => pending.extend(operands),
                Gate::Leaf(leaf) if !cone.put(self.owner(leaf).index()) => {
                    let variable = &self[self.owner(leaf)];
                    pending.extend(variable.start.wires().chain(variable.step.wires()));
                }
                _ => {}
            }
        }
        cone
    }

    /// The components of the graph in which each variable points to those that it `needs`, needed
    /// ones first, and for each whether it is a cycle.
    pub fn sorted(
        &self,
        needs: &HashMap<VariableId, Vec<VariableId>>,
        budget: &Budget,
    ) -> Result<Vec<(VariableId, bool)>, Stop> {
        let edges = |id: StateId| {
            let needed = needs.get(&VariableId::at(id.index())).into_iter().flatten();
            needed.map(|needed| StateId::at(needed.index()))
        };
        let sccs = Sccs::new(self.variables.len(), edges, budget)?;
        let members = sccs.ids().flat_map(|scc| sccs.members(scc));
        Ok(members
            .map(|&id| (VariableId::at(id.index()), edges(id).any(|to| sccs.together(id, to))))
            .collect())
    }

    /// Turns the start rules of `variables`, or their step rules if `next`, into functions.
    ///
    /// In `roots`, each of their bits is replaced by its function, which reads the bit itself only
    /// where the rule leaves a choice. The result is the condition on those choices.
    pub fn solve_rules(
        &mut self,
        variables: &[VariableId],
        next: bool,
        roots: &mut Vec<Wire>,
        budget: &Budget,
    ) -> Result<Wire, Stop> {
        let rule = |system: &Self, id| {
            if next { system[id].step.clone() } else { system[id].start.clone() }
        };
        let needs = variables.iter().map(|&id| {
            let Rule { determined, value, .. } = rule(self, id);
            (id, self.read_by(value.into_iter().chain([determined]), |leaf| leaf.next == next))
        });
        let needs: HashMap<_, _> = needs.collect();
        let mut functions: HashMap<Leaf, Wire> = HashMap::default();
        let (count, mut unused) = (roots.len(), Vec::new());
        for (id, is_circular) in self.sorted(&needs, budget)? {
            let Some(needed) = needs.get(&id) else { continue };
            let (rule, bits) = (rule(self, id), self.wires(id, next));
            if is_circular {
                roots.extend(rule.conjuncts(&bits, &mut self.circuit));
                continue;
            }
            roots.push(rule.choice);
            let mut wires = [&[rule.determined], &rule.value[..]].concat();
            if !needed.is_empty() {
                self.circuit.substitute(&mut wires, |_, leaf| functions.get(&leaf).copied());
            }
            for ((leaf, own), &value) in
                self.leaves(&[id], next).into_iter().zip(bits).zip(&wires[1..])
            {
                functions.insert(leaf, self.circuit.mux(wires[0], value, own));
                // A choice that is not read is zero, or each of its values would give the same state.
                if wires[0] != Wire::TRUE {
                    unused.push(self.circuit.implies(wires[0], !own));
                }
            }
        }
        self.circuit.substitute(roots.iter_mut(), |_, leaf| functions.get(&leaf).copied());
        Ok(self.circuit.all(roots.drain(count..).chain(unused)))
    }
}
