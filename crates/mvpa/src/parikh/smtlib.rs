//! The image as an existential Presburger formula.
//!
//! Source: Verma, Seidl and Schwentick, "On the complexity of equational Horn clauses", CADE 2005.
//! Each production has a count. Each nonterminal is expanded as often as it is produced, and one that
//! is used is produced by a used production nearer to the start. Only recursion needs the distances.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use omega_core::{Budget, Id, Rows, StateId, Stop};

use super::Image;
use crate::table::escaped;

/// The total count of some productions.
fn sum(productions: &[usize]) -> impl Display {
    fmt::from_fn(move |f| match productions {
        [] => f.write_str("0"),
        [one] => write!(f, "p{one}"),
        _ => {
            f.write_str("(+")?;
            productions.iter().try_for_each(|production| write!(f, " p{production}"))?;
            f.write_str(")")
        }
    })
}

pub(super) fn write(
    Image { alphabet, bound, grammar }: &Image,
    budget: &Budget,
) -> Result<String, Stop> {
    let productions = || grammar.productions.iter().enumerate();
    let producers =
        productions().flat_map(|(at, it)| it.body.iter().map(move |part| (part.index(), at)));
    let producers = Rows::grouped(grammar.by_head.len(), producers);
    let readers = productions()
        .flat_map(|(at, it)| it.symbols.iter().flatten().map(move |symbol| (symbol.index(), at)));
    let readers = Rows::grouped(alphabet.len(), readers);
    let count =
        |symbol| escaped(alphabet.name(symbol), |_, it| it.is_control() || "|\\".contains(it));

    let mut text = format!(
        "; The Parikh image within {bound}: |#a| counts the symbol a.\n(set-logic QF_LIA)\n"
    );
    alphabet
        .symbols()
        .for_each(|symbol| _ = writeln!(text, "(declare-const |#{}| Int)", count(symbol)));
    let mut tokens = BTreeMap::<_, [Vec<usize>; 2]>::new();
    for (at, production) in productions() {
        budget.spend(64)?;
        _ = writeln!(text, "(declare-const p{at} Int) (assert (>= p{at} 0))");
        if let Some(token) = production.token {
            tokens.entry((token.context, token.state)).or_default()[usize::from(token.is_given)]
                .push(at);
        }
    }
    for symbol in alphabet.symbols() {
        _ = writeln!(text, "(assert (= |#{}| {}))", count(symbol), sum(&readers[symbol.index()]));
    }
    for [taken, given] in tokens.values() {
        _ = writeln!(text, "(assert (= {} {}))", sum(taken), sum(given));
    }
    _ = writeln!(text, "(assert (= {} 1))", sum(&grammar.by_head[0]));
    let head = |production: usize| grammar.productions[production].head;
    let is_recursive =
        |of: StateId| producers[of.index()].iter().any(|&by| grammar.sccs.together(head(by), of));
    let nonterminals = || StateId::range(grammar.by_head.len()).skip(1);
    nonterminals()
        .filter(|&it| is_recursive(it))
        .for_each(|it| _ = writeln!(text, "(declare-const d{it} Int)"));
    for of in nonterminals() {
        let (expanded, produced) = (sum(&grammar.by_head[of.index()]), &producers[of.index()]);
        budget.spend(64 * (1 + produced.len()))?;
        _ = writeln!(text, "(assert (= {expanded} {}))", sum(produced));
        if is_recursive(of) {
            _ = write!(text, "(assert (or (= {expanded} 0)");
            for &by in produced {
                _ = match grammar.sccs.together(head(by), of) {
                    true => write!(text, " (and (> p{by} 0) (< d{} d{of}))", head(by)),
                    false => write!(text, " (> p{by} 0)"),
                };
            }
            text.push_str("))\n");
        }
    }
    Ok(text)
}
