//! A die with no limit on the draws, where only the total matters.
//!
//! A face of 0 changes nothing here, so it is left out: each place is left once, by another face.

use num_traits::{One, Zero};

use super::limits::Cost;
use super::table::Tally;
use super::track::{Track, whole_for};
use super::{End, Mass, Ratio};
use crate::error::try_filled;
use crate::new21::{Chance, Games, New21};
use crate::renewal::Walk;
use crate::{Array, Execution, Monitor, Order, Output, Result};

/// A leap's multiplications cost about as much as this many steps.
const LEAP_PRICE: f64 = 4.0;

/// The mass of each way and place to end.
pub(super) type Ends<T> = Vec<((End, u64), T)>;

/// The mass that ever arrives at each place before the goal. Later places have none.
pub(super) struct Arrivals<T> {
    pub(super) masses: Vec<T>,
    pub(super) whole: T,
}

impl Track {
    /// The game of New 21 that this is, in places, if floats are wanted.
    fn as_new21<T: Mass>(&self, goal: u64) -> Option<New21> {
        let steps = &self.odds.steps;
        let is_uniform =
            self.longest() == steps.len() as u64 && steps.iter().all(|step| step.1 == steps[0].1);
        let applies = !T::EXACT && is_uniform && self.odds.bust.is_zero();
        // Counted from the goal, so that every total fits.
        applies
            .then(|| New21::with_start(0, self.longest() as i64, -i64::try_from(goal).ok()?).ok())?
    }

    fn stepping_cost<T: Mass>(&self) -> Cost {
        let places = (self.goal as f64).min(self.moves_that_matter::<T>() * self.longest() as f64);
        Cost { bits: 0.0, steps: 2.0 * places * (self.odds.steps.len() + 4) as f64, cells: places }
    }

    /// Whether the answers should come without a table of every place.
    pub(super) fn is_far<T: Mass>(&self) -> bool {
        let stepping = self.stepping_cost::<T>();
        let leap = LEAP_PRICE * Walk::cost(self.longest(), 1, self.goal) as f64;
        let can_leap = leap < stepping.steps || stepping.check("").is_err();
        self.as_new21::<T>(self.goal).is_some()
            || (!T::EXACT && self.odds.bust.is_zero() && can_leap)
    }

    pub(super) fn ends_by_total<T: Mass>(&self, monitor: &Monitor) -> Result<Ends<T>> {
        if self.as_new21::<T>(self.goal).is_some() {
            return self.ends_of_new21(monitor);
        }
        if !self.is_far::<T>() {
            return self.step_from_start(monitor).map(|(ends, _)| ends);
        }
        let width = self.longest();
        let cost = Cost {
            bits: 0.0,
            steps: Walk::cost(width, 1, self.goal) as f64,
            cells: 2.0 * width as f64,
        };
        cost.check("this draw and goal")?;
        let odds = self.odds::<f64>()?;
        let steps: Vec<_> = odds
            .steps
            .iter()
            .map(|(step, weight)| (*step as usize, weight / odds.moving))
            .collect();
        let landing = Walk { steps: &steps, phases: 1 }.landing(self.goal, monitor)?;
        let whole = T::whole(One::one);
        let mut masses: Vec<T> = landing
            .iter()
            .take(self.goal as usize + 1)
            .rev()
            .map(|&chance| T::of_float(chance) * &whole)
            .collect();
        let on_goal = masses.pop().unwrap_or_else(T::zero);
        let mut ends = self.step(self.goal - masses.len() as u64, &mut masses, 1, monitor)?;
        ends.push(((self.end_at(self.goal), self.goal), on_goal));
        Ok(ends)
    }

    fn ends_of_new21<T: Mass>(&self, monitor: &Monitor) -> Result<Ends<T>> {
        let shape = [self.longest() as usize];
        let games = Games {
            k: &Array::scalar(0_i64),
            max_pts: &Array::scalar(self.longest()),
            start: &Array::scalar(-i128::from(self.goal)),
        };
        let (mut chances, overshoots) =
            (try_filled(0.0, shape[0])?, Array::progression(0, 1, shape[0]));
        let mut out = Output::new(&mut chances, &shape, Order::RowMajor)?;
        games.chance(Chance::Pmf, &overshoots, &mut out, &Execution::default())?;
        monitor.tick(10 * shape[0])?;
        Ok((self.goal..)
            .zip(chances)
            .map(|(place, chance)| ((self.end_at(place), place), T::of_float(chance)))
            .collect())
    }

    /// The chance of ever being at `place`, in a race that [`is_far`](Self::is_far).
    pub(super) fn far_arrival<T: Mass>(&self, place: u64, monitor: &Monitor) -> Result<Ratio<T>> {
        if let Some(game) = self.as_new21::<T>(place) {
            return Ok(Ratio::new(T::of_float(game.pmf(0)), T::one()));
        }
        let ends = Self { goal: place, ..self.clone() }.ends::<T>(monitor)?;
        Ok(super::outcomes::share(&ends, |_, at| at == place))
    }

    pub(super) fn step_from_start<T: Mass>(
        &self,
        monitor: &Monitor,
    ) -> Result<(Ends<T>, Arrivals<T>)> {
        let cost = self.stepping_cost::<T>();
        let (whole, weight) =
            whole_for::<T>(&self.odds.moving, self.most_moves(), cost, "this draw and goal")?;
        let mut masses = try_filled(T::zero(), (cost.cells as usize).max(1))?;
        masses[0] = whole.clone();
        Ok((self.step(0, &mut masses, weight, monitor)?, Arrivals { masses, whole }))
    }

    /// Pushes the `masses` of the places from `first` forward, one place at a time.
    fn step<T: Mass>(
        &self,
        first: u64,
        masses: &mut [T],
        weight: usize,
        monitor: &Monitor,
    ) -> Result<Ends<T>> {
        let odds = self.odds::<T>()?;
        let (mut ends, mut past_goal) = (Vec::new(), Tally::new());
        for (at, place) in (first..self.goal).take(masses.len()).enumerate() {
            if masses[at].is_negligible() {
                continue;
            }
            let share = masses[at].clone() / &odds.moving;
            for (step, odds) in &odds.steps {
                if let Some(overshoot) = step.checked_sub(self.goal - place) {
                    past_goal.add(overshoot, &share, odds)?;
                } else if let Some(mass) = masses.get_mut(at + *step as usize) {
                    mass.add_product(&share, odds);
                }
            }
            if !odds.bust.is_zero() {
                ends.push(((End::Bust, place), share * &odds.bust));
            }
            monitor.tick(2 * weight * odds.steps.len())?;
        }
        let places = past_goal
            .into_entries()
            .into_iter()
            .map(|(overshoot, mass)| (self.goal + overshoot, mass));
        ends.extend(places.map(|(place, mass)| ((self.end_at(place), place), mass)));
        Ok(ends)
    }
}
