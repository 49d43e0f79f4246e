//! Filters, queries and places from plain data, as a scripting language or a game's own files have them.

use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Filter, Id, Place, Query, Recall, Ref, Topic};

/// A name, or the bits of an id.
impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(input)?;
        let id = value.as_u64().or(value.as_i64().map(i64::cast_unsigned)).map(Id::from_bits);
        let known = value.as_str().map(Self::from).or(id.map(Self::from));
        known.ok_or_else(|| D::Error::custom(format!("expected a name or an id, found {value}")))
    }
}

/// A name or an id, a point as `[x, y, z]`, or `area` with one of `tile`, `anchor` and `point`. A [`Position`](crate::Position) is one.
impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            area: Ref,
            tile: Option<[u32; 2]>,
            anchor: Option<String>,
            point: Option<[f64; 3]>,
            #[serde(rename = "facing")]
            _facing: Option<f64>,
        }
        let value = Value::deserialize(input)?;
        if value.is_array() {
            return Deserialize::deserialize(value).map(Self::point).map_err(D::Error::custom);
        } else if !value.is_object() {
            return Ref::deserialize(value).map(Self::from).map_err(D::Error::custom);
        }
        Ok(match Keys::deserialize(value).map_err(D::Error::custom)? {
            Keys { area, tile: Some(tile), .. } => Self::tile(area, tile),
            Keys { area, anchor: Some(anchor), .. } => Self::anchor(area, &anchor),
            Keys { area, point: Some(point), .. } => Self::near(area, point),
            Keys { area, .. } => area.into(),
        })
    }
}

/// Any of `topics`, `about`, `in_settlement` and `named`.
impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            topics: Option<Vec<Topic>>,
            about: Option<Ref>,
            in_settlement: Option<Ref>,
            named: Option<String>,
        }
        let Keys { topics, about, in_settlement, named } = Keys::deserialize(input)?;
        let filter = about.into_iter().fold(topics.map_or_else(Self::all, Self::topics), Self::about);
        let filter = in_settlement.into_iter().fold(filter, Self::in_settlement);
        Ok(named.as_deref().into_iter().fold(filter, Self::named))
    }
}

/// Any of `inside`, `kind`, `matching`, `actors`, `expanded`, and `near` with `within`.
impl<'de> Deserialize<'de> for Query {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Keys {
            inside: Option<Ref>,
            kind: Option<String>,
            matching: Option<String>,
            near: Option<Place>,
            within: Option<f64>,
            actors: bool,
            expanded: bool,
        }
        let Keys { inside, kind, matching, near, within, actors, expanded } = Keys::deserialize(input)?;
        let query = match (near, within) {
            (Some(centre), Some(tiles)) => Self::all().near(centre, tiles),
            (None, None) => Self::all(),
            _ => return Err(D::Error::custom("`near` and `within` go together")),
        };
        let query = kind.as_deref().into_iter().fold(inside.into_iter().fold(query, Self::inside), Self::of_kind);
        let query = matching.as_deref().into_iter().fold(query, Self::matching);
        let query = if actors { query.actors() } else { query };
        Ok(if expanded { query.expanded() } else { query })
    }
}

/// Any of `between_ms`, `inside`, `about` and `news`.
impl<'de> Deserialize<'de> for Recall {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        struct Keys {
            between_ms: Option<[u64; 2]>,
            inside: Option<Ref>,
            about: Option<Ref>,
            news: bool,
        }
        let Keys { between_ms, inside, about, news } = Keys::deserialize(input)?;
        let times = between_ms.map(|ends| ends.map(Duration::from_millis));
        let question = times.map_or_else(Self::all, |[from, to]| Self::all().between(from, to));
        let question = about.into_iter().fold(inside.into_iter().fold(question, Self::inside), Self::about);
        Ok(if news { question.news() } else { question })
    }
}
