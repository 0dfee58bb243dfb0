//! The C++ of the kernels in `snapshots/`, so that a change to it can be reviewed.
//! `UPDATE_EXPECT=1 cargo test` rewrites the files.

use std::path::Path;

use crate::{Invocation, Translator};

#[track_caller]
fn check(name: &str) {
    let root =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots").join(name).with_extension("rs");
    let kernels =
        Translator::new(Invocation { root: Some(root.clone()), ..Invocation::default() }).kernels();
    assert_eq!(kernels.len(), std::fs::read_to_string(&root).unwrap().matches("#[kernel").count());
    let variants = kernels.iter().flat_map(|spec| {
        let analysis = &spec.analysis;
        let facts = format!(
            "// {}: {:?}, can fault: {}, reads position: {}, reads coordinates: {}\n",
            spec.name,
            analysis.cost,
            analysis.can_fault,
            analysis.reads_position,
            analysis.reads_coordinates
        );
        spec.translations.iter().map(move |code| format!("{facts}{code}"))
    });
    expect_test::expect_file![root.with_extension("cuh")]
        .assert_eq(&variants.collect::<Vec<_>>().join("\n"));
}

#[test]
fn arithmetic() {
    check("arithmetic");
}

#[test]
fn control_flow() {
    check("control_flow");
}

#[test]
fn items() {
    check("items");
}

#[test]
fn parameters() {
    check("parameters");
}
