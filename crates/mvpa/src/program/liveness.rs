//! Which variables of a procedure may still be read. Frames forget the others, and so merge.

use omega_core::{Budget, Id, Stop, set};

use super::expression::Expression;
use super::{Action, Program, Slot};

impl Action {
    pub(super) fn reads(&self) -> impl Iterator<Item = Slot> {
        let expressions = match self {
            Self::Skip | Self::Atomic => &[],
            Self::Assign(_, value) | Self::Test(value) | Self::Return(value) => value.as_slice(),
            Self::Assume(test) | Self::Assert(test) => std::slice::from_ref(test),
            Self::Call { arguments, .. } => &arguments[..],
        };
        expressions.iter().flat_map(Expression::reads)
    }

    pub(super) fn writes(&self) -> Option<Slot> {
        match *self {
            Self::Assign(slot, _) => Some(slot),
            Self::Call { target, .. } => target,
            _ => None,
        }
    }
}

pub(super) fn analyse(program: &mut Program, budget: &Budget) -> Result<(), Stop> {
    let Program { shared, procedures, statements, .. } = program;
    let local = |slot: Slot| slot.checked_sub(shared.len());
    for procedure in procedures {
        let (body, words) = (procedure.body.clone(), set::words_for(procedure.variables.len()));
        budget.reserve(body.len().saturating_mul(8 * words))?;
        // Where a statement leads if it has no link: behind its atomic block, which is the latest one.
        let mut behind = None;
        let successors = statements[body.clone()].iter().map(|statement| match statement.action {
            Action::Atomic => {
                behind = statement.next;
                [statement.other.or(behind), None]
            }
            Action::Return(_) => [None; 2],
            Action::Test(_) => [statement.next.or(behind), statement.other.or(behind)],
            _ => [statement.next.or(behind), None],
        });
        let (successors, mut live, mut has_changed): (Vec<_>, _, _) =
            (successors.collect(), vec![0; words], true);
        while std::mem::take(&mut has_changed) {
            for (at, successors) in body.clone().zip(&successors).rev() {
                live.fill(0);
                for next in successors.iter().flatten() {
                    set::include(&mut live, &statements[next.index()].live);
                }
                let (statement, mut work) = (&mut statements[at], 8 + 2 * words);
                statement.action.writes().and_then(local).inspect(|&it| set::remove(&mut live, it));
                let reads = statement.action.reads().inspect(|_| work += 1);
                reads.filter_map(local).for_each(|variable| set::insert(&mut live, variable));
                budget.spend(work)?;
                has_changed |= statement.live != live;
                statement.live.clone_from(&live);
            }
        }
    }
    Ok(())
}
