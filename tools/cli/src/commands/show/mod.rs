//! `loci show`.

mod csv;

use std::collections::BTreeMap;
use std::fmt::Display;

use loci_api::inspect::Vocabulary;
use loci_api::{Listing, PlotState, Query, Simulation, ThingState, format_duration};

use crate::arguments::ShowFlags;
use crate::failure::{Failure, Printed};
use crate::terminal::shortlist::Shortlist;
use crate::terminal::table::{counted, plain, table};
use crate::terminal::{check_printed, stream_json};

const ROWS_MAX: usize = 200;
const INSTANCES_MAX: usize = 10;

pub fn show(flags: &ShowFlags) -> Printed {
    let simulation = Simulation::load(&flags.snapshot)?;
    // The listing has a thing by its full name, and it may have been asked for by a given one.
    let name = flags.id.as_ref().map(|id| simulation.thing(id).map(|thing| thing.name())).transpose()?;
    let id = name.as_deref();
    let mut listing = id.map_or_else(|| Ok(simulation.listing()), |id| simulation.listing_of(id))?;
    let is_filtered = flags.actors || [&flags.kind, &flags.doing, &flags.condition].into_iter().any(Option::is_some);
    if is_filtered {
        listing = filter(&simulation, listing, flags)?;
    }
    if flags.json {
        return stream_json(&listing);
    }
    if flags.csv {
        return check_printed(csv::write(&listing, std::io::stdout().lock())).map(|()| String::new());
    }
    let title = format!(
        "{} after {} ({})\n\n",
        plain(simulation.world().name()),
        format_duration(listing.time()),
        simulation.date()
    );
    if is_filtered {
        return Ok(title + &contents(&listing, None).unwrap_or_else(|| "Nothing matches.".into()));
    }
    let particulars = id.map_or_else(String::new, |id| particulars(&listing, id));
    Ok(title + &plots(&listing) + &particulars + &contents(&listing, id).unwrap_or_default())
}

/// Where each plot's tokens are, what it waits for and who is in it.
fn plots(listing: &Listing) -> String {
    let describe = |(name, plot): (&String, &PlotState)| {
        let marked = plot.places.iter().filter(|(_, tokens)| **tokens > 0);
        let marked =
            marked.map(|(place, &tokens)| if tokens == 1 { place.clone() } else { format!("{place} {tokens}") });
        let mut rows = vec![("tokens".to_owned(), marked.collect::<Vec<_>>().join(", "))];
        if plot.has_instances() {
            rows.extend(instances(plot));
            let each = plot.each.as_ref().map_or(String::new(), |kind| format!("for each {kind}"));
            return plot_table(name, &each, rows);
        }
        for (name, transition) in &plot.transitions {
            match (&transition.gathering_at, transition.deadline) {
                (Some(area), Some(deadline)) => {
                    let left = format_duration(deadline.saturating_sub(listing.time()));
                    rows.push(("scene".into(), format!("{name}, gathering at {area} with {left} left")));
                }
                _ if transition.enabled => {
                    rows.push(("next".into(), format!("{name} {}", transition.waits.join(", "))))
                }
                _ => {}
            }
        }
        rows.extend(plot.cast.iter().map(|(part, things)| (part.clone(), things.join(", "))));
        rows.extend(plot.failure.clone().map(|why| ("failure".into(), why)));
        plot_table(name, if plot.over { "over" } else { "" }, rows)
    };
    listing.plots().iter().map(describe).collect()
}

fn plot_table(name: &str, remark: &str, rows: Vec<(String, String)>) -> String {
    let rows =
        rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| vec![format!("  {key}"), value]);
    table(&[format!("plot {name}").as_str(), remark], rows) + "\n"
}

/// How many instances a plot has, and the first few.
fn instances(plot: &PlotState) -> Vec<(String, String)> {
    let counts = [(plot.instances.len() as u64, "running"), (plot.ended, "ended"), (plot.turned_away, "turned away")];
    let counts = counts.iter().enumerate().filter(|(nth, (count, _))| *nth == 0 || *count > 0);
    let counts: Vec<_> = counts.map(|(_, (count, what))| format!("{count} {what}")).collect();
    let mut rows = vec![("instances".to_owned(), counts.join(", "))];
    rows.extend(plot.instances.iter().take(INSTANCES_MAX).map(|instance| (String::new(), instance.to_string())));
    if let Some(more @ 1..) = plot.instances.len().checked_sub(INSTANCES_MAX) {
        rows.push((String::new(), format!("and {more} more; name a site to see its own, or use --json")));
    }
    rows.extend(plot.failure.clone().map(|why| ("failure".into(), why)));
    rows
}

/// Leaves the things that pass, and no areas or plots.
fn filter<'a>(simulation: &Simulation, listing: Listing<'a>, flags: &ShowFlags) -> Result<Listing<'a>, Failure> {
    let query = if flags.actors { Query::all().actors() } else { Query::all() };
    let query = flags.kind.as_deref().into_iter().fold(query, Query::of_kind);
    let query = flags.condition.as_deref().into_iter().fold(query, Query::matching);
    let listing = listing.matching(&query)?;
    if let Some(activity) = &flags.doing {
        let mut known = Vocabulary::of(simulation.world()).activities;
        if !known.contains(&activity.as_str()) {
            known.sort_unstable();
            return Err(Failure::Other(format!("unknown activity `{activity}`; the world has {}", known.join(", "))));
        }
    }
    Ok(flags.doing.as_deref().into_iter().fold(listing, Listing::doing))
}

fn pairs(values: &BTreeMap<String, impl Display>) -> Vec<String> {
    values.iter().map(|(name, value)| format!("{name} {value}")).collect()
}

fn place(thing: &ThingState) -> String {
    match (&thing.bound_for, thing.tile, thing.holder.as_deref().unwrap_or_default()) {
        (Some(destination), ..) => format!("on the road to {destination}"),
        (None, Some([x, y]), holder) => format!("{holder} [{x}, {y}]"),
        (None, None, holder) => holder.into(),
    }
}

fn particulars(listing: &Listing, id: &str) -> String {
    let area = listing.areas().find(|(name, _)| name == id);
    let thing = area.is_none().then(|| listing.things().find(|(name, _)| name == id)).flatten();
    let (mut rows, props, ties, goods) = match (&thing, &area) {
        (Some((_, thing)), _) => (
            vec![
                ("kind", thing.kind.clone()),
                ("called", thing.given_name.clone().unwrap_or_default()),
                ("in", place(thing)),
                ("doing", thing.doing.join(" > ")),
                ("roles", thing.roles.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")),
            ],
            &thing.props,
            &thing.ties,
            &thing.goods,
        ),
        (None, Some((_, area))) => {
            let detail = if area.expanded {
                "expanded"
            } else if area.dormant {
                "dormant"
            } else {
                "a point"
            }
            .into();
            let rows = vec![
                ("kind", area.kind.clone().unwrap_or_default()),
                ("in", area.parent.clone().unwrap_or_default()),
                ("detail", detail),
                ("folded", pairs(&area.folded).join(", ")),
                ("inbound", pairs(&area.inbound).join(", ")),
            ];
            (rows, &area.props, &area.ties, &area.goods)
        }
        (None, None) => return String::new(),
    };
    rows.push(("goods", pairs(goods).join(", ")));
    for (name, value) in props {
        let toward = ties.get(name).into_iter().flatten().map(|(other, number)| format!(", {number} toward {other}"));
        rows.push((name, format!("{value}{}", toward.collect::<String>())));
    }
    let rows =
        rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| vec![format!("  {name}"), value]);
    table(&[id, ""], rows) + "\n"
}

/// Busy actors first, then whatever holds goods, then the rest. `None` if there is nothing.
fn contents(listing: &Listing, except: Option<&str>) -> Option<String> {
    let things = listing.things().filter(|(name, _)| Some(name.as_str()) != except);
    let things = Shortlist::of(things, ROWS_MAX, |(_, thing)| (thing.doing.is_empty(), thing.goods.is_empty()));
    let rows = things.first.iter().map(|(name, thing)| {
        vec![
            name.clone(),
            thing.kind.clone(),
            place(thing),
            thing.doing.last().cloned().unwrap_or_default(),
            pairs(&thing.goods).join(", "),
        ]
    });
    let listed = table(&["thing", "kind", "in", "doing", "goods"], rows);
    match things.all {
        0 => None,
        1..=ROWS_MAX => Some(listed),
        all => Some(format!(
            "{listed}and {}; name an area or a thing to see only that, or use --csv or --json",
            counted((all - ROWS_MAX) as u64, "more thing")
        )),
    }
}
