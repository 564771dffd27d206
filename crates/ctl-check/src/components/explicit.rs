//! A network as a [`Model`] with packed states.

use omega_core::{Budget, Id, StateId, SymbolId};
use smallvec::{SmallVec, smallvec};

use super::{Network, Part, Proposition};
use crate::model::synchronize;
use crate::{
    Error, Evidence, Fairness, Formula, Kind, Kripke, Model, Options, Outcome, Refusal, Report,
    Trace, Value, Verdict,
};

type Packed = SmallVec<[u64; 2]>;

/// Where a component's state lies. No field crosses a word.
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

struct Product<'a> {
    network: &'a Network,
    fields: Vec<Field>,
}

impl<'a> Product<'a> {
    fn new(network: &'a Network) -> Self {
        let (mut word, mut used) = (0, 0);
        let field = |lts: &crate::Lts<_>| {
            let width = lts.states.len().next_power_of_two().ilog2().max(1);
            if used + width > 64 {
                (word, used) = (word + 1, 0);
            }
            used += width;
            Field { word, shift: used - width, mask: (1 << width) - 1 }
        };
        Self { network, fields: network.components.values().map(field).collect() }
    }

    fn local(&self, state: &Packed, component: usize) -> StateId {
        let Field { word, shift, mask } = self.fields[component];
        StateId::from_raw((state[word] >> shift & mask) as u32)
    }

    fn with(&self, state: &Packed, component: usize, local: StateId) -> Packed {
        let (Field { word, shift, mask }, mut state) =
            (&self.fields[component], Packed::from_slice(state));
        state[*word] = state[*word] & !(mask << shift) | u64::from(local.raw()) << shift;
        state
    }

    fn satisfies(
        &self,
        state: &Packed,
        action: Option<SymbolId>,
        proposition: &Proposition,
    ) -> bool {
        match proposition {
            Proposition::At(places) => places
                .iter()
                .any(|(component, states)| states.contains(self.local(state, *component).index())),
            Proposition::Taken(wanted) => action == Some(*wanted),
            Proposition::Enabled(wanted) => {
                let mut moves = Vec::new();
                self.successors(state, &mut moves);
                moves.iter().any(|(action, _)| action == wanted)
            }
        }
    }

    fn meets(
        &self,
        state: &Packed,
        action: Option<SymbolId>,
        condition: &Formula<Proposition>,
    ) -> bool {
        let atom = |proposition: &_| self.satisfies(state, action, proposition);
        condition.evaluate([false, true], atom, |c, t, e| if c { t } else { e }) == Some(true)
    }

    fn evidence(&self, trace: &Trace<Packed, SymbolId>) -> Evidence {
        let Network { components, actions, .. } = self.network;
        let names = |state: &Packed| {
            components
                .values()
                .enumerate()
                .map(|(at, lts)| Value::Symbol(lts.name(self.local(state, at)).into()))
                .collect()
        };
        let trace =
            trace.map(names, |_, &action, _| vec![Value::Symbol(actions[action].as_str().into())]);
        Evidence {
            variables: components.keys().cloned().collect(),
            inputs: vec!["action".to_owned()],
            trace,
            is_partial: false,
        }
    }
}

impl Model for Product<'_> {
    type State = Packed;
    type Action = SymbolId;

    fn initial_states(&self) -> impl Iterator<Item = Packed> {
        let components = &self.network.components;
        // An odometer over the initial states of the components.
        let advance = |digits: &Vec<usize>| {
            let at = (0..digits.len()).find(|&at| digits[at] + 1 < components[at].initial.len())?;
            Some([&vec![0; at], &[digits[at] + 1][..], &digits[at + 1..]].concat())
        };
        std::iter::successors(Some(vec![0; components.len()]), advance).map(move |digits| {
            let zero = smallvec![0; self.fields.last().map_or(0, |field| field.word + 1)];
            digits.iter().enumerate().fold(zero, |state, (at, &digit)| {
                self.with(&state, at, components[at].initial[digit])
            })
        })
    }

    fn successors(&self, from: &Packed, out: &mut Vec<(SymbolId, Packed)>) {
        let mut starts = SmallVec::<[usize; 16]>::new();
        for part in &self.network.composition {
            match *part {
                Part::Component(at) => {
                    starts.push(out.len());
                    let edges = &self.network.components[at].edges[self.local(from, at).index()];
                    out.extend(
                        edges.iter().map(|&(action, target)| (action, self.with(from, at, target))),
                    );
                }
                Part::Parallel(ref shared) => {
                    let right = starts.pop().expect("an operator follows its operands");
                    // The sides change different fields, so their changes add up.
                    let join = |a: &Packed, b: &Packed| {
                        (0..from.len()).map(|at| a[at] ^ b[at] ^ from[at]).collect()
                    };
                    if !shared.is_clear() {
                        synchronize(
                            out,
                            [starts[starts.len() - 1], right],
                            |action| shared.contains(action.index()),
                            join,
                        );
                    }
                }
            }
        }
    }

    fn holds(&self, state: &Packed, proposition: &str) -> Option<bool> {
        Some(self.satisfies(state, None, self.network.propositions.get(proposition)?))
    }
}

impl Network {
    pub(super) fn check_explicit(
        &self,
        options: Options,
        found: &mut dyn FnMut(usize, &Outcome),
        budget: &Budget,
    ) -> Result<Report, Refusal> {
        let product = &Product::new(self);
        let fairness =
            self.fairness.iter().fold(Fairness::default(), |fairness, (request, grant)| {
                let grant = move |state: &Packed, action: &SymbolId| {
                    product.meets(state, Some(*action), grant)
                };
                match request {
                    Some(request) => {
                        fairness.compassion(move |state| product.meets(state, None, request), grant)
                    }
                    None => fairness.justice(grant),
                }
            });
        let refusal = |error| match error {
            Error::NoInitialState => Refusal::NoInitialState,
            Error::NoFairPath => Refusal::NoFairPath(None),
            Error::Deadlock(path) => Refusal::Deadlock(product.evidence(&path.into()).into()),
            Error::Stop(stop) => stop.into(),
            Error::UnknownProposition(_) => unreachable!("reading has resolved the names"),
        };
        let mut kripke = Kripke::explore(product, fairness, budget).map_err(refusal)?;
        let mut report = Report {
            reachable: options.count.then(|| kripke.states().len().into()),
            ..Report::default()
        };
        for (at, (text, formula)) in self.properties.iter().enumerate() {
            let answer = kripke.check(formula, budget).map_err(refusal)?;
            report.properties.push(Outcome {
                kind: Kind::Ctl,
                text: text.clone(),
                name: None,
                instance: String::new(),
                verdict: Verdict::Holds(answer.holds),
                evidence: answer.trace.map(|trace| product.evidence(&trace)),
                satisfying: if options.count {
                    kripke.count(formula, budget).map_err(refusal)?
                } else {
                    None
                },
            });
            found(at, &report.properties[at]);
        }
        Ok(report)
    }
}
