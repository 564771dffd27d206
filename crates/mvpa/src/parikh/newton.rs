//! Solves a grammar over semilinear sets, one component at a time.
//!
//! Source: Esparza, Kiefer and Luttenberger, "Newtonian program analysis", JACM 57, 2010. Over a
//! commutative idempotent semiring, Newton's iteration is exact after one step for each variable. A
//! step solves a linear system, by elimination.

use std::collections::{BTreeMap, BTreeSet};

use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Stop};

use super::Semilinear;
use super::grammar::{Grammar, Nonterminal, Production, Token};

/// The counts of the derivations that leave each set of tokens uncancelled.
#[derive(Clone, Default)]
struct Value(BTreeMap<Vec<Token>, Semilinear>);

/// The tokens that are left of both, unless they cannot belong to one run: that gives and takes a
/// single token before each context.
fn cancel(one: &[Token], other: &[Token]) -> Option<Vec<Token>> {
    let mut all = [one, other].concat();
    all.sort_unstable();
    let mut left = Vec::new();
    for same in all.chunk_by(|one, other| one.context == other.context) {
        match same {
            [token] => left.push(*token),
            [taken, given] if taken.state == given.state && taken.is_given != given.is_given => {}
            _ => return None,
        }
    }
    Some(left)
}

impl Value {
    fn unite(&mut self, other: &Self, budget: &Budget) -> Result<bool, Stop> {
        let mut has_grown = false;
        for (tokens, set) in &other.0 {
            has_grown |= self.0.entry(tokens.clone()).or_default().unite(set, budget)?;
        }
        Ok(has_grown)
    }

    fn times(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        let mut product = Self::default();
        for (one, other) in
            self.0.iter().flat_map(|one| other.0.iter().map(move |other| (one, other)))
        {
            budget.spend(16 + 4 * (one.0.len() + other.0.len()))?;
            if let Some(tokens) = cancel(one.0, other.0) {
                product.0.entry(tokens).or_default().add_sums(one.1, other.1, budget)?;
            }
        }
        budget.check_states(product.0.len()).map(|()| product)
    }

    /// A cycle of the grammar stays within its contexts, so it has no tokens.
    fn star(mut self, dimension: usize, budget: &Budget) -> Result<Self, Stop> {
        let set = self.0.remove(&[][..]).unwrap_or_default().star(dimension, budget)?;
        Ok(Self([(Vec::new(), set)].into()))
    }
}

/// A variable is its constant, or another variable times a coefficient.
#[derive(Default)]
struct Equation {
    constant: Value,
    terms: BTreeMap<usize, Value>,
}

struct Solver<'a> {
    values: Vec<Value>,
    dimension: usize,
    budget: &'a Budget,
}

pub(super) fn solve(
    grammar: &Grammar,
    dimension: usize,
    budget: &Budget,
) -> Result<Semilinear, Stop> {
    let mut solver =
        Solver { values: vec![Value::default(); grammar.by_head.len()], dimension, budget };
    for members in grammar.sccs.ids().map(|component| grammar.sccs.members(component)) {
        solver.component(members, grammar)?;
    }
    Ok(solver.values[0].0.remove(&[][..]).unwrap_or_default().sorted())
}

impl Solver<'_> {
    /// The value of a production's body, but for the nonterminal at `skipped`.
    fn evaluate(&self, production: &Production, skipped: Option<usize>) -> Result<Value, Stop> {
        self.budget.spend(32 + self.dimension)?;
        let mut counts = vec![0; self.dimension];
        production.symbols.iter().flatten().for_each(|symbol| counts[symbol.index()] += 1);
        let own =
            Value([(production.token.into_iter().collect(), Semilinear::point(counts))].into());
        let mut parts = production.body.iter().enumerate().filter(|part| Some(part.0) != skipped);
        parts.try_fold(own, |value, (_, part)| value.times(&self.values[part.index()], self.budget))
    }

    fn component(&mut self, members: &[Nonterminal], grammar: &Grammar) -> Result<(), Stop> {
        let position: HashMap<_, _> =
            members.iter().enumerate().map(|(at, &it)| (it, at)).collect();
        let inner = |production: &Production| {
            production.body.iter().filter(|it| position.contains_key(*it)).count()
        };
        let degree =
            members.iter().flat_map(|&member| grammar.of(member)).map(inner).max().unwrap_or(0);
        for _ in 0..if degree > 1 { members.len() + 1 } else { 1 } {
            let (mut equations, mut has_grown) = (Vec::new(), false);
            for &member in members {
                let mut constant = self.values[member.index()].clone();
                for production in grammar.of(member) {
                    has_grown |= constant.unite(&self.evaluate(production, None)?, self.budget)?;
                }
                equations.push(Equation { constant, terms: BTreeMap::new() });
            }
            if !has_grown {
                break;
            }
            for (&member, Equation { terms, .. }) in members.iter().zip(&mut equations) {
                for production in grammar.of(member) {
                    for (at, part) in production.body.iter().enumerate() {
                        let Some(&variable) = position.get(part) else { continue };
                        terms
                            .entry(variable)
                            .or_default()
                            .unite(&self.evaluate(production, Some(at))?, self.budget)?;
                    }
                }
                terms.retain(|_, coefficient| !coefficient.0.is_empty());
            }
            for (member, value) in members.iter().zip(self.eliminate(equations)?) {
                self.values[member.index()] = value;
            }
        }
        Ok(())
    }

    /// The least solution.
    fn eliminate(&self, mut equations: Vec<Equation>) -> Result<Vec<Value>, Stop> {
        let budget = self.budget;
        let mut users = vec![BTreeSet::new(); equations.len()];
        for (user, equation) in equations.iter().enumerate() {
            equation.terms.keys().for_each(|&variable| _ = users[variable].insert(user));
        }
        let (mut left, mut solved): (BTreeSet<_>, _) = ((0..equations.len()).collect(), Vec::new());
        // The variable whose elimination makes the fewest new terms goes first.
        while let Some(&next) =
            left.iter().min_by_key(|&&it| users[it].len() * equations[it].terms.len())
        {
            budget.spend(4 * left.len())?;
            left.remove(&next);
            let mut own = std::mem::take(&mut equations[next]);
            own.terms.keys().for_each(|&variable| _ = users[variable].remove(&next));
            if let Some(cycle) = own.terms.remove(&next) {
                let cycle = cycle.star(self.dimension, budget)?;
                for value in own.terms.values_mut().chain([&mut own.constant]) {
                    *value = value.times(&cycle, budget)?;
                }
            }
            for user in std::mem::take(&mut users[next]) {
                let Equation { constant, terms } = &mut equations[user];
                let factor = terms.remove(&next).unwrap_or_default();
                constant.unite(&factor.times(&own.constant, budget)?, budget)?;
                for (&variable, coefficient) in &own.terms {
                    terms
                        .entry(variable)
                        .or_default()
                        .unite(&factor.times(coefficient, budget)?, budget)?;
                    users[variable].insert(user);
                }
            }
            solved.push((next, own));
        }
        let mut values = vec![Value::default(); equations.len()];
        for (variable, Equation { mut constant, terms }) in solved.into_iter().rev() {
            for (other, coefficient) in terms {
                constant.unite(&coefficient.times(&values[other], budget)?, budget)?;
            }
            values[variable] = constant;
        }
        Ok(values)
    }
}
