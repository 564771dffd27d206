//! Translating a file of LTL formulas into Büchi automata, beside Spot.

use anyhow::Result;
use omega_automaton::random::Generator;
use omega_ltl::Formula;

use super::complement::answer;
use super::{Folder, Job, Tool, with_extension};

pub(super) const JOB: Job = Job {
    name: "translate",
    generate,
    case: |file| with_extension(file, "ltl"),
    omega: Tool { name: "omega", commands: &["omega ltl translate -F {0}"], answer },
    peers: &[Tool { name: "ltl2tgba", commands: &["ltl2tgba --buchi -F {0}"], answer }],
};

fn generate(folder: &Folder, random: &mut Generator) -> Result<()> {
    for size in [10, 15, 20, 25] {
        let lines = (0..200).map(|_| Ok(format!("{}\n", Formula::random(random, size, 4)?)));
        folder.save("random", &format!("size-{size}.ltl"), lines.collect::<Result<String>>()?)?;
    }
    Ok(())
}
