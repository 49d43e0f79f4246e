//! Between JavaScript's values and the simulator's. Whatever has a JSON form in the manual has that form here.

use std::time::Duration;

use js_sys::{JSON, Reflect};
use loci::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// What is thrown: an `Error` whose `name` is `LociError`, or for an argument of the wrong shape, a `TypeError`.
pub struct Thrown(JsValue);

pub type Answer<T = JsValue> = Result<T, Thrown>;

impl Thrown {
    pub fn wrong_type(message: impl ToString) -> Self {
        Self(js_sys::TypeError::new(&message.to_string()).into())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name("LociError");
        let (kind, found) = match &error {
            Error::Mistakes(found) => ("mistakes", &found[..]),
            Error::Snapshot(_) => ("snapshot", &[][..]),
            _ => ("command", &[][..]),
        };
        for (key, value) in [("kind", kind.into()), ("mistakes", mistakes(found))] {
            _ = Reflect::set(&thrown, &key.into(), &value);
        }
        Self(thrown.into())
    }
}

pub fn mistakes(found: &[loci::Mistake]) -> JsValue {
    let told = |it: &loci::Mistake| json!({"file": it.file(), "line": it.line(), "message": it.message(), "suggestion": it.suggestion()});
    plain(&found.iter().map(told).collect::<Vec<_>>())
}

/// One text crosses the border faster than many small values.
pub fn plain(value: &impl Serialize) -> JsValue {
    parsed(serde_json::to_string(value).ok().as_deref())
}

pub fn parsed(json: Option<&str>) -> JsValue {
    json.and_then(|json| JSON::parse(json).ok()).unwrap_or(JsValue::NULL)
}

pub fn as_json(json: Option<&str>) -> Value {
    json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// It goes by way of JSON's values, so that an unknown key is a mistake. `undefined` stands for `{}`, and is left out of an object.
pub fn described<T: DeserializeOwned>(value: &JsValue) -> Answer<T> {
    if let Some(name) = value.as_string() {
        return serde_json::from_value(name.into()).map_err(Thrown::wrong_type);
    }
    let mut json = if value.is_undefined() { json!({}) } else { shallow(value, 0)? };
    json.as_object_mut().into_iter().for_each(|members| members.retain(|_, member| !member.is_null()));
    serde_json::from_value(json).map_err(Thrown::wrong_type)
}

/// Deeper than any filter or query, and an end to an object that holds itself.
const DEPTH_MAX: usize = 8;

fn shallow(value: &JsValue, depth: usize) -> Answer<Value> {
    let inner = |item: JsValue| shallow(&item, depth + 1);
    if depth > DEPTH_MAX {
        Err(Thrown::wrong_type(format!("this is nested over {DEPTH_MAX} deep")))
    } else if let Some(map) = value.dyn_ref::<js_sys::Map>() {
        js_sys::Object::from_entries(map).map_or(Ok(Value::Null), |members| inner(members.into()))
    } else if js_sys::Array::is_array(value) || js_sys::ArrayBuffer::is_view(value) {
        js_sys::Array::from(value).iter().map(inner).collect()
    } else if value.is_object() {
        let entries =
            js_sys::Object::entries(value.unchecked_ref()).into_iter().map(|entry| js_sys::Array::from(&entry));
        entries.map(|entry| Ok((entry.get(0).as_string().unwrap_or_default(), inner(entry.get(1))?))).collect()
    } else if let Some(number) = value.as_f64() {
        let whole = Some(number as i64).filter(|&whole| whole as f64 == number).map(Value::from);
        let other = || serde_json::Number::from_f64(number).map(Value::Number);
        whole.or_else(other).ok_or_else(|| Thrown::wrong_type(format!("{number} cannot be used here")))
    } else if value.is_null_or_undefined() {
        Ok(Value::Null)
    } else {
        let id = || value.is_bigint().then(|| u64::try_from(value.clone()).ok()).flatten().map(Value::from);
        let known = value.as_string().map(Value::from).or(value.as_bool().map(Value::from)).or_else(id);
        known.ok_or_else(|| Thrown::wrong_type(format!("{} cannot be used here", shown(value))))
    }
}

/// For a message.
fn shown(value: &JsValue) -> String {
    let json = || JSON::stringify(value).ok().and_then(|text| text.as_string());
    value.as_f64().map(|number| number.to_string()).or_else(json).or(value.js_typeof().as_string()).unwrap_or_default()
}

/// Milliseconds, or a text such as `2h30m`.
pub fn span(value: &JsValue) -> Answer<Duration> {
    if let Some(text) = value.as_string() {
        return Ok(loci::parse_duration(&text)?);
    }
    let span = value.as_f64().and_then(|millis| Duration::try_from_secs_f64(millis / 1000.0).ok());
    span.ok_or_else(|| {
        Thrown::wrong_type(format!("expected milliseconds or a text such as \"2h\", found {}", shown(value)))
    })
}

pub fn millis(span: Duration) -> f64 {
    span.as_nanos() as f64 / 1e6
}
