//! The trait through which every algorithm sees an automaton.

use std::fmt;

use omega_core::{Id, State, Stop, Symbol, define_id};

/// The most stacks that an automaton may have, and the most threads of a program.
pub const MAX_STACKS: usize = 1024;

define_id!(
    /// A stack. The library counts them from 0, and files and messages from 1.
    pub StackId, "stacks"
);
define_id!(
    /// A stack symbol's position in the automaton that issued it.
    pub StackSymbolId, "stack symbols"
);

/// What a symbol does to its stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// It pushes one stack symbol.
    Call,
    /// It pops one, or finds the stack empty and leaves it so.
    Return,
    /// It leaves the stack alone.
    Internal,
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Call, Self::Return, Self::Internal];

    /// The word for it in files and formulas.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Return => "return",
            Self::Internal => "internal",
        }
    }
}

/// The stack to which a symbol belongs, and what it does there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    /// The stack.
    pub stack: StackId,
    /// What the symbol does.
    pub kind: Kind,
}

impl Role {
    /// A symbol of this kind on the stack with this index, counted from 0.
    pub fn new(kind: Kind, stack: u32) -> Self {
        Self { stack: StackId::from_raw(stack), kind }
    }
}

impl fmt::Display for Role {
    /// As in a file: `call 1`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.keyword(), self.stack.index() + 1)
    }
}

/// A multi-stack visibly pushdown automaton, given by its successor functions.
///
/// All stacks are empty at first. A word is accepted if some run on it ends in an accepting state,
/// whatever the stacks hold. Equal arguments must give equal answers in the same order, and
/// automata that are combined or compared must agree on the [`role`](Self::role) of each symbol.
///
/// The successor functions append to `out`, so that one buffer serves a whole exploration. Each is
/// asked only about symbols of its kind, but not only about those that [`symbols`](Self::symbols) lists.
///
/// ```
/// use mvpa::{Bound, Budget, Kind, Mvpa, Role, empty};
///
/// /// Puts so many items on stack 0, and carries them to stack 1, one at a time.
/// struct Shuttle { items: u8 }
///
/// impl Mvpa for Shuttle {
///     type State = (u8, &'static str);
///     type Symbol = Role;
///     type StackSymbol = u8;
///     fn stacks(&self) -> usize { 2 }
///     fn role(&self, symbol: &Role) -> Role { *symbol }
///     fn initial_states(&self) -> impl Iterator<Item = Self::State> { [(0, "fill")].into_iter() }
///     fn is_accepting(&self, state: &Self::State) -> bool { state.1 == "done" }
///     fn symbols(&self, _: &Self::State, out: &mut Vec<Role>) {
///         out.extend([0, 1].into_iter().flat_map(|k| [Kind::Call, Kind::Return].map(|it| Role::new(it, k))));
///     }
///     fn internals(&self, _: &Self::State, _: &Role, _: &mut Vec<Self::State>) {}
///     fn calls(&self, &(n, phase): &Self::State, on: &Role, out: &mut Vec<(Self::State, u8)>) {
///         match (phase, *on == Role::new(Kind::Call, 0)) {
///             ("fill", true) if n < self.items => out.push(((n + 1, "fill"), n)),
///             ("carry", false) => out.push(((n, if n == 0 { "done" } else { "fetch" }), n)),
///             _ => {}
///         }
///     }
///     fn returns(&self, &(n, phase): &Self::State, on: &Role, top: Option<&u8>, out: &mut Vec<Self::State>) {
///         if *on == Role::new(Kind::Return, 0) && (phase == "fetch" || n == self.items) {
///             out.extend(top.map(|&item| (item, "carry")));
///         }
///     }
/// }
///
/// let budget = Budget::unlimited();
/// assert!(empty(Shuttle { items: 50 }, Bound::Rounds(49), &budget)?.holds());
/// assert_eq!(empty(Shuttle { items: 50 }, Bound::Rounds(50), &budget)?.word().unwrap().len(), 150);
/// # Ok::<(), mvpa::Stop>(())
/// ```
pub trait Mvpa {
    /// The states.
    type State: State;
    /// The letters.
    type Symbol: Symbol;
    /// What the stacks hold.
    type StackSymbol: State;

    /// The number of stacks, at most [`MAX_STACKS`].
    fn stacks(&self) -> usize;

    /// The stack and kind of `symbol`.
    fn role(&self, symbol: &Self::Symbol) -> Role;

    /// The states in which a run may start.
    fn initial_states(&self) -> impl Iterator<Item = Self::State>;

    /// Whether `state` is accepting.
    fn is_accepting(&self, state: &Self::State) -> bool;

    /// Each symbol on which `from` may have a successor, once. Further symbols do no harm.
    fn symbols(&self, from: &Self::State, out: &mut Vec<Self::Symbol>);

    /// The successors on an internal symbol.
    fn internals(&self, from: &Self::State, on: &Self::Symbol, out: &mut Vec<Self::State>);

    /// The successors on a call, each with what it pushes.
    fn calls(
        &self,
        from: &Self::State,
        on: &Self::Symbol,
        out: &mut Vec<(Self::State, Self::StackSymbol)>,
    );

    /// The successors on a return that pops `top`, or that finds its stack empty.
    fn returns(
        &self,
        from: &Self::State,
        on: &Self::Symbol,
        top: Option<&Self::StackSymbol>,
        out: &mut Vec<Self::State>,
    );

    /// Fails if an earlier answer was cut short because a budget ran out.
    ///
    /// Only automata that compute under a budget override this, and a view passes on the status of
    /// its operands. A search asks before it uses an answer.
    fn status(&self) -> Result<(), Stop> {
        Ok(())
    }
}

impl<A: Mvpa> Mvpa for &A {
    type State = A::State;
    type Symbol = A::Symbol;
    type StackSymbol = A::StackSymbol;

    fn stacks(&self) -> usize {
        A::stacks(self)
    }

    fn role(&self, symbol: &A::Symbol) -> Role {
        A::role(self, symbol)
    }

    fn initial_states(&self) -> impl Iterator<Item = A::State> {
        A::initial_states(self)
    }

    fn is_accepting(&self, state: &A::State) -> bool {
        A::is_accepting(self, state)
    }

    fn symbols(&self, from: &A::State, out: &mut Vec<A::Symbol>) {
        A::symbols(self, from, out);
    }

    fn internals(&self, from: &A::State, on: &A::Symbol, out: &mut Vec<A::State>) {
        A::internals(self, from, on, out);
    }

    fn calls(&self, from: &A::State, on: &A::Symbol, out: &mut Vec<(A::State, A::StackSymbol)>) {
        A::calls(self, from, on, out);
    }

    fn returns(
        &self,
        from: &A::State,
        on: &A::Symbol,
        top: Option<&A::StackSymbol>,
        out: &mut Vec<A::State>,
    ) {
        A::returns(self, from, on, top, out);
    }

    fn status(&self) -> Result<(), Stop> {
        A::status(self)
    }
}

/// A move of an automaton. Without type arguments, one of a [`Table`](crate::Table).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition<Q = omega_core::StateId, Y = omega_core::SymbolId, G = StackSymbolId> {
    /// Where it starts.
    pub source: Q,
    /// What it reads.
    pub symbol: Y,
    /// What a call pushes or a return pops. `None` for an internal, and for a pop on empty.
    pub top: Option<G>,
    /// Where it ends.
    pub target: Q,
}
