//! The data language: facts worked out by hand, and random terms against machine arithmetic.

use pbes_liveness::SolveError;

use crate::{plain, random, verdict};

const SPECIFICATION: &str = "
    sort E = struct a | b | c;
         Tree = struct leaf?is_leaf | node(left: Tree, key: Nat, right: Tree);
         Message = struct data(bit: Bool, load: E) | ack(bit: Bool) | count_(Nat);
         Peano; Loose;
    cons zero: Peano; next: Peano -> Peano; up, down: Loose;
    map  size: Tree -> Nat; sum: List(Int) -> Int; fib: Nat -> Nat; valid: Nat -> Bool;
         sign: Int -> Int; which: Pos -> E; which: Nat -> E; which: Real -> E;
         plus: Nat -> Nat -> Nat; twice: (Nat -> Nat) -> Nat -> Nat; square: Int -> Int;
         same: E # E -> Bool; case: E # Nat # Nat # Nat -> Nat; loop: Nat -> Nat; unknown: Nat -> E;
    var  l, r: Tree; n, m, k: Nat; p: Pos; i: Int; q: Real; s: List(Int); f: Nat -> Nat; x, y: E;
    eqn  size(leaf) = 0; size(node(l, n, r)) = size(l) + 1 + size(r);
         sum([]) = 0; sum(i |> s) = i + sum(s);
         n < 2 -> fib(n) = n; n >= 2 -> fib(n) = fib(Int2Nat(n - 1)) + fib(Int2Nat(n - 2));
         valid(n) = n < 4; sign(p) = 1; sign(0) = 0; i < 0 -> sign(i) = -1;
         which(p) = a; which(n) = b; which(q) = c;
         plus(n)(m) = n + m; twice(f) = lambda z: Nat. f(f(z)); square = lambda z: Int. z * z;
         same(x, x) = true; same(x, y) = false;
         case(x, n, n, n) = n; case(a, n, m, k) = n; case(b, n, m, k) = m; case(c, n, m, k) = k;
         loop(n) = loop(n + 1); up == down = false; down == up = false; down < up = true;
    glob any: E;";

/// Each fact has the parameters `z`, which is 0, and `e`, which is `b`, to keep it from being folded.
fn system(fact: &str) -> String {
    format!(
        "{SPECIFICATION} pbes nu X(z: Nat, e: E) = val(z > 0 || ({fact})) && X(1, a); init X(0, b);"
    )
}

fn hold(facts: &[&str]) {
    for fact in facts {
        assert!(verdict(&system(fact)), "{fact}");
        assert!(!plain(&system(&format!("!({fact})"))).unwrap().verdict(), "{fact}");
    }
}

#[test]
fn numbers() {
    hold(&[
        "(z - 7) div 2 == -4 && (z - 7) mod 2 == 1 && 7 mod 2 * 2 == 3 && 10 - 3 - 2 == 5",
        "exp(2, 70 + z) == 1180591620717411303424 && exp(2, 70) div exp(2, 69) == 2",
        "1073741823 + z + 1 == 1073741824 && -1073741824 - 1 + z < -1073741824",
        "1 / 3 + (z + 1) / 6 == 1 / 2 && exp(2, z - 2) == 1 / 4 && 4 / 2 == 2 && exp(z, z) == 1",
        "floor((z - 1) / 2) == -1 && ceil(1 / 2) == 1 && round((z - 1) / 2) == 0 && round(5 / 2) == 3",
        "abs(z - 3) == 3 && sqrt(24 + z) == 4 && succ(z) == 1 && pred(z) == -1 && max(z, -1) == 0",
        "sign(z + 5) == 1 && sign(z) == 0 && sign(z - 5) == -1 && fib(80 + z) == 23416728348467685",
        "which(1) == a && which(z + z) == b && which(Pos2Nat(1)) == b && which(4 / 2) == c",
    ]);
}

#[test]
fn lists_and_structures() {
    hold(&[
        "z |> [1] ++ [2] <| 3 == [0, 1, 2, 3] && [4, z] . 1 == 0 && #[z, z] == 2 && !(1 in [z])",
        "rtail([z, 1]) == [0] && rhead([z, 1]) == 1 && sum([z, -1, 5]) == 4",
        "[z] < [z, 0] && [z, 5] < [1] && a < e && e <= b && false < true && ack(true) > data(true, e)",
        "size(node(leaf, z, node(leaf, 1, leaf))) == 2 && is_leaf(left(node(leaf, z, leaf)))",
        "bit(ack(z == 0)) && !bit(data(false, e)) && next(zero) != zero && any == any",
        "up != down && down < up && [up] != [down] && (u + v == 3 whr u = z + 1, v = 2 end)",
        "same(e, b) && !same(e, a) && case(e, 1, 2, 3) == 2 && exists x: E. same(x, e) && x != a",
    ]);
}

#[test]
fn sets_bags_and_functions() {
    hold(&[
        "{e, a, e} == {a, b} && !{e} == {a, c} && {e} < {a, b} && !({e} <= {a}) && #{z, 0, 1} == 2",
        "{e} + !{e} == !{} && {n: Nat | n < 2 + z} == {0, 1} && {n: Nat | n > z} == !{0}",
        "4 in {n: Nat | n mod 2 == z} - {2} && !(2 in {n: Nat | n mod 2 == z} - {2})",
        "{n: Nat | n mod 2 == z} * {1, 2} == {2} && {n: Nat | n mod 2 == z} != {n: Nat | n mod 3 == z}",
        "{e: 1, b: 2} == {b: 3} && {e: 1} - {b: 2} == {:} && {e: 2, a: 1} * {b: 1} == {b: 1} && #{e: 2} == 2",
        "Bag2Set({e: 2, a: z}) == {b} && count(5, Set2Bag(!{z})) == 1 && count(7, {n: Nat | n + z}) == 7",
        "Bag2Set(Set2Bag(!{z})) == !{0} && count(z, Set2Bag(!{Pos2Nat(1)}) + {0: 2}) == 3",
        "plus(z + 1)(2) == 3 && twice(plus(2))(z) == 4 && square(z - 3) == 9 && square[z -> 5](0) == 5",
        "square[z -> 5][0 -> 0] == square && square[z -> 5] != square && unknown[z -> e](0) == b",
        "(lambda x: E. x == e) == (lambda x: E. false)[b -> true] && (lambda n, m: Nat. n + m)(z, 1) == 1",
    ]);
}

#[test]
fn quantifiers() {
    hold(&[
        "!(exists n: Nat. n == z - 1) && (exists i: Int. i == z - 1) && !(exists p: Pos. p == (z + 1) / 2)",
        "(forall n: Nat. valid(n) => n + z < 4) && exists n: Nat. n * n == 1000000000000 + z",
        "!(exists n, m: Nat. m < n && n < 3 + z && m == 2) && exists n, m: Nat. n < m && m < 3 && n > z",
        "forall n: Nat. (n > 5 + z => n != 3) && (n in {1, 2} => n > z)",
        "forall l: List(E). #l < 3 + z => #(l ++ l) != 3",
        "(exists t: Tree. size(t) == 2 + z) && exists n: Nat. fib(n) == 13 + z",
        "forall m: Message. 0 < count(m, {count_(7 + z): 1}) => m == count_(7)",
        "(exists s: Set(E). e in s && !(a in s)) && !(forall f: Bool -> E. f(true) == e)",
        "(forall q: Real. z < q && q < 1 => q < 2) && !(forall q: Real. q <= z || 1 / 1000 <= q)",
        "exists n: Nat. n < 1000 && n mod 7 == 3 + z",
        "!(exists l: List(Pos). l == [z]) && exists q: Real. z < q && q < 1",
    ]);
}

#[test]
fn partial_functions_may_be_guarded_from_either_side() {
    hold(&[
        "!(head(tail([z])) == 1 && z > 0) && (z == 0 || loop(z) == 1) && if(z == 0, true, loop(0) == 1)",
        "unknown(z) == unknown(0) && #[unknown(z)] == 1",
    ]);
}

#[test]
fn what_has_no_value_is_never_guessed() {
    let failure = |fact| plain(&system(fact)).err().unwrap();
    assert_eq!(
        failure("unknown(z) == e").to_string(),
        "`unknown(0) == b` is neither true nor false in X(0, b): no rule applies"
    );
    for fact in ["Int2Nat(z - 1) == 1", "1 / z == 1", "[z] . 1 == 0", "up < down"] {
        assert!(matches!(failure(fact), SolveError::Stuck { .. }), "{fact}");
    }
    let hard = failure("exists n, m: Pos. n * n == 2 * m * m + z");
    assert!(matches!(hard, SolveError::Quantifier { .. }), "{hard}");
    assert!(failure("loop(z) == 1").to_string().contains("nested function calls"));
}

type Below<'a> = &'a mut dyn FnMut(usize) -> usize;

/// A term in `x`, with its values for -60..=60.
fn number(below: Below, depth: usize) -> (String, Vec<i64>) {
    let constant = below(9) as i64 - 4;
    match below(if depth == 0 { 3 } else { 9 }) {
        0 => (format!("(z + {constant})"), vec![constant; 121]),
        1 | 2 => ("x".to_owned(), (-60..=60).collect()),
        choice => {
            let ((s, left), (t, right)) = (number(below, depth - 1), number(below, depth - 1));
            let (text, op): (_, fn(i64, i64) -> i64) = match choice {
                3 => (format!("({s} + {t})"), |a, b| a + b),
                4 => (format!("({s} - {t})"), |a, b| a - b),
                5 => (format!("({s} * {t})"), |a, b| a * b),
                6 => (format!("min({s}, abs({t}))"), |a, b| a.min(b.abs())),
                7 => (format!("max({s}, {t} mod 3)"), |a, b| a.max(b.rem_euclid(3))),
                _ => (format!("({s} div 2)"), |a, _| a.div_euclid(2)),
            };
            (text, left.into_iter().zip(right).map(|(a, b)| op(a, b)).collect())
        }
    }
}

#[test]
fn bounded_quantifiers_find_exactly_the_solutions() {
    let below = &mut random(1);
    for _ in 0..300 {
        let ((s, left), (t, right)) = (number(below, 2), number(below, 2));
        let (relation, (sort, least)) =
            (below(3), [("Int", -60), ("Nat", 0), ("Pos", 1)][below(3)]);
        let holds = |&x: &i64| {
            let (a, b) = (left[(x + 60) as usize], right[(x + 60) as usize]);
            [a == b, a < b, a <= b][relation]
        };
        let solutions = Vec::from_iter((least..=60).filter(holds));
        let text = format!(
            "pbes nu X(z: Nat) = val({{x: {sort} | abs(x) <= 60 && {s} {} {t}}} == {{{}}}); init X(0);",
            ["==", "<", "<="][relation],
            format!("{solutions:?}").trim_matches(['[', ']']),
        );
        assert!(plain(&text).unwrap().verdict(), "{text}");
    }
}

/// A set of `Nat`, with its members below 12. Above 5, all these sets repeat with period 6.
fn set(below: Below, depth: usize) -> (String, u32) {
    let (n, all) = (below(5), 0xfff);
    match below(if depth == 0 { 4 } else { 8 }) {
        0 => (format!("{{z, z + {n}}}"), 1 | 1 << n),
        1 => (format!("{{x: Nat | x > z + {n}}}"), all & all << (n + 1)),
        2 => ("{x: Nat | x mod 2 == z}".to_owned(), 0x555),
        3 => (format!("{{x: Nat | x < z + {n}}}"), (1 << n) - 1),
        choice => {
            let ((s, a), (t, b)) = (set(below, depth - 1), set(below, depth - 1));
            match choice {
                4 => (format!("({s} + {t})"), a | b),
                5 => (format!("({s} - {t})"), a & !b),
                6 => (format!("({s} * {t})"), a & b),
                _ => (format!("(!{s})"), all & !a),
            }
        }
    }
}

#[test]
fn sets_agree_with_bit_masks() {
    let below = &mut random(2);
    for _ in 0..150 {
        let (set, mask) = set(below, 3);
        let tests = (0..12).map(|n| format!("({n} in s) == {}", mask >> n & 1 == 1));
        let tests = Vec::from_iter(tests).join(" && ");
        let text = format!(
            "pbes nu X(z: Nat) = Y({set}); nu Y(s: Set(Nat)) = val({tests}) && Y(s); init X(0);"
        );
        assert!(verdict(&text), "{text}");
    }
}

#[test]
fn equal_values_are_one_instance() {
    let solved = plain(
        "sort E = struct a | b;
         pbes nu X(s: Set(E), t: Set(Nat), g: Bag(E), f: Nat -> Nat, q: Real) =
             X(!(!s + {a}) + {a}, t + {1} - {1}, g + {b: 2} - {b: 2}, f[1 -> 2][1 -> 0], (q / 3) * 3);
         init X({a}, {n: Nat | n mod 2 == 0}, {:}, lambda n: Nat. 0, 1);",
    );
    assert_eq!(solved.unwrap().instances(), 1);
}
