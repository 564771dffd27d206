//! Gives terms their meaning.
//!
//! Closed terms are compiled and run ([`code`]); whatever is not a machine operation goes through
//! [`Engine::apply`], which remembers its results. Open terms are simplified ([`simplify`]). Each
//! calls the other: the simplifier folds constants, and running code asks it to solve quantifiers.

pub(crate) mod code;
mod comparisons;
mod compile;
mod containers;
mod narrowing;
mod numbers;
mod quantifiers;
mod rules;
mod simplify;
mod values;
mod witnesses;

use std::sync::Arc;

use omega_core::hash::HashMap;
use omega_core::{Budget, Id, SliceInterner, Stop, define_id};

use crate::data::{Arguments, Data, FunctionId, Level, Op, SortId, Term, VariableId, deeper};
use compile::Routine;
pub(crate) use compile::Scope;
pub(crate) use narrowing::TOO_MANY_CASES;
pub(crate) use numbers::MAX_DIGITS;
use rules::Definition;
pub(crate) use simplify::{Mode, Substitution};

define_id!(MemoId, "remembered results");

/// How deep the user's functions may call each other.
const MAX_CALLS: u64 = 200_000;
const TOO_DEEP: Stop = Stop::Capacity { of: "nested function calls", limit: MAX_CALLS };
const MAX_REMEMBERED: usize = 1 << 22;
/// The steps that a constant may take ahead of time: at first, and after many have taken too long.
const PATIENCE: u64 = 1 << 23;
const LEAST_PATIENCE: u64 = 1 << 14;
/// By how many symbols a constant may outgrow its term.
const MAX_GROWTH: usize = 1 << 16;

pub(crate) struct Engine<'b> {
    pub data: Data,
    pub budget: &'b Budget,
    mode: Mode,
    /// Operations as symbol and arguments, and what they gave.
    memo: SliceInterner<MemoId, Term>,
    results: Vec<Term>,
    prepared: Vec<Option<Arc<Definition>>>,
    routines: HashMap<Term, Arc<Routine>>,
    values: HashMap<SortId, Option<Term>>,
    defaults: HashMap<SortId, Term>,
    eliminated: HashMap<Term, Term>,
    is_running_through: bool,
    ranged: HashMap<(Level, i128, i128), VariableId>,
    comparisons: Vec<(Op, SortId, FunctionId)>,
    /// The functions that are being unfolded on open terms, with the size of their arguments.
    unfolding: Vec<(FunctionId, usize)>,
    calls: u64,
    patience: u64,
    /// The size of the cases that quantifiers may still be expanded to ahead of time.
    room: usize,
    /// While a constant is computed ahead of time: the work at which to leave off.
    give_up_at: Option<u64>,
    /// Why running code gave up.
    failure: Option<Stop>,
}

impl<'b> Engine<'b> {
    pub fn new(data: Data, budget: &'b Budget) -> Self {
        Self {
            prepared: vec![None; data.functions.len()],
            comparisons: comparisons::declared(&data),
            data,
            budget,
            mode: Mode::Static,
            memo: SliceInterner::default(),
            results: Vec::new(),
            routines: HashMap::default(),
            values: HashMap::default(),
            defaults: HashMap::default(),
            eliminated: HashMap::default(),
            is_running_through: false,
            ranged: HashMap::default(),
            unfolding: Vec::new(),
            calls: 0,
            patience: PATIENCE,
            room: 0,
            give_up_at: None,
            failure: None,
        }
    }

    fn node(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        self.data.terms.node(op, arguments)
    }

    #[inline]
    fn spend(&self, work: usize) -> Result<(), Stop> {
        self.budget.spend(work)?;
        if self.is_impatient() { Err(Stop::Work) } else { Ok(()) }
    }

    #[inline]
    fn is_impatient(&self) -> bool {
        self.give_up_at.is_some_and(|end| self.budget.spent() > end)
    }

    /// Runs an optional step, and gives `None` if it needs more than `work` or passes a limit.
    pub fn patiently<T>(
        &mut self,
        work: u64,
        step: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        self.give_up_at = Some(self.budget.spent().saturating_add(work));
        let (result, is_impatient) = (step(self), self.is_impatient());
        self.give_up_at = None;
        match result {
            Err(Stop::Capacity { .. }) => Ok(None),
            Err(Stop::Work) if is_impatient => Ok(None),
            result => result.map(Some),
        }
    }

    /// The `value` of `op` on closed arguments, unless that is costly and may never be needed.
    fn constant(
        &mut self,
        op: Op,
        arguments: &[Term],
        value: impl FnOnce(&mut Self) -> Result<Term, Stop>,
    ) -> Result<Term, Stop> {
        if self.mode != Mode::Static || self.calls > 0 || self.give_up_at.is_some() {
            return match value(self) {
                Err(Stop::Capacity { .. }) if self.mode == Mode::Inert => self.node(op, arguments),
                value => value,
            };
        }
        let value = self.patiently(self.patience, value)?;
        let terms = &self.data.terms;
        let size = arguments.iter().map(|&argument| terms.size(argument)).sum::<usize>();
        if let Some(value) = value.filter(|&value| terms.size(value) <= size + MAX_GROWTH) {
            return Ok(value);
        }
        self.patience = LEAST_PATIENCE.max(self.patience / 2);
        let term = self.node(op, arguments)?;
        self.node(Op::Postponed, &[term])
    }

    /// Why running code gave no result.
    pub fn failure(&mut self) -> Stop {
        self.failure.take().expect("code gives up only when the engine does")
    }

    /// Forgets the remembered results if there are very many.
    pub fn trim(&mut self) {
        if self.results.len() > MAX_REMEMBERED {
            self.memo.clear();
            self.results.clear();
        }
    }

    #[inline]
    fn remembered(&self, op: Op, key: &[Term]) -> Option<Term> {
        if op.is_constructor() {
            return self.data.terms.find(key);
        }
        self.memo.get(key).map(|entry| self.results[entry.index()])
    }

    /// The value of `op` on values.
    pub fn apply(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        let mut key = Arguments::from_slice(&[self.data.terms.symbol(op)?]);
        key.extend_from_slice(arguments);
        self.remembered(op, &key).map_or_else(|| self.learn(op, &key), Ok)
    }

    fn learn(&mut self, op: Op, key: &[Term]) -> Result<Term, Stop> {
        self.spend(32)?;
        if op.is_constructor() {
            return self.node(op, &key[1..]);
        }
        // The simplifier takes several times the stack that compiled code does.
        let weight = if matches!(op, Op::Close(_) | Op::Witnesses(_)) { 4 } else { 1 };
        if self.calls >= if self.give_up_at.is_some() { MAX_CALLS / 16 } else { MAX_CALLS } {
            return Err(TOO_DEEP);
        }
        self.calls += weight;
        let value = deeper(|| self.in_mode(Mode::Eager, |engine| engine.compute(op, &key[1..])));
        self.calls -= weight;
        let value = value?;
        if self.memo.intern(key)?.index() == self.results.len() {
            self.results.push(value);
        }
        Ok(value)
    }

    fn compute(&mut self, op: Op, arguments: &[Term]) -> Result<Term, Stop> {
        let value = match op {
            Op::Close(term) | Op::Witnesses(term) => {
                let free = self.data.terms.free(term).iter().copied();
                let values = Substitution::new(free.zip(arguments.iter().copied()));
                if op == Op::Close(term) {
                    return self.simplify(term, values);
                }
                return self.witnesses(term, values);
            }
            Op::And | Op::Or | Op::Not => return self.make(op, arguments),
            Op::Function(function) => self.call(function, arguments)?,
            Op::Apply => self.call_value(arguments[0], &arguments[1..])?,
            Op::Equal | Op::Less | Op::AtMost => self.compare(op, arguments[0], arguments[1])?,
            _ if op.is_arithmetic() => self.arithmetic(op, arguments)?,
            _ => self.container(op, arguments)?,
        };
        value.map_or_else(|| self.rewrite(op, arguments), Ok)
    }
}
