//! Finding the regime of a game: the limit, a table, or one of the block polynomials.
//!
//! Nothing here has a branch, so that a loop over games becomes vector code.

use super::blocks::{self, Place};
use super::coefficients::{LEAST_NARROW, LEAST_WIDE};
use super::formula::Formula;
use super::inquiry::{Count, Inquiry};
use super::table;
use crate::simd::{Lanes, ROUNDER};

/// One of [`TABLE`] and [`PLAIN`], or else twice the number of a block, and one more if wide.
pub(super) type Regime = u64;
pub(super) const SECOND_BLOCK: Regime = 2;
pub(super) const TABLE: Regime = 2 * blocks::SETTLED;
pub(super) const PLAIN: Regime = TABLE + 1;

/// What the block polynomials read of a game: its step, its position and two lengths.
pub(super) type Coordinates<L = f64> = [L; 4];

/// Counts below this stay exact as floats, through all that is done with them.
pub(super) const SMALL: u64 = 1 << 52;

/// A count below [`SMALL`] as a float. Without AVX-512, a cast takes three times as long.
#[inline(always)]
pub(super) fn small_float(count: u64) -> f64 {
    f64::from_bits(count | (SMALL as f64).to_bits()) - SMALL as f64
}

/// 1/W, and the block of the last total before the goal or the one before. Far blocks count as one.
#[inline(always)]
pub(super) fn step_and_rough_block(inquiry: Inquiry<f64>) -> (f64, f64) {
    let (last, step) = (inquiry.distance - 1.0, inquiry.width.recip());
    let (quotient, beyond) = (last * step * (1.0 - 1e-15), table::BLOCKS as f64 + 1.0);
    (step, (if quotient < beyond { quotient } else { beyond } - 0.5 + ROUNDER) - ROUNDER)
}

/// The low bits of a small whole number.
#[inline(always)]
pub(super) fn whole(number: f64) -> u64 {
    (number + ROUNDER).to_bits() - ROUNDER.to_bits()
}

/// Locates a game whose counts are all below [`SMALL`], as [`locate`] would.
#[inline(always)]
pub(super) fn locate_small<F: Formula>(
    inquiry: Inquiry<f64>,
    (step, block): (f64, f64),
) -> (f64, Coordinates) {
    located::<F, _>(inquiry, step, block, inquiry.distance - 1.0 - block * inquiry.width)
}

#[inline(always)]
pub(super) fn locate<F: Formula>(
    inquiry: Inquiry<u64>,
    (step, block): (f64, f64),
) -> (f64, Coordinates) {
    // Only a game that draws nothing has a block below 0, and that is unused.
    let before = whole(block.abs()).wrapping_mul(inquiry.width);
    located::<F, _>(inquiry, step, block, inquiry.distance.wrapping_sub(1).wrapping_sub(before))
}

/// The last total before the goal is `offset` past the start of `block`, which may be one short.
#[inline(always)]
fn located<F: Formula, C: Count>(
    inquiry: Inquiry<C>,
    step: f64,
    block: f64,
    offset: C,
) -> (f64, Coordinates) {
    let is_short = offset >= inquiry.width;
    let block = block + if is_short { 1.0 } else { 0.0 };
    let offset = offset - if is_short { inquiry.width } else { C::default() };
    // Beyond the last block it is longer still, and unused.
    let offset = if offset < inquiry.width { offset } else { inquiry.width };

    let floats = inquiry.map(C::float);
    let has_table = floats.width < LEAST_NARROW as f64;
    let settled = if has_table { table::BLOCKS as f64 } else { blocks::SETTLED as f64 };
    let is_plain = (block >= settled) | (floats.distance <= 1.0) | F::is_trivial(floats);
    let regime = block + block + if floats.width >= LEAST_WIDE as f64 { 1.0 } else { 0.0 };
    let regime = if has_table { TABLE as f64 } else { regime };
    let regime = if is_plain { PLAIN as f64 } else { regime };
    let [first, second] = F::lengths(inquiry, offset, step);
    (regime, [step, offset.float() * step - 0.5, first, second])
}

/// The answers of games in the `regime` of a block.
#[inline(always)]
pub(super) fn from_coordinates<F: Formula, L: Lanes>(
    cpu: L::Cpu,
    regime: Regime,
    [step, position, first, second]: Coordinates<L>,
) -> L {
    let place = Place { cpu, block: regime as usize / 2, is_wide: regime % 2 == 1, step, position };
    if F::HAS_CLOSED_FORM && place.block == 0 {
        return F::from_first_block(place, [first, second]);
    }
    F::from_blocks(place, [first, second])
}
