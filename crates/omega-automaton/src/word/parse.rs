//! Reads words.

use logos::Logos;
use omega_core::hash::HashMap;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens, quoted, unquoted};
use omega_core::{Budget, Id, ReadError, Source, SymbolId};

use super::Lasso;
use crate::label::{MAX_PROPOSITIONS, Proposition};
use crate::{Alphabet, AlphabetKind, Label, Labels};

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("a name with this character needs double quotes on both sides")]
struct Stray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+", error = Stray)]
enum Token {
    #[regex(r"[\w.]+")]
    Name,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Quoted,
    #[regex(r"1|(?i:true)", |_| true, priority = 20)]
    #[regex(r"0|(?i:false)", |_| false, priority = 20)]
    Constant(bool),
    #[regex(r"cycle\s*\{")]
    Cycle,
    #[token("}")]
    EndOfCycle,
    #[token(";")]
    Semicolon,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex("[!~¬]")]
    Not,
    #[regex(r"&&?|/\\|\*|∧")]
    And,
    #[regex(r"\|\|?|\\/|\+|∨")]
    Or,
    #[regex(r"xor|\^", priority = 20)]
    Xor,
    #[regex("--?>|=>")]
    Implies,
    #[regex("<--?>|<=>")]
    Equivalent,
}

impl Token {
    fn is_name(self, kind: AlphabetKind) -> bool {
        match self {
            Self::Name | Self::Quoted => true,
            Self::Constant(_) | Self::Xor => kind == AlphabetKind::Symbols,
            _ => false,
        }
    }
}

impl Lasso {
    /// Reads a word whose letters are of the given kind.
    ///
    /// A letter over propositions is a formula with `!`, `&`, `|`, `xor`, `->`, `<->`, `0`, `1` and
    /// parentheses. A name needs double quotes unless it consists of letters, digits, `_` and `.`.
    pub fn parse(source: &Source, kind: AlphabetKind, budget: &Budget) -> Result<Self, ReadError> {
        // The codes of symbols depend on their number, so the names come first.
        let tokens = Token::lexer(source.text()).spanned();
        let names =
            tokens.filter(|(token, _)| token.as_ref().is_ok_and(|token| token.is_name(kind)));
        let names = names.map(|(_, span)| unquoted(&source.text()[span]));
        let alphabet = match kind {
            AlphabetKind::Propositions => Alphabet::propositions(names),
            AlphabetKind::Symbols => Alphabet::symbols(names),
        };
        let (labels, spellings) = Default::default();
        Reader { tokens: Tokens::new(source), budget, alphabet, labels, spellings }.word()
    }
}

struct Reader<'a> {
    tokens: Tokens<'a, Token>,
    budget: &'a Budget,
    alphabet: Alphabet,
    labels: Labels,
    spellings: HashMap<Label, String>,
}

impl Reader<'_> {
    fn word(mut self) -> Result<Lasso, ReadError> {
        let mut stem = Vec::new();
        while !self.tokens.eat(Token::Cycle) {
            if self.tokens.at_end() {
                return Err(self.tokens.error("an infinite word must end in `cycle{…}`"));
            }
            stem.push(self.letter()?);
            if !self.tokens.at_end() {
                self.tokens.expect(Token::Semicolon, "`;` after a letter")?;
            }
        }
        let mut cycle = vec![self.letter()?];
        while self.tokens.eat(Token::Semicolon) {
            cycle.push(self.letter()?);
        }
        self.tokens.expect(Token::EndOfCycle, "`;` or `}` after a letter")?;
        if !self.tokens.at_end() {
            return Err(self.tokens.unexpected("nothing after the cycle"));
        }
        let Self { alphabet, labels, spellings, .. } = self;
        Ok(Lasso { alphabet, labels, letters: omega_core::Lasso { stem, cycle }, spellings })
    }

    fn letter(&mut self) -> Result<Label, ReadError> {
        let (letter, spelling) = match self.alphabet.kind() {
            AlphabetKind::Symbols => {
                let symbol = self.name().ok_or_else(|| self.tokens.unexpected("a symbol"))?;
                self.tokens.advance();
                let letter = self.alphabet.symbol_label(SymbolId::at(symbol), &mut self.labels)?;
                (letter, quoted(&self.alphabet.names()[symbol]))
            }
            AlphabetKind::Propositions => {
                let (start, letter) = (self.tokens.span().start, Parser::default().parse(self)?);
                (
                    letter,
                    self.tokens.source().text()[start..self.tokens.span().start].trim_end().into(),
                )
            }
        };
        self.spellings.entry(letter).or_insert(spelling);
        Ok(letter)
    }

    /// The position in the alphabet of the current token, if it is a name.
    fn name(&self) -> Option<usize> {
        self.tokens.peek().filter(|token| token.is_name(self.alphabet.kind()))?;
        self.alphabet.names().get_index_of(&unquoted(self.tokens.text()))
    }
}

/// Operators bind as in Spot.
impl Grammar for Reader<'_> {
    type Value = Label;
    type Operator = Token;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<Label, Token>, ReadError> {
        self.budget.spend(64)?;
        let operand = match (self.tokens.peek(), self.name()) {
            (Some(Token::Not), _) => Operand::Prefix(Token::Not, 5),
            (Some(Token::Open), _) => Operand::Open(Token::Open),
            (Some(Token::Constant(true)), _) => Operand::Value(Label::TRUE),
            (Some(Token::Constant(false)), _) => Operand::Value(Label::FALSE),
            (_, Some(MAX_PROPOSITIONS..)) => {
                return Err(self
                    .tokens
                    .error(format!("more than {MAX_PROPOSITIONS} propositions")));
            }
            (_, Some(name)) => Operand::Value(self.labels.literal(Proposition::at(name), true)?),
            _ => return Err(self.tokens.unexpected("a proposition, `1`, `!` or `(`")),
        };
        self.tokens.advance();
        Ok(operand)
    }

    fn infix(&mut self) -> Option<(Token, u8, Associativity)> {
        let token = self.tokens.peek()?;
        let (precedence, associativity) = match token {
            Token::Implies | Token::Equivalent => (1, Associativity::Right),
            Token::Xor => (2, Associativity::Left),
            Token::Or => (3, Associativity::Left),
            Token::And => (4, Associativity::Left),
            _ => return None,
        };
        self.tokens.advance();
        Some((token, precedence, associativity))
    }

    fn close(&mut self, _: Token, inner: Label) -> Result<Operand<Label, Token>, ReadError> {
        self.tokens.expect(Token::Close, "`)` or an operator").map(|_| Operand::Value(inner))
    }

    fn apply(
        &mut self,
        operator: Token,
        left: Option<Label>,
        right: Label,
    ) -> Result<Label, ReadError> {
        let labels = &mut self.labels;
        let Some(left) = left else { return Ok(labels.not(right)?) };
        let differing = match operator {
            Token::And => return Ok(labels.and(left, right)?),
            Token::Or => return Ok(labels.or(left, right)?),
            Token::Implies => labels.minus(left, right)?,
            _ => {
                let (either, both) = (labels.or(left, right)?, labels.and(left, right)?);
                labels.minus(either, both)?
            }
        };
        Ok(if operator == Token::Xor { differing } else { labels.not(differing)? })
    }
}
