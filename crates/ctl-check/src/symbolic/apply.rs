//! The recursive operations, on OxiDD's nodes and cache.
//!
//! OxiDD's own can be neither stopped nor measured, which a limit and a race need. Its conjunction
//! also gives `f & g` and `f & !g` the same place in the cache, and its product leaves the renaming
//! between present and next bits to a second pass.

use omega_core::{Budget, Stop};
use oxidd::bcdd::BCDDFunction;
use oxidd::util::Ref;
use oxidd::{BooleanFunction, Function, HasLevel, Manager, Node};
use oxidd_core::function::EdgeOfFunc;
use oxidd_core::util::{EdgeDropGuard, Own};
use oxidd_core::{ApplyCache, DiagramRules, HasApplyCache};
use oxidd_rules_bdd::complement_edge::{BCDDOp, BCDDRules, EdgeTag};

pub(super) type Store<'id> = <BCDDFunction as Function>::Manager<'id>;
pub(super) type Edge<'id> = EdgeOfFunc<'id, BCDDFunction>;
pub(super) type Made<'id> = Result<Own<Edge<'id>>, Stop>;

/// The work of a call that misses the cache, in the steps of a [`Budget`].
pub(super) const CALL_WORK: usize = 40;
/// The level of the constants.
pub(super) const BOTTOM: u32 = u32::MAX;

/// What tells the operations apart in the cache. Greater numbers belong to recipes.
const AND: u32 = 0;
const RESTRICT: u32 = 1;
pub(super) const FIRST_RECIPE: u32 = 2;

/// What a product does at one level.
#[derive(Clone, Copy, Default)]
pub(super) struct Treatment {
    pub is_hidden: bool,
    /// The set's present bit stands for the next one, a level down.
    pub is_read_as_next: bool,
    /// The result's next bit becomes the present one, a level up.
    pub is_made_present: bool,
}

/// The treatment of each level. Below the last, the product is a conjunction.
pub(super) struct Recipe {
    pub id: u32,
    pub levels: Vec<Treatment>,
}

#[inline]
pub(super) fn not<'a, 'id>(edge: Ref<'a, Edge<'id>>) -> Ref<'a, Edge<'id>> {
    edge.with_tag(!edge.tag())
}

pub(super) struct Apply<'a, 'id: 'a> {
    pub store: &'a Store<'id>,
    pub budget: &'a Budget,
    /// The error for a full store.
    pub full: Stop,
}

impl<'id> Apply<'_, 'id> {
    /// `None` for the constant false.
    #[inline]
    fn level(&self, edge: Ref<'_, Edge<'id>>) -> Option<u32> {
        match self.store.get_node(edge) {
            Node::Inner(node) => Some(node.level()),
            Node::Terminal(_) => (edge.tag() == EdgeTag::None).then_some(BOTTOM),
        }
    }

    /// The high and the low child if `is_here`, or else `edge` twice.
    #[inline]
    fn split<'e>(&'e self, edge: Ref<'e, Edge<'id>>, is_here: bool) -> [Ref<'e, Edge<'id>>; 2] {
        let children = if is_here { BCDDFunction::cofactors_edge(self.store, edge) } else { None };
        children.unwrap_or((edge, edge)).into()
    }

    #[inline]
    pub fn node(&self, level: u32, children: [Own<Edge<'id>>; 2]) -> Made<'id> {
        BCDDRules::reduce(self.store, level, children)
            .then_insert(self.store, level)
            .map_err(|_| self.full)
    }

    #[inline(always)]
    fn cached(
        &self,
        operation: u32,
        operands: [Ref<'_, Edge<'id>>; 2],
        compute: impl FnOnce() -> Made<'id>,
    ) -> Made<'id> {
        let (store, key) = (self.store, (&operands[..], &[operation][..]));
        if let Some(([known], [])) = store.apply_cache().get_extended(store, BCDDOp::ExistAnd, key)
        {
            return Ok(known);
        }
        self.budget.spend(CALL_WORK)?;
        let result = compute()?;
        store.apply_cache().add_extended(store, BCDDOp::ExistAnd, key, (&[result.borrowed()], &[]));
        Ok(result)
    }

    pub fn and(&self, a: Ref<'_, Edge<'id>>, b: Ref<'_, Edge<'id>>) -> Made<'id> {
        let (own, other) = match (self.level(a), self.level(b)) {
            (Some(BOTTOM), _) | (_, None) => return Ok(self.store.clone_edge(b)),
            (_, Some(BOTTOM)) | (None, _) => return Ok(self.store.clone_edge(a)),
            _ if a == b => return Ok(self.store.clone_edge(a)),
            _ if a == not(b) => return Ok(BCDDFunction::f_edge(self.store)),
            (Some(own), Some(other)) => (own, other),
        };
        self.cached(AND, if a < b { [a, b] } else { [b, a] }, || {
            let (a, b) = (self.split(a, own <= other), self.split(b, other <= own));
            let high = EdgeDropGuard::new(self.store, self.and(a[0], b[0])?);
            let low = self.and(a[1], b[1])?;
            self.node(own.min(other), [high.into_edge(), low])
        })
    }

    pub fn or(&self, a: Ref<'_, Edge<'id>>, b: Ref<'_, Edge<'id>>) -> Made<'id> {
        let neither = self.and(not(a), not(b))?;
        let tag = !neither.tag();
        Ok(neither.with_tag(tag))
    }

    /// A function that agrees with `function` where `care` holds, and tends to be small.
    ///
    /// Source: Coudert and Madre, "A unified framework for the formal verification of sequential
    /// circuits", 1990.
    pub fn restrict(&self, function: Ref<'_, Edge<'id>>, care: Ref<'_, Edge<'id>>) -> Made<'id> {
        let inner = |edge| self.level(edge).filter(|&level| level != BOTTOM);
        let (Some(own), Some(other)) = (inner(function), inner(care)) else {
            return Ok(self.store.clone_edge(function));
        };
        self.cached(RESTRICT, [function, care], || {
            let ([high, low], cares) = (self.split(function, true), self.split(care, other <= own));
            if other < own {
                let either = EdgeDropGuard::new(self.store, self.or(cares[0], cares[1])?);
                return self.restrict(function, either.borrowed());
            } else if self.level(cares[0]).is_none() {
                return self.restrict(low, cares[1]);
            } else if self.level(cares[1]).is_none() {
                return self.restrict(high, cares[0]);
            }
            let high = EdgeDropGuard::new(self.store, self.restrict(high, cares[0])?);
            let low = self.restrict(low, cares[1])?;
            self.node(own, [high.into_edge(), low])
        })
    }

    /// The conjunction, with levels hidden and renamed as `recipe` says.
    pub fn product(
        &self,
        set: Ref<'_, Edge<'id>>,
        relation: Ref<'_, Edge<'id>>,
        recipe: &Recipe,
    ) -> Made<'id> {
        let (Some(own), Some(other)) = (self.level(set), self.level(relation)) else {
            return Ok(BCDDFunction::f_edge(self.store));
        };
        let own = own
            + u32::from(recipe.levels.get(own as usize).is_some_and(|level| level.is_read_as_next));
        let level = own.min(other);
        let Some(treatment) = recipe.levels.get(level as usize) else {
            return self.and(set, relation);
        };
        self.cached(recipe.id, [set, relation], || {
            let (set, relation) =
                (self.split(set, own == level), self.split(relation, other == level));
            let high = EdgeDropGuard::new(self.store, self.product(set[0], relation[0], recipe)?);
            if treatment.is_hidden && self.level(high.borrowed()) == Some(BOTTOM) {
                return Ok(high.into_edge());
            }
            let low = EdgeDropGuard::new(self.store, self.product(set[1], relation[1], recipe)?);
            if treatment.is_hidden {
                self.or(high.borrowed(), low.borrowed())
            } else {
                self.node(
                    level - u32::from(treatment.is_made_present),
                    [high.into_edge(), low.into_edge()],
                )
            }
        })
    }
}
