//! The speedups, as a bar chart in SVG.

use quick_xml::escape::escape;

use crate::comparison::Section;

const MARGIN: f64 = 16.0;
const ROW_HEIGHT: f64 = 20.0;
const BAR_HEIGHT: f64 = 14.0;
const LONGEST_BAR: f64 = 480.0;
/// Room for the figure after the longest bar.
const FIGURE_WIDTH: f64 = 64.0;
/// A generous mean for the font below, since a file cannot measure its own text.
const CHARACTER_WIDTH: f64 = 8.0;
/// A loop that is removed gives a speedup in the thousands, which would flatten every other bar.
const LARGEST_SCALE: f64 = 16.0;
const MEAN: &str = "geometric mean";

const STYLE: &str = "text { font: 13px sans-serif; fill: #1f2933 } .name { text-anchor: end } \
    .title, .mean text { font-weight: bold } .note { font-size: 11px; fill: #616e7c; text-anchor: middle } \
    .faster rect { fill: #4c8fd1 } .slower rect { fill: #e08a3c } .mean rect { fill: #1f4e79 } \
    .figure { stroke: white; stroke-width: 4px; paint-order: stroke } line { stroke: #1f2933; stroke-dasharray: 2 3 }";

struct Chart {
    elements: String,
    /// Where the bars start.
    left: f64,
    /// Where the next row starts.
    top: f64,
    /// The speedup that fills the width. All sections share it, so that their bars can be compared.
    scale: f64,
}

pub fn svg(sections: &[Section]) -> String {
    let rows = || sections.iter().flat_map(|section| &section.rows);
    let longest_name = rows().map(|row| row.name.chars().count()).fold(MEAN.len(), usize::max);
    let largest = rows().filter_map(|row| Some(row.result.as_ref().ok()?.speedup())).fold(1.0, f64::max);
    let left = 2.0 * MARGIN + longest_name as f64 * CHARACTER_WIDTH;
    let mut chart = Chart { elements: String::new(), left, top: MARGIN, scale: largest.min(LARGEST_SCALE) };
    sections.iter().for_each(|section| chart.section(section));
    let (width, height, elements) = (left + LONGEST_BAR + FIGURE_WIDTH + MARGIN, chart.top, chart.elements);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}'>\n\
         <style>{STYLE}</style>\n<rect width='100%' height='100%' fill='white'/>\n{elements}</svg>\n"
    )
}

impl Chart {
    fn section(&mut self, section: &Section) {
        self.text("title", MARGIN, &format!("{}: times as fast", section.mode.title()));
        self.top += 1.5 * ROW_HEIGHT;
        let mut bars: Vec<_> =
            section.rows.iter().map(|row| (&row.name, row.result.as_ref().ok().map(|costs| costs.speedup()))).collect();
        bars.sort_by(|left, right| right.1.unwrap_or(0.0).total_cmp(&left.1.unwrap_or(0.0)));

        let (parity, top) = (self.left + self.length(1.0), self.top - 4.0);
        let bottom = self.top + (bars.len() + 1) as f64 * ROW_HEIGHT;
        for (name, speedup) in bars {
            self.bar(if speedup < Some(1.0) { "slower" } else { "faster" }, name, speedup);
        }
        self.bar("mean", MEAN, section.geometric_mean());
        self.elements += &format!("<line x1='{parity:.1}' y1='{top}' x2='{parity:.1}' y2='{bottom}'/>\n");
        self.text("note", parity, "same speed");
        self.top += 1.5 * ROW_HEIGHT;
    }

    fn bar(&mut self, class: &str, name: &str, speedup: Option<f64>) {
        let (left, top, length) = (self.left, self.top, self.length(speedup.unwrap_or(0.0)));
        self.elements += &format!("<g class='{class}'>\n");
        self.elements += &format!("<rect x='{left}' y='{top}' width='{length:.1}' height='{BAR_HEIGHT}' rx='2'/>\n");
        self.text("name", left - 8.0, name);
        let figure = match speedup {
            Some(speedup) if speedup > self.scale => format!("› {speedup:.0}×"),
            Some(speedup) => format!("{speedup:.2}×"),
            None => "failed".to_owned(),
        };
        // The figure of a short bar stands clear of the line of parity.
        self.text("figure", left + length.max(self.length(1.0)) + 6.0, &figure);
        self.elements += "</g>\n";
        self.top += ROW_HEIGHT;
    }

    fn length(&self, speedup: f64) -> f64 {
        LONGEST_BAR * (speedup / self.scale).min(1.0)
    }

    fn text(&mut self, class: &str, x: f64, text: &str) {
        // XML has no way to write most control characters.
        let text = escape(text.replace(char::is_control, "\u{fffd}"));
        let baseline = self.top + BAR_HEIGHT - 2.0;
        self.elements += &format!("<text class='{class}' x='{x:.1}' y='{baseline}'>{text}</text>\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::comparison::{Cost, Costs, Row};
    use crate::mode::Mode;

    #[test]
    fn bars_are_in_proportion_and_names_stay_text() {
        let cost = |seconds| Cost { seconds, peak_bytes: 1 };
        let row = |name: &str, rival| Row {
            name: name.into(),
            result: Ok(Costs { spoor: cost(1.0), rival: cost(rival), rival_name: String::new() }),
        };
        let chart = svg(&[Section { mode: Mode::Best, rows: vec![row("<b>&\u{1}", 1.0), row("fast", 4.0)] }]);
        for part in [">&lt;b&gt;&amp;\u{fffd}<", "width='120.0'", "width='480.0'", "width='240.0'", ">2.00×<"] {
            assert!(chart.contains(part), "no {part} in {chart}");
        }
    }
}
