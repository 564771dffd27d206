//! Reads labels and aliases.
//!
//! A product goes straight into the automaton's store. Any other label is worked out in a scratch
//! store, since its partial sums can be many times its own size.

use std::ops::Range;

use omega_core::hash::HashMap;
use omega_core::syntax::{Operand, Parser, excerpt};
use omega_core::{Budget, Id, ReadError, Stop};

use super::expression::{Algebra, Boolean};
use super::token::{Token, Tokens, peek_number};
use crate::label::{Copies, MAX_PROPOSITIONS, Proposition};
use crate::{Label, Labels};

/// The scratch store starts afresh once it has grown by this many entries.
const SCRATCH_GROWTH: usize = 1 << 14;

/// The nodes that working out one label, or all aliases, may take; and how many more each operand
/// brings. A long label has room for its partial sums, and a short one that explodes ends at once.
const LABEL_NODES: usize = 1 << 21;
const OPERAND_NODES: usize = 64;

/// Reads the labels and aliases of one automaton.
pub(super) struct LabelReader<'s> {
    parser: Parser<Partial, Token>,
    evaluator: Evaluator<'s>,
    labels: Labels,
    /// The scratch store as the header left it, if there are aliases.
    with_aliases: Option<Labels>,
    copies: Copies,
    /// Files repeat their labels, so each text between brackets is parsed once.
    by_text: HashMap<&'s [u8], Label>,
}

/// A part of a label. Products wait, so that their prefixes never enter the store.
#[derive(Clone, Copy)]
enum Partial {
    /// The conjunction of the pending literals from this position on.
    Product(usize),
    Done(Label),
}

struct Evaluator<'s> {
    budget: &'s Budget,
    scratch: Labels,
    /// The nodes that `scratch` may hold.
    room: usize,
    aliases: HashMap<&'s str, Label>,
    literals: Vec<(Proposition, bool)>,
    /// The number of propositions, once the header has ended.
    declared: Option<usize>,
    /// The last proposition so far, with its place: an alias may come before `AP:`.
    highest: Option<(Proposition, Range<usize>)>,
}

impl<'s> LabelReader<'s> {
    pub(super) fn new(budget: &'s Budget) -> Self {
        let (scratch, aliases, literals, declared, highest) = Default::default();
        let room = LABEL_NODES;
        let evaluator = Evaluator { budget, scratch, room, aliases, literals, declared, highest };
        let (parser, labels, with_aliases, copies, by_text) = Default::default();
        Self { parser, evaluator, labels, with_aliases, copies, by_text }
    }

    pub(super) fn labels(&mut self) -> &mut Labels {
        &mut self.labels
    }

    pub(super) fn into_labels(self) -> Labels {
        self.labels
    }

    /// Fixes the number of propositions, for the aliases so far and for all labels.
    pub(super) fn declare(&mut self, tokens: &Tokens<'s>, count: usize) -> Result<(), ReadError> {
        self.evaluator.declared = Some(count);
        if !self.evaluator.aliases.is_empty() {
            self.with_aliases = Some(self.evaluator.scratch.clone());
        }
        self.evaluator.check_highest(tokens)
    }

    /// Reads what follows `Alias:`.
    pub(super) fn read_alias(&mut self, tokens: &mut Tokens<'s>) -> Result<(), ReadError> {
        if self.evaluator.aliases.contains_key(tokens.text()) {
            let name = excerpt(tokens.text());
            return Err(tokens.error(format!("the alias `{name}` is defined twice")));
        }
        let name = tokens.expect(Token::Alias, "an alias such as `@a`")?;
        let value = self.parser.parse(&mut Boolean(tokens, &mut self.evaluator))?;
        let label = self.evaluator.finish(value)?;
        self.evaluator.aliases.insert(name, label);
        Ok(())
    }

    /// Reads a label in brackets, if one comes next.
    #[inline]
    pub(super) fn read_label(
        &mut self,
        tokens: &mut Tokens<'s>,
    ) -> Result<Option<Label>, ReadError> {
        if tokens.peek() != Some(Token::OpenLabel) {
            return Ok(None);
        }
        let rest = tokens.rest().as_bytes();
        let text = &rest[..memchr::memchr2(b']', b'[', rest).map_or(0, |at| at + 1)];
        if let Some(&label) = self.by_text.get(text) {
            tokens.skip(text.len());
            return Ok(Some(label));
        }
        self.read_new_label(tokens, text).map(Some)
    }

    fn read_new_label(
        &mut self,
        tokens: &mut Tokens<'s>,
        text: &'s [u8],
    ) -> Result<Label, ReadError> {
        let end = tokens.span().end + text.len();
        tokens.advance();
        let label = self.read_expression(tokens)?;
        // The first bracket may have been in a comment.
        if tokens.span().end == end {
            self.by_text.insert(text, label);
        }
        tokens.expect(Token::CloseLabel, "`&`, `|` or `]`")?;
        Ok(label)
    }

    fn read_expression(&mut self, tokens: &mut Tokens<'s>) -> Result<Label, ReadError> {
        self.evaluator.room = self.evaluator.scratch.index_bound() / 2 + LABEL_NODES;
        let value = self.parser.parse(&mut Boolean(tokens, &mut self.evaluator))?;
        let Evaluator { budget, scratch, literals, .. } = &mut self.evaluator;
        let Partial::Done(label) = value else {
            return Ok(take_product(literals, 0, &mut self.labels, budget)?);
        };
        let label = self.copies.copy(label, scratch, &mut self.labels)?;
        if scratch.index_bound()
            > SCRATCH_GROWTH + 2 * self.with_aliases.as_ref().map_or(0, Labels::index_bound)
        {
            *scratch = self.with_aliases.clone().unwrap_or_default();
            self.copies.clear();
        }
        Ok(label)
    }
}

impl<'s> Evaluator<'s> {
    fn check_highest(&self, tokens: &Tokens<'s>) -> Result<(), ReadError> {
        let Some((last, span)) = self.highest.clone() else { return Ok(()) };
        let cause = match self.declared {
            Some(count) if last.index() >= count => format!("`AP:` declares {count}"),
            None if last.index() >= MAX_PROPOSITIONS => format!("the limit is {MAX_PROPOSITIONS}"),
            _ => return Ok(()),
        };
        Err(tokens.source().error(span, format!("there is no proposition {last}: {cause}")))
    }

    #[inline]
    fn literal(&mut self, tokens: &mut Tokens<'s>, value: bool) -> Result<Partial, ReadError> {
        let proposition = Proposition::from_raw(peek_number(tokens, "a proposition")?);
        if self.highest.as_ref().is_none_or(|(last, _)| proposition > *last) {
            self.highest = Some((proposition, tokens.span()));
            self.check_highest(tokens)?;
        }
        tokens.advance();
        self.literals.push((proposition, value));
        Ok(Partial::Product(self.literals.len() - 1))
    }

    /// The label of `part`, which must be the latest part that waits.
    fn finish(&mut self, part: Partial) -> Result<Label, Stop> {
        match part {
            Partial::Done(label) => Ok(label),
            Partial::Product(start) => {
                take_product(&mut self.literals, start, &mut self.scratch, self.budget)
            }
        }
    }

    fn combine(
        &mut self,
        operator: Token,
        left: Option<Partial>,
        right: Partial,
    ) -> Result<Label, Stop> {
        let (right, before) = (self.finish(right)?, self.scratch.index_bound());
        let label = match left.map(|left| self.finish(left)).transpose()? {
            None => self.scratch.not(right),
            Some(left) if operator == Token::And => self.scratch.and(left, right),
            Some(left) => self.scratch.or(left, right),
        };
        self.budget.spend(8 * (1 + self.scratch.index_bound() - before))?;
        label
    }
}

/// Removes the literals from `start` on, and gives their conjunction.
fn take_product(
    literals: &mut Vec<(Proposition, bool)>,
    start: usize,
    labels: &mut Labels,
    budget: &Budget,
) -> Result<Label, Stop> {
    budget.spend(8 * (literals.len() - start))?;
    let label = labels.cube(&mut literals[start..]);
    literals.truncate(start);
    label
}

impl<'s> Algebra<'s> for Evaluator<'s> {
    type Value = Partial;

    #[inline]
    fn operand(&mut self, tokens: &mut Tokens<'s>) -> Result<Operand<Partial, Token>, ReadError> {
        self.room = self.room.saturating_add(OPERAND_NODES);
        self.scratch.set_index_limit(self.room.saturating_mul(2));
        let negated = tokens.eat(Token::Not);
        let label = match tokens.peek() {
            Some(Token::Number) => return self.literal(tokens, !negated).map(Operand::Value),
            _ if negated => return Ok(Operand::Prefix(Token::Not, 3)),
            Some(Token::Identifier) if tokens.text() == "t" => Label::TRUE,
            Some(Token::Identifier) if tokens.text() == "f" => Label::FALSE,
            Some(Token::Alias) => *self.aliases.get(tokens.text()).ok_or_else(|| {
                tokens.error(format!("the alias `{}` is not defined", excerpt(tokens.text())))
            })?,
            _ => {
                let expected = "the number of a proposition, an alias, `t`, `f`, `!` or `(`";
                return Err(tokens.unexpected(expected));
            }
        };
        tokens.advance();
        Ok(Operand::Value(Partial::Done(label)))
    }

    #[inline]
    fn apply(
        &mut self,
        operator: Token,
        left: Option<Partial>,
        right: Partial,
    ) -> Result<Partial, Stop> {
        match (operator, left, right) {
            (Token::And, Some(both @ Partial::Product(_)), Partial::Product(_)) => Ok(both),
            _ => self.combine(operator, left, right).map(Partial::Done),
        }
    }
}
