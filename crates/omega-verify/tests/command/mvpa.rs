//! `omega mvpa`.

use crate::Folder;

const BRACKETS: &str = "mvpa 1\nstacks 2\ncall 1 <\nreturn 1 -\"\\\ninternal 2 n\ninitial p\nfinal r\n\
    p < -> p push g\np n -> q\nq -\"\\ -> r pop g\n";

fn samples() -> Folder {
    Folder::with(&[
        ("brackets.mvpa", BRACKETS),
        ("more.mvpa", &format!("{BRACKETS}internal 1 z\nr z -> r\n")),
        ("clash.mvpa", "mvpa 1\nstacks 2\ncall 2 n\n"),
        ("broken.mvpa", &BRACKETS.replace("pop g", "push g")),
        ("word.txt", "< <\r\nn -\"\\\n"),
        (
            "count.cbp",
            "shared x: 0..1 = 0;\nproc add() {\n  x = x + 1;\n}\nthread add();\nthread add();\n",
        ),
    ])
}

#[test]
fn questions_and_results() {
    insta::assert_snapshot!(samples().transcript(&[
        "mvpa empty brackets.mvpa --rounds 1",
        "mvpa empty brackets.mvpa --rounds 2 --explain --json",
        "mvpa empty brackets.mvpa --switches 2 --format dot",
        "mvpa accepts brackets.mvpa --switches 2 -- < n -\"\\",
        "mvpa accepts brackets.mvpa --switches 1 --word-file word.txt",
        "mvpa accepts brackets.mvpa --switches 1 z",
        "mvpa universal brackets.mvpa --rounds 1 --json",
        "mvpa include brackets.mvpa more.mvpa --rounds 3 --method stacks",
        "mvpa equiv brackets.mvpa more.mvpa --rounds 2",
        "mvpa intersect brackets.mvpa more.mvpa --json",
        "mvpa rename more.mvpa < open z end",
        "mvpa project brackets.mvpa --erase n",
        "mvpa parikh more.mvpa --rounds 2",
        "mvpa check count.cbp --switches 0",
        "mvpa check count.cbp --switches 1 --json",
    ]));
}

#[test]
fn faults() {
    insta::assert_snapshot!(samples().transcript(&[
        "mvpa empty brackets.mvpa",
        "mvpa empty broken.mvpa --rounds 1",
        "mvpa union brackets.mvpa clash.mvpa",
        "mvpa project brackets.mvpa --erase <",
        "mvpa rename brackets.mvpa n '#'",
        "mvpa mso brackets.mvpa 'exists x. m(x)' --rounds 1",
        "mvpa complement brackets.mvpa --rounds 4000000000 --max-states 1000",
    ]));
}
