//! Macros expand one at a time, so the first in a file compiles for the whole file.

use std::path::Path;

use kernsmith_syntax::Unit;

use crate::compile::is_compiled;
use crate::config::Config;
use crate::scan;

/// The units declared beside `unit` in `file`, if no build script has compiled `unit`.
pub fn neighbours(config: &Config, file: &Path, unit: &Unit) -> Vec<Unit> {
    if is_compiled(config, unit) || file.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let mut under_test = config.cfg.clone();
    under_test.set("test", None);
    let mut scans = [&config.cfg, &under_test].into_iter().map(|cfg| scan::file(file, cfg));
    scans.find(|units| units.contains(unit)).unwrap_or_default()
}
