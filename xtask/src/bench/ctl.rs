//! Model checking of SMV files, beside NuSMV with the best of four settings.

use anyhow::Result;
use omega_automaton::random::Generator;

use super::{Answer, Folder, Job, Tool, with_extension};

pub(super) const JOB: Job = Job {
    name: "ctl",
    generate,
    case: |file| with_extension(file, "smv"),
    omega: Tool { name: "omega", commands: &["omega ctl check {0}"], answer: Answer::of_status },
    peers: &[Tool {
        name: "NuSMV",
        commands: &[
            "NuSMV -df -coi -dynamic {0}",
            "NuSMV -df -coi {0}",
            "NuSMV -dynamic {0}",
            "NuSMV {0}",
        ],
        answer: |status, out| {
            let fails = out.contains(" is false");
            Answer::either(!fails, fails).filter(|_| status == 0)
        },
    }],
};

/// Stations that pass a token on, each a fair process.
fn ring(stations: usize) -> String {
    let mut text = "MODULE station(own, onward)
VAR at : {idle, waiting, sending};
ASSIGN init(at) := idle;
  next(at) := case at = idle : {idle, waiting}; at = sending : idle; own : sending; TRUE : at; esac;
  next(own) := own & at != idle;
  next(onward) := onward | own & at = idle;
FAIRNESS running
MODULE main
SPEC AG !(s0.at = sending & s1.at = sending)
SPEC AG (s0.at = waiting -> AF s0.at = sending)
"
    .to_owned();
    for at in 0..stations {
        let (first, next) = (if at == 0 { "TRUE" } else { "FALSE" }, (at + 1) % stations);
        text += &format!(
            "VAR t{at} : boolean; s{at} : process station(t{at}, t{next}); ASSIGN init(t{at}) := {first};\n"
        );
    }
    text
}

/// A linear congruential generator, whose one cycle has all words.
fn generator(width: usize) -> String {
    format!(
        "MODULE main VAR x : word[{width}];
ASSIGN init(x) := 0ud{width}_0; next(x) := x * 0ud{width}_5 + 0ud{width}_3;
SPEC AG AF x = 0ud{width}_1\n"
    )
}

/// Cyclers that start their tasks in turn, as one `TRANS` with an alternative for each move.
fn scheduler(cyclers: usize) -> String {
    let (mut text, mut moves) = ("MODULE main\n".to_owned(), Vec::new());
    for at in 0..cyclers {
        let start = if at == 0 { "ready" } else { "idle" };
        text += &format!("VAR c{at} : {{idle, ready, both, busy, late}}; INIT c{at} = {start}\n");
        let next = (at + 1) % cyclers;
        let local = |from, to| (format!("c{at} = {from} & next(c{at}) = {to}"), at);
        let pass = |from, to| {
            (
                format!(
                    "c{at} = both & next(c{at}) = busy & c{next} = {from} & next(c{next}) = {to}"
                ),
                next,
            )
        };
        let own = [local("ready", "both"), local("busy", "idle"), local("late", "ready")];
        for (step, partner) in own.into_iter().chain([pass("idle", "ready"), pass("busy", "late")])
        {
            let others = (0..cyclers).filter(|&other| other != at && other != partner);
            moves.push(
                others.fold(step, |step, other| format!("{step} & next(c{other}) = c{other}")),
            );
        }
    }
    text + "TRANS "
        + &moves.join("\n| ")
        + "\nSPEC AG !(c0 = both & c1 = both)\nSPEC AG EF c0 = ready\n"
}

/// A network of odd-even transpositions, which sorts any input in as many rounds as it has cells.
fn sorter(cells: usize) -> String {
    let mut text = format!(
        "MODULE main VAR a : array 1..{cells} of 0..7; round : 0..{cells};
ASSIGN init(round) := 0; next(round) := min(round + 1, {cells});\n"
    );
    for at in 1..=cells {
        let (left, right) = ((at - 1).max(1), (at + 1).min(cells));
        text += &format!(
            "next(a[{at}]) := (round + {at}) mod 2 = 0 ? min(a[{at}], a[{right}]) : max(a[{left}], a[{at}]);\n"
        );
    }
    let sorted: Vec<_> = (1..cells).map(|at| format!("a[{at}] <= a[{}]", at + 1)).collect();
    let sorted = sorted.join(" & ");
    text + &format!("INVARSPEC round = {cells} -> {sorted}\nLTLSPEC F G ({sorted})\n")
}

fn generate(folder: &Folder, _: &mut Generator) -> Result<()> {
    let save = |family, model: fn(usize) -> String, sizes: [usize; 3]| {
        sizes
            .into_iter()
            .try_for_each(|size| folder.save(family, &format!("{size}.smv"), model(size)).map(drop))
    };
    save("token-ring", ring, [16, 32, 48])?;
    save("generator", generator, [12, 15, 18])?;
    save("scheduler", scheduler, [16, 32, 64])?;
    save("sorter", sorter, [6, 9, 12])
}
