//! Instantiates the modules, and declares what they hold.

use std::sync::Arc;

use omega_core::hash::IndexSet;
use omega_core::{Id, ReadError, define_id};

use super::syntax::{Declaration, Expr, ExprId, Item, Module, Type};
use super::{Compiler, Context, MAX_DEPTH, MAX_ITEMS, MAX_NAME, MAX_SCOPES, MAX_WIDTH};
use crate::Value;
use crate::circuit::{Domain, Role, VariableId};

define_id!(pub(super) ScopeId, "instances and arrays");

/// An instance of a module, or an array.
pub(super) struct Scope {
    /// Its full name. Empty for `main`.
    pub path: String,
    /// The process that it moves with.
    pub process: usize,
    /// For an array, its indices.
    pub indices: Vec<i128>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key<'s> {
    Name(&'s str),
    Index(i128),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entity<'s> {
    Variable(VariableId),
    Scope(ScopeId),
    /// A definition or an argument, with the scope that it is written in.
    Expression(ExprId, ScopeId),
    Symbol(&'s str),
    Running(usize),
}

impl<'s> Compiler<'_, 's> {
    pub fn new_scope(
        &mut self,
        path: String,
        process: usize,
        at: ExprId,
    ) -> Result<ScopeId, ReadError> {
        self.budget.spend(64 + path.len())?;
        if self.scopes.len() == MAX_SCOPES {
            return Err(self
                .program
                .error(at, format!("there are more than {MAX_SCOPES} {}", ScopeId::COUNTS)));
        } else if path.len() > MAX_NAME {
            return Err(self
                .program
                .error(at, format!("the full name of this is longer than {MAX_NAME} bytes")));
        }
        self.scopes.push(Scope { path, process, indices: Vec::new() });
        Ok(ScopeId::at(self.scopes.len() - 1))
    }

    fn path(&self, scope: ScopeId, key: Key) -> String {
        match (&*self.scopes[scope.index()].path, key) {
            ("", Key::Name(name)) => name.to_owned(),
            (path, Key::Name(name)) => format!("{path}.{name}"),
            (path, Key::Index(index)) => format!("{path}[{index}]"),
        }
    }

    pub fn bind(
        &mut self,
        (scope, key): (ScopeId, Key<'s>),
        entity: Entity<'s>,
        at: ExprId,
    ) -> Result<(), ReadError> {
        if let Key::Index(index) = key {
            self.scopes[scope.index()].indices.push(index);
        }
        match self.members.insert((scope, key), entity) {
            Some(_) => Err(self
                .program
                .error(at, format!("`{}` is declared twice", self.path(scope, key)))),
            None => Ok(()),
        }
    }

    /// Where the name `at` is to be declared. Flattened files have `a.b` and `a[0]` without any `a`.
    fn slot(&mut self, at: ExprId, scope: ScopeId) -> Result<(ScopeId, Key<'s>), ReadError> {
        let (parent, key) = match self.program[at] {
            Expr::Name(name) => return Ok((scope, Key::Name(name))),
            Expr::Member(parent, name) => (parent, Key::Name(name)),
            Expr::Index(parent, index) => (parent, Key::Index(self.integer(index, scope)?)),
            _ => return Err(self.program.error(at, "expected a name")),
        };
        let slot = self.nested(at, |this| this.slot(parent, scope))?;
        if !self.members.contains_key(&slot) && slot.1 != Key::Name("self") {
            let implied =
                self.new_scope(self.path(slot.0, slot.1), self.scopes[scope.index()].process, at)?;
            self.bind(slot, Entity::Scope(implied), parent)?;
        }
        match self.places(parent, Context { scope, next: false })?.0[..] {
            [(_, Entity::Scope(owner))] => Ok((owner, key)),
            [(_, Entity::Variable(id))] => {
                if !self.annexes.contains_key(&id) {
                    let annex = self.new_scope(
                        self.system[id].name.clone(),
                        self.scopes[scope.index()].process,
                        at,
                    )?;
                    self.annexes.insert(id, annex);
                }
                Ok((self.annexes[&id], key))
            }
            _ => Err(self
                .program
                .error(parent, format!("{} is no instance or array", self.program.quote(parent)))),
        }
    }

    pub fn define(&mut self, name: ExprId, body: ExprId, scope: ScopeId) -> Result<(), ReadError> {
        let slot = self.slot(name, scope)?;
        self.bind(slot, Entity::Expression(body, scope), name)
    }

    /// Declares all that `module` holds in `scope`, and lists its other items in the order of the source.
    pub fn instantiate(
        &mut self,
        module: &'s Module<'s>,
        scope: ScopeId,
        at: ExprId,
    ) -> Result<(), ReadError> {
        if !self.open_modules.insert(module.name) {
            return Err(self.program.error(
                at,
                format!("the module {} contains itself", self.program.quote(module.name)),
            ));
        }

        self.make_room(1, module, at)?;
        self.item_count += 1 + module.items.len();
        // Types may use definitions that stand after them.
        for item in &module.items {
            match *item {
                Item::Define(name, body) if matches!(self.program[name], Expr::Name(_)) => {
                    self.define(name, body, scope)?
                }
                Item::Constant(name) => _ = self.symbols.insert(name),
                _ => {}
            }
        }
        for item in &module.items {
            self.budget.spend(64)?;
            match item {
                Item::Declaration(declaration) => {
                    let slot = self.slot(declaration.name, scope)?;
                    self.declare(declaration, 0, slot, scope)?;
                }
                &Item::Isa(at, name) => {
                    let included = self.module(name, 0, at)?;
                    self.nested(at, |this| this.instantiate(included, scope, at))?;
                }
                _ => self.items.push((item, scope)),
            }
        }
        self.open_modules.remove(&module.name);
        Ok(())
    }

    /// Refuses `count` instances of `module` that would pass the limit, before any is made.
    fn make_room(&mut self, count: usize, module: &Module, at: ExprId) -> Result<(), ReadError> {
        if self.least_items(module)?.saturating_mul(count) > MAX_ITEMS - self.item_count {
            let cause = format!("the instances have more than {MAX_ITEMS} items in all");
            return Err(self.program.error(at, cause));
        }
        Ok(())
    }

    /// An array counts as one element, since its size may depend on the instance.
    fn least_items(&mut self, module: &Module) -> Result<usize, ReadError> {
        if let Some(&known) = self.least_items.get(&module.name) {
            return Ok(known);
        }
        let mut count = 1 + module.items.len();
        self.least_items.insert(module.name, count);
        for item in &module.items {
            let (at, name) = match *item {
                Item::Declaration(Declaration {
                    name,
                    element: Type::Instance { module, .. },
                    ..
                }) => (name, module),
                Item::Isa(at, name) => (at, name),
                _ => continue,
            };
            if let Some(inner) = self.program.modules.get(name) {
                count = count.saturating_add(self.nested(at, |this| this.least_items(inner))?);
            }
        }
        self.least_items.insert(module.name, count);
        Ok(count)
    }

    fn module(
        &self,
        name: &str,
        arguments: usize,
        at: ExprId,
    ) -> Result<&'s Module<'s>, ReadError> {
        match self.program.modules.get(name) {
            Some(module) if module.parameters.len() == arguments => Ok(module),
            Some(module) => {
                let count = module.parameters.len();
                Err(self.program.error(
                    at,
                    format!("the module `{name}` has {count} parameters, but gets {arguments}"),
                ))
            }
            None => Err(self.program.error(at, format!("there is no module `{name}`"))),
        }
    }

    fn range(&mut self, at: ExprId, scope: ScopeId) -> Result<(i64, i64), ReadError> {
        let Expr::Binary("..", low, high) = self.program[at] else {
            return Err(self.program.error(at, "expected a range, such as `0..7`"));
        };
        match (i64::try_from(self.integer(low, scope)?), i64::try_from(self.integer(high, scope)?))
        {
            (Ok(low), Ok(high)) if low <= high => Ok((low, high)),
            (Ok(_), Ok(_)) => Err(self.program.error(at, "this range is empty")),
            _ => Err(self.program.error(at, "the bounds of a range must fit in 64 bits")),
        }
    }

    /// Declares in `slot` what is left of `declaration` after `depth` dimensions.
    fn declare(
        &mut self,
        declaration: &'s Declaration<'s>,
        depth: usize,
        slot: (ScopeId, Key<'s>),
        scope: ScopeId,
    ) -> Result<(), ReadError> {
        let (at, path, mut process) =
            (declaration.name, self.path(slot.0, slot.1), self.scopes[scope.index()].process);
        if let Some(&dimension) = declaration.dimensions.get(depth) {
            let ((low, high), array) =
                (self.range(dimension, scope)?, self.new_scope(path, process, at)?);
            self.bind(slot, Entity::Scope(array), at)?;
            if let Type::Instance { module, ref arguments, .. } = declaration.element {
                let count = usize::try_from(high.abs_diff(low)).unwrap_or(usize::MAX);
                self.make_room(
                    count.saturating_add(1),
                    self.module(module, arguments.len(), at)?,
                    at,
                )?;
            }
            let element = |index: i64| {
                self.nested(at, |this| {
                    this.declare(declaration, depth + 1, (array, Key::Index(index.into())), scope)
                })
            };
            return (low..=high).try_for_each(element);
        }
        let domain = match declaration.element {
            Type::Boolean => Domain::Boolean,
            Type::Range(range) => {
                self.range(range, scope).map(|(low, high)| Domain::Range(low, high))?
            }
            Type::Enumeration(ref members) => self.enumeration(members, at, scope)?,
            Type::Word { signed, width } => {
                Domain::Word { signed, width: self.width(width, scope)? as u8 }
            }
            Type::Instance { module, ref arguments, is_process } => {
                if declaration.section != "VAR" {
                    return Err(self.program.error(at, "an instance of a module belongs in VAR"));
                }
                let module = self.module(module, arguments.len(), at)?;
                if is_process {
                    process = self.processes.len();
                    self.processes.push(path.clone());
                }
                let instance = self.new_scope(path, process, at)?;
                self.bind(slot, Entity::Scope(instance), at)?;
                for (&parameter, &argument) in module.parameters.iter().zip(arguments) {
                    let slot = self.slot(parameter, instance)?;
                    self.bind(slot, Entity::Expression(argument, scope), parameter)?;
                }
                return self.nested(at, |this| this.instantiate(module, instance, at));
            }
        };
        let role = if declaration.section == "IVAR" { Role::Input } else { Role::State };
        let variable = self
            .system
            .declare(path, domain, role)
            .map_err(|full| self.program.error(at, full.to_string()))?;
        if declaration.section == "FROZENVAR" {
            self.frozen.insert(variable);
        }
        self.bind(slot, Entity::Variable(variable), at)
    }

    pub fn width(&mut self, at: ExprId, scope: ScopeId) -> Result<usize, ReadError> {
        let width = usize::try_from(self.integer(at, scope)?)
            .ok()
            .filter(|width| (1..=MAX_WIDTH).contains(width));
        width
            .ok_or_else(|| self.program.error(at, format!("a word has from 1 to {MAX_WIDTH} bits")))
    }

    fn enumeration(
        &mut self,
        members: &[ExprId],
        at: ExprId,
        scope: ScopeId,
    ) -> Result<Domain, ReadError> {
        let mut values = IndexSet::default();
        for &member in members {
            let value = match self.program[member] {
                Expr::Boolean(value) => Value::Boolean(value),
                Expr::Name(name) => {
                    self.symbols.insert(name);
                    Value::Symbol(Arc::from(name))
                }
                _ => Value::Integer(
                    self.integer(member, scope)?
                        .try_into()
                        .map_err(|_| self.program.error(member, "a member must fit in 64 bits"))?,
                ),
            };
            values.insert(value);
        }
        match values.iter().filter(|value| matches!(value, Value::Boolean(_))).count() {
            0 if values.is_empty() => Err(self.program.error(at, "an enumeration needs a member")),
            0 => Ok(Domain::Enumeration(values)),
            2 if values.len() == 2 => Ok(Domain::Boolean),
            _ => Err(self.program.error(at, "TRUE and FALSE cannot be members of an enumeration")),
        }
    }

    /// Goes one level deeper into the input, with stack to spare.
    pub fn nested<T>(
        &mut self,
        at: ExprId,
        work: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        if self.depth == MAX_DEPTH {
            return Err(self.program.too_deep(at));
        }
        self.depth += 1;
        let result = omega_core::stack::deeper(|| work(self));
        self.depth -= 1;
        result
    }
}
