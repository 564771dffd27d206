//! Multi-stack automata, concurrent programs and MSO formulas.

use mvpa::program::Program;
use mvpa::{Bound, Method, Table, mso};

use crate::{budget, read, read_back, source};

const BOUND: Bound = Bound::Rounds(2);

/// An automaton is written as itself, and a word of it is none of its complement.
pub fn mvpa(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let table = read(&source, |budget| Table::read(&source, budget))?;
    let back = read_back(&table.to_string(), Table::read)?;
    assert_eq!(back.transition_count(), table.transition_count());
    let answer = table.empty(BOUND, &budget()).ok()?;
    assert_eq!(back.empty(BOUND, &budget()).ok()?.holds(), answer.holds());
    assert!(table.equivalent(&back, BOUND, Method::default(), &budget()).ok()?.holds());
    let word = answer.word()?;
    assert!(back.accepts(word, BOUND, &budget()).ok()?, "{word:?} does not replay");
    let complement = table.complement(BOUND, &budget()).ok()?;
    assert!(!complement.accepts(word, BOUND, &budget()).ok()?, "{word:?} is in both");
    Some(())
}

/// A failure within one switch is found within two rounds too, and its schedule can be listed.
pub fn program(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let program = read(&source, |budget| Program::read(&source, budget))?;
    let early = program.check(Bound::Switches(1), &budget()).ok()?;
    let late = program.check(BOUND, &budget()).ok()?;
    assert!(early.is_none() || late.is_some());
    assert!(late?.schedule?.steps().last().is_some());
    Some(())
}

/// No word satisfies both a formula and its negation.
pub fn mso(bytes: &[u8]) -> Option<()> {
    let text =
        "mvpa 1\nstacks 2\ncall 1 a\nreturn 1 b\ncall 2 x\nreturn 2 y\ninternal 1 m\ninitial p";
    let (table, source) = (read_back(text, Table::read)?, source(bytes)?);
    let formula = read(&source, |budget| mso::Formula::read(&source, table.alphabet(), budget))?;
    let models = formula.compile(BOUND, &budget()).ok()?;
    let negation = format!("!({}\n)", source.text());
    let negation =
        read_back(&negation, |text, budget| mso::Formula::read(text, table.alphabet(), budget))?;
    let both = negation.compile(BOUND, &budget()).ok()?.intersect(&models, &budget()).ok()?;
    assert!(both.empty(BOUND, &budget()).ok()?.holds());
    Some(())
}
