//! What each statistic must say about itself, for the evaluator to answer it in every regime.

use super::blocks::Place;
use super::count::Count;
use super::inquiry::Inquiry;
use super::table::Deviations;
use crate::simd::Lanes;

/// One statistic, in each regime.
pub(super) trait Formula {
    /// Whether [`from_first_block`](Self::from_first_block) is so quick that sorting would cost more.
    const HAS_CLOSED_FORM: bool = false;

    /// Positive unless [`plain`](Self::plain) is the answer wherever the game starts.
    #[inline(always)]
    fn doubt<L: Lanes>(inquiry: Inquiry<L>) -> L {
        inquiry.width - inquiry.width.like(1.0)
    }

    /// The answer without the deviation, as a fraction: where there is no doubt, for a single draw,
    /// or in the limit. It fuses nothing, so that every CPU gives the same.
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L);

    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64;

    /// Two numbers for [`from_blocks`](Self::from_blocks), when the last total before the goal is
    /// `offset` into its block. They are found from counts, where nothing cancels.
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, offset: C, step: L) -> [L; 2];

    fn from_blocks<L: Lanes>(place: Place<L>, lengths: [L; 2]) -> L;

    #[inline(always)]
    fn from_first_block<L: Lanes>(place: Place<L>, lengths: [L; 2]) -> L {
        Self::from_blocks(place, lengths)
    }
}
