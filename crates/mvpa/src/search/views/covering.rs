//! Keeps only the views that no other one covers.

use omega_core::antichain::{Antichain, Signature};
use omega_core::{Id, Stop};

use super::{CREDIT, Search, View, ViewId};
use crate::search::Machine;
use crate::search::contents::Contents;
use crate::search::controls::lane;
use crate::{Position, StackId};

/// The views after which the search for a cover gives up.
const MAX_COMPARISONS: usize = 48;

impl<M: Machine> Search<'_, M> {
    /// Records a view, unless it is known or covered.
    pub(super) fn add(
        &mut self,
        view: View,
        contents: &[Contents],
        position: Position,
    ) -> Result<(), Stop> {
        let (budget, is_symmetric) = (self.budget, self.is_symmetric());
        budget.spend(12 + self.stacks)?;
        self.key.clear();
        self.key.push(view.global.raw());
        self.key.extend(contents.iter().map(|set| set.raw()));
        if is_symmetric {
            self.key[1..].sort_unstable();
        }
        self.key.extend(self.rounds.iter().flat_map(|_| position.key()));
        let known = self.seen.len();
        if self.seen.intern(&self.key)?.index() < known {
            return Ok(());
        }
        // Either the globals are compared, among equal contents, or the contents, among equal globals.
        let rank = self.controls.machine.rank(view.global);
        self.key[0] = rank.class;
        let class =
            self.classes.intern(&self.key[..if M::ORDERED { 1 + self.stacks } else { 1 }])?;
        self.covers.resize_with(self.classes.len(), Antichain::default);
        let signature = if M::ORDERED {
            rank.signature
        } else {
            let lanes =
                StackId::range(self.stacks).map(|it| if is_symmetric { lane::<M>(it) } else { it });
            let parts =
                contents.iter().zip(lanes).map(|(&set, lane)| self.store.signature(set, lane));
            !parts.fold(Signature::default(), |all, part| all | part)
        };
        let id = ViewId::new(self.views.len())?;
        self.views.push(view);
        self.contents.extend(contents);
        self.rounds.iter_mut().for_each(|(_, at)| at.push(position));
        let mut covers = std::mem::take(&mut self.covers[class.index()]);
        self.credit += CREDIT.0;
        let (mut compared, mut outcome) = (0, Ok(false));
        let is_last = |&other: &ViewId| {
            (compared, outcome) = (compared + 1, self.covers(other, id));
            outcome != Ok(false) || compared == MAX_COMPARISONS || self.credit == 0
        };
        covers.find_below(signature, is_last, budget)?;
        if outcome? {
            self.views.pop();
            self.contents.truncate(id.index() * self.stacks);
            self.rounds.iter_mut().for_each(|(_, at)| at.truncate(id.index()));
        } else {
            // A view of an earlier level has more of the bound left, so it must stay.
            let (level, mut compared) = (self.levels.last().copied().unwrap_or(0), 0);
            let has_credit = self.credit > 0;
            let is_covered = |other: &ViewId| {
                other.index() >= level && compared < MAX_COMPARISONS && self.credit > 0 && {
                    compared += 1;
                    // A budget that ran out is noticed again by the next step.
                    let is_covered = self.covers(id, *other) == Ok(true);
                    self.views[other.index()].is_alive &= !is_covered;
                    is_covered
                }
            };
            if has_credit {
                covers.remove_above(signature, is_covered, drop, budget)?;
            }
            covers.push(signature, id);
        }
        self.covers[class.index()] = covers;
        budget.check_states(self.views.len())
    }

    /// Whether `large` is shown to have every future of `small`, which is of its class.
    fn covers(&mut self, large: ViewId, small: ViewId) -> Result<bool, Stop> {
        let covers = self.compare(large, small)?;
        self.credit = if covers { self.credit + CREDIT.1 } else { self.credit.saturating_sub(1) };
        Ok(covers)
    }

    fn compare(&mut self, large: ViewId, small: ViewId) -> Result<bool, Stop> {
        if self.rounds.as_ref().is_some_and(|(_, at)| at[large.index()] > at[small.index()]) {
            return Ok(false);
        }
        if M::ORDERED {
            let [large, small] = [large, small].map(|view| self.views[view.index()].global);
            return Ok(self.controls.machine.covers(large, small));
        }
        let is_symmetric = self.is_symmetric() && self.stacks <= 64;
        let [large, small] =
            [large, small].map(|it| &self.contents[it.index() * self.stacks..][..self.stacks]);
        self.budget.spend(if is_symmetric { 4 * self.stacks } else { self.stacks })?;
        // Equal sets pair off first, and the others take the first superset that is free.
        let (mut taken, mut paired) = (0_u64, 0_u64);
        for (stack, set) in small.iter().enumerate().filter(|_| is_symmetric) {
            let is_twin = |&other: &usize| large[other] == *set && taken >> other & 1 == 0;
            if let Some(other) = (0..self.stacks).find(is_twin) {
                (taken, paired) = (taken | 1 << other, paired | 1 << stack);
            }
        }
        let bit = |stack: usize| if is_symmetric { 1 << stack } else { 0 };
        'stacks: for stack in (0..self.stacks).filter(|&stack| paired & bit(stack) == 0) {
            for other in if is_symmetric { 0..self.stacks } else { stack..stack + 1 } {
                if taken & bit(other) == 0
                    && self.store.is_subset(small[stack], large[other], self.budget)?
                {
                    taken |= bit(other);
                    continue 'stacks;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }
}
