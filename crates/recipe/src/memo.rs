//! Values that were computed lately, by key.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::Result;

/// Two threads may compute the same value, which is harmless, where waiting could deadlock a thread pool.
pub(crate) struct Memo<T>(Mutex<Generations<T>>);

/// Once the `young` values hold so many numbers, they become the `old` ones, of which those not asked for since go.
const CAPACITY: usize = 1 << 22;

struct Generations<T> {
    young: HashMap<Vec<u8>, Arc<T>>,
    old: HashMap<Vec<u8>, Arc<T>>,
    held: usize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::new(Generations { young: HashMap::default(), old: HashMap::default(), held: 0 }))
    }
}

impl<T> Memo<T> {
    pub fn get(&self, key: Vec<u8>, compute: impl FnOnce() -> Result<T>, size: impl Fn(&T) -> usize) -> Result<Arc<T>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut kept = lock();
        if let Some(known) = kept.young.get(&key) {
            return Ok(known.clone());
        }
        let old = kept.old.remove(&key);
        drop(kept);
        let value = old.map_or_else(|| compute().map(Arc::new), Ok)?;

        let mut kept = lock();
        let Generations { young, old, held } = &mut *kept;
        *held += size(&value);
        young.insert(key, value.clone());
        if *held > CAPACITY {
            let forgotten = std::mem::replace(old, std::mem::take(young));
            *held = 0;
            // Freeing them takes long, and need keep no other thread waiting.
            drop((kept, forgotten));
        }
        Ok(value)
    }
}
