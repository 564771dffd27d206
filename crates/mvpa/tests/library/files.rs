//! The `.mvpa` format.

use mvpa::{ByDisplay, Printers, Role};

use super::*;

const CLEAN: &str = "mvpa 1\nstacks 2\ncall 1 öffnen\nreturn 1 <\"\\>\ninternal 2 final\ninitial initial\nfinal pop\n\
    initial öffnen -> call push push\ncall final -> call\ncall <\"\\> -> pop pop push\npop <\"\\> -> pop pop _\n";

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn a_written_table_reads_back(table in table(2, 4, 4)) {
        prop_assert_eq!(language(&table.to_string().parse()?, 4), language(&table, 4));
    }

    #[test]
    fn damaged_files_cause_no_panic(at in 0..CLEAN.len(), cut in 0..9_usize, noise in "[ -~\n]{0,4}") {
        let [start, end] = [at, at + cut].map(|at| CLEAN.floor_char_boundary(at));
        if let Ok(table) = [&CLEAN[..start], &noise, &CLEAN[end..]].concat().parse::<Table>() {
            prop_assert_eq!(table.to_string().parse::<Table>()?.transition_count(), table.transition_count());
        }
    }
}

#[test]
fn files_read_as_people_save_them() {
    let clean: Table = CLEAN.parse().unwrap();
    assert!(has_run(&clean, &["öffnen", "final", "<\"\\>", "<\"\\>"]));
    for text in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(' ', " \t").trim_end().to_owned(),
        CLEAN.replace('\n', "# a -> b\n\n  "),
    ] {
        assert_eq!(text.parse::<Table>().unwrap().to_string(), clean.to_string());
    }
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let start = "mvpa 1\nstacks 2\ncall 1 a\nreturn 1 b\ninternal 2 n\n";
    for (text, expected) in [
        ("", "1:1: expected `mvpa 1`, but the text ends"),
        ("mvpa 2", "1:6: only version 1 of the format is supported"),
        ("mvpa 1\nstacks 4000000000", "2:8: the number of stacks must be from 1 to 1024"),
        ("mvpa 1\nstacks 0", "2:8: the number of stacks must be from 1 to 1024"),
        ("+call 3 c", "6:6: expected a stack from 1 to 2, found `3`"),
        ("+call 2 a", "6:8: the symbol `a` is declared twice"),
        ("+p z -> q", "6:3: the symbol `z` is not declared"),
        ("+p a -> q", "6:9: expected `push` after a call, but the line ends"),
        ("+p a -> q push _", "6:15: expected a stack symbol, found `_`"),
        ("+p b -> q push g", "6:10: expected `pop` after a return, found `push`"),
        ("+p b -> q pop g h", "6:16: expected the end of the line, found `h`"),
        ("+p n -> q pop g", "6:10: expected the end of the line after an internal, found `pop`"),
        ("+p n ->", "6:7: expected a state, but the line ends"),
        ("+final _", "6:7: expected a state, found `_`"),
    ] {
        let text = text.strip_prefix('+').map_or(text.to_owned(), |line| [start, line].concat());
        assert_eq!(text.parse::<Table>().unwrap_err().to_string(), format!("<text>:{expected}"));
    }
}

const ODD: [&str; 9] = ["", "_", "->", "a b", "a%20b", "x#y", "line\nbreak", "%", "→"];

/// Reads [`ODD`] in turn. Its states all print alike.
struct Odd;

impl Mvpa for Odd {
    type State = usize;
    type Symbol = &'static str;
    type StackSymbol = &'static str;

    fn stacks(&self) -> usize {
        1
    }

    fn role(&self, _: &&'static str) -> Role {
        Role::new(Kind::Call, 0)
    }

    fn initial_states(&self) -> impl Iterator<Item = usize> {
        [0].into_iter()
    }

    fn is_accepting(&self, &state: &usize) -> bool {
        state == ODD.len()
    }

    fn symbols(&self, &from: &usize, out: &mut Vec<&'static str>) {
        out.extend(ODD.get(from));
    }

    fn internals(&self, _: &usize, _: &&'static str, _: &mut Vec<usize>) {}

    fn calls(&self, &from: &usize, &on: &&'static str, out: &mut Vec<(usize, &'static str)>) {
        out.extend((ODD.get(from) == Some(&on)).then_some((from + 1, on)));
    }

    fn returns(&self, _: &usize, _: &&'static str, _: Option<&&'static str>, _: &mut Vec<usize>) {}
}

#[test]
fn odd_names_stay_apart_in_a_file() {
    let printers = Printers {
        states: &|_: &usize| "_".to_owned(),
        symbols: &ByDisplay,
        stack_symbols: &ByDisplay,
    };
    let table = Table::explore(Odd, Some(Bound::Rounds(1)), &printers, &unlimited()).unwrap();
    let read: Table = table.to_string().parse().unwrap();
    assert_eq!((read.state_count(), read.stack_symbol_count()), (10, 9));
    let answer = read.empty(Bound::Rounds(1), &unlimited()).unwrap();
    assert_eq!(
        answer.word().unwrap().join(" "),
        "% %5F %2D> a%20b a%2520b x%23y line%0Abreak %25 →"
    );
}
