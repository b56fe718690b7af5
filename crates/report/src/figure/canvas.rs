//! The pen: lines, markers and text in one style, drawn by plotters.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Colour, Shape};
use crate::document::printable;
use crate::fonts::FIGURE_FAMILY;

/// Plotters rounds to whole pixels, so it draws this many times larger than the figure is shown.
const ZOOM: f64 = 4.0;
pub(super) const FONT_SIZE: f64 = 12.0;

/// In pixels from the top left.
pub(super) type Point = (f64, f64);

pub(super) struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// The SVG of what `draw` puts on a white canvas.
pub(super) fn paint((width, height): Point, draw: impl FnOnce(&Canvas)) -> String {
    let mut svg = String::new();
    let zoomed = pixel((width, height));
    {
        let canvas = Canvas(SVGBackend::with_string(&mut svg, (zoomed.0 as u32, zoomed.1 as u32)).into_drawing_area());
        canvas.polygon(&[(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)], WHITE.into());
        draw(&canvas);
    }
    let size = |width: f64, height: f64| format!(r#"width="{width}" height="{height}""#);
    let shown = size(width, height) + r#" stroke-linejoin="round""#;
    svg.replacen(&size(zoomed.0.into(), zoomed.1.into()), &shown, 1)
}

fn pixel((x, y): Point) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

fn pixels(points: &[Point]) -> Vec<(i32, i32)> {
    points.iter().copied().map(pixel).collect()
}

/// About how wide `text` is set, erring on the wide side.
pub(super) fn text_width(text: &str) -> f64 {
    let width = |c: char| match c {
        _ if " .,:;|()ijlrtf'".contains(c) => 0.38,
        _ if "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c) => 0.45,
        _ if c.is_uppercase() || "mw×−=+%".contains(c) => 0.84,
        _ => 0.64,
    };
    text.chars().map(width).sum::<f64>() * FONT_SIZE
}

/// `text`, cut short with an ellipsis if it is wider than `room`.
pub(super) fn fitted(text: &str, room: f64) -> String {
    let mut kept: String = text.chars().take(200).collect();
    while text_width(&kept) > room && kept.pop().is_some() {}
    if kept.len() < text.len() { kept + "…" } else { kept }
}

impl Canvas<'_> {
    fn put<E>(&self, element: &E)
    where
        for<'b> &'b E: plotters::element::PointCollection<'b, (i32, i32)>,
        E: for<'b> plotters::element::Drawable<SVGBackend<'b>>,
    {
        self.0.draw(element).expect("drawing into a string cannot fail");
    }

    pub fn line(&self, points: &[Point], colour: RGBColor, width: f64) {
        self.put(&PathElement::new(pixels(points), colour.stroke_width((width * ZOOM) as u32)));
    }

    pub fn polygon(&self, corners: &[Point], colour: RGBAColor) {
        self.put(&Polygon::new(pixels(corners), colour.filled()));
    }

    /// `points` joined or marked as `shape` says. Markers have the radius `size`.
    pub fn series(&self, points: &[Point], shape: Shape, colour: Colour, size: f64) {
        let rgb = colour.rgb();
        let zoomed = |length: f64| (length * ZOOM) as u32;
        match shape {
            Shape::Line | Shape::Dotted | Shape::Region => {
                self.line(points, rgb, if colour == Colour::Grey { 1.0 } else { 1.6 })
            }
            Shape::Dashed | Shape::Level | Shape::Mark => {
                self.put(&DashedPathElement::new(
                    pixels(points),
                    zoomed(6.0),
                    zoomed(4.0),
                    rgb.stroke_width(zoomed(1.3)),
                ));
            }
            Shape::Dots => points.iter().for_each(|&at| self.put(&Circle::new(pixel(at), zoomed(size), rgb.filled()))),
            Shape::Triangles => points
                .iter()
                .for_each(|&at| self.put(&TriangleMarker::new(pixel(at), zoomed(1.4 * size), rgb.filled()))),
        }
    }

    /// Text centred vertically on `at`.
    pub fn text(&self, text: &str, at: Point, align: HPos) {
        self.turned_text(text, at, align, FontTransform::None);
    }

    pub fn turned_text(&self, text: &str, at: Point, align: HPos, turn: FontTransform) {
        // Plotters' SVG backend divides font sizes by 1.24.
        let font = (FIGURE_FAMILY, FONT_SIZE * ZOOM * 1.24).into_font().transform(turn);
        if !text.is_empty() {
            self.put(&Text::new(
                printable(text),
                pixel(at),
                font.color(&Colour::Black.rgb()).pos(Pos::new(align, VPos::Center)),
            ));
        }
    }
}
