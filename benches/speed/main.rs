//! Measures each hot path beside its baseline, and checks every answer that it times.
//!
//! `cargo bench -- solve upload` runs only the parts that are named.

mod class;
mod growth;
#[allow(dead_code)]
#[path = "../../tests/it/harness.rs"]
mod harness;
mod history;
mod measure;
mod own_problem;
mod sandbox;
mod solve;
mod swarms;
mod upload;
#[allow(dead_code)]
#[path = "../../tests/it/visitor.rs"]
mod visitor;

fn main() {
    measure::act_as_meter();
    let parts: [(&str, fn()); 13] = [
        ("upload", upload::rate),
        ("memory", upload::memory),
        ("unary", upload::unary_calls),
        ("history", history::first_pages),
        ("solve", solve::every_shape),
        ("sandbox", sandbox::tests_a_second),
        ("class", class::cpp_class),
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
