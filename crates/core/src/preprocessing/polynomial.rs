//! Polynomial features, in a basis that stays well conditioned.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;
use crate::kernels::blocks;
use crate::kernels::extended::{Extended, ExtendedVector};

/// The highest degree.
pub const MAX_DEGREE: usize = 30;

/// Which functions of x span the polynomials of degree d. All but the first need no particular units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// x, x², …, xᵈ. Nearly collinear, but what a ridge penalty or a lecture refers to.
    Powers,
    /// T₁(u), …, T_d(u), where u maps the training range to [−1, 1] and Tₖ₊₁ = 2u·Tₖ − Tₖ₋₁.
    Chebyshev,
    /// x·T₀(u), …, x·T_{d−1}(u), which all vanish at x = 0: for a model with no intercept.
    ChebyshevThroughOrigin,
}

/// The d terms that stand for one numeric column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Polynomial {
    degree: usize,
    basis: Basis,
    /// u = (x − centre)·scale.
    centre: f64,
    scale: f64,
}

impl Polynomial {
    /// For training values from `low` to `high`. Degree 1 is x itself, in any basis.
    pub(super) fn new(degree: usize, basis: Basis, low: f64, high: f64) -> Result<Self> {
        let polynomial = if degree == 1 || basis == Basis::Powers {
            Self { degree, basis: Basis::Powers, centre: 0.0, scale: 1.0 }
        } else {
            Self { degree, basis, centre: (low + high) / 2.0, scale: if high > low { 2.0 / (high - low) } else { 1.0 } }
        };
        polynomial.check().map(|()| polynomial)
    }

    pub(super) fn check(&self) -> Result<()> {
        require("the degree", self.degree as f64, (1..=MAX_DEGREE).contains(&self.degree), "from 1 to 30").map(drop)
    }

    /// d.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The d terms, given 1, x, and how to form a·u·p − b·q. That serves for values and for formulas alike.
    fn terms<T: Clone>(&self, one: T, x: T, combine: impl Fn(f64, &T, f64, &T) -> T) -> impl Iterator<Item = T> {
        let (start, skipped) = if self.basis == Basis::ChebyshevThroughOrigin { (x, 0) } else { (one, 1) };
        let (a, b) = if self.basis == Basis::Powers { (1.0, 0.0) } else { (2.0, 1.0) };
        let second = combine(1.0, &start, 0.0, &start);
        let pairs = std::iter::successors(Some((start, second)), move |(q, p)| Some((p.clone(), combine(a, p, b, q))));
        pairs.map(|(term, _)| term).skip(skipped).take(self.degree)
    }

    /// Appends each term's column to `numbers`, and what rounding took from it to `remainders`.
    pub(super) fn append_columns(&self, x: &[f64], numbers: &mut Vec<f64>, remainders: &mut Vec<f64>) {
        if self.degree == 1 {
            return numbers.extend_from_slice(x);
        }
        let start = numbers.len();
        numbers.resize(start + self.degree * x.len(), 0.0);
        remainders.resize(numbers.len(), 0.0);
        for block in blocks(0..x.len(), 512) {
            let repeat = |value: f64| ExtendedVector::repeat(value, block.len());
            let values = ExtendedVector { high: x[block.clone()].to_vec(), low: vec![0.0; block.len()] };
            let mut shifted = repeat(-self.centre);
            shifted.add_multiple(Extended::ONE, &values);
            let u = shifted.times(&repeat(self.scale));
            let combine = |a: f64, p: &ExtendedVector, b: f64, q: &ExtendedVector| {
                let mut term = repeat(0.0);
                term.add_multiple(a.into(), &u.times(p));
                term.add_multiple((-b).into(), q);
                term
            };
            for (k, term) in self.terms(repeat(1.0), values, combine).enumerate() {
                let first = start + k * x.len() + block.start;
                numbers[first..][..block.len()].copy_from_slice(&term.high);
                remainders[first..][..block.len()].copy_from_slice(&term.low);
            }
        }
    }

    /// Each term as its coefficients of 1, x, x², …
    pub(super) fn expansions(&self) -> Vec<Vec<Extended>> {
        let centre = Extended::from(self.centre);
        let scale = Extended::from(self.scale);
        let combine = |a: f64, p: &Vec<Extended>, b: f64, q: &Vec<Extended>| {
            let at = |terms: &[Extended], m: usize| terms.get(m).copied().unwrap_or(Extended::ZERO);
            let times_u = |m: usize| (at(p, m.wrapping_sub(1)) - centre * at(p, m)) * scale;
            (0..=p.len()).map(|m| Extended::from(a) * times_u(m) - Extended::from(b) * at(q, m)).collect()
        };
        self.terms(vec![Extended::ONE], vec![Extended::ZERO, Extended::ONE], combine).collect()
    }
}
