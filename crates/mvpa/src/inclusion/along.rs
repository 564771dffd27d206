//! Inclusion as emptiness of the left automaton times the complement of the right one.
//!
//! Every step of [`Subsets`] is monotone, and a smaller macrostate rejects more. So of two pairs with
//! the same left state and the same stacks, the search keeps the one with the smaller macrostate.

use omega_core::antichain::Signature;
use omega_core::hash::HashSet;
use omega_core::{Budget, Id, Interner, StateId, Stop, SymbolId};

use crate::numbered::{Numbered, Successor};
use crate::search::{Asked, Global, Machine, Move, Point, Rank, Search, Step};
use crate::subsets::{Frame, Macrostate, Subsets};
use crate::{Answer, Bound, Mvpa, StackId, StackSymbolId};

/// `right` comes with any of its states that are known to accept everything.
pub(crate) fn along_the_word<L: Mvpa, R: Mvpa<Symbol = L::Symbol>>(
    left: L,
    (right, universal): (R, HashSet<R::State>),
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<L::Symbol>, Stop> {
    budget.enter("checking inclusion");
    let (right, initial) = Subsets::new(right, universal, budget)?;
    let mut difference = Difference {
        left: Numbered::new(left)?,
        right,
        initial,
        symbols: Vec::new(),
        pairs: Interner::default(),
        tops: Interner::default(),
        signatures: Vec::new(),
        successors: Vec::new(),
    };
    let witness = Search::new(&mut difference, bound, budget)?.run()?;
    let spell = |step: Step| difference.left.symbols[step.symbol].clone();
    Ok(witness.map_or(Answer::HOLDS, |witness| Answer::fails(witness.steps).map(spell)))
}

struct Difference<L: Mvpa, R: Mvpa> {
    left: Numbered<L>,
    right: Subsets<R>,
    initial: Macrostate,
    /// The right id of each left symbol.
    symbols: Vec<SymbolId>,
    pairs: Interner<Global, (StateId, Macrostate)>,
    tops: Interner<StackSymbolId, (StackSymbolId, Frame)>,
    /// For each macrostate.
    signatures: Vec<Signature>,
    successors: Vec<Successor>,
}

impl<L: Mvpa, R: Mvpa<Symbol = L::Symbol>> Difference<L, R> {
    fn pair(&mut self, state: StateId, macrostate: Macrostate) -> Result<Global, Stop> {
        while self.signatures.len() <= macrostate.index() {
            let members = self.right.members(Macrostate::at(self.signatures.len())).iter();
            let bits = members.map(|(tuple, state)| (tuple.index() * 37 + state.index()) % 256);
            self.signatures.push(Signature::of_members(bits));
        }
        self.pairs.intern((state, macrostate))
    }
}

impl<L: Mvpa, R: Mvpa<Symbol = L::Symbol>> Machine for Difference<L, R> {
    const ORDERED: bool = true;

    fn stacks(&self) -> usize {
        self.left.automaton.stacks()
    }

    fn initial_globals(&mut self, budget: &Budget) -> Result<Vec<Global>, Stop> {
        self.left.initial(budget)?.into_iter().map(|state| self.pair(state, self.initial)).collect()
    }

    fn is_goal(&self, global: Global) -> bool {
        let (state, macrostate) = self.pairs[global];
        self.left.is_accepting(state) && !self.right.is_accepting(macrostate)
    }

    fn moves(
        &mut self,
        stack: StackId,
        from: Point,
        asked: Asked,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let ((state, macrostate), mut left_out) = (self.pairs[from.global], false);
        let (top, frame) = asked.top().map(|top| self.tops[top]).unzip();
        for offer in self.left.offers_on(state, stack, budget)? {
            let (symbol, kind) = self.left.offer(offer);
            if !asked.admits(kind) {
                left_out = true;
                continue;
            }
            self.successors.clear();
            self.left.step(state, symbol, top, &mut self.successors, budget)?;
            if self.successors.is_empty() {
                continue;
            }
            while self.symbols.len() <= symbol.index() {
                let next = self.left.symbols[SymbolId::at(self.symbols.len())].clone();
                self.symbols.push(self.right.numbered.symbol(next)?);
            }
            let (next, frame) =
                self.right.step(macrostate, self.symbols[symbol.index()], frame, budget)?;
            if self.right.is_universal(next) {
                continue;
            }
            for index in 0..self.successors.len() {
                let (target, pushed) = self.successors[index];
                let push = pushed.zip(frame).map(|top| self.tops.intern(top)).transpose()?;
                out.push(Move {
                    symbol,
                    push,
                    to: self.pair(target, next)?.into(),
                    is_visible: true,
                });
            }
        }
        Ok(left_out)
    }

    fn may_switch(&mut self, stack: StackId, at: Global, budget: &Budget) -> Result<bool, Stop> {
        self.left.may_switch(self.pairs[at].0, stack, budget)
    }

    fn forget(&mut self, stack: StackId, global: Global, budget: &Budget) -> Result<Global, Stop> {
        let (state, macrostate) = self.pairs[global];
        let macrostate = self.right.forget(stack, macrostate, budget)?;
        self.pair(state, macrostate)
    }

    fn rank(&self, global: Global) -> Rank {
        let (state, macrostate) = self.pairs[global];
        let size = self.right.members(macrostate).len() as u32;
        Rank { class: state.raw(), size, signature: self.signatures[macrostate.index()] }
    }

    fn covers(&self, one: Global, other: Global) -> bool {
        let [few, many] = [one, other].map(|global| self.right.members(self.pairs[global].1));
        let mut rest = many.iter();
        few.len() <= many.len()
            && few.iter().all(|member| rest.find(|&it| it >= member) == Some(member))
    }
}
