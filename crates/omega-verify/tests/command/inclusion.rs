//! `omega buchi include`, `equiv` and `universal`.

use insta::assert_snapshot;
use omega_complement::inclusion::{Algorithm, Simulation};

use crate::{FINALLY, samples};

#[test]
fn answers() {
    assert_snapshot!(samples().transcript(&[
        "buchi include nothing.hoa often.hoa",
        "buchi include finally.hoa often.hoa --explain",
        "buchi include symbols.ba nothing.hoa --json",
        "buchi equiv often.hoa three.hoa",
        "buchi equiv nothing.hoa often.hoa --explain",
        "buchi equiv often.hoa nothing.hoa --json",
        "buchi include stream.hoa nothing.hoa --json",
        "buchi universal often.hoa",
        "buchi universal symbols.ba",
        "buchi include often.hoa often.hoa --max-states 0",
        "buchi include often.hoa broken.hoa",
        "buchi include stream.hoa three.hoa",
        "buchi include - -",
    ]));
}

#[test]
fn the_word_of_each_method_replays_on_both_sides() {
    let folder = samples();
    for method in Algorithm::ALL.iter().map(|method| method.name()) {
        for when in Simulation::ALL.iter().map(|when| when.name()) {
            let line =
                format!("buchi include often.hoa - --json --method {method} --simulation {when}");
            let answer = folder.run(&line, FINALLY).json();
            let word = answer["word"].as_str().unwrap();
            let replay = |file| folder.run(&format!("buchi accepts {file} '{word}'"), "").status;
            assert_eq!(["often.hoa", "finally.hoa"].map(replay), [0, 1]);
        }
    }
}

#[test]
fn a_picture_shows_the_side_that_accepts() {
    let drawn = samples().run("buchi equiv nothing.hoa finally.hoa --format dot", "");
    assert_eq!(drawn.status, 1);
    assert!(drawn.out.contains("watch") && drawn.err.contains("only the right"));
}

#[test]
fn a_word_that_is_missing_comes_with_its_run_dag() {
    let folder = crate::samples();
    let drawn = folder.run("buchi universal often.hoa --format dot", "");
    assert_eq!((drawn.status, drawn.err.as_str()), (1, "false\ncycle{!a}\n"));
    let rejection = "buchi accepts often.hoa 'cycle{!a}' --explain";
    assert_eq!(drawn.out, folder.run(&format!("{rejection} --format dot"), "").out);
    let explained = folder.run("buchi universal often.hoa --explain --json", "").json();
    assert_eq!(explained["run_dag"][0]["rank"], 1);
}
