//! New 21: draw uniformly from `1..=max_pts` while the total is below `k`.
//!
//! [`New21`] answers one question, and [`Games`] answers arrays of them. Both take the same time
//! for any `k`, and keep a relative error near 1e-15 in both tails.
//!
//! Far from the start, the final total has a simple limiting distribution. Every statistic is
//! that limit plus a few differences of one function, the *deviation* Δ(t), which dies away
//! within some twenty *blocks* of `max_pts` totals. The modules differ in how they find Δ.

mod blocks;
mod coefficients;
mod count;
mod crossing;
mod evaluate;
mod exact;
mod first_block;
mod fit;
mod formula;
mod game;
mod games;
mod grid;
mod inquiry;
mod locate;
mod lookup;
mod moments;
mod options;
mod quantile;
mod questions;
mod sample;
mod table;
mod tails;
mod tile;
mod visits;

pub use exact::{Exact, MAX_EXACT_BITS, MAX_EXACT_TOTAL_BITS};
pub use game::New21;
pub use games::Games;
pub use options::{Method, Moment};

pub use crate::distribution::{Chance, Quantile};
