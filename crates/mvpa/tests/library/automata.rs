//! Questions and operations.

use std::collections::BTreeSet;

use mvpa::{
    ByDebug, Determinized, Interface, Interfaces, Intersection, Method, Printers, Renamed, Role,
    Side, StackId, Stop, Union,
};

use super::*;

fn pair(states: usize, density: usize) -> impl Strategy<Value = (Table, Table)> {
    (1..=3_usize).prop_flat_map(move |stacks| {
        (table(stacks, states, density), table(stacks, states, 3 * density))
    })
}

fn any_table(states: usize, density: usize) -> impl Strategy<Value = Table> {
    (1..=3_usize).prop_flat_map(move |stacks| table(stacks, states, density))
}

fn lower(bound: Bound) -> Option<Bound> {
    match bound {
        Bound::Rounds(rounds) => (rounds > 1).then(|| Bound::Rounds(rounds - 1)),
        Bound::Switches(switches) => switches.checked_sub(1).map(Bound::Switches),
    }
}

/// Emptiness by guessing the switch states, on each schedule.
fn is_eagerly_empty(table: &Table, bound: Bound) -> bool {
    let stacks = || StackId::range(table.stacks());
    let schedules = match bound {
        Bound::Rounds(rounds) => vec![(0..rounds).flat_map(|_| stacks()).collect()],
        Bound::Switches(switches) => {
            (0..=switches).fold(vec![Vec::new()], |shorter: Vec<Vec<_>>, _| {
                shorter
                    .iter()
                    .flat_map(|start| stacks().map(|next| [&start[..], &[next]].concat()))
                    .collect()
            })
        }
    };
    let states: Vec<_> = table.states().collect();
    schedules.iter().all(|schedule| {
        let interfaces = Interfaces::of_schedule(table, &states, schedule, &unlimited()).unwrap();
        let reached = interfaces.compose(table.initial_states(), &unlimited()).unwrap();
        !reached.iter().any(|state| table.is_accepting(state))
    })
}

fn listed(
    automaton: impl Mvpa<Symbol = SymbolId, State: std::fmt::Debug, StackSymbol: std::fmt::Debug>,
    like: &Table,
) -> Table {
    let symbols = |symbol: &SymbolId| like.alphabet().name(*symbol).to_owned();
    let printers = Printers { states: &ByDebug, symbols: &symbols, stack_symbols: &ByDebug };
    let table: Table = Table::explore(automaton, None, &printers, &unlimited())
        .unwrap()
        .to_string()
        .parse()
        .unwrap();
    let [_, aligned] = like.align(&table, &unlimited()).unwrap();
    aligned.into_owned()
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn emptiness_agrees_with_guessing_the_switch_states(table in any_table(7, 3), bound in bound(2, 2)) {
        prop_assert_eq!(table.empty(bound, &unlimited())?.holds(), is_eagerly_empty(&table, bound));
    }

    /// Every state is tried as the only accepting one, so that the deepest views count.
    #[test]
    fn the_search_reaches_what_short_words_reach(seed: u64, stacks in 2..=3_usize, bound in bound(4, 7)) {
        let shape = Shape { stacks, states: 14, stack_symbols: 2, transitions: 44, accepting: 0 };
        let text = families::random(shape, stream(seed));
        let table: Table = text.parse()?;
        let mut level = BTreeSet::from_iter(start(&table).into_iter().map(|it| (it, mvpa::Position::default())));
        let mut reached = BTreeSet::new();
        for _ in 0..12 {
            reached.extend(level.iter().map(|((state, _), _)| *state));
            for (from, position) in std::mem::take(&mut level).into_iter().take(300) {
                for symbol in table.alphabet().symbols() {
                    let Some(next) = bound.advance(position, table.role(&symbol).stack) else { continue };
                    level.extend(step(&table, &[from.clone()].into(), symbol).into_iter().map(|it| (it, next)));
                }
            }
        }
        for state in table.states() {
            let goal: Table = format!("{text}final {}", table.state_name(state)).parse()?;
            let answer = goal.empty(bound, &unlimited())?;
            prop_assert!(!answer.holds() || !reached.contains(&state));
            if let Some(word) = answer.word() {
                let ids = goal.alphabet().word(word).unwrap();
                prop_assert!(has_run(&goal, word) && is_bounded(&goal, &ids, bound));
                if let Some(lower) = lower(bound).filter(|&lower| !is_bounded(&goal, &ids, lower)) {
                    prop_assert!(goal.empty(lower, &unlimited())?.holds(), "the word needs the least bound");
                }
            }
        }
    }

    #[test]
    fn membership_and_interfaces_agree_with_simulation(
        table in any_table(3, 12),
        letters in prop::collection::vec(any::<prop::sample::Index>(), 0..7),
    ) {
        let word: Word = letters.iter().map(|it| SymbolId::at(it.index(table.alphabet().len()))).collect();
        let reached: BTreeSet<_> = after(&table, &word).into_iter().map(|(state, _)| state).collect();
        let run = mvpa::accepting_run(&table, &word, &unlimited())?;
        prop_assert_eq!(run.is_some(), reached.iter().any(|state| table.is_accepting(state)));
        prop_assert_eq!(run.is_some(), mvpa::accepts(&table, &word, &unlimited())?);
        let mut stacks = vec![Vec::new(); table.stacks()];
        for (index, taken) in run.iter().flatten().enumerate() {
            prop_assert!(taken.symbol == word[index] && table.transitions().any(|it| it == *taken));
            prop_assert!(run.iter().flatten().nth(index + 1).map_or(table.is_accepting(&taken.target), |it| it.source == taken.target));
            let role = table.role(&taken.symbol);
            match role.kind {
                Kind::Call => stacks[role.stack.index()].extend(taken.top),
                Kind::Return => prop_assert_eq!(stacks[role.stack.index()].pop(), taken.top),
                Kind::Internal => {}
            }
        }

        let interfaces = Interfaces::of_word(&table, &table.states().collect::<Vec<_>>(), &word, &unlimited())?;
        prop_assert_eq!(&BTreeSet::from_iter(interfaces.compose(table.initial_states(), &unlimited())?), &reached);

        let budget = unlimited();
        let lazy = Determinized::complement(&table, table.alphabet().symbols(), Bound::Switches(9), &budget)?;
        let all = Determinized::new(&table, Bound::Switches(9), &budget)?;
        prop_assert_eq!(mvpa::accepts(&lazy, &word, &budget)?, run.is_none());
        if let Some(last) = mvpa::accepting_run(&all, &word, &budget)?.unwrap_or_default().last() {
            prop_assert_eq!(BTreeSet::from_iter(all.members(&last.target)), reached);
        }
    }

    #[test]
    fn the_methods_of_inclusion_agree_with_each_other_and_with_short_words(
        (left, right) in pair(3, 5),
        bound in bound(2, 2),
    ) {
        let is_refuted = !bounded_language(&left, 4, bound).is_subset(&language(&right, 4));
        let mut verdicts = BTreeSet::new();
        for method in [Method::Auto, Method::AlongTheWord, Method::StackByStack] {
            let Ok(answer) = left.include(&right, bound, method, &unlimited().with_allowance(5_000_000)) else { continue };
            verdicts.insert(answer.holds());
            prop_assert!(!(answer.holds() && is_refuted));
            if let Some(word) = answer.word() {
                prop_assert!(has_run(&left, word) && !has_run(&right, word));
                prop_assert!(is_bounded(&left, &left.alphabet().word(word).unwrap(), bound));
            }
        }
        prop_assert!(verdicts.len() <= 1);
    }

    #[test]
    fn universality_is_emptiness_of_the_complement(table in table(2, 2, 16), bound in bound(2, 2)) {
        let budget = unlimited();
        let symbols: Vec<_> = table.alphabet().symbols().collect();
        let expected = mvpa::empty(Determinized::complement(&table, symbols.clone(), bound, &budget)?, bound, &budget)?;
        prop_assert_eq!(mvpa::universal(&table, &symbols, bound, &budget)?.holds(), expected.holds());
        let answer = table.universal(bound, Method::StackByStack, &budget)?;
        prop_assert_eq!(answer.holds(), expected.holds());
        prop_assert!(answer.word().is_none_or(|word| !has_run(&table, word)));
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn determinising_and_complementing_keep_to_the_bound(table in table(2, 3, 4), bound in bound(2, 3)) {
        let budget = unlimited().with_allowance(3_000_000);
        let (Ok(same), Ok(other)) = (table.determinize(bound, &budget), table.complement(bound, &budget)) else {
            return Err(TestCaseError::reject("too large"));
        };
        let accepted = bounded_language(&table, 4, bound);
        prop_assert!(same.is_deterministic() && other.is_deterministic());
        prop_assert_eq!(&language(&same, 4), &accepted);
        prop_assert_eq!(language(&other, 4), &all_words(&table, 4, bound) - &accepted);

        let budget = unlimited();
        prop_assert!(table.intersect(&other, &budget)?.empty(bound, &budget)?.holds());
        prop_assert!(same.union(&other, &budget)?.universal(bound, Method::Auto, &budget)?.holds());
        prop_assert!(other.complement(bound, &budget)?.equivalent(&table, bound, Method::Auto, &budget)?.holds());
    }

    #[test]
    fn operations_without_a_bound_act_on_the_words((left, right) in pair(4, 4)) {
        let (budget, length) = (unlimited(), if left.stacks() < 3 { 4 } else { 3 });
        let (ours, theirs) = (language(&left, length), language(&right, length));
        prop_assert_eq!(language(&left.union(&right, &budget)?, length), &ours | &theirs);
        prop_assert_eq!(language(&listed(Union(&left, &right), &left), length), &ours | &theirs);
        prop_assert_eq!(language(&left.intersect(&right, &budget)?, length), &ours & &theirs);
        prop_assert_eq!(language(&listed(Intersection(&left, &right), &left), length), &ours & &theirs);
        prop_assert_eq!(language(&right.reduce(&budget)?, length), theirs);
    }

    #[test]
    fn reducing_keeps_long_words(table in table(2, 6, 3)) {
        let doubled = table.union(&table, &unlimited())?;
        prop_assert_eq!(language(&doubled.reduce(&unlimited())?, 6), language(&table, 6));
    }

    #[test]
    fn de_morgan_holds(left in table(2, 2, 4), right in table(2, 2, 4), bound in bound(2, 2)) {
        let budget = unlimited();
        let neither = left.union(&right, &budget)?.complement(bound, &budget)?;
        let both = left.complement(bound, &budget)?.intersect(&right.complement(bound, &budget)?, &budget)?;
        prop_assert!(mvpa::equivalent(&neither, &both, bound, &budget)?.holds());
    }

    #[test]
    fn erasing_an_internal_erases_it_from_the_words(table in table(2, 3, 3)) {
        let projected = table.project(|name| name != "c1", &unlimited())?;
        let silent = table.alphabet().symbol("c1").unwrap();
        let close = |mut reached: Configurations| {
            (0..table.state_count()).for_each(|_| reached.extend(step(&table, &reached.clone(), silent)));
            reached
        };
        let accepted = language(&projected, 3);
        for word in all_words(&projected, 3, Bound::Switches(3)) {
            let old = table.alphabet().word(word.iter().map(|&it| projected.alphabet().name(it))).unwrap();
            let reached = old.iter().fold(close(start(&table)), |from, &on| close(step(&table, &from, on)));
            prop_assert_eq!(accepted.contains(&word), reached.iter().any(|(state, _)| table.is_accepting(state)));
        }
    }
}

const TWO_BRACKETS: &str = "mvpa 1\nstacks 1\ncall 1 ( [\nreturn 1 ) ]\ninitial p\nfinal q\n\
    p ( -> p push round\np [ -> p push square\np ) -> q pop round\nq ] -> q pop square\n";

#[test]
fn renaming_can_merge_symbols_of_one_role() {
    let (table, budget, bound): (Table, _, _) =
        (TWO_BRACKETS.parse().unwrap(), unlimited(), Bound::Rounds(1));
    let plain = table.rename(|name| if name == "[" { "(" } else { name }, &budget).unwrap();
    assert!(has_run(&plain, &["(", "(", ")", "]"]) && !has_run(&table, &["(", "(", ")", "]"]));
    let clash = table.rename(|_| "x", &budget).unwrap_err();
    assert_eq!(clash.to_string(), "the symbol `x` would be both `call 1` and `return 1`");
    assert!(table.project(|name| name != "(", &budget).is_err());

    let kinds = Renamed::new(&table, |symbol| table.role(symbol).kind, |&kind| Role::new(kind, 0));
    assert!(
        mvpa::accepts(&kinds, &[Kind::Call, Kind::Call, Kind::Return, Kind::Return], &budget)
            .unwrap()
    );
    assert_eq!(
        mvpa::empty(&kinds, bound, &budget).unwrap().word().unwrap(),
        [Kind::Call, Kind::Return]
    );
}

#[test]
fn two_tables_meet_in_one_alphabet() {
    let read = |rest: &str| {
        format!("mvpa 1\nstacks 2\ninitial p\nfinal p\n{rest}").parse::<Table>().unwrap()
    };
    let left = read("internal 1 a b\np b -> p");
    let right = read("internal 2 z\ninternal 1 b\np b -> p\np z -> p");
    let (bound, budget) = (Bound::Rounds(2), unlimited());
    assert!(left.include(&right, bound, Method::Auto, &budget).unwrap().holds());
    let found =
        left.equivalent(&right, bound, Method::Auto, &budget).unwrap().counterexample.unwrap();
    assert_eq!((found.word.unwrap(), found.accepted_by), (vec!["z"], Side::Right));
    assert!(left.union(&read("call 1 a"), &budget).is_err());
    assert!(left.union(&TWO_BRACKETS.parse().unwrap(), &budget).is_err());
}

#[test]
fn interfaces_compose_where_their_ends_meet() {
    let (one, other) = (Interface(vec![(0, 1), (2, 3)]), Interface(vec![(1, 2)]));
    let schedule = [0, 1, 0].map(StackId::from_raw);
    assert_eq!(Interface::compose(&[&one, &other], &schedule), Some((&0, &3)));
    assert_eq!(Interface::compose(&[&one, &Interface(vec![(1, 1)])], &schedule), None);
    assert_eq!(Interface::compose(&[&one, &other], &schedule[..2]), None);
}

/// Its only word walks a binary tree of this depth.
fn tree(depth: usize) -> Table {
    let mut text = format!(
        "mvpa 1\nstacks 1\ncall 1 a\nreturn 1 b\ninternal 1 n\ninitial in{depth}\nfinal out{depth}\nin0 n -> out0\n"
    );
    for level in 0..depth {
        let up = level + 1;
        text += &format!("in{up} a -> in{level} push l\nout{level} b -> mid{up} pop l\n");
        text += &format!("mid{up} a -> in{level} push r\nout{level} b -> out{up} pop r\n");
    }
    text.parse().unwrap()
}

#[test]
fn a_witness_past_the_limit_is_left_out() {
    let (short, long, budget) = (tree(10), tree(70), unlimited());
    let answer = short.empty(Bound::Rounds(1), &budget).unwrap();
    assert_eq!(answer.word().unwrap().len(), 5 * 1024 - 4);
    assert!(short.accepts(answer.word().unwrap(), Bound::Rounds(1), &budget).unwrap());
    assert_eq!(long.empty(Bound::Rounds(1), &budget).unwrap().counterexample.unwrap().word, None);
}

/// The first context leaves any stack whose 21st symbol from the bottom is `g`. Read from the top, that
/// takes 2²¹ deterministic states, so the search must keep the nodes as they are.
#[test]
fn stack_contents_that_resist_determinising_stay_exact() {
    for (popped, is_empty) in [("g", false), ("h", true)] {
        let mut text = format!(
            "mvpa 1\nstacks 2\ncall 1 a\nreturn 1 b\ninternal 2 n\ninitial u0\nfinal done\n\
            u20 a -> top push g\ntop n -> down\ndown b -> d20 pop {popped}\nd0 b -> done pop _\n"
        );
        for top in ["g", "h"] {
            text += &format!("top a -> top push {top}\ndown b -> down pop {top}\n");
            for (low, high) in (0..20).zip(1..) {
                text += &format!("u{low} a -> u{high} push {top}\nd{high} b -> d{low} pop {top}\n");
            }
        }
        let table: Table = text.parse().unwrap();
        let answer =
            mvpa::empty(&table, Bound::Rounds(3), &unlimited().with_allowance(1_000_000)).unwrap();
        assert_eq!(answer.holds(), is_empty);
        assert!(answer.word().is_none_or(|word| word.len() == 44));
    }
}

#[test]
fn membership_takes_linear_work_on_deep_stacks_with_many_switches() {
    let table =
        Table::all_words(families::counts(2).unwrap().alphabet().clone(), &unlimited()).unwrap();
    let word = [["a1", "a2"].repeat(5000), ["b1", "b2"].repeat(5000)].concat();
    let budget = unlimited().with_allowance(2000 * word.len() as u64);
    assert_eq!(table.accepts(&word, Bound::Rounds(10_000), &budget), Ok(true));
    assert_eq!(table.accepts(&word, Bound::Rounds(9_999), &budget), Ok(false));
}

#[test]
fn the_largest_bound_ends_at_a_fixed_point() {
    let text = families::counts(3).unwrap().to_string().replace("final down4", "final");
    let table: Table = text.parse().unwrap();
    for bound in [Bound::Rounds(u32::MAX), Bound::Switches(u32::MAX)] {
        assert!(mvpa::empty(&table, bound, &unlimited()).unwrap().holds());
    }
}

#[test]
fn a_budget_that_runs_out_gives_no_verdict() {
    let shape = Shape { stacks: 2, states: 6, stack_symbols: 2, transitions: 150, accepting: 4 };
    let (table, bound) = (random(shape, 3), Bound::Rounds(4));
    let small = || unlimited().with_allowance(20_000);
    assert_eq!(table.complement(bound, &small()).unwrap_err(), Stop::Work);
    let inner = small();
    let complement =
        Determinized::complement(&table, table.alphabet().symbols(), bound, &inner).unwrap();
    assert_eq!(
        mvpa::empty(Intersection(&table, &complement), bound, &unlimited()),
        Err(Stop::Work)
    );
}
