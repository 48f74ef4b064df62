//! Races and distributions, in floats or in fractions. Python names an end by its position here.

use num_bigint::BigInt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use twentyone_core::race::{self, Distribution, End, Query, Race, Ratio, Rules};
use twentyone_core::{Monitor, Real};

use crate::answers::{Answer, pairs};
use crate::arguments::Argument;
use crate::errors::OrRaise;
use crate::execution::detached;
use crate::law::PyLaw;
use crate::new21::CHANCES;
use crate::numbers::{real, whole_number};
use crate::output::Destination;

type Any<'py> = Bound<'py, PyAny>;

const ENDS: [End; 3] = [End::Reached, End::Bust, End::Unfinished];

enum Kind<F, E> {
    Floats(F),
    Exact(E),
}

/// The same expression for either kind; with `=> same`, giving that kind again.
macro_rules! either {
    ($kind:expr, $inner:ident => same $body:expr) => {
        match $kind {
            Kind::Floats($inner) => Kind::Floats($body),
            Kind::Exact($inner) => Kind::Exact($body),
        }
    };
    ($kind:expr, $inner:ident => $body:expr) => {
        match $kind {
            Kind::Floats($inner) => $body,
            Kind::Exact($inner) => $body,
        }
    };
}

fn ask<'py>(
    query: &Kind<Query<f64>, Query<BigInt>>,
    name: &'static str,
    numbers: &Any<'py>,
) -> PyResult<Any<'py>> {
    let (py, numbers) = (numbers.py(), Argument::new(name, numbers)?);
    match query {
        Kind::Floats(query) => Destination::default().fill(py, &[&numbers], |out, execution| {
            query.fill(&numbers.array, out, &execution.monitor)
        }),
        Kind::Exact(query) => {
            Destination::default().fractions(py, &[&numbers], |shape, monitor| {
                query.collect(&numbers.array, shape, monitor)
            })
        }
    }
}

#[pyclass(frozen, eq, hash, name = "Rules", module = "twentyone._native")]
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct PyRules(Rules);

#[pymethods]
impl PyRules {
    #[new]
    fn new(
        at_least: Option<&Any>,
        above: Option<&Any>,
        start: &Any,
        bust_on: Vec<Any>,
        bust_above: Option<&Any>,
        max_draws: Option<&Any>,
    ) -> PyResult<Self> {
        let optional = |name, value: Option<&Any>| value.map(|value| real(name, value)).transpose();
        let faces = bust_on.into_iter().map(|face| whole_number("bust_on", &face, 0));
        let mut bust_on = faces.collect::<PyResult<Vec<_>>>()?;
        bust_on.sort_unstable();
        bust_on.dedup();
        let ceiling = |most: Real| race::highest_total("bust_above", most).or_raise();
        Ok(Self(Rules {
            at_least: race::goal(optional("at_least", at_least)?, optional("above", above)?)
                .or_raise()?,
            start: whole_number("start", start, i64::MIN)?,
            bust_on,
            bust_above: optional("bust_above", bust_above)?.map(ceiling).transpose()?,
            max_draws: max_draws
                .map(|most| whole_number("max_draws", most, 0))
                .transpose()?
                .map(i64::cast_unsigned),
        }))
    }

    /// `at_least`, `start`, `bust_on`, `bust_above` and `max_draws`.
    fn parts(&self) -> (i64, i64, &[i64], Option<i64>, Option<u64>) {
        let Rules { at_least, start, ref bust_on, bust_above, max_draws } = self.0;
        (at_least, start, bust_on, bust_above, max_draws)
    }
}

#[pyfunction]
pub(crate) fn best_thresholds(py: Python, law: &PyLaw, rules: &PyRules) -> PyResult<Vec<i64>> {
    detached(py, |monitor| race::best_thresholds(&law.0, &rules.0, &monitor))
}

#[pyclass(frozen, name = "Race", module = "twentyone._native")]
pub(crate) struct PyRace(Kind<Race<f64>, Race<BigInt>>);

#[pymethods]
impl PyRace {
    #[new]
    fn new(law: &PyLaw, rules: &PyRules, exact: bool) -> PyResult<Self> {
        let (law, rules) = (&law.0, &rules.0);
        let race = if exact {
            Race::new(law, rules).map(Kind::Exact)
        } else {
            Race::new(law, rules).map(Kind::Floats)
        };
        race.or_raise().map(Self)
    }

    fn given(&self, py: Python, end: usize) -> PyResult<Self> {
        detached(py, |monitor| {
            Ok(Self(either!(&self.0, race => same race.given(ENDS[end], &monitor)?)))
        })
    }

    fn chance<'py>(&self, py: Python<'py>, end: usize) -> PyResult<Any<'py>> {
        either!(&self.0, race => detached(py, |monitor| race.chance(ENDS[end], &monitor))?.to_python(py))
    }

    fn total(&self, py: Python) -> PyResult<PyDistribution> {
        PyDistribution::new(py, |monitor| Ok(either!(&self.0, race => same race.total(monitor)?)))
    }

    fn score(&self, py: Python) -> PyResult<PyDistribution> {
        PyDistribution::new(py, |monitor| Ok(either!(&self.0, race => same race.score(monitor)?)))
    }

    fn draws(&self, py: Python) -> PyResult<PyDistribution> {
        PyDistribution::new(py, |monitor| Ok(either!(&self.0, race => same race.draws(monitor)?)))
    }

    fn mean_draws<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        either!(&self.0, race => detached(py, |monitor| race.mean_draws(&monitor))?.to_python(py))
    }

    fn joint<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let key = |(end, total, draws): (End, i64, u64)| (end as usize, total, draws);
        either!(&self.0, race => pairs(py, detached(py, |monitor| race.joint(&monitor))?, key))
    }

    fn hits<'py>(&self, totals: &Any<'py>) -> PyResult<Any<'py>> {
        ask(&either!(&self.0, race => same Query::Hits(race)), "t", totals)
    }

    fn visits<'py>(&self, totals: &Any<'py>) -> PyResult<Any<'py>> {
        ask(&either!(&self.0, race => same Query::Visits(race)), "t", totals)
    }
}

type Either = Kind<Distribution<f64>, Distribution<BigInt>>;

#[pyclass(frozen, name = "Distribution", module = "twentyone._native")]
pub(crate) struct PyDistribution(Either);

impl PyDistribution {
    fn new(
        py: Python,
        make: impl FnOnce(&Monitor) -> twentyone_core::Result<Either> + Send,
    ) -> PyResult<Self> {
        detached(py, |monitor| make(&monitor)).map(Self)
    }

    fn with_floats<R>(&self, work: impl FnOnce(&Distribution<f64>) -> R) -> R {
        match &self.0 {
            Kind::Floats(floats) => work(floats),
            Kind::Exact(exact) => work(&exact.to_floats()),
        }
    }
}

#[pymethods]
impl PyDistribution {
    #[staticmethod]
    fn of(law: &PyLaw, exact: bool) -> Self {
        Self(if exact {
            Kind::Exact(Distribution::of(&law.0))
        } else {
            Kind::Floats(Distribution::of(&law.0))
        })
    }

    fn chance<'py>(&self, stat: usize, n: &Any<'py>) -> PyResult<Any<'py>> {
        ask(&either!(&self.0, values => same Query::Chance(values, CHANCES[stat])), "n", n)
    }

    fn ppf<'py>(&self, q: &Any<'py>) -> PyResult<Any<'py>> {
        let (py, q) = (q.py(), Argument::new("q", q)?);
        Destination::default().fill(py, &[&q], |out, execution| {
            self.with_floats(|floats| floats.quantiles(&q.array, out, &execution.monitor))
        })
    }

    /// The quantile of a fraction, which an exact distribution takes without tolerance.
    fn ppf_of_fraction(&self, py: Python, part: BigInt, whole: BigInt) -> PyResult<i64> {
        let q = Ratio { part, whole };
        detached(py, |monitor| match &self.0 {
            Kind::Floats(floats) => floats.ppf(&Ratio { part: q.to_f64(), whole: 1.0 }, &monitor),
            Kind::Exact(exact) => exact.ppf(&q, &monitor),
        })
    }

    fn mean<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        either!(&self.0, values => values.mean().to_python(py))
    }

    fn var<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        either!(&self.0, values => values.var().to_python(py))
    }

    fn support(&self) -> (i64, Option<i64>) {
        either!(&self.0, values => values.support())
    }

    fn modes(&self, py: Python, tolerance: f64) -> PyResult<Vec<i64>> {
        detached(py, |monitor| either!(&self.0, values => values.modes(tolerance, &monitor)))
    }

    fn entries<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        either!(&self.0, values => pairs(py, detached(py, |monitor| values.entries(&monitor))?, |value| value))
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        shape: Option<Vec<usize>>,
    ) -> PyResult<Any<'py>> {
        Destination { shape, ..Destination::default() }.fill(py, &[], |out, execution| {
            self.with_floats(|floats| floats.sample(seed, out.cells(), &execution.monitor))
        })
    }
}
