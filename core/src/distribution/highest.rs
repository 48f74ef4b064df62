//! The sum of the highest of several dice, by a recursion over their faces.
//!
//! ```text
//! rows[j][sum] = the chance that j dice are above this face, with that sum
//! for each face, from the highest:
//!     for each j below `kept`, and each number m of the other dice that show the face:
//!         rows[j + m][sum + m · face] += rows[j][sum] · P(m), while j + m < kept
//!         result[sum + (kept − j) · face] += rows[j][sum] · P(m), from there on
//! ```

use num_traits::{One, Zero, pow};

use super::mass::{Mass, add_scaled, running_sums};
use super::pmf::{Pmf, SUBJECT};
use crate::{Monitor, Result};

impl<T: Mass> Pmf<T> {
    /// That of the sum of the `kept` highest of `copies`.
    pub(crate) fn highest(&self, copies: u64, kept: u64, monitor: &Monitor) -> Result<Self> {
        let size = self.size().highest(copies, kept)?;
        size.check(SUBJECT)?;
        let (kept, top) = (kept as usize, self.cell_of(self.values[self.values.len() - 1], 1));
        let mut rows: Vec<_> = (0..=kept).map(|j| vec![T::zero(); j * top + 1]).collect();
        rows[0][0] = if T::EXACT { pow(self.total(), copies as usize) } else { self.total() };

        let weights: Vec<_> = self.masses.iter().map(T::widened).collect();
        let below: Vec<_> =
            [Zero::zero()].into_iter().chain(running_sums(weights.iter().cloned())).collect();
        let mut chances = Vec::new();
        for (at, &value) in self.values.iter().enumerate().rev() {
            let face = self.cell_of(value, 1);
            let mut toss =
                Toss::new(&weights[at], &below[at], &below[at + 1], copies - kept as u64);
            for j in (0..kept).rev() {
                toss.add_one();
                if j > 0 && face == top {
                    continue;
                }
                let whole = toss.chances::<T>(kept - j, &mut chances);
                let (first, (earlier, later)) = (j * (face + 1), rows.split_at_mut(j + 1));
                let row = &mut earlier[j][first..];
                if T::EXACT {
                    row.iter_mut().for_each(|mass| *mass /= &whole);
                }
                for (m, (sums, chance)) in (1..).zip(later.iter_mut().zip(&chances[1..])) {
                    add_scaled(&mut sums[first + m * face..], row, chance);
                }
                row.iter_mut().for_each(|mass| *mass *= &chances[0]);
                monitor.tick((row.len() + 50) * chances.len() * (1 + size.bits as usize / 8))?;
            }
        }
        Ok(Self::spaced(self.values[0] * kept as i128, 1, rows.swap_remove(kept), size.ends))
    }
}

/// The weights with which a die that is not above a face shows it, or is below it.
struct Toss<'a, P> {
    heads: &'a P,
    tails: &'a P,
    both: &'a P,
    tosses: u64,
    /// The weight of all outcomes, and that of tails alone.
    all: P,
    no_heads: P,
}

impl<'a, P: Mass> Toss<'a, P> {
    fn new(heads: &'a P, tails: &'a P, both: &'a P, tosses: u64) -> Self {
        let [all, no_heads] = [both, tails].map(|weight| pow(weight.clone(), tosses as usize));
        Self { heads, tails, both, tosses, all, no_heads }
    }

    fn add_one(&mut self) {
        self.tosses += 1;
        self.all *= self.both;
        self.no_heads *= self.tails;
    }

    /// Lists the weight of each number of heads below `enough`, and then of all the rest. It gives
    /// their total.
    fn chances<T: Mass<Precise = P>>(&self, enough: usize, chances: &mut Vec<T>) -> T {
        let (tosses, all) = (self.tosses, &self.all);
        let mut terms = (0..=tosses).scan(self.no_heads.clone(), |term, m| {
            let own = term.clone();
            if !own.is_zero() {
                let (up, down) = (P::of((tosses - m).into()), P::of(i128::from(m) + 1));
                *term = own.clone() * (up * self.heads) / (down * self.tails);
            }
            Some(own)
        });
        let mut rest = all.clone();
        chances.clear();
        for term in terms.by_ref().take(enough) {
            chances.push(T::narrowed(&term, all));
            rest -= term;
        }
        // A small tail has lost its digits to the subtraction, but its own terms fall quickly.
        if !P::EXACT && rest.share_of(all) < 1e-10 {
            rest = P::zero();
            for term in terms {
                rest += &term;
                if term.share_of(&rest) < 1e-18 {
                    break;
                }
            }
        }
        chances.push(T::narrowed(&rest, all));
        if T::EXACT { T::narrowed(all, all) } else { One::one() }
    }
}
