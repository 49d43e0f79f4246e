//! `loci show --csv`: a row for each thing and area, and a column for each good and prop that any of them has.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use loci_api::{Prop, State};
use loci_batch::{Cell, CsvWriter};

const COLUMNS: [&str; 8] = ["name", "type", "kind", "in", "x", "y", "doing", "roles"];

struct Row<'a> {
    lead: [Cell; COLUMNS.len()],
    goods: &'a BTreeMap<String, u64>,
    props: &'a BTreeMap<String, Prop>,
}

pub fn write(state: &State, out: impl Write) -> io::Result<()> {
    let goods: BTreeSet<&String> = rows(state).flat_map(|row| row.goods.keys()).collect();
    let props: BTreeSet<&String> = rows(state).flat_map(|row| row.props.keys()).collect();
    let named =
        goods.iter().map(|good| format!("goods.{good}")).chain(props.iter().map(|prop| format!("props.{prop}")));
    let named: Vec<String> = named.collect();
    let mut csv = CsvWriter::new(out, COLUMNS.into_iter().chain(named.iter().map(String::as_str)))?;
    for row in rows(state) {
        let held = goods.iter().map(|&good| row.goods.get(good).copied().unwrap_or(0).into());
        let values = props.iter().map(|&prop| row.props.get(prop).map_or(Cell::Empty, cell));
        csv.row(row.lead.into_iter().chain(held).chain(values))?;
    }
    csv.finish()?.flush()
}

fn rows(state: &State) -> impl Iterator<Item = Row<'_>> {
    use Cell::Empty;
    let things = state.things.iter().map(|(name, thing)| {
        let [x, y] = thing.tile.map_or([Empty, Empty], |tile| tile.map(|along| u64::from(along).into()));
        let roles = thing.roles.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        let (kind, holder) = (thing.kind.as_str().into(), thing.holder.as_deref().into());
        let doing = Cell::Text(thing.doing.join(" > "));
        let lead = [name.as_str().into(), "thing".into(), kind, holder, x, y, doing, Cell::Text(roles)];
        Row { lead, goods: &thing.goods, props: &thing.props }
    });
    let areas = state.areas.iter().map(|(name, area)| {
        let (kind, parent) = (area.kind.as_deref().into(), area.parent.as_deref().into());
        let lead = [name.as_str().into(), "area".into(), kind, parent, Empty, Empty, Empty, Empty];
        Row { lead, goods: &area.goods, props: &area.props }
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
