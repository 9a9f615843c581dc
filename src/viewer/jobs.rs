//! The DFT jobs, as `dft status` finds them in their folder.

mod survey;

use std::collections::BTreeMap;

use anyhow::Result;
use jobs::dft::{JobState, JobStatus, JobSubject};
use maud::{Markup, html};
use store::Store;

use super::address::Address;
use super::http::Response;
use super::layout::{Section, badge, drawing, fixed, grouped, number_cell, page, text};
use super::pager::Pager;
use super::{Viewer, candidates};
pub use survey::SurveyCache;

/// Beside more jobs than this, the page of a molecule only links to its own.
const MOST_JOBS_READ_FOR_A_MOLECULE: usize = 300;

pub fn list(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let store = viewer.store()?;
    let survey = viewer.jobs.current(&store, viewer.config)?;
    let (state, molecule_key) = (address.get("state"), address.get("molecule"));
    let mut jobs = match molecule_key {
        "" => Vec::from_iter(&survey.jobs),
        key => survey.jobs_of(&store, key)?,
    };
    let mut counts = BTreeMap::new();
    jobs.iter().for_each(|job| *counts.entry(job.state).or_insert(0) += 1);
    let total = jobs.len();
    jobs.retain(|job| ["", job.state.name()].contains(&state));
    let pager = Pager::new(address, jobs.len())?;
    let shown =
        Vec::from_iter(jobs.iter().copied().take(pager.places().end).skip(pager.places().start));
    let body = html! {
        h1 { "DFT jobs" }
        @if survey.jobs.is_empty() {
            p.empty {
                "There are no DFT jobs in " code { (text(&viewer.config.dft_folder().to_string_lossy())) } ". "
                code { "xtalrho dft write" } " makes one for each molecule that lacks a surface."
            }
        } @else {
            p {
                "As " code { "xtalrho dft status" }
                @if let age_s @ 1.. = survey.age().as_secs() { " would have found them " (age_s) " s ago" } @else { " would find them now" }
                ", the running and failed ones first."
                @if !molecule_key.is_empty() { " These are of one molecule; " a href="jobs" { "list every job" } "." }
            }
            nav.choices aria-label="States" {
                a href=(address.with("state", "")) aria-current=[state.is_empty().then_some("true")] { "all (" (grouped(total)) ")" }
                @for (other, count) in &counts {
                    a href=(address.with("state", other.name())) aria-current=[(other.name() == state).then_some("true")] {
                        (other.name()) " (" (grouped(count)) ")"
                    }
                }
            }
            @if shown.is_empty() { p.empty { "There is no such job now." } } @else { (table(viewer, &store, &shown)?) (pager) }
        }
    };
    Ok(page("DFT jobs", Section::Jobs, body))
}

/// For the page of an entry or a candidate, which must neither wait long nor fail for its jobs.
pub fn section(viewer: &Viewer<'_>, store: &Store, molecule_key: &str) -> Markup {
    let inline = || {
        let survey = viewer.jobs.current(store, viewer.config)?;
        let jobs = survey.jobs_of(store, molecule_key)?;
        anyhow::Ok(
            html! { @if !jobs.is_empty() { h2 { "DFT jobs" } (table(viewer, store, &jobs)?) } },
        )
    };
    let folder = viewer.config.dft_folder().read_dir();
    let is_large = folder.is_ok_and(|mut jobs| jobs.nth(MOST_JOBS_READ_FOR_A_MOLECULE).is_some());
    (!is_large).then(inline).and_then(Result::ok).unwrap_or_else(|| {
        html! { h2 { "DFT jobs" } p { a href=(Address::of("/jobs", "molecule", molecule_key)) { "Look for the jobs of this molecule" } } }
    })
}

fn table(viewer: &Viewer<'_>, store: &Store, jobs: &[&JobStatus]) -> Result<Markup> {
    Ok(html! { table #jobs .list {
        thead { tr { td {} th { "Molecule" } th { "State" } th.number { "Attempts" } th.number { "Time,\u{a0}s" } } }
        tbody { @for job in jobs { tr {
            @let (link, smiles) = Option::unzip(owner(store, &job.subject)?);
            @let (subject, last_end) = (&job.subject, job.last_end());
            @let isomer = if subject.open_keys.is_empty() { None } else { store.computed_isomer_smiles(&subject.molecule_key)? };
            td { @if let Some(smiles) = isomer.or(smiles) { (drawing(&smiles)) } }
            th scope="row" {
                a href=[link] { (text(&subject.identifier)) }
                div.quiet {
                    (text(subject.level.name())) ", " (subject.geometry.geometry().name()) " geometry"
                    @if let Some(engine) = last_end.and_then(|end| end.engine.as_ref()) { ", " (text(engine)) }
                    @if !subject.open_keys.is_empty() { "; one isomer, where the stereochemistry is left open" }
                }
            }
            td.prose {
                (badge(job.state.name())) " " (text(job.cause.as_deref().unwrap_or_default()))
                div.quiet { (next_step(viewer, job)) }
                @let (kind, file) = job.log().map_or(("Input", job.input.clone()), |log| ("Log", log));
                div.quiet { (kind) ": " code { (text(&file.to_string_lossy())) } }
            }
            (number_cell("Attempts", job.attempts.len()))
            (number_cell("Time, s", fixed(last_end.and_then(|end| end.wall_s), 0)))
        } } }
    } })
}

/// The page and the SMILES of what the job was written for. If that has gone, another of its molecule will do.
fn owner(store: &Store, subject: &JobSubject) -> Result<Option<(Address, String)>> {
    let (key, identifier) = (&subject.molecule_key, &subject.identifier);
    let (mut entry_id, mut candidate_ids) = (store.job_entry(key, identifier)?, Vec::new());
    for key in subject.keys() {
        candidate_ids.extend(store.candidate_copies(identifier, key)?);
    }
    if entry_id.is_none() && candidate_ids.is_empty() {
        entry_id = store.entries_of(key)?.first().copied();
        for key in subject.keys() {
            candidate_ids.extend(store.candidates_named(key, true)?);
        }
    }
    Ok(match (entry_id, candidate_ids.first()) {
        (Some(id), _) => {
            let smiles = store.listed_entries(&[id])?.pop().and_then(|entry| entry.smiles);
            Some(Address::of("/entry", "id", id)).zip(smiles)
        }
        (None, Some(&id)) => candidates::address(store, id)?
            .zip(store.listed_candidate(id)?.and_then(|it| Some(it.drawn_smiles()?.to_owned()))),
        (None, None) => None,
    })
}

fn next_step(viewer: &Viewer<'_>, job: &JobStatus) -> Markup {
    let JobSubject { molecule_key, open_keys, level, geometry, .. } = &job.subject;
    // A key names one molecule, and is safe in any shell. An identifier is neither.
    let retry = html! {
        "xtalrho dft " @if job.slurm_job().is_some() { "submit" } @else { "run" } " --retry " (text(open_keys.first().unwrap_or(molecule_key))) " --geometry " (geometry.geometry().name())
        @if *level != viewer.config.qc.preferred_level() { " --level " (text(job.subject.functional())) }
    };
    html! { @match job.state {
        JobState::Ready => { "It waits for " code { "xtalrho dft run" } " or " code { "xtalrho dft submit" } "." }
        JobState::Submitted => { "Wait for Slurm" @if let Some(id) = job.slurm_job() { ", where it is task " (text(&id)) } "." }
        JobState::Running => "Wait for it to end. Its log shows how far it is.",
        JobState::Finished => { code { "xtalrho run" } " collects its result." }
        JobState::Done => "The molecule has its result.",
        JobState::Failed => { "Mend the cause, then try again: " code { (retry) } }
        JobState::Unneeded => "No accepted entry or candidate has its molecule, so it is not started.",
    } }
}
