//! Syntax, sorts and their faults.

use pbes_liveness::{Builder, Constructor, Fixpoint, Infix};

use crate::{budget, plain, try_read, verdict};

#[test]
fn faults_are_named_with_their_place() {
    for (text, message) in [
        (
            "",
            "1:1: expected `sort`, `cons`, `map`, `var`, `eqn`, `glob` or `pbes`, but the text ends",
        ),
        ("pbes nu X = X init X;", "1:15: expected `;`, found `init`"),
        ("pbes nu X = X $ X;", "1:15: this is not part of mCRL2's language: `$`"),
        (
            "pbes nu X = X => X; init X;",
            "1:13: `X` stands under an odd number of negations, so it is not monotone",
        ),
        ("pbes nu X = Y; init X;", "1:13: `Y` is not declared"),
        ("pbes nu X = val(X); init X;", "1:17: `X` is a predicate variable, and not data"),
        ("pbes nu X = X; mu X = X; init X;", "1:19: `X` has two equations"),
        ("pbes nu X = X; init X && X;", "1:23: `init` needs one instance of a predicate variable"),
        ("pbes nu X(n: Nat) = X; init X(0);", "1:21: `X` needs 1 argument(s), but has 0"),
        ("pbes nu X(n: Nat) = X(n - 1); init X(0);", "1:25: expected the sort Nat, found Int"),
        ("pbes nu X(n, n: Nat) = true; init X(0, 0);", "1:14: the variable `n` is declared twice"),
        (
            "pbes nu X(n: Nat) = val(1 div n == 1); init X(0);",
            "1:27: `div` does not apply to (Pos, Nat)",
        ),
        ("pbes nu X(d: D) = true; init X(0);", "1:14: the sort `D` is not declared"),
        (
            "sort L = List(L); pbes nu X = X; init X;",
            "1:15: the sort `L` is defined by itself, outside a `struct`",
        ),
        (
            "map f: Nat; var n: Nat; eqn f = n; pbes nu X = X; init X;",
            "1:29: the left side lacks `n`",
        ),
        (
            "eqn 1 + 1 = 3; pbes nu X = X; init X;",
            "1:7: a rule cannot give a built-in operation a new value, but for a comparison on a declared sort",
        ),
    ] {
        assert_eq!(try_read(text).err(), Some(format!("f:{message}")));
    }
}

#[test]
fn text_may_come_as_people_save_it() {
    assert!(verdict(
        "\u{feff}% ü\r\npbes\tnu Zähler'(n: Nat) =\r\n\r\n val(n < 1) % why\r\n;init Zähler'(0);% end"
    ));
}

#[test]
fn printing_hides_no_name() {
    assert!(verdict(
        "sort E = struct a | b; map first: E; eqn first = a;
         pbes nu X(a: E, n: Nat) = val(a != first) && (forall m: Nat. val(m == n) => exists n: Nat. val(n > m && n < 5)) && X(a, 1);
         init X(b, 0);"
    ));
    assert!(verdict(
        "sort S; map f: struct c(p: Pos) | d; glob g: S; pbes nu X(s: S) = val(s == g && p(c(1)) == 1) && X(s); init X(g);"
    ));
}

#[test]
fn long_chains_are_read_and_deep_nesting_is_refused() {
    let chain = String::from_iter((0..20_000).map(|n| format!("val(n != {n}) => ")));
    assert!(plain(&format!("pbes nu X(n: Nat) = {chain} false; init X(7);")).unwrap().verdict());
    let nested = |depth| {
        format!(
            "pbes nu X(n: Int) = val({}n{} == 1); init X(1);",
            "-(".repeat(depth),
            ")".repeat(depth)
        )
    };
    assert!(verdict(&nested(9_000)));
    assert!(try_read(&nested(20_000)).unwrap_err().ends_with("nest more than 10000 deep"));
}

#[test]
fn built_declarations_mean_what_written_ones_do() {
    let mut b = Builder::default();
    b.declare_sort("D", None);
    let (sort, boolean) = (b.sort("D"), b.sort("Bool"));
    let test = b.function(&[sort], boolean);
    ["one", "two"].into_iter().for_each(|name| b.declare_constructor(name, sort));
    b.declare_map("is_one", test);
    b.declare_global("g", sort);
    let [x, d, g, one, is_one] = ["X", "d", "g", "one", "is_one"].map(|name| b.name(name));
    let (left, right) = (b.apply(is_one, &[d]), b.infix(d, Infix::Equal, one));
    b.rule(&[("d", sort)], None, left, right);
    let body = b.apply(is_one, &[g]);
    b.equation(Fixpoint::Mu, "X", &[], body);
    let text =
        "sort D; cons one, two: D; map is_one: D -> Bool; var d: D; eqn is_one(d) = d == one;
                glob g: D; pbes mu X = val(is_one(g)); init X;";
    assert_eq!(b.finish(x, &budget()).unwrap().to_string(), try_read(text).unwrap().to_string());
}

#[test]
fn a_system_can_be_built_without_text() {
    let mut b = Builder::default();
    let colour = b.structure(
        ["red", "green"]
            .map(|name| Constructor { name: name.into(), ..Constructor::default() })
            .into(),
    );
    b.declare_sort("Colour", Some(colour));
    let [x, c, red, green] = ["X", "c", "red", "green"].map(|name| b.name(name));
    let (body, init) = (b.infix(c, Infix::Equal, red), b.apply(x, &[green]));
    b.equation(Fixpoint::Nu, "X", &[("c", colour)], body);
    assert!(!verdict(&b.clone().finish(init, &budget()).unwrap().to_string()));
    b.declare_map("two words", colour);
    assert!(
        b.finish(init, &budget())
            .unwrap_err()
            .to_string()
            .ends_with("`two words` cannot be a name")
    );
}
