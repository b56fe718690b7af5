//! Figures from awkward numbers, and text that must stay text.

use std::assert_matches;
use std::collections::{BTreeMap, HashSet};

use report::*;
use testkit::assignments::assert_says;
use testkit::{Random, case, naive};

fn render(section: Section, with_pdf: bool) -> BTreeMap<String, String> {
    let rendered = files(&Document { sections: vec![section], ..Document::default() }, with_pdf, &[]).unwrap();
    rendered.into_iter().map(|(name, bytes)| (name, String::from_utf8_lossy_owned(bytes))).collect()
}

fn svg(values: &[f64], scale: Scale) -> String {
    let plot = Plot::new("iteration", "loss").scales(Scale::Linear, scale).with([Series::steps(
        "trace",
        Colour::Blue,
        0,
        values,
    )]);
    render(Section::new("").figure(Figure::new("f", "", [plot])), false).remove("figures/f.svg").unwrap()
}

/// The labels that are set flush right.
fn y_ticks(svg: &str) -> Vec<&str> {
    svg.split("<text")
        .filter(|text| text.contains(r#"text-anchor="end""#))
        .map(|text| text.lines().nth(1).unwrap())
        .collect()
}

fn assert_is_sound(svg: &str) {
    let ticks = y_ticks(svg);
    assert!(ticks.len() >= 2 && ticks.iter().collect::<HashSet<_>>().len() == ticks.len(), "{ticks:?}");
    assert_says(svg, &[], &["NaN", "inf", "2147483"]);
}

#[test]
fn non_finite_flat_and_zero_traces_give_sound_figures() {
    let rows = naive::numbers(&std::fs::read_to_string(case("plot-nonfinite-flat-logzero/traces.csv")).unwrap(), 1);
    let column = |j: usize, scale| svg(&rows.iter().map(|row| row[j]).collect::<Vec<_>>(), scale);
    for scale in [Scale::Linear, Scale::Log] {
        (1..=8).for_each(|j| assert_is_sound(&column(j, scale)));
        assert_says(&column(1, scale), &[], &["left out", "no finite data"]);
        assert_says(&column(2, scale), &["2 non-finite points left out"], &[]);
        assert_says(&column(4, scale), &["1 non-finite point left out"], &[]);
        assert_says(&column(5, scale), &["6 non-finite points left out", "no finite data"], &[]);
    }
    let hits_zero = column(8, Scale::Log);
    assert_says(&hits_zero, &["2 points at or below zero"], &[]);
    assert_eq!(y_ticks(&hits_zero)[0], "10⁻¹⁵");
}

#[test]
fn any_range_has_distinct_ticks() {
    let mut random = Random(1);
    for _ in 0..400 {
        let centre = random.signed() * random.pick(&[0.0, 5e-324, 1e-300, 1e-9, 1.0, 1e7, 1e300, f64::MAX]);
        let width = random.pick(&[0.0, 1e-16, 1e-9, 1e-8, 1e-3, 0.5, 1.0]);
        let values = [centre, centre * (1.0 - width * random.uniform()), random.pick(&[centre, -centre, 0.0])];
        let scale = random.pick(&[Scale::Linear, Scale::Log, Scale::Auto]);

        println!("{values:?} on {scale:?}");
        assert_is_sound(&svg(&values, scale));
    }
}

#[test]
fn a_wild_curve_does_not_flatten_the_others() {
    let wild = Series::steps("wild", Colour::Red, 0, &[1.0, 1e200]).may_leave_frame(true);
    let plot = Plot::new("i", "loss").with([Series::steps("tame", Colour::Blue, 0, &[3.0, 1.0]), wild]);
    let files = render(Section::new("").figure(Figure::new("f", "", [plot])), false);
    assert_eq!(y_ticks(&files["figures/f.svg"]), ["1", "2", "3"]);
    assert_eq!(files["figures/f.csv"], "i,loss: tame,loss: wild\n0,3,1\n1,1,1e200\n");
}

#[test]
fn labels_are_escaped_and_missing_glyphs_are_named() {
    let title = std::fs::read_to_string(case("plot-no-fonts/label.txt")).unwrap();
    let trace: Vec<f64> = naive::numbers(&std::fs::read_to_string(case("plot-no-fonts/trace.csv")).unwrap(), 1)
        .iter()
        .map(|row| row[1])
        .collect();
    let plot = Plot::new("iteration", "loss").titled(title.replace("房价", "")).with([Series::steps(
        "",
        Colour::Blue,
        0,
        &trace,
    )]);
    let files = render(Section::new("").figure(Figure::new("f", "", [plot])), false);
    assert_says(&files["figures/f.svg"], &["λ = 0.1, |Δf| &lt; 1e-5 &amp; R²"], &[]);
    // No font has a character that Unicode has not assigned.
    let document = Document { title: "λ \u{50000}".into(), ..Document::default() };
    assert_matches!(report::files(&document, true, &[]), Err(Error::Glyphs(missing)) if missing == "\u{50000}");
}

#[test]
fn hostile_text_stays_text() {
    let text = "=1+1 \"); #panic(\"x\") ] $x$ <script>*a*</script> [l](u) | `c` \\ \u{1b}[31m\0";
    let plot = Plot::new(text, text).titled(text).with([Series::steps(text, Colour::Blue, 0, &[1.0, 2.0])]);
    let section = Section::new(text)
        .text(code(text))
        .with([Block::Quote { label: text.into(), spans: Span::literal(&format!("# {text}\n\n1. {text}")) }])
        .table(Table::new("", [text]).row([text]))
        .figure(Figure::new("../up", "", [plot]));
    assert_says(&terminal(std::slice::from_ref(&section), Detail::Explained), &["#panic"], &["\u{1b}"]);
    let files = render(section, true);
    assert!(files["report.pdf"].starts_with("%PDF"));
    assert_says(
        &files["report.md"],
        &[r"\<script\>\*a\*\</script\> \[l\](u) \| \`c\`", r"> \# =1+1", r"> 1\. =1+1"],
        &["\u{1b}"],
    );
    assert_says(&files["figures/---up.svg"], &["&lt;script&gt;"], &["<script", "\0"]);
    assert!(files["figures/---up.csv"].starts_with("\"'=1+1"));
}

#[test]
fn numbers_and_formulas_read_naturally() {
    let shown = [1e-6, 2.5e-5, -0.00123456, 999_999.7, 37_803_210.0, 12.0].map(|value| digits(value, 4));
    assert_eq!(shown, ["10⁻⁶", "2.5×10⁻⁵", "-0.001235", "10⁶", "3.78×10⁷", "12"]);
    let formula = Section::new("f").formula(r"\frac{1}{2}‖X^\top w_{i−1}‖^2");
    assert_says(&terminal(&[formula], Detail::Explained), &["(1/2)‖Xᵀ wᵢ₋₁‖²"], &[]);
}

#[test]
fn any_latex_in_a_note_is_typeset_and_none_becomes_code() {
    let mut random = Random(1);
    let whole =
        br#"\frac{1}{2}\left\|X^\top w_{i-1}\right\|^2 \leq \mathbf{\alpha}(x] #panic("x") \text{a "b"} \foo // $"#;
    let formula =
        |_| Span::Formula { latex: String::from_utf8_lossy(&random.mutate(whole)).into(), stands_alone: false };
    let note = Span::markdown("**Why:** $\\nabla f$ costs $5, <b>x</b>\n\n- `a`\n");
    let spans = note.into_iter().chain((0..testkit::fuzz_rounds(150)).map(formula)).collect();
    let files = render(Section::new("").with([Block::Quote { label: "Note".into(), spans }]), true);
    assert_says(&files["report.md"], &[r"**Why:** $`\nabla f`$ costs \$5, \<b\>x", "• `a`"], &[]);
}
