use serde_json::json;

use crate::Folder;

const LAMP: &str = "MODULE main
IVAR press : boolean;
VAR level : 0..2; on : boolean;
ASSIGN init(level) := 0; next(level) := press ? (level + 1) mod 3 : level; on := level > 0;
SPEC AG EF !on
SPEC NAME off := AG (on -> AF !on)
SPEC EX on & EX !on
INVARSPEC level < 2
LTLSPEC G (level = 2 -> O level = 1)
COMPUTE MIN[level = 0, level = 2]
";

const MUTEX: &str = "component P
  init idle
  idle -request1-> waiting
  waiting -enter1-> critical
  critical -leave1-> idle
component Q = P [request1 -> request2, enter1 -> enter2, leave1 -> leave2]
component Arbiter
  init free
  free -enter1-> taken    taken -leave1-> free
  free -enter2-> taken    taken -leave2-> free
system (P ||| Q) |[enter1, enter2, leave1, leave2]| Arbiter
spec AG !(P.critical & Q.critical)
spec AG (P.waiting -> AF P.critical)
";

fn folder() -> Folder {
    let stuck = "MODULE main VAR x : boolean; INIT !x TRANS !x SPEC AG !x";
    Folder::with(&[
        ("lamp.smv", LAMP),
        ("mutex.net", MUTEX),
        ("stuck.smv", stuck),
        ("end.aut", "des (0, 1, 2)\n(0, \"a\", 1)\n"),
    ])
}

#[test]
fn checks() {
    insta::assert_snapshot!(folder().transcript(&[
        "ctl check lamp.smv",
        "ctl check mutex.net --count",
        "ctl check stuck.smv",
        "ctl check lamp.smv -f 'EF on' --format dot",
        "ctl check lamp.smv -f 'AG lit'",
        "ctl check end.aut -f 'EF enabled.a'",
        "ctl check lamp.smv --engine explicit --max-states 2",
    ]));
}

#[test]
fn json_has_every_variable_and_input_at_every_step() {
    let folder = folder();
    for engine in ["explicit", "symbolic"] {
        let outcome = folder.run(&format!("ctl check --json --count --engine {engine}"), LAMP);
        let (json, states) =
            (outcome.json(), json!([{"level": 0, "on": false}, {"level": 1, "on": true}]));
        assert_eq!(
            (outcome.status, &json["verdict"], &json["reachable"]),
            (1, &json!(false), &json!(3))
        );
        let trace = &json["properties"][1]["trace"];
        assert_eq!((&trace["states"], &trace["loop"]), (&states, &json!(1)));
        assert_eq!(trace["inputs"], json!([{"press": true}, {"press": false}]));
        assert_eq!(
            json["properties"][2]["trace"]["branches"][0]["from"],
            json!({"path": 0, "state": 0})
        );
        assert_eq!(
            (&json["properties"][3]["satisfying"], &json["properties"][5]["value"]),
            (&json!(2), &json!(2))
        );
    }
    assert_eq!(folder.run("ctl check mutex.net -o lasso.svg", "").status, 1);
    assert!(folder.read("lasso.svg").contains("P = waiting"));
}

#[test]
fn a_limit_keeps_the_properties_that_are_decided() {
    let model = "MODULE main VAR n : 0..99; a : boolean; b : boolean; ASSIGN init(n) := 0; next(n) := (n + 1) mod 100;
        LTLSPEC G F n = 0 SPEC a | b";
    let run = |options| {
        folder().run(&format!("ctl check --engine explicit --max-states 50 {options}"), model)
    };
    let outcome = run("--json");
    let decided = &outcome.json()["decided"];
    assert_eq!((outcome.status, decided.as_array().map(Vec::len)), (3, Some(1)));
    assert_eq!((&decided[0]["position"], &decided[0]["verdict"]), (&json!(1), &json!(false)));
    assert!(run("").out.starts_with("unknown\nfalse ctl: a | b\n"));
}
