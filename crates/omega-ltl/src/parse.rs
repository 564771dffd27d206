//! Reads formulas in the syntax of Spot.

use std::ops::Range;
use std::str::FromStr;

use logos::Logos;
use omega_automaton::label::{MAX_PROPOSITIONS, Proposition};
use omega_core::hash::IndexSet;
use omega_core::syntax::{
    Associativity, Grammar, Operand, Parser, Tokens, lines, offset, unquoted,
};
use omega_core::{Budget, Id, ReadError, Source};

use crate::{Binary, Formula, Node, NodeId, Unary};

/// The greatest bound in `X[n]`, `F[n:m]` and `G[n:m]`, each step of which becomes an operator.
pub const MAX_BOUND: usize = 10_000;

/// The greatest sum of the bounds in one formula, since each step becomes an operator.
const MAX_STEPS: usize = 100 * MAX_BOUND;

/// How deeply temporal operators may nest, with the bounds written out. Translation keeps the
/// square of this in bits.
const MAX_NESTING: u32 = 100_000;

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("a name with this character needs double quotes on both sides")]
struct Stray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+", skip r"/\*([^*]|\*+[^*/])*\*+/", error = Stray)]
enum Token {
    /// With no combining bar, which Spot reads as a negation.
    #[regex(
        r"([\w.&&[^FGXUWMRV0-9Ⓧ\u{304}\u{305}]]|[FGX][0-9])[\w.&&[^\u{304}\u{305}]]*",
        priority = 1
    )]
    Name,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Quoted,
    #[regex(r"1|(?i:true)", |_| true, priority = 20)]
    #[regex(r"0|(?i:false)", |_| false, priority = 20)]
    Constant(bool),
    /// `=0` or `=1`, after a name.
    #[regex(r"=\s*0", |_| false)]
    #[regex(r"=\s*1", |_| true)]
    Value(bool),
    #[regex("[!~¬]", |_| Unary::Not)]
    #[regex(r"X|X\[!\]|\(\)|[○◯Ⓧ]", |_| Unary::Next, priority = 20)]
    #[regex("F|<>|[◇⋄♢]", |_| Unary::Finally, priority = 20)]
    #[regex(r"G|\[\]|[□⬜◻]", |_| Unary::Globally, priority = 20)]
    Prefix(Unary),
    #[regex(r"[XFG]\[[0-9][0-9\s:,.$!]*\]")]
    Bounded,
    #[regex(r"&&?|/\\|\*|[∧∩]", |_| Binary::And)]
    #[regex(r"\|\|?|\\/|\+|[∨∪]", |_| Binary::Or)]
    #[regex(r"xor|\^|⊕", |_| Binary::Xor, priority = 20)]
    #[regex("--?>|=>|[→⟶⇒⟹]", |_| Binary::Implies)]
    #[regex("<--?>|<=>|[↔⇔]", |_| Binary::Equivalent)]
    Infix(Binary),
    /// An operator after an operand, and elsewhere the first letter of a name.
    #[token("U", |_| Binary::Until)]
    #[token("W", |_| Binary::WeakUntil)]
    #[regex("[RV]", |_| Binary::Release)]
    #[token("M", |_| Binary::StrongRelease)]
    Capital(Binary),
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    Brace,
}

/// How tightly prefix operators bind: above all others.
pub(crate) const PREFIX: u8 = 6;

impl Binary {
    pub(crate) fn precedence(self) -> (u8, Associativity) {
        match self {
            Self::Implies | Self::Equivalent => (1, Associativity::Right),
            Self::Or => (2, Associativity::Left),
            Self::Xor => (3, Associativity::Left),
            Self::And => (4, Associativity::Left),
            Self::Until | Self::WeakUntil | Self::Release | Self::StrongRelease => {
                (5, Associativity::Right)
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Unary(Unary),
    /// From this many steps on, and for this many further ones unless for ever.
    Bounded(Unary, usize, Option<usize>),
    Binary(Binary),
    Bracket,
}

struct Reader<'s> {
    tokens: Tokens<'s, Token>,
    nodes: Vec<Node>,
    /// For each node, how deeply its temporal operators nest.
    depths: Vec<u32>,
    /// Where the first token lies.
    start: Range<usize>,
    propositions: IndexSet<String>,
    /// The sum of the bounds so far.
    steps: usize,
    budget: &'s Budget,
}

fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

impl Reader<'_> {
    fn push(&mut self, node: Node) -> Result<NodeId, ReadError> {
        self.budget.spend(16)?;
        let is_temporal = matches!(
            node,
            Node::Unary(Unary::Next | Unary::Finally | Unary::Globally, _)
                | Node::Binary(
                    Binary::Until | Binary::WeakUntil | Binary::Release | Binary::StrongRelease,
                    ..
                )
        );
        let below = node.operands().map(|operand| self.depths[operand.index()]).max();
        if *self.depths.push_mut(below.unwrap_or(0) + u32::from(is_temporal)) > MAX_NESTING {
            let cause =
                format!("in this formula, temporal operators nest more than {MAX_NESTING} deep");
            return Err(self.tokens.source().error(self.start.clone(), cause));
        }
        self.nodes.push(node);
        Ok(NodeId::new(self.nodes.len() - 1)?)
    }

    /// Reads a name that ends `extra` bytes after the current token.
    fn proposition(&mut self, name: String, extra: usize) -> Result<NodeId, ReadError> {
        let position = self.propositions.insert_full(name).0;
        if position >= MAX_PROPOSITIONS {
            return Err(self.tokens.error(format!("more than {MAX_PROPOSITIONS} propositions")));
        }
        self.tokens.skip(extra);
        let node = self.push(Node::Proposition(Proposition::at(position)))?;
        if !self.tokens.eat(Token::Value(true)) && self.tokens.eat(Token::Value(false)) {
            return self.push(Node::Unary(Unary::Not, node));
        }
        Ok(node)
    }

    /// The fields of an [`Operator::Bounded`].
    fn bounded(&self) -> Result<(Unary, usize, Option<usize>), ReadError> {
        let text = self.tokens.text();
        let range = text[2..text.len() - 1].trim_end().trim_end_matches('!');
        let bound = |text: &str| {
            let bound = text.trim().parse().ok().filter(|&bound| bound <= MAX_BOUND);
            bound.ok_or_else(|| self.tokens.error(format!("a bound is a number up to {MAX_BOUND}")))
        };
        let operator = if text.starts_with('F') { Unary::Finally } else { Unary::Globally };
        match (text.starts_with('X'), range.split_once("..").or(range.split_once([':', ',']))) {
            (true, None) => Ok((Unary::Next, bound(range)?, Some(0))),
            (false, Some((first, last))) if matches!(last.trim(), "" | "$") => {
                Ok((operator, bound(first)?, None))
            }
            (false, Some((first, last))) if bound(first)? <= bound(last)? => {
                Ok((operator, bound(first)?, Some(bound(last)? - bound(first)?)))
            }
            _ => {
                Err(self.tokens.error("expected `X[n]`, or `F[n:m]` or `G[n:m]` with n at most m"))
            }
        }
    }

    /// The error for what stands in place of `expected`, with advice for the usual mistakes.
    fn unexpected(&self, expected: &str) -> ReadError {
        const NO_PAST: &str = "past operators are not supported";
        let (tokens, before) =
            (&self.tokens, &self.tokens.source().text()[..self.tokens.span().start]);
        let last_word = before.trim_end().rsplit(|c| !continues_name(c)).next().unwrap_or_default();
        let is_past = |word| ["Y", "Z", "O", "H", "S", "T"].contains(&word);
        match tokens.peek() {
            Some(Token::Brace) => tokens.error("the regular expressions of PSL are not supported"),
            Some(_) if is_past(tokens.text()) => tokens.error(NO_PAST),
            Some(_) if is_past(last_word) => {
                let start = offset(last_word, before);
                tokens.source().error(start..start + 1, NO_PAST)
            }
            _ if !last_word.is_empty() && last_word.chars().all(|c| "FGX".contains(c)) => tokens
                .unexpected(&format!(
                    "{expected} (a name that starts with F, G or X needs double quotes)"
                )),
            _ => tokens.unexpected(expected),
        }
    }
}

impl Grammar for Reader<'_> {
    type Value = NodeId;
    type Operator = Operator;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<NodeId, Operator>, ReadError> {
        let (text, rest) = (self.tokens.text(), self.tokens.rest());
        let operand = match self.tokens.peek() {
            Some(Token::Name) => return self.proposition(text.to_owned(), 0).map(Operand::Value),
            Some(Token::Capital(_)) if rest.starts_with(continues_name) => {
                let more = rest.split(|c| !continues_name(c)).next().unwrap_or_default();
                return self.proposition([text, more].concat(), more.len()).map(Operand::Value);
            }
            Some(Token::Quoted) => return self.proposition(unquoted(text), 0).map(Operand::Value),
            Some(Token::Constant(value)) => Operand::Value(self.push(Node::Constant(value))?),
            Some(Token::Prefix(operator)) => Operand::Prefix(Operator::Unary(operator), PREFIX),
            Some(Token::Bounded) => {
                let (operator, first, further) = self.bounded()?;
                self.steps += first + further.unwrap_or(0);
                if self.steps > MAX_STEPS {
                    return Err(self
                        .tokens
                        .error(format!("the bounds add up to over {MAX_STEPS}")));
                }
                Operand::Prefix(Operator::Bounded(operator, first, further), PREFIX)
            }
            Some(Token::Open) => Operand::Open(Operator::Bracket),
            _ => return Err(self.unexpected("a formula")),
        };
        self.tokens.advance();
        Ok(operand)
    }

    fn infix(&mut self) -> Option<(Operator, u8, Associativity)> {
        let (Token::Infix(operator) | Token::Capital(operator)) = self.tokens.peek()? else {
            return None;
        };
        self.tokens.advance();
        let (precedence, associativity) = operator.precedence();
        Some((Operator::Binary(operator), precedence, associativity))
    }

    fn close(
        &mut self,
        _: Operator,
        inner: NodeId,
    ) -> Result<Operand<NodeId, Operator>, ReadError> {
        if !self.tokens.eat(Token::Close) {
            return Err(self.unexpected("an operator or `)`"));
        }
        Ok(Operand::Value(inner))
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: Option<NodeId>,
        right: NodeId,
    ) -> Result<NodeId, ReadError> {
        match (operator, left) {
            (Operator::Unary(operator), _) => self.push(Node::Unary(operator, right)),
            (Operator::Binary(operator), Some(left)) => {
                self.push(Node::Binary(operator, left, right))
            }
            (Operator::Bounded(operator, first, further), _) => {
                let join = if operator == Unary::Finally { Binary::Or } else { Binary::And };
                let mut window = if further.is_some() {
                    right
                } else {
                    self.push(Node::Unary(operator, right))?
                };
                for _ in 0..further.unwrap_or(0) {
                    let later = self.push(Node::Unary(Unary::Next, window))?;
                    window = self.push(Node::Binary(join, right, later))?;
                }
                (0..first).try_fold(window, |window, _| self.push(Node::Unary(Unary::Next, window)))
            }
            _ => unreachable!("an infix operator has a left operand, and a bracket is closed"),
        }
    }
}

impl Formula {
    /// Reads the one formula that `source` holds.
    ///
    /// As in Spot, `F`, `G` and `X` are operators at the start of a word too, so `Full` is `F ull`.
    /// Any name can be written in double quotes.
    pub fn parse(source: &Source, budget: &Budget) -> Result<Self, ReadError> {
        let (tokens, (nodes, depths, propositions)) = (Tokens::new(source), Default::default());
        let mut reader =
            Reader { start: tokens.span(), tokens, nodes, depths, propositions, steps: 0, budget };
        let root = Parser::default().parse(&mut reader)?;
        if !reader.tokens.at_end() {
            return Err(reader.unexpected("an operator"));
        }
        Ok(Self::rooted(&reader.nodes, root, reader.propositions))
    }
}

impl FromStr for Formula {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Self::parse(&Source::new("<formula>", text), &Budget::unlimited())
    }
}

/// The formula on each line of `source`, with its text. Blank lines are skipped, and those that start with `#`.
pub fn read_lines<'a>(
    source: &'a Source<'a>,
    budget: &'a Budget,
) -> impl Iterator<Item = Result<(&'a str, Formula), ReadError>> {
    lines(source.text()).filter_map(move |line| {
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let start = offset(line, source.text());
        let relocate = |error| match error {
            ReadError::Input(fault) => {
                source.error(start + fault.span.start..start + fault.span.end, fault.cause)
            }
            stop => stop,
        };
        let read = || Formula::parse(&Source::new("", line), budget).map_err(relocate);
        (!line.is_empty() && !line.starts_with('#')).then(|| Ok((line, read()?)))
    })
}
