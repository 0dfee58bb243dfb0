//! Tells cargo when to run the build script again.

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) fn variable(name: &str) {
    println!("cargo::rerun-if-env-changed={name}");
}

pub(crate) fn file(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Asks for a run in every build, by naming a file that never exists.
pub(crate) fn always(out_dir: &Path) {
    file(&out_dir.join("kernsmith-never-written"));
}

/// Asks for a run if `nvcc` changes, or if a link to its toolkit, such as `/usr/local/cuda`, does.
///
/// Cargo reads the date of a link only if it leads to a folder, and then reads all of that folder
/// too. So links to anything but a toolkit are left alone.
pub(crate) fn toolkit(nvcc: &Path) {
    file(nvcc);
    let root = nvcc.ancestors().nth(2).filter(|root| root.join("nvvm").is_dir());
    let follow =
        |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?).components().collect());
    let chain = std::iter::successors(root.map(Path::to_owned), follow);
    chain.take_while(|path| path.is_symlink()).for_each(|link| file(&link));
}

/// Asks for a run once any of `paths` that is missing now has come to exist.
///
/// Naming a missing path would rebuild the package every time. Instead cargo watches a back-dated
/// folder of links to them. It ignores a link while it dangles, and afterwards counts the link's
/// own date, which is later than the start of this run however old the installed file is.
pub(crate) fn appearance(paths: &[PathBuf], out_dir: &Path) -> io::Result<()> {
    let folder = out_dir.join("kernsmith-awaited");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    #[cfg(unix)]
    {
        for (index, path) in paths.iter().filter(|path| !path.exists()).enumerate() {
            std::os::unix::fs::symlink(std::path::absolute(path)?, folder.join(index.to_string()))?;
        }
        fs::File::open(&folder)?.set_modified(std::time::UNIX_EPOCH)?;
        file(&folder);
    }
    Ok(())
}
