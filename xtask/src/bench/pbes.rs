//! Equation systems in mCRL2's syntax, and parity games in PGSolver's.

use anyhow::Result;
use omega_automaton::random::Generator;
use pbes_liveness::families::{nim, ring};
use pbes_liveness::parity::{GameBuilder, Id, Player, StateId, pgsolver};

use super::{Answer, Folder, Job, Tool, with_extension};

pub(super) const SYSTEMS: Job = Job {
    name: "pbes",
    generate: systems,
    case: |file| with_extension(file, "txt"),
    omega: Tool { name: "omega", commands: &["omega pbes solve {0}"], answer: Answer::of_status },
    peers: &[Tool {
        name: "pbessolve",
        commands: &[
            "txt2pbes {0} | pbesstategraph | pbessolve",
            "txt2pbes {0} | pbessolve -s2",
            "txt2pbes {0} | pbessolve",
        ],
        answer: |_, out| Answer::either(out.ends_with("true\n"), out.ends_with("false\n")),
    }],
};

pub(super) const GAMES: Job = Job {
    name: "game",
    generate: games,
    case: |file| with_extension(file, "pg"),
    omega: Tool { name: "omega", commands: &["omega game solve {0}"], answer: Answer::of_status },
    peers: &[Tool {
        name: "oink",
        commands: &[
            "oink --tl -w -1 {0}",
            "oink --rtl -w -1 {0}",
            "oink --npp -w -1 {0}",
            "oink --zlk -w -1 {0}",
            "oink --fpj -w -1 {0}",
        ],
        // It prints the winners only at a cost in time.
        answer: |status, _| (status == 0).then(Answer::default),
    }],
};

fn systems(folder: &Folder, _: &mut Generator) -> Result<()> {
    for size in [5, 6, 7] {
        for (family, text) in [("ring", ring(size + 1, 3)), ("nim", nim(&vec![3; size]))] {
            folder.save(family, &format!("{size}.txt"), text)?;
        }
    }
    Ok(())
}

/// Random games. In `band` the edges are short, and in `bipartite` the players take turns.
fn games(folder: &Folder, random: &mut Generator) -> Result<()> {
    for count in [10_000, 100_000, 1_000_000] {
        let families = [
            ("random", count, count, 1),
            ("few-priorities", 6, count, 1),
            ("bipartite", count, count, 2),
            ("band", count, 20, 1),
        ];
        for (family, priorities, span, stride) in families {
            let mut game = GameBuilder::default();
            for vertex in 0..count {
                let priority = random.below(priorities) as u32;
                let owner = if stride == 2 { vertex } else { random.below(2) } as u32;
                let first = vertex + count + stride - 1 - span / 2;
                let next = |()| StateId::at((first + stride * random.below(span)) % count);
                game.vertex(priority, Player::of(owner), [(); 3].map(next))?;
            }
            let mut text = Vec::new();
            pgsolver::write_game(&game.finish(StateId::at(0))?, |_| None, &mut text)?;
            folder.save(family, &format!("{count}.pg"), text)?;
        }
    }
    Ok(())
}
