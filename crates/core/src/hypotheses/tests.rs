//! Both searches against brute force, on small integer grids where ties abound and arithmetic is exact.

use std::assert_matches;

use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};

use super::circles::{self, Largest};
use super::rectangles::{self, Rectangle};
use super::{Point, Points};

/// Positives in the middle, and negatives off their corners.
fn draw(count: usize, seed: u64) -> Points {
    let mut rng = StdRng::seed_from_u64(seed);
    let positive = (0..count / 2).map(|_| [rng.random_range(2.0..7.0), rng.random_range(4.0..6.0)]).collect();
    let mut off = |starts: [f64; 2]| starts[rng.random_range(0..2)] + rng.random_range(0.0..2.0);
    Points { positive, negative: (0..count / 2).map(|_| [off([0.0, 7.0]), off([1.0, 6.0])]).collect() }
}

fn grid_points(seed: u64) -> Points {
    let mut rng = StdRng::seed_from_u64(seed);
    let positives = rng.random_range(1..5);
    let negatives = rng.random_range(0..9);
    let reach = rng.random_range(3..9);
    let mut some =
        |count, reach: i32| (0..count).map(|_| [(); 2].map(|()| f64::from(rng.random_range(-reach..=reach)))).collect();
    Points { positive: some(positives, 2), negative: some(negatives, reach) }
}

fn every_maximal_rectangle(points: &Points) -> Vec<Rectangle> {
    let sides = |axis: usize| {
        points.negative.iter().map(|p| p[axis]).chain([f64::NEG_INFINITY, f64::INFINITY]).collect::<Vec<_>>()
    };
    let spans = |axis: usize| {
        let pairs = sides(axis).into_iter().flat_map(|low| sides(axis).into_iter().map(move |high| (low, high)));
        pairs
            .filter(|&(low, high)| points.positive.iter().all(|p| low <= p[axis] && p[axis] <= high))
            .collect::<Vec<_>>()
    };
    let all = spans(0).into_iter().flat_map(|(l, r)| spans(1).into_iter().map(move |(b, t)| [l, r, b, t]));
    let consistent: Vec<Rectangle> =
        all.filter(|&[l, r, b, t]| !points.negative.iter().any(|&[x, y]| l < x && x < r && b < y && y < t)).collect();
    let contains =
        |a: &Rectangle, b: &Rectangle| a != b && a[0] <= b[0] && a[1] >= b[1] && a[2] <= b[2] && a[3] >= b[3];
    let mut maximal: Vec<Rectangle> =
        consistent.iter().filter(|r| !consistent.iter().any(|other| contains(other, r))).copied().collect();
    maximal.sort_by(|a, b| a.partial_cmp(b).unwrap());
    maximal.dedup();
    maximal
}

#[test]
fn rectangles_match_brute_force() {
    for points in (0..1500).map(grid_points).chain((0..5).map(|seed| draw(24, seed))) {
        let found = rectangles::version_space(&points).unwrap().map(|found| found.general).unwrap_or_default();
        assert_eq!(found, every_maximal_rectangle(&points), "{points:?}");
    }
}

fn distance(p: Point, q: Point) -> f64 {
    (p[0] - q[0]).hypot(p[1] - q[1])
}

fn is_consistent(points: &Points, centre: Point, radius: f64) -> bool {
    points.positive.iter().all(|&p| distance(p, centre) <= radius + 1e-9)
        && points.negative.iter().all(|&p| distance(p, centre) >= radius - 1e-9)
}

/// The radii of the consistent circles on a diameter or through three points.
fn every_consistent_radius(points: &Points) -> Vec<f64> {
    let all = [&points.positive[..], &points.negative].concat();
    let mut radii = Vec::new();
    for &a in &all {
        for &b in &all {
            let through = all.iter().map(|&c| {
                let [bx, by] = [b[0] - a[0], b[1] - a[1]];
                let [cx, cy] = [c[0] - a[0], c[1] - a[1]];
                let d = 2.0 * (bx * cy - by * cx);
                let b2 = bx * bx + by * by;
                let c2 = cx * cx + cy * cy;
                [a[0] + (cy * b2 - by * c2) / d, a[1] + (bx * c2 - cx * b2) / d]
            });
            let centres = through
                .chain([[(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0]])
                .filter(|centre| centre[0].is_finite() && centre[1].is_finite());
            radii.extend(
                centres
                    .filter(|&centre| is_consistent(points, centre, distance(a, centre)))
                    .map(|centre| distance(a, centre)),
            );
        }
    }
    radii
}

/// Whether a circle far larger than the grid, through two of the points, is consistent.
fn has_a_huge_circle(points: &Points) -> bool {
    let all = [&points.positive[..], &points.negative].concat();
    let huge = |a: Point, b: Point| {
        let centre = [(a[0] + b[0]) / 2.0 - 1e4 * (b[1] - a[1]), (a[1] + b[1]) / 2.0 + 1e4 * (b[0] - a[0])];
        a != b && is_consistent(points, centre, distance(a, centre))
    };
    all.iter().all(|&p| p == all[0]) || all.iter().any(|&a| all.iter().any(|&b| huge(a, b)))
}

#[test]
fn circles_match_brute_force() {
    let mut kinds = [0; 3];
    for points in (0..1500).map(grid_points).chain((0..20).map(|seed| draw(24, seed))) {
        let radii = every_consistent_radius(&points);
        let Some(found) = circles::version_space(&points).unwrap() else {
            assert!(radii.is_empty(), "{points:?}");
            kinds[0] += 1;
            continue;
        };
        assert!(is_consistent(&points, found.specific.centre, found.specific.radius), "{points:?}");
        assert!((found.specific.radius - radii.iter().fold(f64::MAX, |a, &b| a.min(b))).abs() < 1e-9, "{points:?}");
        assert_eq!(matches!(found.general, Largest::Unbounded(_)), has_a_huge_circle(&points), "{points:?}");
        if let Largest::Circle(circle) = found.general {
            assert!(is_consistent(&points, circle.centre, circle.radius), "{points:?}");
            assert!((circle.radius - radii.iter().fold(0.0, |a, &b| b.max(a))).abs() < 1e-9, "{points:?}");
        }
        kinds[1 + usize::from(matches!(found.general, Largest::Circle(_)))] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 50), "none, unbounded and bounded all occur: {kinds:?}");
}

#[test]
fn many_points_on_two_rings_give_the_rings() {
    let ring = |radius: f64| {
        (0..20_000)
            .map(|i| f64::from(i).sin_cos())
            .map(|(sin, cos)| [5.0 + radius * cos, radius * sin])
            .collect::<Vec<Point>>()
    };
    assert!((circles::enclosing(&ring(1.0)).unwrap().radius - 1.0).abs() < 1e-7);
    let beside = Points { positive: ring(1.0), negative: ring(2.0).iter().map(|&[x, y]| [x + 3.001, y]).collect() };
    assert_matches!(circles::version_space(&beside).unwrap().unwrap().general, Largest::Unbounded(_));
    let found = circles::version_space(&Points { positive: ring(1.0), negative: ring(2.0) }).unwrap().unwrap();
    assert!((found.specific.radius - 1.0).abs() < 1e-7);
    assert_matches!(found.general, Largest::Circle(circle) if (circle.radius - 2.0).abs() < 1e-7);
}
