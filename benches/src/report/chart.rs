//! The manual's chart: each row's bandwidth as a share of the copy's, ours as a bar and the peers'
//! as marks.

use crate::record::{Record, Run};
use crate::rows::GROUPS;

const WIDTH: f64 = 860.0;
const LEFT: f64 = 230.0;
/// The width of 100%.
const SCALE: f64 = 530.0;
const MOST: f64 = 1.1;
const LINE: f64 = 19.0;

const OURS: &str = "#a8d5a2";

/// A peer's name, colour and outline. Shapes differ so that colour is not needed to tell them apart.
const MARKS: [(&str, &str, &str); 5] = [
    ("CuPy", "#d55e00", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    ("PyTorch", "#0072b2", "m-4-4h8v8h-8z"),
    ("torch.compile", "#7b3294", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z"),
    ("CUB", "#24292f", "m0-5l5 9h-10z"),
    ("cuBLAS", "#24292f", "m0 5l5-9h-10z"),
];

pub fn svg(run: &Run) -> String {
    let mut body =
        text(16.0, 26.0, "title", "Memory bandwidth, as a share of a device-to-device copy");
    body +=
        &text(16.0, 45.0, "note", &format!("{}; f32 unless said; longer is better", run.device));
    body += &legend(run, 68.0);

    let (top, mut y) = (84.0, 84.0);
    let mut rows = String::new();
    for group in GROUPS.iter().filter(|group| group.charted) {
        let mut records = group.records(&run.records);
        records.retain(|record| record.copy_micros.is_some() && record.verdict().is_some());
        if !records.is_empty() {
            rows += &text(16.0, y + 18.0, "group", group.title);
            y += LINE + 6.0;
        }
        for record in records {
            rows += &row(record, y + LINE / 2.0);
            y += LINE;
        }
    }
    for percent in [0, 25, 50, 75, 100] {
        let x = x_of(f64::from(percent) / 100.0);
        body += &format!("<path d='M{x} {top}V{}' stroke='#d0d7de'/>\n", y + 4.0);
        body += &text(x, y + 19.0, "tick", &format!("{percent}%"));
    }

    let height = y + 32.0;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' \
         font-family='system-ui,sans-serif' font-size='12' fill='#24292f'>\n\
         <style>.title{{font-size:16px}}.title,.group{{font-weight:600}}.note,.tick{{fill:#57606a}}\
         .end{{text-anchor:end}}.tick{{text-anchor:middle}}</style>\n\
         <rect width='100%' height='100%' rx='6' fill='#fff'/>\n{body}{rows}</svg>\n"
    )
}

fn legend(run: &Run, y: f64) -> String {
    let mut svg = bar(LEFT, y, 24.0) + &text(LEFT + 30.0, y + 4.0, "", "kernsmith");
    let mut x = LEFT + 120.0;
    for (peer, colour, outline) in MARKS {
        if run.records.iter().any(|record| record.micros(peer).is_some()) {
            svg += &(mark(x, y, colour, outline) + &text(x + 10.0, y + 4.0, "", peer));
            x += 40.0 + 7.0 * peer.len() as f64;
        }
    }
    svg
}

fn row(record: &Record, y: f64) -> String {
    let mut svg = text(LEFT - 10.0, y + 4.0, "end", &record.title);
    let Some((share, copy)) = record.of_copy().zip(record.copy_micros) else {
        return svg + &text(LEFT + 4.0, y + 4.0, "note", "failed");
    };
    svg += &bar(LEFT, y, x_of(share) - LEFT);
    svg += &text(WIDTH - 10.0, y + 4.0, "end", &format!("{:.0}%", share * 100.0));
    for (peer, colour, outline) in MARKS {
        svg.extend(record.micros(peer).map(|micros| mark(x_of(copy / micros), y, colour, outline)));
    }
    svg
}

fn x_of(share: f64) -> f64 {
    LEFT + SCALE * share.min(MOST)
}

fn bar(x: f64, y: f64, width: f64) -> String {
    format!("<rect x='{x}' y='{}' width='{width:.1}' height='14' fill='{OURS}'/>\n", y - 7.0)
}

fn mark(x: f64, y: f64, colour: &str, outline: &str) -> String {
    format!("<path d='M{x:.1} {y}{outline}' fill='{colour}' stroke='#fff' stroke-width='.6'/>\n")
}

fn text(x: f64, y: f64, class: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x}' y='{y}' class='{class}'>{content}</text>\n")
}
