//! A run that is killed while it brings a released database up to date loses nothing.

use super::{Project, Release, for_each_release};
use crate::resume::database_bytes;
use crate::stopping::is_killed_at;

for_each_release!(
    #[cfg_attr(windows, ignore = "needs a limit on the size of files")]
    a_migration_killed_at_any_point_is_undone_and_then_done_whole
);

fn a_migration_killed_at_any_point_is_undone_and_then_done_whole(release: &'static Release) {
    const STEPS: u64 = 12;
    let clean = Project::restore(release);
    let (stored, old_version) = (clean.contents(), clean.rows("PRAGMA user_version"));
    clean.scratch.ok(&["status"]);
    let migrated_bytes = database_bytes(&clean.scratch);
    clean.scratch.ok(&["run"]);

    let project = Project::restore(release);
    let (scratch, mut half_written) = (&project.scratch, 0);
    let file = || std::fs::read(scratch.path("xtalrho.db")).unwrap();
    for step in 1..=STEPS {
        let before = file();
        assert!(is_killed_at(scratch, (migrated_bytes - 512) * step / STEPS, &["run"]));
        let journal = std::fs::read(scratch.path("xtalrho.db-journal")).unwrap_or_default();
        // The first page is left out, since it changes ahead of the migration.
        let is_half_written = !journal.is_empty() && file()[4096..] != before[4096..];

        // The user's next command may be one that only reads.
        let next = Project::restore(release);
        next.scratch.write("xtalrho.db", file());
        next.scratch.write("xtalrho.db-journal", journal);
        assert_eq!(next.scratch.sql("PRAGMA integrity_check"), ["ok"], "step {step}");
        let next = Project { folder: project.folder.clone(), ..next };
        assert_eq!(next.contents(), stored, "step {step}");

        // Any other program finds the old rows too.
        assert_eq!(project.contents(), stored, "step {step}");
        if project.rows("PRAGMA user_version") != old_version {
            break;
        }
        half_written += usize::from(is_half_written);
    }
    assert!(half_written > 0, "no kill came while the file itself was being rewritten");
    scratch.ok(&["run"]);
    assert_eq!(scratch.findings(), clean.scratch.findings());
}
