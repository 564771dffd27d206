//! Rewrite rules in their corners. Where mCRL2 gives a verdict, it is the one here.

use pbes_liveness::SolveError;

use crate::{plain, verdict};

fn system(specification: &str, fact: &str) -> String {
    format!("{specification} pbes nu X(z: Pos) = val({fact}) && X(z mod 2 + 1); init X(1);")
}

#[test]
fn a_pattern_that_computes_matches_nothing_and_is_named() {
    for (sort, pattern, argument) in
        [("Int", "-p", "-z"), ("Pos", "succ(p)", "succ(z)"), ("List(Pos)", "l <| p", "[1] <| z")]
    {
        let rule = format!(
            "map f: {sort} -> Bool; var p: Pos; l: List(Pos); x: {sort}; eqn f({pattern}) = false;"
        );
        let fact = format!("f({argument})");
        let failure = plain(&system(&rule, &fact)).err().unwrap();
        assert!(
            matches!(&failure, SolveError::Pattern { pattern: own, .. } if own == pattern),
            "{failure}"
        );
        assert!(verdict(&system(&format!("{rule} f(x) = true;"), &fact)));
    }
}

#[test]
fn an_equality_that_is_no_congruence_is_not_taken_for_one() {
    let loose = "sort D; W = struct w(d: D); cons a, b: D; map f: D -> Bool;
                 eqn a == b = true; b == a = true; f(a) = false; f(b) = true;";
    assert!(verdict(&system(loose, "exists x: D. x == a && f(x)")));
    assert!(verdict(&system(loose, "exists x: W. x == w(a) && f(d(x))")));
}

#[test]
fn an_equality_that_only_tells_constructors_apart_costs_nothing() {
    let listed = "sort D; cons a, b: D; eqn a == b = false; b != a = true;";
    let computed = "sort D; cons a, b: D; map i: D -> Nat; var x, y: D;
                    eqn i(a) = 0; i(b) = 1; x == y = i(x) == i(y);";
    for specification in [listed, computed] {
        assert!(verdict(&system(specification, "{a, b} == {b, a} && #{a, b, a} == 2")));
    }
    let peano = "sort P; cons o: P; s: P -> P; var x, y: P;
                 eqn o == s(x) = false; s(x) == o = false; s(x) == s(y) = x == y;";
    assert!(verdict(&system(peano, "forall x: P. s(x) == s(s(o)) => x != o")));
}

#[test]
fn laws_of_built_in_operations_are_read() {
    let laws = "sort D = struct a | b; var x, y: D; i: Int;
                eqn x != y = !(x == y); x > y = y < x; i + 0 = i;";
    assert!(verdict(&system(laws, "b > a && a != b && z + 0 == z")));
}

#[test]
fn pick_and_built_in_functions_as_values() {
    let twice = "map twice: (Nat -> Nat) # Nat -> Nat; var f: Nat -> Nat; n: Nat;
                 eqn twice(f, n) = f(f(n));";
    assert!(verdict(&system(twice, "twice(succ, z) == z + 2 && pick({5, z, 3}) == z")));
}

#[test]
fn a_point_counts_only_if_it_has_the_sort_of_the_variable() {
    let same = "map same: List(Nat) -> List(Nat); var l: List(Nat); eqn same(l) = l;";
    assert!(verdict(&system(same, "!(exists l: List(Pos). same(l) == [0, z])")));
}

#[test]
fn no_rule_is_passed_over_for_a_quantifier_that_is_open() {
    let rules = "map f: Bool -> Bool; var b: Bool; eqn f(false) = false; f(b) = true;";
    let failure = plain(&system(rules, "f(exists n, m: Pos. n * n == 2 * m * m * z * z)"));
    assert!(matches!(failure, Err(SolveError::Quantifier { .. })));
}
