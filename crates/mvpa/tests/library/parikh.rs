//! The Parikh image against the counts of all short words.

use mvpa::parikh::Image;

use super::*;

const LENGTH: u64 = 4;

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn the_short_members_are_the_counts_of_the_short_words(table in (1..=3_usize).prop_flat_map(|stacks| table(stacks, 4, 3)), bound in bound(2, 3)) {
        let budget = unlimited().with_allowance(20_000_000);
        let Ok(set) = Image::new(&table, bound, &budget)?.semilinear(&budget) else {
            return Err(TestCaseError::reject("too large"));
        };
        let count = |word: Word| -> Vec<u64> {
            table.alphabet().symbols().map(|symbol| word.iter().filter(|&&it| it == symbol).count() as u64).collect()
        };
        let expected: BTreeSet<_> = bounded_language(&table, LENGTH as usize, bound).into_iter().map(count).collect();
        let mut members = BTreeSet::new();
        for part in set.parts() {
            let (mut pending, mut own) = (vec![part.base.clone()], BTreeSet::new());
            while let Some(member) = pending.pop() {
                if member.iter().sum::<u64>() <= LENGTH && own.insert(member.clone()) {
                    pending.extend(part.periods.iter().map(|it| it.iter().zip(&member).map(|(a, b)| a + b).collect()));
                }
            }
            members.append(&mut own);
        }
        prop_assert_eq!(&members, &expected);
        for counts in all_words(&table, 2, Bound::Switches(2)).into_iter().map(count) {
            prop_assert_eq!(set.contains(&counts, &unlimited())?, expected.contains(&counts));
        }
    }
}

fn image(table: &Table, bound: Bound) -> String {
    let set = Image::new(table, bound, &unlimited()).unwrap().semilinear(&unlimited()).unwrap();
    set.display(table.alphabet()).to_string()
}

#[test]
fn the_standard_example_is_one_linear_set() {
    let table = families::counts(3).unwrap();
    for bound in
        [Bound::Rounds(2), Bound::Rounds(u32::MAX), Bound::Switches(5), Bound::Switches(u32::MAX)]
    {
        assert_eq!(image(&table, bound), "(a1 b1 a2 b2 a3 b3) (a1 b1)* (a2 b2)* (a3 b3)*\n");
    }
    assert_eq!(image(&table, Bound::Switches(4)), "");
}

/// Its grammar is not linear: a tree has two subtrees.
#[test]
fn binary_trees_have_one_leaf_more_than_forks() {
    let text = "mvpa 1\nstacks 1\ncall 1 a\nreturn 1 b\ninternal 1 leaf end\ninitial start\nfinal done\n\
        start a -> in push root\nin leaf -> out\nin a -> in push l\nout b -> mid pop l\n\
        mid a -> in push r\nout b -> out pop r\nout b -> done pop root";
    assert_eq!(image(&text.parse().unwrap(), Bound::Rounds(1)), "(a b leaf) (a^2 b^2 leaf)*\n");
}
