//! Reads the format of components.

use omega_core::set::FixedBitSet;
use omega_core::syntax::{Associativity, Grammar, Operand, Parser, Tokens};
use omega_core::{Budget, Id, ReadError, Source, SymbolId};

use super::{Network, Part};
use crate::Lts;
use crate::logic::{Token, formula, name};

type Cursor<'s> = Tokens<'s, Token>;

/// One or more items between commas.
fn list<'s>(
    tokens: &mut Cursor<'s>,
    mut item: impl FnMut(&mut Cursor<'s>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    item(tokens)?;
    while tokens.eat(Token::Comma) {
        item(tokens)?;
    }
    Ok(())
}

fn alphabet(lts: &Lts<SymbolId>) -> FixedBitSet {
    lts.edges.iter().flatten().map(|(action, _)| action.index()).collect()
}

/// Whether the current token is `word`, and no state of that name from which an edge leaves.
fn eat_keyword(tokens: &mut Cursor, word: &str) -> bool {
    tokens.text() == word && !tokens.rest().trim_start().starts_with('-') && tokens.eat(Token::Name)
}

impl Network {
    pub(super) fn read_components<'s>(
        &mut self,
        source: &'s Source<'s>,
        budget: &Budget,
    ) -> Result<(), ReadError> {
        let tokens = &mut Cursor::new(source);
        while eat_keyword(tokens, "component") {
            self.component(tokens, budget)?;
        }
        if self.components.is_empty() {
            return Err(tokens.unexpected("`component`"));
        }
        let (span, is_given) = (tokens.span(), eat_keyword(tokens, "system"));
        let mut composer = Composer {
            used: FixedBitSet::with_capacity(self.components.len()),
            network: self,
            tokens,
            lists: Vec::new(),
            is_in_list: false,
        };
        if is_given {
            Parser::default().parse(&mut composer)?;
            if let Some(unused) = composer.used.zeroes().next() {
                let name = self.components.keys().nth(unused).map_or("", String::as_str);
                return Err(
                    source.error(span, format!("the system leaves out the component `{name}`"))
                );
            }
        } else {
            let mut actions = composer.component(0);
            for at in 1..composer.used.len() {
                let own = composer.component(at);
                actions = composer.apply(Shared::Common, Some(actions), own)?;
            }
        }
        while !tokens.at_end() {
            budget.spend(64)?;
            let is_strong = eat_keyword(tokens, "compassion");
            if is_strong || eat_keyword(tokens, "justice") {
                let condition = |tokens: &mut Cursor, on_step| {
                    let (start, (formula, end)) = (tokens.span().start, formula(tokens)?);
                    if formula.evaluate([(); 2], |_| (), |(), (), ()| ()).is_none() {
                        return Err(source.error(
                            start..end,
                            "a fairness constraint cannot have temporal operators",
                        ));
                    }
                    formula.try_map(|atom| self.proposition(atom, on_step, source))
                };
                let request = is_strong.then(|| condition(tokens, false)).transpose()?;
                if is_strong {
                    tokens.expect(Token::Comma, "`,`")?;
                }
                let constraint = (request, condition(tokens, true)?);
                self.fairness.push(constraint);
            } else if eat_keyword(tokens, "spec") {
                self.add_property(&formula(tokens)?.0, source)?;
            } else {
                return Err(tokens.unexpected("`spec`, `justice` or `compassion`"));
            }
        }
        Ok(())
    }

    fn component(&mut self, tokens: &mut Cursor, budget: &Budget) -> Result<(), ReadError> {
        let (source, span, title) =
            (tokens.source(), tokens.span(), name(tokens, "the name of the component")?);
        let mut lts = if tokens.eat(Token::Equals) { self.copy(tokens)? } else { Lts::default() };
        let mut labelled = Vec::new();
        loop {
            budget.spend(64)?;
            let is_section =
                ["component", "system", "spec", "justice", "compassion"].contains(&tokens.text());
            if tokens.at_end() || is_section && !tokens.rest().trim_start().starts_with('-') {
                break;
            } else if eat_keyword(tokens, "init") {
                list(tokens, |tokens| Ok(lts.start(&name(tokens, "a state")?).map(drop)?))?;
            } else if eat_keyword(tokens, "label") {
                let (span, state) = (tokens.span(), name(tokens, "a state")?);
                tokens.expect(Token::Colon, "`:`")?;
                list(tokens, |tokens| {
                    name(tokens, "a proposition")
                        .map(|label| labelled.push((span.clone(), state.clone(), label)))
                })?;
            } else {
                let from = name(tokens, "an edge, `init` or `label`")?;
                tokens.expect(Token::Dash, "`-`, as in `idle -request-> waiting`")?;
                let action = self.actions.intern(name(tokens, "an action")?)?;
                tokens.expect(Token::Implies, "`->`")?;
                lts.edge(&from, action, &name(tokens, "a state")?)?;
            }
        }
        for (span, state, label) in labelled {
            lts.states
                .get(&state)
                .ok_or_else(|| source.error(span, format!("`{title}` has no state `{state}`")))?;
            lts.label(&state, &label)?;
        }
        if lts.initial.is_empty() {
            return Err(source.error(span, format!("`{title}` has no `init` state")));
        }
        match self.components.insert(title, lts) {
            Some(_) => Err(source.error(span, "there is already a component of this name")),
            None => Ok(()),
        }
    }

    /// Reads the name of a component, and gives its position.
    fn known(&self, tokens: &mut Cursor) -> Result<usize, ReadError> {
        let (span, name) = (tokens.span(), name(tokens, "a component")?);
        self.components
            .get_index_of(&name)
            .ok_or_else(|| tokens.source().error(span, format!("there is no component `{name}`")))
    }

    /// Reads an action of some edge, and among `actions` if those are given.
    fn action(
        &self,
        tokens: &mut Cursor,
        actions: Option<&FixedBitSet>,
    ) -> Result<SymbolId, ReadError> {
        let (span, name) = (tokens.span(), name(tokens, "an action")?);
        let action = self
            .actions
            .get(&name)
            .filter(|action| actions.is_none_or(|actions| actions.contains(action.index())));
        action.ok_or_else(|| {
            tokens.source().error(span, format!("no edge here has the action `{name}`"))
        })
    }

    /// Reads `Original [old -> new, …]`.
    fn copy(&mut self, tokens: &mut Cursor) -> Result<Lts<SymbolId>, ReadError> {
        let mut lts = self.components[self.known(tokens)?].clone();
        if tokens.eat(Token::OpenSquare) {
            let (mut left, mut renaming) = (alphabet(&lts), omega_core::hash::HashMap::default());
            list(tokens, |tokens| {
                let old = self.action(tokens, Some(&left))?;
                left.remove(old.index());
                tokens.expect(Token::Implies, "`->`")?;
                renaming.insert(old, self.actions.intern(name(tokens, "an action")?)?);
                Ok(())
            })?;
            tokens.expect(Token::CloseSquare, "`]`")?;
            lts.edges
                .iter_mut()
                .flatten()
                .for_each(|(action, _)| *action = *renaming.get(action).unwrap_or(action));
        }
        Ok(lts)
    }
}

/// Reads a composition. The value of each part is its alphabet.
struct Composer<'a, 's> {
    network: &'a mut Network,
    tokens: &'a mut Cursor<'s>,
    used: FixedBitSet,
    /// The actions of each `|[…]|` that waits for its right side.
    lists: Vec<FixedBitSet>,
    /// Whether `|[` was the last token.
    is_in_list: bool,
}

enum Shared {
    Common,
    Nothing,
    /// The last of the composer's `lists`.
    Listed,
}

impl Composer<'_, '_> {
    fn component(&mut self, at: usize) -> FixedBitSet {
        self.network.composition.push(Part::Component(at));
        alphabet(&self.network.components[at])
    }

    fn listed(&mut self) -> Result<FixedBitSet, ReadError> {
        let mut shared = FixedBitSet::new();
        list(self.tokens, |tokens| {
            self.network.action(tokens, None).map(|action| shared.grow_and_insert(action.index()))
        })?;
        self.tokens.expect(Token::CloseSquare, "`]|`")?;
        self.tokens.expect(Token::Or, "`]|`").map(|_| shared)
    }
}

impl Grammar for Composer<'_, '_> {
    type Value = FixedBitSet;
    type Operator = Shared;
    type Error = ReadError;

    fn operand(&mut self) -> Result<Operand<FixedBitSet, Shared>, ReadError> {
        if std::mem::take(&mut self.is_in_list) {
            let list = self.listed()?;
            self.lists.push(list);
        }
        if self.tokens.eat(Token::Open) {
            return Ok(Operand::Open(Shared::Nothing));
        }
        let (span, at) = (self.tokens.span(), self.network.known(self.tokens)?);
        if self.used.put(at) {
            return Err(self
                .tokens
                .source()
                .error(span, "a component occurs once; make a copy with `component NEW = OLD`"));
        }
        Ok(Operand::Value(self.component(at)))
    }

    fn infix(&mut self) -> Option<(Shared, u8, Associativity)> {
        let shared = match self.tokens.text() {
            "|||" => Shared::Nothing,
            "||" => Shared::Common,
            "|[" => Shared::Listed,
            _ => return None,
        };
        self.is_in_list = matches!(shared, Shared::Listed);
        self.tokens.advance();
        Some((shared, 1, Associativity::Left))
    }

    fn close(
        &mut self,
        _: Shared,
        inner: FixedBitSet,
    ) -> Result<Operand<FixedBitSet, Shared>, ReadError> {
        self.tokens.expect(Token::Close, "`)`").map(|_| Operand::Value(inner))
    }

    fn apply(
        &mut self,
        shared: Shared,
        left: Option<FixedBitSet>,
        right: FixedBitSet,
    ) -> Result<FixedBitSet, ReadError> {
        let left = left.unwrap_or_default();
        let shared = match shared {
            Shared::Common => &left & &right,
            Shared::Nothing => FixedBitSet::new(),
            Shared::Listed => self.lists.pop().expect("the right operand has read its list"),
        };
        self.network.one_sided.extend(shared.difference(&(&left & &right)));
        self.network.composition.push(Part::Parallel(shared));
        Ok(&left | &right)
    }
}
