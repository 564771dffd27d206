//! The images of one event: its conjuncts in clusters, with each leaf quantified as early as can be.
//!
//! Source: Ranjan, Aziz, Brayton, Plessier and Pixley, "Efficient BDD algorithms for FSM synthesis
//! and verification", 1995.

use omega_core::hash::{HashMap, HashSet};
use omega_core::{Budget, Id, Stop};

use super::apply::{BOTTOM, CALL_WORK, Recipe};
use super::bdd::{Bdd, Diagrams};
use super::events::Event;
use crate::circuit::{Leaf, System};
use crate::engine::Mark;

/// A cluster takes no more conjuncts once it would have more nodes.
const CLUSTER_SIZE: usize = 2500;
/// The work that an attempt at a better cluster may take.
const ATTEMPT: u64 = (8 * CLUSTER_SIZE * CALL_WORK) as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

struct Cluster {
    function: Bdd,
    support: Vec<Leaf>,
}

/// The clusters in the order of their use, each with the leaves that go with it.
#[derive(Default)]
struct Schedule(Vec<(usize, Recipe)>);

impl Schedule {
    /// Takes next the cluster that frees the most leaves and brings the fewest.
    fn new(
        clusters: &[Cluster],
        hidden: &[Leaf],
        present: &[Leaf],
        [as_next, as_present]: [&[Leaf]; 2],
        diagrams: &Diagrams,
    ) -> Self {
        let mut readers: HashMap<Leaf, usize> = hidden.iter().map(|&leaf| (leaf, 0)).collect();
        for leaf in clusters.iter().flat_map(|cluster| &cluster.support) {
            readers.entry(*leaf).and_modify(|count| *count += 1);
        }
        let mut present: HashSet<Leaf> = present.iter().copied().collect();
        let mut free: Vec<_> = hidden.iter().copied().filter(|leaf| readers[leaf] == 0).collect();
        let (mut left, mut steps): (Vec<_>, _) =
            (clusters.iter().enumerate().collect(), Vec::new());
        while !left.is_empty() {
            let growth = |leaf: &Leaf| {
                i64::from(!present.contains(leaf)) - 2 * i64::from(readers.get(leaf) == Some(&1))
            };
            let best = (0..left.len())
                .min_by_key(|&at| left[at].1.support.iter().map(growth).sum::<i64>());
            let (at, cluster) = left.remove(best.unwrap_or(0));
            for &leaf in &cluster.support {
                present.insert(leaf);
                if let Some(count) = readers.get_mut(&leaf) {
                    *count -= 1;
                    free.extend((*count == 0).then_some(leaf));
                }
            }
            let (as_next, as_present) = (
                if steps.is_empty() { as_next } else { &[] },
                if left.is_empty() { as_present } else { &[] },
            );
            steps.push((at, diagrams.recipe(&std::mem::take(&mut free), as_next, as_present)));
        }
        Self(steps)
    }
}

pub(super) struct Relation {
    clusters: Vec<Cluster>,
    /// One for each [`Direction`].
    schedules: [Schedule; 2],
    /// The first level of a state that it reads or changes.
    pub top: u32,
    /// The next leaves of the variables that may change.
    pub changed: Vec<Leaf>,
    pub marks: Vec<Bdd>,
    pub selection: Vec<usize>,
}

impl Relation {
    /// `functions` yields those of the event's parts, then of its marks. It needs a schedule.
    pub fn new(event: &Event, functions: &mut impl Iterator<Item = Bdd>, system: &System) -> Self {
        let conjuncts = event.parts.iter().flatten().zip(functions.by_ref());
        let conjuncts = conjuncts.filter(|(_, function)| !function.is_true());
        Self {
            clusters: conjuncts
                .map(|(&wire, function)| Cluster {
                    function,
                    support: system.circuit.support([wire]),
                })
                .collect(),
            schedules: Default::default(),
            top: 0,
            changed: system.leaves(&event.changed, true),
            marks: functions.take(event.marks.len()).collect(),
            selection: event.selection.clone(),
        }
    }

    /// Joins the clusters that are small under the present order, and plans the images.
    pub fn schedule(
        &mut self,
        [states, inputs]: &[Vec<Leaf>; 2],
        diagrams: &Diagrams,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut parts = std::mem::take(&mut self.clusters);
        parts.sort_by_cached_key(|part| {
            let deepest = part.support.iter().map(|&leaf| (leaf.next, diagrams.level(leaf))).max();
            std::cmp::Reverse(deepest.map(|(_, level)| level))
        });
        let mut last = Cluster { function: diagrams.constant(true), support: Vec::new() };
        for part in parts {
            let joint = budget
                .attempt(ATTEMPT, |budget| diagrams.and(&last.function, &part.function, budget))?;
            match joint.filter(|joint| last.function.is_true() || joint.size() <= CLUSTER_SIZE) {
                Some(joint) => {
                    last.function = joint;
                    last.support.extend(part.support);
                    last.support.sort();
                    last.support.dedup();
                }
                None => self.clusters.push(std::mem::replace(&mut last, part)),
            }
        }
        self.clusters.push(last);
        let new = &self.changed[..];
        let old = &new.iter().map(|&leaf| Leaf { next: false, ..leaf }).collect::<Vec<_>>()[..];
        let primed = |&leaf: &Leaf| Leaf { next: old.binary_search(&leaf).is_ok(), ..leaf };
        let targets: Vec<_> = states.iter().map(primed).collect();
        self.schedules = [
            Schedule::new(&self.clusters, &[old, inputs].concat(), states, [&[], new], diagrams),
            Schedule::new(&self.clusters, &[new, inputs].concat(), &targets, [old, &[]], diagrams),
        ];
        let read = self.clusters.iter().flat_map(|cluster| &cluster.support).chain(old);
        let levels = read
            .filter(|leaf| inputs.binary_search(leaf).is_err())
            .map(|&leaf| diagrams.level(leaf) & !1);
        self.top = levels.min().unwrap_or(BOTTOM);
        Ok(())
    }

    /// Simplifies the clusters by giving up the transitions from outside `care`.
    pub fn confine(
        &mut self,
        care: &Bdd,
        diagrams: &Diagrams,
        budget: &Budget,
    ) -> Result<(), Stop> {
        for Cluster { function, .. } in &mut self.clusters {
            if let Some(simple) =
                budget.attempt(4 * ATTEMPT, |budget| diagrams.simplify(function, care, budget))?
            {
                *function = simple;
            }
        }
        Ok(())
    }

    pub fn clusters(&self) -> impl Iterator<Item = &Bdd> {
        self.clusters.iter().map(|cluster| &cluster.function)
    }

    pub fn functions(&mut self) -> impl Iterator<Item = &mut Bdd> {
        self.clusters.iter_mut().map(|cluster| &mut cluster.function).chain(&mut self.marks)
    }

    /// The successors of `set`, or its predecessors, by transitions with the mark `via`.
    pub fn image(
        &self,
        set: &Bdd,
        direction: Direction,
        via: Option<Mark>,
        diagrams: &Diagrams,
        budget: &Budget,
    ) -> Result<Bdd, Stop> {
        let (mut set, mut mark) = (set.clone(), via.map(|mark| &self.marks[mark.index()]));
        for (at, recipe) in &self.schedules[direction as usize].0 {
            let cluster = &self.clusters[*at].function;
            let marked = mark.take().map(|mark| diagrams.and(mark, cluster, budget)).transpose()?;
            let product =
                diagrams.product(&set, marked.as_ref().unwrap_or(cluster), recipe, budget);
            set = product.inspect_err(|_| _ = diagrams.recent.replace(Some(set.clone())))?;
        }
        Ok(set)
    }
}
