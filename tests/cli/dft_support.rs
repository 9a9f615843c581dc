//! A project of three small molecules, and its DFT jobs.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::support::{Finished, Scratch, repository};

pub const UREA: &str = "fixtures/crystals/shelxl/DEMOUREA.cif";

/// From the smallest molecule to the largest, and glycine twice.
const CRYSTALS: [&str; 4] = [
    UREA,
    "fixtures/crystals/cod/0000001.cif",
    "fixtures/crystals/cod/0000002.cif",
    "fixtures/crystals/shelxl/DEMOFOX7.cif",
];

impl Scratch {
    /// With the three molecules in its database, and these settings.
    pub fn with_molecules(settings: &str) -> Self {
        let scratch = Self::new();
        for (number, crystal) in CRYSTALS.iter().enumerate() {
            scratch
                .write(&format!("cifs/{number}.cif"), std::fs::read(repository(crystal)).unwrap());
        }
        scratch.write("pipeline.toml", settings);
        scratch.ok(&["run", "cifs"]);
        scratch
    }

    /// Runs [`Self::mocked`], which must end with `code`.
    pub fn exits(&self, code: i32, args: &[&str]) -> Finished {
        exits(code, &mut self.mocked(args))
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        crate::stopping::start(&mut self.mocked(args))
    }

    /// The lines of a file; none if it is not there.
    pub fn lines(&self, name: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.path(name)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    /// These columns of `dft_jobs`, for glycine, FOX-7 and urea.
    pub fn jobs(&self, columns: &str) -> Vec<String> {
        self.sql(&format!("SELECT {columns} FROM dft_jobs ORDER BY identifier, geometry"))
    }

    /// The atoms of the first job's input as a log prints them, each moved by `place`.
    pub fn orientation(&self, place: impl Fn([f64; 3]) -> [f64; 3]) -> String {
        let input = std::fs::read_to_string(&self.job_files("gjf")[0]).unwrap();
        let atoms = input.lines().skip_while(|&line| line != "0 1").skip(1);
        let rows = (1..).zip(atoms.take_while(|line| !line.is_empty())).map(|(number, line)| {
            let words = Vec::from_iter(line.split_whitespace());
            let element = chem::element::Element::from_symbol(words[0]).unwrap().number();
            let [x, y, z] = place([1, 2, 3].map(|at| words[at].parse().unwrap()));
            format!(" {number} {element} 0 {x:.6} {y:.6} {z:.6}\n")
        });
        let (rule, rows) = (" ----------", String::from_iter(rows));
        format!(
            " Standard orientation:\n{rule}\n Center Atomic Atomic Coordinates\n Number Number Type X Y Z\n{rule}\n{rows}{rule}"
        )
    }

    /// The files under dft/ with this extension.
    pub fn job_files(&self, extension: &str) -> Vec<std::path::PathBuf> {
        let walk = walkdir::WalkDir::new(self.path("dft")).sort_by_file_name().into_iter();
        let paths = walk.map(|entry| entry.unwrap().into_path());
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
    }
}

/// Runs a command, which must end with `code`.
pub fn exits(code: i32, command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{stdout}\n{stderr}");
    Finished { code: Some(code), stdout, stderr }
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(600), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// The root-mean-square distance of atoms from their best plane.
pub fn thickness_a(positions_a: &[[f64; 3]]) -> f64 {
    let atoms = || positions_a.iter().copied().map(nalgebra::Vector3::from);
    let count = positions_a.len() as f64;
    let centre = atoms().sum::<nalgebra::Vector3<f64>>() / count;
    let scatter: nalgebra::Matrix3<f64> =
        atoms().map(|atom| (atom - centre) * (atom - centre).transpose()).sum();
    (scatter.symmetric_eigenvalues().min().abs() / count).sqrt()
}
