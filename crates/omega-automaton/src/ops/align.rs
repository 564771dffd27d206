//! One alphabet and one store of labels for two automata.

use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Stop, SymbolId};

use crate::label::{Proposition, Shape, TruthTable};
use crate::{Alphabet, AlphabetKind, Graph, Label, Labels, OmegaAutomaton};

/// The graphs of two automata over the union of their alphabets, matched by name.
///
/// An automaton does not care about a proposition that it lacks, and has no edge for a symbol that
/// it lacks. Where symbols meet propositions, a symbol is the letter in which only the proposition
/// of its name holds, unless it names a letter over the other's propositions as BA files do: `a+b`, or
/// `{}`. States, edges and marks keep their numbers and their order.
#[derive(Clone, Debug)]
pub struct Aligned {
    /// The names of the left automaton, then the new ones of the right.
    pub alphabet: Alphabet,
    /// The labels of both graphs.
    pub labels: Labels,
    /// The graph of the left automaton.
    pub left: Graph,
    /// The graph of the right automaton.
    pub right: Graph,
}

impl Aligned {
    /// Aligns two automata.
    pub fn new(
        left: &OmegaAutomaton,
        right: &OmegaAutomaton,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (one, other) = (&left.alphabet, &right.alphabet);
        let alphabet = match (one.kind(), other.kind()) {
            (AlphabetKind::Symbols, AlphabetKind::Symbols) => {
                Alphabet::symbols(one.names().iter().chain(other.names()))
            }
            _ => Alphabet::propositions(propositions(one, other).chain(propositions(other, one))),
        };
        let same_codes = alphabet.kind() == left.alphabet.kind()
            && (alphabet.kind() == AlphabetKind::Propositions
                || alphabet.proposition_count() == left.alphabet.proposition_count());
        let mut labels = if same_codes { left.labels.clone() } else { Labels::default() };
        let mut import = |from| Import::graph(from, &alphabet, &mut labels, budget);
        let left = if same_codes { left.graph.clone() } else { import(left)? };
        let right = import(right)?;
        Ok(Self { alphabet, labels, left, right })
    }
}

/// The names of `own` that are propositions when it meets `other`.
fn propositions<'a>(own: &'a Alphabet, other: &'a Alphabet) -> impl Iterator<Item = &'a String> {
    own.names().iter().filter(|name| {
        own.kind() == AlphabetKind::Propositions || other.letter_named(name).is_none()
    })
}

/// Carries labels from an automaton into another store, over a larger alphabet.
struct Import<'a> {
    from: &'a OmegaAutomaton,
    alphabet: &'a Alphabet,
    labels: &'a mut Labels,
    budget: &'a Budget,
    /// For each old name, its position in `alphabet`. Not used where symbols become letters.
    positions: Vec<usize>,
    known: Vec<Option<Label>>,
    known_tables: HashMap<TruthTable, Label>,
}

impl<'a> Import<'a> {
    fn graph(
        from: &'a OmegaAutomaton,
        alphabet: &'a Alphabet,
        labels: &'a mut Labels,
        budget: &'a Budget,
    ) -> Result<Graph, Stop> {
        let names = from.alphabet.names().iter();
        let positions = names.filter_map(|name| alphabet.names().get_index_of(name)).collect();
        let known = vec![None; from.labels.index_bound()];
        let constants = [(TruthTable::FALSE, Label::FALSE), (TruthTable::TRUE, Label::TRUE)];
        let known_tables = constants.into_iter().collect();
        let mut import = Self { from, alphabet, labels, budget, positions, known, known_tables };
        let mut graph = from.graph.clone();
        for edge in graph.edges.items_mut() {
            edge.label = import.label(edge.label)?;
        }
        Ok(graph)
    }

    fn label(&mut self, label: Label) -> Result<Label, Stop> {
        self.budget.spend(2)?;
        if let Some(known) = self.known[label.index()] {
            return Ok(known);
        }
        let from = self.from;
        let new = match (from.alphabet.kind(), from.labels.shape(label)) {
            (AlphabetKind::Symbols, _) => {
                let symbols = from.alphabet.symbols_in(label, &from.labels);
                let letters = symbols.into_iter().map(|symbol| self.symbol(symbol));
                let letters = letters.collect::<Result<Vec<_>, _>>()?;
                self.labels.union(letters)?
            }
            (_, Shape::Table(table)) => self.table(table, TruthTable::PROPOSITIONS)?,
            (_, Shape::Decision(proposition, low, high)) => {
                let mut import = |half| proposition.descend(|| self.label(half));
                let (low, high) = (import(low)?, import(high)?);
                self.decide(proposition, low, high)?
            }
        };
        self.known[label.index()] = Some(new);
        Ok(new)
    }

    /// `table` depends on the first `count` propositions only.
    fn table(&mut self, table: TruthTable, count: usize) -> Result<Label, Stop> {
        if let Some(&known) = self.known_tables.get(&table) {
            return Ok(known);
        }
        let last = Proposition::at(count - 1);
        let (low, high) = table.cofactors(last);
        let (low, high) = (self.table(low, count - 1)?, self.table(high, count - 1)?);
        let new = self.decide(last, low, high)?;
        self.known_tables.insert(table, new);
        Ok(new)
    }

    fn decide(&mut self, old: Proposition, low: Label, high: Label) -> Result<Label, Stop> {
        if low == high {
            return Ok(low);
        }
        let before = self.labels.index_bound();
        let holds = self.labels.literal(Proposition::at(self.positions[old.index()]), true)?;
        let (low, high) = (self.labels.minus(low, holds)?, self.labels.and(high, holds)?);
        let either = self.labels.or(low, high)?;
        self.budget.spend(64 + 8 * (self.labels.index_bound() - before))?;
        Ok(either)
    }

    fn symbol(&mut self, old: SymbolId) -> Result<Label, Stop> {
        let (name, count) =
            (&self.from.alphabet.names()[old.index()], self.alphabet.proposition_count());
        self.budget.spend(16 + 8 * count)?;
        match self.alphabet.kind() {
            AlphabetKind::Symbols => {
                self.alphabet.symbol_label(SymbolId::at(self.positions[old.index()]), self.labels)
            }
            AlphabetKind::Propositions => {
                let holding = self.alphabet.letter_named(name).unwrap_or_default();
                let letter = Proposition::range(count).map(|p| (p, holding.contains(&p)));
                self.labels.cube(&mut letter.collect::<Vec<_>>())
            }
        }
    }
}
