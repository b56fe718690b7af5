//! Which columns of a design each named column becomes: numbers its powers, words one-hot columns.

mod apply;
mod product;
mod refit;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Basis, Polynomial, Seen, Survey};
use crate::kernels::extended::Extended;
use crate::{Error, Result};

/// The most different words in one column.
pub const MAX_LEVELS: usize = 4_000;
/// The level that stands for a missing word. It sorts last, so that it is never the reference.
pub const MISSING_LEVEL: &str = "(missing)";

/// The most columns of a design. Its summary then takes 200 MB.
pub const MAX_TERMS: usize = 5_000;

/// Which levels of a column of words get a one-hot column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Levels {
    /// Every one. The columns then add up to the constant column.
    All,
    /// All but the first in sorted order, which becomes the reference.
    DropFirst,
    /// Every level of the first column of words, and as `DropFirst` after it: for a model with no intercept.
    AllOnce,
}

impl Levels {
    /// The rule for the next column of words.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, if *self == Self::AllOnce { Self::DropFirst } else { *self })
    }
}

/// How one input column becomes columns of the design.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Encoding {
    /// One column for each term of `polynomial`.
    Numeric { name: String, polynomial: Polynomial },
    /// One column for each of `levels`. The `reference` level, like any unseen one, is a row of zeros.
    Categorical { name: String, reference: Option<String>, levels: Vec<String> },
    /// The products of one column from each of `factors`, of which some are categorical.
    Product { name: String, factors: Vec<Encoding> },
}

impl Encoding {
    /// A polynomial over the range that was `seen`.
    pub fn numeric(name: &str, seen: &Seen, degree: usize, basis: Basis) -> Result<Self> {
        let &Seen::Range(low, high) = seen else { return Err(Error::ColumnMismatch { column: name.into() }) };
        seen.check_size(name)?;
        Ok(Self::Numeric { name: name.into(), polynomial: Polynomial::new(degree, basis, low, high)? })
    }

    /// The levels that were `seen`, sorted, with the `first` in front. Unless it `keeps_all`, that is the reference.
    pub fn of_words(name: &str, seen: &Seen, first: Option<&str>, keeps_all: bool) -> Result<Self> {
        let Seen::Levels(counts) = seen else { return Err(Error::ColumnMismatch { column: name.into() }) };
        if counts.len() > MAX_LEVELS {
            return Err(Error::TooManyLevels { column: name.into(), limit: MAX_LEVELS });
        }
        let mut levels = sorted_levels(counts.keys().filter(|level| *level != MISSING_LEVEL));
        levels.extend(counts.contains_key(MISSING_LEVEL).then(|| MISSING_LEVEL.into()));
        levels.sort_by_key(|level| Some(&**level) != first);
        Ok(categorical(name, levels, keeps_all))
    }

    /// The input column's name.
    pub fn name(&self) -> &str {
        let (Self::Numeric { name, .. } | Self::Categorical { name, .. } | Self::Product { name, .. }) = self;
        name
    }

    /// The number of columns that it has in the design.
    pub fn width(&self) -> usize {
        match self {
            Self::Numeric { polynomial, .. } => polynomial.degree(),
            Self::Categorical { levels, .. } => levels.len(),
            Self::Product { factors, .. } => factors.iter().map(Self::width).fold(1, usize::saturating_mul),
        }
    }

    /// Itself, or its factors.
    pub fn inputs(&self) -> &[Self] {
        if let Self::Product { factors, .. } = self { factors } else { std::slice::from_ref(self) }
    }

    fn term(&self, k: usize) -> String {
        match self {
            Self::Numeric { name, .. } if k == 0 => name.clone(),
            Self::Numeric { name, .. } => format!("{name}^{}", k + 1),
            Self::Categorical { name, levels, .. } => format!("{name}={}", levels[k]),
            Self::Product { factors, .. } => product::term(factors, k),
        }
    }
}

/// The encoding of every column, learnt from training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Encoder {
    columns: Vec<Encoding>,
}

/// Σ aⱼwⱼ, as the pairs (design column j, aⱼ).
type Mix = Vec<(usize, Extended)>;

impl Encoder {
    /// Numbers as they are, words one-hot.
    pub fn new(survey: &Survey, levels: Levels) -> Result<Self> {
        Self::with_powers(survey, levels, 1, Basis::Powers)
    }

    /// Each numeric column as a polynomial of `degree` in `basis`, words one-hot.
    pub fn with_powers(survey: &Survey, mut kept: Levels, degree: usize, basis: Basis) -> Result<Self> {
        let encoding = |(name, seen): &(String, Seen)| match seen {
            Seen::Range(..) => Encoding::numeric(name, seen, degree, basis),
            Seen::Levels(_) => Encoding::of_words(name, seen, None, kept.take() != Levels::DropFirst),
        };
        Self::of(survey.columns.iter().map(encoding).collect::<Result<_>>()?)
    }

    /// These encodings, in this order.
    pub fn of(columns: Vec<Encoding>) -> Result<Self> {
        Self { columns }.checked()
    }

    /// Passes on an encoder that is within the limits, as one read from a file may not be.
    pub fn checked(self) -> Result<Self> {
        for encoding in self.columns.iter().flat_map(Encoding::inputs) {
            if let Encoding::Numeric { polynomial, .. } = encoding {
                polynomial.check()?;
            }
        }
        let terms = self.features();
        if terms > MAX_TERMS { Err(Error::TooManyTerms { terms, limit: MAX_TERMS }) } else { Ok(self) }
    }

    /// The encoding of each input column.
    pub fn columns(&self) -> &[Encoding] {
        &self.columns
    }

    /// p, the number of columns of the design.
    pub fn features(&self) -> usize {
        self.columns.iter().map(Encoding::width).fold(0, usize::saturating_add)
    }

    /// Each input column with its columns in the design, where the numeric ones come first.
    pub fn layout(&self) -> impl Iterator<Item = (&Encoding, Range<usize>)> {
        let is_numeric = |encoding: &&Encoding| matches!(encoding, Encoding::Numeric { .. });
        let mut ends = [self.columns.iter().filter(is_numeric).map(Encoding::width).sum(), 0];
        self.columns.iter().map(move |encoding| {
            let end = &mut ends[usize::from(is_numeric(&encoding))];
            *end += encoding.width();
            (encoding, *end - encoding.width()..*end)
        })
    }

    /// The name of each column of the design.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.features()];
        for (encoding, range) in self.layout() {
            range.enumerate().for_each(|(k, j)| names[j] = encoding.term(k));
        }
        names
    }

    /// What the design's weights add to the intercept, and each named term as a mix of those weights.
    pub(crate) fn plain_terms(&self) -> (Mix, Vec<(String, Mix)>) {
        let mut constants = Vec::new();
        let mut terms = Vec::new();
        for (encoding, range) in self.layout() {
            if let Encoding::Numeric { polynomial, .. } = encoding {
                let expansions = polynomial.expansions();
                let of_power =
                    |m: usize| range.clone().zip(&expansions).filter_map(move |(j, e)| Some((j, *e.get(m)?)));
                constants.extend(of_power(0));
                terms.extend((0..range.len()).map(|k| (encoding.term(k), of_power(k + 1).collect())));
            } else {
                terms.extend(range.enumerate().map(|(k, j)| (encoding.term(k), vec![(j, Extended::ONE)])));
            }
        }
        (constants, terms)
    }
}

fn categorical(name: &str, mut levels: Vec<String>, keeps_all: bool) -> Encoding {
    let reference = (!keeps_all && !levels.is_empty()).then(|| levels.remove(0));
    Encoding::Categorical { name: name.into(), reference, levels }
}

/// In alphabetical order, as they come, or by value if all are numbers.
fn sorted_levels<'a>(words: impl Iterator<Item = &'a String> + Clone) -> Vec<String> {
    let valued: Option<Vec<(f64, &String)>> = words.clone().map(|word| Some((word.parse().ok()?, word))).collect();
    let Some(mut valued) = valued else {
        return words.cloned().collect();
    };
    valued.sort_by(|a, b| a.0.total_cmp(&b.0));
    valued.into_iter().map(|(_, word)| word.clone()).collect()
}
