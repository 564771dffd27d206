//! The winner's strategy as a proof graph, and its checker.
//!
//! Source: Cranen, Luttik and Willemse, "Proof graphs for parameterised Boolean equation systems",
//! CONCUR 2013. The checker substitutes in the right-hand sides as terms, and so shares neither
//! their compiled form, nor the packing, nor the solvers with what it checks.

use std::fmt;

use omega_core::draw::{Drawing, NodeId, Shape};
use omega_core::hash::{HashMap, IndexSet};
use omega_core::syntax::offset;
use omega_core::{Budget, Id, ReadError, Rows, Source, StateId, Stop};
use omega_parity::{Flaw, GameBuilder, Player, Solution};

use super::Solved;
use crate::Pbes;
use crate::analysis::Work;
use crate::data::{Op, Term};
use crate::engine::{Engine, Mode, Substitution, TOO_MANY_CASES};
use crate::pbes::callee;
use crate::text::Printer;

/// The largest instance that is written out.
const MAX_INSTANCE: usize = 1 << 22;

/// Instances that all have the verdict as their value, each with those that it relies on.
///
/// As text, the verdict comes first. Each instance has a line, and those that it relies on follow,
/// indented. A line that starts with `%` is a comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    verdict: bool,
    instances: IndexSet<String>,
    reasons: Rows<StateId>,
}

/// Why evidence proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refutation {
    /// It lacks the instance of `init`.
    #[error("the evidence does not cover {0}")]
    Missing(String),
    /// The right-hand side of this instance does not follow from the instances that it relies on.
    #[error("{0} does not follow from the instances below it")]
    Unjustified(String),
    /// This instance relies on itself, by a cycle whose outermost fixed point has the wrong sign.
    #[error("{0} relies on itself, which its fixed point does not allow")]
    Circular(String),
    /// The budget ran out, so nothing is known.
    #[error(transparent)]
    Stop(#[from] Stop),
}

impl Evidence {
    pub(super) fn new(solved: &Solved, budget: &Budget) -> Result<Self, Stop> {
        let (instantiation, game) = (&solved.instantiation, &solved.instantiation.game);
        let (mut label, mut reached) =
            (instantiation.labels(), IndexSet::from_iter([game.start()]));
        let mut evidence = Self {
            verdict: solved.verdict(),
            instances: IndexSet::default(),
            reasons: Rows::default(),
        };
        let is_instance =
            |vertex: StateId| instantiation.layout.equation(&instantiation.keys[vertex]).is_some();
        let (mut rows, mut names) = (Rows::default(), Vec::new());
        while let Some(&vertex) = reached.get_index(rows.len()) {
            let (mut pending, mut reasons) = (vec![vertex], Vec::new());
            while let Some(from) =
                pending.pop().filter(|_| instantiation.constants.binary_search(&vertex).is_err())
            {
                for &next in solved.solution.plays(game, from) {
                    if is_instance(next) {
                        reasons.push(reached.insert_full(next).0)
                    } else {
                        pending.push(next)
                    }
                }
            }
            // A value that shares its parts can be far longer as text.
            let (_, values) =
                instantiation.layout.unpack(&instantiation.keys[vertex]).expect("an instance");
            let size = values
                .iter()
                .map(|&value| instantiation.system.data.terms.size(value))
                .sum::<usize>();
            if size > MAX_INSTANCE {
                return Err(Stop::Capacity {
                    of: "symbols in one instance",
                    limit: MAX_INSTANCE as u64,
                });
            }
            budget.spend(256 + 16 * size + reasons.len())?;
            rows.push_row(reasons);
            names.push(
                evidence.instances.insert_full(label(vertex).expect("an instance has a label")).0,
            );
        }
        // Two function values can look alike, and are then the same function.
        let pairs =
            rows.iter().zip(&names).flat_map(|(row, &from)| row.iter().map(move |&to| (from, to)));
        let mut pairs = Vec::from_iter(pairs.map(|(from, to)| (from, StateId::at(names[to]))));
        pairs.sort_unstable();
        pairs.dedup();
        evidence.reasons = Rows::grouped(evidence.instances.len(), pairs.iter().copied());
        Ok(evidence)
    }

    /// Reads what [`Display`](fmt::Display) writes.
    pub fn read(source: &Source, budget: &Budget) -> Result<Self, ReadError> {
        let span = |line: &str| {
            let start = offset(line, source.text());
            start..start + line.len()
        };
        let mut lines = source
            .text()
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('%'));
        let first = lines.next().unwrap_or(&source.text()[..0]);
        let verdict = first
            .trim()
            .parse()
            .map_err(|_| source.error(span(first), "expected `true` or `false`"))?;
        let (mut instances, mut pairs) = (IndexSet::default(), Vec::new());
        for line in lines {
            budget.spend(line.len())?;
            if line.starts_with(char::is_whitespace) && !instances.is_empty() {
                pairs.push((instances.len() - 1, line.trim()));
            } else if !instances.insert(line.trim().to_owned()) {
                return Err(source.error(span(line), "this instance is listed twice"));
            }
        }
        let pairs = pairs.into_iter().map(|(from, reason)| match instances.get_index_of(reason) {
            Some(to) => Ok((from, StateId::new(to)?)),
            None => Err(source.error(span(reason), "this instance has no line of its own")),
        });
        let pairs = pairs.collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            verdict,
            reasons: Rows::grouped(instances.len(), pairs.iter().copied()),
            instances,
        })
    }

    /// The verdict that it claims.
    pub fn verdict(&self) -> bool {
        self.verdict
    }

    /// Each instance, with those that it relies on.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (&str, impl Iterator<Item = &str>)> {
        self.instances.iter().zip(self.reasons.iter()).map(|(instance, reasons)| {
            (&**instance, reasons.iter().map(|reason| &*self.instances[reason.index()]))
        })
    }

    /// The graph of the instances.
    pub fn draw(&self) -> Result<Drawing, Stop> {
        let mut drawing = Drawing { title: self.verdict.to_string(), ..Drawing::default() };
        for (instance, reasons) in self.instances.iter().zip(self.reasons.iter()) {
            let node = drawing.node(instance, Shape::Round)?;
            reasons
                .iter()
                .for_each(|reason| _ = drawing.arrow(node, NodeId::at(reason.index()), ""));
        }
        drawing.initial.extend(NodeId::range(self.instances.len().min(1)));
        Ok(drawing)
    }

    /// Checks that this proves its verdict for `pbes`, which is taken as it is, with no reduction.
    pub fn check(&self, pbes: &Pbes, budget: &Budget) -> Result<(), Refutation> {
        let mut work = Work::new(pbes, budget)?;
        let (init, Work { mut engine, equations, .. }) = (work.start()?, work);
        let winner = if self.verdict { Player::Even } else { Player::Odd };
        let (mut game, mut reached) = (GameBuilder::default(), IndexSet::from_iter([init]));
        let (mut named, mut checked) = (HashMap::default(), Vec::new());
        let text = Printer::new(&engine.data, &equations).show(init);
        named.insert(
            init,
            Some(self.instances.get_index_of(&text).ok_or(Refutation::Missing(text))?),
        );
        while let Some(&instance) = reached.get_index(checked.len()) {
            let (line, index) = (
                named[&instance].expect("only listed instances are reached"),
                callee(&engine.data, instance).index(),
            );
            let equation = &equations[index];
            let arguments = engine.data.terms.arguments(instance).iter().copied();
            let values = Substitution::new(equation.parameters.iter().copied().zip(arguments));
            let body =
                engine.in_mode(Mode::Eager, |engine| engine.simplify(equation.body, values))?;
            let mut listed = self.reasons[line].to_vec();
            listed.sort_unstable();
            let mut reasons = IndexSet::default();
            for call in engine
                .data
                .terms
                .calls(body)
                .into_iter()
                .filter(|&call| engine.data.terms.is_closed(call))
            {
                let line = *named.entry(call).or_insert_with(|| {
                    self.instances.get_index_of(&Printer::new(&engine.data, &equations).show(call))
                });
                reasons.extend(
                    line.filter(|&line| listed.binary_search(&StateId::at(line)).is_ok())
                        .map(|_| call),
                );
            }
            if !follows(&mut engine, body, &reasons, self.verdict)? {
                return Err(Refutation::Unjustified(self.instances[line].clone()));
            }
            let priority = 2 * (equations.len() - index) as u32
                + u32::from(equation.fixpoint == crate::Fixpoint::Mu);
            let successors =
                reasons.into_iter().map(|call| StateId::at(reached.insert_full(call).0));
            game.vertex(priority, winner.opponent(), successors)?;
            checked.push(line);
        }
        let game = game.finish(StateId::at(0)).expect("every reason was checked");
        match Solution::new(game.vertices().map(|_| (winner, None))).check(&game, budget) {
            Ok(()) => Ok(()),
            Err(Flaw::Stop(stop)) => Err(stop.into()),
            Err(Flaw::Cycle(vertex)) => {
                Err(Refutation::Circular(self.instances[checked[vertex as usize]].clone()))
            }
            Err(_) => unreachable!("the loser owns every vertex of one region"),
        }
    }
}

/// Whether `body` has the value `verdict` if just the instances `reasons` have.
fn follows(
    engine: &mut Engine,
    body: Term,
    reasons: &IndexSet<Term>,
    verdict: bool,
) -> Result<bool, Stop> {
    // An instance under a quantifier that was not eliminated may be one of the reasons, or not.
    let mut value_if = |open_ones_count: bool| {
        let assume = &mut |engine: &mut Engine, call| {
            let is_open = !engine.data.terms.is_closed(call);
            Ok(Term::truth((reasons.contains(&call) || is_open && open_ones_count) == verdict))
        };
        engine.in_mode(Mode::Eager, |engine| engine.replace_calls(body, assume))
    };
    if value_if(false)? == Term::truth(verdict) {
        return Ok(true);
    }
    let is_refuted = value_if(true)? == Term::truth(!verdict);
    let terms = &engine.data.terms;
    let is_quantifier = |term| matches!(terms.op(term), Op::Forall | Op::Exists);
    if !is_refuted && terms.subterms([body]).any(is_quantifier) {
        Err(TOO_MANY_CASES)
    } else {
        Ok(false)
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.verdict)?;
        self.steps().try_for_each(|(instance, mut reasons)| {
            writeln!(f, "{instance}")?;
            reasons.try_for_each(|reason| writeln!(f, "  {reason}"))
        })
    }
}
