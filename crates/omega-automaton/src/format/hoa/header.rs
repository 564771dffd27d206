//! Reads the header of a HOA automaton.

use std::ops::Range;

use omega_core::hash::IndexSet;
use omega_core::syntax::excerpt;
use omega_core::{ReadError, StateId};

use super::MAX_SETS;
use super::body::Targets;
use super::expression::read_condition;
use super::label_reader::LabelReader;
use super::token::{Token, Tokens, peek_number, read_string};
use crate::label::MAX_PROPOSITIONS;
use crate::{Acceptance, Alphabet};

pub(super) struct Header {
    pub(super) alphabet: Alphabet,
    pub(super) acceptance: Acceptance,
    pub(super) initial: Vec<StateId>,
    pub(super) name: Option<String>,
    /// Where the header says that the propositions are symbols.
    pub(super) symbols: Option<Range<usize>>,
}

/// Reads from `HOA:` to `--BODY--`.
pub(super) fn read_header<'s>(
    tokens: &mut Tokens<'s>,
    labels: &mut LabelReader<'s>,
    targets: &mut Targets,
) -> Result<Header, ReadError> {
    read_version(tokens)?;
    let (mut states, mut alphabet, mut acceptance, mut name) = (None, None, None, None);
    let (mut initial, mut symbols, mut near_start) = (IndexSet::default(), None, None);
    while tokens.peek() != Some(Token::Body) {
        let span = tokens.span();
        let item = tokens.expect(Token::Header, "a header item or `--BODY--`")?;
        let source = tokens.source();
        let fault = |cause| source.error(span.clone(), format!("`{}` {cause}", excerpt(item)));
        let mut repeated = false;
        match item {
            "States:" => {
                repeated = states.replace(peek_number(tokens, "the number of states")?).is_some();
                tokens.advance();
            }
            "AP:" => repeated = alphabet.replace(read_propositions(tokens)?).is_some(),
            "Acceptance:" => {
                let count = read_count(tokens, "acceptance sets", MAX_SETS)?;
                repeated = acceptance.replace(read_condition(tokens, count)?).is_some();
            }
            "name:" => repeated = name.replace(read_string(tokens)?).is_some(),
            super::symbols::HEADER => repeated = symbols.replace(span.clone()).is_some(),
            "Start:" => _ = initial.insert(targets.read(tokens)?),
            "Alias:" => labels.read_alias(tokens)?,
            "HOA:" => return Err(fault("begins an automaton, but the one before has no body")),
            _ if item.starts_with(|first: char| first.is_ascii_uppercase()) => {
                return Err(fault("is not supported, and its capital says that it matters"));
            }
            _ => {
                near_start = near_start.or((item == "start:").then(|| span.clone()));
                while let Some(Token::Identifier | Token::Number | Token::String) = tokens.peek() {
                    near_start = near_start.or((tokens.text() == "Start").then(|| tokens.span()));
                    tokens.advance();
                }
            }
        }
        if repeated {
            return Err(fault("is given twice"));
        }
    }
    // Ignoring it, as the format asks, would make the language empty.
    if let Some(slip) = near_start.filter(|_| initial.is_empty()) {
        return Err(tokens.source().error(slip, "expected `Start:`, with a capital and a colon"));
    }
    let acceptance = acceptance.ok_or_else(|| tokens.error("the header has no `Acceptance:`"))?;
    let alphabet = alphabet.unwrap_or_default();
    labels.declare(tokens, alphabet.proposition_count())?;
    targets.declare(tokens, states)?;
    tokens.advance();
    Ok(Header { alphabet, acceptance, initial: initial.into_iter().collect(), name, symbols })
}

fn read_version(tokens: &mut Tokens<'_>) -> Result<(), ReadError> {
    if tokens.text() != "HOA:" {
        return Err(tokens.unexpected("`HOA:`"));
    }
    tokens.advance();
    // What a minor version adds with a meaning of its own is a header with a capital.
    let version = tokens.text();
    if version != "v1" && !version.starts_with("v1.") {
        return Err(tokens.unexpected("the version `v1`"));
    }
    tokens.advance();
    Ok(())
}

fn read_count(tokens: &mut Tokens<'_>, of: &str, limit: usize) -> Result<usize, ReadError> {
    let count = peek_number(tokens, "a count")? as usize;
    if count > limit {
        return Err(tokens.error(format!("{count} {of} are too many: the limit is {limit}")));
    }
    tokens.advance();
    Ok(count)
}

fn read_propositions(tokens: &mut Tokens<'_>) -> Result<Alphabet, ReadError> {
    let count_span = tokens.span();
    let count = read_count(tokens, "propositions", MAX_PROPOSITIONS)?;
    let mut names = IndexSet::default();
    while tokens.peek() == Some(Token::String) {
        let (span, quoted) = (tokens.span(), tokens.text());
        if !names.insert(read_string(tokens)?) {
            let cause = format!("the proposition {} is named twice", excerpt(quoted));
            return Err(tokens.source().error(span, cause));
        }
    }
    if names.len() == count {
        Ok(Alphabet::propositions(names))
    } else if let Some(Token::Header | Token::Body) = tokens.peek() {
        let cause = format!("`AP:` declares {count} propositions, but names {}", names.len());
        Err(tokens.source().error(count_span, cause))
    } else {
        Err(tokens.unexpected("the name of a proposition, in double quotes"))
    }
}
