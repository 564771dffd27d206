//! Names and their ids.

use omega_core::hash::HashMap;
use omega_core::{Id, SliceInterner, Stop};

/// Gives ids to names. Most of reading a file is spent here, and most names are short, so those
/// are also found by their bytes as one integer.
#[derive(Clone, Debug)]
pub(super) struct Names<I> {
    all: SliceInterner<I, u8>,
    short: HashMap<u64, I>,
}

impl<I> Default for Names<I> {
    fn default() -> Self {
        Self { all: SliceInterner::default(), short: HashMap::default() }
    }
}

/// The bytes of a name of at most seven, under a leading one.
#[inline]
fn packed(name: &str) -> Option<u64> {
    (name.len() < 8).then(|| name.bytes().fold(1, |key, byte| key << 8 | u64::from(byte)))
}

impl<I: Id> Names<I> {
    /// One id for each of `names`, of which the repeated ones get a number.
    pub fn distinct(names: impl Iterator<Item = String>) -> Result<Self, Stop> {
        let mut distinct = Self::default();
        for name in names {
            distinct.intern(&distinct.unused(&name))?;
        }
        Ok(distinct)
    }

    /// `stem`, or a variant of it that is no name yet.
    pub fn unused(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.get(&name).is_some() {
            name = format!("{name}_{}", self.len());
        }
        name
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<I> {
        match packed(name) {
            Some(key) => self.short.get(&key).copied(),
            None => self.all.get(name.as_bytes()),
        }
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<I, Stop> {
        match packed(name) {
            Some(key) => self.short.get(&key).copied().map_or_else(|| self.add(name, key), Ok),
            None => self.all.intern(name.as_bytes()),
        }
    }

    fn add(&mut self, name: &str, key: u64) -> Result<I, Stop> {
        let id = self.all.intern(name.as_bytes())?;
        self.short.insert(key, id);
        Ok(id)
    }

    pub fn name(&self, id: I) -> &str {
        std::str::from_utf8(&self.all[id]).expect("only text is interned")
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        I::range(self.len()).map(|id| self.name(id))
    }
}
