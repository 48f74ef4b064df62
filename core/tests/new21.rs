//! The Rust API of New 21, on every instruction set, against exact fractions.

use std::ops::ControlFlow;

use num_traits::ToPrimitive;
use twentyone_core::new21::{Chance, Exact, Games, Method, Moment, New21};
use twentyone_core::{Array, Element, ErrorKind, Execution, Monitor, Order, Output, simd};

const CHANCES: [Chance; 3] = [Chance::Cdf, Chance::Sf, Chance::Pmf];

fn assert_close(got: f64, exact: f64) {
    assert!((got - exact).abs() <= 2e-15 * exact, "{got} is not {exact}");
}

/// The only test that selects an instruction set, since that holds for the whole process.
#[test]
fn every_instruction_set_and_method_agrees_with_fractions() {
    let (monitor, shape) = (Monitor::default(), [4, 10, 150]);
    let (widths, goals) = ([2, 7, 64, 90], [0, 1, 2, 63, 64, 65, 129, 200, 400, 1200]);
    let totals: Vec<i64> =
        goals.iter().flat_map(|k| (0..15).map(move |i| k + i * i / 2 - 1)).collect();
    let games = Games {
        k: &Array::from(&goals[..]).with_shape(&[10, 1]).unwrap(),
        max_pts: &Array::from(&widths[..]).with_shape(&[4, 1, 1]).unwrap(),
        start: &Array::scalar(0_i64),
    };
    let n = Array::from(&totals[..]);
    for chance in CHANCES {
        let exact = games.exact_chance(chance, &n, &shape, &monitor).unwrap();
        for name in simd::available() {
            simd::select(name).unwrap();
            for method in [Method::Cells, Method::Tables] {
                let mut cells = vec![0.0; exact.len()];
                let mut out = Output::new(&mut cells, &shape, Order::RowMajor).unwrap();
                games.chance_by(method, chance, &n, &mut out, &Execution::default()).unwrap();
                for (got, exact) in cells.iter().zip(&exact) {
                    assert_close(*got, exact.to_f64().unwrap());
                }
            }
        }
    }
    assert_eq!(simd::select("mmx").unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn scalar_calls_agree_with_fractions() {
    let (mut rng, monitor) = (fastrand::Rng::with_seed(21), Monitor::default());
    for _ in 0..200 {
        let width = rng.i64(1..200);
        let game = New21::with_start(rng.i64(1..8 * width), width, rng.i64(-5..5)).unwrap();
        let (n, mut exact) = (rng.i128(game.support()), Exact::from(game));
        for chance in CHANCES {
            let fraction = exact.chance(chance, n, &monitor).unwrap();
            assert_close(game.chance(chance, n), fraction.to_f64().unwrap());
        }
        for moment in [Moment::Mean, Moment::Var, Moment::ExpectedDraws] {
            assert_close(
                game.moment(moment),
                exact.moment(moment, &monitor).unwrap().to_f64().unwrap(),
            );
        }
        assert_eq!((game.ppf(game.cdf(n)), game.isf(game.sf(n))), (Ok(n), Ok(n)));
    }
}

#[test]
fn a_monitor_stops_long_work() {
    let stop = |_| ControlFlow::Break(());
    let mut exact = Exact::from(New21::new(300_000, 10).unwrap());
    let error = exact.moment(Moment::Mean, &Monitor::new(&stop)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn views_and_outputs_must_match_their_memory() {
    let view =
        |strides, offset| Array::from_bytes(&[0; 16], Element::I32, false, &[4], strides, offset);
    assert!(view(&[4], 0).is_ok() && view(&[-4], 12).is_ok());
    assert!(view(&[4], 1).is_err() && view(&[-4], 11).is_err() && view(&[isize::MAX], 0).is_err());
    assert!(Output::new(&mut [0.0; 5], &[2, 3], Order::RowMajor).is_err());
}

/// Tests are not optimised, and Windows gives its main thread no more than this.
#[test]
fn a_megabyte_of_stack_is_enough() {
    let ask = || {
        let (goals, n) = ((1..=200).collect::<Vec<i64>>(), Array::scalar(200_i64));
        let (max_pts, start) = (Array::scalar(90_i64), Array::scalar(0_i64));
        let games = Games { k: &Array::from(&goals[..]), max_pts: &max_pts, start: &start };
        for chance in CHANCES {
            let mut cells = [0.0; 200];
            let mut out = Output::new(&mut cells, &[200], Order::RowMajor).unwrap();
            games.chance(chance, &n, &mut out, &Execution::default()).unwrap();
            assert_close(cells[149], New21::new(150, 90).unwrap().chance(chance, 200));
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(ask).unwrap().join().unwrap();
}
