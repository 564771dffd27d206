//! OxiDD's diagrams over the leaves of a circuit, with their work counted and their garbage collected.

use std::cell::{Cell, RefCell};

use num_bigint::BigUint;
use omega_core::hash::{BuildHasher, HashMap};
use omega_core::{Budget, Stop};
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::num::Natural;
use oxidd::util::{OptBool, SatCountCache};
use oxidd::{BooleanFunction, Function, HasLevel, Manager, ManagerRef, Node};

use super::apply::{Apply, BOTTOM, CALL_WORK, FIRST_RECIPE, Made, Recipe, Treatment, not};
use crate::circuit::{Leaf, Valuation};

/// OxiDD reserves address space for all nodes at once, and touches what it uses.
const MAX_NODES: u64 = 1 << 27;
/// The memory that must be allowed for each node. Reordering has two stores for a moment.
const BYTES_PER_NODE: u64 = 64;
/// Dead nodes may be needed again, so they are kept until there are this many.
const FIRST_COLLECTION: usize = 1 << 18;
/// The work between two looks at the number of nodes.
const COUNT_INTERVAL: u64 = CALL_WORK as u64 * (1 << 15);

/// A Boolean function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Bdd(BCDDFunction);

impl Bdd {
    pub fn is_false(&self) -> bool {
        !self.0.satisfiable()
    }

    pub fn is_true(&self) -> bool {
        self.0.valid()
    }

    pub fn size(&self) -> usize {
        self.0.node_count()
    }

    pub fn not(&self) -> Self {
        Self(self.0.not().expect("a complement edge needs no node"))
    }

    /// The level of its first decision.
    pub(super) fn top(&self) -> u32 {
        self.0.with_manager_shared(|store, edge| match store.get_node(edge) {
            Node::Inner(node) => node.level(),
            Node::Terminal(_) => BOTTOM,
        })
    }

    /// What is left if `level` is set, and if it is clear. The function reads no level above that.
    pub(super) fn cofactors(&self, level: u32) -> [Self; 2] {
        let children = if self.top() == level { self.0.cofactors() } else { None };
        children.map_or_else(|| [self.clone(), self.clone()], |(high, low)| [Self(high), Self(low)])
    }
}

/// The diagrams over one order of bits. A bit's next value lies just below its present one.
pub(super) struct Diagrams {
    manager: BCDDManagerRef,
    pub order: Vec<usize>,
    /// The entries of the cache of operations.
    pub cache: usize,
    full: Stop,
    /// The position of each bit in `order`.
    positions: HashMap<usize, u32>,
    recipes: Cell<u32>,
    /// The work since the nodes were counted.
    unchecked: Cell<u64>,
    pub collect_at: Cell<usize>,
    /// Results that are too dear to lose to a collision in the cache, by their operands. They last
    /// until the next collection.
    pub memo: RefCell<HashMap<(Bdd, Bdd, usize), Bdd>>,
    /// The set whose product was last stopped, as a sign of what the order must suit.
    pub recent: RefCell<Option<Bdd>>,
}

impl Diagrams {
    pub fn new(order: Vec<usize>, cache: usize, budget: &Budget) -> Self {
        let nodes = budget
            .max_memory()
            .map_or(MAX_NODES, |bytes| (bytes / BYTES_PER_NODE).clamp(1 << 17, MAX_NODES));
        let manager = oxidd::bcdd::new_manager(nodes as usize, cache, 1);
        manager.with_manager_exclusive(|store| store.add_vars(2 * order.len() as u32));
        Self {
            manager,
            positions: order.iter().copied().zip(0..).collect(),
            order,
            cache,
            full: Stop::Capacity { of: "BDD nodes", limit: nodes },
            recipes: FIRST_RECIPE.into(),
            unchecked: 0.into(),
            collect_at: FIRST_COLLECTION.into(),
            memo: RefCell::default(),
            recent: None.into(),
        }
    }

    pub fn level(&self, leaf: Leaf) -> u32 {
        2 * self.positions[&leaf.bit()] + u32::from(leaf.next)
    }

    pub fn constant(&self, value: bool) -> Bdd {
        Bdd(self.manager.with_manager_shared(|store| {
            if value { BCDDFunction::t(store) } else { BCDDFunction::f(store) }
        }))
    }

    #[inline]
    fn run(
        &self,
        budget: &Budget,
        operation: impl for<'id> FnOnce(Apply<'_, 'id>) -> Made<'id>,
    ) -> Result<Bdd, Stop> {
        if self.unchecked.get() > COUNT_INTERVAL {
            self.unchecked.set(0);
            self.collect();
        }
        let before = budget.spent();
        let result = self.manager.with_manager_shared(|store| {
            operation(Apply { store, budget, full: self.full })
                .map(|edge| Bdd(BCDDFunction::from_edge(store, edge)))
        });
        self.unchecked.update(|work| work + CALL_WORK as u64 + budget.spent() - before);
        result
    }

    /// Frees the dead nodes, if they may be many.
    fn collect(&self) {
        let count = || self.manager.with_manager_shared(|store| store.num_inner_nodes());
        if count() > self.collect_at.get() {
            self.memo.borrow_mut().clear();
            self.manager.with_manager_shared(|store| store.gc());
            // A collection empties the cache, and takes time in proportion to it.
            self.collect_at.set(FIRST_COLLECTION.max(self.cache).max(2 * count()));
        }
    }

    pub fn and(&self, a: &Bdd, b: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        budget.spend(CALL_WORK)?;
        self.run(budget, |apply| apply.and(a.0.as_edge(apply.store), b.0.as_edge(apply.store)))
    }

    pub fn or(&self, a: &Bdd, b: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        budget.spend(CALL_WORK)?;
        self.run(budget, |apply| apply.or(a.0.as_edge(apply.store), b.0.as_edge(apply.store)))
    }

    pub fn minus(&self, a: &Bdd, b: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        budget.spend(CALL_WORK)?;
        self.run(budget, |apply| apply.and(a.0.as_edge(apply.store), not(b.0.as_edge(apply.store))))
    }

    /// A function that agrees with `function` where `care` holds, and is no larger.
    pub fn simplify(&self, function: &Bdd, care: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        let simple = self.run(budget, |apply| {
            apply.restrict(function.0.as_edge(apply.store), care.0.as_edge(apply.store))
        })?;
        Ok(if simple != *function && simple.size() < function.size() {
            simple
        } else {
            function.clone()
        })
    }

    /// The conjunction, with leaves hidden and renamed as `recipe` says.
    pub fn product(
        &self,
        set: &Bdd,
        relation: &Bdd,
        recipe: &Recipe,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        budget.spend(CALL_WORK)?;
        self.run(budget, |apply| {
            apply.product(set.0.as_edge(apply.store), relation.0.as_edge(apply.store), recipe)
        })
    }

    /// The decision at `level` between a high and a low child, which lie below it. It counts no work.
    pub fn node(&self, level: u32, children: [&Bdd; 2], budget: &Budget) -> Result<Bdd, Stop> {
        self.run(budget, |apply| {
            apply.node(
                level,
                children.map(|child| apply.store.clone_edge(child.0.as_edge(apply.store))),
            )
        })
    }

    /// The conjunction that gives each of `leaves` its `value`.
    pub fn cube(
        &self,
        leaves: impl IntoIterator<Item = Leaf>,
        value: impl Fn(Leaf) -> bool,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        let mut leaves: Vec<_> =
            leaves.into_iter().map(|leaf| (self.level(leaf), value(leaf))).collect();
        leaves.sort_unstable();
        budget.spend(CALL_WORK * leaves.len())?;
        let none = self.constant(false);
        leaves.into_iter().try_rfold(self.constant(true), |cube, (level, value)| {
            self.node(level, if value { [&cube, &none] } else { [&none, &cube] }, budget)
        })
    }

    /// A product that hides `hidden`. The set's present leaves `as_next` stand for next ones, and
    /// the result's next leaves `as_present` become present ones.
    pub fn recipe(&self, hidden: &[Leaf], as_next: &[Leaf], as_present: &[Leaf]) -> Recipe {
        let level = |leaf: &Leaf| self.level(*leaf) as usize;
        let end = [hidden, as_next, as_present]
            .into_iter()
            .flatten()
            .map(|leaf| (level(leaf) | 1) + 1)
            .max();
        let mut levels = vec![Treatment::default(); end.unwrap_or(0)];
        hidden.iter().for_each(|leaf| levels[level(leaf)].is_hidden = true);
        as_next.iter().for_each(|leaf| levels[level(leaf)].is_read_as_next = true);
        as_present.iter().for_each(|leaf| levels[level(leaf)].is_made_present = true);
        Recipe { id: self.recipes.replace(self.recipes.get() + 1), levels }
    }

    /// The present and the next bits that are set in the least solution.
    pub fn pick(&self, function: &Bdd, bit_count: usize) -> Option<[Valuation; 2]> {
        let cube = function.0.pick_cube(|_, _, _| false)?;
        let mut valuations = [(); 2].map(|()| Valuation::with_capacity(bit_count));
        for (level, _) in cube.iter().enumerate().filter(|(_, value)| **value == OptBool::True) {
            valuations[level % 2].insert(self.order[level / 2]);
        }
        Some(valuations)
    }

    pub fn holds(&self, function: &Bdd, state: &Valuation) -> bool {
        function.0.eval(
            (0..2 * self.order.len())
                .map(|level| (level as u32, state.contains(self.order[level / 2]))),
        )
    }

    /// The number of solutions of a function of `leaves` leaves.
    pub fn count(&self, function: &Bdd, leaves: usize) -> BigUint {
        let mut cache = SatCountCache::<Natural, BuildHasher>::default();
        let count = function.0.sat_count(2 * self.order.len() as u32, &mut cache);
        let mantissa =
            count.mantissa().iter().rfold(BigUint::ZERO, |high, &digit| (high << 64) + digit);
        (mantissa << count.exp()) >> (2 * self.order.len() - leaves)
    }
}

/// Runs `work` with the stack that OxiDD's recursion over `bits` bits needs.
pub(crate) fn with_stack<T>(bits: usize, work: impl FnOnce() -> T) -> T {
    let size = (1 << 18) + 4096 * bits;
    stacker::maybe_grow(size, size, work)
}
