//! Which column is the target and which are features, and the complete rows of those.

use fitlab_core::preprocessing::{Column, Encoder, Frame, MAX_TERMS, Survey, Values};
use fitlab_core::{Samples, Vector};

use crate::{Kind, Place, Places, Problem, ReadAs, Reader, Result, Table, Tally, Wanted};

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
    /// To be taken as plain numbers, even if they look like ids, codes or marks for a missing value.
    pub numeric: Vec<String>,
}

/// The columns of one file that go into a model.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The features in the file's order, then the target.
    pub wanted: Vec<Wanted>,
    /// The columns passed over unasked, and what they hold.
    pub left_out: Vec<(String, Kind)>,
    /// The features in which a missing value costs no row.
    pub keeps_gaps: Vec<String>,
    /// A column of labels that is no feature, and so may have any number of levels.
    pub labels: Option<String>,
    /// The columns that the user called categorical or numeric.
    pub(crate) declared: Vec<String>,
    pub features_are_named: bool,
    pub(crate) looks_for_sums: bool,
    /// The rows that sum up others, in the file's order.
    pub(crate) summary_rows: Vec<Place>,
    /// What was decided about the columns.
    pub notes: Vec<String>,
}

/// Complete rows: features, and a target for each.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub features: Frame,
    pub y: Vector,
    /// How much each row counts, unless all count alike.
    pub weights: Option<Vector>,
}

impl Labelled {
    pub fn new(features: Frame, y: Vector) -> Self {
        Self { features, y, weights: None }
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }

    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let pick = |values: &Vector| rows.iter().map(|&row| values[row]).collect();
        Self { features: self.features.select(rows), y: pick(&self.y), weights: self.weights.as_ref().map(pick) }
    }

    /// Needs at least one part, all with the same columns.
    pub fn concatenate(mut parts: Vec<Labelled>) -> Labelled {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        Labelled {
            features: Frame::concatenate(&parts.iter().map(|part| &part.features).collect::<Vec<_>>()),
            y: parts.iter().flat_map(|part| &part.y).copied().collect(),
            weights: parts[0]
                .weights
                .as_ref()
                .map(|_| parts.iter().flat_map(|part| &part.weights).flatten().copied().collect()),
        }
    }

    pub fn survey(&self) -> Survey {
        Survey::of(&self.features)
    }

    pub fn encode(&self, encoder: &Encoder) -> fitlab_core::Result<Samples<'static>> {
        Ok(Samples::new(encoder.encode(&self.features)?, self.y.clone())?.weighted(self.weights.clone()))
    }
}

/// A whole file in memory, and what a user should know about how it was read.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub rows: Labelled,
    pub selection: Selection,
    /// Where each row stands among all rows of the file, from 0.
    pub positions: Vec<usize>,
    pub dropped_rows: usize,
    /// Whether it is delimited text that starts with data.
    pub lacks_header: bool,
    /// The names of the columns that are used, in the order of the file.
    pub header: Vec<String>,
    pub notes: Vec<String>,
}

impl Selection {
    pub fn choose(reader: &Reader, roles: &Roles) -> Result<Self> {
        let named = Named::resolve(reader, roles)?;
        let is_set_aside = |name: &str, kind: Kind| {
            named.exclude.contains(&name) || (kind == Kind::Index && !named.numeric.contains(&name))
        };
        let last = || reader.columns().rfind(|&(name, kind)| !is_set_aside(name, kind));
        let (target, target_kind) = match &roles.target {
            Some(name) => reader.find(name)?,
            None => last().ok_or_else(|| reader.error(Problem::NoFeatures))?,
        };
        let unusable = |name: &str, holds, role| reader.error(Problem::Unusable { holds, role }).in_column(name);
        if !matches!(target_kind, Kind::Numbers | Kind::Truths | Kind::Codes | Kind::Index) {
            return Err(unusable(target, target_kind.describe(), "the target"));
        } else if named.features.contains(&target) || named.categorical.contains(&target) {
            return Err(unusable(target, "the target", "a feature"));
        }

        let mut selection = Self::of(reader, Vec::new());
        selection.features_are_named = !named.features.is_empty();
        selection.declared = named.categorical.iter().chain(&named.numeric).map(|&name| name.into()).collect();
        for (name, kind) in reader.columns().filter(|&(name, _)| name != target && named.admits(name)) {
            match named.reading(name, kind) {
                Some(read_as) => selection.add(reader.want(name, read_as)?, kind),
                None if selection.features_are_named => return Err(unusable(name, kind.describe(), "a feature")),
                None => selection.leave_out(name, kind),
            }
        }
        if selection.wanted.is_empty() {
            let explained = selection.left_out.first().map(|(name, kind)| unusable(name, kind.describe(), "a feature"));
            return Err(explained.unwrap_or_else(|| reader.error(Problem::NoFeatures)));
        }
        selection.add(reader.want(target, ReadAs::Numbers)?, target_kind);
        Ok(selection)
    }

    /// Just these `columns`, of which the last is the target. `declared` are those whose reading the user has fixed.
    pub fn named(reader: &Reader, columns: &[(String, ReadAs)], declared: Vec<String>) -> Result<Self> {
        let mut selection = Self { declared, ..Self::of(reader, Vec::new()) };
        for (name, read_as) in columns {
            selection.add(reader.want(name, *read_as)?, reader.find(name)?.1);
        }
        Ok(selection)
    }

    /// Also reads the column `name`, which the tables call `name (role)`.
    pub fn read_also(&mut self, reader: &Reader, name: &str, read_as: ReadAs, role: &str) -> Result<&mut Wanted> {
        let wanted = Wanted { name: format!("{name} ({role})"), is_aside: true, ..reader.want(name, read_as)? };
        let place = self.wanted.len() - 1;
        self.declared.push(wanted.name.clone());
        Ok(self.wanted.insert_mut(place, wanted))
    }

    pub fn leave_out(&mut self, name: &str, kind: Kind) {
        self.notes.push(format!("Left out column `{name}`, which holds {}.", kind.describe()));
        self.left_out.push((name.into(), kind));
    }

    fn of(reader: &Reader, wanted: Vec<Wanted>) -> Self {
        Self {
            wanted,
            left_out: Vec::new(),
            keeps_gaps: Vec::new(),
            labels: None,
            declared: Vec::new(),
            features_are_named: true,
            looks_for_sums: reader.may_hold_sums(),
            summary_rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn add(&mut self, wanted: Wanted, kind: Kind) {
        let reading = match (&wanted.style.sign, wanted.read_as, kind) {
            (Some(sign), ReadAs::Numbers, _) => Some(format!("as numbers, without its `{sign}`")),
            (_, ReadAs::Days, _) => Some("as the number of days since 1970-01-01".into()),
            (_, ReadAs::Numbers, Kind::Truths) => Some("as 1 for true or yes, and 0 for false or no".into()),
            (_, ReadAs::Words, Kind::Codes) if !self.declared.contains(&wanted.name) => {
                Some("as levels, since it holds codes; `--numeric` makes them numbers".into())
            }
            _ => None,
        };
        self.notes.extend(reading.map(|reading| format!("Column `{}` is read {reading}.", wanted.name)));
        self.wanted.push(wanted);
    }

    /// The columns of `like`, by name and with its spelling of levels, in another file.
    pub fn like(like: &Dataset, reader: &Reader) -> Result<Self> {
        let mut wanted = Vec::new();
        for column in &like.selection.wanted {
            let known = like.rows.features.columns().iter().find(|known| known.name == column.name);
            let known_levels = match known.map(|known| &known.values) {
                Some(Values::Words { levels, .. }) => levels.clone(),
                _ => Vec::new(),
            };
            wanted.push(Wanted { known_levels, ..reader.want(&column.name, column.read_as)? });
        }
        Ok(Self { declared: like.selection.declared.clone(), ..Self::of(reader, wanted) })
    }

    /// Refuses too many terms before any row is read.
    pub fn check_size(&self, degree: usize) -> fitlab_core::Result<()> {
        let terms = self.features().iter().map(|column| if column.as_words() { 1 } else { degree }).sum();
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

    pub(crate) fn drop_summary_rows(&self, table: &mut Table) {
        if self.summary_rows.is_empty() {
            return;
        }
        let is_data = |&row: &usize| self.summary_rows.binary_search(&table.places.of(row)).is_err();
        let rows: Vec<usize> = (0..table.frame.rows()).filter(is_data).collect();
        if rows.len() < table.frame.rows() {
            table.frame = table.frame.select(&rows);
            table.places = table.places.select(&rows);
        }
    }

    /// The complete rows of `table`, and where they stand.
    pub fn complete_rows(&self, mut table: Table) -> (Labelled, Places) {
        self.drop_summary_rows(&mut table);
        let Table { frame: mut features, mut places, .. } = table;
        let complete = features.complete_rows(&self.keeps_gaps);
        if complete.len() < features.rows() {
            features = features.select(&complete);
            places = places.select(&complete);
        }
        let Some(Column { values: Values::Numbers(y), .. }) = features.remove(self.target()) else {
            unreachable!("the target is read as numbers");
        };
        (Labelled::new(features, y.into()), places)
    }

    /// Makes the first `pass` over a file, and reviews what it held. If some of its rows turn out to sum up
    /// the others, the pass is made again without them.
    pub fn first_pass<T>(&mut self, reader: &Reader, pass: impl Fn(&Self) -> Result<(T, Tally)>) -> Result<(T, Tally)> {
        let mut found = pass(self)?;
        self.looks_for_sums = false;
        self.summary_rows = found.1.sums.summary_rows();
        if !self.summary_rows.is_empty() {
            found = pass(self)?;
        }
        found.1.review(self).map_err(|error| reader.error(error))?;
        Ok(found)
    }

    /// Reads all complete rows into memory.
    pub fn load(mut self, reader: &Reader) -> Result<Dataset> {
        let ((parts, positions), tally) = self.first_pass(reader, |selection| {
            let mut parts = Vec::new();
            let mut positions = Vec::new();
            let mut tally = Tally::default();
            let count = |mut table: Table| {
                selection.drop_summary_rows(&mut table);
                Ok((table.frame.complete_rows(&[]), Tally::count(selection, table)))
            };
            let consume = |(complete, ((part, _), counted)): (Vec<usize>, _)| {
                positions.extend(complete.iter().map(|row| tally.rows + tally.dropped_rows + row));
                parts.push(part);
                tally.add(counted)
            };
            reader.scan(&selection.wanted, count, consume)?;
            Ok(((parts, positions), tally))
        })?;
        let notes = tally.notes(&self);
        let is_used = |name: &String| self.wanted.iter().any(|column| column.name == *name);
        Ok(Dataset {
            rows: Labelled::concatenate(parts),
            header: reader.columns().map(|(name, _)| name.to_owned()).filter(is_used).collect(),
            selection: self,
            positions,
            lacks_header: reader.lacks_header(),
            dropped_rows: tally.dropped_rows,
            notes,
        })
    }
}

/// The columns that [`Roles`] name, in the file's own spelling.
struct Named<'a> {
    features: Vec<&'a str>,
    exclude: Vec<&'a str>,
    categorical: Vec<&'a str>,
    numeric: Vec<&'a str>,
}

impl<'a> Named<'a> {
    fn resolve(reader: &'a Reader, roles: &Roles) -> Result<Self> {
        let resolve = |names: &[String]| names.iter().map(|name| Ok(reader.find(name)?.0)).collect::<Result<_>>();
        let named = Self {
            features: resolve(&roles.features)?,
            exclude: resolve(&roles.exclude)?,
            categorical: resolve(&roles.categorical)?,
            numeric: resolve(&roles.numeric)?,
        };
        for (others, second) in [(&named.exclude, "one to leave out"), (&named.numeric, "numeric")] {
            if let Some(name) = named.categorical.iter().find(|name| others.contains(name)) {
                return Err(reader.error(Problem::TwoRoles { first: "categorical", second }).in_column(name));
            }
        }
        Ok(named)
    }

    /// To say what a column is, is to ask for it.
    fn admits(&self, name: &str) -> bool {
        let is_named = [&self.features, &self.categorical, &self.numeric].iter().any(|names| names.contains(&name));
        !self.exclude.contains(&name) && (self.features.is_empty() || is_named)
    }

    /// `None` if it cannot be a feature.
    fn reading(&self, name: &str, kind: Kind) -> Option<ReadAs> {
        match kind {
            _ if self.categorical.contains(&name) => Some(ReadAs::Words),
            _ if self.numeric.contains(&name) => Some(ReadAs::Numbers),
            Kind::Words | Kind::Truths | Kind::Codes => Some(ReadAs::Words),
            Kind::Numbers => Some(ReadAs::Numbers),
            Kind::Index if self.features.contains(&name) => Some(ReadAs::Numbers),
            Kind::Dates if self.features.contains(&name) => Some(ReadAs::Days),
            _ => None,
        }
    }
}
