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

fn generate(folder: &Folder, _: &mut Generator) -> Result<()> {
    let rings = [16, 32, 48].map(|size| ("token-ring", size, ring(size)));
    for (family, size, text) in
        rings.into_iter().chain([12, 15, 18].map(|size| ("generator", size, generator(size))))
    {
        folder.save(family, &format!("{size}.smv"), text)?;
    }
    Ok(())
}
