//! Files and standard input.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use omega_core::{Budget, Source};

use super::Failure;

/// The bytes of a file, with the name that messages call it.
pub struct Input {
    name: String,
    bytes: Vec<u8>,
}

impl Input {
    /// Reads the file at `path`, or standard input for `-`.
    pub fn read(path: &Path, budget: &Budget) -> Result<Self, Failure> {
        static STDIN_IS_READ: AtomicBool = AtomicBool::new(false);
        budget.enter("reading");
        let bytes = if path != "-" {
            std::fs::read(path)
        } else if STDIN_IS_READ.swap(true, Ordering::Relaxed) {
            return Err(Failure::Usage("only one file can be standard input".to_owned()));
        } else {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map(|_| bytes)
        };
        let name = Self::name_of(path);
        match bytes {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(Failure::Usage(format!("cannot read {name}: {error}"))),
        }
    }

    /// What messages call the file at `path`.
    pub fn name_of(path: &Path) -> String {
        if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() }
    }

    /// The number of bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The text.
    pub fn source(&self) -> Result<Source<'_>, Failure> {
        Ok(Source::decode(&self.name, &self.bytes)?)
    }
}
