//! Dice, their arithmetic, boards and arrays of races, as released. Only ever add to this file.

use std::collections::{BTreeMap, BTreeSet};

use twentyone_core::dice::{self, Deck, Die, Draw, Family, Notation};
use twentyone_core::distribution::{self, Pmf, Variable};
use twentyone_core::race::{Course, Dice, Overshoot, Part, Question, Races};

use super::*;

pub(super) fn die(text: &str) -> Die {
    Die::parse(text, &Monitor::default()).unwrap()
}

pub(super) fn deck(cards: &[(i64, i64)]) -> Deck {
    Deck::new(cards.iter().map(|&(card, n)| (Real::from(card), Real::from(n)))).unwrap()
}

/// Asserts that `got` has these values with these weights.
#[track_caller]
fn has<T: Mass>(got: &Variable<T>, weights: &[(i64, u32)]) {
    let entries: Vec<(i64, Ratio<T>)> = got.entries(&Monitor::default()).unwrap();
    assert_eq!(entries.len(), weights.len());
    for ((value, chance), (wanted, weight)) in entries.iter().zip(weights) {
        assert_eq!(value, wanted);
        is(chance, *weight, weights.iter().map(|entry| entry.1).sum());
    }
}

#[test]
fn traits_and_paths() {
    fn value<T: Clone + Debug + Eq + Hash + Send + Sync>() {}
    fn clone<T: Clone + Debug + Send + Sync>() {}
    fn copy<T: Copy>() {}
    fn shared<T: Send + Sync>() {}
    fn generic<T: distribution::Mass>() {
        clone::<Pmf<T>>();
        shared::<Variable<T>>();
        let _: Option<(distribution::Ratio<T>, distribution::Distribution<T>)> =
            None::<(Ratio<T>, Distribution<T>)>;
    }
    value::<(Deck, Die, Draw, Family, Course, Overshoot, Part)>();
    clone::<(Notation, Dice, Question, Races)>();
    copy::<(Family, Overshoot, Part, Dice, Question)>();
    generic::<f64>();
    assert_eq!(distribution::Chance::Pmf, Chance::Pmf);
    assert_eq!(distribution::Quantile::Isf, Quantile::Isf);
    assert_eq!(dice::Weight::from(1_u64), Weight::from(1));
    assert_eq!(twentyone_core::BigInt::from(1), BigInt::from(1));
    assert_eq!(twentyone_core::BigUint::from(1_u8), BigUint::from(1_u8));
    assert_eq!(twentyone_core::BigRational::from_float(0.5), Some(fraction(1, 2)));
    assert!(dice::MAX_FACES >= 1_000_000_usize);
}

#[test]
fn dice_and_decks() -> Result<()> {
    let monitor = Monitor::default();
    let whole = |faces: [(i64, i32); 2]| faces.map(|(face, n)| (face, BigInt::from(n)));
    let exact = Die::weighted([(-1, 1_u64), (2, 3)].map(|(f, n)| (f.into(), n.into())), &monitor)?;
    assert_eq!(exact.exact_faces(), Some(&whole([(-1, 1), (2, 3)])[..]));
    assert_eq!((exact.support(), exact.ends()), ((-1_i64, 2_i64), (-1_i64, 2_i64)));
    assert_eq!((exact.rounded_faces(), exact.is_open()), (None, false));
    for is_open in [false, true] {
        let rounded = Die::rounded([(Real::from(1), 0.25_f64), (Real::from(5), 0.75)], is_open)?;
        let faces: &[(i64, f64)] = rounded.rounded_faces().unwrap();
        assert_eq!((faces[1].0, rounded.exact_faces(), rounded.is_open()), (5, None, is_open));
        close(faces[1].1 / faces[0].1, 3.0);
    }
    let mixed = Die::mixture(&[(die("0d6"), Weight::from(1)), (die("d2"), 4.into())], &monitor)?;
    has(&mixed.variable::<BigInt>()?, &[(0, 1), (1, 2), (2, 2)]);
    assert_eq!(Die::from_variable(&exact.variable::<BigInt>()?, &monitor)?, exact);

    let cards = deck(&[(2, 3), (1, 1)]);
    assert_eq!(cards.counts(), whole([(1, 1), (2, 3)]));
    assert_eq!(Draw::Deck(cards).first(), die("2d2kh1"));
    match Law::dice("d3", &monitor)?.draw() {
        Draw::Die(one) => assert_eq!(one, &die("d3")),
        Draw::Deck(_) | _ => panic!("a die was given"),
    }
    Ok(())
}

#[test]
fn families() -> Result<()> {
    // Each is moved up by 10. The chance is that of what was 2.
    for (family, parameters, chance) in [
        (Family::Poisson, &[2.0][..], 2.0 * (-2_f64).exp()),
        (Family::Binomial, &[3.0, 0.25], 9.0 / 64.0),
        (Family::NegativeBinomial, &[2.0, 0.25], 27.0 / 256.0),
        (Family::Geometric, &[0.25], 3.0 / 16.0),
    ] {
        let parameters: Vec<Real> = parameters.iter().map(|&one| one.into()).collect();
        let one = family.die(&parameters, 10_i64, None::<i128>)?.variable::<f64>()?;
        close(one.chance(Chance::Pmf, 12, &Monitor::default())?.to_f64(), chance);
    }
    // Too long for a table, unless its far faces may be lumped.
    let long = Family::Geometric.die(&[Real::from(1e-9)], 0, Some(5_i128))?;
    assert!(long.is_open() && long.ends().1 >= 5);
    Ok(())
}

#[test]
fn arithmetic() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let monitor = Monitor::default();
        let d2: Pmf<T> = Notation::parse("d2")?.pmf(&monitor)?;
        let roll: Variable<T> = Notation::parse("d3")?.variable(&monitor)?;
        let d3 = Pmf::of(&roll, &monitor)?;
        assert_eq!((d3.support(), d3.values()), ((1_i128, 3_i128), vec![1_i128, 2, 3]));
        let results: [(Pmf<T>, &[(i64, u32)]); 10] = [
            (Pmf::constant(7_i64), &[(7, 1)]),
            (d3.map(|value: i128| value as i64 % 2), &[(0, 1), (1, 2)]),
            (d2.negated(), &[(-2, 1), (-1, 1)]),
            (d2.times(3_i64)?, &[(3, 1), (6, 1)]),
            (d3.over(2_i64)?, &[(0, 1), (1, 2)]),
            (d2.max(&d3)?, &[(1, 1), (2, 3), (3, 2)]),
            (d2.min(&d3)?, &[(1, 2), (2, 1)]),
            (d2.plus(&d3, &monitor)?, &[(2, 1), (3, 2), (4, 2), (5, 1)]),
            (d2.repeat(2_u64, &monitor)?, &[(2, 1), (3, 2), (4, 1)]),
            (d2.repeat_by(&d2, &monitor)?, &[(1, 2), (2, 3), (3, 2), (4, 1)]),
        ];
        for (result, weights) in results {
            has(&Die::from_pmf(result)?.variable::<T>()?, weights);
        }
        for floats in [d3.to_floats(), Pmf::<f64>::rounded_from(&roll, &monitor)?] {
            has(&Die::from_pmf(floats)?.variable::<f64>()?, &[(1, 1), (2, 1), (3, 1)]);
        }
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn variables() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let (monitor, one) = (Monitor::default(), die("2d2").variable::<T>()?);
        assert_eq!((one.support(&monitor)?, one.is_bounded()), ((2_i64, Some(4_i64)), true));
        is(&one.chance(Chance::Cdf, 3_i128, &monitor)?, 3, 4);
        is(&one.mean(&monitor)?, 3, 1);
        is(&one.var(&monitor)?, 1, 2);
        assert_eq!(one.modes(&monitor)?, vec![3_i64]);
        assert_eq!(one.quantile(Quantile::Ppf, 0.1_f64, &monitor)?, 2_i64);
        let tenth = Ratio { part: BigInt::from(1), whole: BigInt::from(10) };
        assert_eq!(one.quantile_of_fraction(Quantile::Isf, &tenth, &monitor)?, 4_i64);
        let whole: Distribution<T> = one.to_distribution(&monitor)?;
        assert_eq!(whole.isf(&Ratio { part: T::zero(), whole: T::one() }, &monitor)?, 4_i64);

        let (n, q) = (Array::from(&[3][..]), Array::from(&[0.2, 0.9][..]));
        let [above] = row(|out| one.fill_chances(Chance::Sf, &n, out, &monitor))?;
        close(above, 0.25);
        let all: Vec<Ratio<T>> = one.collect_chances(Chance::Pmf, &n, &[1_usize], &monitor)?;
        is(&all[0], 1, 2);
        assert_eq!(row(|out| one.fill_quantiles(Quantile::Ppf, &q, out, &monitor))?, [2_i64, 4]);
        for (end, wanted) in [(Quantile::Isf, [3_i64, 2]), (Quantile::Ppf, [3, 4])] {
            assert_eq!(row(|out| one.fill_interval_ends(end, &q, out, &monitor))?, wanted);
        }
        let sample = || row::<i64, 100>(|out| one.sample(7_u64, out.cells(), &monitor));
        assert_eq!((sample()?, BTreeSet::from(sample()?)), (sample()?, [2, 3, 4].into()));
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn courses() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        // One roll of a d3, toward 2.
        let cases: [(fn(&mut Course), Part, &[(i64, u32)]); 10] = [
            (|c| c.overshoot = Overshoot::Stop, Part::Total, &[(1, 1), (2, 1), (3, 1)]),
            (|c| c.overshoot = Overshoot::Stay, Part::Total, &[(0, 1), (1, 1), (2, 1)]),
            (|c| c.overshoot = Overshoot::Bounce, Part::Total, &[(1, 2), (2, 1)]),
            (|c| c.jumps = BTreeMap::from([(1_i64, 2_i64)]), Part::Total, &[(2, 2), (3, 1)]),
            (|c| (c.start, c.floor) = (-2_i64, Some(0_i64)), Part::Total, &[(0, 2), (1, 1)]),
            (|c| c.bust_on = BTreeSet::from([1_i64, 2]), Part::Score, &[(0, 2), (3, 1)]),
            (|c| c.bust_above = Some(1_i64), Part::Score, &[(0, 2), (1, 1)]),
            (|c| c.bust_below = Some(1_i64), Part::Draws, &[(0, 1)]),
            (|c| c.max_draws = None, Part::Draws, &[(1, 2), (2, 1)]),
            (|c| (c.goal, c.max_draws) = (None, Some(2)), Part::Draws, &[(2, 1)]),
        ];
        for (change, part, weights) in cases {
            let mut course = Course::to(Some(2_i64));
            course.max_draws = Some(1_u64);
            change(&mut course);
            has(&Race::<T>::on(&Draw::Die(die("d3")), &course)?.part(part), weights);
        }
        let cards = Race::<T>::on(&Draw::Deck(deck(&[(1, 2), (2, 1)])), &Course::to(Some(2)))?;
        has(&cards.part(Part::Total), &[(2, 2), (3, 1)]);
        Ok(())
    }
    let course = Course::from(&Rules { at_least: 2, bust_above: Some(2), ..Rules::default() });
    let ends = [1_i64, 2, 3].map(|total| course.end_at(total));
    assert_eq!(ends, [None, Some(End::Reached), Some(End::Bust)]);
    assert_eq!(Overshoot::default(), Overshoot::Stop);
    let mut pig = Course::to(None);
    pig.bust_on.insert(1);
    assert_eq!(race::best_goals(&Draw::Die(die("d6")), &pig, &Monitor::default())?, [20_i64, 21]);
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn questions_about_many_races() -> Result<()> {
    // A d2 until 2 ends at 2 or 3, as 3 to 1; until 3, at 3 or 4, as 5 to 3.
    let (execution, draws) = (Execution::default(), [Draw::Die(die("d2"))]);
    let (first, goals, three) = (Array::scalar(0), Array::from(&[2, 3][..]), Array::scalar(3));
    let races = Races::new(Dice::Listed(&draws, &first), &goals);
    assert_eq!(races.check(&execution.monitor)?, vec![2_usize]);
    assert_eq!(races.shape(Question::Hits(&goals.clone().with_shape(&[2, 1])?))?, [2_usize, 2]);
    for (question, in_64ths) in [
        (Question::Chance(End::Reached), [64, 64]),
        (Question::Hits(&three), [16, 40]),
        (Question::At(Part::Total, Chance::Cdf, &three), [64, 40]),
        (Question::Mean(Part::Draws), [96, 144]),
        (Question::Variance(Part::Score), [12, 15]),
    ] {
        let floats: [f64; 2] = row(|out| races.fill::<f64>(question, out, &execution))?;
        let exact: Vec<Option<Ratio<BigInt>>> = races.collect(question, &[2_usize], &execution)?;
        for cell in 0..2 {
            close(floats[cell], f64::from(in_64ths[cell]) / 64.0);
            is(exact[cell].as_ref().unwrap(), in_64ths[cell], 64);
        }
    }
    let [_, std] =
        row(|out| races.fill::<BigInt>(Question::Deviation(Part::Total), out, &execution))?;
    close(std, 15_f64.sqrt() / 8.0);
    let q = Array::scalar(0.7);
    let whole = |question| row::<i64, 2>(|out| races.fill_whole::<f64>(question, out, &execution));
    assert_eq!(whole(Question::Quantile(Part::Total, Quantile::Ppf, &q))?, [2, 4]);
    let sample = || whole(Question::Sample(Part::Total, 7_u64));
    assert!(sample()? == sample()? && matches!(sample()?, [2 | 3, 3 | 4]));
    // A face of 0 keeps a run on its start.
    let lingering = [Draw::Die(die("d2 - 1"))];
    let races = Races::new(Dice::Listed(&lingering, &first), &three);
    let [visits] = row(|out| races.fill::<f64>(Question::Visits(&first), out, &execution))?;
    close(visits, 2.0);
    Ok(())
}

#[test]
fn rules_of_many_races() -> Result<()> {
    let [zero, one, two, three] = [0, 1, 2, 3].map(Array::scalar);
    let draws = [Draw::Die(die("d2")), Draw::Die(die("d3"))];
    let (parts, weights) = ([die("d1"), die("9d1")], [3, 1].map(Array::scalar));
    let binomial = [Array::scalar(1), Array::scalar(0.25)];
    // The mean total of one roll of a d3 toward 2, with a change.
    macro_rules! mean {
        ($($field:ident = $value:expr),*) => {{
            let mut races = Races::new(Dice::Listed(&draws, &one), &two);
            races.max_draws = Some(&one);
            $(races.$field = $value;)*
            let question = Question::Mean(Part::Score);
            row::<f64, 1>(|out| races.fill::<f64>(question, out, &Execution::default()))?[0]
        }};
    }
    close(mean!(), 2.0);
    close(mean!(dice = Dice::Listed(&draws, &zero)), 1.5);
    close(mean!(dice = Dice::Mixture(&parts, &weights), start = Some(&one)), 4.0);
    close(mean!(dice = Dice::Family(Family::Binomial, &binomial, &three)), 3.25);
    close(mean!(given = Some(End::Reached)), 2.5);
    close(mean!(given = Some(End::Reached), must_pass = true), 3.0);
    close(mean!(given = Some(End::Reached), goal = &three), 3.0);
    close(mean!(bust_on = BTreeSet::from([1_i64])), 5.0 / 3.0);
    close(mean!(bust_above = Some(&two)), 1.0);
    close(mean!(start = Some(&one), bust_below = Some(&two)), 0.0);
    close(mean!(goal = &three, floor = Some(2_i64)), 7.0 / 3.0);
    close(mean!(overshoot = Overshoot::Bounce), 4.0 / 3.0);
    close(mean!(jumps = BTreeMap::from([(1_i64, 2_i64)])), 7.0 / 3.0);
    assert!(mean!(skip = Some(&one)).is_nan());
    Ok(())
}

#[test]
fn a_method_under_a_monitor() -> Result<()> {
    let (k, n) = (Array::scalar(4), Array::from(&[4, 5][..]));
    let games = Games { k: &k, max_pts: &k, start: &Array::scalar(0) };
    let method: Method =
        games.monitored_method(Chance::Cdf, &n, &[2_usize], &Monitor::default())?;
    assert_eq!(method, games.method(Chance::Cdf, &n, &[2])?);
    Ok(())
}
