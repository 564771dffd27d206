//! Chooses the order of the bits.
//!
//! The selector comes first. Variables that occur together are placed close to each other, by
//! FORCE (Aloul, Markov and Sakallah, 2003) and then by moving one at a time to its best place.
//! Families of data come last, with the bits of equal weight side by side.

use omega_core::hash::{HashMap, IndexMap, IndexSet};
use omega_core::{Budget, Rows, Stop};

use crate::circuit::{Gate, System, VariableId, Wire};

/// The steps that the improvement of an order may take.
const EFFORT: usize = 3_000_000;

/// A subexpression with no more variables than this ties them together.
const MAX_TIE: usize = 4;

/// The variables that occur together: in a part, in a small subexpression of a large part, or in
/// one of several events.
fn groups(
    system: &System,
    events: &[&[Vec<Wire>]],
    budget: &Budget,
) -> Result<Vec<Vec<VariableId>>, Stop> {
    let mut groups = Vec::new();
    for parts in events {
        let first = groups.len();
        groups.extend(parts.iter().map(|part| system.read_by(part.iter().copied(), |_| true)));
        if events.len() > 1 {
            groups.push(groups[first..].concat());
        }
        budget.check()?;
    }
    let (mut reads, mut ties) =
        (HashMap::<usize, Option<Vec<VariableId>>>::default(), IndexSet::default());
    for gate in system.circuit.cone(events.iter().copied().flatten().flatten().copied()) {
        budget.spend(64)?;
        let own = match system.circuit.gate(gate) {
            Gate::False => Some(Vec::new()),
            Gate::Leaf(leaf) => Some(vec![system.owner(leaf)]),
            Gate::Mux(operands) => {
                let operands = operands.map(|wire| reads[&wire.gate()].as_ref());
                let mut own: Vec<_> = operands.into_iter().flatten().flatten().copied().collect();
                own.sort_unstable();
                own.dedup();
                let is_small = own.len() <= MAX_TIE && !operands.contains(&None);
                if !is_small {
                    ties.extend(operands.into_iter().flatten().cloned());
                }
                is_small.then_some(own)
            }
        };
        reads.insert(gate, own);
    }
    groups.extend(ties);
    Ok(groups)
}

/// The bits of `variables`, from the top, for events with the given parts.
pub(super) fn order(
    system: &System,
    variables: &[VariableId],
    selector: Option<VariableId>,
    events: &[&[Vec<Wire>]],
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    let groups = &groups(system, events, budget)?;
    let mut families: IndexMap<VariableId, Vec<VariableId>> = IndexMap::default();
    for &id in variables.iter().filter(|&&id| Some(id) != selector) {
        families.entry(system[id].family).or_default().push(id);
    }
    let mut weights: IndexMap<Vec<usize>, f64> = IndexMap::default();
    for group in groups {
        let members = group.iter().filter(|&&id| Some(id) != selector);
        let mut edge: Vec<_> =
            members.filter_map(|&id| families.get_index_of(&system[id].family)).collect();
        edge.sort_unstable();
        edge.dedup();
        if edge.len() > 1 {
            *weights.entry(edge).or_default() += 1.0;
        }
    }
    let graph = Hypergraph::new(families.len(), weights);
    let mut blocks = graph.arrange(budget)?;
    blocks.sort_by_key(|&block| families[block].len() > 1);
    let mut bits: Vec<_> =
        selector.into_iter().flat_map(|id| system[id].bits.clone().rev()).collect();
    for block in blocks {
        let members: Vec<_> = arrange_family(&families[block], groups, budget)?;
        for weight in (0..members.iter().map(|&id| system[id].bits.len()).max().unwrap_or(0)).rev()
        {
            bits.extend(members.iter().filter_map(|&id| system[id].bits.clone().nth(weight)));
        }
    }
    Ok(bits)
}

/// The members of one family, arranged among themselves.
fn arrange_family(
    members: &[VariableId],
    groups: &[Vec<VariableId>],
    budget: &Budget,
) -> Result<Vec<VariableId>, Stop> {
    if members.len() < 3 {
        return Ok(members.to_vec());
    }
    let index: HashMap<_, _> = members.iter().copied().zip(0..).collect();
    let edges = groups.iter().map(|group| {
        let mut edge: Vec<usize> = group.iter().filter_map(|id| index.get(id).copied()).collect();
        edge.sort_unstable();
        edge.dedup();
        edge
    });
    let graph = Hypergraph::new(
        members.len(),
        edges.filter(|edge| edge.len() > 1).map(|edge| (edge, 1.0)).collect(),
    );
    Ok(graph.arrange(budget)?.into_iter().map(|at| members[at]).collect())
}

struct Hypergraph {
    edges: Rows<usize>,
    weights: Vec<f64>,
    /// The edges of each vertex.
    incident: Rows<usize>,
}

fn positions(order: &[usize]) -> Vec<usize> {
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &vertex)| positions[vertex] = at);
    positions
}

impl Hypergraph {
    fn new(vertices: usize, edges: IndexMap<Vec<usize>, f64>) -> Self {
        let pins = edges
            .keys()
            .enumerate()
            .flat_map(|(edge, members)| members.iter().map(move |&vertex| (vertex, edge)));
        let incident = Rows::grouped(vertices, pins);
        // A small edge is a tight bond, and a large one is long in any order.
        let weights = edges
            .iter()
            .map(|(members, count)| count.sqrt() / (members.len() as f64).sqrt())
            .collect();
        Self { edges: edges.into_keys().collect(), weights, incident }
    }

    /// The first and last position of the members of `edge`, other than `except`.
    fn span(&self, edge: usize, positions: &[usize], except: usize) -> (usize, usize) {
        let members = self.edges[edge].iter().filter(|&&vertex| vertex != except);
        members.fold((usize::MAX, 0), |(low, high), &vertex| {
            (low.min(positions[vertex]), high.max(positions[vertex]))
        })
    }

    fn cost(&self, order: &[usize]) -> f64 {
        let positions = positions(order);
        let spans = (0..self.edges.len()).map(|edge| self.span(edge, &positions, usize::MAX));
        spans.zip(&self.weights).map(|((low, high), weight)| (high - low) as f64 * weight).sum()
    }

    /// The better of the declared order and that of FORCE, each improved.
    fn arrange(&self, budget: &Budget) -> Result<Vec<usize>, Stop> {
        let declared: Vec<_> = (0..self.incident.len()).collect();
        let forced = self.force(declared.clone());
        let [declared, forced] = [declared, forced].map(|order| self.improve(order));
        budget.check()?;
        Ok(if self.cost(&forced) < 0.95 * self.cost(&declared) { forced } else { declared })
    }

    /// Moves each vertex to the mean of the centres of its edges, again and again.
    fn force(&self, mut order: Vec<usize>) -> Vec<usize> {
        for _ in 0..(EFFORT / (1 + self.edges.items().len())).min(60) {
            let positions = positions(&order);
            let centre = |members: &[usize]| {
                members.iter().map(|&v| positions[v] as f64).sum::<f64>() / members.len() as f64
            };
            let centres: Vec<_> = self.edges.iter().map(centre).collect();
            let pull = |(vertex, edges): (usize, &[usize])| {
                let own = (1e-6 * positions[vertex] as f64, 1e-6);
                let (sum, total) = edges.iter().fold(own, |(sum, total), &e| {
                    (sum + self.weights[e] * centres[e], total + self.weights[e])
                });
                sum / total
            };
            let goals: Vec<_> = self.incident.iter().enumerate().map(pull).collect();
            order.sort_by(|&a, &b| goals[a].total_cmp(&goals[b]));
        }
        order
    }

    /// Moves one vertex at a time to the gap where the edges are shortest in sum.
    fn improve(&self, mut order: Vec<usize>) -> Vec<usize> {
        let (count, mut moved) = (order.len(), true);
        let mut moves_left = EFFORT / (1 + count + self.edges.items().len());
        while std::mem::take(&mut moved) {
            for vertex in (0..count).take(moves_left) {
                let mut positions = positions(&order);
                let old = positions[vertex];
                order.remove(old);
                positions.iter_mut().for_each(|at| *at -= usize::from(*at > old));
                // The cost of each gap, as its first and second differences.
                let (mut jumps, mut bends, mut slope) =
                    (vec![0.0; count + 1], vec![0.0; count + 1], 0.0);
                for (edge, weight) in self.weights.iter().enumerate() {
                    let (low, high) = self.span(edge, &positions, vertex);
                    if self.incident[vertex].binary_search(&edge).is_ok() {
                        slope -= weight;
                        bends[low + 1] += weight;
                        bends[high + 2] += weight;
                    } else {
                        jumps[low + 1] += weight;
                        jumps[high + 1] -= weight;
                    }
                }
                let mut costs = vec![0.0; count];
                for gap in 1..count {
                    slope += bends[gap];
                    costs[gap] = costs[gap - 1] + slope + jumps[gap];
                }
                let best =
                    (0..count).fold(
                        old,
                        |best, gap| if costs[gap] < costs[best] - 1e-6 { gap } else { best },
                    );
                order.insert(best, vertex);
                moved |= best != old;
            }
            moves_left = moves_left.saturating_sub(count);
        }
        order
    }
}
