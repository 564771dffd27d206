//! From an on-the-fly automaton to a table.

use std::sync::Arc;

use omega_core::hash::{HashSet, IndexSet};
use omega_core::{Budget, Id, Printer, StateId, Stop, SymbolId};

use super::alphabet::{escaped, separates};
use super::{Alphabet, Names, Parts, Table};
use crate::numbered::Numbered;
use crate::search::{Explorer, Search};
use crate::{Bound, Error, Kind, Mvpa, StackSymbolId, Transition};

/// What names the parts of an automaton in [`Table::explore`].
///
/// A name that a file could not hold is mended: blanks, `#`, `%`, and the first character of `_` and
/// `->` become `%` and their bytes in hexadecimal. States and stack symbols that print alike get a
/// number after `%%`. Symbols that print alike become one.
pub struct Printers<'a, A: Mvpa> {
    /// For the states.
    pub states: &'a dyn Printer<A::State>,
    /// For the symbols.
    pub symbols: &'a dyn Printer<A::Symbol>,
    /// For the stack symbols.
    pub stack_symbols: &'a dyn Printer<A::StackSymbol>,
}

fn mended(name: &str) -> String {
    let is_reserved = matches!(name, "_" | "->");
    let mended = escaped(name, |at, character| separates(character) || is_reserved && at == 0);
    if mended.is_empty() { "%".to_owned() } else { mended }
}

fn distinct(names: impl Iterator<Item = String>, budget: &Budget) -> Result<Names, Stop> {
    let mut taken = IndexSet::<Box<str>>::default();
    for (index, name) in names.map(|name| mended(&name)).enumerate() {
        budget.spend(64 + name.len())?;
        let name = if taken.contains(&*name) { format!("{name}%%{index}") } else { name };
        taken.insert(name.into());
    }
    Ok(Names::Given(taken.into_iter().collect()))
}

impl Table {
    /// Lists the part of `automaton` that words within `bound` reach. Its alphabet is the symbols
    /// that the reached states offer.
    ///
    /// Without a bound, the table accepts the same words under every bound. Each return is then tried
    /// with everything that its stack ever gets, so the automaton must be finite.
    pub fn explore<A: Mvpa>(
        automaton: A,
        bound: Option<Bound>,
        printers: &Printers<A>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut alphabet = Alphabet::new(automaton.stacks())?;
        let (numbered, mut parts) = list(automaton, bound, budget)?;
        let declare =
            |(symbol, &role)| alphabet.declare(&mended(&printers.symbols.print(symbol)), role);
        let symbols: Vec<_> =
            numbered.symbols.iter().zip(&numbered.roles).map(declare).collect::<Result<_, _>>()?;
        parts.transitions.iter_mut().for_each(|step| step.symbol = symbols[step.symbol.index()]);
        let states = distinct(numbered.states.iter().map(|it| printers.states.print(it)), budget)?;
        let tops =
            distinct(numbered.tops.iter().map(|it| printers.stack_symbols.print(it)), budget)?;
        Ok(parts.finish(Arc::new(alphabet), [states, tops], budget)?)
    }

    /// The same for an automaton over our alphabet. Its states and stack symbols are counted.
    pub(crate) fn tabulate(
        &self,
        automaton: impl Mvpa<Symbol = SymbolId>,
        bound: Option<Bound>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (numbered, mut parts) = list(automaton, bound, budget)?;
        parts.transitions.iter_mut().for_each(|step| step.symbol = numbered.symbols[step.symbol]);
        let names = [numbered.states.len(), numbered.tops.len()].map(Names::Counted);
        parts.finish(Arc::clone(&self.alphabet), names, budget)
    }
}

fn list<A: Mvpa>(
    automaton: A,
    bound: Option<Bound>,
    budget: &Budget,
) -> Result<(Numbered<A>, Parts), Stop> {
    budget.enter("building the automaton");
    let mut explorer = Explorer::exhaustive(automaton)?;
    let initial = explorer.numbered.initial(budget)?;
    let transitions = match bound {
        Some(bound) => {
            Search::new(&mut explorer, bound, budget)?.run()?;
            explorer.log.take().unwrap_or_default()
        }
        None => list_all(&mut explorer.numbered, budget)?,
    };
    let numbered = explorer.numbered;
    let accepting =
        StateId::range(numbered.states.len()).filter(|&it| numbered.is_accepting(it)).collect();
    Ok((numbered, Parts { initial, accepting, transitions }))
}

fn list_all<A: Mvpa>(numbered: &mut Numbered<A>, budget: &Budget) -> Result<Vec<Transition>, Stop> {
    // For each stack: what it gets, and the states and symbols that may pop it.
    let stacks = numbered.automaton.stacks();
    let mut tops: Vec<Vec<Option<StackSymbolId>>> = vec![vec![None]; stacks];
    let mut returning: Vec<Vec<(StateId, SymbolId)>> = vec![Vec::new(); stacks];
    let (mut pushed, mut pending, mut explored) = (HashSet::default(), Vec::new(), 0);
    let (mut transitions, mut successors) = (Vec::new(), Vec::new());
    while explored < numbered.states.len() {
        let state = StateId::at(explored);
        explored += 1;
        for offer in numbered.offers(state, budget)? {
            let (symbol, kind) = numbered.offer(offer);
            let stack = numbered.roles[symbol.index()].stack.index();
            if kind == Kind::Return {
                returning[stack].push((state, symbol));
                pending.extend(tops[stack].iter().map(|&top| (state, symbol, top)));
            } else {
                pending.push((state, symbol, None));
            }
            while let Some((source, symbol, top)) = pending.pop() {
                numbered.step(source, symbol, top, &mut successors, budget)?;
                for (target, push) in successors.drain(..) {
                    transitions.push(Transition { source, symbol, top: top.or(push), target });
                    if push.is_some() && pushed.insert((stack, push)) {
                        tops[stack].push(push);
                        pending.extend(returning[stack].iter().map(|&(from, on)| (from, on, push)));
                    }
                }
            }
        }
    }
    Ok(transitions)
}
