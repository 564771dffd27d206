//! Conditions under which an expression has no value, and the search for a state that meets one.

use std::borrow::Cow;

use omega_core::hash::HashMap;
use omega_core::{Id, ReadError, Stop, define_id};

use super::Compiler;
use super::syntax::ExprId;
use crate::circuit::{Domain, Role, Solver, Valuation, Wire};
use crate::symbolic::satisfy;

define_id!(pub(super) FaultId, "faults");

impl FaultId {
    pub const NONE: Self = Self(0);
}

/// The work that simulation gets for a condition, before BDDs take over.
const SIMULATION: u64 = 100_000;
/// The work that BDDs get without products, before they get them too.
const ABSTRACTION: u64 = 1 << 24;

pub(super) struct Fault {
    pub condition: Wire,
    pub origin: Origin,
}

pub(super) enum Origin {
    Site(ExprId, Cow<'static, str>),
    /// The condition implies that of one of the two.
    Within(FaultId, FaultId),
}

impl Compiler<'_, '_> {
    fn add_fault(&mut self, condition: Wire, origin: Origin) -> FaultId {
        if condition == Wire::FALSE {
            return FaultId::NONE;
        }
        self.faults.push(Fault { condition, origin });
        FaultId::at(self.faults.len() - 1)
    }

    pub fn condition(&self, fault: FaultId) -> Wire {
        self.faults[fault.index()].condition
    }

    pub fn fault(
        &mut self,
        condition: Wire,
        at: ExprId,
        cause: impl Into<Cow<'static, str>>,
    ) -> FaultId {
        self.add_fault(condition, Origin::Site(at, cause.into()))
    }

    /// `fault`, masked wherever `guard` is false.
    pub fn when(&mut self, guard: Wire, fault: FaultId) -> FaultId {
        let condition = self.system.circuit.and(guard, self.condition(fault));
        self.add_fault(condition, Origin::Within(fault, FaultId::NONE))
    }

    pub fn either(&mut self, a: FaultId, b: FaultId) -> FaultId {
        if a == FaultId::NONE || b == FaultId::NONE {
            return a.max(b);
        }
        let condition = self.system.circuit.or(self.condition(a), self.condition(b));
        self.add_fault(condition, Origin::Within(a, b))
    }

    /// `condition`, on values that the types of its variables allow.
    fn well_typed(&mut self, condition: Wire) -> Wire {
        let [mut present, mut next] = [false, true].map(|next| {
            let variables = self.system.read_by([condition], |leaf| leaf.next == next);
            variables.into_iter().map(|id| self.system[id].space).collect::<Vec<_>>()
        });
        self.system.circuit.shift(&mut next);
        present.extend(next);
        let typed = self.system.circuit.all(present);
        self.system.circuit.and(condition, typed)
    }

    /// Refuses the model if one of `faults` can occur in any state, reachable or not.
    pub fn exclude(&mut self, faults: &[FaultId]) -> Result<(), ReadError> {
        let mut open = Vec::new();
        for &fault in faults.iter().filter(|&&fault| fault != FaultId::NONE) {
            let condition = self.well_typed(self.condition(fault));
            let leaves = self.system.circuit.support([condition]);
            let mut solver = Solver::new(&self.system.circuit, &[], &leaves, condition, &[]);
            if self.budget.attempt(SIMULATION, |budget| solver.first(|_| false, budget))?
                != Some(None)
            {
                open.push((fault, condition));
            }
        }
        let excluded =
            self.excluded_for_any_products(open.iter().map(|&(_, condition)| condition))?;
        open.drain(..excluded);
        if open.is_empty() {
            return Ok(());
        }
        let conditions: Vec<_> = open.iter().map(|&(_, condition)| condition).collect();
        match satisfy(&self.system, &conditions, self.budget)? {
            Some((at, valuations)) => Err(self.explain(open[at].0, &valuations)?),
            None => Ok(()),
        }
    }

    /// How many of the first `conditions` have no solution, whatever the products and quotients are.
    ///
    /// The BDD of a product is exponential, and a guard such as `x * y < n ? x * y : 0` works without it.
    fn excluded_for_any_products(
        &self,
        conditions: impl Iterator<Item = Wire>,
    ) -> Result<usize, Stop> {
        let mut conditions = Vec::from_iter(conditions);
        let cone = self.system.circuit.cone(conditions.iter().copied());
        let is_read = |wire: &Wire| {
            self.system.circuit.gate(wire.gate()).operands().is_some()
                && cone.binary_search(&wire.gate()).is_ok()
        };
        let products =
            Vec::from_iter(self.products.iter().filter(|(bits, _)| bits.iter().any(is_read)));
        if products.is_empty() {
            return Ok(0);
        }
        let (mut system, mut free) = (self.system.clone(), HashMap::default());
        for (bits, family) in products {
            let domain = Domain::Word { signed: false, width: bits.len() as u8 };
            let Ok(id) = system.declare(String::new(), domain, Role::Input) else { return Ok(0) };
            system.variables[id.index()].family = family.map_or(id, |own| system[own].family);
            for (bit, leaf) in
                bits.iter().zip(system.wires(id, false)).filter(|(bit, _)| is_read(bit))
            {
                free.entry(bit.gate()).or_insert(leaf.negated_if(bit.is_negated()));
            }
        }
        system.circuit.replace_gates(&mut conditions, |_, gate| free.get(&gate).copied());
        let first =
            self.budget.attempt(ABSTRACTION, |budget| satisfy(&system, &conditions, budget))?;
        Ok(first.map_or(0, |first| first.map_or(conditions.len(), |(at, _)| at)))
    }

    /// The error for the site of `fault` that fails under `valuations`.
    fn explain(&self, mut fault: FaultId, valuations: &[Valuation; 2]) -> Result<ReadError, Stop> {
        let system = &self.system;
        let conditions: Vec<_> = self.faults.iter().map(|fault| fault.condition).collect();
        let leaves = system.circuit.support(conditions.iter().copied());
        let mut solver = Solver::new(&system.circuit, &leaves, &[], Wire::TRUE, &conditions);
        solver.first(
            |at| valuations[usize::from(leaves[at].next)].contains(leaves[at].bit()),
            self.budget,
        )?;
        let (at, cause) = loop {
            match &self.faults[fault.index()].origin {
                Origin::Site(at, cause) => break (*at, cause),
                &Origin::Within(a, b) => {
                    fault = if solver.output(a.index()) & 1 != 0 { a } else { b }
                }
            }
        };
        let mut example = Vec::new();
        for (next, valuation) in [false, true].into_iter().zip(valuations) {
            for id in system.read_by([self.condition(fault)], |leaf| leaf.next == next) {
                let code = system[id]
                    .bits
                    .clone()
                    .rfold(0, |code, bit| code << 1 | u128::from(valuation.contains(bit)));
                let (name, value) = (&system[id].name, system[id].domain.decode(code));
                example.push(if next {
                    format!("next({name}) = {value}")
                } else {
                    format!("{name} = {value}")
                });
            }
        }
        Ok(self.program.error(
            at,
            match example.len() {
                1..=12 => format!("{cause}, as when {}", example.join(", ")),
                _ => cause.to_string(),
            },
        ))
    }
}
