//! What an optimizer needs to know about the function that it minimizes.

use crate::Vector;

/// A position x together with f(x) and ∇f(x), which share most of their work.
#[derive(Clone, Debug)]
pub struct Point {
    /// The position: in regression, the weights.
    pub x: Vector,
    /// f(x).
    pub value: f64,
    /// ∇f(x).
    pub gradient: Vector,
}

impl Point {
    /// f(x) − f(x*), which on a quadratic is ½∇f(x)ᵀ(x − x*).
    pub fn gap(&self, optimum: &Vector) -> f64 {
        0.5 * self.gradient.dot(&(&self.x - optimum)).abs()
    }
}

/// A convex quadratic function f, as every least-squares loss is.
pub trait Objective {
    /// Evaluates f and ∇f at `x`.
    fn at(&self, x: Vector) -> Point;

    /// dᵀHd, where H is the Hessian of f.
    fn curvature(&self, d: &Vector) -> f64;
}

/// f along the direction of steepest descent d = −∇f(x), where it is a parabola.
pub(super) struct Line {
    /// dᵀd.
    pub slope: f64,
    curvature: f64,
    /// A step this short would move x by no more than its rounding error.
    shortest_step: f64,
}

impl Line {
    pub fn downhill(f: &dyn Objective, here: &Point) -> Self {
        let g = &here.gradient;
        let shortest_step = 4.0 * f64::EPSILON * max_abs(&here.x) / max_abs(g);
        Self { slope: g.dot(g), curvature: f.curvature(g), shortest_step }
    }

    /// f(x) − f(x + αd) = α·dᵀd − ½α²·dᵀHd. It costs O(1), and subtracts no two nearly equal losses.
    pub fn decrease(&self, alpha: f64) -> f64 {
        alpha * (self.slope - 0.5 * alpha * self.curvature)
    }

    /// The first of α, α/2, α/4, … that is accepted, unless the step has vanished by then.
    pub fn halve_until(&self, alpha: f64, accept: impl Fn(f64) -> bool) -> Option<f64> {
        let trials = std::iter::successors(Some(alpha), |alpha| Some(alpha / 2.0));
        trials.take_while(|&alpha| alpha > self.shortest_step).find(|&alpha| accept(alpha))
    }
}

/// ‖v‖∞.
fn max_abs(v: &Vector) -> f64 {
    v.fold(0.0, |max, value| value.abs().max(max))
}
