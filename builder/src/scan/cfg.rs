//! Evaluates `#[cfg]` as far as a build script can.

use std::collections::BTreeSet;

use cargo_platform::CfgExpr;
use serde::{Deserialize, Serialize};
use syn::{Attribute, Meta};

/// The configuration options that are set.
///
/// Those that cargo does not tell a build script count as unset. A wrong guess costs only time: the
/// macro compiles what was skipped, and nothing reports what was compiled in vain.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cfg(BTreeSet<(String, Option<String>)>);

impl Cfg {
    pub(crate) fn from_cargo() -> Self {
        let mut cfg = Self::default();
        for (name, values) in std::env::vars_os() {
            if let Some(name) = name.to_str().and_then(|name| name.strip_prefix("CARGO_CFG_")) {
                for value in values.to_string_lossy().split(',') {
                    cfg.set(&name.to_lowercase(), Some(value).filter(|value| !value.is_empty()));
                }
            }
        }
        cfg
    }

    pub(crate) fn set(&mut self, name: &str, value: Option<&str>) {
        self.0.insert((name.to_owned(), value.map(str::to_owned)));
    }

    pub(crate) fn has(&self, name: &str, value: Option<&str>) -> bool {
        self.0.contains(&(name.to_owned(), value.map(str::to_owned)))
    }

    /// Whether every `cfg` among `attrs` holds.
    pub(super) fn allows(&self, attrs: &[Attribute]) -> bool {
        attrs.iter().all(|attr| match &attr.meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                let predicate = format!("all({})", list.tokens).parse::<CfgExpr>();
                predicate.is_ok_and(|predicate| predicate.matches(&self.options()))
            }
            _ => true,
        })
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, value)| match value {
            Some(value) => format!("{name} = \"{value}\""),
            None => name.clone(),
        })
    }

    fn options(&self) -> Vec<cargo_platform::Cfg> {
        self.spellings().filter_map(|option| option.parse().ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use syn::parse::Parser as _;

    use super::*;

    #[test]
    fn predicates_are_read_as_rustc_reads_them() {
        let mut cfg = Cfg::default();
        cfg.set("unix", None);
        cfg.set("feature", Some("small-ints"));
        let holds = |predicate| {
            cfg.allows(&Attribute::parse_outer.parse_str(&format!("#[cfg({predicate})]")).unwrap())
        };
        assert!(holds("all(unix, feature = \"small-ints\",),") && holds("not(any())"));
        assert!(holds("true") && holds("r#unix"));
        assert!(!holds("feature") && !holds("any(test, not(unix))") && !holds("= ="));
    }
}
