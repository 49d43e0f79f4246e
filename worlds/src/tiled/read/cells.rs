//! The tile numbers of a layer or a chunk, in each of the encodings that Tiled writes.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::element::{Element, Word};
use crate::parse::Report;

/// `cells` holds the numbers, and `format` says how they are encoded. There must be `count` of them, which the caller
/// has checked against the limits.
pub fn decode(cells: &Element, format: &Element, count: usize, report: &Report) -> Option<Vec<u32>> {
    let Some(Word { text, span }) = &cells.content else {
        let numbers: Vec<u32> =
            cells.all("tile").map(|tile| tile.whole("gid", Some(0), report)).collect::<Option<_>>()?;
        return exactly(numbers, count).map_err(|cause| report.error(cells.span, cause, None)).ok();
    };
    let numbers = match format.text("encoding").unwrap_or("csv") {
        "csv" => from_list(text, count),
        "base64" => from_base64(text, format.text("compression"), count),
        other => Err(format!("the encoding `{other}` is neither `csv` nor `base64`")),
    };
    numbers.and_then(|numbers| exactly(numbers, count)).map_err(|cause| report.error(*span, cause, None)).ok()
}

fn exactly(numbers: Vec<u32>, count: usize) -> Result<Vec<u32>, String> {
    if numbers.len() != count {
        let found = if numbers.len() > count { "more".into() } else { numbers.len().to_string() };
        return Err(format!("this layer's size calls for {count} tiles, and its data has {found}"));
    }
    Ok(numbers)
}

/// Comma-separated values, or a JSON array.
fn from_list(text: &str, count: usize) -> Result<Vec<u32>, String> {
    let items = text.split([',', '[', ']']).flat_map(str::split_ascii_whitespace);
    let number = |(nth, item): (usize, &str)| {
        item.parse()
            .map_err(|_| format!("value {} of this layer's data, `{item:.20}`, is not a tile's number", nth + 1))
    };
    items.take(count + 1).enumerate().map(number).collect()
}

fn from_base64(text: &str, compression: Option<&str>, count: usize) -> Result<Vec<u32>, String> {
    let packed = STANDARD.decode(text.split_ascii_whitespace().collect::<String>());
    let packed = packed.map_err(|error| format!("this layer's data is not valid base64: {error}"))?;
    let method = compression.unwrap_or_default();
    let damaged = |error: &dyn std::fmt::Display| format!("this layer's {method} data is damaged: {error}");
    let stream: Box<dyn Read> = match method {
        "" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|error| damaged(&error))?),
        other => return Err(format!("the compression `{other}` is none of `zlib`, `gzip` and `zstd`")),
    };
    // One tile too many is enough to tell that the data is wrong, however far it would have grown.
    let mut bytes = Vec::new();
    stream.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
