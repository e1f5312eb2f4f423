//! The memory limit of the control group that a container or a batch system put the process in.

use std::path::{Path, PathBuf};

/// Reads a file, so that tests can stand in for the kernel.
type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// The lowest limit in bytes on this process's group and on those above it, in version 1 or 2.
pub(super) fn memory_limit(read: Read) -> Option<u64> {
    let groups = read("/proc/self/cgroup".as_ref())?;
    let mounts = read("/proc/self/mountinfo".as_ref())?;
    let folders = mounts.lines().flat_map(|mount| folders(mount, &groups).unwrap_or_default());
    folders.filter_map(|folder| limit_in(&folder, read)).min()
}

/// The folders of the process's group and its ancestors, if this mount can control memory.
fn folders(mount: &str, groups: &str) -> Option<Vec<PathBuf>> {
    let has_memory = |list: &str| list.split(',').any(|name| name == "memory");
    let (place, file_system) = mount.split_once(" - ")?;
    let is_version_2 = match file_system.split(' ').collect::<Vec<_>>()[..] {
        ["cgroup2", ..] => true,
        ["cgroup", _, options] if has_memory(options) => false,
        _ => return None,
    };
    let mut fields = place.split(' ').skip(3).map(|field| field.replace(r"\040", " "));
    let (root, mount_point) = (fields.next()?, fields.next()?);
    let mut groups = groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let (_, group) =
        groups.find(|(list, _)| if is_version_2 { list.is_empty() } else { has_memory(list) })?;
    // A container mounts only its own part of the tree.
    let inside = Path::new(group).strip_prefix(root).ok()?;
    Some(inside.ancestors().map(|group| Path::new(&mount_point).join(group)).collect())
}

fn limit_in(folder: &Path, read: Read) -> Option<u64> {
    // No limit reads as `max` in version 2, and as a huge number in version 1.
    let own = ["memory.max", "memory.high", "memory.limit_in_bytes"]
        .map(|file| read(&folder.join(file))?.trim().parse().ok());
    // This also covers the ancestors that a container cannot see.
    let inherited = read(&folder.join("memory.stat")).and_then(|text| {
        text.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit "))?.parse().ok()
    });
    own.into_iter().flatten().chain(inherited).min()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    const VERSION_1: &str = "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpu
40 36 0:36 / /cg/memory rw shared:9 - cgroup cgroup rw,memory
46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw";
    const VERSION_2: &str = "30 25 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let all = [&[("/proc/self/cgroup", groups), ("/proc/self/mountinfo", mounts)], files];
        let all = all.concat();
        super::memory_limit(&|path| {
            all.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| (*text).into())
        })
    }

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_counts() {
        let files = [
            ("/cg/job/step/memory.max", "max\n"),
            ("/cg/job/memory.max", "500\n"),
            ("/cg/other/memory.max", "100\n"),
        ];
        assert_eq!(limit("0::/job/step\n", VERSION_2, &files), Some(500));
        assert_eq!(limit("0::/free\n", VERSION_2, &files), None);
        let files = [
            ("/cg/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n"),
            ("/cg/memory/job/memory.limit_in_bytes", "700\n"),
        ];
        assert_eq!(limit("4:memory:/job/step\n1:cpu:/\n0::/\n", VERSION_1, &files), Some(700));
    }

    #[test]
    fn a_container_sees_its_group_at_the_mount_point() {
        assert_eq!(limit("0::/\n", VERSION_2, &[("/cg/memory.max", "300\n")]), Some(300));
        let mount = "40 36 0:36 /docker/f4 /cg/memory ro - cgroup cgroup rw,memory";
        let files = [
            ("/cg/memory/memory.limit_in_bytes", "900\n"),
            ("/cg/memory/memory.stat", "cache 1\nhierarchical_memory_limit 400\n"),
        ];
        assert_eq!(limit("4:memory:/docker/f4\n", mount, &files), Some(400));
    }
}
