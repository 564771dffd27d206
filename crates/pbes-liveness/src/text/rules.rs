//! The type checker for rewrite rules, and what they make of the sorts.

use std::sync::Arc;

use omega_core::{Id, ReadError, Stop};

use super::Expr;
use super::builder::RuleBlock;
use super::declarations::Checker;
use crate::data::{Data, FunctionId, Op, Role, Rule, Sort, SortId, Term};
use crate::engine::Engine;

/// The most work to see whether the `==` of an enumeration tells all its values apart.
const COMPARING: u64 = 1 << 24;

impl<'a> Checker<'a> {
    pub(super) fn rules(&mut self) -> Result<(), ReadError> {
        // Rules for a constructor, or for its `==`, change how terms with it are built.
        self.add_rules()?;
        let doubtful = self.data.functions.iter().filter(|function| {
            !function.rules.is_empty()
                && (function.role == Role::Constructor || &*function.name == "==")
        });
        let doubtful = Vec::from_iter(doubtful.map(|function| match function.role {
            Role::Constructor => (self.data.sorts.result(function.sort), true),
            _ => (self.data.sorts.domain(function.sort)[0], false),
        }));
        if doubtful.is_empty() {
            return Ok(());
        }
        doubtful.iter().for_each(|&(sort, _)| self.set_free(sort, false));
        self.add_rules()?;

        let mut engine = Engine::new(self.data.clone(), self.budget);
        let mut has_changed = false;
        for &(sort, _) in doubtful.iter().filter(|(_, is_rewritten)| !is_rewritten) {
            let is_identity = is_structural(&self.data, sort) || separates(&mut engine, sort)?;
            if let (false, Sort::Declared(at)) = (is_identity, &self.data.sorts[sort]) {
                let at = *at;
                self.data.sorts.declared[at].is_quotient = true;
            } else if !doubtful.contains(&(sort, true)) {
                self.set_free(sort, true);
                has_changed = true;
            }
        }
        self.spread_quotients()?;
        if has_changed { self.add_rules() } else { Ok(()) }
    }

    fn set_free(&mut self, sort: SortId, is_free: bool) {
        if let Sort::Declared(at) = self.data.sorts[sort] {
            self.data.sorts.declared[at].is_free = is_free;
        }
    }

    /// A sort with a field of a quotient is one too.
    fn spread_quotients(&mut self) -> Result<(), Stop> {
        let Data { sorts, functions, .. } = &mut self.data;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.budget.spend(8 * functions.len())?;
            for function in functions.iter().filter(|function| function.role == Role::Constructor) {
                if let Sort::Declared(at) = sorts[sorts.result(function.sort)]
                    && sorts.domain(function.sort).iter().any(|&field| sorts.is_quotient(field))
                {
                    has_changed |= !std::mem::replace(&mut sorts.declared[at].is_quotient, true);
                }
            }
        }
        Ok(())
    }

    fn add_rules(&mut self) -> Result<(), ReadError> {
        self.data.rules.clear();
        self.data.functions.iter_mut().for_each(|function| function.rules.clear());
        self.system.blocks.iter().try_for_each(|block| self.add_block(block))
    }

    fn add_block(&mut self, block: &'a RuleBlock) -> Result<(), ReadError> {
        let declared = self.sorted(&block.variables)?;
        self.scoped(&declared, |checker, variables| {
            let variables: Arc<[_]> = variables.into();
            for &(condition, at, right) in &block.rules {
                let condition = match condition {
                    Some(condition) => checker.expect(condition, SortId::BOOL)?,
                    None => Term::TRUE,
                };
                let (mut left, mut right) = checker.both_sides(at, right)?;
                let terms = &mut checker.data.terms;
                let mut used = terms.free(right).iter().chain(terms.free(condition));
                if let Some(&loose) = used.find(|&&variable| !terms.mentions(left, variable)) {
                    let name = &checker.data.variable(loose).name;
                    return Err(checker.fault(at, format!("the left side lacks `{name}`")));
                }
                // `!=`, `>` and `>=` are other ways to write `==`, `<` and `<=`.
                if left == right {
                    continue;
                } else if let (Op::Not, &[equal]) = (terms.op(left), terms.arguments(left))
                    && terms.op(equal) == Op::Equal
                {
                    let opposite = right.as_truth().map(|truth| Ok(Term::truth(!truth)));
                    (left, right) =
                        (equal, opposite.unwrap_or_else(|| terms.node(Op::Not, &[right]))?);
                }
                if let Some(function) = checker.defined(left, at)? {
                    checker.data.functions[function.index()].rules.push(checker.data.rules.len());
                }
                let variables = variables.clone();
                checker.data.rules.push(Rule { variables, condition, left, right });
            }
            Ok(())
        })
    }

    /// The function that a rule defines. A law of a built-in operation that is total adds no value.
    fn defined(&mut self, left: Term, at: Expr) -> Result<Option<FunctionId>, ReadError> {
        let Data { sorts, terms, .. } = &self.data;
        if let Some((function, _)) = self.data.spine(left) {
            return Ok(Some(function));
        }
        let compared = terms.arguments(left).first().and_then(|&t| self.data.declared_sort(t));
        let compared = compared.filter(|&sort| sorts.declaration(sort).is_some());
        let (name, sort) = match (terms.op(left), compared) {
            (Op::Equal, Some(sort)) => ("==", sort),
            (Op::Less, Some(sort)) => ("<", sort),
            (Op::AtMost, Some(sort)) => ("<=", sort),
            (Op::Variable(_) | Op::Apply, _) => {
                return Err(self.fault(at, "the left side of a rule must begin with a function"));
            }
            (op, _) if op.is_partial() || terms.is_closed(left) => {
                let cause = "a rule cannot give a built-in operation a new value, \
                             but for a comparison on a declared sort";
                return Err(self.fault(at, cause));
            }
            _ => return Ok(None),
        };
        let signature = self.data.sorts.intern(Sort::Function([sort; 2].into(), SortId::BOOL))?;
        self.declare(&name.into(), signature, Role::Comparison, &(0..0)).map(Some)
    }
}

/// Whether the rules for `==` on `sort` only say what holds for a `struct`.
fn is_structural(data: &Data, sort: SortId) -> bool {
    let terms = &data.terms;
    let constructor = |term| {
        let (id, fields) = data.spine(term)?;
        (data.function(id).role == Role::Constructor).then_some((id, fields))
    };
    let is_structural = |rule: &Rule| {
        let &[a, b] = terms.arguments(rule.left) else { return false };
        match (constructor(a), constructor(b)) {
            _ if a == b => rule.right == Term::TRUE,
            (Some((one, _)), Some((other, _))) if one != other => rule.right == Term::FALSE,
            (Some((_, own)), Some((_, theirs))) => {
                let tests = terms.operands(Op::And, rule.right);
                let compares = |(&test, (&a, &b))| {
                    terms.op(test) == Op::Equal
                        && [[a, b], [b, a]].iter().any(|p| p == terms.arguments(test))
                };
                tests.len() == own.len() && tests.iter().zip(own.iter().zip(&theirs)).all(compares)
            }
            _ => false,
        }
    };
    let equalities = data.functions.iter().filter(|function| &*function.name == "==");
    let mut own = equalities.filter(|function| data.sorts.domain(function.sort)[0] == sort);
    own.all(|function| function.rules.iter().all(|&rule| is_structural(&data.rules[rule])))
}

/// Whether `sort` has few values, and its `==` is false on any two of them.
fn separates(engine: &mut Engine, sort: SortId) -> Result<bool, Stop> {
    let compared = engine.patiently(COMPARING, |engine| {
        let Some(all) = engine.all_values(sort)? else { return Ok(false) };
        let (_, values) = engine.data.terms.parts(all);
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            if a != b && engine.apply(Op::Equal, &[a, b])? != Term::FALSE {
                return Ok(false);
            }
        }
        Ok(true)
    });
    Ok(compared? == Some(true))
}
