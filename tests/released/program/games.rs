//! Cards, heaps, rivals and blackjack, as released. Only ever add to this file.

use std::collections::BTreeSet;

use twentyone_core::blackjack::{Action, Blackjack, Chart, ChartRow, HouseRules, Play, Shoe};
use twentyone_core::counting::{Heaps, Situation};
use twentyone_core::dice::{Die, Draw};
use twentyone_core::race::{Course, Dice, Races};
use twentyone_core::rivals::{self, Pig, PigMatch, PigPosition, PigRoll, Showdown, Ties};

use super::dice_and_races::{deck, die};
use super::*;

#[test]
fn traits_and_limits() {
    fn value<T: Clone + Debug + Eq + Hash + Send + Sync>() {}
    fn small<T: Copy + Debug + Eq + Send + Sync>() {}
    fn clone<T: Clone + Debug + Send + Sync>() {}
    fn shared<T: Send + Sync>() {}
    value::<(Situation, Ties, PigPosition)>();
    value::<(Action, Blackjack, Chart, ChartRow, HouseRules, Play, Shoe)>();
    small::<(Situation, Ties, PigPosition, PigRoll, Action, ChartRow, Play, Shoe)>();
    clone::<(Heaps, PigMatch)>();
    shared::<(Pig, Showdown<f64>, Showdown<BigInt>)>();
    assert!(Action::Stand < Action::Hit);
    assert!(counting::MAX_RELATED_MOVES >= 1000_u64);
}

#[test]
fn a_game_of_cards() -> Result<()> {
    // At 2, a 2 wins if it is left. Otherwise the two 1s follow.
    let monitor = Monitor::default();
    let game = Game::with_deck(4_i64, &deck(&[(1, 2), (2, 1), (3, 1)]), Rule::Reach)?;
    assert_eq!((game.has_memory(), game.may_pass()), (true, false));
    assert_eq!(game.winning_moves_at(Situation::default(), &monitor)?, Moves::new([2])?);
    let at: Situation = game.situation(None, &[2_u64], None)?;
    assert_eq!((at.total(), game.options(at)), (2_u64, Moves::new([1])?));
    assert_eq!(game.cards_left(at), vec![(1_u64, 2_u64), (2, 0), (3, 1)]);
    assert_eq!(game.winner_at(at, &monitor)?, 2_i8);
    assert_eq!(game.best_move_at(at, &monitor)?, Some(1_u64));

    let mut state = Match::from_situation(game.clone(), at);
    assert_eq!((state.situation(), state.is_winning(&monitor)?), (at, Some(false)));
    state.add(1)?;
    assert_eq!((state.total(), state.is_winning(&monitor)?), (3, Some(true)));

    let three = game.with_players(3)?;
    let at = three.situation(None, &[2], None)?;
    assert_eq!(three.losing_chances_at(at, &monitor)?, vec![0.0_f64, 0.0, 1.0]);
    assert_eq!(three.exact_losing_chances_at(at, &monitor)?, [0, 0, 1].map(|n| fraction(n, 1)));
    let survives = |seat: i32| three.can_survive_at(&[Real::from(seat)], at, &monitor);
    assert_eq!((survives(2)?, survives(3)?), (true, false));
    Ok(())
}

#[test]
fn last_moves_and_exceeding() -> Result<()> {
    // Whoever faces 3 after a 1 is stuck.
    let (execution, plain) =
        (Execution::default(), Game::new(4, Moves::new([1, 2])?, Rule::Reach)?);
    let game = plain.clone().with_allowed(|last: u64, next: u64| last != next)?;
    let at = game.situation(Some(Real::from(2)), &[], Some(1_u64))?;
    assert_eq!((game.options(at), plain.has_memory()), (Moves::new([2])?, false));
    let totals = Array::from(&[2, 3][..]);
    assert_eq!(row(|out| game.winners_at(at, &totals, out, &execution))?, [1_i8, 2]);
    assert_eq!(row(|out| game.grundy_values_at(at, &totals, out, &execution))?, [1_i64, 0]);
    let game = plain.exceeding()?;
    assert_eq!((game.may_pass(), game.legal_moves(3)?), (true, Moves::new([1, 2])?));
    Ok(())
}

#[test]
fn heaps() -> Result<()> {
    let monitor = Monitor::default();
    let heaps = Heaps::new(&[3_u64, 4, 5], Some(Moves::new(1..=3)?), Rule::Reach)?;
    assert_eq!((heaps.sizes(), heaps.is_over()), (&[3_u64, 4, 5][..], false));
    assert_eq!(heaps.options(2_u64), Moves::new([1, 2])?);
    assert_eq!((heaps.values(&monitor)?, heaps.winner(&monitor)?), (vec![3_u64, 0, 1], 1_i8));
    let after: Heaps = heaps.after(1_usize, 2_u64)?;
    assert_eq!((after.sizes(), after.winner(&monitor)?), (&[3, 2, 5][..], 2));
    let nim = Heaps::new(&[3, 4, 5], None, Rule::Reach)?;
    assert_eq!(nim.winning_moves(&monitor)?, vec![(0_usize, 2_u64)]);
    assert_eq!(nim.choose(Level::Perfect, 7_u64, &monitor)?, Some((0_usize, 2_u64)));
    // From 4, taking 1 leaves three more moves, and taking 4 none.
    let squares = Heaps::named(&[4], Named::Squares, Rule::Misere, &monitor)?;
    assert_eq!(squares.winning_moves(&monitor)?, [(0, 1)]);
    assert!(squares.after(0, 4)?.is_over());
    Ok(())
}

#[test]
fn who_gets_there_first() -> Result<()> {
    // Each takes one draw or two, as a coin falls.
    let (execution, draws) = (Execution::default(), [Draw::Die(die("d2"))]);
    let race = Race::<BigInt>::on(&draws[0], &Course::to(Some(2)))?;
    let (first, goal) = (Array::scalar(0), Array::from(&[2][..]));
    let races = Races::new(Dice::Listed(&draws, &first), &goal);
    let players = [races.clone(), races];
    assert_eq!(Ties::default(), Ties::Order);
    for (ties, quarters) in [(Ties::Order, [3, 1]), (Ties::Share, [2, 2])] {
        let one: Vec<Ratio<BigInt>> =
            rivals::winning_chances(&[&race, &race], ties, &execution.monitor)?;
        let floats: [f64; 2] =
            row(|out| rivals::fill_winning_chances(&players, ties, &[1_usize], out, &execution))?;
        let exact: Vec<Option<Ratio<BigInt>>> =
            rivals::collect_winning_chances(&players, ties, &[1_usize], &execution)?;
        for seat in 0..2 {
            is(&one[seat], quarters[seat], 4);
            is(exact[seat].as_ref().unwrap(), quarters[seat], 4);
            close(floats[seat], f64::from(quarters[seat]) / 4.0);
        }
    }
    Ok(())
}

#[test]
fn pig() -> Result<()> {
    // A coin scores 1 or busts. The chances are those of a separate value iteration.
    fn both(floats: [f64; 2], exact: [BigRational; 2], wanted: [(i64, i64); 2]) {
        assert_eq!(exact, wanted.map(|(part, whole)| fraction(part, whole)));
        (0..2).for_each(|i| close(floats[i], wanted[i].0 as f64 / wanted[i].1 as f64));
    }
    let (execution, monitor) = (Execution::default(), Monitor::default());
    let pig = Pig::new(3_u64, &die("d2"), &[2_i64], &execution)?;
    assert_eq!((pig.goal(), pig.check_exact(&monitor)?), (3_u64, ()));
    let at = PigPosition::new(1_u64, 2_u64, 0_u64);
    let PigPosition { mine, theirs, turn, .. } = at;
    assert_eq!((mine, theirs, turn), (1_u64, 2_u64, 0_u64));
    both(
        [pig.win_chance(at, &monitor)?, pig.mean_turns(&monitor)?],
        [pig.exact_win_chance(at, &monitor)?, pig.exact_mean_turns(&monitor)?],
        [(2, 5), (6, 1)],
    );
    let mut at = PigPosition::default();
    at.turn = 1;
    both(pig.choices(at, &monitor)?, pig.exact_choices(at, &monitor)?, [(61, 99), (7, 11)]);
    let (floats, exact) = (pig.against(2_u64, &execution)?, pig.exact_against(2_u64, &execution)?);
    both(floats, exact, [(62, 105), (157, 315)]);
    assert_eq!((pig.should_roll(at, &monitor)?, pig.hold_at(0, 1_u64, &monitor)?), (false, 3_u64));

    let (mine, theirs, turn) = (Array::scalar(0), Array::from(&[0, 1][..]), Array::scalar(1));
    let at = [&mine, &theirs, &turn];
    let exact: Vec<BigRational> = pig.collect_win_chances(at, &[2_usize], &monitor)?;
    let floats = row(|out| pig.fill_win_chances(at, out, &monitor))?;
    both(floats, exact.try_into().unwrap(), [(7, 11), (5, 11)]);
    assert_eq!(row(|out| pig.fill_should_roll(at, out, &monitor))?, [0_i8, 1]);
    assert_eq!(row(|out| pig.fill_hold_at([&mine, &theirs], out, &monitor))?, [1_i64, 3]);
    Ok(())
}

#[test]
fn a_match_of_pig() -> Result<()> {
    // The die all but always shows 2, so a second roll wins.
    let (monitor, faces) = (Monitor::default(), [(1, 1_u64), (2, 1 << 40)]);
    let die = Die::weighted(faces.map(|(face, n)| (face.into(), n.into())), &monitor)?;
    let (pig, mut state) = (Pig::new(4, &die, &[1], &Execution::default())?, PigMatch::new(7_u64));
    let PigRoll { face, is_bust, .. } = state.roll(&pig)?;
    assert_eq!((face, is_bust, state.seat(), state.winner()), (2_i64, false, Some(1_usize), None));
    assert!(state.computer_rolls(&pig, Level::Perfect, 7_u64, &monitor)?);
    let () = state.hold()?;
    state.roll(&pig)?;
    assert_eq!(state.position(), PigPosition::new(0, 2, 2));
    state.roll(&pig)?;
    assert_eq!((state.seat(), state.winner()), (None, Some(2_usize)));
    Ok(())
}

#[test]
fn a_showdown() -> Result<()> {
    // The answers are those of a separate search of every play.
    fn check<T: Mass>() -> Result<()> {
        let monitor = Monitor::default();
        let game = Showdown::<T>::new(&die("d3"), 4_u64, 3_u64, Some(2_u64), &monitor)?;
        let chances: &[Ratio<T>] = game.chances();
        (0..3).for_each(|seat| is(&chances[seat], [76, 81, 86][seat], 243));
        assert!(game.should_draw(3_u64, &[4_u64], 1_u64)? && !game.should_draw(3, &[], 1)?);
        assert_eq!((game.stop_at(&[4_u64], 1_u64)?, game.stop_at(&[], 1)?), (4_u64, 3));
        let (total, draws) = (Array::scalar(3), Array::from(&[1, 2][..]));
        assert_eq!(
            row(|out| game.fill_should_draw(&total, &[4], &draws, out, &monitor))?,
            [1_i8, 0]
        );
        assert_eq!(row(|out| game.fill_stop_at(&[4], &draws, out, &monitor))?, [4_i64, 0]);
        Ok(())
    }
    check::<f64>().and(check::<BigInt>())
}

// Blackjack. The gains are those of dealing every order of this shoe, in which each rule matters.

const SHOE: [u64; 10] = [4, 0, 0, 0, 0, 4, 0, 4, 0, 12];

fn card(value: u8) -> Card {
    Card::new("card", u32::from(value)).unwrap()
}

fn exact(gain: Ratio<BigInt>) -> BigRational {
    gain.into()
}

#[test]
fn house_rules() -> Result<()> {
    let cases: [(fn(&mut HouseRules), i64, i64); 10] = [
        (|_| (), 610901107, 2602750150),
        (|r| r.hit_soft_17 = true, 2202245063, 9369900540),
        (|r| r.peek = false, 600320173, 2602750150),
        (|r| r.pays = fraction(6, 5), 494504827, 2602750150),
        (|r| r.double_on = Some(BTreeSet::from([10_u64, 11])), 2583620576, 11712375675),
        (|r| r.double_after_split = false, 247855996, 1064761425),
        (|r| r.max_hands = 2_u64, 955771, 5148297),
        (|r| r.resplit_aces = true, 5628741373, 23424751350),
        (|r| r.hit_split_aces = true, 11174961671, 46849502700),
        (|r| r.surrender = true, 38839247, 145044900),
    ];
    for (change, part, whole) in cases {
        let mut rules = HouseRules::default();
        change(&mut rules);
        let game = Blackjack::new(rules, Shoe::of_counts(SHOE)?)?;
        assert_eq!(exact(game.expected_value(None, &Execution::default())?), fraction(part, whole));
    }
    Ok(())
}

#[test]
fn hands_and_shoes() -> Result<()> {
    let (execution, mut rules) = (Execution::default(), HouseRules::default());
    let game = Blackjack::new(rules.clone(), Shoe::of_counts(SHOE)?)?;
    rules.surrender = true;
    let hand: Vec<(Action, Ratio<f64>)> = Blackjack::new(rules, Shoe::of_counts(SHOE)?)?.hand(
        &[card(8); 2],
        card(10),
        &execution.monitor,
    )?;
    let order = [Action::Surrender, Action::Stand, Action::Hit, Action::Split, Action::Double];
    assert!(hand.iter().map(|action| action.0).eq(order));
    close(hand[1].1.to_f64(), -53.0 / 85.0);

    // Insurance wins 2 if the hidden card is a ten.
    let short = Shoe::of_decks(Some(1_i64))?.without(&[card(10)])?;
    for (shoe, tens, cards) in [(short, 14, 49), (Shoe::of_decks(None)?, 4, 13)] {
        let other: Blackjack = game.with_shoe(shoe)?;
        let () = other.check_exact()?;
        assert_eq!(exact(other.insurance(&[card(10)])?), fraction(3 * tens - cards, cards));
    }

    let (gain, without_an_ace) = (fraction(610901107, 2602750150), fraction(6549121, 27159132));
    let effects: Vec<(Card, Ratio<BigInt>)> = game.removal_effects(&execution)?;
    assert!(effects.iter().map(|effect| effect.0).eq([1, 6, 8, 10].map(card)));
    assert_eq!(exact(effects[0].1.clone()), &without_an_ace - gain);
    let mut counts = SHOE.map(Array::scalar);
    counts[0] = Array::from(&[3][..]);
    let [float] = row(|out| game.fill_expected_values(counts.each_ref(), out, &execution))?;
    close(float, 6549121.0 / 27159132.0);
    let all: Vec<Option<Ratio<BigInt>>> =
        game.collect_expected_values(counts.each_ref(), &[1_usize], &execution)?;
    assert_eq!(all[0].clone().map(exact), Some(without_an_ace));
    Ok(())
}

#[test]
fn charts() -> Result<()> {
    let (execution, mut rules) = (Execution::default(), HouseRules::default());
    let stand = Chart::new(|_: ChartRow, _: Card| Play::Stand)?;
    let game = Blackjack::new(rules.clone(), Shoe::of_counts(SHOE)?)?;
    assert_eq!(exact(game.expected_value(Some(&stand), &execution)?), fraction(254581, 2709630));
    assert_eq!((ChartRow::all().count(), stand.get(ChartRow::Hard(22), card(2))), (38, None));
    assert!(Card::all().clone().map(Card::value).eq(1..=10));
    assert_eq!(format!("{} {}", ChartRow::Soft(18), card(1)), "soft 18 A");

    // As published for six decks.
    (rules.hit_soft_17, rules.surrender) = (true, true);
    let chart: Chart = Blackjack::new(rules, Shoe::of_decks(Some(6))?)?.chart::<f64>(&execution)?;
    for (hand, up, play) in [
        (ChartRow::Hard(12_u8), 4, Play::Stand),
        (ChartRow::Hard(12), 2, Play::Hit),
        (ChartRow::Pair(card(8)), 6, Play::Split),
        (ChartRow::Hard(11), 6, Play::DoubleOrHit),
        (ChartRow::Soft(18_u8), 4, Play::DoubleOrStand),
        (ChartRow::Hard(16), 10, Play::SurrenderOrHit),
        (ChartRow::Hard(17), 1, Play::SurrenderOrStand),
        (ChartRow::Pair(card(8)), 1, Play::SurrenderOrSplit),
    ] {
        assert_eq!(chart.get(hand, card(up)), Some(play));
    }
    Ok(())
}
