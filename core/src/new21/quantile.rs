//! Quantiles, in a few evaluations whatever the size of the game.
//!
//! Most are read off the [`Crossing`]. Where that leaves a doubt, a search inverts the smaller
//! tail, by the very values that cdf and sf give.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::crossing::{self, Crossing};
use super::evaluate::{Evaluator, evaluate_one};
use super::inquiry::Inquiry;
use super::lookup::Lookup;
use super::tails::{Cdf, Sf, Tail};
use super::{New21, Quantile};
use crate::distribution::Target;
use crate::simd;

/// In a game too wide for a float to tell neighbours apart, a tail this close ends the search.
const CLOSE_ENOUGH: f64 = 4.0 * f64::EPSILON;

/// From this round on every other guess bisects, so that 140 rounds are always enough.
const FIRST_BISECTION: u32 = 10;

#[derive(Clone, Copy)]
struct Point {
    span: u64,
    chance: f64,
}

/// The search for the span at which one tail, rising from 0 to 1, passes `target`.
#[derive(Clone, Copy)]
struct Search {
    game: New21,
    target: Target,
    below: Point,
    above: Point,
    latest: Point,
    /// The span to evaluate next.
    guess: u64,
}

impl Search {
    #[inline(always)]
    fn new(game: New21, target: Target, crossing: f64) -> Self {
        let point = |span, chance| Point { span, chance };
        let (above, d) = (point(game.width, 1.0), crossing as i64);
        let guess = if target.is_upper { d } else { (game.width as i64).saturating_sub(d) };
        let guess = guess.min(game.width as i64 - 1).max(1) as u64;
        Self { game, target, below: point(0, 0.0), above, latest: above, guess }
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.above.span - self.below.span <= 1
    }

    /// Takes the tail at the guess, and guesses again.
    #[inline(always)]
    fn record(&mut self, chance: f64, round: u32) {
        let (span, before) = (self.guess, self.latest);
        self.latest = Point { span, chance };
        let miss = self.target.chance - chance;
        // Selects, not branches: no predictor can guess on which side a guess falls.
        self.below = select_unpredictable(
            miss >= -self.target.chance * CLOSE_ENOUGH,
            self.latest,
            self.below,
        );
        self.above = select_unpredictable(
            miss <= self.target.chance * CLOSE_ENOUGH,
            self.latest,
            self.above,
        );
        let (low, high) = (self.below.span as i64, self.above.span as i64);
        let step = quadratic_step(before, self.latest, miss);
        let bisect = !step.is_finite() || (round >= FIRST_BISECTION && round.is_multiple_of(2));
        // Rounding away from the last guess closes the bracket when the step is right.
        let stepped = (span as i64).saturating_add((step + 1_f64.copysign(miss)) as i64);
        self.guess =
            if bisect { low.midpoint(high) } else { stepped.min(high - 1).max(low + 1) } as u64;
    }

    /// How far the answer lies past the least final total.
    #[inline(always)]
    fn overshoot(&self) -> u64 {
        let (short, past) =
            (self.target.chance - self.below.chance, self.above.chance - self.target.chance);
        let last = self.game.width - 1;
        if self.target.is_upper {
            let point = if self.target.is_on_step(past, short) { self.above } else { self.below };
            last.saturating_sub(point.span)
        } else {
            let point = if self.target.is_on_step(short, past) { self.below } else { self.above };
            point.span.saturating_sub(1)
        }
    }
}

/// How far from `latest` a parabola through the origin and both points has risen by `rise`.
/// A single draw and the limit both have such tails, and the rest come close.
#[inline(always)]
fn quadratic_step(before: Point, latest: Point, rise: f64) -> f64 {
    let (x0, x1) = (before.span as i64 as f64, latest.span as i64 as f64);
    let run = (latest.span as i64 - before.span as i64) as f64;
    let per_volume = (x0 * x1 * run).recip();
    let curvature = (latest.chance * x0 - before.chance * x1) * per_volume;
    let slope = latest.chance * x0 * run * per_volume + curvature * x1;
    2.0 * rise / (slope + (slope * slope + 4.0 * curvature * rise).sqrt())
}

#[inline(always)]
fn crossing_inquiry(game: New21, quantile: Quantile, q: f64) -> Inquiry<u64> {
    game.inquiry(crossing::span_for(if quantile == Quantile::Isf { q } else { 1.0 - q }))
}

/// How far one quantile lies past the least final total.
pub(super) fn overshoot(game: New21, quantile: Quantile, q: f64) -> u64 {
    let crossing = evaluate_one::<Crossing>(crossing_inquiry(game, quantile, q));
    crossing::overshoot(crossing, game.width).unwrap_or_else(|| {
        let mut search = Search::new(game, Target::new(quantile, q), crossing);
        let tail = if search.target.is_upper { evaluate_one::<Sf> } else { evaluate_one::<Cdf> };
        let mut round = 0;
        while !search.is_done() {
            search.record(tail(game.inquiry(search.guess)), round);
            round += 1;
        }
        search.overshoot()
    })
}

/// [`overshoot`] from the rows of cdf and sf.
#[inline]
pub(super) fn overshoot_in(rows: &[Lookup; 2], quantile: Quantile, q: f64) -> u64 {
    let mut search = Search::new(rows[0].game, Target::new(quantile, q), 0.0);
    let row = &rows[usize::from(search.target.is_upper)];
    let point = |span: usize| Point { span: span as u64, chance: row.by_span[span] };
    let span = row.span_reaching(search.target.chance);
    (search.below, search.above) = (point(span - 1), point(span));
    search.overshoot()
}

/// Finds a chunk of quantiles. Its searches move in step, so that a round is one vector evaluation.
#[derive(Default)]
pub(super) struct Inverter {
    evaluator: Evaluator,
    /// Each with its cell.
    searches: Vec<(Search, usize)>,
    open: Vec<usize>,
    answers: Vec<f64>,
}

impl Inverter {
    /// Writes the [`overshoot`] of each cell. `questions` gives the (game, q) of a range of them.
    pub(super) fn invert<I: Iterator<Item = (New21, f64)>>(
        &mut self,
        quantile: Quantile,
        out: &mut [i64],
        questions: impl Fn(Range<usize>) -> I,
    ) {
        const IN_DOUBT: i64 = -1;
        self.answers.resize(out.len(), 0.0);
        self.evaluator.evaluate::<Crossing, _>(
            &mut self.answers,
            #[inline(always)]
            |cells| questions(cells).map(|(game, q)| crossing_inquiry(game, quantile, q)),
        );
        let all = 0..out.len();
        simd::vectorized(
            #[inline(always)]
            || {
                let crossings = questions(all.clone()).zip(&self.answers);
                for (cell, ((game, _), &crossing)) in out.iter_mut().zip(crossings) {
                    *cell =
                        crossing::overshoot(crossing, game.width).map_or(IN_DOUBT, |o| o as i64);
                }
            },
        );
        self.searches.clear();
        for (at, (game, q)) in questions(all).enumerate().filter(|&(at, _)| out[at] == IN_DOUBT) {
            self.searches.push((Search::new(game, Target::new(quantile, q), self.answers[at]), at));
        }
        self.narrow::<Cdf>(false);
        self.narrow::<Sf>(true);
        for (search, at) in &self.searches {
            out[*at] = search.overshoot() as i64;
        }
    }

    fn narrow<T: Tail>(&mut self, is_upper: bool) {
        let Self { evaluator, searches, open, answers } = self;
        open.clear();
        open.extend(0..searches.len());
        retain(open, |at| (searches[at].0.target.is_upper == is_upper) & !searches[at].0.is_done());
        let mut round = 0;
        while !open.is_empty() {
            answers.resize(open.len(), 0.0);
            evaluator.evaluate::<T, _>(answers, |cells| {
                open[cells].iter().map(|&at| searches[at].0.game.inquiry(searches[at].0.guess))
            });
            for (&at, &chance) in open.iter().zip(&*answers) {
                searches[at].0.record(chance, round);
            }
            retain(open, |at| !searches[at].0.is_done());
            round += 1;
        }
    }
}

/// `Vec::retain` without a branch, for choices that no predictor can guess.
#[inline(always)]
fn retain(positions: &mut Vec<usize>, mut keep: impl FnMut(usize) -> bool) {
    let mut kept = 0;
    for index in 0..positions.len() {
        let at = positions[index];
        positions[kept] = at;
        kept += usize::from(keep(at));
    }
    positions.truncate(kept);
}
