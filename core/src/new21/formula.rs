//! What each statistic must say about itself, for the evaluator to answer it in every regime.

use std::ops::Sub;

use super::blocks::Place;
use super::table::Deviations;
use crate::simd::Lanes;

/// A number of totals, held exactly: in a float where that is enough, since floats are quicker.
pub(super) trait Count: Copy + Default + PartialOrd + Sub<Output = Self> {
    fn float(self) -> f64;

    /// The part of it that lies within `room`, and the rest, each in blocks of 1 / `step`.
    #[inline(always)]
    fn cut(self, room: Self, step: f64) -> [f64; 2] {
        let within = if self < room { self } else { room };
        [within.float() * step, (self - within).float() * step]
    }
}

impl Count for u64 {
    #[inline(always)]
    fn float(self) -> f64 {
        self as f64
    }
}

impl Count for f64 {
    #[inline(always)]
    fn float(self) -> f64 {
        self
    }
}

/// A question about a game, or with columns for its fields, about many.
#[derive(Clone, Copy, Default)]
pub(super) struct Inquiry<C> {
    /// From the start to the least final total.
    pub(super) distance: C,
    /// How many final totals are possible.
    pub(super) width: C,
    /// How many of them a tail is about.
    pub(super) span: C,
}

impl<C> Inquiry<C> {
    #[inline(always)]
    pub(super) fn map<D>(self, convert: impl Fn(C) -> D) -> Inquiry<D> {
        let Self { distance, width, span } = self;
        Inquiry { distance: convert(distance), width: convert(width), span: convert(span) }
    }
}

impl<Column> Inquiry<Column> {
    #[inline(always)]
    pub(super) fn at<C: Copy>(&self, at: usize) -> Inquiry<C>
    where
        Column: AsRef<[C]>,
    {
        let [distance, width, span] = self.columns().map(|column| column[at]);
        Inquiry { distance, width, span }
    }

    /// Those from `first` on.
    #[inline(always)]
    pub(super) fn from<'a, C: Copy + 'a>(&'a self, first: usize) -> impl Iterator<Item = Inquiry<C>>
    where
        Column: AsRef<[C]>,
    {
        let [distances, widths, spans] = self.columns().map(|column| &column[first..]);
        (distances.iter().zip(widths).zip(spans)).map(|((&distance, &width), &span)| Inquiry {
            distance,
            width,
            span,
        })
    }

    #[inline(always)]
    pub(super) fn fill<C>(&mut self, inquiries: impl Iterator<Item = Inquiry<C>>)
    where
        Column: AsMut<[C]>,
    {
        let slots =
            self.distance.as_mut().iter_mut().zip(self.width.as_mut()).zip(self.span.as_mut());
        for (((distance, width), span), inquiry) in slots.zip(inquiries) {
            (*distance, *width, *span) = (inquiry.distance, inquiry.width, inquiry.span);
        }
    }

    #[inline(always)]
    fn columns<C>(&self) -> [&[C]; 3]
    where
        Column: AsRef<[C]>,
    {
        [self.distance.as_ref(), self.width.as_ref(), self.span.as_ref()]
    }
}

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
