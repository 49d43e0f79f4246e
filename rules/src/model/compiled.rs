//! An expression that reads nothing but its own actor and the clock, specialised at load for one kind of actor.

use super::expr::{Arithmetic, Slot};
use super::facts::Things;
use super::rumours::Rumour;
use crate::base::number;
use crate::{
    Bindings, Drift, Expr, Facts, Geography, GoodId, Kind, KindId, Place, PropId, Reading, Reserve, Rulebook, State,
    ThingId, Time,
};

/// All that a compiled expression can read. Whichever thing it is asked about, it answers of the actor.
#[derive(Clone, Copy)]
pub struct OwnState<'a> {
    pub rules: &'a Rulebook,
    pub geography: &'a dyn Geography,
    pub actor: ThingId,
    pub body: &'a State,
    pub now: Time,
}

// A tag of its own is quicker to test than one folded into the expression's.
#[derive(Clone, Debug)]
#[repr(u8)]
pub enum CompiledExpr {
    Constant(f64),
    Quadratic(Quadratic),
    Other(Expr),
}

/// The usual response curves of one drifting prop `x`: `x * before * x * after + offset`, in that order, with any part left out.
#[derive(Clone, Copy, Debug)]
pub struct Quadratic {
    cell: usize,
    drift: Drift,
    before: f64,
    squares: bool,
    after: f64,
    offset: f64,
}

impl CompiledExpr {
    /// `None` if the expression reads anything else. The actor is in each of the `own` slots.
    pub fn of(expr: &Expr, kind: &Kind, own: &[Slot]) -> Option<Self> {
        let is_foreign = |node: &Expr| match node {
            Expr::Prop(owner, _) | Expr::Stock(owner, _) => !matches!(**owner, Expr::Participant(_)),
            Expr::Participant(slot) => !own.contains(slot),
            Expr::Constant(_) | Expr::Clock(_) | Expr::Arithmetic(..) | Expr::Compare(..) => false,
            Expr::Not(_) | Expr::All(_) | Expr::Any(_) | Expr::If(_) => false,
            _ => true,
        };
        (!expr.contains(is_foreign)).then(|| match *expr {
            Expr::Constant(value) => Self::Constant(value),
            _ => Quadratic::of(expr, kind).map_or_else(|| Self::Other(expr.clone()), Self::Quadratic),
        })
    }

    /// The same, to the last bit, as the expression's.
    #[inline(always)]
    pub fn value(&self, own: &OwnState) -> f64 {
        match self {
            Self::Quadratic(curve) => curve.value(own.body, own.now),
            Self::Constant(value) => *value,
            Self::Other(expr) => own.evaluate(expr),
        }
    }

    #[inline]
    pub fn holds(&self, own: &OwnState) -> bool {
        self.value(own) > 0.0
    }
}

impl Quadratic {
    #[inline(always)]
    pub fn value(&self, body: &State, now: Time) -> f64 {
        let x = body.drifted(self.cell, &self.drift, now);
        let product = x * self.before * if self.squares { x } else { 1.0 } * self.after;
        if self.offset == 0.0 { product } else { number::sum(product, self.offset) }
    }

    /// Operations are never regrouped, since that would round differently.
    fn of(expr: &Expr, kind: &Kind) -> Option<Self> {
        let (operator, [left, right]) = match expr {
            Expr::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Multiply), pair) => (*operator, &**pair),
            Expr::Prop(_, prop) => {
                let (cell, drift) =
                    kind.prop(*prop).filter(|spec| spec.drift.moves()).map(|spec| (spec.cell, spec.drift))?;
                return Some(Self { cell, drift, before: 1.0, squares: false, after: 1.0, offset: 0.0 });
            }
            _ => return None,
        };
        let extended = |inner: &Expr, by: &Expr| {
            let curve = Self::of(inner, kind).filter(|curve| curve.offset == 0.0)?;
            match (operator, by) {
                (Arithmetic::Add, &Expr::Constant(offset)) if offset != 0.0 => Some(Self { offset, ..curve }),
                (Arithmetic::Add, _) => None,
                _ if curve.after != 1.0 => None,
                (_, &Expr::Constant(before)) if curve.before == 1.0 && !curve.squares => Some(Self { before, ..curve }),
                (_, &Expr::Constant(after)) => Some(Self { after, ..curve }),
                (_, Expr::Prop(_, prop)) if !curve.squares && kind.prop(*prop)?.cell == curve.cell => {
                    Some(Self { squares: true, ..curve })
                }
                _ => None,
            }
        };
        match right {
            Expr::Constant(_) | Expr::Prop(..) if !matches!(left, Expr::Constant(_)) => extended(left, right),
            _ => extended(right, left),
        }
    }
}

impl OwnState<'_> {
    #[inline(never)]
    fn evaluate(&self, expr: &Expr) -> f64 {
        expr.value(self, &Bindings::new(self.actor, self.actor))
    }
}

impl Facts for OwnState<'_> {
    fn rumours(&self, _: ThingId) -> &[Rumour] {
        &[]
    }

    fn rules(&self) -> &Rulebook {
        self.rules
    }

    fn geography(&self) -> &dyn Geography {
        self.geography
    }

    fn now(&self) -> Time {
        self.now
    }

    #[inline]
    fn prop(&self, _: ThingId, prop: PropId) -> Reading<'_> {
        self.body.reading(self.rules, prop)
    }

    fn stock(&self, _: ThingId, good: GoodId) -> Option<u64> {
        Some(self.body.stock(good))
    }

    fn place(&self, _: ThingId) -> Place {
        self.body.place
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn kind_of(&self, _: ThingId) -> KindId {
        self.body.kind
    }

    fn is_actor(&self, _: ThingId) -> bool {
        true
    }

    fn things_of(&self, _: &[KindId]) -> Things {
        Things::new()
    }

    fn sees(&self, _: ThingId, _: ThingId) -> bool {
        false
    }
}
