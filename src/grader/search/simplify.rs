//! Simpler forms of an input, made with no knowledge of its problem. Most are not valid.

type Lines<'a> = Vec<Vec<std::borrow::Cow<'a, str>>>;

fn lines_of(input: &str) -> Lines<'_> {
    input.lines().map(|line| line.split(' ').map(Into::into).collect()).collect()
}

fn text_of(lines: &Lines) -> String {
    lines.iter().map(|words| words.join(" ") + "\n").collect()
}

/// With a word too many, and with one too few.
pub fn misshapen(input: &str) -> [String; 2] {
    let whole = input.trim_end();
    let shorter = whole.trim_end_matches(|c: char| !c.is_whitespace()).trim_end();
    [format!("{whole} 1\n"), format!("{shorter}\n")]
}

/// Up to `most`: with a line or a word less, and then with a number nearer to zero.
pub fn simpler(input: &str, most: usize) -> Vec<String> {
    let lines = &lines_of(input);
    let places = || (0..lines.len()).flat_map(|row| (0..lines[row].len()).map(move |column| (row, column)));
    let changed = |change: &dyn Fn(&mut Lines)| {
        let mut lines = lines.clone();
        change(&mut lines);
        lines
    };
    let without_a_line = (1..lines.len()).map(|row| changed(&|lines| _ = lines.remove(row)));
    let without_a_word = places()
        .filter(|&(row, _)| row > 0 && lines[row].len() > 1)
        .map(|(row, column)| changed(&|lines| _ = lines[row].remove(column)));
    // The first line often counts what follows.
    let recounted = |shorter: Lines| {
        let one_less = |column: usize| {
            let mut recounted = shorter.clone();
            let count = shorter[0][column].parse::<u64>().ok()?;
            recounted[0][column] = count.checked_sub(1)?.to_string().into();
            Some(text_of(&recounted))
        };
        Vec::from_iter((0..shorter[0].len().min(3)).filter_map(one_less).chain([text_of(&shorter)]))
    };
    let nearer_zero = |(row, column): (usize, usize)| {
        let number: i64 = lines[row][column].parse().unwrap_or(0);
        let mut smaller = vec![0, number.signum(), number / 2, number - number.signum()];
        smaller.retain(|smaller| smaller.unsigned_abs() < number.unsigned_abs());
        smaller.dedup();
        Vec::from_iter(
            smaller
                .iter()
                .map(|smaller| text_of(&changed(&|lines| lines[row][column] = smaller.to_string().into()))),
        )
    };
    without_a_line
        .chain(without_a_word)
        .flat_map(recounted)
        .chain(places().flat_map(nearer_zero))
        .take(most)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_loses_an_item_with_its_count_and_a_number_goes_towards_zero() {
        let simpler = simpler("2\n-9 x\n", 100);
        for expected in ["1\n-9\n", "1\nx\n", "2\n-1 x\n", "2\n-4 x\n", "2\n-8 x\n"] {
            assert!(simpler.iter().any(|input| input == expected), "{expected:?} is not in {simpler:?}");
        }
        assert_eq!(super::simpler("0\n", 100), Vec::<String>::new());
    }
}
