//! The commands that the README and `docs/` show.
//!
//! Each page runs in a folder of its own, with the files of `examples/`. In a `console` block, a command
//! must print the lines below it, where `…` stands for any lines, and `cat` of a new file makes
//! that file. A command in a `sh` block or in the table of peers only has to be understood.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Folder, OFTEN};

/// What stands in for a file that a page names and does not show, by its extension.
const STAND_INS: &[(&str, &str)] = &[
    (".hoa", OFTEN),
    (".ltl", "G(a -> Fb)"),
    (".mata", "@NFA-explicit\n%Initial p\n%Final p\np a p"),
    (".tmb", "Ops x:0 Automaton A States p Final States p Transitions x -> p"),
    (".smv", "MODULE main VAR x: boolean; SPEC EF x"),
    (".txt", "pbes nu X = X; init X;"),
    (".pg", "0 0 0 0;"),
];

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
}

/// The lines of `text`, without the times that `-v` prints.
fn lines(text: &str) -> Vec<&str> {
    let untimed = |line| Some(str::strip_prefix(line, '[')?.split_once(" s] ")?.1);
    text.lines().map(|line| untimed(line).unwrap_or(line).trim_end()).collect()
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([gap, rest @ ..], _) if gap.trim() == "…" => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        ([one, shown @ ..], [other, printed @ ..]) => one == other && matches(shown, printed),
        _ => shown == printed,
    }
}

/// Runs the commands of a page, and tells for each what is wrong with it.
fn run_page(text: &str, examples: &[PathBuf]) -> Vec<Option<String>> {
    let folder = Folder::with(&[]);
    let place = |name: &str| folder.0.path().join(name);
    std::os::unix::fs::symlink(".", place("examples")).unwrap();
    for example in examples {
        fs::copy(example, folder.0.path().join(example.file_name().unwrap())).unwrap();
    }
    let prints = |step: &str| {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(new) = command.strip_prefix("cat ").filter(|name| !place(name).exists()) {
            fs::write(place(new), format!("{}\n", shown.trim_end())).unwrap();
        }
        let printed = folder.shell(&format!("exec 2>&1; {command}")).out;
        (!matches(&lines(shown), &lines(&printed))).then(|| format!("$ {command}\n{printed}"))
    };
    let is_understood = |command: &str| {
        for name in command.split_whitespace().filter(|name| !place(name).exists()) {
            if let Some((_, text)) = STAND_INS.iter().find(|(end, _)| name.ends_with(end)) {
                fs::write(place(name), text).unwrap();
            }
        }
        let outcome = folder.shell(command);
        (outcome.status > 1).then(|| format!("$ {command}\n{}", outcome.err))
    };
    let mut results = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        if block.starts_with("console\n") {
            results.extend(block.split("\n$ ").skip(1).map(prints));
        } else if block.starts_with("sh\n") {
            let block = block.replace("cargo run --release -- ", "omega ");
            results
                .extend(block.lines().filter(|line| line.starts_with("omega ")).map(is_understood));
        }
    }
    if text.starts_with("# Coming from") {
        let spans = text.split('`').skip(1).step_by(2).filter(|span| span.starts_with("omega "));
        results.extend(spans.map(|span| is_understood(&span.replace("\\|", "|"))));
    }
    results
}

#[test]
fn the_commands_of_the_manual_print_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let examples = Vec::from_iter(
        files_in(&root.join("examples")).chain(
            ["docs/pictures/twice.hoa", "crates/pbes-liveness/examples/relay.txt"]
                .map(|it| root.join(it)),
        ),
    );
    let readmes = ["README.md", "crates/omega-verify/README.md"].map(|page| root.join(page));
    let (mut count, mut faults) = (0, String::new());
    for page in files_in(&root.join("docs")).chain(readmes) {
        let results = run_page(&fs::read_to_string(&page).unwrap(), &examples);
        count += results.len();
        faults
            .extend(results.iter().flatten().map(|fault| format!("{}: {fault}\n", page.display())));
    }
    assert!(faults.is_empty() && count > 40, "of {count} commands:\n{faults}");
}

#[test]
fn a_page_that_is_wrong_is_caught() {
    let page = "```console\n$ omega ltl simplify FFa\nFa\n$ omega ltl simplify FFa\n…\nGa\n```
                ```sh\nomega buchi empty any.hoa\nomega buchi empty any.hoa --gone\n```";
    assert!(run_page(page, &[]).iter().map(Option::is_some).eq([false, true, false, true]));
}
