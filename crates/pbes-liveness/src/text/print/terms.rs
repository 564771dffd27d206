//! From terms to text.

use std::fmt::{self, Write};
use std::sync::Arc;

use num_traits::Signed;
use omega_core::hash::{HashMap, HashSet};

use crate::Equation;
use crate::data::{Data, Kind, Op, Term, VariableId, deeper};
use crate::text::Infix;
use crate::text::overloads::suffixed;

/// Precedences: of what needs no brackets, of an operand of a prefix operator, of a function.
pub(super) const LOOSE: u8 = 0;
const PREFIX: u8 = 14;
const POSTFIX: u8 = 15;

pub(crate) struct Printer<'a> {
    pub(super) data: &'a Data,
    pub(super) equations: &'a [Equation],
    pub(super) out: String,
    /// The names of the variables in scope, and how many of them have each name in the input.
    taken: HashSet<Arc<str>>,
    namesakes: HashMap<&'a str, usize>,
    names: HashMap<VariableId, Vec<Arc<str>>>,
}

fn infix(op: Op) -> Option<Infix> {
    Some(match op {
        Op::And => Infix::And,
        Op::Or => Infix::Or,
        Op::Equal => Infix::Equal,
        Op::Less => Infix::Less,
        Op::AtMost => Infix::AtMost,
        Op::In => Infix::In,
        Op::Cons => Infix::Cons,
        Op::Snoc => Infix::Snoc,
        Op::Concat => Infix::Concat,
        Op::Add | Op::Union => Infix::Plus,
        Op::Subtract | Op::Difference => Infix::Minus,
        Op::Multiply | Op::Intersection => Infix::Times,
        Op::Divide => Infix::Divide,
        Op::Div => Infix::Div,
        Op::Mod => Infix::Mod,
        Op::At => Infix::At,
        _ => return None,
    })
}

impl<'a> Printer<'a> {
    pub fn new(data: &'a Data, equations: &'a [Equation]) -> Self {
        let (taken, namesakes, names) = Default::default();
        Self { data, equations, out: String::new(), taken, namesakes, names }
    }

    /// The text of a formula, or of an expression without `val`.
    pub fn show(&mut self, term: Term) -> String {
        let outer = std::mem::take(&mut self.out);
        self.term(term, LOOSE);
        std::mem::replace(&mut self.out, outer)
    }

    pub(super) fn put(&mut self, text: impl fmt::Display) {
        let _ = write!(self.out, "{text}");
    }

    pub(super) fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (at, item) in items.into_iter().enumerate() {
            self.out.push_str(if at == 0 { "" } else { separator });
            print(self, item);
        }
    }

    pub(super) fn bracketed(&mut self, is_needed: bool, inner: impl FnOnce(&mut Self)) {
        self.out.extend(is_needed.then_some('('));
        inner(self);
        self.out.extend(is_needed.then_some(')'));
    }

    /// Runs `inner` with names for `variables` that hide no other name.
    pub(super) fn scoped(&mut self, variables: &[VariableId], inner: impl FnOnce(&mut Self)) {
        let data = self.data;
        for &variable in variables {
            let (own, sort) = (&data.variable(variable).name, data.variable(variable).sort);
            let is_built_in = data.sorts.result(sort) != sort && Op::named(own).is_some();
            let count = self.namesakes.entry(own).or_default();
            let name = suffixed(own, *count + usize::from(is_built_in))
                .find(|name| !data.names.contains(name) && self.taken.insert(name.clone()));
            *count += 1;
            self.names.entry(variable).or_default().extend(name);
        }
        inner(self);
        for variable in variables {
            let name = self.names.get_mut(variable).and_then(Vec::pop);
            self.taken.remove(&name.expect("the variable was named"));
            self.namesakes.entry(&data.variable(*variable).name).and_modify(|count| *count -= 1);
        }
    }

    fn variable(&mut self, variable: VariableId) {
        let chosen = self.names.get(&variable).and_then(|names| names.last());
        self.out.push_str(chosen.map_or(&self.data.variable(variable).name, |name| name));
    }

    pub(super) fn declarations(&mut self, variables: &[VariableId], separator: &str) {
        let data = self.data;
        let groups = variables.chunk_by(|&a, &b| data.variable(a).sort == data.variable(b).sort);
        self.each(groups, separator, |printer, group| {
            printer.each(group, ", ", |printer, &variable| printer.variable(variable));
            printer.put(format_args!(": {}", data.sorts.text(data.variable(group[0]).sort)));
        });
    }

    fn arguments(&mut self, arguments: &[Term]) {
        self.bracketed(!arguments.is_empty(), |printer| printer.terms(arguments));
    }

    fn terms(&mut self, terms: &[Term]) {
        self.each(terms, ", ", |printer, &term| printer.term(term, LOOSE));
    }

    /// An operand of a formula, or of an expression.
    pub(super) fn operand(&mut self, term: Term, context: u8, in_formula: bool) {
        if in_formula && !self.data.terms.has_call(term) && term.as_truth().is_none() {
            self.put("val");
            return self.arguments(&[term]);
        }
        self.term(term, context);
    }

    fn term(&mut self, term: Term, context: u8) {
        deeper(|| self.unguarded(term, context));
    }

    fn unguarded(&mut self, term: Term, context: u8) {
        let terms = &self.data.terms;
        let (op, arguments, is_formula) =
            (terms.op(term), terms.arguments(term), terms.has_call(term));
        match op {
            Op::False | Op::True => self.put(op == Op::True),
            Op::Number(_) => {
                let number = terms.number(term).expect("a number has a value");
                let is_compound = number.is_negative() || !number.is_integer();
                self.bracketed(is_compound && context > 6, |printer| printer.put(number));
            }
            Op::Variable(variable) => self.variable(variable),
            Op::Call(equation) => {
                self.out.push_str(&self.equations[equation as usize].name);
                self.arguments(arguments);
            }
            Op::Function(function) | Op::Construct(function) => {
                self.out.push_str(&self.data.function(function).name);
                self.arguments(arguments);
            }
            Op::Apply if self.is_local(arguments[0]) => {
                self.local(arguments);
            }
            Op::Apply => {
                self.term(arguments[0], POSTFIX);
                self.arguments(&arguments[1..]);
            }
            Op::Lambda | Op::Forall | Op::Exists => self.bracketed(context > LOOSE, |printer| {
                let (variables, body) = terms.binder(term);
                printer.scoped(&variables, |printer| {
                    printer.put(format!("{op:?} ").to_lowercase());
                    printer.declarations(&variables, ", ");
                    printer.put(". ");
                    printer.operand(body, LOOSE, is_formula);
                });
            }),
            Op::Not if terms.op(arguments[0]) == Op::Equal => {
                self.chain(Infix::Unequal, terms.arguments(arguments[0]), context, false);
            }
            Op::Not | Op::Complement(_) | Op::Negate | Op::Length => {
                self.bracketed(context >= PREFIX, |printer| {
                    printer.put(match op {
                        Op::Negate => '-',
                        Op::Length => '#',
                        _ => '!',
                    });
                    printer.operand(arguments[0], PREFIX, is_formula);
                });
            }
            Op::Postponed => self.term(arguments[0], context),
            Op::Nil | Op::Cons => match terms.elements(term) {
                (elements, Term::NIL) => {
                    self.put('[');
                    self.terms(&elements);
                    self.put(']');
                }
                (mut elements, rest) => {
                    elements.push(rest);
                    self.chain(Infix::Cons, &elements, context, false);
                }
            },
            Op::Literal(Kind::Set) => self.literal(Kind::Set, arguments.iter().map(|&e| (e, e))),
            Op::Literal(kind) => self.literal(kind, arguments.chunks(2).map(|e| (e[0], e[1]))),
            Op::Comprehension(_) => self.comprehension(arguments[0], &[]),
            Op::Update | Op::Table(Kind::Function) => {
                self.term(arguments[0], POSTFIX);
                for (key, value) in self.sorted(&arguments[1..]) {
                    self.put(format_args!("[{key} -> {value}]"));
                }
            }
            Op::Table(_) if !arguments[0].is_exact() => {
                self.comprehension(arguments[0], &arguments[1..]);
            }
            // A value does not say of which sort its elements are. In a whole system, this is a
            // comprehension by now.
            Op::Table(Kind::Bag) if arguments[0] != Term::ZERO => {
                self.literal(Kind::Bag, arguments[1..].chunks(2).map(|e| (e[0], e[1])));
                self.put(" else ");
                self.term(arguments[0], LOOSE);
            }
            Op::Table(kind) => {
                let is_complement = arguments[0] == Term::TRUE;
                self.bracketed(is_complement && context >= PREFIX, |printer| {
                    printer.out.extend(is_complement.then_some('!'));
                    printer.literal(kind, arguments[1..].chunks(2).map(|e| (e[0], e[1])));
                });
            }
            _ => match (infix(op), op.name()) {
                (Some(infix), _) => self.chain(infix, arguments, context, is_formula),
                (_, name) => {
                    self.put(name.unwrap_or_else(|| format!("{op:?}")));
                    self.arguments(arguments);
                }
            },
        }
    }

    /// Operands that are operations of the same precedence get brackets on either side.
    fn chain(&mut self, infix: Infix, operands: &[Term], context: u8, is_formula: bool) {
        let (text, precedence) = infix.syntax();
        // mCRL2 has not always ranked the multiplicative operators alike.
        let (outer, inner) = if precedence > 10 { (11, 14) } else { (precedence, precedence + 1) };
        self.bracketed(context > outer, |printer| {
            printer.each(operands, &format!(" {text} "), |printer, &operand| {
                printer.operand(operand, inner, is_formula);
            });
        });
    }

    /// Whether applying `function` reads as `whr`. An identity shows a sort, which that would hide.
    fn is_local(&self, function: Term) -> bool {
        let Data { terms, sorts, .. } = self.data;
        let is_identity = matches!(terms.arguments(function), &[bound, body] if bound == body
            && self.data.declared_sort(bound).is_some_and(|sort| sorts.is_known(sort)));
        terms.op(function) == Op::Lambda && !is_identity
    }

    fn local(&mut self, arguments: &[Term]) {
        let (variables, body) = self.data.terms.binder(arguments[0]);
        let values = Vec::from_iter(arguments[1..].iter().map(|&value| self.show(value)));
        self.scoped(&variables, |printer| {
            printer.put('(');
            printer.term(body, LOOSE + 1);
            printer.put(" whr ");
            printer.each(variables.iter().zip(values), ", ", |printer, (&variable, value)| {
                printer.variable(variable);
                printer.put(format_args!(" = {value}"));
            });
            printer.put(" end)");
        });
    }

    /// Keys and values, in an order that does not depend on when they were made.
    fn sorted(&mut self, entries: &[Term]) -> Vec<(String, String)> {
        let mut texts =
            Vec::from_iter(entries.chunks(2).map(|e| (self.show(e[0]), self.show(e[1]))));
        texts.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
        texts
    }

    fn literal(&mut self, kind: Kind, entries: impl Iterator<Item = (Term, Term)>) {
        let shown = |(key, count)| [key, if kind == Kind::Bag { count } else { Term::ONE }];
        let entries = self.sorted(&Vec::from_iter(entries.flat_map(shown)));
        self.put(if kind == Kind::Bag && entries.is_empty() { "{:" } else { "{" });
        self.each(entries, ", ", |printer, (key, count)| match kind {
            Kind::Bag => printer.put(format_args!("{key}: {count}")),
            _ => printer.put(key),
        });
        self.put('}');
    }

    fn comprehension(&mut self, lambda: Term, exceptions: &[Term]) {
        let (variables, body) = self.data.terms.binder(lambda);
        self.scoped(&variables, |printer| {
            printer.put("{ ");
            printer.declarations(&variables, ", ");
            printer.put(" | ");
            for (key, value) in printer.sorted(exceptions) {
                printer.put("if(");
                printer.variable(variables[0]);
                printer.put(format_args!(" == ({key}), {value}, "));
            }
            printer.term(body, LOOSE);
            printer.put(format_args!("{} }}", ")".repeat(exceptions.len() / 2)));
        });
    }
}
