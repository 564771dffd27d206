//! Data expressions as code over machine words.
//!
//! Truth values, machine integers and equality need no table. All else is asked of a [`Host`]: the
//! engine, or a [`Frozen`] view of it that threads can share, and that gives up on what is new.

use omega_core::{Budget, Stop};

use super::narrowing::MAX_CASES;
use super::witnesses::{Candidates, TOO_MANY_VALUES};
use super::{Engine, numbers};
use crate::data::{Arguments, Op, Term, Terms, deeper};

/// Up to here, trying each value is quicker than solving for those that matter.
const FEW_CANDIDATES: u64 = 1 << 13;

/// What code cannot do by itself. `None` means that the run is over.
pub(crate) trait Host {
    fn terms(&self) -> &Terms;
    /// `key` is the symbol of `op`, then the arguments.
    fn look_up(&mut self, op: Op, key: &[Term]) -> Option<Term>;
    /// An operation on a stuck value.
    fn stuck(&mut self, op: Op, arguments: &[Term]) -> Option<Term>;
    fn spend(&mut self, work: usize) -> Option<()>;
    /// The term of an integer that is not small.
    fn large(&mut self, number: i64) -> Option<Term>;
    fn give_up(&mut self, stop: Stop) -> Option<Term>;

    #[inline]
    fn integer(&mut self, number: i64) -> Option<Term> {
        Term::small(number).or_else(|| self.large(number))
    }
}

impl Engine<'_> {
    fn noted<T>(&mut self, result: Result<T, Stop>) -> Option<T> {
        result.map_err(|stop| self.failure = Some(stop)).ok()
    }
}

impl Host for Engine<'_> {
    #[inline]
    fn terms(&self) -> &Terms {
        &self.data.terms
    }

    #[inline]
    fn look_up(&mut self, op: Op, key: &[Term]) -> Option<Term> {
        self.remembered(op, key).or_else(|| {
            let value = self.learn(op, key);
            self.noted(value)
        })
    }

    #[cold]
    fn stuck(&mut self, op: Op, arguments: &[Term]) -> Option<Term> {
        let value = self.apply(op, arguments);
        self.noted(value)
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Option<()> {
        self.noted(Engine::spend(self, work))
    }

    #[cold]
    fn large(&mut self, number: i64) -> Option<Term> {
        let term = self.data.terms.integer(number.into());
        self.noted(term)
    }

    #[cold]
    fn give_up(&mut self, stop: Stop) -> Option<Term> {
        self.noted(Err(stop))
    }
}

/// An engine that only remembers, with a thread's own budget.
pub(crate) struct Frozen<'a>(pub &'a Engine<'a>, pub Budget);

impl Host for Frozen<'_> {
    #[inline]
    fn terms(&self) -> &Terms {
        &self.0.data.terms
    }

    #[inline]
    fn look_up(&mut self, op: Op, key: &[Term]) -> Option<Term> {
        self.0.remembered(op, key)
    }

    fn stuck(&mut self, _: Op, _: &[Term]) -> Option<Term> {
        None
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Option<()> {
        self.1.spend(work).ok()
    }

    fn large(&mut self, _: i64) -> Option<Term> {
        None
    }

    fn give_up(&mut self, _: Stop) -> Option<Term> {
        None
    }
}

/// A variable's place in a frame.
pub(crate) type Slot = usize;

pub(crate) enum Code {
    Constant(Term),
    Load(Slot),
    /// Whether a slot holds an exact value, or (with `false`) does not.
    Is(Slot, Term, bool),
    Not(Box<Code>),
    Junction(Op, Box<[Code]>),
    If(Box<[Code; 3]>),
    /// These four hold the operation and its symbol.
    Arithmetic(Op, Term, Box<[Code]>),
    Compare(Op, Term, Box<[Code; 2]>),
    Binary(Op, Term, Box<[Code; 2]>),
    Apply(Op, Term, Box<[Code]>),
    /// An operation and its symbol, which takes this argument of a term with this head.
    Field(Box<(Op, Term, Op, usize, Code)>),
    Let(Box<[(Slot, Code)]>, Box<Code>),
    Quantifier(Box<Loop<Code>>),
    Deep(Deep<Code>),
}

/// A quantifier.
pub(crate) struct Loop<B> {
    pub op: Op,
    pub slot: Slot,
    pub(super) has_call: bool,
    /// Ways to get all values that can matter, the cheapest first.
    pub(super) candidates: Vec<Code>,
    pub body: B,
    /// Solves the whole quantifier as a term, for when infinitely many values can matter.
    pub symbolic: Code,
}

impl<B> Loop<B> {
    /// The values to try, unless they are too many.
    #[inline]
    pub fn values(&self, frame: &mut [Term], host: &mut impl Host) -> Option<Option<Candidates>> {
        let mut fewest: Option<(u64, Term)> = None;
        for code in &self.candidates {
            let all = code.value(frame, host)?;
            if all != Term::FALSE {
                let count = Candidates::new(all).count(host.terms());
                fewest = fewest.filter(|known| known.0 <= count).or(Some((count, all)));
                if count <= FEW_CANDIDATES {
                    break;
                }
            }
        }
        // Each instance takes memory, where a value only takes time.
        fewest = fewest.filter(|&(count, _)| !self.has_call || count <= MAX_CASES as u64);
        host.spend(fewest.map_or(0, |(count, _)| 4 * count.min(1 << 16) as usize))?;
        Some(fewest.map(|(_, all)| Candidates::new(all)))
    }
}

/// A point in deep code at which running or dropping it checks the stack.
pub(crate) struct Deep<T>(Option<Box<T>>);

impl<T> Deep<T> {
    pub(super) fn new(code: T) -> Self {
        Self(Some(Box::new(code)))
    }

    pub fn enter<R>(&self, run: impl FnOnce(&T) -> R) -> R {
        deeper(|| run(self.0.as_ref().expect("only dropping takes it")))
    }
}

impl<T> Drop for Deep<T> {
    fn drop(&mut self) {
        deeper(|| self.0 = None);
    }
}

/// An operand of arithmetic. A large intermediate result never becomes a term.
#[derive(Clone, Copy)]
enum Operand {
    Integer(i64),
    Other(Term),
}

impl Operand {
    #[inline]
    fn of(value: Term, host: &impl Host) -> Self {
        host.terms().as_integer(value).map_or(Self::Other(value), Self::Integer)
    }

    #[inline]
    fn term(self, host: &mut impl Host) -> Option<Term> {
        match self {
            Self::Integer(number) => host.integer(number),
            Self::Other(term) => Some(term),
        }
    }
}

impl Code {
    /// The value in `frame`. The commonest operands cost no call.
    #[inline(always)]
    pub fn value(&self, frame: &mut [Term], host: &mut impl Host) -> Option<Term> {
        match *self {
            Self::Constant(value) => Some(value),
            Self::Load(slot) => Some(frame[slot]),
            Self::Is(slot, value, is) if frame[slot].is_exact() => {
                Some(Term::truth((frame[slot] == value) == is))
            }
            _ => self.run(frame, host),
        }
    }

    #[inline(always)]
    fn operand(&self, frame: &mut [Term], host: &mut impl Host) -> Option<Operand> {
        match self {
            Self::Arithmetic(op, symbol, operands) => {
                Self::calculate(*op, *symbol, operands, frame, host)
            }
            _ => Some(Operand::of(self.value(frame, host)?, host)),
        }
    }

    fn calculate(
        op: Op,
        symbol: Term,
        operands: &[Code],
        frame: &mut [Term],
        host: &mut impl Host,
    ) -> Option<Operand> {
        let a = operands[0].operand(frame, host)?;
        let b = if let [_, second] = operands { second.operand(frame, host)? } else { a };
        if let (Operand::Integer(a), Operand::Integer(b)) = (a, b)
            && let Some(result) = numbers::machine(op, a, b)
        {
            return Some(Operand::Integer(result));
        }
        let key = [symbol, a.term(host)?, b.term(host)?];
        Some(Operand::of(host.look_up(op, &key[..=operands.len()])?, host))
    }

    fn run(&self, frame: &mut [Term], host: &mut impl Host) -> Option<Term> {
        match self {
            Self::Constant(_) | Self::Load(_) => self.value(frame, host),
            &Self::Is(slot, value, is) => {
                let equal = host.stuck(Op::Equal, &[frame[slot], value])?;
                if is { Some(equal) } else { host.stuck(Op::Not, &[equal]) }
            }
            Self::Not(operand) => {
                let value = operand.value(frame, host)?;
                value.as_truth().map(|t| Term::truth(!t)).or_else(|| host.stuck(Op::Not, &[value]))
            }
            Self::Junction(op, operands) => {
                let mut junction = Junction::new(*op);
                for operand in operands {
                    let value = operand.value(frame, host)?;
                    if junction.add(value, host)? {
                        break;
                    }
                }
                Some(junction.value)
            }
            Self::If(parts) => match parts[0].value(frame, host)? {
                Term::TRUE => parts[1].value(frame, host),
                Term::FALSE => parts[2].value(frame, host),
                test => {
                    let all = [test, parts[1].value(frame, host)?, parts[2].value(frame, host)?];
                    host.stuck(Op::If, &all)
                }
            },
            Self::Arithmetic(..) => self.operand(frame, host)?.term(host),
            Self::Compare(op, symbol, operands) => {
                let (a, b) = (operands[0].operand(frame, host)?, operands[1].operand(frame, host)?);
                if let (Operand::Integer(a), Operand::Integer(b)) = (a, b) {
                    let holds = if a == b { *op != Op::Less } else { a < b && *op != Op::Equal };
                    return Some(Term::truth(holds));
                }
                let (a, b) = (a.term(host)?, b.term(host)?);
                if *op == Op::Equal && a.is_exact() && b.is_exact() {
                    return Some(Term::truth(a == b));
                }
                host.look_up(*op, &[*symbol, a, b])
            }
            Self::Binary(op, symbol, operands) => {
                let (a, b) = (operands[0].value(frame, host)?, operands[1].value(frame, host)?);
                host.look_up(*op, &[*symbol, a, b])
            }
            Self::Apply(op, symbol, operands) => {
                let mut key = Arguments::new();
                key.push(*symbol);
                for operand in operands {
                    key.push(operand.value(frame, host)?);
                }
                host.look_up(*op, &key)
            }
            Self::Field(field) => {
                let (op, symbol, head, position, operand) = &**field;
                let (value, terms) = (operand.value(frame, host)?, host.terms());
                if terms.op(value) == *head {
                    return Some(terms.arguments(value)[*position]);
                }
                host.look_up(*op, &[*symbol, value])
            }
            Self::Let(bindings, body) => {
                for (slot, code) in bindings {
                    frame[*slot] = code.value(frame, host)?;
                }
                body.value(frame, host)
            }
            Self::Quantifier(each) => {
                let Some(mut values) = each.values(frame, host)? else {
                    return each.symbolic.value(frame, host);
                };
                let mut junction = Junction::new(each.op.junction());
                let is_cut = values.cut_if_endless(host.terms());
                while let Some(value) = values.next(host)? {
                    frame[each.slot] = value;
                    let value = each.body.value(frame, host)?;
                    if junction.add(value, host)? {
                        return Some(junction.value);
                    }
                }
                if is_cut { host.give_up(TOO_MANY_VALUES) } else { Some(junction.value) }
            }
            Self::Deep(deep) => deep.enter(|code| code.value(frame, host)),
        }
    }
}

/// A running `&&` or `||`. A stuck operand does no harm if a later one decides.
struct Junction {
    op: Op,
    neutral: Term,
    value: Term,
}

impl Junction {
    #[inline]
    fn new(op: Op) -> Self {
        let neutral = Term::truth(op == Op::And);
        Self { op, neutral, value: neutral }
    }

    /// Takes in an operand, and says whether it decides.
    #[inline]
    fn add(&mut self, operand: Term, host: &mut impl Host) -> Option<bool> {
        if operand == self.neutral {
            return Some(false);
        }
        let decides = operand.is_exact();
        self.value = if decides { operand } else { host.stuck(self.op, &[self.value, operand])? };
        Some(decides)
    }
}
