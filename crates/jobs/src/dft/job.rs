//! A job: one molecule at one level and geometry, in a folder of its own.

use std::ops::Not;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::{JobGeometry, files};
use chem::calculation::Level;
use chem::molecule::Conformer;

/// How much of an identifier goes into a file name.
const MAX_LABEL_CHARS: usize = 24;

/// Allows for the six decimals of Gaussian's coordinates.
const SAME_DISTANCE_A: f64 = 1e-5;

const SPEC: &str = "job.json";

/// The extensions of the wavefunctions that Gaussian, formchk and PySCF leave.
const WAVEFUNCTIONS: [&str; 5] = ["wfx", "molden", "fchk", "fch", "wfn"];

/// The extensions that Gaussian gives its log on Unix and on Windows.
pub const GAUSSIAN_LOGS: [&str; 2] = ["log", "out"];

pub const PYSCF_LOG: &str = "pyscf.txt";

/// Which calculation a job is.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct JobSubject {
    pub molecule_key: String,
    pub level: Level,
    pub geometry: JobGeometry,
    /// The entry or candidate that it was written for.
    pub identifier: String,
    /// The keys of the candidates that leave their configuration open, and for which this isomer was built.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_keys: Vec<String>,
    /// Whether the user asked for it by name, although its crystal is rejected.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_of_rejected: bool,
}

/// A job's own file. `run` reads the key, level and geometry from it too.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct JobSpec {
    #[serde(flatten)]
    pub subject: JobSubject,
    pub elements: Vec<String>,
    pub positions_a: Vec<[f64; 3]>,
    /// Whether the positions come from a conformer search.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_embedded: bool,
    /// The search's next best conformers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_starts_a: Vec<Vec<[f64; 3]>>,
    /// Once it has been found for Gaussian.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xtb_minimum_a: Option<Vec<[f64; 3]>>,
}

impl JobSpec {
    /// A job that starts from `conformer`, moved to the origin.
    pub fn new(subject: JobSubject, conformer: &Conformer) -> Self {
        Self {
            subject,
            elements: conformer.graph.elements().iter().map(|e| e.symbol().to_owned()).collect(),
            positions_a: centred_a(conformer),
            is_embedded: false,
            other_starts_a: Vec::new(),
            xtb_minimum_a: None,
        }
    }

    /// A job that starts from the conformers of a search, the best first.
    pub fn embedded(subject: JobSubject, conformers: &[Conformer]) -> Option<Self> {
        let (best, others) = conformers.split_first()?;
        let other_starts_a = others.iter().map(centred_a).collect();
        Some(Self { is_embedded: true, other_starts_a, ..Self::new(subject, best) })
    }
}

fn centred_a(Conformer { positions_a, .. }: &Conformer) -> Vec<[f64; 3]> {
    let centre =
        positions_a.iter().map(|p| p.coords).sum::<Vector3<f64>>() / positions_a.len() as f64;
    positions_a.iter().map(|p| (p.coords - centre).into()).collect()
}

impl JobSubject {
    /// The calculation of an accepted entry or a candidate.
    pub fn new(
        molecule_key: String,
        identifier: String,
        level: Level,
        geometry: JobGeometry,
    ) -> Self {
        Self {
            molecule_key,
            level,
            geometry,
            identifier,
            open_keys: Vec::new(),
            is_of_rejected: false,
        }
    }

    /// The same calculation of the isomer that was built for its molecule.
    pub(super) fn for_isomer(mut self, isomer_key: String) -> Self {
        if isomer_key != self.molecule_key {
            self.open_keys.push(std::mem::replace(&mut self.molecule_key, isomer_key));
        }
        self
    }

    /// The keys of all molecules that it is for.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        [&self.molecule_key].into_iter().chain(&self.open_keys)
    }

    /// The letters and digits of the identifier, which mean nothing to a shell or to Gaussian.
    pub fn label(&self) -> String {
        let plain = self.identifier.chars().filter(char::is_ascii_alphanumeric);
        let label: String = plain.take(MAX_LABEL_CHARS).collect();
        if label.is_empty() { "job".into() } else { label }
    }

    /// The functional, as Gaussian names it.
    pub fn functional(&self) -> &str {
        self.level.name().split('/').next().unwrap_or_default()
    }

    /// The label, and a hash that tells apart molecules with the same label.
    fn name(&self) -> String {
        let task = match self.geometry {
            JobGeometry::Optimised => "opt",
            JobGeometry::Crystal => "sp",
            JobGeometry::Xtb => "xtb",
        };
        let hash = blake3::hash(format!("{} {}", self.molecule_key, self.level).as_bytes());
        format!("{}_{task}_{:.12}", self.label(), hash.to_hex())
    }
}

/// Whether two lists of the same atoms have the same distances, however each is placed and turned.
pub fn is_same_geometry(first_a: &[[f64; 3]], second_a: &[[f64; 3]]) -> bool {
    let distance = |a: &[f64; 3], b: &[f64; 3]| (Vector3::from(*a) - Vector3::from(*b)).norm();
    let atoms = || first_a.iter().zip(second_a);
    first_a.len() == second_a.len()
        && atoms().all(|(a, b)| {
            atoms().all(|(c, d)| (distance(a, c) - distance(b, d)).abs() < SAME_DISTANCE_A)
        })
}

/// A job on disk.
#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    pub folder: PathBuf,
    pub spec: JobSpec,
}

impl Job {
    /// Writes a new job under `queue`.
    pub fn create(queue: &Path, spec: JobSpec) -> Result<Self> {
        let name = spec.subject.name();
        let job = Self { folder: queue.join(&name), name, spec };
        files::create_folder(&job.folder)?;
        job.write_spec()?;
        Ok(job)
    }

    pub fn write_spec(&self) -> Result<()> {
        files::replace(&self.file(SPEC), serde_json::to_vec(&self.spec)?)
    }

    /// Records that the job serves `other`, a subject of the same molecule, too.
    pub(super) fn shared_with(mut self, other: &JobSubject) -> Result<Self> {
        let own = &mut self.spec.subject;
        let new = other.open_keys.iter().filter(|key| !own.open_keys.contains(key));
        let new = Vec::from_iter(new.cloned());
        if !new.is_empty() || (other.is_of_rejected && !own.is_of_rejected) {
            own.open_keys.extend(new);
            own.is_of_rejected |= other.is_of_rejected;
            self.write_spec()?;
        }
        Ok(self)
    }

    /// The job of that name under `queue`, if there is one.
    pub fn open(queue: &Path, name: &str) -> Result<Option<Self>> {
        let folder = queue.join(name);
        let spec = files::read_record(&folder.join(format!("{name}.{SPEC}")))?;
        Ok(spec.map(|spec| Self { name: name.to_owned(), folder, spec }))
    }

    /// Whether its folder holds nothing but its own file and its input.
    pub fn is_unstarted(&self) -> bool {
        let own = [self.file(SPEC), self.file("gjf")];
        self.folder.read_dir().is_ok_and(|mut files| {
            files.all(|file| file.is_ok_and(|file| own.contains(&file.path())))
        })
    }

    /// The job's file with this extension.
    pub fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }

    /// Gaussian's logs beside the input.
    pub fn gaussian_logs(&self) -> impl Iterator<Item = PathBuf> {
        GAUSSIAN_LOGS.map(|extension| self.file(extension)).into_iter().filter(|log| log.is_file())
    }

    /// The job's result, whether xtalrho or the user ran it.
    pub fn wavefunction(&self) -> Option<PathBuf> {
        self.wavefunctions().next()
    }

    /// The job's result in every format that is there.
    pub fn wavefunctions(&self) -> impl Iterator<Item = PathBuf> {
        WAVEFUNCTIONS.iter().map(|extension| self.file(extension)).filter(|path| path.is_file())
    }
}

#[cfg(test)]
impl JobSpec {
    pub fn water(identifier: &str, geometry: JobGeometry) -> Self {
        Self {
            subject: JobSubject::new("water".into(), identifier.into(), Level::B3pw91, geometry),
            elements: ["O", "H", "H"].map(String::from).into(),
            positions_a: vec![[0.0, 0.0, 0.0], [0.993, 0.0, 0.0], [-0.249, 0.961, 0.0]],
            is_embedded: false,
            other_starts_a: Vec::new(),
            xtb_minimum_a: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_identifier_gives_a_plain_name() {
        for identifier in
            ["../../x", "$(touch y); `z`", "-rf", "%a\n--Link1--", "晶体", &"A".repeat(900)]
        {
            let name = JobSpec::water(identifier, JobGeometry::Crystal).subject.name();
            assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'), "{name}");
            assert!(name.len() <= 41 && !name.starts_with('_'), "{name}");
        }
    }

    #[test]
    fn molecules_levels_and_geometries_never_share_a_name() {
        let water = || JobSpec::water("I", JobGeometry::Crystal).subject;
        let others = [
            JobSubject { molecule_key: "ice".into(), ..water() },
            JobSubject { level: Level::B3lyp, ..water() },
            JobSubject { geometry: JobGeometry::Optimised, ..water() },
            JobSubject { geometry: JobGeometry::Xtb, ..water() },
        ];
        assert!(others.iter().all(|other| other.name() != water().name()));
    }
}
