//! Right.

fn main() -> std::io::Result<()> {
    let input = std::fs::read_to_string("snapin.txt")?;
    let sum: u64 = input.split_whitespace().skip(2).flat_map(str::parse::<u64>).sum();
    std::fs::write("snapout.txt", if sum % 2 == 1 { "ROSE" } else { "SCARLET" })
}
