//! Text as editors save it. The only place that knows of encodings and byte-order marks.

use std::io::{ErrorKind, Read};
use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8};

const FILE_BYTES_MAX: u64 = 256 << 20;

/// Reads a text file as editors save them: UTF-8, or UTF-16 with a byte-order mark. The text has no mark.
pub fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(FILE_BYTES_MAX + 1).read_to_end(&mut bytes)).map_err(
        |error| match error.kind() {
            ErrorKind::NotFound => "there is no such file".to_owned(),
            _ => error.to_string(),
        },
    )?;
    if bytes.len() as u64 > FILE_BYTES_MAX {
        return Err(format!("it is larger than the limit of {} MiB", FILE_BYTES_MAX >> 20));
    }
    decode(&bytes)
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    // A shell that appends a line end to UTF-16 leaves half a unit.
    let end = if encoding == UTF_8 { bytes.len() } else { bytes.len() & !1 };
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(end).unwrap_or(0));
    let (outcome, _) = decoder.decode_to_string_without_replacement(&bytes[mark..end], &mut text, true);
    if outcome != DecoderResult::InputEmpty {
        let line = 1 + text.matches('\n').count();
        return Err(format!("line {line} is not {} text; save the file as UTF-8", encoding.name()));
    }
    Ok(text)
}

/// For text that is handed in as a string, and that its caller may have read from a file as it was.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_encoding_gives_the_same_text_with_no_mark() {
        let (text, marked) = ("název = '🏠'\r\n", "\u{feff}název = '🏠'\r\n");
        let (little, big) = (wide(marked, u16::to_le_bytes), wide(marked, u16::to_be_bytes));
        for bytes in [text.into(), marked.into(), [&little[..], b"\n"].concat(), little, big] {
            assert_eq!(decode(&bytes).as_deref(), Ok(text), "{bytes:?}");
        }
    }

    #[test]
    fn what_cannot_be_decoded_is_refused_by_its_line() {
        let lone_surrogate = [wide("\u{feff}a\nb\n", u16::to_le_bytes), vec![0, 0xd8, b'c', 0]].concat();
        assert_eq!(decode(&lone_surrogate).unwrap_err(), "line 3 is not UTF-16LE text; save the file as UTF-8");
        assert_eq!(decode(b"a\nn\xe1zev\n").unwrap_err(), "line 2 is not UTF-8 text; save the file as UTF-8");
    }
}
