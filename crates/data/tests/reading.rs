//! Files as people save them give the clean file's rows, or an error that names the place.

use data::*;
use fitlab_core::preprocessing::Column;
use testkit::assignments::assert_says;
use testkit::{Random, case, fuzz_rounds};

fn read_with(bytes: &[u8], options: &Options) -> Result<Dataset> {
    let reader = Reader::open(Input::spool("file", bytes)?, options)?;
    Selection::choose(&reader, &Roles::default())?.load(&reader)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Dataset> {
    read_with(bytes.as_ref(), &Options::default())
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, words: &[&str]) {
    assert_says(&read(bytes).unwrap_err().to_string(), words, &[]);
}

/// A table, and one of the many ways to save it.
fn random_file(random: &mut Random) -> (Vec<Column>, Vec<f64>, Vec<u8>) {
    let (rows, separator, has_header) =
        (12 + random.below(20), random.pick(&[",", ";", "\t", "|", "  "]), random.below(4) > 0);
    let (comma, quoted, padding) = (random.below(3) == 0, random.below(3) == 0, random.pick(&["", "", " "]));
    let mut numbers = || (0..rows).map(|_| (random.signed() * 1e4).round() / 100.0).collect::<Vec<f64>>();
    let (x, y) = (numbers(), numbers());
    let levels = ["oak", "élm", if quoted { "a, \"b\"; c" } else { "ash" }];
    let words: Vec<&str> = (0..rows).map(|i| levels[i % 3]).collect();
    let cell = |text: String| match quoted || text.contains(separator) {
        true => format!("\"{}\"", text.replace('"', "\"\"").replace("; ", ";\n")),
        false => format!("{padding}{text}{padding}"),
    };
    let number = |value: f64| cell(if comma { value.to_string().replace('.', ",") } else { value.to_string() });
    let (newline, trailing) = (random.pick(&["\n", "\r\n"]), random.pick(&["", "", separator]));
    let mut lines: Vec<String> =
        (0..rows).map(|i| [number(x[i]), cell(words[i].into()), number(y[i])].join(separator) + trailing).collect();
    lines.insert(1 + random.below(rows), random.pick(&["", "  ", &separator.repeat(2)]).into());
    let names = if has_header { ["size", "wood", "y"] } else { ["column_1", "column_2", "column_3"] };
    if has_header {
        lines.insert(0, names.map(|name| cell(name.into())).join(separator));
        lines.splice(
            0..0,
            random.pick(&[&[][..], &["Timber prices"], &["# exported", ""]]).iter().map(|line| line.to_string()),
        );
    }
    let text = lines.join(newline) + random.pick(&["", newline]);
    let bytes = match random.below(4) {
        0 => format!("\u{feff}{text}").into_bytes(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.into_bytes(),
    };
    (vec![Column::numbers(names[0], x), Column::words(names[1], words.into_iter().map(Some))], y, bytes)
}

#[test]
fn every_way_of_saving_a_table_reads_the_same() {
    for seed in 0..fuzz_rounds(600) {
        let (columns, y, bytes) = random_file(&mut Random(seed));
        let shown = String::from_utf8_lossy(&bytes);
        let rows = read(&bytes).unwrap_or_else(|error| panic!("{error}\n{shown}")).rows;
        assert_eq!((rows.features.columns(), rows.y.to_vec()), (&columns[..], y), "{shown}");
    }
}

#[test]
fn damaged_files_give_finite_rows_or_an_error() {
    let libsvm = std::fs::read(case("libsvm-qid-comments/train.svm")).unwrap();
    for seed in 0..fuzz_rounds(3000) {
        let mut random = Random(seed);
        let whole = if seed % 3 == 0 { libsvm.clone() } else { random_file(&mut random).2 };
        match read(random.mutate(&whole)) {
            Ok(Dataset { rows, .. }) => {
                let numbers = rows.features.columns().iter().filter_map(Column::as_numbers).flatten();
                assert!(rows.rows() > 0 && numbers.chain(&rows.y).all(|value| value.is_finite()), "seed {seed}");
            }
            Err(error) => assert_eq!(error.file, "file", "seed {seed}"),
        }
    }
}

#[test]
fn errors_name_the_line_and_the_column() {
    refused("x,y\r\n\r\n1,2\r\n2,3\r\n\r\n3kg,4\r\n", &["line 6", "column `x`", "3kg"]);
    refused("x,y\r1,2\r2,3\r3,inf\r", &["line 4", "column `y`", "not a finite"]);
    refused("w,y\n\"a\nb\",1\na,2\na,3\na,4,5\n", &["line 6", "expected 2 fields, found 3"]);
    refused("x,y\n1,2\n2,3\n\"3,4\n4,5\n", &["line 4", "never closed"]);
    refused("x;y\n1,234;2\n2,345;3\n3,456;5\n", &["line 2", "decimal mark or a thousands separator"]);
    refused("1.5kg,2\n2,3\n3,5\n4,4\n", &["line 1", "header or a row of data"]);
    refused("x,x,y\n1,2,3\n4,5,6\n", &["line 1", "two columns"]);
    refused("w,y\noak,1\nOak,2\nelm,3\nelm,4\noak,5\n", &["column `w`", "letter case"]);
    refused("w,y\noak,1\noak.,2\nelm,3\nelm,4\noak,5\n", &["column `w`", "punctuation"]);
    refused("x,y\n1,2\n2%,3\n3,4\n4,5\n", &["line 3", "2%"]);
    refused(b"w,y\nelm,1\nelm,2\nelm,2\n\xe9lm,3\n", &["line 5", "UTF-8"]);
    refused("x,y\n", &["no rows"]);
    refused(b"PK\x03\x04\0\0", &["CSV"]);
}

#[test]
fn thousands_separators_are_read_where_the_file_leaves_no_doubt() {
    let first = |dataset: Result<Dataset>| dataset.unwrap().rows.features.columns()[0].as_numbers().unwrap().to_vec();
    assert_eq!(first(read("x;y\n1.234,5;2\n2.345;3\n−7;5\n")), [1234.5, 2345.0, -7.0]);
    assert_eq!(first(read("x,y\n\"1,234\",2.5\n12,3\n")), [1234.0, 12.0]);
    assert_eq!(
        first(read_with(b"x;y\n1,234;2\n2,345;3\n", &Options { decimal: Some(Decimal::Comma), ..Options::default() })),
        [1.234, 2.345]
    );
}

#[test]
fn ids_dates_and_row_numbers_are_left_out_and_named() {
    let row = |i: usize| format!("{i},C-{i:03},2024-01-0{},{} March 2024,{},{}\n", 1 + i % 2, 1 + i % 3, i * i, i % 5);
    let dataset = read(",id,day,spelt,x,y\n".to_owned() + &(0..12).map(row).collect::<String>()).unwrap();
    let left_out: Vec<(&str, Kind)> =
        dataset.selection.left_out.iter().map(|(name, kind)| (name.as_str(), *kind)).collect();
    assert_eq!(left_out, [("column_1", Kind::Index), ("id", Kind::Ids), ("day", Kind::Dates), ("spelt", Kind::Dates)]);
    assert_eq!((dataset.rows.features.columns().len(), dataset.notes.len()), (1, 4));
}

#[test]
fn rows_and_lines_survive_the_cuts_between_batches() {
    let rows = 400_000;
    let text = "w,x,y\n".to_owned()
        + &(0..rows).map(|i| format!("\"a\n\"\"{}\",say \"{},{i}\n", i % 3, ["ab", "cd"][i % 2])).collect::<String>();
    let dataset = read(&text).unwrap();
    assert!(dataset.rows.y.iter().copied().eq((0..rows).map(|i| i as f64)));
    assert_eq!(dataset.rows.features.columns()[0].as_words().last().unwrap(), Some("a \"0"));
    refused(text + "a,b,oops\n", &[&format!("line {}", 2 * rows + 2), "oops"]);
}

#[test]
fn libsvm_allows_comments_qid_and_any_order_but_no_repeats() {
    let file = |name: &str| std::fs::read(case("libsvm-qid-comments").join(name)).unwrap();
    let rows = read(file("train.svm")).unwrap().rows;
    assert_eq!(
        rows.features.columns(),
        [Column::numbers("x1", vec![2.0, 0.0, 0.0, 0.5, 3.0]), Column::numbers("x2", vec![1.0, 0.0, 3.0, 0.0, 2.0])]
    );
    assert_eq!(rows.y.to_vec(), [8.0, 5.0, 2.0, 6.0, 9.0]);
    assert_eq!(read(file("unsorted.svm")).unwrap().rows.features.columns()[0], Column::numbers("x1", vec![2.0, 3.0]));
    refused(file("duplicate.svm"), &["line 2", "index 1 appears twice"]);
    refused("1 4000000000:1", &["line 1", "4000000000", "limit"]);
    refused("1 1:2 2:3\n2 1:4 2:", &["line 2", "index:value"]);
}

#[test]
fn words_that_look_the_same_are_one_level() {
    let rows = read("w,y\nSão Paulo,1\nSa\u{303}o\u{a0}Paulo,2\n São  Paulo ,3\n").unwrap().rows;
    assert_eq!(rows.features.columns(), [Column::words("w", [Some("São Paulo"); 3])]);
}

#[test]
fn a_header_of_years_or_positions_is_not_taken_for_data() {
    for (text, target) in [
        ("w,2019,2020\na,5,6\nb,7,9\na,1,2\n", "2020"),
        ("0,1,2\n.5,.1,.2\n.3,.9,.1\n.7,.2,.4\n", "2"),
        ("0,1,2\n5,1,2\n3,9,1\n", "column_3"),
    ] {
        let dataset = read(text).unwrap();
        assert_eq!((dataset.selection.target(), dataset.rows.rows()), (target, 3));
    }
}

const HEADER: &str = "kind,area,age,price\n";
const ROWS: [&str; 6] = [
    "flat,1735,44.8,61488.07\n",
    "flat,1122,33.2,47337.52\n",
    "flat,1531,40.0,66279.53\n",
    "house,1086,52.4,41440.84\n",
    "house,873,38.5,34373.58\n",
    "house,2766,10.4,119064.97\n",
];

#[track_caller]
fn assert_reads_as_the_clean_table(text: &str, said: &str) {
    let (found, clean) = (read(text).unwrap(), read(HEADER.to_owned() + &ROWS.concat()).unwrap());
    let words = |dataset: &Dataset| dataset.rows.features.columns()[0].as_words().flatten().collect::<String>();
    assert_eq!((words(&found), &found.rows.y), (words(&clean), &clean.rows.y), "{text}");
    assert_eq!(found.rows.features.columns()[1..], clean.rows.features.columns()[1..], "{text}");
    assert_says(&found.notes.concat(), &[said], &[]);
}

#[test]
fn what_stands_around_and_between_the_rows_is_passed_over_and_named() {
    let (flats, houses) = (ROWS[..3].concat(), ROWS[3..].concat());
    for (above, between, below, said) in [
        (",m²,years,USD\n", "", "", "units under the header: line 2"),
        ("----,----,---,-----\n", "", "", "line 2"),
        ("", HEADER, "", "a repeated header: line 5"),
        ("", "# checked up to here\n", "", "a comment: line 5"),
        ("", "", "\n(6 rows affected)\n", "a note under the table: line 9"),
        ("", "", "Total,1,2,3\nMedian,1,2,3\n\n\"Source: survey, 2020\",,,\n", "line 8, line 9"),
        ("", "", "Min,873,10.4,34373.58\nMax,2766,52.4,119064.97\nMean,1,2,3\n", "line 8, line 9, line 10"),
        ("", "", "Alle,9113,219.3,369984.51\n", "the mean of other rows: line 8"),
        ("", "", "house,1518.83,36.55,61664.09\n", "the mean of other rows: line 8"),
        ("All,9113,219.3,369984.51\n", "", "", "the mean of other rows: line 2"),
        ("", "flat Total,4388,118,175105.12\n", "house Total,4725,101.3,194879.39\n", "line 5, line 9"),
    ] {
        assert_reads_as_the_clean_table(&format!("{HEADER}{above}{flats}{between}{houses}{below}"), said);
    }
    let rows = |text: &str| read(format!("{HEADER}{flats}{houses}{text}")).unwrap().rows.rows();
    assert_eq!([rows("Max,1,2,3\n"), rows("Total Recall,1,2,3\n")], [7, 7]);
    let with_sum = format!("{HEADER}{flats}{houses}flat,9113,219.3,369984.51\n");
    let as_data = Options { skip_footer: Some(0), ..Options::default() };
    assert_eq!(read_with(with_sum.as_bytes(), &as_data).unwrap().rows.rows(), 7);
    refused(format!("{HEADER}{flats}{houses}house,27"), &["line 8", "expected 4 fields"]);
}

#[test]
fn a_sum_and_a_note_are_found_under_a_file_of_many_batches() {
    let rows = 700_000u64;
    let body: String = (0..rows).map(|i| format!("{},{}.5\n", i % 1000, i % 7)).collect();
    let text = format!("x,y\n{body}{},{}\n\nExported on Monday\n", rows / 1000 * 499_500, rows / 7 * 49 / 2);
    assert_eq!(read(text).unwrap().rows.rows() as u64, rows);
}

#[test]
fn headers_are_found_as_numpy_and_r_write_them() {
    for header in ["# area age price", "# made today\n# area,age,price", "#area age price"] {
        assert_eq!(read(format!("{header}\n1 2 3\n4 5 7\n")).unwrap().selection.target(), "price");
    }
    let dataset = read("\"area\" \"price\"\n\"9\" 1 3\n\"4\" 5 7\n\"2\" 2 2\n").unwrap();
    assert_eq!(dataset.rows.features.columns(), [Column::numbers("area", vec![1.0, 5.0, 2.0])]);
}

#[test]
fn a_column_is_judged_by_its_name_and_its_cells() {
    let kind = |name: &str, cell: fn(usize) -> String| {
        let text = format!("{name},y\n") + &(0..40).map(|i| format!("{},{i}.5\n", cell(i))).collect::<String>();
        let reader = Reader::open(Input::spool("file", text.as_bytes()).unwrap(), &Options::default()).unwrap();
        reader.columns().next().unwrap().1
    };
    for name in ["Id", "PassengerId", "row_id", "", "Unnamed: 0", "No."] {
        assert_eq!(kind(name, |i| i.to_string()), Kind::Index, "{name}");
    }
    for name in ["t", "year", "paid"] {
        assert_eq!(kind(name, |i| i.to_string()), Kind::Numbers, "{name}");
    }
    assert_eq!(kind("price_index", |i| (100 + 3 * i).to_string()), Kind::Numbers);
    assert_eq!(kind("area", |i| format!("{:05}", 9000 + 900 * (i % 3))), Kind::Codes);
    assert_eq!(kind("zip", |i| (10001 + i % 3).to_string()), Kind::Codes);
    assert_eq!(kind("rooms", |i| ["1", "2", "3+"][i % 3].into()), Kind::Words);
    assert_eq!(kind("style", |i| ["1Fam", "2Fam"][i % 2].into()), Kind::Words);
    assert_eq!(kind("name", |i| format!("lot {}", i % 31)), Kind::Ids);
    assert_eq!(kind("sold", |i| ["TRUE", "FALSE"][i % 2].into()), Kind::Truths);
}

#[test]
fn one_sign_on_every_cell_is_taken_off() {
    for (cells, expected) in [
        (["\"$1,200\"", "-$3.50", "($7)"], [1200.0, -3.5, -7.0]),
        (["12%", "0.5 %", "-3%"], [12.0, 0.5, -3.0]),
        (["\"1.200,5 €\"", "\"3,5 €\"", "-7 €"], [1200.5, 3.5, -7.0]),
        (["41.2 kg", "3 kg", "7kg"], [41.2, 3.0, 7.0]),
    ] {
        let dataset = read(format!("x,y\n{},1\n{},2\n{},4\n", cells[0], cells[1], cells[2])).unwrap();
        assert_eq!(dataset.rows.features.columns()[0].as_numbers().unwrap(), expected);
    }
    refused("x,y\n$1,1\n€2,2\n$3,4\n", &["line 2"]);
}

#[test]
fn what_would_silently_spoil_a_fit_is_refused() {
    let table = |cell: fn(usize) -> String| {
        "x,z,y\n".to_owned() + &(0..20).map(|i| format!("{i},{},{}\n", cell(i), i % 3)).collect::<String>()
    };
    refused(table(|i| if i == 4 { "-999".into() } else { i.to_string() }), &["line 6", "`z`", "-999"]);
    refused(table(|i| if i == 4 { "99".into() } else { (i % 5).to_string() }), &["line 6", "99"]);
    assert!(read(table(|i| (80 + i).to_string())).is_ok());
    refused(table(|i| if i < 6 { i.to_string() } else { String::new() }), &["`z`", "14 rows"]);
    refused("w,y\na,1\n\"5 inch,2\na,3\n\"7 inch,4\na,5\n", &["line 3", "never closed"]);
    let latin = b"town,y\nK\xf6ln,1\nK\xf6ln,2\nZ\xfcrich,3\nZ\xfcrich,5\n";
    refused(latin, &["line 2", "UTF-8"]);
    let named = Options { encoding: "windows-1252".parse().ok(), ..Options::default() };
    assert_eq!(read_with(latin, &named).unwrap().rows.features.columns()[0].as_words().last(), Some(Some("Zürich")));
}

#[test]
fn every_spelling_of_a_number_is_rounded_as_the_standard_library_rounds_it() {
    let mut random = Random(9);
    let mut cell = |_| {
        let lengths = [1 + random.below(10), random.below(12)];
        let [whole, fraction] =
            lengths.map(|length| String::from_iter((0..length).map(|_| random.pick(&['1', '4', '7', '9']))));
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{}{whole}{point}{fraction}{}", random.pick(&["", "-"]), random.pick(&["", "", "", "e-3", "E+12"]))
    };
    let cells: Vec<String> = (0..fuzz_rounds(20_000)).map(&mut cell).collect();
    for newline in ["\n", "\r\n"] {
        let text: String = cells.iter().map(|cell| format!("0.5,{cell}{newline}")).collect();
        let found = read(format!("x,y{newline}{text}").as_bytes()).unwrap().rows.y;
        assert!(found.iter().copied().eq(cells.iter().map(|cell| cell.parse::<f64>().unwrap())));
    }
}
