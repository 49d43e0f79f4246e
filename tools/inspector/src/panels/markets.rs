//! The prices at the markets of a place.

use loci_api::inspect::Census;
use loci_api::{Simulation, Thing};
use serde_json::{Value, json};

use crate::prices::{market_kinds, markets_in, quotes};

const MARKETS_SHOWN: usize = 60;

pub fn describe(simulation: &Simulation, census: &Census) -> Value {
    let markets = markets_in(census, &market_kinds(simulation.world()));
    let describe = |market: &Thing| {
        let (prices, goods) = (quotes(simulation, market), Vec::from_iter(market.stocks()));
        json!({ "name": market.name(), "prices": prices, "goods": goods })
    };
    json!({ "markets": markets.iter().take(MARKETS_SHOWN).map(describe).collect::<Value>(), "count": markets.len() })
}
