//! Regular sets of stack contents.
//!
//! A node spells contents from the top down, along its links. Most nodes are canonical: they are the
//! states of one minimal deterministic automaton, so equal languages have equal ids. Where
//! determinising costs too much, a context's nodes are stored as they are.

use std::hash::BuildHasher as _;
use std::ops::Range;

use omega_core::antichain::Signature;
use omega_core::hash::{BuildHasher, HashMap, IndexSet};
use omega_core::{Budget, Id, Rows, SliceInterner, Stop, define_id};

use super::Local;
use crate::{StackId, StackSymbolId};

/// A node of the [`Store`], or one that belongs to the running context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node(pub u32);

/// A top, and what may lie below it.
pub(super) type Link = (StackSymbolId, Node);

impl Node {
    /// It spells the empty stack alone.
    pub const BOTTOM: Self = Self(0);
    const OWN: u32 = 1 << 31;

    pub fn new_stored(index: usize) -> Result<Self, Stop> {
        let fits = u32::try_from(index).ok().filter(|&raw| raw < Self::OWN);
        fits.map(Self).ok_or(Stop::Capacity { of: "stack nodes", limit: Self::OWN.into() })
    }

    pub fn new_own(index: usize) -> Result<Self, Stop> {
        Ok(Self(Self::new_stored(index)?.0 | Self::OWN))
    }

    /// Its position in the running context, if it belongs there.
    pub fn own(self) -> Option<usize> {
        (self.0 >= Self::OWN).then_some((self.0 & !Self::OWN) as usize)
    }
}

define_id!(
    /// The configurations of one stack: pairs of a local and a node.
    pub(super) Contents, "sets of stack contents"
);
define_id!(ShapeId, "stack nodes");

impl Contents {
    /// The empty set, which stands for a stack that will not move again. Every set covers it.
    pub const RETIRED: Self = Self(0);
}

struct Traits {
    holds_empty: bool,
    is_canonical: bool,
    /// The canonical nodes on a cycle with it.
    cycle: Range<u32>,
    /// A bit for each content, or all bits if there are infinitely many.
    print: u64,
}

/// The pairs of nodes after which a comparison gives up.
const MAX_PAIRS: usize = 256;

pub(super) struct Store {
    links: Rows<Link>,
    traits: Vec<Traits>,
    /// Canonical nodes by their rows, and the first nodes of cycles by the rows of the whole cycle.
    shapes: SliceInterner<ShapeId, u32>,
    node_of_shape: Vec<Node>,
    sets: SliceInterner<Contents, (Local, Node)>,
    /// For each set, a summary of its locals in two words and of its contents in one.
    prints: Vec<[u64; 3]>,
    within: HashMap<(Node, Node), bool>,
    key: Vec<u32>,
    pairs: IndexSet<(Node, Node)>,
}

/// The first entry of the shape of a cycle. That of a row is whether it holds the empty stack.
pub(super) const CYCLE: u32 = 2;

fn scatter(value: u32) -> u32 {
    (BuildHasher.hash_one(value).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32
}

impl Store {
    pub fn new() -> Result<Self, Stop> {
        let mut store = Self {
            links: Rows::default(),
            traits: Vec::new(),
            shapes: SliceInterner::default(),
            node_of_shape: Vec::new(),
            sets: SliceInterner::default(),
            prints: Vec::new(),
            within: HashMap::default(),
            key: Vec::new(),
            pairs: IndexSet::default(),
        };
        store.canonical(true, &[], 0..0)?;
        store.set(&[])?;
        Ok(store)
    }

    pub fn links(&self, node: Node) -> &[Link] {
        &self.links[node.0 as usize]
    }

    pub fn holds_empty(&self, node: Node) -> bool {
        node.own().is_none() && self.traits[node.0 as usize].holds_empty
    }

    pub fn is_canonical(&self, node: Node) -> bool {
        node.own().is_none() && self.traits[node.0 as usize].is_canonical
    }

    pub fn cycle(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        self.traits[node.0 as usize].cycle.clone().map(Node)
    }

    pub fn members(&self, contents: Contents) -> &[(Local, Node)] {
        &self.sets[contents]
    }

    /// The node that is stored next.
    pub fn next_node(&self) -> Result<Node, Stop> {
        Node::new_stored(self.traits.len())
    }

    /// The node that is known by this shape. If there is none, it is the next to be stored.
    pub fn by_shape(&mut self, shape: &[u32]) -> Result<Node, Stop> {
        let id = self.shapes.intern(shape)?;
        if id.index() == self.node_of_shape.len() {
            self.node_of_shape.push(self.next_node()?);
        }
        Ok(self.node_of_shape[id.index()])
    }

    /// The canonical node with these links, which are sorted and lead to canonical nodes.
    pub fn canonical(
        &mut self,
        holds_empty: bool,
        links: &[Link],
        cycle: Range<u32>,
    ) -> Result<Node, Stop> {
        let mut key = std::mem::take(&mut self.key);
        key.clear();
        key.push(holds_empty.into());
        key.extend(links.iter().flat_map(|(top, below)| [top.raw(), below.0]));
        let node = self.by_shape(&key)?;
        self.key = key;
        if node == self.next_node()? {
            let below = |&(top, below): &Link| self.print(below).rotate_left(scatter(top.raw()));
            let print = match cycle.is_empty() {
                true => links.iter().map(below).fold(holds_empty.into(), |all, one| all | one),
                false => u64::MAX,
            };
            self.traits.push(Traits { holds_empty, is_canonical: true, cycle, print });
            self.links.push_row(links.iter().copied());
        }
        Ok(node)
    }

    fn print(&self, node: Node) -> u64 {
        self.traits[node.0 as usize].print
    }

    /// Stores the own nodes of a context as they are, and gives the map from old nodes to new.
    pub fn adopt(&mut self, graph: &Rows<Link>) -> Result<impl Fn(Node) -> Node + use<>, Stop> {
        let first = self.next_node()?.0;
        Node::new_stored(first as usize + graph.len())?;
        let stored = move |node: Node| node.own().map_or(node, |own| Node(first + own as u32));
        for links in graph.iter() {
            self.links.push_row(links.iter().map(|&(top, below)| (top, stored(below))));
            let print = u64::MAX;
            self.traits.push(Traits {
                holds_empty: false,
                is_canonical: false,
                cycle: 0..0,
                print,
            });
        }
        Ok(stored)
    }

    /// The set with these members, which are sorted.
    pub fn set(&mut self, members: &[(Local, Node)]) -> Result<Contents, Stop> {
        let id = self.sets.intern(members)?;
        if id.index() == self.prints.len() {
            let mut print = [0; 3];
            for &(local, node) in members {
                let bit = scatter(local.raw());
                print[(bit >> 6 & 1) as usize] |= 1 << (bit & 63);
                print[2] |= self.print(node).rotate_left(bit >> 7);
            }
            self.prints.push(print);
        }
        Ok(id)
    }

    /// What a set adds to the signature of a view. It grows with the set.
    pub fn signature(&self, contents: Contents, lane: StackId) -> Signature {
        let mut words = [0; 4];
        let [low, high, tops] =
            self.prints[contents.index()].map(|it| it.rotate_left(7 * lane.raw()));
        (words[0], words[1], words[2 + lane.index() % 2]) = (low, high, tops);
        Signature::of_words(&words)
    }

    /// Whether `small` is shown to be a subset of `large`. A hard case counts as no.
    pub fn is_subset(
        &mut self,
        small: Contents,
        large: Contents,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let (few, many) = (&self.prints[small.index()], &self.prints[large.index()]);
        if small == large || few.iter().zip(many).any(|(few, many)| few & !many != 0) {
            return Ok(small == large);
        }
        budget.spend(2 + self.sets[small].len())?;
        for index in 0..self.sets[small].len() {
            let (member @ (local, node), others) = (self.sets[small][index], &self.sets[large]);
            let Err(after) = others.binary_search(&member) else { continue };
            let mut near = others[after.saturating_sub(1)..].iter().take(2);
            match near.find(|other| other.0 == local).copied() {
                Some((_, other)) if self.spells_no_more(node, other, budget)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn spells_no_more(&mut self, small: Node, large: Node, budget: &Budget) -> Result<bool, Stop> {
        if !self.is_canonical(large) || self.print(small) & !self.print(large) != 0 {
            return Ok(false);
        }
        if let Some(&known) = self.within.get(&(small, large)) {
            return Ok(known);
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        pairs.insert((small, large));
        let (mut next, mut holds) = (0, true);
        while holds && let Some(&(one, other)) = pairs.get_index(next) {
            next += 1;
            budget.spend(8 * (1 + self.links(one).len()))?;
            let answers = self.links(other);
            holds = next <= MAX_PAIRS
                && (self.holds_empty(other) || !self.holds_empty(one))
                && self.links(one).iter().all(|&(top, below)| {
                    let Ok(at) = answers.binary_search_by_key(&top, |link| link.0) else {
                        return false;
                    };
                    let pair = (below, answers[at].1);
                    let known =
                        (pair.0 == pair.1).then_some(&true).or_else(|| self.within.get(&pair));
                    known.copied().unwrap_or_else(|| {
                        pairs.insert(pair);
                        true
                    })
                });
        }
        let settled = if holds { pairs.len() } else { 1 };
        self.within.extend(pairs.iter().take(settled).map(|&pair| (pair, holds)));
        self.pairs = pairs;
        Ok(holds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// So many locals set every bit of the prints.
    #[test]
    fn a_subset_has_no_local_that_the_other_set_lacks() {
        let (mut store, budget) = (Store::new().unwrap(), Budget::unlimited());
        let [all, most] = [None, Some(2500)].map(|lacking| {
            let locals = (0..5000).filter(|&it| Some(it) != lacking).map(Local::from_raw);
            store.set(&locals.map(|local| (local, Node::BOTTOM)).collect::<Vec<_>>()).unwrap()
        });
        assert_eq!(store.prints[all.index()], store.prints[most.index()]);
        assert_eq!(store.is_subset(most, all, &budget), Ok(true));
        assert_eq!(store.is_subset(all, most, &budget), Ok(false));
    }
}
