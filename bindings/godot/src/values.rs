//! Between Godot's variants and the simulator's values. Whatever has a JSON form in the manual has that form here.

use std::path::PathBuf;
use std::time::Duration;

use genius_loci::{NewValue, Prop};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Engine;
use godot::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::fault::Fault;
use crate::thing::LociThing;

/// Deeper than any filter or query, and an end to a dictionary that holds itself.
const DEPTH_MAX: usize = 8;

pub fn vector([x, y, z]: [f64; 3]) -> Vector3 {
    Vector3::new(x as real, y as real, z as real)
}

/// A flat game's point has no z.
pub fn point(value: &Variant) -> Option<[f64; 3]> {
    let flat = || value.try_to::<Vector2>().ok().map(|it| Vector3::new(it.x, it.y, 0.0));
    value.try_to::<Vector3>().ok().or_else(flat).map(|it| [it.x, it.y, it.z].map(f64::from))
}

pub fn seconds(seconds: f64) -> Result<Duration, Fault> {
    Duration::try_from_secs_f64(seconds).map_err(|_| Fault::invalid(format!("{seconds} is not a number of seconds")))
}

/// Where a `res://` or `user://` path is on the disk.
pub fn on_disk(path: &GString) -> PathBuf {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    let global = settings.map(|mut settings| settings.call("globalize_path", &[path.to_variant()]).to_string());
    global.unwrap_or_else(|| path.to_string()).into()
}

pub fn variant(value: &Value) -> Variant {
    match value {
        Value::Null => Variant::nil(),
        Value::Bool(truth) => truth.to_variant(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().unwrap_or(0.0).to_variant(), Variant::from),
        Value::String(text) => text.to_variant(),
        Value::Array(items) => items.iter().map(variant).collect::<VarArray>().to_variant(),
        Value::Object(members) => {
            let mut dictionary = VarDictionary::new();
            members.iter().for_each(|(key, member)| dictionary.set(key.as_str(), &variant(member)));
            dictionary.to_variant()
        }
    }
}

pub fn dictionary(value: &impl Serialize) -> VarDictionary {
    variant(&json!(value)).try_to().unwrap_or_default()
}

/// Turns the `[x, y, z]` under a key into a vector.
pub fn with_vector(mut members: VarDictionary, key: &str, point: [f64; 3]) -> VarDictionary {
    members.set(key, vector(point));
    members
}

pub fn position(at: &genius_loci::Position) -> VarDictionary {
    let mut members = with_vector(dictionary(at), "point", at.point);
    at.tile.into_iter().for_each(|[x, y]| members.set("tile", Vector2i::new(x as i32, y as i32)));
    members
}

pub fn host(json: Option<&str>) -> Variant {
    json.and_then(|json| serde_json::from_str(json).ok()).map_or(VarDictionary::new().to_variant(), |it| variant(&it))
}

pub fn prop(value: Option<Prop>) -> Variant {
    match value {
        Some(Prop::Number(number)) => number.to_variant(),
        other => variant(&json!(other)),
    }
}

pub fn new_value(value: &Variant) -> Result<NewValue, Fault> {
    if let Ok(thing) = value.try_to::<Gd<LociThing>>() {
        return Ok(thing.bind().id()?.into());
    }
    match plain(value, 0)? {
        Value::Null => Ok(NewValue::NONE),
        Value::Bool(truth) => Ok(truth.into()),
        Value::Number(number) => Ok(number.as_f64().unwrap_or(0.0).into()),
        Value::String(text) => Ok(text.into()),
        _ => Err(Fault::invalid("a prop is a number, a bool, a String, a LociThing or null")),
    }
}

/// A name, an id or a `LociThing` as a `Ref`, a vector as a place, or a dictionary as a filter or a query.
pub fn described<T: DeserializeOwned>(value: &impl ToGodot) -> Result<T, Fault> {
    serde_json::from_value(plain(&value.to_variant(), 0)?).map_err(|error| Fault::invalid(error.to_string()))
}

fn plain(value: &Variant, depth: usize) -> Result<Value, Fault> {
    let inner = |item: Variant| plain(&item, depth + 1);
    Ok(match value.get_type() {
        _ if depth > DEPTH_MAX => return Err(Fault::invalid(format!("this is nested over {DEPTH_MAX} deep"))),
        VariantType::NIL => Value::Null,
        VariantType::BOOL => json!(value.to::<bool>()),
        VariantType::INT => json!(value.to::<i64>()),
        VariantType::FLOAT if value.to::<f64>().is_finite() => json!(value.to::<f64>()),
        VariantType::STRING | VariantType::STRING_NAME => json!(value.to_string()),
        VariantType::VECTOR2 | VariantType::VECTOR3 if point(value).iter().flatten().all(|along| along.is_finite()) => {
            json!(point(value))
        }
        VariantType::VECTOR2I => json!(value.to::<Vector2i>().to_array()),
        VariantType::PACKED_STRING_ARRAY => {
            value.to::<PackedStringArray>().as_slice().iter().map(GString::to_string).collect()
        }
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().map(inner).collect::<Result<_, _>>()?,
        VariantType::DICTIONARY => {
            let member = |(key, item): (Variant, Variant)| Ok((key.to_string(), inner(item)?));
            Value::Object(value.to::<AnyDictionary>().iter_shared().map(member).collect::<Result<_, Fault>>()?)
        }
        _ => match value.try_to::<Gd<LociThing>>() {
            Ok(thing) => json!(thing.bind().id()?.to_bits()),
            Err(_) => return Err(Fault::invalid(format!("{value} cannot be used here"))),
        },
    })
}
