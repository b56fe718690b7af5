//! Numbers as a reader wants them: 2×10⁻⁶, not 0.000002.

/// Six significant digits.
pub fn number(value: f64) -> String {
    digits(value, 6)
}

/// At most `significant` digits, with a power of ten outside 0.001 to a million.
pub fn digits(value: f64, significant: usize) -> String {
    if value.is_nan() {
        return "NaN".into();
    } else if value.is_infinite() {
        return if value > 0.0 { "∞" } else { "-∞" }.into();
    } else if value == 0.0 {
        return "0".into();
    }
    let scientific = format!("{value:.*e}", significant.max(1) - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    if exponent.parse().is_ok_and(|exponent: i32| (-3..6).contains(&exponent)) {
        return scientific.parse().unwrap_or(value).to_string();
    }
    let mantissa = if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
    let factor = match mantissa {
        "1" => String::new(),
        "-1" => "-".into(),
        _ => format!("{mantissa}×"),
    };
    format!("{factor}10{}", superscript(exponent).unwrap_or_default())
}

/// A share in percent, to two digits or the whole percent.
pub fn percent(share: f64) -> String {
    if share != 0.0 && share.abs() < 1e-4 {
        return "less than 0.01%".into();
    }
    format!("{}%", digits(100.0 * share, if share.abs() >= 0.995 { 3 } else { 2 }))
}

/// The lowest and the highest of `values`. With none, the first is above the second.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The position of the lowest value.
pub fn lowest(values: &[f64]) -> usize {
    (0..values.len()).filter(|&i| !values[i].is_nan()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// "3.1% above", "0.2% below" or "equal to", for `value` against `reference`.
pub fn against(value: f64, reference: f64) -> String {
    let change = (value - reference) / reference.abs();
    let side = if value > reference { "above" } else { "below" };
    match change {
        _ if value == reference || change.abs() < 1e-9 => "equal to".into(),
        _ if !change.is_finite() => side.into(),
        9.0.. => format!("{} times", digits(value / reference, 3)),
        _ => format!("{} {side}", percent(change.abs())),
    }
}

/// "1 row", "2 rows".
pub fn count(how_many: usize, noun: &str) -> String {
    format!("{how_many} {noun}{}", if how_many == 1 { "" } else { "s" })
}

fn translate(text: &str, from: &str, to: &str) -> Option<String> {
    text.chars().map(|c| to.chars().nth(from.chars().position(|known| known == c)?)).collect()
}

pub(crate) fn superscript(text: &str) -> Option<String> {
    translate(text, "0123456789-−+nTk", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺ⁿᵀᵏ")
}

pub(crate) fn subscript(text: &str) -> Option<String> {
    translate(text, "0123456789-−+=ijknt", "₀₁₂₃₄₅₆₇₈₉₋₋₊₌ᵢⱼₖₙₜ")
}

/// Turns the hyphen of each negative number into a minus sign, for typesetting.
pub(crate) fn with_minus_signs(text: &str) -> String {
    let is_minus = |at: usize| {
        text[at + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '∞')
            && (at == 0 || text[..at].ends_with([' ', '(', '[']))
    };
    text.char_indices().map(|(at, c)| if c == '-' && is_minus(at) { '−' } else { c }).collect()
}
