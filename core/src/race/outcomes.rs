//! A race, and the questions about it.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_traits::Zero;
use once_cell::race::OnceBox;

use super::by_draws::Flow;
use super::by_total::{Arrivals, Ends};
use super::limits::check_entries;
use super::padding::Padding;
use super::passages::Passages;
use super::table::{Table, Tally};
use super::track::Track;
use super::{Distribution, End, Law, Mass, Ratio, Rules, merged, sum};
use crate::{Error, ErrorKind, Monitor, Result};

/// Draws until the rules end the run. Each answer is computed when first asked for.
///
/// ```
/// use num_bigint::BigInt;
/// use num_rational::BigRational;
/// use twentyone_core::Monitor;
/// use twentyone_core::race::{End, Law, Race, Rules};
///
/// // A turn of Pig: roll until you have 20, unless a 1 takes it all.
/// let monitor = Monitor::default();
/// let rules = Rules { at_least: 20, bust_on: vec![1], ..Rules::default() };
/// let turn = Race::<BigInt>::new(&Law::dice("d6", &monitor)?, &rules)?;
/// let bust = BigRational::from(turn.chance(End::Bust, &monitor)?);
/// assert_eq!(bust.to_string(), "9440899/15116544");
/// # Ok::<(), twentyone_core::Error>(())
/// ```
pub struct Race<T> {
    pub(super) track: Arc<Track>,
    /// The end that it is conditioned on, unless that was certain anyway.
    pub(super) given: Option<End>,
    ends: OnceBox<Ends<T>>,
    pub(super) arrivals: OnceBox<Arrivals<T>>,
    pub(super) passages: OnceBox<Passages<T>>,
}

/// The share of the mass whose end and place are `chosen`.
pub(super) fn share<T: Mass>(ends: &Ends<T>, chosen: impl Fn(End, u64) -> bool) -> Ratio<T> {
    let of = |wanted| {
        sum(ends
            .iter()
            .filter(|((end, place), _)| chosen(*end, *place) == wanted)
            .map(|entry| entry.1.clone()))
    };
    let part = of(true);
    Ratio::new(part.clone(), part + of(false))
}

impl Track {
    pub(super) fn ends<T: Mass>(&self, monitor: &Monitor) -> Result<Ends<T>> {
        if self.goal == 0 {
            return Ok(vec![((self.end_at(0), 0), T::one())]);
        }
        if self.is_memoryless() {
            return self.ends_by_total(monitor).map(merged);
        }
        let mut tallies = [End::Reached, End::Bust, End::Unfinished].map(|end| (end, Tally::new()));
        let observe = &mut |flow: &Flow<T>| {
            flow.ends(self).try_for_each(|(end, place, _, mass)| {
                tallies[end as usize].1.add(place, mass, flow.factor)
            })
        };
        self.follow(observe, monitor)?;
        let entries = |(end, tally): (End, Tally<T>)| {
            tally.into_entries().into_iter().map(move |(place, mass)| ((end, place), mass))
        };
        Ok(tallies.into_iter().flat_map(entries).collect())
    }
}

impl<T: Mass> Race<T> {
    /// A race. Nothing is computed yet.
    ///
    /// # Errors
    /// If a die can never reach the goal, or a final total could pass 2^63 − 1. Every other call
    /// fails if its work is past a limit, or `monitor` stops it.
    pub fn new(law: &Law, rules: &Rules) -> Result<Self> {
        Track::new(law, rules).map(|track| Self::on(track.into(), None))
    }

    fn on(track: Arc<Track>, given: Option<End>) -> Self {
        Self {
            track,
            given,
            ends: OnceBox::new(),
            arrivals: OnceBox::new(),
            passages: OnceBox::new(),
        }
    }

    /// The same race, conditioned on one way to end.
    ///
    /// # Errors
    /// If it cannot end so.
    pub fn given(&self, end: End, monitor: &Monitor) -> Result<Self> {
        let ends = self.ends(monitor)?;
        let kept: Ends<T> = ends.iter().filter(|entry| entry.0.0 == end).cloned().collect();
        if kept.is_empty() || (!T::EXACT && self.chance(end, monitor)?.to_f64() < f64::MIN_POSITIVE)
        {
            let name = format!("{end:?}").to_lowercase();
            let or = if T::EXACT { "" } else { ", or is too unlikely for a float" };
            return Err(Error::new(
                ErrorKind::Invalid,
                format_args!("the end \"{name}\" cannot happen in this race{or}"),
            ));
        }
        let race = Self::on(
            self.track.clone(),
            if kept.len() < ends.len() { Some(end) } else { self.given },
        );
        race.ends.get_or_init(|| kept.into());
        Ok(race)
    }

    pub(super) fn ends(&self, monitor: &Monitor) -> Result<&Ends<T>> {
        self.ends.get_or_try_init(|| self.track.ends(monitor).map(Box::new))
    }

    fn counts(&self, end: End) -> bool {
        self.given.is_none_or(|given| given == end)
    }
}

#[expect(clippy::missing_errors_doc, reason = "`new` tells of them all")]
impl<T: Mass> Race<T> {
    /// The chance of one way to end.
    pub fn chance(&self, end: End, monitor: &Monitor) -> Result<Ratio<T>> {
        Ok(share(self.ends(monitor)?, |own, _| own == end))
    }

    fn table(&self, value: impl Fn(End, u64) -> i64, monitor: &Monitor) -> Result<Table<T>> {
        let entries = self
            .ends(monitor)?
            .iter()
            .map(|((end, place), mass)| (value(*end, *place), mass.clone()));
        Ok(Table::new(entries.collect()))
    }

    /// The last total.
    pub fn total(&self, monitor: &Monitor) -> Result<Distribution<T>> {
        self.table(|_, place| self.track.total(place), monitor).map(Distribution::from)
    }

    /// The last total, with a bust as 0.
    pub fn score(&self, monitor: &Monitor) -> Result<Distribution<T>> {
        let score = |end, place| if end == End::Bust { 0 } else { self.track.total(place) };
        self.table(score, monitor).map(Distribution::from)
    }

    /// The number of draws.
    pub fn draws(&self, monitor: &Monitor) -> Result<Distribution<T>> {
        let track = &*self.track;
        if track.goal == 0 {
            return Ok(Table::new(vec![(0, T::one())]).into());
        }
        let mut tally = Tally::new();
        let observe = &mut |flow: &Flow<T>| {
            let mut ends = flow.ends(track).filter(|&(end, ..)| self.counts(end));
            ends.try_for_each(|(_, _, draws, mass)| tally.add(draws, mass, flow.factor))
        };
        track.follow(observe, monitor)?;
        let table = Table::new(
            tally.into_entries().into_iter().map(|(draws, mass)| (draws as i64, mass)).collect(),
        );
        Ok(Distribution { table, padding: self.padding()? })
    }

    /// The draws of 0 that [`Track::follow`] leaves out.
    pub(super) fn padding(&self) -> Result<Option<Padding<T>>> {
        if !self.track.is_memoryless() || self.track.odds.zero.is_zero() {
            return Ok(None);
        }
        self.track
            .odds()
            .map(|odds| Some(Padding { zero: odds.zero, moving: odds.moving, all: odds.all }))
    }

    /// The mean of [`draws`](Self::draws). For a die, it needs no table of them.
    pub fn mean_draws(&self, monitor: &Monitor) -> Result<Ratio<T>> {
        let track = &*self.track;
        if track.goal == 0 || !track.is_memoryless() || self.given.is_some() {
            return Ok(self.draws(monitor)?.mean());
        }
        let odds = track.odds::<T>()?;
        if !odds.bust.is_zero() {
            // Each draw has the same chance to bust.
            let on_a_face = share(self.ends(monitor)?, |_, place| place < track.goal);
            return Ok(on_a_face.times(&Ratio::new(odds.all, odds.bust)));
        }
        // Wald's identity: the mean distance is the mean number of draws times the mean draw.
        let overshoot = self.table(|_, place| (place - track.goal) as i64, monitor)?.moments().0;
        let stride = sum(odds.steps.into_iter().map(|(step, weight)| T::of(step.into()) * weight));
        Ok(overshoot.plus(&Ratio::of(track.goal.into())).times(&Ratio::new(odds.all, stride)))
    }

    /// Each (end, total, draws) that can happen, ascending, with its probability. Where the draws
    /// have no bound, they are cut as [`Distribution::entries`] are.
    #[expect(clippy::type_complexity)]
    pub fn joint(&self, monitor: &Monitor) -> Result<Vec<((End, i64, u64), Ratio<T>)>> {
        if self.track.goal == 0 {
            return Ok(vec![((self.track.end_at(0), self.track.start, 0), Ratio::of(1))]);
        }
        let mut track = Track::clone(&self.track);
        let is_cut = self.padding()?.is_some();
        if is_cut {
            track.max_draws = Some(self.draws(monitor)?.last_listed(monitor)? as u64);
        }
        let mut masses = BTreeMap::new();
        let observe = &mut |flow: &Flow<T>| {
            for (end, place, draws, mass) in
                flow.ends(&track).filter(|&(end, .., mass)| self.counts(end) && !mass.is_zero())
            {
                let key = (end, track.total(place), draws);
                masses.entry(key).or_insert_with(T::zero).add_product(mass, flow.factor);
            }
            monitor.tick(100 * flow.masses.len())?;
            check_entries("the joint table", 4 * masses.len())
        };
        let mut whole = Ratio::new(track.follow(observe, monitor)?, T::one());
        if is_cut {
            masses.retain(|key, _| key.0 != End::Unfinished);
        }
        if is_cut && T::EXACT {
            let ends = self.track.ends(monitor)?;
            whole = whole.times(&share(&ends, |end, _| self.counts(end)));
        } else {
            whole.part = sum(masses.values().cloned());
        }
        let whole = whole.inverse();
        let chances = masses
            .into_iter()
            .map(|(key, mass)| (key, Ratio::new(mass * &whole.part, whole.whole.clone())));
        Ok(chances.filter(|(_, chance)| T::EXACT || chance.to_f64() > 0.0).collect())
    }
}
