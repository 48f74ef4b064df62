//! The deviation as a table, for one `max_pts`, to about twice the precision of a float.
//!
//! With W = `max_pts`, Δ(t) is a known quadratic for t ≤ 0, and from there
//! Δ(t + 1) = Δ(t) + (Δ(t) − Δ(t − W)) / W.

use std::ops::{Add, Sub};

use once_cell::race::OnceBox;

use super::coefficients::LEAST_NARROW;
use crate::simd::Lanes;

/// The widest game whose sums of [`Split::coarse`] parts are exact: they stay below 2^34.
pub(super) const MAX_WIDTH: u64 = 1 << 16;

/// Δ shrinks fourfold a block for W = 2, and faster for the rest, so here it is below 1e-19.
pub(super) const BLOCKS: u64 = 32;

/// Adding this and taking it away rounds to a multiple of 2^-16.
const QUANTIZER: f64 = (3_u64 << 35) as f64;

/// A number as `coarse + fine`, where differences of the coarse parts are exact. In a table they are
/// multiples of 2^-16, so a small tail loses nothing by being the difference of large sums.
#[derive(Clone, Copy, Default)]
pub(super) struct Split<L> {
    pub(super) coarse: L,
    pub(super) fine: L,
}

impl<L: Add<Output = L>> Add for Split<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (coarse, fine) = (self.coarse + other.coarse, self.fine + other.fine);
        Self { coarse, fine }
    }
}

impl<L: Sub<Output = L>> Sub for Split<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        let (coarse, fine) = (self.coarse - other.coarse, self.fine - other.fine);
        Self { coarse, fine }
    }
}

impl<L: Lanes> Split<L> {
    /// The quotient by a whole number below 2^34, all but always correctly rounded.
    #[inline(always)]
    pub(super) fn over(self, cpu: L::Cpu, divisor: L, reciprocal: L) -> L {
        let mut leading = self.coarse * reciprocal;
        if !L::FUSED {
            // Veltkamp's split leaves 18 bits, whose product with the divisor is exact.
            let scaled = leading * L::splat(cpu, ((1_u64 << 35) + 1) as f64);
            leading = scaled - (scaled - leading);
        }
        let remainder = leading.mul_add(L::splat(cpu, -0.0) - divisor, self.coarse) + self.fine;
        remainder.mul_add(reciprocal, leading)
    }
}

impl Split<f64> {
    #[inline]
    pub(super) fn value(self) -> f64 {
        self.coarse + self.fine
    }

    /// `self + dividend / divisor`, with the fine part kept small.
    fn plus_quotient(self, dividend: Self, divisor: f64) -> Self {
        let reciprocal = divisor.recip();
        let step = (dividend.coarse * reciprocal + self.fine + QUANTIZER) - QUANTIZER;
        let remainder = (dividend.coarse - step * divisor) + dividend.fine;
        Self { coarse: self.coarse + step, fine: self.fine + remainder * reciprocal }
    }
}

/// Δ(t) from t = −W on.
#[derive(Default)]
pub(super) struct Deviations {
    width: u64,
    /// 1 / (W(W + 1)).
    pub(super) reciprocal: f64,
    entries: Vec<Split<f64>>,
}

impl Deviations {
    /// How many entries serve every game up to `distance` from its goal.
    pub(super) fn len_for(width: u64, distance: u64) -> usize {
        (width + distance.min(BLOCKS * width) + 1) as usize
    }

    /// Refills the table. An entry does not depend on how many follow it.
    pub(super) fn build(&mut self, width: u64, distance: u64) {
        let w = width as f64;
        self.width = width;
        self.reciprocal = (w * (w + 1.0)).recip();
        self.entries.clear();
        self.entries.extend((0..=width).rev().map(|before| {
            let t = -(before as f64);
            let coarse = -(18.0 * t * (t + 1.0) + 12.0 * t * (w - 1.0) + (w - 1.0) * (w + 2.0));
            Split::default().plus_quotient(Split { coarse, fine: 0.0 }, 18.0)
        }));
        let mut latest = self.entries[width as usize];
        for oldest in 0..Self::len_for(width, distance) - self.entries.len() {
            latest = latest.plus_quotient(latest - self.entries[oldest], w);
            self.entries.push(latest);
        }
    }

    /// The whole table of a game too narrow for the block polynomials, built on first use.
    #[inline]
    pub(super) fn narrow(width: u64) -> &'static Self {
        // No lock: a child forked while another thread builds would wait for ever.
        static TABLES: [OnceBox<Deviations>; LEAST_NARROW as usize] =
            [const { OnceBox::new() }; LEAST_NARROW as usize];
        TABLES[width as usize].get_or_init(|| {
            let mut table = Box::<Self>::default();
            table.build(width, u64::MAX);
            table
        })
    }

    /// Δ(t), which is 0 once it has died away.
    #[inline(always)]
    pub(super) fn at(&self, t: i64) -> Split<f64> {
        let index = t.wrapping_add(self.width as i64) as usize;
        self.entries.get(index).copied().unwrap_or_default()
    }

    /// Δ(t + 1) − Δ(t).
    #[inline(always)]
    pub(super) fn slope(&self, t: i64) -> Split<f64> {
        self.at(t + 1) - self.at(t)
    }
}
