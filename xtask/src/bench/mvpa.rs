//! Concurrent programs and multi-stack automata. No other program reads them.

use anyhow::Result;
use mvpa::families::{self, Driver, Shape};
use omega_automaton::random::Generator;

use super::{Answer, Folder, Job, Tool, with_extension};

pub(super) const PROGRAMS: Job = Job {
    name: "mvpa-check",
    generate: programs,
    case: |file| with_extension(file, "cbp"),
    omega: Tool {
        name: "omega",
        commands: &["omega mvpa check {0} --switches 8"],
        answer: Answer::of_status,
    },
    peers: &[],
};

pub(super) const AUTOMATA: Job = Job {
    name: "mvpa-universal",
    generate: automata,
    case: |file| with_extension(file, "mvpa"),
    omega: Tool {
        name: "omega",
        commands: &["omega mvpa universal {0} --rounds 2"],
        answer: Answer::of_status,
    },
    peers: &[],
};

fn programs(folder: &Folder, _: &mut Generator) -> Result<()> {
    let bugs =
        [(Driver::Original, 1, 1), (Driver::FirstRepair, 2, 1), (Driver::SecondRepair, 1, 2)];
    for (driver, requests, stops) in bugs {
        folder.save(
            "bluetooth-bugs",
            &format!("{driver:?}.cbp"),
            families::bluetooth(driver, requests, stops),
        )?;
    }
    for requests in [2, 4, 8, 16, 32] {
        let text = families::bluetooth(Driver::SecondRepair, requests, 1);
        folder.save("bluetooth-safe", &format!("requests{requests:02}.cbp"), text)?;
    }
    Ok(())
}

fn automata(folder: &Folder, random: &mut Generator) -> Result<()> {
    for (stacks, states) in [(2, 4), (2, 6), (3, 4)] {
        for seed in 0..6 {
            let shape = Shape {
                stacks,
                states,
                stack_symbols: 2,
                transitions: 22 * stacks * states,
                accepting: states,
            };
            let text = families::random(shape, |limit| random.below(limit)) + "final q0\n";
            folder.save("dense", &format!("stacks{stacks}-n{states}-{seed}.mvpa"), text)?;
        }
    }
    Ok(())
}
