//! Filling short lists. `SmallVec`'s own `extend` and `collect` cost more than the one or two items that most of ours have.

use smallvec::{Array, SmallVec};

pub trait Short: Iterator + Sized {
    #[inline(always)]
    fn push_onto<A: Array<Item = Self::Item>>(self, list: &mut SmallVec<A>) {
        for item in self {
            list.push(item);
        }
    }

    #[inline(always)]
    fn short<A: Array<Item = Self::Item>>(self) -> SmallVec<A> {
        let mut list = SmallVec::new();
        self.push_onto(&mut list);
        list
    }
}

impl<I: Iterator> Short for I {}
