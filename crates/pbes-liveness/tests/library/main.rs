//! The library as its users see it: text in; verdicts, evidence, text and faults out.

mod data;
mod limits;
mod liveness;
mod printing;
mod reading;
mod rules;
mod solving;

use pbes_liveness::analysis::{Algorithm, reduce};
use pbes_liveness::{Budget, Options, Pbes, SolveError, Solved, Source, solve};
use rand::{RngExt, SeedableRng};

const PLAIN: Options = Options { reduction: None };

fn budget() -> Budget {
    Budget::unlimited().with_max_states(100_000)
}

fn try_read(text: &str) -> Result<Pbes, String> {
    Pbes::read(&Source::new("f", text), &budget()).map_err(|error| error.to_string())
}

fn read(text: &str) -> Pbes {
    try_read(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn plain(text: &str) -> Result<Solved, SolveError> {
    solve(&read(text), &PLAIN, &budget())
}

/// The verdict as written, printed, and reduced in both ways. All must agree, with evidence.
fn verdict(text: &str) -> bool {
    let reduced = |algorithm| reduce(&read(text), algorithm, &budget()).unwrap().to_string();
    let forms = [
        text.to_owned(),
        read(text).to_string(),
        reduced(Algorithm::Local),
        reduced(Algorithm::Global),
    ];
    let verdicts = forms.each_ref().map(|form| {
        let solved = plain(form).unwrap_or_else(|error| panic!("{error} in\n{form}"));
        assert_eq!(
            solved.evidence(&budget()).unwrap().check(&read(form), &budget()),
            Ok(()),
            "{form}"
        );
        solved.verdict()
    });
    assert_eq!(verdicts, [verdicts[0]; 4], "{}", forms.join("\n"));
    verdicts[0]
}

/// Seeded numbers below a bound.
fn random(seed: u64) -> impl FnMut(usize) -> usize {
    let mut stream = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    move |bound| stream.random_range(0..bound as u32) as usize
}
