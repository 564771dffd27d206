//! Complements on the fly: a macrostate is built when it is asked for.
//!
//! The input is explored whole and reduced, since every construction needs its components. It is the
//! complement that can be exponentially larger, and a search often needs little of it.

use std::cell::RefCell;

use omega_alt::Breakpoint;
use omega_automaton::{Buchi, Edge, Label, Labels, Marks, OmegaAutomaton};
use omega_core::{Automaton, Budget, Explicit, Id, Interner, StateId, Stop, Symbol, SymbolId};

use crate::construction::{Direct, Modular, Safra, SafraComplement, Slice, Tight, Transition};
use crate::kernel::{Colour, Construction, Explorer, Powerset};
use crate::{Method, alternating, input};

/// The explorers of all constructions, behind one type.
trait Expand: Send + std::fmt::Debug {
    fn level(&self, state: StateId) -> StateId;
    fn expand(
        &mut self,
        state: StateId,
        powerset: &Powerset,
        out: &mut Vec<Edge>,
        budget: &Budget,
    ) -> Result<(), Stop>;
}

impl<C: Construction<Colour = Transition> + Send + std::fmt::Debug> Expand for Explorer<C> {
    fn level(&self, state: StateId) -> StateId {
        self.macrostates.level(state)
    }

    fn expand(
        &mut self,
        state: StateId,
        powerset: &Powerset,
        out: &mut Vec<Edge>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        Explorer::expand(self, state, powerset.levels().steps(self.level(state)), out, budget)
    }
}

/// The complement of a Büchi graph on the fly, with symbolic labels and marks on edges.
///
/// States are numbered as they are found, and state 0 is the initial one.
#[derive(Debug)]
pub struct LazyComplement(Engine);

#[derive(Debug)]
enum Engine {
    Kernel(Box<Powerset>, Box<dyn Expand>),
    Alternating(Box<Breakpoint>),
}

impl LazyComplement {
    /// Prepares the complement of `input` within the letters `universe`. [`Method::Auto`] is modular.
    pub fn new(
        input: Buchi,
        universe: Label,
        method: Method,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        fn start<C>(construction: C, powerset: &Powerset) -> Result<Box<dyn Expand>, Stop>
        where
            C: Construction<Colour = Transition> + Send + std::fmt::Debug + 'static,
        {
            Ok(Box::new(Explorer::new(construction).started(&[StateId::at(0)], powerset.levels())?))
        }
        if method == Method::Alternating {
            let breakpoint = alternating::start(input, universe, labels, budget)?;
            return Ok(Self(Engine::Alternating(breakpoint.into())));
        }
        let mut input = input::convert(input, method, labels, budget)?;
        let (powerset, _) =
            input::start_powerset(&mut input, universe, input::FIRST_EFFORT, labels, budget)?;
        let explorer = match method {
            Method::Direct => {
                let everything = powerset.members().iter().flatten();
                start(Direct::new([everything].into_iter(), input.sets), &powerset)
            }
            Method::Tight => start(Tight::default(), &powerset),
            Method::Slice => start(Slice::default(), &powerset),
            Method::Safra => start(SafraComplement(Safra::new(input.sets)), &powerset),
            _ => start(Modular::new(powerset.members().iter().flatten(), input.sets), &powerset),
        }?;
        Ok(Self(Engine::Kernel(powerset.into(), explorer)))
    }

    /// Replaces `out` with the edges that leave `state`. `labels` must be those given to [`new`](Self::new).
    pub fn edges(
        &mut self,
        state: StateId,
        out: &mut Vec<Edge>,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<(), Stop> {
        out.clear();
        let (powerset, explorer) = match &mut self.0 {
            Engine::Kernel(powerset, explorer) => (powerset, explorer),
            Engine::Alternating(empty) if empty.initial().is_empty() => return Ok(()),
            Engine::Alternating(breakpoint) => return breakpoint.edges(state, out, labels, budget),
        };
        powerset.expand(explorer.level(state), labels, budget)?;
        explorer.expand(state, powerset, out, budget)?;
        for edge in out {
            edge.marks = Marks::from_bits(Transition::from_marks(edge.marks).accepting.into());
        }
        Ok(())
    }
}

/// A state of a [`Complement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Macrostate {
    id: StateId,
    /// Whether an accepting edge led here.
    accepting: bool,
}

/// The complement of a Büchi automaton over your own types, itself an on-the-fly Büchi automaton.
///
/// If the budget runs out while it is explored, [`Automaton::status`] says so, and the searches of
/// `omega_core` give that error in place of a result. See the crate's front page for an example.
#[derive(Debug)]
pub struct Complement<Y> {
    symbols: Interner<SymbolId, Y>,
    /// The label of each symbol.
    letters: Vec<Label>,
    budget: Budget,
    progress: RefCell<Progress>,
}

#[derive(Debug)]
struct Progress {
    lazy: LazyComplement,
    labels: Labels,
    /// The state whose edges `edges` holds. A search asks for one symbol after another.
    expanded: Option<StateId>,
    edges: Vec<Edge>,
    status: Result<(), Stop>,
}

impl<Y: Symbol> Complement<Y> {
    /// The automaton for the infinite words that `automaton` rejects. Their letters are those of
    /// `alphabet`, and any others that `automaton` reads.
    ///
    /// Later steps work under a clone of `budget`, which counts its own work.
    pub fn new(
        automaton: &impl Automaton<Symbol = Y>,
        alphabet: impl IntoIterator<Item = Y>,
        method: Method,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let explicit = Explicit::explore_over(automaton, alphabet, budget)?;
        let (alphabet, mut labels, input) =
            OmegaAutomaton::from_explicit_unnamed(&explicit, budget)?.into_buchi_parts(budget)?;
        let symbols = explicit.alphabet().clone();
        let letters =
            SymbolId::range(symbols.len()).map(|symbol| alphabet.symbol_label(symbol, &mut labels));
        let letters = letters.collect::<Result<_, _>>()?;
        let lazy = LazyComplement::new(
            input,
            alphabet.universe(&mut labels)?,
            method,
            &mut labels,
            budget,
        )?;
        let progress = Progress { lazy, labels, expanded: None, edges: Vec::new(), status: Ok(()) };
        Ok(Self { symbols, letters, budget: budget.clone(), progress: RefCell::new(progress) })
    }

    fn try_successors(
        &self,
        progress: &mut Progress,
        from: StateId,
        on: SymbolId,
        out: &mut Vec<Macrostate>,
    ) -> Result<(), Stop> {
        let Progress { lazy, labels, expanded, edges, status } = progress;
        (*status)?;
        if expanded.replace(from) != Some(from) {
            lazy.edges(from, edges, labels, &self.budget)?;
        }
        for edge in edges {
            if labels.intersects(edge.label, self.letters[on.index()])? {
                out.push(Macrostate { id: edge.target, accepting: edge.marks == Marks::ACCEPTING });
            }
        }
        Ok(())
    }
}

impl<Y: Symbol> Automaton for Complement<Y> {
    type State = Macrostate;
    type Symbol = Y;

    fn initial_states(&self) -> impl Iterator<Item = Macrostate> {
        std::iter::once(Macrostate { id: StateId::at(0), accepting: false })
    }

    fn symbols(&self, _: &Macrostate, out: &mut Vec<Y>) {
        out.extend(self.symbols.iter().cloned());
    }

    fn successors(&self, from: &Macrostate, on: &Y, out: &mut Vec<Macrostate>) {
        if let Some(on) = self.symbols.get(on) {
            let progress = &mut *self.progress.borrow_mut();
            progress.status = self.try_successors(progress, from.id, on, out);
        }
    }

    fn is_accepting(&self, state: &Macrostate) -> bool {
        state.accepting
    }

    fn status(&self) -> Result<(), Stop> {
        self.progress.borrow().status
    }
}
