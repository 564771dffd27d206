//! Interfaces: all that one stack shows to the others.
//!
//! Source: La Torre, Madhusudan and Parlato, "The language theory of bounded context-switching",
//! LATIN 2010.

use omega_core::hash::{HashMap, IndexSet};
use omega_core::{Budget, Id, State, Stop};

use crate::numbered::too_many_stacks;
use crate::search::{Explorer, Search};
use crate::{Bound, Kind, Mvpa, Role, StackId};

/// The states in which each context of one stack begins and ends.
///
/// The automaton can read these contexts in turn, with the stack carried over from each to the next.
/// The other stacks play no part, so given the states at the switches, the stacks are independent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interface<Q>(pub Vec<(Q, Q)>);

impl<Q: Eq> Interface<Q> {
    /// The first and last state of the run that `interfaces`, one for each stack, make along
    /// `schedule`. There is one if each context ends where the next begins, and none is left over.
    pub fn compose<'a>(interfaces: &[&'a Self], schedule: &[StackId]) -> Option<(&'a Q, &'a Q)> {
        let mut rest: Vec<_> = interfaces.iter().map(|interface| interface.0.iter()).collect();
        let mut contexts = schedule.iter().map(|stack| rest.get_mut(stack.index())?.next());
        let (first, end) = contexts.next()??;
        let last =
            contexts.try_fold(end, |end, next| next.filter(|it| it.0 == *end).map(|it| &it.1))?;
        rest.iter().all(|rest| rest.len() == 0).then_some((first, last))
    }
}

/// A schedule of contexts, and the interfaces of each stack along it.
///
/// Each context may begin in any state, so there can be |Q|² times as many with each context. The
/// searches of this crate never list them: they meet only the interfaces that compose.
///
/// ```
/// use mvpa::{Budget, Interfaces, Mvpa, families};
///
/// let (table, budget) = (families::counts(2)?, Budget::unlimited());
/// let states: Vec<_> = table.states().collect();
/// let word = table.alphabet().word(["a1", "a2", "b1", "b2"]).unwrap();
/// let interfaces = Interfaces::of_word(&table, &states, &word, &budget)?;
/// assert_eq!(interfaces.schedule().len(), 4);
/// let reached = interfaces.compose(table.initial_states(), &budget)?;
/// assert!(reached.iter().any(|state| table.is_accepting(state)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Interfaces<Q> {
    schedule: Vec<StackId>,
    sets: Vec<Vec<Interface<Q>>>,
}

impl<Q: State> Interfaces<Q> {
    /// The interfaces on the contexts of `word`, each of which may begin in any of `states`.
    pub fn of_word<A: Mvpa<State = Q>>(
        automaton: A,
        states: &[Q],
        word: &[A::Symbol],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let stack = |symbol: &A::Symbol| automaton.role(symbol).stack;
        let contexts = || word.chunk_by(|one, next| stack(one) == stack(next));
        let script = |own: StackId| {
            let own = contexts().filter(|context| stack(&context[0]) == own);
            Some(
                own.flat_map(|it| [None].into_iter().chain(it.iter().cloned().map(Some))).collect(),
            )
        };
        Self::new(&automaton, states, contexts().map(|it| stack(&it[0])).collect(), script, budget)
    }

    /// The interfaces on all words that follow `schedule`, empty contexts included.
    ///
    /// To [`compose`](Self::compose) these is the eager test of emptiness.
    pub fn of_schedule<A: Mvpa<State = Q>>(
        automaton: A,
        states: &[Q],
        schedule: &[StackId],
        budget: &Budget,
    ) -> Result<Self, Stop> {
        Self::new(&automaton, states, schedule.to_vec(), |_| None, budget)
    }

    fn new<A: Mvpa<State = Q>>(
        automaton: &A,
        entries: &[Q],
        schedule: Vec<StackId>,
        script: impl Fn(StackId) -> Option<Vec<Option<A::Symbol>>>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        if schedule.iter().any(|stack| stack.index() >= automaton.stacks()) {
            return Err(too_many_stacks(automaton.stacks()));
        }
        let mut sets = Vec::new();
        for stack in StackId::range(automaton.stacks()) {
            let contexts = schedule.iter().filter(|&&own| own == stack).count();
            let alone = Alone { automaton, stack, entries, contexts, script: script(stack) };
            let mut explorer = Explorer::exhaustive(&alone)?;
            Search::new(&mut explorer, Bound::Switches(0), budget)?.run()?;
            let whole = explorer.numbered.states.iter().filter(|state| alone.is_accepting(state));
            sets.push(whole.map(|(interface, _)| interface.clone()).collect());
        }
        Ok(Self { schedule, sets })
    }

    /// The stack of each context.
    pub fn schedule(&self) -> &[StackId] {
        &self.schedule
    }

    /// The interfaces of one stack.
    pub fn of(&self, stack: StackId) -> &[Interface<Q>] {
        self.sets.get(stack.index()).map_or(&[], Vec::as_slice)
    }

    /// The last states of all [compositions](Interface::compose) that begin in one of `initial`.
    pub fn compose(
        &self,
        initial: impl IntoIterator<Item = Q>,
        budget: &Budget,
    ) -> Result<Vec<Q>, Stop> {
        // One trie for all stacks, whose roots are the stacks' numbers. All leaves are one node.
        let (mut nodes, mut next) = (IndexSet::default(), HashMap::<_, Vec<_>>::default());
        for (root, set) in self.sets.iter().enumerate() {
            for Interface(contexts) in set {
                budget.spend(16 * contexts.len())?;
                contexts.iter().enumerate().fold(root, |node, (index, (begin, end))| {
                    let (child, is_new) = nodes.insert_full((node, begin, end));
                    let child =
                        if index + 1 < contexts.len() { self.sets.len() + child } else { root };
                    if is_new {
                        next.entry((node, begin)).or_default().push((end, child));
                    }
                    child
                });
            }
        }
        let (initial, roots): (Vec<_>, Vec<_>) =
            (initial.into_iter().collect(), (0..self.sets.len()).collect());
        let mut reached: IndexSet<_> = initial.iter().map(|state| (state, roots.clone())).collect();
        for stack in &self.schedule {
            for (state, mut at) in std::mem::take(&mut reached) {
                for &(end, child) in next.get(&(at[stack.index()], state)).into_iter().flatten() {
                    budget.spend(32 + at.len())?;
                    at[stack.index()] = child;
                    reached.insert((end, at.clone()));
                }
                budget.check_states(reached.len())?;
            }
        }
        Ok(reached.into_iter().map(|(state, _)| state.clone()).collect())
    }
}

/// One stack of an automaton, whose state is its interface so far. The symbol `None` begins a context.
struct Alone<'a, A: Mvpa> {
    automaton: &'a A,
    stack: StackId,
    entries: &'a [A::State],
    contexts: usize,
    /// The one word to read, if not all.
    script: Option<Vec<Option<A::Symbol>>>,
}

/// With the number of symbols of the script that were read.
type Progress<A> = (Interface<<A as Mvpa>::State>, usize);

impl<A: Mvpa> Alone<'_, A> {
    /// After a move to `target`, or after a new context has begun there.
    fn after(
        &self,
        (interface, read): &Progress<A>,
        target: A::State,
        begins: bool,
    ) -> Progress<A> {
        let mut contexts = interface.0.clone();
        match contexts.last_mut() {
            Some(last) if !begins => last.1 = target,
            _ => contexts.push((target.clone(), target)),
        }
        (Interface(contexts), read + usize::from(self.script.is_some()))
    }
}

impl<A: Mvpa> Mvpa for Alone<'_, A> {
    type State = Progress<A>;
    type Symbol = Option<A::Symbol>;
    type StackSymbol = A::StackSymbol;

    fn stacks(&self) -> usize {
        1
    }

    fn role(&self, symbol: &Self::Symbol) -> Role {
        Role::new(symbol.as_ref().map_or(Kind::Internal, |it| self.automaton.role(it).kind), 0)
    }

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        std::iter::once((Interface(Vec::new()), 0))
    }

    fn is_accepting(&self, (interface, read): &Self::State) -> bool {
        interface.0.len() == self.contexts && *read == self.script.as_ref().map_or(0, Vec::len)
    }

    fn symbols(&self, (interface, read): &Self::State, out: &mut Vec<Self::Symbol>) {
        if let Some(script) = &self.script {
            return out.extend(script.get(*read).cloned());
        }
        let mut symbols = Vec::new();
        interface.0.last().inspect(|(_, state)| self.automaton.symbols(state, &mut symbols));
        out.extend(
            symbols.into_iter().filter(|it| self.automaton.role(it).stack == self.stack).map(Some),
        );
        out.extend((interface.0.len() < self.contexts).then_some(None));
    }

    fn internals(&self, from: &Self::State, on: &Self::Symbol, out: &mut Vec<Self::State>) {
        let mut targets = Vec::new();
        match from.0.0.last().zip(on.as_ref()) {
            Some(((_, state), on)) => self.automaton.internals(state, on, &mut targets),
            None => targets.extend_from_slice(self.entries),
        }
        out.extend(targets.into_iter().map(|target| self.after(from, target, on.is_none())));
    }

    fn calls(
        &self,
        from: &Self::State,
        on: &Self::Symbol,
        out: &mut Vec<(Self::State, A::StackSymbol)>,
    ) {
        let mut calls = Vec::new();
        from.0
            .0
            .last()
            .zip(on.as_ref())
            .inspect(|((_, state), on)| self.automaton.calls(state, on, &mut calls));
        out.extend(calls.into_iter().map(|(target, top)| (self.after(from, target, false), top)));
    }

    fn returns(
        &self,
        from: &Self::State,
        on: &Self::Symbol,
        top: Option<&A::StackSymbol>,
        out: &mut Vec<Self::State>,
    ) {
        let (mut targets, last) = (Vec::new(), from.0.0.last().zip(on.as_ref()));
        last.inspect(|((_, state), on)| self.automaton.returns(state, on, top, &mut targets));
        out.extend(targets.into_iter().map(|target| self.after(from, target, false)));
    }

    fn status(&self) -> Result<(), Stop> {
        self.automaton.status()
    }
}
