//! How time and memory grow with the input, for each command and for the libraries.

use std::io::Write;

use anyhow::{Result, bail};
use omega_automaton::random::{Generator, Model};
use omega_ltl::Formula;

use super::process::{Meter, Outcome};
use super::table::{describe, markdown};
use super::{Answer, Folder, Tool};

/// Its name for `--job`.
pub(super) const NAME: &str = "scaling";

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

/// A family of files, and the commands that are given each.
struct Input {
    /// The name of the file.
    name: &'static str,
    /// The text with this many states, or parts.
    text: fn(usize, &mut Generator) -> Result<String>,
    commands: &'static [&'static str],
}

const INPUTS: &[Input] = &[
    Input {
        name: "deterministic.hoa",
        text: |states, random| Ok(hoa(states, |_| random.below(states))),
        commands: &[
            "omega buchi convert {0}",
            "omega buchi convert {0} --format dot",
            "omega buchi convert {0} --format ba",
            "omega buchi stats {0}",
            "omega buchi empty {0}",
            "omega buchi accepts {0} cycle{a&b;!a&b}",
            "omega buchi union {0} {0}",
            "omega buchi product {0} {0}",
            "omega buchi reduce {0}",
            "omega buchi complement {0}",
            "omega buchi determinize {0}",
            "omega buchi universal {0}",
            "omega buchi include {0} {0}",
        ],
    },
    Input {
        name: "ring.hoa",
        text: |states, random| Ok(hoa(states, |state| (state + random.below(3)) % states)),
        commands: &[
            "omega buchi empty {0}",
            "omega buchi reduce {0}",
            "omega buchi complement {0}",
            "omega buchi equiv {0} {0}",
        ],
    },
    Input {
        name: "stream.hoa",
        text: |states, random| {
            let model = Model { states: 5, propositions: 1, density: 1.5, sets: 1, accepting: 0.3 };
            (0..states / 50).map(|_| Ok(random.tabakov_vardi(&model)?.to_string())).collect()
        },
        commands: &["omega buchi empty {0}", "omega buchi complement {0}"],
    },
    Input {
        name: "deterministic.ba",
        text: |states, random| {
            Ok(format!(
                "[0]\n{}[1]\n",
                edges(states, random, |p, a, q| format!("{a},[{p}]->[{q}]\n"))
            ))
        },
        commands: &["omega buchi convert {0}"],
    },
    Input {
        name: "stream.ltl",
        text: |parts, random| {
            (0..parts / 50).map(|_| Ok(format!("{}\n", Formula::random(random, 12, 4)?))).collect()
        },
        commands: &["omega ltl simplify -F {0}", "omega ltl translate -F {0}"],
    },
    Input {
        name: "deterministic.mata",
        text: |states, random| {
            let body = edges(states, random, |p, a, q| format!("q{p} {a} q{q}\n"));
            Ok(format!("@NFA-explicit\n%Alphabet-auto\n%Initial q0\n%Final q1\n{body}"))
        },
        commands: &[
            "omega nfa convert {0} --format timbuk",
            "omega nfa include {0} {0}",
            "omega nfa universal {0}",
            "omega nfa accepts {0} a b c d",
        ],
    },
    Input {
        name: "deterministic.tmb",
        text: |states, random| {
            let names: String = (0..states).map(|state| format!(" q{state}")).collect();
            let body = edges(states, random, |p, a, q| format!("{a}(q{p}) -> q{q}\n"));
            Ok(format!(
                "Ops a:1 b:1 c:1 d:1 x:0\nAutomaton A\nStates{names}\nFinal States q1\nTransitions\nx -> q0\n{body}"
            ))
        },
        commands: &["omega nfa convert {0} --format mata", "omega nfa equiv {0} {0}"],
    },
    Input {
        name: "random.aut",
        text: |states, random| {
            let body = edges(states, random, |p, a, q| format!("({p},\"{a}\",{q})\n"));
            Ok(format!("des (0,{},{states})\n{body}", 4 * states))
        },
        commands: &["omega ctl check {0} -f AG(EG(true))"],
    },
    Input {
        name: "random.pg",
        text: |count, random| {
            let vertex = |vertex| {
                let [priority, owner, a, b] = [4, 2, count, count].map(|bound| random.below(bound));
                format!("{vertex} {priority} {owner} {a},{b};\n")
            };
            Ok(format!("parity {count};\n{}", (0..count).map(vertex).collect::<String>()))
        },
        commands: &[
            "omega game solve {0}",
            "omega game solve {0} -o /dev/stdout | omega game check {0} -",
        ],
    },
    Input {
        name: "counter.txt",
        text: |count, _| {
            Ok(format!(
                "pbes nu X(n: Nat) = val(n < {count}) && X((n + 1) mod {count}); init X(0);"
            ))
        },
        commands: &[
            "omega pbes solve {0}",
            "omega pbes instantiate {0}",
            "omega pbes solve {0} --explain -o /dev/stdout | omega pbes check {0} -",
        ],
    },
    Input {
        name: "equations.txt",
        text: |count, random| {
            let count = count / 10;
            let equation = |at| {
                let [a, b] = [at + 1, at + random.below(9)].map(|other| other % count);
                format!("nu X{at}(b, idle: Bool) = X{a}(!b, idle) && (val(b) || X{b}(b, !idle));\n")
            };
            Ok(format!("pbes {}init X0(true, true);", (0..count).map(equation).collect::<String>()))
        },
        commands: &["omega pbes reduce {0}", "omega pbes solve {0}"],
    },
    Input {
        name: "cubes.hoa",
        text: |states, random| {
            let model = Model {
                states: states / 10,
                propositions: 30,
                density: 10.0,
                sets: 2,
                accepting: 0.2,
            };
            Ok(random.with_cubes(&model, 4)?.to_string())
        },
        commands: &["omega buchi convert {0}", "omega buchi empty {0}"],
    },
    Input {
        name: "deep.ltl",
        text: |parts, _| {
            Ok(format!("{}b{}\n", "X(a & ".repeat(parts / 50), ")".repeat(parts / 50)))
        },
        commands: &["omega ltl simplify -F {0}", "omega ltl translate -F {0}"],
    },
    Input {
        name: "ring.mvpa",
        text: |states, _| {
            let head =
                "mvpa 1\nstacks 2\ncall 1 a\nreturn 1 b\ncall 2 x\nreturn 2 y\ninternal 1 t\n";
            let (count, steps) = (states / 10, ["a", "b", "t", "x", "y"]);
            let step = |at: usize| {
                let (on, stack) =
                    (steps[at % 5], [" push s", " pop s", "", " push s", " pop s"][at % 5]);
                format!("q{at} {on} -> q{}{stack}\n", (at + 1) % count)
            };
            let body: String = (0..count).map(step).collect();
            Ok(format!("{head}initial q0\nfinal q{}\n{body}", count - 1))
        },
        commands: &[
            "omega mvpa convert {0}",
            "omega mvpa rename {0} a open",
            "omega mvpa project {0} --erase t",
            "omega mvpa union {0} {0}",
            "omega mvpa intersect {0} {0}",
            "omega mvpa empty {0} --rounds 4",
            "omega mvpa accepts {0} a b t x y --rounds 4",
            "omega mvpa universal {0} --rounds 2",
            "omega mvpa include {0} {0} --rounds 2",
            "omega mvpa equiv {0} {0} --rounds 2",
            "omega mvpa determinize {0} --rounds 2",
            "omega mvpa complement {0} --rounds 2",
            "omega mvpa parikh {0} --rounds 2",
            "omega mvpa mso {0} true --rounds 2",
        ],
    },
    Input {
        name: "states",
        text: |states, _| Ok(states.to_string()),
        commands: &[
            "xtask call explore {0}",
            "xtask call buchi-run {0}",
            "xtask call buchi-accepts {0}",
            "xtask call buchi-product {0}",
            "xtask call buchi-include {0}",
            "xtask call lazy-complement {0}",
            "xtask call alternating-accepts {0}",
            "xtask call dealternate {0}",
            "xtask call ltl-holds {0}",
            "xtask call nfa-include {0}",
            "xtask call nfa-equivalent {0}",
            "xtask call nfa-modulo {0}",
            "xtask call nfa-accepts {0}",
            "xtask call kripke {0}",
        ],
    },
];

/// A deterministic Büchi automaton over `a` and `b`.
pub(super) fn hoa(states: usize, mut target: impl FnMut(usize) -> usize) -> String {
    let mut text = format!(
        "HOA: v1\nStates: {states}\nStart: 0\nAP: 2 \"a\" \"b\"\nAcceptance: 1 Inf(0)\n--BODY--\n"
    );
    for state in 0..states {
        text += &format!("State: {state}{}\n", if state % 5 == 4 { " {0}" } else { "" });
        text.extend(
            ["0&1", "0&!1", "!0&1", "!0&!1"].map(|on| format!("[{on}] {}\n", target(state))),
        );
    }
    text + "--END--\n"
}

/// A line for each state and each of four symbols, with a random target.
fn edges(states: usize, random: &mut Generator, line: fn(usize, char, usize) -> String) -> String {
    let all = (0..states).flat_map(|state| ('a'..='d').map(move |symbol| (state, symbol)));
    all.map(|(state, symbol)| line(state, symbol, random.below(states))).collect()
}

/// Prints a row for each command whose name contains `filter`.
pub(super) fn print(
    meter: &Meter,
    folder: &Folder,
    random: &mut Generator,
    filter: &str,
    out: &mut impl Write,
) -> Result<()> {
    let mut rows = Vec::new();
    for input in INPUTS {
        let name = |command: &str| {
            let words = command
                .split(' ')
                .filter(|word| !["omega", "xtask", "-o", "/dev/stdout"].contains(word));
            words.collect::<Vec<_>>().join(" ").replace("{0}", input.name).replace('|', "\\|")
        };
        let chosen: Vec<_> =
            input.commands.iter().filter(|all| name(all).contains(filter)).collect();
        if chosen.is_empty() {
            continue;
        }
        let save =
            |size: usize| folder.save(&size.to_string(), input.name, (input.text)(size, random)?);
        let files = SIZES.into_iter().map(save).collect::<Result<Vec<_>>>()?;
        for command in chosen {
            let answer = |status, _: &str| matches!(status, 0 | 1).then(Answer::default);
            let tool = Tool { name: "omega", commands: std::slice::from_ref(command), answer };
            let mut costs = Vec::new();
            for file in files.chunks(1) {
                costs.push(match meter.measure(&tool, file)? {
                    Outcome::Solved(cost, _) => Some(cost),
                    Outcome::Unsolved => None,
                    Outcome::Failed => bail!("omega failed on {}", name(command)),
                });
            }
            let growth =
                costs[SIZES.len() - 2].zip(costs[SIZES.len() - 1]).map(|(small, large)| {
                    let memory = large.memory as f64 / small.memory as f64;
                    format!("{:.1}, {memory:.1}", large.time.div_duration_f64(small.time))
                });
            let cells = costs.iter().map(|cost| cost.as_ref().map(describe)).chain([growth]);
            let cells = cells.map(|cell| cell.unwrap_or("-".to_owned()));
            rows.push([format!("`{}`", name(command))].into_iter().chain(cells).collect());
        }
    }
    let headings = ["command", "10^4", "10^5", "10^6", "last growth of time, memory"];
    Ok(writeln!(out, "{NAME}\n\n{}", markdown(&headings, rows))?)
}
