//! Props, goods and expressions.

use std::ffi::c_char;

use genius_loci::{Prop, Simulation};
use num_enum::TryFromPrimitive;

use crate::border::arguments::{LociId, text};
use crate::border::status::{Failure, LociStatus};
use crate::border::symbol::{LociSymbol, intern, spell};
use crate::read::query::id_of;
use crate::read::thing::{ask_each, present};
use crate::run::simulation::{LociSimulation, Running, ask};

/// Which field of a `LociValue` holds it.
#[repr(u32)]
#[derive(Clone, Copy, Default, TryFromPrimitive)]
pub enum LociValueType {
    /// There is no value of that name.
    #[default]
    None = 0,
    /// `number`, which is 0 or 1.
    Truth = 1,
    /// `number`.
    Number = 2,
    /// `text`.
    Text = 3,
    /// `thing`, which may be 0.
    Thing = 4,
}

/// A prop's value, or one of an `emit`.
#[repr(C)]
#[derive(Default)]
pub struct LociValue {
    pub r#type: LociValueType,
    pub text: LociSymbol,
    pub number: f64,
    pub thing: LociId,
    pub reserved: u64,
}

impl LociValue {
    pub(crate) fn new(simulation: &Simulation, prop: Option<&Prop>) -> Self {
        let of = |r#type| Self { r#type, ..Self::default() };
        match prop {
            Some(&Prop::Truth(truth)) => Self { number: truth.into(), ..of(LociValueType::Truth) },
            Some(&Prop::Number(number)) => Self { number, ..of(LociValueType::Number) },
            Some(Prop::Text(text)) => Self { text: intern(text), ..of(LociValueType::Text) },
            Some(Prop::Ref(name)) => Self { thing: id_of(simulation, name.as_deref()), ..of(LociValueType::Thing) },
            _ => Self::default(),
        }
    }
}

/// One prop, hidden or not, of `count` things. For a thing that has no such prop the type is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_props(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    prop: LociSymbol,
    values: *mut LociValue,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (values, "values"), |simulation, thing| {
            Ok(LociValue::new(simulation, thing.prop(spell(prop, "prop")?).as_ref()))
        })
    }
}

/// The value of an expression over full names, such as `village-1/shop/counter.coal + 1`. Reading changes nothing.
/// The type is none if it reads through `none`, or from a thing that has been removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_evaluate(
    sim: *const LociSimulation,
    expression: *const c_char,
    value: *mut LociValue,
) -> LociStatus {
    unsafe {
        ask(sim, (value, "value"), |Running { simulation, .. }| {
            Ok(LociValue::new(simulation, simulation.evaluate(text(expression, "expression")?)?.as_ref()))
        })
    }
}

/// How much of one good each of `count` things holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_goods(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    good: LociSymbol,
    amounts: *mut u64,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (amounts, "amounts"), |_, thing| {
            let good = spell(good, "good")?;
            thing.goods(good).ok_or_else(|| Failure::new(LociStatus::Refused, format!("unknown good `{good}`")))
        })
    }
}

/// The number that each of `count` things has toward `other`. For a thing that has no such prop the type is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_toward(
    sim: *const LociSimulation,
    ids: *const LociId,
    count: usize,
    prop: LociSymbol,
    other: LociId,
    values: *mut LociValue,
) -> LociStatus {
    unsafe {
        ask_each(sim, (ids, count), (values, "values"), |simulation, thing| {
            let number = thing.toward(spell(prop, "prop")?, &present(simulation, other)?);
            Ok(LociValue::new(simulation, number.map(Prop::Number).as_ref()))
        })
    }
}
