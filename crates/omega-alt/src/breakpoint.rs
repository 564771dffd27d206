//! The breakpoint construction: from an alternating to a nondeterministic Büchi automaton.
//!
//! Sources: Miyano and Hayashi, "Alternating finite automata on ω-words", 1984; Doyen and Raskin,
//! "Antichains for the automata-based approach to model-checking", 2009, for subsumption.
//!
//! A macrostate is a *level* of the run, and the part of it that *owes*: the ends of the branches
//! that have not met the set whose turn it is. When none owes, a *breakpoint*, the turn passes.
//! A synchronous set takes no turn: an edge is in it if all its branches are.
//!
//! Both parts are closed under simulation, so a state is dropped where a stronger one stands for it,
//! and an edge where another one asks less. The first is sound since the stronger state's branches
//! have no more marks, and owe if the dropped one does. The second is complete since asking less
//! never puts off the next breakpoint. At most 3ⁿ macrostates arise for each turn.

use omega_automaton::{
    Acceptance, AlternatingAutomaton, Buchi, Edge, Graph, Label, Labels, Marks, OmegaAutomaton,
};
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Rows, SliceInterner, StateId, Stop, set};

use crate::terms::{Implications, Terms};
use crate::{Alternating, Dual, ImportError, Ranked, Table};

/// A nondeterministic generalised Büchi automaton whose states are built when they are asked for.
#[derive(Debug)]
pub struct Breakpoint {
    table: Table<()>,
    order: Implications,
    /// The words of a set of states.
    words: usize,
    /// The sets that take turns.
    turns: std::ops::Range<usize>,
    /// For each state, the sets that one of its branches misses. It never owes the others.
    misses: Vec<u32>,
    /// The moves of a state, given the set that it owes: the level, those that owe, and in one more
    /// word the synchronous sets that are missed.
    moves: HashMap<(usize, Option<usize>), Terms>,
    /// The level, those that owe, and the turn.
    macrostates: SliceInterner<StateId, u64>,
    initial: Vec<StateId>,
}

impl Breakpoint {
    /// Starts on `table`, which is best simplified. A co-Büchi one is first [`Ranked`].
    pub fn new<S>(table: &Table<S>, labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let table = match Ranked::new(table, labels, budget)? {
            None => table.map_states(|_| ()),
            Some(ranked) => {
                let weak = Table::new(&ranked, table.universe(), labels, budget)?;
                let before = weak.state_count();
                let weak = weak.map_states(|_| ()).simplify(labels, budget)?;
                let after = weak.state_count();
                budget.log(format_args!(
                    "weak alternating: {before} states, {after} when simplified"
                ));
                weak
            }
        };
        let (count, simulation) = (table.state_count(), table.simulation(labels, budget)?);
        let implies = |lower, upper| simulation.holds(StateId::at(lower), StateId::at(upper));
        let order = if simulation.gave_up() {
            Implications::EQUALITY
        } else {
            Implications::new(count, implies, budget)?
        };
        let misses = |from| table.branches(from).fold(0, |all, branch| all | !branch.marks.bits());
        let mut breakpoint = Self {
            order,
            words: set::words_for(count),
            turns: table.synchronous_sets()..table.condition().sets(),
            misses: table.ids().map(misses).collect(),
            moves: HashMap::default(),
            macrostates: SliceInterner::default(),
            initial: Vec::new(),
            table,
        };
        for start in breakpoint.table.starts().clone().iter() {
            let mut key = vec![0; 2 * breakpoint.words + 1];
            start.iter().for_each(|state| breakpoint.order.insert(&mut key, state.index()));
            breakpoint.begin_turn(breakpoint.turns.start, &mut key);
            breakpoint.initial.push(breakpoint.macrostates.intern(&key)?);
        }
        breakpoint.initial.sort_unstable();
        breakpoint.initial.dedup();
        Ok(breakpoint)
    }

    /// The complement of `input` within the letters `universe`, by all four steps.
    pub fn complement(
        input: &Buchi,
        universe: Label,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let dual = Table::new(&Dual(input), universe, labels, budget)?.simplify(labels, budget)?;
        Self::new(&dual, labels, budget)
    }

    /// The states in which a run may start. States are numbered as they are found.
    pub fn initial(&self) -> &[StateId] {
        &self.initial
    }

    /// The number of acceptance sets: the synchronous ones, and one more if there are others.
    pub fn sets(&self) -> usize {
        self.turns.start + usize::from(!self.turns.is_empty())
    }

    /// The level of `state` and the part of it that owes, each without its implied states.
    ///
    /// They are states of the table, unless that was co-Büchi.
    pub fn macrostate(&self, state: StateId) -> [Vec<StateId>; 2] {
        [0, self.words].map(|start| {
            let generators = self.order.generators(&self.macrostates[state][start..][..self.words]);
            generators.into_iter().map(StateId::at).collect()
        })
    }

    /// Replaces `out` with the edges that leave `state`.
    pub fn edges(
        &mut self,
        state: StateId,
        out: &mut Vec<Edge>,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (words, turn) = (self.words, self.macrostates[state][2 * self.words] as usize);
        let [level, owing] = self.macrostate(state);
        let idle = level.iter().filter(|state| !owing.contains(state)).map(|&state| (state, None));
        let mut next = Terms::guard(2 * words + 1, self.table.universe());
        for (state, owed) in owing.iter().map(|&state| (state, Some(turn))).chain(idle) {
            if !self.moves.contains_key(&(state.index(), owed)) {
                let moves = self.moves_of(state, owed).minimal(labels, budget)?;
                self.moves.insert((state.index(), owed), moves);
            }
            next = next.and(&self.moves[&(state.index(), owed)], labels, budget)?;
        }
        out.clear();
        let mut key = Vec::new();
        for (label, set) in next.iter() {
            budget.spend(32 + 4 * set.len())?;
            set.clone_into(&mut key);
            let missed = std::mem::replace(&mut key[2 * words], turn as u64) as u32;
            let mut marks = Marks::all(self.turns.start).bits() & !missed;
            if !self.turns.is_empty() && key[words..2 * words].iter().all(|&word| word == 0) {
                let is_last = turn + 1 == self.turns.end;
                marks |= u32::from(is_last) << self.turns.start;
                self.begin_turn(if is_last { self.turns.start } else { turn + 1 }, &mut key);
            }
            let target = self.macrostates.intern(&key)?;
            out.push(Edge { target, marks: Marks::from_bits(marks), label });
        }
        budget.check_states(self.macrostates.len())
    }

    /// All states and edges, with the numbers that [`macrostate`](Self::macrostate) takes.
    pub fn explore(&mut self, labels: &mut Labels, budget: &Budget) -> Result<Buchi, Stop> {
        self.explore_up_to(usize::MAX, labels, budget)
    }

    /// The same, but it stops with [`Stop::States`] once there are more than `most` states.
    #[doc(hidden)]
    pub fn explore_up_to(
        &mut self,
        most: usize,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Buchi, Stop> {
        let mut graph = Graph { initial: self.initial.clone(), edges: Rows::default() };
        let mut row = Vec::new();
        while graph.state_count() < self.macrostates.len() {
            self.edges(StateId::at(graph.state_count()), &mut row, labels, budget)?;
            graph.push_state(&mut row, labels)?;
            if self.macrostates.len() > most {
                return Err(Stop::States(most));
            }
        }
        budget.log(format_args!("breakpoint construction: {} macrostates", graph.state_count()));
        Ok(Buchi { graph, sets: self.sets() })
    }

    /// Lets the level of `key`, in which none owes, owe the set `turn`.
    fn begin_turn(&self, turn: usize, key: &mut [u64]) {
        key[2 * self.words] = turn as u64;
        if self.turns.contains(&turn) {
            let (level, owing) = key.split_at_mut(self.words);
            let debtors = self.order.generators(level).into_iter();
            debtors
                .filter(|&q| self.misses[q] >> turn & 1 != 0)
                .for_each(|q| self.order.insert(owing, q));
        }
    }

    fn moves_of(&self, state: StateId, owed: Option<usize>) -> Terms {
        let (words, synchronous) = (self.words, Marks::all(self.turns.start).bits());
        let mut terms = Terms::none(2 * words + 1);
        for (label, branches) in self.table.moves(state) {
            let set = terms.push(label);
            for branch in branches {
                let (target, missed) = (branch.target.index(), !branch.marks.bits());
                self.order.insert(set, target);
                if owed.is_some_and(|owed| (missed & self.misses[target]) >> owed & 1 != 0) {
                    self.order.insert(&mut set[words..], target);
                }
                set[2 * words] |= u64::from(missed & synchronous);
            }
        }
        terms
    }
}

/// A nondeterministic generalised Büchi automaton for the language of `automaton`. It is trimmed,
/// and bisimilar states are merged.
pub fn dealternate(
    automaton: &AlternatingAutomaton,
    budget: &Budget,
) -> Result<OmegaAutomaton, ImportError> {
    budget.enter("removing alternation");
    let (table, mut labels) = Table::import(automaton, budget)?;
    let mut table = table.simplify(&mut labels, budget)?;
    table.separate_loops(budget)?;
    let mut result = Breakpoint::new(&table, &mut labels, budget)?.explore(&mut labels, budget)?;
    result.reduce_quickly(&mut labels, budget)?;
    result.simplify_marks(budget)?;
    let OmegaAutomaton { alphabet, name, .. } = automaton.skeleton();
    let acceptance = Acceptance::generalized_buchi(result.sets);
    let mut result = OmegaAutomaton::new(alphabet.clone(), labels, acceptance, result.graph);
    result.name.clone_from(name);
    Ok(result)
}
