//! Bytes and texts that are handed to the caller.

use serde::Serialize;

use crate::border::status::{Failure, LociStatus};

/// Bytes or UTF-8 text that the caller owns, until `loci_buffer_free`. A 0 follows them, which `size` does not count.
#[repr(C)]
#[derive(Default)]
pub struct LociBuffer {
    pub data: *mut std::ffi::c_char,
    pub size: usize,
}

impl LociBuffer {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        let size = bytes.len();
        bytes.reserve_exact(1);
        bytes.push(0);
        Self { data: Box::into_raw(bytes.into_boxed_slice()).cast(), size }
    }

    pub(crate) fn json(value: &impl Serialize) -> Result<Self, Failure> {
        serde_json::to_vec(value).map(Self::new).map_err(|error| Failure::new(LociStatus::Refused, error))
    }
}

/// Frees a buffer that the library has filled, and zeroes it. One that is zeroed or null is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loci_buffer_free(buffer: *mut LociBuffer) {
    if let Some(LociBuffer { data, size }) = unsafe { buffer.as_mut() }.map(std::mem::take)
        && !data.is_null()
    {
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(data.cast::<u8>(), size + 1)) });
    }
}
