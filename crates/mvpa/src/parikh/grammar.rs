//! One grammar for the words of all stacks.
//!
//! Each stack is a pushdown automaton of its own, which runs in some of the numbered contexts and
//! waits through the others. To begin context j in state q it takes the token (j, q), and at the end
//! it gives the token of the next context, or the last token if the state is accepting. The start
//! gives the first token and takes the last. The derivations in which all tokens cancel are the runs.

use omega_core::graph::{Sccs, reachable};
use omega_core::hash::{HashMap, IndexSet};
use omega_core::{Budget, Id, Interner, Rows, StateId, Stop, SymbolId};

use super::slots::Slots;
use crate::{Bound, Kind, Mvpa, StackId, StackSymbolId, Table};

/// Nonterminals are the vertices of a graph.
pub(super) type Nonterminal = StateId;

/// The state before a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Token {
    pub context: usize,
    pub state: StateId,
    pub is_given: bool,
}

pub(super) struct Production {
    pub head: Nonterminal,
    pub body: Vec<Nonterminal>,
    pub symbols: [Option<SymbolId>; 2],
    pub token: Option<Token>,
}

/// Every nonterminal is reachable from the start, which is the first.
pub(super) struct Grammar {
    pub productions: Vec<Production>,
    /// The positions of each nonterminal's productions.
    pub by_head: Rows<usize>,
    pub sccs: Sccs,
}

/// A state of one stack's pushdown automaton: in a context, or waiting before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    stack: StackId,
    context: usize,
    state: Option<StateId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    /// Just after a call that is still open, and will be matched.
    Call(Place),
    /// The start, with or without a call since that is never matched.
    Start { is_pending: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Start,
    Initial,
    Stack(StackId),
    Path(Origin, Place),
    /// From a call to its matching return.
    Block(Place, Place),
}

/// What is known of a place, from the nonterminals that were explored.
#[derive(Default)]
struct Known {
    /// The paths that end here, if a call starts here.
    arrivals: Vec<(Nonterminal, Origin)>,
    blocks: Vec<(Nonterminal, Place)>,
    /// The calls that lead here, and the paths that start here.
    calls: Vec<(Place, SymbolId, Option<StackSymbolId>)>,
    paths: Vec<(Nonterminal, Place)>,
}

struct Builder<'a> {
    table: &'a Table,
    slots: Slots,
    meanings: Interner<Nonterminal, Meaning>,
    productions: Vec<Production>,
    known: HashMap<Place, Known>,
    budget: &'a Budget,
}

impl Grammar {
    pub fn new(table: &Table, bound: Bound, budget: &Budget) -> Result<Self, Stop> {
        budget.enter("building the grammar");
        let (slots, (meanings, productions, known)) =
            (Slots::new(table, bound, budget)?, Default::default());
        let mut builder = Builder { table, slots, meanings, productions, known, budget };
        builder.start()?;
        let mut explored = 0;
        while explored < builder.meanings.len() {
            builder.explore(Id::at(explored))?;
            explored += 1;
        }
        let Builder { meanings, mut productions, .. } = builder;
        let index = |count, productions: &[Production]| {
            Rows::grouped(
                count,
                productions.iter().enumerate().map(|(at, it)| (it.head.index(), at)),
            )
        };
        let by_head = index(meanings.len(), &productions);
        let uses = |head: Nonterminal| {
            by_head[head.index()].iter().flat_map(|&at| productions[at].body.iter().copied())
        };
        let useful: IndexSet<_> =
            reachable(meanings.len(), [Id::at(0)], uses, budget)?.into_iter().collect();
        budget.spend(16 * productions.len())?;
        productions.retain_mut(|Production { head, body, .. }| {
            let mut renumber = |old: &mut Nonterminal| {
                useful.get_index_of(old).map(|new| *old = Id::at(new)).is_some()
            };
            renumber(head) && body.iter_mut().all(&mut renumber)
        });
        let by_head = index(useful.len(), &productions);
        let uses = |head: Nonterminal| {
            by_head[head.index()].iter().flat_map(|&at| productions[at].body.iter().copied())
        };
        let sccs = Sccs::new(useful.len(), uses, budget)?;
        Ok(Self { productions, by_head, sccs })
    }

    pub fn of(&self, head: Nonterminal) -> impl Iterator<Item = &Production> {
        self.by_head[head.index()].iter().map(|&at| &self.productions[at])
    }
}

impl Builder<'_> {
    fn add(
        &mut self,
        head: Meaning,
        body: &[Nonterminal],
        symbols: [Option<SymbolId>; 2],
        token: Option<Token>,
    ) -> Result<(), Stop> {
        self.budget.spend(48)?;
        self.productions.push(Production {
            head: self.meanings.intern(head)?,
            body: body.to_vec(),
            symbols,
            token,
        });
        self.budget.check_states(self.meanings.len())
    }

    fn last_token(&self, is_given: bool) -> Token {
        Token { context: self.slots.count, state: StateId::default(), is_given }
    }

    /// Adds a production for each way to go on from `state`, after a context or at the start.
    fn give(
        &mut self,
        head: Meaning,
        body: &[Nonterminal],
        after: Option<usize>,
        state: StateId,
    ) -> Result<(), Stop> {
        let next = self.slots.following(after, state).into_iter();
        let last = self.table.is_accepting(&state).then(|| self.last_token(true));
        let mut tokens = next.map(|context| Token { context, state, is_given: true }).chain(last);
        tokens.try_for_each(|token| self.add(head, body, [None; 2], Some(token)))
    }

    fn start(&mut self) -> Result<(), Stop> {
        let stacks = StackId::range(self.table.stacks());
        let parts = [Meaning::Start, Meaning::Initial]
            .into_iter()
            .chain(stacks.clone().map(Meaning::Stack));
        let parts: Vec<_> =
            parts.map(|part| self.meanings.intern(part)).collect::<Result<_, _>>()?;
        self.add(Meaning::Start, &parts[1..], [None; 2], Some(self.last_token(false)))?;
        let table = self.table;
        table
            .initial_states()
            .try_for_each(|state| self.give(Meaning::Initial, &[], None, state))?;
        let start = |stack| {
            Meaning::Path(
                Origin::Start { is_pending: false },
                Place { stack, context: 0, state: None },
            )
        };
        stacks.into_iter().try_for_each(|stack| self.add(start(stack), &[], [None; 2], None))
    }

    fn explore(&mut self, id: Nonterminal) -> Result<(), Stop> {
        match self.meanings[id] {
            Meaning::Path(origin, place @ Place { state: Some(state), .. }) => {
                self.run(id, origin, place, state)
            }
            Meaning::Path(origin, place) => self.wait(id, origin, place),
            Meaning::Block(from, to) => {
                let known = self.known.entry(from).or_default();
                known.blocks.push((id, to));
                let mut arrivals = known.arrivals.clone().into_iter();
                arrivals.try_for_each(|(path, origin)| {
                    self.add(Meaning::Path(origin, to), &[path, id], [None; 2], None)
                })
            }
            _ => Ok(()),
        }
    }

    fn wait(&mut self, path: Nonterminal, origin: Origin, place: Place) -> Result<(), Stop> {
        let Place { stack, context, .. } = place;
        if context == self.slots.count {
            let is_whole = matches!(origin, Origin::Start { .. });
            return if is_whole {
                self.add(Meaning::Stack(stack), &[path], [None; 2], None)
            } else {
                Ok(())
            };
        }
        self.add(
            Meaning::Path(origin, Place { context: context + 1, ..place }),
            &[path],
            [None; 2],
            None,
        )?;
        for state in self.slots.entries(context, stack) {
            let token = Some(Token { context, state, is_given: false });
            self.add(
                Meaning::Path(origin, Place { state: Some(state), ..place }),
                &[path],
                [None; 2],
                token,
            )?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        path: Nonterminal,
        origin: Origin,
        place: Place,
        state: StateId,
    ) -> Result<(), Stop> {
        let (table, Place { stack, context, .. }) = (self.table, place);
        if self.slots.is_exit(context, stack, state) {
            let waiting = Place { stack, context: context + 1, state: None };
            self.give(Meaning::Path(origin, waiting), &[path], Some(context), state)?;
        }
        let known = self.known.entry(place).or_default();
        let (is_first, blocks) = (known.arrivals.is_empty(), known.blocks.clone());
        known.arrivals.push((path, origin));
        for (block, to) in blocks {
            self.add(Meaning::Path(origin, to), &[path, block], [None; 2], None)?;
        }
        if let Origin::Call(entry) = origin {
            let known = self.known.entry(entry).or_default();
            known.paths.push((path, place));
            known.calls.clone().into_iter().try_for_each(|call| self.close(call, (path, place)))?;
        }
        self.budget.spend(table.edges(state).len())?;
        for edge in
            table.edges(state).iter().filter(|edge| table.role(&edge.symbol).stack == place.stack)
        {
            let (to, kind) =
                (Place { state: Some(edge.target), ..place }, table.role(&edge.symbol).kind);
            let next = match (kind, origin, edge.top) {
                (Kind::Internal, ..)
                | (Kind::Return, Origin::Start { is_pending: false }, None) => Some(origin),
                (Kind::Call, Origin::Start { .. }, _) => Some(Origin::Start { is_pending: true }),
                _ => None,
            };
            if let Some(next) = next {
                self.add(Meaning::Path(next, to), &[path], [Some(edge.symbol), None], None)?;
            }
            if kind == Kind::Call && is_first {
                let (known, call) =
                    (self.known.entry(to).or_default(), (place, edge.symbol, edge.top));
                known.calls.push(call);
                let paths = known.paths.clone();
                if known.calls.len() == 1 {
                    self.add(Meaning::Path(Origin::Call(to), to), &[], [None; 2], None)?;
                }
                paths.into_iter().try_for_each(|inner| self.close(call, inner))?;
            }
        }
        Ok(())
    }

    /// Adds the blocks that begin with a call, go on with a path, and end with a matching return.
    fn close(
        &mut self,
        (from, call, top): (Place, SymbolId, Option<StackSymbolId>),
        (inner, end): (Nonterminal, Place),
    ) -> Result<(), Stop> {
        let (table, edges) =
            (self.table, end.state.map_or(&[][..], |state| self.table.edges(state)));
        self.budget.spend(2 + edges.len())?;
        // In a reduced table, a stack symbol serves one stack.
        for edge in edges
            .iter()
            .filter(|edge| edge.top == top && table.role(&edge.symbol).kind == Kind::Return)
        {
            let block = Meaning::Block(from, Place { state: Some(edge.target), ..end });
            self.add(block, &[inner], [Some(call), Some(edge.symbol)], None)?;
        }
        Ok(())
    }
}
