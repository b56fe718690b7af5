//! Gives a sheet its tables, from the user's file, the course's or a stand-in, and remembers which it was.

use std::path::{Path, PathBuf};

use anyhow::Result;
use data::course::{self, Store};
use data::{Dataset, Input, Options, Problem, Reader, Roles, Selection};
use recipe::Table;
use report::{code, count};

/// Where a sheet expects its target, unless the user names another.
#[derive(Clone, Copy)]
pub enum Target {
    /// The column of this name if there is one, and else the first.
    NamedOrFirst(&'static str),
    NamedOrLast(&'static str),
}

pub struct Sources {
    own_file: Option<PathBuf>,
    options: Options,
    roles: Roles,
    store: Store,
    /// Why the real files could not be had.
    pub(crate) stand_in: Option<String>,
    /// A paragraph for each data set used.
    pub(crate) credits: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The files that were read.
    pub(crate) files: Vec<PathBuf>,
}

impl Sources {
    pub(crate) fn new(own_file: Option<PathBuf>, options: Options, roles: Roles, store: Store) -> Self {
        Self {
            own_file,
            options,
            roles,
            store,
            stand_in: None,
            credits: Vec::new(),
            notes: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Takes `file` and `roles` where the command line gives none.
    pub fn default_to(&mut self, file: &Path, roles: Roles) {
        self.own_file.get_or_insert(file.into());
        let or = |given: &Vec<String>, default: Vec<String>| if given.is_empty() { default } else { given.clone() };
        let given = &self.roles;
        self.roles = Roles {
            target: given.target.clone().or(roles.target),
            features: or(&given.features, roles.features),
            exclude: or(&given.exclude, roles.exclude),
            categorical: or(&given.categorical, roles.categorical),
            numeric: or(&given.numeric, roles.numeric),
        };
    }

    /// The file given with `--data`.
    pub fn own_file(&self) -> Option<&Path> {
        self.own_file.as_deref()
    }

    /// The value of `data` in JSON.
    pub(crate) fn origin(&self) -> &'static str {
        match (&self.stand_in, &self.own_file) {
            (Some(_), _) => "stand-in",
            _ if self.credits.is_empty() => "generated",
            (None, Some(_)) => "own",
            (None, None) => "real",
        }
    }

    /// The user's file if there is one, and else these course files: all real, or all stand-ins.
    pub fn readers(&mut self, paths: &[&str]) -> Result<Vec<Reader>> {
        if let Some(path) = self.own_file.clone() {
            return Ok(vec![self.open(&path)?]);
        }
        let mut real = Vec::new();
        for path in paths {
            // After one failed download, the others would only make the user wait.
            let store = Store { offline: self.store.offline || self.stand_in.is_some(), ..self.store.clone() };
            match store.fetch(path) {
                Err(error) if matches!(*error.problem, Problem::Unreachable { .. }) => {
                    _ = self.stand_in.get_or_insert(error.to_string())
                }
                found => real.push(found?),
            }
        }
        self.files.extend_from_slice(&real);
        let mut readers = Vec::new();
        for (i, path) in paths.iter().enumerate() {
            let set = course::entry(path).0;
            let (input, credit) = match self.stand_in {
                Some(_) => {
                    (course::stand_in(path)?, format!("Made-up rows stand in for the data set “{}”.", set.title))
                }
                None => (Input::open(&real[i])?, format!("{}. {} Source: {}", set.title, set.credit, set.publisher)),
            };
            if !self.credits.contains(&credit) {
                self.credits.push(credit);
            }
            readers.push(Reader::open(input, &self.options)?);
        }
        Ok(readers)
    }

    /// One more file of the user's.
    pub fn open(&mut self, path: &Path) -> Result<Reader> {
        let reader = Reader::open(Input::open(path)?, &self.options)?;
        self.files.push(path.into());
        self.credits.push(format!("The file {}, read as {}.", code(reader.name()), reader.describe()));
        Ok(reader)
    }

    /// The complete rows of the user's file, or else of the course file at `path`.
    pub fn table(&mut self, path: &str, target: Target) -> Result<Table> {
        let reader = self.readers(&[path])?.remove(0);
        Ok(Table::new(course::entry(path).0.name.as_str(), self.load(&reader, target)?))
    }

    pub fn load(&mut self, reader: &Reader, target: Target) -> Result<Dataset> {
        let (Target::NamedOrFirst(name) | Target::NamedOrLast(name)) = target;
        let first = reader
            .columns()
            .find(|(_, kind)| !matches!(kind, data::Kind::Ids | data::Kind::Index))
            .filter(|_| matches!(target, Target::NamedOrFirst(_)));
        let usual = reader.find(name).ok().or(first).map(|(name, _)| name.to_owned());
        let roles = Roles { target: self.roles.target.clone().or(usual), ..self.roles.clone() };
        self.load_selection(reader, Selection::choose(reader, &roles)?)
    }

    /// The columns of `like`, from another file.
    pub fn load_like(&mut self, reader: &Reader, like: &Dataset) -> Result<Dataset> {
        self.load_selection(reader, Selection::like(like, reader)?)
    }

    fn load_selection(&mut self, reader: &Reader, selection: Selection) -> Result<Dataset> {
        let dataset = selection.load(reader)?;
        if self.own_file.is_some() {
            let rows = count(dataset.rows.rows(), "complete row");
            let target = code(dataset.selection.target());
            self.notes.push(format!("{} has {rows}; the target is {target}.", code(reader.name())));
        }
        self.notes.extend(dataset.notes.iter().cloned());
        Ok(dataset)
    }
}

/// The complete rows of the numeric columns `names` in a small file, column by column, and notes on what was left out.
pub fn read_columns<const N: usize>(input: Input, names: [&str; N]) -> Result<([Vec<f64>; N], Vec<String>)> {
    let mut reader = Reader::open(input, &Options::default())?;
    reader.name_columns(&names);
    let numeric: Vec<String> = names.map(Into::into).into();
    let roles =
        Roles { target: numeric.last().cloned(), features: numeric[..N - 1].to_vec(), numeric, ..Roles::default() };
    let Dataset { mut rows, notes, .. } = Selection::choose(&reader, &roles)?.load(&reader)?;
    let mut columns = [const { Vec::new() }; N];
    for (values, name) in columns.iter_mut().zip(names) {
        let feature = rows.features.remove(reader.find(name)?.0);
        *values =
            feature.as_ref().and_then(|column| column.as_numbers()).map_or_else(|| rows.y.to_vec(), <[f64]>::to_vec);
    }
    Ok((columns, notes))
}
