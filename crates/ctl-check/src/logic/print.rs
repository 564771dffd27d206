//! Prints formulas so that they read back, with the fewest brackets.

use std::fmt::{self, Display, Formatter};

use omega_core::Id;
use omega_core::syntax::quoted;

use super::parse::KEYWORDS;
use super::{Formula, Node, NodeId, Quantifier};

/// A name, in quotes where it needs them.
struct Name<'a>(&'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
        if !self.0.is_empty() && self.0.chars().all(is_plain) && !KEYWORDS.contains(&self.0) {
            return f.write_str(self.0);
        }
        f.write_str(&quoted(self.0))
    }
}

enum Piece {
    Text(&'static str),
    /// A subformula, and the least precedence that needs no brackets there.
    Formula(NodeId, u8),
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Piece::Text;
        let mut pending = vec![Piece::Formula(NodeId::at(self.nodes.len() - 1), 0)];
        while let Some(piece) = pending.pop() {
            let (id, least) = match piece {
                Text(text) => {
                    f.write_str(text)?;
                    continue;
                }
                Piece::Formula(id, least) => (id, least),
            };
            let letter = |paths| Text(if paths == Quantifier::All { "A" } else { "E" });
            let prefix = |paths, text, a| vec![letter(paths), Text(text), Piece::Formula(a, 5)];
            let pair = |paths, a, text, b| {
                let (a, b) = (Piece::Formula(a, 0), Piece::Formula(b, 0));
                vec![letter(paths), Text("["), a, Text(text), b, Text("]")]
            };
            let infix = |a, text, b, own: u8| {
                let (left, right) = if own == 1 { (2, 1) } else { (own, own + 1) };
                let (open, close) = if own < least { ("(", ")") } else { ("", "") };
                let (a, b) = (Piece::Formula(a, left), Piece::Formula(b, right));
                vec![Text(open), a, Text(text), b, Text(close)]
            };
            let pieces = match self.nodes[id.index()] {
                Node::Constant(value) => vec![Text(if value { "true" } else { "false" })],
                Node::Atom(atom) => {
                    Name(&self.atoms[atom.index()]).fmt(f)?;
                    continue;
                }
                Node::Not(a) => vec![Text("!"), Piece::Formula(a, 5)],
                Node::And(a, b) => infix(a, " & ", b, 4),
                Node::Or(a, b) => infix(a, " | ", b, 3),
                Node::Xor(a, b) => infix(a, " xor ", b, 3),
                Node::Iff(a, b) => infix(a, " <-> ", b, 2),
                Node::Implies(a, b) => infix(a, " -> ", b, 1),
                Node::Next(paths, a) => prefix(paths, "X ", a),
                Node::Finally(paths, a) => prefix(paths, "F ", a),
                Node::Globally(paths, a) => prefix(paths, "G ", a),
                Node::Until(paths, a, b) => pair(paths, a, " U ", b),
                Node::WeakUntil(paths, a, b) => pair(paths, a, " W ", b),
                Node::Release(paths, a, b) => pair(paths, a, " R ", b),
            };
            pending.extend(pieces.into_iter().rev());
        }
        Ok(())
    }
}
