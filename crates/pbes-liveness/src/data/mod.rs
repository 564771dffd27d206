//! The data language after type checking: sorts, function symbols, rules and shared terms.
//!
//! Terms carry no sorts, and widening a number changes nothing. A value is a closed term in normal
//! form, which may be stuck: `head([])` is a value, and an error only where a truth is needed.

mod op;
mod sort;
mod term;

use std::sync::Arc;

use omega_core::hash::HashSet;
use omega_core::{Id, Stop, define_id};

pub(crate) use omega_core::stack::deeper;
pub(crate) use op::{Kind, Op};
pub(crate) use sort::{Declared, Level, Sort, SortId, Sorts};
pub use term::Term;
pub(crate) use term::{Arguments, Terms};

define_id!(pub(crate) FunctionId, "functions");
define_id!(pub(crate) VariableId, "variables");

/// A number of any sort, exactly.
pub(crate) type Number = num_rational::Ratio<num_bigint::BigInt>;

/// The order of two numbers. `Ratio`'s own order and hash recurse as deep as a number is long.
pub(crate) fn order(a: &Number, b: &Number) -> std::cmp::Ordering {
    (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))
}

/// The largest term that is walked as a tree to find its sort. Sharing can make that exponential.
const MAX_WALK: usize = 1 << 12;

/// A constructor, a map, or a `glob` variable.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: Arc<str>,
    pub sort: SortId,
    pub role: Role,
    /// Positions in [`Data::rules`].
    pub rules: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Constructor,
    /// The constructors that have the field, and its position there.
    Projection(Vec<(FunctionId, usize)>),
    Recogniser(FunctionId),
    Map,
    Global,
    /// The user's own `==`, `<` or `<=` on a sort.
    Comparison,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub variables: Arc<[VariableId]>,
    pub condition: Term,
    pub left: Term,
    pub right: Term,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: Arc<str>,
    pub sort: SortId,
    /// Bounds on a number that are tighter than those of its sort.
    pub range: Option<(i128, i128)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub sorts: Sorts,
    pub functions: Vec<Function>,
    pub rules: Vec<Rule>,
    pub variables: Vec<Variable>,
    pub terms: Terms,
    /// The names of the functions, which no variable is printed with.
    pub names: Arc<HashSet<Arc<str>>>,
}

impl Data {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn new_variable(&mut self, name: Arc<str>, sort: SortId) -> Result<VariableId, Stop> {
        self.variables.push(Variable { name, sort, range: None });
        VariableId::new(self.variables.len() - 1)
    }

    /// The symbol of a constructor or a map.
    pub fn op_of(&self, function: FunctionId) -> Op {
        let Function { sort, role, .. } = self.function(function);
        let is_free = *role == Role::Constructor && self.sorts.is_free(self.sorts.result(*sort));
        if is_free { Op::Construct(function) } else { Op::Function(function) }
    }

    /// The sort of `term`, where declarations alone give it.
    pub fn declared_sort(&self, term: Term) -> Option<SortId> {
        let arguments = self.terms.arguments(term);
        let first = || deeper(|| self.declared_sort(arguments[0]));
        match self.terms.op(term) {
            Op::Variable(variable) => Some(self.variable(variable).sort),
            Op::Function(function) | Op::Construct(function) => {
                let sort = self.function(function).sort;
                Some(if arguments.is_empty() { sort } else { self.sorts.result(sort) })
            }
            Op::Apply => Some(self.sorts.result(first()?)),
            Op::Head | Op::RHead | Op::At | Op::Pick => self.sorts.element(first()?),
            Op::Tail | Op::RTail | Op::Postponed => first(),
            _ => None,
        }
    }

    /// A sort of numbers that surely holds `term`, which is a number.
    pub fn level(&self, term: Term) -> Level {
        let level = |&term: &Term| deeper(|| self.level(term));
        let arguments = self.terms.arguments(term);
        let known = match self.terms.op(term) {
            Op::Number(_) => self.terms.number(term).map(|number| Level::of(&number)),
            Op::If | Op::Postponed if self.terms.size(term) > MAX_WALK => None,
            Op::Postponed => Some(level(&arguments[0])),
            Op::If => Some(level(&arguments[1]).max(level(&arguments[2]))),
            Op::Length | Op::Count => Some(Level::Nat),
            op if op.is_arithmetic() && self.terms.size(term) <= MAX_WALK => {
                op.result(&Vec::from_iter(arguments.iter().map(level)))
            }
            _ => self.declared_sort(term).and_then(SortId::level),
        };
        known.unwrap_or(Level::Real)
    }

    /// Whether `term`, which can be compared with a `sort`, surely has a value of that sort.
    pub fn fits(&self, term: Term, sort: SortId) -> bool {
        if self.sorts.is_widest(sort) {
            return true;
        } else if let Some(own) = self.declared_sort(term) {
            return self.sorts.distance(own, sort).is_some();
        } else if let Some(level) = sort.level() {
            return self.level(term) <= level;
        }
        let inner = self.sorts.element(sort).unwrap_or(self.sorts.result(sort));
        let [whole, part] =
            [sort, inner].map(|sort| move |&term: &Term| deeper(|| self.fits(term, sort)));
        match (self.terms.op(term), self.terms.arguments(term)) {
            _ if !term.is_exact() && self.terms.size(term) > MAX_WALK => false,
            (Op::Nil, _) => true,
            (Op::Cons, [new, list]) | (Op::Snoc, [list, new]) => part(new) && whole(list),
            (Op::Concat | Op::Union, all) | (Op::If, [_, all @ ..]) => all.iter().all(whole),
            (Op::Intersection, all) => all.iter().any(whole),
            (Op::Tail | Op::RTail | Op::Difference, [first, ..]) => whole(first),
            (Op::Literal(Kind::Set), all) => all.iter().all(part),
            (Op::Literal(_), all) => all.iter().step_by(2).all(part),
            (Op::Update | Op::Table(Kind::Function), [base, entries @ ..]) => {
                whole(base) && entries.iter().skip(1).step_by(2).all(part)
            }
            (Op::Table(kind), [base, entries @ ..]) => {
                *base == kind.absent() && entries.iter().step_by(2).all(part)
            }
            (Op::Lambda, [.., body]) => part(body),
            _ => false,
        }
    }

    /// A pattern of `rule` that computes with a variable, as `n + 1` does. No value has that form.
    pub fn unmatchable(&self, rule: &Rule) -> Option<Term> {
        let patterns = self.terms.arguments(rule.left).iter().copied();
        self.terms.subterms(patterns).find(|&part| match self.terms.op(part) {
            Op::Variable(_) | Op::Construct(_) | Op::Function(_) | Op::Cons | Op::Apply => false,
            Op::Convert(from, to) if from < to => false,
            _ => !self.terms.is_closed(part),
        })
    }

    /// The function at the head of `f(a)(b, c)`, with all its arguments.
    pub fn spine(&self, term: Term) -> Option<(FunctionId, Arguments)> {
        let arguments = self.terms.arguments(term);
        match self.terms.op(term) {
            Op::Function(function) | Op::Construct(function) => Some((function, arguments.into())),
            Op::Apply => {
                let (function, mut all) = deeper(|| self.spine(arguments[0]))?;
                all.extend_from_slice(&arguments[1..]);
                Some((function, all))
            }
            _ => None,
        }
    }
}
