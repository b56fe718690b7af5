//! Which column is the target and which are features, and the complete rows of those.

use fitlab_core::preprocessing::{Column, Encoder, Frame, MAX_TERMS, Seen, Survey, Values};
use fitlab_core::{Samples, Vector};

use crate::{Kind, Problem, Reader, Result, Table, Tally, Wanted};

/// What the user says about the columns.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// The last column if not given.
    pub target: Option<String>,
    /// All usable columns if empty.
    pub features: Vec<String>,
    pub exclude: Vec<String>,
    /// To be one-hot encoded whatever they hold.
    pub categorical: Vec<String>,
}

/// The columns of one file that go into a model.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The features in the file's order, then the target.
    pub wanted: Vec<Wanted>,
    /// The columns passed over unasked, and what they hold.
    pub left_out: Vec<(String, Kind)>,
    /// The features that the user called categorical.
    pub(crate) declared: Vec<String>,
}

/// Complete rows: features, and a target for each.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub features: Frame,
    pub y: Vector,
}

impl Labelled {
    pub fn rows(&self) -> usize {
        self.y.len()
    }

    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { features: self.features.select(rows), y: rows.iter().map(|&row| self.y[row]).collect() }
    }

    /// Needs at least one part, all with the same columns.
    pub fn concatenate(mut parts: Vec<Labelled>) -> Labelled {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        Labelled {
            features: Frame::concatenate(&parts.iter().map(|part| &part.features).collect::<Vec<_>>()),
            y: parts.iter().flat_map(|part| &part.y).copied().collect(),
        }
    }

    pub fn survey(&self) -> Survey {
        Survey::of(&self.features)
    }

    pub fn encode(&self, encoder: &Encoder) -> fitlab_core::Result<Samples<'static>> {
        Samples::new(encoder.encode(&self.features)?, self.y.clone())
    }
}

/// A whole file in memory, and what a user should know about how it was read.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub rows: Labelled,
    pub selection: Selection,
    pub dropped_rows: usize,
    pub notes: Vec<String>,
}

impl Selection {
    pub fn choose(reader: &Reader, roles: &Roles) -> Result<Self> {
        let resolve =
            |names: &[String]| names.iter().map(|name| Ok(reader.find(name)?.0)).collect::<Result<Vec<&str>>>();
        let (features, exclude, categorical) =
            (resolve(&roles.features)?, resolve(&roles.exclude)?, resolve(&roles.categorical)?);
        // pandas writes its row index to Parquet as a last column.
        let is_stored_index = |name: &str, kind| kind == Kind::Ids && name.starts_with("__");
        let last = || reader.columns().rfind(|(name, kind)| !(exclude.contains(name) || is_stored_index(name, *kind)));
        let (target, target_kind) = match &roles.target {
            Some(name) => reader.find(name)?,
            None => last().ok_or_else(|| reader.error(Problem::NoFeatures))?,
        };
        let unusable = |name: &str, holds, role| reader.error(Problem::Unusable { holds, role }).in_column(name);
        if target_kind != Kind::Numbers {
            return Err(unusable(target, target_kind.describe(), "the target"));
        }
        if features.contains(&target) || categorical.contains(&target) {
            return Err(unusable(target, "the target", "a feature"));
        }
        let (mut wanted, mut left_out) = (Vec::new(), Vec::new());
        let is_candidate = |name: &str| {
            name != target && !exclude.contains(&name) && (features.is_empty() || features.contains(&name))
        };
        for (name, kind) in reader.columns().filter(|(name, _)| is_candidate(name)) {
            match kind {
                _ if categorical.contains(&name) => wanted.push(reader.want(name, true)?),
                Kind::Numbers | Kind::Words => wanted.push(reader.want(name, kind == Kind::Words)?),
                _ if features.is_empty() => left_out.push((name.into(), kind)),
                _ => return Err(unusable(name, kind.describe(), "a feature")),
            }
        }
        if wanted.is_empty() {
            let explained =
                left_out.first().map(|(name, kind): &(String, Kind)| unusable(name, kind.describe(), "a feature"));
            return Err(explained.unwrap_or_else(|| reader.error(Problem::NoFeatures)));
        }
        wanted.push(reader.want(target, false)?);
        Ok(Self { wanted, left_out, declared: categorical.into_iter().map(Into::into).collect() })
    }

    /// The same columns, by name, in another file.
    pub fn in_file(&self, reader: &Reader) -> Result<Self> {
        let wanted =
            self.wanted.iter().map(|wanted| reader.want(&wanted.name, wanted.as_words)).collect::<Result<_>>()?;
        Ok(Self { wanted, left_out: Vec::new(), declared: self.declared.clone() })
    }

    /// Refuses too many terms before any row is read.
    pub fn check_size(&self, degree: usize) -> fitlab_core::Result<()> {
        let terms = self.features().iter().map(|column| if column.as_words { 1 } else { degree }).sum();
        if terms > MAX_TERMS { Err(fitlab_core::Error::TooManyTerms { terms, limit: MAX_TERMS }) } else { Ok(()) }
    }

    /// Lets the features come without their zeros, from a format that leaves those out.
    pub fn allow_sparse(&mut self) {
        self.wanted.iter_mut().rev().skip(1).for_each(|feature| feature.allows_sparse = true);
    }

    pub fn target(&self) -> &str {
        &self.wanted[self.wanted.len() - 1].name
    }

    pub fn features(&self) -> &[Wanted] {
        &self.wanted[..self.wanted.len() - 1]
    }

    /// The complete rows of `table`, and the count of what they hold and what was dropped.
    pub fn complete_rows(&self, table: &Table) -> (Labelled, Tally) {
        let mut features = table.to_frame();
        let complete = features.complete_rows();
        let mut tally = Tally::of_missing(table, &features, complete.len());
        if complete.len() < features.rows() {
            features = features.select(&complete);
        }
        let target = features.remove(self.target());
        tally.target = target.as_ref().map(Seen::of);
        let Some(Column { values: Values::Numbers(y), .. }) = target else {
            unreachable!("the target is read as numbers");
        };
        tally.cells = features.stored_cells();
        tally.survey = Some(Survey::of(&features));
        (Labelled { features, y: y.into() }, tally)
    }

    /// Reads all complete rows into memory.
    pub fn load(self, reader: &Reader) -> Result<Dataset> {
        let (mut parts, mut tally) = (Vec::new(), Tally::default());
        reader.scan(
            &self.wanted,
            |table| Ok(self.complete_rows(&table)),
            |(part, counted)| {
                parts.push(part);
                tally.add(counted)
            },
        )?;
        let notes = tally.review(&self).map_err(|error| reader.error(error))?;
        Ok(Dataset { rows: Labelled::concatenate(parts), selection: self, dropped_rows: tally.dropped_rows, notes })
    }
}
