//! What holds of every command: help, limits, pipes and `-o`.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;

use omega_automaton::random::{Generator, Model};

use crate::{Folder, OFTEN, Outcome, samples};

/// `large.hoa` does not fit in a pipe, and its product with itself does not fit in a test.
fn with_large() -> Folder {
    let model = Model { states: 20_000, propositions: 1, density: 3.0, sets: 1, accepting: 0.5 };
    let large = Generator::new(1).tabakov_vardi(&model).unwrap().to_string();
    Folder::with(&[("large.hoa", &large), ("old.hoa", "old")])
}

/// Waits for the end, and neither closes standard input nor reads the output before that.
fn wait_untouched(mut child: Child) -> Outcome {
    let _input = child.stdin.take();
    child.wait().unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn help() {
    insta::assert_snapshot!(samples().transcript(&[
        "--help",
        "buchi --help",
        "buchi complement --help"
    ]));
}

#[test]
fn each_help_ends_with_an_example() {
    let (folder, mut commands, mut count) = (samples(), vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let help = folder.run(&format!("{command} --help"), "").out;
        let example =
            help.rsplit_once("\nExample").unwrap_or_else(|| panic!("{command} has none")).1;
        assert!(
            example.contains(&format!("omega{command}")) && !example.contains("\n\n"),
            "{command}"
        );
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        commands
            .extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
        count += 1;
    }
    assert!(count > 8);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        let Outcome { status, out, .. } = samples().run(&format!("completions {shell}"), "");
        assert!(status == 0 && out.contains("accepts") && out.contains("max-memory"));
    }
}

#[test]
fn each_limit_stops_the_work_and_keeps_the_old_file() {
    let folder = with_large();
    for (limit, value) in
        [("--timeout", "0.1"), ("--max-states", "50000"), ("--max-memory", "60MB")]
    {
        let line = format!("buchi product large.hoa large.hoa -o old.hoa {limit} {value}");
        let Outcome { status, out, err } = folder.run(&line, "");
        assert_eq!((status, out.as_str()), (3, ""));
        assert!(err.starts_with("stopped: ") && err.contains(limit), "{err}");
        assert_eq!((folder.read("old.hoa"), folder.names().len()), ("old".into(), 2));
    }
}

#[test]
fn a_stopped_question_is_unknown() {
    let folder = with_large();
    let line = "buchi accepts large.hoa 'cycle{1; 1; p0}' --max-states 25000";
    let Outcome { status, out, .. } = folder.run(line, "");
    assert_eq!((status, out.as_str()), (3, "unknown\n"));
    let answer = folder.run(&format!("{line} --json"), "").json();
    assert!(answer["verdict"].is_null() && answer["reason"].is_string());
}

#[test]
fn a_timeout_ends_a_blocked_read_or_write() {
    let folder = with_large();
    let reading = wait_untouched(folder.start("buchi empty --timeout 0.1 -o new.txt"));
    assert_eq!((reading.status, reading.out.as_str(), folder.names().len()), (3, "unknown\n", 2));
    for options in ["", "--json"] {
        let writing = folder.start(&format!("buchi convert large.hoa --timeout 0.5 {options}"));
        assert_eq!(wait_untouched(writing).status, 3);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_gives_unknown() {
    let folder = Folder::with(&[]);
    let child = folder.start("buchi empty -o new.txt --timeout 60");
    let has_handler = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().flatten();
        threads
            .flat_map(|t| std::fs::read_to_string(t.path().join("comm")))
            .any(|name| name == "ctrl-c\n")
    };
    while !has_handler() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let kill = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let Outcome { status, out, err } = wait_untouched(child);
    assert_eq!((status, out.as_str(), err.as_str()), (3, "unknown\n", "stopped: interrupted\n"));
    assert!(folder.names().is_empty());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = with_large();
    let mut child = folder.start("buchi convert large.hoa");
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let Outcome { status, err, .. } = wait_untouched(child);
    assert_eq!((first.as_str(), status, err.as_str()), ("HOA: v1", 0, ""));

    // A verdict that nobody reads is still the exit status.
    let mut child = folder.start("buchi empty");
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(OFTEN.as_bytes()).unwrap();
    let Outcome { status, err, .. } = wait_untouched(child);
    assert_eq!((status, err.as_str()), (1, ""));
}

#[test]
fn the_output_file_is_whole_or_untouched() {
    let folder = samples();
    let (names, expected) = (folder.names(), folder.run("buchi convert often.hoa", "").out);
    for bad in [
        "tail.hoa -o often.hoa",
        "tail.hoa -o new.hoa",
        "missing.hoa -o new.hoa",
        "often.hoa -o no/new.hoa",
    ] {
        assert_eq!(folder.run(&format!("buchi convert {bad}"), "").status, 2);
        assert_eq!((folder.read("often.hoa").as_str(), &folder.names()), (OFTEN, &names));
    }
    let Outcome { status, out, .. } = folder.run("buchi convert often.hoa -o often.hoa", "");
    assert_eq!((status, out.as_str(), folder.read("often.hoa")), (0, "", expected));
    folder.run("buchi convert symbols.ba -o copy.BA", "");
    assert_eq!(folder.read("copy.BA"), folder.read("symbols.ba"));
    assert_eq!(folder.run("buchi empty often.hoa -o answer.txt", "").status, 1);
    assert_eq!(folder.read("answer.txt"), "false\ncycle{a}\n");
}

#[cfg(unix)]
#[test]
fn links_and_devices_are_written_through() {
    let folder = samples();
    let expected = folder.run("buchi convert often.hoa", "").out;
    for (link, target) in [("link", "nothing.hoa"), ("dangling", "new.hoa")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
        assert_eq!(folder.run(&format!("buchi convert often.hoa -o {link}"), "").status, 0);
        assert_eq!(folder.read(target), expected);
    }
    assert_eq!(folder.run("buchi convert often.hoa -o /dev/stdout", "").out, expected);
}

#[test]
fn verbose_speaks_on_standard_error_only() {
    let folder = samples();
    let (quiet, verbose) =
        (folder.run("buchi convert", OFTEN), folder.run("-v buchi convert", OFTEN));
    assert!(quiet.out == verbose.out && quiet.err.is_empty());
    assert!(verbose.err.contains("read <stdin>: 1 states, 2 edges"));
}

#[test]
fn a_stream_comes_in_order_on_any_number_of_threads() {
    let mut random = Generator::new(2);
    let model = |n: usize| Model {
        states: 1 + n % 9,
        propositions: 1,
        density: 1.5,
        sets: 1,
        accepting: 0.3,
    };
    let stream: String =
        (0..200).map(|n| random.tabakov_vardi(&model(n)).unwrap().to_string()).collect();
    let broken = [&stream, "HOA: v1 Start:", &stream].concat();
    let folder =
        Folder::with(&[("good.hoa", &stream), ("broken.hoa", &broken), ("one.hoa", OFTEN)]);
    for (line, status) in [
        ("complement good.hoa", 0),
        ("complement broken.hoa", 2),
        ("determinize good.hoa --max-states 12", 3),
        ("reduce good.hoa --json", 0),
        ("universal good.hoa", 1),
        ("include good.hoa one.hoa --format dot", 1),
    ] {
        let [one, many] = [1, 5].map(|n| folder.run(&format!("buchi {line} --threads {n}"), ""));
        assert!(one.status == status && !one.out.is_empty(), "{line}: {}", one.err);
        assert!((one.status, one.out, one.err) == (many.status, many.out, many.err), "{line}");
    }
}
