//! The results, as tables or as JSON.

use serde_json::{Value, json};

use crate::comparison::{Cost, Row, Section};

const NAME_WIDTH: usize = 28;

pub fn table(title: &str, rival: &str, rows: &[Row]) -> String {
    let line = |name: &str, cells: [String; 5], against: &str| {
        format!("{name:NAME_WIDTH$}{}   {against}\n", cells.map(|cell| format!("{cell:>11}")).concat())
    };
    let milliseconds = |cost: Cost| format!("{:.1}", cost.seconds * 1000.0);
    let mebibytes = |cost: Cost| format!("{:.1}", cost.peak_bytes as f64 / f64::from(1 << 20));
    let headings = ["Spoor ms", &format!("{rival} ms"), "speedup", "Spoor MiB", &format!("{rival} MiB")];
    let mut text = format!("{title}\n{}", line("", headings.map(String::from), "against"));
    for Row { name, result } in rows {
        text += &match result {
            Ok(costs) => {
                let (spoor, rival, speedup) = (costs.spoor, costs.rival, format!("{:.2}x", costs.speedup()));
                let cells = [milliseconds(spoor), milliseconds(rival), speedup, mebibytes(spoor), mebibytes(rival)];
                line(name, cells, &costs.rival_name)
            }
            Err(reason) => format!("{name:NAME_WIDTH$}   failed: {reason}\n"),
        };
    }
    text
}

pub fn section_table(section: &Section) -> String {
    let rows = table(section.mode.title(), section.mode.rival(), &section.rows);
    let mean = section.geometric_mean().map_or("none".to_owned(), |mean| format!("{mean:.2}x"));
    format!("{rows}{:NAME_WIDTH$}{mean:>33}\n", "geometric mean")
}

pub fn twins_table(rows: &[Row]) -> String {
    let line = |Row { name, result }: &Row| match result {
        Ok(costs) => {
            let [spoor, twin] = [costs.spoor, costs.rival].map(|cost| cost.seconds * 1000.0);
            let ratio = if twin < 0.001 { "no loop".to_owned() } else { format!("{:.2}x", spoor / twin) };
            format!("{name:NAME_WIDTH$}{spoor:11.3}{twin:11.3}{ratio:>11}\n")
        }
        Err(reason) => format!("{name:NAME_WIDTH$}   failed: {reason}\n"),
    };
    format!("{:NAME_WIDTH$}   Spoor ms    Rust ms      ratio\n{}", "", rows.iter().map(line).collect::<String>())
}

pub fn json(sections: &[Section], start_up: Option<&Row>) -> Value {
    let section = |section: &Section| {
        let rows: Vec<_> = section.rows.iter().map(row_json).collect();
        json!({ "mode": section.mode.name(), "rows": rows, "geometric_mean": section.geometric_mean() })
    };
    json!({ "modes": sections.iter().map(section).collect::<Vec<_>>(), "start_up": start_up.map(row_json) })
}

fn row_json(Row { name, result }: &Row) -> Value {
    let cost = |cost: Cost| json!({ "seconds": cost.seconds, "peak_bytes": cost.peak_bytes });
    match result {
        Ok(costs) => json!({
            "name": name,
            "spoor": cost(costs.spoor),
            "rival": cost(costs.rival),
            "against": costs.rival_name,
            "speedup": costs.speedup(),
        }),
        Err(reason) => json!({ "name": name, "error": reason }),
    }
}
