//! The built-in functions.

use omega_core::ReadError;

use super::evaluate::zero;
use super::fault::FaultId;
use super::number::Number;
use super::syntax::ExprId;
use super::term::{Sort, Term};
use super::{Compiler, Context, MAX_WIDTH};
use crate::circuit::arithmetic::{resized, sign};
use crate::circuit::{Wire, constant};

impl Compiler<'_, '_> {
    pub fn call(
        &mut self,
        name: &str,
        arguments: &[ExprId],
        at: ExprId,
        context: Context,
    ) -> Result<Term, ReadError> {
        let arity = match name {
            "next" | "abs" | "bool" | "word1" | "toint" | "signed" | "unsigned" | "sizeof"
            | "floor" => 1,
            "min" | "max" | "extend" | "resize" | "uwconst" | "swconst" => 2,
            "count" => arguments.len(),
            "init" => {
                return Err(self
                    .program
                    .error(at, "`init` can only stand on the left of an assignment"));
            }
            _ => {
                return Err(self
                    .program
                    .error(at, format!("the function `{name}` is not supported")));
            }
        };
        if arguments.len() != arity {
            return Err(self.program.error(
                at,
                format!(
                    "`{name}` takes {}",
                    if arity == 1 { "one argument" } else { "two arguments" }
                ),
            ));
        } else if name == "next" && context.next {
            return Err(self.program.error(at, "`next` cannot be nested"));
        }
        let term = self
            .evaluate(arguments[0], Context { next: context.next || name == "next", ..context })?;
        let a = (&term, arguments[0]);
        let result: Term = match name {
            "next" => return Ok(term),
            "abs" | "min" | "max" => {
                let (other, place) = match name {
                    "abs" => (self.binary("-", (&zero(term.sort), a.1), a, at)?, a.1),
                    _ => (self.evaluate(arguments[1], context)?, arguments[1]),
                };
                let fault = self.either(term.fault, other.fault);
                let bar = if name == "abs" { zero(term.sort) } else { other.clone() };
                let is_first = self.less(a, (&bar, place))?.negated_if(name != "min");
                return Ok(Term {
                    fault,
                    ..self.choose(&[(is_first, term.clone(), a.1), (!is_first, other, place)])?
                });
            }
            "count" => {
                let (mut total, mut fault) = (Number::from(0), FaultId::NONE);
                for &argument in arguments {
                    let term = if argument == a.1 {
                        term.clone()
                    } else {
                        self.evaluate(argument, context)?
                    };
                    let one = Number::new(&[self.truth(&term, argument)?, Wire::FALSE], 0, 1);
                    (total, fault) = (
                        self.system.circuit.plus(&total, &one, false),
                        self.either(fault, term.fault),
                    );
                }
                return Ok(Term { fault, ..total.into() });
            }
            "bool" if term.sort == Sort::Boolean => term.clone(),
            "bool" => {
                if !matches!(term.sort, Sort::Word { .. }) {
                    self.number(a.0, a.1)?;
                }
                (!self.compare("=", (&zero(term.sort), a.1), a)?).into()
            }
            "word1" => Term::word(false, vec![self.truth(a.0, a.1)?]),
            "toint" if term.sort == Sort::Boolean => {
                Number::new(&[self.truth(a.0, a.1)?, Wire::FALSE], 0, 1).into()
            }
            "toint" => self.index(a.0, a.1)?.into(),
            "floor" => self.number(a.0, a.1)?.into(),
            "signed" | "unsigned" => Term::word(name == "signed", self.word(a)?.0),
            "sizeof" => return Ok(Number::from(self.word(a)?.0.len() as i128).into()),
            "uwconst" | "swconst" => {
                let (value, width) =
                    (self.integer(a.1, context.scope)?, self.width(arguments[1], context.scope)?);
                if name == "uwconst" && value >> width.min(127) != 0 {
                    return Err(self
                        .program
                        .error(a.1, format!("{value} does not fit in an unsigned word[{width}]")));
                }
                Term::word(name == "swconst", constant(value, width))
            }
            "extend" => {
                let ((bits, signed), extra) =
                    (self.word(a)?, self.integer(arguments[1], context.scope)?);
                let width =
                    usize::try_from(extra).map_or(0, |extra| bits.len() + extra.min(MAX_WIDTH));
                self.sized(signed, resized(&bits, width, signed), at)?
            }
            _ => {
                let ((bits, signed), width) =
                    (self.word(a)?, self.width(arguments[1], context.scope)?);
                let mut cut = resized(&bits, width, signed);
                if signed {
                    cut[width - 1] = sign(&bits);
                }
                Term::word(signed, cut)
            }
        };
        Ok(Term {
            fault: term.fault,
            family: term.family.filter(|_| result.sort != Sort::Boolean),
            ..result
        })
    }
}
