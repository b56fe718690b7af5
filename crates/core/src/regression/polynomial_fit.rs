//! The least-squares polynomial through some points.

use super::{Fit, LeastSquares, Predictor};
use crate::preprocessing::{Basis, Column, Encoder, Frame, Levels, Survey};
use crate::{Result, Samples, Vector};

/// Fitted in the Chebyshev basis on the range of the points, which stays well conditioned at any degree.
pub struct PolynomialFit {
    encoder: Encoder,
    fit: Fit,
}

impl PolynomialFit {
    /// Needs a degree from 1 to 30.
    pub fn new(x: &Vector, y: &Vector, degree: usize) -> Result<Self> {
        let encoder = Encoder::with_powers(&Survey::of(&frame(x)), Levels::All, degree, Basis::Chebyshev)?;
        let fit = LeastSquares::ordinary().fit(&Samples::new(encoder.encode(&frame(x))?, y.view())?)?;
        Ok(Self { encoder, fit })
    }

    /// Of 1, x, x², …: for reading. They cancel too much to predict with.
    pub fn weights(&self) -> Vec<f64> {
        self.fit.coefficients(&self.encoder, None).iter().map(|coefficient| coefficient.estimate).collect()
    }

    /// p(x).
    pub fn at(&self, x: &Vector) -> Vector {
        Predictor::of(&self.fit).predict(&self.encoder.encode(&frame(x)).expect("the column that it was fitted on"))
    }

    /// p(x) − y, which is 0 where only rounding keeps it from that.
    pub fn errors(&self, x: &Vector, y: &Vector) -> Vector {
        let rounding = 1e-11 * y.fold(0.0, |most, y| y.abs().max(most));
        (self.at(x) - y).mapv(|error| if error.abs() > rounding { error } else { 0.0 })
    }
}

fn frame(x: &Vector) -> Frame {
    Frame::new(x.len(), vec![Column::numbers("x", x.to_vec())])
}
