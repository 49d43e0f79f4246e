//! From a caller's pointers and numbers to values that can be trusted. Each error names the parameter.
//!
//! The functions that take pointers are safe to call with any that is null, or good for `'a`.

use std::ffi::{CStr, c_char};
use std::time::Duration;

use genius_loci::Id;
use num_enum::TryFromPrimitive;

use crate::border::status::Failure;

/// An area or thing. It holds across saves, and after a patch is refused until `loci_carry`. 0 is none.
pub type LociId = u64;

/// Microseconds: a span, or the time since the world's start.
pub type LociTime = i64;

fn check<T>(pointer: *const T, count: usize, name: &str) -> Result<(), Failure> {
    if pointer.is_null() {
        Err(Failure::null(name))
    } else if !pointer.is_aligned() {
        Err(Failure::bad_argument(format!("`{name}` is not aligned to {} bytes", align_of::<T>())))
    } else if count > isize::MAX as usize / size_of::<T>() {
        Err(Failure::bad_argument(format!("`{name}` cannot have {count} elements")))
    } else {
        Ok(())
    }
}

pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Failure> {
    check(pointer, 1, name).map(|()| unsafe { &*pointer })
}

pub unsafe fn inputs<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, count, name).map(|()| unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// It is zeroed at once, so a caller that ignores a failure finds no garbage.
pub unsafe fn output<'a, T: Default>(pointer: *mut T, name: &str) -> Result<&'a mut T, Failure> {
    unsafe { outputs(pointer, 1, name) }.map(|all| &mut all[0])
}

pub unsafe fn optional_output<'a, T: Default>(pointer: *mut T, name: &str) -> Result<Option<&'a mut T>, Failure> {
    (!pointer.is_null()).then(|| unsafe { output(pointer, name) }).transpose()
}

/// An array that is both read and written.
pub unsafe fn in_place<'a, T>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [T], Failure> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(pointer, count, name).map(|()| unsafe { std::slice::from_raw_parts_mut(pointer, count) })
}

pub unsafe fn outputs<'a, T: Default>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [T], Failure> {
    let room = unsafe { Room::new(pointer, count, name) }?;
    room.fill(std::iter::repeat_with(T::default).take(count));
    unsafe { in_place(pointer, count, name) }
}

/// An array that is mostly left empty, so that only what is used is written.
pub struct Room<T> {
    start: *mut T,
    capacity: usize,
}

impl<T> Room<T> {
    pub unsafe fn new(start: *mut T, capacity: usize, name: &str) -> Result<Self, Failure> {
        if capacity > 0 {
            check(start, capacity, name)?;
        }
        Ok(Self { start, capacity })
    }

    /// Returns how many items there are, which may be more than fit.
    pub fn fill(self, items: impl Iterator<Item = T>) -> usize {
        let mut items = items.fuse();
        let write = |(index, item)| unsafe { self.start.add(index).write(item) };
        (0..self.capacity).zip(&mut items).map(write).count() + items.count()
    }
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    check(pointer, 1, name)?;
    utf8(unsafe { CStr::from_ptr(pointer) }.to_bytes(), name)
}

pub fn utf8<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str, Failure> {
    str::from_utf8(bytes).map_err(|error| Failure::bad_argument(format!("`{name}` is not UTF-8: {error}")))
}

/// Enums arrive as plain numbers, since merely holding one that is out of range would be undefined behaviour.
pub fn choice<T: TryFromPrimitive<Primitive = u32>>(number: u32, name: &str) -> Result<T, Failure> {
    T::try_from_primitive(number)
        .map_err(|_| Failure::bad_argument(format!("`{name}` is {number}, which is no {}", T::NAME)))
}

/// A field that a later version gives a meaning must not be ignored in silence by this one.
pub fn unused<T: Default + PartialEq>(reserved: &T, name: &str) -> Result<(), Failure> {
    if *reserved == T::default() {
        return Ok(());
    }
    Err(Failure::bad_argument(format!("`{name}.reserved` is not zero; start from a zeroed struct")))
}

pub fn known_flags(flags: u32, known: u32, name: &str) -> Result<(), Failure> {
    if flags & !known == 0 {
        return Ok(());
    }
    Err(Failure::bad_argument(format!("`{name}.flags` is {flags:#x}, which has unknown bits")))
}

pub fn span(time: LociTime, name: &str) -> Result<Duration, Failure> {
    u64::try_from(time).map(Duration::from_micros).map_err(|_| Failure::bad_argument(format!("`{name}` is negative")))
}

pub fn micros(span: Duration) -> LociTime {
    span.as_micros().try_into().unwrap_or(LociTime::MAX)
}

pub fn some_id(id: LociId) -> Option<Id> {
    (id != 0).then(|| Id::from_bits(id))
}
