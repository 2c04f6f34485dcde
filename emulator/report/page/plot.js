// What the charts share: units, colours, axes, legends, tips and zooming.
/* exported formats, activityColours, seriesColours, heat, scaleFor, shorten, spanOfNodes, Plot,
   addTip, addLegend, addRamp */
"use strict";

function withPrefix(value, step, units, digits) {
  let unit = 0;
  for (; Math.abs(value) >= step && unit < units.length - 1; ++unit) value /= step;
  return `${Number(value.toPrecision(digits))} ${units[unit]}`;
}

const formats = {
  number: value => d3.format(Math.abs(value) >= 1000 ? ",.0f" : ".4~r")(value),
  fraction: d3.format(".1~%"),
  picoseconds: (value, digits = 4) =>
    value === 0 ? "0" : withPrefix(value, 1000, ["ps", "ns", "µs", "ms", "s"], digits),
  bytes: value => withPrefix(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], 4),
};

const activityColours = new Map([
  ["computing", "#2f6fde"],
  ["communicating", "#f5a623"],
  ["interrupt", "#d6336c"],
  ["waiting", "#e3e8f0"],
]);

/** From the name of a series to its colour. An activity has the same one in every chart. */
function seriesColours() {
  const next = d3.scaleOrdinal(
    ["#2f6fde", "#f5a623", "#12a594", "#d6336c", "#7c5cd6", "#6b9e23", "#8d6e63", "#22b8e6"]);
  return name => activityColours.get(name) || next(name);
}

/** The colour of a load from 0 to 1. */
function heat(share) {
  return d3.interpolateYlOrRd(0.2 + 0.8 * share);
}

function scaleFor(axis, values, range) {
  if (axis.logarithmic) return d3.scaleLog(d3.extent(values.filter(v => v > 0)), range).clamp(true);
  return d3.scaleLinear([0, d3.max(values) || 1], range).nice();
}

function shorten(text, letters) {
  return text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
}

/** Names group number `index`, where the machine's nodes are taken `size` at a time. */
function spanOfNodes(index, size, nodes) {
  const first = index * size, last = Math.min(first + size, nodes) - 1;
  return first === last ? `node ${first}` : `nodes ${first} to ${last}`;
}

/** Shows `describe(datum)` beside the pointer, unless it is empty. */
function addTip(selection, describe) {
  const tip = document.getElementById("tip");
  selection.on("mouseleave", () => { tip.hidden = true; }).on("mousemove", datum => {
    tip.textContent = describe(datum) || "";
    tip.hidden = !tip.textContent;
    const {clientX, clientY} = d3.event;
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
}

function addLegend(box, names, colour) {
  const entries = box.append("div").attr("class", "legend")
    .selectAll("span").data(names).join("span");
  entries.append("i").style("background", colour);
  entries.append("span").text(name => name);
}

/** The legend of `heat`. */
function addRamp(box, least, most) {
  const entry = box.append("div").attr("class", "legend").append("span");
  entry.append("span").text(least);
  entry.append("i").attr("class", "ramp")
    .style("background", `linear-gradient(90deg, ${d3.quantize(heat, 9).join()})`);
  entry.append("span").text(most);
}

/** An area to draw in, as wide as `box`, with room round it for axes. */
class Plot {
  constructor(box, height, {left = 64, right = 24, top = 8, bottom = 42} = {}) {
    this.margin = {left, top};
    this.width = box.node().clientWidth - left - right;
    this.height = height;
    this.frame = box.append("div").attr("class", "plot");
    this.svg = this.frame.append("svg")
      .attr("width", this.width + left + right).attr("height", height + top + bottom);
    this.area = this.svg.append("g").attr("transform", `translate(${left},${top})`);
    this.grid = this.area.append("g").attr("class", "grid");
    this.below = this.area.append("g").attr("class", "axis")
      .attr("transform", `translate(0,${height})`);
    this.beside = this.area.append("g").attr("class", "axis");
  }

  /** May be called again, with another scale. */
  xAxis(scale, axis) {
    this.below.call(Plot.ticks(d3.axisBottom(scale), axis, this.width / 100));
    Plot.label(this.below, axis).attr("x", this.width / 2).attr("y", 36);
  }

  yAxis(scale, axis) {
    this.beside.call(Plot.ticks(d3.axisLeft(scale), axis, this.height / 50));
    Plot.label(this.beside, axis).attr("transform", "rotate(-90)")
      .attr("x", -this.height / 2).attr("y", 12 - this.margin.left);
  }

  gridLines(scale) {
    this.grid.call(d3.axisRight(scale).ticks(this.height / 50).tickSize(this.width).tickFormat(""));
  }

  static ticks(generator, axis, count) {
    // Ticks need all their digits once the view is a small part of the whole.
    const format = value => formats[axis.unit || "number"](value, 9);
    if (axis.ticks) generator.tickValues(axis.ticks);
    // A logarithmic scale labels only some of its ticks.
    if (axis.ticks || !axis.logarithmic) generator.tickFormat(format);
    return generator.ticks(count, format).tickSizeOuter(0);
  }

  static label(group, axis) {
    return group.selectAll(".label").data([axis.label]).join("text")
      .attr("class", "label").attr("text-anchor", "middle").text(label => label);
  }

  /** A 2D context under the axes, for charts with too many marks for SVG. */
  canvas() {
    const ratio = window.devicePixelRatio;
    const context = this.frame.insert("canvas", "svg")
      .attr("width", this.width * ratio).attr("height", this.height * ratio)
      .style("width", `${this.width}px`).style("height", `${this.height}px`)
      .style("left", `${this.margin.left}px`).style("top", `${this.margin.top}px`)
      .node().getContext("2d");
    context.scale(ratio, ratio);
    return context;
  }

  /** Lays a sheet over the area, which shows `describe(x, y)` for the place of the pointer. */
  pointable(describe) {
    const sheet = this.area.append("rect").attr("fill", "transparent")
      .attr("width", this.width).attr("height", this.height);
    addTip(sheet, () => describe(...d3.mouse(sheet.node())));
    return sheet;
  }

  /** Calls `draw(transform)` now, and for each frame in which the user has zoomed or dragged. */
  zoomable(mostZoom, draw, describe) {
    const whole = [[0, 0], [this.width, this.height]];
    let frame = 0;
    const zoom = d3.zoom().scaleExtent([1, mostZoom]).extent(whole).translateExtent(whole)
      .on("zoom", () => {
        const {transform} = d3.event;
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(() => draw(transform));
      });
    this.pointable(describe).attr("class", "zoomable").call(zoom);
    draw(d3.zoomIdentity);
  }
}
