//! The chance of each gain from hands that all meet the same dealer.
//!
//! The chance of some cards in some order depends only on the *pile* that they make, and a hand is played
//! by its own cards alone. So a round is a graph of *stages*, whose steps each play one hand or split
//! again, and all that a stage knows of the earlier hands is their pile:
//!
//! ```text
//! forward:   piles[stage] = {pile + ending, for each step that leads there}
//! last step: cell[pile][ending's gain][outcome] += orders · P(pile + ending, and then the dealer's outcome)
//! backward:  cell[pile][gain + ending's gain][outcome] += orders · cell[pile + ending][gain][outcome]
//! ```

use super::chances::{ByOutcome, Chances, Sequel, add_weighed, zeros};
use super::dealer::Outcome;
use super::endings::End;
use super::factors::{DealerTerms, Factor, subtract};
use super::piles::{Pile, Piles, Places};
use crate::distribution::{Mass, vectorized_for};
use crate::error::try_reserve;
use crate::parallel::Allowance;
use crate::{Error, Monitor, Result};

/// The most piles after which the dealer's hand is worked out in fractions, in all tables together.
const MAX_EXACT_PILES: usize = 1_500_000;

/// From one stage to a later one, or else to the dealer, by the place of its factor.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) from: usize,
    pub(super) to: Option<usize>,
    pub(super) factor: usize,
}

/// Some of the hands against one up-card.
pub(super) struct Table<'a, T> {
    pub(super) chances: &'a Chances<T>,
    pub(super) dealer: &'a DealerTerms,
    pub(super) factors: &'a [Factor<T>],
    /// Ascending by the stage that they lead from.
    pub(super) steps: &'a [Step],
}

/// For each pile of a stage, the masses of the gains from `-reach` to `reach`.
struct Cells<T> {
    masses: Vec<ByOutcome<T>>,
    reach: usize,
}

impl<T: Mass> Cells<T> {
    fn new(piles: &Piles, reach: usize, monitor: &Monitor) -> Result<Self> {
        let mut cells = Self { masses: Vec::new(), reach };
        let width = cells.width();
        try_reserve(&mut cells.masses, piles.all.len() * width)?;
        // Touching so much fresh memory can take seconds.
        for (_, block) in &piles.blocks {
            cells.masses.resize(block.end * width, zeros());
            monitor.tick(8 * block.len() * width)?;
        }
        Ok(cells)
    }

    fn width(&self) -> usize {
        2 * self.reach + 1
    }
}

impl<'a, T: Mass> Table<'a, T> {
    /// The terms of all its steps, which the work grows with.
    pub(super) fn length(&self) -> usize {
        self.steps.iter().map(|step| self.factors[step.factor].len()).sum()
    }

    /// Refuses tables that are too much work in fractions.
    pub(super) fn check_exact(
        tables: impl Iterator<Item = &'a Self>,
        monitor: &Monitor,
    ) -> Result<()> {
        let mut left = MAX_EXACT_PILES;
        for table in tables {
            left -= table.piles(left, monitor)?.last().map_or(0, |piles| piles.all.len());
        }
        Ok(())
    }

    /// The piles of each stage, which may have at `most` so many.
    fn piles(&self, most: usize, monitor: &Monitor) -> Result<Vec<Piles>> {
        let too_many = || {
            let limit = format_args!("{MAX_EXACT_PILES} different sets of the player's cards");
            Error::limit("an exact round", limit, "more: lower max_hands, or use floats")
        };
        let mut stages = vec![Piles::new(vec![Pile::default()])];
        for stage in 1..=self.steps[self.steps.len() - 1].from {
            let steps = self.steps.iter().filter(|step| step.to == Some(stage));
            let parts: Vec<_> =
                steps.map(|own| (&stages[own.from], self.factors[own.factor].piles())).collect();
            stages.push(
                Piles::sums(&parts, &self.chances.shoe, most, monitor)?.ok_or_else(too_many)?,
            );
        }
        Ok(stages)
    }

    /// Each gain in bets, with its mass by the dealer's outcome.
    pub(super) fn gains(
        &self,
        memory: &Allowance,
        monitor: &Monitor,
    ) -> Result<Vec<(isize, ByOutcome<T>)>> {
        let stages = self.piles(usize::MAX, monitor)?;
        let sizes = stages.iter().rev().zip([1, 5]).map(|(piles, width)| piles.all.len() * width);
        let _share = memory.take(sizes.sum::<usize>() * size_of::<ByOutcome<T>>(), monitor)?;

        let mut cells: Vec<_> = stages.iter().map(|_| Cells { masses: vec![], reach: 0 }).collect();
        let mut places = Places::new();
        for steps in self.steps.chunk_by(|one, other| one.from == other.from).rev() {
            let reach = |step: &Step| {
                step.to.map_or(0, |to| cells[to].reach) + self.factors[step.factor].most_bets()
            };
            let (stage, reach) = (steps[0].from, steps.iter().map(reach).max().unwrap_or(0));
            let mut own = Cells::new(&stages[stage], reach, monitor)?;
            for step in steps {
                let (factor, from) = (&self.factors[step.factor], (&stages[stage], &mut own));
                match step.to {
                    Some(to) => self.step_back(
                        factor,
                        from,
                        (&stages[to], &cells[to]),
                        &mut places,
                        monitor,
                    )?,
                    None => self.last_step(factor, from, &mut places, monitor)?,
                }
            }
            if self.chances.shoe.step == 0 {
                let masses = own.masses.iter_mut().flat_map(|cell| &mut cell.0);
                masses.for_each(|mass| *mass /= self.chances.whole());
            }
            cells[stage] = own;
        }
        let Cells { masses, reach } = cells.swap_remove(0);
        Ok((-(reach as isize)..).zip(masses).collect())
    }

    /// For each gain of a last hand from the least, the product of that hand and the dealer's. With a
    /// factor that subtracts, the one for a gain of −1 is that of any gain.
    fn sequels(
        &self,
        factor: &Factor<T>,
        places: &mut Places,
        monitor: &Monitor,
    ) -> Result<Vec<Sequel<T>>> {
        let (DealerTerms(dealt, orders), shoe) = (self.dealer, &self.chances.shoe);
        let sums =
            Piles::sums(&[(dealt, factor.piles())], shoe, usize::MAX, monitor)?.unwrap_or_default();
        let (reach, size) = (factor.most_bets(), sums.all.len());
        let mut by_gain = vec![zeros::<T>(); (2 * reach + 1) * size];
        for (high, block) in &dealt.blocks {
            for terms in factor.terms.chunk_by(|one, other| one.0.high() == other.0.high()) {
                let first = places.open(&sums, high + terms[0].0.high()).start;
                for (pile, &(outcome, orders)) in
                    dealt.all[block.clone()].iter().zip(&orders[block.clone()])
                {
                    let (lane, orders) = (outcome.index(), T::of(orders.into()));
                    for (drawn, end, weight) in terms {
                        let (end, at) =
                            (factor.ends[*end], first + places.of(pile.low() + drawn.low()));
                        let gain = end.gain(outcome);
                        if !(factor.subtracts && gain == -1 && end != End::BUST) {
                            let sum = &mut by_gain[reach.wrapping_add_signed(gain) * size + at];
                            sum.0[lane].add_product(&orders, weight);
                        }
                    }
                }
                monitor.tick(10 * block.len() * terms.len())?;
            }
        }
        let sequel = |masses: &[ByOutcome<T>]| {
            let terms = sums.all.iter().copied().zip(masses.iter().cloned());
            let counts =
                |own: &(Pile, ByOutcome<T>)| !own.1.0.iter().all(T::is_zero) && shoe.holds(own.0);
            Sequel::new(terms.filter(counts).collect())
        };
        Ok(by_gain.chunks(size).map(sequel).collect())
    }

    /// Adds to the cells of a stage what its last hand and the dealer's lead to.
    fn last_step(
        &self,
        factor: &Factor<T>,
        (piles, cells): (&Piles, &mut Cells<T>),
        places: &mut Places,
        monitor: &Monitor,
    ) -> Result<()> {
        let (mut sequels, mut by_gain) = (self.sequels(factor, places, monitor)?, Vec::new());
        let (width, reach) = (cells.width(), factor.most_bets());
        for (&pile, cell) in piles.all.iter().zip(cells.masses.chunks_mut(width)) {
            if !self.chances.shoe.holds(pile) {
                continue;
            }
            by_gain.clear();
            by_gain.extend(sequels.iter_mut().map(|sequel| sequel.after(pile, self.chances)));
            if factor.subtracts {
                subtract(&mut by_gain, reach - 1..reach);
            }
            for (sum, masses) in cell[cells.reach - reach..].iter_mut().zip(&by_gain) {
                (0..8).for_each(|lane| sum.0[lane] += &masses.0[lane]);
            }
            monitor.tick(if T::EXACT { 20_000 } else { 500 })?;
        }
        Ok(())
    }

    /// Adds to the cells of a stage what one of its steps leads to.
    #[inline(never)]
    fn step_back(
        &self,
        factor: &Factor<T>,
        (piles, cells): (&Piles, &mut Cells<T>),
        (later_piles, later): (&Piles, &Cells<T>),
        places: &mut Places,
        monitor: &Monitor,
    ) -> Result<()> {
        let (shoe, width, own_width) = (&self.chances.shoe, later.width(), cells.width());
        let (mut by_end, mut held, mut lows) = (Vec::new(), Vec::new(), Vec::new());
        for (high, block) in &piles.blocks {
            held.clear();
            held.extend(block.clone().filter(|&at| shoe.holds(piles.all[at])));
            if held.is_empty() {
                continue;
            }
            lows.clear();
            lows.extend(held.iter().map(|&at| piles.all[at].low()));
            let size = held.len() * width;
            by_end.clear();
            by_end.resize(factor.ends.len() * size, zeros::<T>());

            for terms in factor.terms.chunk_by(|one, other| one.0.high() == other.0.high()) {
                let block = places.open(later_piles, high + terms[0].0.high());
                let masses = &later.masses[block.start * width..block.end * width];
                gather(terms, &lows, (places, masses, width), &mut by_end);
                monitor.tick(terms.len() * size * if T::EXACT { 500 } else { 1 })?;
            }
            if factor.subtracts {
                subtract(&mut by_end, (factor.ends.len() - 1) * size..factor.ends.len() * size);
            }
            for (end, masses) in factor.ends.iter().zip(by_end.chunks(size)) {
                for (lane, outcome) in Outcome::all().enumerate() {
                    let shift = (cells.reach - later.reach).wrapping_add_signed(end.gain(outcome));
                    for (at, masses) in held.iter().zip(masses.chunks(width)) {
                        let cell = cells.masses[at * own_width + shift..].iter_mut();
                        cell.zip(masses).for_each(|(sum, mass)| sum.0[lane] += &mass.0[lane]);
                    }
                }
            }
        }
        Ok(())
    }
}

/// For each term, adds the cells that it takes the piles of a block to, to the sums of its end.
#[inline(never)]
fn gather<T: Mass>(
    terms: &[(Pile, usize, T)],
    lows: &[usize],
    (places, masses, width): (&Places, &[ByOutcome<T>], usize),
    by_end: &mut [ByOutcome<T>],
) {
    vectorized_for::<T, _>(
        #[inline(always)]
        || {
            for (pile, end, weight) in terms {
                let (sums, more) = (&mut by_end[end * lows.len() * width..], pile.low());
                let weight = weight.clone();
                if width == 1 {
                    for (sum, low) in sums.iter_mut().zip(lows) {
                        add_weighed(sum, &masses[places.of(low + more)], &weight);
                    }
                    continue;
                }
                for (sums, low) in sums.chunks_mut(width).zip(lows) {
                    for (sum, mass) in sums.iter_mut().zip(&masses[places.of(low + more) * width..])
                    {
                        add_weighed(sum, mass, &weight);
                    }
                }
            }
        },
    );
}
