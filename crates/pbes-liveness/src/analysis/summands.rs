//! The operands of a long junction by their guards, so that a location visits only its own.

use omega_core::Stop;
use omega_core::hash::HashMap;

use super::occurrences::forced;
use crate::data::{Op, Term, Terms, VariableId, deeper};
use crate::engine::{Engine, Substitution};

/// A shorter junction is not worth an index.
const LONG: usize = 32;

type Cases = HashMap<Term, Vec<usize>>;

/// A right-hand side, or an operand in it.
pub(super) struct Summands {
    term: Term,
    /// The operands, if this is a long junction.
    operands: Vec<Summands>,
    /// For a variable that guards many operands: those that it does not, and the others by its value.
    guards: HashMap<VariableId, (Vec<usize>, Cases)>,
}

impl Summands {
    pub fn new(terms: &Terms, term: Term) -> Self {
        let (op, all) = (terms.op(term), terms.arguments(term));
        let mut summands = Self { term, operands: Vec::new(), guards: HashMap::default() };
        if !matches!(op, Op::And | Op::Or) || all.len() < LONG {
            return summands;
        }
        let mut guarded = HashMap::<_, Vec<_>>::default();
        for (at, &operand) in all.iter().enumerate() {
            summands.operands.push(deeper(|| Self::new(terms, operand)));
            for (variable, value) in forced(terms, operand, op == Op::Or) {
                guarded.entry(variable).or_default().push((at, value));
            }
        }
        for (variable, tests) in guarded.into_iter().filter(|(_, own)| 2 * own.len() > all.len()) {
            let is_free = |at: &usize| tests.binary_search_by_key(at, |test| test.0).is_err();
            let mut cases = HashMap::<_, Vec<_>>::default();
            tests.iter().for_each(|&(at, value)| cases.entry(value).or_default().push(at));
            summands.guards.insert(variable, ((0..all.len()).filter(is_free).collect(), cases));
        }
        summands
    }

    /// The term simplified under `values`, of which `first` is one.
    pub fn under(
        &self,
        first: Option<(VariableId, Term)>,
        values: &mut Substitution,
        engine: &mut Engine,
    ) -> Result<Term, Stop> {
        let indexed =
            first.and_then(|(variable, value)| Some((self.guards.get(&variable)?, value)));
        let Some(((free, cases), value)) = indexed else {
            return engine.substitute(self.term, values);
        };
        let chosen = free.iter().chain(cases.get(&value).into_iter().flatten());
        let operands = chosen.map(|&at| deeper(|| self.operands[at].under(first, values, engine)));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        engine.make(engine.data.terms.op(self.term), &operands)
    }
}
