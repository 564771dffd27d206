//! Compiles properties. Each largest subformula without temporal operators becomes one wire.

use omega_core::{Id, ReadError};

use super::scope::ScopeId;
use super::syntax::{Expr, ExprId, Specification};
use super::{Compiler, Reads};
use crate::circuit::{Claim, Property, Wire};
#[cfg(feature = "ltl")]
use crate::circuit::{Temporal, Tense, Way};
use crate::logic::{Node, NodeId};
use crate::{Formula, Kind, Quantifier};

const MAX_UNROLLED: usize = 1_000_000;

impl Compiler<'_, '_> {
    pub fn property(
        &mut self,
        specification: &Specification,
        scope: ScopeId,
    ) -> Result<Property, ReadError> {
        let at = specification.formula;
        let scope = specification.instance.map_or(Ok(scope), |name| self.instance(name, scope))?;
        let claim = match (specification.kind, &self.program[at]) {
            (Kind::Ctl, _) => Claim::Ctl(self.ctl_formula(at, scope)?),
            (Kind::Invariant, _) => Claim::Invariant(self.predicate(at, scope, Reads::Step)?),
            (Kind::Compute, Expr::Call(name @ ("MIN" | "MAX"), ends)) if ends.len() == 2 => {
                Claim::Delay(
                    *name == "MAX",
                    [self.ctl_formula(ends[0], scope)?, self.ctl_formula(ends[1], scope)?],
                )
            }
            (Kind::Compute, _) => {
                return Err(self.program.error(at, "expected `MIN[from, to]` or `MAX[from, to]`"));
            }
            #[cfg(feature = "ltl")]
            (Kind::Ltl, _) => {
                let mut formula = Temporal::default();
                self.ltl(at, scope, &mut formula)?;
                Claim::Ltl(formula)
            }
            #[cfg(not(feature = "ltl"))]
            (Kind::Ltl, _) => {
                return Err(self.program.error(at, "LTLSPEC needs the cargo feature `ltl`"));
            }
        };
        let (text, name) = (specification.text.clone(), specification.name.map(str::to_owned));
        Ok(Property { claim, text, name, instance: self.scopes[scope.index()].path.clone() })
    }

    fn ctl_formula(&mut self, at: ExprId, scope: ScopeId) -> Result<Formula<Wire>, ReadError> {
        let mut formula = Formula::empty();
        self.ctl(at, scope, &mut formula).map(|_| formula)
    }

    /// Counts the steps that the bound of `at` is written out to.
    fn unroll(&mut self, steps: usize, at: ExprId) -> Result<(), ReadError> {
        self.unrolled += steps;
        if self.unrolled > MAX_UNROLLED {
            return Err(self.program.error(
                at,
                format!("the bounds of all temporal operators add up to more than {MAX_UNROLLED}"),
            ));
        }
        Ok(())
    }

    fn no_connective(&self, operator: &str, at: ExprId) -> ReadError {
        self.program.error(at, format!("`{operator}` cannot take a temporal formula"))
    }

    fn ctl(
        &mut self,
        at: ExprId,
        scope: ScopeId,
        formula: &mut Formula<Wire>,
    ) -> Result<NodeId, ReadError> {
        let program = self.program;
        let mut operand = |id| self.nested(at, |this| this.ctl(id, scope, formula));
        let node = match program[at] {
            _ if !program.exprs[at.index()].is_temporal => {
                let wire = self.predicate(at, scope, Reads::State)?;
                let Some(value) = wire.constant() else { return Ok(formula.push_atom(wire)?) };
                Node::Constant(value)
            }
            Expr::Not(a) => Node::Not(operand(a)?),
            Expr::Binary(operator, a, b) => {
                let (a, b) = (operand(a)?, operand(b)?);
                match operator {
                    "&" => Node::And(a, b),
                    "|" => Node::Or(a, b),
                    "->" => Node::Implies(a, b),
                    "<->" | "xnor" | "=" => Node::Iff(a, b),
                    "xor" | "!=" => Node::Xor(a, b),
                    _ => return Err(self.no_connective(operator, at)),
                }
            }
            Expr::Temporal { operator, bounds, left, right } => {
                let paths =
                    if operator.starts_with('A') { Quantifier::All } else { Quantifier::Exists };
                let (left, right) = (left.map(&mut operand).transpose()?, operand(right)?);
                match (&operator[1..], left, bounds) {
                    (operator, _, Some((low, high))) => {
                        self.unroll(high, at)?;
                        let mut rest = right;
                        for step in (0..high).rev() {
                            rest = formula.push(Node::Next(paths, rest))?;
                            if let Some(left) = left {
                                rest = formula.push(Node::And(left, rest))?;
                            }
                            if step >= low {
                                rest = formula.push(if operator == "BG" {
                                    Node::And(right, rest)
                                } else {
                                    Node::Or(right, rest)
                                })?;
                            }
                        }
                        return Ok(rest);
                    }
                    (_, Some(left), _) => Node::Until(paths, left, right),
                    ("X", ..) => Node::Next(paths, right),
                    ("F", ..) => Node::Finally(paths, right),
                    _ => Node::Globally(paths, right),
                }
            }
            _ => unreachable!("nothing else is temporal"),
        };
        Ok(formula.push(node)?)
    }

    #[cfg(feature = "ltl")]
    fn ltl(
        &mut self,
        at: ExprId,
        scope: ScopeId,
        formula: &mut Temporal,
    ) -> Result<NodeId, ReadError> {
        let program = self.program;
        let (operator, bounds, left, right) = match program[at] {
            _ if !program.exprs[at.index()].is_temporal => {
                return Ok(formula.push(Tense::Atom(self.predicate(at, scope, Reads::Step)?))?);
            }
            Expr::Not(a) => ("!", None, None, a),
            Expr::Binary(operator, a, b) => (operator, None, Some(a), b),
            Expr::Temporal { operator, bounds, left, right } => (operator, bounds, left, right),
            _ => unreachable!("nothing else is temporal"),
        };
        let mut operand = |id| self.nested(at, |this| this.ltl(id, scope, formula));
        let (left, right) = (left.map(&mut operand).transpose()?, operand(right)?);
        // Half of the operators are others with their operands and their result negated.
        let is_dual = matches!(operator, "|" | "G" | "V" | "Z" | "H" | "T");
        let a = match left {
            Some(left) if is_dual => formula.push(Tense::Not(left))?,
            Some(left) => left,
            None => formula.push(Tense::Atom(Wire::TRUE))?,
        };
        let b = if is_dual || operator == "->" { formula.push(Tense::Not(right))? } else { right };
        let result = match (operator, bounds) {
            (_, Some((low, high))) => {
                let way = if matches!(operator, "F" | "G") { Way::Future } else { Way::Past };
                formula.bounded(way, (low, high), b)?
            }
            ("!", _) => formula.push(Tense::Not(b))?,
            ("&" | "|" | "->", _) => formula.push(Tense::And(a, b))?,
            ("<->" | "xnor" | "=" | "xor" | "!=", _) => formula.push(Tense::Iff(a, b))?,
            ("X", _) => formula.push(Tense::Next(b))?,
            ("F" | "G" | "U" | "V", _) => formula.push(Tense::Until(a, b))?,
            ("Y" | "Z", _) => formula.push(Tense::Yesterday(b))?,
            ("O" | "H" | "S" | "T", _) => formula.push(Tense::Since(a, b))?,
            _ => return Err(self.no_connective(operator, at)),
        };
        Ok(if is_dual || matches!(operator, "->" | "xor" | "!=") {
            formula.push(Tense::Not(result))?
        } else {
            result
        })
    }
}
