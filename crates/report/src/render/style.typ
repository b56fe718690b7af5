// The look of every report. `floating` is defined before this.

#let accent = rgb("#0072b2")

#let report(title, subtitle, author, stamp, body) = {
  set document(title: title, author: if author == none { () } else { author }, date: none)
  set page(
    paper: "a4",
    margin: (x: 2.4cm, y: 2.3cm),
    numbering: "1",
    header: if stamp != none { align(center, text(fill: rgb("#d55e00"), weight: "bold", stamp)) },
  )
  set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans"), size: 10.5pt, lang: "en")
  set par(justify: true)
  show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans"), size: 8.3pt)
  show raw.where(block: true): set text(size: 7.6pt)
  show raw.where(block: true): it => block(fill: luma(245), inset: 7pt, width: 100%, { set par(justify: false); it })
  show regex("(2/)?λm(ax|in)"): it => box(it.text.slice(0, -3) + sub(it.text.slice(-3)))
  show regex("\\|[^|]{1,20}\\|"): box
  show heading: set block(above: 1.5em, below: 0.8em)
  show heading.where(level: 1): set text(size: 13.5pt, fill: accent)
  show heading.where(level: 2): set text(size: 11.5pt)
  show figure: set block(above: 1.3em, below: 1.3em)
  show figure.caption: set text(size: 9.5pt)
  show figure.where(kind: table): set figure.caption(position: top)

  align(center, {
    block(text(size: 19pt, weight: "bold", title))
    block(text(size: 11.5pt, subtitle))
    if author != none { block(text(size: 11.5pt, author)) }
  })
  body
}

#let task(body) = block(stroke: (left: 1.5pt + accent), inset: (left: 8pt, y: 3pt), sticky: true)[*Task.* #body]

#let comment(label, body) = block(fill: luma(245), inset: 8pt, width: 100%, {
  set par(justify: false)
  strong(label)
  linebreak()
  body
})

// A figure, with the table before it. One that would leave a gap floats to the next page, and text fills the room.
#let exhibit(number, body) = {
  let whole = block(width: 100%, breakable: false, above: 1.3em, below: 1.3em, [#metadata(number)] + body)
  if number in floating { place(top + center, float: true, clearance: 1.6em, whole) } else { whole }
}

#let grid-of(caption, align, header, rows) = {
  show figure: set block(breakable: rows.len() > 16)
  show table: set text(size: if header.len() > 6 { 8.5pt } else { 9.5pt })
  show table: set par(justify: false)
  figure(caption: caption, table(
    columns: header.len(),
    align: align,
    stroke: none,
    inset: (x: 5pt, y: 3.2pt),
    table.hline(stroke: 0.8pt),
    table.header(..header.map(strong), table.hline(stroke: 0.4pt)),
    ..rows.flatten(),
    table.hline(stroke: 0.8pt),
  ))
}
