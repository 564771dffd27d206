//! Inclusion, one stack at a time.
//!
//! Given the states at the switches, the stacks are independent, so each gets its own [`Summaries`]. A
//! counterexample is a schedule, with a summary for each stack, whose left interfaces compose to an
//! accepting run while no right ones do. The stacks' costs add up, but each context costs a factor |Q|².

use omega_core::antichain::Antichain;
use omega_core::hash::IndexMap;
use omega_core::{Budget, Id, StateId, Stop, SymbolId, set};

use super::summaries::{Form, ItemId, Summaries};
use super::tensor::{read, signature, with_bits};
use crate::{Answer, Bound, MAX_WITNESS, Mvpa, StackId, Table};

/// The most bits in a set of interfaces.
const MAX_BITS: usize = 1 << 18;
const TOO_LARGE: Stop = Stop::Capacity { of: "interfaces", limit: MAX_BITS as u64 };

/// Tries the smaller bounds first: they cost little, and their counterexamples count.
pub(super) fn include(
    left: &Table,
    right: &Table,
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<SymbolId>, Stop> {
    let (Bound::Rounds(limit) | Bound::Switches(limit)) = bound;
    let limit = if left.stacks() == 1 { limit.min(1) } else { limit };
    for amount in 0..=limit {
        let step = if let Bound::Rounds(_) = bound {
            Bound::Rounds(amount)
        } else {
            Bound::Switches(amount)
        };
        let answer = include_at(left, right, step, budget)?;
        if !answer.holds() {
            return Ok(answer);
        }
        budget.log(format_args!("stack by stack: inclusion holds for {step}"));
    }
    Ok(Answer::HOLDS)
}

fn include_at(
    left: &Table,
    right: &Table,
    bound: Bound,
    budget: &Budget,
) -> Result<Answer<SymbolId>, Stop> {
    let (stacks, states) = (left.stacks(), right.state_count().max(1));
    let accepts_empty = |table: &Table| table.initial_states().any(|it| table.is_accepting(&it));
    let contexts = bound.contexts(stacks) as usize;
    if contexts == 0 {
        let holds = !accepts_empty(left) || accepts_empty(right);
        return Ok(if holds { Answer::HOLDS } else { Answer::fails(Some(Vec::new())) });
    }
    let by_rounds = matches!(bound, Bound::Rounds(_));
    let turns = contexts.div_ceil(if by_rounds { stacks } else { 2 });
    let digits = u32::try_from(contexts.max(2 * turns)).map_err(|_| TOO_LARGE)?;
    // A single state counts as two, so that the number of schedules has a limit too.
    states
        .max(2)
        .checked_pow(digits)
        .filter(|&bits| bits <= MAX_BITS && states <= 64)
        .ok_or(TOO_LARGE)?;
    let mut summaries = Vec::new();
    for stack in StackId::range(stacks) {
        let as_first = if by_rounds && stack.index() > 0 { 0 } else { turns };
        let as_later = if by_rounds { turns - as_first } else { contexts / 2 };
        summaries.push(Summaries::new([left, right], stack, [as_later, as_first], budget)?);
    }
    // Under a bound on switches, each digit says how many stacks a switch skips.
    let mut skips = vec![0; contexts];
    loop {
        let after = |last: &mut usize, skip: &usize| {
            *last = (*last + 1 + skip) % stacks;
            Some(*last)
        };
        let schedule: Vec<_> = skips.iter().scan(stacks - 1, after).collect();
        if let Some(choice) = join([left, right], &summaries, &schedule, budget)? {
            return Ok(Answer::fails(interleave(&summaries, &choice, &schedule, budget)?));
        }
        let has_next = |&at: &usize| !by_rounds && skips[at] + 1 + usize::from(at > 0) < stacks;
        let Some(digit) = (0..contexts).rev().find(has_next) else { return Ok(Answer::HOLDS) };
        skips[digit] += 1;
        skips[digit + 1..].fill(0);
    }
}

/// Summaries of some stacks, and the sequences of right switch states that all of them allow.
#[derive(Clone)]
struct Choice {
    allowed: Vec<u64>,
    items: Vec<(usize, ItemId)>,
}

/// The minimal choices for each assignment of left states to some of the switches.
#[derive(Default)]
struct Choices(IndexMap<Vec<Option<StateId>>, Antichain<Choice>>);

impl Choices {
    fn insert(
        &mut self,
        at: &[Option<StateId>],
        choice: Choice,
        states: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        budget.spend(32 + choice.allowed.len())?;
        let (known, signature) =
            (self.0.entry(at.to_vec()).or_default(), signature(&choice.allowed, states));
        known
            .insert(
                signature,
                choice,
                |few, many| set::is_subset(&few.allowed, &many.allowed),
                drop,
                budget,
            )
            .map(drop)
    }
}

/// A summary for each stack of `schedule` that together are a counterexample.
fn join(
    [left, right]: [&Table; 2],
    summaries: &[Summaries],
    schedule: &[usize],
    budget: &Budget,
) -> Result<Option<Vec<(usize, ItemId)>>, Stop> {
    let (states, switches) = (right.state_count().max(1), schedule.len() - 1);
    let sequences = states.pow(switches as u32);
    let accepting =
        right.states().filter(|it| right.is_accepting(it)).fold(0, |all, it| all | 1 << it.index());
    let mut joined = Choices::default();
    let anything = Choice { allowed: with_bits(sequences, 0..sequences), items: Vec::new() };
    joined.insert(&vec![None; switches], anything, states, budget)?;
    let mut stacks = (0..summaries.len()).filter(|stack| schedule.contains(stack)).peekable();
    while let Some(stack) = stacks.next() {
        // Switch k lies before context k + 1. These are the ones in the stack's interfaces.
        let contexts = (0..=switches).filter(|&context| schedule[context] == stack);
        let ends: Vec<_> =
            contexts.flat_map(|it| [it.checked_sub(1), (it < switches).then_some(it)]).collect();
        let (is_first, is_last) = (schedule[0] == stack, schedule[switches] == stack);
        budget.spend(4 * sequences * ends.len())?;
        let digit = |sequence: usize, switch: usize| sequence / states.pow(switch as u32) % states;
        let own = |sequence| {
            ends.iter().flatten().fold(0, |index, &it| index * states + digit(sequence, it))
        };
        let index: Vec<_> = (0..sequences).map(own).collect();
        let (summaries, mut offers) = (&summaries[stack], Choices::default());
        for (id, item) in summaries.items.iter().enumerate() {
            let (trace, bits) = (&summaries.traces[item.trace], &summaries.bits[item.span.clone()]);
            let fits =
                matches!(item.form, Form::Outer { is_first: first, .. } if first == is_first);
            budget.spend(1)?;
            if !fits
                || !item.is_alive
                || trace.len() != ends.len()
                || is_last && !left.is_accepting(&trace[ends.len() - 1])
            {
                continue;
            }
            let allows = |&sequence: &usize| match is_last {
                true => read(bits, index[sequence] * states, states) & accepting != 0,
                false => set::contains(bits, index[sequence]),
            };
            budget.spend(sequences)?;
            let mut at = vec![None; switches];
            ends.iter()
                .zip(trace)
                .for_each(|(end, &state)| end.iter().for_each(|&it| at[it] = Some(state)));
            let allowed = with_bits(sequences, (0..sequences).filter(allows));
            offers.insert(
                &at,
                Choice { allowed, items: vec![(stack, ItemId::at(id))] },
                states,
                budget,
            )?;
        }
        let mut next = Choices::default();
        for ((at, ours), (other_at, theirs)) in
            joined.0.iter().flat_map(|it| offers.0.iter().map(move |to| (it, to)))
        {
            budget.spend(2)?;
            if at
                .iter()
                .zip(other_at)
                .any(|(one, other)| one.is_some() && other.is_some() && one != other)
            {
                continue;
            }
            let at: Vec<_> = at.iter().zip(other_at).map(|(one, other)| one.or(*other)).collect();
            let theirs: Vec<_> = theirs.iter().collect();
            for (one, other) in
                ours.iter().flat_map(|one| theirs.iter().map(move |&other| (one, other)))
            {
                budget.spend(2)?;
                let mut both =
                    one.allowed.iter().zip(&other.allowed).map(|(one, other)| one & other);
                let items = || [&one.items[..], &other.items].concat();
                if stacks.peek().is_some() {
                    next.insert(
                        &at,
                        Choice { allowed: both.collect(), items: items() },
                        states,
                        budget,
                    )?;
                } else if both.all(|word| word == 0) {
                    return Ok(Some(items()));
                }
            }
        }
        joined = next;
    }
    Ok(None)
}

fn interleave(
    summaries: &[Summaries],
    choice: &[(usize, ItemId)],
    schedule: &[usize],
    budget: &Budget,
) -> Result<Option<Vec<SymbolId>>, Stop> {
    budget.enter("building the witness");
    let mut pieces = vec![Vec::new().into_iter(); summaries.len()];
    for &(stack, item) in choice {
        let Some(own) = summaries[stack].spell(item)? else { return Ok(None) };
        pieces[stack] = own.into_iter();
    }
    let word: Vec<_> =
        schedule.iter().filter_map(|&stack| pieces[stack].next()).flatten().collect();
    Ok((word.len() <= MAX_WITNESS).then_some(word))
}
