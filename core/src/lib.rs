#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod array;
pub mod bits;
pub mod blackjack;
pub mod counting;
mod error;
mod fraction;
mod monitor;
pub mod new21;
mod parallel;
mod parameter;
pub mod race;
mod real;
mod renewal;
pub mod simd;

pub use array::{Array, Element, Order, Output, Primitive, broadcast_shape};
pub use error::{Error, ErrorKind, Result, place};
pub use monitor::Monitor;
pub use parallel::Execution;
pub use parameter::{MAX_TOTAL, whole_number};
pub use real::Real;
