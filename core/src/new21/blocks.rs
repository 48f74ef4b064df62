//! The deviation as one polynomial for each block, for wide games.
//!
//! With t = bW + r, Δ(t) / W² is a polynomial in the position r/W − 1/2, whose coefficients are
//! polynomials in 1/W. Horner's rule gives divided differences without subtracting, so a tail of
//! one total is as accurate as a tail of 10^18.

use super::coefficients::{NARROW, WIDE};
use super::fit::Fit;
use crate::simd::Lanes;

/// The first block in which the deviation is below rounding error.
pub(super) const SETTLED: u64 = NARROW.len() as u64 - 1;

/// No chord has more coefficients.
pub(super) const MOST_ROWS: usize = 17;

/// Games whose last total before the goal lies in the same block. Lengths are in blocks.
#[derive(Clone, Copy)]
pub(super) struct Place<L: Lanes> {
    pub(super) cpu: L::Cpu,
    pub(super) block: usize,
    pub(super) is_wide: bool,
    /// The length of one total: 1/W.
    pub(super) step: L,
    /// Where that last total lies, from the middle of its block.
    pub(super) position: L,
}

impl<L: Lanes> Place<L> {
    #[inline(always)]
    pub(super) fn splat(self, value: f64) -> L {
        L::splat(self.cpu, value)
    }

    /// The polynomial of this block.
    #[inline(always)]
    pub(super) fn current(self) -> Polynomial<L> {
        Polynomial(self, self.block + 1)
    }

    /// The polynomial of the block before.
    #[inline(always)]
    pub(super) fn previous(self) -> Polynomial<L> {
        Polynomial(self, self.block)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Polynomial<L: Lanes>(Place<L>, usize);

/// What a stretch of totals inside one block adds to a tail.
pub(super) struct Stretch<L> {
    /// Δ′ at its first total.
    pub(super) opening: L,
    /// The slope from there to its last.
    pub(super) slope: L,
    /// The second divided difference at its first total, its last and the one after.
    pub(super) curvature: L,
    /// How much Δ′ rises along it, over its length.
    pub(super) turn: L,
}

impl<L: Lanes> Polynomial<L> {
    #[inline(always)]
    fn fit(self) -> &'static Fit {
        if self.0.is_wide { &WIDE[self.1] } else { &NARROW[self.1] }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sum(self, row: &[f64]) -> L {
        let mut sum = self.0.splat(row[0]);
        for &term in &row[1..] {
            sum = sum.mul_add(self.0.step, self.0.splat(term));
        }
        sum
    }

    /// The value where the block begins.
    #[inline(always)]
    pub(super) fn at_edge(self) -> L {
        self.sum(self.fit().at_edge)
    }

    /// How many coefficients the [chord](Fit) has.
    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        (0..8).map(|at| self.fit().chord[at].len() / (at + 1)).sum()
    }

    /// Gives each of them to `take`, from the highest power down. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub(super) fn each_coefficient(self, mut take: impl FnMut(L)) {
        macro_rules! rows_of {
            ($($length:literal)*) => {$(
                for row in self.fit().chord[$length - 1].as_chunks::<$length>().0 {
                    take(self.sum(row));
                }
            )*};
        }
        rows_of!(1 2 3 4 5 6 7 8);
    }

    /// Δ and Δ′ at the position.
    #[inline(always)]
    pub(super) fn value_and_slope(self) -> (L, L) {
        let at = self.0.position;
        let ([rise, slope], _) = self.differences([at, at + self.0.step], at);
        (self.at_edge() + rise, slope)
    }

    /// The stretch of `length` that ends at `last`.
    #[inline(always)]
    pub(super) fn stretch(self, last: L, length: L) -> Stretch<L> {
        self.stretch_and_chord([last - length, last], length, last).0
    }

    /// A stretch with these ends, and the slope of the chord from where the block begins `to` a
    /// position.
    #[inline(always)]
    pub(super) fn stretch_and_chord(
        self,
        [first, last]: [L; 2],
        length: L,
        to: L,
    ) -> (Stretch<L>, L) {
        let step = self.0.step;
        let ([_, opening, second, third], chord) =
            self.differences([first, first + step, last, last + step], to);
        let stretch = Stretch {
            opening,
            slope: (length - step).mul_add(second, opening),
            curvature: length.mul_add(third, second),
            turn: (length + step).mul_add(third, second + second),
        };
        (stretch, chord)
    }

    /// The divided differences of Δ − [`at_edge`](Self::at_edge) at the first of the `nodes`, the
    /// first two, and so on; and the chord `to` a position, which costs nothing if it is dropped.
    #[inline(always)]
    fn differences<const N: usize>(self, mut nodes: [L; N], to: L) -> ([L; N], L) {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn horner_step<L: Lanes, const N: usize>(sums: &mut [L; N], nodes: [L; N], coefficient: L) {
            for order in (1..N).rev() {
                sums[order] = sums[order].mul_add(nodes[order], sums[order - 1]);
            }
            sums[0] = sums[0].mul_add(nodes[0], coefficient);
        }
        let zero = self.0.splat(0.0);
        let (mut sums, mut chord) = ([zero; N], zero);
        self.each_coefficient(
            #[inline(always)]
            |coefficient| {
                horner_step(&mut sums, nodes, coefficient);
                chord = chord.mul_add(to, coefficient);
            },
        );
        for node in &mut nodes {
            *node = *node + self.0.splat(0.5);
        }
        horner_step(&mut sums, nodes, zero);
        (sums, chord)
    }
}
