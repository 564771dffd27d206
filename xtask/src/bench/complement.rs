//! Complementing a HOA file into a Büchi automaton, beside Spot and Kofola.

use std::fmt::Write;

use anyhow::Result;
use omega_automaton::random::{Generator, Model};
use omega_automaton::{Budget, OmegaAutomaton, format};
use omega_ltl::{Target, translate};

use super::scaling::hoa;
use super::{Answer, Folder, Job, Tool, with_extension};

pub(super) const JOB: Job = Job {
    name: "complement",
    generate,
    case: |file| with_extension(file, "hoa"),
    omega: Tool { name: "omega", commands: &["omega buchi complement {0}"], answer },
    peers: &[
        Tool { name: "autfilt", commands: &["autfilt --complement --buchi {0}"], answer },
        Tool {
            name: "kofola",
            commands: &["kofola --complement --tba --params=merge_iwa=yes;merge_det=yes {0}"],
            answer,
        },
    ],
};

/// The states of all automata in a HOA stream.
pub(super) fn answer(status: i32, hoa: &str) -> Option<Answer> {
    let counts =
        hoa.lines().filter_map(|line| line.strip_prefix("States:")?.trim().parse::<usize>().ok());
    let states = counts.reduce(|sum, count| sum + count);
    (status == 0 && states.is_some()).then_some(Answer { verdict: None, states })
}

fn generate(folder: &Folder, random: &mut Generator) -> Result<()> {
    let save = |family: &str, name: String, automaton: OmegaAutomaton| {
        folder.save(family, &(name + ".hoa"), automaton.to_string())
    };
    for density in [1.4, 1.7, 2.0] {
        for accepting in [0.1, 0.3, 0.5] {
            for (family, states, propositions, sets) in [
                ("tabakov-vardi-15", 15, 1, 1),
                ("tabakov-vardi-25", 25, 2, 1),
                ("generalized", 10, 1, 3),
            ] {
                let model = Model { states, propositions, density, sets, accepting };
                save(family, format!("r{density}-f{accepting}"), random.tabakov_vardi(&model)?)?;
            }
        }
    }
    for index in 0..8 {
        let propositions = 8 + 3 * index;
        let model = Model { states: 8, propositions, density: 2.5, sets: 1, accepting: 0.3 };
        save("many-propositions", format!("ap{propositions:02}"), random.with_cubes(&model, 3)?)?;

        let model =
            Model { states: 4 + index / 2, propositions: 3, density: 3.0, sets: 4, ..model };
        let mut automaton = random.with_cubes(&model, 3)?;
        automaton.acceptance = random.acceptance(4, 4);
        save("emerson-lei", index.to_string(), automaton)?;
    }
    for states in [500, 5_000, 50_000] {
        folder.save(
            "deterministic",
            &format!("{states}.hoa"),
            hoa(states, |_| random.below(states)),
        )?;
    }
    for size in [4, 8, 12] {
        let any: Vec<_> = (0..size).map(|index| format!("FG p{index}")).collect();
        let (formula, budget) = (any.join(" | ").parse()?, Budget::unlimited());
        save("disjunction", size.to_string(), translate(&formula, Target::Buchi, &budget)?)?;
    }
    let model = Model { states: 5, propositions: 2, density: 1.3, sets: 1, accepting: 0.3 };
    let stream = (0..10_000).map(|_| Ok(random.tabakov_vardi(&model)?.to_string()));
    folder.save("stream", "10000.hoa", stream.collect::<Result<String>>()?)?;
    for size in 2..=6 {
        save("michel", size.to_string(), michel(size)?)?;
    }
    Ok(())
}

/// Michel's automaton, whose complement needs `size`! states.
fn michel(size: usize) -> Result<OmegaAutomaton> {
    let mut text = "[0]\n".to_owned();
    for state in 1..=size {
        writeln!(text, "a{state},[0]->[{state}]\na{state},[{state}]->[0]")?;
        (0..=size).try_for_each(|symbol| writeln!(text, "a{symbol},[{state}]->[{state}]"))?;
    }
    Ok(format::parse(&(text + "[0]\n"))?)
}
