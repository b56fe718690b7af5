//! The rectangles and the circles that hold every positive point, and no negative one strictly inside.

pub mod circles;
pub mod rectangles;
#[cfg(test)]
mod tests;

/// x₁ and x₂.
pub type Point = [f64; 2];

/// Labelled points in the plane.
#[derive(Clone, Debug, Default)]
pub struct Points {
    /// Those with y = 1. There must be at least one.
    pub positive: Vec<Point>,
    /// Those with y = 0.
    pub negative: Vec<Point>,
}
