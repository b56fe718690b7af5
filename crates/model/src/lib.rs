//! From a file to one fitted [`Model`], which predicts, scores and saves itself. No flags, no printing.
//!
//! ```
//! use model::{Column, Frame, Model, Spec};
//!
//! let path = std::env::temp_dir().join("fitlab-example.csv");
//! std::fs::write(&path, "size,wood,price\n1,elm,12\n2,oak,19\n3,elm,16\n4,oak,23\n")?;
//! let model = Model::fit(&path, &Spec::default())?;
//! assert_eq!((model.intercept(), model.coefficient("wood=oak")), (10.0, Some(5.0)));
//!
//! let new = Frame::new(1, vec![Column::numbers("size", vec![5.0]), Column::words("wood", [Some("oak")])]);
//! assert_eq!(model.predict(&new)?[0], 25.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod file;
mod findings;
mod fit;
mod formula;
mod model;
mod plan;
mod predict;
mod score;
mod spec;
mod variables;

pub use error::{Error, Result};
pub use findings::{Descent, Diagnostics, Findings, Residual, TermTest};
pub use fitlab_core::preprocessing::{Column, Frame};
pub use formula::Formula;
pub use model::Model;
pub use predict::{OnMissing, OnUnseen, Policy, Predicted, Remarks};
pub use score::Score;
pub use spec::{Lambda, Solver, Spec, StandardErrors, StepLength};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Guide;
