//! A table of people: those who are sought, in order, with what they do and where.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use loci_api::inspect::{Occupation, Settlement};
use loci_api::{Prop, Simulation, Thing};
use serde_json::{Value, json};

use super::{ROWS_MAX, entry, name};
use crate::map::WorldLayout;
use crate::protocol::{PeopleQuery, Sort};
use crate::refusal::Refusal;
use crate::sifter::Sifter;

/// In a larger place dormant settlements are left out, since filling them all in would take too much memory.
const SETTLEMENTS_FILLED_IN_MAX: usize = 64;
const COLUMNS_MAX: usize = 32;

/// What a row is sorted by.
#[derive(PartialEq, PartialOrd)]
enum Key {
    Number(f64),
    /// With its runs of digits as numbers, so that `house-2` comes before `house-10`.
    Text(Vec<(String, u64)>),
}

impl Key {
    fn text(text: &str) -> Self {
        let (mut parts, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (word, tail) = rest.split_at(rest.find(|it: char| it.is_ascii_digit()).unwrap_or(rest.len()));
            let (digits, tail) = tail.split_at(tail.find(|it: char| !it.is_ascii_digit()).unwrap_or(tail.len()));
            parts.push((word.to_lowercase(), digits.parse().unwrap_or(0)));
            rest = tail;
        }
        Self::Text(parts)
    }

    /// `None` for an empty cell.
    fn of(simulation: &Simulation, actor: &Thing, sort: &Sort) -> Option<Self> {
        Some(match sort {
            Sort::Name => {
                let name = actor.name();
                Self::text(actor.given_name().or(name.rsplit('/').next())?)
            }
            Sort::Kind => Self::text(actor.kind()),
            Sort::Place => Self::text(&name(simulation, actor.bound_for().or(actor.holder())?)?),
            Sort::Doing => Self::text(Occupation::of(actor).doing().last()?),
            Sort::Role => Self::text(Occupation::of(actor).roles().next()?.0),
            Sort::Column(column) => match cell(actor, column)? {
                Prop::Number(number) => Self::Number(Some(number).filter(|number| !number.is_nan())?),
                Prop::Truth(truth) => Self::Number(f64::from(truth)),
                Prop::Text(text) | Prop::Ref(Some(text)) => Self::text(&text),
                _ => return None,
            },
        })
    }
}

/// A prop, or an amount of a good.
fn cell(actor: &Thing, column: &str) -> Option<Prop> {
    actor.prop(column).or_else(|| actor.goods(column).map(|amount| Prop::Number(amount as f64)))
}

/// Empty cells come last either way, and ties stay as they were declared.
fn first_in_order<'a>(simulation: &Simulation, found: &[Thing<'a>], query: &PeopleQuery) -> Vec<Thing<'a>> {
    let shown = query.shown.min(ROWS_MAX).min(found.len());
    let Some(sort) = &query.sort else { return found[..shown].to_vec() };
    let mut keyed: Vec<_> = found.iter().map(|actor| Key::of(simulation, actor, sort)).zip(0_usize..).collect();
    let compare = |a: &(Option<Key>, usize), b: &(Option<Key>, usize)| {
        let order = a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal);
        let order = if query.descending { order.reverse() } else { order };
        a.0.is_none().cmp(&b.0.is_none()).then(order).then(a.1.cmp(&b.1))
    };
    if shown < keyed.len() {
        keyed.select_nth_unstable_by(shown, compare);
        keyed.truncate(shown);
    }
    keyed.sort_unstable_by(compare);
    keyed.into_iter().map(|(_, nth)| found[nth]).collect()
}

pub fn people(simulation: &Simulation, layout: &WorldLayout, query: &PeopleQuery) -> Result<Value, Refusal> {
    let sifter = Sifter::new(simulation, &query.sought)?;
    let all = &sifter.census;
    let census = if all.settlements() > SETTLEMENTS_FILLED_IN_MAX { all.clone().awake() } else { all.clone() };
    let found: Vec<Thing> = census.actors().filter(|actor| sifter.passes(actor)).collect();
    let (mut doings, mut settlements) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    for actor in &found {
        *doings.entry(Occupation::of(actor).doing().last()).or_default() += 1;
        *settlements.entry(Settlement::of(actor).index()).or_default() += 1;
    }
    let row = |actor: &Thing| {
        json!({
            "entry": entry(actor),
            "place": actor.holder().and_then(|holder| name(simulation, holder)),
            "bound_for": actor.bound_for().and_then(|area| name(simulation, area)),
            "doing": Occupation::of(actor).doing().last(),
            "roles": Occupation::of(actor).roles().map(|(role, _)| role).collect::<Vec<_>>(),
            "cells": query.columns.iter().take(COLUMNS_MAX).map(|column| cell(actor, column)).collect::<Vec<_>>(),
        })
    };
    let haunts = settlements.into_iter().map(|(index, count)| (layout.outline(index).centre(), count));
    Ok(json!({
        "count": found.len(),
        "unlisted": all.population().saturating_sub(census.actors().count() as u64),
        "rows": first_in_order(simulation, &found, query).iter().map(row).collect::<Value>(),
        "doings": Vec::from_iter(doings),
        "haunts": haunts.collect::<Vec<_>>(),
    }))
}
