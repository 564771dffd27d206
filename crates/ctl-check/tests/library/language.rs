use ctl_check::{Budget, Engine, Source, smv};

use crate::{check, verdicts};

/// An `INVARSPEC` that `expression` has the values of `oracle`, for all `a` and `b` in `values`.
fn table(
    expression: &str,
    values: &[i64],
    show: impl Fn(i64) -> String,
    oracle: impl Fn(i64, i64) -> Option<String>,
) -> String {
    let pairs = values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)));
    let rows: String = pairs
        .filter_map(|(a, b)| {
            Some(format!(
                "a = {} & b = {} : ({expression}) = {}; ",
                show(a),
                show(b),
                oracle(a, b)?
            ))
        })
        .collect();
    format!("INVARSPEC case {rows}TRUE : TRUE; esac\n")
}

type Operation = (&'static str, fn(i64, i64) -> Option<i64>);

const ARITHMETIC: [Operation; 10] = [
    ("a + b", i64::checked_add),
    ("a - b", i64::checked_sub),
    ("a * b", i64::checked_mul),
    ("a / b", i64::checked_div),
    ("a mod b", i64::checked_rem),
    ("-a", |a, _| Some(-a)),
    ("abs(a)", |a, _| Some(a.abs())),
    ("min(a, b)", |a, b| Some(a.min(b))),
    ("max(a, b)", |a, b| Some(a.max(b))),
    ("a <= b ? b - a : a", |a, b| Some(if a <= b { b - a } else { a })),
];

#[test]
fn integers_are_exact() {
    for (domain, values) in [
        ("-5..4", (-5..=4).collect::<Vec<_>>()),
        ("3..9", (3..=9).collect()),
        ("0..4", (0..=4).collect()),
        ("{8, -3, 1}", vec![8, -3, 1]),
    ] {
        let specs = ARITHMETIC.map(|(text, oracle)| {
            table(text, &values, |n| n.to_string(), |a, b| Some(oracle(a, b)?.to_string()))
        });
        assert_eq!(
            verdicts(&format!(
                "MODULE main FROZENVAR a : {domain}; b : {domain};\n{}",
                specs.concat()
            )),
            "T".repeat(10),
            "{domain}"
        );
    }
    assert_eq!(
        verdicts("MODULE main VAR a : 0..3; SPEC (a + 4000000000) * 4000000000 > 4000000000"),
        "T"
    );
}

#[test]
fn words_wrap() {
    let bitwise: [Operation; 4] = [
        ("a & !b", |a, b| Some(a & !b)),
        ("a xor b", |a, b| Some(a ^ b)),
        ("a << b", |a, b| (0..=3).contains(&b).then(|| a << b)),
        ("a >> b", |a, b| (0..=3).contains(&b).then(|| a >> b)),
    ];
    for (sign, values) in [("unsigned", (0..8).collect::<Vec<_>>()), ("signed", (-4..4).collect())]
    {
        let show = |n: i64| format!("0{}b3_{:03b}", &sign[..1], n & 7);
        let specs: String = ARITHMETIC
            .iter()
            .chain(&bitwise)
            .map(|(text, oracle)| table(text, &values, show, |a, b| oracle(a, b).map(show)))
            .collect();
        assert_eq!(
            verdicts(&format!(
                "MODULE main FROZENVAR a : {sign} word[3]; b : {sign} word[3];\n{specs}"
            )),
            "T".repeat(14),
            "{sign}"
        );
    }
}

const RING: &str =
    "MODULE main VAR n : 0..4; ASSIGN init(n) := 0; next(n) := n = 1 ? {2, 3} : (n + 1) mod 5;";

#[test]
fn properties_mean_what_the_manual_says() {
    for (rest, expected) in [
        ("SPEC EBF 3..3 n = 4 SPEC ABF 3..3 n = 4 SPEC ABF 3..4 n = 4 SPEC EBF 0..2 n = 4", "TFTF"),
        ("SPEC ABG 1..3 n > 0 SPEC ABG 0..3 n > 0 SPEC EBG 1..4 n > 0 SPEC ABG 1..4 n > 0", "TFTF"),
        (
            "SPEC E[n < 2 BU 1..2 n = 3] SPEC A[n < 2 BU 1..2 n = 3] SPEC A[n < 3 BU 2..3 n = 3]",
            "TFT",
        ),
        (
            "COMPUTE MIN[n = 0, n = 4] COMPUTE MAX[n = 0, n = 4] COMPUTE MAX[n = 0, n = 2] COMPUTE MAX[FALSE, TRUE]",
            "[3][4][infinity][undefined]",
        ),
        ("INVARSPEC next(n) != n INVARSPEC next(n) > n SPEC NAME up := AX n = 1;", "TFT"),
        (
            "VAR m : 0..8; ASSIGN m := 2 * n; SPEC AG m mod 2 = 0 SPEC EF m = 8 SPEC count(n = 0, m = 0, FALSE) = 2",
            "TTT",
        ),
        (
            "DEFINE t := [[5, 6], [7, 8]]; SPEC AG t[n mod 2][1] in {6, 8} SPEC AX t[n mod 2][0] = 7",
            "TT",
        ),
        (
            "VAR a : array 1..2 of array 0..0 of {x, y}; b.c : boolean; INVAR a[1][0] != a[2][0] SPEC AG (a[1][0] = x xor a[2][0] = x)",
            "T",
        ),
        ("VAR s : {x, y}; t : {y, x}; ASSIGN s := t; SPEC AG (s = x <-> t = x)", "T"),
        ("ISA more CONSTANTS k; SPEC d = k MODULE more DEFINE d := k; SPEC n = 1", "FT"),
        (
            "VAR a : array 0..1 of 0..4; b : array 0..1 of 0..4; ASSIGN init(a) := b; next(a) := n = 0 ? b : a; next(b) := b; SPEC AG a = b SPEC a != b SPEC AG a[1] = b[1] INVARSPEC next(a) = a",
            "TFTT",
        ),
        (
            "VAR m : part; SPEC NAME m.on := \"is on\" IN m SPEC m.s = m MODULE part VAR \"is on\" : boolean; s : {m}; INIT \"is on\"",
            "TT",
        ),
        ("VAR v : boolean; v[3] : boolean; INIT v & !v[3] SPEC v SPEC v[3]", "TF"),
        ("TRANS n != 2 SPEC AG EX TRUE SPEC EX EX (n = 2 & EX TRUE)", "TF"),
        ("TRANS n != 2 SPEC EF n = 2 INVARSPEC n != 2 LTLSPEC G n != 2", "FFT"),
        ("/-- SPEC FALSE\n --/ SPEC n=0->TRUE -- SPEC FALSE", "T"),
    ] {
        assert_eq!(verdicts(&format!("{RING} {rest}")), expected, "{rest}");
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (rest, expected) in [
        ("SPEC 4 / n > 0", "m:2:10: this divisor can be zero, as when n = 0"),
        (
            "VAR m : 0..4; ASSIGN next(m) := n + 1;",
            "m:2:33: this value can be outside the type of `m`, as when n = 4",
        ),
        (
            "SPEC case n < 4 : TRUE; esac",
            "m:2:6: no condition of this `case` may hold, as when n = 4",
        ),
        (
            "VAR a : array 0..3 of boolean; SPEC a[n]",
            "m:2:39: this index can be outside the array, as when n = 4",
        ),
        (
            "SPEC n",
            "m:2:6: expected a Boolean, but `n` is an integer; write TRUE and FALSE for 1 and 0",
        ),
        ("SPEC n-1 = 0", "m:2:6: `n-1` is not declared; a subtraction needs spaces around its `-`"),
        ("DEFINE a := !b; b := !a;", "m:2:23: the definition of `a` is circular"),
        (
            "VAR a : boolean; ASSIGN next(a) := !next(a);",
            "m:2:25: the assignments to `a` and what it reads are circular",
        ),
        ("ASSIGN init(n) := 1;", "m:2:13: `n` is assigned twice"),
        (
            "IVAR i : boolean; SPEC AG i",
            "m:2:27: this speaks of one state, so it cannot read the input `i`",
        ),
        (
            "VAR s : {a, b}; DEFINE a := b; SPEC s = a",
            "m:2:41: `a` is both a constant and a definition or parameter",
        ),
        (
            "VAR a : array 0..1 of boolean; b : array 1..2 of boolean; SPEC a = b",
            "m:2:68: `b` has no index 0",
        ),
        (
            "VAR a : array 0..99999999 of boolean;",
            "m:2:5: more than 65536 bits of variables are needed",
        ),
        ("VAR m : main;", "m:2:5: the module `main` contains itself"),
        ("PSLSPEC always n = 0", "m:2:1: PSLSPEC is not supported"),
        (
            "#include \"x\"",
            "m:2:1: preprocessor lines are not supported; run the preprocessor first: `#include`",
        ),
        ("VAR r : real;", "m:2:9: the infinite type `real` is not supported"),
        (
            "INIT n = 1 INVARSPEC TRUE",
            "the model has no initial state, so every property would hold vacuously",
        ),
        (
            "FAIRNESS FALSE LTLSPEC FALSE",
            "no fair infinite path starts in an initial state, so every temporal property would hold vacuously",
        ),
    ] {
        assert_eq!(verdicts(&format!("{RING}\n{rest}")), expected);
    }
    assert_eq!(
        verdicts(&format!(
            "{RING} SPEC n != 0 -> 4 / n > 0 SPEC 4 / n > 0 | n = 0 SPEC n != 0 & 4 / n > 0"
        )),
        "TTF"
    );
    assert!(
        verdicts(&format!("{RING} TRANS n < 1 SPEC FALSE"))
            .ends_with("deadlock:\n  state 1: n = 0\n  state 2: n = 1\n")
    );
}

#[test]
fn files_as_users_save_them_read_alike() {
    let text = "\u{feff}-- größe\r\nMODULE\tmain\r\n\r\nVAR größe : {klein, groß};\r\nSPEC EF -- why\r\n größe = groß";
    assert_eq!(check(text, Engine::Auto).unwrap().properties[0].text, "EF größe = groß");
}

#[test]
fn no_cut_of_a_model_panics_and_depth_needs_no_stack() {
    let text = format!(
        "{RING} VAR w : word[2]; a : array 0..1 of {{x, 1}}; SPEC E[w[1:1] = 0b_1 U case a[0] = x : TRUE; TRUE : n in 1..2; esac] LTLSPEC F[0,1] Y n > 0"
    );
    assert!(
        (0..text.len()).filter(|&end| check(&text[..end], Engine::Explicit).is_err()).count() > 100
    );
    let deep = format!("{RING} SPEC {}n = 0{}", "!(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(verdicts(&deep), "T");
}

#[test]
fn long_chains_take_linear_work_or_are_refused() {
    let read = |text: String| {
        let (text, budget) =
            (format!("{RING} {text}"), Budget::unlimited().with_allowance(1 << 23));
        smv::Model::read(&Source::new("m", &text), &[], &budget)
            .map(drop)
            .map_err(|error| error.to_string())
    };
    let aliases: String = (0..5000).map(|at| format!("d{} := d{at};", at + 1)).collect();
    assert_eq!(read(format!("DEFINE d0 := n; {aliases} SPEC d5000 = 0")), Ok(()));
    let doubling: String =
        (0..40).map(|at| format!("MODULE m{at} VAR a : m{0}; b : m{0}; ", at + 1)).collect();
    for (text, cause) in [
        (format!("SPEC {}TRUE", "!".repeat(300_000)), "nested more than"),
        (format!("VAR a : {}boolean;", "array 0..0 of ".repeat(5000)), "longer than"),
        (format!("SPEC {}TRUE", "EBF 0..10000 ".repeat(200)), "add up to more than"),
        (
            format!("VAR a : array 0..99999 of m; MODULE m {}", "INIT TRUE ".repeat(99)),
            "items in all",
        ),
        (format!("VAR a : m0; {doubling} MODULE m40"), "items in all"),
    ] {
        assert!(read(text).is_err_and(|error| error.contains(cause)), "{cause}");
    }
}

/// Whether the model is read within so much work, or else why not.
fn read_within(work: u64, text: &str) -> Result<(), String> {
    let budget = Budget::unlimited().with_allowance(work);
    smv::Model::read(&Source::new("m", text), &[], &budget).map(drop).map_err(|e| e.to_string())
}

#[test]
fn a_guard_on_a_product_needs_no_diagram_of_it() {
    let model = |top: u32, value: &str| {
        let text =
            format!("MODULE main VAR x : 0..{top}; y : 0..{top}; ASSIGN next(x) := {value};");
        read_within(1 << 24, &text)
    };
    assert_eq!(model(100_000, "x * y <= 100000 ? x * y : 1"), Ok(()));
    assert_eq!(model(100_000, "x * y <= y ? x * y : 1"), Ok(()));
    assert_eq!(model(100_000, "case y = 0 : 0; x mod y = 0 : 1; x mod y > 0 : 2; esac"), Ok(()));
    assert!(model(99, "x * y <= 100 ? x * y : 1").unwrap_err().contains("as when"));
    // No product of two such numbers is 101, which only the exact search knows.
    assert_eq!(model(100, "x * y <= 101 ? x * y : 1"), Ok(()));
}

#[test]
fn a_long_chain_of_choices_is_one_case() {
    let model = |count: usize| {
        let symbols = Vec::from_iter((0..count).map(|at| format!("a{at}"))).join(", ");
        let chain: String = (1..count).map(|at| format!("s = a{} ? a{at} : ", at - 1)).collect();
        format!("MODULE main VAR s : {{{symbols}}}; ASSIGN init(s) := a0; next(s) := {chain}a0;")
    };
    assert_eq!(read_within(1 << 21, &model(2000)), Ok(()));
    let claims = "SPEC AG (s = a38 -> AX s = a39) SPEC AG (s = a39 -> AX s = a0) SPEC AG s != a39";
    assert_eq!(verdicts(&(model(40) + claims)), "TTF");
}

#[test]
fn the_widest_words_shift_and_have_a_truth() {
    let model = "MODULE main DEFINE one := 0ud128_1; top := one << 127;";
    let claims =
        "INVARSPEC bool(top) INVARSPEC (top >> 0ud128_127) = one INVARSPEC bool(top << one)";
    assert_eq!(verdicts(&format!("{model} {claims}")), "TTF");
    for amount in ["top", "(one << 70)"] {
        assert!(
            verdicts(&format!("{model} INVARSPEC bool(one << {amount})")).contains("this shift")
        );
    }
}

#[test]
fn a_fault_in_an_assigned_index_or_a_second_process_input_is_refused() {
    let index = "MODULE main VAR a : array 0..1 of boolean; ASSIGN init(a[1 / 0]) := TRUE;";
    assert!(verdicts(index).contains("this divisor can be zero"));
    let input = "MODULE m MODULE main IVAR process : boolean; VAR p : process m;";
    assert!(verdicts(input).contains("no input can be called `process`"));
}
