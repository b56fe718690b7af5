//! What one student handed in: the answers, and the settings under which to recompute them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use data::Input;
use recipe::{Stated, Table};
use report::{code, number};
use serde_json::Value;

use crate::given::{self, Given};
use crate::hand_in::HandIn;
use crate::printed::Printout;
use crate::{Class, File, Free, Question, Settings};

/// Of an answer file, and of a file that it names.
const MOST_BYTES: usize = 4 << 20;

/// The latest file with answers, or the one with the most, and its content.
pub(crate) fn answer_file<'a>(
    files: impl Iterator<Item = &'a File>,
    assignment: &str,
    remarks: &mut Vec<String>,
) -> Result<Option<(&'a File, Given)>> {
    let mut found = Vec::new();
    let mut failure = None;
    for file in files.filter(|file| file.has_extension(&["toml", "json", "txt", "md"]) || !file.name().contains('.')) {
        match read(file, assignment) {
            Ok(given) => found.push((file, given)),
            Err(error) if file.has_extension(&["toml", "json"]) => {
                _ = failure.get_or_insert(error.context(file.path.clone()))
            }
            Err(_) => {}
        }
    }
    let filled = |given: &Given| given.get("answers").map_or(0, filled);
    found.sort_by_key(|(file, given)| (filled(given) > 0, file.attempt, filled(given)));
    let best = found.pop();
    let others = found.iter().filter(|(_, given)| filled(given) > 0).take(5);
    remarks.extend(others.map(|(file, _)| {
        format!("The answers in {} were not checked, since another file has answers too.", code(&file.path))
    }));
    failure.filter(|_| best.is_none()).map_or(Ok(best), Err)
}

fn read(file: &File, assignment: &str) -> Result<Given> {
    ensure!(file.bytes.len() <= MOST_BYTES, "the file is larger than the limit of {} MiB", MOST_BYTES >> 20);
    let given =
        given::document(&file.text()).context("a bracket or a quote is not closed, or they are nested too deeply")?;
    ensure!(
        matches!(given.get("answers"), Some(Given::Table(_))),
        "the file has no `answers` table; start from the one that --template prints"
    );
    if let Some(Given::Text(other)) = given.get("assignment") {
        ensure!(other == assignment, "these are answers to another assignment, not to {assignment}");
    }
    Ok(given)
}

/// How many values are filled in.
pub(crate) fn filled(given: &Given) -> usize {
    match given {
        Given::Table(entries) => entries.iter().map(|(_, value)| filled(value)).sum(),
        Given::List(items) => items.iter().map(filled).sum::<usize>().min(items.len().max(1)),
        Given::Text(text) => usize::from(!text.is_empty()),
        Given::Number(..) => 1,
    }
}

/// A setting that a student may choose, with the value chosen.
pub(crate) type Choice = (Free, Given);

/// One set of choices, and the sheet under it.
pub(crate) struct Variant {
    pub choices: Vec<Choice>,
    built: OnceCell<Option<Built>>,
}

pub(crate) struct Built {
    pub questions: Vec<Question>,
    pub stated: Arc<Stated>,
}

/// Recomputes the sheet under a student's choices.
pub(crate) struct Chooser<'a> {
    pub class: &'a Class<'a>,
    pub tables: &'a [Table],
    pub hand_in: &'a HandIn,
    pub files: &'a [File],
    /// The files beside the hand-in that it named.
    pub neighbours: Mutex<Vec<PathBuf>>,
}

impl Variant {
    pub fn new(choices: Vec<Choice>) -> Self {
        Self { choices, built: OnceCell::new() }
    }

    pub fn built(&self, chooser: &Chooser) -> Option<&Built> {
        self.built.get_or_init(|| chooser.build(&self.choices).ok()).as_ref()
    }

    /// These choices, then these without each one, and last with only the files among them.
    pub fn and_without_each(&self) -> Vec<Self> {
        let choices = &self.choices;
        let without =
            (0..choices.len()).filter(|&i| !choices[i].0.is_file).map(|i| [&choices[..i], &choices[i + 1..]].concat());
        let only_files =
            (choices.len() > 1).then(|| choices.iter().filter(|choice| choice.0.is_file).cloned().collect());
        [choices.clone()].into_iter().chain(without).chain(only_files).map(Self::new).collect()
    }

    pub fn has_rare_seed(&self) -> bool {
        let seed = self.choices.iter().find(|(free, _)| free.key == "seed").and_then(|(_, seed)| seed.written());
        seed.is_some_and(|seed| !crate::search::FAVOURITE_SEEDS.contains(&(seed.value as u32)))
    }

    pub fn states(&self, key: &str) -> bool {
        self.choices.iter().any(|(free, _)| free.key == key)
    }
}

impl Chooser<'_> {
    /// The valid choices in an answer file, and a remark on each other setting. A bad one never spoils the rest.
    /// `in_answers` are the settings that an answer may state too: each with its exercise and its key there.
    pub fn stated(&self, given: &Given, in_answers: &[(&str, &str, &str)], remarks: &mut Vec<String>) -> Variant {
        let mut choices = Vec::new();
        for free in self.class.free_settings() {
            let in_answer = || {
                let (_, id, key) = in_answers.iter().find(|(setting, ..)| *setting == free.key)?;
                gathered(given.get("answers")?.get(id)?, key)
            };
            let by_name = || {
                self.files.iter().find(|file| {
                    free.is_file && file.has_extension(&["csv"]) && file.name().to_lowercase().contains(free.key)
                })
            };
            let stated =
                given.get("settings").and_then(|settings| settings.get(free.key)).filter(|value| !is_blank(value));
            choices.extend(
                stated
                    .cloned()
                    .or_else(in_answer)
                    .or_else(|| Some(Given::Text(by_name()?.path.clone())))
                    .map(|value| (*free, value)),
            );
        }
        for (key, value) in given.get("settings").map_or(&[][..], Given::entries).iter().take(30) {
            let key = key.to_lowercase().replace('-', "_");
            let fixed = self.class.settings.get(&key).filter(|fixed| !is_same(fixed, &value.to_json()));
            if choices.iter().any(|(free, _)| free.key == key) || is_blank(value) {
            } else if fixed.is_some() {
                remarks.push(format!(
                    "The setting `{key}` is fixed by the sheet or the grader, so the value stated was not used."
                ));
            } else if !self.class.settings.contains_key(&key) {
                remarks.push(format!("A submission cannot set {}, so it was not used.", code(&key)));
            }
        }
        let all = Variant::new(choices);
        if all.built(self).is_some() {
            return all;
        }
        let mut is_valid = |choice: &Choice| match self.build(std::slice::from_ref(choice)) {
            Ok(_) => true,
            Err(error) => {
                remarks.push(format!("The setting `{}` was not used: {error:#}.", choice.0.key));
                false
            }
        };
        Variant::new(all.choices.into_iter().filter(|choice| is_valid(choice)).collect())
    }

    /// `stated`, and for the other settings what the constants of `printout` suggest, the likeliest first.
    pub fn guessed(&self, stated: &Variant, printout: &Printout) -> Vec<Variant> {
        const MOST_GUESSES: usize = 8;
        const MOST_VARIANTS: usize = 40;
        let constants = printout.constants();
        let mut ranked = vec![(0, stated.choices.clone())];
        for free in self.class.free_settings().filter(|free| !stated.states(free.key)) {
            let guesses = printout.guesses(&constants, free).into_iter().map(|guess| vec![(*free, guess)]);
            let valid = guesses.take(5 * MOST_GUESSES).filter(|choice| self.build(choice).is_ok());
            let mut options: Vec<Vec<Choice>> = valid.take(MOST_GUESSES).collect();
            // The sheet's default comes second, as the first guess may be no setting at all.
            options.insert(options.len().min(1), Vec::new());
            let with = |(rank, choices): &(usize, Vec<Choice>)| {
                Vec::from_iter((*rank..).zip(options.iter().map(|option| [&choices[..], option].concat())))
            };
            ranked = ranked.iter().flat_map(with).collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            ranked.truncate(MOST_VARIANTS);
        }
        ranked.into_iter().map(|(_, choices)| Variant::new(choices)).collect()
    }

    fn build(&self, choices: &[Choice]) -> Result<Built> {
        let mut settings: Settings = self.class.settings.clone();
        let mut stated = Stated::default();
        for (free, value) in choices {
            match free.key {
                "train_rows" => {
                    stated.train_rows = self.by_table(value, |list, table| train_rows(free, list, table))?
                }
                "start" => stated.start = self.by_table(value, |list, _| Ok(numbers(list)?.into()))?,
                "target" => stated.target = Some(self.target(value)?),
                key => _ = settings.insert(key.into(), self.admitted(free, value)?),
            }
        }
        let questions = self.class.assignment.questions(&settings, self.tables, &|path| self.open(path))?;
        Ok(Built { questions, stated: Arc::new(stated) })
    }

    fn admitted(&self, free: &Free, value: &Given) -> Result<Value> {
        let check = |list: &Given| {
            let count = list.vector().len();
            let (fewest, most) = free.values;
            let (low, high) = free.range;
            ensure!((fewest..=most).contains(&count), "it must have from {fewest} to {most} values");
            let mut values = list.vector().iter().filter_map(Given::written);
            ensure!(
                values.all(|it| it.value.is_nan() || (low..=high).contains(&it.value)),
                "it must be from {} to {}",
                number(low),
                number(high)
            );
            Ok(list.vector().iter().map(|item| item.scalar().to_json()).collect::<Vec<Value>>())
        };
        if !matches!(value, Given::Table(_)) {
            return check(value).map(|mut values| if free.values.1 == 1 { values.remove(0) } else { values.into() });
        }
        let by_table = self.by_table(value, |list, _| check(list))?;
        let named = |(name, values): (Option<String>, Vec<Value>)| {
            values.into_iter().map(move |value| Value::from(format!("{}={value}", name.as_deref().unwrap_or_default())))
        };
        Ok(by_table.into_iter().flat_map(named).collect())
    }

    /// One value for all tables, or a table of values by their names.
    fn by_table<T>(
        &self,
        value: &Given,
        read: impl Fn(&Given, Option<&Table>) -> Result<T>,
    ) -> Result<Vec<(Option<String>, T)>> {
        if !matches!(value, Given::Table(_)) {
            return Ok(vec![(None, read(value, self.tables.first())?)]);
        }
        let lists = self.tables.iter().filter_map(|table| Some((table, value.get(&table.name)?)));
        let lists = lists
            .map(|(table, list)| Ok((Some(table.name.clone()), read(list, Some(table))?)))
            .collect::<Result<Vec<_>>>()?;
        ensure!(!lists.is_empty(), "it names none of the data sets");
        Ok(lists)
    }

    fn target(&self, value: &Given) -> Result<String> {
        let table = self.tables.first().context("these exercises read no data set")?;
        let name = value.get(&table.name).unwrap_or(value).shown();
        let columns = table.rows.features.columns();
        let by_position = || columns.get(name.parse::<usize>().ok()?).filter(|column| column.as_numbers().is_some());
        match table.numeric(&name).or_else(by_position) {
            Some(column) => Ok(column.name.clone()),
            None if name.eq_ignore_ascii_case(&table.target) || name == columns.len().to_string() => Ok(String::new()),
            None => bail!("it must be a numeric column of {}", table.name),
        }
    }

    /// A file of the hand-in, by its path or just its name.
    fn open(&self, path: &Path) -> Result<Input> {
        let wanted = path.to_string_lossy().replace('\\', "/");
        if self.class.settings.values().any(|graders| graders.as_str() == Some(&wanted)) {
            return Ok(Input::open(path)?);
        }
        let name = wanted.rsplit('/').next().unwrap_or_default();
        let by_name = || self.files.iter().find(|file| file.name().eq_ignore_ascii_case(name));
        let bytes = match self.files.iter().find(|file| file.path == wanted).or_else(by_name) {
            Some(file) => file.bytes.clone(),
            None => {
                let (place, bytes) =
                    self.hand_in.neighbour(&wanted).context("it must name a file inside the submission's folder")?;
                self.neighbours.lock().unwrap_or_else(PoisonError::into_inner).push(place);
                bytes
            }
        };
        ensure!(bytes.len() <= MOST_BYTES, "the file is larger than {} MiB", MOST_BYTES >> 20);
        Ok(Input::spool(name, &bytes[..])?)
    }
}

fn numbers(list: &Given) -> Result<Vec<f64>> {
    let values = list.numbers().filter(|values| values.iter().all(|written| written.value.is_finite()));
    Ok(values.context("it must be a list of numbers")?.iter().map(|written| written.value).collect())
}

fn train_rows(free: &Free, list: &Given, table: Option<&Table>) -> Result<recipe::Listed<usize>> {
    let all = table.map_or(0, |table| table.rows.rows() + table.dropped_rows);
    let values = numbers(list)?;
    let rows: Vec<usize> = values.iter().map(|&value| value as usize).collect();
    ensure!(
        rows.iter().zip(&values).all(|(&row, &value)| row as f64 == value && row < all),
        "its positions must be from 0 to {}",
        all.saturating_sub(1)
    );
    ensure!(rows.iter().collect::<std::collections::HashSet<_>>().len() == rows.len(), "it lists a row twice");
    let (low, high) = free.range;
    ensure!(
        (low..=high).contains(&(rows.len() as f64 / all as f64)),
        "it must hold from {} to {} of the rows",
        report::percent(low),
        report::percent(high)
    );
    Ok(rows.into())
}

/// The values under `key`, in the shape of the lists and tables that hold them.
pub(crate) fn gathered(given: &Given, key: &str) -> Option<Given> {
    match given {
        Given::List(items) => items.iter().map(|item| gathered(item, key)).collect::<Option<_>>().map(Given::List),
        Given::Table(entries) => given.get(key).cloned().or_else(|| {
            let inner: Vec<_> =
                entries.iter().filter_map(|(name, value)| Some((name.clone(), gathered(value, key)?))).collect();
            (!inner.is_empty()).then_some(Given::Table(inner))
        }),
        _ => None,
    }
    .filter(|found| !is_blank(found))
}

fn is_blank(value: &Given) -> bool {
    matches!(value, Given::List(items) if items.is_empty())
        || matches!(value, Given::Text(_) if value.to_json().is_null() || value.shown().is_empty())
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        _ => a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64()),
    }
}
