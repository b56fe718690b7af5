//! Draws one plot: its frame, its ticks and its series, clipped to the frame.

use std::collections::HashSet;

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontTransform, RGBColor};

use super::axis::Axis;
use super::canvas::{Canvas, Point, fitted, text_width};
use super::{Colour, Plot, Series, Shape};

const GRID: RGBColor = RGBColor(232, 232, 232);

pub(super) struct Panel<'a> {
    plot: &'a Plot,
    x: Axis,
    y: Axis,
    /// The frame's bottom left corner and its size.
    origin: Point,
    size: Point,
}

impl<'a> Panel<'a> {
    /// Fits `plot` and its labels into the box at `corner`.
    pub fn new(plot: &'a Plot, corner: Point, room: Point) -> Self {
        let is_curve = |series: &Series| !matches!(series.shape, Shape::Level | Shape::Mark);
        let any_tame =
            plot.series.iter().any(|series| series.sets_range && is_curve(series) && !series.points.is_empty());
        let points =
            plot.series.iter().filter(|series| series.sets_range || !any_tame).flat_map(|series| &series.points);
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.copied().unzip();
        let mut x = Axis::around(&xs, plot.x_scale);
        let mut y = Axis::around(&ys, plot.y_scale);

        let widest_tick = y_ticks(plot, &y, room.1).iter().map(|(_, label)| text_width(label)).fold(18.0, f64::max);
        let left = widest_tick + 32.0;
        let top = if plot.title.is_empty() { 12.0 } else { 28.0 };
        let size = ((room.0 - left - 16.0).max(40.0), room.1 - top - 44.0);
        if plot.equal_axes {
            let per_pixel = 1.1 * (x.span() / size.0).max(y.span() / size.1);
            (x, y) = (x.widened(per_pixel * size.0), y.widened(per_pixel * size.1));
        }
        Self { plot, x, y, origin: (corner.0 + left, corner.1 + top + size.1), size }
    }

    /// From positions on the axes to pixels.
    fn at(&self, (u, v): Point) -> Point {
        (self.origin.0 + u * self.size.0, self.origin.1 - v * self.size.1)
    }

    fn position(&self, &(x, y): &Point) -> Option<Point> {
        self.x.position(x).zip(self.y.position(y))
    }

    /// What a reader must be told about points that are not drawn.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for series in
            self.plot.series.iter().filter(|series| !matches!(series.shape, Shape::Level | Shape::Mark | Shape::Region))
        {
            let not_finite = series.points.iter().filter(|(x, y)| !(x.is_finite() && y.is_finite())).count();
            let not_positive = series.points.iter().filter(|point| self.position(point).is_none()).count() - not_finite;
            let name = if series.label.is_empty() { &self.plot.y_label } else { &series.label };
            if not_finite > 0 {
                notes.push(format!("{name}: {} left out", crate::count(not_finite, "non-finite point")));
            }
            if not_positive > 0 {
                notes.push(format!(
                    "{name}: {} at or below zero left out of the log axis",
                    crate::count(not_positive, "point")
                ));
            }
        }
        notes
    }

    pub fn draw(&self, canvas: &Canvas, corner: Point) {
        let Self { plot, origin, size, .. } = self;
        let fit = |most: usize| {
            Some(self.x.ticks(most))
                .filter(|ticks| ticks.iter().all(|(_, label)| text_width(label) + 8.0 < size.0 / ticks.len() as f64))
        };
        for (u, label) in (3..=(size.0 / 60.0).max(4.0) as usize).rev().find_map(fit).unwrap_or_else(|| self.x.ticks(2))
        {
            canvas.line(&[self.at((u, 0.0)), self.at((u, 1.0))], GRID, 0.75);
            canvas.text(&label, (self.at((u, 0.0)).0, origin.1 + 12.0), HPos::Center);
        }
        for (v, label) in y_ticks(plot, &self.y, size.1 + if plot.title.is_empty() { 56.0 } else { 72.0 }) {
            canvas.line(&[self.at((0.0, v)), self.at((1.0, v))], GRID, 0.75);
            canvas.text(&label, (origin.0 - 6.0, self.at((0.0, v)).1), HPos::Right);
        }
        plot.series.iter().for_each(|series| self.draw_series(canvas, series));
        canvas.line(
            &[(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)].map(|p| self.at(p)),
            RGBColor(90, 90, 90),
            0.75,
        );

        let middle = self.at((0.5, 0.5));
        canvas.text(&fitted(&plot.title, size.0 + 24.0), (middle.0, corner.1 + 15.0), HPos::Center);
        canvas.text(&fitted(&plot.x_label, size.0 + 24.0), (middle.0, origin.1 + 30.0), HPos::Center);
        canvas.turned_text(
            &fitted(&plot.y_label, size.1 + 40.0),
            (corner.0 + 13.0, middle.1),
            HPos::Center,
            FontTransform::Rotate270,
        );
        let is_drawn = |series: &Series| {
            series.shape == Shape::Region || series.points.iter().any(|point| self.position(point).is_some())
        };
        if !plot.series.iter().any(is_drawn) {
            canvas.text("no finite data", self.at((0.5, 0.75)), HPos::Center);
        }
    }

    fn draw_series(&self, canvas: &Canvas, series: &Series) {
        let Series { shape, colour, points, .. } = series;
        let positions: Vec<Option<Point>> = match shape {
            Shape::Region => return self.draw_region(canvas, points[0], points[1], *colour),
            Shape::Level => [0.0, 1.0].map(|u| Some((u, self.y.position(points[0].1)?))).into(),
            Shape::Mark => [0.0, 1.0].map(|v| Some((self.x.position(points[0].0)?, v))).into(),
            _ => points.iter().map(|point| self.position(point)).collect(),
        };
        if matches!(shape, Shape::Dots | Shape::Triangles | Shape::Dotted) {
            let marker = if *shape == Shape::Triangles { Shape::Triangles } else { Shape::Dots };
            let size = if points.len() > 250 {
                1.3
            } else if points.len() > 60 || *shape == Shape::Dotted {
                2.0
            } else {
                3.0
            };
            canvas.series(&self.visible_markers(&positions), marker, *colour, size);
        }
        if matches!(shape, Shape::Dots | Shape::Triangles) {
            return;
        }
        for run in positions.split(Option::is_none) {
            if run.len() == 1 {
                canvas.series(&self.visible_markers(run), Shape::Dots, *colour, 2.0);
            }
            for stretch in clipped(&run.iter().flatten().copied().collect::<Vec<_>>()) {
                canvas.series(&thinned(stretch.into_iter().map(|p| self.at(p)).collect()), *shape, *colour, 0.0);
            }
        }
    }

    /// In a crowd, one marker for each small cell, since more would only make the file larger.
    fn visible_markers(&self, positions: &[Option<Point>]) -> Vec<Point> {
        let cell = if positions.len() > 2000 { 2.5 } else { 0.25 };
        let mut taken = HashSet::new();
        let inside = positions.iter().flatten().filter(|(u, v)| (0.0..=1.0).contains(u) && (0.0..=1.0).contains(v));
        inside.map(|&p| self.at(p)).filter(|(x, y)| taken.insert(((x / cell) as i32, (y / cell) as i32))).collect()
    }

    fn draw_region(&self, canvas: &Canvas, low: Point, high: Point, colour: Colour) {
        let place = |axis: &Axis, value: f64| axis.position(value).unwrap_or(value).clamp(0.0, 1.0);
        let left = place(&self.x, low.0);
        let right = place(&self.x, high.0);
        let bottom = place(&self.y, low.1);
        let top = place(&self.y, high.1);
        let corners = [(left, bottom), (right, bottom), (right, top), (left, top)].map(|p| self.at(p));
        canvas.polygon(&corners, colour.rgb().mix(0.12));
        let outward = [(0.0, 1.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)];
        for (side, (bound, (dx, dy))) in [low.1, high.0, high.1, low.0].into_iter().zip(outward).enumerate() {
            let from = corners[side];
            let to = corners[(side + 1) % 4];
            if bound.is_finite() {
                canvas.series(&[from, to], Shape::Line, colour, 0.0);
                continue;
            }
            let tip = ((from.0 + to.0) / 2.0, (from.1 + to.1) / 2.0);
            let behind = |back: f64, aside: f64| (tip.0 - back * dx + aside * dy, tip.1 - back * dy + aside * dx);
            canvas.series(&[behind(16.0, 0.0), behind(6.0, 0.0)], Shape::Line, colour, 0.0);
            canvas.polygon(&[behind(1.0, 0.0), behind(9.0, 4.0), behind(9.0, -4.0)], colour.rgb().into());
        }
    }
}

fn y_ticks(plot: &Plot, axis: &Axis, panel_height: f64) -> Vec<(f64, String)> {
    if plot.rows.is_empty() {
        return axis.ticks((panel_height / 42.0).max(3.0) as usize);
    }
    (0..).zip(&plot.rows).filter_map(|(i, name)| Some((axis.position(-f64::from(i))?, fitted(name, 280.0)))).collect()
}

/// The stretches of a line that lie inside the unit square (Liang and Barsky's clipping).
fn clipped(line: &[Point]) -> Vec<Vec<Point>> {
    let mut stretches = Vec::<Vec<Point>>::new();
    let mut continues = false;
    for pair in line.windows(2) {
        let (x, y) = pair[0];
        let dx = pair[1].0 - pair[0].0;
        let dy = pair[1].1 - pair[0].1;
        let mut enter = 0.0f64;
        let mut leave = 1.0f64;
        for (start, change) in [(x, dx), (y, dy)] {
            if change != 0.0 {
                let a = -start / change;
                let b = (1.0 - start) / change;
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if !(0.0..=1.0).contains(&start) {
                leave = -1.0;
            }
        }
        let along = |t: f64| (x + t * dx, y + t * dy);
        match stretches.last_mut() {
            _ if enter > leave => {}
            Some(stretch) if continues => stretch.push(along(leave)),
            _ => stretches.push(vec![along(enter), along(leave)]),
        }
        continues = enter <= leave && leave == 1.0;
    }
    stretches
}

/// The same picture from fewer points: within each half pixel of width, the first, the extremes and the last.
fn thinned(line: Vec<Point>) -> Vec<Point> {
    let mut kept = Vec::new();
    for group in line.chunk_by(|a, b| (2.0 * a.0) as i32 == (2.0 * b.0) as i32) {
        let by_height = |&a: &usize, &b: &usize| group[a].1.total_cmp(&group[b].1);
        let lowest = (0..group.len()).min_by(by_height);
        let highest = (0..group.len()).max_by(by_height);
        let matters = |&i: &usize| i == 0 || i + 1 == group.len() || Some(i) == lowest || Some(i) == highest;
        kept.extend((0..group.len()).filter(matters).map(|i| group[i]));
    }
    kept
}
