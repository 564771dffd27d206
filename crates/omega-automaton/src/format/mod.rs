//! Automata in files: [`hoa`], [`ba`], and pictures by [`draw()`].
//!
//! ```
//! use omega_automaton::format;
//!
//! let automaton = format::parse(
//!     r#"HOA: v1 Start: 0 AP: 1 "a" Acceptance: 1 Inf(0)
//!        --BODY-- State: 0 [0] 0 {0} [!0] 0 --END--"#,
//! )?;
//! assert_eq!(automaton.edge_count(), 2);
//! let text = automaton.to_string();
//! assert!(text.contains("acc-name: Buchi"));
//! assert_eq!(text.parse::<omega_automaton::OmegaAutomaton>()?.edge_count(), 2);
//! # Ok::<(), omega_automaton::ReadError>(())
//! ```

pub mod ba;
mod draw;
pub mod hoa;
mod letters;
mod output;

use std::str::FromStr;

use omega_core::{Budget, Diagnostic, ReadError, Source};

use crate::{AlternatingAutomaton, OmegaAutomaton};

pub use draw::{draw, draw_alternating};
pub use output::WriteError;

/// One automaton of a file.
#[derive(Clone, Debug)]
pub enum Document {
    /// It has no universal branching.
    Nondeterministic(OmegaAutomaton),
    /// It has universal branching.
    Alternating {
        /// The automaton.
        automaton: AlternatingAutomaton,
        /// Its first conjunction of states, as a fault, for whoever cannot take one.
        refusal: Box<Diagnostic>,
    },
}

impl Document {
    /// The automaton, or an error with the place of its first universal branching.
    pub fn into_nondeterministic(self) -> Result<OmegaAutomaton, ReadError> {
        match self {
            Self::Nondeterministic(automaton) => Ok(automaton),
            Self::Alternating { refusal, .. } => Err(ReadError::Input(refusal)),
        }
    }
}

/// The automata of a HOA stream, or the one of a BA file. The content tells which it is.
///
/// There is at least one item, and none after an error.
pub fn read<'a>(
    source: &'a Source<'a>,
    budget: &'a Budget,
) -> impl Iterator<Item = Result<Document, ReadError>> + 'a {
    let text = source.text().trim_start();
    let is_hoa = ["HOA:", "/*", "--ABORT--"].iter().any(|start| text.starts_with(start))
        // What is wrong with a damaged file is for the HOA reader to say.
        || !text.starts_with('[') && text.contains("--BODY--");
    let as_ba = (!is_hoa).then(|| {
        if is_never_claim(text) {
            return Err(source.error(0..0, "never claims are not supported; convert it to HOA"));
        }
        ba::read(source, budget).map(Document::Nondeterministic)
    });
    as_ba.into_iter().chain(is_hoa.then(|| hoa::read(source, budget)).into_iter().flatten())
}

/// Whether `text` starts with `never {`, where the claim may have a name.
fn is_never_claim(text: &str) -> bool {
    let is_name_or_space = |c: char| c.is_alphanumeric() || c == '_' || c.is_whitespace();
    text.starts_with("never") && text.trim_start_matches(is_name_or_space).starts_with('{')
}

/// The one nondeterministic automaton that `text` holds, in HOA or BA.
pub fn parse(text: &str) -> Result<OmegaAutomaton, ReadError> {
    let (source, budget) = (Source::new("<text>", text), Budget::unlimited());
    let documents = read(&source, &budget).take(2).collect::<Result<Vec<_>, _>>()?;
    match <[Document; 1]>::try_from(documents) {
        Ok([document]) => document.into_nondeterministic(),
        Err(_) => Err(source.error(0..0, "expected one automaton, found several")),
    }
}

/// Does what [`parse`] does.
impl FromStr for OmegaAutomaton {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        parse(text)
    }
}
