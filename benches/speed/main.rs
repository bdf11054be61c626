//! Measures each hot path beside its baseline, and checks every answer that it times.
//!
//! `cargo bench -- solve upload` runs only the parts that are named.

mod class;
mod consoles;
mod corrections;
mod growth;
#[allow(dead_code)]
#[path = "../../tests/it/harness.rs"]
mod harness;
mod history;
mod languages;
mod measure;
#[allow(dead_code)]
#[path = "../../tests/it/nats.rs"]
mod nats;
mod own_problem;
#[allow(dead_code)]
#[path = "../../tests/it/packing.rs"]
mod packing;
mod parsers;
mod prompts;
mod sandbox;
mod shares;
mod similar;
mod solve;
mod students;
mod swarms;
mod unit_tests;
mod upload;
#[allow(dead_code)]
#[path = "../../tests/it/visitor.rs"]
mod visitor;
mod waiting;
mod workers;

fn main() {
    measure::act_as_meter();
    let parts: [(&str, fn()); 30] = [
        ("upload", upload::rate),
        ("memory", upload::memory),
        ("unary", upload::unary_calls),
        ("history", history::ten_million_cases),
        ("solve", solve::every_shape),
        ("sandbox", sandbox::tests_a_second),
        ("python", languages::python_tests_a_second),
        ("hunt", languages::python_hunt),
        ("compiling", languages::compiling),
        ("prompts", prompts::right_programs),
        ("frameworks", unit_tests::against_their_frameworks),
        ("loopers", waiting::behind_loopers),
        ("regrade", waiting::behind_a_regrade),
        ("correction", corrections::one_test_of_fifty),
        ("shares", shares::beside_one_greedy_student),
        ("consoles", consoles::a_hundred_waiting),
        ("parsers", parsers::at_their_limits),
        ("deadline", waiting::at_a_deadline),
        ("class", class::cpp_class),
        ("worker", workers::against_local_grading),
        ("feeding", workers::simulated),
        ("labelled", similar::labelled_sets),
        ("similar", similar::growth),
        ("sources", similar::sources_at_the_limit),
        ("imports", growth::imports),
        ("marks", growth::one_students_marks),
        ("term", growth::term_gradebook),
        ("grid", growth::class_grid),
        ("million", growth::a_million_cases),
        ("gibibyte", own_problem::a_gibibyte),
    ];
    for (name, part) in parts.into_iter().filter(|(name, _)| measure::is_wanted(name)) {
        println!("\n== {name}");
        part();
    }
}
