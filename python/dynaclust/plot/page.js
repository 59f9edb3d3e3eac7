// Runs once the chart is ready. Users' text enters the page only through textContent.
export default ({chart, dots, rows, tree, page: settings}) => {
  const page = JSON.parse(settings)
  const {x, y, leaf} = rows.data
  const [left, right, bottom, top] = page.box
  const element = (id) => document.getElementById(id)
  const number = (count) => count.toLocaleString("en")
  const colour = (cluster) => page.colours[cluster < 0 ? 256 : cluster % 256]
  const slider = element("resolution")
  let chosen = null

  // The rows are in order of priority, so the first that are in view are a fair sample of it.
  function draw() {
    const {x_range: across, y_range: up} = chart
    const cut = tree[slider.value]
    const found = []
    let inView = 0
    for (let at = 0; at < x.length; at++) {
      const u = left + x[at] * (right - left), v = bottom + y[at] * (top - bottom)
      if (u < across.start || u > across.end || v < up.start || v > up.end) continue
      if (inView++ < page.most_drawn) found.push([u, v, at, leaf[at] < 0 ? -1 : cut[leaf[at]]])
    }
    const layer = ([, , , cluster]) => (cluster === chosen ? Infinity : cluster)
    found.sort((one, other) => layer(one) - layer(other) || 0)
    const [us, vs, at, clusters] = [0, 1, 2, 3].map((part) => found.map((row) => row[part]))
    dots.glyph.size = Math.min(7, Math.max(2.5, 300 / Math.sqrt(found.length + 1)))
    dots.data_source.data = {
      x: us,
      y: vs,
      at,
      cluster: clusters.map((cluster) => (cluster < 0 ? "noise" : String(cluster))),
      colour: clusters.map((each) => (chosen === null || each === chosen ? colour(each) : "#e2e2e2")),
    }
    element("drawn").textContent =
      `Showing ${number(found.length)} of ${number(page.total)} rows.` +
      (inView > found.length ? " Zoom in for more." : "") +
      (x.length < page.total ? ` This page holds ${number(x.length)}; the table counts all.` : "") +
      (page.sampled_from > page.total ? ` They are a sample of ${number(page.sampled_from)}.` : "")
  }

  function list() {
    const cut = page.cuts[slider.value], table = element("clusters")
    element("title").textContent = cut.title
    element("listed").textContent =
      cut.count > cut.rows.length ? `The ${cut.rows.length} largest clusters are listed.` : ""
    table.classList.toggle("no-confidence", !cut.rows.some((row) => row[2]))
    table.tBodies[0].replaceChildren()
    for (const [cluster, size, confidence, marks] of cut.rows) {
      const line = table.tBodies[0].insertRow()
      const markers = marks.map(
        ([column, effect]) => `${page.names[column]}\u00a0${effect > 0 ? "+" : "−"}${Math.abs(effect)}`)
      for (const text of [cluster, number(size), confidence, markers.join(", ")])
        line.insertCell().textContent = text
      line.cells[0].style.borderLeft = `12px solid ${colour(cluster)}`
      line.classList.toggle("chosen", cluster === chosen)
      line.onclick = () => choose(cluster === chosen ? null : cluster)
    }
  }

  function choose(cluster) {
    chosen = cluster
    list()
    draw()
  }

  // Widens one axis, so that circles stay round.
  function matchScales() {
    const sides = [[chart.x_range, chart.inner_width], [chart.y_range, chart.inner_height]]
    const scale = Math.max(...sides.map(([range, pixels]) => (range.end - range.start) / pixels))
    for (const [range, pixels] of sides) {
      const start = (range.start + range.end - scale * pixels) / 2, end = start + scale * pixels
      range.setv({start, end, reset_start: start, reset_end: end})
    }
  }

  let waiting
  for (const range of [chart.x_range, chart.y_range])
    range.change.connect(() => {
      clearTimeout(waiting)
      waiting = setTimeout(draw, 120)
    })
  slider.max = page.cuts.length - 1
  slider.value = page.start
  slider.hidden = page.cuts.length < 2
  slider.oninput = () => choose(null)
  if (page.same_scale) matchScales()
  choose(null)
}
