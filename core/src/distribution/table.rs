//! Masses by value.

use num_traits::Zero;

use super::mass::{Mass, merged, running_sums};
use super::moments::Moments;
use super::ratio::Ratio;
use super::statistic::Chance;

/// Finitely many values, of either sign. Each tail is summed from its own end.
#[derive(Clone, Debug)]
pub(crate) struct Table<T> {
    pub(super) values: Vec<i64>,
    pub(super) masses: Vec<T>,
    /// The mass of the first i values, and of the rest.
    before: Vec<T>,
    from: Vec<T>,
}

impl<T: Mass> Table<T> {
    /// Takes entries in any order, of which some mass is positive.
    pub(crate) fn new(entries: Vec<(i64, T)>) -> Self {
        let (values, masses): (Vec<_>, Vec<T>) = merged(entries).into_iter().unzip();
        debug_assert!(!values.is_empty());
        let len = masses.len();
        let (mut before, mut from) = (vec![T::zero(); len + 1], vec![T::zero(); len + 1]);
        // In one loop, so that each sum goes on while the other waits.
        let sums =
            running_sums(masses.iter().cloned()).zip(running_sums(masses.iter().rev().cloned()));
        for (at, (rising, falling)) in sums.enumerate() {
            (before[at + 1], from[len - 1 - at]) = (rising, falling);
        }
        Self { values, masses, before, from }
    }

    pub(crate) fn certain(value: i64) -> Self {
        Self::new(vec![(value, T::one())])
    }

    /// From entries in precise numbers.
    pub(crate) fn narrowed(entries: Vec<(i64, T::Precise)>) -> Self {
        let (entries, mut all) = (merged(entries), T::Precise::zero());
        entries.iter().for_each(|entry| all += &entry.1);
        Self::new(entries.iter().map(|(value, mass)| (*value, T::narrowed(mass, &all))).collect())
    }

    /// The same in some kind of float.
    pub(super) fn rounded<U: Mass>(&self, from_float: fn(f64) -> U) -> Table<U> {
        let share = |(&value, mass): (&i64, &T)| (value, from_float(mass.share_of(self.whole())));
        Table::new(self.values.iter().zip(&self.masses).map(share).collect())
    }

    pub(super) fn whole(&self) -> &T {
        &self.before[self.values.len()]
    }

    /// The least and the greatest value that it has mass for.
    pub(crate) fn ends(&self) -> (i64, i64) {
        (self.values[0], self.values[self.values.len() - 1])
    }

    #[inline]
    fn count_up_to(&self, n: i128) -> usize {
        let ((least, greatest), len) = (self.ends(), self.values.len());
        if greatest.abs_diff(least) == len as u64 - 1 {
            return n.saturating_sub(i128::from(least) - 1).clamp(0, len as i128) as usize;
        }
        self.values.partition_point(|&value| i128::from(value) <= n)
    }

    /// The mass of a chance, which is its share of the [`whole`](Self::whole).
    #[inline]
    pub(super) fn mass(&self, chance: Chance, n: i128) -> T {
        let count = self.count_up_to(n);
        let mass = match chance {
            Chance::Pmf if count > 0 && i128::from(self.values[count - 1]) == n => {
                &self.masses[count - 1]
            }
            Chance::Pmf => return T::zero(),
            Chance::Cdf => &self.before[count],
            // The two sums of everything may differ by rounding.
            Chance::Sf if count == 0 => self.whole(),
            Chance::Sf => &self.from[count],
        };
        if T::EXACT || mass < self.whole() { mass.clone() } else { self.whole().clone() }
    }

    pub(super) fn chance(&self, chance: Chance, n: i128) -> Ratio<T> {
        Ratio::new(self.mass(chance, n), self.whole().clone())
    }

    /// The value at which the running sum passes `mass`.
    pub(super) fn value_at(&self, mass: &T) -> i64 {
        let passed = self.before[1..].partition_point(|before| before <= mass);
        self.values[passed.min(self.values.len() - 1)]
    }

    pub(super) fn moments(&self) -> Moments<T> {
        let median = self.value_at(&(self.whole().clone() / T::of(2)));
        Moments::of_table(&self.values, &self.masses, self.whole(), median)
    }
}
