use ndarray::ArrayView1;

use crate::{Matrix, Vector};

/// G = (wᵀx − y)·x, the gradient of one sample's loss ½(wᵀx − y)².
pub fn sample_gradient(w: &Vector, x: ArrayView1<f64>, y: f64) -> Vector {
    (w.dot(&x) - y) * &x
}

/// One update w ← w + ηD, with D = −G, for each row of `order`.
pub fn sgd_epoch(x: &Matrix, y: &Vector, mut w: Vector, eta: f64, order: &[usize]) -> Vector {
    for &i in order {
        let d = -sample_gradient(&w, x.row(i), y[i]);
        w = w + eta * d;
    }
    w
}
