//! From a system to text that mCRL2 and the parser read back with the same meaning.

mod ascribe;
mod least;
mod terms;

use std::collections::BTreeSet;
use std::fmt;

use omega_core::Id;
use omega_core::hash::HashMap;

use crate::data::{FunctionId, Op, Role, Term};
use crate::{Equation, Fixpoint, Pbes};
use terms::LOOSE;
pub(crate) use terms::Printer;

impl Printer<'_> {
    fn section(&mut self, keyword: &str, lines: impl Iterator<Item = String>) {
        for (at, line) in lines.enumerate() {
            self.put(format_args!("{:5}{line};\n", if at == 0 { keyword } else { "" }));
        }
    }

    /// Everything before `pbes`. Of the `glob` variables, only those that are used.
    fn specification(&mut self, init: Term) {
        let data = self.data;
        let (mut fields, mut recognisers) = (HashMap::default(), HashMap::default());
        for function in &data.functions {
            match &function.role {
                Role::Projection(places) => {
                    fields.extend(places.iter().map(|&p| (p, &function.name)))
                }
                Role::Recogniser(of) => recognisers.extend([(*of, &function.name)]),
                _ => {}
            }
        }
        let constructor = |&id: &FunctionId| {
            let (function, field) = (data.function(id), |at| fields.get(&(id, at)));
            let domain = data.sorts.domain(function.sort);
            let domain = domain.iter().enumerate().map(|(at, &sort)| {
                field(at).map_or(String::new(), |name| format!("{name}: ")) + &data.sorts.text(sort)
            });
            let domain = Vec::from_iter(domain).join(", ");
            let domain = if domain.is_empty() { domain } else { format!("({domain})") };
            let recogniser = recognisers.get(&id).map_or(String::new(), |name| format!("?{name}"));
            format!("{}{domain}{recogniser}", function.name)
        };
        self.section(
            "sort",
            data.sorts.declared.iter().map(|sort| match sort.is_struct {
                true => {
                    let all = Vec::from_iter(sort.constructors.iter().map(constructor));
                    format!("{} = struct {}", sort.name, all.join(" | "))
                }
                false => sort.name.to_string(),
            }),
        );
        let line = |id: FunctionId| {
            format!("{}: {}", data.function(id).name, data.sorts.text(data.function(id).sort))
        };
        let declared = |role| {
            let chosen = FunctionId::range(data.functions.len()).filter(move |&id| {
                let function = data.function(id);
                let result = data.sorts.declaration(data.sorts.result(function.sort));
                function.role == role
                    && !(role == Role::Constructor && result.is_some_and(|s| s.is_struct))
            });
            chosen.map(line)
        };
        self.section("cons", declared(Role::Constructor));
        self.section("map", declared(Role::Map));
        for block in data.rules.chunk_by(|one, other| one.variables == other.variables) {
            self.scoped(&block[0].variables, |printer| {
                if !block[0].variables.is_empty() {
                    printer.put("var  ");
                    printer.declarations(&block[0].variables, ";\n     ");
                    printer.put(";\n");
                }
                let lines = Vec::from_iter(block.iter().map(|rule| {
                    let [test, left, right] =
                        [rule.condition, rule.left, rule.right].map(|t| printer.show(t));
                    let test = if rule.condition == Term::TRUE {
                        String::new()
                    } else {
                        format!("({test}) -> ")
                    };
                    format!("{test}{left} = {right}")
                }));
                printer.section("eqn", lines.into_iter());
            });
        }
        let roots = self.equations.iter().map(Equation::body).chain([init]);
        let globals = data.terms.subterms(roots).filter_map(|term| match data.terms.op(term) {
            Op::Function(id) if data.function(id).role == Role::Global => Some(id),
            _ => None,
        });
        let globals = BTreeSet::from_iter(globals);
        self.section("glob", globals.into_iter().map(line));
    }

    fn equation(&mut self, equation: &Equation) {
        let sign = if equation.fixpoint == Fixpoint::Mu { "mu" } else { "nu" };
        let (parameters, terms) = (&equation.parameters, &self.data.terms);
        self.put(format_args!("{sign} {}", equation.name));
        self.scoped(parameters, |printer| {
            printer.bracketed(!parameters.is_empty(), |p| p.declarations(parameters, ", "));
            printer.put(" =\n          ");
            let is_or = terms.op(equation.body) == Op::Or;
            let (op, separator) =
                if is_or { (Op::Or, "\n       || ") } else { (Op::And, "\n       && ") };
            let operands = terms.operands(op, equation.body);
            let context = if operands.len() > 1 { 5 } else { LOOSE };
            printer.each(operands, separator, |printer, term| printer.operand(term, context, true));
        });
    }
}

impl fmt::Display for Pbes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { data, equations, init } =
            ascribe::system(self.clone()).map_err(|_| fmt::Error)?;
        let mut printer = Printer::new(&data, &equations);
        printer.specification(init);
        printer.put("pbes ");
        printer.each(&equations, ";\n     ", Printer::equation);
        let init = printer.show(init);
        writeln!(f, "{};\ninit {init};", printer.out)
    }
}
