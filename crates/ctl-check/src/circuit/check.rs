//! Checks the properties of a system: groups them by their cones of influence, and races on each.

use std::cmp::Reverse;

use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Stop};

use super::lift::lift;
use super::race::{Deliver, Extras, Finding, Findings, Race, Vacuity};
use super::{Role, System, Task, VariableId, Wire};
use crate::engine::{Constraints, Mark, Question};
use crate::logic::{Node, Table};
use crate::{Formula, Kind, Options, Outcome, Refusal, Report, Verdict};

#[derive(Clone)]
pub(crate) enum Claim {
    Ctl(Formula<Wire>),
    /// A condition on states or on transitions.
    Invariant(Wire),
    #[cfg(feature = "ltl")]
    Ltl(super::Temporal),
    /// The greatest delay if `true`, or the least.
    Delay(bool, [Formula<Wire>; 2]),
}

impl Claim {
    pub fn wires_mut(&mut self) -> Vec<&mut Wire> {
        match self {
            Self::Ctl(formula) => formula.atoms_mut().iter_mut().collect(),
            Self::Invariant(wire) => vec![wire],
            #[cfg(feature = "ltl")]
            Self::Ltl(formula) => formula.wires_mut().collect(),
            Self::Delay(_, ends) => ends.iter_mut().flat_map(Formula::atoms_mut).collect(),
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::Ctl(_) => Kind::Ctl,
            Self::Invariant(_) => Kind::Invariant,
            #[cfg(feature = "ltl")]
            Self::Ltl(_) => Kind::Ltl,
            Self::Delay(..) => Kind::Compute,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Property {
    pub claim: Claim,
    pub text: String,
    pub name: Option<String>,
    pub instance: String,
}

impl System {
    /// With `is_total`, a deadlock is refused. Otherwise it is invisible to temporal properties.
    pub fn check(
        mut self,
        properties: &[Property],
        is_total: bool,
        options: Options,
        found: &mut dyn FnMut(usize, &Outcome),
        budget: &Budget,
    ) -> Result<Report, Refusal> {
        let blank = |property: &Property| Outcome {
            kind: property.claim.kind(),
            text: property.text.clone(),
            name: property.name.clone(),
            instance: property.instance.clone(),
            verdict: Verdict::Undefined,
            evidence: None,
            satisfying: None,
        };
        let mut report =
            Report { properties: properties.iter().map(blank).collect(), ..Report::default() };
        let has = |kind| report.properties.iter().any(|outcome| outcome.kind == kind);
        let mut needs_fair_path = has(Kind::Ctl) || has(Kind::Ltl) || has(Kind::Compute);
        for (cone, members) in self.groups(properties, options, budget)? {
            let task = self.task(&cone, members.iter().map(|&at| &properties[at].claim))?;
            // Every cone holds all that can block a path, so one look at fairness is enough.
            let extras = Extras {
                needs_fair_path: std::mem::take(&mut needs_fair_path),
                deadlock: report.deadlock.is_none(),
                is_total,
            };
            let mut deliver = |system: &mut Self, question: usize, finding: Finding| {
                let outcome = &mut report.properties[members[question]];
                outcome.evidence =
                    finding.run.map(|run| lift(system, &task, &run, budget)).transpose()?;
                (outcome.verdict, outcome.satisfying) = (finding.verdict, finding.satisfying);
                found(members[question], outcome);
                Ok(())
            };
            let findings = self.race(&task, extras, options, &mut deliver, budget)?;
            if let Some(run) = &findings.deadlock {
                report.deadlock = Some(lift(&mut self, &task, run, budget)?);
            }
            match findings.vacuity {
                Some(Vacuity::NoInitialState) => return Err(Refusal::NoInitialState),
                Some(Vacuity::NoFairPath) => {
                    return Err(Refusal::NoFairPath(report.deadlock.map(Box::new)));
                }
                None => {}
            }
            if let Some(path) = report.deadlock.take_if(|_| is_total) {
                return Err(Refusal::Deadlock(path.into()));
            }
            report.reachable = findings.reachable;
        }
        #[cfg(feature = "ltl")]
        for (at, (property, outcome)) in properties.iter().zip(&mut report.properties).enumerate() {
            if let Claim::Ltl(formula) = &property.claim {
                (outcome.verdict, outcome.evidence) = self.check_ltl(formula, options, budget)?;
                found(at, outcome);
            }
        }
        Ok(report)
    }

    /// An LTL formula holds if no fair path is left once the system must violate it.
    #[cfg(feature = "ltl")]
    fn check_ltl(
        &mut self,
        formula: &super::Temporal,
        options: Options,
        budget: &Budget,
    ) -> Result<(Verdict, Option<crate::Evidence>), Stop> {
        let mut product = self.clone();
        formula.violate(&mut product, budget)?;
        let mut no_path = Formula::empty();
        let never = no_path.push(Node::Constant(false))?;
        no_path.push(Node::Finally(crate::Quantifier::All, never))?;
        let task = product.task(&product.cone([]), [&Claim::Ctl(no_path)].into_iter())?;
        let extras = Extras { needs_fair_path: false, deadlock: false, is_total: false };
        let mut answer = None;
        let mut deliver = |product: &mut Self, _, finding: Finding| {
            let evidence = finding.run.map(|run| lift(product, &task, &run, budget)).transpose()?;
            answer = Some((finding.verdict, evidence));
            Ok(())
        };
        product.race(&task, extras, Options { count: false, ..options }, &mut deliver, budget)?;
        let bits = self.bit_count();
        self.proven_order = product.proven_order;
        self.proven_order.retain(|&bit| bit < bits);
        Ok(answer.expect("without extras, a race answers its questions"))
    }

    fn race<'a>(
        &'a mut self,
        task: &'a Task,
        extras: Extras,
        options: Options,
        deliver: &'a mut Deliver<'a>,
        budget: &Budget,
    ) -> Result<Findings, Stop> {
        budget.log(format_args!(
            "{} questions on {} of {} variables",
            task.questions.len(),
            task.variables.len(),
            self.variables.len()
        ));
        Race { system: self, task, extras, options, findings: Findings::default(), deliver }
            .run(budget)
    }

    /// Cones with their properties, LTL apart. There is at least one. A property joins a larger
    /// cone that it fills by half, since the search of that cone is paid for.
    fn groups(
        &self,
        properties: &[Property],
        options: Options,
        budget: &Budget,
    ) -> Result<Vec<(FixedBitSet, Vec<usize>)>, Stop> {
        let members = (0..properties.len()).filter(|&at| properties[at].claim.kind() != Kind::Ltl);
        if options.count {
            let all = self.ids().filter(|&id| self[id].role != Role::Derived);
            return Ok(vec![(all.map(Id::index).collect(), members.collect())]);
        }
        let with_cone = |at: usize| {
            let mut claim = properties[at].claim.clone();
            let cone = self.cone(claim.wires_mut().into_iter().map(|wire| *wire));
            budget.spend(16 * cone.count_ones(..)).map(|()| (cone, at))
        };
        let mut cones = members.map(with_cone).collect::<Result<Vec<_>, _>>()?;
        cones.sort_by_cached_key(|(cone, _)| Reverse(cone.count_ones(..)));
        let mut groups: Vec<(FixedBitSet, Vec<usize>)> = Vec::new();
        for (cone, at) in cones {
            budget.spend(groups.len() * (1 + cone.len() / 64))?;
            let size = cone.count_ones(..);
            let is_close = |own: &FixedBitSet| {
                let joint = own.union_count(&cone);
                joint <= 2 * size && 10 * joint <= 11 * own.count_ones(..)
            };
            match groups.iter_mut().find(|(own, _)| is_close(own)) {
                Some((own, members)) => {
                    own.union_with(&cone);
                    members.push(at);
                }
                None => groups.push((cone, vec![at])),
            }
        }
        if groups.is_empty() {
            groups.push((self.cone([]), Vec::new()));
        }
        Ok(groups)
    }

    fn task<'a>(
        &self,
        cone: &FixedBitSet,
        claims: impl Iterator<Item = &'a Claim>,
    ) -> Result<Task, Stop> {
        let (mut table, mut marks, mut fairness) =
            (Table::default(), Vec::new(), Constraints::default());
        let mut mark = |wire: Wire| {
            marks.push(wire);
            Mark::new(marks.len() - 1)
        };
        for &wire in self.justice.iter().filter(|&&wire| wire != Wire::TRUE) {
            fairness.justice.push(mark(wire)?);
        }
        for &[request, grant] in &self.compassion {
            fairness.compassion.push((table.atoms.intern(request)?, mark(grant)?));
        }
        let question = |claim: &Claim| {
            Ok(match claim {
                Claim::Ctl(formula) => Question::Ctl(table.add(formula)?),
                &Claim::Invariant(wire) if self.reads_step(wire) => Question::Unused(mark(!wire)?),
                &Claim::Invariant(wire) => Question::Invariant(table.atom(wire)?),
                Claim::Delay(false, [from, to]) => {
                    Question::Minimum(table.add(from)?, table.add(to)?)
                }
                Claim::Delay(true, [from, to]) => {
                    Question::Maximum(table.add(from)?, table.add(to)?)
                }
                #[cfg(feature = "ltl")]
                Claim::Ltl(_) => unreachable!("LTL is checked on a product"),
            })
        };
        let questions = claims.map(question).collect::<Result<_, Stop>>()?;
        Ok(Task {
            variables: cone.ones().map(VariableId::at).collect(),
            table,
            marks,
            fairness,
            questions,
        })
    }

    /// Whether `wire` reads an input or the next state.
    fn reads_step(&self, wire: Wire) -> bool {
        self.circuit
            .support([wire])
            .into_iter()
            .any(|leaf| leaf.next || self[self.owner(leaf)].role == Role::Input)
    }
}
