//! From a formula to an automaton, by the closure operations.
//!
//! A subformula's letters are the symbols with one bit, or track, for each free variable. A letter has
//! the role of its symbol, so to drop a track changes neither the nesting nor the bound. An automaton
//! need only be right on bounded words in which each position variable marks one position. Negations
//! wait until they are needed, so a block of like quantifiers costs one determinisation.

use std::sync::Arc;

use omega_core::{Budget, Id, StateId, Stop, SymbolId, set};

use super::{Atom, Binary, Formula, Node, Variable, Variables};
use crate::table::{Names, Parts};
use crate::{
    Alphabet, Bound, Determinized, Intersection, Kind, Role, StackSymbolId, Table, Transition,
};

#[derive(Clone)]
struct Language {
    table: Table,
    free: Variables,
    /// Whether the words are those that the table rejects.
    is_negated: bool,
}

impl std::ops::Not for Language {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }
}

struct Compiler<'a> {
    /// By the number of tracks. The low bits of a letter are its tracks.
    alphabets: Vec<Arc<Alphabet>>,
    bound: Bound,
    budget: &'a Budget,
}

pub(super) fn compile(formula: &Formula, bound: Bound, budget: &Budget) -> Result<Table, Stop> {
    let mut compiler =
        Compiler { alphabets: vec![Arc::new(formula.alphabet.clone())], bound, budget };
    let mut operands: Vec<Language> = Vec::new();
    let pop =
        |operands: &mut Vec<Language>| operands.pop().expect("the nodes are in postfix order");
    for &node in &formula.nodes {
        budget.spend(256)?;
        let language = match node {
            Node::Atom(atom, variables) => compiler.atom(atom, variables)?,
            Node::Truth(truth) => {
                Language { table: compiler.nothing()?, free: 0, is_negated: truth }
            }
            Node::Not => !pop(&mut operands),
            Node::Binary(binary) => {
                let (right, left) = (pop(&mut operands), pop(&mut operands));
                match binary {
                    Binary::And => compiler.and(left, right)?,
                    Binary::Or => !compiler.and(!left, !right)?,
                    Binary::Implies => !compiler.and(left, !right)?,
                    Binary::Equivalent => {
                        let only_left = compiler.and(left.clone(), !right.clone())?;
                        let only_right = compiler.and(!left, right)?;
                        compiler.and(!only_left, !only_right)?
                    }
                }
            }
            Node::Quantifier { is_universal: false, variable, is_set } => {
                compiler.exists(variable, is_set, pop(&mut operands))?
            }
            Node::Quantifier { variable, is_set, .. } => {
                !compiler.exists(variable, is_set, !pop(&mut operands))?
            }
        };
        operands.push(language);
    }
    let Language { table, is_negated, .. } = pop(&mut operands);
    if is_negated {
        return table.complement(bound, budget);
    }
    let bounded =
        Determinized::complement(compiler.nothing()?, formula.alphabet.symbols(), bound, budget)?;
    table.tabulate(Intersection(&table, bounded), Some(bound), budget)?.reduce(budget)
}

/// The position of `variable` among the tracks for `free`.
fn track(variable: Variable, free: Variables) -> u32 {
    (free & ((1 << variable) - 1)).count_ones()
}

impl Atom {
    /// The next state, given the bits of its variables. For a call or return, also whether the mark is
    /// pushed or must be popped.
    fn step(
        self,
        state: usize,
        symbol: SymbolId,
        role: Role,
        [x, y]: [bool; 2],
    ) -> Option<(usize, bool)> {
        let on_stack =
            |stack: Option<_>, kind| role.kind == kind && stack.is_none_or(|it| it == role.stack);
        let (is_possible, next) = match (self, state) {
            (Self::Symbol(wanted), _) => (!x || symbol == wanted, 0),
            (Self::Kind(kind), _) => (!x || role.kind == kind, 0),
            (Self::Stack(stack), _) => (!x || role.stack == stack, 0),
            (Self::Equal, _) => (x == y, 0),
            (Self::Member, _) => (!x || y, 0),
            (Self::First, _) => (!x || state == 0, 1),
            (Self::Last, _) => (state == 0, x.into()),
            (Self::Less, _) => (!y || state == 1, state.max(x.into())),
            (Self::Next, _) => (y == (state == 1), x.into()),
            (Self::Single, _) => (!x || state == 0, state.max(x.into())),
            (Self::Match(stack), 0) => (!y && (!x || on_stack(stack, Kind::Call)), x.into()),
            (Self::Match(stack), 1) => {
                (!x && (!y || on_stack(stack, Kind::Return)), 1 + usize::from(y))
            }
            (Self::Match(_), _) => (!x && !y, 2),
        };
        is_possible.then_some((next, matches!(self, Self::Match(_)) && (x || y)))
    }

    fn accepts(self, state: usize) -> bool {
        match self {
            Self::Single => state == 1,
            Self::Match(_) => state == 2,
            _ => true,
        }
    }
}

impl Compiler<'_> {
    fn alphabet(&mut self, free: Variables) -> Result<Arc<Alphabet>, Stop> {
        while self.alphabets.len() <= free.count_ones() as usize {
            let doubled = self.alphabets[self.alphabets.len() - 1].doubled(self.budget)?;
            self.alphabets.push(Arc::new(doubled));
        }
        Ok(Arc::clone(&self.alphabets[free.count_ones() as usize]))
    }

    fn nothing(&mut self) -> Result<Table, Stop> {
        Parts::default().finish(self.alphabet(0)?, [0, 0].map(Names::Counted), self.budget)
    }

    fn atom(&mut self, atom: Atom, variables: [Variable; 2]) -> Result<Language, Stop> {
        const STATES: usize = 3;
        let free: Variables = 1 << variables[0] | 1 << variables[1];
        let (alphabet, [plain, mark]) =
            (self.alphabet(free)?, [0, 1].map(|it| Some(StackSymbolId::at(it))));
        let accepting = (0..STATES).filter(|&state| atom.accepts(state)).map(Id::at).collect();
        let mut parts = Parts { initial: vec![StateId::at(0)], accepting, transitions: Vec::new() };
        for (state, letter) in
            (0..STATES).flat_map(|state| alphabet.symbols().map(move |letter| (state, letter)))
        {
            self.budget.spend(8)?;
            let (role, bits) = (
                alphabet.role(letter),
                variables.map(|it| letter.index() >> track(it, free) & 1 == 1),
            );
            let symbol = Id::at(letter.index() >> free.count_ones());
            let Some((next, is_marked)) = atom.step(state, symbol, role, bits) else { continue };
            let tops = match role.kind {
                _ if is_marked => [mark; 2],
                Kind::Call => [plain; 2],
                Kind::Return => [plain, None],
                Kind::Internal => [None; 2],
            };
            let (source, target) = (Id::at(state), Id::at(next));
            parts.transitions.extend(tops.map(|top| Transition {
                source,
                symbol: letter,
                top,
                target,
            }));
        }
        let table = parts
            .finish(alphabet, [STATES, 2].map(Names::Counted), self.budget)?
            .reduce(self.budget)?;
        Ok(Language { table, free, is_negated: false })
    }

    /// The table of `language` with the tracks for `free`. New tracks hold anything.
    fn retrack(
        &mut self,
        Language { mut table, free: mut old, .. }: Language,
        free: Variables,
    ) -> Result<Table, Stop> {
        for variable in set::ones(old ^ free).map(|it| it as Variable) {
            let (at, is_added) = (track(variable, old), free >> variable & 1 == 1);
            old ^= 1 << variable;
            let letters = |letter: SymbolId| {
                let (high, low) = (letter.index() >> at, letter.index() & ((1 << at) - 1));
                let highs = if is_added { 2 * high..2 * high + 2 } else { high / 2..high / 2 + 1 };
                highs.map(move |high| SymbolId::at(high << at | low))
            };
            table = table.relabel(self.alphabet(old)?, letters, self.budget)?;
        }
        Ok(table)
    }

    /// The same language, with a table that is negated or not.
    fn with_sign(&self, language: Language, is_negated: bool) -> Result<Language, Stop> {
        if language.is_negated == is_negated {
            return Ok(language);
        }
        let (table, bound, budget) = (&language.table, self.bound, self.budget);
        // A deterministic table needs no bound. Its complement is then complete, and so reduces better.
        let within = (!table.is_deterministic()).then_some(bound);
        let complement = Determinized::of_table(table, true, None, budget)?;
        let table = table.tabulate(complement, within, budget)?.reduce(budget)?;
        budget.log(format_args!(
            "complemented {} states to {}",
            language.table.state_count(),
            table.state_count()
        ));
        Ok(Language { table, is_negated, ..language })
    }

    fn and(&mut self, left: Language, right: Language) -> Result<Language, Stop> {
        // By De Morgan's law, a union can stand in for the complement of a nondeterministic table.
        let is_costly = |is_negated| {
            [&left, &right]
                .iter()
                .any(|it| it.is_negated == is_negated && !it.table.is_deterministic())
        };
        let (is_negated, free) = (is_costly(true) && !is_costly(false), left.free | right.free);
        let left = self.retrack(self.with_sign(left, is_negated)?, free)?;
        let right = self.retrack(self.with_sign(right, is_negated)?, free)?;
        let table = if is_negated {
            left.beside(&right, self.budget)?
        } else {
            left.product(&right, self.budget)?
        };
        Ok(Language { table: table.reduce(self.budget)?, free, is_negated })
    }

    fn exists(
        &mut self,
        variable: Variable,
        is_set: bool,
        body: Language,
    ) -> Result<Language, Stop> {
        let mut body = self.with_sign(body, false)?;
        if !is_set {
            let single = self.atom(Atom::Single, [variable; 2])?;
            body = self.and(body, single)?;
        }
        let free = body.free & !(1 << variable);
        Ok(Language {
            table: self.retrack(body, free)?.reduce(self.budget)?,
            free,
            is_negated: false,
        })
    }
}
