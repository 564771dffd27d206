//! Improves an order by sifting, on a copy of the diagrams that matter. OxiDD has no such search.
//!
//! Source: Rudell, "Dynamic variable ordering for ordered binary decision diagrams", 1993. The
//! present and the next level of a bit move together. So do, in a first pass, the bits of a variable.

use omega_core::hash::HashMap;
use omega_core::set::{self, BitMatrix};
use omega_core::{Budget, Stop};

/// A block stops moving in a direction once the nodes have grown by this many percent.
const MAX_GROWTH: usize = 15;

/// A decision on a variable, which is its level before sifting. Nodes 0 and 1 are the constants.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub variable: u32,
    pub children: [u32; 2],
    parents: u32,
}

/// Bits that move together. Bit `b` has the variables `2b` and `2b + 1`.
pub(super) type Block = Vec<u32>;

pub(super) struct Sample {
    pub nodes: Vec<Decision>,
    /// The nodes of each variable.
    rows: Vec<Vec<u32>>,
    unused: Vec<u32>,
    /// Which variables occur in a function together. Other pairs change places for free.
    meets: BitMatrix,
    /// During a swap: the nodes of the upper variable that read the lower, and the others by their children.
    crossing: Vec<u32>,
    unique: HashMap<[u32; 2], u32>,
}

impl Sample {
    pub fn new(bits: usize) -> Self {
        Self {
            nodes: vec![Decision { variable: u32::MAX, children: [0; 2], parents: 1 }; 2],
            rows: vec![Vec::new(); 2 * bits],
            unused: Vec::new(),
            meets: BitMatrix::new(2 * bits, 2 * bits),
            crossing: Vec::new(),
            unique: HashMap::default(),
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.len() - self.unused.len()
    }

    /// Adds a decision that is not there yet. It must get a parent, or be kept.
    pub fn add(&mut self, variable: u32, children: [u32; 2]) -> u32 {
        children.iter().for_each(|&child| self.nodes[child as usize].parents += 1);
        let node = Decision { variable, children, parents: 0 };
        let reused = self.unused.pop().inspect(|&id| self.nodes[id as usize] = node);
        let id = reused.unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        self.rows[variable as usize].push(id);
        id
    }

    /// Makes `roots` the functions whose size counts.
    pub fn keep(&mut self, roots: &[u32]) {
        let mut seen = vec![usize::MAX; self.nodes.len()];
        for (visit, &root) in roots.iter().enumerate() {
            self.nodes[root as usize].parents += 1;
            let (mut support, mut pending) = (vec![0; set::words_for(self.rows.len())], vec![root]);
            while let Some(id) = pending.pop() {
                if id > 1 && std::mem::replace(&mut seen[id as usize], visit) != visit {
                    set::insert(&mut support, self.nodes[id as usize].variable as usize);
                    pending.extend(self.nodes[id as usize].children);
                }
            }
            for variable in set::members(&support) {
                set::include(self.meets.row_mut(variable), &support);
            }
        }
    }

    /// Exchanges two adjacent variables, and gives the work. Every node keeps its function.
    fn swap(&mut self, upper: u32, lower: u32) -> usize {
        if !self.meets.contains(upper as usize, lower as usize) {
            return 1;
        }
        let (mut crossing, nodes) = (std::mem::take(&mut self.crossing), &self.nodes);
        let row = &mut self.rows[upper as usize];
        let scanned = row.len();
        row.retain(|&id| {
            let crosses = nodes[id as usize]
                .children
                .iter()
                .any(|&child| nodes[child as usize].variable == lower);
            crossing.extend(crosses.then_some(id));
            !crosses
        });
        if crossing.is_empty() {
            self.crossing = crossing;
            return 4 + 2 * scanned;
        }
        // Clearing takes time in proportion to the capacity.
        self.unique.clear();
        self.unique.shrink_to(16 * scanned + 256);
        self.unique.extend(row.iter().map(|&id| (nodes[id as usize].children, id)));
        let mut unique = std::mem::take(&mut self.unique);
        for &id in &crossing {
            let old = self.nodes[id as usize].children;
            let mut release = |child: u32| {
                let node = &mut self.nodes[child as usize];
                node.parents -= 1;
                if node.variable == lower { node.children } else { [child; 2] }
            };
            let (first, second) = (release(old[0]), release(old[1]));
            let mut adopt = |pair @ [one, other]: [u32; 2]| {
                let child = if one == other {
                    one
                } else {
                    *unique.entry(pair).or_insert_with(|| self.add(upper, pair))
                };
                self.nodes[child as usize].parents += 1;
                child
            };
            let children = [adopt([first[0], second[0]]), adopt([first[1], second[1]])];
            let node = &mut self.nodes[id as usize];
            (node.variable, node.children) = (lower, children);
        }
        let Self { nodes, rows, unused, .. } = self;
        let work = 4 * (scanned + rows[lower as usize].len()) + 24 * crossing.len();
        rows[lower as usize].retain(|&id| {
            let Decision { parents, children, .. } = nodes[id as usize];
            if parents == 0 {
                // Its own children live on in the new nodes.
                children.iter().for_each(|&child| nodes[child as usize].parents -= 1);
                unused.push(id);
            }
            parents > 0
        });
        rows[lower as usize].append(&mut crossing);
        (self.crossing, self.unique) = (crossing, unique);
        work + 32
    }

    /// Exchanges the block at `position` with the one below.
    fn exchange(
        &mut self,
        blocks: &mut [Block],
        position: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        for &b in &blocks[position + 1] {
            for &a in blocks[position].iter().rev() {
                let pairs = [(1, 0), (0, 0), (1, 1), (0, 1)];
                budget.spend(pairs.iter().map(|(x, y)| self.swap(2 * a + x, 2 * b + y)).sum())?;
            }
        }
        blocks.swap(position, position + 1);
        Ok(())
    }

    /// Moves each block, the widest first, to where the nodes are fewest, until `budget` has spent `end`.
    pub fn sift(&mut self, blocks: &mut [Block], end: u64, budget: &Budget) -> Result<(), Stop> {
        let width = |block: &Block| {
            let rows = block.iter().flat_map(|&bit| &self.rows[2 * bit as usize..][..2]);
            rows.map(Vec::len).sum::<usize>()
        };
        let mut queue: Vec<_> = blocks.iter().map(|block| (width(block), block[0])).collect();
        queue.retain(|&(width, _)| width > 0);
        queue.sort_by_key(|&(width, _)| std::cmp::Reverse(width));
        for (_, first) in queue.into_iter().take_while(|_| budget.spent() < end) {
            let start =
                blocks.iter().position(|block| block[0] == first).expect("blocks only move");
            let (mut at, mut best, last) = (start, (self.size(), start), blocks.len() - 1);
            let mut step = |this: &mut Self, at: &mut usize, goal: usize| {
                let next = if *at < goal { *at + 1 } else { *at - 1 };
                this.exchange(blocks, next.min(std::mem::replace(at, next)), budget)
            };
            for goal in if 2 * start < last { [0, last] } else { [last, 0] } {
                while at != goal
                    && (goal.abs_diff(at) >= goal.abs_diff(start)
                        || 100 * self.size() <= (100 + MAX_GROWTH) * best.0)
                {
                    step(self, &mut at, goal)?;
                    if self.size() < best.0 {
                        best = (self.size(), at);
                    }
                }
            }
            while at != best.1 {
                step(self, &mut at, best.1)?;
            }
        }
        Ok(())
    }
}
