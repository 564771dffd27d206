//! Gives overloaded functions names of their own, where their arguments may not tell them apart.
//!
//! Reduction puts constants for variables, and `1`, `[1]` or `{}` has a narrower sort than the
//! variable had. So only a truth value or a value of a declared sort is sure to select an overload.

use std::sync::Arc;

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Id, Stop};

use crate::data::{Data, FunctionId, Op, Role, Sort, SortId};
use crate::{Equation, Pbes};

/// `name`, `name_1`, `name_2`, …, from the one at position `first`.
pub(super) fn suffixed(name: &Arc<str>, first: usize) -> impl Iterator<Item = Arc<str>> {
    (first..).map(move |at| if at == 0 { name.clone() } else { format!("{name}_{at}").into() })
}

fn is_evident(data: &Data, sort: SortId) -> bool {
    matches!(data.sorts[sort], Sort::Bool | Sort::Declared(_))
}

/// Functions that stand somewhere with no argument: constants, and functions used as values.
fn bare(pbes: &Pbes) -> HashSet<FunctionId> {
    let terms = &pbes.data.terms;
    let rules = pbes.data.rules.iter().flat_map(|rule| [rule.condition, rule.left, rule.right]);
    let roots = rules.chain(pbes.equations.iter().map(Equation::body)).chain([pbes.init]);
    let bare = terms.subterms(roots).filter_map(|term| match terms.op(term) {
        Op::Function(id) | Op::Construct(id) if terms.arguments(term).is_empty() => Some(id),
        _ => None,
    });
    bare.collect()
}

pub(super) fn rename(pbes: &mut Pbes, budget: &Budget) -> Result<(), Stop> {
    let mut names = HashSet::from_iter(pbes.data.functions.iter().map(|f| f.name.clone()));
    let is_plain = names.len() == pbes.data.functions.len()
        && names.iter().all(|name| Op::named(name).is_none());
    let (bare, data) = (if is_plain { HashSet::default() } else { bare(pbes) }, &mut pbes.data);
    // For each name, the functions that keep it, and the number of those that do not.
    let mut groups = HashMap::<Arc<str>, (Vec<FunctionId>, usize)>::default();
    for id in FunctionId::range(data.functions.len()) {
        let function = data.function(id);
        let domain = data.sorts.domain(function.sort);
        let is_distinct = |&other: &FunctionId| {
            let theirs = data.sorts.domain(data.function(other).sort);
            let differs = |(&a, &b)| a != b && (is_evident(data, a) || is_evident(data, b));
            let is_value = |id, domain: &[SortId]| !domain.is_empty() && bare.contains(&id);
            !is_value(id, &domain)
                && !is_value(other, &theirs)
                && (domain.len() != theirs.len() || domain.iter().zip(&*theirs).any(differs))
        };
        // But for `if`, a built-in function takes a number or a container last.
        let is_no_built_in = match Op::named(&function.name) {
            None => true,
            Some(op) => {
                op != Op::If
                    && !bare.contains(&id)
                    && domain.last().is_some_and(|&last| is_evident(data, last))
            }
        };
        let (kept, renamed) = groups.entry(function.name.clone()).or_default();
        budget.spend(8 * kept.len())?;
        if function.role == Role::Comparison || is_no_built_in && kept.iter().all(is_distinct) {
            kept.push(id);
        } else {
            *renamed += 1;
            let name = suffixed(&function.name, *renamed).find(|name| names.insert(name.clone()));
            data.functions[id.index()].name = name.expect("the suffixes never end");
        }
    }
    data.names = Arc::new(names);
    Ok(())
}
