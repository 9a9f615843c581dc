//! Several panels in one SVG.

use formats::printable;
use maud::{Markup, PreEscaped, html};

/// A row is wrapped at this width.
const ROW_PX: f64 = 700.0;
const GAP_PX: f64 = 12.0;
const LINE_PX: f64 = 18.0;

/// A caption is wrapped at the width of the panels, within these numbers of letters, each at most about this wide.
const LINE_LETTERS: [usize; 2] = [44, 76];
const LETTER_PX: f64 = 7.2;

/// Where a caption starts, without a key and with one.
const INDENTS_PX: [f64; 2] = [8.0, 28.0];

/// SVG elements that fill a box whose corner is the origin.
pub(super) struct Panel {
    pub width_px: f64,
    pub height_px: f64,
    pub elements: Markup,
}

/// A paragraph beneath the panels.
pub(super) struct Caption {
    /// The symbol that it explains, drawn from the start of its first baseline.
    pub key: Option<Markup>,
    pub text: String,
}

impl From<String> for Caption {
    fn from(text: String) -> Self {
        Self { key: None, text }
    }
}

/// A picture that says why there is none.
pub fn no_drawing_svg(cause: &str) -> String {
    let elements = html! { text x=(INDENTS_PX[0]) y="30" font-size="24" { "No drawing" } };
    svg(cause, &[Panel { width_px: 150.0, height_px: 40.0, elements }], &[cause.to_owned().into()])
}

/// The panels in rows, with the captions beneath them.
pub(super) fn svg(title: &str, panels: &[Panel], captions: &[Caption]) -> String {
    let (mut body, mut width, mut top) = (String::new(), 0.0_f64, 0.0);
    let mut rest = panels;
    while !rest.is_empty() {
        let mut used = 0.0;
        let fitting = rest.iter().take_while(|panel| {
            used += panel.width_px + GAP_PX;
            used < ROW_PX
        });
        let (row, later) = rest.split_at(fitting.count().max(1));
        let height = row.iter().map(|panel| panel.height_px).fold(0.0, f64::max);
        let mut left = 0.0;
        for Panel { width_px, height_px, elements } in row {
            let y = top + (height - height_px) / 2.0;
            body += &format!("<g transform=\"translate({left:.0} {y:.0})\">{}</g>", elements.0);
            width = width.max(left + width_px);
            left += width_px + GAP_PX;
        }
        (top, rest) = (top + height, later);
    }
    let letters = ((width / LETTER_PX) as usize).clamp(LINE_LETTERS[0], LINE_LETTERS[1]);
    for Caption { key, text } in captions {
        let indent = INDENTS_PX[usize::from(key.is_some())];
        for (index, line) in wrapped(&printable(text), letters).into_iter().enumerate() {
            top += LINE_PX;
            width = width.max(indent + LETTER_PX * line.chars().count() as f64);
            let markup = html! { g transform={ "translate(0 " ((top - 5.0).round()) ")" } {
                @if let (0, Some(key)) = (index, key) { (key) }
                text x=(indent) { (line) }
            } };
            body += &markup.0;
        }
    }
    let (width, height) = (width.round(), top.round());
    let svg = html! {
        svg.molecule xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(printable(title))
            width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } fill="currentColor"
            font-family="Arial,Helvetica,sans-serif" font-size="13" { (PreEscaped(body)) }
    };
    svg.into_string()
}

/// Lines that break only between words.
fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < letters) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The colour of an element, dark enough for white paper and light enough for a black screen.
pub(super) fn colour(symbol: &str) -> &'static str {
    match symbol {
        "C" | "H" => "currentColor",
        "D" => "#0e8f9c",
        "N" => "#3b78e7",
        "O" => "#e5484d",
        "F" | "Cl" => "#1f9d55",
        "S" | "Se" => "#b38a00",
        "P" | "Br" => "#c9691e",
        _ => "#a463d8",
    }
}

/// A length to a tenth of its unit, which keeps an SVG short.
pub(super) fn tenths(length: f64) -> String {
    format!("{length:.1}")
}
