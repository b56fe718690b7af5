//! A named edit of a recipe.

use crate::Recipe;
use crate::catalogue::CATALOGUE;

/// The choice that a departure changes. Two departures of one field exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    Rows,
    Features,
    Split,
    Folds,
    Encoding,
    Levels,
    Scaling,
    ScaledOn,
    HeldOutScaling,
    Bias,
    Start,
    LossMean,
    LossHalf,
    Penalty,
    PenalizedBias,
    Batch,
    Order,
    Gradient,
    Update,
    LineSearch,
    Stopping,
    Counting,
    Measure,
    Sides,
    Moment,
    Circle,
}

/// Whether it is a mistake or a free choice is for each sheet to say. Where it cannot apply, its edit does nothing.
#[derive(Debug)]
pub struct Departure {
    pub name: &'static str,
    pub field: Field,
    pub(crate) edit: fn(&mut Recipe),
    /// What the student did.
    pub habit: &'static str,
    /// What to do where that is a mistake.
    pub advice: &'static str,
    /// Tried only on a sheet that names it, and there in place of this other departure, if any.
    pub stands_for: Option<&'static str>,
}

impl Departure {
    pub fn all() -> &'static [Self] {
        CATALOGUE
    }

    /// Panics if the catalogue has no such name.
    pub fn named(name: &str) -> &'static Self {
        CATALOGUE.iter().find(|departure| departure.name == name).unwrap_or_else(|| panic!("no departure `{name}`"))
    }
}

/// One name can have several entries, each with its own constant.
impl PartialEq for Departure {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
