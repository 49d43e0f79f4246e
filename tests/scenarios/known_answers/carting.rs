//! Carters who take their stock to market by road. The price, the tally and the bridge are in whichever districts.

use super::land::{ANY, Land};
use super::puzzle::{Measure, Puzzle};
use crate::seeds::Dice;

/// When the carters set to work, in seconds. By then all that was done at night is known everywhere.
const DAWN: f64 = 3.0 * 3600.0;

pub fn carting_across_borders(dice: &mut Dice) -> Puzzle {
    let districts = dice.within(2..=4);
    let mut puzzle = Puzzle::on(Land::new(dice, districts, &ANY));
    // The last district is at the end of its road, so a burnt bridge cuts off only that one.
    let (last, price, percent) = (districts - 1, dice.within(2..=50), dice.one_of(&[7, 29, 35, 57, 58]));
    let (is_burnt, board) = (dice.one_in(3), dice.one_of(&["$decree", "$realm", "actor.$law"]));
    let set = board.replace("actor.$law", "$decree");
    let burn = if is_burnt { ", '$bridge.$standing = false'" } else { "" };
    puzzle.land.guard_road(last, "$bridge.$standing");
    puzzle.write(&format!(
        "goods = {{ $wool = {{}}, $coin = {{}} }}
        kind.$realm_kind.props.$price = {{ start = 1, common = {} }}
        kind.$notice = {{ suffers = ['$proclaim'], props = {{ $price = 1, $carted = 0, $standing = true }} }}
        kind.$king = {{ is = '$walker', performs = ['$proclaim'], goals = ['$rule'] }}
        interaction.$proclaim = {{ takes = '1m', then = ['{set}.$price = {price}'{burn}] }}
        goal.$rule = {{ during = '00:10-01:00', do = '$proclaim($throne)' }}
        kind.$barn.suffers = ['$load']
        kind.$stall.suffers = ['$sell']
        kind.$carter.is = '$walker'
        kind.$carter.performs = ['$load', '$sell']
        kind.$carter.goals = ['$trade']
        kind.$carter.props = {{ $own = {{ ref = '$barn' }}, $law = {{ ref = '$notice' }}, $cart = 1, $trips = 1 }}
        interaction.$load.takes = '1m-3m'
        interaction.$load.then = ['move (min(target.$wool, actor.$cart)) $wool from target to actor']
        interaction.$sell = {{ takes = '2m', then = [
            'move (actor.$wool) $wool from actor to target',
            'make (actor.$wool * {board}.$price) $coin in actor',
            'make (actor.$wool * 100 * 0.{percent:02}) $coin in target',
            '$tally.$carted += actor.$wool', 'actor.$trips -= 1', 'emit $sold'] }}
        goal.$trade = {{ during = '03:00-24:00', when = 'actor.$trips > 0' }}
        activity.$round.serves = '$trade'
        activity.$round.steps = ['if actor.$wool == 0 then do $load(actor.$own)', 'do $sell($market)']",
        dice.one_in(2),
    ));
    let [decree, tally, bridge, throne] = [(); 4].map(|()| puzzle.land.spot(dice));
    for (name, spot) in [("$decree", decree), ("$tally", tally), ("$bridge", bridge), ("$throne", throne)] {
        puzzle.put(name, "$notice", spot, "");
    }
    puzzle.put("$ruler", "$king", throne, "");
    let district = dice.below(last);
    let market = puzzle.land.spot_in(dice, district);
    puzzle.put("$market", "$stall", market, "");

    let (mut sold, mut sales, mut longest) = (0, 0, 0.0_f64);
    for nth in 0..dice.within(1..=4) {
        let (barn, cart, speed) = (puzzle.land.spot(dice), dice.within(1..=12), dice.one_of(&[0.7, 1.0, 2.0]));
        let stock = dice.within(1..=4 * cart);
        let trips = stock.div_ceil(cart);
        puzzle.write(&format!("kind.$carter_kind{nth} = {{ is = '$carter', speed = {speed}, holds.$wool = {cart} }}"));
        puzzle.put(&format!("$barn{nth}"), "$barn", barn, &format!("goods.$wool = {stock}"));
        let props = format!("props = {{ $own = '$barn{nth}', $law = '$decree', $cart = {cart}, $trips = {trips} }}");
        let carter = puzzle.put(&format!("$carter{nth}"), &format!("$carter_kind{nth}"), barn, &props);
        let gets_through = usize::from(!is_burnt || !puzzle.land.spots_in(last).contains(&barn));
        puzzle.expect(Measure::held(&carter, "$coin"), gets_through * stock * price);
        (sold, sales) = (sold + gets_through * stock, sales + gets_through * trips);
        longest = longest.max(trips as f64 * (2.0 * puzzle.land.longest_among(&[barn, market], speed) + 300.0));
    }
    // The last of the tally may take as long as a road to come in.
    puzzle.allow(DAWN + longest + 1800.0);
    puzzle.expect(Measure::held("$market", "$wool"), sold);
    puzzle.expect(Measure::held("$market", "$coin"), sold * percent);
    puzzle.expect(Measure::Prop("$tally".into(), "$carted"), sold);
    puzzle.expect(Measure::Deeds("$sell", "$market".into()), sales);
    puzzle
}
