//! What is huge or never ends is refused, put off or done in little work.

use pbes_liveness::analysis::{Algorithm, reduce};
use pbes_liveness::{Evidence, Options, Refutation, Source, solve};

use crate::{budget, plain, read, try_read};

/// The verdict, within so much work.
fn within(work: u64, text: &str) -> bool {
    let budget = budget().with_allowance(work);
    solve(&read(text), &Options::default(), &budget).unwrap_or_else(|e| panic!("{e}")).verdict()
}

#[test]
fn what_is_never_needed_takes_little_work() {
    for costly in [
        "exists x, y: Real. x * x + y * y == 3",
        "forall n: Nat. n < 1000000000000 => n mod 7 < 3 || n mod 7 > 2",
        "spin(60, 0) > 0",
        "exp(3, exp(9, 99)) mod 7 == 1",
    ] {
        let text = format!(
            "map spin: Nat # Nat -> Nat; var k, n: Nat;
             eqn spin(0, n) = n; k > 0 -> spin(k, n) = spin(abs(k - 1), 2 * n) + spin(abs(k - 1), 2 * n + 1);
             pbes nu X = X; mu Y = val({costly}); init X;"
        );
        assert!(within(1 << 25, &text), "{costly}");
    }
}

#[test]
fn a_constant_that_was_put_off_still_has_its_value() {
    let text = "map count_up: Nat -> List(Nat); is_one: Nat -> Bool; var n: Nat;
                eqn count_up(0) = []; n > 0 -> count_up(n) = n |> count_up(abs(n - 1));
                    is_one(1) = true; is_one(n) = false;
                pbes nu X(n: Nat) = val(is_one(rhead(count_up(40000))) && n == 40000) && X(n + 0 * n);
                init X(#count_up(40000));";
    let reduced = reduce(&read(text), Algorithm::Local, &budget()).unwrap().to_string();
    assert!(reduced.len() < 1000 && crate::verdict(text), "{reduced}");
}

#[test]
fn long_ranges_are_run_through_or_bisected() {
    let system = |fact| format!("pbes nu X(z: Nat) = val({fact}) && X(1); init X(0);");
    assert!(within(1 << 28, &system("forall n: Nat. n < 5000000 * z => n * n mod 7 != 3")));
    assert!(!within(
        1 << 28,
        &system("forall n: Nat. n < 5000000 * z => n * n mod 4999999 != 0 || n == 0")
    ));
    assert!(within(
        1 << 22,
        &system("exists n: Nat. n > exp(10, 15) + z && n mod 7 == 3 && n < exp(10, 16)")
    ));
}

#[test]
fn a_range_that_cannot_be_run_through_is_given_up_after_a_short_search() {
    let outcome = |body: &str| {
        let text = format!(
            "pbes nu X(m: Nat) = val(m * m mod 4 != 2) && forall n: Nat. {body}; init X(0);"
        );
        let solved = solve(&read(&text), &Options::default(), &budget().with_allowance(1 << 28));
        solved.map(|solved| solved.verdict()).map_err(|failure| failure.to_string())
    };
    let below = "val(n < exp(10, 18))";
    for (body, cause) in [
        (format!("{below} => val(n * n mod 4 != 2)"), "values of one quantifier"),
        (format!("{below} => X(n)"), "cannot eliminate the quantifier"),
        (format!("{below} && val(n > exp(10, 17)) => X(n)"), "cannot eliminate the quantifier"),
    ] {
        let failure = outcome(&body).unwrap_err();
        assert!(failure.contains(cause), "{body}: {failure}");
    }
    assert_eq!(outcome(&format!("{below} => val(n mod 99991 != 99990)")), Ok(false));
    assert_eq!(outcome(&format!("{below} => X(n) && val(n mod 9973 != 9972)")), Ok(false));
    assert_eq!(outcome(&format!("{below} => X(if(n < 3000, n, 0))")), Ok(true));
}

#[test]
fn summands_of_processes_that_synchronise_are_not_multiplied_out() {
    let each = |part: &dyn Fn(usize) -> String, glue| Vec::from_iter((0..24).map(part)).join(glue);
    let text = format!(
        "pbes nu X({}: Nat) = forall {}: Bool. val({}) => X({}); init X({});",
        each(&|i| format!("s{i}"), ", "),
        each(&|i| format!("e{i}"), ", "),
        each(&|i| format!("if(e{i}, s{i} == 0, s{i} == 1)"), " && "),
        each(&|i| format!("if(e{i}, 1, 0)"), ", "),
        each(&|_| "0".to_owned(), ", "),
    );
    assert!(within(1 << 22, &text));
}

#[test]
fn input_past_a_limit_is_refused() {
    let fact = |fact: String| format!("pbes nu X = val({fact}); init X;");
    let aliases = String::from_iter((0..64).map(|n| format!("S{} = S{n} -> S{n}; ", n + 1)));
    for (text, cause) in [
        (fact("(".repeat(1_000_000)), "nest more than 100000 deep"),
        (fact("9".repeat(400_000) + " > 0"), "a number has at most 314572 digits"),
        (format!("sort S0; {aliases} pbes nu X = X; init X;"), "more than 2000 parts"),
    ] {
        assert!(try_read(&text).unwrap_err().ends_with(cause), "{cause}");
    }
    for huge in ["exp(10, exp(10, 18))", "exp(2 / 3, 100000)", "exp(3, -100000)"] {
        let failure = plain(&fact(format!("floor({huge}) mod 7 == 1"))).err().unwrap();
        assert!(failure.to_string().contains("binary digits"), "{failure}");
    }
}

#[test]
fn a_value_that_shares_its_parts_is_never_written_out() {
    let text = "sort T = struct leaf | node(T, T); map grow: Nat -> T; var n: Nat;
                eqn grow(0) = leaf; n > 0 -> grow(n) = node(t, t) whr t = grow(abs(n - 1)) end;
                pbes nu X(t: T) = val(t != leaf) && X(node(leaf, leaf)); init X(grow(60));";
    assert!(reduce(&read(text), Algorithm::Local, &budget()).unwrap().to_string().len() < 1000);
    assert!(plain(text).unwrap().evidence(&budget()).is_err());
}

#[test]
fn work_grows_as_the_number_of_summands_rules_and_equations() {
    let count = 2000;
    let each = |part: &dyn Fn(usize, usize) -> String, glue| {
        Vec::from_iter((0..count).map(|at| part(at, (at + 1) % count))).join(glue)
    };
    let summands =
        each(&|at, next| format!("(val(s == {at}) => val(d < 2) && X({next}, 1 - d))"), " && ");
    let rules = each(&|at, next| format!("f({at}) = {next};"), " ");
    let equations = each(
        &|at, next| format!("nu X{at}(b: Bool) = val(b) && X{next}(true) || X{next}(false);"),
        " ",
    );
    for text in [
        format!("pbes nu X(s: Nat, d: Int) = {summands}; init X(0, 0);"),
        format!(
            "map f: Nat -> Nat; eqn {rules} pbes nu X(n: Nat) = val(f(n) != n) && X(f(n)); init X(0);"
        ),
        format!("pbes {equations} init X0(true);"),
    ] {
        assert!(within(2000 * count as u64, &text));
    }
}

#[test]
fn long_fractions_need_no_deep_stack() {
    let text = "pbes nu X(z: Nat) = val(exp(2 / 3, 9000 + z) < max(exp(5 / 7, 9000), 0)) && X(1); init X(0);";
    assert!(plain(text).unwrap().verdict());
}

#[test]
fn evidence_is_never_refuted_for_want_of_cases() {
    let checked = |text: &str, evidence: &str| {
        let evidence = Evidence::read(&Source::new("e", evidence), &budget()).unwrap();
        evidence.check(&read(text), &budget())
    };
    let far = "pbes nu X = val(exists n: Nat. n < 100000000 && n mod 999983 == 999982); init X;";
    assert_eq!(checked(far, "true\nX"), Ok(()));
    assert_eq!(checked(far, "false\nX"), Err(Refutation::Unjustified("X".into())));
    let open = "pbes nu X = val(forall n: Nat. n * n mod 4 != 2); init X;";
    assert!(matches!(checked(open, "true\nX"), Err(Refutation::Stop(_))));
}

#[test]
fn a_search_of_a_huge_range_tries_its_start_and_its_middle() {
    for test in ["n mod exp(10, 11) == 4", "n div 3 + n mod 7 < -3000000000"] {
        let fact = format!("exists n: Int. abs(n) < exp(10, 10) && {test}");
        assert!(within(1 << 28, &format!("pbes nu X = val({fact}); init X;")));
    }
}

#[test]
fn a_quantifier_over_a_long_literal_takes_little_work() {
    let even = Vec::from_iter((0..4000).map(|n| (2 * n).to_string())).join(", ");
    let all = |fact| format!("pbes nu X = val(forall n: Nat. n in {{{even}}} => {fact}); init X;");
    assert!(within(1 << 24, &all("n mod 2 == 0")) && !within(1 << 24, &all("n mod 7999 != 7998")));
}
