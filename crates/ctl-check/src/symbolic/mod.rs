//! The symbolic engine: sets of states as binary decision diagrams.
//!
//! Sources: Burch, Clarke, McMillan, Dill and Hwang, "Symbolic model checking: 10^20 states and
//! beyond", 1992; for fair cycles, Emerson and Lei, 1986, and Kesten, Pnueli and Raviv, 1998.
//!
//! It works in turns of limited length, between which the order may change. A fixpoint that the end
//! of a turn stops is put aside, and goes on when it is asked for again.

mod apply;
mod bdd;
mod build;
mod events;
mod order;
mod path;
mod plan;
mod relation;
mod reorder;
mod search;
mod sift;

use std::cell::RefCell;

use num_bigint::BigUint;
use omega_core::{Budget, Id, Stop};

pub(crate) use bdd::with_stack;
use bdd::{Bdd, Diagrams};
use path::PathSearch;
#[cfg(feature = "smv")]
pub(crate) use plan::satisfy;
pub(crate) use plan::{Plan, Stage};
use relation::{Direction, Relation};
use reorder::Tuner;
use search::Search;

use crate::circuit::{Leaf, Role, System, Task, Valuation};
use crate::engine::{Constraints, Mark, Structure};
use crate::logic::AtomId;

/// The greatest fixpoint of fair cycles, which applies its conditions in turn.
struct Pruning {
    within: Bdd,
    core: Bdd,
    turn: usize,
    /// How many conditions in a row have removed nothing.
    idle: usize,
}

/// What was stopped before its end.
#[derive(Default)]
struct Paused {
    search: Option<Search>,
    pruning: Option<Pruning>,
    path: Option<PathSearch>,
}

pub(crate) struct Symbolic {
    diagrams: Diagrams,
    tuner: Tuner,
    /// Sorted by their top levels.
    relations: Vec<Relation>,
    /// The present leaves of the state, and those of the inputs.
    leaves: [Vec<Leaf>; 2],
    bit_count: usize,
    all: Bdd,
    initial: Bdd,
    atoms: Vec<Bdd>,
    forward: RefCell<Search>,
    paused: RefCell<Paused>,
}

impl Symbolic {
    /// `functions` are those of all states, the initial ones, the atoms, and the wires of each event.
    fn new(
        system: &System,
        task: &Task,
        events: &[events::Event],
        build::Builder { diagrams, tuner, .. }: build::Builder,
        functions: Vec<Bdd>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let mut functions = functions.into_iter();
        let [all, initial] = [(); 2].map(|()| functions.next().expect("a function for each wire"));
        let mut engine = Self {
            atoms: functions.by_ref().take(task.table.atoms.len()).collect(),
            relations: events
                .iter()
                .map(|event| Relation::new(event, &mut functions, system))
                .collect(),
            leaves: [Role::State, Role::Input]
                .map(|role| system.leaves(&system.with_role(&task.variables, role), false)),
            bit_count: system.bit_count(),
            forward: Search::new(Direction::Forward, &diagrams.constant(true), &initial).into(),
            paused: RefCell::default(),
            diagrams,
            tuner,
            all,
            initial,
        };
        engine.schedule(budget)?;
        let nodes = engine.relations.iter().flat_map(Relation::clusters).map(Bdd::size).sum();
        engine.tuner.begin(nodes, !system.proven_order.is_empty());
        Ok(engine)
    }

    /// Fits the relations to the order.
    fn schedule(&mut self, budget: &Budget) -> Result<(), Stop> {
        for relation in &mut self.relations {
            relation.schedule(&self.leaves, &self.diagrams, budget)?;
        }
        self.relations.sort_by_key(|relation| relation.top);
        budget.log(format_args!(
            "{} clusters",
            self.relations.iter().flat_map(Relation::clusters).count()
        ));
        Ok(())
    }

    /// Changes the order if `work` has paid for that, and with it `sets`. No other set stays valid.
    pub fn tune(
        &mut self,
        sets: Vec<&mut Bdd>,
        system: &mut System,
        work: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let mut functions: Vec<&mut Bdd> = sets.into_iter().collect();
        functions.extend([&mut self.all, &mut self.initial].into_iter().chain(&mut self.atoms));
        functions.extend(self.relations.iter_mut().flat_map(Relation::functions));
        let Paused { search, pruning, path } = self.paused.get_mut();
        functions
            .extend(search.iter_mut().chain([self.forward.get_mut()]).flat_map(Search::functions));
        functions.extend(
            pruning.iter_mut().flat_map(|pruning| [&mut pruning.within, &mut pruning.core]),
        );
        functions.extend(path.iter_mut().flat_map(PathSearch::functions));
        let is_new = self.tuner.tune(&mut self.diagrams, &mut functions, system, work, budget)?;
        if is_new {
            self.schedule(budget)?;
        }
        if self.tuner.has_reordered {
            system.proven_order.clone_from(&self.diagrams.order);
        }
        Ok(is_new)
    }

    /// From now on, looks at the reachable states only.
    pub fn confine(&mut self, reachable: Bdd, budget: &Budget) -> Result<(), Stop> {
        (self.all, self.paused) = (reachable, RefCell::default());
        if let [relation] = &mut self.relations[..] {
            relation.confine(&self.all, &self.diagrams, budget)?;
            self.schedule(budget)?;
        }
        Ok(())
    }

    /// A successor or a predecessor of `state` in `among`.
    fn neighbour(
        &self,
        state: &Valuation,
        direction: Direction,
        via: Option<Mark>,
        among: &Bdd,
        budget: &Budget,
    ) -> Result<Option<Valuation>, Stop> {
        let here = self.cube(state, budget)?;
        for relation in &self.relations {
            let image = relation.image(&here, direction, via, &self.diagrams, budget)?;
            if let Some(state) = self.pick(&self.diagrams.and(&image, among, budget)?) {
                return Ok(Some(state));
            }
        }
        Ok(None)
    }

    /// Searches backwards from `goal` until the search is closed or `suffices`.
    fn search(
        &self,
        within: &Bdd,
        goal: &Bdd,
        suffices: impl Fn(&Bdd) -> Result<bool, Stop>,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        let paused = self
            .paused
            .borrow_mut()
            .search
            .take_if(|old| old.within == *within && old.start == *goal);
        let mut search = paused.unwrap_or_else(|| Search::new(Direction::Backward, within, goal));
        let mut run = || {
            while !search.is_closed() && !suffices(&search.found)? {
                search.extend(self, budget)?;
            }
            Ok(search.found.clone())
        };
        run().inspect_err(|_| self.paused.borrow_mut().search = Some(search))
    }

    /// What is left of `core` by one of the conditions on fair cycles.
    fn prune(
        &self,
        core: &Bdd,
        turn: usize,
        fairness: &Constraints,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        let leading_to =
            |mark| self.until(core, &self.pre(core, Some(mark), core, budget)?, budget);
        if let Some(&mark) = fairness.justice.get(turn) {
            leading_to(mark)
        } else if let Some(&(request, grant)) =
            fairness.compassion.get(turn - fairness.justice.len())
        {
            let denied = self.minus(&self.atoms[request.index()], &leading_to(grant)?, budget)?;
            self.minus(core, &denied, budget)
        } else {
            self.pre(core, None, core, budget)
        }
    }

    fn cube(&self, state: &Valuation, budget: &Budget) -> Result<Bdd, Stop> {
        self.diagrams.cube(
            self.leaves[0].iter().copied(),
            |leaf| state.contains(leaf.bit()),
            budget,
        )
    }

    /// A valuation whose inputs lead from `from` to `to`, by a transition with the mark `via`.
    pub fn inputs(
        &self,
        from: &Valuation,
        via: Option<Mark>,
        to: &Valuation,
        budget: &Budget,
    ) -> Result<Valuation, Stop> {
        let source = self.cube(from, budget)?;
        for relation in &self.relations {
            let may_change = |bit| relation.changed.binary_search(&Leaf::new(bit, true)).is_ok();
            if !from.symmetric_difference(to).all(may_change) {
                continue;
            }
            let changed = relation.changed.iter().copied();
            let target = self.diagrams.cube(changed, |leaf| to.contains(leaf.bit()), budget)?;
            let mark = via.map(|mark| &relation.marks[mark.index()]);
            let mut conditions = [&target].into_iter().chain(mark).chain(relation.clusters());
            let steps = conditions
                .try_fold(source.clone(), |steps, condition| self.and(&steps, condition, budget))?;
            if let Some(mut present) = self.pick(&steps) {
                present.extend(relation.selection.iter().copied());
                return Ok(present);
            }
        }
        unreachable!("the engine has found this transition")
    }
}

impl Structure for Symbolic {
    type Set = Bdd;
    type State = Valuation;

    fn all(&self) -> Bdd {
        self.all.clone()
    }

    fn initial(&self) -> Bdd {
        self.initial.clone()
    }

    fn atom(&self, atom: AtomId, budget: &Budget) -> Result<Bdd, Stop> {
        self.and(&self.atoms[atom.index()], &self.all, budget)
    }

    fn set_of(&self, states: &[Valuation], budget: &Budget) -> Result<Bdd, Stop> {
        states.iter().try_fold(self.diagrams.constant(false), |set, state| {
            self.diagrams.or(&set, &self.cube(state, budget)?, budget)
        })
    }

    fn and(&self, a: &Bdd, b: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        self.diagrams.and(a, b, budget)
    }

    fn minus(&self, a: &Bdd, b: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        self.diagrams.minus(a, b, budget)
    }

    fn is_empty(&self, set: &Bdd) -> bool {
        set.is_false()
    }

    fn contains(&self, set: &Bdd, state: &Valuation) -> bool {
        self.diagrams.holds(set, state)
    }

    fn pick(&self, set: &Bdd) -> Option<Valuation> {
        self.diagrams.pick(set, self.bit_count).map(|[present, _]| present)
    }

    fn count(&self, set: &Bdd) -> BigUint {
        self.diagrams.count(set, self.leaves[0].len())
    }

    fn reachable(&self, budget: &Budget) -> Result<Bdd, Stop> {
        let search = &mut *self.forward.borrow_mut();
        while !search.is_closed() && search.found != self.all {
            search.extend(self, budget)?;
        }
        Ok(search.found.clone())
    }

    fn visited(&self) -> Bdd {
        self.forward.borrow().found.clone()
    }

    fn reaches(&self, set: &Bdd, budget: &Budget) -> Result<bool, Stop> {
        let visited = self.visited();
        let meets = |found: &Bdd| Ok(!self.and(found, &visited, budget)?.is_false());
        if visited == self.all {
            meets(set)
        } else {
            meets(&self.search(&self.all, set, meets, budget)?)
        }
    }

    fn pre(&self, within: &Bdd, via: Option<Mark>, to: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        // No transition leaves `all`, so the target need not be asked to lie in it.
        let to = match self.relations.len() {
            _ if *to == self.all => &self.diagrams.constant(true),
            1 => &self.diagrams.simplify(to, &self.all, budget)?,
            _ => to,
        };
        // The union of the images may be far larger than its part in `within`.
        let mut rest = within.clone();
        for relation in self.relations.iter().rev() {
            if rest.is_false() {
                break;
            }
            let image = relation.image(to, Direction::Backward, via, &self.diagrams, budget)?;
            rest = self.minus(&rest, &image, budget)?;
        }
        self.minus(within, &rest, budget)
    }

    fn post(&self, set: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        self.relations.iter().try_rfold(self.diagrams.constant(false), |images, relation| {
            let image = relation.image(set, Direction::Forward, None, &self.diagrams, budget)?;
            self.diagrams.or(&images, &image, budget)
        })
    }

    fn until(&self, within: &Bdd, goal: &Bdd, budget: &Budget) -> Result<Bdd, Stop> {
        let most = self.diagrams.or(within, goal, budget)?;
        self.search(within, goal, |found| Ok(*found == most), budget)
    }

    fn fair_core(
        &self,
        within: &Bdd,
        fairness: &Constraints,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        let conditions = fairness.justice.len() + fairness.compassion.len() + 1;
        let paused = self.paused.borrow_mut().pruning.take_if(|old| old.within == *within);
        let fresh = || Pruning {
            within: within.clone(),
            core: within.clone(),
            turn: conditions - 1,
            idle: 0,
        };
        let mut pruning = paused.unwrap_or_else(fresh);
        while pruning.idle < conditions && !pruning.core.is_false() {
            let core = match self.prune(&pruning.core, pruning.turn, fairness, budget) {
                Ok(core) => core,
                Err(stop) => {
                    self.paused.borrow_mut().pruning = Some(pruning);
                    return Err(stop);
                }
            };
            pruning.idle = if core == pruning.core { pruning.idle + 1 } else { 0 };
            // Dead ends are cheap to remove, so that goes on until none is left.
            if pruning.turn + 1 < conditions || pruning.idle > 0 {
                pruning.turn = (pruning.turn + 1) % conditions;
            }
            pruning.core = core;
        }
        Ok(pruning.core)
    }

    fn successor(
        &self,
        from: &Valuation,
        via: Option<Mark>,
        to: &Bdd,
        budget: &Budget,
    ) -> Result<Option<Valuation>, Stop> {
        self.neighbour(from, Direction::Forward, via, to, budget)
    }

    fn path(
        &self,
        from: &Bdd,
        within: &Bdd,
        goal: &Bdd,
        budget: &Budget,
    ) -> Result<Option<Vec<Valuation>>, Stop> {
        let paused = self.paused.borrow_mut().path.take_if(|old| old.is_for(from, within, goal));
        let mut search = paused.unwrap_or_else(|| PathSearch::new(from, within, goal));
        search.run(self, budget).inspect_err(|_| self.paused.borrow_mut().path = Some(search))
    }
}
