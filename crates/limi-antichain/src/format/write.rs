//! The writers for Timbuk and Mata.

use std::borrow::Cow;

use omega_core::batch::batched;
use omega_core::syntax::{LIST_PUNCTUATION, excerpt};
use omega_core::{Id, Names, StateId};

use super::{Named, mata, timbuk};

/// Why an automaton has no Timbuk text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unwritable {
    /// Renaming a symbol would change the language.
    #[error("the symbol `{}` is no name in Timbuk; Mata can quote it", excerpt(.0))]
    Symbol(String),
    /// Classes of vectors mean nothing beside another file.
    #[error("Timbuk has no bit-vector labels")]
    BitVectors,
}

/// Adds a line of `head` and the `items`, with a space before each.
fn line(out: &mut String, head: &str, items: impl IntoIterator<Item = impl AsRef<str>>) {
    out.push_str(head);
    items.into_iter().for_each(|item| out.extend([" ", item.as_ref()]));
    out.push('\n');
}

/// Whether Limi and libvata both take `name` for a state or an automaton.
fn is_portable(name: &str) -> bool {
    let keywords =
        ["Ops", "Independence", "Automaton", "States", "Final", "Transitions", timbuk::START];
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
        && !name.bytes().all(|byte| byte.is_ascii_digit())
        && !keywords.iter().any(|keyword| name.eq_ignore_ascii_case(keyword))
}

/// `name` as Mata reads it back.
fn quoted(name: &str) -> Cow<'_, str> {
    let is_special = |c: char| {
        c.is_whitespace()
            || mata::OPERATORS.contains(&c)
            || LIST_PUNCTUATION.contains(&c)
            || "#\"\\".contains(c)
    };
    if !name.contains(is_special)
        && !name.starts_with(['%', '@'])
        && !["", "true", "false"].contains(&name)
    {
        return name.into();
    }
    let escaped =
        name.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{escaped}\"").into()
}

/// The names of the states in a text.
enum Spelling<'a> {
    Kept(&'a Names<StateId>),
    Changed(Vec<String>),
}

impl Spelling<'_> {
    #[inline]
    fn of(&self, state: StateId) -> &str {
        match self {
            Self::Kept(names) => names.name(state),
            Self::Changed(names) => &names[state.index()],
        }
    }
}

impl Named<'_> {
    /// The automaton in Timbuk, with an `Independence` section if any symbols commute.
    ///
    /// Unless it was read from Timbuk, a new nullary symbol `start` marks its initial states. The
    /// states are numbered if one has a name that other tools refuse.
    pub fn to_timbuk(self) -> Result<String, Unwritable> {
        let (collection, member, nfa) = (self.collection, self.member, self.nfa());
        if collection.bits.is_some() {
            return Err(Unwritable::BitVectors);
        }
        let symbols: Vec<_> = collection.symbols.iter().collect();
        if let Some(&name) = symbols.iter().find(|name| !timbuk::is_name(name)) {
            return Err(Unwritable::Symbol(name.to_owned()));
        }
        let start = member.start.as_ref().map(|start| start.0);
        let declared = StateId::range(nfa.state_count()).filter(|&state| Some(state) != start);
        let keeps_names = declared.clone().all(|state| is_portable(self.state_name(state)))
            && start.is_none_or(|start| self.state_name(start) == timbuk::START);
        let number =
            |state| if Some(state) == start { timbuk::START.into() } else { format!("q{state}") };
        let numbered = StateId::range(nfa.state_count()).map(number);
        let states = if keeps_names {
            Spelling::Kept(&member.states)
        } else {
            Spelling::Changed(numbered.collect())
        };
        let marker = start.is_none().then(|| collection.symbols.unused(timbuk::MARKER));

        let mut out = String::new();
        let operators = symbols
            .iter()
            .zip(self.places())
            .map(|(name, place)| format!("{name}:{}", u8::from(place.is_later)));
        line(&mut out, "Ops", marker.iter().map(|marker| format!("{marker}:0")).chain(operators));
        if !collection.independence.is_empty() {
            let pairs = collection.independence.pairs();
            line(
                &mut out,
                "Independence",
                pairs.map(|(a, b)| format!("({} {})", symbols[a.index()], symbols[b.index()])),
            );
        }
        line(&mut out, "Automaton", [if is_portable(&member.name) { &member.name } else { "A" }]);
        line(&mut out, "States", declared.map(|state| states.of(state)));
        line(&mut out, "Final States", nfa.accepting().map(|state| states.of(state)));
        out.push_str("Transitions\n");
        if let Some(marker) = &marker {
            nfa.initial()
                .iter()
                .for_each(|&state| out.extend([marker, " -> ", states.of(state), "\n"]));
        }
        for (source, symbol, target) in
            batched(nfa.transitions().map(|(p, a, q)| (p, a, states.of(q))))
        {
            out.push_str(symbols[symbol.index()]);
            if Some(source) != start {
                out.extend(["(", states.of(source), ")"]);
            }
            out.extend([" -> ", target, "\n"]);
        }
        Ok(out)
    }

    /// The automaton in Mata's explicit format, or in its bit-vector format if it was read from that.
    ///
    /// Each pair of symbols that commute gets a line `%Independent a b`, which only Omega reads.
    pub fn to_mata(self) -> String {
        let (collection, nfa) = (self.collection, self.nfa());
        let names = &self.member.states;
        let states = match names.iter().all(|name| matches!(quoted(name), Cow::Borrowed(_))) {
            true => Spelling::Kept(names),
            false => Spelling::Changed(names.iter().map(|name| quoted(name).into()).collect()),
        };
        let symbols: Vec<_> = collection.symbols.iter().map(quoted).collect();
        let mut out = String::new();
        if collection.bits.is_some() {
            out.push_str("@NFA-bits\n");
        } else {
            out.push_str("@NFA-explicit\n");
            let mut is_used = vec![false; symbols.len()];
            nfa.transitions().for_each(|(_, symbol, _)| is_used[symbol.index()] = true);
            if is_used.contains(&false) {
                line(&mut out, "%Alphabet-enum", &symbols);
            } else {
                out.push_str("%Alphabet-auto\n");
            }
        }
        for (one, other) in collection.independence.pairs() {
            line(&mut out, "%Independent", [&symbols[one.index()], &symbols[other.index()]]);
        }
        line(&mut out, "%Initial", nfa.initial().iter().map(|&state| states.of(state)));
        line(&mut out, "%Final", nfa.accepting().map(|state| states.of(state)));
        let mut edge = |source: StateId, label: &str, target: &str| {
            line(&mut out, states.of(source), [label, target]);
        };
        match &collection.bits {
            Some(bits) => self
                .member
                .formulas
                .iter()
                .for_each(|&(p, formula, q)| edge(p, &bits.text(formula), states.of(q))),
            None => batched(nfa.transitions().map(|(p, a, q)| (p, a, states.of(q))))
                .for_each(|(p, symbol, q)| edge(p, &symbols[symbol.index()], q)),
        }
        out
    }
}
