//! From text to a game.

use std::str::FromStr;

use omega_core::parallel::both;
use omega_core::{Budget, Id, ReadError, Source, StateId};

use super::cursor::Cursor;
use crate::{Game, GameBuilder};

/// A text of so many bytes repays a second thread.
const LARGE: usize = 1 << 19;

/// Vertices as the file has them: in its order, and with its numbers for their successors.
#[derive(Default)]
struct Listing {
    numbers: Vec<u32>,
    parts: GameBuilder,
}

impl Listing {
    #[inline]
    fn vertex(&mut self, cursor: &mut Cursor) -> Result<(), ReadError> {
        self.numbers.push(cursor.number("a vertex")?);
        self.parts.priorities.push(cursor.number("a priority")?);
        self.parts.owners.push(cursor.player()?);
        loop {
            self.parts.edges.push(StateId::from_raw(cursor.number("a successor")?));
            if !cursor.eat(b',') {
                break;
            }
        }
        self.parts.edges.close_row();
        cursor.skip_label()?;
        cursor.end()
    }

    /// Adds the vertices that begin before `end`.
    fn read(&mut self, cursor: &mut Cursor, end: usize, budget: &Budget) -> Result<(), ReadError> {
        while cursor.at < end && cursor.peek().is_some() {
            let at = cursor.at;
            self.vertex(cursor)?;
            budget.spend(cursor.at - at)?;
        }
        Ok(())
    }

    /// A second thread starts at a `;` in the middle. That may prove to lie in a label.
    fn new(mut cursor: Cursor, budget: &Budget) -> Result<Self, ReadError> {
        let (text, mut listing) = (cursor.source.text().as_bytes(), Self::default());
        listing.vertex(&mut cursor)?;
        let half = text.len() * 9 / 16;
        let ends_line = |pair: &[u8]| matches!(pair, b";\n" | b";\r");
        if text.len() >= LARGE
            && budget.threads() > 1
            && let Some(offset) = text[half..].windows(2).position(ends_line)
        {
            let (middle, mut ahead, share) = (half + offset + 1, cursor, budget.clone());
            ahead.at = middle;
            let second = || {
                let mut rest = Self::default();
                rest.read(&mut ahead, usize::MAX, &share).map(|()| rest)
            };
            let (first, rest) = both(true, || listing.read(&mut cursor, middle, budget), second);
            first?;
            if let (true, Ok(Self { numbers, parts })) = (cursor.at == middle, rest) {
                listing.numbers.extend(numbers);
                listing.parts.priorities.extend(parts.priorities);
                listing.parts.owners.extend(parts.owners);
                parts
                    .edges
                    .iter()
                    .for_each(|row| listing.parts.edges.push_row(row.iter().copied()));
                cursor = ahead;
            }
        }
        listing.read(&mut cursor, usize::MAX, budget).map(|()| listing)
    }
}

/// Reads a game. Labels are dropped. Without a `start`, plays begin at the lowest vertex.
pub fn read_game(source: &Source, budget: &Budget) -> Result<Game, ReadError> {
    let mut cursor = Cursor::new(source);
    cursor.header("parity")?;
    let start = cursor.header("start")?;
    let Listing { numbers, mut parts } = Listing::new(cursor, budget)?;
    let count = numbers.len();
    budget.check_states(count)?;

    // Places take more memory than they are worth, so a fault finds its own.
    let fault = |entry: usize, skipped_numbers: usize, cause: String| {
        let (mut cursor, mut before) = (cursor, Listing::default());
        (0..entry).for_each(|_| _ = before.vertex(&mut cursor));
        (0..skipped_numbers).for_each(|_| _ = (cursor.number(""), cursor.eat(b',')));
        cursor.peek();
        source.error(cursor.at..cursor.at + 1, cause)
    };
    let undefined = |number| format!("vertex {number} is used here, but never defined");
    let mut order = Vec::new();
    if !numbers.is_sorted_by(|a, b| a < b) {
        order.extend(numbers.iter().copied().zip(StateId::range(count)));
        order.sort_unstable();
        if let Some(&[_, (number, entry)]) = order.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(fault(entry.index(), 0, format!("vertex {number} is defined twice")));
        }
    }
    let mut sorted = if order.is_empty() { numbers } else { order.iter().map(|e| e.0).collect() };
    if sorted[count - 1] as usize == count - 1 {
        sorted = Vec::new();
    }
    let id = |number: u32| {
        let index =
            if sorted.is_empty() { Ok(number as usize) } else { sorted.binary_search(&number) };
        index.ok().filter(|&index| index < count).map(StateId::at).ok_or(number)
    };
    if !sorted.is_empty() || parts.edges.items().iter().max() >= Some(&StateId::at(count)) {
        for entry in 0..count {
            budget.spend(32 * parts.edges[entry].len())?;
            for (successor, place) in parts.edges[entry].iter_mut().zip(3..) {
                *successor =
                    id(successor.raw()).map_err(|number| fault(entry, place, undefined(number)))?;
            }
        }
    }
    let start = start.map_or(Ok(StateId::at(0)), |(number, at)| {
        id(number).map_err(|number| source.error(at..at + 1, undefined(number)))
    })?;
    if !order.is_empty() {
        let listed = std::mem::take(&mut parts);
        for entry in order.into_iter().map(|(_, entry)| entry.index()) {
            let successors = listed.edges[entry].iter().copied();
            parts.vertex(listed.priorities[entry], listed.owners[entry], successors)?;
        }
    }
    let mut game = parts.finish(start).expect("every vertex was looked up");
    game.numbers = sorted;
    Ok(game)
}

/// Reads PGSolver's format.
///
/// ```
/// let game: omega_parity::Game = "0 2 0 0,1; 1 1 1 0;".parse()?;
/// assert_eq!(game.edge_count(), 3);
/// # Ok::<(), omega_parity::ReadError>(())
/// ```
impl FromStr for Game {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        read_game(&Source::new("<text>", text), &Budget::unlimited())
    }
}
