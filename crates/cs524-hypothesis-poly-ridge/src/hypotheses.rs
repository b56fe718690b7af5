//! Problem 1: the rectangles and circles that hold every positive point and no negative one.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use assignment::{Exercise, Page, Plan, page, read_columns};
use fitlab_core::hypotheses::circles::{self, Circle, Largest};
use fitlab_core::hypotheses::rectangles::{self, Rectangle};
use fitlab_core::hypotheses::{Point, Points};
use grading::{Answer, Node, Open};
use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};
use recipe::Lab;
use report::{Colour, Plot, Series};

use crate::Settings;

const PANELS_SHOWN: usize = 12;

struct Problem {
    settings: Settings,
    /// From `--points`, with notes on how the file was read.
    own: Option<(Points, Vec<String>)>,
    /// From the sheet's own seed.
    drawn: OnceLock<Points>,
}

pub fn exercises(settings: &Settings, open: Open) -> Result<Vec<Exercise>> {
    let own = settings.points.as_deref().map(|path| read(open(path)?)).transpose()?;
    let mut plan = Plan::new(Problem { settings: settings.clone(), own, drawn: OnceLock::new() });
    plan.add("1.1").worth(5.0).answer(counts).explain(points_figure);
    plan.add("1.2").worth(5.0).answer(rectangles).explain(rectangles_figure);
    plan.add("1.3").worth(5.0).answer(circles).explain(circles_figure);
    plan.add("1.4").worth(5.0).answer(observations).explain(rectangles_figure).explain(circles_figure);
    plan.finish()
}

impl Problem {
    fn notes(&self) -> &[String] {
        self.own.as_ref().map_or(&[], |own| &own.1)
    }

    fn points(&self, lab: &Lab) -> Result<Cow<'_, Points>> {
        if let Some((points, _)) = &self.own {
            return Ok(Cow::Borrowed(points));
        }
        let points = match lab.draw_seed(self.settings.seed) {
            seed if seed == self.settings.seed => Cow::Borrowed(self.drawn.get_or_init(|| self.draw(seed))),
            seed => Cow::Owned(self.draw(seed)),
        };
        ensure!(!points.positive.is_empty(), NO_POSITIVE);
        Ok(points)
    }

    /// Each label is a fair coin. Positives are uniform on [2, 7] × [4, 6], and negatives on
    /// ([0, 2] ∪ [7, 9]) × ([1, 3] ∪ [6, 8]).
    fn draw(&self, seed: u32) -> Points {
        let mut rng = StdRng::seed_from_u64(seed.into());
        let mut points = Points::default();
        for _ in 0..self.settings.point_count {
            if rng.random_bool(0.5) {
                points.positive.push([rng.random_range(2.0..7.0), rng.random_range(4.0..6.0)]);
            } else {
                // The two intervals of each union are equally long, so they are equally likely.
                let mut in_either = |starts: [f64; 2]| starts[rng.random_range(0..2)] + rng.random_range(0.0..2.0);
                points.negative.push([in_either([0.0, 7.0]), in_either([1.0, 6.0])]);
            }
        }
        points
    }
}

const NO_POSITIVE: &str = "there is no point with y = 1, so no hypothesis is most specific";

fn read(input: data::Input) -> Result<(Points, Vec<String>)> {
    let name = input.name().to_owned();
    let ([x1, x2, labels], notes) = read_columns(input, ["x1", "x2", "y"])?;
    let mut points = Points::default();
    for (row, ((x1, x2), label)) in (1..).zip(x1.into_iter().zip(x2).zip(labels)) {
        ensure!(x1.abs().max(x2.abs()) <= 1e60, "{name}: row {row}: a coordinate is above the limit of 1e60");
        match label {
            1.0 => points.positive.push([x1, x2]),
            0.0 => points.negative.push([x1, x2]),
            _ => bail!("{name}: row {row}, column `y`: a label must be 0 or 1, but is {label}"),
        }
    }
    ensure!(!points.positive.is_empty(), NO_POSITIVE);
    Ok((points, notes))
}

#[derive(Answer)]
struct Counts {
    positive: usize,
    negative: usize,
}

fn counts(problem: &Problem, lab: &Lab) -> Result<Counts> {
    let points = problem.points(lab)?;
    Ok(Counts { positive: points.positive.len(), negative: points.negative.len() })
}

#[derive(Answer)]
struct Rectangles {
    /// [x1 low, x1 high, x2 low, x2 high]
    #[answer(ask)]
    most_specific: Option<Rectangle>,
    /// one such rectangle, or a list of them
    #[answer(ask, any_of)]
    most_general: Vec<Rectangle>,
}

fn rectangles(problem: &Problem, lab: &Lab) -> Result<Rectangles> {
    let found = rectangles::version_space(&*problem.points(lab)?)?;
    let most_specific = found.as_ref().map(|found| found.specific);
    Ok(Rectangles { most_specific, most_general: found.map(|found| found.general).unwrap_or_default() })
}

#[derive(Answer)]
struct Circles {
    /// { center = [x1, x2], radius = r }, or "none"
    #[answer(ask)]
    most_specific: Option<Node>,
    /// the same, or "unbounded"
    #[answer(ask)]
    most_general: Option<Node>,
}

#[derive(Answer)]
struct Round {
    #[answer(ask)]
    center: Point,
    #[answer(ask)]
    radius: f64,
}

fn circles(problem: &Problem, lab: &Lab) -> Result<Circles> {
    let points = problem.points(lab)?;
    let found = circles::version_space(&points)?;
    let round = |circle: Circle| Round { center: circle.centre, radius: circle.radius }.into_node();
    let largest = |general| if let Largest::Circle(circle) = general { round(circle) } else { "unbounded".into_node() };
    Ok(Circles {
        most_specific: lab.most_specific(&points, found)?.map(round),
        most_general: found.map(|found| largest(found.general)),
    })
}

#[derive(Answer)]
struct Observations {
    most_general_rectangles: usize,
    some_circle_is_consistent: bool,
}

fn observations(problem: &Problem, lab: &Lab) -> Result<Observations> {
    let some_circle_is_consistent = circles(problem, lab)?.most_general.is_some();
    Ok(Observations {
        most_general_rectangles: rectangles(problem, lab)?.most_general.len(),
        some_circle_is_consistent,
    })
}

/// The points over `shapes`.
fn plot(points: &Points, shapes: impl IntoIterator<Item = Series>) -> Plot {
    let marks = |label: &str, colour: Colour, points: &[Point]| {
        Series::input(label, colour, points.iter().map(|&[x, y]| (x, y)))
    };
    let classes =
        [marks("y = 1", Colour::Red, &points.positive), marks("y = 0", Colour::Green, &points.negative).triangles()];
    Plot::new("x₁", "x₂").with_equal_axes().with(shapes).with(classes)
}

fn points_figure(problem: &Problem, lab: &Lab) -> Result<Page> {
    let page = Page::default().noting(problem.notes());
    Ok(page.figure("points", [plot(&*problem.points(lab)?, [])]))
}

fn rectangles_figure(problem: &Problem, lab: &Lab) -> Result<Page> {
    let points = problem.points(lab)?;
    let Rectangles { most_specific: specific, most_general: general } = rectangles(problem, lab)?;
    let panel = |(number, &sides): (usize, &Rectangle)| {
        let inner = specific.map(|sides| Series::region("most specific", Colour::Black, sides));
        plot(&points, [Series::region("most general", Colour::Blue, sides)].into_iter().chain(inner))
            .titled(format!("G{number}"))
    };
    let panels = (1..).zip(&general).take(PANELS_SHOWN).map(panel).chain(general.is_empty().then(|| plot(&points, [])));
    let open = general.iter().filter(|sides| sides.iter().any(|side| side.is_infinite())).count();
    let page = page! { specific, open, count => general.len(), general => &general[..general.len().min(40)] };
    Ok(page.figure("rectangles", panels).noting(problem.notes()))
}

fn circles_figure(problem: &Problem, lab: &Lab) -> Result<Page> {
    let points = problem.points(lab)?;
    let found = circles::version_space(&points)?;
    let enclosing = circles::enclosing(&points.positive)?;
    let outline = |label: &str, colour: Colour, Circle { centre: [x, y], radius }: Circle| {
        let angles = (0..=360).map(|degree| TAU * f64::from(degree) / 360.0);
        Series::line(label, colour, angles.map(|angle| (x + radius * angle.cos(), y + radius * angle.sin())))
    };
    let is_blocked = found.is_none_or(|found| found.specific.radius > enclosing.radius * (1.0 + 1e-9));
    let plain = is_blocked.then(|| outline("smallest circle around the positives", Colour::Grey, enclosing).dashed());
    let largest = found.and_then(|found| match found.general {
        Largest::Circle(circle) => {
            Some(outline("most general", Colour::Blue, circle).may_leave_frame(circle.radius > 20.0 * enclosing.radius))
        }
        Largest::Unbounded(line) => line.map(|[a, b]| {
            let ends = [-1e4, 1e4].map(|t| (a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])));
            Series::line("a line that ever larger circles tend to", Colour::Blue, ends).may_leave_frame(true)
        }),
    });
    let smallest = found.map(|found| outline("most specific", Colour::Black, found.specific));
    let page = page! { is_blocked, enclosing => enclosing.radius, circles => circles(problem, lab)?.into_node() };
    Ok(page
        .noting(problem.notes())
        .figure("circles", [plot(&points, [plain, largest, smallest].into_iter().flatten())]))
}
