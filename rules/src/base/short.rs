//! Filling short inline lists quickly, and growing long-lived ones without doubling.

use std::collections::VecDeque;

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

/// A list that lives as long as an actor. Those are most of its size, so they never double.
pub trait Lasting {
    /// Moves the items to a block with room for just so many more. Resizing a block where it lies leaves scraps between
    /// its neighbours, which in a world of such lists come to a twelfth of the heap.
    fn refit(&mut self, room: usize);

    /// With room for one more.
    fn with_room(&mut self) -> &mut Self;
}

macro_rules! lasting {
    ($($list:ident),*) => {$(
        impl<T> Lasting for $list<T> {
            #[inline(never)]
            fn refit(&mut self, room: usize) {
                if self.capacity() != self.len() + room {
                    let mut old = std::mem::take(self);
                    self.reserve_exact(old.len() + room);
                    self.append(&mut old);
                }
            }

            #[inline(always)]
            fn with_room(&mut self) -> &mut Self {
                if self.len() == self.capacity() {
                    self.refit(1 + self.len() / 8);
                }
                self
            }
        }
    )*};
}

lasting!(Vec, ThinVec, VecDeque);
