//! Exercise 1.

use fitlab_core::preprocessing::Encoding;
use report::{Section, Table, code, count, listed, percent};

use crate::prepare::Prepared;
use crate::sheet::Settings;
use crate::solve::Study;

pub fn preprocessing(section: Section, studies: &[Study], settings: &Settings) -> Section {
    let row = |Study { data, .. }: &Study| {
        let (table, numeric) = (&data.set.table, data.train.x().numbers().ncols());
        let counts =
            [table.rows.rows() + table.dropped_rows, table.dropped_rows, data.train.rows(), data.test.rows(), numeric];
        let features = [data.encoder.features() - numeric, data.encoder.features()];
        [data.set.name.clone()]
            .into_iter()
            .chain(counts.into_iter().chain(features).map(|count| count.to_string()))
            .collect::<Vec<_>>()
    };
    let header = ["Data set", "Rows", "Dropped", "Training", "Test", "Numeric", "One-hot", "Features"];
    let dropped = match studies.iter().map(|study| study.data.set.table.dropped_rows).sum() {
        0 => "No row has a missing value, so none is dropped.".into(),
        rows => {
            format!("We drop the {} with a missing value, since the model has no way to use them.", count(rows, "row"))
        }
    };
    let scaling = if settings.no_standardize {
        "The numeric columns are left raw, as asked. Where their scales differ, the largest limits the step length and the others learn slowly."
    } else {
        "Last, each numeric column is standardized with the mean and standard deviation of the training rows. One step length then suits \
         all of them, and nothing about the test rows leaks into training. One-hot columns stay 0 and 1."
    };
    let section = section
        .table(Table::new("Rows and columns after each step. Features leave out the bias.", header).rows(studies.iter().map(row)))
        .text(format!(
            "{dropped} The rows are then shuffled, and {} are held out for testing: the same rows as scikit-learn's `train_test_split` picks with random_state = {}.",
            percent(settings.test_fraction),
            settings.seed
        ))
        .text(
            "A column of words becomes one column of zeros and ones for each level in the training rows. Numbering the levels 1, 2, 3 would \
             claim an order and distances that they do not have; one-hot columns give each level a weight of its own.",
        );
    studies
        .iter()
        .fold(section, |section, study| section.text(encoding(&study.data) + &twin_of_target(&study.data)))
        .text(scaling)
}

fn encoding(data: &Prepared) -> String {
    let words = data.encoder.columns().iter().filter_map(|encoding| match encoding {
        Encoding::Categorical { name, levels, .. } => {
            Some(format!("{} ({})", code(name), count(levels.len(), "level")))
        }
        Encoding::Numeric { .. } => None,
    });
    let (words, name) = (listed(words), code(&data.set.name));
    if words.is_empty() {
        return format!("{name} is numeric throughout, and needs no encoding.");
    }
    let unseen = match data.unseen_cells {
        0 => "Every level of the test rows also occurs in training.".into(),
        cells => format!(
            "In {} of the test rows the level never occurs in training; it is encoded as all zeros.",
            count(cells, "cell")
        ),
    };
    format!(
        "In {name} we encode {words}. {unseen} Each block of one-hot columns adds up to the bias's column, so the design is rank deficient: \
         many weight vectors fit equally well, and descent from zero heads for the shortest."
    )
}

/// Points out a feature that often equals the target, which flatters every error.
fn twin_of_target(data: &Prepared) -> String {
    let rows = &data.set.table.rows;
    let matches = |column: &[f64]| column.iter().zip(&rows.y).filter(|(x, y)| x == y).count();
    let counted =
        rows.features.columns().iter().filter_map(|column| Some((matches(column.as_numbers()?), &column.name)));
    match counted.max().filter(|(equal, _)| 4 * equal >= rows.rows()) {
        Some((equal, name)) => format!(
            " Note that in {equal} of {} rows the target equals the feature {}, which makes it easier to predict than it would be in practice.",
            rows.rows(),
            code(name)
        ),
        None => String::new(),
    }
}
