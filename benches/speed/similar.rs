//! How well `similar` ranks labelled pairs, and what it costs.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use snapjudge::problems::Rng;

use crate::harness::*;
use crate::measure::{medians, metered, not_measured, target};

/// Each folder in it is one set.
const SETS: &str = "SNAPJUDGE_LABELLED_SETS";

/// Of this program's children so far.
fn cpu_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

pub fn labelled_sets() {
    let Some(sets) = std::env::var_os(SETS) else {
        return not_measured("as good as Dolos", &format!("{SETS} names no folder of labelled sets"));
    };
    let sets = walkdir::WalkDir::new(sets).min_depth(1).max_depth(1).sort_by_file_name();
    sets.into_iter().flatten().for_each(|set| labelled_set(set.path()));
}

/// Its `pairs.csv` has the columns `group,a,b,label`, where `a` and `b` are paths from it. Each group is one class.
fn labelled_set(folder: &Path) {
    let (desk, mut groups) = (Desk::new(), BTreeMap::<String, Vec<_>>::new());
    let mut students = HashMap::new();
    for row in csv::Reader::from_path(folder.join("pairs.csv")).unwrap().deserialize() {
        let (group, a, b, label): (String, String, String, u8) = row.unwrap();
        let mut pair = [a, b].map(|path| {
            let next = format!("s{}", students.len());
            let copy = |(_, path): &(String, String)| {
                let extension = path.rsplit('.').next().unwrap();
                desk.write(&format!("{group}/{next}.{extension}"), std::fs::read(folder.join(path)).unwrap());
                next.clone()
            };
            students.entry((group.clone(), path)).or_insert_with_key(copy).clone()
        });
        pair.sort();
        groups.entry(group).or_default().push((pair, label == 1));
    }
    let rank = |group: &String| desk.run_with("similar --limit 0 --json", &[group]).status(0);
    let [cpu] = medians(5, || {
        let before = cpu_seconds();
        groups.keys().for_each(|group| drop(rank(group)));
        [cpu_seconds() - before]
    });
    let mut scored = Vec::new();
    let mut flagged = [0, 0];
    for (group, labelled) in &groups {
        let mut found = HashMap::new();
        for line in rank(group).json().iter().filter(|line| line["type"] == "pair") {
            let mut pair = ["first", "second"].map(|field| line[field].as_str().unwrap().to_owned());
            pair.sort();
            found.insert(pair, (line["score"].as_f64().unwrap(), line["flagged"] == true));
        }
        for (pair, is_positive) in labelled {
            let (score, is_flagged) = found[pair];
            scored.push((score, *is_positive));
            flagged[usize::from(*is_positive)] += usize::from(is_flagged);
        }
    }
    let positives = scored.iter().filter(|(_, is_positive)| *is_positive).count();
    let name = folder.file_name().unwrap().display();
    let pairs = scored.len();
    let [auc, precision] = auc_and_average_precision(scored);
    println!(
        "{name}: {pairs} pairs, {positives} positive; AUC {auc:.3}, AP {precision:.3}; {cpu:.2} s of CPU; flags {} positive and {} other pairs",
        flagged[1], flagged[0]
    );
}

/// Pairs with one score count as one step.
fn auc_and_average_precision(mut scored: Vec<(f64, bool)>) -> [f64; 2] {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut positives = 0.0;
    let mut negatives = 0.0;
    let mut area = 0.0;
    let mut precision = 0.0;
    for step in scored.chunk_by(|a, b| a.0 == b.0) {
        let new = step.iter().filter(|(_, is_positive)| *is_positive).count() as f64;
        area += (step.len() as f64 - new) * (positives + new / 2.0);
        (positives, negatives) = (positives + new, negatives + step.len() as f64 - new);
        precision += new * positives / (positives + negatives);
    }
    [area / positives / negatives, precision / positives]
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    match rng.index(if depth == 0 { 2 } else { 5 }) {
        0 => rng.pick(&["a", "b", "total", "v[i]"]).into(),
        1 => rng.int(0..=9).to_string(),
        2 => format!("Math.max({}, {})", expression(rng, depth - 1), expression(rng, depth - 1)),
        _ => format!(
            "({} {} {})",
            expression(rng, depth - 1),
            rng.pick(&["+", "-", "*", "%"]),
            expression(rng, depth - 1)
        ),
    }
}

/// About 80 lines of Java. Half of its methods are among a few that much of the class has.
fn program(student: usize) -> String {
    let mut own = Rng::new(&student.to_le_bytes());
    let method = |number: usize| {
        let mut usual = Rng::new(&[number as u8, own.index(20) as u8]);
        let rng = if number.is_multiple_of(2) { &mut usual } else { &mut own };
        let mut statement = |_| {
            format!(
                "      if ({} > {}) total += {};\n",
                expression(rng, 1),
                expression(rng, 1),
                expression(rng, 3)
            )
        };
        let body = (0..5).map(&mut statement).collect::<String>();
        let next = (number + 1) % 8;
        format!(
            "  static int f{number}(int a, int b, int[] v) {{\n    int total = 0;\n    for (int i = 0; i < v.length; i++) {{\n{body}    }}\n    return total + f{next}(b, a, v);\n  }}\n"
        )
    };
    format!("class Main {{\n{}}}\n", (0..8).map(method).collect::<String>())
}

pub fn growth() {
    let [few, many] = [300, 3000].map(|students| {
        let desk = Desk::new();
        (0..students).for_each(|student| _ = desk.write(&format!("class/s{student}.java"), program(student)));
        desk.write("class/twin.java", program(7).replace("total", "sum"));
        medians(5, || {
            let before = cpu_seconds();
            let run = metered(&desk.command("similar class --json"));
            assert_eq!(fields(&run.ran.json(), "pair", "first second flagged")[0], "s7 twin true");
            [cpu_seconds() - before, run.peak_mb as f64]
        })
    });
    let figure = format!("{:.2} s of CPU against {:.2} s, {:.1}x", many[0], few[0], many[0] / few[0]);
    target("3,000 programs in 13x the time of 300", figure, many[0] <= 13.0 * few[0]);
    target("in under 300 MB", format!("{} MB", many[1]), many[1] < 300.0);
}

/// Each is an extension, an opening, and a piece that fills the rest of the file, with a counter in place of `@`.
const COSTLY_SHAPES: [(&str, &str, &str); 12] = [
    ("cpp", "int main(){", "a<b<(c{["),
    ("c", "", "int f();\n"),
    ("c", "", "#include \"a@.h\"\n"),
    ("c", "", "/**/;"),
    ("c", "", "/* "),
    ("java", "", "{"),
    ("java", "", "a b "),
    ("js", "f", "()"),
    ("py", "x = a", "+a@"),
    ("py", "", "a\n"),
    ("py", "", "def f@(): f@()\n"),
    ("py", "from a.b.c import d", ",d"),
];

/// Four students send such a file. Each also has a second file, so that the judge scans both for the entry point.
fn costly_class((extension, opening, piece): (&str, &str, &str), bytes: usize) -> Desk {
    let mut text = opening.to_owned();
    for counter in 0.. {
        let next = piece.replace('@', &counter.to_string());
        if text.len() + next.len() > bytes {
            break;
        }
        text += &next;
    }
    let desk = Desk::new();
    for student in 0..4 {
        desk.write(&format!("class/s{student}/main.{extension}"), &text);
        desk.write(&format!("class/s{student}/other.{extension}"), "f();\n");
    }
    desk
}

pub fn sources_at_the_limit() {
    const LARGEST: usize = (1 << 20) - 100;
    let mut worst_growth: f64 = 0.0;
    let mut worst_mb: f64 = 0.0;
    let mut worst_page_mb: f64 = 0.0;
    for shape in COSTLY_SHAPES {
        let [small, large] = [LARGEST / 10, LARGEST].map(|bytes| {
            let desk = costly_class(shape, bytes);
            let [cpu, peak_mb] = medians(3, || {
                let before = cpu_seconds();
                let run = metered(&desk.command("similar class --out page.html"));
                run.ran.prints("Of 4 programs");
                [cpu_seconds() - before, run.peak_mb as f64]
            });
            worst_mb = worst_mb.max(peak_mb);
            worst_page_mb = worst_page_mb.max(desk.path("page.html").metadata().unwrap().len() as f64 / 1e6);
            cpu
        });
        println!("{shape:?}: {large:.2} s of CPU, against {small:.2} s for a tenth of the size");
        worst_growth = worst_growth.max(large / small);
    }
    target(
        "ten times the source in 13x the time",
        format!("{worst_growth:.1}x at worst"),
        worst_growth <= 13.0,
    );
    target("four files of 1 MiB in under 300 MB", format!("{worst_mb} MB at worst"), worst_mb < 300.0);
    target("their page in under 3 MB", format!("{worst_page_mb:.2} MB at worst"), worst_page_mb < 3.0);
}
