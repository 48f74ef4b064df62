//! A question about a game, as the three counts that every formula reads.

use std::ops::Sub;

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

    #[inline(always)]
    pub(super) fn starting_at<'a, C: Copy + 'a>(
        &'a self,
        first: usize,
    ) -> impl Iterator<Item = Inquiry<C>>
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
