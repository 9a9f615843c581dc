//! Gaussian's input files.

mod call;
mod log;

use std::fmt::Write;

use anyhow::{Result, bail, ensure};

pub use self::call::{WINDOWS_OUTPUT, gather_output, prepare};
pub use self::log::{check_log, check_revision};
use super::job::{Job, JobSubject};
use super::{DftSettings, JobGeometry, files};
use formats::gaussian::Route;

/// In the title, before a checksum of the rest of the file, which shows whether someone has edited it.
const CHECKSUM_MARK: &str = "xtalrho checksum ";
const CHECKSUM_CHARS: usize = 8;

/// How the keywords begin that change neither the level nor the files. Methods and basis sets are too many to list.
const ALLOWED_KEYWORDS: [&str; 23] = [
    "6d", "cphf", "em", "fmm", "freq", "gfinput", "gfprint", "guess", "int", "iop", "maxdisk",
    "nmr", "nofmm", "nosymm", "opt", "polar", "pop", "pressure", "scale", "scf", "symm", "temp",
    "test",
];

/// Parts of the options that need an input section or a checkpoint file, or that skip the SCF.
const RESERVED_OPTIONS: [&str; 18] = [
    "addred", "alter", "cards", "check", "chk", "del", "gic", "input", "modred", "only", "permute",
    "rcfc", "read", "restart", "select", "skip", "z-mat", "zmat",
];

/// The N of the loosest `SCF=Conver=N` that is taken. Gaussian's default is 8.
const LEAST_SCF_DIGITS: u32 = 6;

/// Refuses a `dft.route` whose results would not be what the job records.
pub fn check_keywords(text: &str) -> Result<()> {
    let route = Route::new(text);
    let slashes_in_options: usize =
        route.keywords().map(|(_, options)| options.matches('/').count()).sum();
    ensure!(
        !text.contains('#') && text.matches('/').count() == slashes_in_options,
        "dft.route holds only further keywords, with no # and no method; qc.level sets the method and basis"
    );
    for (name, options) in route.keywords() {
        let keyword = format!("{name}{options}");
        let alone = Route::new(&keyword);
        ensure!(
            keyword.chars().all(|c| c.is_ascii_alphanumeric()
                || c.is_ascii_whitespace()
                || "=(),./+-".contains(c))
                && name.starts_with(|c: char| c.is_ascii_alphanumeric()),
            "dft.route has {keyword:?}, which is not a Gaussian keyword"
        );
        ensure!(
            alone.scf_digits().is_none_or(|digits| digits >= LEAST_SCF_DIGITS)
                && !alone.ignores_scf_failure(),
            "dft.route has {keyword:?}, which may leave the SCF unconverged; Conver must be {LEAST_SCF_DIGITS} or more, and SCF=XQC helps with a hard case"
        );
        ensure!(
            ALLOWED_KEYWORDS.iter().any(|start| name.starts_with(start))
                && !RESERVED_OPTIONS.iter().any(|part| options.contains(part))
                && alone.modifiers().is_empty()
                && !alone.is_constrained(),
            "dft.route has {keyword:?}, which may change the level, the geometry or the files, or need more input; qc.level sets the method and basis, and an input that you edit is run as it is"
        );
    }
    Ok(())
}

fn route(subject: &JobSubject, further: &str) -> String {
    let is_optimised = subject.geometry == JobGeometry::Optimised;
    let further = Route::new(further);
    // Frequencies mean nothing away from a minimum.
    let needs_minimum = |name: &str| name.starts_with("opt") || name.starts_with("freq");
    let further: Vec<_> =
        further.keywords().filter(|(name, _)| is_optimised || !needs_minimum(name)).collect();
    let mut route = vec!["#P".to_owned(), subject.level.to_string()];
    let task = if is_optimised { ("Opt", "opt") } else { ("SP", "sp") };
    // Gaussian takes a keyword once, cut to any length that is not ambiguous.
    for (ours, shortest) in [task, ("EmpiricalDispersion=GD3BJ", "em")] {
        if !further.iter().any(|(name, _)| name.starts_with(shortest)) {
            route.push(ours.to_owned());
        }
    }
    route.push("Output=WFX".to_owned());
    for (name, options) in further {
        route.push(format!("{name}{}", Vec::from_iter(options.split_whitespace()).join(" ")));
    }
    route.join(" ")
}

fn checksum(text_without_it: &str) -> String {
    format!("{:.CHECKSUM_CHARS$}", blake3::hash(text_without_it.as_bytes()).to_hex())
}

fn is_edited(text: &str) -> bool {
    let parts = text.split_once(CHECKSUM_MARK).and_then(|(head, rest)| {
        rest.split_at_checked(CHECKSUM_CHARS).map(|(stated, tail)| (head, stated, tail))
    });
    parts.is_none_or(|(head, stated, tail)| stated != checksum(&format!("{head}{tail}")))
}

/// The input file: Link 0 commands, route, title, molecule, and the name of the wavefunction file.
fn input(job: &Job, positions_a: &[[f64; 3]], settings: &DftSettings) -> String {
    let head = format!(
        "%NProcShared={}\n%Mem={}MB\n{}\n\n{}, ",
        settings.cores,
        settings.memory_mb(),
        route(&job.spec.subject, &settings.route),
        job.spec.subject.label(),
    );
    // Only a neutral, closed-shell molecule has a key.
    let mut tail = String::from("\n\n0 1\n");
    for (element, [x, y, z]) in job.spec.elements.iter().zip(positions_a) {
        let _ = writeln!(tail, "{element:<2} {x:13.6} {y:13.6} {z:13.6}");
    }
    let _ = write!(tail, "\n{}.wfx\n\n", job.name);
    format!("{head}{CHECKSUM_MARK}{}{tail}", checksum(&format!("{head}{tail}")))
}

/// Brings the job's .gjf up to the settings, unless the user has edited it.
///
/// Until the xtb geometry is found there is none, since a run by hand would pass for one at that geometry.
pub fn write_input(job: &Job, settings: &DftSettings) -> Result<()> {
    let path = job.file("gjf");
    match files::read(&path)? {
        Some(old) if is_edited(&old) && !old.is_empty() => Ok(()),
        _ if job.lacks_xtb_minimum() => files::remove(&path),
        old => {
            let text = input(job, &job.start_a()?, settings);
            if old.as_ref() == Some(&text) { Ok(()) } else { files::replace(&path, text) }
        }
    }
}

/// The job's .gjf, if the user has edited it.
pub fn edited_input(job: &Job) -> Result<Option<String>> {
    Ok(files::read(&job.file("gjf"))?.filter(|text| is_edited(text) && !text.is_empty()))
}

/// The input of an attempt: the user's, or one that goes on from where the last attempt ended.
pub fn attempt_input(job: &Job, settings: &DftSettings) -> Result<String> {
    let wfx = format!("{}.wfx", job.name);
    Ok(match edited_input(job)? {
        Some(edited) if !edited.lines().any(|line| line.trim() == wfx) => {
            bail!("the edited input must keep the line {wfx}, which names its wavefunction")
        }
        // Gaussian on Unix misreads carriage returns, and needs the closing blank line.
        Some(edited) => edited.lines().flat_map(|line| [line, "\n"]).chain(["\n"]).collect(),
        None => input(job, &job.latest_positions_a()?, settings),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dft::job::JobSpec;
    use chem::calculation::Level;

    fn job(identifier: &str) -> Job {
        let spec = JobSpec::water(identifier, JobGeometry::Optimised);
        Job { name: "water_opt".into(), folder: "unused".into(), spec }
    }

    #[test]
    fn the_input_has_gaussians_sections_in_order() {
        let job = job("H2O\n\n--Link1--\n@/etc/x");
        let text = input(&job, &job.spec.positions_a, &DftSettings::default());
        let sections: Vec<_> = text.split("\n\n").collect();
        assert_eq!(
            sections[0],
            "%NProcShared=4\n%Mem=4096MB\n#P B3PW91/6-31G(d,p) Opt EmpiricalDispersion=GD3BJ Output=WFX scf=xqc"
        );
        assert!(sections[1].starts_with("H2OLink1etcx, xtalrho"), "{text}");
        assert_eq!(sections[2].lines().next(), Some("0 1"));
        assert_eq!(
            sections[2].lines().nth(2),
            Some("H       0.993000      0.000000      0.000000")
        );
        assert_eq!(sections[3..], ["water_opt.wfx", ""]);
    }

    #[test]
    fn a_keyword_of_the_users_replaces_ours() {
        let spec = JobSubject { level: Level::B3lyp, ..job("x").spec.subject };
        let extra = "opt = (tight, maxcycles=200) Freq em=gd3";
        assert_eq!(
            route(&spec, extra),
            "#P B3LYP/6-31G(d,p) Output=WFX opt=(tight, maxcycles=200) freq em=gd3"
        );
        let single_point = JobSubject { geometry: JobGeometry::Crystal, ..spec };
        assert_eq!(route(&single_point, extra), "#P B3LYP/6-31G(d,p) SP Output=WFX em=gd3");
    }

    #[test]
    fn keywords_that_change_the_result_are_refused() {
        check_keywords("SCF=(XQC, MaxCycle=200)\n Int=UltraFine IOp(1/8=5) NoSymm").unwrap();
        check_keywords("Opt=(CalcFC,Tight) Freq=NoRaman Pop=NBO Guess=Huckel").unwrap();
        let refused = "#p M062X/def2TZVP SCRF=(smd) 5D opt=ts --Link1-- @file M062X def2TZVP \
                       6-311+G(d,p) Opt=ModRedundant Pop=NBORead outp=wfn Guess=Only IRC SP";
        for route in refused.split_whitespace() {
            assert!(check_keywords(route).is_err(), "{route}");
        }
    }

    #[test]
    fn a_loose_scf_is_refused_in_every_spelling() {
        let loose = "SCF=Conver=2|SCF(Conver=5)|scf = (xqc, conv = 3)|SCF=(Convergence(4) QC)|SCFCon=3|\
                     SCF=Sleazy|SCF=VerySleazy|SCF(SinglePoint)|SCF=SP|SCF=Sleaz|IOp(5/6=4)|\
                     IOp(1/8=5, 5/6 = 2)|IOp(5/13=1)|IOp(5/13 = 1)";
        for route in loose.split('|') {
            assert!(
                check_keywords(route).unwrap_err().to_string().contains("unconverged"),
                "{route}"
            );
        }
        for route in
            ["SCF=(Conver=6,MaxCycle=2)", "SCF=(Conventional,VeryTight)", "IOp(5/6=9)", "Opt=Loose"]
        {
            check_keywords(route).unwrap();
        }
    }

    #[test]
    fn any_edit_is_noticed() {
        let job = job("x");
        let text = input(&job, &job.spec.positions_a, &DftSettings::default());
        assert!(!is_edited(&text));
        assert!(is_edited(&text.replace("Opt", "Opt=Tight")));
        assert!(is_edited(&text.replace("0.993", "0.960")));
        assert!(is_edited(&text.replace(CHECKSUM_MARK, "my title")));
    }
}
