//! The most specific and all most general axis-aligned rectangles, in O(n log n) plus the pairs of walls.

use super::{Point, Points};
use crate::{Error, Result};

/// [x1 low, x1 high, x2 low, x2 high]. An unbounded side is infinite.
pub type Rectangle = [f64; 4];

const MAX_WALL_PAIRS: usize = 1_000_000;

/// The extremes of the consistent rectangles.
#[derive(Debug)]
pub struct Rectangles {
    /// The positives' bounding box.
    pub specific: Rectangle,
    /// All that cannot grow, sorted.
    pub general: Vec<Rectangle>,
}

/// `None` if a negative lies strictly inside the positives' bounding box, which every hypothesis contains.
pub fn version_space(points: &Points) -> Result<Option<Rectangles>> {
    let empty = [f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY, f64::NEG_INFINITY];
    let grow =
        |[left, right, bottom, top]: Rectangle, &[x, y]: &Point| [left.min(x), right.max(x), bottom.min(y), top.max(y)];
    let specific @ [left, right, bottom, top] = points.positive.iter().fold(empty, grow);
    if points.negative.iter().any(|&[x, y]| left < x && x < right && bottom < y && y < top) {
        return Ok(None);
    }
    // A box with no width or height can have negatives on both of two opposite sides at once. The
    // rectangle may then grow either way, so both are tried.
    let ways = |is_flat: bool| if is_flat { &[Side::Low, Side::High][..] } else { &[Side::Low][..] };
    let mut general = Vec::new();
    for &x_tie in ways(left == right) {
        for &y_tie in ways(bottom == top) {
            general.extend(maximal(
                &points.negative,
                |x| Side::of(x, left, right, x_tie),
                |y| Side::of(y, bottom, top, y_tie),
            )?);
        }
    }
    general.sort_by(|a, b| a.partial_cmp(b).expect("no coordinate is NaN"));
    general.dedup();
    Ok(Some(Rectangles { specific, general }))
}

/// Where a coordinate lies beside the box.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Low,
    Within,
    High,
}

impl Side {
    fn of(value: f64, low: f64, high: f64, tie: Self) -> Self {
        match (value <= low, value >= high) {
            (true, true) => tie,
            (true, false) => Self::Low,
            (false, true) => Self::High,
            (false, false) => Self::Within,
        }
    }
}

/// The open interval of x2 that the negatives passed so far leave free.
#[derive(Clone, Copy)]
struct Gap(f64, f64);

impl Gap {
    fn holds(self, y: f64) -> bool {
        self.0 < y && y < self.1
    }

    /// `None` if a negative level with the box closes it.
    fn narrowed(self, y: f64, side: Side) -> Option<Self> {
        match side {
            Side::Low => Some(Self(self.0.max(y), self.1)),
            Side::High => Some(Self(self.0, self.1.min(y))),
            Side::Within => None,
        }
    }
}

/// A place for the left or the right side: the gap up to there, and the x2 of the negatives that stand on it.
struct Wall {
    x: f64,
    gap: Gap,
    stops: Vec<f64>,
}

/// A rectangle is maximal when each finite side rests against a negative. Its left and right walls fix its top and
/// bottom.
fn maximal(negative: &[Point], x_side: impl Fn(f64) -> Side, y_side: impl Fn(f64) -> Side) -> Result<Vec<Rectangle>> {
    let on = |side: Side| negative.iter().copied().filter(|&[x, _]| x_side(x) == side).collect::<Vec<_>>();
    let whole = Gap(f64::NEG_INFINITY, f64::INFINITY);
    let middle = on(Side::Within).iter().fold(whole, |gap, &[_, y]| gap.narrowed(y, y_side(y)).unwrap_or(gap));
    let lefts = walls(on(Side::Low), -1.0, middle, &y_side);
    let rights = walls(on(Side::High), 1.0, middle, &y_side);
    if lefts.len() * rights.len() > MAX_WALL_PAIRS {
        return Err(Error::Geometry("these points allow more than 1000000 candidate rectangles"));
    }
    let between = |left: &Wall, right: &Wall| {
        let gap = Gap(left.gap.0.max(right.gap.0), left.gap.1.min(right.gap.1));
        let rests = |wall: &Wall| wall.x.is_infinite() || wall.stops.iter().any(|&y| gap.holds(y));
        (rests(left) && rests(right)).then_some([left.x, right.x, gap.0, gap.1])
    };
    Ok(lefts.iter().flat_map(|left| rights.iter().filter_map(move |right| between(left, right))).collect())
}

/// Walks away from the box in `direction`. Each negative inside the gap is a wall, and narrows the gap behind it.
fn walls(mut negative: Vec<Point>, direction: f64, mut gap: Gap, y_side: impl Fn(f64) -> Side) -> Vec<Wall> {
    negative.sort_unstable_by(|a, b| (direction * a[0]).total_cmp(&(direction * b[0])));
    let mut walls = Vec::new();
    for level in negative.chunk_by(|a, b| a[0] == b[0]) {
        let stops: Vec<f64> = level.iter().map(|&[_, y]| y).filter(|&y| gap.holds(y)).collect();
        let behind = stops.iter().try_fold(gap, |gap, &y| gap.narrowed(y, y_side(y)));
        walls.extend((!stops.is_empty()).then_some(Wall { x: level[0][0], gap, stops }));
        let Some(behind) = behind else { return walls };
        gap = behind;
    }
    walls.push(Wall { x: direction * f64::INFINITY, gap, stops: Vec::new() });
    walls
}
