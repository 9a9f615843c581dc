//! One page of a long list, and the way to every other.

use std::ops::Range;

use anyhow::Result;
use maud::{Markup, Render, html};

use super::address::Address;
use super::layout::{ROWS_ON_A_PAGE, grouped};

pub struct Pager<'a> {
    address: &'a Address,
    page: usize,
    last: usize,
}

impl<'a> Pager<'a> {
    /// A list may have shrunk since its address was made, so a page past the end is the last one.
    pub fn new(address: &'a Address, total: usize) -> Result<Self> {
        let last = total.div_ceil(ROWS_ON_A_PAGE).max(1);
        Ok(Self { address, page: address.number("page")?.unwrap_or(1).clamp(1, last), last })
    }

    /// The places in the list that the page has room for.
    pub fn places(&self) -> Range<usize> {
        (self.page - 1) * ROWS_ON_A_PAGE..self.page * ROWS_ON_A_PAGE
    }
}

impl Render for Pager<'_> {
    fn render(&self) -> Markup {
        let &Self { address, page, last } = self;
        let to = |page: usize| address.with("page", page);
        html! { @if last > 1 {
            nav.pager aria-label="Pages" {
                @if page > 1 { a href=(to(1)) { "First" } a rel="prev" href=(to(page - 1)) { "Previous" } }
                span { "Page " (grouped(page)) " of " (grouped(last)) }
                @if page < last { a rel="next" href=(to(page + 1)) { "Next" } a href=(to(last)) { "Last" } }
                form action=(Address::parse(address.path())) autocomplete="off" {
                    @for (name, value) in address.with("page", "").fields() {
                        input type="hidden" name=(name) value=(value);
                    }
                    input type="number" name="page" min="1" max=(last) required placeholder="Page" aria-label="Page";
                    button { "Go" }
                }
            }
        } }
    }
}
