//! Timbuk, Mata, and the independence relations in them.

use limi_antichain::{Collection, Source};

use crate::{budget, read, read_back, source};

/// The automaton keeps its language through both formats.
pub fn timbuk(bytes: &[u8]) -> Option<()> {
    round_trips(&source(bytes)?)
}

/// The same, for the lines after the `@` that begins a Mata file.
pub fn mata(bytes: &[u8]) -> Option<()> {
    round_trips(&source(&[b"@", bytes.strip_prefix(b"@").unwrap_or(bytes)].concat())?)
}

/// The same, for a relation between the symbols `a`, `b` and `c`, in the syntax of either format.
pub fn independence(bytes: &[u8]) -> Option<()> {
    let pairs = str::from_utf8(bytes).ok()?;
    let timbuk = format!(
        "Ops x:0 a:1 b:1 c:1 Independence {pairs}\nAutomaton A States p q Final States q
         Transitions x -> p a(p) -> q b(q) -> p c(q) -> q"
    );
    let mata = format!("@NFA\n%Independent {pairs}\n%Initial p\n%Final q\np a q\nq b p\nq c q");
    round_trips(&Source::new("input", &timbuk));
    round_trips(&Source::new("input", &mata))
}

fn round_trips(source: &Source) -> Option<()> {
    let alone = read(source, |budget| Collection::read([source], budget))?;
    let pairs = alone.independence().pairs().count();
    for text in alone.get(0).to_timbuk().into_iter().chain([alone.get(0).to_mata()]) {
        let back = read_back(&text, |text, budget| Collection::read([text], budget))?;
        assert_eq!(back.independence().pairs().count(), pairs, "\n{text}");
        let both = read_back(&text, |text, budget| Collection::read([source, text], budget))?;
        let (one, other) = (both.get(0).nfa(), both.get(1).nfa());
        let answer = both.checker().equivalent(one, other, &budget()).ok()?;
        assert!(answer.holds(), "{answer:?} tells it from\n{text}");
    }
    Some(())
}
