//! Problems that are not read from a teacher's own files: those that are typed into the editor, and the library's.
//! Each is turned into a plain folder, which is then added as any other folder is.

pub mod course;
mod exercise;
mod exercise_folder;
mod folder;
pub mod library;
mod test_places;

pub use exercise::{Exercise, ExerciseTest, TestForm};
pub use exercise_folder::{ExerciseError, ExerciseTrial};
