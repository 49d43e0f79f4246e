//! `loci show --csv`: a row for each thing and area, and a column for each good and prop that any of them has.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use loci_api::{Listing, Prop};
use loci_batch::{Cell, CsvWriter};

const COLUMNS: [&str; 8] = ["name", "type", "kind", "in", "x", "y", "doing", "roles"];

struct Row {
    lead: [Cell; COLUMNS.len()],
    goods: BTreeMap<String, u64>,
    props: BTreeMap<String, Prop>,
}

pub fn write(listing: &Listing, out: impl Write) -> io::Result<()> {
    let (mut goods, mut props) = (BTreeSet::new(), BTreeSet::new());
    for row in rows(listing) {
        goods.extend(row.goods.into_keys());
        props.extend(row.props.into_keys());
    }
    let named =
        goods.iter().map(|good| format!("goods.{good}")).chain(props.iter().map(|prop| format!("props.{prop}")));
    let named: Vec<String> = named.collect();
    let mut csv = CsvWriter::new(out, COLUMNS.into_iter().chain(named.iter().map(String::as_str)))?;
    for row in rows(listing) {
        let held = goods.iter().map(|good| row.goods.get(good).copied().unwrap_or(0).into());
        let values = props.iter().map(|prop| row.props.get(prop).map_or(Cell::Empty, cell));
        csv.row(row.lead.into_iter().chain(held).chain(values))?;
    }
    csv.finish()?.flush()
}

fn rows(listing: &Listing) -> impl Iterator<Item = Row> {
    use Cell::Empty;
    let things = listing.things().map(|(name, thing)| {
        let [x, y] = thing.tile.map_or([Empty, Empty], |tile| tile.map(|along| u64::from(along).into()));
        let roles = thing.roles.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        let (kind, holder) = (thing.kind.as_str().into(), thing.holder.as_deref().into());
        let doing = Cell::Text(thing.doing.join(" > "));
        let lead = [name.as_str().into(), "thing".into(), kind, holder, x, y, doing, Cell::Text(roles)];
        Row { lead, goods: thing.goods, props: thing.props }
    });
    let areas = listing.areas().map(|(name, area)| {
        let (kind, parent) = (area.kind.as_deref().into(), area.parent.as_deref().into());
        let lead = [name.as_str().into(), "area".into(), kind, parent, Empty, Empty, Empty, Empty];
        Row { lead, goods: area.goods, props: area.props }
    });
    things.chain(areas)
}

fn cell(prop: &Prop) -> Cell {
    match prop {
        Prop::Number(number) => (*number).into(),
        Prop::Text(text) => text.as_str().into(),
        Prop::Ref(name) => name.as_deref().into(),
        other => Cell::Text(other.to_string()),
    }
}
