//! Reading several files over one alphabet.

use omega_core::hash::IndexSet;
use omega_core::{Budget, Id, Names, ReadError, Source, StateId, Stop, SymbolId};

use super::bits::{FormulaId, Formulas};
use super::{Collection, Member, mata, timbuk};
use crate::{Independence, Nfa, Transition};

/// Reads the files of a [`Collection`] one at a time, so that each text can be dropped early.
#[derive(Debug, Default)]
pub struct Reader {
    pub(super) symbols: Names<SymbolId>,
    pub(super) formulas: Formulas,
    pub(super) independence: Independence,
    drafts: Vec<Draft>,
}

/// What one file says.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub name: String,
    pub states: Names<StateId>,
    pub initial: Vec<StateId>,
    pub accepting: Vec<StateId>,
    pub transitions: Vec<Transition>,
    /// As in [`Member`].
    pub start: Option<(StateId, IndexSet<SymbolId>)>,
    pub formulas: Option<Vec<(StateId, FormulaId, StateId)>>,
}

impl Reader {
    /// Adds the automaton of `source`: a Mata file if it begins with `@`, and otherwise Timbuk.
    pub fn read(mut self, source: &Source<'_>, budget: &Budget) -> Result<Self, ReadError> {
        budget.enter("parsing");
        let draft = if mata::recognises(source) {
            mata::read(source, &mut self, budget)?
        } else {
            timbuk::read(source, &mut self, budget)?
        };
        if self.drafts.iter().any(|other| other.formulas.is_some() != draft.formulas.is_some()) {
            let cause = "bit vectors (`@NFA-bits`) cannot be compared with named symbols";
            return Err(source.error(0..0, cause));
        }
        self.drafts.push(draft);
        Ok(self)
    }

    /// The automata, in the order in which they were read.
    pub fn finish(mut self, budget: &Budget) -> Result<Collection, Stop> {
        let has_bits = self.drafts.iter().any(|draft| draft.formulas.is_some());
        self.align_starts()?;
        let bits = has_bits.then(|| self.formulas.into_classes(budget)).transpose()?;
        let mut members = Vec::new();
        for Draft { name, states, initial, accepting, mut transitions, start, formulas } in
            self.drafts
        {
            let formulas = formulas.unwrap_or_default();
            if let Some(bits) = &bits {
                let count =
                    formulas.iter().map(|edge| bits.classes_of(edge.1).len()).sum::<usize>();
                budget.reserve(count.saturating_mul(2 * size_of::<Transition>()))?;
                transitions.reserve_exact(count);
                for &(source, formula, target) in &formulas {
                    transitions
                        .extend(bits.classes_of(formula).map(|class| (source, class, target)));
                }
            }
            budget.spend(4 * transitions.len())?;
            let nfa = Nfa::new(states.len(), &initial, &accepting, &transitions);
            members.push(Member { name, nfa, states, start, formulas });
        }
        Ok(Collection { symbols: self.symbols, bits, independence: self.independence, members })
    }

    /// A Mata file that is written as Timbuk gains a nullary symbol. If the Timbuk files use just that
    /// one, and no word of a Mata file can begin with it, it is put before those words. Any other
    /// nullary symbol is a letter like the rest.
    fn align_starts(&mut self) -> Result<(), Stop> {
        let (timbuk, mata): (Vec<_>, Vec<_>) =
            self.drafts.iter_mut().partition(|d| d.start.is_some());
        if timbuk.is_empty() || mata.is_empty() {
            return Ok(());
        }
        let markers: IndexSet<_> = timbuk.iter().flat_map(|draft| draft.first_letters()).collect();
        let (Some(&marker), 1) = (markers.first(), markers.len()) else { return Ok(()) };
        // Where the name was taken, the writer has numbered it.
        let mut parts = self.symbols.name(marker).split('_');
        if parts.next() != Some(timbuk::MARKER) || !parts.all(|part| part.parse::<usize>().is_ok())
        {
            return Ok(());
        }
        for draft in mata {
            if !draft.first_letters().contains(&marker) {
                let start = draft.states.intern(&draft.states.unused(timbuk::START))?;
                let initial = std::mem::replace(&mut draft.initial, vec![start]);
                draft.transitions.extend(initial.into_iter().map(|state| (start, marker, state)));
                draft.start = Some((start, markers.clone()));
            }
        }
        Ok(())
    }
}

impl Draft {
    fn first_letters(&self) -> IndexSet<SymbolId> {
        let mut is_initial = vec![false; self.states.len()];
        self.initial.iter().for_each(|state| is_initial[state.index()] = true);
        self.transitions
            .iter()
            .filter(|edge| is_initial[edge.0.index()])
            .map(|edge| edge.1)
            .collect()
    }
}
