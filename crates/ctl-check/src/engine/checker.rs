//! Labels states with the subformulas that they satisfy, and decides questions.
//!
//! Sources: Clarke, Emerson and Sistla, "Automatic verification of finite-state concurrent systems
//! using temporal logic specifications", 1986; for delays, Campos et al., "Computing quantitative
//! characteristics of finite-state real-time systems", 1994.

use num_bigint::BigUint;
use omega_core::hash::{HashSet, IndexMap};
use omega_core::{Budget, Id, Interner, Stop};

use super::{Constraints, Mark, Sketch, Structure};
use crate::Verdict;
use crate::logic::{Core, CoreId};

/// The work that the fixpoint of infinite paths gets before one cycle is searched for, and the most
/// steps of that search.
const QUICK_FIXPOINT: u64 = 1 << 18;
const MAX_WALK: usize = 200;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    /// Does the formula hold in every fair initial state?
    Ctl(CoreId),
    /// Does it hold in every reachable state?
    Invariant(CoreId),
    /// Is no transition with this mark reachable?
    Unused(Mark),
    /// The least number of steps from the first to the second.
    Minimum(CoreId, CoreId),
    /// The greatest.
    Maximum(CoreId, CoreId),
}

pub(crate) struct Answer<S> {
    pub verdict: Verdict,
    pub trace: Option<Sketch<S>>,
}

/// Remembers every finished set, so a question that a budget stopped can be asked again.
pub(crate) struct Checker<S: Structure> {
    pub structure: S,
    pub(super) formulas: Vec<Core>,
    pub(super) fairness: Constraints,
    sets: Vec<Option<S::Set>>,
    /// The fair core of each operand of `EG`, and under `None` that of all states.
    cores: IndexMap<Option<CoreId>, S::Set>,
    fair: Option<S::Set>,
    has_walked: bool,
}

impl<S: Structure> Checker<S> {
    pub fn new(structure: S, formulas: &Interner<CoreId, Core>, fairness: Constraints) -> Self {
        let (formulas, sets) = (formulas.iter().copied().collect(), vec![None; formulas.len()]);
        Self {
            structure,
            formulas,
            fairness,
            sets,
            cores: IndexMap::default(),
            fair: None,
            has_walked: false,
        }
    }

    /// Takes on the formulas that the table has gained.
    pub fn learn(&mut self, formulas: &Interner<CoreId, Core>) {
        self.formulas.extend(formulas.iter().skip(self.sets.len()));
        self.sets.resize(formulas.len(), None);
    }

    /// Forgets all sets. Call it when [`Structure::all`] has shrunk.
    #[cfg(feature = "bdd")]
    pub fn forget(&mut self) {
        self.sets.fill(None);
        self.cores.clear();
        self.fair = None;
    }

    /// The structure, and the sets that `questions` may still need. The others are forgotten.
    #[cfg(feature = "bdd")]
    pub fn needed(&mut self, questions: &[Question]) -> (&mut S, Vec<&mut S::Set>) {
        let mut is_needed = vec![false; self.sets.len()];
        for &question in questions {
            match question {
                Question::Ctl(a) | Question::Invariant(a) => is_needed[a.index()] = true,
                Question::Minimum(a, b) | Question::Maximum(a, b) => {
                    (is_needed[a.index()], is_needed[b.index()]) = (true, true);
                }
                Question::Unused(_) => {}
            }
        }
        for (at, set) in self.sets.iter_mut().enumerate().rev() {
            if is_needed[at] {
                self.formulas[at].operands().for_each(|a| is_needed[a.index()] = true);
            } else {
                *set = None;
            }
        }
        self.cores.retain(|of, _| of.is_none_or(|id| is_needed[id.index()]));
        let sets = self.sets.iter_mut().flatten().chain(self.cores.values_mut());
        (&mut self.structure, sets.chain(&mut self.fair).collect())
    }

    pub(super) fn core(&mut self, of: Option<CoreId>, budget: &Budget) -> Result<S::Set, Stop> {
        let of = of.filter(|id| self.formulas[id.index()] != Core::True);
        if let Some(core) = self.cores.get(&of) {
            return Ok(core.clone());
        }
        let within = of.map_or(Ok(self.structure.all()), |id| self.label(id, budget))?;
        let core = self.structure.fair_core(&within, &self.fairness, budget)?;
        self.cores.insert(of, core.clone());
        Ok(core)
    }

    /// The states of `within` with a fair path through it, given its fair `core`.
    fn lead_in(&self, within: &S::Set, core: S::Set, budget: &Budget) -> Result<S::Set, Stop> {
        if self.fairness.is_empty() {
            Ok(core)
        } else {
            self.structure.until(within, &core, budget)
        }
    }

    /// The states of `set` in which a fair path starts.
    pub fn fair(&mut self, set: &S::Set, budget: &Budget) -> Result<S::Set, Stop> {
        if self.structure.is_empty(set) {
            return Ok(set.clone());
        }
        let fair = match self.fair.take() {
            Some(fair) => fair,
            None => {
                let core = self.core(None, budget)?;
                self.lead_in(&self.structure.all(), core, budget)?
            }
        };
        self.structure.and(set, self.fair.insert(fair), budget)
    }

    /// The fair initial states.
    pub fn start(&mut self, budget: &Budget) -> Result<S::Set, Stop> {
        self.fair(&self.structure.initial(), budget)
    }

    /// Whether a fair path starts in an initial state.
    pub fn has_fair_path(&mut self, budget: &Budget) -> Result<bool, Stop> {
        if self.fairness.is_empty()
            && !self.has_walked
            && budget.attempt(QUICK_FIXPOINT, |budget| self.start(budget))?.is_none()
            && self.finds_cycle(budget)?
        {
            return Ok(true);
        }
        self.has_walked = true;
        self.start(budget).map(|start| !self.structure.is_empty(&start))
    }

    /// Whether a short depth-first walk from an initial state closes a cycle, which spares a fixpoint.
    fn finds_cycle(&self, budget: &Budget) -> Result<bool, Stop> {
        let structure = &self.structure;
        let mut walk = Vec::from_iter(structure.pick(&structure.initial()));
        // The states that the walk has not met, and those that are not known to lead nowhere.
        let (mut unseen, mut alive) = (structure.all(), structure.all());
        for _ in 0..MAX_WALK {
            let Some(state) = walk.last() else { break };
            let here = structure.set_of(std::slice::from_ref(state), budget)?;
            unseen = structure.minus(&unseen, &here, budget)?;
            let next = structure.and(&structure.post(&here, budget)?, &alive, budget)?;
            if !structure.is_empty(&structure.minus(&next, &unseen, budget)?) {
                return Ok(true);
            } else if let Some(next) = structure.pick(&next) {
                walk.push(next);
            } else {
                alive = structure.minus(&alive, &here, budget)?;
                walk.pop();
            }
        }
        Ok(false)
    }

    /// The states that satisfy `root`. On those with no fair path, only propositions have a meaning.
    pub fn label(&mut self, root: CoreId, budget: &Budget) -> Result<S::Set, Stop> {
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let mut operands = self.formulas[id.index()].operands();
            if self.sets[id.index()].is_some() {
                pending.pop();
            } else if let Some(operand) = operands.find(|a| self.sets[a.index()].is_none()) {
                pending.push(operand);
            } else {
                self.sets[id.index()] = Some(self.apply(self.formulas[id.index()], budget)?);
            }
        }
        Ok(self.labelled(root).clone())
    }

    fn labelled(&self, id: CoreId) -> &S::Set {
        self.sets[id.index()].as_ref().expect("operands are labelled first")
    }

    pub(super) fn fair_label(&mut self, id: CoreId, budget: &Budget) -> Result<S::Set, Stop> {
        let set = self.label(id, budget)?;
        self.fair(&set, budget)
    }

    fn apply(&mut self, operator: Core, budget: &Budget) -> Result<S::Set, Stop> {
        match operator {
            Core::True => Ok(self.structure.all()),
            // This holds wherever a fair path starts.
            Core::Next(a) if self.formulas[a.index()] == Core::True => Ok(self.structure.all()),
            Core::Atom(atom) => self.structure.atom(atom, budget),
            Core::Not(a) => self.structure.minus(&self.structure.all(), self.labelled(a), budget),
            Core::And(a, b) => self.structure.and(self.labelled(a), self.labelled(b), budget),
            Core::Next(a) => {
                let goal = self.fair_label(a, budget)?;
                self.structure.pre(&self.structure.all(), None, &goal, budget)
            }
            Core::Until(a, b) => {
                let goal = self.fair_label(b, budget)?;
                self.structure.until(self.labelled(a), &goal, budget)
            }
            Core::Globally(a) => {
                let core = self.core(Some(a), budget)?;
                self.lead_in(self.labelled(a), core, budget)
            }
        }
    }

    pub fn answer(
        &mut self,
        question: Question,
        budget: &Budget,
    ) -> Result<Answer<S::State>, Stop> {
        let (all, without_trace) =
            (self.structure.all(), |verdict| Answer { verdict, trace: None });
        let counterexample = match question {
            Question::Ctl(formula) => return self.decide(formula, budget),
            Question::Minimum(a, b) => return self.minimum(a, b, budget).map(without_trace),
            Question::Maximum(a, b) => return self.maximum(a, b, budget).map(without_trace),
            Question::Invariant(formula) => {
                let good = self.label(formula, budget)?;
                self.path_to(&self.structure.minus(&all, &good, budget)?, budget)?
            }
            Question::Unused(mark) => {
                let sources = self.structure.pre(&all, Some(mark), &all, budget)?;
                let mut path = self.path_to(&sources, budget)?;
                if let Some(path) = &mut path {
                    self.step(path, Some(mark), &all, budget)?;
                }
                path
            }
        };
        let verdict = Verdict::Holds(counterexample.is_none());
        Ok(Answer { verdict, trace: counterexample.map(Sketch::from) })
    }

    /// Takes the conjuncts one by one. One of the form `AG a` needs no backward search.
    fn decide(&mut self, root: CoreId, budget: &Budget) -> Result<Answer<S::State>, Stop> {
        let (mut conjuncts, mut seen) = (vec![root], HashSet::default());
        while let Some(conjunct) = conjuncts.pop() {
            if !seen.insert(conjunct) {
                continue;
            }
            let failing = if let Core::And(a, b) = self.formulas[conjunct.index()] {
                conjuncts.extend([b, a]);
                continue;
            } else if let Core::Not(inner) = self.formulas[conjunct.index()]
                && let Core::Until(within, bad) = self.formulas[inner.index()]
                && self.formulas[within.index()] == Core::True
            {
                // Fairness is dear, and matters only if a bad state is reached at all.
                let bad = self.label(bad, budget)?;
                let fails = (self.fair.is_some() || self.structure.reaches(&bad, budget)?) && {
                    let bad = self.fair(&bad, budget)?;
                    self.structure.reaches(&bad, budget)?
                };
                fails.then(|| self.structure.initial())
            } else {
                let good = self.label(conjunct, budget)?;
                let bad = self.structure.minus(&self.structure.initial(), &good, budget)?;
                Some(self.fair(&bad, budget)?).filter(|bad| !self.structure.is_empty(bad))
            };
            if let Some(failing) = failing {
                let trace = self.explain(conjunct, false, &failing, budget)?;
                return Ok(Answer { verdict: Verdict::Holds(false), trace });
            }
        }
        let trace = if self.has_paths(root)[root.index()][1] {
            let start = self.start(budget)?;
            self.explain(root, true, &start, budget)?
        } else {
            None
        };
        Ok(Answer { verdict: Verdict::Holds(true), trace })
    }

    /// The reachable fair states that satisfy `formula`.
    pub fn satisfying(&mut self, formula: CoreId, budget: &Budget) -> Result<S::Set, Stop> {
        let set = self.fair_label(formula, budget)?;
        self.structure.and(&set, &self.structure.reachable(budget)?, budget)
    }

    /// How many reachable states satisfy the formula of `question`, and how many initial ones.
    pub fn count(
        &mut self,
        question: Question,
        budget: &Budget,
    ) -> Result<Option<[BigUint; 2]>, Stop> {
        let set = match question {
            Question::Ctl(formula) => self.satisfying(formula, budget)?,
            Question::Invariant(formula) => {
                let set = self.label(formula, budget)?;
                self.structure.and(&set, &self.structure.reachable(budget)?, budget)?
            }
            _ => return Ok(None),
        };
        let initial = self.structure.and(&set, &self.structure.initial(), budget)?;
        Ok(Some([set, initial].map(|set| self.structure.count(&set))))
    }

    fn minimum(&mut self, a: CoreId, b: CoreId, budget: &Budget) -> Result<Verdict, Stop> {
        let (from, to) = (self.satisfying(a, budget)?, self.satisfying(b, budget)?);
        let path = self.structure.path(&from, &self.structure.all(), &to, budget)?;
        Ok(path.map_or(Verdict::Infinity, |states| Verdict::Steps(states.len() - 1)))
    }

    fn maximum(&mut self, a: CoreId, b: CoreId, budget: &Budget) -> Result<Verdict, Stop> {
        let (from, to) = (self.satisfying(a, budget)?, self.satisfying(b, budget)?);
        if self.structure.is_empty(&from) || self.structure.is_empty(&to) {
            return Ok(Verdict::Undefined);
        }
        let others = self.structure.minus(&self.structure.reachable(budget)?, &to, budget)?;
        let others = self.fair(&others, budget)?;
        let structure = &self.structure;
        // Where a path can be after `steps` steps without having arrived.
        let (mut away, mut steps) = (structure.and(&from, &others, budget)?, 0usize);
        // If all states of an earlier such set come again, they lie on or after a cycle.
        let mut awaited = away.clone();
        while !structure.is_empty(&away) {
            (away, steps) =
                (structure.and(&structure.post(&away, budget)?, &others, budget)?, steps + 1);
            awaited = structure.minus(&awaited, &away, budget)?;
            if structure.is_empty(&awaited) {
                return Ok(Verdict::Infinity);
            } else if steps.is_power_of_two() {
                awaited = away.clone();
            }
        }
        Ok(Verdict::Steps(steps))
    }

    /// A shortest path to a state without successor. Unless `search`, only if one was met already.
    pub fn deadlock(
        &self,
        search: bool,
        budget: &Budget,
    ) -> Result<Option<Sketch<S::State>>, Stop> {
        let all = self.structure.all();
        let among = if search { all.clone() } else { self.structure.visited() };
        let live = self.structure.pre(&among, None, &all, budget)?;
        Ok(self.path_to(&self.structure.minus(&among, &live, budget)?, budget)?.map(Sketch::from))
    }
}
