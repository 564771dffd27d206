//! Inclusion on finite words, beside Limi's program `timbuk` and a driver for Mata.

use std::path::{Path, PathBuf};

use anyhow::Result;
use limi_antichain::families::{self, Instance};
use limi_antichain::{Budget, Collection, Source};
use omega_automaton::random::Generator;

use super::{Answer, Folder, Job, Tool};

pub(super) const JOB: Job = Job {
    name: "nfa",
    generate,
    case,
    omega: Tool {
        name: "omega",
        commands: &["omega nfa include {0} {1}"],
        answer: Answer::of_status,
    },
    peers: &[
        Tool {
            name: "timbuk",
            commands: &["timbuk {0.tmb} {1.tmb}"],
            answer: |_, out| {
                let says = |text| out.lines().any(|line| line.trim().eq_ignore_ascii_case(text));
                Answer::either(says("included"), says("not included"))
            },
        },
        Tool {
            name: "mata-include",
            commands: &["mata-include {0.mata} {1.mata}"],
            answer: Answer::of_status,
        },
    ],
};

/// `NAME.left.mata` stands for itself and `NAME.right.mata`. So it is with `.tmb`, unless that is
/// only the copy for Limi.
fn case(file: &Path) -> Option<Vec<PathBuf>> {
    let (stem, extension) = file.file_name()?.to_str()?.rsplit_once(".left.")?;
    (extension == "mata" || extension == "tmb" && !file.with_extension("mata").exists())
        .then(|| vec![file.to_owned(), file.with_file_name(format!("{stem}.right.{extension}"))])
}

fn generate(folder: &Folder, random: &mut Generator) -> Result<()> {
    let save = |family: &str, name: String, instance: Instance| -> Result<()> {
        for (side, text) in ["left", "right"].into_iter().zip(instance.to_timbuk()?) {
            folder.save(family, &format!("{name}.{side}.tmb"), &text)?;
            if instance.independence.is_empty() {
                let file = Collection::read([&Source::new(side, &text)], &Budget::unlimited())?;
                folder.save(family, &format!("{name}.{side}.mata"), file.get(0).to_mata())?;
            }
        }
        Ok(())
    };
    for states in [150, 200, 250, 300] {
        for seed in 0..2 {
            let instance = families::tabakov_vardi(states, |bound| random.below(bound));
            save("tabakov-vardi", format!("n{states}-{seed}"), instance)?;
        }
    }
    for length in [10, 11, 12, 13] {
        save("tracks", length.to_string(), families::tracks(length))?;
    }
    for last in [11, 13, 17] {
        save("cycles", last.to_string(), families::cycles(&[4, 3, 5, 7, last]))?;
    }
    for (threads, steps) in [(3, 6), (3, 8), (4, 4), (4, 5), (5, 2), (5, 3)] {
        save("threads", format!("t{threads}-s{steps}"), families::threads(threads, steps)?)?;
    }
    Ok(())
}
