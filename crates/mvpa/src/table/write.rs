//! Writes the `.mvpa` format.

use std::fmt::{self, Display};

use omega_core::{Id, StateId};

use super::Table;
use crate::{Kind, Mvpa, Transition};

impl Table {
    /// What a transition does to its stack, as in a file: ` push g`, ` pop g`, ` pop _` or nothing.
    pub(super) fn action(&self, step: Transition) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str(match self.role(&step.symbol).kind {
                Kind::Internal => return Ok(()),
                Kind::Call => " push ",
                Kind::Return => " pop ",
            })?;
            f.write_str(&step.top.map_or("_".into(), |top| self.stack_symbol_name(top)))
        })
    }

    /// One of the transitions, as a line of a file.
    pub fn show(&self, step: Transition) -> impl Display {
        fmt::from_fn(move |f| {
            let (source, target) = (self.state_name(step.source), self.state_name(step.target));
            [&source, " ", self.alphabet.name(step.symbol), " -> ", &target]
                .into_iter()
                .try_for_each(|it| f.write_str(it))?;
            self.action(step).fmt(f)
        })
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mvpa 1\nstacks {}", self.stacks())?;
        let mut last = None;
        for symbol in self.alphabet.symbols() {
            let role = self.role(&symbol);
            if last.replace(role) != Some(role) {
                write!(f, "\n{role}")?;
            }
            write!(f, " {}", self.alphabet.name(symbol))?;
        }
        f.write_str("\ninitial")?;
        self.initial.iter().try_for_each(|&state| write!(f, " {}", self.state_name(state)))?;
        f.write_str("\nfinal")?;
        self.accepting
            .ones()
            .try_for_each(|it| write!(f, " {}", self.state_name(StateId::at(it))))?;
        f.write_str("\n")?;
        self.transitions().try_for_each(|step| writeln!(f, "{}", self.show(step)))
    }
}
