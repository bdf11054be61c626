//! Reads the students' programs into their features, in parallel where memory allows.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::background::Background;
use super::features::Feature;
use super::limits::cut_to_limit;
use super::runs;
use crate::model::SourceText;
use crate::source::normalize_spaces;

/// What reading one program gives.
pub struct ReadProgram {
    /// Without duplicates.
    pub features: Vec<Feature>,
    /// The first line of each file that does not parse.
    pub faults: Vec<Option<usize>>,
    /// A hash of the whole text, including any that was cut off.
    pub digest: u64,
    pub is_cut: bool,
}

impl ReadProgram {
    /// Also cuts and normalises `files`, so that a page shows the same text that was compared.
    pub fn new(background: &Background, files: &mut [SourceText]) -> Self {
        let digest_of =
            |files: &[SourceText]| runs::hash(Vec::from_iter(files.iter().map(|file| file.text.trim_end())));
        let whole = digest_of(files);
        let is_cut = cut_to_limit(files);
        files.iter_mut().for_each(remove_invisible_characters);
        let digest = if is_cut { whole } else { digest_of(files) };

        let mut features = Vec::new();
        let mut faults = background.visit(files, &mut |feature, _| features.push(feature));
        if is_cut {
            // The cut itself is usually a syntax error, which is not the student's.
            faults.clear();
        }
        features.sort_unstable_by_key(|feature| (feature.hash, feature.is_unused, Reverse(feature.points)));
        features.dedup_by_key(|feature| feature.hash);
        features.shrink_to_fit();
        Self { features, faults, digest, is_cut }
    }
}

pub fn remove_invisible_characters(file: &mut SourceText) {
    if let Some(language) = file.language {
        file.text = normalize_spaces(&file.text, language).into_owned();
    }
}

/// Reading a program takes a few hundred times its size in memory, so large ones are read one at a time.
pub fn map_programs<T: Send, R: Send>(
    items: Vec<T>,
    bytes: impl Fn(&T) -> usize,
    read: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    const LARGE_BYTES: usize = 16 << 10;
    let (large, small): (Vec<_>, Vec<_>) =
        items.into_iter().enumerate().partition(|(_, item)| bytes(item) > LARGE_BYTES);
    let read = |(place, item)| (place, read(item));
    let mut results: Vec<(usize, R)> = small.into_par_iter().map(read).collect();
    results.extend(large.into_iter().map(read));
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}
