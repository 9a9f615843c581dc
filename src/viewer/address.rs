//! The path and query of a page. All that a page shows follows from them, so it can be bookmarked.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;

use super::{Status, Unanswerable};

#[derive(Clone)]
pub struct Address {
    path: String,
    fields: Vec<(String, String)>,
}

impl Address {
    /// The last part of the path names the page. What comes before it is a prefix that a proxy has left on.
    pub fn parse(target: &str) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = format!("/{}", path.rsplit('/').next().unwrap_or_default());
        let fields = form_urlencoded::parse(query.as_bytes()).into_owned();
        let fields = fields.filter(|field| !field.1.trim().is_empty()).collect();
        Self { path, fields }
    }

    /// A path with one field.
    pub fn of(path: &str, name: &str, value: impl ToString) -> Self {
        Self::parse(path).with(name, value)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn fields(&self) -> &[(String, String)] {
        &self.fields
    }

    /// A field without the spaces around it, or nothing.
    pub fn get(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.0 == name).map_or("", |field| field.1.trim())
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.fields.extract_if(.., |field| field.0 == name).last().map(|field| field.1)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let text = self.get(name);
        let number = (!text.is_empty()).then(|| text.parse()).transpose();
        number.map_err(|_| misread(format!("'{text}' is not a number that '{name}' can take.")))
    }

    /// The entry or candidate that the page is about.
    pub fn id(&self) -> Result<i64> {
        self.number("id")?.ok_or_else(|| misread("The address has no id.".to_owned()))
    }

    /// With one field changed, or dropped if `value` is empty. A changed list starts at its first page.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let (mut address, value) = (self.clone(), value.to_string());
        address.fields.retain(|field| field.0 != name && field.0 != "page");
        address.fields.extend((!value.is_empty()).then(|| (name.to_owned(), value)));
        address
    }

    /// The same query, at another path.
    pub fn at(&self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self.with("page", "") }
    }
}

/// The error for a field that makes no sense.
pub fn misread(message: String) -> anyhow::Error {
    Unanswerable(Status::BadRequest, message).into()
}

/// As a link. Every page lies directly under the root, so a relative link works under any prefix.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.fields).finish();
        let path = self.path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("./");
        write!(f, "{path}{}{query}", if query.is_empty() { "" } else { "?" })
    }
}
