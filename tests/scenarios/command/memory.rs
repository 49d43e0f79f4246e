//! The tools that read a snapshot take at most twice the memory of the loaded world.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::Desk;

const SIZE: &str = "--set area.village.count=200";

fn start(desk: &Desk, line: &str, output: Stdio) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loci"));
    command.args(line.split_whitespace()).current_dir(&desk.0).stdout(output).spawn().unwrap()
}

/// So far, in kibibytes. `None` once it has ended.
fn peak(child: &Child) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// It is read while a resume waits for its first events to be taken.
fn loaded(desk: &Desk) -> u64 {
    let mut child = start(desk, "resume a --for 1d --threads 1 --events /dev/stdout", Stdio::piped());
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let peak = peak(&child).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    peak
}

#[test]
fn showing_comparing_and_patching_hold_no_second_copy() {
    let desk = Desk::new();
    desk.says(&format!("run valley {SIZE} --for 10m --save a"));
    desk.says("resume a --for 1m --save b");
    let (most, patch) = (2 * loaded(&desk), format!("resume a --for 0s --world valley {SIZE} --set goods.salt={{}}"));
    for line in ["show a", "show a --json", "diff a b --json", &patch] {
        let mut child = start(&desk, line, Stdio::null());
        // A late look can only miss some, so a busy machine cannot fail this.
        while let Some(peak) = peak(&child) {
            assert!(peak <= most, "`{line}` takes {peak} KiB, and {most} are allowed");
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(child.wait().unwrap().success(), "{line}");
    }
}
