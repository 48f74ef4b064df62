//! The work that is the same for every game, and so needs no sorting to run in vector lanes.

use super::formula::Formula;
use super::inquiry::{Count, Inquiry};
use super::locate::{Coordinates, Regime, SECOND_BLOCK, SMALL};
use super::locate::{from_coordinates, locate, locate_small, small_float, step_and_rough_block};
use crate::simd::{self, Lanes};

/// Games that are located together: one for each bit of a word.
pub(super) const TILE: usize = 64;

pub(super) type Counts = Inquiry<[u64; TILE]>;

#[repr(align(64))]
pub(super) struct Tile {
    pub(super) counts: Counts,
    floats: Inquiry<[f64; TILE]>,
    /// As floats, so that lanes can compare them.
    pub(super) regimes: [f64; TILE],
    pub(super) coordinates: Coordinates<[f64; TILE]>,
    pub(super) answers: [f64; TILE],
}

impl Tile {
    pub(super) const EMPTY: Self = Self {
        counts: Inquiry { distance: [1; TILE], width: [1; TILE], span: [0; TILE] },
        floats: Inquiry { distance: [0.0; TILE], width: [0.0; TILE], span: [0.0; TILE] },
        regimes: [0.0; TILE],
        coordinates: [[0.0; TILE]; 4],
        answers: [0.0; TILE],
    };

    /// Locates every game, and gives it its plain answer. Several short loops overlap their
    /// divisions, where one long one would wait for each.
    #[inline(always)]
    pub(super) fn locate<F: Formula>(&mut self) {
        let counts = (0..TILE).map(|at| self.counts.at(at));
        let bits = counts.clone().fold(0, |bits, own| bits | own.distance | own.width | own.span);
        if bits < SMALL {
            self.floats.fill(counts.map(|inquiry| inquiry.map(small_float)));
        } else {
            self.floats.fill(counts.map(|inquiry| inquiry.map(Count::float)));
        }
        let [steps, positions, firsts, seconds] = &mut self.coordinates;
        // Until they are located, the positions hold the blocks.
        for at in 0..TILE {
            (steps[at], positions[at]) = step_and_rough_block(self.floats.at(at));
        }
        for at in 0..TILE {
            self.answers[at] = F::plain(self.floats.at(at));
        }
        if bits < SMALL {
            for at in 0..TILE {
                (self.regimes[at], [_, positions[at], firsts[at], seconds[at]]) =
                    locate_small::<F>(self.floats.at(at), (steps[at], positions[at]));
            }
        } else {
            for at in 0..TILE {
                (self.regimes[at], [_, positions[at], firsts[at], seconds[at]]) =
                    locate::<F>(self.counts.at(at), (steps[at], positions[at]));
            }
        }
    }

    /// A bit for each game whose regime is below `bound`: no branch could guess which they are.
    #[inline(always)]
    pub(super) fn below(&self, bound: Regime) -> u64 {
        simd::bits_of(self.regimes.iter().map(|&own| own < bound as f64))
    }

    /// Runs every game as if it were in the first block, and keeps the answers of those that are.
    #[inline(always)]
    pub(super) fn answer_first_block<F: Formula, L: Lanes>(&mut self, cpu: L::Cpu) {
        for at in (0..TILE).step_by(L::LEN) {
            let own = from_coordinates::<F, L>(cpu, 0, loaded(cpu, &self.coordinates, at));
            let (regime, other) =
                (L::load(cpu, &self.regimes[at..]), L::load(cpu, &self.answers[at..]));
            regime
                .if_below(L::splat(cpu, SECOND_BLOCK as f64), own, other)
                .store(&mut self.answers[at..]);
        }
    }
}

/// The coordinates of some games, from `at` on.
#[inline(always)]
pub(super) fn loaded<L: Lanes, const N: usize>(
    cpu: L::Cpu,
    [steps, positions, firsts, seconds]: &Coordinates<[f64; N]>,
    at: usize,
) -> Coordinates<L> {
    [
        L::load(cpu, &steps[at..]),
        L::load(cpu, &positions[at..]),
        L::load(cpu, &firsts[at..]),
        L::load(cpu, &seconds[at..]),
    ]
}
