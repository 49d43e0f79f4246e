//! Every table of the world format and every key of each, declared once. The loader reads by these declarations, and
//! the JSON Schema for editors is written from them.

pub mod files;
pub mod memory;
pub mod minds;
pub mod places;
pub mod plots;
pub mod rules;
mod schema;
pub mod settings;

use std::ops::RangeInclusive;

pub use schema::schema;

/// The version of the world format.
pub const FORMAT: i64 = 1;

/// What a value may be. That a name exists, or an expression makes sense, is for the loader alone to say.
pub enum Form {
    Anything,
    Truth,
    False,
    Text,
    /// With its unit, or a range of two such.
    Duration,
    Whole(RangeInclusive<u64>),
    Number(RangeInclusive<f64>),
    Choice(&'static [&'static str]),
    /// Any number of values. A single value stands for a list of one.
    List(&'static Form),
    /// So many values, in brackets.
    Row(&'static Form, RangeInclusive<usize>),
    /// A table whose keys are the author's.
    Named(&'static Form),
    Table(&'static Table),
    Either(&'static [Form]),
}

impl Form {
    /// The form of what a value of this form, or an item of it, has under a key. `None` if that is `host` data, as
    /// against something that an author has called "host".
    pub fn under(&'static self, key: &str) -> Option<&'static Self> {
        match self {
            Self::Table(_) if key == HOST.name => None,
            Self::Table(table) => Some(table.key(key).map_or(&Self::Anything, |key| &key.form)),
            Self::Named(form) => Some(form),
            Self::List(form) | Self::Row(form, _) => form.under(key),
            Self::Either(forms) => {
                let with_keys = forms.iter().find(|form| matches!(form, Self::Table(_) | Self::Named(_)));
                with_keys.map_or(Some(&Self::Anything), |form| form.under(key))
            }
            _ => Some(&Self::Anything),
        }
    }
}

const ANY_NUMBER: RangeInclusive<f64> = f64::MIN..=f64::MAX;
pub const NOT_NEGATIVE: RangeInclusive<f64> = 0.0..=f64::MAX;
const TEXTS: Form = Form::List(&Form::Text);
const CONDITION: Form = Form::Either(&[Form::Text, Form::Truth]);
/// A number, or an expression for one.
const QUANTITY: Form = Form::Either(&[Form::Number(NOT_NEGATIVE), Form::Text]);

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    /// What an editor shows of it.
    about: &'static str,
    /// A value to suggest when it is missed.
    pub example: Option<&'static str>,
    is_required: bool,
}

const fn key(name: &'static str, form: Form, about: &'static str) -> Key {
    Key { name, form, about, example: None, is_required: false }
}

impl Key {
    const fn required(self, example: &'static str) -> Self {
        Self { is_required: true, ..self.often_required(example) }
    }

    /// Whether it is depends on the other keys, or on where the table is.
    const fn often_required(self, example: &'static str) -> Self {
        Self { example: Some(example), ..self }
    }
}

/// How much of a table one file must have.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// All of it, unless it says `extend = true`.
    Extensible,
    Entire,
    /// Any part, since it may be laid over another key by key.
    Partial,
}

pub struct Table {
    /// Its name in the schema.
    id: &'static str,
    /// What messages call it.
    pub what: &'static str,
    standing: Standing,
    /// In runs, which tables may share.
    keys: &'static [&'static [Key]],
}

/// Any table may have it.
static HOST: Key = key("host", Form::Anything, "The game's own data, which the simulator does not read.");

impl Table {
    pub fn keys(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.keys.iter().copied().flatten().chain([&HOST])
    }

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys().find(|key| key.name == name)
    }
}
