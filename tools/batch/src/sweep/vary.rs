//! One key of a world and the values to try for it, written as `KEY=V1,V2`.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toml::Value;

use crate::csv_writer::Cell;

pub(crate) const VARIANTS_MAX: u64 = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vary {
    pub key: String,
    /// Each as `--set` takes it.
    pub values: Vec<String>,
}

impl Vary {
    /// The values as a column. One fraction makes all its numbers fractions, for readers that guess from the first rows.
    pub(crate) fn cells(&self) -> Vec<Cell> {
        let values: Vec<Option<Value>> = self.values.iter().map(|value| value.parse().ok()).collect();
        let has_fraction = values.iter().flatten().any(Value::is_float);
        let cell = |(value, written): (Option<Value>, &String)| match value {
            Some(Value::Integer(whole)) if has_fraction => Cell::Real(whole as f64),
            Some(Value::Integer(whole)) => Cell::Whole(whole.into()),
            Some(Value::Float(real)) if real.is_finite() => Cell::Real(real),
            Some(Value::String(text)) => Cell::Text(text),
            _ => Cell::Text(written.clone()),
        };
        values.into_iter().zip(&self.values).map(cell).collect()
    }
}

impl FromStr for Vary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let split = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
        let (key, list) = split.ok_or("expected KEY=V1,V2, as in area.village.count=2,4,8")?;
        let mut values = Vec::new();
        for item in items(list)? {
            let ends = item.split_once("..").map(|(first, last)| (first.parse::<i64>(), last.parse::<i64>()));
            match ends {
                Some((Ok(first), Ok(last))) if first <= last && first.abs_diff(last) < VARIANTS_MAX => {
                    values.extend((first..=last).map(|value| value.to_string()));
                }
                Some((Ok(_), Ok(_))) => return Err(format!("`{item}` must rise, by less than {VARIANTS_MAX}")),
                _ if item.is_empty() => return Err("a value is missing; an empty text is written \"\"".into()),
                _ => values.push(item.into()),
            }
        }
        Ok(Self { key: key.trim().into(), values })
    }
}

/// Splits at the commas that are in no brackets or quotes.
fn items(list: &str) -> Result<Vec<&str>, String> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    let mut letters = list.char_indices();
    while let Some((at, letter)) = letters.next() {
        // One within a word, as in `Anna's`, opens nothing.
        let starts_word = || !list[..at].ends_with(char::is_alphanumeric);
        match (quote, letter) {
            (Some('"'), '\\') => _ = letters.next(),
            (Some(open), _) if letter == open => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') if starts_word() => quote = Some(letter),
            (None, '[' | '{' | '(') => depth += 1,
            (None, ']' | '}' | ')') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                items.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    if quote.is_some() || depth > 0 {
        return Err(format!("`{}` opens a bracket or a quote, and does not close it", list[start..].trim()));
    }
    items.push(list[start..].trim());
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(list: &str) -> Vec<String> {
        format!("world.name={list}").parse::<Vary>().unwrap().values
    }

    #[test]
    fn commas_inside_a_value_do_not_split_it() {
        assert_eq!(values(r#"["a","b"], [], {x=1,y=[2,3]}"#), [r#"["a","b"]"#, "[]", "{x=1,y=[2,3]}"]);
        assert_eq!(values(r#""a, \"b,\" c",'d,]\',e"#), [r#""a, \"b,\" c""#, r"'d,]\'", "e"]);
        assert_eq!(values("Anna's,Ben's,min(a, b) == 2"), ["Anna's", "Ben's", "min(a, b) == 2"]);
        assert_eq!(values("-1..1,20m-30m,../a.toml"), ["-1", "0", "1", "20m-30m", "../a.toml"]);
    }

    #[test]
    fn a_list_that_is_cut_short_is_refused() {
        for wrong in ["a.b", "=1", "a.b=", "a.b=1,,2", "a.b=[1,2", "a.b=\"x,y", "a.b=3..1", "a.b=1..99999999999"] {
            assert!(wrong.parse::<Vary>().is_err(), "{wrong}");
        }
    }
}
