// The look of the PDF. It uses only the fonts that come inside Typst, and no package.
#let faint = luma(85)
#let hues = (ok: rgb(0, 140, 100), warning: rgb(205, 110, 0), neutral: rgb(70, 125, 190))

#let report(title, author, lang, shown-title, shown-author, body) = {
  set document(title: if title != "" { title }, author: if author != "" { author } else { () })
  set page(paper: "a4", margin: (x: 2.5cm, y: 2.1cm), numbering: "1")
  set text(font: "Libertinus Serif", size: 11pt, lang: lang, hyphenate: false)
  set par(leading: 0.62em, spacing: 0.95em)
  set list(indent: 0.3em, spacing: 0.8em)
  show heading: set block(above: 1.5em, below: 0.8em)
  show heading.where(level: 1): set text(size: 14.5pt)
  show heading.where(level: 2): set text(size: 12pt)
  show heading.where(level: 3): set text(size: 11pt, weight: "regular", style: "italic")
  // A statistic stays with its value. In Portuguese, a broken compound would get a second hyphen.
  show regex("\\bF\\([0-9]+[,;] [0-9.,]+\\)|\\b(p|r|R²) [=<] −?[0-9][0-9.,]*[0-9]|\\b\\p{L}{2,9}-\\p{L}{1,8}\\b"): box
  if shown-title != none or shown-author != none {
    block(width: 100%, below: 1.4em, inset: (bottom: 0.9em), stroke: (bottom: 0.5pt + faint), {
      if shown-title != none { par(leading: 10pt, text(size: 18pt, weight: "bold", shown-title)) }
      if shown-author != none { par(text(fill: faint, shown-author)) }
    })
  }
  body
}

// As an ordinary symbol, a word or a number gets no space of its own around it.
#let word(name) = math.class("normal", math.upright(text(name)))

#let mono(body) = text(font: "DejaVu Sans Mono", size: 0.82em, body)

#let aside(body, ..where) = block(..where, text(size: 0.9em, fill: faint, body))

#let contents(title) = block(spacing: 1.4em, breakable: false, context {
  let lines = query(heading.where(level: 1)).map(each => link(each.location(), {
    each.body
    box(width: 1fr, inset: (x: 0.3em), repeat(gap: 0.2em, text(fill: faint)[.]))
    str(each.location().page())
  }))
  let halves = lines.chunks(calc.ceil(calc.max(lines.len(), 1) / 2))
  aside(title, below: 0.7em)
  set text(size: 9.5pt)
  grid(columns: (1fr, 1fr), gutter: 2.5em, ..halves.map(half => stack(spacing: 0.6em, ..half)))
})

// Only what would leave a large gap behind may be split between pages.
#let whole(body, ..look) = layout(page => {
  let is-tall = measure(body, width: page.width).height > 7cm
  block(width: 100%, breakable: is-tall, ..look, body)
})

#let callout(status, mark, title, body) = whole(
  inset: (x: 0.9em, y: 0.85em),
  fill: hues.at(status).lighten(91%),
  stroke: (left: 2.5pt + hues.at(status)),
  grid(columns: (1.4em, 1fr), text(fill: hues.at(status), strong(mark)), {
    if title != none { block(sticky: true, below: 0.75em, strong(title)) }
    body
  }),
)

#let fitted(equation) = layout(page => {
  set par(leading: 0.8em)
  show math.frac: math.display
  show math.equation: set block(breakable: true)
  let scale = calc.min(1, page.width / (measure(equation).width + 6pt))
  whole(inset: (y: 0.25em), text(size: scale * 1em, equation))
})

#let verbatim(size, body) = block(
  width: 100%,
  inset: 0.8em,
  radius: 3pt,
  fill: luma(245),
  breakable: body.text.split("\n").len() > 25,
  text(size: size * 10.5pt, body),
)

#let picture(path, width, alt, caption) = block(width: 100%, spacing: 1.3em, breakable: false, {
  align(center, image(path, width: calc.min(width / 6.3in, 1) * 100%, alt: alt))
  if caption != none { aside(caption, above: 0.6em) }
})

#let ruled(size, columns, sides, caption, note, header, rows, total) = block(
  spacing: 1.3em,
  breakable: rows.len() > 14,
  {
    if caption != none { aside(caption, sticky: true, below: 0.6em) }
    set text(size: size * 10pt, number-width: "tabular")
    set par(leading: 0.5em)
    table(
      columns: columns,
      align: sides,
      stroke: none,
      inset: (x: 0.55em, y: 0.42em),
      table.header(
        table.hline(stroke: 0.8pt),
        ..header.zip(sides).map(((cell, side)) => table.cell(align: side + bottom, strong(cell))),
        table.hline(stroke: 0.4pt),
      ),
      ..rows.flatten().map(table.cell.with(breakable: false)),
      ..if total != () { (table.hline(stroke: 0.4pt), ..total.map(strong)) },
      table.hline(stroke: 0.8pt),
    )
    if note != none { aside(text(size: 11pt * 0.9, note), above: 0.7em) }
  },
)
