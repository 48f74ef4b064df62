//! What each statistic must say about itself, for the evaluator to answer it in every regime.

use super::blocks::Place;
use super::inquiry::{Count, Inquiry};
use super::table::Deviations;
use crate::simd::Lanes;

/// One statistic, in each regime.
pub(super) trait Formula {
    /// Whether [`from_first_block`](Self::from_first_block) is so quick that sorting would cost more.
    const HAS_CLOSED_FORM: bool = false;

    /// Whether [`plain`](Self::plain) is the answer wherever the game starts.
    #[inline(always)]
    fn is_trivial(inquiry: Inquiry<f64>) -> bool {
        inquiry.width == 1.0
    }

    /// The answer without the deviation: for a trivial tail, a single draw, or the limit.
    fn plain(inquiry: Inquiry<f64>) -> f64;

    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64;

    /// Two numbers for [`from_blocks`](Self::from_blocks), when the last total before the goal is
    /// `offset` into its block. They are found from counts, where nothing cancels.
    fn lengths<C: Count>(inquiry: Inquiry<C>, offset: C, step: f64) -> [f64; 2];

    fn from_blocks<L: Lanes>(place: Place<L>, lengths: [L; 2]) -> L;

    #[inline(always)]
    fn from_first_block<L: Lanes>(place: Place<L>, lengths: [L; 2]) -> L {
        Self::from_blocks(place, lengths)
    }
}
