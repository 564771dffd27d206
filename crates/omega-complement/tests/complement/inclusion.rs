//! Each algorithm for inclusion against complement-then-intersect, and each word against the definition.

use omega_complement::inclusion::{self, Algorithm, Options, Side, Simulation};
use omega_complement::omega_automaton::random::{Generator, Model};
use omega_complement::omega_automaton::{Lasso, format};
use omega_complement::{Automaton, Budget, OmegaAutomaton, Stop, buchi, complement};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::generate::{hoa, parse};
use crate::oracle;

fn all_options() -> impl Iterator<Item = Options> {
    Algorithm::ALL
        .iter()
        .flat_map(|&algorithm| {
            [Simulation::Never, Simulation::First]
                .map(|simulation| Options { algorithm, simulation })
        })
        .chain([Options::default()])
}

/// The verdict by way of the whole complement, unless that is large.
fn expected(left: &OmegaAutomaton, right: &OmegaAutomaton) -> Option<bool> {
    let budget = Budget::unlimited().with_allowance(1 << 23);
    let rejected = complement(right, &Default::default(), &budget).ok()?;
    left.product(&rejected, &budget).and_then(|both| both.is_empty(&budget)).ok()
}

fn accepts(automaton: &OmegaAutomaton, word: &Lasso) -> bool {
    automaton.accepts(word, &Budget::unlimited()).unwrap().is_some()
}

/// Like [`accepts`], by the definition, for the generated automata over `a` and `b`.
fn accepts_by_definition(automaton: &OmegaAutomaton, word: &Lasso) -> bool {
    let code =
        |letter: &&str| u8::from(!letter.contains("!a")) | u8::from(!letter.contains("!b")) << 1;
    let codes = word.letters().map(code);
    oracle::accepts(automaton, &(codes.stem, codes.cycle))
}

/// Puts the pair to every algorithm, and gives the verdict.
fn check(
    left: &OmegaAutomaton,
    right: &OmegaAutomaton,
    accepts: fn(&OmegaAutomaton, &Lasso) -> bool,
) -> Option<bool> {
    let expected = expected(left, right)?;
    for options in all_options() {
        let budget = Budget::unlimited().with_allowance(1 << 24);
        match inclusion::counterexample(left, right, &options, &budget) {
            Ok(None) => assert!(expected, "{options:?}\n{left}{right}"),
            Ok(Some(word)) => assert!(
                !expected && accepts(left, &word) && !accepts(right, &word),
                "{options:?}: {word}\n{left}{right}"
            ),
            Err(stop) => assert!(stop == Stop::Work && options != Options::default()),
        }
    }
    Some(expected)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_algorithm_agrees_with_the_complement(left in hoa(4), right in hoa(5)) {
        let (left, right) = (parse(&left), parse(&right));
        check(&left, &right, accepts_by_definition);
        // Random pairs are seldom included, and then for a plain reason.
        let both = left.product(&right, &Budget::unlimited())?;
        prop_assert_ne!(check(&both, &right, accepts_by_definition), Some(false));
        check(&left, &both, accepts_by_definition);
    }

    #[test]
    fn a_difference_names_the_side_that_accepts(left in hoa(4), right in hoa(4)) {
        let (left, right, budget) = (parse(&left), parse(&right), Budget::unlimited());
        let (Some(forth), Some(back)) = (expected(&left, &right), expected(&right, &left)) else { return Ok(()) };
        let found = inclusion::difference(&left, &right, &Options::default(), &budget)?;
        prop_assert_eq!(found.is_none(), forth && back);
        if let Some(found) = found {
            let verdicts = [&left, &right].map(|side| accepts_by_definition(side, &found.word));
            prop_assert_eq!(verdicts, [Side::Left, Side::Right].map(|side| side == found.accepted_by));
        }
    }

    #[test]
    fn an_automaton_and_its_complement_are_universal_together(text in hoa(4)) {
        let (given, budget) = (parse(&text), Budget::unlimited());
        let Ok(rejected) = complement(&given, &Default::default(), &Budget::unlimited().with_max_states(40)) else { return Ok(()) };
        let word = inclusion::rejected_word(&given, &Options::default(), &budget)?;
        prop_assert_eq!(word.is_none(), rejected.is_empty(&budget)?);
        prop_assert!(word.is_none_or(|word| !accepts_by_definition(&given, &word)));
        let either = given.union(&rejected, &budget)?;
        prop_assert!(inclusion::rejected_word(&either, &Options::default(), &budget)?.is_none());
    }
}

/// Dense right sides have no short refutation by a prefix, so the cycles decide.
#[test]
fn each_algorithm_agrees_on_tabakov_vardi_pairs_and_on_many_propositions() {
    let (mut random, mut verdicts) = (Generator::new(4), [0; 2]);
    for index in 0..500 {
        let few =
            Model { states: 2 + index % 4, propositions: 1, density: 1.4, sets: 1, accepting: 0.5 };
        let density = 1.6 + (index % 5) as f64 / 4.0;
        let many = Model { states: 4 + index % 7, density, accepting: 0.2, ..few };
        let [left, right] = if index % 4 == 0 {
            let models = [Model { density: 2.0, ..few }, Model { density: 2.5 * density, ..many }];
            models.map(|model| random.with_cubes(&Model { propositions: 11, ..model }, 2))
        } else {
            [few, many].map(|model| random.tabakov_vardi(&model))
        };
        if let Some(verdict) = check(&left.unwrap(), &right.unwrap(), accepts) {
            verdicts[usize::from(verdict)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn a_large_deterministic_side_gives_the_verdict_of_the_search() -> Result<(), Stop> {
    let counter = |step: usize, marked: usize| {
        let state = |at: usize| {
            let marks = if at.is_multiple_of(marked) { "{0}" } else { "" };
            format!("State: {at} {marks} [0] {} [!0] {}\n", (at + 1) % 6000, at * step % 6000)
        };
        let body: String = (0..6000).map(state).collect();
        parse(&format!("HOA: v1 Start: 0 AP: 1 \"a\" Acceptance: 1 Inf(0) --BODY-- {body} --END--"))
    };
    let (often, seldom, other) = (counter(7, 2), counter(7, 4), counter(11, 4));
    let by_search = Options { algorithm: Algorithm::Product, ..Options::default() };
    for (left, right) in [(&seldom, &often), (&often, &seldom), (&other, &seldom)] {
        let [one, two] = [1, 2].map(|threads| {
            let budget = Budget::unlimited().with_threads(threads);
            inclusion::counterexample(left, right, &Options::default(), &budget).unwrap()
        });
        let expected = inclusion::counterexample(left, right, &by_search, &Budget::unlimited())?;
        assert_eq!(one.is_some(), expected.is_some());
        assert_eq!(one.as_ref().map(Lasso::to_string), two.as_ref().map(Lasso::to_string));
        assert!(one.is_none_or(|word| accepts(left, &word) && !accepts(right, &word)));
    }
    let found = inclusion::difference(&seldom, &often, &Options::default(), &Budget::unlimited())?;
    assert_eq!(found.map(|found| found.accepted_by), Some(Side::Right));
    Ok(())
}

fn word_of(left: &str, right: &str) -> Option<String> {
    let [left, right] = [left, right].map(|text| format::parse(text).unwrap());
    let budget = Budget::unlimited();
    let mut words = all_options().map(|options| {
        let word = inclusion::counterexample(&left, &right, &options, &budget).unwrap();
        word.map(|word| word.to_string())
    });
    let first = words.next()?;
    words.for_each(|other| assert_eq!(other, first));
    first
}

#[test]
fn names_are_matched_and_not_positions() {
    let always = |names: &str, label: &str| {
        format!(
            "HOA: v1 Start: 0 AP: {names} Acceptance: 0 t --BODY-- State: 0 [{label}] 0 --END--"
        )
    };
    let a_not_b = always(r#"2 "a" "b""#, "0&!1");
    assert_eq!(word_of(&a_not_b, &always(r#"2 "b" "a""#, "1&!0")), None);
    assert_eq!(word_of(&a_not_b, &always(r#"1 "b""#, "0")).unwrap(), "cycle{a & !b}");
    assert_eq!(word_of("x,[0]->[0]\n", "y,[0]->[0]\nx,[0]->[0]\n"), None);
    assert_eq!(word_of("z,[0]->[0]\n", "y,[0]->[0]\nx,[0]->[0]\n").unwrap(), r#"cycle{"z"}"#);
}

#[test]
fn independent_guards_are_not_multiplied_out() {
    let names: String = (0..60).map(|p| format!(" \"p{p}\"")).collect();
    let edges: String = (0..60).map(|p| format!(" [{p}] {} {{0}}", p + 1)).collect();
    let rest: String = (0..60).map(|p| format!(" State: {} [t] 0 [{p}] 0 {{0}}", p + 1)).collect();
    let text = format!(
        "HOA: v1 Start: 0 AP: 60{names} Acceptance: 1 Inf(0) --BODY-- State: 0 [t] 0{edges}{rest} --END--"
    );
    let (often_any, budget) = (parse(&text), Budget::unlimited().with_allowance(1 << 20));
    let word = inclusion::rejected_word(&often_any, &Options::default(), &budget).unwrap().unwrap();
    assert!(!accepts(&often_any, &word));
}

#[test]
fn a_budget_that_runs_out_gives_no_verdict() {
    let model = Model { states: 40, propositions: 1, density: 1.8, sets: 1, accepting: 0.2 };
    let given = Generator::new(2).tabakov_vardi(&model).unwrap();
    for &algorithm in Algorithm::ALL {
        let options = Options { algorithm, simulation: Simulation::Never };
        let ask = |budget| inclusion::counterexample(&given, &given, &options, &budget).err();
        assert_eq!(ask(Budget::unlimited().with_max_states(20)), Some(Stop::States(20)));
        assert_eq!(ask(Budget::unlimited().with_allowance(5000)), Some(Stop::Work));
    }
}

/// A counter with no bound, or with `top` as its last value. From `faulty` on it can also idle.
struct Counter {
    top: u64,
    faulty: u64,
}

impl Automaton for Counter {
    type State = u64;
    type Symbol = &'static str;

    fn initial_states(&self) -> impl Iterator<Item = u64> {
        [0].into_iter()
    }

    fn symbols(&self, _: &u64, out: &mut Vec<&'static str>) {
        out.extend(["idle", "up", "reset"]);
    }

    fn successors(&self, &from: &u64, on: &&'static str, out: &mut Vec<u64>) {
        out.extend(match *on {
            "idle" => (from >= self.faulty).then_some(from),
            "up" => (from < self.top).then_some(from + 1),
            _ => Some(0),
        });
    }

    fn is_accepting(&self, _: &u64) -> bool {
        true
    }
}

/// Accepts when "reset" comes infinitely often. It knows no "idle" unless it is told to.
struct Resets(&'static [&'static str]);

impl Automaton for Resets {
    type State = bool;
    type Symbol = &'static str;

    fn initial_states(&self) -> impl Iterator<Item = bool> {
        [false].into_iter()
    }

    fn symbols(&self, _: &bool, out: &mut Vec<&'static str>) {
        out.extend(self.0);
    }

    fn successors(&self, _: &bool, on: &&'static str, out: &mut Vec<bool>) {
        out.push(*on == "reset");
    }

    fn is_accepting(&self, reset: &bool) -> bool {
        *reset
    }
}

#[test]
fn an_endless_left_side_is_explored_only_as_far_as_needed() {
    let budget = Budget::unlimited().with_max_states(1 << 20);
    for property in [Resets(&["reset", "idle", "up"]), Resets(&["reset", "up"])] {
        for faulty in [0, 7, 3000] {
            let counter = Counter { top: u64::MAX, faulty };
            let run = inclusion::of_automata(&counter, &property, &Options::default(), &budget);
            let run = run.unwrap().expect("the counter can idle");
            assert!(run.iter().any(|&step| step == (faulty, "idle")));
            let word = run.map(|&(_, symbol)| symbol);
            assert!(buchi::accepts(&counter, &word, &budget).unwrap().is_some());
        }
        let sound = Counter { top: 3000, faulty: u64::MAX };
        assert_eq!(
            inclusion::of_automata(&sound, &property, &Options::default(), &budget),
            Ok(None)
        );
    }
    let (endless, budget) =
        (Counter { top: u64::MAX, faulty: u64::MAX }, budget.with_max_states(2000));
    let verdict =
        inclusion::of_automata(&endless, &Resets(&["reset", "up"]), &Options::default(), &budget);
    assert_eq!(verdict, Err(Stop::States(2000)));
}
