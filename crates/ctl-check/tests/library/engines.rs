use ctl_check::oracle::{self, Program, Style};
use ctl_check::{Budget, Engine, Fairness, Formula, Kripke, Options, Refusal, Source, Stop, smv};

use crate::{ENGINES, check, letters, random, verdicts};

#[test]
fn verdicts_sets_and_evidence_follow_the_definitions() {
    let (below, budget) = (&mut random(1), Budget::unlimited());
    for round in 0..400 {
        let program = Program::random(below);
        let formula: Formula = oracle::formula(1 + round % 4, below).parse().unwrap();
        assert_eq!(program.refute_kripke(&formula, &budget), Ok(None), "{formula}\n{program:?}");
        let style = [Style::Processes, Style::Selector, Style::Relation][round % 3];
        for engine in ENGINES {
            let fault = program.refute_smv(
                &formula,
                style,
                Options { engine, count: round % 5 == 0 },
                &budget,
            );
            assert_eq!(fault, Ok(None), "{engine:?} {formula}\n{}", program.smv(style));
        }
    }
}

#[test]
fn formulas_read_back_and_rewriting_keeps_their_meaning() {
    let below = &mut random(2);
    for round in 0..300 {
        let program = Program::random(below);
        let text = oracle::formula(3, below).replacen(" U ", [" W ", " R "][round % 2], 1);
        let formula: Formula = text.parse().unwrap();
        assert_eq!(formula.to_string().parse(), Ok(formula.clone()));
        assert_eq!(
            program.satisfying(&formula),
            program.satisfying(&formula.adequate().unwrap()),
            "{text}"
        );
    }
    let odd = r#"AG ("A" -> "a \"b\"") | x.y"#;
    assert_eq!(odd.parse::<Formula>().unwrap().to_string(), odd);
    let deep = format!("{}p", "AX ".repeat(100_000));
    assert_eq!(deep.parse::<Formula>().unwrap().to_string(), deep);
}

#[test]
fn the_replay_rejects_damaged_evidence() {
    let (below, budget, mut rejected) = (&mut random(3), Budget::unlimited(), 0);
    let formula: Formula = "EF (p & EG q)".parse().unwrap();
    for _ in 0..200 {
        let mut program = Program::random(below);
        program.fairness.clear();
        let Ok(mut kripke) = Kripke::explore(&program, Fairness::default(), &budget) else {
            continue;
        };
        let answer = kripke.check(&formula, &budget).unwrap();
        if let Some(mut trace) = answer.trace.filter(|_| answer.holds) {
            trace.paths[0].cycle = None;
            trace.paths[0].actions.pop();
            assert!(program.replay(&formula, true, &trace).is_err());
            rejected += 1;
        }
    }
    assert!(rejected > 10);
}

/// A formula of LTL with past operators, and its truth at each position of a word that ends in a constant letter.
fn ltl(
    depth: usize,
    word: &[usize],
    below: &mut impl FnMut(usize) -> usize,
) -> (String, Vec<bool>) {
    let (last, all) = (word.len() - 1, 0..word.len());
    if depth == 0 {
        let bit = below(2);
        return (
            ["p", "q"][bit].to_owned(),
            word.iter().map(|letter| letter >> bit & 1 != 0).collect(),
        );
    }
    let ((left, a), (right, b)) = (ltl(below(depth), word, below), ltl(depth - 1, word, below));
    let operators = [
        "U", "V", "S", "T", "&", "|", "->", "xor", "!", "X", "F", "G", "Y", "Z", "O", "H",
        "F[1,2]", "G[0,2]", "O[1,2]", "H[1,2]",
    ];
    let choice = below(operators.len());
    let holds = |i: usize| match operators[choice] {
        "U" => (i..=last).any(|j| b[j] && (i..j).all(|k| a[k])),
        "V" => (i..=last).all(|j| b[j] || (i..j).any(|k| a[k])),
        "S" => (0..=i).any(|j| b[j] && (j + 1..=i).all(|k| a[k])),
        "T" => (0..=i).all(|j| b[j] || (j + 1..=i).any(|k| a[k])),
        "&" => a[i] && b[i],
        "|" => a[i] || b[i],
        "->" => !a[i] || b[i],
        "xor" => a[i] != b[i],
        "!" => !b[i],
        "X" => b[last.min(i + 1)],
        "F" => b[i..].contains(&true),
        "G" => !b[i..].contains(&false),
        "Y" => i > 0 && b[i - 1],
        "Z" => i == 0 || b[i - 1],
        "O" => b[..=i].contains(&true),
        "H" => !b[..=i].contains(&false),
        "F[1,2]" => (1..=2).any(|j| b[last.min(i + j)]),
        "G[0,2]" => (0..=2).all(|j| b[last.min(i + j)]),
        "O[1,2]" => b[i.saturating_sub(2)..i].contains(&true),
        _ => !b[i.saturating_sub(2)..i].contains(&false),
    };
    let left = if choice < 8 { left } else { String::new() };
    (format!("({left} {} {right})", operators[choice]), all.map(holds).collect())
}

#[test]
fn ltl_with_the_past_follows_its_definition() {
    let below = &mut random(4);
    for _ in 0..30 {
        let mut word: Vec<_> = (0..6).map(|_| below(4)).collect();
        // Long enough for every past operator to settle.
        word.resize(20, word[5]);
        let at = |bit: usize| {
            (0..6)
                .filter(|&n| word[n] >> bit & 1 != 0)
                .map(|n| format!(" | n = {n}"))
                .collect::<String>()
        };
        let mut text = format!(
            "MODULE main VAR n : 0..5; ASSIGN init(n) := 0; next(n) := min(n + 1, 5); DEFINE p := FALSE{}; q := FALSE{};",
            at(0),
            at(1)
        );
        let mut expected = String::new();
        for depth in [1, 2, 3, 3, 4, 4] {
            let (formula, truth) = ltl(depth, &word, below);
            text += &format!("\nLTLSPEC X {formula}");
            expected.push(if truth[1] { 'T' } else { 'F' });
        }
        assert_eq!(verdicts(&text), expected, "{text}");
    }
}

/// Each bound is counted in one formula, and written out with `X` or `Y` in its twin.
#[test]
fn large_bounds_mean_what_their_steps_do() {
    let (below, mut seen) = (&mut random(5), String::new());
    for _ in 0..20 {
        let mut text =
            "MODULE main VAR n : 0..30; ASSIGN init(n) := 0; next(n) := n = 30 ? 5 : n + 1;"
                .to_owned();
        for context in [
            "@",
            "!@",
            "G (n = 12 -> @)",
            "F (n = 3 & @)",
            "G @",
            "F @",
            "n < 9 U @",
            "G (n = 20 -> (@ xor FALSE))",
            "G[0,9] @",
            "F[9,9] @",
        ] {
            let (operator, step, join) =
                [("F", "X ", " | "), ("G", "X ", " & "), ("O", "Y ", " | "), ("H", "Z ", " & ")]
                    [below(4)];
            let low = [0, 1, 9, 10][below(4)];
            let high = low + if low < 9 { 9 + below(2) } else { [0, 1, 9][below(3)] };
            let atom = format!("(n {} {})", ["=", "!=", "<", ">"][below(4)], below(31));
            let steps = (0..high).rev().fold(atom.clone(), |rest, at| match at < low {
                true => format!("({step}{rest})"),
                false => format!("({atom}{join}{step}{rest})"),
            });
            for formula in [format!("({operator}[{low},{high}] {atom})"), steps] {
                text += &format!("\nLTLSPEC {}", context.replace('@', &formula));
            }
        }
        let found = letters(&check(&text, Engine::Symbolic).unwrap());
        assert!(found.as_bytes().chunks(2).all(|pair| pair[0] == pair[1]), "{found}\n{text}");
        seen += &found;
    }
    assert!(seen.matches('T').count() > 100 && seen.matches('F').count() > 100);
}

#[test]
fn a_counter_notices_a_single_step() {
    let ring = "MODULE main VAR n : 0..29; ASSIGN init(n) := 0; next(n) := (n + 1) mod 30;";
    for formula in [
        "G (n = 0 -> F[0,@] n = 12)",
        "G (n = 0 -> F[@,@] n = 12)",
        "G (n = 0 -> !G[@,20] n != 11) -> FALSE",
        "G (n = 12 -> O[0,@] n = 0)",
        "G (n = 12 -> O[@,@] n = 0)",
        "G (n = 12 -> !H[@,@] n != 0)",
        "G (n = 11 -> H[@,@] n != 0)",
    ] {
        let [short, long] = ["11", "12"].map(|bound| formula.replace('@', bound));
        assert_eq!(verdicts(&format!("{ring} LTLSPEC {short} LTLSPEC {long}")), "FT", "{formula}");
    }
}

#[test]
fn the_greatest_bound_takes_little_work() {
    for formula in ["G[0,10000] x", "G (x -> O[0,10000] !x)", "F[10000,10000] x"] {
        let text = format!("MODULE main VAR x : boolean; LTLSPEC {formula}");
        let budget = Budget::unlimited().with_allowance(1 << 30);
        let model = smv::Model::read(&Source::new("m", &text), &[], &budget).unwrap();
        assert_eq!(letters(&model.check(Options::default(), &budget).unwrap()), "F");
    }
}

#[test]
fn a_formula_with_a_large_automaton_is_checked_by_testers() {
    let text = "MODULE main VAR n : 0..49; ASSIGN init(n) := 0; next(n) := (n + 1) mod 50;
        LTLSPEC G (n = 0 -> @ n = 40) LTLSPEC G (n = 0 -> @ G n = 40)";
    let text = text.replace('@', &"X ".repeat(40));
    assert_eq!(letters(&check(&text, Engine::Symbolic).unwrap()), "TF");
}

#[test]
fn a_lasso_is_lifted_to_the_variables_outside_its_cone() {
    let model = |top| {
        format!(
            "MODULE main VAR x : boolean; n : 0..{top}; ASSIGN next(x) := x; init(n) := 0; next(n) := n = {top} ? 0 : n + 1; SPEC AF x"
        )
    };
    for engine in ENGINES {
        let [whole, partial] = [2, 1 << 30]
            .map(|top| check(&model(top), engine).unwrap().properties.remove(0).evidence.unwrap());
        assert_eq!(
            whole.to_string(),
            "  state 1: x = FALSE, n = 0\n  state 2: n = 1\n  state 3: n = 2\n  back to state 1\n"
        );
        assert!(partial.is_partial && partial.variables == ["x"]);
    }
}

#[test]
fn each_round_of_a_lifted_lasso_has_its_branches() {
    let text = "MODULE main VAR x : boolean; tick : boolean; INIT !x ASSIGN next(tick) := !tick; SPEC EG (!x & EX x)";
    for engine in ENGINES {
        let trace = check(text, engine).unwrap().properties.remove(0).evidence.unwrap().trace;
        let origins: Vec<_> = trace.paths.iter().map(|path| path.origin).collect();
        assert_eq!(origins, [None, Some((0, 0)), Some((0, 1))]);
    }
}

/// Two shift registers with the same input, declared so far apart that only sifting pairs their bits.
#[test]
fn sifting_repairs_a_bad_order_and_keeps_the_count() {
    let mut text = "MODULE main IVAR i : boolean;".to_owned();
    for name in ["a", "b"] {
        for at in 0..22 {
            let source = if at == 0 { "i".to_owned() } else { format!("{name}{}", at - 1) };
            text += &format!(
                " VAR {name}{at} : boolean; ASSIGN init({name}{at}) := FALSE; next({name}{at}) := {source};"
            );
        }
    }
    let budget = Budget::unlimited().with_allowance(1 << 27);
    let model =
        smv::Model::read(&Source::new("m", &(text + " SPEC AG a21 = b21")), &[], &budget).unwrap();
    let report = model.check(Options { engine: Engine::Symbolic, count: true }, &budget).unwrap();
    assert_eq!((letters(&report), report.reachable), ("T".to_owned(), Some((1u32 << 22).into())));
}

#[test]
fn a_limit_gives_no_verdict() {
    let text = "MODULE main VAR w : word[40]; ASSIGN init(w) := 0ud40_0; next(w) := w + 0ud40_1; SPEC AG AF w = 0ud40_0";
    let model = smv::Model::read(&Source::new("m", text), &[], &Budget::unlimited()).unwrap();
    for engine in [Engine::Auto, Engine::Explicit, Engine::Symbolic] {
        let budget = Budget::unlimited().with_allowance(1 << 22);
        assert_eq!(
            model.check(Options { engine, count: false }, &budget),
            Err(Refusal::Stop(Stop::Work))
        );
    }
}

#[test]
fn what_is_decided_before_a_limit_is_shown() {
    let text = "MODULE main VAR w : word[40]; ASSIGN init(w) := 0ud40_0; next(w) := w + 0ud40_1; SPEC AX w = 0ud40_1 SPEC AG AF w = 0ud40_0";
    let (budget, mut decided) = (Budget::unlimited().with_allowance(1 << 24), Vec::new());
    let model = smv::Model::read(&Source::new("m", text), &[], &budget).unwrap();
    let result = model.check_with(
        Options::default(),
        |at, outcome| decided.push((at, outcome.verdict)),
        &budget,
    );
    assert_eq!(
        (result, decided),
        (Err(Refusal::Stop(Stop::Work)), vec![(0, ctl_check::Verdict::Holds(true))])
    );
}

/// Tokens on a ring of places, with enough work for several turns, pauses and reorderings.
#[test]
fn saturation_finds_every_placement_of_tokens() {
    let mut text = "MODULE hop(from, to) ASSIGN next(from) := from & to; next(to) := from | to; FAIRNESS running
        MODULE main SPEC AG EF (t0 & t1) SPEC AG (t0 -> AF t5) SPEC AG !(t3 & t4 & t5)".to_owned();
    for at in (0..40).map(|at| at * 7 % 40) {
        let (start, next) = (if at % 4 == 0 { "TRUE" } else { "FALSE" }, (at + 1) % 40);
        text += &format!(
            " VAR t{at} : boolean; p{at} : process hop(t{at}, t{next}); ASSIGN init(t{at}) := {start};"
        );
    }
    let budget = Budget::unlimited();
    let model = smv::Model::read(&Source::new("m", &text), &[], &budget).unwrap();
    let report = model.check(Options { engine: Engine::Symbolic, count: true }, &budget).unwrap();
    // 40 choose 10.
    assert_eq!(
        (letters(&report), report.reachable),
        ("TTF".to_owned(), Some(847_660_528u32.into()))
    );
    // The tokens at 0, 36 and 4 must reach 4, 3 and 5.
    assert_eq!(report.properties[2].evidence.as_ref().unwrap().trace.paths[0].actions.len(), 12);
}
