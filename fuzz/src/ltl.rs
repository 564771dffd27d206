//! LTL formulas.

use omega_ltl::{Formula, Target, Unary, read_lines, translate};

use crate::{budget, read, read_back, source};

/// A formula is printed as itself. The words of its automata satisfy it, and its simplified form.
pub fn ltl(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let formulas: Vec<_> =
        read(&source, |budget| read_lines(&source, budget).map(|line| Ok(line?.1)).collect())?;
    for formula in formulas {
        if formula.size() > 2000 {
            continue;
        }
        let text = formula.to_string();
        let back = read_back(&text, Formula::parse)?;
        assert_eq!(back.to_string(), text);
        let simple = formula.simplify(&budget()).ok()?;
        let negation = formula.clone().unary(Unary::Not).ok()?;
        let cases = [(&formula, Target::Buchi, true), (&negation, Target::Generalized, false)];
        let mut automata = Vec::new();
        for (translated, target, truth) in cases {
            let automaton = automata.push_mut(translate(translated, target, &budget()).ok()?);
            if let Some(witness) = automaton.witness(&budget()).ok()? {
                for same in [&formula, &back, &simple] {
                    assert_eq!(same.holds_on(&witness.word), truth, "{same} on {}", witness.word);
                }
            }
        }
        let both = automata[0].product(&automata[1], &budget()).ok()?;
        assert!(both.is_empty(&budget()).ok()?, "{text} meets its negation");
    }
    Some(())
}
