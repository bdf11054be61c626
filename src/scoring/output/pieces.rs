//! Splits a text into numbers, words and marks, so that a tolerance reaches the number in `£2.50,`.

/// Above this, a float has no fraction left, so it is whole only by accident.
const LARGEST_WHOLE: f64 = 1e15;

/// Lets 0.31 be within 0.01 of 0.30, which as floats it is not quite.
const ROUNDING: f64 = 1.0 + 1e-9;

/// The pieces of a text, without its white space.
pub fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text;
    let mut follows_a_word = false;
    while let Some(first) = rest.chars().next() {
        let letters = rest.find(|next: char| !next.is_alphabetic()).unwrap_or(rest.len());
        // In `3-4`, the dash is no sign.
        let digits =
            if follows_a_word && !first.is_ascii_digit() { 0 } else { number_length(rest.as_bytes()) };
        let (piece, after) = rest.split_at(letters.max(digits).max(first.len_utf8()));
        pieces.extend((!first.is_whitespace()).then_some(piece));
        follows_a_word = piece.ends_with(char::is_alphanumeric);
        rest = after;
    }
    pieces
}

/// The length of the number that the text begins with, or 0.
fn number_length(text: &[u8]) -> usize {
    let after_digits = |from: usize| {
        let digits = text.get(from..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(from + digits)
    };
    let after_any =
        |at: usize, bytes: &[u8]| text.get(at).is_some_and(|byte| bytes.contains(byte)).then_some(at + 1);
    let start = after_any(0, b"-").unwrap_or(0);
    let whole = after_digits(start);
    let Some(end) = after_any(whole.unwrap_or(start), b".").and_then(after_digits).or(whole) else {
        return 0;
    };
    let exponent = after_any(end, b"eE").and_then(|at| after_digits(after_any(at, b"+-").unwrap_or(at)));
    exponent.unwrap_or(end)
}

/// How two pieces compare.
#[derive(PartialEq, Eq)]
pub enum Closeness {
    Close,
    TooFar,
    /// They are different whole numbers, which no tolerance lets pass.
    OtherWholeNumber,
    /// They are not both numbers, and they differ.
    OtherText,
}

/// A tolerance such as 0.01 means a penny, whatever the price. One such as 1e-6 is for the rounding of floating-point
/// arithmetic, which grows with the number.
pub fn is_also_relative(tolerance: f64) -> bool {
    tolerance < 0.001
}

/// `None` unless both pieces are numbers.
pub fn closeness(expected: &str, found: &str, tolerance: f64) -> Option<Closeness> {
    let value = |piece: &str| {
        let number = piece.parse::<f64>().ok()?;
        (number_length(piece.as_bytes()) == piece.len() && number.is_finite()).then_some(number)
    };
    let (right, given) = value(expected).zip(value(found))?;
    let is_an_integer = |piece: &str| !piece.contains(['.', 'e', 'E']);
    let is_whole = |number: f64| number.fract() == 0.0 && number.abs() < LARGEST_WHOLE;
    let scale =
        if is_an_integer(expected) || !is_also_relative(tolerance) { 1.0 } else { right.abs().max(1.0) };
    Some(if expected == found {
        Closeness::Close
    } else if (is_an_integer(expected) && is_an_integer(found))
        || (is_whole(right) && is_whole(given) && right != given)
    {
        Closeness::OtherWholeNumber
    } else if (right - given).abs() <= tolerance * scale * ROUNDING {
        Closeness::Close
    } else {
        Closeness::TooFar
    })
}
