//! What the fuzz targets check. Each function is one target, and panics on a finding.
//!
//! A function gives `None` when its input is refused or its budget runs out, which is no finding.

pub mod differential;
pub mod equations;
pub mod finite;
pub mod ltl;
pub mod models;
pub mod omega;
pub mod pushdown;

use omega_core::{Budget, ReadError, Source};

/// Limits counted work and never the clock, so that a finding repeats.
fn budget() -> Budget {
    Budget::unlimited().with_allowance(1 << 20).with_max_states(2000).with_threads(1)
}

/// What `reader` makes of `source`. A refusal must point into the text.
fn read<T>(source: &Source, reader: impl FnOnce(&Budget) -> Result<T, ReadError>) -> Option<T> {
    let result = reader(&budget());
    if let Err(ReadError::Input(fault)) = &result {
        assert!(source.text().get(fault.span.clone()).is_some(), "{fault:?} is outside the text");
        assert!(!fault.cause.is_empty(), "{fault:?} has no cause");
    }
    result.ok()
}

/// What `reader` makes of a text that Omega wrote, which it must not refuse.
fn read_back<T>(
    text: &str,
    reader: impl FnOnce(&Source, &Budget) -> Result<T, ReadError>,
) -> Option<T> {
    match reader(&Source::new("written", text), &budget()) {
        Err(ReadError::Input(fault)) => panic!("{fault} in\n{text}"),
        result => result.ok(),
    }
}

fn source(bytes: &[u8]) -> Option<Source<'_>> {
    Source::decode("input", bytes).ok()
}
