//! Enumerates the reachable states of a system, packed into words. The search can pause.

use omega_core::set::{self, FixedBitSet};
use omega_core::{Budget, Id, IdTable, Key, StateId, Stop};

use super::solver::{CHUNK, Solver};
use super::{Leaf, Role, System, Task, Valuation, Wire};
use crate::engine::{Edges, Graph};

/// The work of looking up one state.
const LOOKUP: usize = 12;

/// The reachable states by their ids.
pub(super) struct States {
    /// The bit at each position of a packed state.
    layout: Vec<Leaf>,
    /// The words of a state.
    width: usize,
    words: Vec<u64>,
}

impl States {
    fn packed(&self, state: usize) -> &[u64] {
        &self.words[state * self.width..][..self.width]
    }

    fn intern(
        &mut self,
        index: &mut IdTable<StateId>,
        key: Key,
        state: &[u64],
        budget: &Budget,
    ) -> Result<StateId, Stop> {
        let fresh = index.count();
        let id = index.intern(key, |id| self.packed(id.index()).iter().eq(state), fresh)?;
        if id.index() == fresh {
            self.words.extend(state);
            budget.check_states(fresh + 1)?;
            index.check_room(0, budget)?;
        }
        Ok(id)
    }

    pub fn valuation(&self, state: StateId, bit_count: usize) -> Valuation {
        let mut valuation = Valuation::with_capacity(bit_count);
        valuation.extend(set::members(self.packed(state.index())).map(|at| self.layout[at].bit()));
        valuation
    }
}

pub(super) struct Explorer {
    states: States,
    index: IdTable<StateId>,
    edges: Edges,
    /// Until all initial states are found.
    start: Option<Solver>,
    initial: usize,
    /// Its outputs are a packed state, and from the next whole word on the marks.
    step: Solver,
    /// Whether `step` is in the middle of a state.
    is_busy: bool,
    rows: Vec<u64>,
    /// The key of each lane with a solution, from the last.
    keys: Vec<Key>,
    pub work: u64,
}

impl Explorer {
    pub fn new(system: &mut System, task: &Task, budget: &Budget) -> Result<Self, Stop> {
        let variables = system.with_role(&task.variables, Role::State);
        let inputs = system.with_role(&task.variables, Role::Input);
        let layout = system.leaves(&variables, false);
        let chosen = system.leaves(&inputs, false);
        let width = set::words_for(layout.len()).max(1);
        let mut solver = |next: bool, marks: &[Wire], known: &[Leaf], free: &[Leaf]| {
            let mut wires: Vec<_> =
                variables.iter().flat_map(|&id| system.wires(id, next)).collect();
            wires.resize(
                if marks.is_empty() { wires.len().max(1) } else { 64 * width },
                Wire::FALSE,
            );
            wires.extend(marks);
            let outputs = wires.len();
            wires.extend(if next { &system.trans } else { &system.init });
            wires.extend(inputs.iter().filter(|_| next).map(|&id| system[id].space));
            let choices = system.solve_rules(&variables, next, &mut wires, budget)?;
            let condition = system.circuit.all(wires.drain(outputs..).chain([choices]));
            let free = [free, &system.leaves(&variables, next)].concat();
            Ok::<_, Stop>(Solver::new(&system.circuit, known, &free, condition, &wires))
        };
        let mut start = solver(false, &[], &[], &[])?;
        start.start(|_| false);
        let step = solver(true, &task.marks, &layout, &chosen)?;
        Ok(Self {
            states: States { layout, width, words: Vec::new() },
            index: IdTable::default(),
            keys: Vec::new(),
            edges: Edges::new(task.marks.len()),
            start: Some(start),
            initial: 0,
            step,
            is_busy: false,
            rows: Vec::new(),
            work: 0,
        })
    }

    pub fn found(&self) -> usize {
        self.index.count()
    }

    /// Whether it is still listing the initial states.
    pub fn is_starting(&self) -> bool {
        self.start.is_some()
    }

    /// The mean work for a state so far.
    pub fn work_per_state(&self) -> u64 {
        let states = if self.is_starting() { self.initial } else { self.edges.closed() };
        self.work / states.max(1) as u64
    }

    /// Searches until its total work reaches `limit`, and says whether it has finished.
    pub fn advance(&mut self, limit: u64, budget: &Budget) -> Result<bool, Stop> {
        while self.start.is_some() || self.edges.closed() < self.found() {
            if self.work >= limit {
                return Ok(false);
            }
            let work = if self.start.is_some() {
                self.find_initial(budget)?
            } else {
                self.expand(budget)?
            };
            self.work += work as u64;
            budget.spend(work)?;
        }
        Ok(true)
    }

    fn find_initial(&mut self, budget: &Budget) -> Result<usize, Stop> {
        let Some((lanes, start)) =
            self.start.as_mut().and_then(|start| Some((start.advance()?, start)))
        else {
            self.start = None;
            return Ok(0);
        };
        start.read(lanes, &mut self.rows);
        for lane in set::ones(lanes) {
            let state = &self.rows[lane * self.states.width..][..self.states.width];
            let key = self.index.key(state);
            self.states.intern(&mut self.index, key, state, budget)?;
        }
        self.initial = self.index.count();
        Ok(start.cost() + LOOKUP * lanes.count_ones() as usize)
    }

    /// Makes one run: for several states if a step has few choices, or else for a part of one.
    fn expand(&mut self, budget: &Budget) -> Result<usize, Stop> {
        let (source, states) = (self.edges.closed(), &self.states);
        let (free, mut work) = (self.step.free_bits(), self.step.cost());
        if free <= CHUNK {
            let count = self.step.batch().min(self.index.count() - source);
            let lanes = self.step.solve_all(count, |at| states.packed(source + at));
            self.read(lanes);
            for at in 0..count {
                let own = lanes & (u64::MAX >> (64 - (1 << free))) << (at << free);
                work += self.add_edges(own, budget)?;
                self.edges.close_state();
            }
            return Ok(work);
        }
        if !self.is_busy {
            self.step.start(|input| set::contains(states.packed(source), input));
        }
        let lanes = self.step.advance();
        self.is_busy = lanes.is_some();
        let Some(lanes) = lanes else {
            self.edges.close_state();
            return Ok(LOOKUP);
        };
        self.read(lanes);
        Ok(work + self.add_edges(lanes, budget)?)
    }

    /// Fetches the successors in `lanes`, and prepares their lookups.
    fn read(&mut self, lanes: u64) {
        self.step.read(lanes, &mut self.rows);
        let (stride, width) = (self.rows.len() / 64, self.states.width);
        self.keys.extend(
            set::ones(lanes).map(|lane| self.index.key(&self.rows[lane * stride..][..width])),
        );

        self.keys.reverse();
    }

    fn add_edges(&mut self, lanes: u64, budget: &Budget) -> Result<usize, Stop> {
        let stride = self.rows.len() / 64;
        for lane in set::ones(lanes) {
            let (state, marks) = self.rows[lane * stride..][..stride].split_at(self.states.width);
            let key = self.keys.pop().expect("each lane was read");
            let target = self.states.intern(&mut self.index, key, state, budget)?;
            self.edges.add(target, set::members(marks));
        }
        Ok(LOOKUP * lanes.count_ones() as usize)
    }

    /// Labels the states of a finished search.
    pub fn finish(
        self,
        system: &System,
        task: &Task,
        budget: &Budget,
    ) -> Result<(Graph, States), Stop> {
        let atoms: Vec<_> = task.table.atoms.iter().copied().collect();
        let mut solver = Solver::new(&system.circuit, &self.states.layout, &[], Wire::TRUE, &atoms);
        let count = self.found();
        let mut sets = vec![FixedBitSet::with_capacity(count); atoms.len()];
        for first in (0..count).step_by(64) {
            let lanes =
                solver.solve_all(64.min(count - first), |at| self.states.packed(first + at));
            for (atom, set) in sets.iter_mut().enumerate() {
                set::ones(lanes & solver.output(atom)).for_each(|lane| set.insert(first + lane));
            }
            budget.spend(solver.cost())?;
        }
        Ok((Graph::new(self.edges, self.initial, sets), self.states))
    }
}
