//! CSV in which numbers stay numbers, and no text is a formula to a spreadsheet.

use std::borrow::Borrow;
use std::fmt::{self, Write as _};
use std::io::{self, Write};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Whole(i128),
    /// Always written with a point or an exponent, so that a reader takes its column for fractions.
    Real(f64),
    Text(String),
}

impl From<u64> for Cell {
    fn from(whole: u64) -> Self {
        Self::Whole(whole.into())
    }
}

impl From<f64> for Cell {
    fn from(real: f64) -> Self {
        if real.is_finite() { Self::Real(real) } else { Self::Empty }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => write!(out, "{real:?}"),
            Self::Text(text) => text.fmt(out),
        }
    }
}

pub struct CsvWriter<W: Write> {
    writer: csv::Writer<W>,
    field: String,
}

impl<W: Write> CsvWriter<W> {
    pub fn new<'a>(out: W, columns: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        let mut table = Self { writer, field: String::new() };
        table.row(columns.into_iter().map(Cell::from))?;
        Ok(table)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Borrow<Cell>>) -> io::Result<()> {
        for cell in cells {
            let is_formula = matches!(cell.borrow(), Cell::Text(text) if could_be_formula(text));
            self.field.clear();
            _ = write!(self.field, "{}{}", if is_formula { "'" } else { "" }, cell.borrow());
            self.writer.write_field(&self.field).map_err(cause)?;
        }
        self.writer.write_record(None::<&[u8]>).map_err(cause)
    }

    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

fn could_be_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// The system's own error, whose kind tells a full disk or a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_defused_and_numbers_are_not() {
        let mut csv = CsvWriter::new(Vec::new(), ["=a", "b", "c", "d"]).unwrap();
        csv.row([Cell::Whole(-3), Cell::from(-2.0), Cell::from(f64::NEG_INFINITY), Cell::from("-3")]).unwrap();
        csv.row(["+1", "@a", "\tb", "\rc"].map(Cell::from)).unwrap();
        csv.row([" =1", "a,\"b\"", "a=b", "a\n=b"].map(Cell::from)).unwrap();
        let written = String::from_utf8(csv.finish().unwrap()).unwrap();
        assert_eq!(written, "'=a,b,c,d\n-3,-2.0,,'-3\n'+1,'@a,'\tb,\"'\rc\"\n' =1,\"a,\"\"b\"\"\",a=b,\"a\n=b\"\n");
    }
}
