//! The boxes of a page. What makes no sense stays in its box, with the cause beneath it.

use anyhow::{Context, Result};
use chem::molecule::Pattern;
use maud::{Markup, html};

use super::address::Address;
use super::http::{Response, Status};
use super::layout::{Section, page, text};
use crate::search::Search;

/// Its `form` element needs `autocomplete="off"`, or Back would bring what was typed for the next page.
pub struct Form<'a> {
    pub address: &'a Address,
    /// Each with the name of its field.
    problems: Vec<(&'static str, String)>,
}

impl<'a> Form<'a> {
    pub fn new(address: &'a Address) -> Self {
        Self { address, problems: Vec::new() }
    }

    /// `None` if the field is empty or refused.
    pub fn read<T>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&'a str) -> Result<T>,
    ) -> Option<T> {
        let typed = Some(self.address.get(name)).filter(|typed| !typed.is_empty())?;
        self.check(name, parse(typed))
    }

    /// The value, or else its error is shown beside the field.
    pub fn check<T>(&mut self, name: &'static str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.problems.push((name, format!("{error:#}")))).ok()
    }

    pub fn is_valid(&self) -> bool {
        self.problems.is_empty()
    }

    /// What [`Self::search_fields`] ask for.
    pub fn search(&mut self) -> Search {
        let sought = self.read("q", Ok);
        let smarts =
            self.read("matching", |smarts| Ok(Pattern::from_smarts(smarts).map(|_| smarts)?));
        self.check("q", Search::new(sought, smarts)).unwrap_or_default()
    }

    /// `label` names what the first one takes.
    pub fn search_fields(&self, label: &str) -> Markup {
        html! {
            (self.field("q", label, "wide", ""))
            (self.text("matching", "Substructure, in SMARTS"))
        }
    }

    pub fn text(&self, name: &str, label: &str) -> Markup {
        self.field(name, label, "medium", "")
    }

    /// A box for any text, even where a number is wanted: one of `type="number"` would drop a bad value.
    pub fn field(&self, name: &str, label: &str, width_class: &str, placeholder: &str) -> Markup {
        html! { label class=(width_class) {
            (label)
            input name=(name) value=(self.address.get(name)) placeholder=(placeholder) spellcheck="false"
                autocapitalize="off" aria-invalid=[self.problem(name).map(|_| "true")];
            (self.message(name))
        } }
    }

    /// A menu. It also offers what the address asks for, since a bookmark may name an option that has gone.
    pub fn choice(
        &self,
        name: &str,
        label: &str,
        options: impl IntoIterator<Item = impl ToString>,
    ) -> Markup {
        let chosen = self.address.get(name);
        let mut options = Vec::from_iter(options.into_iter().map(|option| option.to_string()));
        if !chosen.is_empty() && !options.iter().any(|option| option == chosen) {
            options.push(chosen.to_owned());
        }
        html! { label.medium {
            (label)
            select name=(name) aria-invalid=[self.problem(name).map(|_| "true")] {
                option value="" { "any" }
                @for option in options { option selected[option == chosen] { (text(&option)) } }
            }
            (self.message(name))
        } }
    }

    /// The page that holds the form.
    pub fn page(&self, title: &str, section: Section, body: Markup) -> Response {
        let status = if self.is_valid() { Status::Ok } else { Status::BadRequest };
        Response { status, ..page(title, section, body) }
    }

    fn problem(&self, name: &str) -> Option<&str> {
        self.problems.iter().find(|problem| problem.0 == name).map(|problem| problem.1.as_str())
    }

    fn message(&self, name: &str) -> Markup {
        html! { @if let Some(problem) = self.problem(name) { span.bad role="alert" { (text(problem)) } } }
    }
}

/// A temperature as it is typed, with or without its unit.
pub fn kelvin(typed: &str) -> Result<f64> {
    let number = typed.strip_suffix(['K', 'k']).unwrap_or(typed).trim_end().parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .with_context(|| format!("'{typed}' is no temperature in kelvin, such as 150 or 293.15."))
}
