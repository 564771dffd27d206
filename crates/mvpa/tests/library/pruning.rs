//! Sets whose signatures agree, so that only the exact test of inclusion tells them apart.
//!
//! Random automata are too small for that.

use mvpa::Method;

use super::*;

/// Two views differ only in the contents of stack 1. Those are infinite, so their prints are full.
#[test]
fn a_view_is_covered_only_by_one_with_all_its_stack_contents() {
    // What is pushed on the way from `S` to `E`, and those contents of up to two symbols, top first.
    let sets: [(&str, &[&str]); 5] = [
        ("S a -> S push g\nS c -> E", &["", "g", "gg"]),
        ("S a -> S push h\nS c -> E", &["", "h", "hh"]),
        ("S a -> S push g\nS a -> E push g", &["g", "gg"]),
        ("S a -> S push g\nS a -> E push h", &["h", "hg"]),
        ("S a -> S push h\nS a -> E push h", &["h", "hh"]),
    ];
    for (one, other) in sets.iter().flat_map(|one| sets.iter().map(move |other| (one, other))) {
        for wanted in ["", "g", "h", "gg", "gh", "hg", "hh"] {
            let mut text = format!(
                "mvpa 1\nstacks 2\ncall 1 a\nreturn 1 b\ninternal 1 c\ninternal 2 n\n\
                initial p q\nfinal done\n{}\n{}\nE n -> d0\nd{} b -> done pop _\n",
                one.0.replace('S', "p"),
                other.0.replace('S', "q"),
                wanted.len()
            );
            for (depth, top) in wanted.chars().enumerate() {
                text += &format!("d{depth} b -> d{} pop {top}\n", depth + 1);
            }
            let table: Table = text.parse().unwrap();
            let is_reached = one.1.contains(&wanted) || other.1.contains(&wanted);
            for bound in [Bound::Switches(5), Bound::Rounds(3)] {
                let answer = mvpa::empty(&table, bound, &unlimited()).unwrap();
                assert_eq!(answer.holds(), !is_reached, "{text}");
            }
        }
    }
}

/// An automaton with one stack, and the internals `end`, `x0`, `x1` and so on.
fn with_letters(letters: usize, rest: &str, lines: impl Fn(usize) -> String) -> Table {
    let names: String = (0..letters).map(|letter| format!(" x{letter}")).collect();
    let lines: String = (0..letters).map(|letter| lines(letter) + "\n").collect();
    format!("mvpa 1\nstacks 1\ninternal 1 end{names}\n{rest}\n{lines}").parse().unwrap()
}

/// Each letter leads to a macrostate of its own, and there are more than a signature has bits.
#[test]
fn a_macrostate_is_covered_only_by_a_subset() {
    const LETTERS: usize = 600;
    let rest = "initial p\nfinal f\nq end -> f";
    let left = with_letters(LETTERS, rest, |letter| format!("p x{letter} -> q"));
    for rejected in [0, LETTERS / 2, LETTERS - 1] {
        let right = with_letters(LETTERS, "initial p\nfinal f", |letter| {
            let last = if letter == rejected { "dead" } else { "f" };
            format!("p x{letter} -> q{letter}\nq{letter} end -> {last}")
        });
        let answer = left.include(&right, Bound::Rounds(1), Method::AlongTheWord, &unlimited());
        assert_eq!(answer.unwrap().word(), Some(&[&*format!("x{rejected}"), "end"][..]));
    }
}

/// Each letter has an interface of its own. Those from the last state are rejected.
#[test]
fn a_set_of_interfaces_is_covered_only_by_a_subset() {
    const STATES: usize = 24;
    let letters = STATES * STATES;
    let left = with_letters(letters, "initial p\nfinal f", |letter| format!("p x{letter} -> f"));
    let states = |count| (0..count).map(|state| format!(" q{state}")).collect::<String>();
    let rest = format!("final{}\ninitial{}", states(STATES), states(STATES - 1));
    let right = with_letters(letters, &rest, |letter| {
        format!("q{} x{letter} -> q{}", letter / STATES, letter % STATES)
    });
    let answer = left.include(&right, Bound::Rounds(1), Method::StackByStack, &unlimited());
    let answer = answer.unwrap();
    assert!(answer.word().is_some_and(|word| has_run(&left, word) && !has_run(&right, word)));
}
