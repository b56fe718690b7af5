//! Long jobs on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

/// `work` on each of `items`, in their order. Each thread finishes one before it takes the next.
///
/// With `par_iter`, a thread that waits for a part of one item starts on another, and so on until its stack overflows.
pub fn each_in_turn<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let taken = AtomicUsize::new(0);
    let next = || {
        let i = taken.fetch_add(1, Ordering::Relaxed);
        Some((i, work(items.get(i)?)))
    };
    let by_thread = rayon::broadcast(|_| Vec::from_iter(std::iter::from_fn(next)));
    let mut done: Vec<(usize, T)> = by_thread.into_iter().flatten().collect();
    done.sort_by_key(|(i, _)| *i);
    done.into_iter().map(|(_, result)| result).collect()
}
