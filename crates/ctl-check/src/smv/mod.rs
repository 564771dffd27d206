//! Models in the SMV language, with the meaning that NuSMV gives them.
//!
//! ```
//! use ctl_check::smv::Model;
//! use ctl_check::{Budget, Options, Source, Verdict};
//!
//! let text = "
//!     MODULE main
//!     VAR n : 0..3;
//!     ASSIGN init(n) := 0; next(n) := (n + 1) mod 4;
//!     SPEC AG AF n = 0
//!     INVARSPEC n < 2";
//! let budget = Budget::unlimited();
//! let model = Model::read(&Source::new("counter.smv", text), &[], &budget)?;
//! let report = model.check(Options::default(), &budget)?;
//! assert_eq!(report.properties[0].verdict, Verdict::Holds(true));
//! let counterexample = report.properties[1].evidence.as_ref().expect("it is false");
//! assert_eq!(counterexample.to_string(), "  state 1: n = 0\n  state 2: n = 1\n  state 3: n = 2\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Reading parses the text, instantiates its modules, and compiles them to a Boolean circuit.

mod array;
mod assign;
mod evaluate;
mod expression;
mod fault;
mod function;
mod name;
mod number;
mod parse;
mod property;
mod scope;
mod syntax;
mod term;
mod token;

use omega_core::hash::{HashMap, HashSet};
use omega_core::syntax::Tokens;
use omega_core::{Budget, Id, ReadError, Source};

use assign::{Assignments, Time};
use fault::{Fault, FaultId, Origin};
use scope::{Entity, Key, Scope, ScopeId};
use syntax::{Expr, ExprId, Item, Program, Specification};
use term::Term;

use crate::circuit::{Domain, Property, Role, System, VariableId, Wire};
use crate::{Options, Outcome, Refusal, Report, Value};

/// The most bits in a word.
pub const MAX_WIDTH: usize = 128;
/// The greatest bound of a bounded temporal operator.
pub const MAX_BOUND: usize = 10_000;
/// How deep expressions, definitions and modules may nest, all together.
pub const MAX_DEPTH: usize = 200_000;
/// The longest full name of an instance or an array, which also bounds how deep they nest.
const MAX_NAME: usize = 2000;
const MAX_SCOPES: usize = 1 << 18;
/// The most declarations, definitions, assignments, constraints and properties, in all instances.
const MAX_ITEMS: usize = 1 << 22;
const MAX_GATES: usize = 1 << 27;

/// An SMV model with its properties, free of errors of syntax, type and range.
#[derive(Clone)]
pub struct Model {
    system: System,
    properties: Vec<Property>,
}

impl Model {
    /// Whether `source` begins as an SMV file does.
    pub fn recognizes(source: &Source) -> bool {
        Tokens::<token::Token>::new(source).text() == "MODULE"
    }

    /// Reads a model. If there are `formulas`, they replace its properties.
    ///
    /// Each is CTL in the names of `main`, or a property with its keyword, such as `LTLSPEC G p`.
    pub fn read(source: &Source, formulas: &[Source], budget: &Budget) -> Result<Self, ReadError> {
        let mut program = Program::parse(source)?;
        let formulas: Vec<_> = formulas
            .iter()
            .map(|formula| program.parse_property(formula))
            .collect::<Result<_, _>>()?;
        let main = program
            .modules
            .get("main")
            .ok_or_else(|| source.error(0..0, "there is no `MODULE main`"))?;
        if let Some(&parameter) = main.parameters.first() {
            return Err(program.error(parameter, "`main` cannot have parameters"));
        }
        let mut compiler = Compiler::new(&program, budget);
        let top = compiler.new_scope(String::new(), 0, main.name)?;
        compiler.instantiate(main, top, main.name)?;
        compiler.finish(&formulas, top)
    }

    /// Checks all properties.
    pub fn check(&self, options: Options, budget: &Budget) -> Result<Report, Refusal> {
        self.check_with(options, |_, _| {}, budget)
    }

    /// Checks all properties, and shows each to `found`, with its position, as soon as it is decided.
    /// What `found` has seen stays true if a limit ends the work.
    pub fn check_with(
        &self,
        options: Options,
        mut found: impl FnMut(usize, &Outcome),
        budget: &Budget,
    ) -> Result<Report, Refusal> {
        self.system.clone().check(&self.properties, false, options, &mut found, budget)
    }
}

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    scope: ScopeId,
    /// Whether within `next`.
    next: bool,
}

/// What an expression may read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reads {
    State,
    /// Also inputs and the next state.
    Step,
}

struct Compiler<'b, 's> {
    program: &'s Program<'s>,
    budget: &'b Budget,
    system: System,
    depth: usize,
    item_count: usize,
    /// For each module, by its name, the fewest items that an instance comes to.
    least_items: HashMap<ExprId, usize>,
    /// The sum of the bounds of temporal operators.
    unrolled: usize,

    scopes: Vec<Scope>,
    members: HashMap<(ScopeId, Key<'s>), Entity<'s>>,
    /// The arrays that are written out, by their place.
    literals: HashMap<(ExprId, ScopeId), ScopeId>,
    symbols: HashSet<&'s str>,
    frozen: HashSet<VariableId>,
    processes: Vec<String>,
    /// The input that names the running process, if there are several.
    selector: Option<VariableId>,
    /// All but the declarations, for each instance.
    items: Vec<(&'s Item<'s>, ScopeId)>,
    open_modules: HashSet<ExprId>,
    open_definitions: HashSet<(ExprId, ScopeId)>,
    definitions: HashMap<(ExprId, Context), Term>,
    aliases: HashMap<(ExprId, Context), name::Places<'s>>,
    /// The members of variables: flattened files may declare both `a` and `a.b`.
    annexes: HashMap<VariableId, ScopeId>,

    assignments: Assignments,
    /// What the right side of each assignment reads.
    sources: HashMap<(VariableId, Time), Vec<Wire>>,
    faults: Vec<Fault>,
    /// The faults that nothing masks.
    obligations: Vec<FaultId>,
    /// The wires of each product, quotient and remainder of two variable values, with their family.
    products: Vec<(Vec<Wire>, Option<VariableId>)>,
}

impl<'b, 's> Compiler<'b, 's> {
    fn new(program: &'s Program<'s>, budget: &'b Budget) -> Self {
        Self {
            program,
            budget,
            system: System::default(),
            depth: 0,
            item_count: 0,
            least_items: HashMap::default(),
            unrolled: 0,
            scopes: Vec::new(),
            members: HashMap::default(),
            literals: HashMap::default(),
            symbols: HashSet::default(),
            frozen: HashSet::default(),
            processes: vec!["main".to_owned()],
            selector: None,
            items: Vec::new(),
            open_modules: HashSet::default(),
            open_definitions: HashSet::default(),
            definitions: HashMap::default(),
            aliases: HashMap::default(),
            annexes: HashMap::default(),
            assignments: Assignments::default(),
            sources: HashMap::default(),
            faults: vec![Fault {
                condition: Wire::FALSE,
                origin: Origin::Within(FaultId::NONE, FaultId::NONE),
            }],
            obligations: Vec::new(),
            products: Vec::new(),
        }
    }

    /// Refuses `wires` if they read more than they may.
    fn admit(
        &self,
        wires: impl IntoIterator<Item = Wire>,
        reads: Reads,
        at: ExprId,
    ) -> Result<(), ReadError> {
        if reads == Reads::Step {
            return Ok(());
        }
        for leaf in self.system.circuit.support(wires) {
            let variable = &self.system[self.system.owner(leaf)];
            if leaf.next || variable.role == Role::Input {
                let what = if leaf.next { "the next value of" } else { "the input" };
                let name = if Some(self.system.owner(leaf)) == self.selector {
                    "running"
                } else {
                    &variable.name
                };
                return Err(self.program.error(
                    at,
                    format!("this speaks of one state, so it cannot read {what} `{name}`"),
                ));
            }
        }
        Ok(())
    }

    fn predicate(&mut self, at: ExprId, scope: ScopeId, reads: Reads) -> Result<Wire, ReadError> {
        let term = self.evaluate(at, Context { scope, next: false })?;
        let wire = self.truth(&term, at)?;
        self.obligations.push(term.fault);
        self.admit([wire], reads, at).map(|()| wire)
    }

    fn finish(mut self, formulas: &[Specification], top: ScopeId) -> Result<Model, ReadError> {
        if self.processes.len() > 1 {
            let names = self.processes.iter().map(|name| Value::Symbol(name.as_str().into()));
            let domain = Domain::Enumeration(names.collect());
            if domain.last() + 1 < self.processes.len() as u128 {
                return Err(self
                    .program
                    .error(self.program.modules["main"].name, "no process can be called `main`"));
            }
            let is_taken =
                |id| self.system[id].name == "process" && self.system[id].role == Role::Input;
            if self.system.ids().any(is_taken) {
                let cause = "beside processes, no input can be called `process`";
                return Err(self.program.error(self.program.modules["main"].name, cause));
            }
            self.selector = Some(self.system.declare("process".to_owned(), domain, Role::Input)?);
        }
        let (items, mut properties) = (std::mem::take(&mut self.items), Vec::new());
        for &(item, scope) in &items {
            if let &Item::Define(name, body) = item
                && !matches!(self.program[name], Expr::Name(_))
            {
                self.define(name, body, scope)?;
            }
        }
        for (item, scope) in items {
            match *item {
                Item::Define(name, body) => self.check_definition(name, body, scope)?,
                Item::Assign(left, right) => self.assign(left, right, scope)?,
                Item::Constraint(section, at) => {
                    let reads = if matches!(section, "INIT" | "INVAR") {
                        Reads::State
                    } else {
                        Reads::Step
                    };
                    let wire = self.predicate(at, scope, reads)?;
                    match section {
                        "INIT" => self.system.init.push(wire),
                        "INVAR" => self.system.invar.push(wire),
                        "TRANS" => self.system.trans.push(wire),
                        _ => self.system.justice.push(wire),
                    }
                }
                Item::Compassion(request, grant) => {
                    let pair = [
                        self.predicate(request, scope, Reads::State)?,
                        self.predicate(grant, scope, Reads::Step)?,
                    ];
                    self.system.compassion.push(pair);
                }
                Item::Specification(ref own) if formulas.is_empty() => {
                    properties.push(self.property(own, scope)?)
                }
                _ => {}
            }
        }
        for formula in formulas {
            properties.push(self.property(formula, top)?);
        }
        for id in self.system.ids() {
            self.system.variables[id.index()].family = self.family(id);
        }
        let obligations = std::mem::take(&mut self.obligations);
        self.exclude(&obligations)?;

        let derived = self.install_rules()?;
        let System { circuit, variables, init, invar, trans, justice, compassion, .. } =
            &mut self.system;
        let mut later = invar.clone();
        circuit.shift(&mut later);
        init.extend(invar.iter());
        trans.extend(later);
        let own = variables
            .iter_mut()
            .flat_map(|v| v.start.wires_mut().chain(v.step.wires_mut()).chain([&mut v.space]));
        let constraints = [init, invar, trans, justice]
            .into_iter()
            .flatten()
            .chain(compassion.as_flattened_mut());
        let claims = properties.iter_mut().flat_map(|property| property.claim.wires_mut());
        circuit.substitute(own.chain(constraints).chain(claims), |_, leaf| {
            derived.get(&leaf).copied()
        });
        self.budget.log(format_args!(
            "{} variables, {} gates",
            self.system.variables.len(),
            self.system.circuit.len()
        ));
        Ok(Model { system: self.system, properties })
    }

    /// Finds errors of type, and circles, also in a definition that nothing uses.
    fn check_definition(
        &mut self,
        name: ExprId,
        body: ExprId,
        scope: ScopeId,
    ) -> Result<(), ReadError> {
        let context = Context { scope, next: false };
        for (_, entity) in self.places(body, context)?.0 {
            if let Entity::Expression(body, scope) = entity {
                self.definition(body, Context { scope, ..context }, name)?;
            }
        }
        Ok(())
    }
}
