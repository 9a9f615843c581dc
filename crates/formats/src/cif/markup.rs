//! The markup of CIF 1.1's text, and the tags that the IUCr's journals add to it.

use std::borrow::Cow;

/// Each Greek letter with its name, in the order of the Latin letters that stand for them. J and V have none.
pub const GREEK: [(char, &str); 24] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('χ', "chi"),
    ('δ', "delta"),
    ('ε', "epsilon"),
    ('φ', "phi"),
    ('γ', "gamma"),
    ('η', "eta"),
    ('ι', "iota"),
    ('κ', "kappa"),
    ('λ', "lambda"),
    ('μ', "mu"),
    ('ν', "nu"),
    ('ο', "omicron"),
    ('π', "pi"),
    ('θ', "theta"),
    ('ρ', "rho"),
    ('σ', "sigma"),
    ('τ', "tau"),
    ('υ', "upsilon"),
    ('ω', "omega"),
    ('ξ', "xi"),
    ('ψ', "psi"),
    ('ζ', "zeta"),
];
const LATIN: &str = "abcdefghiklmnopqrstuwxyz";

/// The characters that can be lowered and raised, and what they then are.
pub const LEVEL: &str = "0123456789+-,";
pub const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋,";
pub const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻,";

const ACCENTS: [(char, char); 6] = [
    ('`', '\u{300}'),
    ('\'', '\u{301}'),
    ('^', '\u{302}'),
    ('~', '\u{303}'),
    ('"', '\u{308}'),
    (',', '\u{327}'),
];

const SIGNS: [(&str, &str); 11] = [
    ("<i>", ""),
    ("</i>", ""),
    ("<b>", ""),
    ("</b>", ""),
    ("\\%A", "Å"),
    ("\\%a", "å"),
    ("\\%", "°"),
    ("\\&s", "ß"),
    ("\\-", ""),
    ("(+-)", "(±)"),
    ("\\\\times", "×"),
];

/// The text as it is meant: `<i>N</i>` is N, `\a` is α and `~2~` is ₂. What is no markup stays.
pub fn as_meant(text: &str) -> Cow<'_, str> {
    let is_mark = |c: char| matches!(c, '\\' | '<' | '~' | '^' | '!' | '+');
    if !text.contains(is_mark) {
        return text.into();
    }
    let (mut meant, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        if let Some((shown, after)) = sign(rest).or_else(|| escape(rest)).or_else(|| script(rest)) {
            meant += &shown;
            rest = after;
        } else {
            meant.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    meant.into()
}

fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.split_at_checked(start.len()).filter(|it| it.0.eq_ignore_ascii_case(start)).map(|it| it.1)
}

fn sign(text: &str) -> Option<(String, &str)> {
    SIGNS.iter().find_map(|&(code, sign)| {
        let rest = if sign.is_empty() { after(text, code) } else { text.strip_prefix(code) };
        Some((sign.to_owned(), rest?))
    })
}

/// A Greek letter, also spelt out as in TeX, or an accent.
fn escape(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('\\')?;
    let mut characters = text.chars();
    let code = characters.next()?;
    if let Some(&(_, accent)) = ACCENTS.iter().find(|accent| accent.0 == code) {
        let letter = characters.next().filter(char::is_ascii_alphabetic)?;
        return Some((String::from_iter([letter, accent]), characters.as_str()));
    }
    let is_word = |rest: &&str| !rest.starts_with(char::is_lowercase);
    let spelt = GREEK.iter().find_map(|it| Some((it.0, after(text, it.1).filter(is_word)?)));
    let coded = || Some((GREEK[LATIN.find(code.to_ascii_lowercase())?].0, characters.as_str()));
    let (letter, rest) = spelt.or_else(coded)?;
    Some((if code.is_uppercase() { letter.to_uppercase().collect() } else { letter.into() }, rest))
}

/// A subscript or superscript. `!3$` is the CSD's.
fn script(text: &str) -> Option<(String, &str)> {
    const MAX_LENGTH: usize = 12;
    let marks = [
        ("~", "~", LOWERED),
        ("^", "^", RAISED),
        ("!", "$", LOWERED),
        ("<sub>", "</sub>", LOWERED),
        ("<sup>", "</sup>", RAISED),
    ];
    marks.into_iter().find_map(|(opening, closing, moved)| {
        let text = after(text, opening)?;
        let is_inside = |c: &u8| c.is_ascii_alphanumeric() || b"+-,'".contains(c);
        let (inside, rest) =
            text.split_at(text.bytes().take(MAX_LENGTH).take_while(is_inside).count());
        let rest = after(rest, closing).filter(|_| !inside.is_empty())?;
        let shown = |c| LEVEL.find(c).and_then(|place| moved.chars().nth(place)).unwrap_or(c);
        Some((inside.chars().map(shown).collect(), rest))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_is_shown_as_meant_and_other_text_stays() {
        for (text, meant) in [
            ("<i>N</i>-methyl-\\a-<I>D</I>-glucamine", "N-methyl-α-D-glucamine"),
            ("(\\m~2~-oxo-\\k^2^O)bicyclo[2.1.0^1,4^] mu!3$", "(μ₂-oxo-κ²O)bicyclo[2.1.0¹,⁴] mu₃"),
            ("\\D<sup>9</sup>, phase \\beta, \\pinene", "Δ⁹, phase β, πinene"),
            ("Tr\\\"oger's base at 20 \\%C", "Tro\u{308}ger's base at 20 °C"),
            ("~50% (+)-form, <5 K, x^2 \\", "~50% (+)-form, <5 K, x^2 \\"),
        ] {
            assert_eq!(super::as_meant(text), meant);
        }
    }
}
