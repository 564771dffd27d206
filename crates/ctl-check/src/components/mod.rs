//! Communicating transition systems from a text: the format of components, and Aldebaran's `.aut`.
//!
//! ```
//! use ctl_check::components::Network;
//! use ctl_check::{Budget, Options, Source};
//!
//! let text = "
//!     component Sender    init ready   ready -send-> sent    sent -ack-> ready
//!     component Receiver  init empty   empty -send-> full    full -ack-> empty
//!     system Sender |[send, ack]| Receiver
//!     spec AG (Sender.sent <-> Receiver.full)";
//! let budget = Budget::unlimited();
//! let network = Network::read(&Source::new("link.net", text), &[], &budget)?;
//! assert!(network.check(Options::default(), &budget)?.holds());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aldebaran;
#[cfg(feature = "bdd")]
mod circuit;
mod explicit;
mod read;

use std::ops::Range;

use omega_core::hash::{HashMap, IndexMap};
use omega_core::set::FixedBitSet;
use omega_core::{Budget, Id, Interner, ReadError, Source, SymbolId};

use crate::{Engine, Formula, Lts, Options, Outcome, Refusal, Report};

/// The work that the explicit engine gets, before `auto` lets the symbolic one compete.
#[cfg(feature = "bdd")]
const HEAD_START: u64 = 1 << 23;

/// A part of the composition, which is written in postfix order.
#[derive(Clone, Debug)]
enum Part {
    Component(usize),
    /// The last two parts, with handshakes on these actions.
    Parallel(FixedBitSet),
}

#[derive(Clone, Debug)]
enum Proposition {
    /// One of these components is in one of its listed states.
    At(Vec<(usize, FixedBitSet)>),
    Enabled(SymbolId),
    /// The step has this action. Only fairness can say so.
    Taken(SymbolId),
}

/// Components, their composition, fairness constraints and CTL properties.
#[derive(Clone, Debug, Default)]
pub struct Network {
    components: IndexMap<String, Lts<SymbolId>>,
    actions: Interner<SymbolId, String>,
    composition: Vec<Part>,
    /// The listed actions that one side of their handshake lacks.
    one_sided: FixedBitSet,
    /// Those that the properties use.
    propositions: HashMap<String, Proposition>,
    /// Conditions on steps, each with the request that makes it due, if it has one.
    fairness: Vec<(Option<Formula<Proposition>>, Formula<Proposition>)>,
    /// Each with its text.
    properties: Vec<(String, Formula)>,
}

impl Network {
    /// Whether `source` begins as a file of components or an Aldebaran file does.
    pub fn recognizes(source: &Source) -> bool {
        matches!(
            omega_core::syntax::Tokens::<crate::logic::Token>::new(source).text(),
            "component" | "des"
        )
    }

    /// Reads either format. If there are `formulas`, they replace the file's properties.
    pub fn read(source: &Source, formulas: &[Source], budget: &Budget) -> Result<Self, ReadError> {
        let mut network = Self::default();
        if source.text().trim_start().starts_with("des") {
            network.read_aldebaran(source, budget)?;
        } else {
            network.read_components(source, budget)?;
        }
        if !formulas.is_empty() {
            network.properties.clear();
        }
        for source in formulas {
            let mut tokens = omega_core::syntax::Tokens::new(source);
            let (formula, _) = crate::logic::formula(&mut tokens)?;
            if !tokens.at_end() {
                return Err(tokens.unexpected("an operator"));
            }
            network.add_property(&formula, source)?;
        }
        Ok(network)
    }

    /// The actions that a `|[…]|` blocks for ever, because one of its sides lacks them. A typo does that.
    pub fn blocked_actions(&self) -> impl Iterator<Item = &str> {
        self.one_sided.ones().map(|action| self.actions[SymbolId::at(action)].as_str())
    }

    /// Checks all properties. A deadlock is refused.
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
        match options.engine {
            #[cfg(feature = "bdd")]
            Engine::Symbolic => self.check_circuit(options, &mut found, budget),
            #[cfg(feature = "bdd")]
            Engine::Auto if self.components.len() > 1 => {
                let explicit =
                    |budget: &_| match self.check_explicit(options, &mut |_, _| {}, budget) {
                        Err(Refusal::Stop(stop)) => Err(stop),
                        result => Ok(result),
                    };
                let Some(report) = budget.attempt(HEAD_START, explicit)?.transpose()? else {
                    return self.check_circuit(options, &mut found, budget);
                };
                report.properties.iter().enumerate().for_each(|(at, outcome)| found(at, outcome));
                Ok(report)
            }
            Engine::Auto | Engine::Explicit => self.check_explicit(options, &mut found, budget),
        }
    }

    fn add_property(
        &mut self,
        formula: &Formula<(String, Range<usize>)>,
        source: &Source,
    ) -> Result<(), ReadError> {
        let formula = formula.try_map(|atom| {
            let proposition = self.proposition(atom, false, source)?;
            self.propositions.insert(atom.0.clone(), proposition);
            Ok::<_, ReadError>(atom.0.clone())
        })?;
        self.properties.push((formula.to_string(), formula));
        Ok(())
    }

    /// What a name means: a label, `Component.state`, `Component.label`, `enabled.action` or `taken.action`.
    fn proposition(
        &self,
        (name, span): &(String, Range<usize>),
        on_step: bool,
        source: &Source,
    ) -> Result<Proposition, ReadError> {
        let mut places = Vec::new();
        for (at, (component, lts)) in self.components.iter().enumerate() {
            let local =
                name.strip_prefix(component.as_str()).and_then(|rest| rest.strip_prefix('.'));
            let labelled = [Some(name.as_str()), local]
                .into_iter()
                .filter_map(|label| lts.labels.get(label?))
                .flatten();
            let states = labelled.copied().chain(local.and_then(|state| lts.states.get(state)));
            places.push((at, states.map(Id::index).collect::<FixedBitSet>()));
        }
        places.retain(|(_, states)| !states.is_clear());
        let action = |prefix| self.actions.get(name.strip_prefix(prefix)?);
        let cause = match (action("enabled."), action("taken."), places.is_empty()) {
            (None, None, false) => return Ok(Proposition::At(places)),
            (.., false) => format!("`{name}` speaks both of an action and of a state"),
            (Some(action), ..) => return Ok(Proposition::Enabled(action)),
            (_, Some(action), _) if on_step => return Ok(Proposition::Taken(action)),
            (_, Some(_), _) => format!(
                "`{name}` speaks of a step, which only `justice` and the second part of `compassion` can"
            ),
            _ => {
                format!("`{name}` is no label, `COMPONENT.STATE` or `enabled.ACTION` of this model")
            }
        };
        Err(source.error(span.clone(), cause))
    }
}
