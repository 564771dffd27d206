//! Has the README as its documentation, so that the tests compile and run the example there.
#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
