//! Finds what a name stands for.

use omega_core::{Id, ReadError};

use super::fault::FaultId;
use super::scope::{Entity, Key, ScopeId};
use super::syntax::{Expr, ExprId};
use super::{Compiler, Context};
use crate::circuit::Wire;

/// What a name may stand for, each under its condition. A variable index makes them several.
pub(super) type Places<'s> = (Vec<(Wire, Entity<'s>)>, FaultId);

impl<'s> Compiler<'_, 's> {
    /// The instance that `at` names.
    pub fn instance(&mut self, at: ExprId, scope: ScopeId) -> Result<ScopeId, ReadError> {
        match self.places(at, Context { scope, next: false })?.0[..] {
            [(_, Entity::Scope(instance))] => Ok(instance),
            _ => Err(self.program.error(at, format!("{} is no instance", self.program.quote(at)))),
        }
    }

    /// What `at` refers to. Definitions that are only another name are followed.
    pub fn places(&mut self, at: ExprId, context: Context) -> Result<Places<'s>, ReadError> {
        let program = self.program;
        let (mut found, mut fault) = (Vec::new(), FaultId::NONE);
        match program[at] {
            Expr::Name("self") => found.push((Wire::TRUE, Entity::Scope(context.scope))),
            Expr::Name(name) => {
                found.push((Wire::TRUE, self.lookup(context.scope, name, true, at)?))
            }
            Expr::Member(parent, _) | Expr::Index(parent, _) => {
                let owners;
                (owners, fault) = self.nested(at, |this| this.places(parent, context))?;
                for (guard, owner) in owners {
                    let owner = match owner {
                        Entity::Variable(id) => {
                            self.annexes.get(&id).copied().map_or(owner, Entity::Scope)
                        }
                        _ => owner,
                    };
                    match (owner, &program[at]) {
                        (Entity::Scope(owner), Expr::Member(_, name)) => {
                            found.push((guard, self.lookup(owner, name, false, at)?))
                        }
                        (Entity::Scope(array), &Expr::Index(_, index))
                            if !self.scopes[array.index()].indices.is_empty() =>
                        {
                            let outside =
                                self.elements(array, guard, index, context, &mut found)?;
                            fault = self.either(fault, outside);
                        }
                        _ => {
                            let wanted = if matches!(program[at], Expr::Member(..)) {
                                "instance of a module"
                            } else {
                                "array"
                            };
                            return Err(program.error(
                                parent,
                                format!("{} is no {wanted}", program.quote(parent)),
                            ));
                        }
                    }
                }
            }
            Expr::Array(ref elements) => {
                let array = match self.literals.get(&(at, context.scope)) {
                    Some(&array) => array,
                    None => {
                        let array = self.new_scope(String::new(), 0, at)?;
                        for (index, &element) in (0..).zip(elements) {
                            self.bind(
                                (array, Key::Index(index)),
                                Entity::Expression(element, context.scope),
                                at,
                            )?;
                        }
                        *self.literals.entry((at, context.scope)).or_insert(array)
                    }
                };
                found.push((Wire::TRUE, Entity::Scope(array)));
            }
            _ => found.push((Wire::TRUE, Entity::Expression(at, context.scope))),
        }
        let mut places = Vec::new();
        for (guard, entity) in found {
            match entity {
                Entity::Expression(body, scope)
                    if matches!(
                        program[body],
                        Expr::Name(_) | Expr::Member(..) | Expr::Index(..) | Expr::Array(_)
                    ) =>
                {
                    let context = Context { scope, ..context };
                    let (inner, inner_fault) = self.alias(body, context, at)?;
                    places.extend(
                        inner
                            .into_iter()
                            .map(|(own, entity)| (self.system.circuit.and(guard, own), entity)),
                    );
                    let inner_fault = self.when(guard, inner_fault);
                    fault = self.either(fault, inner_fault);
                }
                _ => places.push((guard, entity)),
            }
        }
        Ok((places, fault))
    }

    /// What the `body` of a definition refers to. Each is followed once.
    fn alias(
        &mut self,
        body: ExprId,
        context: Context,
        at: ExprId,
    ) -> Result<Places<'s>, ReadError> {
        if let Some(known) = self.aliases.get(&(body, context)) {
            return Ok(known.clone());
        }
        let places = self.within(body, context, at, |this| this.places(body, context))?;
        self.budget.spend(64 * places.0.len())?;
        Ok(self.aliases.entry((body, context)).or_insert(places).clone())
    }

    /// Works on the `body` of a definition that `at` uses, unless that closes a circle.
    pub fn within<T>(
        &mut self,
        body: ExprId,
        context: Context,
        at: ExprId,
        work: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        if !self.open_definitions.insert((body, context.scope)) {
            return Err(self
                .program
                .error(at, format!("the definition of {} is circular", self.program.quote(at))));
        }
        let result = self.nested(at, work);
        self.open_definitions.remove(&(body, context.scope));
        result
    }

    fn lookup(
        &self,
        scope: ScopeId,
        name: &'s str,
        is_bare: bool,
        at: ExprId,
    ) -> Result<Entity<'s>, ReadError> {
        let is_symbol = is_bare && self.symbols.contains(name);
        let cause = match self.members.get(&(scope, Key::Name(name))) {
            Some(Entity::Variable(_)) if is_symbol => {
                format!("`{name}` is both a variable and a constant")
            }
            Some(Entity::Expression(..)) if is_symbol => {
                format!("`{name}` is both a constant and a definition or parameter")
            }
            Some(&entity) => return Ok(entity),
            None if is_symbol => return Ok(Entity::Symbol(name)),
            None if name == "running" && self.selector.is_some() => {
                return Ok(Entity::Running(self.scopes[scope.index()].process));
            }
            None if name.contains('-') => {
                format!("`{name}` is not declared; a subtraction needs spaces around its `-`")
            }
            None => format!("{} is not declared", self.program.quote(at)),
        };
        Err(self.program.error(at, cause))
    }

    /// Adds the elements that `index` may pick, and gives the fault of picking none.
    fn elements(
        &mut self,
        array: ScopeId,
        guard: Wire,
        index: ExprId,
        context: Context,
        found: &mut Vec<(Wire, Entity<'s>)>,
    ) -> Result<FaultId, ReadError> {
        let term = self.evaluate(index, context)?;
        let number = self.index(&term, index)?;
        let all = &self.scopes[array.index()].indices;
        let is_fixed = number.low == number.high
            && self.members.contains_key(&(array, Key::Index(number.low)));
        let mut hits = Vec::new();
        for index in if is_fixed { vec![number.low] } else { all.clone() } {
            let hit = self.system.circuit.same_number(&number, &index.into());
            found.push((
                self.system.circuit.and(guard, hit),
                self.members[&(array, Key::Index(index))],
            ));
            hits.push(hit);
        }
        // Its interval often shows that the index is inside, which spares a search for the fault.
        let is_inside = hits.iter().filter(|&&hit| hit != Wire::FALSE).count() as i128
            > number.high - number.low;
        let outside = if is_inside { Wire::FALSE } else { !self.system.circuit.any(hits) };
        let outside = self.fault(outside, index, "this index can be outside the array");
        let fault = self.either(term.fault, outside);
        Ok(self.when(guard, fault))
    }
}
