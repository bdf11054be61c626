//! The keys that some version of the format has. Any other key gets a warning, since it may be a misspelling of
//! one that affects marks.

use serde_yaml_ng::Value;

use super::Folders;
use crate::formats::suites::layout::CaseLayout;
use crate::formats::suites::packages::yaml::{self, Config};

const OF_THE_PROBLEM: &str = "problem_format_version type name uuid version author credits source source_url license \
    rights_owner embargo_until limits keywords languages allow_file_writing constants validation validator_flags grading scoring";

const OF_ITS_LIMITS: &str = "time_limit time_multiplier time_multipliers time_safety_margin time_resolution memory output \
    code compilation_time compilation_memory validation_time validation_memory validation_output validation_passes";

const OF_A_GROUP: &str = "on_reject grading grader_flags accept_score reject_score range input_validator_flags \
    output_validator_flags max_score score_aggregation require_pass scoring static_validation_score args input_validator_args \
    static_validator_args output_validator_args input_visualizer_args output_visualizer_args full_feedback";

pub fn warn_of_unknown(layout: &mut CaseLayout, problem: &Config, folders: &Folders) {
    let mut check = |config: &Config, keys: &Value, known: &str| {
        let stated = keys.as_mapping().into_iter().flatten().filter_map(|(key, _)| yaml::text(key));
        for key in stated.filter(|key| !known.split_whitespace().any(|known| known == key)).take(10) {
            layout.not_followed(&config.name, format!("`{key}`"), "the format has no such key there");
        }
    };
    check(problem, &problem.value, OF_THE_PROBLEM);
    check(problem, problem.get("limits"), OF_ITS_LIMITS);
    folders.all().for_each(|config| check(config, &config.value, OF_A_GROUP));
}
