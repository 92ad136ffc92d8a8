//! The memory limit that Linux's control groups put on this process.

use std::path::Path;

/// The lowest limit, in bytes, of this process's groups and all those above them, in either
/// version. `read` gives a file's text.
pub fn memory_limit(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let groups = read(Path::new("/proc/self/cgroup"))?;
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    let lists_memory = |list: &str| list.split(',').any(|name| name == "memory");
    let limit_under = |mount: &str| {
        let (place, system) = mount.split_once(" - ")?;
        let (mut place, mut system) = (place.split(' ').skip(3), system.split(' '));
        let (root, point) = (place.next()?, Path::new(place.next()?));
        let (file, is_v2) = match system.next()? {
            "cgroup2" => ("memory.max", true),
            "cgroup" if lists_memory(system.next_back()?) => ("memory.limit_in_bytes", false),
            _ => return None,
        };
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            (if is_v2 { controllers.is_empty() } else { lists_memory(controllers) }).then_some(path)
        })?;
        // A container may mount only its own part of the tree. "max", for none, is no number.
        let folders = Path::new(own).strip_prefix(root).ok()?.ancestors();
        folders.filter_map(|folder| read(&point.join(folder).join(file))?.trim().parse().ok()).min()
    };
    mounts.lines().filter_map(limit_under).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let own = [("/proc/self/cgroup", groups), ("/proc/self/mountinfo", mounts)];
        memory_limit(|path| {
            let found = own.iter().chain(files).find(|(name, _)| Path::new(name) == path);
            found.map(|(_, text)| format!("{text}\n"))
        })
    }

    #[test]
    fn any_group_above_may_set_the_limit() {
        let mounts = "30 24 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        let files = [
            ("/cg/jobs/7/memory.max", "max"),
            ("/cg/jobs/8/memory.max", "100"),
            ("/cg/jobs/memory.max", "500"),
        ];
        assert_eq!(limit("0::/jobs/7", mounts, &files), Some(500));
        assert_eq!(limit("0::/jobs/8", mounts, &files), Some(100));
        assert_eq!(limit("0::/", mounts, &files), None);
        assert_eq!(limit("0::/", mounts, &[("/cg/memory.max", "900")]), Some(900));
    }

    #[test]
    fn version_1_is_read_where_a_container_mounts_it() {
        let groups = "5:cpu:/other\n4:blkio,memory:/box/a/task\n0::/";
        let mounts = "1 0 0:1 /other /cg/cpu ro - cgroup cgroup rw,cpu\n\
                      2 0 0:2 /box/a /cg/memory ro - cgroup cgroup rw,blkio,memory\n\
                      3 0 0:3 / /cg/unified ro - cgroup2 cgroup2 rw";
        let files = [
            ("/cg/memory/task/memory.limit_in_bytes", "300"),
            ("/cg/memory/memory.limit_in_bytes", "9223372036854771712"),
        ];
        assert_eq!(limit(groups, mounts, &files), Some(300));
    }
}
