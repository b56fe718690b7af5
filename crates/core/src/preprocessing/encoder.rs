//! Turns named columns into a design matrix: numbers into powers, words into one-hot columns.

use std::collections::HashMap;
use std::ops::Range;

use ndarray::ShapeBuilder;
use serde::{Deserialize, Serialize};

use super::{Basis, Column, Frame, Polynomial, Seen, Survey, Values};
use crate::kernels::extended::Extended;
use crate::kernels::sparse::{Put, Sparse};
use crate::{Design, Error, Matrix, Result, Summary, Vector};

/// The most different words in one column.
pub const MAX_LEVELS: usize = 4_000;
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
    /// The rule for the columns of words after the first.
    fn next(self) -> Self {
        if self == Self::AllOnce { Self::DropFirst } else { self }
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
}

impl Encoding {
    /// The input column's name.
    pub fn name(&self) -> &str {
        let (Self::Numeric { name, .. } | Self::Categorical { name, .. }) = self;
        name
    }

    /// The number of columns that it has in the design.
    pub fn width(&self) -> usize {
        match self {
            Self::Numeric { polynomial, .. } => polynomial.degree(),
            Self::Categorical { levels, .. } => levels.len(),
        }
    }

    fn term(&self, k: usize) -> String {
        match self {
            Self::Numeric { name, .. } if k == 0 => name.clone(),
            Self::Numeric { name, .. } => format!("{name}^{}", k + 1),
            Self::Categorical { name, levels, .. } => format!("{name}={}", levels[k]),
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
            &Seen::Range(low, high) => {
                seen.check_size(name)?;
                Ok(Encoding::Numeric { name: name.clone(), polynomial: Polynomial::new(degree, basis, low, high)? })
            }
            Seen::Levels(counts) if counts.len() > MAX_LEVELS => {
                Err(Error::TooManyLevels { column: name.clone(), limit: MAX_LEVELS })
            }
            Seen::Levels(counts) => Ok(categorical(name, sorted_levels(counts.keys()), &mut kept)),
        };
        Self { columns: survey.columns.iter().map(encoding).collect::<Result<_>>()? }.checked()
    }

    /// Passes on an encoder that is within the limits, as one read from a file may not be.
    pub fn checked(self) -> Result<Self> {
        for encoding in &self.columns {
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
        self.columns.iter().map(Encoding::width).sum()
    }

    /// Each input column with its columns in the design, where the numeric ones come first.
    fn layout(&self) -> impl Iterator<Item = (&Encoding, Range<usize>)> {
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

    /// The design matrix of `frame`, whose columns are found by name.
    pub fn encode(&self, frame: &Frame) -> Result<Design<'static>> {
        let by_name: HashMap<&str, &Column> = frame.columns().iter().map(|column| (&*column.name, column)).collect();
        let dense = frame.columns().iter().filter(|column| matches!(column.values, Values::Numbers(_))).count();
        let (mut numbers, mut remainders) = (Vec::with_capacity(frame.rows() * dense), Vec::new());
        let (mut positions, mut sparse_positions, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        for (encoding, range) in self.layout() {
            let mismatch = || Error::ColumnMismatch { column: encoding.name().into() };
            let column = by_name.get(encoding.name()).ok_or_else(mismatch)?;
            let block = match (encoding, &column.values) {
                // A sparse column is measured from 0, which costs digits unless most of its values are there.
                (Encoding::Numeric { .. }, Values::Sparse { rows, entries })
                    if range.len() == 1 && 2 * entries.len() <= *rows =>
                {
                    Block::Column(entries)
                }
                (Encoding::Numeric { polynomial, .. }, _) => {
                    polynomial.append_columns(
                        &column.to_numbers().ok_or_else(mismatch)?,
                        &mut numbers,
                        &mut remainders,
                    );
                    positions.extend(range);
                    continue;
                }
                (Encoding::Categorical { levels: encoded, .. }, Values::Words { levels, codes }) => {
                    let column_of: HashMap<&String, usize> = encoded.iter().zip(0..).collect();
                    Block::OneHot(codes, levels.iter().map(|level| column_of.get(level).copied()).collect())
                }
                _ => return Err(mismatch()),
            };
            blocks.push((sparse_positions.len(), block));
            sparse_positions.extend(range);
        }
        let matrix = |mut values: Vec<f64>| {
            values.resize(frame.rows() * positions.len(), 0.0);
            Matrix::from_shape_vec((frame.rows(), positions.len()).f(), values).expect("one value per row and column")
        };
        let list = |put: &mut Put| blocks.iter().for_each(|(first, block)| block.list(*first, put));
        Ok(Design {
            numbers: matrix(numbers).into(),
            remainders: (!remainders.is_empty()).then(|| matrix(remainders)),
            sparse: Sparse::new(frame.rows(), sparse_positions.len(), list),
            positions: [positions, sparse_positions].concat(),
        })
    }

    /// The cells of `frame` whose word the training rows did not have, as (row, column, word), by row.
    pub fn unseen<'a>(&self, frame: &'a Frame) -> Vec<(usize, &'a str, &'a str)> {
        let mut cells = Vec::new();
        for column in frame.columns() {
            if let Values::Words { levels: words, codes } = &column.values
                && let Some(Encoding::Categorical { reference, levels, .. }) =
                    self.columns.iter().find(|e| e.name() == column.name)
            {
                let known: std::collections::HashSet<&String> = levels.iter().chain(reference).collect();
                let is_new: Vec<bool> = words.iter().map(|word| !known.contains(word)).collect();
                let coded = codes.iter().enumerate().filter_map(|(row, code)| Some((row, (*code)? as usize)));
                cells.extend(
                    coded.filter(|&(_, code)| is_new[code]).map(|(row, code)| (row, &*column.name, &*words[code])),
                );
            }
        }
        cells.sort_by_key(|cell| cell.0);
        cells
    }

    /// The encoder that the rows behind `summary` alone would have given, and where its columns stand in this one.
    ///
    /// `self` must encode all levels. So rows are encoded once, and each split or fold still learns its own levels.
    pub fn refit(&self, summary: &Summary, mut kept: Levels) -> (Self, Vec<usize>) {
        let (mut columns, mut positions) = (Vec::new(), Vec::new());
        for (encoding, range) in self.layout() {
            let Encoding::Categorical { name, levels, .. } = encoding else {
                columns.push(encoding.clone());
                positions.extend(range);
                continue;
            };
            let (seen, names): (Vec<usize>, Vec<String>) = range
                .zip(levels.iter().cloned())
                .filter(|&(j, _)| summary.mean[j].0 > 0.5 / summary.rows() as f64)
                .unzip();
            let refitted = categorical(name, names, &mut kept);
            positions.extend(&seen[seen.len() - refitted.width()..]);
            columns.push(refitted);
        }
        positions.sort_unstable();
        (Self { columns }, positions)
    }

    /// The summary that rows would have under `wider`, which differs from this encoder only in having more levels.
    pub fn widen(&self, summary: Summary, wider: &Self) -> Summary {
        if self == wider {
            return summary;
        }
        let mut positions = Vec::new();
        for ((ours, _), (theirs, range)) in self.layout().zip(wider.layout()) {
            if let (Encoding::Categorical { levels, .. }, Encoding::Categorical { levels: all, .. }) = (ours, theirs) {
                let position: HashMap<&String, usize> = all.iter().zip(range).collect();
                positions.extend(levels.iter().map(|level| position[level]));
            }
        }
        let numeric = 0..self.features() - positions.len();
        summary.spread(&numeric.chain(positions).collect::<Vec<_>>(), wider.features())
    }

    /// Runs `fit` on the summary and the positions of the columns that [`Encoder::refit`] keeps, and gives the others weight 0.
    pub fn fit_seen(
        &self,
        summary: &Summary,
        kept: Levels,
        fit: impl FnOnce(&Summary, &[usize]) -> Result<Vec<Vector>>,
    ) -> Result<Vec<Vector>> {
        let (_, positions) = self.refit(summary, kept);
        let spread = |fitted: Vector| {
            let mut weights = Vector::zeros(self.features() + 1);
            [0].into_iter().chain(positions.iter().map(|j| j + 1)).zip(fitted).for_each(|(j, w)| weights[j] = w);
            weights
        };
        Ok(fit(&summary.select(&positions), &positions)?.into_iter().map(spread).collect())
    }

    /// What the design's weights add to the intercept, and each named term as a mix of those weights.
    pub(crate) fn plain_terms(&self) -> (Mix, Vec<(String, Mix)>) {
        let (mut constants, mut terms) = (Vec::new(), Vec::new());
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

/// The sparse columns that come from one input column.
enum Block<'a> {
    Column(&'a [(usize, f64)]),
    /// Each row's word, and each word's column, if it has one.
    OneHot(&'a [Option<u32>], Vec<Option<usize>>),
}

impl Block<'_> {
    /// Gives `put` the entries, with the columns counted from `first`.
    fn list(&self, first: usize, put: &mut Put) {
        match self {
            Self::Column(entries) => entries.iter().for_each(|&(row, value)| put(row, first, value)),
            Self::OneHot(codes, columns) => {
                let hot = codes.iter().enumerate().filter_map(|(row, code)| Some((row, columns[(*code)? as usize]?)));
                hot.for_each(|(row, column)| put(row, first + column, 1.0));
            }
        }
    }
}

fn categorical(name: &str, mut levels: Vec<String>, kept: &mut Levels) -> Encoding {
    let reference = (*kept == Levels::DropFirst && !levels.is_empty()).then(|| levels.remove(0));
    *kept = kept.next();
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
