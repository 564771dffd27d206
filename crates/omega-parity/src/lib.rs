#![doc = include_str!("../README.md")]
//!
//! The highest priority that a play sees infinitely often decides it: [`Player::Even`] wins if
//! that priority is even.

mod game;
pub mod pgsolver;
mod solution;
mod solve;

pub use game::{Game, GameBuilder, NoSuchVertex, Player};
pub use omega_core::{self, Budget, Id, ReadError, Source, StateId, Stop, draw};
pub use solution::{Flaw, Solution};
pub use solve::{Method, solve};
