//! Sampling by rejection. Inverting a float would leave the low bits of a wide game unused.

use fastrand::Rng;

use super::New21;
use super::evaluate::Evaluator;
use super::inquiry::Inquiry;
use super::tails::PointMass;
use crate::simd;

/// No total after the start is hit more often than this, times 1/W, nor less often than 1/W. The
/// most is one block from the start, at (1 + 1/W)^(W − 1). It bounds the final totals too.
const PEAK: f64 = std::f64::consts::E;

/// More than rounding can move a height that is at most [`PEAK`].
const MARGIN: f64 = 1e-12;

/// Whether a `height` is sure to be under W · pmf, and whether it is sure not to be. That counts the
/// hits of the totals from which one draw makes the proposed one.
#[inline(always)]
fn verdicts(Inquiry { distance, width, span }: Inquiry<u64>, height: f64) -> (bool, bool) {
    let (w, last) = (width as f64, distance.wrapping_sub(1));
    let (start, others) = (if span > last { w } else { 0.0 }, span.min(last) as f64);
    // The hits rise to their peak along a convex curve.
    let (peak, rising) = (PEAK * w, w + (PEAK - 1.0) * last as f64);
    let most = start * w + others * if rising < peak { rising } else { peak };
    ((height + MARGIN) * w < start + others, (height - MARGIN) * w * w >= most)
}

/// Proposes totals uniformly, and keeps each in proportion to its probability. Bounds on that
/// decide most.
#[derive(Default)]
pub(super) struct Sampler {
    evaluator: Evaluator,
    /// The cells that have no sample yet, and a proposal for each.
    cells: Vec<u16>,
    open: Inquiry<Vec<u64>>,
    heights: Vec<f64>,
    /// A bit for each proposal.
    rejected: Vec<u64>,
    undecided: Vec<u16>,
    chances: Vec<f64>,
}

impl Sampler {
    /// Writes how far a sample of each game lies past its least final total. They are at most a chunk.
    pub(super) fn sample(
        &mut self,
        mut rng: Rng,
        games: impl Iterator<Item = New21>,
        out: &mut [i64],
    ) {
        self.cells.clear();
        self.cells.extend(0..out.len() as u16);
        for column in [&mut self.open.distance, &mut self.open.width, &mut self.open.span] {
            column.resize(out.len(), 0);
        }
        simd::vectorized(
            #[inline(always)]
            || self.open.fill(games.map(|game| game.inquiry(0))),
        );
        while !self.cells.is_empty() {
            let proposals = self.open.width.iter().zip(&mut self.open.span).zip(&self.cells);
            for ((&width, span), &cell) in proposals {
                let overshoot = rng.u64(..width);
                (out[usize::from(cell)], *span) = (overshoot as i64, width - overshoot);
            }
            self.heights.resize(self.cells.len(), 0.0);
            self.heights.fill_with(|| rng.f64() * PEAK);
            self.decide();
            self.keep_rejected();
        }
    }

    fn decide(&mut self) {
        let Self { evaluator, open, heights, rejected, undecided, chances, .. } = self;
        rejected.clear();
        undecided.clear();
        for (first, heights) in (0..).step_by(64).zip(heights.chunks(64)) {
            let (kept, refused) = simd::vectorized(
                #[inline(always)]
                || {
                    let both = open
                        .starting_at(first)
                        .zip(heights)
                        .map(|(inquiry, &height)| verdicts(inquiry, height));
                    both.enumerate().fold((0, 0), |(kept, refused), (at, (keep, refuse))| {
                        (kept | u64::from(keep) << at, refused | u64::from(refuse) << at)
                    })
                },
            );
            rejected.push(refused);
            let others = !(kept | refused) & (u64::MAX >> (64 - heights.len()));
            undecided.extend(simd::set_bits(others).map(|at| (first + at) as u16));
        }
        chances.resize(undecided.len(), 0.0);
        evaluator.evaluate::<PointMass, _>(chances, |part| {
            undecided[part].iter().map(|&at| open.at(at.into()))
        });
        for (at, chance) in undecided.iter().map(|&at| usize::from(at)).zip(&*chances) {
            let is_rejected = heights[at] >= chance * open.width[at] as i64 as f64;
            rejected[at / 64] |= u64::from(is_rejected) << (at % 64);
        }
    }

    fn keep_rejected(&mut self) {
        let (cells, distances, widths) =
            (&mut self.cells[..], &mut self.open.distance[..], &mut self.open.width[..]);
        let mut kept = 0;
        for (first, &bits) in (0..).step_by(64).zip(&self.rejected) {
            for at in simd::set_bits(bits).map(|at| first + at) {
                (cells[kept], distances[kept], widths[kept]) =
                    (cells[at], distances[at], widths[at]);
                kept += 1;
            }
        }
        self.cells.truncate(kept);
    }
}

/// The generator of the chunk that begins at cell `first`, whichever thread takes it.
pub(super) fn chunk_rng(seed: u64, first: usize) -> Rng {
    // Nearby states give related streams, so the state is itself a draw.
    Rng::with_seed(seed ^ Rng::with_seed(first as u64).u64(..))
}
