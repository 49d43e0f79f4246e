//! Asking for memory ahead of its use. In a large world each turn falls to an actor that no cache holds any more, and
//! would otherwise wait for its lists one line after another.

const LINE_BYTES: usize = 64;
/// A longer list is searched, not read through.
const BYTES_MAX: usize = 16 * LINE_BYTES;
/// Into every level of cache.
const LOCALITY: i32 = 0;

#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value).min(BYTES_MAX)).step_by(LINE_BYTES) {
        branches::prefetch_read_data::<_, LOCALITY>(start.wrapping_add(offset));
    }
}
