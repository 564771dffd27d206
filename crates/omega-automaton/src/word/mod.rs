//! Infinite words, in the syntax of Spot: `a & !b; cycle{!a & b; a & b}`.

mod parse;

use std::fmt;

use omega_core::hash::HashMap;
use omega_core::syntax::quoted;
use omega_core::{Budget, Id, StateId, Stop};

use crate::label::Proposition;
use crate::{
    Acceptance, Alphabet, AlphabetKind, Edge, Graph, Label, Labels, Marks, OmegaAutomaton,
};

/// An ultimately periodic word. It knows its own names, so it can be put to any automaton.
///
/// Over propositions, a letter is a Boolean formula. Over symbols it is a name: `"a"; cycle{"b"}`.
///
/// ```
/// use omega_automaton::{AlphabetKind, Budget, Lasso, Source};
///
/// let source = Source::new("word", "a & !b;cycle{ b }");
/// let word = Lasso::parse(&source, AlphabetKind::Propositions, &Budget::unlimited())?;
/// assert_eq!(word.to_string(), "a & !b; cycle{b}");
/// # Ok::<(), omega_automaton::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lasso {
    alphabet: Alphabet,
    labels: Labels,
    letters: omega_core::Lasso<Label>,
    spellings: HashMap<Label, String>,
}

impl Lasso {
    /// The word with the least letter of each label in `path`.
    pub fn choose(
        alphabet: &Alphabet,
        labels: &Labels,
        path: &omega_core::Lasso<Label>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (mut own, mut spellings) = (Labels::default(), HashMap::default());
        let mut chosen = HashMap::<Label, Label>::default();
        let letters = path.try_map(|&label| {
            budget.spend(8)?;
            if let Some(&letter) = chosen.get(&label) {
                return Ok(letter);
            }
            budget.spend(32 * alphabet.proposition_count())?;
            let (letter, spelling) = match labels.least_letter(label) {
                Some(holding) => spell(alphabet, &holding, &mut own)?,
                None => (Label::FALSE, "0".to_owned()),
            };
            chosen.insert(label, letter);
            spellings.insert(letter, spelling);
            Ok::<_, Stop>(letter)
        })?;
        Ok(Self { alphabet: alphabet.clone(), labels: own, letters, spellings })
    }

    /// The names that the word may use.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The letters, as they are printed.
    pub fn letters(&self) -> omega_core::Lasso<&str> {
        self.letters.map(|letter| self.spellings[letter].as_str())
    }

    /// The same word with the shortest stem and cycle.
    #[must_use]
    pub fn shortest(self) -> Self {
        Self { letters: self.letters.shortest(), ..self }
    }

    /// The automaton that accepts just this word, with a state for each letter.
    pub fn to_automaton(&self) -> OmegaAutomaton {
        let mut graph = Graph { initial: vec![StateId::default()], ..Graph::default() };
        for (&label, next) in (0..).map_while(|position| self.letters.step(position)) {
            let edge = Edge { target: StateId::at(next), marks: Marks::NONE, label };
            graph.edges.push_row((label != Label::FALSE).then_some(edge));
        }
        if self.letters.cycle.is_empty() {
            graph.edges.close_row();
        }
        let all = Acceptance::generalized_buchi(0);
        OmegaAutomaton::new(self.alphabet.clone(), self.labels.clone(), all, graph)
    }
}

impl fmt::Display for Lasso {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = self.letters();
        letters.stem.iter().try_for_each(|letter| write!(f, "{letter}; "))?;
        write!(f, "cycle{{{}}}", letters.cycle.join("; "))
    }
}

/// The label and the text of the letter in which just the sorted propositions `holding` hold.
fn spell(
    alphabet: &Alphabet,
    holding: &[Proposition],
    labels: &mut Labels,
) -> Result<(Label, String), Stop> {
    let all = Proposition::range(alphabet.proposition_count());
    let mut literals: Vec<_> = all.map(|p| (p, holding.binary_search(&p).is_ok())).collect();
    let names = alphabet.names();
    let text = match alphabet.kind() {
        AlphabetKind::Symbols => {
            quoted(&names[holding.iter().map(|p| 1 << p.index()).sum::<usize>()])
        }
        AlphabetKind::Propositions if names.is_empty() => "1".to_owned(),
        AlphabetKind::Propositions => {
            let literal = |(name, &(_, holds)): (&String, &(_, bool))| {
                let name = spell_proposition(name);
                if holds { name } else { format!("!{name}") }
            };
            names.iter().zip(&literals).map(literal).collect::<Vec<_>>().join(" & ")
        }
    };
    Ok((labels.cube(&mut literals)?, text))
}

/// `name` as a word or a formula has it: in double quotes, unless that is needless.
#[doc(hidden)]
pub fn spell_proposition(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { quoted(name) }
}

/// Whether Spot reads `name` as a proposition. A capital may start one of its operators.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !["true", "false", "xor", "cycle"].iter().any(|word| word.eq_ignore_ascii_case(name))
}
