//! Products and unions.

use omega_core::batch::{BATCH, batched};
use omega_core::hash::HashMap;
use omega_core::{Budget, Id, IdTable, Key, Rows, StateId, Stop};

use super::align::Aligned;
use super::formula::{Formula, Goals};
use crate::acceptance::{Atom, MarkTable, SetId, Term};
use crate::{Acceptance, Edge, Graph, Labels, Marks, OmegaAutomaton};

/// The synchronous product of two graphs over one [`Labels`].
#[derive(Clone, Debug)]
pub struct Product {
    /// The pairs that the start pairs reach, numbered breadth first.
    pub graph: Graph,
    /// The pair behind each state.
    pub pairs: Vec<(StateId, StateId)>,
}

impl Product {
    /// Explores the product from `starts`. `marks` gives an edge its marks, from those of the left
    /// and the right edge.
    pub fn new(
        left: &Graph,
        right: &Graph,
        starts: impl IntoIterator<Item = (StateId, StateId)>,
        marks: impl FnMut(Marks, Marks) -> Result<Marks, Stop>,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        Self::within(left, right, starts, |_, _| true, marks, labels, budget)
    }

    /// Like [`new`](Self::new), with edges only into the pairs that `keep` passes.
    pub fn within(
        left: &Graph,
        right: &Graph,
        starts: impl IntoIterator<Item = (StateId, StateId)>,
        keep: impl Fn(StateId, StateId) -> bool,
        mut marks: impl FnMut(Marks, Marks) -> Result<Marks, Stop>,
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut ids, mut graph) = (PairIds::new(left, right), Graph::default());
        for pair in starts {
            budget.spend(8)?;
            ids.intern(pair, ids.key(pair))?;
            budget.check_states(ids.pairs.len())?;
        }
        graph.initial.extend(StateId::range(ids.pairs.len()));
        let (left, right) = (by_label(left, budget)?, by_label(right, budget)?);
        let same_label = |a: &Edge, b: &Edge| a.label == b.label;
        let (mut row, mut right_groups, mut steps) = (Vec::new(), Vec::new(), Rows::default());
        // A batch of states at a time, so that the cache misses of each stage overlap.
        while let waiting @ [_, ..] = &ids.pairs[graph.state_count()..] {
            steps.clear();
            let rows = |&(p, q): &Pair| (left.fetch(p.index()), right.fetch(q.index()));
            for (left, right) in batched(waiting.iter().take(BATCH).map(rows)) {
                right_groups.clear();
                right_groups.extend(right.chunk_by(same_label));
                for ones in left.chunk_by(same_label) {
                    budget.spend(4 + 2 * right_groups.len())?;
                    for &others in &right_groups {
                        if !labels.intersects(ones[0].label, others[0].label)? {
                            continue;
                        }
                        let label = labels.and(ones[0].label, others[0].label)?;
                        for one in ones {
                            budget.spend(16 * others.len())?;
                            for other in
                                others.iter().filter(|other| keep(one.target, other.target))
                            {
                                let pair = (one.target, other.target);
                                steps.push((
                                    pair,
                                    ids.key(pair),
                                    marks(one.marks, other.marks)?,
                                    label,
                                ));
                            }
                        }
                    }
                }
                steps.close_row();
                if steps.items().len() > 8 * BATCH {
                    break;
                }
            }
            for steps in steps.iter() {
                for &(pair, key, marks, label) in steps {
                    row.push(Edge { target: ids.intern(pair, key)?, marks, label });
                }
                budget.check_states(ids.pairs.len())?;
                graph.push_state(&mut row, labels)?;
            }
        }
        Ok(Self { graph, pairs: ids.pairs })
    }

    /// All pairs of initial states.
    pub fn initial_pairs(left: &Graph, right: &Graph) -> impl Iterator<Item = (StateId, StateId)> {
        left.initial.iter().flat_map(|&p| right.initial.iter().map(move |&q| (p, q)))
    }
}

/// The edges of each state with equal labels side by side, so that two labels meet only once.
fn by_label(graph: &Graph, budget: &Budget) -> Result<Rows<Edge>, Stop> {
    let mut edges = graph.edges.clone();
    for state in 0..edges.len() {
        budget.spend(1 + 2 * edges[state].len())?;
        edges[state].sort_unstable_by_key(|edge| (edge.label, edge.target, edge.marks));
    }
    Ok(edges)
}

type Pair = (StateId, StateId);

/// Numbers pairs by hashing, and in a matrix once they are enough to repay clearing it.
struct PairIds {
    pairs: Vec<Pair>,
    width: usize,
    cells: usize,
    /// The id plus one, so that untouched memory means "new".
    matrix: Vec<u32>,
    sparse: IdTable<StateId>,
}

impl PairIds {
    const CELLS_PER_PAIR: usize = 64;
    const MAX_CELLS: usize = 1 << 24;

    fn new(left: &Graph, right: &Graph) -> Self {
        let (width, (pairs, matrix, sparse)) = (right.state_count(), Default::default());
        Self { pairs, width, cells: left.state_count().saturating_mul(width), matrix, sparse }
    }

    #[cold]
    fn move_to_matrix(&mut self) {
        self.matrix = vec![0; self.cells];
        self.sparse = IdTable::default();
        for (&(left, right), id) in self.pairs.iter().zip(1..) {
            self.matrix[left.index() * self.width + right.index()] = id;
        }
    }

    #[inline]
    fn key(&self, pair: Pair) -> Option<Key> {
        self.matrix.is_empty().then(|| self.sparse.key(&pair))
    }

    #[inline]
    fn intern(&mut self, pair: Pair, key: Option<Key>) -> Result<StateId, Stop> {
        let fresh = self.pairs.len();
        if self.matrix.is_empty()
            && self.cells <= Self::MAX_CELLS.min(Self::CELLS_PER_PAIR * (fresh + 64))
        {
            self.move_to_matrix();
        }
        let id = if let Some(key) = key.filter(|_| self.matrix.is_empty()) {
            self.sparse.intern(key, |id| self.pairs[id.index()] == pair, fresh)?
        } else {
            let cell = &mut self.matrix[pair.0.index() * self.width + pair.1.index()];
            if *cell == 0 {
                *cell = StateId::new(fresh)?.raw() + 1;
            }
            StateId::from_raw(*cell - 1)
        };
        if id.index() == fresh {
            self.pairs.push(pair);
        }
        Ok(id)
    }
}

/// The goals of both conditions, if both are generalised Büchi; with `dual`, generalised co-Büchi.
fn goals_of(operands: [&OmegaAutomaton; 2], dual: bool) -> Option<[Goals; 2]> {
    let [left, right] = operands.map(|operand| {
        let formula = Formula::new(&operand.acceptance);
        if dual { formula.dual().goals() } else { formula.goals() }
    });
    Some([left?, right?])
}

/// The formula of `acceptance`, with `offset` added to each set.
fn shifted(acceptance: &Acceptance, offset: usize) -> impl Iterator<Item = Term> {
    let shift = move |atom: Atom| Atom { set: SetId::at(atom.set.index() + offset), ..atom };
    acceptance.postfix().iter().map(move |&term| match term {
        Term::Inf(atom) => Term::Inf(shift(atom)),
        Term::Fin(atom) => Term::Fin(shift(atom)),
        other => other,
    })
}

/// Gives each edge the sets that `sets` lists for its old marks.
fn remark(
    graph: &mut Graph,
    table: &mut MarkTable,
    sets: impl Fn(Marks) -> Vec<usize>,
    budget: &Budget,
) -> Result<(), Stop> {
    let mut known = HashMap::default();
    for edge in graph.edges.items_mut() {
        budget.spend(4)?;
        if !known.contains_key(&edge.marks) {
            let sets = sets(edge.marks);
            budget.spend(8 * sets.len())?;
            known.insert(edge.marks, table.marks(sets.into_iter().map(SetId::at))?);
        }
        edge.marks = known[&edge.marks];
    }
    Ok(())
}

/// The new sets of an edge, from its operand (0 or 1) and its old marks.
type Recolouring<'a> = Box<dyn Fn(usize, Marks) -> Vec<usize> + 'a>;

/// The condition `left operator right`, over the sets of both side by side.
///
/// In a disjunction, a condition that would accept the other side's runs also asks for a new set,
/// which all edges of its own side are in.
fn side_by_side(
    operands: [&OmegaAutomaton; 2],
    operator: Term,
) -> Result<(Acceptance, Recolouring<'_>), Stop> {
    let (mut count, mut terms, mut sides) = (0, Vec::new(), Vec::new());
    for OmegaAutomaton { acceptance, .. } in operands {
        let (offset, guard) = (count, SetId::new(count + acceptance.set_count())?);
        let guarded = operator == Term::Or && acceptance.accepts(|atom| atom.negated);
        terms.extend(shifted(acceptance, offset));
        terms.extend([Term::Inf(guard.into()), Term::And].into_iter().filter(|_| guarded));
        count = guard.index() + usize::from(guarded);
        sides.push((offset, guarded.then_some(guard.index())));
    }
    terms.push(operator);
    let acceptance = Acceptance::from_postfix(count, terms).expect("two formulas and an operator");
    let sets = move |side: usize, marks| {
        let (offset, guard) = sides[side];
        operands[side].mark_table.sets(marks).map(|set| set.index() + offset).chain(guard).collect()
    };
    Ok((acceptance, Box::new(sets)))
}

/// Aligns two automata, and recolours both into one table of marks.
fn prepare(
    [left, right]: [&OmegaAutomaton; 2],
    sets: &Recolouring,
    budget: &Budget,
) -> Result<(Aligned, MarkTable), Stop> {
    let (mut aligned, mut table) = (Aligned::new(left, right, budget)?, MarkTable::default());
    remark(&mut aligned.left, &mut table, |marks| sets(0, marks), budget)?;
    remark(&mut aligned.right, &mut table, |marks| sets(1, marks), budget)?;
    Ok((aligned, table))
}

impl OmegaAutomaton {
    /// An automaton for the words that both accept, over the alphabet of [`Aligned`].
    ///
    /// Two generalised Büchi conditions give another. So do two generalised co-Büchi conditions,
    /// if that takes at most [`Marks::INLINE`] sets.
    pub fn product(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        budget.enter("building the product");
        let operands = [self, other];
        let met = |goals: &[Goals; 2], side: usize, marks| -> Vec<usize> {
            goals[side].met(marks, &operands[side].mark_table).collect()
        };
        let few = |[left, right]: &[Goals; 2]| left.len() * right.len() <= Marks::INLINE;
        let (acceptance, sets): (_, Recolouring) = if let Some(goals) = goals_of(operands, false) {
            let (offset, count) = (goals[0].len(), goals[0].len() + goals[1].len());
            let sets = move |side, marks| {
                met(&goals, side, marks).iter().map(|goal| goal + side * offset).collect()
            };
            (Acceptance::generalized_buchi(count), Box::new(sets))
        } else if let Some(goals) = goals_of(operands, true).filter(few) {
            // A set for each pair of sets, with the edges of both.
            let (width, count) = (goals[1].len(), goals[0].len() * goals[1].len());
            let sets = move |side, marks| {
                let met = met(&goals, side, marks);
                (0..count).filter(|set| met.contains(&[set / width, set % width][side])).collect()
            };
            (Acceptance::generalized_co_buchi(count), Box::new(sets))
        } else {
            side_by_side(operands, Term::And)?
        };
        let (Aligned { alphabet, mut labels, left, right }, mut mark_table) =
            prepare(operands, &sets, budget)?;
        let (starts, both) = (Product::initial_pairs(&left, &right), |a, b| mark_table.union(a, b));
        let Product { graph, .. } = Product::new(&left, &right, starts, both, &mut labels, budget)?;
        Ok(Self { mark_table, ..Self::new(alphabet, labels, acceptance, graph) })
    }

    /// An automaton for the words that either accepts, over the alphabet of [`Aligned`]: the states
    /// of `self`, then those of `other`, with their names.
    ///
    /// Two generalised Büchi conditions give another, and so do two generalised co-Büchi conditions.
    pub fn union(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        let operands = [self, other];
        let alike =
            [false, true].into_iter().find_map(|dual| Some((dual, goals_of(operands, dual)?)));
        let (acceptance, sets): (_, Recolouring) = match alike {
            Some((dual, goals)) => {
                // A set with all edges of a side changes neither kind of condition there.
                let count = goals[0].len().max(goals[1].len());
                let sets = move |side: usize, marks| {
                    let met = goals[side].met(marks, &operands[side].mark_table);
                    met.chain(goals[side].len()..count).collect()
                };
                let buchi = Acceptance::generalized_buchi(count);
                (if dual { buchi.dual() } else { buchi }, Box::new(sets))
            }
            None => side_by_side(operands, Term::Or)?,
        };
        let (Aligned { alphabet, labels, left: mut graph, right }, mark_table) =
            prepare(operands, &sets, budget)?;
        let count = StateId::new(self.state_count() + other.state_count())?.index();
        budget.check_states(count)?;
        let moved = |state: StateId| StateId::at(self.state_count() + state.index());
        graph.initial.extend(right.initial.iter().copied().map(moved));
        for row in right.edges.iter() {
            graph
                .edges
                .push_row(row.iter().map(|edge| Edge { target: moved(edge.target), ..*edge }));
        }
        let mut state_names = self.state_names.clone();
        if operands.iter().any(|operand| !operand.state_names.is_empty()) {
            state_names.resize(self.state_count(), None);
            state_names.extend_from_slice(&other.state_names);
            state_names.resize(count, None);
        }
        Ok(Self { mark_table, state_names, ..Self::new(alphabet, labels, acceptance, graph) })
    }
}
