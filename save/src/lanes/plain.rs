//! Which lane each of Rust's own types goes in, and how.

use std::mem::needs_drop;

use super::decoder::{Decode, Decoder};
use super::encoder::{Encode, Encoder};

/// Each row is a type, how to write one, and how to read one, and perhaps how to read it over another.
macro_rules! codings {
    ($(
        for [$($generics:tt)*] [$($bounds:tt)*] $type:ty:
        |$it:ident, $out:ident| $write:expr, |$input:ident| $read:expr $(, |$old:ident, $more:ident| $over:expr)?;
    )*) => {$(
        impl<$($generics: Encode,)* $($bounds)*> Encode for $type {
            #[inline(always)]
            fn encode(&self, $out: &mut Encoder) {
                let $it = self;
                $write
            }
        }

        impl<$($generics: Decode,)* $($bounds)*> Decode for $type {
            #[inline(always)]
            fn decode($input: &mut Decoder) -> Self {
                $read
            }

            $(#[inline(always)]
            fn decode_over(&mut self, $more: &mut Decoder) {
                let $old = self;
                $over
            })?
        }
    )*};
}

codings! {
    for [] [] bool: |it, out| out.byte((*it).into()), |input| input.case(2) == 1;
    for [] [] u8: |it, out| out.byte(*it), |input| input.byte();
    for [] [] i8: |it, out| out.byte(*it as u8), |input| input.byte() as i8;
    for [] [] u16: |it, out| out.form((*it).into()), |input| narrow_form(input);
    for [] [] u32: |it, out| out.form((*it).into()), |input| narrow_form(input);
    for [] [] u64: |it, out| out.value(*it), |input| input.value();
    for [] [] i64: |it, out| out.time(*it), |input| input.time();
    for [] [] f32: |it, out| out.raw(it.to_le_bytes()), |input| f32::from_le_bytes(input.raw());
    for [] [] f64: |it, out| out.number(*it), |input| input.number();
    for [] [] String: |it, out| write_list(it.as_bytes(), out), |input| read_text(input);
    for [T] [] Vec<T>: |it, out| write_list(it, out), |input| read_list(input), |old, input| read_list_over(old, input);
    for [T] [] Box<T>:
        |it, out| T::encode(it, out),
        |input| Box::new(T::decode(input)),
        |old, input| T::decode_over(old, input);
    for [T] [const N: usize] [T; N]:
        |it, out| it.iter().for_each(|item| item.encode(out)),
        |input| std::array::from_fn(|_| T::decode(input));
    for [T] [] Option<T>:
        |it, out| {
            it.is_some().encode(out);
            it.iter().for_each(|some| some.encode(out))
        },
        |input| if bool::decode(input) { Some(T::decode(input)) } else { None },
        |old, input| match (bool::decode(input), old) {
            (false, old) => *old = None,
            (true, Some(old)) if needs_drop::<T>() => old.decode_over(input),
            (true, old) => *old = Some(T::decode(input)),
        };
    for [T E] [] Result<T, E>:
        |it, out| {
            it.is_err().encode(out);
            match it {
                Ok(value) => value.encode(out),
                Err(error) => error.encode(out),
            }
        },
        |input| if bool::decode(input) { Err(E::decode(input)) } else { Ok(T::decode(input)) };
}

macro_rules! tuples {
    ($(($($member:ident $nth:tt),*))*) => {
        codings! {$(
            for [$($member)*] [] ($($member,)*):
                |it, out| { $(it.$nth.encode(out);)* },
                |input| ($($member::decode(input),)*);
        )*}
    };
}

tuples! { (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) }

#[inline(always)]
fn narrow_form<T: TryFrom<u64> + Default>(input: &mut Decoder) -> T {
    let number = input.form();
    input.narrow(number)
}

#[inline(always)]
fn write_list<T: Encode>(items: &[T], out: &mut Encoder) {
    out.form(items.len() as u64);
    items.iter().for_each(|item| item.encode(out));
}

#[inline(always)]
fn read_list<T: Decode>(input: &mut Decoder) -> Vec<T> {
    let mut list = Vec::new();
    read_list_over(&mut list, input);
    list
}

#[inline(always)]
fn read_list_over<T: Decode>(list: &mut Vec<T>, input: &mut Decoder) {
    let count = input.form();
    // An item that owns nothing has no room to pass on.
    list.truncate(if needs_drop::<T>() { count.try_into().unwrap_or(0) } else { 0 });
    if needs_drop::<T>() {
        list.iter_mut().for_each(|item| item.decode_over(input));
    }
    input.extend(list, count - list.len() as u64, T::decode);
}

fn read_text(input: &mut Decoder) -> String {
    let text = String::from_utf8(Vec::decode(input)).ok();
    input.or_fail(text)
}
