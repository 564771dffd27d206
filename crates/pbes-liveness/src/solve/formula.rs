//! Right-hand sides as code that turns one instance into its successors.

use omega_core::hash::{HashMap, IndexMap};
use omega_core::{Id, Stop};

use super::layout::{EQUATION, Layout};
use crate::Equation;
use crate::data::{Op, Term, Terms, deeper};
use crate::engine::code::{Code, Deep, Host, Loop, Slot};
use crate::engine::{Engine, Scope};
use crate::pbes::callee;

enum Formula {
    Data(Code),
    /// The columns that differ from those of the instance at hand.
    Instance(Box<[(Slot, Code)]>),
    Junction(Op, Box<Operands>),
    Quantifier(Box<Loop<Formula>>),
    Deep(Deep<Formula>),
}

/// The operands of a junction, indexed so that an instance visits only those that can matter.
#[derive(Default)]
struct Operands {
    always: Vec<Formula>,
    /// Operands that are neutral unless a slot has a certain value, by slot and value.
    switches: Vec<(Slot, Vec<(Term, Operands)>)>,
}

/// An operand, with the values that it needs in slots in order to matter.
type Gated = (Vec<(Slot, Term)>, Term);

pub(super) struct Program {
    pub layout: Layout,
    bodies: Vec<Formula>,
    frame: usize,
}

/// A step in the postfix form of an instantiated right-hand side.
#[derive(Clone, Copy)]
pub(super) enum Item {
    /// A key, by its place in [`Expansion::keys`].
    Instance(u32, u32),
    /// A vertex that exists already.
    Vertex(omega_core::StateId),
    /// Joins so many operands.
    Junction(Op, u32),
}

/// What a formula comes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// A truth value, or a term that is stuck.
    Value(Term),
    /// One more operand in [`Expansion::items`].
    Operand,
}

/// Instantiated right-hand sides, and the scratch space to make more.
#[derive(Default)]
pub(super) struct Expansion {
    pub items: Vec<Item>,
    pub keys: Vec<u64>,
    /// A column that was too narrow.
    pub overflow: Option<Slot>,
    frame: Vec<Term>,
    words: Vec<u64>,
}

impl Program {
    pub fn new(engine: &mut Engine, equations: &[Equation]) -> Result<Self, Stop> {
        let layout = Layout::new(engine, equations)?;
        let (mut bodies, mut frame) = (Vec::new(), layout.column_count());
        for (index, equation) in equations.iter().enumerate() {
            let mut scope = Scope::after(layout.column_count());
            scope.slots.extend(
                equation.parameters.iter().copied().zip(layout.slots[index].iter().copied()),
            );
            bodies.push(Compiler { layout: &layout, equation: index }.formula(
                engine,
                equation.body,
                &mut scope,
            )?);
            frame = frame.max(scope.frame);
        }
        Ok(Self { layout, bodies, frame })
    }

    /// Appends the right-hand side of the instance `key` to `out`. After `None`, `out` has debris.
    #[inline]
    pub fn expand(
        &self,
        key: &[u64],
        equation: usize,
        out: &mut Expansion,
        host: &mut impl Host,
    ) -> Option<Outcome> {
        out.words.clear();
        out.words.extend_from_slice(key);
        out.words.resize(self.layout.word_count(), 0);
        out.frame.resize(self.frame, Term::ZERO);
        for &slot in &self.layout.slots[equation] {
            out.frame[slot] = self.layout.get(&out.words, slot);
        }
        Run { layout: &self.layout, out, host }.formula(&self.bodies[equation])
    }

    /// Appends a formula that has no variables.
    pub fn ground(
        &self,
        formula: Term,
        out: &mut Expansion,
        host: &mut impl Host,
    ) -> Option<Outcome> {
        Run { layout: &self.layout, out, host }.ground(formula)
    }
}

#[derive(Clone, Copy)]
struct Compiler<'a> {
    layout: &'a Layout,
    equation: usize,
}

impl Compiler<'_> {
    fn formula(
        self,
        engine: &mut Engine,
        formula: Term,
        scope: &mut Scope,
    ) -> Result<Formula, Stop> {
        if !engine.data.terms.has_call(formula) {
            return engine.compile(formula, scope).map(Formula::Data);
        }
        let (op, operands) = engine.data.terms.parts(formula);
        scope.descend(Formula::Deep, |scope| match op {
            Op::Call(_) => self.instance(engine, formula, scope),
            Op::And | Op::Or => {
                let terms = &engine.data.terms;
                let mut gated =
                    Vec::from_iter(operands.iter().map(|&o| (gates(terms, op, o, scope), o)));
                // Constant operands come first: `false && X` makes no instance.
                gated.sort_by_key(|&(_, operand)| terms.has_call(operand));
                Ok(Formula::Junction(op, Box::new(self.index(engine, gated, scope, 0)?)))
            }
            _ => {
                let body = |engine: &mut Engine, body, scope: &mut Scope| {
                    self.formula(engine, body, scope)
                };
                engine.compile_loop(formula, scope, body).map(Formula::Quantifier)
            }
        })
    }

    fn instance(self, engine: &mut Engine, call: Term, scope: &mut Scope) -> Result<Formula, Stop> {
        let (target, (_, arguments)) =
            (callee(&engine.data, call).index(), engine.data.terms.parts(call));
        let (slots, mut changes) = (&self.layout.slots[target], Vec::new());
        if target != self.equation {
            changes.push((EQUATION, Code::Constant(Term(target as u32 + 1))));
            let left = self.layout.slots[self.equation].iter().filter(|slot| !slots.contains(slot));
            changes.extend(left.map(|&slot| (slot, Code::Constant(Term::ZERO))));
        }
        for (&slot, argument) in slots.iter().zip(arguments) {
            match engine.compile(argument, scope)? {
                Code::Load(from) if from == slot => {}
                code => changes.push((slot, code)),
            }
        }
        Ok(Formula::Instance(changes.into()))
    }

    /// Switches on the slot that gates the most operands, again and again.
    fn index(
        self,
        engine: &mut Engine,
        mut operands: Vec<Gated>,
        scope: &mut Scope,
        depth: usize,
    ) -> Result<Operands, Stop> {
        let mut indexed = Operands::default();
        while depth < 4 && operands.len() > 2 {
            let mut counts = HashMap::<Slot, usize>::default();
            operands
                .iter()
                .flat_map(|(gates, _)| gates)
                .for_each(|&(slot, _)| *counts.entry(slot).or_default() += 1);
            engine.budget.spend(8 * operands.len())?;
            let Some((2.., slot)) = counts.into_iter().map(|(slot, count)| (count, slot)).max()
            else {
                break;
            };
            let mut cases = IndexMap::<Term, Vec<Gated>>::default();
            operands.retain_mut(|(gates, operand)| {
                let Some(at) = gates.iter().position(|gate| gate.0 == slot) else { return true };
                let (_, value) = gates.swap_remove(at);
                cases.entry(value).or_default().push((std::mem::take(gates), *operand));
                false
            });
            cases.sort_keys();
            let cases = cases
                .into_iter()
                .map(|(value, case)| Ok((value, self.index(engine, case, scope, depth + 1)?)));
            indexed.switches.push((slot, cases.collect::<Result<_, Stop>>()?));
        }
        for (_, operand) in operands {
            indexed.always.push(self.formula(engine, operand, scope)?);
        }
        Ok(indexed)
    }
}

/// The values that slots must have for `operand` of this junction not to be neutral.
fn gates(terms: &Terms, junction: Op, operand: Term, scope: &Scope) -> Vec<(Slot, Term)> {
    let gate = |&literal: &Term| {
        let (atom, is_negated) =
            (terms.operands(Op::Not, literal)[0], terms.op(literal) == Op::Not);
        let must_hold = is_negated == (junction == Op::And);
        let (variable, value) = match (terms.op(atom), terms.arguments(atom)) {
            (Op::Equal, &[left, value]) if must_hold && value.is_exact() => (left, value),
            _ => (atom, Term::truth(must_hold)),
        };
        Some((scope.slots[&terms.as_variable(variable)?], value))
    };
    // Data keeps its order, since one operand may guard another against not ending.
    let is_gated = terms.op(operand) == junction.dual() && terms.has_call(operand);
    terms.arguments(operand).iter().filter(|_| is_gated).filter_map(gate).collect()
}

struct Run<'a, H> {
    layout: &'a Layout,
    out: &'a mut Expansion,
    host: &'a mut H,
}

/// A junction whose operands are coming in.
struct Open {
    op: Op,
    /// The neutral truth value, the other once that decides, or an operand that is stuck.
    value: Term,
    count: u32,
    items: usize,
    keys: usize,
}

impl<H: Host> Run<'_, H> {
    #[inline]
    fn open(&self, op: Op) -> Open {
        Open {
            op,
            value: Term::truth(op == Op::And),
            count: 0,
            items: self.out.items.len(),
            keys: self.out.keys.len(),
        }
    }

    /// Takes in an operand, and says whether it decides.
    #[inline]
    fn add(&mut self, open: &mut Open, operand: Outcome) -> bool {
        match (operand, self.out.items.last()) {
            (Outcome::Value(value), _) if value == Term::truth(open.op == Op::And) => {}
            (Outcome::Value(value), _) => {
                open.value = value;
                return value.is_exact();
            }
            (_, Some(&Item::Junction(op, count))) if op == open.op => {
                self.out.items.pop();
                open.count += count;
            }
            _ => open.count += 1,
        }
        false
    }

    #[inline]
    fn close(&mut self, open: &Open) -> Outcome {
        if open.value != Term::truth(open.op == Op::And) || open.count == 0 {
            self.out.items.truncate(open.items);
            self.out.keys.truncate(open.keys);
            return Outcome::Value(open.value);
        } else if open.count > 1 {
            self.out.items.push(Item::Junction(open.op, open.count));
        }
        Outcome::Operand
    }

    #[inline(always)]
    fn formula(&mut self, formula: &Formula) -> Option<Outcome> {
        match formula {
            Formula::Data(code) => code.value(&mut self.out.frame, self.host).map(Outcome::Value),
            _ => self.compound(formula),
        }
    }

    fn compound(&mut self, formula: &Formula) -> Option<Outcome> {
        match formula {
            Formula::Data(_) => self.formula(formula),
            Formula::Instance(changes) => {
                let start = self.out.keys.len();
                self.out.keys.extend(self.out.words.iter().copied());
                for (slot, code) in changes {
                    let value = code.value(&mut self.out.frame, self.host)?;
                    self.store(start, *slot, value)?;
                }
                self.finish_key(start)
            }
            Formula::Junction(op, operands) => {
                let mut open = self.open(*op);
                self.operands(&mut open, operands)?;
                Some(self.close(&open))
            }
            Formula::Quantifier(each) => {
                let Some(mut values) = each.values(&mut self.out.frame, self.host)? else {
                    let solved = each.symbolic.value(&mut self.out.frame, self.host)?;
                    return self.ground(solved);
                };
                let mut open = self.open(each.op.junction());
                while let Some(value) = values.next(self.host)? {
                    self.out.frame[each.slot] = value;
                    let operand = self.formula(&each.body)?;
                    if self.add(&mut open, operand) {
                        break;
                    }
                }
                Some(self.close(&open))
            }
            Formula::Deep(deep) => deep.enter(|formula| self.formula(formula)),
        }
    }

    /// Takes in the operands that can matter, and says whether one decides.
    fn operands(&mut self, open: &mut Open, operands: &Operands) -> Option<bool> {
        for operand in &operands.always {
            let operand = self.formula(operand)?;
            if self.add(open, operand) {
                return Some(true);
            }
        }
        for (slot, cases) in &operands.switches {
            let value = self.out.frame[*slot];
            let chosen = match cases.binary_search_by_key(&value, |case| case.0) {
                Ok(at) => &cases[at..=at],
                Err(_) if value.is_exact() => continue,
                Err(_) => cases,
            };
            for (_, case) in chosen {
                if self.operands(open, case)? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    #[inline]
    fn store(&mut self, start: usize, slot: Slot, value: Term) -> Option<()> {
        let fits = self.layout.set(&mut self.out.keys[start..], slot, value);
        if !fits {
            self.out.overflow = Some(slot);
        }
        fits.then_some(())
    }

    #[inline]
    fn finish_key(&mut self, start: usize) -> Option<Outcome> {
        while self.out.keys.pop_if(|word| *word == 0).is_some() {}
        self.out.items.push(Item::Instance(start as u32, self.out.keys.len() as u32));
        self.host.spend(32).map(|()| Outcome::Operand)
    }

    fn ground(&mut self, formula: Term) -> Option<Outcome> {
        let (op, operands) = self.host.terms().parts(formula);
        match op {
            Op::Call(equation) => {
                let start = self.out.keys.len();
                self.out.keys.resize(start + self.layout.word_count(), 0);
                self.store(start, EQUATION, Term(equation + 1))?;
                for (&slot, value) in self.layout.slots[equation as usize].iter().zip(operands) {
                    self.store(start, slot, value)?;
                }
                self.finish_key(start)
            }
            Op::And | Op::Or => {
                let mut open = self.open(op);
                for operand in operands {
                    let operand = deeper(|| self.ground(operand))?;
                    self.add(&mut open, operand);
                }
                Some(self.close(&open))
            }
            _ => Some(Outcome::Value(formula)),
        }
    }
}
