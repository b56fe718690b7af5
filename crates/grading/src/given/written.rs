//! A number as written, which claims no more precision than its digits show.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Written {
    pub value: f64,
    /// Half a unit of the last significant digit.
    pub half_unit: f64,
}

/// A guess "of the right size" lands within this share of the true value.
pub(crate) const NEAR: f64 = 0.05;

/// Full-precision answers still differ by the order of their sums.
const ROUNDING_NOISE: f64 = 1e-6;

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(['−', '–'], "-").replace('_', "").replace('∞', "inf").to_lowercase();
        let text = text.replace("np.", "").replace("math.", "");
        let value = text.parse().ok()?;
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let place = match mantissa.split_once('.').unwrap_or((mantissa, "")) {
            // Programs print 3.78e7 as 37800000.0, so such zeros claim nothing.
            (whole, "" | "0") => (whole.len() - whole.trim_end_matches('0').len()) as i32,
            (_, fraction) => -(fraction.len() as i32),
        };
        Some(Self { value, half_unit: 0.5 * 10f64.powi(place.saturating_add(exponent.parse().unwrap_or(0))) })
    }

    /// How far from this `expected` may lie, and still round to it.
    pub fn reach(&self, expected: f64) -> f64 {
        self.half_unit + ROUNDING_NOISE * expected.abs()
    }

    /// Whether `expected` rounds to this.
    pub fn is_rounded(&self, expected: f64) -> bool {
        (self.value - expected).abs() <= self.reach(expected)
    }

    /// How far a number may lie from this one and still agree: by rounding, but to at least three significant digits.
    pub fn tolerance(&self, expected: f64) -> f64 {
        let size = expected.abs();
        let is_fine = self.half_unit <= 5e-4 * size;
        let half_unit =
            if is_fine { self.half_unit } else { self.half_unit.min(0.5 * 10f64.powf(size.log10().floor() - 2.0)) };
        half_unit + ROUNDING_NOISE * size
    }

    /// The digits by which it agrees with `expected` beyond a guess, where `slack` is a share of that to allow besides.
    pub fn worth(&self, expected: f64, slack: f64) -> f64 {
        let rounding = self.tolerance(expected) - (ROUNDING_NOISE - 1e-10 - slack) * expected.abs();
        (NEAR * expected.abs() / rounding.max((self.value - expected).abs())).log10().max(0.0)
    }

    pub fn agrees_with(&self, expected: f64) -> bool {
        (self.value - expected).abs() <= self.tolerance(expected)
    }
}
