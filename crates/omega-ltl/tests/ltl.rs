//! Syntax by examples; rewriting and translation against the truth of the formula on lassos.

use std::error::Error;

use omega_alt::dealternate;
use omega_ltl::omega_automaton::random::Generator;
use omega_ltl::omega_automaton::{Alphabet, AlphabetKind, Lasso};
use omega_ltl::{
    Budget, Formula, Source, Target, Unary, read_lines, translate, translate_alternating,
};

type Outcome = Result<(), Box<dyn Error>>;

fn read(text: &str) -> String {
    text.parse::<Formula>().map_or_else(|error| error.to_string(), |formula| formula.to_string())
}

#[test]
fn each_spelling_is_read_with_the_precedence_of_spot() {
    for (text, printed) in [
        ("[]<>()a", "GFXa"),
        ("□◇○¬a ∧ b ∨ c → d ↔ e ⊕ f", "((GFX!a & b) | c) -> (d <-> (e xor f))"),
        (r"~a && b || c /\ d \/ e * f + g", "(!a & b) | (c & d) | (e & f) | g"),
        ("a => b <=> c --> d <--> e", "a -> (b <-> (c -> (d <-> e)))"),
        ("a | b ^ c & d", "a | (b xor (c & d))"),
        ("!a U Gb W c V d M e & f", "(!a U (Gb W (c R (d M e)))) & f"),
        ("Full & Ready & F1 & aUb", r#"Full & "Ready" & "F1" & aUb"#),
        ("a Ub U1", "a U (b U 1)"),
        ("Gtrue | FALSE", "G(1) | 0"),
        (r#""x > \"1\"" U größe.a=0"#, r#""x > \"1\"" U !"größe.a""#),
        ("X[2]a & X[!]b /* c */", "XXa & Xb"),
        ("F[1:2]a & G[0..1]b & F[1:]c", "X(a | Xa) & (b & Xb) & XFc"),
    ] {
        assert_eq!(read(text), printed);
        assert_eq!(read(printed), printed);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, message) in [
        ("", "1:1: expected a formula, but the text ends"),
        ("a U (b", "1:7: expected an operator or `)`, but the text ends"),
        ("a b", "1:3: expected an operator, found `b`"),
        (
            "a\u{305} & a",
            "1:2: a name with this character needs double quotes on both sides: `\\u{305}`",
        ),
        ("a > 1", "1:3: a name with this character needs double quotes on both sides: `>`"),
        ("a S b", "1:3: past operators are not supported"),
        ("G(Y a)", "1:3: past operators are not supported"),
        ("{a;b}", "1:1: the regular expressions of PSL are not supported"),
        ("X[10001]a", "1:1: a bound is a number up to 10000"),
        ("F[2:1]a", "1:1: expected `X[n]`, or `F[n:m]` or `G[n:m]` with n at most m"),
        (
            "G & a",
            "1:3: expected a formula (a name that starts with F, G or X needs double quotes), found `&`",
        ),
    ] {
        assert_eq!(read(text), format!("<formula>:{message}"));
    }
    let (source, budget) =
        (Source::new("f", "\u{feff}# list\r\n\r\n Ga \r\n\ta U\r\n"), Budget::unlimited());
    let lines = read_lines(&source, &budget)
        .map(|line| line.map_or_else(|e| e.to_string(), |l| l.0.into()));
    assert_eq!(lines.collect::<Vec<_>>(), ["Ga", "f:4:5: expected a formula, but the text ends"]);
}

#[test]
fn the_operators_mean_what_they_should() -> Outcome {
    let source = Source::new("word", "a; a & b; cycle{c; a; a & c}");
    let word = Lasso::parse(&source, AlphabetKind::Propositions, &Budget::unlimited())?;
    for (truth, formulas) in [
        (
            true,
            "a U b, b R a, b M a, Xb, GFc, FG!b, XXX(a U c), G(c -> Xa | Xc), (a | c) W 0, XXXXX!a",
        ),
        (false, "c R a, a W 0, GFb, FGa, XX((a | c) U b), XX(b M (a | c)), a xor Xb, a <-> c, d"),
    ] {
        for text in formulas.split(',') {
            assert_eq!(text.parse::<Formula>()?.holds_on(&word), truth, "{text}");
        }
    }
    Ok(())
}

fn sample(seed: u64, words: usize) -> Result<(Formula, Vec<Lasso>), Box<dyn Error>> {
    let random = &mut Generator::new(seed);
    let (size, propositions) = (2 + random.below(16), 1 + random.below(3));
    let alphabet = Alphabet::propositions(["p0", "p1", "p2"]);
    let words = (0..words).map(|_| random.lasso(&alphabet, 4)).collect::<Result<_, _>>()?;
    let formula = Formula::random(random, size, propositions)?;
    // Many rules apply only under these.
    let prefix = ["", "", "G", "GF", "FG"][random.below(5)];
    Ok((format!("{prefix}({formula})").parse()?, words))
}

#[test]
fn simplifying_and_printing_keep_the_meaning() -> Outcome {
    let mut shortened = 0;
    for seed in 0..10_000 {
        let (formula, words) = sample(seed, 12)?;
        let simple: Formula = formula.simplify(&Budget::unlimited())?.to_string().parse()?;
        shortened += usize::from(simple.size() < formula.size());
        for word in words {
            assert_eq!(
                simple.holds_on(&word),
                formula.holds_on(&word),
                "{formula} as {simple} on {word}"
            );
        }
    }
    assert!(shortened > 4000, "{shortened}");
    Ok(())
}

#[test]
fn each_translation_accepts_the_words_on_which_the_formula_holds() -> Outcome {
    let budget = &Budget::unlimited();
    for seed in 0..1000 {
        let (formula, words) = sample(seed, 8)?;
        let negation = translate(&formula.clone().unary(Unary::Not)?, Target::Generalized, budget)?;
        for automaton in [
            translate(&formula, Target::Buchi, budget)?,
            translate(&formula, Target::Generalized, budget)?,
            dealternate(&translate_alternating(&formula, budget)?, budget)?,
        ] {
            assert!(automaton.product(&negation, budget)?.is_empty(budget)?, "{formula}");
            for word in &words {
                assert_eq!(
                    automaton.accepts(word, budget)?.is_some(),
                    formula.holds_on(word),
                    "{formula} on {word}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn familiar_formulas_get_their_smallest_automata() -> Outcome {
    for (text, generalized, buchi) in [
        ("GFa & GFb & GFc", 1, 3),
        ("G(a -> Fb)", 2, 2),
        ("FGa", 2, 2),
        ("Fa & G!a", 1, 1),
        ("Ga | F!a", 1, 1),
        ("Fa & Fb", 4, 4),
        ("GF(a <-> XXXXXa)", 11, 11),
        ("G(a & XF(b & XFc))", 1, 2),
    ] {
        let states = |target| {
            translate(&text.parse()?, target, &Budget::unlimited()).map_err(Box::<dyn Error>::from)
        };
        assert_eq!(states(Target::Generalized)?.state_count(), generalized, "{text}");
        assert_eq!(states(Target::Buchi)?.state_count(), buchi, "{text}");
    }
    Ok(())
}

#[test]
fn more_promises_than_sets_are_all_kept() -> Outcome {
    let budget = &Budget::unlimited();
    let chain = (0..40)
        .fold("c".to_owned(), |rest, at| format!("{} U (!c & X({rest}))", ["a", "b"][at % 2]));
    let formula: Formula = chain.parse()?;
    let automaton = translate(&formula, Target::Buchi, budget)?;
    for (steps, cycle) in
        [(40, "a & b & c"), (39, "a & b & c"), (60, "!a & !b & c"), (3, "a & b & !c")]
    {
        let text = format!("{}cycle{{{cycle}}}", "a & b & !c;".repeat(steps));
        let word = Lasso::parse(&Source::new("word", &text), AlphabetKind::Propositions, budget)?;
        assert_eq!(formula.holds_on(&word), steps >= 40);
        assert_eq!(automaton.accepts(&word, budget)?.is_some(), steps >= 40);
    }
    Ok(())
}

#[test]
fn depth_costs_no_call_stack() -> Outcome {
    let (depth, budget) = (50_000, &Budget::unlimited());
    let formula: Formula = format!("{}a{}", "!(".repeat(depth), ")".repeat(depth)).parse()?;
    assert_eq!(formula.to_string().len(), depth + 1);
    assert_eq!(translate(&formula, Target::Buchi, budget)?.state_count(), 2);
    let formula: Formula = format!("{0}a U {0}b", "X".repeat(depth)).parse()?;
    assert!(formula.simplify(budget)?.size() < formula.size());
    Ok(())
}

#[test]
fn long_chains_take_little_work() -> Outcome {
    let chain =
        |prefix: &str, link| Vec::from_iter((0..100).map(|at| format!("{prefix}p{at}"))).join(link);
    for (text, states, work) in [
        (chain("FG", " & "), 2, 1 << 22),
        (chain("GF", " | "), 1, 1 << 22),
        ("GF(a -> X[1000]a)".to_owned(), 1, 1 << 22),
        (chain("", " U "), 100, 1 << 28),
    ] {
        let budget = Budget::unlimited().with_allowance(work);
        assert_eq!(translate(&text.parse()?, Target::Buchi, &budget)?.state_count(), states);
    }
    Ok(())
}
