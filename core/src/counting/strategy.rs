//! Best play for two players.

use super::following::{FollowRule, RowLosses};
use super::search::Searched;
use super::situation::Situation;
use super::solution::{Nimbers, Solved, Winners};
use super::{Game, Moves, Rule};
use crate::array::Batch;
use crate::error::{if_possible, try_with_capacity};
use crate::{Array, Error, Execution, Monitor, Output, Real, Result};

/// The most (total, move) pairs that the search for the longest defence looks at.
const MAX_DEFENCE_STEPS: u64 = 20_000_000;

/// The winner of each position of one game.
#[derive(Clone, Copy)]
pub(crate) struct Verdicts<'a> {
    pub(super) winners: &'a Winners,
    margin: u64,
    may_pass: bool,
}

impl Verdicts<'_> {
    /// Whether the player to move loses, this far from the target.
    #[inline]
    pub(crate) fn loses(self, distance: u64) -> bool {
        distance
            .checked_sub(self.margin)
            .map_or(self.may_pass && distance == 0, |heap| self.winners.loses(heap))
    }

    #[inline]
    pub(crate) fn winner(self, distance: u64) -> i8 {
        1 + i8::from(self.loses(distance))
    }
}

impl Game {
    pub(super) fn require_two_players(&self) -> Result<()> {
        if self.players == 2 {
            return Ok(());
        }
        let wanted =
            "2 for a single best way to play (with more, see can_survive and losing_chances)";
        Err(Error::invalid("players", wanted, self.players))
    }

    pub(super) fn require_grundy(&self) -> Result<()> {
        if self.rule == Rule::Misere {
            return Err(Error::invalid(
                "rule",
                "avoid, reach or exceed for Grundy values",
                "misere",
            ));
        }
        self.require_two_players()
    }

    fn largest_heap(&self) -> u64 {
        self.target.saturating_sub(self.margin())
    }

    /// The solution for two players, however many this game began with, if only the total matters.
    pub(crate) fn verdicts(&self, monitor: &Monitor) -> Result<Verdicts<'_>> {
        let solve =
            || Winners::solve(&self.moves, self.name, self.largest_heap(), monitor).map(Box::new);
        self.solved.winners.get_or_try_init(solve).map(|winners| self.verdicts_by(winners))
    }

    pub(super) fn verdicts_by<'a>(&self, winners: &'a Winners) -> Verdicts<'a> {
        Verdicts { winners, margin: self.margin(), may_pass: self.may_pass }
    }

    /// Whether the player to move loses, of two. This picks the solver.
    pub(super) fn loses(&self, at: Situation, monitor: &Monitor) -> Result<bool> {
        let (following, ending) = (self.following.as_deref(), self.ending());
        Ok(match (&self.stock, following) {
            (Some(stock), _) => {
                let losses = self
                    .solved
                    .by_set
                    .get_or_try_init(|| stock.losses(ending, following, monitor).map(Box::new))?;
                let rows = following.map_or(1, FollowRule::rows);
                losses[(at.used / 64) as usize * rows + self.row(at)] >> (at.used % 64) & 1 == 1
            }
            (None, Some(following)) => {
                let solve = || {
                    RowLosses::solve(&self.moves, following, ending, self.target, monitor)
                        .map(Box::new)
                };
                self.solved.by_row.get_or_try_init(solve)?.loses(self.distance(at), self.row(at))
            }
            (None, None) => self.verdicts(monitor)?.loses(self.distance(at)),
        })
    }

    /// The legal moves from `total`.
    ///
    /// # Errors
    /// Unless `total` is a whole number from 0 to the target.
    pub fn legal_moves(&self, total: impl Into<Real>) -> Result<Moves> {
        Ok(self.options(self.at(total)?))
    }

    /// The player who wins, 1 or 2, when `total` has been said and player 1 is to move.
    ///
    /// # Errors
    /// Like every call about best play: if `total` is not from 0 to the target, the players are
    /// not two, the search passes its budget, or `monitor` stops it.
    pub fn winner(&self, total: impl Into<Real>, monitor: &Monitor) -> Result<i8> {
        self.require_two_players()?;
        self.winner_at(self.at(total)?, monitor)
    }

    /// The [`winner`](Self::winner) from a situation.
    ///
    /// # Errors
    /// As that has.
    pub fn winner_at(&self, at: Situation, monitor: &Monitor) -> Result<i8> {
        self.require_two_players()?;
        Ok(1 + i8::from(self.loses(at, monitor)?))
    }

    /// The [`winner`](Self::winner) from each of `totals`.
    ///
    /// # Errors
    /// As that has.
    pub fn winners(
        &self,
        totals: &Array,
        out: &mut Output<i8>,
        execution: &Execution,
    ) -> Result<()> {
        self.winners_at(Situation::default(), totals, out, execution)
    }

    /// The same with the used cards and the last move of a situation.
    ///
    /// # Errors
    /// As that has.
    pub fn winners_at(
        &self,
        at: Situation,
        totals: &Array,
        out: &mut Output<i8>,
        execution: &Execution,
    ) -> Result<()> {
        self.require_two_players()?;
        let batch = Batch([(self.total_parameter(), totals)]);
        batch.admit(out, &execution.monitor)?;
        let monitor = &execution.monitor;
        if self.has_memory() {
            return batch.fill_in_turn(out, monitor, |[total]| {
                self.winner_at(self.with_total(at, total)?, monitor)
            });
        }
        let verdicts = self.verdicts(monitor)?;
        batch.fill_each(out, execution, |[total]| {
            verdicts.winner(self.target.saturating_sub(total as u64))
        })
    }

    /// The Sprague–Grundy value at each of `totals`. Under [`Rule::Avoid`] the target itself has
    /// the value 1, since the player to move has won.
    ///
    /// # Errors
    /// As [`winner`](Self::winner) has, and under [`Rule::Misere`].
    pub fn grundy_values(
        &self,
        totals: &Array,
        out: &mut Output<i64>,
        execution: &Execution,
    ) -> Result<()> {
        self.grundy_values_at(Situation::default(), totals, out, execution)
    }

    /// The same with the used cards and the last move of a situation.
    ///
    /// # Errors
    /// As that has.
    pub fn grundy_values_at(
        &self,
        at: Situation,
        totals: &Array,
        out: &mut Output<i64>,
        execution: &Execution,
    ) -> Result<()> {
        self.require_grundy()?;
        let (batch, monitor) = (Batch([(self.total_parameter(), totals)]), &execution.monitor);
        batch.admit(out, monitor)?;
        if !self.is_plain() {
            batch.fill_in_turn(out, monitor, |[total]| {
                self.with_total(at, total).map(|at| at.total as i64)
            })?;
            let situation = |total: &i64| Situation { total: *total as u64, ..at };
            let values = Searched::new(
                self,
                out.cells.iter().map(situation),
                1,
                monitor,
                |at, after: &[&i64]| {
                    if self.rule == Rule::Avoid && self.distance(at) == 0 {
                        return Ok(1);
                    }
                    // To say the target is no move on the heap.
                    let says_target =
                        self.rule == Rule::Avoid && self.options(at).contains(self.distance(at));
                    let after = &after[..after.len() - usize::from(says_target)];
                    Ok((0..=after.len() as i64).find(|value| !after.contains(&value)).unwrap_or(0))
                },
            )?;
            out.cells
                .iter_mut()
                .for_each(|cell| *cell = values.get(situation(cell)).copied().unwrap_or(0));
            return Ok(());
        }
        let solve =
            || Nimbers::solve(&self.moves, self.name, self.largest_heap(), monitor).map(Box::new);
        let (nimbers, margin) = (self.solved.nimbers.get_or_try_init(solve)?, self.margin());
        batch.fill_each(out, execution, |[total]| {
            let heap = (self.target - total as u64).checked_sub(margin);
            heap.map_or(1, |heap| nimbers.value(heap) as i64)
        })
    }

    /// The moves from `total` after which the other player loses.
    ///
    /// # Errors
    /// As [`winner`](Self::winner) has.
    pub fn winning_moves(&self, total: impl Into<Real>, monitor: &Monitor) -> Result<Moves> {
        self.require_two_players()?;
        self.winning_moves_at(self.at(total)?, monitor)
    }

    /// The [`winning_moves`](Self::winning_moves) from a situation.
    ///
    /// # Errors
    /// As that has.
    pub fn winning_moves_at(&self, at: Situation, monitor: &Monitor) -> Result<Moves> {
        self.require_two_players()?;
        self.winning_options(at, monitor)
    }

    fn winning_options(&self, at: Situation, monitor: &Monitor) -> Result<Moves> {
        if self.has_memory() {
            let wins = |size| Ok(self.loses(self.after(at, size), monitor)?.then_some(size));
            let winning = self
                .options(at)
                .iter()
                .map(wins)
                .filter_map(Result::transpose)
                .collect::<Result<_>>()?;
            return Ok(Moves::sorted(winning));
        }
        let (verdicts, distance) = (self.verdicts(monitor)?, self.distance(at));
        if self.may_pass && distance < verdicts.margin {
            return Ok(self.options(at).starting_at(distance));
        }
        let heap = distance.saturating_sub(verdicts.margin);
        let (unit, useful) = (verdicts.winners.unit, self.moves.up_to(heap));
        Ok(match (&verdicts.winners.form, useful.step()) {
            _ if verdicts.loses(distance) => Moves::sorted(Vec::new()),
            // There may be 10^18 moves, so the evenly spaced are not tried one by one.
            (Solved::Closed(band), Some(step)) if step == unit && useful.len() > 1 => {
                let phase = band.phase(heap / unit);
                let (least, most) = (band.low.max(phase - band.low + 1), band.high.min(phase));
                Moves::between(least * unit, most * unit, unit)
            }
            (Solved::Closed(band), Some(_)) if band.high == 1 => useful,
            _ => Moves::sorted(
                useful.iter().filter(|size| verdicts.loses(distance - size)).collect(),
            ),
        })
    }

    /// The largest winning move from `total`, or else the legal move that holds out longest (the
    /// least of those that tie). `None` if no move is legal.
    ///
    /// # Errors
    /// As [`winner`](Self::winner) has.
    pub fn best_move(&self, total: impl Into<Real>, monitor: &Monitor) -> Result<Option<u64>> {
        self.require_two_players()?;
        self.best_move_at(self.at(total)?, monitor)
    }

    /// The [`best_move`](Self::best_move) from a situation.
    ///
    /// # Errors
    /// As that has.
    pub fn best_move_at(&self, at: Situation, monitor: &Monitor) -> Result<Option<u64>> {
        self.require_two_players()?;
        self.best_option(at, monitor)
    }

    pub(super) fn best_option(&self, at: Situation, monitor: &Monitor) -> Result<Option<u64>> {
        if let Some(winning) = self.winning_options(at, monitor)?.last() {
            debug_assert!(self.options(at).contains(winning));
            return Ok(Some(winning));
        }
        let (legal, distance) = (self.options(at), self.distance(at));
        let is_far =
            self.stock.is_none() && distance.saturating_mul(legal.len()) > MAX_DEFENCE_STEPS;
        if legal.len() < 2 || is_far {
            return Ok(legal.first());
        }
        if !self.is_plain() {
            let length = |at, after: &[&Length]| {
                Ok(length(self.loses(at, monitor)?, after.iter().map(|own| **own)))
            };
            let lengths = if_possible(Searched::new(self, [at], 1, monitor, length))?;
            return Ok(legal
                .iter()
                .rev()
                .max_by_key(|&size| lengths.as_ref()?.get(self.after(at, size))));
        }
        let (verdicts, legal) = (self.verdicts(monitor)?, legal.to_vec()?);
        let mut lengths = try_with_capacity(distance as usize)?;
        for from in 0..distance {
            let sizes = legal.iter().take_while(|&&size| size <= from);
            lengths.push(length(
                verdicts.loses(from),
                sizes.map(|size| lengths[(from - size) as usize]),
            ));
            monitor.tick(legal.len() + 30)?;
        }
        Ok(legal.into_iter().rev().max_by_key(|size| lengths[(distance - size) as usize]))
    }
}

/// How many moves the game lasts if the winner hurries, and whether the mover loses.
type Length = (u32, bool);

fn length(loses: bool, options: impl Iterator<Item = Length>) -> Length {
    let rest = if loses { options.max() } else { options.filter(|option| option.1).min() };
    debug_assert!(rest.is_none_or(|(_, next_loses)| next_loses != loses));
    (rest.map_or(0, |(length, _)| length + 1), loses)
}
