//! Moves labels between stores, so that working results can stay in a store that is thrown away.

use omega_core::Stop;
use omega_core::hash::HashMap;

use super::{Label, Labels, Shape};

/// The copies, in one store, of the labels of another.
#[derive(Default)]
pub(crate) struct Copies(HashMap<Label, Label>);

impl Copies {
    /// `label` of the store `from`, in the store `to`.
    pub(crate) fn copy(
        &mut self,
        label: Label,
        from: &Labels,
        to: &mut Labels,
    ) -> Result<Label, Stop> {
        if label == Label::FALSE || label == Label::TRUE {
            return Ok(label);
        }
        if let Some(&copy) = self.0.get(&label) {
            return Ok(copy);
        }
        let copy = match from.shape(label) {
            Shape::Table(table) => to.table(table)?,
            Shape::Decision(top, low, high) => {
                let mut copy = |half| top.descend(|| self.copy(half, from, to));
                let (low, high) = (copy(low)?, copy(high)?);
                to.decision(top, low, high)?
            }
        };
        self.0.insert(label, copy);
        Ok(copy)
    }

    /// Forgets all copies, for when one of the stores is replaced.
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}
