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
    /// ½∇f(x)ᵀ(x − x*), which on a quadratic is f(x) − f(x*).
    pub fn gap(&self, optimum: &Vector) -> f64 {
        0.5 * self.gradient.dot(&(&self.x - optimum)).abs()
    }
}

/// A differentiable function f. Only [`Objective::at`] is needed; the rest are shortcuts that some f allow.
pub trait Objective {
    /// Evaluates f and ∇f at `x`.
    fn at(&self, x: Vector) -> Point;

    /// Evaluates them at `point.x`, reusing the memory of `point`.
    fn evaluate(&self, point: &mut Point) {
        *point = self.at(std::mem::take(&mut point.x));
    }

    /// f(from) − f(to).
    fn decrease(&self, from: &Point, to: &Point) -> f64 {
        from.value - to.value
    }

    /// f along −∇f(x), which a line search tries again and again.
    fn downhill<'a>(&'a self, here: &'a Point) -> Downhill<'a> {
        Downhill::Any(Box::new(move |alpha| here.value - self.at(&here.x - alpha * &here.gradient).value))
    }
}

/// α ↦ f(x) − f(x + αd), for d = −∇f(x).
pub enum Downhill<'a> {
    /// Each trial evaluates f.
    Any(Box<dyn Fn(f64) -> f64 + 'a>),
    /// On a quadratic, a trial costs O(1), and subtracts no two nearly equal values.
    Parabola {
        /// dᵀd.
        slope: f64,
        /// dᵀHd.
        curvature: f64,
    },
}

impl Downhill<'_> {
    /// What a step of length α takes off f.
    #[inline]
    pub fn decrease(&self, alpha: f64) -> f64 {
        match self {
            Self::Any(decrease) => decrease(alpha),
            Self::Parabola { slope, curvature } => alpha * (slope - 0.5 * alpha * curvature),
        }
    }
}
