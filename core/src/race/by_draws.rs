//! Following a run one draw at a time, where the number of draws matters.

use num_traits::Zero;

use super::limits::Cost;
use super::mass::{FLOAT_RANGE, add_scaled};
use super::track::{Track, whole_for};
use super::{End, Mass, sum};
use crate::{Monitor, Result, simd};

/// What a draw does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// It moves the total this many places, perhaps none.
    Step(u64),
    Bust,
    /// There is none, because the draws or the cards ran out.
    RunOut,
}

/// The runs that have made `draws` draws, and meet one event: `masses[i] · factor` of them are at
/// the place `first + i`, which is before the goal.
pub(super) struct Flow<'a, T> {
    pub(super) draws: u64,
    pub(super) first: u64,
    pub(super) masses: &'a [T],
    pub(super) factor: &'a T,
    pub(super) event: Event,
}

impl<T> Flow<'_, T> {
    pub(super) fn places(&self) -> impl Iterator<Item = (u64, &T)> {
        (self.first..).zip(self.masses)
    }

    /// Those that end here: how, on which place, after how many draws, and their mass.
    pub(super) fn ends<'s>(
        &'s self,
        track: &'s Track,
    ) -> impl Iterator<Item = (End, u64, u64, &'s T)> {
        let (step, going_on) = match self.event {
            Event::Step(step) => (step, track.goal.saturating_sub(step).saturating_sub(self.first)),
            _ => (0, 0),
        };
        let going_on = going_on.min(self.masses.len() as u64);
        (self.first + going_on..).zip(&self.masses[going_on as usize..]).map(
            move |(place, mass)| match self.event {
                Event::Step(_) => (track.end_at(place + step), place + step, self.draws + 1, mass),
                Event::Bust => (End::Bust, place, self.draws + 1, mass),
                Event::RunOut => (End::Unfinished, place, self.draws, mass),
            },
        )
    }
}

/// Is told of every flow.
pub(super) type Observer<'a, T> = &'a mut dyn FnMut(&Flow<T>) -> Result<()>;

impl Track {
    /// Shows every flow to `observe`, and gives the whole that they share. Without `max_draws`, a
    /// die's draws of 0 are not made, and not counted.
    pub(super) fn follow<T: Mass>(&self, observe: Observer<T>, monitor: &Monitor) -> Result<T> {
        if self.is_deck {
            return self.follow_deck(observe, monitor);
        }
        let odds = self.odds::<T>()?;
        let (divisor, exact_divisor, zero) = match self.max_draws {
            Some(_) => (
                &odds.all,
                &self.odds.all,
                Some((0, odds.zero.clone())).filter(|zero| !zero.1.is_zero()),
            ),
            None => (&odds.moving, &self.odds.moving, None),
        };
        let (most_draws, cost) =
            (self.max_draws.unwrap_or(self.most_moves()), self.following_cost::<T>());
        let (whole, weight) =
            whole_for::<T>(exact_divisor, most_draws, cost, "counting the draws")?;
        let steps: Vec<_> = zero.into_iter().chain(odds.steps).collect();

        // A mass is `masses[i] · scale`. Integers divide only the scale, and so stay short; floats
        // divide the masses, and so stay in range.
        let (start, mut scale) =
            if T::EXACT { (T::one(), whole.clone()) } else { (whole.clone(), T::one()) };
        let (mut first, mut masses, mut spent) = (0, vec![start], 0.0);
        for draws in 0.. {
            let mut show = |masses: &[T], factor: &T, event| {
                observe(&Flow { draws, first, masses, factor, event })
            };
            if Some(draws) == self.max_draws {
                return show(&masses, &scale, Event::RunOut).map(|()| whole);
            }
            if T::EXACT {
                scale /= divisor;
            } else {
                masses.iter_mut().for_each(|mass| *mass /= divisor);
            }
            if !odds.bust.is_zero() {
                show(&masses, &(scale.clone() * &odds.bust), Event::Bust)?;
            }
            let onward = &steps[..steps.partition_point(|step| step.0 < self.goal - first)];
            let shortest = steps[0].0;
            let len = onward
                .last()
                .map_or(0, |step| (masses.len() as u64 + step.0).min(self.goal - first) - shortest);
            // The estimate supposes a bell curve, which a very lopsided die is not.
            spent += (len + 50) as f64 * steps.len() as f64;
            Cost { bits: 0.0, steps: spent / 4.0, cells: len as f64 }
                .check("counting the draws")?;
            let mut next = vec![T::zero(); len as usize];
            for (step, factor) in &steps {
                show(&masses, &(scale.clone() * factor), Event::Step(*step))?;
                if let Some(sums) = next.get_mut((step - shortest) as usize..) {
                    simd::vectorized(
                        #[inline(always)]
                        || add_scaled(sums, &masses, factor),
                    );
                }
                monitor.tick(weight * masses.len() + 50)?;
            }
            let Some(lowest) = next.iter().position(|mass| !mass.is_negligible()) else {
                break;
            };
            next.truncate(
                next.iter().rposition(|mass| !mass.is_negligible()).unwrap_or(lowest) + 1,
            );
            next.drain(..lowest);
            (first, masses) = (first + shortest + lowest as u64, next);
        }
        Ok(whole)
    }

    fn following_cost<T: Mass>(&self) -> Cost {
        let steps = &self.odds.steps;
        let shortest =
            if self.max_draws.is_some() && !self.odds.zero.is_zero() { 0 } else { self.shortest() };
        let within = steps.iter().map(|step| step.0).take_while(|&step| step < self.goal).last();
        let span = within.map_or(0, |longest| longest - shortest) as f64;
        let mut draws = self.moves_that_matter::<T>();
        if !T::EXACT {
            let mean = sum(steps
                .iter()
                .map(|(step, weight)| *step as f64 * weight.share_of(&self.odds.moving)));
            draws = draws.min(1.2 * self.goal as f64 / mean + FLOAT_RANGE);
        }
        if let Some(most) = self.max_draws {
            let with_zeros = (draws + FLOAT_RANGE) * self.odds.all.share_of(&self.odds.moving);
            draws = if T::EXACT { most as f64 } else { with_zeros.min(most as f64) };
        }
        // In floats, all but a few dozen standard deviations of the total fade away.
        let reach = if T::EXACT { draws } else { draws.min(25.0 * draws.sqrt()) };
        let cells = (reach * span + 1.0).min(self.goal as f64);
        Cost { bits: 0.0, steps: draws * (cells / 2.0 + 50.0) * (steps.len() + 2) as f64, cells }
    }
}
