//! The `omega` command as its users see it: arguments and files in; text and an exit status out.

mod alternating;
mod buchi;
mod ctl;
mod everywhere;
mod game;
mod inclusion;
mod limits;
mod ltl;
mod manual;
mod mvpa;
mod names;
mod nfa;
mod pbes;
mod pitfalls;

use std::fs;
use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

/// A scratch folder in which the command runs.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.0.path().join(name), text).unwrap());
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Starts the command with all three streams piped. Single quotes in `line` hold spaces.
    fn start(&self, line: &str) -> Child {
        let parts = line.split('\'').zip([false, true].into_iter().cycle());
        let arguments = parts.flat_map(|(part, quoted)| match quoted {
            true => vec![part],
            false => part.split_whitespace().collect(),
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_omega"));
        command.args(arguments).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, line: &str, input: &str) -> Outcome {
        let mut child = self.start(line);
        // A command that needs no input may be gone already.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }

    /// Runs `script` in `sh`, with the command on its path.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Outcome {
        let own = std::path::Path::new(env!("CARGO_BIN_EXE_omega")).parent().unwrap();
        let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("PATH", path).env_remove("CLICOLOR_FORCE");
        shell.current_dir(&self.0).output().unwrap().into()
    }

    /// Runs each line, and shows what a terminal would, with `!` before standard error.
    fn transcript(&self, lines: &[&str]) -> String {
        let show = |line: &&str| {
            let Outcome { status, out, err } = self.run(line, "");
            let err: String =
                err.lines().map(|line| format!("! {line}").trim_end().to_owned() + "\n").collect();
            format!("$ omega {line}\n{out}{err}exit {status}\n")
        };
        lines.iter().map(show).collect::<Vec<_>>().join("\n")
    }
}

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().expect("no signal ends the command"), out, err }
    }
}

/// `GF a`.
const OFTEN: &str = r#"HOA: v1 name: "GF a" Start: 0 AP: 1 "a" Acceptance: 1 Inf(0) --BODY--
State: 0 [0] 0 {0} [!0] 0
--END--
"#;

/// `!a & FG b`, as a co-Büchi automaton.
const FINALLY: &str = r#"HOA: v1 Start: 0 AP: 2 "b" "a" Acceptance: 1 Fin(0) --BODY--
State: 0 "start" [!1] 1
State: 1 "watch" [0] 1 [!0] 1 {0}
--END--
"#;

const NOTHING: &str = "HOA: v1 Start: 0 Acceptance: 1 Inf(0) --BODY-- State: 0 [t] 0 --END--\n";

/// `x y^ω`.
const SYMBOLS: &str = "[p]\nx,[p]->[q]\ny,[q]->[q]\n[q]\n";

fn samples() -> Folder {
    Folder::with(&[
        ("often.hoa", OFTEN),
        ("finally.hoa", FINALLY),
        ("nothing.hoa", NOTHING),
        ("symbols.ba", SYMBOLS),
        ("stream.hoa", &[NOTHING, OFTEN].concat()),
        ("three.hoa", &OFTEN.repeat(3)),
        ("broken.hoa", &OFTEN.replace("[!0]", "[!7]")),
        ("tail.hoa", &[OFTEN, "HOA: v1 Start:"].concat()),
    ])
}
