// Charts of nodes against time, which zoom in time.
/* global formats, activityColours, seriesColours, spanOfNodes, Plot, addLegend */
/* exported drawHoldings, drawTimeline */
"use strict";

/** Node 0 is at the top. Returns the scale of the nodes' upper edges. */
function addNodeAxis(plot, nodes, label, extent = nodes) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(18 * nodes / plot.height)));
  const middles = d3.scaleLinear([-0.5, extent - 0.5], [0, plot.height]);
  plot.yAxis(middles, {label, ticks: d3.range(0, nodes, step)});
  return d3.scaleLinear([0, extent], [0, plot.height]);
}

function drawHoldings(box, {time, nodes, holdings}) {
  const plot = new Plot(box, Math.max(160, Math.min(nodes * 22, 448)));
  const context = plot.canvas(), colour = seriesColours();
  const whole = d3.scaleLinear([0, d3.max(holdings, ({end}) => end) || 1], [0, plot.width]);
  const y = addNodeAxis(plot, nodes, "node");
  let x = whole;

  function drawBlock(name, fill, left, top, width, height) {
    const gap = width > 4 && height > 4 ? 1 : 0;
    context.fillStyle = fill;
    context.fillRect(left, top, Math.max(width - gap, 0.5), height - gap);
    if (height < 14 || width < 12 || context.measureText(name).width > width - 8) return;
    context.fillStyle = "#fff";
    context.fillText(name, left + 4, top + height / 2 + 4);
  }

  function draw(transform) {
    x = transform.rescaleX(whole);
    plot.xAxis(x, time);
    context.font = "600 12px system-ui, sans-serif";
    context.fillStyle = "#f6f8fc";
    context.fillRect(0, 0, plot.width, plot.height);
    holdings.forEach(({name, begin, end, runs}, index) => {
      const fill = colour(index), left = Math.max(x(begin), 0);
      if (x(end) < 0 || left > plot.width) return;
      for (const [first, last] of runs)
        drawBlock(name, fill, left, y(first), x(end) - left, y(last) - y(first));
    });
  }

  plot.zoomable(1e6, draw, (across, down) => {
    const at = x.invert(across), node = y.invert(down), format = formats[time.unit];
    const found = holdings.find(({begin, end, runs}) =>
      begin <= at && at < end && runs.some(([first, last]) => first <= node && node < last));
    return found && `${found.name}\n${d3.sum(found.runs, ([first, last]) => last - first)} nodes` +
      `\n${format(found.begin)} to ${format(found.end)}`;
  });
}

/** A row of the timeline. Its text has a digit for each busy activity of each bin. */
class ActivityRow {
  constructor(text, {zero, whole}) {
    this.bins = text.length / 3;
    this.sums = new Float64Array(text.length + 3);  // Running totals, so that any mean is quick.
    for (let at = 0; at < text.length; ++at)
      this.sums[at + 3] = this.sums[at] + ((text.charCodeAt(at) - zero) / whole) ** 2;
  }

  /** The share of each activity, in the bins from `begin` up to `end`. */
  shares(begin, end) {
    const first = Math.max(0, Math.min(Math.floor(begin), this.bins - 1));
    const last = Math.min(Math.max(Math.floor(end), first + 1), this.bins);
    const busy = [0, 1, 2].map(activity =>
      (this.sums[3 * last + activity] - this.sums[3 * first + activity]) / (last - first));
    return [...busy, Math.max(0, 1 - busy[0] - busy[1] - busy[2])];
  }
}

/** Makes a little work stand out more, so that one busy node shows among many that wait. */
function emphasise(shares) {
  const busy = shares[0] + shares[1] + shares[2], shown = Math.min(busy, 1) ** 0.3;
  if (busy === 0) return shares;
  return [...shares.slice(0, 3).map(share => share * shown / busy), 1 - shown];
}

/** Paints a pixel for each row and column, in the mixed colours of what went on there. */
function paintActivities(context, plot, rows, binAt) {
  const colours = [...activityColours.values()].map(colour => d3.rgb(colour));
  const columns = Math.ceil(plot.width), image = new ImageData(columns, rows.length);
  const edges = d3.range(columns + 1).map(binAt);
  rows.forEach((row, index) => {
    for (let column = 0; column < columns; ++column) {
      const shares = emphasise(row.shares(edges[column], edges[column + 1]));
      let red = 0, green = 0, blue = 0;
      for (let activity = 0; activity < colours.length; ++activity) {
        red += shares[activity] * colours[activity].r;
        green += shares[activity] * colours[activity].g;
        blue += shares[activity] * colours[activity].b;
      }
      image.data.set([red, green, blue, 255], 4 * (index * columns + column));
    }
  });
  const small = d3.create("canvas").attr("width", columns).attr("height", rows.length).node();
  small.getContext("2d").putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(small, 0, 0, plot.width, plot.height);
}

/** `rows` are of `nodesPerRow` nodes each, and then the same for the next hart. */
function drawTimeline(box, {nodes, nodesPerRow, harts, end, binTime, digits, rows: texts}) {
  const rows = texts.map(text => new ActivityRow(text, digits));
  const groups = rows.length / harts.length, names = [...activityColours.keys()];
  // Each node's harts are drawn one under the other.
  const shown = rows.map((_, row) =>
    rows[row % harts.length * groups + Math.floor(row / harts.length)]);
  const rowHeight = Math.max(2, Math.min(Math.floor(384 / rows.length), 32));
  const plot = new Plot(box, rows.length * rowHeight), context = plot.canvas();
  const whole = d3.scaleLinear([0, end], [0, plot.width]);
  addNodeAxis(plot, nodes, "node", groups * nodesPerRow);
  let x = whole;
  const binAt = across => x.invert(across) / binTime;

  function draw(transform) {
    x = transform.rescaleX(whole);
    plot.xAxis(x, {label: "emulated time", unit: "picoseconds"});
    paintActivities(context, plot, shown, binAt);
    context.fillStyle = "#fff";
    const pitch = rowHeight * harts.length;
    for (let group = 1; pitch >= 6 && group < groups; ++group)
      context.fillRect(0, group * pitch - 1, plot.width, pitch >= 16 ? 2 : 1);
  }

  plot.zoomable(Math.max(end / binTime / 24, 1), draw, (across, down) => {
    const row = Math.min(Math.floor(down / rowHeight), rows.length - 1);
    const who = spanOfNodes(Math.floor(row / harts.length), nodesPerRow, nodes);
    const shares = shown[row].shares(binAt(across), binAt(across + 1)).map(d3.format(".2~p"));
    return [`${who}, ${harts[row % harts.length]}, at ${formats.picoseconds(x.invert(across))}`,
      ...names.map((name, activity) => `${name}: ${shares[activity]}`)].join("\n");
  });
  addLegend(box, names, name => activityColours.get(name));
}
