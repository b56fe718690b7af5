//! The tables, and every stage that has been computed from them, so that two recipes share what they have in common.

use std::sync::Arc;

use fitlab_core::Summary;
use fitlab_core::preprocessing::{Levels, k_fold};
use fitlab_core::regression::CrossValidation;

use crate::columns::Columns;
use crate::memo::Memo;
use crate::recipe::key;
use crate::rows::{Encoded, Sides};
use crate::training::{Trained, Trainer};
use crate::{
    Bias, Encoding, Engine, Prepared, Reading, Recipe, Result, ScaledOn, Scaling, Subset, Table, Trace, claim,
};

pub struct Bench {
    pub tables: Arc<[Table]>,
    pub engine: Engine,
    encoded: Memo<Encoded>,
    sides: Memo<Sides>,
    /// Apart from the splits, which are fewer and serve every student.
    subsets: Memo<Sides>,
    folds: Memo<Vec<Vec<usize>>>,
    columns: Memo<Columns>,
    prepared: Memo<Prepared>,
    trained: Memo<Trained>,
    redrawn: Memo<f64>,
    pub(crate) glances: Memo<(CrossValidation, Trace)>,
}

impl Bench {
    pub fn new(tables: Arc<[Table]>, engine: Engine) -> Self {
        Self {
            tables,
            engine,
            encoded: Memo::default(),
            sides: Memo::default(),
            subsets: Memo::default(),
            folds: Memo::default(),
            columns: Memo::default(),
            prepared: Memo::default(),
            trained: Memo::default(),
            redrawn: Memo::default(),
            glances: Memo::default(),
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
        let prepare = || {
            let all_folds = self.sides(recipe, Subset::All)?;
            let sides =
                if recipe.subset == Subset::All { all_folds.clone() } else { self.sides(recipe, recipe.subset)? };
            let seen = if recipe.encodes_before_split { &sides.encoded.summary } else { &sides.train_summary };
            let columns = self.columns(recipe, &sides.encoded, seen)?;
            Ok(Prepared::new(sides, &all_folds, columns, recipe))
        };
        let size = |prepared: &Prepared| size(prepared.summary.features(), prepared.summary.rows());
        self.prepared.get(Self::key_of_columns(recipe), prepare, size)
    }

    /// Those that the rows behind `seen` call for. Most splits see the same levels.
    fn columns(&self, recipe: &Recipe, encoded: &Encoded, seen: &Summary) -> Result<Arc<Columns>> {
        let levels = if recipe.encoding == Encoding::FullOneHot { Levels::All } else { Levels::DropFirst };
        let is_seen: Vec<bool> = seen.means().iter().skip(encoded.numeric).map(|&share| share > 0.0).collect();
        let key = key(&(Self::rows_of(recipe), recipe.encoding, is_seen));
        self.columns.get(key, || Ok(encoded.encoder.refit(seen, levels)), |(_, columns)| 20 * columns.len())
    }

    fn sides(&self, recipe: &Recipe, subset: Subset) -> Result<Arc<Sides>> {
        let table = &self.tables[recipe.table];
        let split = || match subset {
            Subset::All => {
                let encoded = self.encoded.get(key(&Self::rows_of(recipe)), || Encoded::new(table, recipe), |_| 0)?;
                Sides::split(encoded, table, &recipe.split)
            }
            Subset::Fold { number, of, seed } => {
                let all = self.sides(recipe, Subset::All)?;
                let n = all.train.len();
                all.holding_out(&self.folds.get(key(&(n, of, seed)), || Ok(k_fold(n, of, seed)?), |_| n)?[number])
            }
            Subset::Resample { number, seed } => self.sides(recipe, Subset::All)?.resampled(number, seed),
        };
        let size = |sides: &Sides| size(sides.train_summary.features(), table.rows.rows());
        let memo = if subset == Subset::All { &self.sides } else { &self.subsets };
        memo.get(key(&(Self::rows_of(recipe), &recipe.split, subset)), split, size)
    }

    pub(crate) fn trainer(&self, recipe: Recipe) -> Result<Trainer> {
        Ok(Trainer { prepared: self.prepared(&recipe)?, recipe, engine: self.engine })
    }

    /// The final loss of `trainer` under the draws of one more `seed`.
    pub(crate) fn redrawn_loss(&self, trainer: &Trainer, seed: u32) -> Result<f64> {
        self.redrawn.get(key(&(&trainer.recipe, seed)), || claim::redrawn_loss(trainer, seed), |_| 50).map(|loss| *loss)
    }

    pub(crate) fn trained(&self, key: Vec<u8>, recipe: Recipe) -> Result<Arc<Trained>> {
        // A check solves for a minimum as fast as it could look it up.
        if self.engine == Engine::Checking && recipe.method.ends_at_minimum() && recipe.penalty.lambda > 0.0 {
            return self.trainer(recipe)?.finish().map(Arc::new);
        }
        self.trained.get(key, || self.trainer(recipe)?.finish(), |trained| size(trained.outcome.end.x.len(), 0) / 4)
    }
}

/// Roughly the numbers that a stage keeps alive.
fn size(features: usize, rows: usize) -> usize {
    2 * features * features + rows + 500
}
