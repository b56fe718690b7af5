//! Linear regression as a student would write it, sharing no code with the workspace.

pub type Rows = Vec<Vec<f64>>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The cells of each line after the first `skip`.
pub fn cells(text: &str, skip: usize) -> Vec<Vec<String>> {
    let split = |line: &str| line.split([',', ';', ' ']).filter(|cell| !cell.is_empty()).map(String::from).collect();
    text.lines().skip(skip).map(split).collect()
}

/// The same as numbers. A LIBSVM pair counts as its value.
pub fn numbers(text: &str, skip: usize) -> Rows {
    cells(text, skip)
        .iter()
        .map(|row| row.iter().map(|cell| cell.rsplit(':').next().unwrap().parse().unwrap()).collect())
        .collect()
}

pub fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&i| items[i].clone()).collect()
}

pub fn with_ones(x: &Rows) -> Rows {
    x.iter().map(|row| [&[1.0], &row[..]].concat()).collect()
}

pub fn predict(x: &Rows, w: &[f64]) -> Vec<f64> {
    x.iter().map(|row| dot(row, w)).collect()
}

pub fn mse(x: &Rows, y: &[f64], w: &[f64]) -> f64 {
    predict(x, w).iter().zip(y).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / y.len() as f64
}

/// `x` with its first `columns` standardized as those of `seen`, dividing the variance by n − `ddof`.
pub fn standardize(x: &Rows, seen: &Rows, columns: usize, ddof: f64) -> Rows {
    let mut z = x.clone();
    let n = seen.len() as f64;
    for j in 0..columns {
        let mean = seen.iter().map(|row| row[j]).sum::<f64>() / n;
        let std = (seen.iter().map(|row| (row[j] - mean).powi(2)).sum::<f64>() / (n - ddof)).sqrt();
        z.iter_mut().for_each(|row| row[j] = (row[j] - mean) / std);
    }
    z
}

/// The numeric columns of all but the last, then the others one-hot with the levels of `seen`, less the first
/// `dropped`.
pub fn one_hot(table: &[Vec<String>], seen: &[Vec<String>], dropped: usize) -> Rows {
    let (numeric, words): (Vec<usize>, Vec<usize>) =
        (0..table[0].len() - 1).partition(|&j| table[0][j].parse::<f64>().is_ok());
    let levels = |&j: &usize| {
        seen.iter().map(move |row| (j, &row[j])).collect::<std::collections::BTreeSet<_>>().into_iter().skip(dropped)
    };
    let levels: Vec<(usize, &String)> = words.iter().flat_map(levels).collect();
    let encode = |row: &Vec<String>| {
        numeric
            .iter()
            .map(|&j| row[j].parse().unwrap())
            .chain(levels.iter().map(|&(j, level)| f64::from(row[j] == *level)))
            .collect()
    };
    table.iter().map(encode).collect()
}

pub fn last_column(table: &[Vec<String>]) -> Vec<f64> {
    table.iter().map(|row| row[row.len() - 1].parse().unwrap()).collect()
}

/// XᵀX and Xᵀy.
pub fn normal_equations(x: &Rows, y: &[f64]) -> (Rows, Vec<f64>) {
    let columns: Rows = (0..x[0].len()).map(|j| x.iter().map(|row| row[j]).collect()).collect();
    (columns.iter().map(|column| predict(&columns, column)).collect(), predict(&columns, y))
}

/// Minimizes SSE + Σ penalty(j)·wⱼ² by Gauss–Jordan elimination.
pub fn ridge(x: &Rows, y: &[f64], penalty: impl Fn(usize) -> f64) -> Vec<f64> {
    let (mut a, mut b) = normal_equations(x, y);
    (0..b.len()).for_each(|j| a[j][j] += penalty(j));
    for k in 0..b.len() {
        let pivot = a[k].clone();
        for i in (0..b.len()).filter(|&i| i != k) {
            let factor = a[i][k] / pivot[k];
            a[i].iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
            b[i] -= factor * b[k];
        }
    }
    (0..b.len()).map(|j| b[j] / a[j][j]).collect()
}

/// Repeats w ← w − rate·Xᵀ(Xw − y) from zero until `is_done` with a step's change and the SSE's. Returns w and the
/// steps.
pub fn descend(
    x: &Rows,
    y: &[f64],
    rate: f64,
    most: usize,
    is_done: &dyn Fn(&[f64], f64) -> bool,
) -> (Vec<f64>, usize) {
    let (a, b) = normal_equations(x, y);
    let (mut w, mut gradient): (Vec<f64>, Vec<f64>) = (vec![0.0; b.len()], b.iter().map(|b| -b).collect());
    for i in 1..=most {
        let change: Vec<f64> = gradient.iter().map(|g| -rate * g).collect();
        w.iter_mut().zip(&change).for_each(|(w, change)| *w += change);
        let before = dot(&change, &gradient);
        gradient = predict(&a, &w).iter().zip(&b).map(|(aw, b)| aw - b).collect();
        if is_done(&change, before + dot(&change, &gradient)) {
            return (w, i);
        }
    }
    (w, most)
}

/// One update w ← w − rate·(wᵀx − y)·x for each of `rows`, from zero.
pub fn sgd(x: &Rows, y: &[f64], rate: f64, rows: &[usize]) -> Vec<f64> {
    let mut w = vec![0.0; x[0].len()];
    for &i in rows {
        let error = dot(&w, &x[i]) - y[i];
        w.iter_mut().zip(&x[i]).for_each(|(w, x)| *w -= rate * error * x);
    }
    w
}
