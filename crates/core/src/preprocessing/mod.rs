//! From named columns to a design matrix, and from rows to splits and folds.
//!
//! ```
//! use fitlab_core::preprocessing::{Column, Encoder, Frame, Levels, Survey};
//! use ndarray::array;
//!
//! let frame = Frame::new(3, vec![
//!     Column::numbers("size", vec![2.0, f64::NAN, 4.0]),
//!     Column::words("wood", [Some("oak"), Some("elm"), Some("ash")]),
//! ]);
//! let complete = frame.select(&frame.complete_rows(&[]));
//! let encoder = Encoder::new(&Survey::of(&complete), Levels::DropFirst)?;
//! assert_eq!(encoder.names(), ["size", "wood=oak"]);
//! assert_eq!(encoder.encode(&complete)?.to_matrix(), array![[2.0, 1.0], [4.0, 0.0]]);
//! # Ok::<(), fitlab_core::Error>(())
//! ```

mod encoder;
mod frame;
mod polynomial;
mod split;
mod standardize;
mod survey;

pub use encoder::{Encoder, Encoding, Levels, MAX_LEVELS, MAX_TERMS, MISSING_LEVEL};
pub use frame::{Column, Frame, Values};
pub use polynomial::{Basis, MAX_DEGREE, Polynomial};
pub use split::{Split, k_fold, permutation, train_test_split, uniform};
pub use standardize::Standardizer;
pub use survey::{Seen, Survey};
