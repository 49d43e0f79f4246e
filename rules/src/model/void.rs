//! Why an expression has no value. Evaluating gives a bare NaN, so the cause is sought only once an effect has failed.

use super::expr::Arithmetic;
use super::rumours::Ask;
use crate::{Bindings, Expr, Facts, KindId, NotableId, Obstacle, Place, PropId, RoleId, Rulebook, ThingId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Void {
    RefIsNone(ThingId, PropId),
    NoSuchProp(ThingId, KindId, PropId),
    OutOfRole(ThingId, PropId, RoleId),
    /// It recalls no such event, or one without that part.
    NothingRecalled(ThingId, NotableId, u8),
    NoneNearest(KindId),
    NoneBest(KindId),
    /// A participant, a part of a plot or a name that stands for `none`.
    Nobody,
    NoRoute(ThingId, ThingId),
    DivisionByZero,
    TooLarge,
    Native,
}

/// What keeps this from being a thing or a finite number.
#[cold]
pub fn why_void(whole: &Expr, facts: &impl Facts, with: &Bindings) -> Obstacle {
    let thing = |expr: &Expr| expr.thing(facts, with).some().ok_or_else(|| why_void(expr, facts, with));
    let number = |expr: &Expr| {
        Some(expr.value(facts, with)).filter(|value| value.is_finite()).ok_or_else(|| why_void(expr, facts, with))
    };
    let own_cause = || {
        Ok(match whole {
            Expr::Prop(owner, prop) => return Err(Void::of_prop(facts, thing(owner)?, *prop)),
            Expr::Stock(holder, _) => return Err(absence(facts, thing(holder)?)),
            Expr::Distance(pair) => {
                let ends = [thing(&pair[0])?, thing(&pair[1])?];
                match ends.into_iter().find(|&end| facts.location(end).is_none()) {
                    Some(end) => return Err(absence(facts, end)),
                    None => Void::NoRoute(ends[0], ends[1]),
                }
            }
            Expr::Arithmetic(operator, pair) => match (operator, number(&pair[0])?, number(&pair[1])?) {
                (Arithmetic::Divide | Arithmetic::Remainder, _, 0.0) => Void::DivisionByZero,
                _ => Void::TooLarge,
            },
            Expr::Native(_, inputs) => {
                inputs.iter().try_for_each(|input| number(input).map(drop))?;
                Void::Native
            }
            Expr::Memory(question) => {
                let things: Vec<_> = question.things.iter().map(thing).collect::<Result<_, _>>()?;
                let Ask::Recalls(notable, part) = question.ask else { return Ok(Void::TooLarge) };
                Void::NothingRecalled(things[0], notable, part as u8)
            }
            Expr::Nearest(set) => Void::NoneNearest(set.kind),
            Expr::Best(set) => Void::NoneBest(set.kind),
            Expr::Sum(set) => {
                for (member, measure) in set.members(facts, with).into_iter().zip(set.measure.iter().cycle()) {
                    let with = with.and(set.slot, member);
                    measure
                        .value(facts, &with)
                        .is_finite()
                        .then_some(())
                        .ok_or_else(|| why_void(measure, facts, &with))?;
                }
                Void::TooLarge
            }
            Expr::If(parts) => return Err(why_void(Expr::branch(parts, facts, with), facts, with)),
            Expr::Tie(pair, prop) => return Err(Void::of_prop(facts, thing(&pair[1]).and(thing(&pair[0]))?, *prop)),
            // The loader has worked it out.
            Expr::Constant(value) if !value.is_finite() => Void::DivisionByZero,
            _ => Void::Nobody,
        })
    };
    own_cause().map_or_else(|inner| inner, Obstacle::NoValue)
}

fn absence(facts: &impl Facts, thing: ThingId) -> Obstacle {
    if facts.place(thing) == Place::Gone { Obstacle::Gone(thing) } else { Obstacle::Missing(thing) }
}

impl Void {
    /// Why a prop reads as `none` or has no value.
    #[cold]
    pub fn of_prop(facts: &impl Facts, owner: ThingId, prop: PropId) -> Obstacle {
        let kind = facts.kind_of(owner);
        let lacks = |role| ThingId::from_value(facts.prop(owner, facts.rules().role(role).tells.at).value).is_none();
        Obstacle::NoValue(match facts.rules().kind(kind).prop(prop).map(|spec| spec.role) {
            _ if facts.place(owner) == Place::Gone => return Obstacle::Gone(owner),
            None => Self::NoSuchProp(owner, kind, prop),
            Some(Some(role)) if lacks(role) => Self::OutOfRole(owner, prop, role),
            Some(_) if facts.prop(owner, prop).value.is_nan() => return Obstacle::Missing(owner),
            Some(_) => Self::RefIsNone(owner, prop),
        })
    }

    pub fn describe(self, rules: &Rulebook, name: &dyn Fn(ThingId) -> String) -> String {
        let prop = |id| &rules.prop(id).name;
        match self {
            Self::RefIsNone(owner, id) => format!("{}.{} is none", name(owner), prop(id)),
            Self::NoSuchProp(owner, kind, id) => {
                format!("{} is a {}, which has no `{}`", name(owner), rules.kind(kind).name, prop(id))
            }
            Self::OutOfRole(owner, id, role) => {
                format!("{}.{} has a value only in the role {}", name(owner), prop(id), rules.role(role).name)
            }
            Self::NothingRecalled(knower, id, part) => {
                let notable = rules.notable(id);
                format!("{} recalls no {}.{}", name(knower), notable.name, notable.parts[usize::from(part)].name)
            }
            Self::NoneNearest(kind) => format!("there is no {} to be the nearest", rules.kind(kind).name),
            Self::NoneBest(kind) => format!("there is no {} to be the best", rules.kind(kind).name),
            Self::Nobody => "it names something that stands for none".into(),
            Self::NoRoute(from, to) => format!("no route leads from {} to {}", name(from), name(to)),
            Self::DivisionByZero => "it divides by zero".into(),
            Self::TooLarge => "a number is too large".into(),
            Self::Native => "a native effect has given no number".into(),
        }
    }
}
