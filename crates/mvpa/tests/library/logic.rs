//! MSO against its definition.

use mvpa::Source;
use mvpa::mso::Formula;

use super::*;

/// Positions and sets are both bit masks, numbered by their binders.
#[derive(Clone, Debug)]
enum Tree {
    Atom(usize, usize, usize),
    Not(Box<Tree>),
    Binary(usize, Box<Tree>, Box<Tree>),
    /// Whether it is universal, and whether it binds a set.
    Bind(bool, bool, Box<Tree>),
}

const ATOMS: [&str; 14] = [
    "a1(x)",
    "\"b2\"(x)",
    "return(x)",
    "stack2(x)",
    "first(x)",
    "last(x)",
    "x < y",
    "x >= y",
    "x = y",
    "y = x + 1",
    "match(x, y)",
    "match2(x, y)",
    "x <= y",
    "x in Y",
];

fn grow(depth: usize, scope: &mut Vec<bool>, below: &mut impl FnMut(usize) -> usize) -> Tree {
    let positions: Vec<_> = (0..scope.len()).filter(|&it| !scope[it]).collect();
    match if positions.is_empty() {
        0
    } else if depth == 0 {
        5
    } else {
        below(6)
    } {
        0 | 1 if scope.len() < 3 || positions.is_empty() => {
            let is_set = !scope.contains(&true) && below(3) == 0;
            scope.push(is_set);
            let body = grow(depth.saturating_sub(1), scope, below);
            scope.pop();
            Tree::Bind(below(2) == 0, is_set, body.into())
        }
        2 => Tree::Not(grow(depth - 1, scope, below).into()),
        0..=4 => Tree::Binary(
            below(4),
            grow(depth - 1, scope, below).into(),
            grow(depth - 1, scope, below).into(),
        ),
        _ => match (positions[below(positions.len())], scope.iter().position(|&is_set| is_set)) {
            (x, Some(set)) if below(2) == 0 => Tree::Atom(ATOMS.len() - 1, x, set),
            (x, _) => Tree::Atom(below(ATOMS.len() - 1), x, positions[below(positions.len())]),
        },
    }
}

impl Tree {
    fn text(&self, depth: usize) -> String {
        match self {
            Self::Atom(atom, x, y) => ATOMS[*atom]
                .replace('x', &format!("v{x}"))
                .replace('y', &format!("v{y}"))
                .replace('Y', &format!("V{y}")),
            Self::Not(body) => format!("!({})", body.text(depth)),
            Self::Binary(operator, left, right) => {
                format!(
                    "({}) {} ({})",
                    left.text(depth),
                    ["&", "|", "->", "<->"][*operator],
                    right.text(depth)
                )
            }
            Self::Bind(is_universal, is_set, body) => {
                let (binder, name) = (
                    if *is_universal { "forall" } else { "exists" },
                    if *is_set { 'V' } else { 'v' },
                );
                format!("{binder} {name}{depth}. {}", body.text(depth + 1))
            }
        }
    }

    fn holds(&self, table: &Table, word: &[SymbolId], values: &[usize]) -> bool {
        match self {
            Self::Not(body) => !body.holds(table, word, values),
            Self::Binary(operator, left, right) => {
                let (left, right) =
                    (left.holds(table, word, values), right.holds(table, word, values));
                [left && right, left || right, !left || right, left == right][*operator]
            }
            Self::Bind(is_universal, is_set, body) => {
                let mut range = 0..if *is_set { 1 << word.len() } else { word.len() };
                *is_universal
                    != range.any(|it| {
                        body.holds(table, word, &[values, &[it]].concat()) != *is_universal
                    })
            }
            &Self::Atom(atom, x, y) => {
                let (x, y) = (values[x], values[y]);
                let (name, role) = (table.alphabet().name(word[x]), table.role(&word[x]));
                let mut height = 0;
                let closing = (x..word.len()).find(|&at| {
                    let other = table.role(&word[at]);
                    let change =
                        i32::from(other.kind == Kind::Call) - i32::from(other.kind == Kind::Return);
                    height += if other.stack == role.stack { change } else { 0 };
                    height == 0
                });
                let (is_match, is_second) =
                    (role.kind == Kind::Call && closing == Some(y), role.stack.index() == 1);
                [
                    name == "a1",
                    name == "b2",
                    role.kind == Kind::Return,
                    is_second,
                    x == 0,
                    x + 1 == word.len(),
                    x < y,
                    x >= y,
                    x == y,
                    y == x + 1,
                    is_match,
                    is_match && is_second,
                    x <= y,
                    y >> x & 1 == 1,
                ][atom]
            }
        }
    }
}

fn compile(text: &str, bound: Bound) -> Result<Table, String> {
    let table = families::counts(2).unwrap();
    let formula = Formula::read(&Source::new("f", text), table.alphabet(), &unlimited());
    Ok(formula
        .map_err(|error| error.to_string())?
        .compile(bound, &unlimited().with_allowance(300_000_000))
        .unwrap())
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn the_automaton_accepts_the_bounded_models(seed: u64, bound in bound(2, 2)) {
        let tree = grow(5, &mut Vec::new(), &mut stream(seed));
        let table = compile(&tree.text(0), bound).unwrap();
        let models = all_words(&table, 4, bound).into_iter().filter(|word| tree.holds(&table, word, &[]));
        prop_assert_eq!(language(&table, 4), models.collect(), "{}", tree.text(0));
    }
}

#[test]
fn a_formula_defines_the_standard_example() {
    let text = "(exists x. a1(x)) & (exists x. a2(x)) & !(exists x. internal(x))
        & (forall x. call(x) -> exists y. match(x, y)) & (forall y. return(y) -> exists x. match(x, y))
        # the order of the blocks
        & forall x, y. x < y -> !(a2(x) & a1(y) | return(x) & call(y) | b2(x) & b1(y))";
    let (bound, counts) = (Bound::Rounds(5), families::counts(2).unwrap());
    let defined = compile(text, bound).unwrap();
    assert!(defined.equivalent(&counts, bound, Default::default(), &unlimited()).unwrap().holds());
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let many: Vec<_> = (0..13).map(|index| format!("x{index}")).collect();
    let wide = format!("exists {}. a1({})", many.join(","), many.join(")&a1("));
    for (text, expected) in [
        ("a1(x)", "1:4: `x` is bound by no quantifier"),
        ("exists x. z(x)", "1:11: `z` is no symbol of the alphabet"),
        ("exists X. a1(X)", "1:14: `X` is a set; the name of a position begins with no capital"),
        ("exists x. match3(x, x)", "1:11: `match3` needs a stack from 1 to 2"),
        ("exists x. x = x + 2", "1:19: expected `1`, found `2`"),
        ("true false", "1:6: expected an operator, found `false`"),
        (&wide, "1:136: `&` joins more than 12 free variables"),
        (&"(".repeat(1_000_000), "1:10001: this is nested more than 10000 deep"),
    ] {
        assert_eq!(compile(text, Bound::Rounds(1)).unwrap_err(), format!("f:{expected}"));
    }
}
