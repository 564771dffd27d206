//! The type checker's outer part: sorts, functions and equations.

use std::sync::Arc;

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Id, ReadError, Source};

use super::builder::{Declarations, Name, SortNode, Span};
use super::token::is_name;
use super::{Builder, Constructor, Container, Expr, SortExpr, overloads};
use crate::data::{
    Data, Declared, Function, FunctionId, Kind, Op, Role, Sort, SortId, VariableId, deeper,
};
use crate::{Equation, EquationId, Pbes};

/// How deep expressions may nest. A chain of `&&`, `||` or `=>` counts once.
pub(super) const MAX_DEPTH: usize = 10_000;
/// The most parts of a sort, once the names of other sorts in it are written out.
pub(super) const MAX_SORT_SIZE: usize = 2_000;

pub(super) struct Checker<'a> {
    pub system: &'a Builder,
    source: &'a Source<'a>,
    pub budget: &'a Budget,
    pub data: Data,
    definitions: HashMap<&'a str, Option<SortExpr>>,
    /// `None` while a name is being resolved.
    sorts: HashMap<&'a str, Option<SortId>>,
    structures: HashMap<Result<&'a str, SortExpr>, SortId>,
    /// The number of parts of each sort that has more than one.
    sizes: HashMap<SortId, usize>,
    /// Structures whose constructors are still to be declared.
    unopened: Vec<(SortId, &'a [Constructor], &'a Span)>,
    pub functions: HashMap<Arc<str>, Vec<FunctionId>>,
    /// For each name, its variables in scope, innermost last.
    pub scope: HashMap<&'a str, Vec<VariableId>>,
    pub predicates: HashMap<&'a str, (EquationId, Vec<SortId>)>,
    pub depth: usize,
}

pub(crate) fn check(system: &Builder, source: &Source, budget: &Budget) -> Result<Pbes, ReadError> {
    let mut checker = Checker {
        system,
        source,
        budget,
        data: Data::default(),
        definitions: HashMap::default(),
        sorts: HashMap::default(),
        structures: HashMap::default(),
        sizes: HashMap::default(),
        unopened: Vec::new(),
        functions: HashMap::default(),
        scope: HashMap::default(),
        predicates: HashMap::default(),
        depth: 0,
    };
    checker.signature()?;
    checker.rules()?;
    checker.declare_all(&system.globals, &Role::Global)?;
    checker.equations()
}

impl<'a> Checker<'a> {
    pub fn error(&self, span: &Span, cause: impl Into<String>) -> ReadError {
        self.source.error(span.clone(), cause)
    }

    pub fn fault(&self, expression: Expr, cause: impl Into<String>) -> ReadError {
        self.error(&self.system.nodes[expression.0].1, cause)
    }

    fn valid(&self, name: &str, span: &Span) -> Result<(), ReadError> {
        if is_name(name) && !matches!(name, "true" | "false") {
            return Ok(());
        }
        Err(self.error(span, format!("`{name}` cannot be a name")))
    }

    fn signature(&mut self) -> Result<(), ReadError> {
        let system = self.system;
        let names = ["Pos", "Nat", "Int", "Real", "Bool"];
        self.sorts.extend(names.into_iter().zip(self.data.sorts.ids().map(Some)));
        for (Name { text, span }, definition) in &system.sort_names {
            self.valid(text, span)?;
            if names.contains(&&**text) || self.definitions.insert(text, *definition).is_some() {
                return Err(self.error(span, format!("the sort `{text}` is declared twice")));
            }
        }
        for (name, _) in &system.sort_names {
            self.named_sort(&name.text, &name.span)?;
        }
        // A structure may stand anywhere, and its constructors are known everywhere.
        for sort in (0..system.sorts.len()).map(SortExpr) {
            self.sort(sort)?;
        }
        for (sort, constructors, span) in std::mem::take(&mut self.unopened) {
            constructors.iter().try_for_each(|constructor| self.open(sort, constructor, span))?;
        }
        for (name, sort) in &system.constructors {
            let sort = self.sort(*sort)?;
            let declaration = self.data.sorts.declaration(self.data.sorts.result(sort));
            if declaration.is_none_or(|declared| declared.is_struct) {
                return Err(self.error(&name.span, "`cons` needs a sort that has no definition"));
            }
        }
        self.declare_all(&system.constructors, &Role::Constructor)?;
        self.declare_all(&system.maps, &Role::Map)
    }

    fn new_sort(&mut self, name: Arc<str>, is_struct: bool) -> Result<SortId, ReadError> {
        let sorts = &mut self.data.sorts;
        sorts.declared.push(Declared {
            name,
            is_struct,
            is_free: true,
            is_quotient: false,
            constructors: Vec::new(),
        });
        Ok(sorts.intern(Sort::Declared(sorts.declared.len() - 1))?)
    }

    fn named_sort(&mut self, name: &'a str, span: &Span) -> Result<SortId, ReadError> {
        if let Some(known) = self.sorts.get(name) {
            let cause = || format!("the sort `{name}` is defined by itself, outside a `struct`");
            return known.ok_or_else(|| self.error(span, cause()));
        }
        let Some(&definition) = self.definitions.get(name) else {
            return Err(self.error(span, format!("the sort `{name}` is not declared")));
        };
        self.sorts.insert(name, None);
        let sort = match definition {
            Some(definition) => self.sort_called(definition, Some(name))?,
            None => self.new_sort(name.into(), false)?,
        };
        self.sorts.insert(name, Some(sort));
        Ok(sort)
    }

    fn sort(&mut self, sort: SortExpr) -> Result<SortId, ReadError> {
        self.sort_called(sort, None)
    }

    fn sort_called(&mut self, sort: SortExpr, name: Option<&str>) -> Result<SortId, ReadError> {
        let (node, span) = &self.system.sorts[sort.0];
        self.budget.spend(4)?;
        let resolved = match node {
            SortNode::Name(name) => return deeper(|| self.named_sort(name, span)),
            SortNode::Container(container, element) => {
                container.of(deeper(|| self.sort(*element))?)
            }
            SortNode::Function(domain, result) => deeper(|| {
                let domain = domain.iter().map(|&sort| self.sort(sort)).collect::<Result<_, _>>();
                Ok::<_, ReadError>(Sort::Function(domain?, self.sort(*result)?))
            })?,
            SortNode::Struct(constructors, text) => {
                let key = text.as_deref().ok_or(sort);
                if let Some(&known) = self.structures.get(&key) {
                    return Ok(known);
                } else if constructors.is_empty() {
                    return Err(self.error(span, "a `struct` needs a constructor"));
                }
                let mut unused = format!("Struct{}", self.structures.len());
                while self.definitions.contains_key(unused.as_str()) {
                    unused.push('_');
                }
                let new = self.new_sort(name.unwrap_or(&unused).into(), true)?;
                self.structures.insert(key, new);
                self.unopened.push((new, constructors, span));
                return Ok(new);
            }
        };
        let (sorts, sizes) = (&mut self.data.sorts, &self.sizes);
        let sort = sorts.intern(resolved)?;
        let (domain, last) =
            (sorts.domain(sort), sorts.element(sort).unwrap_or(sorts.result(sort)));
        let size =
            1 + domain.iter().chain([&last]).map(|s| sizes.get(s).unwrap_or(&1)).sum::<usize>();
        if size > MAX_SORT_SIZE {
            return Err(self.error(span, format!("this sort has more than {MAX_SORT_SIZE} parts")));
        }
        self.sizes.insert(sort, size);
        Ok(sort)
    }

    /// Declares a constructor of a structure, with its projections and its recogniser.
    fn open(&mut self, of: SortId, declared: &Constructor, span: &Span) -> Result<(), ReadError> {
        let fields = declared.fields.iter().map(|&(_, sort)| self.sort(sort));
        let fields = fields.collect::<Result<Arc<[_]>, _>>()?;
        let sort = match fields.is_empty() {
            true => of,
            false => self.data.sorts.intern(Sort::Function(fields.clone(), of))?,
        };
        let constructor = self.declare(&declared.name, sort, Role::Constructor, span)?;
        let projections = declared.fields.iter().enumerate().map(|(position, (name, _))| {
            (name, fields[position], Role::Projection(vec![(constructor, position)]))
        });
        let recogniser = (&declared.recogniser, SortId::BOOL, Role::Recogniser(constructor));
        for (name, result, role) in projections.chain([recogniser]) {
            if let Some(name) = name {
                let sort = self.data.sorts.intern(Sort::Function([of].into(), result))?;
                self.declare(name, sort, role, span)?;
            }
        }
        Ok(())
    }

    fn declare_all(&mut self, declarations: &Declarations, role: &Role) -> Result<(), ReadError> {
        declarations.iter().try_for_each(|(name, sort)| {
            let sort = self.sort(*sort)?;
            self.declare(&name.text, sort, role.clone(), &name.span).map(drop)
        })
    }

    pub fn declare(
        &mut self,
        name: &Arc<str>,
        sort: SortId,
        role: Role,
        span: &Span,
    ) -> Result<FunctionId, ReadError> {
        if role != Role::Comparison {
            self.valid(name, span)?;
        }
        let (Data { functions, sorts, .. }, namesakes) =
            (&mut self.data, self.functions.entry(name.clone()).or_default());
        self.budget.spend(4 + namesakes.len())?;
        if let Some(&twin) = namesakes.iter().find(|twin| functions[twin.index()].sort == sort) {
            match (&mut functions[twin.index()].role, role) {
                (Role::Projection(known), Role::Projection(more)) => known.extend(more),
                (Role::Comparison, _) => {}
                _ => return Err(self.error(span, format!("`{name}` is declared twice"))),
            }
            return Ok(twin);
        }
        let function = FunctionId::new(functions.len())?;
        if let (Role::Constructor, &Sort::Declared(at)) = (&role, &sorts[sorts.result(sort)]) {
            sorts.declared[at].constructors.push(function);
        }
        let is_constant = role == Role::Constructor && sorts.result(sort) == sort;
        namesakes.push(function);
        functions.push(Function { name: name.clone(), sort, role, rules: Vec::new() });
        if is_constant {
            // Early terms have small ids, which pack into few bits.
            self.data.terms.node(Op::Construct(function), &[])?;
        }
        Ok(function)
    }

    /// Runs `inner` with new variables in scope.
    pub fn scoped<T>(
        &mut self,
        declared: &[(&'a Name, SortId)],
        inner: impl FnOnce(&mut Self, Vec<VariableId>) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let (mut variables, mut seen) = (Vec::new(), HashSet::default());
        for &(Name { text, span }, sort) in declared {
            self.valid(text, span)?;
            if !seen.insert(text) {
                return Err(self.error(span, format!("the variable `{text}` is declared twice")));
            }
            variables.push(self.data.new_variable(text.clone(), sort)?);
            self.scope.entry(text).or_default().extend(variables.last());
        }
        let result = inner(self, variables);
        for (name, _) in declared {
            self.scope.entry(&name.text).or_default().pop();
        }
        result
    }

    pub fn sorted(
        &mut self,
        declarations: &'a Declarations,
    ) -> Result<Vec<(&'a Name, SortId)>, ReadError> {
        declarations.iter().map(|(name, sort)| Ok((name, self.sort(*sort)?))).collect()
    }

    fn equations(mut self) -> Result<Pbes, ReadError> {
        let system = self.system;
        for (position, (_, Name { text, span }, parameters, _)) in
            system.equations.iter().enumerate()
        {
            self.valid(text, span)?;
            let sorts = self.sorted(parameters)?.into_iter().map(|(_, sort)| sort).collect();
            if self.predicates.insert(text, (EquationId::new(position)?, sorts)).is_some() {
                return Err(self.error(span, format!("`{text}` has two equations")));
            }
        }
        let mut equations = Vec::new();
        for (fixpoint, name, parameters, body) in &system.equations {
            let declared = self.sorted(parameters)?;
            equations.push(self.scoped(&declared, |checker, parameters| {
                let body = checker.formula(*body, true)?;
                Ok(Equation { name: name.text.clone(), fixpoint: *fixpoint, parameters, body })
            })?);
        }
        let written = system.init.expect("a finished system has an `init`");
        let init = self.formula(written, true)?;
        if !matches!(self.data.terms.op(init), Op::Call(_)) {
            return Err(self.fault(written, "`init` needs one instance of a predicate variable"));
        }
        let mut pbes = Pbes { data: self.data, equations, init };
        overloads::rename(&mut pbes, self.budget)?;
        Ok(pbes)
    }
}

impl Container {
    pub(super) fn of(self, element: SortId) -> Sort {
        let (kind, is_finite) = match self {
            Self::List => return Sort::List(element),
            Self::Set => (Kind::Set, false),
            Self::FiniteSet => (Kind::Set, true),
            Self::Bag => (Kind::Bag, false),
            Self::FiniteBag => (Kind::Bag, true),
        };
        Sort::Collection { kind, is_finite, element }
    }
}
