//! `dft submit`, with stand-ins for Slurm's commands. dft_real.rs has the real ones.

use crate::dft_support::exits;
use crate::stand_ins::SUCCEED;
use crate::support::Scratch;

/// Notes its arguments in `submitted` and puts the array's tasks in `queue`.
const SBATCH: &str = r#"echo "$*" >>"$top/submitted"; id=$(grep -c '' "$top/submitted")
    for word; do case $word in
        --job-name=*) name=${word#*=};;
        --array=*) last=${word#*0-}; last=${last%\%*};;
    esac; done
    for index in $(seq 0 "$last"); do echo "$name $index $id PENDING" >>"$top/queue"; done"#;

pub fn cluster(settings: &str) -> Scratch {
    let scratch = Scratch::with_molecules(settings);
    scratch.program(
        "scontrol",
        "echo 'ClusterName = mock\nMaxArraySize = 2\nSelectTypeParameters = CR_CPU_MEMORY'",
    );
    scratch.program("sinfo", "echo 64");
    scratch.program("squeue", "cat \"$top/queue\"");
    scratch.program("sbatch", &format!("{SBATCH}; echo \"$id;mock\""));
    scratch.write("queue", "");
    scratch
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn arrays_fit_the_cluster_and_share_one_throttle() {
    let scratch = cluster("[slurm]\nmax_running = 5\noptions = ['--partition=short']");
    scratch.exits(0, &["dft", "submit"]);
    scratch.exits(0, &["dft", "submit"]);
    let [first, second] = scratch.lines("submitted").try_into().unwrap();
    assert!(
        first.contains("--cpus-per-task=4 --time=720 --mem=5120M --partition=short"),
        "{first}"
    );
    assert!(first.contains("--array=0-1%5") && !first.contains("--dependency"), "{first}");
    assert!(
        second.contains("--array=0-0%5") && second.contains("--dependency=afterany:1 "),
        "{second}"
    );
    assert_eq!(
        scratch.jobs("state, slurm_job"),
        ["submitted,1_1", "submitted,2_0", "submitted,1_0"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn the_limit_on_queued_tasks_counts_earlier_submissions() {
    let scratch = cluster("slurm.max_queued = 2");
    scratch.exits(0, &["dft", "submit", "--limit", "1"]);
    assert!(
        scratch.exits(0, &["dft", "submit"]).stderr.contains("held back by slurm.max_queued: 1")
    );
    assert_eq!(scratch.lines("queue").len(), 2);
    assert!(scratch.lines("submitted")[1].contains("--dependency=afterany:1 "));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_crash_in_mid_submit_neither_doubles_nor_loses_a_job() {
    for before_the_crash in [SBATCH, "true"] {
        let scratch = cluster("dft.attempts = 1");
        scratch
            .program("sbatch", &format!("{before_the_crash}; exec </dev/null; kill -s KILL $PPID"));
        assert_eq!(scratch.spawn(&["dft", "submit"]).wait().unwrap().code(), None);
        scratch.program("sbatch", &format!("{SBATCH}; echo $id"));
        scratch.exits(0, &["dft", "submit"]);
        assert_eq!(scratch.lines("queue").len(), 3);
        assert_eq!(scratch.jobs("state"), ["submitted"; 3]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_refused_submission_keeps_its_cause_and_uses_no_attempt() {
    let scratch = cluster("dft.attempts = 1");
    scratch.program("sbatch", "echo 'sbatch: error: invalid partition specified' >&2; exit 1");
    assert!(scratch.exits(1, &["dft", "submit"]).stderr.contains("invalid partition"));
    assert_eq!(scratch.jobs("state"), ["ready"; 3]);
    assert!(scratch.jobs("cause")[2].contains("invalid partition"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_silent_controller_or_another_cluster_is_not_taken_for_an_empty_queue() {
    let scratch = cluster("");
    scratch.exits(0, &["dft", "submit"]);
    scratch.program("squeue", "echo 'Unable to contact slurm controller' >&2; exit 1");
    assert!(scratch.exits(0, &["dft", "submit"]).stderr.contains("Unable to contact"));
    scratch.program("squeue", "true");
    scratch.program("scontrol", "echo 'ClusterName = other\nMaxArraySize = 2'");
    assert!(scratch.exits(0, &["dft", "submit"]).stderr.contains("dft release mock"));
    assert_eq!(scratch.jobs("state, attempts"), ["submitted,1"; 3]);
    assert!(scratch.exits(1, &["dft", "release", "other"]).stderr.contains("scancel"));
    scratch.exits(0, &["dft", "release", "mock"]);
    assert_eq!(scratch.jobs("state"), ["ready"; 3]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_submission_that_timed_out_is_given_time_to_arrive() {
    let scratch = cluster("");
    scratch.program("sbatch", "echo 'sbatch: error: Socket timed out' >&2; exit 1");
    scratch.exits(1, &["dft", "submit", "DEMOUREA"]);
    assert_eq!(scratch.jobs("state"), ["submitted"]);
    let batch = scratch.path("dft/slurm").read_dir().unwrap().next().unwrap().unwrap().path();
    let mark = std::fs::File::open(batch.join("unanswered")).unwrap();
    mark.set_modified(std::time::UNIX_EPOCH).unwrap();
    scratch.exits(0, &["dft", "status"]);
    assert_eq!(scratch.jobs("state"), ["ready"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn run_notices_how_each_task_ended_and_a_late_task_does_nothing() {
    let scratch = cluster("");
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "submit"]);
    let queue = scratch.lines("queue");
    let batch = scratch.path(&format!("dft/slurm/{}", queue[0].split(' ').next().unwrap()));
    let database = std::fs::read(scratch.path("xtalrho.db")).unwrap();
    exits(0, scratch.mocked(&["dft", "task", "0"]).current_dir(&batch));
    assert_eq!(std::fs::read(scratch.path("xtalrho.db")).unwrap(), database);
    assert_eq!(scratch.job_files("wfx").len(), 1);

    scratch.write("queue", queue[1].replace("PENDING", "TIMEOUT"));
    scratch.exits(0, &["run"]);
    let jobs = scratch.jobs("state, cause");
    assert_eq!(jobs[0], "ready,timed out on Slurm");
    assert!(jobs[1].starts_with("ready,") && jobs[1].contains("cancelled"), "{jobs:?}");
    exits(0, scratch.mocked(&["dft", "task", "1"]).current_dir(&batch));
    assert_eq!(scratch.lines("calls").len(), 1);

    scratch.exits(0, &["dft", "submit"]);
    assert_eq!(scratch.jobs("attempts"), ["2", "2", "1"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn an_array_that_waits_for_ever_shows_why_and_holds_up_no_other() {
    let scratch = cluster("");
    scratch.exits(0, &["dft", "submit", "DEMOUREA"]);
    let pending = scratch.lines("queue").remove(0);
    scratch.write("queue", format!("{pending}|(null)|PartitionTimeLimit\n"));
    let message = scratch.exits(1, &["dft", "submit", "DEMOUREA", "--wait"]).stderr;
    assert!(message.contains("dft.time_limit_hours") && message.contains("scancel 1"), "{message}");
    assert!(scratch.jobs("cause")[0].contains("PartitionTimeLimit"));
    scratch.exits(0, &["dft", "submit"]);
    assert!(!scratch.lines("submitted")[1].contains("--dependency"));

    scratch.write("queue", format!("{pending}|(null)|Priority\n"));
    scratch.exits(0, &["dft", "status"]);
    assert_eq!(scratch.jobs("state, cause")[2], "submitted,");
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_colleagues_hidden_task_is_not_taken_for_lost_but_ones_own_is() {
    let scratch = cluster("");
    scratch.program(
        "scontrol",
        "echo 'ClusterName = mock\nMaxArraySize = 9\nPrivateData = jobs,usage'",
    );
    scratch.exits(0, &["dft", "submit"]);
    let claims = scratch.job_files("json").into_iter().filter(|path| path.ends_with("claim.json"));
    // The first is a colleague's, and the second names no user.
    for (claim, uid) in claims.zip([Some(54_321), None]) {
        let mut record: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&claim).unwrap()).unwrap();
        let task = record["slurm"].as_object_mut().unwrap();
        task.remove("uid");
        task.extend(uid.map(|uid| ("uid".to_owned(), uid.into())));
        std::fs::write(claim, record.to_string()).unwrap();
    }
    scratch.write("queue", "");
    assert!(scratch.exits(0, &["dft", "status"]).stderr.contains("PrivateData"));
    assert_eq!(scratch.jobs("state"), ["submitted", "ready", "ready"]);
    scratch.exits(0, &["dft", "release", "mock"]);
    assert_eq!(scratch.jobs("state"), ["ready"; 3]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_pyscf_that_is_too_old_uses_no_attempt_here_or_on_a_node() {
    let scratch = cluster("[dft]\nattempts = 1\npython = 'bin/python'");
    scratch.program(
        "python",
        "[ \"$3\" = --check ] || touch \"$top/ran\"; echo 'PySCF 2.4 is too old' >&2; exit 1",
    );
    assert!(scratch.exits(1, &["dft", "run", "DEMOUREA"]).stderr.contains("too old"));
    scratch.exits(0, &["dft", "submit", "DEMOUREA"]);
    let batch = scratch.path("dft/slurm").read_dir().unwrap().next().unwrap().unwrap().path();
    exits(3, scratch.mocked(&["dft", "task", "0"]).current_dir(batch));
    scratch.exits(0, &["dft", "status"]);
    let job = &scratch.jobs("state, cause")[0];
    assert!(job.starts_with("ready,") && job.contains("too old"), "{job}");
    assert!(!scratch.path("ran").exists());
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn a_node_without_tblite_costs_a_candidate_no_attempt() {
    let scratch = cluster("[dft]\nattempts = 1\ngeometry = 'xtb'\npython = 'bin/python'");
    scratch.gaussian(SUCCEED);
    for (python, code, state) in
        [("exit 1", 3, "ready"), ("echo '[[0,0,0],[1,0,0],[0,1,0]]'", 0, "finished")]
    {
        scratch.program("python", python);
        scratch.write("queue", "");
        scratch.exits(0, &["dft", "submit", "O"]);
        let batch = format!("dft/slurm/{}", scratch.lines("queue")[0].split(' ').next().unwrap());
        exits(code, scratch.mocked(&["dft", "task", "0"]).current_dir(scratch.path(&batch)));
        scratch.exits(0, &["dft", "status"]);
        assert_eq!(scratch.jobs("state"), [state]);
    }
}
