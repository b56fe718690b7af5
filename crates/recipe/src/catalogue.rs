//! Every known way in which students depart from a reference. An entry added here serves every sheet.

use crate::departure::{Departure, Field};
use crate::recipe::*;

/// A table, which rustfmt would spread over 400 lines.
#[rustfmt::skip]
pub(crate) static CATALOGUE: &[Departure] = &[
    entry("first_row_as_header", Field::Rows, |r| r.drops_first_row = true,
        "The file's first row is taken for a header, and so is lost.",
        "The file has no header: read it with `header=None`."),
    entry("target_in_features", Field::Features, |r| r.target_in_features = true,
        "The target is still among the features, so the model copies it.", "Drop its column from X."),
    entry("permutation_split", Field::Split, |r| split_by(r, Splitter::Permutation),
        "You split the rows by `np.random.permutation`.", "Split them as the sheet says."),
    entry("sample_split", Field::Split, |r| split_by(r, Splitter::Sample),
        "You split the rows by `DataFrame.sample`.", "Split them as the sheet says."),
    entry("mask_split", Field::Split, |r| split_by(r, Splitter::Mask),
        "You split the rows by a random mask.", "Split them as the sheet says."),
    entry("scikit_learn_split", Field::Split, |r| split_by(r, Splitter::ScikitLearn),
        "You split the rows by `train_test_split`.", "Split them as the sheet says."),
    entry("unshuffled_split", Field::Split, |r| split_by(r, Splitter::InOrder),
        "You split the rows in the file's order.", "Shuffle them first, since a file is often sorted."),
    entry("unshuffled_folds", Field::Folds, |r| if let Subset::Fold { seed, .. } = &mut r.subset { *seed = None },
        "Your folds are runs of consecutive training rows.", "Shuffle the rows before you cut them into folds."),
    entry("integer_codes", Field::Encoding, |r| r.encoding = Encoding::IntegerCodes,
        "You number the levels of a column of words.", "That claims an order which they lack: one-hot encode them."),
    entry("dropped_level", Field::Encoding, |r| r.encoding = Encoding::DroppedLevel,
        "You drop the first level of each column of words.", "Keep a column for every level."),
    entry("full_one_hot", Field::Encoding, |r| r.encoding = Encoding::FullOneHot,
        "You keep a column for every level.", "Drop the first level of each column of words."),
    entry("encoded_before_split", Field::Levels, |r| r.encodes_before_split = true,
        "You one-hot encode before the split.", "Take the levels from the training rows only."),
    entry("sample_std", Field::Scaling, |r| if r.scaling == Scaling::Standard { r.scaling = Scaling::SampleStd },
        "Your standard deviation divides by n − 1.", "Divide by n."),
    entry("min_max", Field::Scaling, |r| r.scaling = Scaling::MinMax,
        "You scale the columns to run from 0 to 1.", "Treat them as the sheet says."),
    entry("unscaled", Field::Scaling, |r| r.scaling = Scaling::Unscaled,
        "You leave the columns unscaled.", "Scale each as the sheet says."),
    entry("standardized", Field::Scaling, |r| r.scaling = Scaling::Standard,
        "You standardize the columns.", "Treat them as the sheet says."),
    entry("scaled_before_split", Field::ScaledOn, |r| r.scaled_on = ScaledOn::AllRows,
        "You scale before the split, which lets the held-out rows leak into training.",
        "Take the statistics from the training rows only."),
    entry("scaled_before_folds", Field::ScaledOn, |r| r.scaled_on = ScaledOn::AllFolds,
        "You scale once, on all training rows, and not again in each fold.",
        "Take the statistics from each fold's own training rows."),
    entry("test_scaled_by_own", Field::HeldOutScaling, |r| r.held_out_scaling = HeldOutScaling::Own,
        "The test rows are scaled with their own mean and spread.", "Use those of the training rows."),
    entry("own_mean", Field::HeldOutScaling, |r| r.held_out_scaling = HeldOutScaling::Own,
        "The new points are normalized with their own mean and standard deviation.",
        "Use those of the training rows.")
        .only_where_named("test_scaled_by_own"),
    entry("raw_new_points", Field::HeldOutScaling, |r| r.held_out_scaling = HeldOutScaling::None,
        "The rows that you predict are not scaled.", "Scale them with the statistics of the training rows first."),
    entry("bias_last", Field::Bias, |r| r.bias = Bias::Last,
        "Your bias is the last weight.", "List it first."),
    entry("no_bias", Field::Bias, |r| r.bias = Bias::None,
        "Your model has no bias, or it is stuck at zero.",
        "Put a column of ones in front of the features, and do not scale it."),
    entry("zeros_start", Field::Start, |r| if !matches!(r.start, Start::Listed(_)) { r.start = Start::Zeros },
        "Your weights start at zero.", "Start them as the sheet says.").only_where_named(""),
    entry("ones_start", Field::Start, |r| if !matches!(r.start, Start::Listed(_)) { r.start = Start::Ones },
        "Your weights start at one.", "Start them as the sheet says."),
    entry("mean_loss", Field::LossMean, |r| r.loss.is_mean |= !r.method.ends_at_minimum(),
        "Your loss is divided by the number of rows, which shortens every step.",
        "The sheet's loss is the plain sum."),
    entry("mean_gradient", Field::LossMean, |r| r.gradient.divisor = Some(Divisor::Rows),
        "The gradient is divided by the number of rows.", "The loss is a sum, so use Xᵀ(Xw − t) as it is.")
        .only_where_named("mean_loss"),
    entry("summed_loss", Field::LossMean, |r| r.loss.is_mean &= r.method.ends_at_minimum(),
        "Your loss is a sum over the rows.", "Divide it by their number."),
    entry("half_loss", Field::LossHalf, |r| r.loss.is_halved |= !r.method.ends_at_minimum(),
        "Your loss, or its gradient, has a factor ½.", "The gradient of the squared errors is 2Xᵀ(Xw − y)."),
    entry("unhalved_loss", Field::LossHalf, |r| r.loss.is_halved &= r.method.ends_at_minimum(),
        "Your loss has no factor ½, which doubles every step.", "Halve the loss and its gradient."),
    entry("double_gradient", Field::Gradient, |r| r.gradient.factor = 2.0,
        "The gradient is twice that of your loss.", "The ½ in the loss cancels the 2 of the square.")
        .only_where_named("unhalved_loss"),
    entry("step_over_weights", Field::Gradient, |r| r.gradient.is_per_weight = true,
        "The step is divided by the number of weights.", "Look for a `len(w)` or a `shape[1]` where none belongs."),
    entry("lambda_times_n", Field::Penalty, |r| r.penalty.is_per_row = true,
        "The penalty is added to the mean squared error, so λ acts n times too strongly.",
        "Add it to the sum, or divide it by n too."),
    entry("lambda_doubled", Field::Penalty, |r| r.penalty.lambda *= 2.0,
        "λ acts twice too strongly: the squared errors are halved, but not the penalty.", "Halve both or neither."),
    entry("lambda_halved", Field::Penalty, |r| r.penalty.lambda /= 2.0,
        "λ acts half as strongly as it should.", "The gradient of λ‖w‖² is 2λw."),
    entry("penalized_bias", Field::PenalizedBias, |r| r.penalty.includes_bias = true,
        "The bias is penalized too, which drags every prediction towards zero.", "Leave w₀ out of the penalty."),
    entry("full_batch", Field::Batch, |r| batch(r, Divisor::Rows),
        "Each epoch takes one step along the mean gradient.", "Update the weights after every sample."),
    entry("summed_full_batch", Field::Batch, |r| batch(r, Divisor::One),
        "Each epoch takes one step along the sum of all gradients.", "Update the weights after every sample."),
    entry("per_sample", Field::Batch, |r| if let Method::Descent(step) = r.method { r.method = Method::Sgd { step, shuffle: None } },
        "You update the weights after every sample.", "Take one step along the gradient of all rows.")
        .only_where_named(""),
    entry("no_shuffle", Field::Order, |r| if let Method::Sgd { shuffle, .. } = &mut r.method { *shuffle = None },
        "You visit the rows in the same order in every epoch.", "Shuffle them anew for each."),
    entry("sequential_update", Field::Update, |r| r.gradient.is_sequential = true,
        "Each weight's gradient sees the weights that were already changed in that step.",
        "Compute the whole gradient first, and then move all weights at once."),
    entry("bold_driver_start", Field::LineSearch, |r| drive(r, 1.0, Some(1.1)),
        "Your bold driver's first trial step is 1.", "It is 1.1 times the last step, which is 1 before the first."),
    entry("shrinks_first", Field::LineSearch, |r| drive(r, 0.55, Some(0.55)),
        "Your line search shrinks the step before its first trial.",
        "Try the step first, and shrink it only if it fails."),
    entry("bold_driver_forgets", Field::LineSearch, |r| drive(r, 1.1, None),
        "Your bold driver starts every iteration from the same step.",
        "Start from 1.1 times the step that was last taken."),
    entry("bold_driver_factors", Field::LineSearch, |r| drive(r, 1.01, Some(1.01)),
        OTHER_GROWTH, USUAL_GROWTH),
    entry("bold_driver_factors", Field::LineSearch, |r| drive(r, 1.05, Some(1.05)),
        OTHER_GROWTH, USUAL_GROWTH),
    entry("bold_driver_factors", Field::LineSearch, |r| drive(r, 1.2, Some(1.2)),
        OTHER_GROWTH, USUAL_GROWTH),
    entry("bold_driver_factors", Field::LineSearch, |r| drive(r, 1.5, Some(1.5)),
        OTHER_GROWTH, USUAL_GROWTH),
    entry("bold_driver_factors", Field::LineSearch, |r| drive(r, 2.0, Some(2.0)),
        OTHER_GROWTH, USUAL_GROWTH),
    entry("armijo_factor", Field::LineSearch, |r| shrink(r, 0.1),
        OTHER_SHRINK, USUAL_SHRINK),
    entry("armijo_factor", Field::LineSearch, |r| shrink(r, 0.8),
        OTHER_SHRINK, USUAL_SHRINK),
    entry("armijo_factor", Field::LineSearch, |r| shrink(r, 0.9),
        OTHER_SHRINK, USUAL_SHRINK),
    entry("l2_stop", Field::Stopping, |r| if r.stop.test == Test::MaxWeightChange { r.stop.test = Test::StepNorm },
        "The stopping test uses the Euclidean length of the change in w.",
        "Compare the largest absolute change of any one weight with ε."),
    entry("stop_on_loss", Field::Stopping, |r| if r.stop.test != Test::Never { r.stop.test = Test::LossChange },
        "The stopping test looks at the change in the loss.", "Compare the change in the weights with ε."),
    entry("never_stops", Field::Stopping, never_stop,
        "Your run takes every iteration that is allowed.",
        "Leave the loop when the stopping test holds. Is the old w a copy, or the same array?"),
    entry("counts_from_zero", Field::Counting, |r| r.reading.counts_from_zero = true,
        "You count iterations from 0.", "Count them from 1."),
    entry("rmse_for_mse", Field::Measure, |r| measure(r, &[Measure::Mse, Measure::Loss], Measure::Rmse),
        "These are root mean squared errors.", "Leave out the square root."),
    entry("mse_for_rmse", Field::Measure, |r| measure(r, &[Measure::Rmse], Measure::Mse),
        "These are mean squared errors.", "Take the square root."),
    entry("mae_for_mse", Field::Measure, |r| r.reading.measure = Measure::Mae,
        "These are mean absolute errors.", "Square the errors."),
    entry("half_mse", Field::Measure, |r| measure(r, &[Measure::Mse], Measure::HalfMse),
        "These are half the mean squared errors.", "The ½ belongs to the loss, not to the MSE."),
    entry("sse_for_mse", Field::Measure, |r| measure(r, &[Measure::Mse], Measure::Sse),
        "These are sums of squared errors.", "Divide each by its number of rows."),
    entry("mse_reported", Field::Measure, |r| measure(r, &[Measure::Loss], Measure::Mse),
        "The updates descend on one loss, but the losses that you report are SSE / n.",
        "Report the loss that you descend on."),
    entry("root_sse_over_n", Field::Measure, |r| measure(r, &[Measure::Rmse], Measure::RootSseOverRows),
        "These are √SSE / n.", "Divide by n before you take the square root."),
    entry("train_test_swapped", Field::Sides, |r| r.reading.sides = Sides::Swapped,
        "The training and test errors are swapped.", "Check which is printed under which label."),
    entry("train_validation_swapped", Field::Sides, |r| r.reading.sides = Sides::Swapped,
        "The training and validation losses are swapped.", "Check which is printed under which label.")
        .only_where_named("train_test_swapped"),
    entry("train_error_as_test", Field::Sides, |r| r.reading.sides = Sides::BothTraining,
        "The held-out error is measured on the training rows.", "Measure it on the rows that were held out."),
    entry("lowest_for_last", Field::Moment, |r| r.reading.takes_lowest = true,
        "This is the lowest error of the run.", "Give the one at its end."),
    entry("enclosing_circle", Field::Circle, |r| r.reading.ignores_negatives = true,
        "This is the smallest circle around the positives, but it holds a negative.",
        "Search only among circles that leave every negative out."),
];

const OTHER_GROWTH: &str = "Your bold driver lets its step grow by another factor.";
const USUAL_GROWTH: &str = "Let it grow by 1.1.";
const OTHER_SHRINK: &str = "Your Armijo rule shrinks its step by another factor.";
const USUAL_SHRINK: &str = "Halve it.";

type Text = &'static str;

const fn entry(name: Text, field: Field, edit: fn(&mut Recipe), habit: Text, advice: Text) -> Departure {
    Departure { name, field, edit, habit, advice, stands_for: None }
}

impl Departure {
    const fn only_where_named(self, in_place_of: Text) -> Self {
        Self { stands_for: Some(in_place_of), ..self }
    }
}

fn split_by(recipe: &mut Recipe, splitter: Splitter) {
    if let Split::Share { by, .. } = &mut recipe.split {
        *by = splitter;
    }
}

fn batch(recipe: &mut Recipe, divisor: Divisor) {
    if let Method::Sgd { step, .. } = recipe.method {
        recipe.method = Method::Descent(step);
        recipe.gradient.divisor = Some(divisor);
    }
}

fn drive(recipe: &mut Recipe, first: f64, growth: Option<f64>) {
    if let Method::BoldDriver { .. } = recipe.method {
        recipe.method = Method::BoldDriver { first, growth };
    }
}

fn shrink(recipe: &mut Recipe, factor: f64) {
    if let Method::Armijo { shrink, .. } = &mut recipe.method {
        *shrink = factor;
    }
}

fn never_stop(recipe: &mut Recipe) {
    recipe.reading.counts_idle_steps = recipe.stop.test != Test::Never;
    recipe.stop.test = Test::Never;
}

fn measure(recipe: &mut Recipe, asked: &[Measure], given: Measure) {
    if asked.contains(&recipe.reading.measure) {
        recipe.reading.measure = given;
    }
}
