//! The routes that factor the summary in f64: as it is, or with one correction.

pub(super) mod normal_equations;
pub(super) mod refinement;
pub(super) mod suspects;
