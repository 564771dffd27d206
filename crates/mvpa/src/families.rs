//! Automata and programs of any size, for tests and benchmarks.

use std::fmt::Write;

use omega_core::ReadError;

use crate::Table;

/// Each stack k has the call `ak`, the return `bk` and the internal `ck`.
fn header(stacks: usize) -> String {
    let mut text = format!("mvpa 1\nstacks {stacks}\n");
    (1..=stacks)
        .for_each(|k| _ = writeln!(text, "call {k} a{k}\nreturn {k} b{k}\ninternal {k} c{k}"));
    text
}

/// The words a1ⁱ a2ʲ … b1ⁱ b2ʲ … with all exponents positive. They need two rounds.
pub fn counts(stacks: usize) -> Result<Table, ReadError> {
    let mut text = header(stacks) + &format!("initial up0\nfinal down{}\n", stacks + 1);
    for k in 1..=stacks {
        let from = if k == 1 { format!("up{stacks}") } else { format!("down{k}") };
        _ = writeln!(text, "up{} a{k} -> up{k} push first\nup{k} a{k} -> up{k} push more", k - 1);
        for from in [from, format!("down{k}")] {
            _ = writeln!(
                text,
                "{from} b{k} -> down{k} pop more\n{from} b{k} -> down{} pop first",
                k + 1
            );
        }
    }
    text.parse()
}

/// The shape of a [`random`] automaton.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The number of stacks.
    pub stacks: usize,
    /// The number of states. `q0` is initial.
    pub states: usize,
    /// The number of stack symbols.
    pub stack_symbols: usize,
    /// The number of transitions that are drawn. Half of them are returns.
    pub transitions: usize,
    /// The number of accepting states that are drawn.
    pub accepting: usize,
}

/// The text of a random automaton. `below(n)` draws a number less than n.
pub fn random(shape: Shape, mut below: impl FnMut(usize) -> usize) -> String {
    let mut text = header(shape.stacks) + "initial q0\n";
    (0..shape.accepting).for_each(|_| _ = writeln!(text, "final q{}", below(shape.states)));
    for _ in 0..shape.transitions {
        let (from, to, k) = (below(shape.states), below(shape.states), 1 + below(shape.stacks));
        _ = match (below(4), below(shape.stack_symbols + 1)) {
            (0, _) => writeln!(text, "q{from} c{k} -> q{to}"),
            (1, _) => writeln!(text, "q{from} a{k} -> q{to} push g{}", below(shape.stack_symbols)),
            (_, 0) => writeln!(text, "q{from} b{k} -> q{to} pop _"),
            (_, top) => writeln!(text, "q{from} b{k} -> q{to} pop g{}", top - 1),
        };
    }
    text
}

/// The versions of the [`bluetooth`] driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// A request looks at the flag before it is counted. One request and one stop break it.
    Original,
    /// It is counted first, but a refused request leaves twice. Two requests break it.
    FirstRepair,
    /// A refused request leaves once. Two stops break it.
    SecondRepair,
}

/// The model of a Bluetooth driver by Qadeer and Wu ("KISS: keep it simple and sequential", PLDI 2004):
/// no request may work once the driver has stopped.
pub fn bluetooth(driver: Driver, requests: usize, stops: usize) -> String {
    let count = "atomic { users = users + 1; }";
    let enter = match driver {
        Driver::Original => format!("if closing {{ return false; }}\n    {count}"),
        _ => format!("{count}\n    if closing {{ leave(); return false; }}"),
    };
    let work = match driver {
        Driver::SecondRepair => "if ok { assert !closed; leave(); }",
        _ => "if ok { assert !closed; }\n    leave();",
    };
    let (limit, threads) = (
        requests + stops + 1,
        "thread request();\n".repeat(requests) + &"thread stop();\n".repeat(stops),
    );
    format!(
        "shared users: -{limit}..{limit} = 1;
shared closing: bool = false;
shared idle: bool = false;
shared closed: bool = false;

proc enter() -> bool {{
    {enter}
    return true;
}}

proc leave() {{
    var was_last: bool = false;
    atomic {{ users = users - 1; was_last = users == 0; }}
    if was_last {{ idle = true; }}
}}

proc request() {{
    var ok: bool = false;
    ok = enter();
    {work}
}}

proc stop() {{
    closing = true;
    leave();
    assume idle;
    closed = true;
}}

{threads}"
    )
}
