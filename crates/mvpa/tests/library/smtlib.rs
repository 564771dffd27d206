//! The printed formula of a Parikh image, solved by enumeration.

use std::collections::HashMap;

use mvpa::parikh::Image;

use super::*;

/// No production is used more often in a word of this length.
const LENGTH: i64 = 3;

enum Term<'a> {
    Word(&'a str),
    List(Vec<Term<'a>>),
}

/// The terms up to a closing parenthesis, or the end.
fn parse<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Vec<Term<'a>> {
    let mut terms = Vec::new();
    while let Some(token) = tokens.next().filter(|&token| token != ")") {
        terms.push(if token == "(" { Term::List(parse(tokens)) } else { Term::Word(token) });
    }
    terms
}

type Values<'a> = HashMap<&'a str, (i64, i64)>;

impl Term<'_> {
    /// The least and greatest value, where truth is 1.
    fn range(&self, values: &Values) -> (i64, i64) {
        let (operator, operands) = match self {
            Self::Word(word) => return word.parse().map_or_else(|_| values[word], |it| (it, it)),
            Self::List(list) => (&list[0], &list[1..]),
        };
        let Self::Word(operator) = operator else { panic!("an operator is a word") };
        let ranges = operands.iter().map(|operand| operand.range(values));
        let combine = |a: (i64, i64), b: (i64, i64)| match *operator {
            "+" => (a.0 + b.0, a.1 + b.1),
            "and" => (a.0 & b.0, a.1 & b.1),
            "or" => (a.0 | b.0, a.1 | b.1),
            "=" => ((a.0 == b.1 && a.1 == b.0).into(), (a.0 <= b.1 && b.0 <= a.1).into()),
            "<" => ((a.1 < b.0).into(), (a.0 < b.1).into()),
            ">" => ((a.0 > b.1).into(), (a.1 > b.0).into()),
            ">=" => ((a.0 >= b.1).into(), (a.1 >= b.0).into()),
            other => panic!("unknown operator {other}"),
        };
        ranges.reduce(combine).unwrap()
    }
}

/// Narrows the ranges until each claim may hold at both ends of each. Tells whether none is empty.
fn narrow<'a>(names: &[&'a str], claims: &[&Term], values: &mut Values<'a>) -> bool {
    loop {
        let before = values.clone();
        for &name in names.iter().filter(|name| before[*name].0 < before[*name].1) {
            let (low, high) = values[name];
            let mut possible = (low..=high).filter(|&value| {
                values.insert(name, (value, value));
                claims.iter().all(|claim| claim.range(values).1 == 1)
            });
            let Some(low) = possible.next() else { return false };
            let high = possible.next_back().unwrap_or(low);
            values.insert(name, (low, high));
        }
        if *values == before {
            return claims.iter().all(|claim| claim.range(values).1 == 1);
        }
    }
}

fn is_satisfiable<'a>(names: &[&'a str], claims: &[&Term], mut values: Values<'a>) -> bool {
    narrow(names, claims, &mut values)
        && names.iter().find(|name| values[*name].0 < values[*name].1).is_none_or(|&name| {
            (values[name].0..=values[name].1).any(|value| {
                let mut values = values.clone();
                values.insert(name, (value, value));
                is_satisfiable(names, claims, values)
            })
        })
}

/// Its loops balance by themselves, so a formula must say that they are reached.
const DETOUR: &str = "mvpa 1\nstacks 2\ncall 1 a1\nreturn 1 b1\ninternal 1 c1\ninternal 2 c2\ninitial p\nfinal r\n\
    p a1 -> p push g\np b1 -> r pop g\np c1 -> q\nq c2 -> q\nq c2 -> r\n";

#[test]
fn the_models_of_the_formula_are_the_counts_of_the_words() {
    let table: Table = DETOUR.parse().unwrap();
    for bound in [Bound::Switches(0), Bound::Rounds(1)] {
        let script =
            Image::new(&table, bound, &unlimited()).unwrap().to_smtlib(&unlimited()).unwrap();
        let script = script.split_once('\n').unwrap().1.replace('(', " ( ").replace(')', " ) ");
        let (commands, mut names, mut claims) =
            (parse(&mut script.split_whitespace()), Vec::new(), Vec::new());
        for command in &commands {
            let Term::List(command) = command else { panic!("a command is a list") };
            match &command[..] {
                [Term::Word("declare-const"), Term::Word(name), Term::Word("Int")] => {
                    names.push(*name)
                }
                [Term::Word("assert"), claim] => claims.push(claim),
                other => assert!(matches!(other, [Term::Word("set-logic"), _])),
            }
        }
        let sorted = |mut word: Word| {
            word.sort();
            word
        };
        let accepted: BTreeSet<_> =
            bounded_language(&table, LENGTH as usize, bound).into_iter().map(sorted).collect();
        let all: BTreeSet<_> = all_words(&table, LENGTH as usize, Bound::Switches(9))
            .into_iter()
            .map(sorted)
            .collect();
        for word in all {
            let mut values: Values = names.iter().map(|&name| (name, (0, LENGTH))).collect();
            for symbol in table.alphabet().symbols() {
                let count = word.iter().filter(|&&it| it == symbol).count() as i64;
                *values.get_mut(&*format!("|#{}|", table.alphabet().name(symbol))).unwrap() =
                    (count, count);
            }
            assert_eq!(
                is_satisfiable(&names, &claims, values),
                accepted.contains(&word),
                "{word:?}"
            );
        }
    }
}
