//! The smallest and the largest circle that hold every positive and have no negative strictly inside.
//!
//! Either one passes through at least two points. The circles through two points have their centres
//! on a line, and every other point rules out one end of that line. So each pair leaves an interval
//! of circles, whose smallest and largest are known exactly.
//!
//! Trying all pairs costs O(n³), so it is done on a small working set: the best circle for that set,
//! if it suits all points, is the best for all; otherwise the point that it fails worst joins the set.

use super::{Point, Points};
use crate::{Error, Result};

/// Relative. It lets points that are on a circle but for rounding count as on it.
const TOLERANCE: f64 = 1e-10;
const MAX_WORKING_SET: usize = 400;

/// A circle.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    /// Its centre.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

/// The most general hypothesis.
#[derive(Clone, Copy, Debug)]
pub enum Largest {
    /// Negatives hem it in.
    Circle(Circle),
    /// Circles can grow without end, towards the line through these two points if there are two.
    Unbounded(Option<[Point; 2]>),
}

/// The extremes of the consistent circles.
#[derive(Clone, Copy, Debug)]
pub struct Circles {
    /// The smallest.
    pub specific: Circle,
    /// The largest.
    pub general: Largest,
}

/// A point, and +1 if it must not be outside or −1 if it must not be inside.
type Constraint = (Point, f64);

/// The circle through a and b whose centre is their midpoint plus t times b − a turned left. A line if t is infinite.
#[derive(Clone, Copy)]
struct Through {
    a: Point,
    b: Point,
    t: f64,
}

fn minus(p: Point, q: Point) -> Point {
    [p[0] - q[0], p[1] - q[1]]
}

fn dot(u: Point, v: Point) -> f64 {
    u[0] * v[0] + u[1] * v[1]
}

/// |p − centre|² − radius² = level − t·slope. Returns (level, slope), each 0 if it is but rounding.
fn power(a: Point, b: Point, p: Point) -> (f64, f64) {
    let u = minus(p, a);
    let v = minus(p, b);
    let noise = TOLERANCE * (dot(u, u) * dot(v, v)).sqrt();
    let cleaned = |value: f64| if value.abs() <= noise { 0.0 } else { value };
    (cleaned(dot(u, v)), 2.0 * cleaned(u[0] * v[1] - u[1] * v[0]))
}

impl Through {
    fn circle(&self) -> Circle {
        let [dx, dy] = minus(self.b, self.a);
        let centre = [self.a[0] + dx / 2.0 - self.t * dy, self.a[1] + dy / 2.0 + self.t * dx];
        Circle { centre, radius: dx.hypot(dy) * self.t.hypot(0.5) }
    }

    /// Positive if the constraint is broken, and larger the worse it is.
    fn violation(&self, &(p, sign): &Constraint) -> f64 {
        let (level, slope) = power(self.a, self.b, p);
        match slope {
            0.0 => sign * level,
            _ if self.t.is_infinite() => -sign * slope * self.t.signum(),
            _ => sign * (level - self.t * slope) - 2.0 * slack(self.t) * slope.abs(),
        }
    }
}

fn slack(t: f64) -> f64 {
    TOLERANCE * (1.0 + t.abs())
}

/// The range of t over which the circles through a and b meet all `constraints`.
fn interval(a: Point, b: Point, constraints: &[Constraint]) -> Option<(f64, f64)> {
    let mut low = f64::NEG_INFINITY;
    let mut high = f64::INFINITY;
    for &(p, sign) in constraints {
        let (level, slope) = power(a, b, p);
        match sign * slope {
            0.0 if sign * level > 0.0 => return None,
            0.0 => {}
            ..0.0 => high = high.min(level / slope),
            _ => low = low.max(level / slope),
        }
        if low > high && low - high > slack(low) {
            return None;
        }
    }
    Some((low.min(high), high))
}

/// The best circle for all `constraints`, where `pick` takes each interval's best t and `rank` is lowest for the best
/// radius.
fn search(
    constraints: &[Constraint],
    pair: [Constraint; 2],
    pick: fn(f64, f64) -> f64,
    rank: fn(f64) -> f64,
) -> Result<Option<Through>> {
    let mut working = pair.to_vec();
    while working.len() <= MAX_WORKING_SET {
        let pairs = working.iter().enumerate().flat_map(|(i, &(a, _))| working[..i].iter().map(move |&(b, _)| (a, b)));
        let feasible = pairs
            .filter(|(a, b)| a != b)
            .filter_map(|(a, b)| interval(a, b, &working).map(|(low, high)| Through { a, b, t: pick(low, high) }));
        // Of equals, the newest pair: among separating lines that homes in on one edge, and does not trace the whole
        // hull.
        let Some(best) = feasible.rev().min_by(|x, y| rank(x.circle().radius).total_cmp(&rank(y.circle().radius)))
        else {
            return Ok(None);
        };
        let broken = constraints
            .iter()
            .map(|constraint| (best.violation(constraint), constraint))
            .filter(|(amount, _)| *amount > 0.0);
        match broken.max_by(|x, y| x.0.total_cmp(&y.0)) {
            Some((_, &worst)) => working.push(worst),
            None => return Ok(Some(best)),
        }
    }
    Err(Error::Geometry("more than 400 points lie almost on the same circle, which is above the limit"))
}

/// `None` if no circle is consistent.
pub fn version_space(points: &Points) -> Result<Option<Circles>> {
    let signed = |points: &[Point], sign: f64| points.iter().map(|&p| (p, sign)).collect::<Vec<_>>();
    let constraints = [signed(&points.positive, 1.0), signed(&points.negative, -1.0)].concat();
    let first = constraints[0];
    let dot = Circle { centre: constraints[0].0, radius: 0.0 };
    let Some(&second) = constraints.iter().find(|other| other.0 != first.0) else {
        return Ok(Some(Circles { specific: dot, general: Largest::Unbounded(None) }));
    };
    let is_one_spot = second.1 < 0.0;
    let smallest = || search(&constraints, [first, second], |low, high| 0f64.clamp(low, high), |radius| radius);
    let specific = if is_one_spot { Some(dot) } else { smallest()?.map(|best| best.circle()) };
    let largest =
        search(&constraints, [first, second], |low, high| if -low > high { low } else { high }, |radius| -radius)?;
    let general = largest.map(|best| {
        if best.t.is_finite() { Largest::Circle(best.circle()) } else { Largest::Unbounded(Some([best.a, best.b])) }
    });
    Ok(specific.zip(general).map(|(specific, general)| Circles { specific, general }))
}

/// The smallest circle around `positive`, whatever else it holds.
pub fn enclosing(positive: &[Point]) -> Result<Circle> {
    let circles = version_space(&Points { positive: positive.to_vec(), negative: Vec::new() })?;
    circles
        .map(|circles| circles.specific)
        .ok_or(Error::Geometry("the points are too nearly coincident to find a circle around them"))
}
