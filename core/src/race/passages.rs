//! The totals that a run passes through on its way.

use super::by_draws::{Event, Flow};
use super::outcomes::share;
use super::table::Tally;
use super::track::Track;
use super::{Mass, Race, Ratio};
use crate::{Monitor, Result};

/// For each place before the goal: the mass that is ever there, and that times its stays.
pub(super) struct Passages<T> {
    pub(super) hits: Vec<(u64, T)>,
    pub(super) visits: Vec<(u64, T)>,
    pub(super) whole: T,
}

impl Track {
    fn passages<T: Mass>(&self, monitor: &Monitor) -> Result<Passages<T>> {
        // A run leaves each of its places once, by anything but a 0.
        let (mut hits, mut visits) = (Tally::new(), Tally::new());
        let observe = &mut |flow: &Flow<T>| {
            flow.places().try_for_each(|(place, mass)| {
                visits.add(place, mass, flow.factor)?;
                if flow.event == Event::Step(0) {
                    Ok(())
                } else {
                    hits.add(place, mass, flow.factor)
                }
            })
        };
        let whole = self.follow(observe, monitor)?;
        Ok(Passages { hits: hits.into_entries(), visits: visits.into_entries(), whole })
    }
}

#[expect(clippy::missing_errors_doc, reason = "`new` tells of them all")]
impl<T: Mass> Race<T> {
    /// The chance that the running total ever equals `total`.
    pub fn hits(&self, total: i64, monitor: &Monitor) -> Result<Ratio<T>> {
        let chance = self.passage(total, false, monitor)?;
        // A sum of floats may round past 1, or short of it where every run begins.
        Ok(if total == self.track.start || chance.part > chance.whole {
            Ratio::of(1)
        } else {
            chance
        })
    }

    /// How often the running total equals `total`, on average: at the start, and after each draw
    /// but one of `bust_on`.
    pub fn visits(&self, total: i64, monitor: &Monitor) -> Result<Ratio<T>> {
        self.passage(total, true, monitor)
    }

    fn passage(&self, total: i64, count_stays: bool, monitor: &Monitor) -> Result<Ratio<T>> {
        let track = &*self.track;
        let Some(place) = track.place(total) else {
            return Ok(Ratio::of(0));
        };
        if place >= track.goal {
            monitor.tick(self.ends(monitor)?.len())?;
            return Ok(share(self.ends(monitor)?, |_, at| at == place));
        }
        if !track.is_memoryless() {
            let find = || {
                self.given.map_or_else(
                    || track.passages(monitor),
                    |end| track.passages_given(end, monitor),
                )
            };
            let passages = self.passages.get_or_try_init(|| find().map(Box::new))?;
            let entries = if count_stays { &passages.visits } else { &passages.hits };
            let found = entries.binary_search_by_key(&place, |entry| entry.0);
            return Ok(Ratio::new(
                found.map_or(T::zero(), |at| entries[at].1.clone()),
                passages.whole.clone(),
            ));
        }

        let mut chance = if track.is_far::<T>() {
            track.far_arrival(place, monitor)?
        } else {
            let arrivals = self
                .arrivals
                .get_or_try_init(|| track.step_from_start(monitor).map(|both| both.1.into()))?;
            Ratio::new(
                arrivals.masses.get(place as usize).cloned().unwrap_or_else(T::zero),
                arrivals.whole.clone(),
            )
        };
        if let Some(end) = self.given.filter(|_| !chance.part.is_zero()) {
            let chance_of_end = |track: &Track| {
                track.ends(monitor).map(|ends| share::<T>(&ends, |own, _| own == end))
            };
            let onward = Track { start: total, goal: track.goal - place, ..track.clone() };
            chance = chance.times(&chance_of_end(&onward)?).times(&chance_of_end(track)?.inverse());
        }
        Ok(match self.padding()? {
            Some(padding) if count_stays => chance.times(&padding.draws_per_move()),
            _ => chance,
        })
    }
}
