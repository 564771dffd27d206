//! The text of each distinct label of an automaton, and the aliases that it needs.

use omega_core::hash::HashMap;
use omega_core::{Budget, Id, Stop, SymbolId};

use crate::format::letters::symbols;
use crate::format::output::Append;
use crate::label::{Cover, Covers, DistinctLabels, Shape};
use crate::{AlphabetKind, Label, OmegaAutomaton};

/// Up to this many symbols, a label spells out the product of each. More get aliases.
const SPELLED_SYMBOLS: usize = 8;
/// The propositions of symbols are denied in blocks of this many, each with an alias.
const BLOCK: usize = 32;

pub(super) struct LabelTexts {
    /// The `Alias:` lines.
    pub(super) aliases: Vec<u8>,
    arena: Vec<u8>,
    distinct: DistinctLabels,
    /// Where the text of each label starts in the arena, and where the last ends.
    bounds: Vec<usize>,
}

impl LabelTexts {
    pub(super) fn new(automaton: &OmegaAutomaton, budget: &Budget) -> Result<Self, Stop> {
        let covers = Covers::new(&automaton.labels, budget);
        let mut speller =
            Speller { automaton, covers, aliases: Vec::new(), named: HashMap::default() };
        let has_symbols = automaton.alphabet.kind() == AlphabetKind::Symbols;
        if has_symbols {
            speller.define_symbols();
        }
        let distinct = DistinctLabels::new(&automaton.graph, &automaton.labels);
        let (mut arena, mut bounds) = (Vec::new(), vec![0]);
        for &label in distinct.list() {
            let start = arena.len();
            arena.push(b'[');
            if has_symbols {
                speller.symbols(label, &mut arena);
            } else {
                speller.formula(label, &mut arena)?;
            }
            bounds.push(arena.text("] ").len());
            budget.spend(arena.len() - start)?;
        }
        Ok(Self { aliases: speller.aliases, arena, distinct, bounds })
    }

    /// The label of some edge in its brackets, and a space.
    #[inline]
    pub(super) fn get(&self, label: Label) -> &[u8] {
        let position = self.distinct.position(label);
        &self.arena[self.bounds[position]..self.bounds[position + 1]]
    }
}

struct Speller<'a> {
    automaton: &'a OmegaAutomaton,
    covers: Covers<'a>,
    aliases: Vec<u8>,
    /// The number of the alias of each node of a diagram that has one.
    named: HashMap<Label, usize>,
}

impl Speller<'_> {
    fn formula(&mut self, label: Label, out: &mut Vec<u8>) -> Result<(), Stop> {
        match self.covers.cover(label)? {
            Some(cover) => self.sum(cover, out),
            None => _ = out.text("@n").number(self.define(label)?),
        }
        Ok(())
    }

    fn sum(&mut self, cover: Cover, out: &mut Vec<u8>) {
        let start = out.len();
        self.covers.products(cover, &mut |literals| {
            if out.len() > start {
                out.text(" | ");
            }
            for &(proposition, value) in literals.iter().rev() {
                if !value {
                    out.push(b'!');
                }
                out.id(proposition).push(b'&');
            }
            if literals.is_empty() { out.push(b't') } else { _ = out.pop() }
        });
        if out.len() == start {
            out.push(b'f');
        }
    }

    /// Gives an alias to each node of the diagram of `label`, and returns the number of its own.
    fn define(&mut self, label: Label) -> Result<usize, Stop> {
        if let Some(&number) = self.named.get(&label) {
            return Ok(number);
        }
        let mut text = Vec::new();
        if let Shape::Decision(top, low, high) = self.automaton.labels.shape(label) {
            let mut define = |half| top.descend(|| self.define(half));
            text.text("!").id(top).text("&@n").number(define(low)?);
            text.text(" | ").id(top).text("&@n").number(define(high)?);
        } else {
            self.formula(label, &mut text)?;
        }
        let number = self.named.len();
        self.named.insert(label, number);
        self.aliases.text("Alias: @n").number(number).text(" ").append(&mut text);
        self.aliases.push(b'\n');
        Ok(number)
    }

    fn define_symbols(&mut self) {
        let count = self.automaton.alphabet.names().len();
        if count > BLOCK {
            for block in 0..count.div_ceil(BLOCK) {
                self.aliases.text("Alias: @none").number(block).text(" ");
                spell_block(block, None, count, &mut self.aliases);
                self.aliases.push(b'\n');
            }
        }
        if count > SPELLED_SYMBOLS {
            for symbol in SymbolId::range(count) {
                self.aliases.text("Alias: @s").id(symbol).text(" ");
                spell_symbol(symbol, count, &mut self.aliases);
                self.aliases.push(b'\n');
            }
        }
    }

    fn symbols(&self, label: Label, out: &mut Vec<u8>) {
        let (count, symbols) =
            (self.automaton.alphabet.names().len(), symbols(self.automaton, label));
        if symbols.is_empty() {
            out.push(b'f');
        }
        for (position, symbol) in symbols.into_iter().enumerate() {
            out.text(if position == 0 { "" } else { " | " });
            if count > SPELLED_SYMBOLS {
                out.text("@s").id(symbol);
            } else {
                spell_symbol(symbol, count, out);
            }
        }
    }
}

/// The letter in which only the proposition of `symbol` holds, of `count`.
fn spell_symbol(symbol: SymbolId, count: usize, out: &mut Vec<u8>) {
    for block in 0..count.div_ceil(BLOCK) {
        if block == symbol.index() / BLOCK {
            spell_block(block, Some(symbol), count, out);
        } else {
            out.text("@none").number(block);
        }
        out.push(b'&');
    }
    out.pop();
}

fn spell_block(block: usize, holding: Option<SymbolId>, count: usize, out: &mut Vec<u8>) {
    for symbol in SymbolId::range(count).skip(block * BLOCK).take(BLOCK) {
        out.text(if holding == Some(symbol) { "" } else { "!" }).id(symbol).push(b'&');
    }
    out.pop();
}
