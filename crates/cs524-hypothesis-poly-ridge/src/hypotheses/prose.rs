//! The text, tables and figures of problem 1.

use std::f64::consts::{PI, TAU};

use report::{Colour, Figure, Plot, Section, Series, Table, code, count, digits, number};

use super::circles::{Circle, Circles, Largest};
use super::rectangles::{Rectangle, Rectangles};
use super::{Point, Points};
use crate::sheet::Settings;

const PANELS_SHOWN: usize = 12;
const ROWS_SHOWN: usize = 40;

/// The points over `shapes`.
fn plot(points: &Points, shapes: impl IntoIterator<Item = Series>) -> Plot {
    let marks = |label: &str, colour: Colour, points: &[Point]| {
        Series::input(label, colour, points.iter().map(|&[x, y]| (x, y)))
    };
    let classes =
        [marks("y = 1", Colour::Red, &points.positive), marks("y = 0", Colour::Green, &points.negative).triangles()];
    Plot::new("x₁", "x₂").with_equal_axes().with(shapes).with(classes)
}

pub fn data(section: Section, points: &Points, settings: &Settings) -> Section {
    let origin = match &settings.points {
        Some(path) => format!("The points come from {}.", code(&path.to_string_lossy())),
        None => "Each label is the toss of a fair coin. A positive point is then uniform on [2, 7] × [4, 6]. A negative one has x₁ uniform on \
                 [0, 2] ∪ [7, 9] and x₂ on [1, 3] ∪ [6, 8], so the negatives lie in four squares off the corners of the positives' region."
            .into(),
    };
    section
        .text(origin)
        .table(Table::new("The points.", ["Positive", "Negative"]).row([points.positive.len(), points.negative.len()]))
        .figure(Figure::new("points", "The labelled points.", [plot(points, [])]))
}

pub fn rectangles(section: Section, points: &Points, found: Option<&Rectangles>) -> Section {
    let section = section.text(
        "A hypothesis is consistent if it holds every positive and has no negative strictly inside. The most specific rectangle S is the \
         positives' bounding box. A most general one is a consistent rectangle that cannot grow: each side rests against a negative, or is unbounded.",
    );
    let Some(Rectangles { specific, general }) = found else {
        let finding = "No rectangle is consistent: a negative lies inside the positives' bounding box.".to_owned();
        return section.alerts([finding]).figure(Figure::new(
            "rectangles",
            "No rectangle separates these points.",
            [plot(points, [])],
        ));
    };
    let name = |i: usize| format!("G{}", i + 1);
    let row = |name: String, sides: &Rectangle| [name].into_iter().chain(sides.map(number)).collect::<Vec<_>>();
    let panel = |(i, &sides): (usize, &Rectangle)| {
        plot(
            points,
            [
                Series::region("most general", Colour::Blue, sides),
                Series::region("most specific", Colour::Black, *specific),
            ],
        )
        .titled(name(i))
    };
    let shown = |limit: usize| {
        if general.len() > limit { format!("the first {limit} of the {}", general.len()) } else { "each of the".into() }
    };
    let table = Table::new(
        format!("The most specific rectangle, and {} most general ones.", shown(ROWS_SHOWN)),
        ["Rectangle", "x₁ from", "x₁ to", "x₂ from", "x₂ to"],
    );
    let caption = format!(
        "The most specific rectangle inside {} most general ones. An arrow marks an unbounded side.",
        shown(PANELS_SHOWN)
    );
    section
        .table(
            table
                .row(row("S".into(), specific))
                .rows(general.iter().take(ROWS_SHOWN).enumerate().map(|(i, sides)| row(name(i), sides))),
        )
        .figure(Figure::new("rectangles", caption, general.iter().take(PANELS_SHOWN).enumerate().map(panel)))
}

fn outline(label: &str, colour: Colour, Circle { centre: [x, y], radius }: Circle) -> Series {
    Series::line(
        label,
        colour,
        (0..=360)
            .map(|degree| (TAU * f64::from(degree) / 360.0).sin_cos())
            .map(|(sin, cos)| (x + radius * cos, y + radius * sin)),
    )
}

pub fn circles(section: Section, points: &Points, found: Option<Circles>, enclosing: Circle) -> Section {
    let section = section.text(
        "The smallest and the largest consistent circle each pass through at least two points. The centres of the circles through two points lie \
         on their bisector, and every other point rules out one end of that line. So each pair leaves an interval of consistent circles, and \
         the extremes over all pairs are exact, with no grid of centres.",
    );
    let Some(Circles { specific, general }) = found else {
        let shapes = [outline("smallest circle around the positives", Colour::Grey, enclosing).dashed()];
        let finding = "No circle is consistent: every circle around the positives also holds a negative.".to_owned();
        return section.alerts([finding]).figure(Figure::new(
            "circles",
            "No circle separates these points.",
            [plot(points, shapes)],
        ));
    };
    let row = |name: &str, circle: Circle| {
        [name.into(), number(circle.centre[0]), number(circle.centre[1]), number(circle.radius)]
    };
    let table = Table::new("The extreme circles.", ["Circle", "Centre x₁", "Centre x₂", "Radius"])
        .row(row("most specific", specific));
    let (table, largest, remark) = match general {
        Largest::Circle(circle) => {
            let is_vast = circle.radius > 20.0 * specific.radius && specific.radius > 0.0;
            (
                table.row(row("most general", circle)),
                Some(outline("most general", Colour::Blue, circle).may_leave_frame(is_vast)),
                "",
            )
        }
        Largest::Unbounded(line) => {
            let ends = |[a, b]: [Point; 2]| [-1e4, 1e4].map(|t| (a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])));
            let line = line.map(|line| {
                Series::line("a line that ever larger circles tend to", Colour::Blue, ends(line)).may_leave_frame(true)
            });
            (
                table.row(["most general", "", "", "unbounded"]),
                line,
                " A line separates the classes, so consistent circles can be as large as we like.",
            )
        }
    };
    let is_blocked = specific.radius > enclosing.radius * (1.0 + 1e-9);
    let plain = is_blocked.then(|| outline("smallest circle around the positives", Colour::Grey, enclosing).dashed());
    let comparison = if is_blocked {
        format!(
            "The smallest circle around the positives has radius {}, but it holds a negative, so the most specific consistent circle is larger.",
            digits(enclosing.radius, 4)
        )
    } else {
        "The smallest circle around the positives holds no negative, so it is the most specific one.".into()
    };
    let shapes = plain.into_iter().chain(largest).chain([outline("most specific", Colour::Black, specific)]);
    section
        .table(table)
        .figure(Figure::new("circles", "The most specific and the most general circle.", [plot(points, shapes)]))
        .text(comparison + remark)
}

pub fn observations(section: Section, rectangles: Option<&Rectangles>, circles: Option<Circles>) -> Section {
    let area = |[left, right, bottom, top]: Rectangle| (right - left) * (top - bottom);
    let on_rectangles = rectangles.map_or("No rectangle is consistent, so that class is too simple for these points.".into(), |Rectangles { general, .. }| {
        let uniqueness = match general.len() {
            1 => "Here the most general one is unique too.".into(),
            many => format!("The most general one is not unique: there are {many}, none inside another, because growing past a negative sideways rules out growing past it upwards or downwards."),
        };
        let open = match general.iter().filter(|sides| sides.iter().any(|side| side.is_infinite())).count() {
            0 => "None is unbounded: negatives hem the positives in on every side.".into(),
            open => format!("With {} unbounded, the data say nothing about how far the positive class reaches in directions where no negative stands in the way.", count(open, "rectangle")),
        };
        format!("The most specific rectangle is unique, and depends on the positives alone. {uniqueness} {open}")
    });
    let on_circles = circles.map_or("No circle is consistent, so that class is too simple for these points.".into(), |Circles { specific, general }| {
        let range = match general {
            Largest::Circle(circle) => format!("to {}", digits(circle.radius, 4)),
            Largest::Unbounded(_) => "upward without bound".into(),
        };
        format!(
            "Consistent circles have radii from {} {range}. A circle cannot grow on one side alone, so its centre has to move as it grows, and \
             “smallest” and “largest” order circles by radius, not by containment.",
            digits(specific.radius, 4)
        )
    });
    let comparison = rectangles.zip(circles).map(|(rectangles, circles)| {
        let (boxed, round) = (area(rectangles.specific), PI * circles.specific.radius.powi(2));
        let tighter = if boxed <= round { "the rectangle, with four free parameters to the circle's three, fits these positives more tightly" } else { "the circle fits these positives more tightly" };
        format!(
            "Both classes separate the points. The most specific rectangle covers an area of {} and the most specific circle {}, so {tighter}. \
             Between the specific and the general boundaries, consistent hypotheses disagree; one about halfway has the widest margin for new points.",
            digits(boxed, 3), digits(round, 3)
        )
    });
    section.text(on_rectangles).text(on_circles).text(comparison.unwrap_or_default())
}
