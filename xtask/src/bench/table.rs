//! Ratios against the best peer, and their table in Markdown.

use std::time::Duration;

use super::Answer;
use super::process::{Cost, Outcome};

/// Below these, a ratio says more about starting a process than about the work.
const HARD: Duration = Duration::from_millis(50);
const LARGE: u64 = 20_000_000;

pub const LEGEND: &str = "\
Under a program: the cases that it solved. Ratios are geometric means; in brackets is the worst case.
speed: the fastest peer's time over omega's; not finishing counts as the cap.
hard: the same, on the cases where either takes 50 ms or more.
size: omega's states over those of the smallest peer result.
memory: omega's peak over that of the leanest peer, on the cases where either is above 20 MB.
";

/// What all programs did on one case.
pub struct Comparison {
    pub name: String,
    pub ours: Outcome,
    pub peers: Vec<Outcome>,
    pub cap: Duration,
}

fn solved(outcome: &Outcome) -> Option<(Cost, Answer)> {
    if let Outcome::Solved(cost, answer) = *outcome { Some((cost, answer)) } else { None }
}

impl Comparison {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        [&self.ours].into_iter().chain(&self.peers)
    }

    /// Counts a peer as failed where another confirms our verdict against it.
    pub fn overrule_peers(&mut self) {
        let verdict = |outcome: &Outcome| solved(outcome)?.1.verdict;
        let Some(ours) = verdict(&self.ours) else { return };
        if self.peers.iter().any(|peer| verdict(peer) == Some(ours)) {
            let wrong = self.peers.iter_mut().filter(|peer| verdict(peer) == Some(!ours));
            wrong.for_each(|peer| *peer = Outcome::Failed);
        }
    }

    pub fn verdicts_differ(&self) -> bool {
        let says =
            |verdict| self.outcomes().filter_map(solved).any(|(_, a)| a.verdict == Some(verdict));
        says(true) && says(false)
    }

    /// Our time and the best peer's, if anyone solved the case. A peer that failed sets no time.
    pub fn times(&self) -> Option<(Duration, Duration)> {
        self.outcomes().find_map(solved)?;
        let time = |outcome: &Outcome| match outcome {
            Outcome::Solved(cost, _) => Some(cost.time),
            Outcome::Unsolved => Some(self.cap),
            Outcome::Failed => None,
        };
        Some((time(&self.ours).unwrap_or(self.cap), self.peers.iter().filter_map(time).min()?))
    }

    fn speed(&self, at_least: Duration) -> Option<f64> {
        let (ours, theirs) = self.times().filter(|&(ours, theirs)| ours.max(theirs) >= at_least)?;
        Some(theirs.div_duration_f64(ours))
    }

    /// Whether a peer is faster on a hard case.
    pub fn is_lost(&self) -> bool {
        self.speed(HARD).is_some_and(|speed| speed < 1.0)
    }

    /// Our amount of something, and the least of the peers'.
    fn amounts(&self, amount: fn((Cost, Answer)) -> Option<u64>) -> Option<(u64, u64)> {
        let amount = |outcome| amount(solved(outcome)?);
        Some((amount(&self.ours)?, self.peers.iter().filter_map(amount).min()?))
    }

    /// The empty language takes no state or one, by the taste of the program.
    fn size(&self) -> Option<f64> {
        let (ours, theirs) = self.amounts(|(_, answer)| Some(answer.states?.max(1) as u64))?;
        Some(ours as f64 / theirs as f64)
    }

    fn memory(&self) -> Option<f64> {
        let (ours, theirs) = self.amounts(|(cost, _)| Some(cost.memory))?;
        (ours.max(theirs) > LARGE).then_some(ours as f64 / theirs as f64)
    }

    /// Each program's time, memory and answer.
    pub fn line(&self, programs: &[&str]) -> String {
        let cell = |(program, outcome): (&&str, &Outcome)| {
            let (cost, answer) = match outcome {
                Outcome::Solved(cost, answer) => (describe(cost), *answer),
                Outcome::Unsolved => ("unsolved".to_owned(), Answer::default()),
                Outcome::Failed => ("failed".to_owned(), Answer::default()),
            };
            let answer =
                answer.states.map(|n| n.to_string()).or(answer.verdict.map(|v| v.to_string()));
            format!("{program} {cost:>17} {:>7}  ", answer.unwrap_or_default())
        };
        programs.iter().zip(self.outcomes()).map(cell).collect::<String>() + &self.name
    }
}

pub fn describe(cost: &Cost) -> String {
    format!("{:.4} s, {:>4} MB", cost.time.as_secs_f64(), cost.memory / 1_000_000)
}

/// The geometric mean, and the ratio that `worse` leaves.
fn summary(ratios: impl Iterator<Item = f64>, worse: fn(f64, f64) -> f64) -> String {
    let ratios: Vec<_> = ratios.collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let number = |ratio: f64| format!("{ratio:.*}", if ratio < 10.0 { 2 } else { 0 });
    let worst = ratios.into_iter().reduce(worse);
    worst.map_or("-".to_owned(), |worst| format!("{} ({})", number(mean), number(worst)))
}

fn row(name: &str, programs: usize, cases: &[&Comparison]) -> Vec<String> {
    let solved =
        |program| cases.iter().filter_map(|case| solved(case.outcomes().nth(program)?)).count();
    let counts = [cases.len()].into_iter().chain((0..programs).map(solved));
    let speed = |at_least| summary(cases.iter().filter_map(|case| case.speed(at_least)), f64::min);
    let amount = |ratio| summary(cases.iter().copied().filter_map(ratio), f64::max);
    let amounts = [Comparison::size as fn(&Comparison) -> _, Comparison::memory].map(amount);
    let cells = counts.map(|count| count.to_string()).chain([Duration::ZERO, HARD].map(speed));
    [name.to_owned()].into_iter().chain(cells).chain(amounts).collect()
}

pub fn render(programs: &[&str], families: &[(&str, Vec<Comparison>)]) -> String {
    let headings = [&["family", "cases"], programs, &["speed", "hard", "size", "memory"]].concat();
    let all: Vec<_> = families.iter().flat_map(|(_, cases)| cases).collect();
    let rows =
        families.iter().map(|(name, cases)| row(name, programs.len(), &Vec::from_iter(cases)));
    markdown(&headings, rows.chain([row("**all**", programs.len(), &all)]).collect())
}

/// A table whose first column is text, and whose others are numbers.
pub fn markdown(headings: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, headings.iter().map(|&heading| heading.to_owned()).collect());
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(2, usize::max);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let rule = |(column, width): (usize, &usize)| "-".repeat(width - 1) + ["-", ":"][column.min(1)];
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let line = |row: &Vec<String>| {
        let numbers =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |"));
        format!("| {:width$} |{}\n", row[0], numbers.collect::<String>(), width = widths[0])
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_taken_against_the_best_peer() {
        let solved = |millis, states| {
            Outcome::Solved(
                Cost { time: Duration::from_millis(millis), memory: millis * 2_000_000 },
                Answer { verdict: None, states: Some(states) },
            )
        };
        let cases = [
            (solved(10, 2), [solved(20, 8), solved(900, 4)]),
            (solved(125, 8), [Outcome::Unsolved, Outcome::Failed]),
            (Outcome::Unsolved, [solved(500, 1), Outcome::Unsolved]),
            (solved(1, 1), [Outcome::Failed, Outcome::Failed]),
            (Outcome::Unsolved, [Outcome::Unsolved, Outcome::Unsolved]),
        ];
        let cases = cases.map(|(ours, peers)| Comparison {
            name: String::new(),
            ours,
            peers: peers.into(),
            cap: Duration::from_secs(1),
        });
        // The speeds are 2, 8 and 1/2, of which the first is not hard.
        assert_eq!(
            row("all", 3, &cases.each_ref()).join(" "),
            "all 5 3 2 1 2.00 (0.50) 2.00 (0.50) 0.50 (0.50) 0.50 (0.50)"
        );
        assert_eq!(cases.each_ref().map(Comparison::is_lost), [false, false, true, false, false]);
    }
}
