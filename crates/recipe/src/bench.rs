//! The tables, and every stage that has been computed from them, so that two recipes share what they have in common.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::recipe::key;
use crate::rows::{Encoded, Sides};
use crate::training::{Trained, Trainer};
use crate::{Bias, Encoding, Engine, Prepared, Reading, Recipe, Result, ScaledOn, Scaling, Subset, Table};

pub struct Bench {
    pub tables: Arc<[Table]>,
    pub engine: Engine,
    encoded: Memo<Encoded>,
    sides: Memo<Sides>,
    prepared: Memo<Prepared>,
    trained: Memo<Trained>,
    attainable: Memo<RangeInclusive<f64>>,
}

impl Bench {
    pub fn new(tables: Arc<[Table]>, engine: Engine) -> Self {
        Self {
            tables,
            engine,
            encoded: Memo::default(),
            sides: Memo::default(),
            prepared: Memo::default(),
            trained: Memo::default(),
            attainable: Memo::default(),
        }
    }

    /// `recipe` with each choice that can have no effect set to its default, so that equal runs have equal keys.
    pub(crate) fn effective(&self, recipe: &Recipe) -> Recipe {
        let table = &self.tables[recipe.table];
        let default = Recipe::on(0);
        let mut r = Recipe { reading: Reading::of(default.reading.measure), ..recipe.clone() };
        r.drops_first_row &= table.lacks_header;
        if !table.has_words() {
            r.encoding = default.encoding;
        }
        r.encodes_before_split &= table.has_words() && r.encoding != Encoding::IntegerCodes;
        let is_fold = matches!(r.subset, Subset::Fold { .. });
        if r.scaling == Scaling::Unscaled || (r.scaled_on == ScaledOn::AllFolds && !is_fold) {
            r.scaled_on = default.scaled_on;
        }
        if r.method.step().is_none() {
            r.gradient = default.gradient;
        }
        if r.bias == Bias::Last && !r.gradient.is_sequential {
            r.bias = Bias::First;
        }
        if r.method.ends_at_minimum() {
            r.start = default.start;
            r.stop = default.stop;
        }
        if r.penalty.lambda == 0.0 {
            r.penalty = default.penalty;
        }
        if r.scaling == Scaling::Unscaled {
            r.held_out_scaling = default.held_out_scaling;
        }
        r
    }

    /// What a recipe's prepared rows depend on.
    pub(crate) fn key_of_columns(r: &Recipe) -> Vec<u8> {
        key(&(
            Self::rows_of(r),
            &r.split,
            r.subset,
            r.encoding,
            r.encodes_before_split,
            r.scaling,
            r.scales_one_hot,
            r.scaled_on,
        ))
    }

    fn rows_of(r: &Recipe) -> impl serde::Serialize {
        (r.table, r.drops_first_row, &r.target, r.target_in_features, r.degree, r.encoding == Encoding::IntegerCodes)
    }

    pub(crate) fn prepared(&self, recipe: &Recipe) -> Result<Arc<Prepared>> {
        let prepare =
            || Ok(Prepared::new(self.sides(recipe, recipe.subset)?, &*self.sides(recipe, Subset::All)?, recipe));
        self.prepared.get(Self::key_of_columns(recipe), prepare, |prepared| size(prepared.summary.features(), 0))
    }

    fn sides(&self, recipe: &Recipe, subset: Subset) -> Result<Arc<Sides>> {
        let table = &self.tables[recipe.table];
        let split = || {
            if subset != Subset::All {
                return self.sides(recipe, Subset::All)?.subset(subset);
            }
            let encoded = self.encoded.get(key(&Self::rows_of(recipe)), || Encoded::new(table, recipe), |_| 0)?;
            Sides::split(encoded, table, &recipe.split)
        };
        let size = |sides: &Sides| size(sides.train_summary.features(), table.rows.rows());
        self.sides.get(key(&(Self::rows_of(recipe), &recipe.split, subset)), split, size)
    }

    pub(crate) fn trainer(&self, recipe: Recipe) -> Result<Trainer> {
        Ok(Trainer { prepared: self.prepared(&recipe)?, recipe, engine: self.engine })
    }

    pub(crate) fn attainable(
        &self,
        trainer: &Trainer,
        draws: u32,
        find: fn(&Trainer, u32) -> Result<RangeInclusive<f64>>,
    ) -> Result<Arc<RangeInclusive<f64>>> {
        self.attainable.get(key(&(&trainer.recipe, draws)), || find(trainer, draws), |_| 100)
    }

    pub(crate) fn trained(&self, key: Vec<u8>, recipe: Recipe) -> Result<Arc<Trained>> {
        self.trained.get(key, || self.trainer(recipe)?.finish(), |trained| size(trained.outcome.end.x.len(), 0) / 4)
    }
}

/// Roughly the numbers that a stage keeps alive.
fn size(features: usize, rows: usize) -> usize {
    2 * features * features + rows + 500
}

/// Values by key. Two threads may compute the same one, which is harmless, where waiting could deadlock a thread pool.
struct Memo<T>(Mutex<(ByKey<T>, usize)>);

type ByKey<T> = HashMap<Vec<u8>, Arc<T>>;

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    /// Once it holds this many numbers, it starts afresh.
    const CAPACITY: usize = 1 << 23;

    fn get(&self, key: Vec<u8>, compute: impl FnOnce() -> Result<T>, size: impl Fn(&T) -> usize) -> Result<Arc<T>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().0.get(&key) {
            return Ok(known.clone());
        }
        let value = Arc::new(compute()?);
        let (values, held) = &mut *lock();
        if *held > Self::CAPACITY {
            values.clear();
            *held = 0;
        }
        *held += size(&value);
        values.insert(key, value.clone());
        Ok(value)
    }
}
