//! Safra trees with Piterman's names: a deterministic parity automaton.
//!
//! Sources: Piterman, "From nondeterministic Büchi and Streett automata to deterministic parity
//! automata", 2007; Schewe and Varghese, "Tight bounds for the determinisation and complementation
//! of generalised Büchi automata", ATVA 2012; Li, Turrini, Feng, Vardi and Zhang, "Divide-and-conquer
//! determinization of Büchi automata based on SCC decomposition", CAV 2022.
//!
//! Each member belongs to one node. An arc in the set that its node awaits leads into a new youngest
//! child, and a member that several arcs reach goes to the node that is first in post-order. A node
//! that loses all its own members to its children *flashes*: it takes them back, and awaits the next
//! set. A word is accepted when some node stays for ever and flashes infinitely often. Runs enter a
//! block at the root, which never flashes.
//!
//! Tags: for each member its node in post-order; then a [`Node`] for each node but the root.

use omega_automaton::Marks;
use omega_core::Stop;

use super::Transition;
use crate::kernel::{BlockKind, Colour, Construction, Emit, Member, Step, Tag};

/// A word is accepted when the least priority that recurs is even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Priority(pub u32);

impl Priority {
    /// The node with `age` older ones dies. With no such node, nothing happens.
    pub(super) fn death(age: u32) -> Self {
        Self(2 * age + 1)
    }

    pub(super) fn flash(age: u32) -> Self {
        Self(2 * age + 2)
    }

    pub fn rejects(self) -> bool {
        self.0 & 1 != 0
    }
}

impl Colour for Priority {
    #[inline]
    fn into_marks(self) -> Marks {
        Marks::from_bits(self.0)
    }

    #[inline]
    fn from_marks(marks: Marks) -> Self {
        Self(marks.bits())
    }
}

/// A node as tags: how many nodes are older, how many descendants it has, and the set that it awaits.
pub(super) type Node = [Tag; 3];

/// The age of a node that is new in this step, until ages are renumbered.
const NEWBORN: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(crate) struct Safra {
    sets: u32,
    /// Whether the members of other blocks stay at the root.
    general_only: bool,
    next: Vec<Tag>,
    /// Slot `2v` is the new child of node `v`, and slot `2v + 1` is `v`. Each holds its next node.
    slots: Vec<Option<u32>>,
    nodes: Vec<Node>,
    /// For each old node, how many next nodes come before its new child.
    starts: Vec<u32>,
    /// For each old age, how many surviving nodes are older.
    ages: Vec<u32>,
}

#[inline]
fn takes_part(member: &Member, general_only: bool) -> bool {
    !general_only || member.is_general()
}

/// Writes the tree of one node below the root. All runs merge again when that node flashes, whereas
/// the root would keep its children apart.
fn plant(members: &[Member], general_only: bool, tags: &mut Vec<Tag>) {
    let has_node = members.iter().any(|member| takes_part(member, general_only));
    tags.clear();
    tags.extend(
        members.iter().map(|member| u32::from(has_node && !takes_part(member, general_only))),
    );
    tags.extend(has_node.then_some(Node::default()).into_iter().flatten());
}

impl Safra {
    pub fn new(sets: usize) -> Self {
        Self { sets: sets as u32, ..Self::default() }
    }

    /// Trees that follow the runs of general blocks alone.
    pub fn of_general_blocks(sets: usize) -> Self {
        Self { general_only: true, ..Self::new(sets) }
    }

    /// The successor of the tree `tags`.
    #[inline]
    pub(super) fn step(&mut self, tags: &[Tag], step: &Step<'_>) -> (&mut Vec<Tag>, Priority) {
        let old: &[Node] = tags[step.from.len()..].as_chunks().0;
        let root = old.len() as u32;
        let is_weak = |member: &Member| member.kind == BlockKind::Weak;
        let slot = |from: usize, marks: u32| {
            let awaited = old.get(tags[from] as usize).map_or(0, |&[_, _, awaited]| awaited);
            2 * tags[from] + (!marks >> awaited & u32::from(!is_weak(&step.from[from])))
        };
        step.flow(2 * root + 1, slot, &mut self.next);
        // A run that stays in a weak block accepts, so one batch of them at a time is enough. Each
        // arc there counts as marked, or a run could miss every moment at which a batch begins.
        let weak_are_watched = step
            .to
            .iter()
            .zip(&self.next)
            .any(|(member, &slot)| is_weak(member) && slot < 2 * root);
        self.slots.clear();
        self.slots.resize(2 * old.len() + 2, None);
        for (member, slot) in step.to.iter().zip(&mut self.next) {
            if !takes_part(member, self.general_only)
                || (weak_are_watched && is_weak(member) && *slot == 2 * root)
            {
                *slot = 2 * root + 1;
            }
            self.slots[*slot as usize] = Some(0);
        }
        let priority = self.rebuild(old);
        if self.nodes.is_empty() {
            plant(step.to, self.general_only, &mut self.next);
            return (&mut self.next, priority);
        }
        self.next.iter_mut().for_each(|tag| *tag = self.slots[*tag as usize].unwrap_or(0));
        self.rename(old.len());
        self.next.extend_from_slice(self.nodes.as_flattened());
        (&mut self.next, priority)
    }

    /// Makes `nodes` from the slots that are in use, and points each slot at its node.
    #[inline]
    fn rebuild(&mut self, old: &[Node]) -> Priority {
        let Self { slots, nodes, starts, .. } = self;
        let mut priority = Priority::death(old.len() as u32);
        nodes.clear();
        starts.clear();
        for at in 0..=old.len() {
            starts.push(nodes.len() as u32);
            if let Some(child) = &mut slots[2 * at] {
                *child = nodes.len() as u32;
                nodes.push([NEWBORN, 0, 0]);
            }
            let count = nodes.len() as u32;
            let Some(&[age, descendants, awaited]) = old.get(at) else {
                slots[2 * at + 1] = Some(count);
                break;
            };
            let first = at - descendants as usize;
            let start = starts[first];
            if let Some(own) = &mut slots[2 * at + 1] {
                *own = count;
                nodes.push([age, count - start, awaited]);
            } else if count == start {
                priority = priority.min(Priority::death(age));
            } else {
                priority = priority.min(Priority::flash(age));
                slots[2 * first..=2 * at].fill(Some(start));
                nodes.truncate(start as usize);
                nodes.push([age, 0, if awaited + 1 == self.sets { 0 } else { awaited + 1 }]);
            }
        }
        priority
    }

    /// Closes the gaps between the ages of `nodes`, and makes the new ones the youngest.
    #[inline]
    fn rename(&mut self, old_count: usize) {
        self.ages.clear();
        self.ages.resize(old_count, 0);
        self.nodes
            .iter()
            .filter(|node| node[0] != NEWBORN)
            .for_each(|node| self.ages[node[0] as usize] = 1);
        let mut count = 0;
        for age in &mut self.ages {
            count += std::mem::replace(age, count);
        }
        for [age, ..] in &mut self.nodes {
            *age = self.ages.get(*age as usize).copied().unwrap_or(count);
            count += u32::from(*age == count);
        }
    }
}

impl Construction for Safra {
    type Colour = Priority;

    fn start(&self, members: &[Member], tags: &mut Vec<Tag>) {
        plant(members, self.general_only, tags);
    }

    fn successors(
        &mut self,
        tags: &[Tag],
        step: &Step<'_>,
        mut emit: impl Emit<Priority>,
    ) -> Result<(), Stop> {
        let (next, priority) = self.step(tags, step);
        emit(next, priority)
    }
}

/// The Büchi complement that guesses, on the fly, the odd priority that is the least to recur.
///
/// Tags: a tree, and then the guess or 0.
#[derive(Debug)]
pub(crate) struct SafraComplement(pub Safra);

impl Construction for SafraComplement {
    type Colour = Transition;

    fn start(&self, members: &[Member], tags: &mut Vec<Tag>) {
        self.0.start(members, tags);
        tags.push(0);
    }

    fn successors(
        &mut self,
        tags: &[Tag],
        step: &Step<'_>,
        mut emit: impl Emit<Transition>,
    ) -> Result<(), Stop> {
        let (tree, guess) = (&tags[..tags.len() - 1], Priority(tags[tags.len() - 1]));
        let (next, priority) = self.0.step(tree, step);
        if priority < guess {
            return Ok(());
        }
        next.push(guess.0);
        emit(next, Transition::follow(priority == guess))?;
        if guess.rejects() || !priority.rejects() {
            return Ok(());
        }
        next.pop();
        next.push(priority.0);
        emit(next, Transition::JUMP)
    }
}
