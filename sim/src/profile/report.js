"use strict";
// The page of kukri profile. Text from the profile only ever becomes text nodes.

const kernels = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const COLOURS = { S: "#8c959f", MTE2: "#0969da", MTE1: "#1b9aaa", M: "#1a7f37", V: "#8250df", FIX: "#bf8700", MTE3: "#e16f24" };
const STALL = "#cf222e";
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const micros = (us) => (us >= 100 ? us.toFixed(1) : us.toFixed(us >= 1 ? 2 : 3));

function make(tag, children = [], style = {}) {
  const node = document.createElement(tag);
  node.append(...[children].flat());
  Object.assign(node.style, style);
  return node;
}

const row = (cells, tag = "td") => make("tr", cells.map((cell) => make(tag, cell)));

// ---- The summary

function showFigures(kernel) {
  const { used, available, mean_us, slowest_us } = kernel.cores;
  const figures = [
    [`${micros(kernel.time_us)} µs`, "modelled time"],
    ...(kernel.flops > 0 ? [[percent(kernel.cube_share), "of cube peak"]] : []),
    [percent(kernel.bandwidth_share), "of HBM peak"],
    [percent(kernel.l2_hit_rate), "of reads hit L2"],
    [`${used} of ${available}`, `cores, ${percent(mean_us / slowest_us)} balanced`],
    ...Object.entries(kernel.buffers).map(([name, use]) => [percent(use.peak_bytes / use.capacity), `of ${name}`]),
  ];
  byId("figures").replaceChildren(...figures.map(([value, label]) => make("div", [make("b", value), label])));
}

function showAdvice(kernel) {
  const items = kernel.advice.map((advice) => {
    const item = make("li", [make("b", `${advice.kind}: `), `${advice.message}. `]);
    if (advice.file === null) return item;
    const link = item.appendChild(make("a", `${advice.file}:${advice.line}`));
    link.href = "#listing";
    link.onclick = () => showSource(kernel, advice);
    return item;
  });
  if (kernel.depends_on_data) {
    items.unshift(make("li", "The kernel read data that --timing-only does not compute, so this time may be wrong."));
  }
  byId("advice").replaceChildren(...(items.length > 0 ? items : [make("li", "Nothing stands out.")]));
}

function showPipes(kernel) {
  const part = (us, background, opacity) => make("span", [], { width: percent(us / kernel.time_us), background, opacity });
  const rows = Object.entries(kernel.pipes).map(([name, pipe]) => {
    const bar = make("div", [part(pipe.busy_us, COLOURS[name.split(".")[1]], 1), part(pipe.stall_us, STALL, 0.25)]);
    bar.className = "bar";
    return row([name, micros(pipe.busy_us), micros(pipe.stall_us), bar, percent(pipe.busy_us / kernel.time_us)]);
  });
  byId("pipes").replaceChildren(row(["pipe", "busy µs", "stalled µs"], "th"), ...rows);
}

// ---- The roofline

function showRoofline(kernel) {
  const plot = byId("roofline");
  plot.replaceChildren();
  const draw = (tag, attributes, text = "") => {
    const node = plot.appendChild(document.createElementNS(plot.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
  };
  const [unit, work] = kernel.flops > 0 ? ["cube", kernel.flops] : ["vector", kernel.vector_operations];
  if (work === 0 || kernel.gm_bytes === 0) return draw("text", { x: 0, y: 20 }, "A roofline needs both arithmetic and traffic.");

  const peak = kernel.peaks[unit];
  const rate = work / (kernel.time_us * 1e-6);
  const roofs = [["HBM", kernel.peaks.hbm, kernel.hbm_bytes, COLOURS.MTE3], ["L2", kernel.peaks.l2, kernel.gm_bytes, COLOURS.MTE2]];
  const shown = roofs.flatMap(([, bandwidth, bytes]) => [peak / bandwidth, ...(bytes > 0 ? [work / bytes] : [])]);
  const [left, right] = [Math.floor(Math.log10(Math.min(...shown)) - 0.5), Math.ceil(Math.log10(Math.max(...shown)) + 0.3)];
  const [bottom, top] = [Math.floor(Math.log10(Math.min(rate, kernel.peaks.hbm * 10 ** left))), Math.log10(peak) + 0.4];
  const x = (intensity) => 56 + (484 * (Math.log10(intensity) - left)) / (right - left);
  const y = (perSecond) => 236 - (226 * (Math.log10(perSecond) - bottom)) / (top - bottom);
  for (let power = left; power <= right; ++power) {
    draw("line", { x1: x(10 ** power), x2: x(10 ** power), y1: 10, y2: 236 });
    draw("text", { x: x(10 ** power), y: 250, "text-anchor": "middle" }, Number(`1e${power}`));
  }
  for (let power = bottom; power <= top; ++power) {
    draw("line", { x1: 56, x2: 540, y1: y(10 ** power), y2: y(10 ** power) });
    draw("text", { x: 50, y: y(10 ** power) + 4, "text-anchor": "end" }, Number(`1e${power - 12}`));
  }
  draw("text", { x: 300, y: 266, "text-anchor": "middle" }, `${unit} operations per byte`);
  draw("text", { x: 60, y: 20 }, "10¹² operations a second");
  draw("text", { x: 538, y: y(peak) - 5, "text-anchor": "end" }, `${unit} peak`);
  roofs.forEach(([name, bandwidth, bytes, colour], i) => {
    const corners = [[10 ** left, bandwidth * 10 ** left], [peak / bandwidth, peak], [10 ** right, peak]];
    draw("polyline", { points: corners.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), style: `stroke: ${colour}` });
    if (bytes > 0) draw("circle", { cx: x(work / bytes), cy: y(rate), r: 6 - 2 * i, fill: colour });
    draw("text", { x: 534, y: 212 + 14 * i, "text-anchor": "end", fill: colour }, `● against ${name} traffic`);
  });
}

// ---- The source

function showSource(kernel, chosen) {
  const index = chosen ? kernel.sources.findIndex((source) => source.file === chosen.file) : byId("files").selectedIndex;
  if (index < 0) return byId("source").replaceChildren(row(["The program has no line tables."]));
  byId("files").selectedIndex = index;
  const { file, text } = kernel.sources[index];
  const totals = new Map();
  for (const line of kernel.lines) {
    for (const number of new Set(line.stack.filter((place) => place.file === file).map((place) => place.line))) {
      const [busy, stall] = totals.get(number) ?? [0, 0];
      totals.set(number, [busy + line.busy_us, stall + line.stall_us]);
    }
  }
  const rows = document.createDocumentFragment();
  const [first, focus] = [Math.min(...totals.keys()), chosen?.line];
  for (let number = 1; number <= Math.max(text.length, ...totals.keys()); ++number) {
    const times = totals.get(number) ?? [0, 0];
    const line = rows.appendChild(row([...times.map((us) => (us > 0 ? micros(us) : "")), `${number}`, text[number - 1] ?? ""]));
    [COLOURS.M, STALL].forEach((colour, i) => {
      line.cells[i].style.background = `color-mix(in srgb, ${colour} ${percent(Math.min(0.6, times[i] / kernel.time_us))}, transparent)`;
    });
    line.cells[2].className = "faint";
    line.className = number === focus ? "chosen" : "";
  }
  byId("source").replaceChildren(row(["busy µs", "stalled µs", "", ""], "th"), rows);
  byId("listing").scrollTop = byId("source").rows[focus ?? first].offsetTop - 120;
}

// ---- The timeline. Only the visible lanes are drawn, and at most one mark for each pixel.

const [GUTTER, AXIS, LANE, WORK] = [120, 22, 15, -2];
const view = { kernel: null, lanes: [], from: 0, to: 1 };
const canvas = byId("timeline");
const plotWidth = () => canvas.clientWidth - GUTTER;
const timeAt = (x) => view.from + ((x - GUTTER) / plotWidth()) * (view.to - view.from);
const pixelAt = (us) => GUTTER + ((us - view.from) / (view.to - view.from)) * plotWidth();
const laneTop = (index) => AXIS + index * LANE - byId("viewport").scrollTop;

function decode(lane) {
  const count = lane.spans.length / 4;
  const [starts, ends] = [new Float64Array(count), new Float64Array(count)];
  for (let i = 0, ns = 0; i < count; ++i) {
    starts[i] = (ns += lane.spans[4 * i]) / 1e3;
    ends[i] = (ns += lane.spans[4 * i + 1]) / 1e3;
  }
  return { ...lane, starts, ends, lineOf: (i) => lane.spans[4 * i + 2], heldBy: (i) => lane.spans[4 * i + 3] };
}

function firstEndingAfter(lane, us) {
  let [low, high] = [0, lane.ends.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    lane.ends[middle] > us ? (high = middle) : (low = middle + 1);
  }
  return low;
}

function drawLane(context, lane, top, arrows) {
  const width = Math.ceil(plotWidth());
  const [busy, stalled] = [new Float32Array(width), new Float32Array(width)];
  const cover = (shares, start, end, weight) => {
    const [from, to] = [Math.max(0, pixelAt(start) - GUTTER), Math.min(width, pixelAt(end) - GUTTER)];
    for (let x = Math.floor(from); x < to; ++x) shares[x] += weight * (Math.min(to, x + 1) - Math.max(from, x));
  };
  const labels = [];
  for (let i = firstEndingAfter(lane, view.from); i < lane.ends.length && lane.starts[i] < view.to; ++i) {
    const pixels = pixelAt(lane.ends[i]) - pixelAt(lane.starts[i]);
    const works = lane.heldBy(i) === WORK;
    cover(works ? busy : stalled, lane.starts[i], timeAt(pixelAt(lane.ends[i]) - (pixels > 6 ? 1 : 0)), 1);
    if (works && pixels > 50 && lane.lineOf(i) >= 0) labels.push(i);
    if (lane.heldBy(i) >= 0 && pixels > 12) arrows.push([pixelAt(lane.ends[i]), laneTop(lane.heldBy(i)), top]);
  }
  lane.occupancy.forEach((share, i) => {
    const [start, end] = [Math.max(i * lane.bin_us, lane.exact_until_us), Math.min((i + 1) * lane.bin_us, view.kernel.time_us)];
    if (start < end) cover(busy, start, end, share / 100);
  });
  for (const [shares, colour, inset] of [[busy, COLOURS[lane.pipe], 1], [stalled, STALL, 6.5]]) {
    context.fillStyle = colour;
    const level = (x) => Math.round(16 * Math.min(1, shares[x])) / 16;
    for (let x = 0, end = 1; x < width; x = end++) {
      while (end < width && level(end) === level(x)) ++end;
      context.globalAlpha = level(x);
      context.fillRect(GUTTER + x, top + inset, end - x, LANE - 2 * inset);
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = "#fff";
  for (const i of labels) {
    const x = Math.max(GUTTER, pixelAt(lane.starts[i])) + 3;
    const { call } = view.kernel.lines[lane.lineOf(i)];
    if (x + context.measureText(call).width < pixelAt(lane.ends[i])) context.fillText(call, x, top + 11);
  }
}

function drawAxis(context, colourOf) {
  context.fillStyle = colourOf("--panel");
  context.fillRect(0, 0, canvas.clientWidth, AXIS - 2);
  context.fillStyle = colourOf("--faint");
  context.fillText("modelled µs", 6, 14);
  const rough = ((view.to - view.from) * 90) / plotWidth();
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; ++tick) {
    context.fillRect(pixelAt(tick * step), 4, 1, AXIS - 6);
    context.fillText(+(tick * step).toPrecision(10), pixelAt(tick * step) + 4, 14);
  }
}

function drawTimeline() {
  const height = Math.min(518, AXIS + view.lanes.length * LANE);
  byId("spacer").style.height = `${AXIS + view.lanes.length * LANE - height}px`;
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
  if (plotWidth() <= 0) return;
  const context = canvas.getContext("2d");
  const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(name);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  const arrows = [];
  view.lanes.forEach((lane, index) => {
    const top = laneTop(index);
    if (top < 0 || top > height) return;
    drawLane(context, lane, top, arrows);
    context.fillStyle = colourOf("--ink");
    context.fillText(lane.pipe, 76, top + 11);
    if (lane.core === view.lanes[index - 1]?.core) return;
    context.fillText(lane.core, 6, top + 11);
    context.fillStyle = colourOf("--rule");
    context.fillRect(0, top, canvas.clientWidth, 1);
  });
  context.fillStyle = colourOf("--ink");
  for (const [x, from, to] of arrows) {
    context.fillRect(x - 1, from + LANE / 2, 1, to - from);
    context.fillRect(x - 2.5, to + LANE / 2 - 2, 4, 4);
  }
  drawAxis(context, colourOf);
  byId("range").textContent = `${micros(view.from)} to ${micros(view.to)} µs.`;
}

function setRange(from, length) {
  length = Math.min(view.kernel.time_us, Math.max(0.01, length));
  view.from = Math.max(0, Math.min(from, view.kernel.time_us - length));
  view.to = view.from + length;
  drawTimeline();
}

function zoom(factor, around = view.from) {
  if (factor > 1 || view.to - view.from > 0.01) setRange(around - (around - view.from) * factor, (view.to - view.from) * factor);
}

/** Describes what lies under the pointer, and returns its line. */
function point({ offsetX, offsetY }) {
  const lane = view.lanes[Math.floor((offsetY - laneTop(0)) / LANE)];
  if (!lane || offsetX < GUTTER || offsetY < AXIS) return null;
  const us = timeAt(offsetX);
  const i = firstEndingAfter(lane, us);
  const line = lane.starts[i] <= us ? view.kernel.lines[lane.lineOf(i)] : null;
  let text = "idle";
  if (us >= lane.exact_until_us) {
    text = `${lane.occupancy[Math.floor(us / lane.bin_us)] ?? 0}% busy; single instructions are kept until ${micros(lane.exact_until_us)} µs`;
  } else if (lane.starts[i] <= us) {
    const holder = view.lanes[lane.heldBy(i)];
    const what = lane.heldBy(i) === WORK ? line?.call ?? "scalar code" : `stalled in ${line?.call ?? "the exit"}`;
    const places = line?.stack.slice(0, 3).map((place) => `${place.file}:${place.line}`).join(", from ");
    text = `${what}${holder ? `, by ${holder.core} ${holder.pipe}` : ""}, ${micros(lane.ends[i] - lane.starts[i])} µs${places ? `, at ${places}` : ""}`;
  }
  byId("pointed").textContent = `${lane.core} ${lane.pipe}: ${text}`;
  return line;
}

function listen() {
  let drag = null;
  canvas.onpointerdown = (event) => {
    drag = { x: event.offsetX, us: timeAt(event.offsetX), moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!drag) return void point(event);
    drag.moved ||= Math.abs(event.offsetX - drag.x) > 3;
    setRange(view.from + drag.us - timeAt(event.offsetX), view.to - view.from);
  };
  canvas.onpointerup = (event) => {
    const place = drag && !drag.moved && point(event)?.stack[0];
    if (place) showSource(view.kernel, place);
    drag = null;
  };
  canvas.onwheel = (event) => {
    if (event.offsetX < GUTTER) return;
    event.preventDefault();
    zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 300))), timeAt(event.offsetX));
  };
  byId("zoom-in").onclick = () => zoom(1 / 4);
  byId("zoom-out").onclick = () => zoom(4);
  byId("zoom-all").onclick = () => setRange(0, Infinity);
  byId("viewport").onscroll = window.onresize = drawTimeline;
  byId("files").onchange = () => showSource(view.kernel);
  byId("kernels").onchange = (event) => show(kernels[event.target.selectedIndex]);
}

// ---- The page

function show(kernel) {
  byId("title").textContent = `${kernel.name}<<<${kernel.blocks}>>>`;
  byId("subtitle").textContent = `Modelled for the ${kernel.chip}. Nothing here was measured on a card.`;
  byId("files").replaceChildren(...kernel.sources.map((source) => make("option", source.file)));
  byId("pointed").textContent = kernel.timeline.length > 0 ? "" : "Only the first launches keep a timeline.";
  const places = kernel.lines.flatMap((line) => line.stack);
  const calls = kernel.sources.map(({ file }) => new Set(places.filter((at) => at.file === file).map((at) => at.line)).size);
  byId("files").selectedIndex = calls.indexOf(Math.max(...calls));
  for (const part of [showFigures, showAdvice, showPipes, showRoofline, showSource]) part(kernel);
  Object.assign(view, { kernel, lanes: kernel.timeline.map(decode) });
  setRange(0, Infinity);
}

byId("kernels").hidden = kernels.length < 2;
byId("kernels").append(...kernels.map((kernel) => make("option", `${kernel.name}<<<${kernel.blocks}>>>: ${micros(kernel.time_us)} µs`)));
if (kernels.length > 0) {
  document.querySelector("main").hidden = false;
  listen();
  show(kernels[0]);
}
