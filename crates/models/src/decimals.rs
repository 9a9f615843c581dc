//! Numbers as people read them. One that rounds to zero has no sign, and one that is missing is blank.

/// Rounded to so many decimals.
pub fn fixed(value: impl Into<Option<f64>>, decimals: usize) -> String {
    let digits = value.into().map(|value| format!("{value:.decimals$}")).unwrap_or_default();
    if is_zero(&digits) { digits.replace('-', "") } else { digits }
}

/// The same, with a plus if it is above zero.
pub fn signed(value: impl Into<Option<f64>>, decimals: usize) -> String {
    let digits = fixed(value, decimals);
    if is_zero(&digits) || digits.starts_with('-') { digits } else { format!("+{digits}") }
}

fn is_zero(digits: &str) -> bool {
    digits.chars().all(|c| "-0.".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_rounds_to_zero_has_no_sign() {
        let values = [-10.0, -0.6, -0.4, -0.0, 0.4, 0.6];
        assert_eq!(values.map(|value| signed(value, 0)), ["-10", "-1", "0", "0", "0", "+1"]);
        assert_eq!([fixed(-0.04, 1), fixed(-0.06, 1), signed(None, 1)], ["0.0", "-0.1", ""]);
    }
}
