//! Moves summaries between encoders that differ only in their levels.

use std::collections::HashMap;

use super::{Encoder, Encoding, Levels, categorical};
use crate::Summary;

impl Encoder {
    /// The encoder that the rows behind `summary` alone would have given, and where its columns stand in this one.
    ///
    /// `self` must encode all levels. So rows are encoded once, and each split or fold still learns its own levels.
    pub fn refit(&self, summary: &Summary, mut kept: Levels) -> (Self, Vec<usize>) {
        let mut columns = Vec::new();
        let mut positions = Vec::new();
        for (encoding, range) in self.layout() {
            let Encoding::Categorical { name, levels, .. } = encoding else {
                columns.push(encoding.clone());
                positions.extend(range);
                continue;
            };
            let (seen, names): (Vec<usize>, Vec<String>) =
                range.zip(levels.iter().cloned()).filter(|&(j, _)| summary.mean[j].0 > 0.0).unzip();
            let refitted = categorical(name, names, kept.take() != Levels::DropFirst);
            positions.extend(&seen[seen.len() - refitted.width()..]);
            columns.push(refitted);
        }
        positions.sort_unstable();
        (Self { columns }, positions)
    }

    /// The summary that rows would have under `wider`, which differs from this encoder only in having more levels.
    pub fn widen(&self, summary: Summary, wider: &Self) -> Summary {
        if self == wider {
            return summary;
        }
        let mut positions = Vec::new();
        for ((ours, _), (theirs, range)) in self.layout().zip(wider.layout()) {
            if let (Encoding::Categorical { levels, .. }, Encoding::Categorical { levels: all, .. }) = (ours, theirs) {
                let position: HashMap<&String, usize> = all.iter().zip(range).collect();
                positions.extend(levels.iter().map(|level| position[level]));
            }
        }
        let numeric = 0..self.features() - positions.len();
        summary.spread(&numeric.chain(positions).collect::<Vec<_>>(), wider.features())
    }
}
