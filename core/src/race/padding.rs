//! Draws of 0, in closed form.
//!
//! If a run takes M draws that are not 0, each comes after a geometric number of zeros. So it takes
//! more than n draws exactly if fewer than M of the first n are not 0, which is a binomial tail.

use std::f64::consts::LN_2;

use super::limits::Cost;
use super::table::Table;
use super::{Mass, Ratio, sum};
use crate::{Monitor, Result};

/// The weights of a 0, of the other faces, and of both.
#[derive(Clone, Debug)]
pub(super) struct Padding<T> {
    pub(super) zero: T,
    pub(super) moving: T,
    pub(super) all: T,
}

impl<T: Mass> Padding<T> {
    pub(super) fn draws_per_move(&self) -> Ratio<T> {
        Ratio::new(self.all.clone(), self.moving.clone())
    }

    /// The logarithm of the chance of a 0.
    pub(super) fn ln_zero(&self) -> f64 {
        let moving = self.moving.share_of(&self.all);
        if moving < 0.5 { (-moving).ln_1p() } else { self.zero.share_of(&self.all).ln() }
    }

    pub(super) fn moments(&self, moves: &Table<T>) -> (Ratio<T>, Ratio<T>) {
        let ((mean, variance), stretch) = (moves.moments(), self.draws_per_move());
        let from_zeros = mean.clone().times(&Ratio::new(self.zero.clone(), self.all.clone()));
        (mean.times(&stretch), variance.plus(&from_zeros).times(&stretch).times(&stretch))
    }

    /// The mean of `of(j)`, where j of `draws` draws are not 0, and `of` is 0 past `last`.
    fn expect(
        &self,
        draws: u64,
        last: u64,
        of: impl Fn(i128) -> T,
        monitor: &Monitor,
    ) -> Result<Ratio<T>> {
        let last = last.min(draws);
        let next = |term: T, j: u64| {
            term * T::of((draws - j).into()) * &self.moving / (T::of((j + 1).into()) * &self.zero)
        };
        if T::EXACT {
            let bits = (draws as f64 * self.all.share_of(&T::one()).log2()).max(1.0);
            Cost { bits, steps: 0.0, cells: 0.0 }.check("this many draws")?;
            let (mut term, mut total) =
                (num_traits::pow(self.zero.clone(), draws as usize), T::zero());
            for j in 0..=last {
                total.add_product(&term, &of(j.into()));
                term = next(term, j);
                monitor.tick(bits as usize)?;
            }
            return Ok(Ratio::new(total, num_traits::pow(self.all.clone(), draws as usize)));
        }
        // The first term may be far below the least float, so its power of two is kept apart.
        let ln_first = draws as f64 * self.ln_zero();
        let mut twos = (ln_first / LN_2).round();
        let mut term = (-twos).mul_add(LN_2, ln_first).clamp(-1.0, 1.0).exp();
        let odds = self.moving.share_of(&self.zero);
        monitor.tick(40 * last as usize)?;
        let terms = (0..=last).map(|j| {
            let chance = term * twos.exp2();
            term *= (draws - j) as f64 / (j + 1) as f64 * odds;
            let shift = term.max(f64::MIN_POSITIVE).log2().floor();
            (term, twos) = (term * (-shift).exp2(), twos + shift);
            T::of_float(chance) * of(j.into())
        });
        Ok(Ratio::new(sum(terms), T::one()))
    }

    fn over_moves(
        &self,
        moves: &Table<T>,
        draws: i128,
        beyond: u64,
        of: impl Fn(i128) -> T,
        monitor: &Monitor,
    ) -> Result<Ratio<T>> {
        let last = moves.values[moves.values.len() - 1] as u64 + beyond;
        let mut mean = self.expect(draws.try_into().unwrap_or(u64::MAX), last, of, monitor)?;
        mean.whole *= moves.whole();
        Ok(mean)
    }

    pub(super) fn pmf(&self, moves: &Table<T>, n: i128, monitor: &Monitor) -> Result<Ratio<T>> {
        if n < moves.values[0].into() || n == i128::MAX {
            return Ok(Ratio::of(0));
        }
        let one_short = self.over_moves(moves, n - 1, 0, |j| moves.mass_at(j + 1), monitor)?;
        Ok(one_short.times(&self.draws_per_move().inverse()))
    }

    /// P(draws ≤ n) and P(draws > n).
    pub(super) fn tails(
        &self,
        moves: &Table<T>,
        n: i128,
        monitor: &Monitor,
    ) -> Result<[Ratio<T>; 2]> {
        if n < moves.values[0].into() || n == i128::MAX {
            return Ok([n == i128::MAX, n != i128::MAX].map(|certain| Ratio::of(certain.into())));
        }
        let rest =
            |tail: &Ratio<T>| Ratio::new(tail.whole.clone() - &tail.part, tail.whole.clone());
        let above = self.over_moves(moves, n, 0, |j| moves.mass_above(j).clone(), monitor)?;
        if T::EXACT || above.to_f64() < 0.5 {
            return Ok([rest(&above), above]);
        }
        // The binomial's middle is below the most moves, so this far past them it has faded.
        let beyond = 200 + 20 * moves.values[moves.values.len() - 1].isqrt() as u64;
        let below = self.over_moves(moves, n, beyond, |j| moves.mass_up_to(j).clone(), monitor)?;
        Ok([below.clone(), rest(&below)])
    }
}
