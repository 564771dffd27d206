//! Reads Aldebaran files: `des (initial, edges, states)`, then a line `(from, "action", to)` for each edge.

use omega_core::syntax::{lines, offset};
use omega_core::{Budget, ReadError, Source};

use super::{Network, Part};
use crate::Lts;

/// The three fields of `(a, b, c)`. The middle one may hold commas.
fn fields(text: &str) -> Option<[&str; 3]> {
    let (first, rest) = text.trim().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (second, third) = rest.rsplit_once(',')?;
    Some([first, second, third].map(str::trim))
}

impl Network {
    pub(super) fn read_aldebaran<'s>(
        &mut self,
        source: &'s Source,
        budget: &Budget,
    ) -> Result<(), ReadError> {
        let error = |part: &str, cause: &str| {
            let start = offset(part, source.text());
            source.error(start..start + part.len(), cause)
        };
        let number = |text: &str| match text.parse::<u64>() {
            Err(_) if text.contains('/') => {
                Err(error(text, "probabilistic transitions are not supported"))
            }
            parsed => parsed.map_err(|_| error(text, "expected a number")),
        };
        let mut lines = lines(source.text());
        let header = lines.next().unwrap_or(source.text());
        let [initial, edges, states] = header
            .strip_prefix("des")
            .and_then(fields)
            .ok_or_else(|| error(header, "expected `des (INITIAL, EDGES, STATES)`"))?;
        let (announced, states) = (number(edges)?, number(states)?);
        // The name of a state is its number, spelt plainly.
        let state = |text: &'s str| match number(text)? {
            0 if states > 0 => Ok("0"),
            state if state < states => Ok(text.trim_start_matches(['+', '0'])),
            _ => Err(error(
                text,
                &format!("the header announces {states} states, which count from 0"),
            )),
        };
        let (mut lts, mut count) = (Lts::default(), 0);
        lts.start(state(initial)?)?;
        for line in lines {
            budget.spend(64)?;
            lts.states.look_ahead(&source.text()[offset(line, source.text())..]);
            let [from, label, to] =
                fields(line).ok_or_else(|| error(line, "expected `(FROM, \"ACTION\", TO)`"))?;
            let label = match label.strip_prefix('"') {
                Some(rest) => rest
                    .strip_suffix('"')
                    .ok_or_else(|| error(label, "this quote is never closed"))?,
                None => label,
            };
            let action = self
                .actions
                .get(label)
                .map_or_else(|| self.actions.intern(label.to_owned()), Ok)?;
            lts.edge(state(from)?, action, state(to)?)?;
            count += 1;
        }
        if count != announced {
            return Err(error(
                edges,
                &format!("the header announces {announced} edges, but there are {count}"),
            ));
        }
        self.components.insert("state".to_owned(), lts);
        self.composition.push(Part::Component(0));
        Ok(())
    }
}
