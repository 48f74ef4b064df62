//! Many questions about one game: its answers are tabulated once, and looked up.

use super::New21;
use super::evaluate::Evaluator;
use super::tails::Tail;
use crate::array::CHUNK;
use crate::error::try_filled;
use crate::{Monitor, Result};

/// The widest game that is tabulated: past it, a look-up would miss the cache.
const MAX_WIDTH: u64 = 1 << 18;

/// One tail of one game, for every span. The entries have the bits of [`Evaluator`].
pub(super) struct Lookup {
    pub(super) game: New21,
    pub(super) by_span: Vec<f64>,
}

impl Lookup {
    /// `None` unless there is one `game`, and enough `cells` to repay the row.
    pub(super) fn new<T: Tail>(
        game: Option<New21>,
        cells: usize,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let Some(game) = game.filter(|game| game.width <= MAX_WIDTH.min(cells as u64 / 4)) else {
            return Ok(None);
        };
        let (mut by_span, mut evaluator) =
            (try_filled(0.0, game.width as usize + 1)?, Evaluator::default());
        for (first, chances) in (0..).step_by(CHUNK).zip(by_span.chunks_mut(CHUNK)) {
            evaluator.evaluate::<T, _>(chances, |cells| {
                cells.map(|cell| game.inquiry(first + cell as u64))
            });
            monitor.tick(30 * chances.len())?;
        }
        Ok(Some(Self { game, by_span }))
    }

    /// For a tail that rises with its span: the least span, from 1, at which it is `chance` or more.
    #[inline]
    pub(super) fn span_reaching(&self, chance: f64) -> usize {
        1 + self.by_span[1..self.by_span.len() - 1].partition_point(|&own| own < chance)
    }
}
