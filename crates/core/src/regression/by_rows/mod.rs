//! The routes that work on the rows and need no summary: for more columns than rows, and for sparse data.

pub(super) mod centred;
pub(super) mod conjugate_gradients;
pub(super) mod dual;
