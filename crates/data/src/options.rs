//! What a user can say about a file, where it cannot be inferred.

use std::str::FromStr;

/// What separates the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    /// Those that are least likely to occur inside a cell come first.
    pub(crate) const ALL: [Self; 5] = [Self::Tab, Self::Semicolon, Self::Bar, Self::Comma, Self::Spaces];

    pub(crate) fn byte(self) -> u8 {
        b"\t;|, "[self as usize]
    }

    pub fn name(self) -> &'static str {
        ["tab", "semicolon", "bar", "comma", "space"][self as usize]
    }
}

impl FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named =
            |separator: &Self| text.eq_ignore_ascii_case(separator.name()) || text.as_bytes() == [separator.byte()];
        Self::ALL.into_iter().find(named).ok_or("expected comma, semicolon, tab, bar or space")
    }
}

/// The decimal mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decimal {
    #[default]
    Point,
    Comma,
}

impl Decimal {
    pub(crate) fn mark(self) -> u8 {
        b".,"[self as usize]
    }
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected point or comma"),
        }
    }
}

/// A character encoding, by any of its names in the WHATWG standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = encoding_rs::Encoding::for_label_no_replacement(text.as_bytes());
        found.map(Self).ok_or("expected a name such as windows-1252, latin1, macintosh, shift_jis, gbk or utf-16le")
    }
}

/// A text that stands for a missing value: `TEXT` in every column, or `COLUMN=TEXT` in one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingMarker {
    pub column: Option<String>,
    pub text: String,
}

impl From<&str> for MissingMarker {
    fn from(marker: &str) -> Self {
        let (column, text) =
            marker.rsplit_once('=').map_or((None, marker), |(column, text)| (Some(column.into()), text));
        Self { column, text: text.trim().into() }
    }
}

/// `None` leaves a matter to be inferred from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    pub header: Option<bool>,
    /// Lines to pass over at the top.
    pub skip: usize,
    /// Rows to pass over at the end. With 0, every row there is data.
    pub skip_footer: Option<usize>,
    pub encoding: Option<Encoding>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    pub date_order: Option<crate::DateOrder>,
    pub missing: Vec<MissingMarker>,
}
