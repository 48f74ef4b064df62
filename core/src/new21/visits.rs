//! H(t), the sum over i < t of the mean number of totals hit in 0..=i, in whole numbers.
//!
//! It depends on `max_pts` alone, so the games of one width share it, nearest goal first.

use std::collections::VecDeque;

use num_bigint::BigInt;
use num_traits::{One, Zero};

use crate::fraction::steps;
use crate::{Monitor, Result};

/// The most words that the recurrence may hold.
const MOST_WORDS: f64 = 3e7;

/// H(t) · W^(t − 1), for the t just before a distance that only grows.
#[derive(Clone, Debug)]
pub(super) struct SummedVisits {
    width: u64,
    by_recurrence: bool,
    distance: u64,
    /// W^(distance − 1).
    pub(super) scale: BigInt,
    /// From the distance down: the last W + 2 values by the recurrence, and else the last two.
    recent: VecDeque<BigInt>,
}

impl SummedVisits {
    /// Takes whichever way is quicker to two values or three at each of `distances`.
    pub(super) fn new(width: u64, distances: impl Iterator<Item = u64>) -> Self {
        let (w, mut farthest, mut closed_forms) = (width as f64, 0.0, 0.0);
        let words = |t: f64| t * w.log2() / 64.0 + 1.0;
        // All in nanoseconds. This is for each word of a long number, times W^t.
        let times_power = |t: f64| words(t).min(4.0 * words(t).powf(0.585));
        for t in distances.map(|distance| distance as f64) {
            let blocks = (t / w).floor();
            let products = blocks * times_power(w) + times_power(t);
            closed_forms += 2.5 * (0.4 * blocks.powi(3) + words(t) * products + 100.0 * blocks);
            farthest = t.max(farthest);
        }
        let step = 4.5 + if farthest > w { 0.6 * times_power(w) } else { 0.0 };
        let recurrence = farthest * (words(farthest) / 2.0 * step + 60.0);
        let fits = farthest.min(w) * words(farthest) <= MOST_WORDS;
        Self {
            width,
            by_recurrence: fits && recurrence < closed_forms,
            distance: 1,
            scale: BigInt::one(),
            recent: [BigInt::one(), BigInt::zero()].into(),
        }
    }

    /// Moves on to a `distance` that is no nearer. If that is stopped, what it holds is still true.
    pub(super) fn advance(&mut self, distance: u64, monitor: &Monitor) -> Result<()> {
        if self.by_recurrence {
            return self.step_to(distance, monitor);
        }
        if distance > self.distance {
            let at = |t| by_closed_form(t, self.width, monitor);
            let is_next = distance == self.distance + 1;
            let before = if is_next { self.recent[0].clone() } else { at(distance - 1)? };
            self.recent = [at(distance)?, before].into();
            self.scale *= self.power(distance - self.distance);
            self.distance = distance;
        }
        Ok(())
    }

    /// H(distance − `back`), times the [`scale`](Self::scale).
    pub(super) fn before(&self, back: u64, monitor: &Monitor) -> Result<BigInt> {
        let Some(t @ 1..) = self.distance.checked_sub(back) else {
            return Ok(BigInt::zero());
        };
        Ok(match self.recent.get(back as usize) {
            Some(known) => known * self.power(back),
            None => by_closed_form(t, self.width, monitor)? * self.power(back),
        })
    }

    fn power(&self, exponent: u64) -> BigInt {
        BigInt::from(self.width).pow(exponent as u32)
    }

    /// By W·H(t + 1) = (W + 1)·H(t) − H(t − W) + W.
    fn step_to(&mut self, distance: u64, monitor: &Monitor) -> Result<()> {
        let width = self.width;
        let is_needed = distance > width.max(self.distance);
        let block_power = self.power(if is_needed { width } else { 0 });
        while self.distance < distance {
            monitor.tick(steps(&self.scale) * (4 + steps(&block_power)))?;
            let is_full = self.recent.len() as u64 > width + 1;
            let mut next = is_full.then(|| self.recent.pop_back()).flatten().unwrap_or_default();
            self.scale *= width;
            next.clone_from(&self.recent[0]);
            next *= width + 1;
            next += &self.scale;
            if let Some(oldest) = self.recent.get(width as usize) {
                next -= oldest * &block_power;
            }
            self.recent.push_front(next);
            self.distance += 1;
        }
        Ok(())
    }
}

/// `H(t)/W = Σ_j (Σ_{i ≤ j} (−1)^i · C(s, i) · (W + 1)^(s − i) / W^s − 1), over s = t − jW ≥ 0`.
fn by_closed_form(t: u64, width: u64, monitor: &Monitor) -> Result<BigInt> {
    let blocks = t / width;
    let growth = BigInt::from(width + 1);
    let block_power = BigInt::from(width).pow(width.min(t) as u32);
    // Horner's rule: the sum so far is yet to be multiplied by (W + 1)^owed.
    let (mut sum, mut owed, mut power) = (BigInt::zero(), None, BigInt::one());
    for j in 0..=blocks {
        let s = t - j * width;
        let (mut series, mut binomial) = (BigInt::one(), BigInt::one());
        for i in 1..=j.min(s) {
            binomial *= i as i64 - s as i64 - 1;
            binomial /= i;
            series *= width + 1;
            series += &binomial;
        }
        let exponent = s - j.min(s);
        if let Some(owed) = owed {
            sum *= growth.pow((owed - exponent) as u32);
            power *= &block_power;
        }
        monitor.tick(steps(&series) * j as usize + steps(&sum) * steps(&block_power))?;
        sum += series * &power;
        owed = Some(exponent);
    }
    let rest = BigInt::from(width).pow((t - blocks * width) as u32);
    Ok(sum * growth.pow(owed.unwrap_or(0) as u32) - power * rest * (blocks + 1))
}
