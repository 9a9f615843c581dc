//! The pages of `xtalrho view`. They are made here, with plain links and forms; the script adds only
//! the 3D view and pointing at dots.

mod address;
mod candidates;
mod catalogue;
mod crystal_forms;
mod drawings;
mod entries;
mod entry;
mod form;
mod funnel;
mod guard;
mod http;
mod jobs;
mod layout;
mod pager;
mod plots;
mod predict;
mod proxy;
mod selection;
mod similar;

use std::net::TcpListener;

use anyhow::Result;
use maud::html;
use models::predictor::Predictor;

use crate::config::Config;
use address::Address;
use catalogue::LiveCatalogue;
use guard::Guard;
use http::{Request, Response, Status};
use layout::{Section, page, text};
pub use proxy::ProxyUrl;
use store::Store;

/// What all requests share.
pub struct Viewer<'a> {
    config: &'a Config,
    predictor: Predictor,
    catalogue: LiveCatalogue,
    substances: similar::SubstanceCache,
    jobs: jobs::SurveyCache,
    guard: Guard,
}

/// A request that can't be met as it was made, with what the user can do about it.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Unanswerable(Status, String);

impl<'a> Viewer<'a> {
    /// Reads the database's catalogue, and makes a random token.
    pub fn open(config: &'a Config, proxy: Option<ProxyUrl>) -> Result<Self> {
        Ok(Self {
            config,
            catalogue: LiveCatalogue::read(&config.database)?,
            predictor: config.models.predictor()?,
            substances: similar::SubstanceCache::default(),
            jobs: jobs::SurveyCache::default(),
            guard: Guard::new(proxy)?,
        })
    }

    /// The address to open, with the secret that a browser must show.
    pub fn entrance(&self, port: u16) -> String {
        self.guard.entrance(port)
    }

    /// Answers requests until the process ends.
    pub fn serve(&self, listener: &TcpListener) {
        http::serve(listener, |request| self.answer(request));
    }

    fn answer(&self, request: &Request) -> Response {
        let mut address = Address::parse(&request.target);
        let cookie = match self.guard.admit(request, &mut address) {
            Ok(cookie) => cookie,
            Err(advice) => return Response::plain(Status::Forbidden, advice),
        };
        let response = self.route(&address).unwrap_or_else(|error| failure(&address, &error));
        Response { cookie, ..response }
    }

    fn route(&self, address: &Address) -> Result<Response> {
        match address.path() {
            "/" => funnel::show(self),
            "/entries" => entries::list(self, address),
            "/entries.csv" => entries::download(self, address),
            "/entry" => entry::show(self, address),
            "/warnings" => entry::show_warnings(self, address),
            "/plots" => plots::show(self, address),
            "/errors" => plots::errors::list(self, address),
            "/card" => plots::errors::card(self, address),
            "/candidates" => candidates::list(&self.store()?, address),
            "/candidate" => candidates::show(self, address),
            "/jobs" => jobs::list(self, address),
            "/predict" => predict::show(self, address),
            "/drawing.svg" => Ok(drawings::of_smiles(address)),
            "/entry.svg" => drawings::of_entry(&self.store()?, address),
            "/scene.json" => drawings::scene(&self.store()?, address),
            "/style.css" => Ok(Response::new("text/css", include_str!("viewer/style.css"))),
            "/camera.js" => Ok(Response::new("text/javascript", include_str!("viewer/camera.js"))),
            "/scene.css" => Ok(Response::new("text/css", include_str!("viewer/scene.css"))),
            "/scene.js" => Ok(Response::new("text/javascript", include_str!("viewer/scene.js"))),
            "/page.js" => Ok(Response::new("text/javascript", include_str!("viewer/page.js"))),
            "/plots.css" => Ok(Response::new("text/css", include_str!("viewer/plots.css"))),
            "/plots.js" => Ok(Response::new("text/javascript", include_str!("viewer/plots.js"))),
            _ => Err(Unanswerable(Status::NotFound, "There is no such page.".into()).into()),
        }
    }

    /// A connection for one request. Nothing holds a transaction, which would keep a run from committing.
    fn store(&self) -> Result<Store> {
        Store::open_read_only(&self.config.database)
    }
}

fn failure(address: &Address, error: &anyhow::Error) -> Response {
    let status = error.downcast_ref().map_or(Status::Failed, |&Unanswerable(status, _)| status);
    let cause = format!("{error:#}");
    if address.path().ends_with(".json") {
        return Response::plain(status, cause);
    }
    let body = html! {
        h1 { "This page can't be shown" }
        p.problem role="alert" { (text(&cause)) }
        p {
            @if status == Status::Failed { "If a run is writing just now, load the page again in a moment. " }
            "Go back, or start from " a href="./" { "the funnel" } "."
        }
    };
    Response { status, ..page("Not shown", Section::None, body) }
}
