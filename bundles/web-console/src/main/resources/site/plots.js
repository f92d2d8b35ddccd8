const KEPT_SAMPLES = 300;
const HEIGHT = 150;

/** By VM id: what this page has seen since it was opened. */
const histories = new Map();

export function record(state) {
  const running = new Map(state.vms.filter((vm) => vm.info.pid).map((vm) => [vm.info.id, vm]));
  for (const id of histories.keys()) if (!running.has(id)) histories.delete(id);
  for (const [id, vm] of running) {
    const samples = histories.get(id) ?? [];
    const last = samples.at(-1);
    const percent = last ? (100 * Math.max(0, vm.cpu_ms - last.cpuMs)) / Math.max(1, state.time_ms - last.timeMs) : null;
    samples.push({ timeMs: state.time_ms, cpuMs: vm.cpu_ms, percent, mebibytes: vm.memory_bytes / 2 ** 20 });
    histories.set(id, samples.slice(-KEPT_SAMPLES));
  }
}

export const cpuPercent = (id) => histories.get(id)?.at(-1).percent ?? null;

/** Returns the function that draws a VM's history of one field. */
export function plot(place, title, field) {
  const colour = (name) => () => getComputedStyle(place).getPropertyValue(name);
  const axis = { stroke: colour("--faint"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  const chart = new uPlot(
    {
      title,
      width: 200,
      height: HEIGHT,
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: (_, oldest) => [Math.min(oldest ?? 0, -30), 0] },
        y: { range: (_, __, highest) => [0, Math.max(10, 1.15 * highest)] },
      },
      axes: [
        { ...axis, size: 30, values: (_, ticks) => ticks.map((tick) => (tick ? `${tick} s` : "now")) },
        { ...axis, size: 40 },
      ],
      series: [{}, { stroke: colour("--accent"), fill: "#23734a22", width: 2, points: { show: false } }],
    },
    [[], []],
    place,
  );
  new ResizeObserver(() => chart.setSize({ width: place.clientWidth, height: HEIGHT })).observe(place);
  return (id) => {
    const samples = histories.get(id) ?? [];
    chart.setData([samples.map((one) => (one.timeMs - samples.at(-1).timeMs) / 1000), samples.map((one) => one[field])]);
  };
}
