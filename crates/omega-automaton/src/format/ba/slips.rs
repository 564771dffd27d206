//! Finds typos in BA, where nearly any text is a name, so that they do not silently change the language.

use omega_core::set::FixedBitSet;
use omega_core::{Id, Names, StateId};

use super::is_bracketed;

const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

/// Whether a line with this symbol is meant as a comment, which BA does not have.
pub(super) fn is_comment(symbol: &str) -> bool {
    ["# ", "#\t", "//"].iter().any(|start| symbol.starts_with(start))
}

/// Whether `line`, which is no state, lists others: `[0] [1]`, `0,1` or `[0, 1]`.
pub(super) fn is_list(line: &str, states: &Names<StateId>) -> bool {
    let bare = line.split(|c| SEPARATORS.contains(&c) || c == '[' || c == ']');
    let mut bare = bare.filter(|part| !part.is_empty()).peekable();
    line.split(SEPARATORS).any(|part| states.get(part).is_some())
        || bare.peek().is_some() && bare.all(|part| states.get(&format!("[{part}]")).is_some())
}

/// Whether `name` seems to have taken in stray text, as from `a,[0]-->[1]`, `a,b,0->1` or `a,0->1;`.
pub(super) fn is_odd(name: &str, states: &Names<StateId>) -> bool {
    let is_state = |part| part != name && (is_bracketed(part) || states.get(part).is_some());
    if is_bracketed(name) {
        // The writer puts any name in brackets, but none that has a comma.
        let end = memchr::memchr(b']', name.as_bytes()).map_or(0, |at| at + 1);
        return name[end..].starts_with(',') && states.get(&name[..end]).is_some();
    }
    name.contains('[') != name.contains(']')
        || is_state(name.trim_start_matches('>').trim_end_matches(['-', ';', ',']))
        || name.split(',').any(is_state)
        || name.split_whitespace().all(is_state)
}

/// A state with an odd name that transitions only leave, or only enter. A line of its own vouches
/// for it, unless the slip is one that people make on every line.
pub(super) fn find<'a>(
    states: &'a Names<StateId>,
    with_own_line: &FixedBitSet,
    ends: impl Iterator<Item = (StateId, StateId)>,
) -> Option<&'a str> {
    let is_doubtful = |&state: &StateId| {
        let name = states.name(state);
        (!with_own_line.contains(state.index()) || name.ends_with([';', ',']))
            && is_odd(name, states)
    };
    let mut doubtful = StateId::range(states.len()).filter(is_doubtful).peekable();
    doubtful.peek()?;
    let mut roles = vec![[false; 2]; states.len()];
    for (from, to) in ends {
        (roles[from.index()][0], roles[to.index()][1]) = (true, true);
    }
    doubtful
        .find(|state| roles[state.index()][0] != roles[state.index()][1])
        .map(|state| states.name(state))
}
