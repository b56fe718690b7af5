//! Problem 1: the rectangles and circles that hold every positive point and no negative one.

mod circles;
mod prose;
mod rectangles;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use assignment::Job;
use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::own_file::read_columns;
use crate::sheet::{Settings, Variant};
use circles::{Circle, Largest};

pub type Point = [f64; 2];

#[derive(Clone, Debug, Default)]
pub struct Points {
    /// Never empty.
    pub positive: Vec<Point>,
    pub negative: Vec<Point>,
}

pub fn solve(settings: &Settings, job: &mut Job<Variant>) -> Result<()> {
    let (points, notes) = match &settings.points {
        Some(path) => read(path)?,
        None => (draw(settings.point_count, settings.seed), Vec::new()),
    };
    job.warn(&notes);
    ensure!(!points.positive.is_empty(), "there is no point with y = 1, so no hypothesis is most specific");
    job.answer("1.1", json!({"positive": points.positive.len(), "negative": points.negative.len()}), |s| {
        prose::data(s, &points, settings).with(notes.into_iter().map(report::Block::Text))
    });

    let rectangles = job.wants(&["1.2", "1.4"]).then(|| rectangles::version_space(&points)).transpose()?.flatten();
    // JSON has no infinity, so an unbounded side comes out as null.
    let answer = json!({"most_specific": rectangles.as_ref().map(|r| r.specific), "most_general": rectangles.as_ref().map_or(&[][..], |r| &r.general)});
    job.answer("1.2", answer, |s| prose::rectangles(s, &points, rectangles.as_ref()));

    if job.wants(&["1.3", "1.4"]) {
        let (circles, enclosing) = (circles::version_space(&points)?, circles::enclosing(&points.positive)?);
        let as_json = |circle: Circle| json!({"center": circle.centre, "radius": circle.radius});
        let specific =
            if job.has(Variant::EnclosingCircle) { Some(enclosing) } else { circles.map(|circles| circles.specific) };
        let general = circles.map(|circles| match circles.general {
            Largest::Circle(circle) => as_json(circle),
            Largest::Unbounded(_) => Value::from("unbounded"),
        });
        job.answer("1.3", json!({"most_specific": specific.map(as_json), "most_general": general}), |s| {
            prose::circles(s, &points, circles, enclosing)
        });
        let answer = json!({"most_general_rectangles": rectangles.as_ref().map_or(0, |r| r.general.len()), "some_circle_is_consistent": circles.is_some()});
        job.answer("1.4", answer, |s| prose::observations(s, rectangles.as_ref(), circles));
    }
    Ok(())
}

/// Each label is a fair coin. Positives are uniform on [2, 7] × [4, 6], and negatives on
/// ([0, 2] ∪ [7, 9]) × ([1, 3] ∪ [6, 8]).
fn draw(count: usize, seed: u32) -> Points {
    let (mut rng, mut points) = (StdRng::seed_from_u64(seed.into()), Points::default());
    for _ in 0..count {
        if rng.random_bool(0.5) {
            points.positive.push([rng.random_range(2.0..7.0), rng.random_range(4.0..6.0)]);
        } else {
            // The two intervals of each union are equally long, so they are equally likely.
            points.negative.push(
                [[0.0, 7.0], [1.0, 6.0]].map(|starts| starts[rng.random_range(0..2)] + rng.random_range(0.0..2.0)),
            );
        }
    }
    points
}

fn read(path: &Path) -> Result<(Points, Vec<String>)> {
    let (([x1, x2, labels], notes), mut points) = (read_columns(path, ["x1", "x2", "y"])?, Points::default());
    for (row, ((x1, x2), label)) in x1.into_iter().zip(x2).zip(labels).enumerate() {
        ensure!(
            x1.abs().max(x2.abs()) <= 1e60,
            "{}: row {}: a coordinate is above the limit of 1e60",
            path.display(),
            row + 1
        );
        match label {
            1.0 => points.positive.push([x1, x2]),
            0.0 => points.negative.push([x1, x2]),
            _ => bail!("{}: row {}, column `y`: a label must be 0 or 1, but is {label}", path.display(), row + 1),
        }
    }
    Ok((points, notes))
}
