//! Inclusion of Büchi automata, beside Spot, Kofola and FORKLIFT.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use omega_automaton::random::{Generator, Model};
use omega_automaton::{Budget, OmegaAutomaton, format};

use super::{Answer, Folder, Job, Tool};

pub(super) const JOB: Job = Job {
    name: "inclusion",
    generate,
    case,
    omega: Tool {
        name: "omega",
        commands: &["omega buchi include {0} {1}"],
        answer: Answer::of_status,
    },
    peers: &[
        Tool {
            name: "autfilt",
            commands: &[
                "autfilt --count --included-in {1} {0}",
                "env SPOT_CONTAINMENT_CHECK=forq autfilt --count --included-in {1} {0}",
            ],
            answer: |_, out| Answer::either(out == "1\n", out == "0\n"),
        },
        Tool {
            name: "kofola",
            commands: &["kofola --inclusion {0} {1}"],
            answer: |_, out| Answer::either(out.contains("holds!"), out.contains("not hold!")),
        },
        Tool { name: "forklift", commands: &["forklift {0.ba} {1.ba}"], answer: Answer::of_status },
    ],
};

/// The endings of the two files of a case. The second pair is that of the public benchmarks.
const ENDINGS: [[&str; 2]; 2] = [[".left.hoa", ".right.hoa"], ["_A.hoa", "_B.hoa"]];

fn case(file: &Path) -> Option<Vec<PathBuf>> {
    let name = file.file_name()?.to_str()?;
    let other =
        ENDINGS.iter().find_map(|[left, right]| Some(name.strip_suffix(left)?.to_owned() + right));
    Some(vec![file.to_owned(), file.with_file_name(other?)])
}

fn generate(folder: &Folder, random: &mut Generator) -> Result<()> {
    let save = |family: &str, name: String, sides: [&OmegaAutomaton; 2]| {
        sides.iter().zip(ENDINGS[0]).try_for_each(|(side, ending)| {
            folder.save(family, &(name.clone() + ending), side.to_string()).map(drop)
        })
    };
    let budget = Budget::unlimited();
    // One that accepts nothing would end the question before it starts.
    let mut tabakov_vardi = |states, density, accepting| loop {
        let model = Model { states, propositions: 1, density, sets: 1, accepting };
        let automaton = random.tabakov_vardi(&model)?;
        if !automaton.is_empty(&budget)? {
            return anyhow::Ok(automaton);
        }
    };
    for accepting in [0.1, 0.3, 0.5] {
        for (states, density) in [(60, 2.0), (60, 2.3), (100, 2.0), (100, 2.5), (150, 2.2)] {
            let (left, right) =
                (tabakov_vardi(20, 1.5, 0.5)?, tabakov_vardi(states, density, accepting)?);
            save("tabakov-vardi", format!("n{states}-r{density}-f{accepting}"), [&left, &right])?;
        }
        for density in [1.3, 1.5, 1.8] {
            let given = tabakov_vardi(30, density, accepting)?;
            let reduced = given.clone().reduce(&budget)?;
            save("reduced", format!("r{density}-f{accepting}"), [&given, &reduced])?;
        }
    }
    for clients in 3..=7 {
        for (name, is_fair) in [("fair", true), ("unfair", false)] {
            let sides = [&arbiter(clients, is_fair)?, &responses(clients)?];
            save("arbiter", format!("{name}-{clients}"), sides)?;
        }
    }
    Ok(())
}

/// The header of an automaton over `r0`, `g0`, `r1`, …: each client's request and grant.
fn header(clients: usize) -> String {
    let names: String =
        (0..clients).map(|client| format!(" \"r{client}\" \"g{client}\"")).collect();
    format!("HOA: v1 Start: 0 AP: {}{names} Acceptance: 1 Inf(0) --BODY--\n", 2 * clients)
}

/// The label on which only `holding` holds, if that is one of the propositions.
fn only(holding: usize, clients: usize) -> String {
    let literal = |p| format!("{}{p}", if p == holding { "" } else { "!" });
    (0..2 * clients).map(literal).collect::<Vec<_>>().join("&")
}

/// A token that goes round and grants the open requests. An unfair one may pass the last client by.
fn arbiter(clients: usize, is_fair: bool) -> Result<OmegaAutomaton> {
    let mut text = header(clients);
    for state in 0..clients << clients {
        let (token, open) = (state >> clients, state % (1 << clients));
        let (next, is_open) = (((token + 1) % clients) << clients, open >> token & 1 != 0);
        writeln!(text, "State: {state}")?;
        for client in 0..clients {
            writeln!(text, "[{}] {}", only(2 * client, clients), state | 1 << client)?;
        }
        if is_open {
            writeln!(
                text,
                "[{}] {} {{0}}",
                only(2 * token + 1, clients),
                next | open ^ 1 << token
            )?;
        }
        if !is_open || !is_fair && token + 1 == clients {
            writeln!(text, "[{}] {} {{0}}", only(usize::MAX, clients), next | open)?;
        }
    }
    Ok(format::parse(&(text + "--END--\n"))?)
}

/// Each request is granted. A state is the clients that a grant is promised to, which may be anyone.
fn responses(clients: usize) -> Result<OmegaAutomaton> {
    let promise = |client: usize| {
        let (request, grant) = (2 * client, 2 * client + 1);
        let body = format!(
            "State: 0 [!{request}] 0 {{0}} [t] 1 State: 1 [!{grant}] 1 [{grant}] 0 {{0}} --END--"
        );
        format::parse(&(header(clients) + &body))
    };
    (1..clients).try_fold(promise(0)?, |all, client| {
        Ok(all.product(&promise(client)?, &Budget::unlimited())?)
    })
}
