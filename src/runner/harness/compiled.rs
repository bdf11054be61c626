//! Compiles the judge's own drivers once for each toolchain, and puts them beside a program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cache::Cache;
use crate::model::{Digest, Digester, SourceFile};
use crate::runner::program::LocalProgram;
use crate::sandbox::SandboxResult;

/// The folder, inside a program's, that has the judge's drivers.
pub const HARNESS_FOLDER: &str = ".harness";
/// The folder that the drivers are compiled into.
pub const OUTPUT_FOLDER: &str = "built";

/// The compiled drivers, in memory and in the data folder's cache.
pub struct CompiledDrivers {
    root: PathBuf,
    in_memory: Cache<Digest, Arc<Vec<SourceFile>>>,
}

/// The files under a folder, named from there.
pub fn files_in(folder: &Path) -> std::io::Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Some(name) = path.strip_prefix(folder).ok().and_then(Path::to_str).filter(|_| path.is_file()) {
            files.push(SourceFile { file_name: name.into(), source: std::fs::read(&path)?.into() });
        }
    }
    Ok(files)
}

/// Changes when an installed file is replaced.
pub fn version_of(path: &Path) -> String {
    format!("{path:?} {:?}", path.metadata().and_then(|file| file.modified()).ok())
}

impl CompiledDrivers {
    pub fn new(root: PathBuf) -> Self {
        Self { root, in_memory: Cache::new(8) }
    }

    /// Copies the drivers into the program's folder. `inputs` covers all that they are built from, and is their key in the
    /// cache. If they are not cached, `compile` is given an empty program, and returns it with its output folder filled.
    pub async fn install<F: Future<Output = SandboxResult<LocalProgram>>>(
        &self,
        program: &LocalProgram,
        mut inputs: Digester,
        compile: impl FnOnce(LocalProgram) -> F,
    ) -> SandboxResult<()> {
        inputs.add(version_of(&program.toolchain.tool));
        let key = inputs.finish();
        let load = async {
            let kept = self.root.join(format!("drivers-{}", hex::encode(&key.0[..8])));
            if let Some(files) = files_in(&kept).ok().filter(|files| !files.is_empty()) {
                return SandboxResult::Ok(Arc::new(files));
            }
            let empty = program.empty_sibling()?;
            let compiled = Box::pin(compile(empty)).await?;
            let built = compiled.job.program_folder().join(OUTPUT_FOLDER);
            let files = files_in(&built)?;
            // After a power cut, the cache must not hold half a file. If it cannot be written, that costs only time.
            let keep = || {
                files
                    .iter()
                    .try_for_each(|file| std::fs::File::open(built.join(&file.file_name))?.sync_all())?;
                std::fs::create_dir_all(&self.root)?;
                std::fs::rename(&built, &kept)
            };
            _ = keep();
            Ok(Arc::new(files))
        };
        for file in self.in_memory.get_or_load(key, load).await?.iter() {
            program.job.write(&format!("{HARNESS_FOLDER}/{}", file.file_name), &file.source)?;
        }
        Ok(())
    }
}
