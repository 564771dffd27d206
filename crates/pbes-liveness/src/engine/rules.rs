//! The user's rewrite rules: run on values, and unfolded on open terms. The first that applies wins.

use std::sync::Arc;

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Id, Stop};

use super::code::{Code, Slot};
use super::{Engine, Mode, Scope, Substitution};
use crate::data::{Arguments, FunctionId, Kind, Level, Op, Role, Sort, Term, VariableId, deeper};

/// A rule, ready for both uses.
struct Prepared {
    /// The arguments of the left side, those of a curried function included.
    patterns: Arguments,
    scope: Scope,
    condition: (Term, Code),
    right: (Term, Code),
}

/// The rules of one function. Those that form a table are found by one of its arguments.
pub(super) struct Definition {
    rules: Vec<Prepared>,
    position: usize,
    /// The rules that have this value at `position`, and those that have none there.
    keyed: HashMap<Term, Vec<usize>>,
    others: Vec<usize>,
    all: Vec<usize>,
}

impl Definition {
    fn new(rules: Vec<Prepared>) -> Self {
        let key =
            |rule: &Prepared, at: usize| rule.patterns.get(at).copied().filter(|p| p.is_exact());
        let variety =
            |&at: &usize| HashSet::from_iter(rules.iter().filter_map(|r| key(r, at))).len();
        let position = (0..rules.first().map_or(0, |rule| rule.patterns.len())).max_by_key(variety);
        let (position, all) = (position.unwrap_or(0), Vec::from_iter(0..rules.len()));
        let (mut keyed, mut others) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (at, rule) in rules.iter().enumerate() {
            key(rule, position).map_or(&mut others, |key| keyed.entry(key).or_default()).push(at);
        }
        Self { rules, position, keyed, others, all }
    }

    /// The rules that may match `arguments`, in their order.
    fn candidates(&self, arguments: &[Term]) -> impl Iterator<Item = &Prepared> + use<'_> {
        let (mut keyed, mut others) = match arguments.get(self.position).filter(|a| a.is_exact()) {
            Some(key) => (self.keyed.get(key).map_or(&[][..], Vec::as_slice), &self.others[..]),
            None => (&[][..], &self.all[..]),
        };
        std::iter::from_fn(move || {
            let is_keyed = keyed.first().is_some_and(|own| others.first().is_none_or(|o| own < o));
            if is_keyed { &mut keyed } else { &mut others }
                .split_off_first()
                .map(|&at| &self.rules[at])
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    No,
    /// It depends on a variable, or on a stuck term.
    Maybe,
    Yes,
}

/// Fills a frame before a variable is matched. The store of terms never gets this far.
const UNBOUND: Term = Term(u32::MAX);

impl Engine<'_> {
    fn prepared(&mut self, function: FunctionId) -> Result<Arc<Definition>, Stop> {
        if let Some(rules) = &self.prepared[function.index()] {
            return Ok(rules.clone());
        }
        let mut rules = Vec::new();
        for rule in self.data.function(function).rules.clone() {
            let rule = self.data.rules[rule].clone();
            if self.data.unmatchable(&rule).is_some() {
                continue;
            }
            let written = self.data.spine(rule.left).map(|(_, arguments)| arguments);
            let written = written.unwrap_or_else(|| self.data.terms.parts(rule.left).1);
            let mut scope = Scope::default();
            self.data.terms.free(rule.left).iter().for_each(|&variable| _ = scope.bind(variable));
            rules.push(self.in_mode(Mode::Inert, |engine| {
                let patterns = written.iter().map(|&pattern| {
                    let (normal, terms) = (engine.normal(pattern)?, &engine.data.terms);
                    // A pattern must still bind all its variables.
                    Ok::<_, Stop>(if terms.free(normal) == terms.free(pattern) {
                        normal
                    } else {
                        pattern
                    })
                });
                let patterns = patterns.collect::<Result<_, _>>()?;
                let [condition, right] = [rule.condition, rule.right].map(|term| {
                    let term = engine.normal(term)?;
                    Ok::<_, Stop>((term, engine.compile(term, &mut scope)?))
                });
                Ok(Prepared { patterns, condition: condition?, right: right?, scope })
            })?);
        }
        Ok(self.prepared[function.index()].insert(Definition::new(rules).into()).clone())
    }

    fn matches_all(
        &self,
        patterns: &[Term],
        terms: &[Term],
        scope: &Scope,
        frame: &mut [Term],
    ) -> Match {
        let mut all = if patterns.len() == terms.len() { Match::Yes } else { Match::No };
        for (&pattern, &term) in patterns.iter().zip(terms) {
            if all == Match::No {
                break;
            }
            all = all.min(self.matches(pattern, term, scope, frame));
        }
        all
    }

    fn matches(&self, pattern: Term, term: Term, scope: &Scope, frame: &mut [Term]) -> Match {
        let terms = &self.data.terms;
        let same = |known: Term| match () {
            () if known == term => Match::Yes,
            () if known.is_exact() && term.is_exact() => Match::No,
            () => Match::Maybe,
        };
        match (terms.op(pattern), terms.op(term)) {
            (Op::Variable(variable), _) => {
                let slot: Slot = scope.slots[&variable];
                if frame[slot] != UNBOUND {
                    return same(frame[slot]);
                }
                frame[slot] = term;
                self.admits(variable, term)
            }
            _ if pattern.is_exact() && term.is_exact() => same(pattern),
            (Op::Number(_), _) => {
                let (own, other) = (self.range(pattern), self.range(term));
                if own.1 < other.0 || other.1 < own.0 { Match::No } else { Match::Maybe }
            }
            (own, other) if own == other && !own.is_binder() => {
                let (patterns, arguments) = (terms.arguments(pattern), terms.arguments(term));
                let inner = deeper(|| self.matches_all(patterns, arguments, scope, frame));
                if own.is_constructor() { inner } else { inner.max(Match::Maybe) }
            }
            (own, other) if own.is_constructor() && other.is_constructor() => Match::No,
            _ => same(pattern),
        }
    }

    /// A variable of sort `Pos` in a pattern for a `Nat` does not match 0, nor an `FSet` all sets.
    fn admits(&self, variable: VariableId, term: Term) -> Match {
        let level = match self.data.sorts[self.data.variable(variable).sort] {
            Sort::Number(level) => level,
            Sort::Collection { is_finite: true, kind, .. } => {
                let base = self.data.terms.arguments(term).first();
                return match (self.data.terms.op(term), self.data.declared_sort(term)) {
                    (Op::Table(_), _) if base == Some(&kind.absent()) => Match::Yes,
                    (Op::Table(_), _) => Match::No,
                    (_, Some(own)) if !self.data.sorts.is_widest(own) => Match::Yes,
                    _ if self.data.terms.is_closed(term) => Match::Yes,
                    _ => Match::Maybe,
                };
            }
            _ => return Match::Yes,
        };
        let own = match term.as_small() {
            Some(1..) => Level::Pos,
            _ => self.data.level(term),
        };
        match own <= level {
            true => Match::Yes,
            false if term.is_exact() => Match::No,
            // No sort is known for a stuck term such as `head([])`, but it has the one declared.
            false if own == Level::Real && self.data.terms.is_closed(term) => Match::Yes,
            false => Match::Maybe,
        }
    }

    /// What a projection or a recogniser gives on a constructor term.
    fn inspect(&self, function: FunctionId, arguments: &[Term]) -> Option<Term> {
        let (Op::Construct(head) | Op::Function(head)) = self.data.terms.op(*arguments.first()?)
        else {
            return None;
        };
        match &self.data.function(function).role {
            Role::Projection(places) => {
                let &(_, at) = places.iter().find(|(constructor, _)| *constructor == head)?;
                Some(self.data.terms.arguments(arguments[0])[at])
            }
            Role::Recogniser(own) if self.data.function(head).role == Role::Constructor => {
                Some(Term::truth(*own == head))
            }
            _ => None,
        }
    }

    /// The value of a function on all these values, unless it is stuck.
    pub(super) fn call(
        &mut self,
        function: FunctionId,
        arguments: &[Term],
    ) -> Result<Option<Term>, Stop> {
        let declared = self.data.function(function);
        let (sort, is_global) = (declared.sort, declared.role == Role::Global);
        let arity = self.data.sorts.domain(sort).len();
        if let Some(value) = self.inspect(function, arguments).filter(|_| arguments.len() == 1) {
            return Ok(Some(value));
        } else if is_global && arguments.is_empty() {
            return self.default(sort);
        }
        let mut frame = Arguments::new();
        for rule in self.prepared(function)?.candidates(arguments) {
            self.spend(4)?;
            frame.clear();
            frame.resize(rule.scope.frame, UNBOUND);
            let tested = match self.matches_all(&rule.patterns, arguments, &rule.scope, &mut frame)
            {
                Match::No => continue,
                Match::Maybe => arguments,
                Match::Yes => match self.execute(&rule.condition.1, &mut frame)? {
                    Term::TRUE => return self.execute(&rule.right.1, &mut frame).map(Some),
                    condition => &[condition],
                },
            };
            // This rule may yet apply, so to go on to the next would be a guess.
            if tested.iter().any(|&term| self.data.terms.is_undecided(term)) {
                return Ok(None);
            }
        }
        if arguments.len() != arity || arity == 0 {
            return Ok(None);
        }
        let whole = self.as_a_whole(function)?;
        whole.map(|whole| self.apply(Op::Apply, &[&[whole], arguments].concat())).transpose()
    }

    /// The value of a function that is defined without its arguments: `f = lambda …`.
    fn as_a_whole(&mut self, function: FunctionId) -> Result<Option<Term>, Stop> {
        let whole = self.apply(Op::Function(function), &[])?;
        Ok((self.data.terms.op(whole) != Op::Function(function)).then_some(whole))
    }

    /// The value of a function value on values, unless it is stuck.
    pub(super) fn call_value(
        &mut self,
        function: Term,
        arguments: &[Term],
    ) -> Result<Option<Term>, Stop> {
        match self.data.terms.op(function) {
            Op::Lambda => self.evaluate(function, arguments).map(Some),
            Op::Table(Kind::Function) if arguments[0].is_exact() => {
                self.entry(function, arguments[0]).map(Some)
            }
            op => match self.data.spine(function) {
                Some((_, earlier)) if earlier.is_empty() => self.apply(op, arguments).map(Some),
                Some((head, earlier)) => self.call(head, &[&earlier, arguments].concat()),
                None => Ok(None),
            },
        }
    }

    /// Whether every rule of `function` just picks an argument, as mCRL2's case functions do.
    pub(super) fn is_case_function(&self, function: FunctionId) -> bool {
        let rules = &self.data.function(function).rules;
        let picks =
            |&rule: &usize| self.data.terms.as_variable(self.data.rules[rule].right).is_some();
        rules.len() > 1 && rules.iter().all(picks)
    }

    /// Applies a rule to open arguments, if it is the one that applies to all their values.
    pub(super) fn unfold(
        &mut self,
        function: FunctionId,
        arguments: &[Term],
    ) -> Result<Option<Term>, Stop> {
        if let Some(part) = self.inspect(function, arguments).filter(|_| arguments.len() == 1) {
            return Ok(Some(part));
        } else if let Role::Recogniser(constructor) = self.data.function(function).role
            && self.data.sorts.is_free(self.data.function(constructor).sort)
        {
            let constant = self.node(Op::Construct(constructor), &[])?;
            return self.make(Op::Equal, &[arguments[0], constant]).map(Some);
        }
        // Recursion goes on only while the arguments shrink.
        let size = arguments.iter().map(|&argument| self.data.terms.size(argument)).sum();
        let grows =
            self.unfolding.iter().any(|&(outer, earlier)| outer == function && earlier <= size);
        if self.mode == Mode::Inert || grows {
            return Ok(None);
        }
        self.unfolding.push((function, size));
        let result = self.unfold_first(function, arguments);
        self.unfolding.pop();
        let is_handy =
            |&term: &Term| self.mode == Mode::Eager || self.data.terms.size(term) <= size + 16;
        Ok(result?.filter(is_handy))
    }

    fn unfold_first(
        &mut self,
        function: FunctionId,
        arguments: &[Term],
    ) -> Result<Option<Term>, Stop> {
        const HANDY: usize = 16;
        if self.mode == Mode::Eager
            && arguments.len() == self.data.sorts.domain(self.data.function(function).sort).len()
            && let Some(whole) = self.as_a_whole(function)?
        {
            return self.application(&[&[whole], arguments].concat());
        }
        // A rule such as `C(e, x, x) = x` that may apply does no harm if it agrees with the result.
        let mut agreeing: Vec<Arguments> = Vec::new();
        for rule in self.prepared(function)?.candidates(arguments) {
            self.spend(4)?;
            let (right, mut frame) =
                (rule.right.0, Arguments::from_elem(UNBOUND, rule.scope.frame));
            let found = self.matches_all(&rule.patterns, arguments, &rule.scope, &mut frame);
            if found == Match::Maybe && self.data.terms.as_variable(right).is_some() {
                let places =
                    rule.patterns.iter().zip(arguments).filter(|(pattern, _)| **pattern == right);
                agreeing.push(places.map(|(_, &argument)| argument).collect());
            } else if found == Match::Maybe {
                break;
            } else if found == Match::Yes {
                if self.mode == Mode::Static && self.data.terms.size(right) > HANDY {
                    break;
                }
                let instantiate = |engine: &mut Self, term| {
                    let free = engine.data.terms.free(term).iter();
                    let values =
                        Substitution::new(free.map(|free| (*free, frame[rule.scope.slots[free]])));
                    engine.simplify(term, values)
                };
                match instantiate(self, rule.condition.0)? {
                    Term::FALSE => {}
                    Term::TRUE => {
                        let result = instantiate(self, right)?;
                        return Ok(agreeing
                            .iter()
                            .all(|all| all.contains(&result))
                            .then_some(result));
                    }
                    _ => break,
                }
            }
        }
        Ok(None)
    }
}
