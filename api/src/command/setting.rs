//! Setting a prop or a stock from the game's own values, with no rule's text to write.

use loci_rules::spelling::composed;
use loci_rules::state::STOCK_MAX;

use crate::names::{Names, position_of};
use crate::{Error, Id, Prop, Ref, Value, is_name};

/// What [`Command::set`](crate::Command::set) gives a prop. It comes from a `bool`, a number, a string, an [`Id`], or a
/// [`Prop`] or [`Value`] that has been read. A string is always a text, so for a thing's name use [`NewValue::thing`].
#[derive(Clone, Debug, PartialEq)]
pub struct NewValue(Given);

#[derive(Clone, Debug, PartialEq)]
enum Given {
    Truth(bool),
    Number(f64),
    Text(String),
    Thing(Option<Ref>),
}

impl NewValue {
    /// What a ref has when it refers to nothing.
    pub const NONE: Self = Self(Given::Thing(None));

    /// A ref to an area or a thing. Like any ref, one to what has been removed reads as none.
    pub fn thing(thing: impl Into<Ref>) -> Self {
        Self(Given::Thing(Some(thing.into())))
    }

    fn read(text: &str) -> Option<Self> {
        Some(match text {
            "true" | "false" => (text == "true").into(),
            "none" => Self::NONE,
            _ if text.starts_with('"') => serde_json::from_str::<String>(text).ok()?.into(),
            _ if text.starts_with('\'') => text[1..].strip_suffix('\'').filter(|text| !text.contains('\''))?.into(),
            _ if text.split('/').next().is_some_and(is_name) => Self::thing(one_word(text)?),
            _ => text.parse::<f64>().ok()?.into(),
        })
    }

    fn spell(&self, names: Names) -> String {
        match &self.0 {
            Given::Truth(truth) => truth.to_string(),
            Given::Number(number) => number.to_string(),
            Given::Text(text) => quoted(text),
            Given::Thing(Some(thing)) => names.spell(thing),
            Given::Thing(None) => "none".into(),
        }
    }
}

macro_rules! new_value_from {
    ($($from:ty => $given:expr,)*) => {$(
        impl From<$from> for NewValue {
            fn from(value: $from) -> Self {
                Self($given(value))
            }
        }
    )*};
}

new_value_from! {
    bool => Given::Truth,
    f64 => Given::Number,
    f32 => |number| Given::Number(f64::from(number)),
    i32 => |number| Given::Number(f64::from(number)),
    u32 => |number| Given::Number(f64::from(number)),
    String => Given::Text,
    &str => |text| Given::Text(String::from(text)),
    Id => |id| Given::Thing(Some(Ref::from(id))),
    Option<Id> => |id: Option<Id>| Given::Thing(id.map(Ref::from)),
}

impl From<Prop> for NewValue {
    fn from(prop: Prop) -> Self {
        match prop {
            Prop::Truth(truth) => truth.into(),
            Prop::Number(number) => number.into(),
            Prop::Text(text) => text.into(),
            Prop::Ref(name) => name.map_or(Self::NONE, Self::thing),
        }
    }
}

impl From<Value<'_>> for NewValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Truth(truth) => truth.into(),
            Value::Number(number) => number.into(),
            Value::Text(text) => text.into(),
            Value::Ref(id) => id.into(),
        }
    }
}

/// A script's `set THING.NAME = VALUE`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    pub owner: Ref,
    pub name: String,
    pub field: Field,
    pub value: NewValue,
}

/// What a [`Setting`]'s name is that of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Field {
    PropOrGood,
    Good,
    Toward(Ref),
}

impl Setting {
    pub fn read(text: &str) -> Option<Self> {
        let (path, value) = text.split_once('=')?;
        let (owner, name) = path.split_once('.')?;
        let (name, field) = match name.split_once('(') {
            Some((name, other)) => (name, Field::Toward(one_word(other.trim().strip_suffix(')')?)?.into())),
            None => (name, Field::PropOrGood),
        };
        let (owner, name) = (one_word(owner)?.into(), one_word(name)?.into());
        Some(Self { owner, name, field, value: NewValue::read(value.trim())? })
    }

    pub fn spell(&self, names: Names) -> String {
        format!("set {} = {}", self.path(names), self.value.spell(names))
    }

    fn path(&self, names: Names) -> String {
        let other =
            if let Field::Toward(other) = &self.field { format!("({})", names.spell(other)) } else { "".into() };
        format!("{}.{}{other}", names.spell(&self.owner), composed(&self.name))
    }

    /// The effect that it comes to, so that it is judged as a rule's would be, and the text that this quotes, if any.
    /// Only names that have been checked, and numbers, are written into the effect.
    pub fn effect(&self, names: Names) -> Result<(String, Option<String>), Error> {
        let (goods, name) = (&names.realm.world().rules.goods, &*composed(&self.name));
        names.find(&self.owner, "area or thing")?;
        if let Field::Toward(other) = &self.field {
            names.find(other, "area or thing")?;
        }
        if self.field == Field::Good || self.field == Field::PropOrGood && goods.iter().any(|good| good == name) {
            position_of("good", name, goods.iter())?;
            return Ok((self.restocking(names, name)?, None));
        } else if !is_name(name) {
            return Err(Error::Command(format!("unknown prop `{name}`")));
        }
        match &self.value.0 {
            Given::Text(text) => return Ok((format!("{} = '…'", self.path(names)), Some(text.clone()))),
            Given::Number(number) if !number.is_finite() => {
                return Err(Error::Command(format!("`{name}` cannot be set to {number}")));
            }
            Given::Thing(Some(thing)) => _ = names.find(thing, "area or thing")?,
            _ => {}
        }
        Ok((format!("{} = {}", self.path(names), self.value.spell(names)), None))
    }

    /// Only the difference is made or used, so the ledger balances.
    fn restocking(&self, names: Names, good: &str) -> Result<String, Error> {
        let (holder, held) = (names.spell(&self.owner), self.path(names));
        match self.value.0 {
            Given::Number(amount) if amount.fract() == 0.0 && (0.0..=STOCK_MAX as f64).contains(&amount) => {
                Ok(format!(
                    "if {held} < {amount} then make ({amount} - {held}) {good} in {holder} \
                 else use ({held} - {amount}) {good} from {holder}"
                ))
            }
            _ => Err(Error::Command(format!("an amount of `{good}` is a whole number from 0 to {STOCK_MAX}"))),
        }
    }
}

fn one_word(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|word| !word.is_empty() && !word.contains(char::is_whitespace))
}

/// As a JSON string that a script reads back whole: no quote inside it seems to end it, and no accent joins its letter.
fn quoted(text: &str) -> String {
    let escaped = |keeps: fn(char) -> bool| {
        let spell = |letter: char| match letter {
            '\\' => "\\\\".into(),
            '\n' => "\\n".into(),
            _ if letter != '"' && !letter.is_control() && keeps(letter) => letter.to_string(),
            _ => letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        };
        format!("\"{}\"", text.chars().map(spell).collect::<String>())
    };
    Some(escaped(|_| true)).filter(|spelt| composed(spelt) == *spelt).unwrap_or_else(|| escaped(|it| it.is_ascii()))
}
