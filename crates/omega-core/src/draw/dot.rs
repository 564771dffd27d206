//! Drawings in the language of Graphviz.

use std::io::{self, Write};

use super::{Drawing, FILLS, HIGHLIGHT, Shape, visible_lines};

/// Graphviz refuses a string of more than 16,384 bytes, but joins shorter ones.
const MAX_PIECE: usize = 8000;

impl Drawing {
    /// Writes the drawing as DOT, in large blocks: `out` needs no buffer.
    pub fn write_dot(&self, out: &mut impl Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        let accent = format!(r#", color="{HIGHLIGHT}", fontcolor="{HIGHLIGHT}", penwidth=2"#);
        writeln!(out, "digraph {{\n  rankdir=LR\n  labelloc=t\n  label={}", quoted(&self.title))?;
        writeln!(out, r#"  node [shape=circle, style=filled, fillcolor="{}"]"#, FILLS[0])?;
        for (id, node) in self.nodes.iter().enumerate() {
            let is_long = node.label.chars().count() > 4;
            let shape = match node.shape {
                Shape::Round | Shape::Double if is_long => r#", shape=box, style="filled,rounded""#,
                Shape::Round | Shape::Double => "",
                Shape::Box => ", shape=box",
                Shape::Diamond => ", shape=diamond",
                Shape::Point => ", shape=point, fillcolor=black",
            };
            let rim = if node.shape == Shape::Double { ", peripheries=2" } else { "" };
            let accent = if node.highlighted { &accent } else { "" };
            writeln!(out, "  {id} [label={}{shape}{rim}{accent}]", quoted(&node.label))?;
        }
        let head = |target| if self.has_head(target) { "" } else { ", arrowhead=none" };
        for (number, &target) in self.initial.iter().enumerate() {
            writeln!(out, r#"  start{number} [label="", style=invis, width=0]"#)?;
            writeln!(out, r#"  start{number} -> {target} [label=""{}]"#, head(target))?;
        }
        for arrow in &self.arrows {
            let (label, head) = (quoted(&arrow.label), head(arrow.target));
            let accent = if arrow.highlighted { &accent } else { "" };
            writeln!(out, "  {} -> {} [label={label}{head}{accent}]", arrow.source, arrow.target)?;
        }
        writeln!(out, "}}")?;
        out.flush()
    }
}

/// A label that Graphviz shows as `text`. It would expand `\N`, and entities such as `&lt;`.
fn quoted(text: &str) -> String {
    let (mut quoted, mut piece) = (String::from('"'), 0);
    for (number, line) in visible_lines(text).enumerate() {
        quoted.push_str(if number == 0 { "" } else { "\\n" });
        for (at, character) in line.char_indices() {
            if quoted.len() - piece > MAX_PIECE {
                quoted.push_str(r#"" + ""#);
                piece = quoted.len();
            }
            match character {
                '"' | '\\' => quoted.extend(['\\', character]),
                '&' if !line[at + 1..].starts_with(' ') => quoted.push_str("&amp;"),
                _ => quoted.push(character),
            }
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_label_comes_in_pieces_with_whole_escapes() {
        let quoted = super::quoted(&"\\".repeat(20_000));
        let pieces = Vec::from_iter(quoted.trim_matches('"').split(r#"" + ""#).map(str::len));
        assert!(pieces.iter().all(|&length| length < 16_000 && length % 2 == 0));
        assert_eq!(pieces.iter().sum::<usize>(), 40_000);
    }
}
