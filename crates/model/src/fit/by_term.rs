//! The coefficients in the order of the terms, and the tests of whole terms.

use std::ops::Range;

use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{Coefficient, FTest, Fit, Uncertainty};
use rayon::prelude::*;

use crate::TermTest;
use crate::plan::{Term, Terms};

pub struct ByTerm<'a> {
    terms: &'a Terms,
    fit: &'a Fit,
    uncertainty: Option<&'a Uncertainty>,
    /// The intercept, if any, and the weights of plain powers.
    plain: Vec<Coefficient>,
    /// Where there are powers, the weights in the design's own basis, in which a whole polynomial is tested.
    of_design: Option<Vec<Coefficient>>,
    ranges: Vec<Range<usize>>,
}

impl<'a> ByTerm<'a> {
    pub fn new(terms: &'a Terms, encoder: &Encoder, fit: &'a Fit, uncertainty: Option<&'a Uncertainty>) -> Self {
        let of_design = terms.have_powers().then(|| fit.design_coefficients(encoder, uncertainty));
        Self {
            terms,
            fit,
            uncertainty,
            plain: fit.coefficients(encoder, uncertainty),
            of_design,
            ranges: terms.ranges(encoder),
        }
    }

    fn slopes(&self) -> &[Coefficient] {
        &self.plain[usize::from(self.terms.intercept)..]
    }

    fn design_slopes(&self) -> &[Coefficient] {
        self.of_design.as_deref().unwrap_or(self.slopes())
    }

    /// The weights that are all zero without the `i`-th term.
    fn tested(&self, i: usize) -> &[Coefficient] {
        let is_one_power = self.terms.list[i].power_of.is_some();
        &(if is_one_power { self.slopes() } else { self.design_slopes() })[self.ranges[i].clone()]
    }

    pub fn coefficients(&self) -> Vec<Coefficient> {
        let mut all = self.plain[..usize::from(self.terms.intercept)].to_vec();
        for (term, range) in self.terms.list.iter().zip(&self.ranges) {
            let name = |own: &Coefficient| term.power_of.map_or(&own.term, |_| &term.name).clone();
            all.extend(self.slopes()[range.clone()].iter().map(|own| own.named(name(own))));
        }
        all
    }

    /// Each term against the model without it, leaving out of both the terms that contain it.
    pub fn term_tests(&self) -> Vec<TermTest> {
        let list = &self.terms.list;
        let test = |(i, term): (usize, &Term)| {
            let larger = list.partition_point(|other| other.members.len() <= term.members.len())..list.len();
            let relatives = larger.filter(|&k| list[k].contains(&term.members)).flat_map(|k| self.tested(k));
            let test =
                self.uncertainty.and_then(|it| it.test(&Vec::from_iter(self.tested(i)), &Vec::from_iter(relatives)));
            TermTest { term: term.name.clone(), columns: self.ranges[i].len(), test }
        };
        list.par_iter().enumerate().map(test).collect()
    }

    pub fn overall_test(&self) -> Option<FTest> {
        self.uncertainty?.overall_test(self.fit, &Vec::from_iter(self.design_slopes()))
    }

    pub fn inflation_factors(&self) -> Option<Vec<f64>> {
        let mut slopes = Vec::new();
        let mut ranges = Vec::new();
        for i in 0..self.ranges.len() {
            ranges.push(slopes.len()..slopes.len() + self.ranges[i].len());
            slopes.extend(self.tested(i));
        }
        self.uncertainty?.inflation_factors(&slopes, &ranges)
    }
}
