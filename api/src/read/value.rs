//! A prop's value as a frame reads it, with nothing copied.

use loci_rules::{ThingId, ValueType};

use crate::Id;

/// A [`Prop`](crate::Prop) that makes no string.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// True or false.
    Truth(bool),
    /// A number, with its drift up to the present.
    Number(f64),
    /// A text.
    Text(&'a str),
    /// The thing that it refers to, if any.
    Ref(Option<Id>),
}

impl<'a> Value<'a> {
    /// `version` is that of the world.
    pub(crate) fn new(value_type: ValueType, value: f64, version: u64, text: impl FnOnce(usize) -> &'a str) -> Self {
        match value_type {
            ValueType::Truth => Self::Truth(value > 0.0),
            ValueType::Number => Self::Number(value),
            ValueType::Text => Self::Text(text(value as usize)),
            ValueType::Thing => Self::Ref(ThingId::from_value(value).some().map(|thing| Id::new(version, thing))),
        }
    }
}
