//! Sending each game to its regime: the limit, a table, or the block polynomials.

use std::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::New21;
use super::blocks::{self, Place};
use super::coefficients::LEAST_WIDTH;
use super::table::{self, Table};
use crate::simd::{self, Lanes, Pair, ROUNDER, Single, Vector};

/// One statistic, in each regime. `span` counts the final totals that a tail is about.
pub(super) trait Formula {
    /// Whether [`plain`](Self::plain) is the answer wherever the game starts.
    fn is_trivial(width: u64, span: u64) -> bool;

    /// The answer without the deviation: for a trivial tail, a single draw, or the limit.
    fn plain(distance: u64, width: u64, span: u64) -> f64;

    fn from_table(table: &Table, distance: u64, width: u64, span: u64) -> f64;

    /// Two lengths for [`from_blocks`](Self::from_blocks), when the last total before the goal
    /// is `offset` into its block. They are found in integers, where nothing cancels.
    fn lengths(distance: u64, width: u64, span: u64, offset: u64) -> [u64; 2];

    fn from_blocks<L: Lanes>(place: Place<L>, lengths: [L; 2]) -> L;
}

/// A regime is one of these two, or else the number of a block.
const TABLE: u8 = blocks::SETTLED as u8;
const PLAIN: u8 = TABLE + 1;

/// What the block polynomials read of a game: its step, its position and two lengths.
type Coordinates = [f64; 4];

/// Has no branches, so that a loop over it becomes vector code.
#[inline(always)]
fn locate<F: Formula>(distance: u64, width: u64, span: u64) -> (u8, Coordinates) {
    let last = distance.wrapping_sub(1);
    let step = (width as f64).recip();
    // A float quotient that is sure to be the block or the one before, and then the exact one.
    let quotient = last as f64 * step * (1.0 - 1e-15);
    let beyond = table::BLOCKS as f64 + 1.0;
    let quotient = if quotient < beyond { quotient } else { beyond };
    let block = (quotient - 0.5 + ROUNDER).to_bits() - ROUNDER.to_bits();
    let offset = last.wrapping_sub(block.wrapping_mul(width));
    let short = offset >= width;
    let (block, offset) = (block + u64::from(short), offset - if short { width } else { 0 });

    let narrow = width < LEAST_WIDTH;
    let settled = block >= if narrow { table::BLOCKS } else { blocks::SETTLED };
    let plain = settled | (last == 0) | F::is_trivial(width, span);
    let regime = if narrow { TABLE.into() } else { block };
    let regime = if plain { PLAIN.into() } else { regime };
    let [first, second] = F::lengths(distance, width, span, offset);
    let position = offset as f64 * step - 0.5;
    let coordinates = [step, position, first as f64 * step, second as f64 * step];
    (regime as u8, coordinates)
}

#[inline(always)]
fn from_coordinates<F: Formula, L: Lanes>(cpu: L::Cpu, block: u8, coordinates: [L; 4]) -> L {
    let [step, position, first, second] = coordinates;
    let place = Place {
        cpu,
        block: block.into(),
        step,
        position,
    };
    F::from_blocks(place, [first, second])
}

/// One answer, with the same bits as [`Evaluator`] gives.
#[inline]
pub(super) fn evaluate_one<F: Formula>(game: New21, span: u64) -> f64 {
    struct One<F>(u8, Coordinates, PhantomData<F>);

    impl<F: Formula> WithSimd for One<F> {
        type Output = f64;

        #[inline(always)]
        fn with_simd<S: Simd>(self, cpu: S) -> f64 {
            let coordinates = self.1.map(|value| Single::splat(cpu, value));
            from_coordinates::<F, _>(cpu, self.0, coordinates).1
        }
    }

    let (distance, width) = (game.distance, game.width);
    match locate::<F>(distance, width, span) {
        (PLAIN, _) => F::plain(distance, width, span),
        (TABLE, _) => F::from_table(Table::narrow(width), distance, width, span),
        (block, coordinates) => simd::dispatch(One::<F>(block, coordinates, PhantomData)),
    }
}

/// Answers a chunk of games: sorts them by regime, and runs each regime in vector lanes.
#[derive(Default)]
pub(super) struct Evaluator {
    distances: Vec<u64>,
    widths: Vec<u64>,
    spans: Vec<u64>,
    regimes: Vec<u8>,
    coordinates: [Vec<f64>; 4],
    /// For each regime, room for the position of every game.
    members: Vec<u16>,
    /// The coordinates and the answers of one block's games, side by side.
    gathered: [Vec<f64>; 4],
    answers: Vec<f64>,
}

/// The most lanes that a kernel reads at once.
const MAX_LANES: usize = 32;

impl Evaluator {
    /// Answers a (game, span) for each cell of `out`, of which there are at most a chunk.
    #[inline(always)]
    pub(super) fn evaluate<F: Formula>(
        &mut self,
        questions: impl Iterator<Item = (New21, u64)>,
        out: &mut [f64],
    ) {
        self.resize(out.len());
        simd::vectorized(
            #[inline(always)]
            || {
                let slots = (self.distances.iter_mut().zip(&mut self.widths)).zip(&mut self.spans);
                for (((distance, width), slot), (game, span)) in slots.zip(questions) {
                    (*distance, *width, *slot) = (game.distance, game.width, span);
                }
            },
        );
        simd::dispatch(Chunk::<F>(self, out, PhantomData));
    }

    fn resize(&mut self, len: usize) {
        if len <= self.regimes.len() {
            return;
        }
        for column in [&mut self.distances, &mut self.widths, &mut self.spans] {
            column.resize(len, 0);
        }
        for column in self.coordinates.iter_mut().chain(&mut self.gathered) {
            column.resize(len + MAX_LANES, 0.0);
        }
        self.answers.resize(len + MAX_LANES, 0.0);
        self.regimes.resize(len, PLAIN);
        self.members.resize(len * (usize::from(PLAIN) + 1), 0);
    }

    /// Lists the games of each regime, and counts them.
    #[inline(always)]
    fn sort(&mut self, len: usize) -> [usize; PLAIN as usize + 1] {
        let mut counts = [0; PLAIN as usize + 1];
        for (first, regimes) in (0..).step_by(8).zip(self.regimes[..len].chunks(8)) {
            if regimes == [PLAIN; 8] {
                continue;
            }
            for (game, &regime) in (first..).zip(regimes) {
                let regime = usize::from(regime);
                self.members[regime * len + counts[regime]] = game;
                counts[regime] += 1;
            }
        }
        counts
    }

    /// Answers as many groups of gathered games from `first` as cover `first..end`.
    #[inline(always)]
    fn run<F: Formula, L: Lanes>(&mut self, cpu: L::Cpu, block: u8, first: usize, end: usize) {
        let [steps, positions, firsts, seconds] = &self.gathered;
        for at in (first..end).step_by(L::LEN) {
            let coordinates = [
                L::load(cpu, &steps[at..]),
                L::load(cpu, &positions[at..]),
                L::load(cpu, &firsts[at..]),
                L::load(cpu, &seconds[at..]),
            ];
            from_coordinates::<F, L>(cpu, block, coordinates).store(&mut self.answers[at..]);
        }
    }
}

/// Writes every game's plain answer, regime and coordinates. As separate arguments, the slices
/// are known not to overlap, which the vectoriser needs.
#[inline(always)]
fn locate_all<F: Formula>(
    [distances, widths, spans]: [&[u64]; 3],
    out: &mut [f64],
    regimes: &mut [u8],
    steps: &mut [f64],
    positions: &mut [f64],
    firsts: &mut [f64],
    seconds: &mut [f64],
) {
    let len = out.len();
    let (distances, widths, spans) = (&distances[..len], &widths[..len], &spans[..len]);
    let (regimes, steps, positions) = (&mut regimes[..len], &mut steps[..len], &mut positions[..len]);
    let (firsts, seconds) = (&mut firsts[..len], &mut seconds[..len]);
    for at in 0..len {
        out[at] = F::plain(distances[at], widths[at], spans[at]);
        (regimes[at], [steps[at], positions[at], firsts[at], seconds[at]]) =
            locate::<F>(distances[at], widths[at], spans[at]);
    }
}

struct Chunk<'a, F>(&'a mut Evaluator, &'a mut [f64], PhantomData<F>);

impl<F: Formula> WithSimd for Chunk<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, cpu: S) {
        let Self(this, out, _) = self;
        let len = out.len();
        let games = [&this.distances[..], &this.widths, &this.spans];
        let [steps, positions, firsts, seconds] = &mut this.coordinates;
        locate_all::<F>(games, out, &mut this.regimes, steps, positions, firsts, seconds);
        let counts = this.sort(len);
        let members = |regime: u8| {
            let first = usize::from(regime) * len;
            first..first + counts[usize::from(regime)]
        };

        for at in this.members[members(TABLE)].iter().map(|&at| usize::from(at)) {
            let (distance, width) = (this.distances[at], this.widths[at]);
            out[at] = F::from_table(Table::narrow(width), distance, width, this.spans[at]);
        }
        for block in (0..TABLE).filter(|&block| !members(block).is_empty()) {
            for (gathered, column) in this.gathered.iter_mut().zip(&this.coordinates) {
                for (slot, &at) in gathered.iter_mut().zip(&this.members[members(block)]) {
                    *slot = column[usize::from(at)];
                }
            }
            let count = members(block).len();
            let bulk = count - count % Pair::<Pair<Vector<S>>>::LEN;
            this.run::<F, Pair<Pair<Vector<S>>>>(cpu, block, 0, bulk);
            this.run::<F, Pair<Vector<S>>>(cpu, block, bulk, count);
            for (&answer, &at) in this.answers.iter().zip(&this.members[members(block)]) {
                out[usize::from(at)] = answer;
            }
        }
    }
}
