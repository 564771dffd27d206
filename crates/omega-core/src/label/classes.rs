//! Letter classes: the coarsest partition of the letters in which each label is a union of classes.
//!
//! All labels are split on a proposition at once, and a label that becomes false drops out. So n
//! disjoint labels cost about n log n steps, where refining by one label at a time costs n².

use crate::{Budget, Id, Rows, SliceInterner, Stop, define_id};

use super::{Label, Labels, Shape, TruthTable};

define_id!(
    /// A class of letters, by its position in its [`Classes`].
    pub ClassId, "letter classes"
);
define_id!(MembershipId, "letter classes");
define_id!(ProblemId, "letter classes");

/// The classes of letters that a list of labels does not tell apart.
///
/// Letters that are in none of the labels are in no class.
#[derive(Clone, Debug)]
pub struct Classes {
    letters: Vec<Label>,
    of_label: Rows<ClassId>,
}

impl Classes {
    /// Splits the letters of the labels in `list`.
    pub fn new(list: &[Label], labels: &mut Labels, budget: &Budget) -> Result<Self, Stop> {
        let numbered = list.iter().zip(0..).map(|(&label, position)| (position, label));
        let problem: Vec<_> = numbered.filter(|&(_, label)| label != Label::FALSE).collect();
        let (memberships, problems, solutions) = Default::default();
        let mut splitter = Splitter { labels, budget, memberships, problems, solutions };
        let solved = splitter.split(&problem)?;
        let classes = &splitter.solutions[solved.index()];
        let pairs = classes.iter().enumerate().flat_map(|(class, &(membership, _))| {
            splitter.memberships[membership]
                .iter()
                .map(move |&position| (position as usize, ClassId::at(class)))
        });
        let letters = classes.iter().map(|&(_, letters)| letters).collect();
        Ok(Self { letters, of_label: Rows::grouped(list.len(), pairs) })
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.letters.len()
    }

    /// The letters of `class`.
    #[inline]
    pub fn letters(&self, class: ClassId) -> Label {
        self.letters[class.index()]
    }

    /// The classes that make up the label at `position` of the list, in ascending order.
    #[inline]
    pub fn of_label(&self, position: usize) -> &[ClassId] {
        &self.of_label[position]
    }
}

/// Positions in the list, each with what remains of its label.
type Problem = [(u32, Label)];
/// The letters of each class, sorted by the positions that hold the class.
type Solution = Vec<(MembershipId, Label)>;

struct Splitter<'a> {
    labels: &'a mut Labels,
    budget: &'a Budget,
    memberships: SliceInterner<MembershipId, u32>,
    problems: SliceInterner<ProblemId, (u32, Label)>,
    solutions: Vec<Solution>,
}

impl Splitter<'_> {
    fn split(&mut self, problem: &Problem) -> Result<ProblemId, Stop> {
        self.budget.spend(8 + problem.len())?;
        let id = self.problems.intern(problem)?;
        if id.index() < self.solutions.len() {
            return Ok(id);
        }
        self.solutions.push(Vec::new());
        let Some(top) = problem.iter().filter_map(|&(_, label)| self.labels.top(label)).max()
        else {
            self.solutions[id.index()] = self.split_tables(problem)?;
            return Ok(id);
        };
        let mut halves = [Vec::new(), Vec::new()];
        for &(position, label) in problem {
            let (low, high) = self.labels.cofactors(label, top);
            for (half, rest) in halves.iter_mut().zip([low, high]) {
                half.extend((rest != Label::FALSE).then_some((position, rest)));
            }
        }
        let low = top.descend(|| self.split(&halves[0]))?;
        let high = top.descend(|| self.split(&halves[1]))?;
        let lows = self.solutions[low.index()]
            .iter()
            .map(|&(class, letters)| (class, letters, Label::FALSE));
        let highs = self.solutions[high.index()]
            .iter()
            .map(|&(class, letters)| (class, Label::FALSE, letters));
        let mut both: Vec<_> = lows.chain(highs).collect();
        both.sort_by_key(|&(class, ..)| class);
        self.budget.spend(8 * both.len())?;
        let joined = both.chunk_by(|a, b| a.0 == b.0).map(|same| {
            Ok((same[0].0, self.labels.decision(top, same[0].1, same[same.len() - 1].2)?))
        });
        self.solutions[id.index()] = joined.collect::<Result<_, Stop>>()?;
        Ok(id)
    }

    fn split_tables(&mut self, problem: &Problem) -> Result<Solution, Stop> {
        let table_of = |&(position, label): &(u32, Label)| match self.labels.shape(label) {
            Shape::Table(table) => Some((position, table)),
            Shape::Decision(..) => None,
        };
        let tables: Vec<_> = problem.iter().filter_map(table_of).collect();
        let mut rest = tables.iter().fold(TruthTable::FALSE, |all, &(_, table)| all | table);
        let (mut solution, mut membership) = (Vec::new(), Vec::new());
        loop {
            let Some(letter) = rest.letters().next() else { break };
            self.budget.spend(8 + tables.len())?;
            let mut class = rest;
            membership.clear();
            for &(position, table) in &tables {
                let inside = table.contains(letter);
                class = class & if inside { table } else { !table };
                membership.extend(inside.then_some(position));
            }
            rest = rest & !class;
            solution.push((self.memberships.intern(&membership)?, self.labels.table(class)?));
        }
        solution.sort_unstable();
        Ok(solution)
    }
}
