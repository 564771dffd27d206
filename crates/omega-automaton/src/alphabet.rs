//! What the letters of an automaton are: valuations of propositions, or named symbols.

use omega_core::hash::{IndexMap, IndexSet};
use omega_core::{Id, Stop, SymbolId};

use crate::label::{Label, Labels, Proposition, Shape, TruthTable};

/// What the names of an [`Alphabet`] stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AlphabetKind {
    /// Atomic propositions, as in HOA. A letter gives each a value.
    #[default]
    Propositions,
    /// The letters themselves, as in BA. In a [`Label`], a symbol is its number in binary.
    Symbols,
}

/// The names of the propositions or of the symbols, in order.
#[derive(Clone, Debug, Default)]
pub struct Alphabet {
    kind: AlphabetKind,
    names: IndexSet<String>,
}

impl Alphabet {
    /// An alphabet of atomic propositions. A repeated name counts once.
    pub fn propositions(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            kind: AlphabetKind::Propositions,
            names: names.into_iter().map(Into::into).collect(),
        }
    }

    /// An alphabet of symbols. A repeated name counts once.
    pub fn symbols(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { kind: AlphabetKind::Symbols, ..Self::propositions(names) }
    }

    /// What the names stand for.
    pub fn kind(&self) -> AlphabetKind {
        self.kind
    }

    /// The names, in order.
    pub fn names(&self) -> &IndexSet<String> {
        &self.names
    }

    /// The number of propositions that labels range over. For symbols, the bits of their numbers.
    pub fn proposition_count(&self) -> usize {
        match self.kind {
            AlphabetKind::Propositions => self.names.len(),
            AlphabetKind::Symbols => self.names.len().next_power_of_two().ilog2() as usize,
        }
    }

    /// The symbol that stands for a letter over propositions: those that hold, sorted and joined by
    /// `+`, or `{}` for none.
    pub(crate) fn letter_name(&self, holding: &[Proposition]) -> String {
        let mut names: Vec<_> = holding.iter().map(|p| self.names[p.index()].as_str()).collect();
        names.sort_unstable();
        if names.is_empty() { "{}".to_owned() } else { names.join("+") }
    }

    /// The letter whose [`letter_name`](Self::letter_name) is `symbol`, if there is one.
    pub(crate) fn letter_named(&self, symbol: &str) -> Option<Vec<Proposition>> {
        let find = |name: &str| self.names.get_index_of(name).map(Proposition::at);
        if let Some(only) = find(symbol) {
            return Some(vec![only]);
        }
        let parts = symbol.split('+').filter(|_| symbol != "{}").map(find);
        let plain = parts.collect::<Option<Vec<_>>>().and_then(|mut holding| {
            holding.dedup();
            (self.letter_name(&holding) == symbol).then_some(holding)
        });
        plain.or_else(|| self.parts_of(symbol))
    }

    /// Like [`letter_named`](Self::letter_named), where a `+` may also lie within a name.
    fn parts_of(&self, symbol: &str) -> Option<Vec<Proposition>> {
        if !symbol.contains('+') || !self.names.iter().any(|name| name.contains('+')) {
            return None;
        }
        let mut sorted =
            Vec::from_iter(self.names.iter().zip(Proposition::range(self.names.len())));
        sorted.sort_unstable();
        // What is left of the symbol after some of the names so far, and those names.
        let mut rests = IndexMap::from_iter([(symbol, Vec::new())]);
        for (name, proposition) in sorted {
            for at in 0..rests.len() {
                let (&rest, before) = rests.get_index(at)?;
                let Some(rest) = rest.strip_prefix(name.as_str()) else { continue };
                let holding = [before, &[proposition][..]].concat();
                match rest.strip_prefix('+') {
                    Some(rest) => _ = rests.entry(rest).or_insert(holding),
                    None if rest.is_empty() => return Some(holding),
                    None => {}
                }
            }
        }
        None
    }

    /// The label of one symbol, in an alphabet of symbols.
    pub fn symbol_label(&self, symbol: SymbolId, labels: &mut Labels) -> Result<Label, Stop> {
        self.with_high_bits(symbol.index(), 0, labels)
    }

    /// The symbols of `label` in ascending order, in an alphabet of symbols.
    pub fn symbols_in(&self, label: Label, labels: &Labels) -> Vec<SymbolId> {
        let (mut symbols, count) = (Vec::new(), self.names.len());
        // Each entry has the codes from its first on that differ only in so many low bits.
        let mut open = vec![(label, 0, self.proposition_count())];
        while let Some((label, first, bits)) = open.pop() {
            match labels.shape(label) {
                _ if label == Label::FALSE => {}
                Shape::Table(table) if bits <= TruthTable::PROPOSITIONS => {
                    let codes = table.letters().map(|low| first + low);
                    symbols.extend(codes.take_while(|&code| code < count).map(SymbolId::at));
                }
                _ => {
                    let (low, high) = labels.cofactors(label, Proposition::at(bits - 1));
                    open.extend([
                        (high, first | 1 << (bits - 1), bits - 1),
                        (low, first, bits - 1),
                    ]);
                }
            }
        }
        symbols
    }

    /// The label of all letters. A number of symbols that is no power of two leaves codes unused.
    pub fn universe(&self, labels: &mut Labels) -> Result<Label, Stop> {
        if self.kind == AlphabetKind::Propositions {
            return Ok(Label::TRUE);
        }
        // A smaller number agrees with the count above some bit, and has a zero for its one there.
        let count = self.names.len();
        omega_core::set::ones(count as u64).try_fold(Label::FALSE, |all, bit| {
            let smaller = self.with_high_bits(count ^ 1 << bit, bit, labels)?;
            labels.or(all, smaller)
        })
    }

    /// The codes that agree with `code` from bit `from` on.
    fn with_high_bits(&self, code: usize, from: usize, labels: &mut Labels) -> Result<Label, Stop> {
        let bits = Proposition::range(self.proposition_count()).skip(from);
        labels.cube(&mut bits.map(|bit| (bit, code >> bit.index() & 1 != 0)).collect::<Vec<_>>())
    }
}

/// Alphabets are equal when labels mean the same in both, so the order of the names counts.
impl PartialEq for Alphabet {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.names.as_slice() == other.names.as_slice()
    }
}

impl Eq for Alphabet {}
