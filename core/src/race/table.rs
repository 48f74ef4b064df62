//! Masses by value.

use std::collections::BTreeMap;

use super::limits::check_entries;
use super::mass::running_sums;
use super::{Mass, Ratio, merged, sum};
use crate::Result;

/// Adds up masses by an index that is mostly small, and may be huge.
pub(super) struct Tally<T> {
    dense: Vec<T>,
    sparse: BTreeMap<u64, T>,
}

impl<T: Mass> Tally<T> {
    pub(super) fn new() -> Self {
        Self { dense: Vec::new(), sparse: BTreeMap::new() }
    }

    #[inline]
    pub(super) fn add(&mut self, index: u64, mass: &T, factor: &T) -> Result<()> {
        if let Some(slot) = self.dense.get_mut(index as usize) {
            slot.add_product(mass, factor);
            return Ok(());
        }
        check_entries("a table of results", self.dense.len() + self.sparse.len())?;
        if index < self.dense.len() as u64 + 64 {
            self.dense.resize(index as usize, T::zero());
            self.dense.push(mass.clone() * factor);
        } else {
            self.sparse.entry(index).or_insert_with(T::zero).add_product(mass, factor);
        }
        Ok(())
    }

    /// Ascending, without zeros.
    pub(super) fn into_entries(self) -> Vec<(u64, T)> {
        merged((0..).zip(self.dense).chain(self.sparse).collect())
    }
}

/// A distribution with finitely many values. Each tail is summed from its own end.
#[derive(Clone, Debug)]
pub(super) struct Table<T> {
    pub(super) values: Vec<i64>,
    pub(super) masses: Vec<T>,
    /// The mass of the first i values, and of the rest.
    before: Vec<T>,
    from: Vec<T>,
}

impl<T: Mass> Table<T> {
    /// Takes entries in any order, of which some mass is positive.
    pub(super) fn new(entries: Vec<(i64, T)>) -> Self {
        let mut entries = merged(entries);
        if !T::EXACT {
            // Near 1, the whole can be squared. A power of two rounds nothing.
            let whole = sum(entries.iter().map(|entry| entry.1.clone())).share_of(&T::one());
            let scale = T::of_float(f64::from_bits(whole.recip().to_bits() >> 52 << 52));
            entries.iter_mut().for_each(|(_, mass)| *mass *= &scale);
            entries.retain(|(_, mass)| !mass.is_zero());
        }
        let (values, masses): (_, Vec<T>) = entries.into_iter().unzip();
        let before: Vec<T> =
            [T::zero()].into_iter().chain(running_sums(masses.iter().cloned())).collect();
        let mut from: Vec<T> =
            [T::zero()].into_iter().chain(running_sums(masses.iter().rev().cloned())).collect();
        from.reverse();
        Self { values, masses, before, from }
    }

    pub(super) fn whole(&self) -> &T {
        &self.before[self.values.len()]
    }

    fn count_up_to(&self, n: i128) -> usize {
        self.values.partition_point(|&value| i128::from(value) <= n)
    }

    pub(super) fn mass_at(&self, n: i128) -> T {
        let found = i64::try_from(n).ok().and_then(|n| self.values.binary_search(&n).ok());
        found.map_or_else(T::zero, |at| self.masses[at].clone())
    }

    pub(super) fn mass_up_to(&self, n: i128) -> &T {
        &self.before[self.count_up_to(n)]
    }

    pub(super) fn mass_above(&self, n: i128) -> &T {
        let above = &self.from[self.count_up_to(n)];
        // The two sums of everything may differ by rounding.
        if self.count_up_to(n) == 0 || above > self.whole() { self.whole() } else { above }
    }

    /// The value at which the running sum passes `mass`.
    pub(super) fn value_at(&self, mass: &T) -> i64 {
        self.values
            [(self.before[1..].partition_point(|before| before <= mass)).min(self.values.len() - 1)]
    }

    /// The mean and the variance. They are taken about the integer nearest the mean, where the
    /// square of the first moment is at most half the second.
    pub(super) fn moments(&self) -> (Ratio<T>, Ratio<T>) {
        let whole = self.whole();
        let moment = |centre: i128, square: bool| {
            sum(self.values.iter().zip(&self.masses).map(|(&value, mass)| {
                let offset = T::of(i128::from(value) - centre);
                if square { offset.clone() * offset * mass } else { offset * mass }
            }))
        };
        let nearest = |centre: i128| centre + moment(centre, false).share_of(whole).round() as i128;
        // Twice, since a float cannot name an integer that is 10^18 away.
        let centre = nearest(nearest(self.values[0].into()));
        let (first, second) = (moment(centre, false), moment(centre, true));
        let variance = Ratio::new(second * whole - first.clone() * &first, whole.clone() * whole);
        (Ratio::new(T::of(centre) * whole + first, whole.clone()), variance)
    }
}
