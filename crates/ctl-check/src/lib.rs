#![doc = include_str!("../README.md")]
//!
//! | the model is | use |
//! |---|---|
//! | Rust types | [`Model`], composed by [`Handshake`], and checked by [`Kripke`] |
//! | a text of communicating transition systems, or an Aldebaran file | [`components::Network`] |
//! | an SMV file | `smv::Model`, with the feature `smv` |
//!
//! | feature | adds |
//! |---|---|
//! | `bdd` | The symbolic engine, for models from files. |
//! | `smv` | SMV files. It needs `bdd`. |
//! | `ltl` | `LTLSPEC` in SMV files. |
//! | `svg` | SVG for the pictures of [`Evidence::draw`]. |

#![cfg_attr(
    not(feature = "ltl"),
    allow(dead_code, unused_imports, reason = "the engines serve all features")
)]

#[cfg(feature = "bdd")]
mod circuit;
pub mod components;
mod engine;
mod logic;
mod model;
#[cfg(feature = "oracle")]
#[doc(hidden)]
pub mod oracle;
mod report;
#[cfg(feature = "smv")]
pub mod smv;
#[cfg(feature = "bdd")]
mod symbolic;
mod trace;

pub use logic::{AtomId, Formula, Node, NodeId, Quantifier};
pub use model::{Answer, Error, Fairness, Handshake, Kripke, Lts, Model};
pub use num_bigint::BigUint;
pub use omega_core::{self, Budget, Id, ReadError, Source, StateId, Stop};
pub use report::{Engine, Evidence, Kind, Options, Outcome, Refusal, Report, Value, Verdict};
pub use trace::{MAX_PATHS, Path, Trace};
