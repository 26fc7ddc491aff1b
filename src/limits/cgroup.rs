//! The memory that Linux's control groups allow this process.
//!
//! Slurm, systemd and JupyterHub put a process in a nested group, and the limit of every group above
//! it binds too. sysinfo reads only the group at the top.

use std::fs::read_to_string;
use std::path::Path;

/// The least limit in bytes, if there is any. `root` is where the file system begins.
pub(super) fn memory_limit(root: &Path) -> Option<u64> {
    let groups = read_to_string(root.join("proc/self/cgroup")).ok()?;
    let mounts = read_to_string(root.join("proc/self/mountinfo")).ok()?;
    mounts.lines().filter_map(|mount| limit_in(root, mount, &groups)).min()
}

/// The least limit in the hierarchy that a line of `mountinfo` describes, if it controls memory.
fn limit_in(root: &Path, mount: &str, groups: &str) -> Option<u64> {
    let lists = |names: &str, name| names.split(',').any(|each| each == name);
    let (places, system) = mount.split_once(" - ")?;
    // Version 2 has one hierarchy, for which a process's line names no controller.
    let (controller, file) = match system.split(' ').collect::<Vec<_>>()[..] {
        ["cgroup2", ..] => ("", "memory.max"),
        ["cgroup", _, options] if lists(options, "memory") => ("memory", "memory.limit_in_bytes"),
        _ => return None,
    };
    let mut own = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let (_, group) = own.find(|(controllers, _)| lists(controllers, controller))?;
    // A container mounts only its own part of the hierarchy, from the group `top` down.
    let mut places = places.split(' ').skip(3);
    let (top, folder) = (places.next()?, root.join(places.next()?.trim_start_matches('/')));
    let below = Path::new(group).strip_prefix(top).unwrap_or(Path::new(""));
    let limit = |group| read_to_string(folder.join(group).join(file)).ok()?.trim().parse().ok();
    below.ancestors().filter_map(limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit on a made-up machine, which has these `files` under /sys/fs/cgroup.
    fn limit_with(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = std::env::temp_dir().join(format!("riskgrad-cgroup-{}", std::process::id()));
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), format!("{text}\n")).unwrap();
        };
        write("proc/self/cgroup", groups);
        write("proc/self/mountinfo", &format!("1 0 8:1 / / rw - ext4 /dev/sda rw\n{mounts}"));
        files.iter().for_each(|(path, text)| write(&format!("sys/fs/cgroup/{path}"), text));
        let limit = memory_limit(&root);
        std::fs::remove_dir_all(&root).unwrap();
        limit
    }

    #[test]
    fn the_least_limit_above_the_process_binds() {
        let unified = "2 1 0:2 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw";
        let jobs = [
            ("slurm/memory.max", "900"),
            ("slurm/job/memory.max", "300"),
            ("slurm/job/task/memory.max", "max"),
            ("slurm/other/memory.max", "100"),
        ];
        assert_eq!(limit_with("0::/slurm/job/task", unified, &jobs), Some(300));
        assert_eq!(limit_with("0::/", unified, &jobs), None);
        assert_eq!(limit_with("0::/", unified, &[("memory.max", "500")]), Some(500));

        let container = "2 1 0:2 /docker/a /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory";
        let nested = [
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/user/memory.limit_in_bytes", "700"),
        ];
        let groups = "5:cpu,cpuacct:/\n4:memory:/docker/a/user\n0::/";
        assert_eq!(limit_with(groups, container, &nested), Some(700));
    }
}
