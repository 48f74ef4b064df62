//! Named families whose chances each follow from the one before.
//!
//! ```text
//! chance[j] = chance[j − 1] · (base + slope · (j − 1)) · scale / j
//! ```

use super::die::Die;
use super::weight::MAX_FACES;
use crate::choice::choices;
use crate::distribution::{COARSE_CUT, FINE_CUT, LONG_TABLE, Mass, running_sums};
use crate::parameter::{Domain, Parameter};
use crate::{Error, Real, Result};

/// A family of distributions, named and parametrised as in `scipy.stats`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// With the mean `mu`.
    Poisson,
    /// The successes in `n` trials, each with the chance `p`.
    Binomial,
    /// The failures before `n` successes, each with the chance `p`.
    NegativeBinomial,
    /// The trials up to the first success, each with the chance `p`.
    Geometric,
}
choices!(Family {
    Poisson: "poisson",
    Binomial: "binom",
    NegativeBinomial: "nbinom",
    Geometric: "geom"
});

/// One member of a family, before it is shifted to begin at [`Family::first_face`].
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) base: f64,
    pub(crate) slope: f64,
    pub(crate) scale: f64,
    /// The logarithm of the chance of 0.
    pub(crate) ln_first: f64,
    pub(crate) mean: f64,
}

impl Family {
    pub(crate) fn parameters(self) -> &'static [Parameter<'static>] {
        const P: Parameter = Parameter::new("p", Domain::Probability);
        const N: Parameter = Parameter::new("n", Domain::Weight);
        match self {
            Self::Poisson => const { &[Parameter::new("mu", Domain::Weight)] },
            Self::Binomial | Self::NegativeBinomial => &[N, P],
            Self::Geometric => &[P],
        }
    }

    pub(crate) fn first_face(self) -> usize {
        usize::from(self == Self::Geometric)
    }

    /// From its first and its last parameter, each within its domain. `None` if there is no such one.
    #[inline]
    pub(crate) fn member(self, first: f64, p: f64) -> Option<Member> {
        let n = if self == Self::Geometric { 1.0 } else { first };
        match self {
            Self::Poisson => {
                Some(Member { base: n, slope: 0.0, scale: 1.0, ln_first: -n, mean: n })
            }
            Self::Binomial => (n == n.round()).then(|| Member {
                base: n,
                slope: -1.0,
                scale: p / (1.0 - p),
                ln_first: n * (-p).ln_1p(),
                mean: n * p,
            }),
            _ => (n > 0.0 && p > 0.0).then(|| Member {
                base: n,
                slope: 1.0,
                scale: 1.0 - p,
                ln_first: n * p.ln(),
                mean: n * (1.0 - p) / p,
            }),
        }
    }

    /// The die of these parameters, with `shift` added to each face. Its weights are rounded, and
    /// its table is cut where less than 1e-300 is left, or 1e-30 if it has over 100,000 faces. If it
    /// is too long even so, its last faces are lumped into an open one, from `telling_face` on at the
    /// earliest.
    ///
    /// # Errors
    /// If a parameter is missing or out of range, or the faces are too many.
    pub fn die(self, parameters: &[Real], shift: i64, telling_face: Option<i128>) -> Result<Die> {
        if parameters.len() != self.parameters().len() {
            return Err(Error::invalid(
                "the parameters",
                self.parameters().len(),
                parameters.len(),
            ));
        }
        self.parameters().iter().zip(parameters).try_for_each(|(own, value)| own.check(*value))?;
        let (n, p) = (parameters[0].nearest(), parameters[parameters.len() - 1].nearest());
        let Some(member) = self.member(n, p) else {
            return Err(match self {
                Self::Binomial => Error::invalid("n", "a whole number from 0", n),
                _ => Error::invalid(if p > 0.0 { "n" } else { "p" }, "above 0", 0),
            });
        };
        let origin = i128::from(shift) + self.first_face() as i128;
        let (least, weights, is_open) = match (member.table(1), telling_face) {
            (Some((least, weights)), _) => (least, weights, false),
            (None, Some(telling))
                if member.ln_first > -600.0 && telling - origin < MAX_FACES as i128 =>
            {
                (0, member.opened((telling - origin).max(1 << 14) as usize), true)
            }
            (None, _) => return Err(Die::tail_too_long()),
        };
        Die::rounded((origin + least..).map(Real::from).zip(weights), is_open)
    }
}

impl Member {
    /// The failures before `n` successes, from the chance of a failure, which may be tiny.
    pub(super) fn failures(n: f64, chance: f64) -> Self {
        let (ln_first, mean) = (n * (-chance).ln_1p(), n * chance / (1.0 - chance));
        Self { base: n, slope: 1.0, scale: chance, ln_first, mean }
    }

    /// The chance of `face` over that of the one before.
    #[inline]
    fn ratio(self, face: f64) -> f64 {
        (self.base + self.slope * (face - 1.0)) * self.scale / face
    }

    /// The least face that matters and the chances from it on, unless they are too many. They are
    /// found outward from the likeliest, since the chance of 0 may be below any float. Each
    /// will become `spacing` faces of a die.
    pub(super) fn table(self, spacing: usize) -> Option<(i128, Vec<f64>)> {
        let long = LONG_TABLE / spacing;
        if self.scale.is_infinite() {
            return Some((self.base as i128, vec![1.0]));
        }
        let mode = ((self.base - self.slope) * self.scale / (1.0 - self.slope * self.scale))
            .floor()
            .max(0.0);
        let outward = |ratio: &dyn Fn(f64) -> f64| {
            let (mut weights, mut weight) = (Vec::new(), 1e10);
            while weights.len() <= MAX_FACES {
                weight *= ratio(weights.len() as f64);
                if weight <= if weights.len() < long { FINE_CUT } else { COARSE_CUT } {
                    return Some(weights);
                }
                weights.push(weight);
            }
            None
        };
        let below =
            outward(&|away| if away < mode { self.ratio(mode - away).recip() } else { 0.0 })
                .filter(|_| mode < 1e15)?;
        let above = outward(&|away| self.ratio(mode + away + 1.0))?;
        let mut weights: Vec<_> = below.iter().rev().copied().chain([1e10]).chain(above).collect();
        let total = f64::total(&weights);
        let outside = |cut: f64| {
            let low =
                running_sums(weights.iter().copied()).take_while(|&sum| sum < cut * total).count();
            (
                low,
                running_sums(weights.iter().rev().copied())
                    .take_while(|&sum| sum < cut * total)
                    .count(),
            )
        };
        let (low, high) = Some(outside(FINE_CUT))
            .filter(|(low, high)| weights.len() - low - high < long)
            .unwrap_or_else(|| outside(COARSE_CUT));
        weights.truncate(weights.len() - high);
        let chances: Vec<_> = weights[low..].iter().map(|weight| weight / total).collect();
        (chances.len() <= MAX_FACES)
            .then(|| (mode as i128 - below.len() as i128 + low as i128, chances))
    }

    /// The chances of the first `count` faces, and of all the rest as one.
    fn opened(self, count: usize) -> Vec<f64> {
        let mut chances = vec![self.ln_first.exp()];
        (1..count).for_each(|face| chances.push(chances[face - 1] * self.ratio(face as f64)));
        chances.push((1.0 - f64::total(&chances)).max(FINE_CUT));
        chances
    }
}
