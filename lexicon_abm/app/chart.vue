<template>
  <div class="lexicon-chart" :class="`lexicon-of-${kind}`">
    <div ref="plot" class="lexicon-plot" title="" @mousemove="point" @mouseleave="point(null)"
      @mousedown="pressed = [$event.clientX, $event.clientY]" @click="click" @dblclick="zoomOut"
      :tabindex="frame && frame.points ? 0 : null" :aria-label="frame && frame.points ? 'Points of the study' : null" @keydown="walk" @blur="point(null)"></div>
    <div v-if="side.length" class="lexicon-legend">
      <div v-for="(line, place) in side" :key="place" :title="line.about">
        <span v-if="line.mark" :style="{ color: line.colour }" v-text="line.mark"></span>
        <bdi :class="{ 'lexicon-matrix': line.text.includes('\n') }" v-text="line.text"></bdi>
      </div>
    </div>
    <div v-if="tip" class="lexicon-tip" :style="tip.style">
      <div v-for="(line, place) in tip.lines" :key="place" v-text="line"></div>
    </div>
  </div>
</template>

<script>
// ECharts draws, zooms and pans. Vue writes legends and tips, so users' labels stay text.
const numbers = (view) => new Float32Array(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
const short = (number) => Intl.NumberFormat("en", { notation: "compact" }).format(number);
const SHAPES = ["circle", "rect", "triangle", "diamond"], MARKS = "●■▲◆", SHADES = 12;
const DASHES = { solid: "━", dashed: "╍", dotted: "┄" };
const zoom = (axis, more) => ({ type: "inside", [`${axis}AxisIndex`]: 0, filterMode: "none", ...more });
const dots = (data, symbol, symbolSize, itemStyle, large = true) => ({
  type: "scatter", large, largeThreshold: 0, progressive: 0, silent: true,
  data, symbol, symbolSize, itemStyle: { opacity: 1, ...itemStyle },
});
const titled = (name, nameGap) => ({ name, nameGap, nameLocation: "middle", splitLine: { show: false } });
const groups = (length, keyOf, valuesOf) => {
  const found = new Map();
  for (let place = 0; place < length; place++) {
    const key = keyOf(place);
    (found.get(key) ?? found.set(key, []).get(key)).push(...valuesOf(place));
  }
  return [...found].map(([key, values]) => [key, new Float32Array(values)]);
};

// Each kind gives its axes, its series, the lines beside it, and those for a point in its data.
const KINDS = {
  agents(fixed, frame, { width, height, spans }) {
    const places = numbers(fixed.places), labels = numbers(frame.labels), count = labels.length;
    const at = (agent) => [places[2 * agent], places[2 * agent + 1]];
    const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
    places.forEach((value, place) => {
      low[place % 2] = Math.min(low[place % 2], value);
      high[place % 2] = Math.max(high[place % 2], value);
    });
    const unit = Math.max((high[0] - low[0]) / (width - 24), (high[1] - low[1]) / (height - 24)) || 1;
    const axis = (side, pixels) => {
      const middle = (low[side] + high[side]) / 2;
      return { show: false, min: middle - (unit * pixels) / 2, max: middle + (unit * pixels) / 2 };
    };
    const size = Math.min(16, Math.max(1.2, (fixed.size * Math.min(width, height)) / Math.sqrt(count)) / spans[0]);
    const fills = fixed.colours.length - 1;
    const mark = (label) => frame.marks[label] ?? label % (4 * fills);
    const look = (mark) => mark < 0 ? [fixed.colours[fills], 0] : [fixed.colours[mark % fills], Math.floor(mark / fills)];
    const name = (label) => label < 0 ? `no ${frame.name}` : (frame.name === "word" && fixed.words?.[label]) || `${frame.name} ${label}`;
    const lines = (ends, lineStyle) => ({
      type: "lines", coordinateSystem: "cartesian2d", large: true, largeThreshold: 0, progressive: 0,
      silent: true, z: 1, data: ends, lineStyle,
    });
    const edges = numbers(fixed.edges), ends = (edge) => [2, ...at(edges[2 * edge]), ...at(edges[2 * edge + 1])];
    const isLong = (edge) => (([, a, b, c, d]) => Math.hypot(a - c, b - d) > (unit * height) / 2)(ends(edge));
    const series = [
      ...groups(edges.length / 2, isLong, ends).map(([long, data]) => lines(data, { color: "#666", width: 0.5, opacity: long ? 0.15 : 0.5 })),
      ...groups(count, (agent) => mark(labels[agent]), at).map(([label, data]) =>
        dots(data, SHAPES[look(label)[1]], label < 0 ? size * 0.6 : size, { color: look(label)[0] })),
    ];
    const committed = numbers(fixed.committed);
    if (committed.length) series.push(dots(new Float32Array([...committed].flatMap(at)), "circle", size * 0.4, { color: "black" }));
    if (frame.chosen !== null) {
      const spokes = [...numbers(frame.near)].flatMap((other) => [2, ...at(frame.chosen), ...at(other)]);
      if (spokes.length) series.push(lines(new Float32Array(spokes), { color: "black", width: 1.5, opacity: 1 }));
      series.push(dots([at(frame.chosen)], "circle", size + 8, { color: "transparent", borderColor: "black", borderWidth: 2 }, false));
    }
    const legend = frame.listed.map((label) => ({ text: name(label), colour: look(mark(label))[0], mark: MARKS[look(mark(label))[1]] }));
    if (committed.length) legend.push({ text: "committed", colour: "black", mark: "•" });
    const nearest = (x, y) => {
      let [best, reach] = [-1, Math.max(size, 8) * unit * spans[0]];
      for (let agent = 0; agent < count; agent++) {
        const distance = Math.hypot(places[2 * agent] - x, places[2 * agent + 1] - y);
        if (distance < reach) [best, reach] = [agent, distance];
      }
      return best;
    };
    return {
      axes: { grid: { left: 0, right: 0, top: 0, bottom: 0 }, xAxis: axis(0, width), yAxis: axis(1, height), dataZoom: [zoom("x"), zoom("y")] },
      series, nearest,
      side: [...legend, ...[...frame.notes, ...frame.about].map((text) => ({ text }))],
      describe(x, y) {
        const agent = nearest(x, y);
        return agent < 0 ? [] : [`agent ${fixed.names?.[agent] ?? agent}`, name(labels[agent])];
      },
    };
  },

  curves(fixed, frame) {
    const values = frame.curves.map((curve) => numbers(curve.y));
    let below = [];
    const series = frame.curves.map((curve, number) => {
      const tops = [...values[number]].map((value, place) => value + (below[place] ?? 0));
      if (fixed.stacked) below = tops;
      return {
        type: "line", silent: true, z: 30 - number, color: curve.colour, showSymbol: tops.length === 1,
        dimensions: ["x", "y"], data: new Float64Array(tops.flatMap((top, place) => [Math.max(curve.x[place], frame.from), top])),
        lineStyle: fixed.stacked ? { width: 0.6, color: "white" } : { width: curve.dashes ? 1.2 : 2, type: curve.dashes },
        areaStyle: fixed.stacked ? { opacity: 1 } : undefined,
      };
    });
    const formatter = (time) => (fixed.log && time <= frame.from ? "≤ " : "") + short(time);
    const written = (value) => fixed.counts ? value.toLocaleString("en") : value < frame.smallest ? `under ${frame.smallest}` : value.toFixed(3);
    const ordered = (list) => (fixed.stacked ? list.reverse() : list);
    return {
      axes: {
        grid: { left: 48, right: 16, top: 8, bottom: 38 }, dataZoom: [zoom("x")],
        xAxis: { type: fixed.log ? "log" : "value", min: frame.from, max: frame.to, axisLabel: { formatter, hideOverlap: true, showMaxLabel: !!fixed.log }, ...titled(fixed.titles[0], 22) },
        yAxis: { min: values.some((own) => own.some((value) => value < -1e-6)) ? null : 0, max: fixed.counts ? null : 1, ...titled(fixed.titles[1], 34) },
      },
      series,
      side: ordered(frame.curves.map((curve) => ({ text: curve.name, about: curve.about, colour: curve.colour, mark: fixed.stacked ? "■" : DASHES[curve.dashes ?? "solid"] }))),
      describe(x) {
        if (!frame.curves.length) return [];
        const nearest = (times) => times.reduce((best, time, place) => (Math.abs(time - x) < Math.abs(times[best] - x) ? place : best), 0);
        const timeOf = (curve) => curve.x[nearest(curve.x)], time = timeOf(frame.curves[0]);
        const when = (curve) => (timeOf(curve) === time || curve.level ? "" : ` at ${timeOf(curve).toLocaleString("en")}`);
        const each = frame.curves.map((curve, number) => `${curve.name}: ${written(values[number][nearest(curve.x)])}${when(curve)}`);
        return [fixed.ordinal ? `${fixed.titles[0]} ${time}` : `${time.toLocaleString("en")} ${fixed.titles[0]}`, ...ordered(each)];
      },
    };
  },

  // Objects on a grid or the colour chart, each in the colour of its likeliest word.
  naming(fixed, frame, { width, height }) {
    const cells = numbers(frame.cells), count = cells.length / 4, cell = (obj) => cells.subarray(4 * obj, 4 * obj + 4);
    const extent = (side) => 1 + cells.reduce((most, value, place) => (place % 4 === side ? Math.max(most, value) : most), 0);
    const [columns, rows] = [extent(0), extent(1)], size = Math.min(width / columns, height / rows);
    const axis = (length, pixels) => ({ show: false, min: (length - 1 - pixels / size) / 2, max: (length - 1 + pixels / size) / 2 });
    return {
      axes: { grid: { left: 0, right: 0, top: 0, bottom: 0 }, dataZoom: [], xAxis: axis(columns, width), yAxis: { ...axis(rows, height), inverse: true } },
      series: groups(count, (obj) => cell(obj)[2], (obj) => cell(obj).subarray(0, 2)).map(([word, data]) => dots(data, "rect", size + 0.5, { color: frame.colours[word] })),
      side: [],
      describe(x, y) {
        for (let obj = 0; obj < count; obj++) {
          const [column, row, word, share] = cell(obj);
          if (column === Math.round(x) && row === Math.round(y)) return [frame.chips ? `chip ${obj + 1}` : `object ${obj}`, `${frame.words[word]}: ${share.toFixed(3)}`];
        }
        return [];
      },
    };
  },

  // A naming's path under the frontier of efficiency, among any real languages.
  plane(fixed, frame, { width, height }) {
    const pairs = (view) => ((flat) => Array.from({ length: flat.length / 2 }, (_, at) => [flat[2 * at], flat[2 * at + 1]]))(numbers(view));
    const path = pairs(frame.path), languages = pairs(fixed.languages), colour = "#d55e00";
    const line = (data, color) => ({ type: "line", silent: true, showSymbol: false, color, lineStyle: { width: 1.2 }, data });
    const named = [["these agents", path.at(-1)], ...languages.map((point, place) => [fixed.names[place], point])];
    return {
      axes: {
        grid: { left: 48, right: 16, top: 8, bottom: 38 }, dataZoom: [],
        xAxis: { min: 0, max: fixed.ends[0], ...titled("complexity (bits)", 22) }, yAxis: { min: 0, max: fixed.ends[1], ...titled("informativeness (bits)", 34) },
      },
      series: [
        line(pairs(fixed.frontier), "black"), dots(languages, "circle", 5, { color: "#0072b2", opacity: 0.6 }, false),
        line(path, colour), { ...dots([path.at(-1)], "diamond", 14, { color: colour, borderColor: "white" }, false), z: 9 },
      ],
      side: [
        { text: "the best possible", colour: "black", mark: "━" }, { text: "these agents", colour, mark: "◆" },
        ...(languages.length ? [{ text: `${languages.length} languages`, colour: "#0072b2", mark: "●" }] : []),
      ],
      describe(x, y) {
        const apart = ([, point]) => Math.hypot(((point[0] - x) * width) / fixed.ends[0], ((point[1] - y) * height) / fixed.ends[1]);
        const [name, point] = named.filter((one) => apart(one) < 8).sort((a, b) => apart(a) - apart(b))[0] ?? named[0];
        return [name, `complexity: ${point[0].toFixed(3)}`, `informativeness: ${point[1].toFixed(3)}`];
      },
    };
  },

  // A study's means and intervals. An interval with no bound is dotted to the edge.
  points(fixed, frame, { width, height }) {
    const isNumeric = frame.places.length > 0, places = isNumeric ? frame.places : frame.columns.map((_, place) => place);
    const known = frame.points.flatMap((point) => [point.value, point.low, point.high]).filter((one) => one !== null);
    const padded = (low, high, share) => ((pad) => [low - pad, high + pad])((high - low) * share || 0.5);
    const [left, right] = isNumeric ? padded(places[0], places.at(-1), 0.04) : [-0.5, places.length - 0.5];
    const [low, high] = frame.ends.length ? frame.ends : known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
    const [bottom, top] = padded(low, high, 0.06);
    const at = (point) => [places[point.column], point.value ?? (high + top) / 2];
    const series = frame.rows.flatMap((_, row) => {
      const own = frame.points.filter((point) => point.row === row), color = frame.colours[row];
      const bar = (point, end, edge) => ({
        coords: [at(point), [at(point)[0], end ?? edge]], lineStyle: { type: end === null ? "dotted" : "solid" },
      });
      const bars = own.filter((point) => point.value !== null).flatMap((point) => [bar(point, point.low, bottom), bar(point, point.high, top)]);
      return [
        { type: "line", silent: true, color, symbol: SHAPES[Math.floor(row / 8) % 4], symbolSize: 9, showAllSymbol: true,
          lineStyle: { width: isNumeric ? 1.5 : 0 }, data: own.map((point) => [places[point.column], point.value]) },
        { type: "lines", coordinateSystem: "cartesian2d", silent: true, lineStyle: { color, width: 2, opacity: 1 }, data: bars },
      ];
    });
    const crosses = frame.points.filter((point) => point.crossed).map(at);
    series.push({ ...dots(crosses, "path://M0,0L1,1M1,0L0,1", 14, { color: "none", borderColor: "black", borderWidth: 1.2 }, false), z: 5 });
    const inner = { showMinLabel: false, showMaxLabel: false }, plain = { axisLine: { onZero: false } };
    const xAxis = isNumeric ? { min: left, max: right, axisLabel: inner } : { type: "category", data: frame.columns };
    const nearest = (x, y) => {
      const apart = (point) => Math.hypot(((at(point)[0] - x) * width) / (right - left), ((at(point)[1] - y) * height) / (top - bottom));
      const best = frame.points.reduce((best, point) => (!best || apart(point) < apart(best) ? point : best), null);
      return best && apart(best) < 30 ? best.number : -1;
    };
    return {
      axes: {
        grid: { left: 72, right: 16, top: 12, bottom: 44 }, dataZoom: [], xAxis: { ...xAxis, ...plain, ...titled(frame.titles[0], 28) },
        yAxis: { min: bottom, max: top, axisLabel: { ...inner, show: known.length + frame.ends.length > 0, formatter: (value) => (value >= 1000 ? short(value) : +value.toPrecision(6)) }, ...plain, ...titled(frame.titles[1], 54) },
      },
      series, side: frame.key, at, nearest, describe: (x, y) => frame.points.find((point) => point.number === nearest(x, y))?.tip ?? [],
    };
  },

  // The same over two settings, as a heat map.
  map(fixed, frame, { width, height }) {
    const grid = { left: Math.min(150, 44 + 7 * Math.max(...frame.rows.map((row) => row.length))), right: 8, top: 4, bottom: 44 };
    const size = [(width - grid.left - grid.right) / frame.columns.length, (height - grid.top - grid.bottom) / frame.rows.length];
    const fits = (text, lines) => text && size[0] > 6.2 * text.length + 4 && size[1] > 15 * lines;
    const at = (point) => [point.column, point.row], under = (x, y) => frame.points.find((point) => point.column === x && point.row === y);
    const showsIntervals = frame.points.every((point) => !point.interval || fits(point.interval, 3));
    const data = frame.points.map((point) => {
      const lines = [fits(point.label, 1) && point.label, showsIntervals && point.interval, point.crossed && "✕"].filter(Boolean);
      const formatter = lines.join(size[1] > 15 * lines.length ? "\n" : " ");
      return { value: at(point), itemStyle: { color: point.colour }, label: { show: true, formatter, color: point.ink, fontSize: 11, lineHeight: 14 } };
    });
    const axis = (data, name, gap) => ({ type: "category", data, axisTick: { show: false }, ...titled(name, gap) });
    return {
      axes: { grid, dataZoom: [], xAxis: axis(frame.columns, frame.titles[0], 28), yAxis: axis(frame.rows, frame.titles[1], grid.left - 18) },
      series: [dots(data, "rect", size.map((side) => Math.max(1, side - 1)), {}, false)],
      side: frame.key, at, nearest: (x, y) => under(x, y)?.number ?? -1, describe: (x, y) => under(x, y)?.tip ?? [],
    };
  },

  cells(fixed, frame, { width, height, spans }) {
    const { rows, columns } = frame, longest = (names) => names.reduce((most, name) => Math.max(most, name.length), 0);
    const isNamed = columns.some(isNaN), scrolls = rows.length > fixed.window;
    const grid = {
      left: Math.min(120, 26 + 8 * longest(rows)), right: scrolls ? 26 : 4, top: 4,
      bottom: isNamed ? Math.min(100, 30 + 7 * longest(columns)) : 38,
    };
    const visible = [columns.length, rows.length].map((length, side) => Math.round(spans[side] * (length - 1)) + 1);
    const size = [(width - grid.left - grid.right) / visible[0], (height - grid.top - grid.bottom) / visible[1]];
    const axis = (data, name, margin, label) => ({
      type: "category", data, name, nameGap: margin - 14, nameLocation: "middle", axisTick: { show: false },
      axisLabel: { fontSize: 11, width: margin - 22, overflow: isNamed ? "truncate" : "none", ...label },
    });
    const filled = frame.layers.map((layer) => numbers(layer.cells));
    const series = frame.layers.flatMap((layer, number) => {
      const cells = filled[number], symbolSize = size.map((side) => Math.max(1.5, side));
      const shade = (cell) => Math.ceil(SHADES * Math.min(1, cells[3 * cell + 2] / frame.darkest));
      return groups(cells.length / 3, shade, (cell) => [cells[3 * cell], cells[3 * cell + 1]]).map(([level, data]) => {
        const outline = { color: "transparent", borderColor: layer.colour, borderWidth: 1.5 };
        const pairs = Array.from({ length: data.length / 2 }, (_, cell) => [data[2 * cell], data[2 * cell + 1]]);
        return dots(pairs, "rect", symbolSize, layer.outlined ? outline : { color: layer.colour, opacity: level / SHADES }, !layer.outlined);
      });
    });
    const first = scrolls ? { startValue: 0, endValue: fixed.window - 1 } : {};
    const slider = { type: "slider", yAxisIndex: 0, filterMode: "none", right: 4, width: 14, showDetail: false, showDataShadow: false, brushSelect: false };
    const key = frame.layers.map((layer) => ({ text: layer.name, colour: layer.colour, mark: layer.outlined ? "□" : "■" }));
    return {
      axes: {
        grid, xAxis: axis(columns, frame.titles[0], grid.bottom, { rotate: isNamed ? 90 : 0, interval: isNamed && size[0] >= 9 ? 0 : "auto" }),
        yAxis: { ...axis(rows, frame.titles[1], grid.left, { interval: size[1] >= 11 ? 0 : "auto" }), inverse: true },
        dataZoom: scrolls ? [zoom("x", { zoomOnMouseWheel: "shift" }), zoom("y", { ...first, zoomOnMouseWheel: "shift", moveOnMouseWheel: true }), slider] : [zoom("x"), zoom("y")],
      },
      series,
      side: [...key, { text: scrolls ? `${visible[1]} of ${rows.length.toLocaleString("en")} in view: scroll` : `darkest: ${+frame.darkest.toPrecision(2)}` }],
      describe(column, row) {
        if (columns[column] === undefined || rows[row] === undefined) return [];
        const found = frame.layers.flatMap((layer, number) => {
          for (let cell = 0, cells = filled[number]; cell < cells.length; cell += 3)
            if (cells[cell] === column && cells[cell + 1] === row) return [layer.outlined ? layer.name : `${layer.name}: ${+cells[cell + 2].toPrecision(3)}`];
          return [];
        });
        const [across, down] = frame.titles.map((title) => title.split(",")[0]);
        return [`${down} ${rows[row]}`, `${across} ${columns[column]}`, ...(found.length ? found : ["0"])];
      },
    };
  },
};

module.exports = {
  data: () => ({ side: [], tip: null, pressed: [0, 0] }),
  async mounted() {
    const jupyter = document.getElementById("jupyter-config-data");
    const cdn = window.solara?.cdn ?? (jupyter ? `${JSON.parse(jupyter.textContent).baseUrl}_solara/cdn` : this.cdn);
    const echarts = await import(new URL(`${cdn}/echarts@5.4.0/dist/echarts.esm.min.js`, document.baseURI));
    if (!this.$refs.plot) return;
    this.chart = echarts.init(this.$refs.plot);
    this.chart.on("datazoom", this.redraw);
    this.sizes = new ResizeObserver(() => (this.chart.resize(), this.redraw()));
    this.sizes.observe(this.$refs.plot);
  },
  beforeDestroy() {
    this.sizes?.disconnect();
    this.chart?.dispose();
    this.chart = null;
  },
  watch: { fixed: "redraw", frame: "redraw" },
  methods: {
    redraw() {
      this.due ||= requestAnimationFrame(() => ((this.due = 0), this.draw()));
    },
    spans() {
      const zooms = this.shape ? this.chart.getModel().findComponents({ mainType: "dataZoom" }) : [];
      return [0, 1].map((side) => (([start, end]) => (end - start) / 100)(zooms[side]?.getPercentRange() ?? [0, 100]));
    },
    draw() {
      const { chart, fixed, frame } = this;
      if (!chart?.getWidth() || !frame || (this.kind === "agents" && fixed.places?.byteLength !== 2 * frame.labels.byteLength)) return;
      const view = { width: chart.getWidth(), height: chart.getHeight(), spans: this.spans() };
      const { axes: { dataZoom, ...axes }, series, side } = (this.drawn = KINDS[this.kind](fixed, frame, view));
      const shape = `${this.kind} ${fixed.places?.byteLength} ${frame.rows?.length}`; // a zoom outlasts frames, but not this
      if (shape === this.shape) chart.setOption({ ...axes, series }, { replaceMerge: "series" });
      else chart.setOption({ animation: false, ...axes, dataZoom, series }, true), this.redraw();
      [this.shape, this.side] = [shape, side];
      this.point(this.pointer);
      this.$el.dataset.frames = +(this.$el.dataset.frames ?? 0) + 1;
    },
    inData(event) {
      const box = this.$refs.plot.getBoundingClientRect(), pixel = [event.clientX - box.left, event.clientY - box.top];
      return this.drawn && this.chart.containPixel("grid", pixel) ? this.chart.convertFromPixel("grid", pixel) : null;
    },
    point(event) {
      const place = (this.pointer = event) && this.inData(event), lines = place ? this.drawn.describe(...place) : [];
      if (!lines.length) return (this.tip = null);
      const box = this.$el.getBoundingClientRect(), [x, y] = [event.clientX - box.left, event.clientY - box.top];
      const style = {
        ...(x < box.width / 2 ? { left: `${x + 14}px` } : { right: `${box.width - x + 14}px` }),
        ...(y < box.height / 2 ? { top: `${y}px` } : { bottom: `${box.height - y}px` }),
      };
      this.tip = { lines, style };
    },
    click(event) {
      const place = this.inData(event), moved = Math.hypot(event.clientX - this.pressed[0], event.clientY - this.pressed[1]);
      if (place && this.drawn.nearest && moved < 4) this.pick(this.drawn.nearest(...place));
    },
    walk(event) {
      const points = this.frame.points ?? [], move = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
      if (event.key === "Enter" && points[this.walked]) this.pick(points[this.walked].number);
      if (!move || !points.length) return;
      event.preventDefault();
      this.walked = this.walked === undefined ? 0 : (this.walked + move + points.length) % points.length;
      const box = this.$refs.plot.getBoundingClientRect(), [x, y] = this.chart.convertToPixel("grid", this.drawn.at(points[this.walked]));
      this.point({ clientX: box.left + x, clientY: box.top + Math.max(y, 13) });
    },
    zoomOut() {
      this.shape = null;
      this.redraw();
    },
  },
};
</script>
