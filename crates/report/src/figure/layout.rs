//! Lays out a figure: panels in a grid, then the legend and the notes below, where they cover no data.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Point, fitted, paint, text_width};
use super::panel::Panel;
use super::{Figure, Series, Shape};

const WIDTH: f64 = 720.0;
const LINE: f64 = 18.0;
const SAMPLE: f64 = 26.0;

/// The figure as SVG, with `stamp` as its first note.
pub(crate) fn svg(figure: &Figure, stamp: Option<&str>) -> String {
    let columns = figure.columns;
    let rows = figure.panels.len().div_ceil(figure.columns);
    let is_square = figure.panels.iter().any(|plot| plot.equal_axes);
    let named_rows = figure.panels.iter().map(|plot| plot.rows.len()).max().unwrap_or(0);
    let height = match (columns, rows) {
        (1, 1) if named_rows > 0 => 80.0 + 20.0 * named_rows as f64,
        (1, 1) if is_square => 320.0,
        (1, 1) => 260.0,
        (2, 1) => 250.0,
        (_, 1 | 2) => 200.0,
        _ => 175.0,
    };
    let room = (WIDTH / columns as f64, height);
    let corner = |i: usize| ((i % columns) as f64 * room.0, (i / columns) as f64 * room.1);
    let panels: Vec<Panel> =
        figure.panels.iter().enumerate().map(|(i, plot)| Panel::new(plot, corner(i), room)).collect();
    let legend = legend_rows(figure);
    let mut notes: Vec<String> =
        stamp.map(String::from).into_iter().chain(panels.iter().flat_map(Panel::notes)).collect();
    notes.dedup();

    let below = |line: usize| rows as f64 * height + LINE * (line as f64 + 0.5);
    paint((WIDTH, below(legend.len() + notes.len())), |canvas| {
        panels.iter().enumerate().for_each(|(i, panel)| panel.draw(canvas, corner(i)));
        for (line, entries) in legend.iter().enumerate() {
            let mut x = (WIDTH - entries.iter().map(|series| entry_width(series)).sum::<f64>()) / 2.0 + 10.0;
            for series in entries {
                draw_entry(canvas, series, (x, below(line)));
                x += entry_width(series);
            }
        }
        for (line, note) in (legend.len()..).zip(&notes) {
            canvas.text(&fitted(note, WIDTH - 20.0), (WIDTH / 2.0, below(line)), HPos::Center);
        }
    })
}

fn label(series: &Series) -> String {
    fitted(&series.label, WIDTH / 2.0)
}

fn entry_width(series: &Series) -> f64 {
    SAMPLE + 6.0 + text_width(&label(series)) + 16.0
}

/// Each labelled series once, in lines that fit the width.
fn legend_rows(figure: &Figure) -> Vec<Vec<&Series>> {
    let mut lines: Vec<Vec<&Series>> = Vec::new();
    for series in figure.panels.iter().flat_map(|plot| &plot.series).filter(|series| !series.label.is_empty()) {
        if lines.iter().flatten().any(|shown| (&shown.label, shown.colour) == (&series.label, series.colour)) {
            continue;
        }
        match lines.last_mut() {
            Some(line) if line.iter().chain([&series]).map(|series| entry_width(series)).sum::<f64>() <= WIDTH => {
                line.push(series)
            }
            _ => lines.push(vec![series]),
        }
    }
    lines
}

fn draw_entry(canvas: &Canvas, series: &Series, (x, y): Point) {
    let is_marker = matches!(series.shape, Shape::Dots | Shape::Triangles);
    let sample: &[Point] = if is_marker { &[(x + SAMPLE - 6.0, y)] } else { &[(x, y), (x + SAMPLE, y)] };
    canvas.series(sample, series.shape, series.colour, 3.0);
    canvas.text(&label(series), (x + SAMPLE + 6.0, y), HPos::Left);
}
