//! Reduction puts constants for variables. What is printed must still have its sorts.

use pbes_liveness::analysis::{Algorithm, reduce};

use crate::{budget, read, verdict};

/// `fact` is about the constant parameter `x`, and about `n`, which is 0 and then 1.
fn reduced(specification: &str, sort: &str, value: &str, fact: &str) -> String {
    let text = format!(
        "{specification} pbes nu X(x: {sort}, n: Nat) = val({fact}) && X(x, (n + 1) mod 2);
         init X({value}, 0);"
    );
    assert!(verdict(&text), "{text}");
    reduce(&read(&text), Algorithm::Local, &budget()).unwrap().to_string()
}

#[test]
fn a_constant_shows_its_sort() {
    for (sort, value, fact, printed) in [
        ("List(Nat)", "[]", "n > 3 => head(x) + n > 0", "head((lambda x: List(Pos). x)([]))"),
        ("List(Bool)", "[]", "n > 3 => x . n", "(lambda x: List(Bool). x)([]) . n"),
        ("Set(List(Nat))", "!{[]}", "[n] in x", "!{(lambda x: List(Nat). x)([])}"),
        ("Set(Nat)", "!{1}", "2 * n in x", "!{Pos2Nat(1)}"),
        ("FBag(Nat)", "{2: 1}", "count(n, x) == 0", "{Pos2Nat(2): 1}"),
        ("Bag(Nat)", "Set2Bag(!{0})", "count(n, x) == n", "{ x: Nat | if(x == (0), 0, 1) }"),
        ("Nat -> Int", "lambda m: Nat. 1", "x[n -> -1](2) == 1", "lambda m: Nat. Pos2Int(1)"),
    ] {
        let text = reduced("", sort, value, fact);
        assert!(text.contains(printed), "{text}");
    }
}

#[test]
fn a_constant_selects_no_other_overload() {
    let constructors = "sort T = struct c(List(Pos), Nat)?is_narrow | c(List(Nat), Nat);";
    reduced(constructors, "List(Nat)", "[1]", "!is_narrow(c(x, n))");
    let curried = "map f: Pos -> Nat -> Bool; f: Nat -> Nat -> Bool; var p: Pos; k, m: Nat;
                   eqn f(p)(m) = m > 5; f(k)(m) = m < 5;";
    reduced(curried, "Nat", "1", "f(x)(n)");
    let projections = "sort A = struct a(get: Nat); B = struct b(get: Bool);";
    reduced(projections, "List(B)", "[]", "n > 3 => get(head(x))");
    let built_in = "map max: Real # Pos -> Real; var q: Real; p: Pos; eqn max(q, p) = 0;";
    reduced(built_in, "Real", "7", "max(x, n + 1) == 0");
    let local =
        "map f: Pos -> Bool; f: Nat -> Bool; var p: Pos; k: Nat; eqn f(p) = false; f(k) = true;";
    reduced(local, "Nat", "1", "(lambda k: Nat. f(k))(n + x)");
}

#[test]
fn overloads_that_declared_sorts_tell_apart_keep_their_names() {
    let projections = "sort A = struct a(get: Nat); B = struct b(get: Bool);";
    assert!(!reduced(projections, "B", "b(true)", "get(x)").contains("get_"));
}
