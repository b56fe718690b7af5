//! The grader's own points for exercises, and prices for mistakes.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use recipe::Departure;

use crate::class::Outline;
use crate::verdict::{DIVERGED, UNTRAINED};

#[derive(Default)]
pub struct Rubric {
    /// By exercise id, or by `causes.` and a cause's name.
    values: HashMap<String, f64>,
}

impl Rubric {
    /// A TOML file of `"id" = points`, and under `[causes]` of `name = the share of the points that it keeps`.
    pub fn read(path: &Path, ids: &[&str]) -> Result<Self> {
        let is_cause =
            |name: &str| [DIVERGED, UNTRAINED].contains(&name) || Departure::all().iter().any(|it| it.name == name);
        let is_known = |key: &str| key.strip_prefix("causes.").map_or(ids.contains(&key), is_cause);
        let text = data::Input::open(path)?.read_to_string(1 << 20)?;
        let mut values = HashMap::new();
        for (key, value) in crate::by_exercise(path, &text, "points", &is_known)? {
            let (most, range) = if key.starts_with("causes.") {
                (1.0, "a share from 0 to 1")
            } else {
                (f64::MAX, "zero or a positive number")
            };
            let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let number = number.filter(|number| (0.0..=most).contains(number));
            values.insert(
                key.clone(),
                number.with_context(|| format!("{}: the value for {key} must be {range}", path.display()))?,
            );
        }
        Ok(Self { values })
    }

    pub(crate) fn points(&self, exercise: &Outline) -> Option<f64> {
        self.values.get(&exercise.id).copied().or(exercise.points)
    }

    pub(crate) fn share_kept(&self, cause: &str) -> f64 {
        self.values.get(&format!("causes.{cause}")).copied().unwrap_or(0.0)
    }
}
