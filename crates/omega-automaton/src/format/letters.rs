//! The letters of a label, one by one, for the formats that have no formulas.

use std::ops::ControlFlow;

use omega_core::{Id, SymbolId, set};

use crate::label::{Proposition, Shape, TruthTable};
use crate::{Label, OmegaAutomaton};

/// Passes each letter of `label` to `visit`, as the propositions that hold in it.
pub(super) fn letters<B>(
    automaton: &OmegaAutomaton,
    label: Label,
    visit: &mut impl FnMut(&[Proposition]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    below(automaton, label, automaton.alphabet.proposition_count(), &mut Vec::new(), visit)
}

/// The symbols of `label` in ascending order, in an alphabet of symbols.
pub(super) fn symbols(automaton: &OmegaAutomaton, label: Label) -> Vec<SymbolId> {
    automaton.alphabet.symbols_in(label, &automaton.labels)
}

/// Chooses values for the first `count` propositions. `holding` has the choice for the others.
fn below<B>(
    automaton: &OmegaAutomaton,
    label: Label,
    count: usize,
    holding: &mut Vec<Proposition>,
    visit: &mut impl FnMut(&[Proposition]) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if label == Label::FALSE {
        return ControlFlow::Continue(());
    }
    let chosen = holding.len();
    if count > TruthTable::PROPOSITIONS {
        let last = Proposition::at(count - 1);
        let (low, high) = automaton.labels.cofactors(label, last);
        last.descend(|| below(automaton, low, count - 1, holding, visit))?;
        holding.push(last);
        last.descend(|| below(automaton, high, count - 1, holding, visit))?;
        holding.truncate(chosen);
    } else if let Shape::Table(table) = automaton.labels.shape(label) {
        for letter in table.letters().take_while(|letter| letter >> count == 0) {
            holding.extend(set::ones(letter as u64).map(Proposition::at));
            visit(holding)?;
            holding.truncate(chosen);
        }
    }
    ControlFlow::Continue(())
}
