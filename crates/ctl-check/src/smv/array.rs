//! Whole arrays as values, which are compared and assigned element by element.

use omega_core::{Id, ReadError};

use super::Compiler;
use super::evaluate::Operand;
use super::fault::FaultId;
use super::scope::Key;
use super::syntax::ExprId;
use super::term::{Part, Sort, Term};
use crate::circuit::Wire;

impl Compiler<'_, '_> {
    /// The element of an array, which must have `length` elements and one at `index`.
    pub fn element(
        &mut self,
        (array, at): Operand,
        length: usize,
        index: i128,
    ) -> Result<Term, ReadError> {
        self.budget.spend(64)?;
        if array.sort != Sort::Array(length) {
            return Err(self.mismatch(at, Sort::Array(length), array));
        }
        let mut branches = Vec::new();
        for (guard, part) in &array.one {
            let &Part::Array(scope, next) = part else { unreachable!("its sort is an array") };
            let Some(&entity) = self.members.get(&(scope, Key::Index(index))) else {
                return Err(self
                    .program
                    .error(at, format!("{} has no index {index}", self.program.quote(at))));
            };
            branches.push((*guard, self.value(entity, next, at)?, at));
        }
        if branches.is_empty() {
            return Err(self.program.error(at, "no condition of this `case` may hold"));
        }
        let term = if branches.len() == 1 { branches.remove(0).1 } else { self.choose(&branches)? };
        Ok(Term { fault: self.either(array.fault, term.fault), ..term })
    }

    /// `a = b` or `a != b`.
    pub fn compare_arrays(
        &mut self,
        operator: &str,
        a: Operand,
        b: Operand,
        at: ExprId,
    ) -> Result<Term, ReadError> {
        let indices = match a.0.one.first() {
            Some((_, Part::Array(scope, _))) => self.scopes[scope.index()].indices.clone(),
            _ => Vec::new(),
        };
        let (mut same, mut fault) = (Wire::TRUE, FaultId::NONE);
        for &index in &indices {
            let (left, right) =
                (self.element(a, indices.len(), index)?, self.element(b, indices.len(), index)?);
            let term = self.nested(at, |this| this.binary("=", (&left, a.1), (&right, b.1), at))?;
            same = self.system.circuit.and(same, self.truth(&term, at)?);
            fault = self.either(fault, term.fault);
        }
        Ok(Term { fault, ..same.negated_if(operator == "!=").into() })
    }
}
