//! The words of a sheet.

use report::{Block, Span};

/// A sheet's text file, cut into its sections.
///
/// ```text
/// # The title
/// The subtitle
/// Macros that every section can use.
/// ## [settings] Data and settings
/// How we read the sheet.
/// ## A chapter
/// ### [1.a] An exercise in it
/// Task: what is asked.
///
/// Its text, as `report::prose` describes it.
/// ## [conclusion] A section with no task is no exercise
/// ```
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub title: String,
    pub subtitle: String,
    pub macros: String,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    /// Empty for the heading of a chapter.
    pub id: String,
    pub title: String,
    pub is_nested: bool,
    pub task: Option<String>,
    pub template: String,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().peekable();
        let title = lines.next().unwrap_or_default().trim_start_matches("# ").into();
        let mut script = Self { title, subtitle: lines.next().unwrap_or_default().into(), ..Self::default() };
        while let Some(line) = lines.next() {
            let heading = line.strip_prefix("## ").or(line.strip_prefix("### "));
            match (heading, line.strip_prefix("Task: "), script.sections.last_mut()) {
                (Some(heading), ..) => {
                    let (id, title) =
                        heading.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or(("", heading));
                    let is_nested = line.starts_with("###");
                    script.sections.push(Section {
                        id: id.into(),
                        title: title.into(),
                        is_nested,
                        ..Section::default()
                    });
                }
                (_, Some(task), Some(section)) => {
                    let rest = std::iter::from_fn(|| lines.next_if(|line| !line.is_empty()));
                    section.task = Some([task].into_iter().chain(rest).collect::<Vec<_>>().join(" "));
                }
                (.., section) => {
                    *section.map_or(&mut script.macros, |section| &mut section.template) += &format!("{line}\n")
                }
            }
        }
        script
    }

    pub fn exercises(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.task.is_some())
    }

    /// The exercises that `ids` name, in the sheet's order: all for none, and `1` for every `1.*`.
    pub(crate) fn select(&self, ids: &[String]) -> anyhow::Result<Vec<String>> {
        if let Some(unknown) = ids.iter().find(|id| !self.knows(id)) {
            let known: Vec<&str> = self.exercises().map(|exercise| exercise.id.as_str()).collect();
            anyhow::bail!("there is no exercise {unknown:?}; the exercises are {} (see --list)", known.join(", "));
        }
        let is_wanted = |exercise: &&Section| ids.is_empty() || ids.iter().any(|id| exercise.is_named_by(id));
        Ok(self.exercises().filter(is_wanted).map(|exercise| exercise.id.clone()).collect())
    }

    pub(crate) fn knows(&self, id: &str) -> bool {
        self.exercises().any(|exercise| exercise.is_named_by(id))
    }
}

impl Section {
    fn is_named_by(&self, id: &str) -> bool {
        id.eq_ignore_ascii_case(&self.id) || self.id.split_once('.').is_some_and(|(group, _)| group == id)
    }

    /// A task with formulas or several lines is Markdown.
    pub(crate) fn task_block(&self) -> Option<Block> {
        let task = self.task.as_ref()?.trim();
        let is_markdown = task.contains(['$', '\n']);
        Some(if is_markdown {
            Block::Quote { label: "Task".into(), spans: Span::markdown(task) }
        } else {
            Block::Task(task.into())
        })
    }

    pub(crate) fn heading(&self) -> String {
        let is_numbered = self.task.is_some() && self.id.starts_with(|c: char| c.is_ascii_digit());
        if is_numbered { format!("{}  {}", self.id, self.title) } else { self.title.clone() }
    }
}
