//! Resolves names, and checks types and the ranges of arithmetic.

use omega_core::hash::HashMap;
use omega_core::syntax::excerpt;
use omega_core::{Budget, ReadError, Source};

use super::expression::{Binary, Expression, Operation};
use super::syntax::{self, Declaration, Form, Span, Syntax, Term, Terms};
use super::{Action, MAX_CHOICES, Procedure, Program, Slot, Statement, Type, Variable};

struct Resolver<'s> {
    source: &'s Source<'s>,
    /// The shared variables, and those of the current procedure.
    variables: HashMap<&'s str, (Slot, Type)>,
    procedures: HashMap<&'s str, usize>,
    syntax: &'s Syntax,
    budget: &'s Budget,
}

pub(super) fn resolve(
    syntax: Syntax,
    source: &Source,
    budget: &Budget,
) -> Result<Program, ReadError> {
    let (variables, procedures) = Default::default();
    let mut resolver = Resolver { source, variables, procedures, syntax: &syntax, budget };
    let shared = resolver.declare(&syntax.shared)?;
    let mut program =
        Program { shared, procedures: Vec::new(), statements: Vec::new(), threads: Vec::new() };
    for (index, procedure) in syntax.procedures.iter().enumerate() {
        if resolver.procedures.insert(resolver.text(&procedure.name), index).is_some() {
            return Err(resolver.about(&procedure.name, "is declared twice"));
        }
    }
    for (index, syntax::Procedure { name, variables, result, body }) in
        syntax.procedures.iter().enumerate()
    {
        let parameters = variables.iter().take_while(|variable| variable.initial.is_none()).count();
        let variables = resolver.declare(variables)?;
        for statement @ &syntax::Statement { line, links: [next, other], .. } in
            &syntax.statements[body.clone()]
        {
            let action = resolver.action(statement, *result)?;
            program.statements.push(Statement {
                action,
                next,
                other,
                procedure: index,
                line,
                live: Vec::new(),
            });
        }
        variables.iter().for_each(|variable| _ = resolver.variables.remove(&*variable.name));
        let (name, result, body) = (resolver.text(name).into(), *result, body.clone());
        program.procedures.push(Procedure { name, parameters, variables, result, body });
    }
    for (name, arguments) in &syntax.threads {
        let (callee, types) = resolver.callee(name, arguments.len())?;
        let values =
            arguments.iter().zip(types).map(|(argument, of)| resolver.constant(argument, of));
        program.threads.push((callee, values.collect::<Result<_, _>>()?));
    }
    Ok(program)
}

impl<'s> Resolver<'s> {
    fn text(&self, span: &Span) -> &'s str {
        &self.source.text()[span.clone()]
    }

    fn about(&self, span: &Span, claim: &str) -> ReadError {
        self.source.error(span.clone(), format!("`{}` {claim}", excerpt(self.text(span))))
    }

    fn declare(&mut self, declarations: &[Declaration]) -> Result<Vec<Variable>, ReadError> {
        let mut variables = Vec::new();
        for &Declaration { ref name, of, ref initial } in declarations {
            self.budget.spend(32)?;
            if self.variables.insert(self.text(name), (self.variables.len(), of)).is_some() {
                return Err(self.about(name, "is declared twice; no variable may hide another"));
            }
            let initial = match initial {
                Some(star) if star.terms.is_empty() => self.choice(star, of).map(|_| None)?,
                constant => constant.as_ref().map(|it| self.constant(it, of)).transpose()?,
            };
            variables.push(Variable { name: self.text(name).into(), of, initial });
        }
        Ok(variables)
    }

    fn constant(&self, constant: &Terms, of: Type) -> Result<i64, ReadError> {
        let value = self.typed(constant, of)?.evaluate(&[], &mut Vec::new());
        let outside = || self.about(&constant.span, &format!("is outside {}..{}", of.low, of.high));
        of.holds(value).then_some(value).ok_or_else(outside)
    }

    fn variable(&self, name: &Span) -> Result<(Slot, Type), ReadError> {
        self.variables
            .get(self.text(name))
            .copied()
            .ok_or_else(|| self.about(name, "is no variable"))
    }

    /// A procedure that takes so many arguments, and their types.
    fn callee(&self, name: &Span, count: usize) -> Result<(usize, Vec<Type>), ReadError> {
        let &callee = self
            .procedures
            .get(self.text(name))
            .ok_or_else(|| self.about(name, "is no procedure"))?;
        let variables = self.syntax.procedures[callee].variables.iter();
        let types: Vec<_> =
            variables.take_while(|it| it.initial.is_none()).map(|it| it.of).collect();
        if types.len() != count {
            let noun = if types.len() == 1 { "argument" } else { "arguments" };
            return Err(self.about(name, &format!("takes {} {noun}, not {count}", types.len())));
        }
        Ok((callee, types))
    }

    fn action(
        &self,
        statement: &syntax::Statement,
        result: Option<Type>,
    ) -> Result<Action, ReadError> {
        self.budget.spend(32)?;
        let fault = |cause| Err(self.source.error(statement.span.clone(), cause));
        Ok(match (&statement.form, result) {
            (Form::Skip, _) => Action::Skip,
            (Form::Atomic, _) => Action::Atomic,
            (Form::Assign(name, value), _) => {
                let (slot, of) = self.variable(name)?;
                Action::Assign(slot, self.choice(value, of)?)
            }
            (Form::Test(test), _) => Action::Test(self.choice(test, Type::BOOL)?),
            (Form::Assume(test), _) => Action::Assume(self.typed(test, Type::BOOL)?),
            (Form::Assert(test), _) => Action::Assert(self.typed(test, Type::BOOL)?),
            (Form::Call(target, name, arguments), _) => {
                let (callee, types) = self.callee(name, arguments.len())?;
                let target = target.as_ref().map(|target| self.variable(target)).transpose()?;
                match (target, self.syntax.procedures[callee].result) {
                    (Some(_), None) => return Err(self.about(name, "has no result")),
                    (Some((_, of)), Some(result)) => self.agree(name, result, of)?,
                    (None, _) => {}
                }
                let arguments =
                    arguments.iter().zip(types).map(|(argument, of)| self.typed(argument, of));
                Action::Call {
                    target: target.map(|it| it.0),
                    callee,
                    arguments: arguments.collect::<Result<_, _>>()?,
                }
            }
            (Form::Return(Some(value)), Some(of)) => Action::Return(Some(self.typed(value, of)?)),
            (Form::Return(None) | Form::End, None) => Action::Return(None),
            (Form::Return(Some(_)), None) => {
                return fault("this procedure has no result to return");
            }
            (Form::Return(None), Some(_)) => return fault("this procedure must return a value"),
            (Form::End, Some(_)) => {
                return fault("a procedure with a result must end in a `return`");
            }
        })
    }

    fn agree(&self, span: &Span, found: Type, expected: Type) -> Result<(), ReadError> {
        match (found.is_bool, expected.is_bool) {
            (true, false) => Err(self.about(span, "gives a Boolean where a number is needed")),
            (false, true) => Err(self.about(span, "gives a number where a Boolean is needed")),
            _ => Ok(()),
        }
    }

    fn choice(&self, value: &Terms, of: Type) -> Result<Option<Expression>, ReadError> {
        if value.terms.is_empty() && of.size() > MAX_CHOICES {
            return Err(
                self.about(&value.span, &format!("may choose among at most {MAX_CHOICES} values"))
            );
        }
        (!value.terms.is_empty()).then(|| self.typed(value, of)).transpose()
    }

    /// An expression that is a Boolean or a number, as `expected` is.
    fn typed(&self, expression: &Terms, expected: Type) -> Result<Expression, ReadError> {
        let number = |low, high| Type { is_bool: false, low, high };
        let (mut code, mut pending) = (Vec::new(), Vec::<(Type, Span)>::new());
        for (term, at) in &expression.terms {
            self.budget.spend(16)?;
            let operands = match term {
                Term::Binary(_) => 2,
                Term::Not | Term::Negate => 1,
                _ => 0,
            };
            let operands = pending.split_off(pending.len() - operands);
            let span = operands
                .iter()
                .fold(at.clone(), |all, it| all.start.min(it.1.start)..all.end.max(it.1.end));
            let need = |of: Type| operands.iter().try_for_each(|it| self.agree(&it.1, it.0, of));
            let overflow =
                || self.source.error(at.clone(), "the result of this could leave 64 bits");
            let (operation, of) = match *term {
                Term::Truth(truth) => (Operation::Constant(truth.into()), Type::BOOL),
                Term::Number(value) => (Operation::Constant(value), number(value, value)),
                Term::Name => self.variable(at).map(|(slot, of)| (Operation::Load(slot), of))?,
                Term::Not => need(Type::BOOL).map(|()| (Operation::Not, Type::BOOL))?,
                Term::Negate => {
                    need(number(0, 0))?;
                    (
                        Operation::Negate,
                        range(number(0, 0), operands[0].0, i64::checked_sub)
                            .ok_or_else(overflow)?,
                    )
                }
                Term::Binary(binary) => {
                    let (left, right) = (operands[0].0, operands[1].0);
                    need(match binary {
                        Binary::Or | Binary::And => Type::BOOL,
                        Binary::Equal | Binary::Unequal => left,
                        _ => number(0, 0),
                    })?;
                    let of = match (binary, code.last()) {
                        (Binary::Plus, _) => range(left, right, i64::checked_add),
                        (Binary::Minus, _) => range(left, right, i64::checked_sub),
                        (Binary::Times, _) => range(left, right, i64::checked_mul),
                        (Binary::Modulo, Some(&Operation::Constant(modulus @ 1..))) => {
                            Some(number(0, modulus - 1))
                        }
                        (Binary::Modulo, _) => {
                            return Err(self.about(at, "needs a positive literal after it"));
                        }
                        _ => Some(Type::BOOL),
                    };
                    (Operation::Binary(binary), of.ok_or_else(overflow)?)
                }
            };
            code.push(operation);
            pending.push((of, span));
        }
        pending.iter().try_for_each(|(found, _)| self.agree(&expression.span, *found, expected))?;
        Ok(Expression(code))
    }
}

/// The range of an operation whose extremes lie at those of its operands.
fn range(left: Type, right: Type, apply: fn(i64, i64) -> Option<i64>) -> Option<Type> {
    let corners = [left.low, left.high]
        .into_iter()
        .flat_map(|it| [apply(it, right.low), apply(it, right.high)]);
    let corners: Vec<_> = corners.collect::<Option<_>>()?;
    Some(Type { is_bool: false, low: *corners.iter().min()?, high: *corners.iter().max()? })
}
