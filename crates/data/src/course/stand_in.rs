//! Seeded, made-up files with the format, columns and size of the course's, so that a first run always works.

use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};
use ndarray_rand::rand_distr::StandardNormal;

/// Panics for a file that no assignment reads.
pub(super) fn generate(path: &str) -> String {
    let mut draw = Draw(StdRng::seed_from_u64(path.bytes().map(u64::from).sum()));
    let (header, rows, row): (String, usize, fn(&mut Draw, usize) -> String) = match path {
        "airfare/airq402.dat" => (String::new(), 1000, airfare),
        "wine/winequality-red.csv" => (wine_header(), 1599, wine),
        "wine/winequality-white.csv" => (wine_header(), 4898, wine),
        "insurance/insurance.csv" => ("age,sex,bmi,children,smoker,region,charges\n".into(), 1338, insurance),
        "housing/housing_scale" => (String::new(), 506, housing),
        "deepeigen/data_regress.txt" => (String::new(), 201, cubic),
        "crime/crime-train.csv" => (crime_header(), 1595, crime),
        "crime/crime-test.csv" => (crime_header(), 399, crime),
        _ => panic!("no stand-in for {path}"),
    };
    (0..rows).fold(header, |text, i| text + &row(&mut draw, i) + "\n")
}

struct Draw(StdRng);

impl Draw {
    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    /// `count` correlated standard normal features, and a fixed linear function of them of about the same size.
    fn features(&mut self, count: usize) -> (Vec<f64>, f64) {
        let shared = self.normal();
        let x: Vec<f64> = (0..count).map(|_| 0.5 * shared + 0.87 * self.normal()).collect();
        let signal = x.iter().enumerate().map(|(j, x)| x * (1.7 * j as f64).cos()).sum::<f64>();
        (x, signal * (2.0 / count as f64).sqrt())
    }
}

fn joined(cells: impl Iterator<Item = String>, separator: &str) -> String {
    cells.collect::<Vec<_>>().join(separator)
}

fn airfare(draw: &mut Draw, _: usize) -> String {
    let [from, to, leader, cheapest] = [90, 85, 16, 19].map(|levels| draw.below(levels));
    let [miles, passengers, share, low_share] = [(); 4].map(|()| draw.0.random::<f64>());
    let noise = draw.normal();
    let fare = 80.0 + 160.0 * miles + 2.0 * leader as f64 + 15.0 * draw.normal();
    let miles = 100.0 + 2600.0 * miles;
    let passengers = 180.0 + 2000.0 * passengers;
    let leading_fare = fare + 8.0 * draw.normal();
    let share = 20.0 + 75.0 * share;
    let low_share = 1.0 + 70.0 * low_share;
    let price = 0.85 * fare + 20.0 * noise;
    format!(
        "F{from:02} T{to:02} {fare:.2} {miles:.0} {passengers:.2} L{leader:02} {share:.2} {leading_fare:.2} \
         C{cheapest:02} {low_share:.2} {price:.2}"
    )
}

fn wine_header() -> String {
    joined((1..=11).map(|j| format!("\"measure {j}\"")), ";") + ";\"quality\"\n"
}

fn wine(draw: &mut Draw, _: usize) -> String {
    let (x, signal) = draw.features(11);
    let quality = (5.7 + 0.5 * signal + 0.6 * draw.normal()).round().clamp(3.0, 9.0);
    joined(x.iter().zip(1..).map(|(x, j)| format!("{:.3}", f64::from(j) * (1.0 + 0.2 * x))), ";")
        + &format!(";{quality}")
}

fn insurance(draw: &mut Draw, _: usize) -> String {
    let age = 18 + draw.below(47);
    let bmi = 30.0 + 6.0 * draw.normal();
    let children = draw.below(5);
    let smokes = draw.below(5) == 0;
    let sex = ["female", "male"][draw.below(2)];
    let region = ["northeast", "northwest", "southeast", "southwest"][draw.below(4)];
    let charges = 250.0 * age as f64 + 200.0 * bmi + 20_000.0 * f64::from(smokes) + 5000.0 * draw.normal().abs();
    format!("{age},{sex},{bmi:.1},{children},{},{region},{charges:.2}", if smokes { "yes" } else { "no" })
}

fn housing(draw: &mut Draw, _: usize) -> String {
    let (x, signal) = draw.features(13);
    let price = 22.0 + 7.0 * signal + 4.0 * draw.normal();
    format!("{price:.1} ") + &joined(x.iter().zip(1..).map(|(x, j)| format!("{j}:{:.5}", (x / 2.0).tanh())), " ")
}

fn cubic(draw: &mut Draw, i: usize) -> String {
    let x = i as f64 / 10.0 - 10.0;
    format!("{x:.1},{:.6}", x.powi(3) / 2.0 + x * x + 10.0 * draw.normal())
}

fn crime_header() -> String {
    "ViolentCrimesPerPop,".to_owned() + &joined((1..=95).map(|j| format!("feature{j}")), ",") + "\n"
}

fn crime(draw: &mut Draw, _: usize) -> String {
    let (x, signal) = draw.features(95);
    format!("{:.2},", (0.25 + 0.18 * signal + 0.13 * draw.normal()).clamp(0.0, 1.0))
        + &joined(x.iter().map(|x| format!("{x:.2}")), ",")
}
