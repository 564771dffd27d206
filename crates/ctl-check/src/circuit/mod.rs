//! Transition systems as Boolean circuits: what SMV compiles to, and what both engines read.
//!
//! A [`Circuit`] is a graph of multiplexers in which equal gates are shared. Its leaves are the bits
//! of the variables, now and in the next state.

#[cfg(feature = "smv")]
pub(crate) mod arithmetic;
mod check;
mod explore;
mod lift;
#[cfg(feature = "ltl")]
mod ltl;
mod race;
mod solver;
mod system;
#[cfg(feature = "ltl")]
mod tester;

use std::collections::BinaryHeap;
use std::ops::Not;

use omega_core::hash::HashMap;
use omega_core::set::FixedBitSet;
use omega_core::{Id, Interner, define_id};

pub(crate) use check::{Claim, Property};
#[cfg(feature = "ltl")]
pub(crate) use ltl::Temporal;
#[cfg(feature = "smv")]
pub(crate) use solver::Solver;
pub(crate) use system::{Domain, Role, Rule, System, Task, Valuation, VariableId};
#[cfg(feature = "ltl")]
pub(crate) use tester::{Tense, Way};

define_id!(GateId, "gates");

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    pub fn constant(self) -> Option<bool> {
        (self.gate() == 0).then_some(self.is_negated())
    }
}

impl From<bool> for Wire {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A bit of a variable, in this state or the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Leaf {
    pub bit: u32,
    pub next: bool,
}

impl Leaf {
    pub fn new(bit: usize, next: bool) -> Self {
        Self { bit: u32::try_from(bit).expect("the number of bits is limited"), next }
    }

    pub fn bit(self) -> usize {
        self.bit as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    False,
    Leaf(Leaf),
    /// If the first then the second, else the third.
    Mux([Wire; 3]),
}

impl Gate {
    pub fn operands(self) -> Option<[Wire; 3]> {
        if let Self::Mux(operands) = self { Some(operands) } else { None }
    }
}

/// Gates, each after its operands.
#[derive(Clone)]
pub(crate) struct Circuit {
    gates: Interner<GateId, Gate>,
    /// For each gate, whether it depends on the next state.
    looks_ahead: Vec<bool>,
}

impl Default for Circuit {
    fn default() -> Self {
        let mut circuit = Self { gates: Interner::default(), looks_ahead: Vec::new() };
        circuit.add(Gate::False);
        circuit
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    pub fn gate(&self, index: usize) -> Gate {
        self.gates[GateId::at(index)]
    }

    fn add(&mut self, gate: Gate) -> Wire {
        let index = self.gates.intern(gate).expect("readers limit the gates").index();
        if index == self.looks_ahead.len() {
            self.looks_ahead.push(match gate {
                Gate::False => false,
                Gate::Leaf(leaf) => leaf.next,
                Gate::Mux(operands) => operands.iter().any(|wire| self.looks_ahead[wire.gate()]),
            });
        }
        Wire(u32::try_from(2 * index).expect("readers limit the gates"))
    }

    pub fn leaf(&mut self, leaf: Leaf) -> Wire {
        self.add(Gate::Leaf(leaf))
    }

    pub fn mux(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        if condition.is_negated() {
            return self.mux(!condition, otherwise, then);
        } else if condition == Wire::FALSE || then == otherwise {
            return otherwise;
        }
        let given = |wire: Wire, value: bool| match wire.gate() == condition.gate() {
            true => Wire::from(value != wire.is_negated()),
            false => wire,
        };
        let (then, otherwise) = (given(then, true), given(otherwise, false));
        match (then.constant(), otherwise.constant()) {
            (_, Some(value)) => self.and(condition, then.negated_if(value)).negated_if(value),
            (Some(value), _) => self.and(!condition, otherwise.negated_if(value)).negated_if(value),
            _ => {
                let flip = then.is_negated();
                let operands = [condition, then.negated_if(flip), otherwise.negated_if(flip)];
                self.add(Gate::Mux(operands)).negated_if(flip)
            }
        }
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            Wire::FALSE => a,
            _ if a == Wire::TRUE || a == b => b,
            _ if a == !b => Wire::FALSE,
            _ => self.add(Gate::Mux([a, b, Wire::FALSE])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn implies(&mut self, a: Wire, b: Wire) -> Wire {
        self.or(!a, b)
    }

    pub fn iff(&mut self, a: Wire, b: Wire) -> Wire {
        self.mux(a.min(b), a.max(b), !a.max(b))
    }

    pub fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        let mut layer: Vec<_> = wires.into_iter().collect();
        // A balanced tree keeps the intermediate BDDs small.
        while layer.len() > 1 {
            layer = layer.chunks(2).map(|pair| self.and(pair[0], pair[pair.len() - 1])).collect();
        }
        layer.pop().unwrap_or(Wire::TRUE)
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        !self.all(wires.into_iter().map(Wire::not))
    }

    /// Whether two vectors of the same length are equal.
    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(Wire::TRUE, |rest, (&a, &b)| {
            let same = self.iff(a, b);
            self.and(same, rest)
        })
    }

    /// Whether `a < b`, for unsigned vectors of the same length with the lowest bit first.
    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        a.iter().zip(b).fold(Wire::FALSE, |below, (&a, &b)| {
            let same = self.iff(a, b);
            self.mux(same, below, b)
        })
    }

    /// Whether `bits` spell the number `code`.
    pub fn spells(&mut self, bits: &[Wire], code: usize) -> Wire {
        self.equal(bits, &constant(code as i128, bits.len()))
    }

    /// The gates that `roots` depend on, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Wire>) -> Vec<usize> {
        // Operands come before their gate, so the copies of a gate leave the heap together.
        let mut pending: BinaryHeap<_> = roots.into_iter().map(Wire::gate).collect();
        let mut cone = Vec::new();
        while let Some(gate) = pending.pop() {
            if cone.len() * 2048 > self.len() {
                return self.large_cone(cone.into_iter().chain(pending).chain([gate]).collect());
            } else if cone.last() != Some(&gate) {
                cone.push(gate);
                pending.extend(self.gate(gate).operands().into_iter().flatten().map(Wire::gate));
            }
        }
        cone.reverse();
        cone
    }

    /// [`cone`](Self::cone) for gates that repay a set as large as the circuit.
    fn large_cone(&self, mut pending: Vec<usize>) -> Vec<usize> {
        let mut seen = FixedBitSet::with_capacity(self.len());
        while let Some(gate) = pending.pop() {
            if !seen.put(gate) {
                pending.extend(self.gate(gate).operands().into_iter().flatten().map(Wire::gate));
            }
        }
        seen.ones().collect()
    }

    /// The leaves that `roots` depend on.
    pub fn support(&self, roots: impl IntoIterator<Item = Wire>) -> Vec<Leaf> {
        let leaf =
            |gate: usize| if let Gate::Leaf(leaf) = self.gate(gate) { Some(leaf) } else { None };
        self.cone(roots).into_iter().filter_map(leaf).collect()
    }

    /// Replaces leaves in `roots`, all at once.
    pub fn substitute<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut Wire>,
        mut replace: impl FnMut(&mut Self, Leaf) -> Option<Wire>,
    ) {
        self.replace_gates(roots, |circuit, gate| match circuit.gate(gate) {
            Gate::Leaf(leaf) => replace(circuit, leaf),
            _ => None,
        });
    }

    /// Replaces any gates in `roots`, all at once.
    pub fn replace_gates<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut Wire>,
        mut replace: impl FnMut(&mut Self, usize) -> Option<Wire>,
    ) {
        let roots: Vec<_> = roots.into_iter().collect();
        let mut changed: HashMap<usize, Wire> = HashMap::default();
        let image = |changed: &HashMap<usize, Wire>, wire: Wire| {
            changed.get(&wire.gate()).map_or(wire, |new| new.negated_if(wire.is_negated()))
        };
        for gate in self.cone(roots.iter().map(|root| **root)) {
            let new = replace(self, gate).or_else(|| {
                let old = self.gate(gate).operands()?;
                let new @ [a, b, c] = old.map(|wire| image(&changed, wire));
                (new != old).then(|| self.mux(a, b, c))
            });
            changed.extend(new.map(|new| (gate, new)));
        }
        roots.into_iter().for_each(|root| *root = image(&changed, *root));
    }

    /// Makes `roots` speak of the next state.
    pub fn shift<'a>(&mut self, roots: impl IntoIterator<Item = &'a mut Wire>) {
        self.substitute(roots, |circuit, leaf| Some(circuit.leaf(Leaf { next: true, ..leaf })));
    }

    /// Splits `roots` at their outermost conjunctions.
    pub fn conjuncts(&self, roots: impl IntoIterator<Item = Wire>) -> Vec<Wire> {
        let (mut pending, mut conjuncts): (Vec<_>, _) = (roots.into_iter().collect(), Vec::new());
        let mut seen = omega_core::hash::HashSet::default();
        while let Some(wire) = pending.pop() {
            match self.gate(wire.gate()) {
                _ if wire == Wire::TRUE || !seen.insert(wire) => {}
                Gate::Mux([a, b, Wire::FALSE]) if !wire.is_negated() => pending.extend([a, b]),
                _ => conjuncts.push(wire),
            }
        }
        conjuncts
    }

    /// Splits `roots` also under conditions on the present state: `c -> a & b` gives `c -> a` and `c -> b`.
    pub fn guarded_conjuncts(&mut self, roots: impl IntoIterator<Item = Wire>) -> Vec<Wire> {
        let mut pending: Vec<_> =
            self.conjuncts(roots).into_iter().map(|wire| (Wire::TRUE, wire)).collect();
        // Shared gates could otherwise be split exponentially often.
        let (mut conjuncts, mut splits) = (Vec::new(), 2 * self.len());
        while let Some((guard, wire)) = pending.pop() {
            let ahead = |wire: Wire| self.looks_ahead[wire.gate()];
            // An equivalence stays whole.
            let is_worthwhile =
                |&[_, then, otherwise]: &[Wire; 3]| splits > 0 && ahead(wire) && then != !otherwise;
            let operands = self.gate(wire.gate()).operands().filter(is_worthwhile);
            splits = splits.saturating_sub(1);
            match (operands, wire.is_negated()) {
                (Some([a, b, Wire::FALSE]), false) => pending.extend([(guard, a), (guard, b)]),
                (Some([a, b, Wire::FALSE]), true) if !ahead(b) => {
                    pending.push((self.and(guard, b), !a))
                }
                (Some([condition, then, otherwise]), negate) if !ahead(condition) => {
                    let branches = [(condition, then), (!condition, otherwise)];
                    pending.extend(
                        branches.map(|(own, wire)| (self.and(guard, own), wire.negated_if(negate))),
                    );
                }
                _ => conjuncts.push(self.implies(guard, wire)),
            }
        }
        self.conjuncts(conjuncts)
    }
}

/// `value` in two's complement, lowest bit first.
pub(crate) fn constant(value: i128, width: usize) -> Vec<Wire> {
    (0..width).map(|bit| Wire::from(value >> bit.min(127) & 1 != 0)).collect()
}
