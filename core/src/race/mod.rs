//! Any dice or cards: draw until a total is reached, and choose when to stop.
//!
//! A [`Law`] says what one draw may be, and [`Rules`] when a run ends. A [`Race`] answers questions
//! about them, in the [`Mass`] of its choice: `f64`, or `BigInt` for exact answers. The same code
//! serves both. It only adds and multiplies positive numbers, so small tails keep their digits.

mod by_draws;
mod by_total;
mod conditioned;
mod deck;
mod distribution;
mod law;
mod limits;
mod mass;
mod notation;
mod outcomes;
mod padding;
mod passages;
mod queries;
mod rules;
mod stop;
mod table;
mod track;

pub use distribution::Distribution;
pub use law::{Law, Weight};
pub use mass::{Mass, Ratio};
pub(crate) use mass::{merged, sum};
pub use outcomes::Race;
pub use queries::Query;
pub use rules::{End, Rules, goal, highest_total};
pub use stop::best_thresholds;
