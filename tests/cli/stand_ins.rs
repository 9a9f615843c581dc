//! Scripts that stand in for other programs: in sh, or on Windows in cmd. `top` is the scratch folder.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Scratch, binary};

const fn either(sh: &'static str, cmd: &'static str) -> &'static str {
    if cfg!(windows) { cmd } else { sh }
}

/// Ends a stand-in for Gaussian as a good job ends, but with a wavefunction that `run` will refuse.
pub const SUCCEED: &str = either(
    r#"cp "$top/bin/answer" "$wfx"
    echo ' Entering Gaussian System'; echo ' Normal termination of Gaussian 16'"#,
    r#"copy "%top%\bin\answer" "%wfx%" >nul
    echo  Entering Gaussian System
    echo  Normal termination of Gaussian 16"#,
);

/// Ends it as Gaussian reports an error.
pub const FAIL: &str = either(
    "echo ' Convergence failure -- run terminated.'
    echo ' Error termination via Lnk1e in l502.exe'; exit 1",
    "echo  Convergence failure -- run terminated.
    echo  Error termination via Lnk1e in l502.exe
    exit 1",
);

/// Leaves an empty wavefunction.
pub const EMPTY_RESULT: &str = either(r#": >"$wfx""#, r#"type nul >"%wfx%""#);

/// Makes the file `waiting`, and never ends. cmd cannot sleep, so there a viewer waits, and puts its address in that file.
pub const WAIT: &str = either(
    r#"touch "$top/waiting"; sleep 600"#,
    r#""%xtalrho%" view --port 0 --db "%top%\xtalrho.db" >"%top%\waiting" 2>nul"#,
);

/// Ends it as the system does a program whose libraries are missing.
pub const NOT_START: &str = either("exit 127", "exit -1073741515");

/// Prints plain words.
pub fn say(text: &str) -> String {
    let quote = either("'", "");
    Vec::from_iter(text.lines().map(|line| format!("echo {quote}{line}{quote}"))).join("\n")
}

/// Runs a part of a stand-in for Gaussian only for the jobs whose name begins so.
pub fn for_job(start: &str, script: &str) -> String {
    match cfg!(windows) {
        true => format!("if \"%wfx:~0,{}%\"==\"{start}\" (\n{script}\n)\n", start.len()),
        false => format!("case $wfx in {start}*) {script};; esac\n"),
    }
}

impl Scratch {
    /// Writes a script into bin/.
    pub fn program(&self, name: &str, script: &str) {
        cfg_select! {
            unix => {
                use std::os::unix::fs::PermissionsExt;
                let name = format!("bin/{name}");
                self.write(&name, format!("#!/bin/sh\ntop=${{0%/bin/*}}\n{script}\n"));
                std::fs::set_permissions(self.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
            }
            windows => {
                let script = format!("@echo off\nset \"top=%~dp0..\"\n{script}\n");
                self.write(&format!("bin/{name}.cmd"), script.replace('\n', "\r\n"));
            }
        }
    }

    /// A stand-in for Gaussian. It notes each call in `calls` and its input in `given`; `wfx` is the file that the input asks for.
    pub fn gaussian(&self, script: &str) {
        let start = either(
            r#"wfx=$(tee "$top/given" | grep '[.]wfx$'); echo "$wfx" >>"$top/calls""#,
            r#"copy /y %1 "%top%\given" >nul
            for /f %%w in (%1) do set "wfx=%%w"
            echo %wfx%>>"%top%\calls"
            call :job >%2
            exit 0
            :job"#,
        );
        self.copy("tests/wavefunctions/cartesian.wfx", "bin/answer");
        self.program("g16", &format!("{start}\n{script}"));
    }

    /// The binary, finding bin/ first and no program of the user's.
    pub fn mocked(&self, args: &[&str]) -> Command {
        let systems = match std::env::var_os("SystemRoot").filter(|_| cfg!(windows)) {
            Some(root) => vec![PathBuf::from(root).join("System32")],
            None => vec!["/usr/bin".into(), "/bin".into()],
        };
        let path = std::env::join_paths([self.path("bin")].into_iter().chain(systems));
        let mut command = self.command(args);
        command.env("PATH", path.unwrap()).env("xtalrho", binary());
        command
    }
}
