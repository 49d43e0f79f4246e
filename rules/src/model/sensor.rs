//! Sensors: how far and in what shape an actor perceives, and what.

use std::sync::Arc;

use crate::native::extension;
use crate::{Condition, Expr, KindId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Circle,
    Square,
    Diamond,
    /// Around the way that the actor faces. It holds the cosine of half its angle.
    Cone(f64),
}

impl Shape {
    /// `facing` is `[0, 0]` for an actor that looks all round.
    pub fn covers(self, [dx, dy]: [i32; 2], facing: [i32; 2], radius: u32) -> bool {
        let (dx, dy, radius) = (i64::from(dx), i64::from(dy), i64::from(radius));
        // Half a tile more makes a radius of 1 take in all eight neighbours.
        let in_circle = dx * dx + dy * dy <= radius * (radius + 1);
        match self {
            Self::Circle => in_circle,
            Self::Square => dx.abs().max(dy.abs()) <= radius,
            Self::Diamond => dx.abs() + dy.abs() <= radius,
            Self::Cone(cosine) => {
                let [fx, fy] = facing.map(i64::from);
                let lengths = (((dx * dx + dy * dy) * (fx * fx + fy * fy)) as f64).sqrt();
                in_circle && (dx * fx + dy * fy) as f64 >= cosine * lengths - 1e-9
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct SensorRule {
    /// It brings news of noisy interactions, along the route, and shows nothing that lies still.
    pub hears: bool,
    /// With none, the kind's `sight`.
    pub radius: Option<u32>,
    pub shape: Shape,
    /// Walls and shut doors stop it.
    pub occluded: bool,
    /// It works only while the actor takes a look, and what it shows is a memory from then on.
    pub active: bool,
    /// The kinds that it picks up, sorted. With none, all.
    pub kinds: Option<Vec<KindId>>,
    /// Over `actor` and `target`.
    pub when: Option<Condition>,
    pub native: Option<(Arc<dyn extension::Sensor>, Vec<Expr>)>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_covers_its_own_tiles() {
        let count = |shape: Shape, facing| {
            (-3..=3).flat_map(|x| (-3..=3).map(move |y| [x, y])).filter(|&at| shape.covers(at, facing, 2)).count()
        };
        assert_eq!([Shape::Square, Shape::Circle, Shape::Diamond].map(|shape| count(shape, [1, 0])), [25, 21, 13]);
        let quarter = Shape::Cone(std::f64::consts::FRAC_1_SQRT_2);
        // Its own tile, three in the next column and three in the one after.
        assert_eq!([count(quarter, [1, 0]), count(quarter, [0, 0])], [7, 21]);
    }
}
