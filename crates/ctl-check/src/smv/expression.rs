//! Parses expressions and temporal formulas.

use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens};
use omega_core::{Id, ReadError};

use super::syntax::{Expr, ExprId, Located, Program};
use super::token::Token;
use super::{MAX_BOUND, MAX_DEPTH, MAX_WIDTH};
use crate::Kind;

/// The words that begin a section, and so end an expression.
pub(super) const SECTIONS: [&str; 25] = [
    "MODULE",
    "VAR",
    "IVAR",
    "FROZENVAR",
    "DEFINE",
    "ASSIGN",
    "INIT",
    "INVAR",
    "TRANS",
    "FAIRNESS",
    "JUSTICE",
    "COMPASSION",
    "CONSTANTS",
    "ISA",
    "SPEC",
    "CTLSPEC",
    "INVARSPEC",
    "LTLSPEC",
    "COMPUTE",
    "PSLSPEC",
    "MDEFINE",
    "PRED",
    "PREDICATES",
    "MIRROR",
    "FUN",
];

const ELSE: u8 = 3;
const TEMPORAL: u8 = 8;
const PREFIX: u8 = 17;

pub(super) struct Reader<'p, 's> {
    pub tokens: Tokens<'s, Token>,
    pub program: &'p mut Program<'s>,
    /// Which temporal operators are keywords here.
    pub logic: Kind,
    /// Where the last token ended.
    pub end: usize,
    /// An infix operator that reads its right side in a way of its own.
    special: Option<&'s str>,
}

/// An operator or an open bracket: its text, where it starts, and the operands so far.
pub(super) struct Operator<'s> {
    text: &'s str,
    start: usize,
    operands: Vec<ExprId>,
    bounds: Option<(usize, usize)>,
}

type Step<'s> = Result<Operand<ExprId, Operator<'s>>, ReadError>;

impl<'p, 's> Reader<'p, 's> {
    pub fn new(tokens: Tokens<'s, Token>, program: &'p mut Program<'s>) -> Self {
        Self { tokens, program, logic: Kind::Invariant, end: 0, special: None }
    }

    pub fn expression(&mut self) -> Result<ExprId, ReadError> {
        Parser::default().parse(self)
    }

    /// The text of the current token, if it is one.
    pub fn peek(&self) -> &'s str {
        self.tokens.peek().map_or("", |_| self.tokens.text())
    }

    pub fn take(&mut self) -> &'s str {
        let text = self.peek();
        self.end = self.tokens.span().end;
        self.tokens.advance();
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && !self.take().is_empty()
    }

    pub fn expect(&mut self, text: &str) -> Result<(), ReadError> {
        if self.eat(text) { Ok(()) } else { Err(self.tokens.unexpected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, expected: &str) -> Result<&'s str, ReadError> {
        let is_name = self.tokens.peek() == Some(Token::Name) && !SECTIONS.contains(&self.peek());
        if is_name { Ok(self.take()) } else { Err(self.tokens.unexpected(expected)) }
    }

    /// Adds an expression that spans from `start` to the last token.
    pub fn push(&mut self, expr: Expr<'s>, start: usize) -> Result<ExprId, ReadError> {
        let temporal = |id: ExprId| self.program.exprs[id.index()].is_temporal;
        let is_temporal = match expr {
            Expr::Temporal { .. } => true,
            Expr::Not(a) => temporal(a),
            Expr::Binary(_, a, b) => temporal(a) || temporal(b),
            _ => false,
        };
        let depth =
            expr.operands().map(|id| self.program.exprs[id.index()].depth + 1).max().unwrap_or(0);
        self.program.exprs.push(Located {
            depth,
            expr,
            source: self.tokens.source(),
            span: start..self.end,
            is_temporal,
        });
        let id = ExprId::new(self.program.exprs.len() - 1)?;
        if depth as usize > MAX_DEPTH { Err(self.program.too_deep(id)) } else { Ok(id) }
    }

    fn number(&mut self) -> Result<i128, ReadError> {
        if self.tokens.peek() != Some(Token::Number) {
            return Err(self.tokens.unexpected("a number"));
        }
        let number = self
            .peek()
            .parse::<u64>()
            .map_err(|_| self.tokens.error("this number needs more than 64 bits"))?;
        self.take();
        Ok(number.into())
    }

    /// The bounds of a temporal operator, as in `2..5`.
    fn bounds(&mut self, separator: &str) -> Result<(usize, usize), ReadError> {
        let (start, low) = (self.tokens.span().start, self.number()?);
        self.expect(separator)?;
        let high = self.number()?;
        if low > high || high > MAX_BOUND as i128 {
            let cause = format!("the bounds must ascend, and be at most {MAX_BOUND}");
            return Err(self.tokens.source().error(start..self.end, cause));
        }
        Ok((low as usize, high as usize))
    }

    fn word(&mut self) -> Result<Expr<'s>, ReadError> {
        let (head, digits) = self.peek()[1..].split_once('_').unwrap_or_default();
        let (signed, head, digits) =
            (head.starts_with('s'), head.trim_start_matches(['s', 'u']), digits.replace('_', ""));
        let radix: u32 = match &head[..1] {
            "b" | "B" => 2,
            "o" | "O" => 8,
            "d" | "D" => 10,
            _ => 16,
        };
        let width = match &head[1..] {
            "" if radix == 10 => {
                return Err(self.tokens.error("a decimal word needs its width, as in `0ud8_5`"));
            }
            "" => Some(digits.len() * radix.ilog2() as usize),
            width => width.parse().ok(),
        };
        let Some(width @ 1..=MAX_WIDTH) = width else {
            return Err(self.tokens.error(format!("a word has from 1 to {MAX_WIDTH} bits")));
        };
        let most =
            if signed && radix == 10 { 1 << (width - 1) } else { u128::MAX >> (128 - width) };
        let bits = u128::from_str_radix(&digits, radix).ok().filter(|&bits| bits <= most);
        let bits = bits.ok_or_else(|| {
            self.tokens.error(format!("these digits are no number of {width} bits in base {radix}"))
        })?;
        self.take();
        Ok(Expr::Word { signed, width, bits })
    }

    /// Whether the current token can only begin an operand, and never follow one.
    fn begins_operand(&self) -> bool {
        let text = self.peek();
        let follows = ["xor", "xnor", "in", "union", "mod", "U", "BU", "IN", "esac"];
        text.starts_with(|c: char| c.is_alphabetic() || c == '(' || text == "!")
            && !follows.contains(&text)
            && !SECTIONS.contains(&text)
    }

    /// What begins with the name that `operator` holds.
    fn named(&mut self, mut operator: Operator<'s>) -> Step<'s> {
        let is_ctl = matches!(self.logic, Kind::Ctl | Kind::Compute);
        let expr = match operator.text {
            "TRUE" | "FALSE" => Expr::Boolean(operator.text == "TRUE"),
            "case" => return Ok(Operand::Open(operator)),
            "E" | "A" if is_ctl && self.eat("[") => return Ok(Operand::Open(operator)),
            "MIN" | "MAX" if self.logic == Kind::Compute && self.eat("[") => {
                return Ok(Operand::Open(operator));
            }
            "EX" | "AX" | "EF" | "AF" | "EG" | "AG" | "EBF" | "ABF" | "EBG" | "ABG" => {
                if !is_ctl {
                    let cause =
                        format!("`{}` is an operator of CTL, and belongs in a SPEC", operator.text);
                    return Err(self.tokens.source().error(operator.start..self.end, cause));
                }
                operator.bounds =
                    (operator.text.len() == 3).then(|| self.bounds("..")).transpose()?;
                return Ok(Operand::Prefix(operator, TEMPORAL));
            }
            "X" | "F" | "G" | "Y" | "Z" | "H" | "O" if self.logic == Kind::Ltl => {
                if "FGHO".contains(operator.text) && self.eat("[") {
                    operator.bounds = Some(self.bounds(",")?);
                    self.expect("]")?;
                }
                return Ok(Operand::Prefix(operator, TEMPORAL));
            }
            "X" | "F" | "G" if is_ctl && self.begins_operand() => {
                let cause = format!(
                    "`{0}` is an operator of LTL; write `A{0}` or `E{0}`, or an LTLSPEC",
                    operator.text
                );
                return Err(self.tokens.source().error(operator.start..self.end, cause));
            }
            _ if self.eat("(") => return Ok(Operand::Open(operator)),
            name => Expr::Name(name),
        };
        self.push(expr, operator.start).map(Operand::Value)
    }
}

impl<'s> Grammar for Reader<'_, 's> {
    type Value = ExprId;
    type Operator = Operator<'s>;
    type Error = ReadError;

    fn operand(&mut self) -> Step<'s> {
        let start = self.tokens.span().start;
        let operator = |text| Operator { text, start, operands: Vec::new(), bounds: None };
        let expr = match (self.special.take(), self.tokens.peek()) {
            (Some("."), _) => Expr::Name(self.name("a name")?),
            (Some("["), _) => return Ok(Operand::Open(operator("[]"))),
            (Some(_), _) => return Ok(Operand::Open(operator("?"))),
            (_, Some(Token::Number)) => Expr::Integer(self.number()?),
            (_, Some(Token::Word)) => self.word()?,
            _ if matches!(self.peek(), "!" | "-" | "+") => {
                return Ok(Operand::Prefix(operator(self.take()), PREFIX));
            }
            _ if matches!(self.peek(), "(" | "{" | "[") => {
                return Ok(Operand::Open(operator(self.take())));
            }
            _ if self.peek() == "esac" => return Err(self.tokens.unexpected("an expression")),
            _ => {
                let name = self.name("an expression")?;
                return self.named(operator(name));
            }
        };
        self.push(expr, start).map(Operand::Value)
    }

    fn infix(&mut self) -> Option<(Operator<'s>, u8, Associativity)> {
        let precedence = match self.peek() {
            "->" => 1,
            "<->" => 2,
            "?" => 4,
            "|" | "xor" | "xnor" => 5,
            "&" => 6,
            "U" | "V" | "S" | "T" if self.logic == Kind::Ltl => 7,
            "=" | "!=" | "<" | ">" | "<=" | ">=" => 9,
            "in" => 10,
            "union" => 11,
            ".." => 12,
            "<<" | ">>" => 13,
            "+" | "-" => 14,
            "*" | "/" | "mod" => 15,
            "::" => 16,
            "." | "[" => 18,
            _ => return None,
        };
        let text = self.take();
        self.special = matches!(text, "." | "[" | "?").then_some(text);
        let side =
            if matches!(text, "->" | "?") { Associativity::Right } else { Associativity::Left };
        Some((Operator { text, start: 0, operands: Vec::new(), bounds: None }, precedence, side))
    }

    fn close(&mut self, mut bracket: Operator<'s>, inner: ExprId) -> Step<'s> {
        bracket.operands.push(inner);
        let (text, count) = (bracket.text, bracket.operands.len());
        let goes_on = match text {
            "(" => {
                self.expect(")")?;
                self.program.exprs[inner.index()].span = bracket.start..self.end;
                return Ok(Operand::Value(inner));
            }
            "?" => return self.expect(":").map(|()| Operand::Prefix(bracket, ELSE)),
            "case" if count % 2 == 1 => self.expect(":").map(|()| true)?,
            "case" => self.expect(";").map(|()| !self.eat("esac"))?,
            "E" | "A" if count == 1 && self.eat("BU") => {
                bracket.bounds = Some(self.bounds("..")?);
                true
            }
            "E" | "A" => self.expect(if count == 1 { "U" } else { "]" }).map(|()| count == 1)?,
            "[]" if count == 1 && self.eat(":") => true,
            _ if text != "[]" && self.eat(",") => true,
            "{" => self.expect("}").map(|()| false)?,
            "[" | "[]" | "MIN" | "MAX" => self.expect("]").map(|()| false)?,
            _ => self.expect(")").map(|()| false)?,
        };
        if goes_on {
            return Ok(Operand::Open(bracket));
        }
        let Operator { start, operands, bounds, .. } = bracket;
        let expr = match text {
            "case" => Expr::Case(operands),
            "{" => Expr::Set(operands),
            "[" | "[]" => Expr::Array(operands),
            "E" | "A" => {
                let operator = if text == "E" { "EU" } else { "AU" };
                Expr::Temporal { operator, bounds, left: Some(operands[0]), right: inner }
            }
            _ => Expr::Call(text, operands),
        };
        self.push(expr, start).map(Operand::Value)
    }

    fn apply(
        &mut self,
        operator: Operator<'s>,
        left: Option<ExprId>,
        right: ExprId,
    ) -> Result<ExprId, ReadError> {
        let Operator { text, start, operands, bounds } = operator;
        let span = |id: ExprId| self.program.exprs[id.index()].span.clone();
        let span = left.map_or(start, |left| span(left).start)..span(right).end;
        let expr = match (text, left, &self.program[right]) {
            ("!", ..) => Expr::Not(right),
            ("+", None, _) => return Ok(right),
            ("-", None, _) => Expr::Negative(right),
            ("?", None, _) => Expr::Array(vec![operands[0], right]),
            ("?", Some(condition), Expr::Array(values)) => {
                let (then, otherwise) = (values[0], values[1]);
                Expr::Case(vec![
                    condition,
                    then,
                    self.push(Expr::Boolean(true), span.start)?,
                    otherwise,
                ])
            }
            (".", Some(left), Expr::Name(name)) => Expr::Member(left, name),
            ("[", Some(left), Expr::Array(indices)) => match indices[..] {
                [high, low] => Expr::Bits(left, high, low),
                _ => Expr::Index(left, indices[0]),
            },
            ("U" | "V" | "S" | "T", ..) | (_, None, _) => {
                Expr::Temporal { operator: text, bounds, left, right }
            }
            (_, Some(left), _) => Expr::Binary(text, left, right),
        };
        let id = self.push(expr, span.start)?;
        self.program.exprs[id.index()].span = span;
        Ok(id)
    }
}
