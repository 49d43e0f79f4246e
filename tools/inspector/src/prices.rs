//! Markets. The simulator knows nothing of prices, so they are told by their names.

use loci_api::inspect::{Census, Kind};
use loci_api::{Prop, Simulation, Thing, World};

/// The props and beliefs of a kind that are prices. Beside a plain `price`, one such as `base_price` is only a part of it.
fn prices_of(kind: Kind<'_>) -> Vec<&str> {
    let mut names: Vec<&str> = kind.props().map(|spec| spec.name).chain(kind.beliefs()).collect();
    let has_plain = names.contains(&"price");
    names.retain(|&name| name == "price" || name.starts_with("price_") || !has_plain && name.ends_with("_price"));
    names
}

/// The kinds that have a price.
pub fn market_kinds(world: &World) -> Vec<Kind<'_>> {
    Kind::all(world).filter(|&kind| !kind.is_abstract() && !prices_of(kind).is_empty()).collect()
}

/// Those in dormant settlements are left out, since their prices stand still.
pub fn markets_in<'a>(census: &Census<'a>, kinds: &[Kind]) -> Vec<Thing<'a>> {
    if kinds.is_empty() { Vec::new() } else { census.clone().awake().natives(kinds).collect() }
}

/// Each of a market's prices, by name. One that a division by nothing has made infinite is no price.
pub fn quotes<'a>(simulation: &Simulation, market: &Thing<'a>) -> Vec<(&'a str, f64)> {
    let read =
        |name: &str| market.prop(name).or_else(|| simulation.evaluate(&format!("{}.{name}", market.name())).ok()?);
    let quote = |name| match read(name)? {
        Prop::Number(price) if price.is_finite() => Some((name, price)),
        _ => None,
    };
    prices_of(Kind::of(market)).into_iter().filter_map(quote).collect()
}
