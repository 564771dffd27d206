//! The constructors of terms, which rewrite. Comments give each rule in the sense [`Sense::Any`].
//!
//! Sources: Somenzi and Bloem, 2000; Etessami and Holzmann, 2000; Babiak, Křetínský, Řehák and
//! Strejček, "LTL to Büchi automata translation: fast and more deterministic", TACAS 2012. In the
//! rules, `q` is suspendable.

use omega_automaton::Label;
use omega_core::Stop;

use super::{MAX_DEPTH, Sense, Spelling, Term, TermId, Terms, Until};

/// The most pairs of operands that are tried for one merge. In a long disjunction, they are neighbours.
const MAX_PAIRS: usize = 1 << 12;

impl Terms<'_> {
    pub(super) fn next(&mut self, operand: TermId) -> Result<TermId, Stop> {
        if self.is_suspendable(operand) { Ok(operand) } else { self.intern(Term::Next(operand)) }
    }

    pub(super) fn finally(&mut self, sense: Sense, right: TermId) -> Result<TermId, Stop> {
        self.until(Until { sense, waits: false, left: Self::top(sense), right })
    }

    pub(super) fn join(&mut self, sense: Sense, given: &[TermId]) -> Result<TermId, Stop> {
        let mut operands = self.flattened(sense, given)?;
        // A merged term may split again, so the merges are counted.
        for _ in 0..operands.len() + MAX_DEPTH {
            let Some((pair, merged)) = self.mergeable(sense, &operands)? else { break };
            operands.retain(|id| !pair.contains(id));
            operands.push(merged);
            operands = self.flattened(sense, &operands)?;
        }
        if let [only] = operands[..] { Ok(only) } else { self.intern(Term::Join(sense, operands)) }
    }

    /// The disjuncts of all of `given`, in ascending order and with the guards as one.
    fn flattened(&mut self, sense: Sense, given: &[TermId]) -> Result<Vec<TermId>, Stop> {
        let (mut operands, mut guard) = (Vec::new(), Self::top(!sense));
        for &id in given {
            match self.get(id) {
                Term::Join(own, inner) if *own == sense => operands.extend(inner),
                _ => operands.push(id),
            }
        }
        let guards = operands.extract_if(.., |id| matches!(self.get(*id), Term::Guard(_)));
        for id in guards.collect::<Vec<_>>() {
            let (&Term::Guard(one), &Term::Guard(other)) = (self.get(guard), self.get(id)) else {
                continue;
            };
            let before = self.labels.index_bound();
            let label = if sense == Sense::Any {
                self.labels.or(one, other)
            } else {
                self.labels.and(one, other)
            }?;
            self.budget.spend(8 * (self.labels.index_bound() - before))?;
            guard = self.guard(label, Spelling::Join(sense, one, other))?;
        }
        if guard == Self::top(sense) || operands.is_empty() {
            return Ok(vec![guard]);
        }
        operands.extend((guard != Self::top(!sense)).then_some(guard));
        operands.sort();
        operands.dedup();
        self.budget.spend(8 * operands.len())?;
        Ok(operands)
    }

    /// The first two of `operands` that merge, and what they give.
    fn mergeable(
        &mut self,
        sense: Sense,
        operands: &[TermId],
    ) -> Result<Option<([TermId; 2], TermId)>, Stop> {
        let reach = MAX_PAIRS / operands.len();
        for (at, &b) in operands.iter().enumerate() {
            for &a in &operands[at.saturating_sub(reach)..at] {
                if let Some(merged) = self.nested(|this| this.merge(sense, a, b))? {
                    return Ok(Some(([a, b], merged)));
                }
            }
        }
        Ok(None)
    }

    /// One term for `a | b`.
    fn merge(&mut self, sense: Sense, a: TermId, b: TermId) -> Result<Option<TermId>, Stop> {
        for (weaker, stronger) in [(a, b), (b, a)] {
            if self.implies(sense, stronger, weaker)? {
                return Ok(Some(weaker));
            }
        }
        // (c U d) | Gc = c W d
        for (until, always) in [(a, b), (b, a)] {
            if let Some(until) = self.as_until(sense, until)
                && self.as_finally(!sense, always) == Some(until.left)
            {
                return self.until(Until { waits: true, ..until }).map(Some);
            }
        }
        match (self.get(a), self.get(b)) {
            // Xa | Xb = X(a | b)
            (&Term::Next(a), &Term::Next(b)) => {
                let either = self.join(sense, &[a, b])?;
                self.next(either).map(Some)
            }
            (&Term::Until(a), &Term::Until(b)) if a.sense == b.sense => {
                let merged = if a.sense == sense && a.left == b.left {
                    // (c U a) | (c U b) = c U (a | b)
                    Until {
                        waits: a.waits || b.waits,
                        right: self.join(sense, &[a.right, b.right])?,
                        ..a
                    }
                } else if a.sense != sense && a.right == b.right {
                    // (a R c) | (b R c) = (a | b) R c
                    Until {
                        waits: a.waits && b.waits,
                        left: self.join(sense, &[a.left, b.left])?,
                        ..a
                    }
                } else if (a.left, b.left) == (Self::top(!sense), Self::top(!sense))
                    && self.is_eventual(sense, a.right)
                    && self.is_eventual(sense, b.right)
                {
                    // GFa | GFb = G(Fa | Fb)
                    Until { right: self.join(sense, &[a.right, b.right])?, ..a }
                } else {
                    return Ok(None);
                };
                self.until(merged).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn until(&mut self, until: Until) -> Result<TermId, Stop> {
        let Until { sense, waits, left, right } = until;
        // These come at any depth, so that no term has a constant where the rules expect none.
        if waits && left == Self::top(sense) {
            return Ok(left);
        }
        if !waits && self.is_eventual(sense, right) || self.implies(sense, left, right)? {
            return Ok(right);
        }
        match self.nested(|this| this.rewrite_until(until))? {
            Some(rewritten) => Ok(rewritten),
            None => self.intern(Term::Until(until)),
        }
    }

    fn rewrite_until(&mut self, until: Until) -> Result<Option<TermId>, Stop> {
        let (Until { sense, waits, left, right }, top) = (until, Self::top(until.sense));
        // a W 0 = Ga
        if right == Self::top(!sense) {
            return self.finally(!sense, left).map(Some);
        }
        // Ga W b = Ga | b
        if waits && self.is_eventual(!sense, left) {
            return self.join(sense, &[left, right]).map(Some);
        }
        // !a U a = Fa
        if let (&Term::Guard(a), &Term::Guard(b)) = (self.get(left), self.get(right))
            && left != top
            && match sense {
                Sense::Any => self.labels.or(a, b)? == Label::TRUE,
                Sense::All => !self.labels.intersects(a, b)?,
            }
        {
            return self.until(Until { left: top, ..until }).map(Some);
        }
        if let Some(inner) = self.as_until(sense, right) {
            // a U (b U c) is b U c if a implies b, and a U c if b implies a.
            if (inner.waits || !waits) && self.implies(sense, left, inner.left)? {
                return Ok(Some(right));
            }
            if (waits || !inner.waits) && self.implies(sense, inner.left, left)? {
                return self.until(Until { right: inner.right, ..until }).map(Some);
            }
        }
        // (a U b) U b = a U b
        if let Some(inner) = self.as_until(sense, left).filter(|inner| inner.right == right) {
            return self.until(Until { waits: waits && inner.waits, ..inner }).map(Some);
        }
        // Xa U Xb = X(a U b)
        if let (Some(left), Some(right)) =
            (self.as_next(left).or((left == top).then_some(top)), self.as_next(right))
        {
            let sooner = self.until(Until { left, right, ..until })?;
            return self.next(sooner).map(Some);
        }
        // a U (b | q) = (a U b) | q, and the same with &, though not for W.
        for join in [sense].into_iter().chain((!waits).then_some(!sense)) {
            let (mut constant, rest): (Vec<_>, Vec<_>) =
                self.disjuncts(join, right).into_iter().partition(|&id| self.is_suspendable(id));
            if !constant.is_empty() && !rest.is_empty() {
                let right = self.join(join, &rest)?;
                constant.push(self.until(Until { right, ..until })?);
                return self.join(join, &constant).map(Some);
            }
        }
        if left == top { self.rewrite_finally(sense, right) } else { Ok(None) }
    }

    fn rewrite_finally(&mut self, sense: Sense, operand: TermId) -> Result<Option<TermId>, Stop> {
        // F(a | (b U c)) = F(a | c), and F(a | (b M c)) = F(a | (b & c)).
        let (before, mut after) = (self.disjuncts(sense, operand), Vec::new());
        for &id in &before {
            after.push(match *self.get(id) {
                Term::Until(until) if until.sense == sense && !until.waits => until.right,
                Term::Until(until) if until.sense != sense && until.waits => {
                    self.join(!sense, &[until.left, until.right])?
                }
                // F(a | (b W c)) = F(a | Gb | c)
                Term::Until(until) if until.sense == sense => {
                    let always = self.finally(!sense, until.left)?;
                    let always = self.finally(sense, always)?;
                    self.join(sense, &[always, until.right])?
                }
                // F(a | Gb) = F(a | FGb), for the rules on FG below.
                _ if before.len() > 1 && self.is_eventual(!sense, id) => {
                    let alone = self.finally(sense, id)?;
                    self.as_finally(sense, alone).unwrap_or(alone)
                }
                _ => id,
            });
        }
        if after != before {
            let simpler = self.join(sense, &after)?;
            return self.finally(sense, simpler).map(Some);
        }
        let Some(always) = self.as_finally(!sense, operand) else { return Ok(None) };
        let persistence = |this: &mut Self, id| {
            let always = this.finally(!sense, id)?;
            this.finally(sense, always)
        };
        // FG(a U b) = FG(a | b) & GFb
        if let Some(until) = self
            .as_until(sense, always)
            .filter(|until| !until.waits && until.left != Self::top(sense))
        {
            let (either, often) =
                (self.join(sense, &[until.left, until.right])?, self.finally(sense, until.right)?);
            let parts = [persistence(self, either)?, self.finally(!sense, often)?];
            return self.join(!sense, &parts).map(Some);
        }
        // FG(a & Xb) = FG(a & b)
        let before = self.disjuncts(!sense, always);
        let inmost = |&id| std::iter::successors(Some(id), |&id| self.as_next(id)).last();
        let after: Vec<_> = before.iter().filter_map(inmost).collect();
        if after != before {
            let simpler = self.join(!sense, &after)?;
            return persistence(self, simpler).map(Some);
        }
        // FG(a | b) = FGa | FGb, and the same with &, if b settles on one value, as Fc and Gc do.
        for join in [sense, !sense] {
            let mut rest = self.disjuncts(join, always);
            let settles = |&id: &_| self.is_eventual(sense, id) || self.is_eventual(!sense, id);
            if let Some(at) = rest.iter().position(settles).filter(|_| rest.len() > 1) {
                let (settled, rest) = (rest.remove(at), self.join(join, &rest)?);
                let parts = [persistence(self, settled)?, persistence(self, rest)?];
                return self.join(join, &parts).map(Some);
            }
        }
        Ok(None)
    }
}
