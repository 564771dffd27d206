//! Targets whose bytes are the choices of a generator, so that every input is well formed.

use std::fmt::Write;

use arbitrary::Unstructured;
use omega_automaton::{OmegaAutomaton, format};
use omega_complement::inclusion::{self, Algorithm, Simulation, counterexample};
use omega_complement::{Method, Options, Target, determinize};
use pbes_liveness::families::Random;
use pbes_liveness::{Pbes, analysis};

use crate::equations::verdict;
use crate::{budget, read_back};

/// Gives 0 for every choice once its bytes run out.
struct Choices<'a>(Unstructured<'a>);

impl Choices<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.0.choose_index(bound).unwrap_or(0)
    }

    fn among<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// An automaton of up to eight states. The last proposition lies beyond the truth tables.
    fn automaton(&mut self) -> OmegaAutomaton {
        const LABELS: &[&str] = &["t", "0", "!0", "1", "!1", "0&1", "!0&1", "0&!1", "0|8", "!0&!8"];
        const MARKS: &[&str] = &["", "0", "1", "0 1", "2", "0 2", "1 2", "0 1 2"];
        const CONDITIONS: &[&str] = &[
            "Inf(0)",
            "Inf(0)&Inf(1)",
            "Inf(0)&Inf(1)&Inf(2)",
            "t",
            "Fin(0)",
            "Fin(0)&Inf(1)",
            "(Fin(0)|Inf(1))&Inf(2)",
            "Inf(0)|(Fin(1)&Inf(!2))",
        ];
        let (states, condition) = (1 + self.below(8), self.among(CONDITIONS));
        let mut text = format!(
            r#"HOA: v1 AP: 9 "a" "b" "c" "d" "e" "f" "g" "h" "i" Acceptance: 3 {condition}
               Start: 0 Start: {} --BODY--"#,
            self.below(states)
        );
        for state in 0..states {
            let _ = write!(text, "\nState: {state}");
            for _ in 0..self.below(7) {
                let (label, target) = (self.among(LABELS), self.below(states));
                let _ = write!(text, " [{label}] {target} {{{}}}", self.among(MARKS));
            }
        }
        format::parse(&(text + " --END--")).expect("the text is well formed")
    }
}

/// The dual of the deterministic automaton: a complement that needs no assembly.
fn reference_complement(automaton: &OmegaAutomaton) -> Option<OmegaAutomaton> {
    let mut rejected = determinize(automaton, &budget()).ok()?;
    rejected.acceptance = rejected.acceptance.dual();
    Some(rejected)
}

fn are_disjoint(one: &OmegaAutomaton, other: &OmegaAutomaton) -> Option<bool> {
    one.product(other, &budget()).ok()?.is_empty(&budget()).ok()
}

/// The result of a method is disjoint from its input, and has every word of a second complement.
pub fn complement(bytes: &[u8]) -> Option<()> {
    let mut choices = Choices(Unstructured::new(bytes));
    let targets = [Target::Buchi, Target::Generalized, Target::Any];
    let options =
        Options { method: choices.among(Method::ALL), acceptance: choices.among(&targets) };
    let given = choices.automaton();
    let result = omega_complement::complement(&given, &options, &budget()).ok()?;
    assert!(are_disjoint(&given, &result)?, "{options:?} keeps a word of\n{given}");
    let reference = reference_complement(&given)?;
    assert!(are_disjoint(&given, &reference)?, "determinisation loses a word of\n{given}");
    let missing = counterexample(&reference, &result, &Default::default(), &budget()).ok()?;
    assert!(missing.is_none(), "{options:?} misses {missing:?} for\n{given}");
    Some(())
}

/// An algorithm agrees with complement-then-intersect, and its word separates the two sides.
pub fn inclusion(bytes: &[u8]) -> Option<()> {
    let mut choices = Choices(Unstructured::new(bytes));
    let (algorithm, simulation) = (choices.among(Algorithm::ALL), choices.among(Simulation::ALL));
    let options = inclusion::Options { algorithm, simulation };
    let (right, left) = (choices.automaton(), choices.automaton());
    let holds = match counterexample(&left, &right, &options, &budget()).ok()? {
        Some(word) => {
            left.accepts(&word, &budget()).ok()?.is_some()
                && right.accepts(&word, &budget()).ok()?.is_none()
        }
        None => are_disjoint(&left, &reference_complement(&right)?)?,
    };
    assert!(holds, "{options:?} is wrong on\n{left}\n{right}");
    Some(())
}

/// A system, and each reduction of it as it is printed, has the verdict of plain iteration.
pub fn reduction(bytes: &[u8]) -> Option<()> {
    let mut choices = Choices(Unstructured::new(bytes));
    let system = Random::new(|bound| choices.below(bound));
    let (pbes, expected) = (read_back(&system.to_string(), Pbes::read)?, system.verdict());
    assert_eq!(verdict(&pbes)?, expected, "\n{system}");
    for algorithm in [analysis::Algorithm::Local, analysis::Algorithm::Global] {
        let text = analysis::reduce(&pbes, algorithm, &budget()).ok()?.to_string();
        let found = verdict(&read_back(&text, Pbes::read)?)?;
        assert_eq!(found, expected, "{algorithm:?} made\n{text}\nof\n{system}");
    }
    Some(())
}
