//! Programs against an interpreter of syntax trees, which keeps whole configurations.

use std::collections::BTreeMap;
use std::fmt::Write;

use mvpa::families::{Driver, bluetooth};
use mvpa::program::{Cause, Program, Value};

use super::*;

/// All variables are in 0..2. The first two are shared; then come a parameter and a local.
const NAMES: [&str; 4] = ["s", "t", "p", "v"];
const PROCEDURES: usize = 3;
/// The interpreter tries no deeper calls.
const DEPTH: usize = 3;

/// `(a + b) % modulus`, which is out of range when it is 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Sum(usize, usize, u8);

/// `a != b`, or `*`.
type Test = Option<(usize, usize)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Statement {
    Assign(usize, Option<Sum>),
    Assume(usize, usize),
    /// `a + b != 4`.
    Assert(usize, usize),
    If(Test, Vec<Statement>, Vec<Statement>),
    While(Test, Vec<Statement>),
    Atomic(Vec<Statement>),
    Call(Option<usize>, usize, Sum),
    Return(Sum),
}

struct Generator<F> {
    below: F,
    is_recursive: bool,
}

impl<F: FnMut(usize) -> usize> Generator<F> {
    /// Operands from 4 up are the constants 0, 1 and 2.
    fn operands(&mut self) -> (usize, usize) {
        ((self.below)(4), (self.below)(7))
    }

    fn sum(&mut self) -> Sum {
        let (a, b) = self.operands();
        Sum(a, b, if (self.below)(12) == 0 { 4 } else { 3 })
    }

    fn block(&mut self, procedure: usize, depth: usize, is_atomic: bool) -> Vec<Statement> {
        (0..(self.below)(2 + depth) + depth / 2)
            .map(|_| self.statement(procedure, depth, is_atomic))
            .collect()
    }

    fn statement(&mut self, procedure: usize, depth: usize, is_atomic: bool) -> Statement {
        let ((a, b), sum, draw) = (self.operands(), self.sum(), (self.below)(60));
        let (test, callees) = (
            (draw % 3 > 0).then_some((a, b)),
            if self.is_recursive { PROCEDURES } else { procedure },
        );
        match (self.below)(14) {
            0 | 1 if depth > 0 => Statement::If(
                test,
                self.block(procedure, depth - 1, is_atomic),
                self.block(procedure, depth - 1, is_atomic),
            ),
            2 if depth > 0 && !is_atomic => {
                Statement::While(test, self.block(procedure, depth - 1, false))
            }
            3 if depth > 0 => Statement::Atomic(self.block(procedure, depth, true)),
            4 | 5 if !is_atomic && callees > 0 => {
                Statement::Call(test.map(|it| it.0), (self.below)(callees), sum)
            }
            6 if !is_atomic && depth < 2 => Statement::Return(sum),
            7 => Statement::Assume(a, b),
            8 => Statement::Assert(draw % 2, a),
            _ => Statement::Assign((self.below)(6) % 4, (draw >= 4).then_some(sum)),
        }
    }
}

fn print(block: &[Statement], text: &mut String) {
    let operand = |index: usize| {
        NAMES.get(index).map_or_else(|| (index - 4).to_string(), |&it| it.to_owned())
    };
    let sum = |&Sum(a, b, modulus): &Sum| format!("({} + {}) % {modulus}", operand(a), operand(b));
    let test = |test: &Test| {
        test.map_or("*".to_owned(), |(a, b)| format!("{} != {}", operand(a), operand(b)))
    };
    for statement in block {
        _ = match statement {
            Statement::Assign(to, value) => {
                write!(text, "{} = {};", NAMES[*to], value.as_ref().map_or("*".to_owned(), sum))
            }
            Statement::Assume(a, b) => write!(text, "assume {};", test(&Some((*a, *b)))),
            Statement::Assert(a, b) => {
                write!(text, "assert {} + {} != 4;", operand(*a), operand(*b))
            }
            Statement::Return(value) => write!(text, "return {};", sum(value)),
            Statement::Call(None, callee, argument) => {
                write!(text, "f{callee}({});", sum(argument))
            }
            Statement::Call(Some(to), callee, argument) => {
                write!(text, "{} = f{callee}({});", NAMES[*to], sum(argument))
            }
            Statement::If(condition, ..) => write!(text, "if {} {{", test(condition)),
            Statement::While(condition, _) => write!(text, "while {} {{", test(condition)),
            Statement::Atomic(_) => write!(text, "atomic {{"),
        };
        text.push('\n');
        if let Statement::If(_, body, _) | Statement::While(_, body) | Statement::Atomic(body) =
            statement
        {
            print(body, text);
            text.push_str("}\n");
        }
        match statement {
            Statement::If(_, _, other) if matches!(other[..], [Statement::If(..)]) => {
                text.push_str("else ");
                print(other, text);
            }
            Statement::If(_, _, other) if !other.is_empty() => {
                text.push_str("else {\n");
                print(other, text);
                text.push_str("}\n");
            }
            _ => {}
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Frame<'a> {
    locals: [u8; 2],
    /// What is left to do, last first.
    rest: Vec<&'a Statement>,
    target: Option<usize>,
}

type State<'a> = ([u8; 2], Vec<Vec<Frame<'a>>>);

struct Interpreter {
    procedures: Vec<Vec<Statement>>,
    threads: Vec<(usize, u8)>,
}

/// The values and the statements that are left after one that touches no stack. `None` is a failure.
fn execute<'a>(
    statement: &'a Statement,
    mut values: [u8; 4],
    mut rest: Vec<&'a Statement>,
) -> Option<Vec<([u8; 4], Vec<&'a Statement>)>> {
    let get = |index: usize| values.get(index).copied().unwrap_or_else(|| index as u8 - 4);
    let truths = |test: &Test| test.map_or(vec![true, false], |(a, b)| vec![get(a) != get(b)]);
    let with = |first: Vec<&'a Statement>| {
        (values, rest.iter().copied().chain(first.into_iter().rev()).collect())
    };
    Some(match statement {
        Statement::Assume(a, b) => Vec::from_iter((get(*a) != get(*b)).then_some((values, rest))),
        Statement::Assert(a, b) => vec![(get(*a) + get(*b) != 4).then_some((values, rest))?],
        Statement::If(test, yes, no) => truths(test)
            .into_iter()
            .map(|it| with(if it { yes } else { no }.iter().collect()))
            .collect(),
        Statement::While(test, body) => truths(test)
            .into_iter()
            .map(|it| with(body.iter().chain([statement]).filter(|_| it).collect()))
            .collect(),
        Statement::Assign(to, value) => {
            let choices =
                value.map_or(Some(vec![0, 1, 2]), |sum| Some(vec![evaluate(sum, values)?]))?;
            let assign = |value| {
                values[*to] = value;
                (values, rest.clone())
            };
            choices.into_iter().map(assign).collect()
        }
        Statement::Atomic(body) => {
            let (mut pending, mut done) =
                (vec![(values, body.iter().rev().collect::<Vec<_>>())], Vec::new());
            while let Some((values, mut inner)) = pending.pop() {
                match inner.pop() {
                    Some(next) => pending.extend(execute(next, values, inner)?),
                    None => done.push((values, rest.clone())),
                }
            }
            rest.clear();
            done
        }
        Statement::Call(..) | Statement::Return(_) => unreachable!(),
    })
}

fn evaluate(Sum(a, b, modulus): Sum, values: [u8; 4]) -> Option<u8> {
    let get = |index: usize| values.get(index).copied().unwrap_or_else(|| index as u8 - 4);
    Some((get(a) + get(b)) % modulus).filter(|&value| value < 3)
}

impl Interpreter {
    fn random(seed: u64, threads: usize, is_recursive: bool) -> Self {
        let mut generator = Generator { below: stream(seed), is_recursive };
        let mut procedure = |index| {
            let blocks = [generator.block(index, 2, false), generator.block(index, 2, false)];
            [blocks.concat(), vec![Statement::Return(generator.sum())]].concat()
        };
        let procedures = (0..PROCEDURES).map(&mut procedure).collect();
        let threads =
            (0..threads).map(|_| (1 + (generator.below)(2), (generator.below)(2) as u8)).collect();
        Self { procedures, threads }
    }

    fn text(&self) -> String {
        let mut text = "shared s: 0..2 = 0;\n".to_owned();
        for (index, body) in self.procedures.iter().enumerate() {
            _ = writeln!(
                text,
                "proc f{index}(p: 0..2) -> 0..2 {{ var v: 0..2 = {};",
                if index == 0 { "*" } else { "1" }
            );
            print(body, &mut text);
            text.push_str("}\n");
        }
        self.threads
            .iter()
            .for_each(|(callee, argument)| _ = writeln!(text, "thread f{callee}({argument});"));
        text + "shared t: 0..2 = 1;"
    }

    fn frames(&self, callee: usize, argument: u8) -> impl Iterator<Item = Frame<'_>> {
        let frame = move |v| Frame {
            locals: [argument, v],
            rest: self.procedures[callee].iter().rev().collect(),
            target: None,
        };
        if callee == 0 { 0..3 } else { 1..2 }.map(frame)
    }

    fn start(&self) -> State<'_> {
        (
            [0, 1],
            self.threads
                .iter()
                .map(|&(callee, argument)| self.frames(callee, argument).collect())
                .collect(),
        )
    }

    /// The states after a step of `thread`. `None` if it can fail.
    fn step<'a>(&'a self, (shared, stacks): &State<'a>, thread: usize) -> Option<Vec<State<'a>>> {
        let mut stack = stacks[thread].clone();
        let Some(Frame { locals, mut rest, .. }) = stack.pop() else { return Some(Vec::new()) };
        let (statement, values) =
            (rest.pop().unwrap(), [shared[0], shared[1], locals[0], locals[1]]);
        let state = |values: [u8; 4], stack: &[Frame<'a>], top: Vec<Frame<'a>>| {
            let mut stacks = stacks.clone();
            stacks[thread] = [stack, &top].concat();
            ([values[0], values[1]], stacks)
        };
        let frame =
            |values: [u8; 4], rest| Frame { locals: [values[2], values[3]], rest, target: None };
        Some(match *statement {
            Statement::Call(target, callee, argument) => {
                let entries = self.frames(callee, evaluate(argument, values)?);
                entries
                    .map(|entry| {
                        state(
                            values,
                            &stack,
                            vec![Frame { locals, rest: rest.clone(), target }, entry],
                        )
                    })
                    .collect()
            }
            Statement::Return(value) => {
                let result = evaluate(value, values)?;
                let Some(Frame { locals, rest, target }) = stack.pop() else {
                    return Some(vec![state(values, &[], Vec::new())]);
                };
                let mut values = [shared[0], shared[1], locals[0], locals[1]];
                target.inspect(|&target| values[target] = result);
                vec![state(values, &stack, vec![frame(values, rest)])]
            }
            _ => execute(statement, values, rest)?
                .into_iter()
                .map(|(values, rest)| state(values, &stack, vec![frame(values, rest)]))
                .collect(),
        })
    }

    fn fails_along(&self, threads: &[usize]) -> bool {
        let after = |states: BTreeSet<_>, &thread| {
            states
                .iter()
                .map(|state| self.step(state, thread))
                .collect::<Option<Vec<_>>>()
                .map(|all| all.into_iter().flatten().collect())
        };
        threads.iter().try_fold(BTreeSet::from([self.start()]), after).is_none()
    }

    /// The fewest switches of a failure within `bound` and [`DEPTH`]. `Err` if there are too many states.
    fn fewest_switches(&self, bound: Bound) -> Result<Option<usize>, ()> {
        // Each state with the last thread and the rounds, and the threads of its contexts.
        let (mut seen, mut level) =
            (BTreeSet::new(), BTreeMap::from([((self.start(), None, 0), Vec::new())]));
        for switches in 0.. {
            for ((state, last, rounds), contexts) in std::mem::take(&mut level) {
                for thread in (0..self.threads.len()).filter(|&thread| Some(thread) != last) {
                    let contexts = [&contexts[..], &[thread]].concat();
                    let rounds = rounds
                        + usize::from(matches!(bound, Bound::Rounds(_)) && last > Some(thread));
                    let mut pending =
                        Vec::from_iter(is_within(&contexts, bound).then(|| state.clone()));
                    while let Some(state) = pending.pop() {
                        let Some(next) = self.step(&state, thread) else {
                            return Ok(Some(switches));
                        };
                        for state in next.into_iter().filter(|state| state.1[thread].len() <= DEPTH)
                        {
                            if seen.insert((state.clone(), thread, rounds)) {
                                level.insert(
                                    (state.clone(), Some(thread), rounds),
                                    contexts.clone(),
                                );
                                pending.push(state);
                            }
                        }
                        (seen.len() < 4000).then_some(()).ok_or(())?;
                    }
                }
            }
            if level.is_empty() {
                break;
            }
        }
        Ok(None)
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_search_agrees_with_the_interpreter(seed: u64, threads in 1..=3_usize, is_recursive: bool, bound in bound(3, 5)) {
        let interpreter = Interpreter::random(seed, threads, is_recursive);
        let text = interpreter.text();
        let program: Program = text.parse()?;
        let mut found = None;
        if let Some(failure) = program.check(bound, &unlimited())? {
            let schedule = failure.schedule.unwrap();
            let threads: Vec<_> = schedule.steps().map(|step| step.thread.index()).collect();
            prop_assert!(is_within(&threads, bound) && interpreter.fails_along(&threads), "{text}\n{threads:?}");
            let last = text.lines().nth(schedule.steps().last().unwrap().line - 1).unwrap();
            prop_assert_eq!(last.starts_with("assert"), schedule.cause() == Cause::Assertion);
            prop_assert!(failure.has_fewest_switches);
            found = Some(schedule.switches());
        }
        match interpreter.fewest_switches(bound) {
            Ok(expected) if !is_recursive => prop_assert_eq!(found, expected, "{}", text),
            Ok(Some(at_most)) => prop_assert!(found.is_some_and(|found| found <= at_most), "{text}"),
            _ => {}
        }
    }

    #[test]
    fn damaged_programs_cause_no_panic(at in 0..600_usize, cut in 0..9_usize, noise in "[ -~\n]{0,3}") {
        let text = bluetooth(Driver::FirstRepair, 1, 1);
        if let Ok(program) = [&text[..at], &noise, &text[at + cut..]].concat().parse::<Program>() {
            program.check(Bound::Switches(2), &unlimited())?;
        }
    }
}

fn fewest_switches(text: &str, bound: Bound) -> Option<usize> {
    let program: Program = text.parse().unwrap();
    program.check(bound, &unlimited()).unwrap().map(|failure| failure.schedule.unwrap().switches())
}

#[test]
fn the_bluetooth_driver_breaks_at_the_known_numbers_of_switches() {
    for (driver, expected) in [
        (Driver::Original, [Some(2), Some(2), Some(2)]),
        (Driver::FirstRepair, [None, Some(4), Some(3)]),
        (Driver::SecondRepair, [None, None, Some(3)]),
    ] {
        for bound in [Bound::Switches(12), Bound::Rounds(5)] {
            let found = [(1, 1), (2, 1), (1, 2)]
                .map(|(a, b)| fewest_switches(&bluetooth(driver, a, b), bound));
            assert_eq!(found, expected);
        }
    }
}

/// In one round, the threads must take the long way. With two, one switch is enough.
#[test]
fn the_fewest_switches_are_those_within_the_rounds() {
    let text = "shared x: 0..3 = 0;
        proc first() { if * { assume x == 3; assert false; } x = 1; }
        proc second() { assume x == 1; x = 2; }
        proc third() { if * { x = 3; } assert x != 2; }
        thread first(); thread second(); thread third();";
    assert_eq!(
        [1, 2].map(|rounds| fewest_switches(text, Bound::Rounds(rounds))),
        [Some(2), Some(1)]
    );
}

/// Too many views for the search. Only with its twins' changes does the second version fail.
#[test]
fn a_proof_for_each_thread_alone_serves_every_bound() {
    let text = |taken| {
        let threads = "thread work(0);".repeat(30);
        format!(
            "shared sum: 0..31 = 0;
            proc work(depth: 0..3) {{
                var seen: 0..31 = 0;
                if * {{ work((depth + 1) % 4); }}
                seen = sum;
                sum = (seen + 2 * depth) % 32;
                assert sum % 2 == 0 && {taken};
            }} {threads}"
        )
    };
    assert_eq!(fewest_switches(&text("true"), Bound::Switches(1000)), None);
    assert_eq!(
        fewest_switches(&text("sum != (seen + 2 * depth + 16) % 32"), Bound::Switches(1000)),
        Some(2)
    );
}

/// Alone, each thread is safe at once, and the search is slow enough to let that proof win.
#[test]
fn equal_threads_disturb_each_other() {
    let threads = "thread add();".repeat(300);
    let text = format!("shared x: 0..299 = 0; proc add() {{ x = x + 1; }} {threads}");
    assert_eq!(fewest_switches(&text, Bound::Switches(1000)), Some(299));
}

#[test]
fn a_context_may_end_after_any_step_that_reads_a_shared_variable() {
    for reader in ["check(x);", "seen = get(); check(seen);", "seen = x; check(seen);"] {
        let text = format!(
            "shared x: bool = false;
            proc get() -> bool {{ return x; }}
            proc check(seen: bool) {{ assert seen == x; }}
            proc read() {{ var seen: bool = false; {reader} }}
            proc write() {{ x = true; }}
            thread read(); thread write();"
        );
        assert_eq!(fewest_switches(&text, Bound::Switches(9)), Some(2), "{reader}");
    }
}

#[test]
fn recursion_has_no_bound() {
    let text = |wanted| {
        format!(
        "shared depth: 0..999 = 0;
        proc down(n: 0..999) {{ if * {{ down((n + 1) % 1000); depth = (depth + 1) % 1000; }} else {{ assume n == 999; }} }}
        proc main() {{ down(0); assert depth == {wanted}; }}
        thread main();"
    )
    };
    assert_eq!(fewest_switches(&text(999), Bound::Switches(0)), None);
    assert_eq!(fewest_switches(&text(998), Bound::Switches(0)), Some(0));
}

#[test]
fn a_schedule_shows_lines_and_values() {
    let text = "shared x: -3..3 = *;\r\nproc main(b: bool) {\r\n  var unused: 0..9999999 = *;\r\n  assume -x % 3 == 2 && x < 0 == b;\r\n  atomic {\r\n x = x * 2; }\r\n}\r\nthread main(true);";
    let program: Program = text.parse().unwrap();
    let schedule =
        program.check(Bound::Rounds(1), &unlimited()).unwrap().unwrap().schedule.unwrap();
    let steps: Vec<_> = schedule.steps().collect();
    assert_eq!(
        (steps.len(), steps[0].line, steps[1].line, schedule.cause()),
        (2, 4, 6, Cause::Range)
    );
    assert_eq!(
        (&steps[0].shared[..], &steps[0].locals[..]),
        (&[("x", Value::Number(-2))][..], &[("b", Value::Bool(true))][..])
    );
}

#[test]
fn choices_in_an_atomic_block_do_not_multiply() {
    let body = "if * { x = (x + 1) % 5; }".repeat(200);
    let text = format!(
        "shared x: 0..4 = 0; proc f() {{ atomic {{ {body} }} assert x < 5; }} thread f(); thread f();"
    );
    assert_eq!(fewest_switches(&text, Bound::Rounds(2)), None);
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let deep = |open: &str| open.repeat(1_000_000);
    for (body, expected) in [
        ("x = true;", "2:5: `true` gives a Boolean where a number is needed"),
        ("assert x + 1;", "2:8: `x + 1` gives a number where a Boolean is needed"),
        ("y = 1;", "2:1: `y` is no variable"),
        ("var x: bool = true;", "2:5: `x` is declared twice; no variable may hide another"),
        ("var y: 0..1 = 2;", "2:15: `2` is outside 0..1"),
        ("var y: 1..0 = 1;", "2:8: this range is empty"),
        ("var y: 0..1000000000000000000 = 0;", "2:8: a range may have at most 4294967296 values"),
        ("var y: 0..4000000000 = *;", "2:24: `*` may choose among at most 16777216 values"),
        ("x = 99999999999999999999;", "2:5: this number does not fit in 64 bits"),
        ("x = x * 4000000000 * 4000000000;", "2:20: the result of this could leave 64 bits"),
        ("x = x % x;", "2:7: `%` needs a positive literal after it"),
        ("x = x / 2;", "2:7: this is no part of the language: `/`"),
        ("atomic { f(); }", "2:10: an atomic block holds no call, `return` or `while`"),
        ("x = f();", "2:5: `f` has no result"),
        ("f(1);", "2:1: `f` takes 0 arguments, not 1"),
        ("return 1;", "2:1: this procedure has no result to return"),
        (
            "} proc g() -> bool { if * { return true; }",
            "3:1: a procedure with a result must end in a `return`",
        ),
        ("skip; var y: bool = true;", "2:7: variables are declared at the start of a procedure"),
        (&format!("x = {}", deep("(")), "2:10005: this is nested more than 10000 deep"),
        (&format!("x = {}", deep("-")), "2:10005: this is nested more than 10000 deep"),
        (&deep("if*{"), "2:40001: this is nested more than 10000 deep"),
    ] {
        let text = format!("shared x: 0..3 = 0; proc f() {{\n{body}\n}} thread f();");
        assert_eq!(text.parse::<Program>().unwrap_err().to_string(), format!("<text>:{expected}"));
    }
}

#[test]
fn dead_variables_do_not_multiply_the_paths_of_an_atomic_block() {
    let declared: String = (0..40).map(|at| format!("var t{at}: bool = false; ")).collect();
    let flips: String = (0..40).map(|at| format!("t{at} = *; if t{at} {{ ok = !ok; }} ")).collect();
    for (claim, fails) in [("ok", true), ("ok || !ok", false)] {
        let text = format!(
            "shared ok: bool = true; proc m() {{ {declared} atomic {{ {flips} }} assert {claim}; }} thread m();"
        );
        let budget = Budget::unlimited().with_allowance(1 << 22);
        let program: Program = text.parse().unwrap();
        assert_eq!(program.check(Bound::Switches(2), &budget).unwrap().is_some(), fails);
    }
}
