//! A sheet file as a [`Definition`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assignment::{Definition, Exercise, Plan, Ranges, Script, Section, Sources, Target};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use grading::Step::{Index, Key};
use grading::{Open, Rules};
use recipe::{Method, Split, Step, Table};
use report::{Block, code, listed};
use serde_json::Value;

use crate::answers::Task;
use crate::choices::{Experiment, Settings};
use crate::file::{self, Ask, Choices, File, Text};
use crate::{freedom, pages, words};

const MOST_EXERCISES: usize = 200;
const MOST_VALUES: usize = 200;

pub struct FileSheet {
    path: PathBuf,
    name: String,
    file: File,
    script: Script,
    rules: Rules,
}

impl FileSheet {
    pub fn read(path: &Path) -> Result<Self> {
        let text = Text { path, text: data::Input::open(path)?.read_to_string(1 << 20)? };
        let file = text.parse()?;
        let base = file.recipe.get_ref();
        let rules = freedom::rules(&base.free, Settings::of(base).test_fraction.unwrap_or(0.2), &text)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        let sheet = Self { path: path.into(), name, script: script(&file), file, rules };
        if sheet.base().data.is_none() {
            return Err(text.error(sheet.file.recipe.span().start, "missing key `data`"));
        }
        let mut ids = HashSet::from(["settings".to_owned()]);
        for exercise in &sheet.file.exercise {
            let id = &exercise.get_ref().id;
            let is_word = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
            let is_new = ids.insert(id.to_lowercase().replace(['.', '_'], "-"));
            let fault = match sheet.fault(exercise.get_ref()) {
                _ if !is_word || !is_new => {
                    Some("each exercise needs an id of its own, of letters, digits and dots".into())
                }
                _ if ids.len() > MOST_EXERCISES + 1 => Some(format!("a sheet has at most {MOST_EXERCISES} exercises")),
                fault => fault,
            };
            fault.map_or(Ok(()), |fault| Err(text.error(exercise.span().start, &fault)))?;
        }
        Ok(sheet)
    }

    fn base(&self) -> &Choices {
        self.file.recipe.get_ref()
    }

    /// What keeps an exercise from being solved or checked.
    fn fault(&self, exercise: &file::Exercise) -> Option<String> {
        let Choices { data, test_data, target, features, exclude, categorical, numeric, free, .. } = &exercise.with;
        let names_columns = [features, exclude, categorical, numeric].iter().any(|names| !names.is_empty());
        if data.is_some() || test_data.is_some() || target.is_some() || names_columns || !free.is_empty() {
            return Some("the data, its columns and `free` belong under [recipe], not in `with`".into());
        }
        let tasks = self.tasks(exercise, &Choices::default());
        let Some(Experiment { recipe, validation }) =
            tasks.first().map(|task| &task.experiment).filter(|_| tasks.len() <= MOST_VALUES)
        else {
            return Some(format!("a sweep needs from 1 to {MOST_VALUES} values"));
        };
        let needs = |ask: Ask| match ask {
            _ if ask.needs_test_rows() && matches!(recipe.split, Split::None) => Some("a `split` or `test_data`"),
            Ask::CvMse | Ask::BestLambda if validation.is_none() => Some("`cross_validation`"),
            Ask::ExitIteration | Ask::LossCurve if recipe.method.ends_at_minimum() => {
                Some("a method with a given step or step rule")
            }
            Ask::LossCurve if recipe.has_own_draws() => Some("a run with no random start or shuffle"),
            _ => None,
        };
        let lacking =
            exercise.asks.iter().find_map(|&ask| Some(format!("`{}` needs {}", ask.key().name(), needs(ask)?)));
        let is_sgd = matches!(recipe.method, Method::Sgd { .. });
        let is_cut_up = exercise.sweep.is_some() || exercise.first.is_some() || validation.is_some();
        let fault = if matches!(recipe.method, Method::Sgd { step: Step::Round { .. }, .. }) {
            "the method `sgd` needs a `step`".into()
        } else if is_sgd && (recipe.penalty.lambda > 0.0 || validation.is_some()) {
            "the method `sgd` takes no penalty".into()
        } else if validation.as_ref().is_some_and(|it| !(1..=MOST_VALUES).contains(&it.lambdas.len())) {
            format!("`lambdas` needs from 1 to {MOST_VALUES} values")
        } else if recipe.has_own_draws() && is_cut_up && !exercise.asks.is_empty() {
            "a random run is verified by all its weights, so it allows no `sweep`, `first` or `cross_validation`".into()
        } else {
            return lacking;
        };
        Some(fault)
    }

    fn experiment(&self, layers: &[&Choices]) -> Experiment {
        Experiment::of(&[&[self.base()], layers].concat(), self.base().test_data.is_some())
    }

    /// Its one run, or those of its sweep.
    fn tasks(&self, exercise: &file::Exercise, settings: &Choices) -> Vec<Task> {
        let task = |value: Option<f64>, point: &Settings| Task {
            experiment: self.experiment(&[settings, &exercise.with, &point.as_choices()]),
            asks: exercise.asks.clone(),
            first: exercise.first.map_or(usize::MAX, |first| first.0),
            value,
        };
        match &exercise.sweep {
            Some(sweep) => sweep.points().1.iter().map(|(value, point)| task(Some(*value), point)).collect(),
            None => vec![task(None, &Settings::default())],
        }
    }

    /// What an exercise does otherwise than the sheet's recipe, and what it asks for.
    fn statement(tasks: &[Task], swept: Option<&str>, common: &[words::Statement], table: &Table) -> Vec<Block> {
        let own = words::describe(&tasks[0].experiment, table, swept);
        let mut blocks: Vec<Block> =
            own.iter().filter(|it| !common.contains(it)).flat_map(words::Statement::blocks).collect();
        let values = listed(tasks.iter().filter_map(|task| task.value.map(words::exactly)));
        blocks.extend(swept.map(|name| Block::Text(format!("The values of {} are {values}.", code(name)))));
        let first = if tasks[0].first == usize::MAX {
            String::new()
        } else {
            format!(" Of weights and predictions, the first {} are enough.", tasks[0].first)
        };
        let asked: Vec<&str> =
            tasks[0].asks.iter().map(|ask| ask.key().hint().trim_end_matches(", as a list")).collect();
        blocks.extend((!asked.is_empty()).then(|| Block::Text(format!("Give {}.{first}", asked.join("; ")))));
        blocks
    }
}

fn script(file: &File) -> Script {
    let section = |exercise: &file::Exercise| Section {
        id: exercise.id.clone(),
        title: exercise.title.clone().unwrap_or_else(|| "Exercise".into()),
        task: Some(exercise.text.clone()),
        template: if is_computed(exercise) {
            include_str!("solution.md.j2")
        } else {
            "This exercise is marked by hand."
        }
        .into(),
        is_nested: false,
    };
    let settings = Section { id: "settings".into(), title: "Data and method".into(), ..Section::default() };
    let sections =
        [settings].into_iter().chain(file.exercise.iter().map(|exercise| section(exercise.get_ref()))).collect();
    Script { title: file.title.clone(), subtitle: file.subtitle.clone(), macros: String::new(), sections }
}

fn is_computed(exercise: &file::Exercise) -> bool {
    !exercise.asks.is_empty() || exercise.sweep.is_some()
}

impl Definition for FileSheet {
    fn name(&self) -> &str {
        &self.name
    }

    fn invocation(&self) -> String {
        format!("fitlab sheet {}", cli::shell_quoted(&self.path.file_name().unwrap_or_default().to_string_lossy()))
    }

    fn script(&self) -> &Script {
        &self.script
    }

    fn rules(&self) -> Rules {
        self.rules.clone()
    }

    fn ranges(&self) -> Ranges {
        let file::Variants { rows, seed, step, lambda, max_iterations } = self.file.variants;
        let constants = [
            seed.map(|range| ("seed", range.map(f64::from), true)),
            step.map(|range| ("step", range.map(|end| end.0), false)),
            lambda.map(|range| ("lambda", range.map(|end| end.0), false)),
            max_iterations.map(|range| ("max_iterations", range.map(|end| end.0 as f64), true)),
        ];
        let ordered = |(name, [a, b], is_whole): (&'static str, [f64; 2], bool)| (name, [a.min(b), a.max(b)], is_whole);
        Ranges {
            rows: rows.map_or(Ranges::default().rows, |share| share.0),
            constants: constants.into_iter().flatten().map(ordered).collect(),
        }
    }

    fn with_flags(&self, command: Command) -> Command {
        Settings::augment_args(command)
    }

    fn settings(&self, matches: &ArgMatches) -> Result<grading::Settings> {
        let as_map = |settings: Settings| serde_json::from_value::<grading::Settings>(serde_json::to_value(settings)?);
        let mut settings = as_map(Settings::of(self.base()))?;
        settings
            .extend(as_map(Settings::from_arg_matches(matches)?)?.into_iter().filter(|(_, given)| !given.is_null()));
        Ok(settings)
    }

    fn load(&self, _: &grading::Settings, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        let Choices { data, test_data, target, features, exclude, categorical, numeric, .. } = self.base().clone();
        let beside = |path: PathBuf| self.path.parent().unwrap_or(Path::new("")).join(path);
        sources.default_to(
            &beside(data.unwrap_or_default()),
            data::Roles { target, features, exclude, categorical, numeric },
        );
        let reader = sources.readers(&[])?.remove(0);
        let train = sources.load(&reader, Target::NamedOrLast(""))?;
        let test = test_data.map(|path| sources.open(&beside(path))).transpose()?;
        let test = test.map(|reader| sources.load_like(&reader, &train)).transpose()?;
        let stem = sources.own_file().and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        Ok(vec![test.into_iter().fold(Table::new(&stem, train), |table, test| table.with_test_rows(test.rows))])
    }

    fn exercises(&self, settings: &grading::Settings, tables: &[Table], _: Open) -> Result<Vec<Exercise>> {
        // Through the parser of the flags, so that a student's settings meet the same checks.
        let mut changed = self.settings(&assignment::parse_settings(self, settings)?)?;
        let own = serde_json::to_value(Settings::of(self.base()))?;
        changed.retain(|key, value| own[key] != *value);
        let settings = serde_json::from_value::<Settings>(Value::Object(changed))?.as_choices();

        let mut plan = Plan::new(());
        let common = tables
            .first()
            .map(|table| words::describe(&self.experiment(&[&settings]), table, None))
            .unwrap_or_default();
        let free = self.base().free.iter().map(|word| word.get_ref().replace('_', " "));
        let free = Some(listed(free)).filter(|free| !free.is_empty());
        let free = free.map(|free| {
            Block::Text(format!(
                "You may choose otherwise in: {free}. State any constant that you choose with your answers."
            ))
        });
        plan.add("settings").stating(common.iter().flat_map(words::Statement::blocks).chain(free).collect());

        let mut methods = HashSet::new();
        for exercise in self.file.exercise.iter().map(|exercise| exercise.get_ref()) {
            let tasks = self.tasks(exercise, &settings);
            let swept = exercise.sweep.as_ref().map(|sweep| sweep.points().0);
            plan.add(&exercise.id).worth(exercise.points.map_or(1.0, |points| points.0));
            plan.stating(
                tables.first().map(|table| Self::statement(&tasks, swept, &common, table)).unwrap_or_default(),
            );
            if !is_computed(exercise) {
                continue;
            }
            for (i, task) in tasks.iter().cloned().enumerate() {
                plan.part(
                    if swept.is_some() { vec![Key("runs".into()), Index(i)] } else { Vec::new() },
                    move |(), lab| task.answer(lab),
                );
            }
            let id = exercise.id.clone();
            let shows_source = methods.insert(std::mem::discriminant(&tasks[0].experiment.recipe.method));
            plan.explain(move |(), lab| {
                Ok(pages::solution(&id, &tasks, swept, lab)?.with("shows_source", &shows_source))
            });
        }
        plan.finish()
    }
}
