//! How an exercise is answered and explained.

use std::sync::Arc;

use anyhow::Result;
use grading::{Answer, Part, Step};
use minijinja::Value;
use recipe::Lab;
use report::{Block, File, Plot};

pub struct Exercise {
    pub(crate) id: String,
    pub(crate) points: Option<f64>,
    /// With none, it is a section of the report and no exercise, as a conclusion is.
    pub(crate) parts: Vec<Part>,
    pub(crate) pages: Vec<Box<Explain>>,
    /// What students are told besides the task.
    pub(crate) statement: Vec<Block>,
}

type Explain = dyn Fn(&Lab) -> Result<Page> + Send + Sync;

/// What an exercise's text is filled with, besides `answer`, `settings`, `tables`, `data` and `textbook`.
#[derive(Default)]
pub struct Page {
    pub(crate) values: Vec<(&'static str, Value)>,
    pub(crate) figures: Vec<(String, Vec<Plot>)>,
    pub(crate) files: Vec<File>,
    /// What the user must be told about a file that was read.
    pub(crate) notes: Vec<String>,
}

/// A [`Page`] with these values, each under the name of its variable or the one before `=>`.
#[macro_export]
macro_rules! page {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($($name:ident $(=> $value:expr)?),* $(,)?) => {
        $crate::Page::default()$(.with(stringify!($name), &$crate::page!(@value $name $($value)?)))*
    };
}

impl Page {
    #[must_use]
    pub fn with(mut self, name: &'static str, value: &impl serde::Serialize) -> Self {
        self.values.push((name, minijinja::value::Serde(value).into()));
        self
    }

    /// The text places it by this name, and gives it its caption.
    #[must_use]
    pub fn figure(mut self, name: impl Into<String>, panels: impl IntoIterator<Item = Plot>) -> Self {
        self.figures.push((name.into(), panels.into_iter().collect()));
        self
    }

    /// A further file for the output folder.
    #[must_use]
    pub fn file(mut self, name: String, bytes: Vec<u8>) -> Self {
        self.files.push((name, bytes));
        self
    }

    #[must_use]
    pub fn noting(mut self, notes: &[String]) -> Self {
        self.notes.extend_from_slice(notes);
        self
    }
}

/// Lists a sheet's exercises. Each of their functions gets `S`, which is usually the sheet's settings, and a lab.
pub struct Plan<S> {
    state: Arc<S>,
    exercises: Vec<Exercise>,
}

impl<S: Send + Sync + 'static> Plan<S> {
    pub fn new(state: S) -> Self {
        Self { state: Arc::new(state), exercises: Vec::new() }
    }

    /// Starts an exercise. The other methods add to it.
    pub fn add(&mut self, id: &str) -> &mut Self {
        self.exercises.push(Exercise {
            id: id.into(),
            points: None,
            parts: Vec::new(),
            pages: Vec::new(),
            statement: Vec::new(),
        });
        self
    }

    pub fn worth(&mut self, points: f64) -> &mut Self {
        self.last().points = Some(points);
        self
    }

    pub fn stating(&mut self, statement: Vec<Block>) -> &mut Self {
        self.last().statement = statement;
        self
    }

    pub fn answer<A: Answer>(&mut self, answer: impl Fn(&S, &Lab) -> Result<A> + Send + Sync + 'static) -> &mut Self {
        self.part(Vec::new(), answer)
    }

    /// A piece of the answer that is checked by itself.
    pub fn part<A: Answer>(
        &mut self,
        path: Vec<Step>,
        answer: impl Fn(&S, &Lab) -> Result<A> + Send + Sync + 'static,
    ) -> &mut Self {
        let state = self.state.clone();
        self.last().parts.push(Part::new(path, move |lab| answer(&state, lab)));
        self
    }

    pub fn explain(&mut self, page: impl Fn(&S, &Lab) -> Result<Page> + Send + Sync + 'static) -> &mut Self {
        let state = self.state.clone();
        self.last().pages.push(Box::new(move |lab| page(&state, lab)));
        self
    }

    pub fn finish(self) -> Result<Vec<Exercise>> {
        Ok(self.exercises)
    }

    fn last(&mut self) -> &mut Exercise {
        self.exercises.last_mut().expect("`add` comes first")
    }
}
