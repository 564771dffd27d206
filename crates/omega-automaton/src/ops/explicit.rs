//! From an automaton over the user's own types.

use omega_core::hash::IndexSet;
use omega_core::{
    Automaton, Budget, Explicit, Id, Printer, State, StateId, Stop, Symbol, SymbolId,
};

use crate::{Acceptance, Alphabet, Edge, Graph, Labels, Marks, OmegaAutomaton};

/// Why an automaton could not be named.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NamingError {
    /// Two symbols have this name, so a file or a word could not tell them apart.
    #[error("two different symbols are both printed as {0:?}")]
    SameName(String),
    /// The budget ran out.
    #[error(transparent)]
    Stop(#[from] Stop),
}

impl OmegaAutomaton {
    /// `explicit`, read as a Büchi automaton, with the names that the printers give.
    ///
    /// States and symbols keep their ids.
    pub fn from_explicit<S: State, Y: Symbol>(
        explicit: &Explicit<S, Y>,
        states: &impl Printer<S>,
        symbols: &impl Printer<Y>,
        budget: &Budget,
    ) -> Result<Self, NamingError> {
        let mut names = IndexSet::default();
        for symbol in explicit.alphabet().iter() {
            if let Some(name) = names.replace(symbols.print(symbol)) {
                return Err(NamingError::SameName(name));
            }
        }
        let state_names = explicit.states().iter().map(|state| Some(states.print(state))).collect();
        let unnamed = Self::from_explicit_unnamed(explicit, budget)?;
        Ok(Self { alphabet: Alphabet::symbols(names), state_names, ..unnamed })
    }

    /// Like [`from_explicit`](Self::from_explicit) with no printers: a symbol's name is its id.
    #[doc(hidden)]
    pub fn from_explicit_unnamed<S: State, Y: Symbol>(
        explicit: &Explicit<S, Y>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let symbols = SymbolId::range(explicit.alphabet().len());
        let alphabet = Alphabet::symbols(symbols.clone().map(|symbol| symbol.to_string()));
        let mut labels = Labels::default();
        let letters = symbols.map(|symbol| alphabet.symbol_label(symbol, &mut labels));
        let letters = letters.collect::<Result<Vec<_>, _>>()?;
        let mut graph = Graph { initial: explicit.initial_states().collect(), ..Graph::default() };
        let mut row = Vec::new();
        for state in StateId::range(explicit.states().len()) {
            let marks = if explicit.is_accepting(&state) { Marks::ACCEPTING } else { Marks::NONE };
            let edge =
                |&(on, target): &(SymbolId, _)| Edge { target, marks, label: letters[on.index()] };
            row.extend(explicit.transitions(state).iter().map(edge));
            budget.spend(4 + 8 * row.len())?;
            graph.push_state(&mut row, &mut labels)?;
        }
        Ok(Self::new(alphabet, labels, Acceptance::buchi(), graph))
    }
}
