//! What the words of one stack do to two automata.
//!
//! A word may have gaps, in which other stacks run: after a gap, both automata may be in any state.
//! An item summarises a word by one interface of the left automaton and all interfaces of the right
//! one. Items compose, and only the minimal sets for each left interface are kept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use omega_core::antichain::Antichain;
use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, SliceInterner, StateId, Stop, SymbolId, define_id, set};

use super::tensor::{compose, signature, with_bits, zeros};
use crate::{Kind, MAX_WITNESS, Mvpa, StackId, StackSymbolId, Table, Transition};

define_id!(pub(super) ItemId, "summaries");
define_id!(pub(super) TraceId, "interfaces");

/// The words that an [`Item`] is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// An internal, a gap, or a call with its matching return and all between.
    Block,
    /// A call that is never matched.
    Call,
    /// A return on the empty stack.
    Return,
    /// Blocks that follow a call.
    Inner,
    /// All from the start. If the stack runs first, the right interfaces lack their initial state.
    Outer { is_first: bool, is_pending: bool },
}

#[derive(Clone, Copy)]
enum Word {
    Empty,
    Gap,
    Symbol(SymbolId),
    Pair(ItemId, ItemId),
    Matched(SymbolId, ItemId, SymbolId),
}

#[derive(Clone)]
pub(super) struct Item {
    pub form: Form,
    /// The left interface.
    pub trace: TraceId,
    gaps: usize,
    /// Where `bits` has the right interfaces.
    pub span: Range<usize>,
    word: Word,
    pub is_alive: bool,
}

/// What the words of one stack do to both automata.
pub(super) struct Summaries<'a> {
    left: &'a Table,
    right: &'a Table,
    states: usize,
    /// The most contexts of the stack, if another runs first and if it does.
    turns: [usize; 2],
    pub traces: SliceInterner<TraceId, StateId>,
    pub items: Vec<Item>,
    pub bits: Vec<u64>,
    minimal: IndexMap<(Form, TraceId), Antichain<ItemId>>,
    queue: BinaryHeap<Reverse<(usize, usize, ItemId)>>,
    /// The right automaton's moves on a symbol as matrices, by what they push or pop.
    matrices: Vec<IndexMap<Option<StackSymbolId>, Vec<u64>>>,
    /// The interfaces of the item that is being made.
    trace: Vec<StateId>,
    set: Vec<u64>,
    budget: &'a Budget,
}

impl<'a> Summaries<'a> {
    pub fn new(
        [left, right]: [&'a Table; 2],
        stack: StackId,
        turns: [usize; 2],
        budget: &'a Budget,
    ) -> Result<Self, Stop> {
        let states = right.state_count().max(1);
        budget.spend(
            8 * (left.transition_count() + right.transition_count() + right.alphabet().len()),
        )?;
        let mut matrices = vec![IndexMap::default(); right.alphabet().len()];
        let is_ours = |step: &Transition| left.role(&step.symbol).stack == stack;
        for Transition { source, symbol, top, target } in right.transitions().filter(is_ours) {
            let matrix =
                matrices[symbol.index()].entry(top).or_insert_with(|| zeros(states * states));
            set::insert(matrix, source.index() * states + target.index());
        }
        let mut this = Self {
            left,
            right,
            states,
            turns,
            traces: SliceInterner::default(),
            items: Vec::new(),
            bits: Vec::new(),
            minimal: IndexMap::default(),
            queue: BinaryHeap::new(),
            matrices,
            trace: Vec::new(),
            set: Vec::new(),
            budget,
        };
        let [ours, theirs] =
            [left, right].map(|it| it.transitions().filter(is_ours).collect::<Vec<_>>());
        this.seed(&ours, &theirs)?;
        this.saturate(&ours)?;
        Ok(this)
    }

    fn seed(&mut self, ours: &[Transition], theirs: &[Transition]) -> Result<(), Stop> {
        let (left, states) = (self.left, self.states);
        let kind = |step: &Transition| left.role(&step.symbol).kind;
        let entries = theirs.iter().filter(|step| kind(step) == Kind::Call);
        let entries =
            with_bits(states * states, entries.map(|step| step.target.index() * (states + 1)));
        for step in ours {
            let form = match (kind(step), step.top) {
                (Kind::Internal, _) => Form::Block,
                (Kind::Call, _) => Form::Call,
                (Kind::Return, None) => Form::Return,
                (Kind::Return, Some(_)) => continue,
            };
            let matrices = self.matrices[step.symbol.index()].iter();
            let matrices = matrices.filter(|(top, _)| form == Form::Call || top.is_none());
            let moves =
                with_bits(states * states, matrices.flat_map(|(_, matrix)| set::members(matrix)));
            self.leaf(form, &[step.source, step.target], &moves, Word::Symbol(step.symbol))?;
            if form == Form::Call {
                self.leaf(Form::Inner, &[step.target; 2], &entries, Word::Empty)?;
            }
        }
        let outer = |is_first| Form::Outer { is_first, is_pending: false };
        let initial = with_bits(states, self.right.initial_states().map(Id::index));
        for state in left.initial_states().filter(|_| self.turns[1] > 0).collect::<Vec<_>>() {
            self.leaf(outer(true), &[state; 2], &initial, Word::Empty)?;
        }
        let diagonal = || (0..states).map(|state| state * (states + 1));
        if self.turns[0] > 0 {
            let identity = with_bits(states * states, diagonal());
            left.states()
                .try_for_each(|it| self.leaf(outer(false), &[it; 2], &identity, Word::Empty))?;
        }
        if self.turns.iter().any(|&turns| turns > 1) {
            let pairs =
                diagonal().flat_map(|from| diagonal().map(move |to| from * states * states + to));
            let gap = with_bits(states.pow(4), pairs);
            for (from, to) in left.states().flat_map(|from| left.states().map(move |to| (from, to)))
            {
                self.leaf(Form::Block, &[from, from, to, to], &gap, Word::Gap)?;
            }
        }
        Ok(())
    }

    fn leaf(&mut self, form: Form, trace: &[StateId], set: &[u64], word: Word) -> Result<(), Stop> {
        trace.clone_into(&mut self.trace);
        set.clone_into(&mut self.set);
        self.add(form, word)
    }

    fn add(&mut self, form: Form, word: Word) -> Result<(), Stop> {
        self.budget.spend(24 + 2 * self.set.len())?;
        let (trace, signature) =
            (self.traces.intern(&self.trace)?, signature(&self.set, self.states));
        let Self { items, bits, set, minimal, budget, .. } = self;
        let of = |item: &ItemId| &bits[items[item.index()].span.clone()];
        // Without a pending call, a word can go on in more ways.
        let stronger = match form {
            Form::Outer { is_first, is_pending: true } => {
                Some(Form::Outer { is_first, is_pending: false })
            }
            _ => None,
        };
        for known in
            stronger.into_iter().chain([form]).filter_map(|form| minimal.get(&(form, trace)))
        {
            if known.find_below(signature, |item| set::is_subset(of(item), set), budget)?.is_some()
            {
                return Ok(());
            }
        }
        let (known, mut evicted) = (minimal.entry((form, trace)).or_default(), Vec::new());
        known.remove_above(
            signature,
            |item| set::is_subset(set, of(item)),
            |it| evicted.push(it),
            budget,
        )?;
        evicted.iter().for_each(|item| items[item.index()].is_alive = false);
        let (id, gaps) = (ItemId::new(items.len())?, self.trace.len() / 2 - 1);
        known.push(signature, id);
        self.queue.push(Reverse((gaps, set::count(set), id)));
        items.push(Item {
            form,
            trace,
            gaps,
            span: bits.len()..bits.len() + set.len(),
            word,
            is_alive: true,
        });
        bits.extend(&*set);
        budget.check_states(items.len())
    }

    fn saturate(&mut self, ours: &[Transition]) -> Result<(), Stop> {
        // The explored items by their gaps: beginnings by their last left state, others by their first.
        let depth = self.turns[0].max(self.turns[1]);
        let count = self.left.state_count();
        let (mut heads, mut tails) =
            (vec![Vec::new(); count * depth], vec![Vec::new(); count * depth]);
        let mut calls = vec![Vec::new(); count];
        for step in ours.iter().filter(|step| self.left.role(&step.symbol).kind == Kind::Call) {
            calls[step.target.index()].push(*step);
        }
        while let Some(Reverse((gaps, _, id))) = self.queue.pop() {
            let Item { form, trace, is_alive: true, .. } = self.items[id.index()] else { continue };
            let (first, last) = (self.traces[trace][0], self.traces[trace][2 * gaps + 1]);
            let is_head = matches!(form, Form::Inner | Form::Outer { .. });
            let (own, others, at) = match is_head {
                true => (&mut heads, &mut tails, last.index() * depth),
                false => (&mut tails, &mut heads, first.index() * depth),
            };
            own[at + gaps].push(id);
            for others in &mut others[at..at + depth - gaps] {
                others.retain(|other: &ItemId| self.items[other.index()].is_alive);
                for &other in &*others {
                    if is_head { self.append(id, other)? } else { self.append(other, id)? }
                }
            }
            if form == Form::Inner {
                calls[first.index()].iter().try_for_each(|call| self.wrap(call, id, last))?;
            }
        }
        Ok(())
    }

    /// The number of right interfaces of this shape, not counting one end.
    fn width(&self, gaps: usize) -> usize {
        self.states.pow(2 * gaps as u32 + 1)
    }

    fn append(&mut self, head: ItemId, tail: ItemId) -> Result<(), Stop> {
        self.budget.spend(2)?;
        let (one, other) = (&self.items[head.index()], &self.items[tail.index()]);
        let (form, turns) = match (one.form, other.form) {
            (Form::Inner, Form::Block) => (Form::Inner, usize::MAX),
            (Form::Inner, _) | (Form::Outer { is_pending: true, .. }, Form::Return) => {
                return Ok(());
            }
            (Form::Outer { is_first, is_pending }, next) => {
                let is_pending = is_pending || next == Form::Call;
                (Form::Outer { is_first, is_pending }, self.turns[usize::from(is_first)])
            }
            _ => return Ok(()),
        };
        if one.gaps + other.gaps >= turns || !one.is_alive || !other.is_alive {
            return Ok(());
        }
        let lacks_start = matches!(form, Form::Outer { is_first: true, .. });
        let rows = self.width(one.gaps) / if lacks_start { self.states } else { 1 };
        let columns = self.width(other.gaps);
        self.set.clear();
        self.set.resize(set::words_for(rows * columns), 0);
        let [first, second] = [one, other].map(|item| &self.bits[item.span.clone()]);
        self.budget.spend(compose((first, rows), (second, columns), self.states, &mut self.set))?;
        self.trace.clear();
        self.trace.extend(&self.traces[one.trace][..2 * one.gaps + 1]);
        self.trace.extend(&self.traces[other.trace][1..]);
        self.add(form, Word::Pair(head, tail))
    }

    /// Puts `inner`, which ends in `last`, between `call` and each return that matches it.
    fn wrap(&mut self, call: &Transition, inner: ItemId, last: StateId) -> Result<(), Stop> {
        let (Item { trace, gaps, span, .. }, left) = (self.items[inner.index()].clone(), self.left);
        let (states, width) = (self.states, self.width(gaps));
        self.budget.spend(left.edges(last).len())?;
        for edge in left.edges(last).iter().filter(|edge| edge.top == call.top) {
            let role = left.role(&edge.symbol);
            if role.kind != Kind::Return || role.stack != left.role(&call.symbol).stack {
                continue;
            }
            self.set = zeros(states * width);
            for (top, pushes) in &self.matrices[call.symbol.index()] {
                let Some(pops) = self.matrices[edge.symbol.index()].get(top) else { continue };
                let mut entered = zeros(states * width);
                let work = compose(
                    (pushes, states),
                    (&self.bits[span.clone()], width),
                    states,
                    &mut entered,
                ) + compose((&entered, width), (pops, states), states, &mut self.set);
                self.budget.spend(16 + work)?;
            }
            self.traces[trace].clone_into(&mut self.trace);
            (self.trace[0], self.trace[2 * gaps + 1]) = (call.source, edge.target);
            self.add(Form::Block, Word::Matched(call.symbol, inner, edge.symbol))?;
        }
        Ok(())
    }

    /// The word of an item, cut at its gaps, unless it is too long.
    pub fn spell(&self, item: ItemId) -> Result<Option<Vec<Vec<SymbolId>>>, Stop> {
        let (mut pending, mut length) = (vec![self.items[item.index()].word], 0);
        let (mut pieces, mut piece) = (Vec::new(), Vec::new());
        let word = |item: ItemId| self.items[item.index()].word;
        while let Some(next) = pending.pop().filter(|_| length <= MAX_WITNESS) {
            self.budget.spend(4)?;
            match next {
                Word::Empty => {}
                Word::Gap => pieces.push(std::mem::take(&mut piece)),
                Word::Symbol(symbol) => {
                    piece.push(symbol);
                    length += 1;
                }
                Word::Pair(head, tail) => pending.extend([word(tail), word(head)]),
                Word::Matched(call, inner, end) => {
                    pending.extend([Word::Symbol(end), word(inner), Word::Symbol(call)]);
                }
            }
        }
        pieces.push(piece);
        Ok((length <= MAX_WITNESS).then_some(pieces))
    }
}
