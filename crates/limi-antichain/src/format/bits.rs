//! Bit-vector labels: Boolean formulas, and the classes of vectors that become the symbols.
//!
//! The formulas of all files are split together, since a class means nothing to another alphabet.

use std::ops::Range;

use logos::{Lexer, Logos};
use omega_core::label::{ClassId, Classes, Label, Labels, MAX_PROPOSITIONS, Proposition};
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, excerpt};
use omega_core::{Budget, Id, Names, ReadError, Source, Stop, SymbolId, define_id};

define_id!(pub(super) FormulaId, "formulas");

/// The distinct texts of formulas, each with its meaning.
#[derive(Clone, Debug, Default)]
pub(super) struct Formulas {
    texts: Names<FormulaId>,
    meanings: Vec<Label>,
    variables: Names<Proposition>,
    /// The label of each variable and of its negation.
    literals: Vec<[Label; 2]>,
    labels: Labels,
}

#[derive(Clone, Debug)]
pub(super) struct BitVectors {
    formulas: Formulas,
    classes: Classes,
    /// The variables of the files, with `a2` before `a10`.
    order: Vec<Proposition>,
}

impl Formulas {
    /// Reads the formula in the bytes `span`, unless the same text was read before.
    pub fn read(
        &mut self,
        source: &Source<'_>,
        span: Range<usize>,
        budget: &Budget,
    ) -> Result<FormulaId, ReadError> {
        budget.spend(span.len() / 8)?;
        let id = self.texts.intern(&source.text()[span.clone()])?;
        if id.index() == self.meanings.len() {
            let meaning = self.parse(source, span, budget)?;
            self.meanings.push(meaning);
        }
        Ok(id)
    }

    fn parse(
        &mut self,
        source: &Source<'_>,
        span: Range<usize>,
        budget: &Budget,
    ) -> Result<Label, ReadError> {
        let mut lexer = Token::lexer(&source.text()[..span.end]);
        lexer.bump(span.start);
        let mut formula = Formula { current: lexer.next(), lexer, source, store: self, budget };
        let label = Parser::default().parse(&mut formula)?;
        if formula.current.is_some() {
            return Err(formula.unexpected("`&`, `|` or the end of the formula"));
        }
        Ok(label)
    }

    pub fn into_classes(mut self, budget: &Budget) -> Result<BitVectors, Stop> {
        budget.enter("splitting bit vectors into classes");
        // The vectors that no formula has are a class too, which universality must see.
        let list = [&self.meanings[..], &[Label::TRUE]].concat();
        let classes = Classes::new(&list, &mut self.labels, budget)?;
        let mut order: Vec<_> = Proposition::range(self.variables.len()).collect();
        order.sort_by_key(|&variable| {
            (self.variables.name(variable).len(), self.variables.name(variable))
        });
        Ok(BitVectors { formulas: self, classes, order })
    }
}

impl BitVectors {
    pub fn class_count(&self) -> usize {
        self.classes.count()
    }

    /// The classes within a formula, in ascending order.
    pub fn classes_of(&self, formula: FormulaId) -> impl ExactSizeIterator<Item = SymbolId> {
        self.classes.of_label(formula.index()).iter().map(|class| SymbolId::from_raw(class.raw()))
    }

    /// The formula on one line.
    pub fn text(&self, formula: FormulaId) -> String {
        let words = self.formulas.texts.name(formula).split_whitespace();
        words
            .map(|word| word.trim_end_matches('\\'))
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The least vector of a class, as a formula that gives every variable.
    pub fn name(&self, class: SymbolId) -> String {
        let letters = self.classes.letters(ClassId::from_raw(class.raw()));
        let holding = self.formulas.labels.least_letter(letters).unwrap_or_default();
        let literal = |variable: &Proposition| {
            let sign = if holding.binary_search(variable).is_ok() { "" } else { "!" };
            format!("{sign}{}", self.formulas.variables.name(*variable))
        };
        let literals: Vec<_> = self.order.iter().map(literal).collect();
        if literals.is_empty() { r"\true".to_owned() } else { literals.join(" & ") }
    }

    /// The class that holds all vectors of the formula `source`.
    pub fn class_of(
        &mut self,
        source: &Source<'_>,
        budget: &Budget,
    ) -> Result<SymbolId, ReadError> {
        let all = 0..source.text().len();
        let label = self.formulas.parse(source, all.clone(), budget)?;
        if label == Label::FALSE {
            return Err(source.error(all, "no vector satisfies this formula"));
        }
        budget.spend(4 * self.class_count())?;
        for class in ClassId::range(self.class_count()) {
            if self.formulas.labels.implies(label, self.classes.letters(class))? {
                return Ok(SymbolId::from_raw(class.raw()));
            }
        }
        Err(source.error(
            all,
            "the automaton tells the vectors of this formula apart; give more variables",
        ))
    }
}

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"\s+", skip r"\\[ \t]*[\r\n]")]
enum Token {
    #[regex(r"\\?true", |_| true)]
    #[regex(r"\\?false", |_| false)]
    Constant(bool),
    #[regex(r"[a-zA-Z_[^\x00-\x7f\s]][a-zA-Z0-9_.\[\][^\x00-\x7f\s]]*")]
    Variable,
    #[token("!")]
    Not,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
}

/// A formula that is being read.
struct Formula<'s, 'f> {
    lexer: Lexer<'s, Token>,
    current: Option<Result<Token, ()>>,
    source: &'s Source<'s>,
    store: &'f mut Formulas,
    budget: &'f Budget,
}

impl Formula<'_, '_> {
    #[inline]
    fn eat(&mut self, token: Token) -> bool {
        let found = self.current == Some(Ok(token));
        if found {
            self.current = self.lexer.next();
        }
        found
    }

    fn literal(&mut self, value: bool) -> Result<Label, ReadError> {
        let Formulas { variables, literals, labels, .. } = self.store;
        let variable = variables.intern(self.lexer.slice())?;
        if variable.index() >= MAX_PROPOSITIONS {
            let cause = format!("more than {MAX_PROPOSITIONS} variables are not supported");
            return Err(self.source.error(self.lexer.span(), cause));
        }
        if variable.index() == literals.len() {
            literals.push([labels.literal(variable, false)?, labels.literal(variable, true)?]);
        }
        self.current = self.lexer.next();
        Ok(literals[variable.index()][usize::from(value)])
    }

    #[cold]
    fn unexpected(&self, expected: &str) -> ReadError {
        let cause = match self.current {
            Some(_) => format!("expected {expected}, found `{}`", excerpt(self.lexer.slice())),
            None => format!("expected {expected}, but the formula ends"),
        };
        self.source.error(self.lexer.span(), cause)
    }
}

impl Grammar for Formula<'_, '_> {
    type Value = Label;
    type Operator = Token;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<Label, Token>, ReadError> {
        let is_negated = self.eat(Token::Not);
        let current = self.current;
        Ok(match current {
            Some(Ok(Token::Variable)) => Operand::Value(self.literal(!is_negated)?),
            _ if is_negated => Operand::Prefix(Token::Not, 3),
            _ if self.eat(Token::Open) => Operand::Open(Token::Open),
            _ if self.eat(Token::Constant(true)) => Operand::Value(Label::TRUE),
            _ if self.eat(Token::Constant(false)) => Operand::Value(Label::FALSE),
            _ => return Err(self.unexpected(r"a variable, `\true`, `!` or `(`")),
        })
    }

    fn infix(&mut self) -> Option<(Token, u8, Associativity)> {
        let (operator, precedence) =
            [(Token::And, 2), (Token::Or, 1)].into_iter().find(|&(op, _)| self.eat(op))?;
        Some((operator, precedence, Associativity::Left))
    }

    fn close(&mut self, _: Token, inner: Label) -> Result<Operand<Label, Token>, ReadError> {
        if self.eat(Token::Close) { Ok(Operand::Value(inner)) } else { Err(self.unexpected("`)`")) }
    }

    fn apply(
        &mut self,
        operator: Token,
        left: Option<Label>,
        right: Label,
    ) -> Result<Label, ReadError> {
        self.budget.spend(32)?;
        let labels = &mut self.store.labels;
        Ok(match left {
            None => labels.not(right)?,
            Some(left) if operator == Token::And => labels.and(left, right)?,
            Some(left) => labels.or(left, right)?,
        })
    }
}
