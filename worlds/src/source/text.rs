//! Text as editors save it. Nothing that is read through here has a byte-order mark.

use std::io::{ErrorKind, Read};
use std::path::Path;

const FILE_BYTES_MAX: u64 = 256 << 20;

/// Reads a text file as editors save them: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes)).map_err(
        |error| match error.kind() {
            ErrorKind::NotFound => "there is no such file".to_owned(),
            _ => error.to_string(),
        },
    )?;
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes[2..].as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes[..] {
        _ if bytes.len() as u64 > FILE_BYTES_MAX => {
            Err(format!("it is larger than the limit of {} MiB", FILE_BYTES_MAX >> 20))
        }
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes).map_err(|error| error.to_string()),
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes).map_err(|error| error.to_string()),
        _ => String::from_utf8(bytes).map_err(|error| {
            let line =
                1 + error.as_bytes()[..error.utf8_error().valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line} is not UTF-8 text; save the file as UTF-8")
        }),
    }
}
