//! Numbers of totals, held exactly in lanes of floats.

use std::ops::Sub;

use super::table::Split;
use crate::simd::{Lanes, ROUNDER, WIDEST};

/// One float holds a distance or a width below this, through all that is done with it. A larger one
/// is [`Split`] here.
pub(super) const SMALL: u64 = 1 << 46;

/// A shade under 1, which is more than rounding can add to a few products.
pub(super) const ROUNDING_DOWN: f64 = 1.0 - 1e-15;

pub(super) trait Count<L: Lanes>: Copy + Sub<Output = Self> {
    fn load(cpu: L::Cpu, counts: &[u64]) -> Self;

    /// The nearest float.
    fn float(self) -> L;

    fn least(self, other: Self) -> Self;

    /// The quotient and the remainder of the number before it, by a `width` of 1 / `step`. They
    /// mean nothing past a few dozen blocks.
    fn block_and_offset(self, width: Self, step: L) -> (L, Self);

    /// The part of it that lies within `room`, and the rest, each in blocks of 1 / `step`.
    #[inline(always)]
    fn cut(self, room: Self, step: L) -> [L; 2] {
        let within = self.least(room);
        [within.float() * step, (self - within).float() * step]
    }
}

/// The whole part of a product that is small, and not whole itself.
#[inline(always)]
fn whole_part<L: Lanes>(first: L, second: L) -> L {
    first.mul_add(second, first.like(-0.5)) + first.like(ROUNDER) - first.like(ROUNDER)
}

impl<L: Lanes> Count<L> for L {
    #[inline(always)]
    fn load(cpu: L::Cpu, counts: &[u64]) -> Self {
        L::load_small(cpu, counts)
    }

    #[inline(always)]
    fn float(self) -> L {
        self
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn block_and_offset(self, width: Self, step: L) -> (L, Self) {
        // Half a total is more than the rounding of the step can lose.
        let block = whole_part(self - self.like(0.5), step);
        (block, self - self.like(1.0) - block * width)
    }
}

impl<L: Lanes> Split<L> {
    /// `then` in the lanes where it is below 0, and `otherwise` in the rest.
    #[inline(always)]
    fn if_negative(self, then: Self, otherwise: Self) -> Self {
        let (sum, zero) = (self.float(), self.fine.like(0.0));
        Self {
            coarse: sum.if_below(zero, then.coarse, otherwise.coarse),
            fine: sum.if_below(zero, then.fine, otherwise.fine),
        }
    }
}

impl<L: Lanes> Count<L> for Split<L> {
    #[inline(always)]
    fn load(cpu: L::Cpu, counts: &[u64]) -> Self {
        let [mut high, mut low] = [[0; WIDEST]; 2];
        for at in 0..L::LEN {
            (high[at], low[at]) = (counts[at] / SMALL, counts[at] % SMALL);
        }
        let coarse = L::load_small(cpu, &high) * L::splat(cpu, SMALL as f64);
        Self { coarse, fine: L::load_small(cpu, &low) }
    }

    #[inline(always)]
    fn float(self) -> L {
        self.coarse + self.fine
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        (self - other).if_negative(self, other)
    }

    #[inline(always)]
    fn block_and_offset(self, width: Self, step: L) -> (L, Self) {
        let (zero, one) = (step.like(0.0), step.like(1.0));
        let last = Self { fine: self.fine - one, ..self };
        // That block, or else the one before.
        let block = whole_part(last.float(), step * step.like(ROUNDING_DOWN));
        let offset = last - Self { coarse: block * width.coarse, fine: block * width.fine };
        let beyond = offset - width;
        (beyond.float().if_below(zero, block, block + one), beyond.if_negative(offset, beyond))
    }
}
