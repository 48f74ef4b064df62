//! Where runs go that end a given way, with a deck or a limit on the draws.
//!
//! What is left to draw then depends on more than the total, so this follows every state forward,
//! and then the chance of that end backward.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::by_draws::Event;
use super::limits::Cost;
use super::passages::Passages;
use super::table::Tally;
use super::track::Track;
use super::{End, Mass};
use crate::{Error, Monitor, Result};

/// The most states that it follows.
const MAX_STATES: usize = 500_000;

/// A place, and the kinds of the cards that are out, ascending.
type State = (u64, Vec<u32>);

struct Graph<'a, T> {
    track: &'a Track,
    kinds: Vec<(Event, T)>,
    all: T,
}

impl<T: Mass> Graph<'_, T> {
    /// The weight of all that can be drawn; 0 once nothing can.
    fn divisor(&self, draws: u64) -> T {
        match self.track.max_draws {
            Some(most) if most == draws => T::zero(),
            _ if self.track.is_deck => self.all.clone() - T::of(draws.into()),
            _ => self.all.clone(),
        }
    }

    /// Each draw from `state`: its weight, and the next state or else the end.
    fn draws(&self, (place, out): &State) -> impl Iterator<Item = (T, Result<State, End>)> {
        (0..).zip(&self.kinds).filter_map(move |(kind, (event, count))| {
            let (first, last) =
                (out.partition_point(|&k| k < kind), out.partition_point(|&k| k <= kind));
            let weight = Some(count.clone() - T::of((last - first) as i128))
                .filter(|left| !left.is_zero())?;
            Some((
                weight,
                match event {
                    Event::Step(step) if place + step >= self.track.goal => {
                        Err(self.track.end_at(place + step))
                    }
                    Event::Step(step) if self.track.is_deck => {
                        Ok((place + step, [&out[..last], &[kind], &out[last..]].concat()))
                    }
                    Event::Step(step) => Ok((place + step, Vec::new())),
                    _ => Err(End::Bust),
                },
            ))
        })
    }
}

impl Track {
    pub(super) fn passages_given<T: Mass>(
        &self,
        end: End,
        monitor: &Monitor,
    ) -> Result<Passages<T>> {
        let odds = self.odds::<T>()?;
        let steps = odds.steps.into_iter().map(|(step, weight)| (Event::Step(step), weight));
        let kinds = [(Event::Bust, odds.bust), (Event::Step(0), odds.zero)]
            .into_iter()
            .chain(steps)
            .collect();
        let graph = Graph { track: self, kinds, all: odds.all };
        let depth =
            if self.is_deck { self.deck_extent().0 + 1 } else { self.max_draws.unwrap_or(0) };
        let bits = if T::EXACT { 2.0 * depth as f64 * self.odds.all.bits() as f64 } else { 0.0 };
        Cost { bits, steps: 0.0, cells: 0.0 }.check("conditioned hits")?;
        let whole = T::whole(|| {
            let left =
                (0..depth).map(|draws| &self.odds.all - if self.is_deck { draws } else { 0 });
            left.map(|left| left.max(BigInt::from(1))).product()
        });
        let price = graph.kinds.len() * (200 + bits as usize / 8);

        let mut layers = vec![BTreeMap::from([((0, Vec::new()), whole.clone())])];
        let mut states = 0;
        for draws in 0.. {
            let (divisor, mut next) = (graph.divisor(draws), BTreeMap::new());
            for (state, mass) in layers[draws as usize].iter().filter(|_| !divisor.is_zero()) {
                let share = mass.clone() / &divisor;
                for (weight, to) in graph.draws(state).filter(|_| !share.is_negligible()) {
                    if let Ok(to) = to {
                        next.entry(to).or_insert_with(T::zero).add_product(&share, &weight);
                    }
                }
                if (states + next.len()) * (1 + bits as usize / 4000) > MAX_STATES {
                    let subject = "for hits and visits given an end, the number of states";
                    return Err(Error::limit(subject, MAX_STATES, "more"));
                }
                monitor.tick(price)?;
            }
            if next.is_empty() {
                break;
            }
            states += next.len();
            layers.push(next);
        }

        // A visit to a place is its first unless a 0 led there, so the last is counted instead.
        let (mut hits, mut visits, mut later) =
            (Tally::new(), Tally::new(), BTreeMap::<State, T>::new());
        for (draws, layer) in layers.into_iter().enumerate().rev() {
            let (divisor, mut chances) = (graph.divisor(draws as u64), BTreeMap::new());
            for (state, mass) in layer {
                let of = |own: End| if own == end { whole.clone() } else { T::zero() };
                let (mut staying, mut leaving) = (T::zero(), of(End::Unfinished));
                if !divisor.is_zero() {
                    leaving = T::zero();
                    for (weight, to) in graph.draws(&state) {
                        let stays = to.as_ref().is_ok_and(|to| to.0 == state.0);
                        let chance = to
                            .map_or_else(of, |to| later.get(&to).cloned().unwrap_or_else(T::zero));
                        if stays { &mut staying } else { &mut leaving }
                            .add_product(&chance, &weight);
                    }
                    (staying, leaving) = (staying / &divisor, leaving / &divisor);
                }
                let chance = staying + &leaving;
                hits.add(state.0, &mass, &leaving)?;
                visits.add(state.0, &mass, &chance)?;
                chances.insert(state, chance);
                monitor.tick(price)?;
            }
            later = chances;
        }
        let whole = later.into_values().fold(whole, |whole, chance| whole * chance);
        Ok(Passages { hits: hits.into_entries(), visits: visits.into_entries(), whole })
    }
}
