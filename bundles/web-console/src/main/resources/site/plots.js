/* global uPlot */
const HEIGHT = 130;

/** Returns the function that draws one value of a list of samples. */
export function plot(place, title, value) {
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
        { ...axis, size: 40, space: 20 },
      ],
      series: [{}, { stroke: colour("--accent"), fill: "#23734a22", width: 2, points: { show: false } }],
    },
    [[], []],
    place,
  );
  new ResizeObserver(() => chart.setSize({ width: place.clientWidth, height: HEIGHT })).observe(place);
  return (samples) => {
    chart.setData([samples.map((one) => (one.timeMs - samples.at(-1).timeMs) / 1000), samples.map(value)]);
  };
}
