//! The reader for Mata's explicit and bit-vector formats.

use std::borrow::Cow;
use std::ops::Range;

use logos::Logos;
use omega_core::hash::HashSet;
use omega_core::syntax::{LIST_PUNCTUATION, Tokens, excerpt};
use omega_core::{Budget, Id, ReadError, Source, StateId, SymbolId};

use super::reader::{Draft, Reader};

/// What joins states in `%Initial` and `%Final`. A name that holds one of them needs quotes.
pub(super) const OPERATORS: [char; 5] = ['!', '&', '|', '(', ')'];

#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[error("a quotation mark is not closed, or a backslash joins no lines")]
struct Stray;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(error = Stray, skip r"[\s--[\r\n]]+", skip(r"#[^\r\n]*", allow_greedy = true))]
#[logos(skip r"\\[ \t]*(\r\n?|\n)")]
enum Token {
    /// It leaves a last backslash, which joins lines.
    #[regex(r#"[^\s#"]*[^\s#"\\]"#)]
    Word,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    Quoted,
    #[regex(r"\r\n?|\n")]
    Newline,
}

/// Whether the first thing in `source` is a header or a key.
pub(super) fn recognises(source: &Source<'_>) -> bool {
    let mut lexer = Token::lexer(source.text());
    lexer.find(|token| *token != Ok(Token::Newline)).is_some()
        && lexer.slice().starts_with(['@', '%'])
}

/// The states that `%Initial` or `%Final` lines give.
#[derive(Default)]
struct Selection {
    named: Vec<StateId>,
    /// If there is a line such as `!p & !q`: the states that all such lines leave out.
    all_but: Option<HashSet<StateId>>,
}

impl Selection {
    fn resolve(mut self, count: usize) -> Vec<StateId> {
        if let Some(excluded) = self.all_but {
            self.named.extend(StateId::range(count).filter(|state| !excluded.contains(state)));
        }
        self.named
    }
}

/// A word or a quoted text, without its quotes.
struct Name<'s> {
    text: Cow<'s, str>,
    is_quoted: bool,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Listed {
    State(StateId),
    Symbol(SymbolId),
}

struct Mata<'s, 'r> {
    tokens: Tokens<'s, Token>,
    reader: &'r mut Reader,
    draft: Draft,
    initial: Selection,
    accepting: Selection,
    /// The unquoted names that could be lists, with their places.
    punctuated: Vec<(Listed, Range<usize>)>,
    budget: &'r Budget,
}

pub(super) fn read(
    source: &Source<'_>,
    reader: &mut Reader,
    budget: &Budget,
) -> Result<Draft, ReadError> {
    let (tokens, (draft, initial, accepting, punctuated)) =
        (Tokens::new(source), Default::default());
    let mut file = Mata { tokens, reader, draft, initial, accepting, punctuated, budget };
    file.header()?;
    while !file.tokens.at_end() {
        budget.spend(16)?;
        file.draft.states.look_ahead(file.tokens.rest());
        match file.tokens.text().as_bytes().first() {
            Some(b'\r' | b'\n') => {}
            Some(b'%') => file.key()?,
            Some(b'@') => return Err(file.tokens.error("a file holds only one automaton")),
            _ if file.draft.formulas.is_some() => file.formula_edge()?,
            _ => file.edge()?,
        }
        file.end_line()?;
    }
    let count = file.draft.states.len();
    budget.check_states(count)?;
    let [initial, accepting] =
        [&mut file.initial, &mut file.accepting].map(|it| std::mem::take(it).resolve(count));
    if let Some(list) = file.mistaken_list(&accepting) {
        let cause = "only blanks go between names; quote this if it is one name";
        return Err(source.error(list, cause));
    }
    Ok(Draft { initial, accepting, ..file.draft })
}

impl<'s> Mata<'s, '_> {
    fn header(&mut self) -> Result<(), ReadError> {
        while self.tokens.eat(Token::Newline) {}
        match self.tokens.text() {
            "@NFA" | "@NFA-explicit" | "@DFA" | "@DFA-explicit" => {}
            "@NFA-bits" | "@DFA-bits" => self.draft.formulas = Some(Vec::new()),
            other if other.starts_with('@') => {
                let cause = format!(
                    "`{}` is not supported; `@NFA-explicit` and `@NFA-bits` are",
                    excerpt(other)
                );
                return Err(self.tokens.error(cause));
            }
            _ => return Err(self.tokens.unexpected("`@NFA-explicit` or `@NFA-bits`")),
        }
        self.tokens.advance();
        self.end_line()
    }

    /// Only `%Initial` and `%Final` invite the notation of sets. Elsewhere a slip is a separator at the end.
    fn note(&mut self, listed: Listed, value: &Name<'_>, is_in_set: bool) {
        let Name { text, is_quoted, span } = value;
        if !is_quoted
            && (text.ends_with([',', ';']) || is_in_set && text.contains(LIST_PUNCTUATION))
        {
            self.punctuated.push((listed, span.clone()));
        }
    }

    fn declared_symbol(&mut self, name: &Name<'_>) -> Result<SymbolId, ReadError> {
        let symbol = self.reader.symbols.intern(&name.text)?;
        self.note(Listed::Symbol(symbol), name, false);
        Ok(symbol)
    }

    /// The place of a name that is a list of others, and leads nowhere.
    fn mistaken_list(&mut self, accepting: &[StateId]) -> Option<Range<usize>> {
        let (Draft { states, transitions, formulas, .. }, symbols) =
            (&self.draft, &self.reader.symbols);
        self.punctuated.retain(|&(listed, _)| match listed {
            Listed::State(state) => states.is_list(states.name(state)),
            Listed::Symbol(symbol) => symbols.is_list(symbols.name(symbol)),
        });
        self.punctuated.first()?;
        let accepting: HashSet<_> = accepting.iter().copied().collect();
        let mut used: HashSet<_> = transitions.iter().map(|edge| Listed::Symbol(edge.1)).collect();
        let ends = formulas.iter().flatten().map(|&(from, _, to)| (from, to));
        for (from, to) in ends.chain(transitions.iter().map(|&(from, _, to)| (from, to))) {
            used.insert(Listed::State(from));
            used.extend(accepting.contains(&to).then_some(Listed::State(to)));
        }
        self.punctuated.drain(..).find(|(listed, _)| !used.contains(listed)).map(|(_, place)| place)
    }

    #[inline]
    fn at_line_end(&self) -> bool {
        self.tokens.peek() == Some(Token::Newline) || self.tokens.at_end()
    }

    #[inline]
    fn end_line(&mut self) -> Result<(), ReadError> {
        if !self.at_line_end() {
            return Err(self.tokens.unexpected("the end of the line"));
        }
        self.tokens.advance();
        Ok(())
    }

    #[inline(always)]
    fn name(&mut self, expected: &str) -> Result<Name<'s>, ReadError> {
        let (text, span) = (self.tokens.text(), self.tokens.span());
        let name = match self.tokens.peek() {
            Some(Token::Word) => Name { text: text.into(), is_quoted: false, span },
            Some(Token::Quoted) => Name { text: unquote(text).into(), is_quoted: true, span },
            Some(Token::Newline) => {
                return Err(self.tokens.error(format!("expected {expected}, but the line ends")));
            }
            None => return Err(self.tokens.unexpected(expected)),
        };
        self.tokens.advance();
        Ok(name)
    }

    #[inline]
    fn state(&mut self, name: &Name<'_>) -> Result<StateId, ReadError> {
        let known = self.draft.states.len();
        let state = self.draft.states.intern(&name.text)?;
        if state.index() == known && !name.is_quoted && name.text.contains(OPERATORS) {
            let cause = format!(
                "expected a state, found `{}`; such a name needs quotes",
                excerpt(&name.text)
            );
            return Err(self.tokens.source().error(name.span.clone(), cause));
        } else if state.index() == known {
            self.note(Listed::State(state), name, false);
        }
        Ok(state)
    }

    #[inline]
    fn symbol(&mut self, name: &Name<'_>) -> Result<SymbolId, ReadError> {
        let is_formula = |text: &str| {
            matches!(text, r"\true" | r"\false") || text.len() > 1 && text.contains(OPERATORS)
        };
        match self.reader.symbols.get(&name.text) {
            Some(symbol) => Ok(symbol),
            None if !name.is_quoted && is_formula(&name.text) => {
                let cause = "a formula as a label needs `@NFA-bits`, and a symbol with this name needs quotes";
                Err(self.tokens.source().error(name.span.clone(), cause))
            }
            None => Ok(self.reader.symbols.intern(&name.text)?),
        }
    }

    #[inline]
    fn edge(&mut self) -> Result<(), ReadError> {
        let (source, symbol) = (self.name("a state")?, self.name("a symbol")?);
        let target = self.name("the target state")?;
        let edge = (self.state(&source)?, self.symbol(&symbol)?, self.state(&target)?);
        self.draft.transitions.push(edge);
        Ok(())
    }

    /// Reads `source formula target`, where the target is the last word of the line.
    fn formula_edge(&mut self) -> Result<(), ReadError> {
        let source = self.name("a state")?;
        let first = self.tokens.span().start;
        // Formulas are long and repeat, so a plain line is not taken apart into its words.
        let rest = self.tokens.rest();
        let line = rest.split_once(['\n', '\r']).map_or(rest, |(line, _)| line).trim_end();
        let is_plain = !line.bytes().fold(false, |any, byte| any | matches!(byte, b'"' | b'#'));
        let mut end = self.tokens.span().end;
        match line.rfind([' ', '\t']) {
            Some(last) if is_plain && !line.ends_with('\\') && !self.at_line_end() => {
                end += last;
                self.tokens.skip(last);
            }
            _ => _ = self.name("a formula")?,
        }
        let mut target = self.name("the target state")?;
        while !self.at_line_end() {
            end = target.span.end;
            target = self.name("the target state")?;
        }
        // Mata also writes the target as the last conjunct.
        let text = self.tokens.source().text()[first..end].trim_end();
        let span = first..first + text.strip_suffix('&').unwrap_or(text).len();
        let formula = self.reader.formulas.read(self.tokens.source(), span, self.budget)?;
        let edge = (self.state(&source)?, formula, self.state(&target)?);
        self.draft.formulas.get_or_insert_default().push(edge);
        Ok(())
    }

    fn key(&mut self) -> Result<(), ReadError> {
        let (key, mut values) = (self.name("a key")?, Vec::new());
        while !self.at_line_end() {
            self.budget.spend(16)?;
            values.push(self.name("a name")?);
        }
        let is_explicit = self.draft.formulas.is_none();
        match (&*key.text, &values[..]) {
            ("%Initial", _) => self.select(&values, |file| &mut file.initial)?,
            ("%Final", _) => self.select(&values, |file| &mut file.accepting)?,
            ("%States" | "%States-enum", _) => {
                values.iter().try_for_each(|name| self.state(name).map(drop))?
            }
            ("%Alphabet" | "%Alphabet-enum", _) if is_explicit => {
                values.iter().try_for_each(|name| self.declared_symbol(name).map(drop))?;
            }
            ("%Independent", [one, other]) if is_explicit => {
                // This refuses `(a b)`, as Timbuk has it.
                self.symbol(one)?;
                let pair = (self.declared_symbol(one)?, self.declared_symbol(other)?);
                self.reader.independence.insert(pair.0, pair.1);
            }
            ("%Independent", _) if is_explicit => {
                return Err(self
                    .tokens
                    .source()
                    .error(key.span, "`%Independent` takes two symbols"));
            }
            ("%Name", [name, ..]) => self.draft.name = name.text.to_string(),
            // The variables of formulas need no declaration.
            ("%Alphabet" | "%Alphabet-enum" | "%Alphabet-auto" | "%Alphabet-marked", _)
            | ("%States-auto" | "%States-marked" | "%Name" | "%Epsilon", []) => {}
            (other, _) => {
                return Err(self
                    .tokens
                    .source()
                    .error(key.span, format!("`{}` is not supported", excerpt(other))));
            }
        }
        Ok(())
    }

    /// Reads the values `p q`, `p | q`, `!p & !q`, `\true` or `\false`.
    fn select(
        &mut self,
        values: &[Name<'_>],
        of: fn(&mut Self) -> &mut Selection,
    ) -> Result<(), ReadError> {
        let (mut named, mut excluded) = (Vec::new(), HashSet::default());
        let (mut is_negated, mut has_and, mut has_or, mut has_true, mut is_simple) =
            (false, false, false, false, true);
        let has_bare_constants = self.draft.formulas.is_some();
        for value in values {
            for piece in value
                .text
                .split_inclusive(|c| !value.is_quoted && OPERATORS.contains(&c))
                .chain(value.text.is_empty().then_some(""))
            {
                let name =
                    piece.strip_suffix(OPERATORS).filter(|_| !value.is_quoted).unwrap_or(piece);
                match name
                    .strip_prefix('\\')
                    .or(has_bare_constants.then_some(name))
                    .filter(|_| !value.is_quoted)
                {
                    Some(constant @ ("true" | "false")) => {
                        has_true |= constant == "true";
                        is_simple &= values.len() == 1 && name == value.text;
                    }
                    _ if name.is_empty() && !value.is_quoted => {}
                    _ => {
                        let state = self.draft.states.intern(name)?;
                        self.note(Listed::State(state), value, true);
                        if std::mem::take(&mut is_negated) {
                            excluded.insert(state);
                        } else {
                            named.push(state);
                        }
                    }
                }
                let operator = &piece[name.len()..];
                is_simple &= !is_negated || operator.is_empty();
                is_negated |= operator == "!";
                has_and |= operator == "&";
                has_or |= operator == "|";
            }
        }
        let is_negative = has_true || !excluded.is_empty();
        let is_mixed = if is_negative { has_or || !named.is_empty() } else { has_and };
        if let (true, [first, ..], [.., last]) =
            (is_mixed || is_negated || !is_simple, values, values)
        {
            let cause =
                "this formula over states is not supported; `p q`, `p | q` and `!p & !q` are";
            return Err(self.tokens.source().error(first.span.start..last.span.end, cause));
        }
        let selection = of(self);
        selection.named.append(&mut named);
        if is_negative {
            excluded
                .retain(|state| selection.all_but.as_ref().is_none_or(|old| old.contains(state)));
            selection.all_but = Some(excluded);
        }
        Ok(())
    }
}

/// The text between the quotes, with `\"`, `\\`, `\n` and `\r` resolved.
#[cold]
fn unquote(quoted: &str) -> String {
    let (mut text, mut rest) = (String::new(), quoted[1..quoted.len() - 1].chars());
    while let Some(character) = rest.next() {
        match if character == '\\' { rest.next() } else { None } {
            None => text.push(character),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some(escaped @ ('"' | '\\')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}
