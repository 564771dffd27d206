//! The letters of a left edge that are worth trying against some right edges.
//!
//! A letter that enables only some of the right edges that another enables is the better choice for
//! a counterexample. So only the classes with a minimal set of edges count, and those are found
//! directly: 30 guards on a proposition each split the letters into 2³⁰ classes, and one is minimal.

use std::ops::Range;

use omega_automaton::label::Shape;
use omega_automaton::{Label, Labels};
use omega_core::{Budget, Id, Rows, SliceInterner, Stop, define_id};

define_id!(SplitId, "sets of labels");

/// How many letters of one label another has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overlap {
    None,
    Some,
    All,
}

/// How many letters of `own`, which has some, are in `other`.
#[inline]
pub(super) fn overlap(
    mut own: Label,
    mut other: Label,
    labels: &mut Labels,
) -> Result<Overlap, Stop> {
    // Most left edges have one letter. Following it makes no new label.
    while let Shape::Decision(top, low, high) = labels.shape(own)
        && (low == Label::FALSE || high == Label::FALSE)
        && other != Label::FALSE
    {
        let holds = low == Label::FALSE;
        match labels.shape(other) {
            Shape::Decision(above, ..) if above > top => break,
            Shape::Decision(same, low, high) if same == top => {
                other = if holds { high } else { low }
            }
            _ => {}
        }
        own = if holds { high } else { low };
    }
    Ok(if other == Label::FALSE || !labels.intersects(own, other)? {
        Overlap::None
    } else if labels.implies(own, other)? {
        Overlap::All
    } else {
        Overlap::Some
    })
}

/// Minimal classes of letters, each list computed once.
#[derive(Debug, Default)]
pub(super) struct MinimalClasses {
    splits: SliceInterner<SplitId, Label>,
    /// For each split, the numbers of its classes.
    classes: Vec<Range<usize>>,
    letters: Vec<Label>,
    guards: Rows<Label>,
}

impl MinimalClasses {
    /// The numbers of the minimal classes into which the guards `split[1..]` cut the label `split[0]`.
    pub fn of(
        &mut self,
        split: &[Label],
        labels: &mut Labels,
        budget: &Budget,
    ) -> Result<Range<usize>, Stop> {
        if let Some(known) = self.splits.get(split) {
            return Ok(self.classes[known.index()].clone());
        }
        let (first, mut rest, mut met) = (self.letters.len(), split[0], Vec::new());
        while rest != Label::FALSE {
            budget.spend(48 * split.len())?;
            // The letters that avoid each guard that they can, and all that meet those that remain.
            let (mut class, mut no_better) = (rest, rest);
            for &guard in &split[1..] {
                match labels.charging(budget, |labels| labels.minus(class, guard))? {
                    Label::FALSE => {
                        met.push(guard);
                        no_better = labels.and(no_better, guard)?;
                    }
                    avoiding => class = avoiding,
                }
            }
            rest = labels.minus(rest, no_better)?;
            self.letters.push(class);
            self.guards.push_row(met.drain(..));
        }
        self.splits.intern(split)?;
        self.classes.push(first..self.letters.len());
        Ok(first..self.letters.len())
    }

    /// The letters of a class, and the guards that have them, in the order of the split.
    pub fn class(&self, class: usize) -> (Label, &[Label]) {
        (self.letters[class], &self.guards[class])
    }
}
