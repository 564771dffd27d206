//! Drawings in the language of Graphviz.

use std::io::{self, Write};

use super::{Drawing, FILLS, HIGHLIGHT, Shape, visible_lines};
use crate::Id;
use crate::hash::HashMap;

/// Graphviz refuses a string of more than 16,384 bytes, but joins shorter ones.
const MAX_PIECE: usize = 8000;

/// The most labels that are kept in their quoted form.
const REMEMBERED: usize = 1 << 12;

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
        let has_forks = self.nodes.iter().any(|node| node.shape == Shape::Point);
        let head =
            |target| if !has_forks || self.has_head(target) { "" } else { ", arrowhead=none" };
        for (number, &target) in self.initial.iter().enumerate() {
            writeln!(out, r#"  start{number} [label="", style=invis, width=0]"#)?;
            writeln!(out, r#"  start{number} -> {target} [label=""{}]"#, head(target))?;
        }
        // Arrows share their texts, and there may be millions of arrows.
        let (mut labels, mut numbers) = (HashMap::default(), [itoa::Buffer::new(); 2]);
        for arrow in &self.arrows {
            if labels.len() > REMEMBERED {
                labels.clear();
            }
            let label = labels.entry(&*arrow.label).or_insert_with(|| quoted(&arrow.label));
            let accent = if arrow.highlighted { &accent } else { "" };
            let [source, target] = &mut numbers;
            let (source, target) =
                (source.format(arrow.source.index()), target.format(arrow.target.index()));
            for part in
                ["  ", source, " -> ", target, " [label=", label, head(arrow.target), accent, "]\n"]
            {
                out.write_all(part.as_bytes())?;
            }
        }
        writeln!(out, "}}")?;
        out.flush()
    }
}

/// A label that Graphviz shows as `text`. It would expand `\N`, and entities such as `&lt;`.
fn quoted(text: &str) -> String {
    let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'&');
    if text.len() <= MAX_PIECE && text.bytes().all(is_plain) {
        return ["\"", text, "\""].concat();
    }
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
