//! No output damages the project, or holds it up.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::dft_support::exits;
use crate::qc::files::{NITROMETHANE, cif};
use crate::support::Scratch;

const TABLE: &str = "smiles,density,homo_ev,lumo_ev\nCCO,0.9,-6,-1\n";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals/shelxl", "in");
    scratch.copy("fixtures/crystals/cod/0000001.cif", "named.txt");
    scratch.copy("fixtures/qc", "qc");
    scratch.copy("tests/released/59472f2/models/equations.model", "mine.model");
    for name in ["table.csv", "list.csv"] {
        scratch.write(name, TABLE);
    }
    scratch.write("pipeline.toml", "models.equations = ['mine.model']");
    scratch.ok(&["run", "in", "named.txt", "--qc", "qc", "--molecules", "list.csv"]);
    scratch
}

#[test]
fn force_replaces_nothing_that_results_are_made_from() {
    let scratch = project();
    fs::copy(scratch.path("xtalrho.db"), scratch.path("other.db")).unwrap();
    scratch.write("unread.job.json", "{}");
    let kept = "unread.job.json xtalrho.db other.db pipeline.toml table.csv list.csv named.txt in/DEMOUREA.cif qc/DEMOUREA.out mine.model";
    for name in kept.split(' ') {
        let before = fs::read(scratch.path(name)).unwrap();
        let mut commands = vec![
            format!("fit table.csv --predictions {name}"),
            format!("pah fit table.csv --out {name}"),
            format!("pah fit table.csv --page ./{name}"),
        ];
        commands.extend((name != "mine.model").then(|| format!("fit table.csv --out {name}")));
        if cfg!(unix) {
            for link in ["link.csv", "link.svg"] {
                let _ = fs::remove_file(scratch.path(link));
                scratch.link(link, name);
            }
            commands.push("predict table.csv --out link.csv".to_owned());
        } else {
            commands.push(format!("pah fit table.csv --out {}", name.to_uppercase()));
        }
        if cfg!(unix) && name != "table.csv" {
            commands.extend(
                ["export --out link.csv", "explain DEMOUREA --picture link.svg"].map(String::from),
            );
        }
        for command in commands {
            let message = scratch.fails(&Vec::from_iter(command.split(' ').chain(["--force"])));
            assert!(message.contains("name another file"), "{command}: {message}");
        }
        assert!(fs::read(scratch.path(name)).unwrap() == before, "{name}");
    }
    assert!(scratch.fails(&["report", "-o", "xtalrho.db-journal"]).contains("name another file"));
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_mode_and_a_link_its_target() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = project();
    fs::create_dir(scratch.path("private")).unwrap();
    for (name, command) in [("a.html", "report -o a.html"), ("a.csv", "export --force --out a.csv")]
    {
        let (link, target) = (scratch.path(name), scratch.path("private").join(name));
        scratch.link(name, format!("private/{name}"));
        let args = Vec::from_iter(command.split(' '));
        scratch.ok(&args);
        for mode in [0o600, 0o664] {
            fs::write(&target, "").unwrap();
            fs::set_permissions(&target, PermissionsExt::from_mode(mode)).unwrap();
            scratch.ok(&args);
            let now = target.metadata().unwrap();
            assert!(link.is_symlink() && now.len() > 0, "{name}");
            assert_eq!(now.permissions().mode() & 0o777, mode, "{name}");
        }
    }
}

#[test]
fn the_file_on_standard_input_is_an_input_too() {
    let scratch = Scratch::new();
    scratch.write("in.csv", TABLE);
    let mut predict = scratch.command(&["predict", "-", "--out", "in.csv", "--force"]);
    let message = exits(1, predict.stdin(fs::File::open(scratch.path("in.csv")).unwrap())).stderr;
    assert!(message.contains("is an input"), "{message}");
}

#[test]
fn the_rows_of_an_export_keep_their_deuterium_in_an_sd_file() {
    let scratch = Scratch::new();
    let heavy = NITROMETHANE.map(|(symbol, at)| (if symbol == "H" { "D" } else { symbol }, at));
    scratch.write("d.cif", cif("HEAVY", &heavy));
    scratch.ok(&["run", "d.cif"]);
    scratch.ok(&["export", "--all", "--out", "d.sdf"]);
    let rows = scratch.ok(&["predict", "d.cif", "d.sdf", "CN(=O)=O", "--format", "csv"]).csv();
    let [crystal, exported, light] = [0, 1, 2].map(|at| &rows[at]["density_g_cm3"]);
    assert!(crystal == exported && exported > light, "{crystal} {exported} {light}");
}

#[test]
fn a_reader_whose_output_waits_holds_up_no_run() {
    const ROWS: usize = 100_000;
    let scratch = project();
    let sql = format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {ROWS})
         SELECT i, identifier FROM entries CROSS JOIN n WHERE identifier = 'DEMOUREA'"
    );
    let mut reader = scratch.command(&["query", &sql]).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = reader.stdout.take().unwrap();
    pipe.read_exact(&mut [0]).unwrap();
    scratch.ok(&["run"]);
    assert!(reader.try_wait().unwrap().is_none());
    assert_eq!(std::io::read_to_string(pipe).unwrap().lines().count(), ROWS + 1);
    assert!(reader.wait().unwrap().success());
}
