// Charts of the network: its links, and who sent to whom.
/* global formats, heat, spanOfNodes, Plot, addRamp */
/* exported drawTopology, drawMatrix */
"use strict";

/** The point `along` (0 to 1) a link, and `aside` to its left, as in report/topology_layout.cpp. */
function besideLink({x1, y1, x2, y2}, along, aside) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (length === 0) return [x1 + along - 0.5, y1 - aside];
  return [x1 + along * (x2 - x1) + aside * (y2 - y1) / length,
    y1 + along * (y2 - y1) - aside * (x2 - x1) / length];
}

function traceLink(context, link) {
  context.moveTo(link.x1, link.y1);
  if (link.bulge === 0) return context.lineTo(link.x2, link.y2);
  // A cubic curve's middle stands out three quarters as far as its control points.
  const along = Math.min(0.25, link.bulge / Math.hypot(link.x2 - link.x1, link.y2 - link.y1));
  context.bezierCurveTo(...besideLink(link, along, link.bulge / 0.75),
    ...besideLink(link, 1 - along, link.bulge / 0.75), link.x2, link.y2);
}

/** `links` are in order of load, so that the busiest lie on top. `unit` is in pixels. */
function paintLinks(context, links, most, unit) {
  const crowded = links.length > 2000, thickest = Math.min(Math.max(0.16 * unit, 1), 7);
  for (const link of links) {
    const pixels = thickest * (link.load > 0 ? 0.45 + 0.55 * link.load / most : 0.2);
    // Lines no wider than a pixel are drawn many times as fast.
    context.lineWidth = (crowded ? Math.min(pixels, 1 / window.devicePixelRatio) : pixels) / unit;
    context.strokeStyle = link.colour;
    context.beginPath();
    traceLink(context, link);
    context.stroke();
  }
}

function paintRouters(context, marks, nodes, x, y, unit) {
  const radius = Math.min(0.27 * unit, 15);
  context.font = `${Math.min(radius, 12)}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const mark of marks) {
    const across = x(mark.x), down = y(mark.y), isNode = mark.router < nodes;
    context.fillStyle = isNode ? "#17233c" : "#7c8aa5";
    context.beginPath();
    if (mark.bus) context.rect(across - nodes / 2 * unit, down - 3, nodes * unit, 6);
    else if (!isNode) context.rect(across - radius, down - radius, 2 * radius, 2 * radius);
    else context.arc(across, down, radius < 4 ? 0.6 * radius : radius, 0, 2 * Math.PI);
    context.fill();
    context.fillStyle = "#fff";
    if (radius >= 8 && isNode) context.fillText(mark.router, across, down, 1.7 * radius);
  }
}

function drawTopology(box, data) {
  const marks = data.marks.map(([router, x, y, bus]) => ({router, x, y, bus}));
  const links = data.links.map(([from, to, x1, y1, x2, y2, bulge, out, back]) =>
    ({from, to, x1, y1, x2, y2, bulge, out, back, load: Math.max(out, back)}));
  links.sort((a, b) => a.load - b.load);
  const most = d3.max(links, ({load}) => load);
  for (const link of links) link.colour = link.load > 0 ? heat(link.load / most) : "#cfd6e3";
  const middles = d3.quadtree(links.map(link => [...besideLink(link, 0.5, link.bulge), link]));

  const plot = new Plot(box, 420, {left: 0, right: 0, top: 0, bottom: 0}), context = plot.canvas();
  const [left, top, right, bottom] = data.box;
  const fitted = Math.min(plot.width / (right - left + 0.8), plot.height / (bottom - top + 0.8));
  const centred = (middle, pixels) =>
    d3.scaleLinear([middle, middle + 1], [pixels / 2, pixels / 2 + fitted]);
  const wholeX = centred((left + right) / 2, plot.width);
  const wholeY = centred((top + bottom) / 2, plot.height);
  let x = wholeX, y = wholeY, unit = fitted;

  function draw(transform) {
    [x, y, unit] = [transform.rescaleX(wholeX), transform.rescaleY(wholeY), transform.k * fitted];
    context.clearRect(0, 0, plot.width, plot.height);
    context.save();
    context.transform(unit, 0, 0, unit, x(0), y(0));
    paintLinks(context, links, most, unit);
    context.restore();
    const inView = mark => mark.bus || (Math.abs(x(mark.x) - plot.width / 2) < plot.width &&
      Math.abs(y(mark.y) - plot.height / 2) < plot.height);
    paintRouters(context, marks.filter(inView), data.nodes, x, y, unit);
  }

  plot.zoomable(Math.max(90 / fitted, 2), draw, (across, down) => {
    const reach = Math.max(0.5, 30 / unit);
    const [, , link] = middles.find(x.invert(across), y.invert(down), reach) || [];
    const name = router => `${router < data.nodes ? "node" : "switch"} ${router}`;
    const way = (from, to, flits) => flits === null ? "" : `${name(from)} → ${name(to)}: ` +
      `${formats.number(flits)} flits, ${formats.fraction(flits / data.capacity)} busy\n`;
    return link && (way(link.from, link.to, link.out) + way(link.to, link.from, link.back)).trim();
  });
  if (most > 0) addRamp(box, "0%", `${d3.format(".2~p")(most / data.capacity)} busy`);
}

/** `bytes` has a row for each group of senders, and in it a cell for each group of receivers. */
function drawMatrix(box, {nodes, nodesPerCell, bytes}) {
  const side = Math.min(370, box.node().clientWidth - 88), groups = bytes.length;
  const spare = (box.node().clientWidth - 88 - side) / 2;
  const plot = new Plot(box, side, {left: 64, right: 24 + 2 * spare});
  plot.frame.style("left", `${spare}px`).style("width", `${side + 88}px`);
  plot.svg.attr("width", side + 88);
  const context = plot.canvas(), cell = side / groups, gap = cell >= 8 ? 1 : 0;
  const scale = d3.scaleLinear([-0.5, groups * nodesPerCell - 0.5], [0, side]);
  const ticks = d3.range(0, nodes, 2 ** Math.max(0, Math.ceil(Math.log2(nodes / 8))));
  plot.xAxis(scale, {label: "receiver", ticks});
  plot.yAxis(scale, {label: "sender", ticks});

  const [least, most] = d3.extent(bytes.flat().filter(count => count > 0));
  const share = least === most ? () => 1 : d3.scaleLog([least, most], [0, 1]);
  const edge = index => Math.round(index * cell);
  bytes.forEach((row, from) => row.forEach((count, to) => {
    context.fillStyle = count > 0 ? heat(share(count)) : "#f3f5f9";
    context.fillRect(edge(to), edge(from), edge(to + 1) - edge(to) - gap,
      edge(from + 1) - edge(from) - gap);
  }));
  plot.pointable((across, down) => {
    const [to, from] = [across, down].map(at => Math.min(Math.floor(at / cell), groups - 1));
    return `${spanOfNodes(from, nodesPerCell, nodes)} → ${spanOfNodes(to, nodesPerCell, nodes)}\n` +
      formats.bytes(bytes[from][to]);
  });
  if (most) addRamp(box, formats.bytes(least), formats.bytes(most));
}
