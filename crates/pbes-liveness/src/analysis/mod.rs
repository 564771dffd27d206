//! Liveness analysis: which parameters matter where, and the system in which the others are reset.
//!
//! Source: Keiren, Wesselink and Willemse, "Liveness analysis for parameterised Boolean equation
//! systems", ATVA 2014. [`reduce`] does it all, and an [`Analysis`] shows each stage.
//!
//! ```
//! use pbes_liveness::analysis::{Algorithm, Analysis};
//! use pbes_liveness::{Budget, EquationId, Id, Pbes, Source};
//!
//! let text = "pbes nu X(full: Bool, d: Nat) = (forall e: Nat. val(!full && e < 2) => X(true, e))
//!                                          && (val(full) => val(d < 2) && X(false, d));
//!             init X(false, 0);";
//! let budget = Budget::unlimited();
//! let pbes = Pbes::read(&Source::new("buffer.txt", text), &budget)?;
//! let analysis = Analysis::new(&pbes, Algorithm::Local, &budget)?;
//! let x = EquationId::at(0);
//! assert!(analysis.control_flow().is_control(x, 0));
//! assert_eq!(analysis.system().show(analysis.occurrences()[1].guard), "full && d < 2");
//!
//! // `d` is dead while the buffer is empty, and live while it is full.
//! let locations = analysis.graphs()[0].locations();
//! assert_eq!([locations[0].is_marked(1), locations[1].is_marked(1)], [false, true]);
//! assert!(analysis.reset(&budget)?.0.to_string().contains("&& X(false, 0)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod control;
mod graph;
mod occurrences;
mod parameters;
mod reset;
mod summands;

use omega_core::draw::{Drawing, NodeId, Shape};
use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, Stop};

pub use control::{ControlFlow, Parameter};
pub use graph::{Edge, Graph, Location};
pub use occurrences::Occurrence;
pub use reset::Reset;

use crate::data::Term;
use crate::engine::{Engine, Mode};
use crate::text::Printer;
use crate::{Equation, Pbes};
use occurrences::Occurrences;

/// Which control-flow graphs the analysis builds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// One for each class of control-flow parameters; classes with no equation in common share one.
    /// Each is about as large as the system.
    #[default]
    Local,
    /// One for all classes. It may find more, but can be exponentially large.
    Global,
}

/// A system that is being transformed. Its right-hand sides are simplified.
pub(crate) struct Work<'b> {
    pub engine: Engine<'b>,
    pub equations: Vec<Equation>,
    pub init: Term,
}

impl<'b> Work<'b> {
    pub fn new(pbes: &Pbes, budget: &'b Budget) -> Result<Self, Stop> {
        let (mut engine, mut equations) =
            (Engine::new(pbes.data.clone(), budget), pbes.equations.clone());
        for equation in &mut equations {
            equation.body = engine.expanded(equation.body)?;
        }
        Ok(Self { init: engine.normal(pbes.init)?, engine, equations })
    }

    /// The instance of `init`, with values for all its arguments.
    pub fn start(&mut self) -> Result<Term, Stop> {
        self.engine.in_mode(Mode::Eager, |engine| engine.normal(self.init))
    }

    pub fn finish(self) -> Pbes {
        Pbes { data: self.engine.data, equations: self.equations, init: self.init }
    }

    /// The stages up to the marking.
    fn analyse(&mut self, algorithm: Algorithm) -> Result<Stages, Stop> {
        let mut occurrences = self.occurrences()?;
        self.describe(&mut occurrences)?;
        let control = ControlFlow::new(self, &occurrences.all)?;
        let groups = match algorithm {
            Algorithm::Local => control.disjoint_groups(),
            Algorithm::Global => vec![Vec::from_iter(0..control.classes().len())],
        };
        let graphs = self.marked_graphs(&occurrences, &control, &groups)?;
        Ok(Stages { occurrences, control, graphs })
    }

    pub fn reduce(&mut self, algorithm: Algorithm) -> Result<(), Stop> {
        self.engine.budget.enter("reducing");
        self.prune()?;
        let stages = self.analyse(algorithm)?;
        let locations = stages.graphs.iter().map(|graph| graph.locations().len()).sum::<usize>();
        let graphs = stages.graphs.len();
        self.engine.budget.log(format_args!("marked {graphs} graph(s) with {locations} locations"));
        if !self.reset(&stages)?.is_empty() {
            self.prune()?;
        }
        Ok(())
    }
}

struct Stages {
    occurrences: Occurrences,
    control: ControlFlow,
    graphs: Vec<Graph>,
}

/// A system with the same verdict: without constant and unused parameters, and with dead ones reset.
///
/// The budget's logger hears of each change.
pub fn reduce(pbes: &Pbes, algorithm: Algorithm, budget: &Budget) -> Result<Pbes, Stop> {
    let mut work = Work::new(pbes, budget)?;
    work.reduce(algorithm)?;
    Ok(work.finish())
}

/// The system without its constant and unused parameters.
pub fn prune(pbes: &Pbes, budget: &Budget) -> Result<Pbes, Stop> {
    let mut work = Work::new(pbes, budget)?;
    work.prune()?;
    Ok(work.finish())
}

/// The stages of the analysis of one system.
pub struct Analysis {
    system: Pbes,
    stages: Stages,
}

impl Analysis {
    /// Analyses `pbes`, up to the marking.
    pub fn new(pbes: &Pbes, algorithm: Algorithm, budget: &Budget) -> Result<Self, Stop> {
        let mut work = Work::new(pbes, budget)?;
        let stages = work.analyse(algorithm)?;
        Ok(Self { system: work.finish(), stages })
    }

    /// The simplified system, to which all terms of the analysis belong.
    pub fn system(&self) -> &Pbes {
        &self.system
    }

    /// The occurrences of predicate variables, equation by equation, from left to right.
    pub fn occurrences(&self) -> &[Occurrence] {
        &self.stages.occurrences.all
    }

    /// The control-flow parameters.
    pub fn control_flow(&self) -> &ControlFlow {
        &self.stages.control
    }

    /// The marked control-flow graphs. There is at least one.
    pub fn graphs(&self) -> &[Graph] {
        &self.stages.graphs
    }

    /// The system in which dead parameters are reset, and where that was done.
    pub fn reset(&self, budget: &Budget) -> Result<(Pbes, Vec<Reset>), Stop> {
        let Pbes { data, equations, init } = self.system.clone();
        let mut work = Work { engine: Engine::new(data, budget), equations, init };
        let resets = work.reset(&self.stages)?;
        Ok((work.finish(), resets))
    }

    /// The graphs. A location shows its live data parameters, and an edge its occurrences.
    pub fn draw(&self) -> Result<Drawing, Stop> {
        let (system, mut drawing) = (&self.system, Drawing::default());
        let mut printer = Printer::new(&system.data, &system.equations);
        for graph in self.graphs() {
            let first = drawing.nodes.len();
            for location in graph.locations() {
                let name = |position| system.parameter(location.equation, position);
                let equation = &system.equations[location.equation.index()];
                let values = location
                    .values
                    .iter()
                    .map(|&(at, v)| format!("{} = {}", name(at), printer.show(v)));
                let values = Vec::from_iter(values).join(", ");
                let values = if values.is_empty() { values } else { format!("({values})") };
                let is_live = |&at: &usize| {
                    location.is_marked(at) && !self.control_flow().is_control(location.equation, at)
                };
                let live =
                    Vec::from_iter((0..equation.arity()).filter(is_live).map(name)).join(", ");
                drawing.node(format!("{}{values}\n{{{live}}}", equation.name), Shape::Round)?;
            }
            drawing.initial.push(NodeId::at(first));
            let mut arrows = IndexMap::<_, Vec<_>>::default();
            for edge in graph.edges() {
                let number = self.occurrences()[edge.occurrence].number.to_string();
                arrows.entry([edge.source, edge.target]).or_default().push(number);
            }
            for (ends, numbers) in arrows {
                let [source, target] = ends.map(|end| NodeId::at(first + end));
                drawing.arrow(source, target, numbers.join(", "));
            }
        }
        Ok(drawing)
    }
}
