//! Reads nvcc's options as nvcc does.

/// The members of the lists given to any of `names`, as `-name a,b`, `-name=a,b` or `-Na,b`.
pub fn values<'a>(options: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let list = |at: usize, name: &str| match options[at].strip_prefix(name)? {
        "" => options.get(at + 1).map(String::as_str),
        joined => joined.strip_prefix('=').or((name.len() == 2).then_some(joined)),
    };
    let lists = (0..options.len()).filter_map(|at| names.iter().find_map(|name| list(at, name)));
    lists.flat_map(|list| list.split(',')).map(|value| value.trim_matches('"')).collect()
}
