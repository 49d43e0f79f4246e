//! Writing a compiled expression out again.

use loci_rules::expr::{Arithmetic, ClockHand};
use loci_rules::rumours::Ask;
use loci_rules::{Bindings, Expr, ThingId, ValueType};

use crate::realm::Realm;

/// An expression as an author would write it, with the names of the things that it is about.
pub fn spell(realm: &Realm, expr: &Expr, with: &Bindings) -> String {
    let (rules, part) = (&realm.world.rules, |expr: &Expr| spell(realm, expr, with));
    let bracketed = |expr: &Expr| match expr {
        Expr::Arithmetic(..) | Expr::All(_) | Expr::Any(_) => format!("({})", part(expr)),
        _ => part(expr),
    };
    let joined = |parts: &[Expr], word: &str| parts.iter().map(bracketed).collect::<Vec<_>>().join(word);
    match expr {
        Expr::Constant(value) => value.to_string(),
        Expr::Participant(_) | Expr::Named { .. } => realm.world.atlas.name(expr.thing(realm, with)),
        Expr::Variable(_) | Expr::Native(..) => "amount".into(),
        Expr::Prop(owner, prop) => format!("{}.{}", part(owner), rules.prop(*prop).name),
        Expr::Stock(holder, good) => format!("{}.{}", part(holder), rules.good(*good)),
        Expr::Has(pair) => format!("{}.has({})", part(&pair[0]), part(&pair[1])),
        Expr::Distance(pair) => format!("distance({})", joined(&pair[..], ", ")),
        Expr::Is(thing, kinds) => {
            let widest = kinds.iter().map(|&kind| rules.kind(kind)).max_by_key(|kind| kind.family.len());
            format!("{}.is({})", part(thing), widest.map_or("nothing", |kind| &kind.name))
        }
        Expr::Sees(thing) => format!("sees({})", part(thing)),
        Expr::Memory(question) => {
            let (verb, subject) = match question.ask {
                Ask::Knows(id) => ("knows", Some(rules.notable(id).name.clone())),
                Ask::Recalls(id, nth) => {
                    ("recalls", Some(format!("{}.{}", rules.notable(id).name, rules.notable(id).parts[nth].name)))
                }
                Ask::Opinion => ("opinion", None),
            };
            let arguments: Vec<String> = subject.into_iter().chain(question.things[1..].iter().map(part)).collect();
            format!("{}.{verb}({})", part(&question.things[0]), arguments.join(", "))
        }
        Expr::Count(set) => format!("count({} …)", rules.kind(set.kind).name),
        Expr::Nearest(set) => format!("nearest({} …)", rules.kind(set.kind).name),
        Expr::Sum(set) => format!("sum({} …)", rules.kind(set.kind).name),
        Expr::Best(set) => format!("best({} …)", rules.kind(set.kind).name),
        Expr::Newborn(_) => "what it spawns".into(),
        Expr::Tie(pair, prop) => format!("{}.{}({})", part(&pair[0]), rules.prop(*prop).name, part(&pair[1])),
        Expr::If(parts) => format!("(if {} then {} else {})", part(&parts[0]), part(&parts[1]), part(&parts[2])),
        Expr::Clock(hand) => format!("clock.{}", hand.name()),
        Expr::Arithmetic(operator @ (Arithmetic::Quotient | Arithmetic::Gap), pair) => {
            format!("{}({})", operator.symbol(), part(&pair[0]))
        }
        Expr::Arithmetic(operator @ (Arithmetic::Min | Arithmetic::Max), pair) => {
            format!("{}({})", operator.symbol(), joined(&pair[..], ", "))
        }
        Expr::Arithmetic(operator, pair) => joined(&pair[..], &format!(" {} ", operator.symbol())),
        Expr::Compare(operator, pair) => {
            let side = |own: &Expr, other: &Expr| spell_beside(realm, own, other).unwrap_or_else(|| bracketed(own));
            format!("{} {} {}", side(&pair[0], &pair[1]), operator.symbol(), side(&pair[1], &pair[0]))
        }
        Expr::Not(inner) => format!("not {}", bracketed(inner)),
        Expr::All(parts) => joined(parts, " and "),
        Expr::Any(parts) => joined(parts, " or "),
    }
}

/// A constant has lost its type, which shows in what it is compared with.
fn spell_beside(realm: &Realm, constant: &Expr, other: &Expr) -> Option<String> {
    let (&Expr::Constant(value), rules) = (constant, &realm.world.rules) else { return None };
    match if let Expr::Prop(_, prop) = other {
        rules.prop(*prop).value_type
    } else if matches!(other, Expr::Clock(ClockHand::Weekday | ClockHand::Season)) {
        ValueType::Text
    } else {
        ValueType::Number
    } {
        _ if value == ThingId::NONE.to_value() => Some("none".into()),
        ValueType::Truth => Some((value > 0.0).to_string()),
        ValueType::Text => Some(format!("'{}'", realm.text(value as usize))),
        ValueType::Number | ValueType::Thing => None,
    }
}
