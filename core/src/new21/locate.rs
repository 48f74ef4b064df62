//! Finding the regime of a game: the limit, a table, or one of the block polynomials.
//!
//! Nothing here has a branch, so that it runs on games of all kinds side by side.

use super::blocks::{self, Place};
use super::coefficients::{LEAST_NARROW, LEAST_WIDE};
use super::count::{Count, ROUNDING_DOWN};
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::table;
use crate::simd::{Lanes, ROUNDER};

/// Twice the number of a block, and one more if the game is wide.
pub(super) type Regime = usize;
/// [`locate`] gives less than this in the first block.
pub(super) const SECOND_BLOCK: f64 = ROUNDER + 2.0;
pub(super) const REGIMES: usize = 2 * blocks::SETTLED as usize;

/// What the block polynomials read of a game: its step, its position and two lengths.
pub(super) type Coordinates<L = f64> = [L; 4];

/// Positive where the answer needs the deviation, and so is not [plain](Formula::plain).
#[inline(always)]
pub(super) fn deviation_matters<F: Formula, L: Lanes>(inquiry: Inquiry<L>) -> L {
    let (width, last) = (inquiry.width, inquiry.distance - inquiry.distance.like(1.0));
    let [by_table, by_blocks] =
        [table::BLOCKS, blocks::SETTLED].map(|blocks| blocks as f64 * ROUNDING_DOWN);
    let settled = width.if_below(
        width.like(LEAST_NARROW as f64),
        width.like(by_table),
        width.like(by_blocks),
    );
    F::doubt(inquiry).min(last).min(settled * width - last)
}

/// A bit for each game that is too narrow for the block polynomials, and so has a table.
#[inline(always)]
pub(super) fn narrow<L: Lanes>(width: L) -> u64 {
    width.bits_below(width.like(LEAST_NARROW as f64))
}

/// The coordinates of games that need the block polynomials, and their regimes as [`regime_of`] reads
/// them. `step` is 1/W.
#[inline(always)]
pub(super) fn locate<F: Formula, L: Lanes, C: Count<L>>(
    inquiry: Inquiry<C>,
    step: L,
) -> (Coordinates<L>, L) {
    let (block, offset) = inquiry.distance.block_and_offset(inquiry.width, step);
    let [first, second] = F::lengths(inquiry, offset, step);
    let (narrow, wide) = (step.like(ROUNDER), step.like(ROUNDER + 1.0));
    let fit = inquiry.width.float().if_below(step.like(LEAST_WIDE as f64), narrow, wide);
    let position = offset.float().mul_add(step, step.like(-0.5));
    ([step, position, first, second], block.mul_add(step.like(2.0), fit))
}

#[inline(always)]
pub(super) fn regime_of(located: f64) -> Regime {
    usize::from(located.to_bits() as u8)
}

/// The answers of games in the `regime` of a block. An unoptimised build gives each inlined copy its
/// own part of the stack, which would overflow.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn from_coordinates<F: Formula, L: Lanes>(
    cpu: L::Cpu,
    regime: Regime,
    [step, position, first, second]: Coordinates<L>,
) -> L {
    let place = Place { cpu, block: regime / 2, is_wide: regime % 2 == 1, step, position };
    if F::HAS_CLOSED_FORM && place.block == 0 {
        return F::from_first_block(place, [first, second]);
    }
    F::from_blocks(place, [first, second])
}
