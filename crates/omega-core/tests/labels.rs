//! Labels and letter classes against truth tables, on propositions below and above the first eight.

use omega_core::label::{ClassId, Classes, Label, Labels, Proposition};
use omega_core::{Budget, Id, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Bit `i` of a letter is the value of `USED[i]`, so a `u64` is a whole function.
const USED: [usize; 6] = [0, 6, 7, 8, 20, 300];

fn label_of(function: u64, labels: &mut Labels) -> Result<Label, Stop> {
    let cube = |letter: usize| {
        (0..6).rev().map(|i| (Proposition::at(USED[i]), letter >> i & 1 != 0)).collect::<Vec<_>>()
    };
    let cubes = omega_core::set::ones(function).map(|letter| labels.cube(&mut cube(letter)));
    let cubes = cubes.collect::<Result<Vec<_>, _>>()?;
    labels.union(cubes)
}

fn function_of(label: Label, labels: &Labels) -> u64 {
    let holds = |letter: usize, p: Proposition| {
        USED.iter().position(|&used| used == p.index()).is_some_and(|i| letter >> i & 1 != 0)
    };
    (0..64).map(|letter| u64::from(labels.contains(label, |p| holds(letter, p))) << letter).sum()
}

/// Any function, a sparse one, or one of the first three propositions.
fn function() -> impl Strategy<Value = u64> {
    prop_oneof![
        any::<u64>(),
        any::<[u64; 4]>().prop_map(|[a, b, c, d]| a & b & c & d),
        any::<[u8; 2]>().prop_map(|[a, b]| u64::from_le_bytes([a & b; 8])),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn operators_agree_with_truth_tables_and_give_canonical_labels(f in function(), g in function()) {
        let labels = &mut Labels::default();
        let (one, other) = (label_of(f, labels)?, label_of(g, labels)?);
        let results = [(labels.and(one, other)?, f & g), (labels.or(one, other)?, f | g), (labels.minus(one, other)?, f & !g), (labels.not(one)?, !f)];
        for (label, function) in results {
            prop_assert_eq!(function_of(label, labels), function);
            prop_assert_eq!(label, label_of(function, labels)?);
        }
        prop_assert_eq!(labels.intersects(one, other)?, f & g != 0);
        prop_assert_eq!(labels.are_disjoint([one, other])?, f & g == 0);
        prop_assert_eq!(labels.implies(one, other)?, f & !g == 0);
        let least = labels.least_letter(one);
        prop_assert_eq!(least.map(|letter| labels.contains(one, |p| letter.contains(&p))), (f != 0).then_some(true));
    }

    #[test]
    fn a_class_is_the_letters_that_are_in_the_same_labels(functions in vec(function(), 0..6)) {
        let labels = &mut Labels::default();
        let list = functions.iter().map(|&f| label_of(f, labels)).collect::<Result<Vec<_>, _>>()?;
        let classes = Classes::new(&list, labels, &Budget::unlimited())?;
        let letters = |class| function_of(classes.letters(class), labels);
        let class_of = |letter: usize| functions.iter().fold(!0, |all, &f| all & if f >> letter & 1 != 0 { f } else { !f });
        let mut expected: Vec<_> = omega_core::set::ones(functions.iter().fold(0, |all, f| all | f)).map(class_of).collect();
        expected.sort_unstable();
        expected.dedup();
        let mut found: Vec<_> = ClassId::range(classes.count()).map(letters).collect();
        found.sort_unstable();
        prop_assert_eq!(found, expected);
        for (position, &function) in functions.iter().enumerate() {
            prop_assert_eq!(classes.of_label(position).iter().map(|&class| letters(class)).sum::<u64>(), function);
        }
    }
}

#[test]
fn a_question_builds_no_label() -> Result<(), Stop> {
    let mut labels = Labels::default();
    // Each says that two vectors are equal. Their conjunction has 4^PAIRS nodes.
    const PAIRS: usize = 10;
    let mut equal = |offset: usize| {
        (0..PAIRS).try_fold(Label::TRUE, |all, at| {
            let pair = [0, 2 * PAIRS].map(|side| Proposition::at(8 + offset + 2 * at + side));
            let [on, off] = [true, false].map(|value| labels.cube(&mut pair.map(|p| (p, value))));
            let same = labels.or(on?, off?)?;
            labels.and(all, same)
        })
    };
    let (one, other) = (equal(0)?, equal(1)?);
    let before = labels.index_bound();
    assert!(labels.intersects(one, other)? && !labels.implies(one, other)?);
    assert_eq!(labels.index_bound(), before);
    Ok(())
}
