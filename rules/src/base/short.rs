//! Filling short inline lists quickly, and growing long-lived ones without doubling.

use smallvec::{Array, SmallVec};
use thin_vec::ThinVec;

/// `SmallVec`'s own `extend` and `collect` cost more than the one or two items that most of our lists have.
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

/// What `make` makes of those items that it keeps, which are nearly all. Collecting would grow the list by doubling.
#[inline]
pub fn kept<'a, T, U>(items: &'a [T], mut make: impl FnMut(&'a T) -> Option<U>) -> ThinVec<U> {
    let mut list = ThinVec::with_capacity(items.len());
    for item in items {
        if let Some(made) = make(item) {
            list.push(made);
        }
    }
    list
}

/// The same, unless it leaves any out.
#[inline]
pub fn all_or_none<'a, T, U>(items: &'a [T], make: impl FnMut(&'a T) -> Option<U>) -> Option<ThinVec<U>> {
    Some(kept(items, make)).filter(|list| list.len() == items.len())
}

/// Lets go of the room of a list that has become empty, for one that mostly is.
#[inline]
pub fn trim<T>(list: &mut ThinVec<T>) {
    if list.is_empty() && list.capacity() > 0 {
        *list = ThinVec::new();
    }
}

/// The list, with room for one more. Lists that live as long as an actor are most of its size, so they never double.
#[macro_export]
macro_rules! with_room {
    ($list:expr) => {{
        let list = &mut $list;
        if list.len() == list.capacity() {
            list.reserve_exact(1 + list.len() / 8);
        }
        list
    }};
}
