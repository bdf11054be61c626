//! Faulty: its board has room for only 100 rows and columns.

fn main() -> std::io::Result<()> {
    let input = std::fs::read_to_string("snapin.txt")?;
    let n: Vec<usize> = input.split_whitespace().flat_map(str::parse).collect();
    let board: Vec<Vec<usize>> =
        (0..=100).map(|row| (0..=100).map(|column| (row + column) % 2).collect()).collect();
    std::fs::write("snapout.txt", if board[n[2]][n[3]] == board[n[4]][n[5]] { "SCARLET" } else { "ROSE" })
}
