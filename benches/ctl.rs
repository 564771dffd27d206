//! The explicit engine of `ctl-check` from 10^5 to 10^7 states.
//!
//! Beside the time, it prints the steps that the budget counts for each state, which no cache affects.

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use ctl_check::{Budget, Fairness, Formula, Kripke, Model};

/// Three counters modulo this number, of which one ticks in each step.
struct Torus(u16);

impl Model for Torus {
    type State = [u16; 3];
    type Action = usize;

    fn initial_states(&self) -> impl Iterator<Item = [u16; 3]> {
        [[0; 3]].into_iter()
    }

    fn successors(&self, from: &[u16; 3], out: &mut Vec<(usize, [u16; 3])>) {
        for counter in 0..3 {
            out.push_mut((counter, *from)).1[counter] = (from[counter] + 1) % self.0;
        }
    }

    fn holds(&self, state: &[u16; 3], proposition: &str) -> Option<bool> {
        Some(state[usize::from(proposition == "q")] == 0)
    }
}

/// A lossy channel that holds up to this many messages of ten kinds. Unlike in the torus, the
/// successors of a state lie far from it, and from each other, in the order of the search.
struct Channel(u32);

#[derive(Clone, Debug, PartialEq)]
enum Event {
    Send,
    Receive,
    Lose,
}

impl Model for Channel {
    /// The number of messages, and the messages as digits, the oldest lowest.
    type State = (u32, u32);
    type Action = Event;

    fn initial_states(&self) -> impl Iterator<Item = (u32, u32)> {
        [(0, 0)].into_iter()
    }

    fn successors(&self, &(length, digits): &(u32, u32), out: &mut Vec<(Event, (u32, u32))>) {
        let place = 10u32.pow(length);
        if length < self.0 {
            out.extend((0..10).map(|kind| (Event::Send, (length + 1, digits + kind * place))));
        }
        if length > 0 {
            out.push((Event::Receive, (length - 1, digits / 10)));
            out.push((Event::Lose, (length - 1, digits % (place / 10))));
        }
    }

    fn holds(&self, &(length, digits): &(u32, u32), proposition: &str) -> Option<bool> {
        Some(if proposition == "empty" { length == 0 } else { digits % 10 == 9 })
    }
}

/// Times models of growing size, in which `formula` holds if steps with `fair` recur.
fn scale<M: Model<State: std::fmt::Debug, Action: std::fmt::Debug + PartialEq>>(
    criterion: &mut Criterion,
    name: &str,
    models: [M; 3],
    fair: M::Action,
    formula: &str,
) {
    let (budget, formula) = (Budget::unlimited(), formula.parse::<Formula>().unwrap());
    let mut group = criterion.benchmark_group(format!("ctl/explore and check/{name}"));
    group.sampling_mode(SamplingMode::Flat);
    for model in &models {
        let check = || {
            let fairness = Fairness::default().justice(|_, action| *action == fair);
            let mut kripke = Kripke::explore(model, fairness, &budget).unwrap();
            assert!(kripke.check(&formula, &budget).unwrap().holds);
            kripke.states().len() as u64
        };
        let (before, states) = (budget.spent(), check());
        println!("{states} states: {} steps for each", (budget.spent() - before) / states);
        group.throughput(Throughput::Elements(states));
        group.bench_function(BenchmarkId::from_parameter(states), |b| b.iter(check));
    }
    group.finish();
}

fn main() {
    let criterion = &mut Criterion::default().sample_size(10).configure_from_args();
    let formula = "AG EF (p & q) & AG (p -> AF !p) & AG (q -> EX EG q)";
    scale(criterion, "torus", [47, 100, 216].map(Torus), 0, formula);
    let formula = "AG EF empty & AG (urgent -> EF EG !urgent) & AG (urgent -> EX EG !empty)";
    scale(criterion, "channel", [5, 6, 7].map(Channel), Event::Receive, formula);
    criterion.final_summary();
}
