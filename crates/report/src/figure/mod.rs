//! Figures as data: panels of series. Any numbers may go in, finite or not.

mod axis;
mod canvas;
mod curves;
mod layout;
mod panel;

pub(crate) use curves::csv;
pub(crate) use layout::svg;

#[derive(Clone, Debug)]
pub struct Figure {
    /// The stem of its files.
    pub name: String,
    pub caption: String,
    pub panels: Vec<Plot>,
    /// Panels side by side.
    pub columns: usize,
}

impl Figure {
    /// Up to three panels stand in one row, four in two, and more in rows of three.
    pub fn new(name: &str, caption: impl Into<String>, panels: impl IntoIterator<Item = Plot>) -> Self {
        let panels: Vec<Plot> = panels.into_iter().collect();
        let name = name.chars().take(80).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
        Self {
            name,
            caption: caption.into(),
            columns: if panels.len() == 4 { 2 } else { panels.len().clamp(1, 3) },
            panels,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Logarithmic if the values are positive and span more than a decade.
    Auto,
}

/// One pair of axes.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub x_scale: Scale,
    pub y_scale: Scale,
    /// Whether a unit is as long on one axis as on the other, so that circles are round.
    pub equal_axes: bool,
    pub series: Vec<Series>,
    /// Names in place of the y axis's numbers: for y = 0, −1, −2, …
    pub rows: Vec<String>,
}

impl Plot {
    /// Label each axis with its quantity and unit.
    pub fn new(x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        Self { x_label: x_label.into(), y_label: y_label.into(), ..Self::default() }
    }

    /// A horizontal bar for each name, from the top down.
    pub fn bars(x_label: &str, colour: Colour, bars: impl IntoIterator<Item = (String, f64)>) -> Self {
        let (rows, lengths): (Vec<String>, Vec<f64>) = bars.into_iter().unzip();
        let bar = |(i, length): (i32, f64)| {
            Series::region("", colour, [0.0, length, -0.35 - f64::from(i), 0.35 - f64::from(i)])
        };
        Self { rows, ..Self::new(x_label, "") }.with((0..).zip(lengths).map(bar))
    }

    #[must_use]
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    #[must_use]
    pub fn scales(self, x_scale: Scale, y_scale: Scale) -> Self {
        Self { x_scale, y_scale, ..self }
    }

    #[must_use]
    pub fn with_equal_axes(self) -> Self {
        Self { equal_axes: true, ..self }
    }

    /// Later series are drawn over earlier ones.
    #[must_use]
    pub fn with(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }
}

/// Okabe and Ito's palette with Paul Tol's red, which stays distinct under the common kinds of colour blindness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Blue,
    Orange,
    Green,
    Red,
    Purple,
    Sky,
    Black,
    Grey,
}

impl Colour {
    /// The colour of the `i`-th of several like curves.
    pub fn nth(i: usize) -> Self {
        [Self::Blue, Self::Orange, Self::Green, Self::Red, Self::Purple, Self::Sky, Self::Black][i % 7]
    }

    fn rgb(self) -> plotters::style::RGBColor {
        let hex: u32 = [0x0072b2, 0xe69f00, 0x009e73, 0xcc3311, 0xcc79a7, 0x56b4e9, 0x222222, 0x9a9a9a][self as usize];
        let [_, red, green, blue] = hex.to_be_bytes();
        plotters::style::RGBColor(red, green, blue)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Line,
    Dashed,
    /// A line with a dot on each point.
    Dotted,
    Dots,
    Triangles,
    /// A dashed line across the panel at the point's y.
    Level,
    /// A dashed line up the panel at the point's x.
    Mark,
    /// The rectangle between two corners, which may be infinitely far.
    Region,
}

#[derive(Clone, Debug)]
pub struct Series {
    /// Series with no label stay out of the legend.
    label: String,
    colour: Colour,
    shape: Shape,
    points: Vec<(f64, f64)>,
    is_input: bool,
    sets_range: bool,
}

impl Series {
    pub fn line(label: impl Into<String>, colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            label: label.into(),
            colour,
            shape: Shape::Line,
            points: points.into_iter().collect(),
            is_input: false,
            sets_range: true,
        }
    }

    /// A line through `values` at x = `first`, `first` + 1, …
    pub fn steps(label: impl Into<String>, colour: Colour, first: usize, values: &[f64]) -> Self {
        Self::line(label, colour, values.iter().zip(first..).map(|(&y, i)| (i as f64, y)))
    }

    /// Rows of the input, as dots. They are left out of the figure's CSV file.
    pub fn input(label: impl Into<String>, colour: Colour, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { is_input: true, ..Self::line(label, colour, points).dots() }
    }

    /// A horizontal line.
    pub fn level(label: impl Into<String>, colour: Colour, y: f64) -> Self {
        Self { shape: Shape::Level, ..Self::line(label, colour, [(f64::NAN, y)]) }
    }

    /// A vertical line.
    pub fn mark(label: impl Into<String>, colour: Colour, x: f64) -> Self {
        Self { shape: Shape::Mark, ..Self::line(label, colour, [(x, f64::NAN)]) }
    }

    /// An infinite side is left open, with an arrow pointing through it.
    pub fn region(label: impl Into<String>, colour: Colour, [left, right, bottom, top]: [f64; 4]) -> Self {
        Self { shape: Shape::Region, ..Self::line(label, colour, [(left, bottom), (right, top)]) }
    }

    #[must_use]
    pub fn dashed(self) -> Self {
        Self { shape: Shape::Dashed, ..self }
    }

    #[must_use]
    pub fn dotted(self) -> Self {
        Self { shape: Shape::Dotted, ..self }
    }

    #[must_use]
    pub fn dots(self) -> Self {
        Self { shape: Shape::Dots, ..self }
    }

    #[must_use]
    pub fn triangles(self) -> Self {
        Self { shape: Shape::Triangles, ..self }
    }

    /// If `wild`, the axes fit the other series and this one may leave the frame, so that it cannot flatten them.
    #[must_use]
    pub fn may_leave_frame(self, wild: bool) -> Self {
        Self { sets_range: !wild, ..self }
    }
}
