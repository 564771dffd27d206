//! Symbols with names and roles.

use std::fmt::Write;

use omega_core::{Budget, Id, Interner, Stop, SymbolId};

use crate::numbered::too_many_stacks;
use crate::{Error, MAX_STACKS, Role};

/// The stacks and the symbols of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
pub struct Alphabet {
    stacks: usize,
    names: Interner<SymbolId, Box<str>>,
    roles: Vec<Role>,
}

/// Whether `character` ends a word of a file.
pub(super) fn separates(character: char) -> bool {
    character.is_whitespace() || character == '#'
}

fn is_name(word: &str) -> bool {
    !matches!(word, "" | "_" | "->") && !word.contains(separates)
}

/// `name` with `%` and hexadecimal bytes in place of `%`, and of the characters that are special at
/// their offsets.
pub(crate) fn escaped(name: &str, is_special: impl Fn(usize, char) -> bool) -> String {
    let mut escaped = String::new();
    for (at, character) in name.char_indices() {
        if character == '%' || is_special(at, character) {
            character
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|it| _ = write!(escaped, "%{it:02X}"));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

impl Alphabet {
    /// No symbols yet, and from 1 to [`MAX_STACKS`] stacks. Asking for none gives one.
    pub fn new(stacks: usize) -> Result<Self, Error> {
        if stacks > MAX_STACKS {
            return Err(too_many_stacks(MAX_STACKS).into());
        }
        Ok(Self { stacks: stacks.max(1), names: Interner::default(), roles: Vec::new() })
    }

    /// Adds a symbol, unless it is there with the same role.
    pub fn declare(&mut self, name: &str, role: Role) -> Result<SymbolId, Error> {
        match self.symbol(name) {
            Some(known) if self.role(known) == role => Ok(known),
            Some(known) => Err(Error::Roles(name.to_owned(), self.role(known), role)),
            None if !is_name(name) => Err(Error::Name(name.to_owned())),
            None if role.stack.index() >= self.stacks => Err(too_many_stacks(self.stacks).into()),
            None => {
                let symbol = self.names.intern(name.into())?;
                self.roles.push(role);
                Ok(symbol)
            }
        }
    }

    /// Two symbols in place of each, whose names are their numbers.
    pub(crate) fn doubled(&self, budget: &Budget) -> Result<Self, Stop> {
        let mut doubled =
            Self { stacks: self.stacks, names: Interner::default(), roles: Vec::new() };
        for role in self.roles.iter().flat_map(|&role| [role; 2]) {
            budget.spend(64)?;
            doubled.names.intern(doubled.len().to_string().into())?;
            doubled.roles.push(role);
        }
        Ok(doubled)
    }

    /// The number of stacks.
    pub fn stacks(&self) -> usize {
        self.stacks
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.roles.len()
    }

    /// Whether there is no symbol.
    pub fn is_empty(&self) -> bool {
        self.roles.is_empty()
    }

    /// The symbols, in the order of their declarations.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = SymbolId> + Clone + use<> {
        SymbolId::range(self.len())
    }

    /// The symbol of this name.
    pub fn symbol(&self, name: &str) -> Option<SymbolId> {
        self.names.get(name)
    }

    /// The symbols of these names, if all are declared.
    pub fn word<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Option<Vec<SymbolId>> {
        names.into_iter().map(|name| self.symbol(name.as_ref())).collect()
    }

    /// The name of one of the symbols.
    pub fn name(&self, symbol: SymbolId) -> &str {
        &self.names[symbol]
    }

    /// The role of one of the symbols.
    #[inline]
    pub fn role(&self, symbol: SymbolId) -> Role {
        self.roles[symbol.index()]
    }
}
