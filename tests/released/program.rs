//! Every released item of the crate, used as a user would. Only ever add to this file.
//!
//! Structs are built and taken apart in full, and enums matched without a wildcard, since a new
//! field or variant breaks a user who did the same. Literals carry their types for a like reason.

// Neither a new lint nor a deprecation may force an edit.
#![allow(clippy::all, clippy::pedantic, deprecated)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;
use twentyone_core::blackjack::{self, Card, Dealer, Hands, Outcome};
use twentyone_core::counting::{
    self, Computer, Game, Level, Loss, Match, Moves, Named, Period, Rule, Turn,
};
use twentyone_core::new21::{self, Chance, Exact, Games, Method, Moment, New21, Quantile};
use twentyone_core::race::{self, Distribution, End, Law, Mass, Query, Race, Ratio, Rules, Weight};
use twentyone_core::{
    Array, Element, Error, ErrorKind, Execution, MAX_TOTAL, Monitor, Order, Output, Primitive,
    Real, Result, bits, broadcast_shape, place, simd, whole_number,
};

#[track_caller]
fn close(got: f64, wanted: f64) {
    assert!((got - wanted).abs() <= 1e-12 * wanted.abs(), "{got} is not {wanted}");
}

/// Asserts that `got` is `part / whole`: exactly, if `T` is exact.
#[track_caller]
fn is<T: Mass>(got: &Ratio<T>, part: u32, whole: u32) {
    close(got.to_f64(), f64::from(part) / f64::from(whole));
    let times = |mass: &T, n| (0..n).fold(T::zero(), |sum, _| sum + mass);
    assert!(!T::EXACT || times(&got.part, whole) == times(&got.whole, part), "{got:?}");
}

fn fraction(part: i64, whole: i64) -> BigRational {
    BigRational::new(part.into(), whole.into())
}

/// The cells that `fill` writes to a row of `N`.
fn row<T: Copy + Default, const N: usize>(
    fill: impl FnOnce(&mut Output<T>) -> Result<()>,
) -> Result<[T; N]> {
    let mut cells = [T::default(); N];
    fill(&mut Output::new(&mut cells, &[N], Order::RowMajor)?)?;
    Ok(cells)
}

#[test]
fn traits() {
    macro_rules! have {
        ($($type:ty),+: [$($bounds:tt)+]) => {{
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        }};
    }
    have!(Card, Outcome, End: [Copy + Debug + Ord + Hash + Send + Sync]);
    have!(Rule, Named: [Copy + Debug + Eq + Hash + Send + Sync]);
    have!(Element, Order, ErrorKind, Level, Loss, Period, Turn: [Copy + Debug + Eq + Send + Sync]);
    have!(New21, Chance, Method, Moment, Quantile: [Copy + Debug + Eq + Send + Sync]);
    have!(Dealer, Rules, Moves, Law: [Clone + Debug + Eq + Hash + Send + Sync]);
    have!(Array, Exact, Game, Match, Computer: [Clone + Debug + Send + Sync]);
    have!(Dealer, Rules, Method, Monitor, Execution: [Default]);
    have!(Error: [std::error::Error + Clone + Eq + Send + Sync + 'static]);
    have!(Real: [Copy + Debug + Display + PartialEq + Send + Sync]);
    have!(Real: [From<i32> + From<u32> + From<i64> + From<u64> + From<i128> + From<f64>]);
    have!(Weight: [Clone + Debug + PartialEq + From<u64> + Send + Sync]);
    have!(Games: [Copy + Debug + Send + Sync]);
    have!(Output<f64>: [Debug + Send + Sync]);

    // What code that is generic over the kind of number may assume.
    fn generic<T: Mass + 'static>() {
        fn clone<T: Clone + Debug + Send + Sync>() {}
        fn shared<T: Send + Sync>() {}
        fn number<T: num_traits::NumRef + num_traits::NumAssignRef + PartialOrd>() {}
        clone::<(T, Ratio<T>, Distribution<T>)>();
        shared::<(Race<T>, Query<T>)>();
        number::<T>();
    }
    generic::<f64>();
    generic::<BigInt>();
    assert_eq!((<f64 as Mass>::EXACT, <BigInt as Mass>::EXACT), (false, true));
}

#[test]
fn limits_may_only_rise() {
    assert_eq!(MAX_TOTAL, i64::MAX);
    assert!(bits::MAX_SUCCESSOR_BITS >= 1_u64 << 32);
    assert!(blackjack::MAX_DECKS >= 1_000_000_i64);
    assert!(counting::MAX_CHANCE_STEPS >= 4_000_000_000_u64);
    assert!(counting::MAX_HEAPS >= 1_u64 << 28);
    assert!(counting::MAX_LISTED >= 10_000_000_u64);
    assert!(counting::MAX_PLAYERS >= 1000_usize);
    assert!(counting::MAX_TEAM_PLAYERS >= 128_usize);
    assert!(new21::MAX_EXACT_BITS >= 1_000_000_u64);
    assert!(new21::MAX_EXACT_TOTAL_BITS >= 1_000_000_000_u64);
}

#[test]
fn errors_and_monitors() -> Result<(), Box<dyn std::error::Error>> {
    let name = |error: Error| match error.kind() {
        ErrorKind::Invalid => "invalid",
        ErrorKind::Limit => "limit",
        ErrorKind::Memory => "memory",
        ErrorKind::Interrupted => "interrupted",
    };
    let invalid = whole_number("sides", Real::from(0), 1_i64).unwrap_err();
    assert!(invalid.to_string().contains("sides"));
    assert_eq!(name(invalid), "invalid");
    assert!(place(0_usize, &[]).is_empty() && place(3, &[5_usize]).contains('3'));

    let stop = |_cells: usize| ControlFlow::Break(());
    let monitor = Monitor::new(&stop);
    // No memory will ever hold the first fraction, and the second takes long enough to be stopped.
    for (k, wanted) in [(1 << 60, "limit"), (300_000, "interrupted")] {
        let mean = Exact::from(New21::new(k, 10)?).moment(Moment::Mean, &monitor);
        assert_eq!(name(mean.unwrap_err()), wanted);
    }
    Ok(())
}

#[test]
fn real_numbers() -> Result<()> {
    const SEVEN: Real = Real::from_parts(7_i128, true, 7.0_f64);
    const HUGE: Real = Real::large((1_u128 << 127) as f64 * 12.0, 2_u64);
    const MISSING: Real = Real::NAN;
    assert_eq!((SEVEN, SEVEN.to_string()), (Real::from(7.0), "7".into()));
    assert_eq!(whole_number("n", SEVEN, 0)?, 7_i64);
    assert_eq!((bits::ones(SEVEN)?, bits::ones(HUGE)?), (3_u64, 2));
    assert!(whole_number("n", MISSING, 0).is_err() && whole_number("n", 0.5.into(), 0).is_err());
    Ok(())
}

/// Reads two cells, through a game that ends at once on its start.
fn read(start: &Array) -> Result<[i64; 2]> {
    let games = Games { k: &Array::scalar(0), max_pts: &Array::scalar(1), start };
    row(|out| games.sample(0, out, &Execution::default()))
}

#[test]
fn elements() -> Result<()> {
    fn check<T: Primitive>(cells: [T; 2], element: Element) -> Result<()> {
        let size: usize = match T::ELEMENT {
            Element::I8 | Element::U8 => 1,
            Element::I16 | Element::U16 | Element::F16 => 2,
            Element::I32 | Element::U32 | Element::F32 => 4,
            Element::I64 | Element::U64 | Element::F64 => 8,
        };
        assert_eq!((T::ELEMENT, element.size()), (element, size));
        assert_eq!(bytemuck::cast_slice::<T, u8>(&cells).len(), 2 * size);
        assert_eq!(read(&Array::from(&cells[..]))?, [1, 2]);
        Ok(())
    }
    check([1_i8, 2], Element::I8)?;
    check([1_i16, 2], Element::I16)?;
    check([1_i32, 2], Element::I32)?;
    check([1_i64, 2], Element::I64)?;
    check([1_u8, 2], Element::U8)?;
    check([1_u16, 2], Element::U16)?;
    check([1_u32, 2], Element::U32)?;
    check([1_u64, 2], Element::U64)?;
    check([1.0, 2.0].map(half::f16::from_f32), Element::F16)?;
    check([1_f32, 2.0], Element::F32)?;
    check([1_f64, 2.0], Element::F64)?;

    // The trait is open to a user's own types.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    struct Points(u8);
    // SAFETY: it is a `u8`.
    unsafe impl bytemuck::Zeroable for Points {}
    // SAFETY: it is a `u8`.
    unsafe impl bytemuck::Pod for Points {}
    impl Primitive for Points {
        const ELEMENT: Element = Element::U8;
    }
    check([Points(1), Points(2)], Element::U8)
}

#[test]
fn arrays() -> Result<()> {
    assert_eq!(read(&Array::scalar(7_u64))?, [7, 7]);
    assert_eq!(read(&Array::progression(5_i64, -2_i64, 2_usize))?, [5, 3]);
    assert_eq!(read(&Array::from(vec![Real::from(1), Real::from(2.0)]))?, [1, 2]);
    let (bytes, swapped) = ([9_u8, 0, 1, 1, 0], cfg!(target_endian = "little"));
    let (shape, strides) = ([2_usize], [-2_isize]);
    let view = Array::from_bytes(&bytes, Element::U16, swapped, &shape, &strides, 3_usize)?;
    assert_eq!(read(&view)?, [256, 1]);
    assert_eq!(Array::reach(Element::U16, &shape, &strides), Some(-2_isize..2));
    let column = view.with_shape(&[2_usize, 1])?;
    assert_eq!(broadcast_shape(&[("a", column.shape()), ("b", &[3])])?, vec![2_usize, 3]);
    assert_eq!(column.broadcast_to(&[2_usize, 3])?.shape(), [2_usize, 3]);
    Ok(())
}

#[test]
fn outputs_and_execution() -> Result<()> {
    let execution = Execution { threads: NonZeroUsize::new(2), monitor: Monitor::default() };
    let (target, max_move) = (Array::from(&[2, 4][..]).with_shape(&[2, 1])?, [1_u8, 2]);
    let max_move = Array::from(&max_move[..]);
    for order in [Order::RowMajor, Order::ColumnMajor] {
        let wanted: [i8; 4] = match order {
            Order::RowMajor => [2, 1, 2, 1],
            Order::ColumnMajor => [2, 2, 1, 1],
        };
        let mut cells = [0; 4];
        let mut out = Output::new(&mut cells, &[2_usize, 2], order)?.disposable();
        counting::interval_winners(&target, &max_move, Rule::Reach, &mut out, &execution)?;
        let written: &mut [i8] = out.cells();
        assert_eq!(written, wanted);
    }
    let Execution { threads, monitor: _ } = Execution::default();
    assert_eq!(threads, None::<NonZeroUsize>);
    Ok(())
}

#[test]
fn instruction_sets() -> Result<()> {
    let names: Vec<&'static str> = simd::available();
    assert!(names.contains(&"portable"));
    for name in names.into_iter().rev() {
        let () = simd::select(name)?;
        close(New21::new(17_i64, 10_i64)?.cdf(21), 0.7327777870686081);
    }
    Ok(())
}

// From 1, draws of 1 or 2 until 4 end at 4 or 5, with chances 5/8 and 3/8.

/// The chances of 4 and 5, in eighths.
fn eighths(chance: Chance) -> [i64; 2] {
    match chance {
        Chance::Cdf => [5, 8],
        Chance::Sf => [3, 0],
        Chance::Pmf => [5, 3],
    }
}

fn moment_of(moment: Moment) -> f64 {
    match moment {
        Moment::Mean => 35.0 / 8.0,
        Moment::Var => 15.0 / 64.0,
        Moment::Std => 15_f64.sqrt() / 8.0,
        Moment::ExpectedDraws => 9.0 / 4.0,
    }
}

/// The quantiles of 0.1 and 0.9.
fn quantiles_of(quantile: Quantile) -> [i64; 2] {
    match quantile {
        Quantile::Ppf => [4, 5],
        Quantile::Isf => [5, 4],
    }
}

#[test]
fn one_game_of_new21() -> Result<()> {
    let (game, monitor) = (New21::with_start(4_i64, 2_i64, 1_i64)?, Monitor::default());
    let mut exact = Exact::from(game);
    assert_eq!(game.support(), 4_i128..=5);
    let chances = [game.cdf(5_u8), game.sf(5_u64), game.pmf(5_i128)];
    for (chance, got) in [Chance::Cdf, Chance::Sf, Chance::Pmf].into_iter().zip(chances) {
        let [at_4, at_5] = eighths(chance);
        close(got, at_5 as f64 / 8.0);
        close(game.chance(chance, 4_i64), at_4 as f64 / 8.0);
        assert_eq!(exact.chance(chance, 4_u64, &monitor)?, fraction(at_4, 8));
    }
    for (moment, got) in [
        (Moment::Mean, game.mean()),
        (Moment::Var, game.var()),
        (Moment::Std, game.std()),
        (Moment::ExpectedDraws, game.expected_draws()),
    ] {
        close(got, moment_of(moment));
        close(game.moment(moment), moment_of(moment));
    }
    assert_eq!(exact.moment(Moment::Var, &monitor)?, fraction(15, 64));
    assert_eq!((game.ppf(0.9_f64)?, game.isf(0.9_f64)?), (5_i128, 4_i128));
    assert_eq!(game.quantile(Quantile::Isf, 0.1_f64)?, 5_i128);
    Ok(())
}

#[test]
fn many_games_of_new21() -> Result<()> {
    let (execution, monitor) = (Execution::default(), Monitor::default());
    let games =
        Games { k: &Array::scalar(4), max_pts: &Array::scalar(2), start: &Array::scalar(1) };
    let Games { k, max_pts, start } = games;
    assert!([k, max_pts, start].iter().all(|array| array.shape().is_empty()));
    let (n, q) = (Array::from(&[4, 5][..]), Array::from(&[0.1, 0.9][..]));
    assert_eq!(Method::default(), Method::Fastest);
    for chance in [Chance::Cdf, Chance::Sf, Chance::Pmf] {
        let wanted = eighths(chance);
        let check = |got: [f64; 2]| (0..2).for_each(|i| close(got[i], wanted[i] as f64 / 8.0));
        check(row(|out| games.chance(chance, &n, out, &execution))?);
        let chosen = games.method(chance, &n, &[2_usize])?;
        match chosen {
            Method::Fastest | Method::Tables | Method::Cells => {}
        }
        for method in [chosen, Method::Fastest, Method::Tables, Method::Cells] {
            check(row(|out| games.chance_by(method, chance, &n, out, &execution))?);
        }
        let exact: Vec<BigRational> = games.exact_chance(chance, &n, &[2_usize], &monitor)?;
        assert_eq!(exact, wanted.map(|part| fraction(part, 8)));
    }
    for moment in [Moment::Mean, Moment::Var, Moment::Std, Moment::ExpectedDraws] {
        let [got] = row(|out| games.moment(moment, out, &execution))?;
        close(got, moment_of(moment));
    }
    let exact: Vec<BigRational> = games.exact_moment(Moment::Mean, &[1_usize], &monitor)?;
    assert_eq!(exact, [fraction(35, 8)]);
    for quantile in [Quantile::Ppf, Quantile::Isf] {
        assert_eq!(
            row(|out| games.quantile(quantile, &q, out, &execution))?,
            quantiles_of(quantile)
        );
    }
    let sample = || row::<i64, 100>(|out| games.sample(7_u64, out, &execution));
    assert!(sample()? == sample()? && sample()?.iter().all(|total| [4, 5].contains(total)));
    Ok(())
}

#[test]
fn moves() -> Result<()> {
    let moves = Moves::spaced(2_i64, 9_i64, 3_i64)?;
    assert_eq!(moves, Moves::new(vec![8_i64, 2, 5])?);
    assert_eq!((moves.len(), moves.is_empty(), moves.contains(5_u64)), (3_u64, false, true));
    assert_eq!([moves.first(), moves.last(), moves.step()], [Some(2_u64), Some(8), Some(3)]);
    assert_eq!((moves.nth(1_u64), moves.to_vec()?), (5_u64, vec![2_u64, 5, 8]));
    assert!(moves.iter().rev().eq([8_u64, 5, 2]));
    for name in [Named::Odd, Named::Even, Named::PowersOfTwo, Named::Squares, Named::Primes] {
        let wanted: &[u64] = match name {
            Named::Odd => &[1, 3, 5],
            Named::Even => &[2, 4, 6],
            Named::PowersOfTwo => &[1, 2, 4],
            Named::Squares => &[1, 4],
            Named::Primes => &[2, 3, 5],
        };
        let game = Game::named(6_i64, name, Rule::Reach, &Monitor::default())?;
        assert_eq!(game.moves().to_vec()?, wanted);
    }
    Ok(())
}

#[test]
fn game_21() -> Result<()> {
    let (execution, monitor) = (Execution::default(), Monitor::default());
    let game = Game::new(21_i64, Moves::new(1..=3)?, Rule::Avoid)?;
    assert_eq!((game.target(), game.rule(), game.players()), (21_u64, Rule::Avoid, 2_usize));
    assert_eq!(game.moves(), &Moves::new([1, 2, 3])?);
    assert_eq!(game.legal_moves(19)?, Moves::new([1, 2])?);
    assert_eq!((game.winner(0, &monitor)?, game.winner(5.0, &monitor)?), (2_i8, 1));
    assert_eq!(game.winning_moves(5_u64, &monitor)?, Moves::new([3])?);
    assert_eq!(game.best_move(5_i64, &monitor)?, Some(3_u64));
    assert_eq!(game.safe_totals(5_u64, 12_u64, &monitor)?, vec![8_u64, 12]);
    // The iterator outlives its monitor.
    let down = game.safe_totals_down(13_u64, &Monitor::default())?;
    assert!(down.eq([12_u64, 8, 4]));
    let totals = Array::from(&[4, 5][..]);
    assert_eq!(row(|out| game.winners(&totals, out, &execution))?, [2_i8, 1]);
    assert_eq!(row(|out| game.grundy_values(&totals, out, &execution))?, [0_i64, 3]);
    assert_eq!(game.grundy_period(&monitor)?, Period { preperiod: 0_u64, length: 4_u64 });
    assert!(game.pattern(&monitor)?.is_none_or(|period: Period| period.length % 4 == 0));
    let uneven = Game::new(21, Moves::new([2, 4, 7])?, Rule::Reach)?;
    let Period { preperiod, length } = uneven.period(&monitor)?;
    assert_eq!((preperiod, length), (4, 3));
    Ok(())
}

#[test]
fn rules() -> Result<()> {
    for rule in [Rule::Avoid, Rule::Reach, Rule::Misere] {
        // The winners of Game 21, and of a game in which a single 2 can be added.
        let wanted: (i8, i8) = match rule {
            Rule::Avoid => (2, 1),
            Rule::Reach => (1, 1),
            Rule::Misere => (2, 2),
        };
        let short = Game::new(3, Moves::new([2])?, rule)?.winner(0, &Monitor::default())?;
        assert_eq!((counting::interval_winner(21_i64, 3_i64, rule)?, short), wanted);
    }
    Ok(())
}

#[test]
fn three_players() -> Result<()> {
    let monitor = Monitor::default();
    let game = Game::new(3, Moves::new([1, 2])?, Rule::Avoid)?.with_players(3_i64)?;
    let chances: Vec<f64> = game.losing_chances(0, &monitor)?;
    (0..3).for_each(|seat| close(chances[seat], [0.0, 0.75, 0.25][seat]));
    let exact: Vec<BigRational> = game.exact_losing_chances(0, &monitor)?;
    assert_eq!(exact, [0, 3, 1].map(|part| fraction(part, 4)));
    assert!(game.can_survive(&[Real::from(1)], 0, &monitor)?);
    assert!(!game.can_survive(&[Real::from(1), Real::from(3)], 2, &monitor)?);
    Ok(())
}

#[test]
fn matches() -> Result<()> {
    for loss in [Loss::SaidTarget, Loss::NoMove, Loss::LastMove, Loss::Miscall] {
        let (target, rule, said, loser) = match loss {
            Loss::SaidTarget => (2, Rule::Avoid, 1_i128..=2, (1, Some(2), 2)),
            Loss::NoMove => (3, Rule::Avoid, 1..=2, (2, None, 2)),
            Loss::LastMove => (3, Rule::Misere, 1..=2, (1, Some(2), 2)),
            Loss::Miscall => (3, Rule::Avoid, 2..=3, (1, None, 0)),
        };
        let mut state = Match::new(Game::new(target, Moves::new([2])?, rule)?);
        let () = state.call(&[said])?;
        let Turn { seat, added, total, loss: why } = *state.history().last().unwrap();
        assert_eq!(((seat, added, total), why), (loser, Some(loss)));
        assert_eq!((state.winner(), state.turn()), (Some(3_usize - seat), None));
    }

    let monitor = Monitor::default();
    let mut state = Match::new(Game::new(21, Moves::new(1..=3)?, Rule::Avoid)?);
    let () = state.add(1_i64)?;
    assert!(state.add(4).is_err());
    let game: &Game = state.game();
    assert_eq!((game.target(), state.total(), state.turn()), (21, 1_u64, Some(2_usize)));
    assert_eq!(state.alive(), [1_usize, 2]);
    let turn = Turn { seat: 1_usize, added: Some(1_u64), total: 1_u64, loss: None };
    assert_eq!(state.history(), [turn]);
    assert_eq!(state.advice(&monitor)?, (3_u64, true));
    for level in [Level::Perfect, Level::Casual, Level::Random] {
        let allowed = match level {
            Level::Perfect => 3_u64..=3,
            Level::Casual | Level::Random => 1..=3,
        };
        let choose = || Computer::new(level, 7_u64).choose(&state, &monitor);
        assert!(choose()? == choose()? && allowed.contains(&choose()?));
    }
    Ok(())
}

#[test]
fn the_bit_game() -> Result<()> {
    let (big, moves) = (|n: u32| BigUint::from(n), Moves::new([1])?);
    let mut referee = Match::new(Game::new(3, moves.clone(), Rule::Reach)?);
    // It gives up its moves, so it can be called only once.
    let game = move |target: i64| Game::new(target, moves, Rule::Reach);
    let n = Array::from(&[8, 3, 0][..]);
    assert_eq!(row(|out| bits::winners(&n, game, out, &Execution::default()))?, [1_i8, 2, 2]);
    assert_eq!(bits::successors(&big(0b1011), &Monitor::default())?, [3, 9, 10].map(big));
    assert_eq!(bits::lowest(&big(0b1110), 2_usize), big(0b110));
    assert_eq!(bits::clear(&mut referee, &big(0b1011), &big(8))?, big(3));
    assert_eq!(referee.total(), 1);
    Ok(())
}

#[test]
fn laws() -> Result<()> {
    let monitor = Monitor::default();
    let weights = [Weight::Exact(fraction(1, 2)), Weight::Float(1.0_f64), Weight::Float(0.5)];
    match Weight::from(1_u64) {
        Weight::Exact(weight) => assert_eq!(weight, fraction(1, 1)),
        Weight::Float(weight) => close(weight, 1.0),
    }
    let weighted = Law::weighted([5, 6, 7].map(Real::from).into_iter().zip(weights), &monitor)?;
    assert_eq!(weighted, Law::dice("2d2 + 3", &monitor)?);
    assert_eq!(weighted.faces(), [(5_i64, 1), (6, 2), (7, 1)].map(|(f, n)| (f, BigInt::from(n))));

    let deck = Law::deck([(1, 2), (2, 1)].map(|(card, n)| (Real::from(card), Real::from(n))))?;
    let rules = Rules { at_least: 2, start: 0, bust_on: vec![], bust_above: None, max_draws: None };
    is(&Race::<BigInt>::new(&deck, &rules)?.total(&monitor)?.mean(), 7, 3);
    Ok(())
}

#[test]
fn ratios() {
    let ratio = Ratio { part: BigInt::from(2), whole: BigInt::from(4) };
    assert_eq!(BigRational::from(ratio.clone()), fraction(1, 2));
    let Ratio { part, whole } = ratio;
    assert_eq!(part * 2, whole);
    close(Ratio { part: 1.0_f64, whole: 4.0 }.to_f64(), 0.25);
}

#[test]
fn distributions() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let monitor = Monitor::default();
        let faces = [(1, 2_u64), (2, 2), (4, 1)].map(|(face, n)| (face.into(), n.into()));
        let one = Distribution::<T>::of(&Law::weighted(faces, &monitor)?);
        assert_eq!(one.support(), (1_i64, Some(4_i64)));
        for (chance, fifths) in [(Chance::Pmf, 2), (Chance::Cdf, 4), (Chance::Sf, 1)] {
            is(&one.chance(chance, 2_i128, &monitor)?, fifths, 5);
        }
        is(&one.mean(), 2, 1);
        is(&one.var(), 6, 5);
        let half = Ratio { part: T::one(), whole: T::one() + T::one() };
        assert_eq!(one.ppf(&half, &monitor)?, 2_i64);
        assert_eq!(one.modes(1e-12_f64, &monitor)?, vec![1_i64, 2]);
        let entries: Vec<(i64, Ratio<T>)> = one.entries(&monitor)?;
        assert!(entries.iter().map(|entry| entry.0).eq([1, 2, 4]));
        is(&entries[2].1, 1, 5);

        let (floats, q): (Distribution<f64>, _) = (one.to_floats(), Array::from(&[0.5, 1.0][..]));
        assert_eq!(row(|out| floats.quantiles(&q, out, &monitor))?, [2_i64, 4]);
        let sample = || row::<i64, 100>(|out| floats.sample(7_u64, out.cells(), &monitor));
        assert!(sample()? == sample()? && sample()?.iter().all(|face| [1, 2, 4].contains(face)));
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn races() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let monitor = Monitor::default();
        let rules = Rules {
            at_least: 4_i64,
            start: 1_i64,
            bust_on: vec![3_i64],
            bust_above: Some(4_i64),
            max_draws: Some(2_u64),
        };
        let race = Race::<T>::new(&Law::dice("d3", &monitor)?, &rules)?;
        for end in [End::Reached, End::Bust, End::Unfinished] {
            // Of the nine pairs of rolls: how many end so, and the sum of their totals.
            let (pairs, sum) = match end {
                End::Reached => (2, 8),
                End::Bust => (6, 13),
                End::Unfinished => (1, 3),
            };
            is(&race.chance(end, &monitor)?, pairs, 9);
            let given: Race<T> = race.given(end, &monitor)?;
            is(&given.total(&monitor)?.mean(), sum, pairs);
        }
        is(&race.score(&monitor)?.mean(), 11, 9);
        is(&race.draws(&monitor)?.mean(), 5, 3);
        is(&race.mean_draws(&monitor)?, 5, 3);
        let joint: Vec<((End, i64, u64), Ratio<T>)> = race.joint(&monitor)?;
        assert_eq!(
            (joint.len(), joint[0].0, joint[1].0),
            (6, (End::Reached, 4, 2), (End::Bust, 1, 1))
        );
        is(&joint[0].1, 2, 9);
        assert!(End::Reached < End::Bust && End::Bust < End::Unfinished);
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn queries() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let monitor = Monitor::default();
        let rules =
            Rules { at_least: 2, start: 0, bust_on: vec![], bust_above: None, max_draws: None };
        let race = Race::<T>::new(&Law::dice("d2 - 1", &monitor)?, &rules)?;
        is(&race.hits(1_i64, &monitor)?, 1, 1);
        is(&race.visits(1_i64, &monitor)?, 2, 1);
        let (draws, one) = (race.draws(&monitor)?, Array::scalar(1));
        assert_eq!(draws.support(), (2, None));
        for query in [Query::Chance(&draws, Chance::Pmf), Query::Hits(&race), Query::Visits(&race)]
        {
            let wanted = match query {
                Query::Chance(_distribution, _chance) => 0,
                Query::Hits(_race) => 1,
                Query::Visits(_race) => 2,
            };
            let [got] = row(|out| query.fill(&one, out, &monitor))?;
            close(got, wanted.into());
            let all: Vec<Ratio<T>> = query.collect(&one, &[1_usize], &monitor)?;
            is(&all[0], wanted, 1);
        }
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

#[test]
fn goals_and_where_to_stop() -> Result<()> {
    assert_eq!(race::goal(Some(Real::from(16.5)), None)?, 17_i64);
    assert_eq!(race::goal(None, Some(Real::from(17)))?, 18);
    assert_eq!(race::highest_total("bound", Real::from(21.5))?, 21_i64);
    let Rules { at_least, start, bust_on, bust_above, max_draws } = Rules::default();
    assert_eq!((at_least, start, bust_on, bust_above, max_draws), (0, 0, vec![], None, None));
    let (pig, monitor) =
        (Rules { at_least, start, bust_on: vec![1], bust_above, max_draws }, Monitor::default());
    assert_eq!(
        race::best_thresholds(&Law::dice("d6", &monitor)?, &pig, &monitor)?,
        vec![20_i64, 21]
    );
    Ok(())
}

#[test]
fn the_dealer() -> Result<()> {
    fn check<T: Mass>() -> Result<()> {
        let (ace, ten) = (Card::new("up", 11)?, Card::new("removed", 10.0)?);
        assert_eq!((ace.value(), ten.value(), ace < ten), (1_u8, 10, true));
        let Dealer { up, decks, hit_soft_17, peek, removed } = Dealer::default();
        assert_eq!((up, decks, hit_soft_17, peek, removed), (None, None, false, false, vec![]));
        // Under the ace are 50 cards, of which 15 make a natural and 4 a soft 17.
        for (hit_soft_17, peek, natural, soft_17) in
            [(false, false, 15, (4, 50)), (false, true, 0, (4, 35)), (true, false, 15, (0, 1))]
        {
            let (up, decks) = (Some(ace), Some(1_i64));
            let hands: Hands<T> =
                Dealer { up, decks, hit_soft_17, peek, removed: vec![ten] }.hands()?;
            let listed: &Vec<((Outcome, u8), Ratio<T>)> = &hands;
            match listed.iter().find(|hand| hand.0 == (Outcome::Stands(17_u8), 2)) {
                Some((_, chance)) => is(chance, soft_17.0, soft_17.1),
                None => assert!(hit_soft_17),
            }
            let outcomes: Vec<(Outcome, Ratio<T>)> = blackjack::outcomes::<T>(&hands);
            assert_eq!(outcomes.len(), 7);
            close(outcomes.iter().map(|outcome| outcome.1.to_f64()).sum(), 1.0);
            for (outcome, chance) in outcomes {
                match outcome {
                    Outcome::Stands(total) => assert!((17..=21).contains(&total)),
                    Outcome::Natural => is(&chance, natural, 50),
                    Outcome::Bust => assert!(chance.to_f64() > 0.0),
                }
            }
        }
        assert!(Outcome::Stands(21) < Outcome::Natural && Outcome::Natural < Outcome::Bust);
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

// The types in these may grow, so none is built from a literal or matched without a wildcard.
#[path = "program/dice.rs"]
mod dice_and_races;
#[path = "program/games.rs"]
mod games;
