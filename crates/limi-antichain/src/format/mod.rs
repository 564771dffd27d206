//! Automata with names: read from Timbuk and Mata files, written to them, and drawn.

mod bits;
mod mata;
mod picture;
mod reader;
mod timbuk;
mod write;

use std::borrow::Cow;

use bits::{BitVectors, FormulaId};
use omega_core::hash::IndexSet;
use omega_core::{
    Automaton, Budget, Explicit, Id, Names, Printer, ReadError, Source, StateId, Stop, SymbolId,
};
pub use reader::Reader;
pub use write::Unwritable;

use crate::{Independence, Nfa};

/// Automata over one alphabet, with the names of their states and symbols.
///
/// ```
/// use limi_antichain::{Budget, Collection, Source};
///
/// let left = Source::new("left", "@NFA-explicit\n%Initial p\n%Final q\np a q\np b q\n");
/// let right = Source::new("right", "@NFA-explicit\n%Initial r\n%Final r\nr a r\n");
/// let budget = Budget::unlimited();
/// let files = Collection::read([&left, &right], &budget)?;
/// let answer = files.checker().include(files.get(0).nfa(), files.get(1).nfa(), &budget)?;
/// assert_eq!(answer.counterexample.unwrap().print(&files), "b");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Collection {
    /// The names of the symbols, unless they are bit vectors.
    symbols: Names<SymbolId>,
    bits: Option<BitVectors>,
    independence: Independence,
    members: Vec<Member>,
}

#[derive(Clone, Debug)]
struct Member {
    name: String,
    nfa: Nfa,
    states: Names<StateId>,
    /// For a Timbuk file, its start state and the symbols that it declares nullary.
    start: Option<(StateId, IndexSet<SymbolId>)>,
    /// For bit vectors, the edges as they were written.
    formulas: Vec<(StateId, FormulaId, StateId)>,
}

/// One automaton of a [`Collection`].
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    collection: &'a Collection,
    member: &'a Member,
}

impl Collection {
    /// Reads one automaton from each source. The format is told from the content.
    pub fn read<'s>(
        sources: impl IntoIterator<Item = &'s Source<'s>>,
        budget: &Budget,
    ) -> Result<Self, ReadError> {
        let mut reader = Reader::default();
        for source in sources {
            reader = reader.read(source, budget)?;
        }
        Ok(reader.finish(budget)?)
    }

    /// The reachable part of an on-the-fly automaton, to write, to draw or to check.
    ///
    /// A name that a printer gives twice gets a number, so that the two stay apart.
    pub fn explore<A: Automaton>(
        automaton: &A,
        states: impl Printer<A::State>,
        symbols: impl Printer<A::Symbol>,
        independent: impl Fn(&A::Symbol, &A::Symbol) -> bool,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let explicit = Explicit::explore(automaton, budget)?;
        let alphabet = explicit.alphabet();
        let mut independence = Independence::default();
        for one in SymbolId::range(alphabet.len()) {
            budget.spend(alphabet.len())?;
            let commutes = |&other: &SymbolId| independent(&alphabet[one], &alphabet[other]);
            SymbolId::range(alphabet.len())
                .filter(commutes)
                .for_each(|other| independence.insert(one, other));
        }
        let member = Member {
            name: "A".to_owned(),
            nfa: Nfa::from(&explicit),
            states: Names::distinct(explicit.states().iter().map(|state| states.print(state)))?,
            start: None,
            formulas: Vec::new(),
        };
        let symbols = Names::distinct(alphabet.iter().map(|symbol| symbols.print(symbol)))?;
        Ok(Self { symbols, bits: None, independence, members: vec![member] })
    }

    /// The automaton of the source at `index`. Panics if there were not so many.
    pub fn get(&self, index: usize) -> Named<'_> {
        Named { collection: self, member: &self.members[index] }
    }

    /// The union of the files' independence relations.
    pub fn independence(&self) -> &Independence {
        &self.independence
    }

    /// A checker modulo that relation.
    pub fn checker(&self) -> crate::Checker {
        crate::Checker::default().modulo(self.independence.clone())
    }

    /// The symbols that the files declare or use. For bit vectors, each is a class of vectors that
    /// no formula tells apart.
    pub fn alphabet(&self) -> impl ExactSizeIterator<Item = SymbolId> + Clone + use<> {
        SymbolId::range(self.bits.as_ref().map_or(self.symbols.len(), BitVectors::class_count))
    }

    /// The name of a symbol. For bit vectors it is one vector of the class, such as `a0 & !a1`.
    pub fn symbol_name(&self, symbol: SymbolId) -> Cow<'_, str> {
        self.bits
            .as_ref()
            .map_or_else(|| self.symbols.name(symbol).into(), |bits| bits.name(symbol).into())
    }

    /// The symbol with this name, if there is one. For bit vectors, a name is any formula that lies
    /// within one class, and others are refused.
    pub fn symbol(
        &mut self,
        name: &Source<'_>,
        budget: &Budget,
    ) -> Result<Option<SymbolId>, ReadError> {
        match &mut self.bits {
            Some(bits) => bits.class_of(name, budget).map(Some),
            None => Ok(self.symbols.get(name.text())),
        }
    }
}

impl Printer<SymbolId> for Collection {
    fn print(&self, symbol: &SymbolId) -> String {
        self.symbol_name(*symbol).into_owned()
    }
}

impl<'a> Named<'a> {
    /// The automaton. That of a Timbuk file starts in a state `initial`, and reads a nullary symbol
    /// as its first letter.
    pub fn nfa(self) -> &'a Nfa {
        &self.member.nfa
    }

    /// The name of a state.
    pub fn state_name(self, state: StateId) -> &'a str {
        self.member.states.name(state)
    }

    /// Whether it starts by reading a nullary symbol, as a Timbuk automaton does.
    pub fn has_nullary_symbols(self) -> bool {
        self.member.start.is_some()
    }

    /// The automaton of all words over the alphabet, in which a universal one includes. For Timbuk
    /// these are a nullary symbol followed by any unary ones.
    pub fn all_words(self) -> Nfa {
        let (start, rest) = (StateId::at(0), StateId::at(1));
        let places = self.places().into_iter().zip(self.collection.alphabet());
        let edges = places.flat_map(|(place, symbol)| {
            let first = place.is_first.then_some((start, symbol, rest));
            first.into_iter().chain(place.is_later.then_some((rest, symbol, rest)))
        });
        let initial = if self.has_nullary_symbols() { start } else { rest };
        Nfa::new(2, &[initial], &[rest], &edges.collect::<Vec<_>>())
    }

    /// Where each symbol stands in words: by its use, and failing that by its arity.
    fn places(self) -> Vec<Place> {
        let mut places = vec![Place::default(); self.collection.alphabet().len()];
        let start = self.member.start.as_ref();
        for (source, symbol, _) in self.nfa().transitions() {
            let Place { is_first, is_later } = &mut places[symbol.index()];
            *if start.is_some_and(|start| start.0 == source) { is_first } else { is_later } = true;
        }
        for (place, symbol) in places.iter_mut().zip(self.collection.alphabet()) {
            if !place.is_first && !place.is_later {
                let is_nullary = start.is_some_and(|start| start.1.contains(&symbol));
                *place = Place { is_first: is_nullary, is_later: !is_nullary };
            }
        }
        places
    }
}

/// Whether a symbol is a nullary one of Timbuk, and whether it is an ordinary one.
#[derive(Clone, Copy, Default)]
struct Place {
    is_first: bool,
    is_later: bool,
}
