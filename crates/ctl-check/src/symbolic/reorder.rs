//! Decides when sifting is worth its work, and moves functions to new diagrams under the better order.

use omega_core::hash::HashMap;
use omega_core::{Budget, Stop};

use super::apply::{BOTTOM, CALL_WORK};
use super::bdd::{Bdd, Diagrams};
use super::sift::{Block, Sample};
use crate::circuit::{Leaf, System};

/// How much more sifting may take when the nodes have doubled, which is the sign of a bad order.
const URGENCY: f64 = 4.0;
/// Longer orders are not sifted.
const MAX_BITS: usize = 4096;
/// The most entries in the cache of operations.
const MAX_CACHE: usize = 1 << 23;

/// The experience with sifting so far.
pub(super) struct Tuner {
    /// The work that sifting may take for each step of other work. It rises and falls with success.
    eagerness: f64,
    /// The other work since the last sifting, and in all.
    credit: f64,
    total: u64,
    /// The work of the last sifting for each node and bit, and the nodes after it.
    rate: f64,
    nodes: usize,

    pub has_reordered: bool,
}

impl Default for Tuner {
    fn default() -> Self {
        Self { eagerness: 1.0, credit: 0.0, total: 0, rate: 12.0, nodes: 0, has_reordered: false }
    }
}

impl Tuner {
    /// Starts on a relation with so many `nodes`, under an order that `is_proven` on another task.
    pub fn begin(&mut self, nodes: usize, is_proven: bool) {
        (self.nodes, self.eagerness) = (nodes, if is_proven { 0.25 } else { 1.0 });
    }

    /// Takes note of `work`. If a better order or a larger cache pays, it replaces `diagrams` and
    /// `functions` by new ones, and says so. All other functions are then void.
    pub fn tune(
        &mut self,
        diagrams: &mut Diagrams,
        functions: &mut [&mut Bdd],
        system: &System,
        work: u64,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        (self.credit, self.total) = (self.credit + work as f64, self.total.saturating_add(work));
        let (bits, calls) =
            (diagrams.order.len(), (self.total / CALL_WORK as u64).min(1 << 30) as usize);
        let cache = (calls / 8)
            .min(diagrams.collect_at.get())
            .next_power_of_two()
            .clamp(diagrams.cache, MAX_CACHE);
        let needs_cache = cache >= 4 * diagrams.cache;
        let paid = self.credit * self.eagerness / (self.rate * bits as f64);
        let affordable =
            if URGENCY * paid > 2.0 * self.nodes as f64 { URGENCY * paid } else { paid } as usize;
        if bits > MAX_BITS || !needs_cache && affordable < 500 {
            return Ok(false);
        }
        let recent = diagrams.recent.take();
        let roots = functions.iter().map(|function| &**function).chain(&recent);
        let Some((mut sample, roots)) =
            copy(roots, bits, if needs_cache { usize::MAX } else { affordable }, budget)?
        else {
            return Ok(false);
        };
        let (before, mut order) = (sample.size(), (0..bits as u32).collect::<Vec<_>>());
        if before <= affordable && (before >= 2 * self.nodes || before as f64 <= paid) {
            let (start, size) = (budget.spent(), (before * bits) as f64);
            let end = start.saturating_add((3.0 * self.rate * size) as u64);
            let owner = |at: u32| system.owner(Leaf::new(diagrams.order[at as usize], false));
            let mut blocks: Vec<Block> =
                order.chunk_by(|&a, &b| owner(a) == owner(b)).map(Vec::from).collect();
            sample.sift(&mut blocks, end, budget)?;
            if blocks.len() < bits && 2 * budget.spent() < start + end {
                blocks = blocks.concat().into_iter().map(|bit| vec![bit]).collect();
                sample.sift(&mut blocks, end, budget)?;
            }
            (order, self.credit, self.nodes) = (blocks.concat(), 0.0, sample.size());
            self.rate = ((budget.spent() - start) as f64 / size).clamp(4.0, 24.0);
            budget.log(format_args!("sifted from {before} to {} nodes", sample.size()));
            let gain = before as f64 / sample.size() as f64;
            self.eagerness = if gain < 1.25 {
                self.eagerness / 3.0
            } else {
                (self.eagerness * gain / 1.5).clamp(0.5, 2.0)
            };
        }
        let is_better = 10 * sample.size() <= 9 * before;
        if !is_better && !needs_cache {
            return Ok(false);
        }
        self.has_reordered |= is_better;
        budget.reserve(20 * cache + 32 * sample.size())?;
        let new = Diagrams::new(
            order.iter().map(|&at| diagrams.order[at as usize]).collect(),
            cache,
            budget,
        );
        let mut built = vec![None; sample.nodes.len()];
        for (function, root) in functions.iter_mut().zip(roots) {
            **function = restore(&sample, root, [diagrams, &new], &mut built, budget)?;
        }
        *diagrams = new;
        Ok(true)
    }
}

/// A copy of `functions` to sift, and the node of each, unless they have more than `most` nodes.
fn copy<'a>(
    functions: impl Iterator<Item = &'a Bdd> + Clone,
    bits: usize,
    most: usize,
    budget: &Budget,
) -> Result<Option<(Sample, Vec<u32>)>, Stop> {
    fn node(
        function: &Bdd,
        sample: &mut Sample,
        copies: &mut HashMap<Bdd, u32>,
        budget: &Budget,
    ) -> Result<u32, Stop> {
        let level = function.top();
        if level == BOTTOM {
            return Ok(function.is_true().into());
        } else if let Some(&known) = copies.get(function) {
            return Ok(known);
        }
        budget.spend(2 * CALL_WORK)?;
        let [high, low] =
            function.cofactors(level).map(|child| node(&child, sample, copies, budget));
        let id = sample.add(level, [high?, low?]);
        copies.insert(function.clone(), id);
        Ok(id)
    }
    if functions.clone().any(|function| function.size() > most) {
        return Ok(None);
    }
    let (mut sample, mut copies, mut roots) = (Sample::new(bits), HashMap::default(), Vec::new());
    for function in functions {
        roots.push(node(function, &mut sample, &mut copies, budget)?);
        if sample.size() > most {
            return Ok(None);
        }
    }
    sample.keep(&roots);
    Ok(Some((sample, roots)))
}

/// The function of a node of `sample`, which was taken from `old` and now has the order of `new`.
fn restore(
    sample: &Sample,
    id: u32,
    [old, new]: [&Diagrams; 2],
    built: &mut [Option<Bdd>],
    budget: &Budget,
) -> Result<Bdd, Stop> {
    if id < 2 {
        return Ok(new.constant(id == 1));
    } else if let Some(known) = &built[id as usize] {
        return Ok(known.clone());
    }
    budget.spend(2 * CALL_WORK)?;
    let node = sample.nodes[id as usize];
    let [high, low] = node.children.map(|child| restore(sample, child, [old, new], built, budget));
    let leaf = Leaf::new(old.order[node.variable as usize / 2], node.variable % 2 == 1);
    let function = new.node(new.level(leaf), [&high?, &low?], budget)?;
    Ok(built[id as usize].insert(function).clone())
}
