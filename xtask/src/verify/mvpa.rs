//! Automata that make no use of their stacks, asked again as finite automata.
//!
//! A call pushes the one stack symbol, and a return pops it or finds the stack empty. The bound is a
//! finite automaton too, so `limi-antichain` can answer each question.

use std::fmt::{self, Display, Write};

use limi_antichain::{Automaton, Budget, Id, Nfa, Stop, SymbolId, accepts, families, include};
use mvpa::{Answer, Bound, Method, Table};
use omega_automaton::random::Generator;

use super::complement::budget;
use super::{Check, Claims, Fault};

#[derive(Default)]
pub struct Stackless;

/// The symbol k is a call, return or internal by k mod 3, and belongs to the stack k / 3.
#[derive(Clone)]
pub struct Case {
    stacks: usize,
    bound: Bound,
    sides: [Side; 2],
}

/// The accepting states and the transitions. State 0 is initial.
type Side = (Vec<usize>, Vec<(usize, usize, usize)>);

impl Case {
    fn text(&self, side: usize) -> String {
        let (accepting, edges) = &self.sides[side];
        let mut text = format!("mvpa 1\nstacks {}\ninitial 0\n", self.stacks);
        for on in 0..3 * self.stacks {
            _ = writeln!(text, "{} {} {on}", ["call", "return", "internal"][on % 3], 1 + on / 3);
        }
        accepting.iter().for_each(|state| _ = writeln!(text, "final {state}"));
        for &(from, on, to) in edges {
            let actions = [&[" push g"][..], &[" pop g", " pop _"], &[""]][on % 3];
            actions.iter().for_each(|action| _ = writeln!(text, "{from} {on} -> {to}{action}"));
        }
        text
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "# within {}\n# left\n{}# right\n{}", self.bound, self.text(0), self.text(1))
    }
}

/// The words of an automaton that are within a bound.
struct Within<'a>(&'a Nfa, Bound);

impl Automaton for Within<'_> {
    /// With the last stack, and how often it has changed or gone down.
    type State = (<Nfa as Automaton>::State, Option<usize>, u32);
    type Symbol = SymbolId;

    fn initial_states(&self) -> impl Iterator<Item = Self::State> {
        self.0.initial_states().map(|state| (state, None, 0))
    }

    fn symbols(&self, from: &Self::State, out: &mut Vec<SymbolId>) {
        self.0.symbols(&from.0, out);
    }

    fn successors(
        &self,
        &(from, last, spent): &Self::State,
        on: &SymbolId,
        out: &mut Vec<Self::State>,
    ) {
        let stack = on.index() / 3;
        let (costs, allowed) = match self.1 {
            Bound::Rounds(rounds) => (last > Some(stack), rounds - 1),
            Bound::Switches(switches) => (last.is_some_and(|last| last != stack), switches),
        };
        let spent = spent + u32::from(costs);
        let edges = self.0.edges(from).iter().filter(|edge| edge.0 == *on && spent <= allowed);
        out.extend(edges.map(|edge| (edge.1, Some(stack), spent)));
    }

    fn is_accepting(&self, state: &Self::State) -> bool {
        self.0.is_accepting(&state.0)
    }
}

/// Evidence against `answer` to the question whether `left` is within `right`.
fn judge(
    answer: Answer<&str>,
    left: &Within,
    right: &Nfa,
    budget: &Budget,
) -> Result<Option<String>, Stop> {
    let mut is_right = include(left, right, budget)?.holds() == answer.holds();
    if let Some(word) = answer.word() {
        let word: Vec<_> =
            word.iter().filter_map(|name| name.parse().ok().map(SymbolId::at)).collect();
        is_right &= accepts(left, &word, budget)? && !accepts(right, &word, budget)?;
    }
    Ok((!is_right).then(|| format!("{answer:?}")))
}

impl Check for Stackless {
    const NAME: &'static str = "mvpa";
    type Case = Case;

    fn generate(&self, _: u64, random: &mut Generator) -> anyhow::Result<Case> {
        let stacks = 1 + random.below(3);
        let amount = random.below(4) as u32;
        let bound =
            if random.below(2) == 0 { Bound::Rounds(1 + amount) } else { Bound::Switches(amount) };
        let sides = [(6, 1), (4, 9)].map(|(states, density)| {
            let (states, mut below) = (1 + random.below(states), |limit| random.below(limit));
            let accepting = (0..density / 3 + 1).map(|_| below(states)).collect();
            let edges = (0..density * states * stacks)
                .map(|_| (below(states), below(3 * stacks), below(states)));
            (accepting, edges.collect())
        });
        Ok(Case { stacks, bound, sides })
    }

    fn check(&self, case: &Case, claims: &mut Claims) -> Result<(), Fault> {
        let [left, right] =
            [0, 1].map(|side| case.text(side).parse::<Table>().expect("well-formed"));
        let [ours, theirs] =
            case.sides.clone().map(|(accepting, edges)| families::numbered([0], accepting, edges));
        let (bound, nothing) = (case.bound, families::numbered([0], [], []));
        let all = families::numbered([0], [0], (0..3 * case.stacks).map(|on| (0, on, 0)));
        claims.refute("Emptiness, as for finite automata", || {
            judge(left.empty(bound, &budget())?, &Within(&ours, bound), &nothing, &budget())
        })?;
        for method in [Method::Auto, Method::AlongTheWord, Method::StackByStack] {
            claims.refute(&format!("{method:?}: inclusion, as for finite automata"), || {
                let answer =
                    left.include(&right, bound, method, &budget()).map_err(|_| Stop::Work)?;
                judge(answer, &Within(&ours, bound), &theirs, &budget())
            })?;
        }
        claims.refute("Universality, as for finite automata", || {
            judge(
                right.universal(bound, Method::Auto, &budget())?,
                &Within(&all, bound),
                &theirs,
                &budget(),
            )
        })?;
        claims.refute("The complement meets just the rejected words", || {
            let outside = left
                .intersect(&right.complement(bound, &budget())?, &budget())
                .map_err(|_| Stop::Work)?;
            // The complement must keep to the bound by itself.
            judge(
                outside.empty(Bound::Rounds(9), &budget())?,
                &Within(&ours, bound),
                &theirs,
                &budget(),
            )
        })
    }

    fn smaller(&self, case: &Case) -> Vec<Case> {
        let without = |(side, gone)| {
            let mut smaller: Case = case.clone();
            let (_, edges): &mut (_, Vec<_>) = &mut smaller.sides[side];
            edges.remove(gone);
            smaller
        };
        (0..2)
            .flat_map(|side| (0..case.sides[side].1.len()).map(move |gone| (side, gone)))
            .map(without)
            .collect()
    }
}
