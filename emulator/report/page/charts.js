// The general kinds of section: text, tables, bars, lines and histograms.
/* global formats, seriesColours, scaleFor, shorten, Plot, addTip, addLegend */
/* exported drawText, drawTable, drawBars, drawLines, drawHistogram */
"use strict";

function drawText(box, text) {
  box.append("pre").text(text);
}

function drawTable(box, [headings, ...rows]) {
  const numeric = headings.map((_, column) => rows.every(row => /^([-\d]|$)/.test(row[column])));
  const addCells = (lines, tag) => lines.selectAll(tag).data(row => row).join(tag)
    .classed("numeric", (_, column) => numeric[column]).text(cell => cell);
  const table = box.append("table");
  addCells(table.append("thead").append("tr").datum(headings), "th");
  addCells(table.append("tbody").selectAll("tr").data(rows).join("tr"), "td");
}

function drawBars(box, {axis, labels, series}) {
  const letterWidth = 7, colour = seriesColours(), format = formats[axis.unit];
  const letters = Math.min(d3.max(labels, label => label.length) || 0,
    Math.floor(0.42 * box.node().clientWidth / letterWidth));
  const plot = new Plot(box, labels.length * (labels.length > 8 ? 21 : 36),
    {left: letters * letterWidth + 16, right: 76});
  const totals = labels.map((_, row) => d3.sum(series, ({values}) => values[row]));
  const x = scaleFor(axis, totals, [axis.logarithmic ? 12 : 0, plot.width]);
  const y = d3.scaleBand(d3.range(labels.length), [0, plot.height]).padding(0.24);
  plot.xAxis(x, axis);

  const rows = plot.area.append("g").selectAll("g").data(y.domain()).join("g")
    .attr("transform", row => `translate(0,${y(row)})`);
  const addText = () => rows.append("text").attr("y", y.bandwidth() / 2).attr("dy", "0.35em");
  addText().attr("class", "strong").attr("x", -8).attr("text-anchor", "end")
    .text(row => shorten(labels[row], letters));
  addText().attr("x", row => x(totals[row]) + 6).text(row => format(totals[row]));
  const stacked = d3.stack().keys(series).value((row, {values}) => values[row])(y.domain());
  const edge = value => value === 0 ? 0 : x(value);
  for (const layer of stacked) {
    rows.append("rect").attr("class", "mark").attr("fill", colour(layer.key.name))
      .attr("x", row => edge(layer[row][0])).attr("height", y.bandwidth())
      .attr("width", row => edge(layer[row][1]) - edge(layer[row][0]));
  }
  addTip(rows, row =>
    [labels[row], ...series.map(({name, values}) => `${name}: ${format(values[row])}`)].join("\n"));
  if (series.length > 1) addLegend(box, series.map(({name}) => name), colour);
}

function drawLines(box, {x: xAxis, y: yAxis, series}) {
  const plot = new Plot(box, 280, {left: 76}), colour = seriesColours();
  const all = series.flatMap(({points}) => points);
  const xs = [...new Set(all.map(point => point.x))];
  const x = scaleFor(xAxis, xs, [0, plot.width]);
  const y = scaleFor(yAxis, all.map(point => point.y), [plot.height, 0]).nice();
  plot.xAxis(x, {...xAxis, ticks: xAxis.logarithmic && xs.length <= 14 ? xs : null});
  plot.yAxis(y, yAxis);
  plot.gridLines(y);
  for (const {name, points} of series) {
    const group = plot.area.append("g").attr("stroke", colour(name));
    group.append("path").attr("class", "line")
      .attr("d", d3.line().x(point => x(point.x)).y(point => y(point.y))(points));
    const dots = group.selectAll("circle").data(points).join("circle").attr("class", "mark")
      .attr("cx", point => x(point.x)).attr("cy", point => y(point.y))
      .attr("r", points.length > 60 ? 1 : 4).attr("stroke-width", 2)
      .attr("fill", point => point.caveat ? "#fff" : colour(name));
    addTip(dots, point => [name, `${xAxis.label}: ${formats[xAxis.unit](point.x)}`,
      `${yAxis.label}: ${formats[yAxis.unit](point.y)}`, point.caveat].join("\n").trim());
  }
  if (series.length > 1) addLegend(box, series.map(({name}) => name), colour);
}

/** `counts` are of bins that are `width` wide, from 0. */
function drawHistogram(box, {label, things, width, counts, markers}) {
  const plot = new Plot(box, 280, {left: 84, top: 20});
  const x = d3.scaleLinear([0, counts.length * width], [0, plot.width]);
  const y = scaleFor({}, counts, [plot.height, 0]);
  plot.xAxis(x, {label});
  plot.yAxis(y, {label: things, ticks: y.ticks(6).filter(Number.isInteger)});
  plot.gridLines(y);
  const top = count => count === 0 ? plot.height : Math.min(y(count), plot.height - 1.5);
  plot.area.append("g").selectAll("rect").data(counts).join("rect").attr("class", "mark")
    .attr("fill", "#12a594").attr("x", (_, bin) => x(bin * width)).attr("width", x(width) - 1)
    .attr("y", top).attr("height", count => plot.height - top(count));
  markers.forEach(({name, value}, index) => {
    const marker = plot.area.append("g").attr("transform", `translate(${x(value + 0.5)},0)`);
    const onLeft = x(value) > plot.width - 150;
    marker.append("line").attr("class", "marker").attr("y1", index * 16 - 18)
      .attr("y2", plot.height);
    marker.append("text").attr("class", "strong").attr("y", index * 16 - 8)
      .attr("x", onLeft ? -5 : 5).attr("text-anchor", onLeft ? "end" : "start")
      .text(`${name} ${formats.number(value)}`);
  });
  plot.pointable(at => {
    const bin = Math.min(Math.floor(x.invert(at) / width), counts.length - 1);
    const range = width === 1 ? bin : `${bin * width} to ${(bin + 1) * width - 1}`;
    return `${range} ${label}\n${formats.number(counts[bin])} ${things}`;
  });
}
