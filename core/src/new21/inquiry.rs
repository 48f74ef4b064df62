//! A question about a game, as the three counts that every formula reads.

use crate::simd::Lanes;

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

impl<L: Lanes> Inquiry<L> {
    /// `then` for the games that end with their first draw, and `otherwise` for the rest.
    #[inline(always)]
    pub(super) fn if_single_draw(self, then: L, otherwise: L) -> L {
        let one = self.distance.like(1.0);
        (self.distance - one).abs().if_below(one, then, otherwise)
    }
}

impl<Column> Inquiry<Column> {
    #[inline(always)]
    pub(super) fn at<C: Copy>(&self, at: usize) -> Inquiry<C>
    where
        Column: AsRef<[C]>,
    {
        self.columns().map(|column| column[at])
    }

    #[inline(always)]
    pub(super) fn starting_at<'a, C: Copy + 'a>(
        &'a self,
        first: usize,
    ) -> impl Iterator<Item = Inquiry<C>>
    where
        Column: AsRef<[C]>,
    {
        let Inquiry { distance, width, span } = self.columns().map(|column| &column[first..]);
        (distance.iter().zip(width).zip(span)).map(|((&distance, &width), &span)| Inquiry {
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
    pub(super) fn columns<C>(&self) -> Inquiry<&[C]>
    where
        Column: AsRef<[C]>,
    {
        Inquiry {
            distance: self.distance.as_ref(),
            width: self.width.as_ref(),
            span: self.span.as_ref(),
        }
    }
}
